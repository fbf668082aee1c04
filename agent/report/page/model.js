// What the page's table and charts need of the profile. Nothing here touches the document.
import {plainText} from './items.js';

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} value
 */
export function sum(items, value) {
    return items.reduce((total, item) => total + value(item), 0);
}

/**
 * @template T, K
 * @param {T[]} items
 * @param {(item: T) => K} keyOf
 */
export function groupBy(items, keyOf) {
    /** @type {Map<K, T[]>} */
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item), group = groups.get(key);
        if (group) group.push(item);
        else groups.set(key, [item]);
    }
    return groups;
}

/** @param {Profile} profile */
export function subjectsOf(profile) {
    return profile.locks.map((lock, index) => {
        const sites = lock.sites.map((site) => profile.sites[site]), view = profile.view.locks[index];
        /** @type {Subject} */
        const parent = {...view, rank: index + 1, lock, figures: lock, sites, parts: [], parent: null};
        parent.parts = view.parts.map((part, at) =>
            ({...parent, ...part, figures: sites[at], sites: [sites[at]], parts: [], parent}));
        return parent;
    });
}

/**
 * The stretches of time in which at least one recording ran, in order.
 * @param {Profile} profile
 */
export function stretchesOf(profile) {
    /** @type {{start: number, end: number}[]} */
    const stretches = [];
    for (const run of [...profile.recordings].sort((a, b) => a.start_unix_ms - b.start_unix_ms)) {
        const end = Math.max(run.written_unix_ms, run.start_unix_ms + 1), last = stretches.at(-1);
        if (last && run.start_unix_ms <= last.end) last.end = Math.max(last.end, end);
        else stretches.push({start: run.start_unix_ms, end});
    }
    return stretches;
}

/**
 * Returns a test for the sites that `--filter` would keep for each word of the query.
 * @param {Profile} profile
 * @param {string} query
 */
export function siteMatcher({view}, query) {
    const lower = (/** @type {string} */ text) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
    const tests = lower(query).split(/\s+/).filter(Boolean).map((word) => {
        const has = (/** @type {string} */ text) => {
            let at = 0;
            return word.split('*').every((piece) => (at = lower(text).indexOf(piece, at)) >= 0 &&
                (at += piece.length) >= 0);
        };
        const frames = view.frames.map((frame) => has(plainText(frame)));
        return (/** @type {string | number} */ term) => typeof term === 'number' ? frames[term] : has(term);
    });
    return (/** @type {Subject} */ {terms}) => tests.every((test) => terms.some(test));
}
