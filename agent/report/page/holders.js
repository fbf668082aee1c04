// "Held by": what a lock's holders were doing, in the groups that the text report shows.
import {button, el, withAttributes} from './dom.js';
import {count, counted, frameText, percent} from './format.js';
import {sum} from './model.js';

const FRAMES_AT_TOP = 3;
const APPLICATION_FRAMES = 4;

/** @type {Record<string, string>} */
const STATES = {native: 'in native code', blocked: 'blocked on another lock'};

/**
 * Of a long stretch, shows the ends, the frame that took the lock and the application's frames.
 * @param {Link & {frames: string[]}} link
 * @param {(frame: string) => boolean} isOwn
 */
function heldFrames({frames, lock_frame}, isOwn) {
    const stack = el('div.stack');
    let ownShown = 0;
    /** @type {HTMLElement[]} */
    let skipped = [];
    frames.forEach((frame, at) => {
        const line = el(isOwn(frame) ? 'div.own' : 'div', frame.replace(/^(?:[a-z]\w*\.)+(?=[A-Z])/, ''),
            at === lock_frame && el('span.tag', 'took the lock'));
        withAttributes(line, {title: frame});
        if (at >= FRAMES_AT_TOP && at !== lock_frame && at + 1 < frames.length &&
            !(isOwn(frame) && ownShown++ < APPLICATION_FRAMES)) {
            skipped.push(line);
            return;
        }
        const hidden = skipped;
        const more = button(`… ${count(hidden.length)} frames`, () => {
            more.replaceWith(...hidden);
            hidden[0].tabIndex = -1;
            hidden[0].focus();
        });
        stack.append(...hidden.length > 1 ? [more] : hidden, line);
        skipped = [];
    });
    return stack;
}

/**
 * Why nothing can be said of the lock's holders, or null if something can.
 * @param {Profile} profile
 * @param {RankedLock} lock
 */
function whyNoHolders(profile, lock) {
    if (lock.culprits.length > 0) return null;
    if (lock.holder_samples === 0 && profile.recordings.some((run) => run.holders !== 'on'))
        return 'Unknown: holders were not sampled. The notes below say why.';
    return `Unknown: too few samples ` +
        `(${count(lock.holder_samples)} usable, ${count(lock.discarded_samples)} discarded).`;
}

/**
 * @param {Profile} profile
 * @param {Subject} subject
 */
export function heldBy(profile, {lock, parent}) {
    const unknown = whyNoHolders(profile, lock);
    if (unknown) return [el('p.unknown', unknown)];
    const own = new Set(profile.frames.filter((frame) => frame.application).map((frame) => frameText(frame)));
    const other_ns = lock.blocked_ns - lock.unattributed_ns - sum(lock.culprits, (culprit) => culprit.blocked_ns);
    return [
        ...lock.culprits.map(({blocked_ns, chain}) => el('div.portion',
            el('b', percent(blocked_ns, lock.blocked_ns)),
            el('div', chain.flatMap((link, index) => [
                el('div', index > 0 && ['waiting for a ', el('code', link.monitor_class), ' held by '],
                    el('b', link.thread), el('span.tag.state', STATES[link.state] ?? link.state)),
                heldFrames(link, (frame) => own.has(frame)),
            ])))),
        other_ns > lock.blocked_ns / 2000 &&
            el('div.portion', el('b', percent(other_ns, lock.blocked_ns)), 'other code'),
        el('p.readout', `Estimated from ${counted(lock.holder_samples, 'sample')}` +
            `${parent ? ' of the whole lock' : ''}; ` +
            `${percent(lock.unattributed_ns, lock.blocked_ns)} unattributed.`),
    ];
}
