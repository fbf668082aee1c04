// The top and the foot of the page: what was recorded, the verdict, the totals and the notes.
import {byId, el, fill, firstOf, visible} from './dom.js';
import {bytes, count, counted, duration, frameText, instant, longDuration, threadsStuck} from './format.js';
import {sum} from './model.js';

/** @param {Recording} run */
function recordingText(run) {
    return [
        `pid ${run.pid}${run.host ? ` on ${run.host}` : ''}`,
        run.jvm,
        `${instant(run.start_unix_ms, 'date')} UTC for ${longDuration(run.duration_ns)}`,
        run.threshold_ns > 0 ? `waits over ${duration(run.threshold_ns)}` : 'every wait',
    ].join(' · ');
}

/** @param {Recording[]} runs */
function showRecordings(runs) {
    const names = [...new Set(runs.map((run) => run.application))];
    const title = names.slice(0, 3).join(', ') + (names.length > 3 ? ` and ${names.length - 3} more` : '');
    document.title = visible(`${title} · jlockprof`);
    fill(byId('application'), title);
    fill(byId('recordings'), runs.length === 1 ? recordingText(runs[0]) : el('details',
        el('summary', `${count(runs.length)} recordings merged, ` +
            `${longDuration(sum(runs, (run) => run.duration_ns))} in all`),
        firstOf(runs, 20, (run) => el('div', `${run.application} · ${recordingText(run)}`))));
}

/**
 * Sets the frames of a sentence as code, and dims their packages, so that the words between them can be read.
 * @param {string} text
 */
function sentence(text) {
    return el('p', text.split(/((?<![\w$.])(?:[a-z]\w*\.)+[A-Z][\w$.<>]*[\w>](?:\([^()]*\))?)/).map((part, index) => {
        if (index % 2 === 0) return part;
        const start = part.search(/\.[A-Z]/) + 1;
        return el('code', el('span.muted', part.slice(0, start)), part.slice(start));
    }));
}

/** @param {Profile} profile */
function showTotals({recordings, totals, unfinished, deadlocks}) {
    const total = (/** @type {string} */ name, /** @type {string} */ value, alarming = false) =>
        el(alarming ? 'div.alarming' : 'div', el('dt', name), el('dd', value));
    const searched = recordings.every((run) => run.holders === 'on');
    fill(byId('totals'),
        total('Blocked', longDuration(totals.blocked_ns)),
        total('Waits', count(totals.waits)),
        total(recordings.length > 1 ? 'Threads stuck per JVM, on average' : 'Threads stuck, on average',
            threadsStuck(totals.blocked_ns, sum(recordings, (run) => run.duration_ns))),
        total('Still blocked', count(unfinished.length), unfinished.length > 0),
        total('Deadlocks', searched || deadlocks.length > 0 ? count(deadlocks.length) : 'unknown',
            deadlocks.length > 0));
}

/** @param {Profile} profile */
function shorterWaits({below_threshold: below, sites, below_threshold_sites}) {
    if (below.waits === 0) return null;
    const largest = [...sites, ...below_threshold_sites].filter((site) => site.below_threshold.waits > 0)
        .sort((a, b) => b.below_threshold.blocked_ns - a.below_threshold.blocked_ns);
    return el('details',
        el('summary', `Not ranked: ${longDuration(below.blocked_ns)} in ${counted(below.waits, 'shorter wait')}.`),
        firstOf(largest, 10, (site) => el('p',
            `${duration(site.below_threshold.blocked_ns)} in ${counted(site.below_threshold.waits, 'wait')} for `,
            el('code', site.monitor_class), ' at ', el('code', frameText(site)))));
}

/** @param {Profile} profile */
function showNotes(profile) {
    const runs = profile.recordings;
    fill(byId('notes'), shorterWaits(profile), profile.notes.map((note) => el('p', note)),
        el('p', runs.length === 1 ? `Agent: ${bytes(runs[0].memory_bytes)} of ${bytes(runs[0].memory_limit_bytes)}, `
            : 'Agents: ', `${duration(sum(runs, (run) => run.pause_ns))} in pauses, `,
        `${counted(sum(runs, (run) => run.lost_waits), 'wait')} lost. Times are in UTC.`));
}

/** @param {Profile} profile */
export function showSummary(profile) {
    showRecordings(profile.recordings);
    fill(byId('verdict'), profile.verdict.map(sentence));
    showTotals(profile);
    showNotes(profile);
}
