// Deadlocks, and the waits that were still open when the report was written.
import {byId, el, fill, firstOf} from './dom.js';
import {counted, frameText, labelText, shortFrameText, waitLength} from './format.js';
import {callerOf, clockOf, groupBy} from './model.js';

/**
 * A wait's stack, which opens from one line.
 * @param {Profile} profile
 * @param {Wait} wait
 * @param {(HTMLElement | string)[]} line
 */
export function stackDetails(profile, wait, ...line) {
    const frames = wait.stack?.map((index) => profile.frames[index]) ?? [{...wait, application: false}];
    return el('details', el('summary', line),
        el('div.stack', frames.map((frame) => el(frame.application ? 'div.own' : 'div', frameText(frame))),
            !wait.stack && el('div', '[stack not kept]')));
}

/**
 * @param {Profile} profile
 * @param {Wait} wait
 */
function placeDetails(profile, wait) {
    const caller = callerOf(profile, wait.stack);
    return stackDetails(profile, wait, 'at ', el('code', shortFrameText(wait)),
        ...caller ? [' from ', el('code', shortFrameText(caller))] : []);
}

/** @param {Wait} wait */
function awaited(wait) {
    return `${wait.monitor_class}${labelText(wait)} @${wait.instance.toString(16)}`;
}

/** @param {Profile} profile */
export function showStuck(profile) {
    const clock = clockOf(profile, 'millisecond');
    const deadlocks = firstOf(profile.deadlocks, 3, ({threads, seen_unix_ms}) => el('section.card.alarm.deadlock',
        el('h2', `Deadlock of ${counted(threads.length, 'thread')}, seen at ${clock(seen_unix_ms)}`),
        firstOf(threads, 10, (wait) => el('div.entry',
            el('b', wait.thread), ' waits for ', el('code', awaited(wait)), ', held by ', el('b', wait.held_by),
            placeDetails(profile, wait)))));

    const alike = groupBy(profile.unfinished, (wait) => JSON.stringify([awaited(wait), frameText(wait), wait.stack]));
    const unfinished = alike.size > 0 && el('section.card.warning.unfinished',
        el('h2', `Still blocked: ${counted(profile.unfinished.length, 'thread')}`),
        firstOf([...alike.values()], 4, (waits) => el('div.entry',
            `${counted(waits.length, 'thread')} on `, el('code', awaited(waits[0])),
            firstOf(waits, 3, (wait) => el('div.indented', el('b', wait.thread), ` for ${waitLength(wait)}`,
                !wait.at_least && `, since ${clock(wait.start_unix_ms)}`)),
            placeDetails(profile, waits[0]))));
    fill(byId('stuck'), deadlocks, unfinished);
}
