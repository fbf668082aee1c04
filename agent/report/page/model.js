// What the page works out from the profile. Nothing here touches the document.
import {frameText, instant, labelText} from './format.js';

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

/**
 * @param {{blocked_ns: number}} a
 * @param {{blocked_ns: number}} b
 */
export function largerFirst(a, b) {
    return b.blocked_ns - a.blocked_ns;
}

/**
 * Blocked time for each name, largest first.
 * @template {{blocked_ns: number}} T
 * @param {T[]} items
 * @param {(item: T) => string} nameOf
 */
export function sharesBy(items, nameOf) {
    return [...groupBy(items, nameOf)]
        .map(([name, group]) => ({name, blocked_ns: sum(group, (item) => item.blocked_ns)}))
        .sort(largerFirst);
}

/** @param {Profile} profile */
export function subjectsOf(profile) {
    return profile.locks.map((lock, index) => {
        const sites = lock.sites.map((site) => profile.sites[site]);
        /** @type {Subject} */
        const parent = {rank: index + 1, lock, figures: lock, sites, parts: [], parent: null};
        if (sites.length > 1)
            parent.parts = sites.map((site) => ({...parent, figures: site, sites: [site], parts: [], parent}));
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
 * Returns a function that words an instant, with its date only if the time of day would be ambiguous.
 * @param {Profile} profile
 * @param {'second' | 'millisecond'} style
 */
export function clockOf(profile, style) {
    const stretches = stretchesOf(profile);
    const days = (stretches[stretches.length - 1].end - stretches[0].start) / 86400e3;
    return (/** @type {number} */ unix_ms) => instant(unix_ms, days >= 1 ? 'date' : style);
}

/**
 * The innermost application frame of a stack; failing that, the caller of its top frame.
 * @param {Profile} profile
 * @param {Stack} stack
 */
export function callerOf(profile, stack) {
    if (!stack?.length) return null;
    const own = stack.find((frame, at) => at > 0 && profile.frames[frame].application);
    return profile.frames[own ?? stack[1] ?? stack[0]];
}

/**
 * Returns a test for sites that hold every word of the query, in a name or in a waiter's or holder's stack.
 * @param {Profile} profile
 * @param {string} query
 */
export function siteMatcher(profile, query) {
    const tests = query.toLowerCase().split(/\s+/).filter(Boolean).map((word) => {
        const has = (/** @type {string | null} */ text) => text !== null && text.toLowerCase().includes(word);
        const frames = profile.frames.map((frame) => has(frameText(frame)));
        const inStack = (/** @type {{stack: Stack}} */ {stack}) => stack?.some((frame) => frames[frame]);
        return (/** @type {Site} */ site) =>
            has(site.monitor_class + labelText(site)) || has(site.field) || has(frameText(site)) ||
            site.threads.some(({name}) => has(name)) || site.longest.some(({thread}) => has(thread)) ||
            site.stacks.some(inStack) ||
            site.holders.some(({chain}) => chain.some((link) => has(link.thread) || inStack(link)));
    });
    return (/** @type {Site} */ site) => tests.every((test) => test(site));
}
