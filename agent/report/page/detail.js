// Everything about the selected lock or site.
import {histogramChart, timelineChart} from './charts.js';
import {byId, el, fill, firstOf, withAttributes} from './dom.js';
import {FlameGraph} from './flame.js';
import {counted, frameText, lockText, percent, shortFrameText, waitLength} from './format.js';
import {heldBy} from './holders.js';
import {callerOf, clockOf, largerFirst, sharesBy} from './model.js';
import {PathMaker} from './paths.js';
import {stackDetails} from './stuck.js';

const LONGEST_SHOWN = 5;

/** One element for all selections, so that the choice lasts. */
const everyFrame = /** @type {HTMLInputElement} */ (withAttributes(el('input'), {type: 'checkbox'}));

/**
 * @param {string} id
 * @param {string} title
 * @param {import('./dom.js').Child[]} content
 */
function panel(id, title, content) {
    return withAttributes(el('section', el('h3', title), content), {id});
}

/**
 * @param {Profile} profile
 * @param {Subject} subject
 */
function waiting(profile, {sites, figures}) {
    const callers = sharesBy(sites.flatMap((site) => site.stacks), ({stack}) => {
        const caller = callerOf(profile, stack);
        return caller ? frameText(caller) : '[stack not kept]';
    });
    const names = sharesBy(sites.flatMap((site) => site.threads), ({name}) => name).map(({name}) => name);
    return [
        ...firstOf(callers, 4, ({name, blocked_ns}) =>
            el('div.portion', el('b', percent(blocked_ns, figures.blocked_ns)), el('code', name))),
        el('p.readout', counted(figures.thread_count, 'thread'),
            names.length > 0 && `: ${names.slice(0, 4).join(', ')}`,
            names.length > 4 && ` and ${counted(names.length - 4, 'other name')}`,
            sites.some((site) => site.skipped_stacks) && '. Shares are estimates.'),
    ];
}

/**
 * @param {Profile} profile
 * @param {Subject} subject
 */
function longestWaits(profile, {sites}) {
    const clock = clockOf(profile, 'millisecond');
    return sites.flatMap((site) => site.longest).sort(largerFirst).slice(0, LONGEST_SHOWN).map((wait) =>
        withAttributes(stackDetails(profile, wait, el('b.length', waitLength(wait)),
            el('span.muted', ` at ${clock(wait.start_unix_ms)} `), wait.thread),
        {title: shortFrameText(callerOf(profile, wait.stack) ?? wait)}));
}

/**
 * @param {Profile} profile
 * @param {Subject} subject
 */
function flameGraphs(profile, subject) {
    const maker = new PathMaker(profile, everyFrame.checked);
    return [
        subject.lock.culprits.length > 0 && panel('holder-flame', 'Stacks of holders (estimated)',
            [new FlameGraph('All holders', maker.holders(subject)).element]),
        panel('waiter-flame', 'Stacks of waiters', [new FlameGraph('All waiters', maker.waiters(subject)).element]),
    ];
}

/**
 * @param {Profile} profile
 * @param {Subject | null} subject
 */
export function showDetail(profile, subject) {
    byId('detail').hidden = subject === null;
    if (!subject) return;
    const {figures, sites} = subject, flames = el('div.panels', flameGraphs(profile, subject));
    everyFrame.onchange = () => fill(flames, flameGraphs(profile, subject));
    fill(byId('detail'),
        el('h2', el('span.muted', `#${subject.rank} `), lockText(subject)),
        el('p.muted', `${counted(figures.instance_count, 'instance')}, `,
            `up to ${counted(figures.peak_queue, 'thread')} queued at `,
            sites.length > 1 ? counted(sites.length, 'site') : el('code', frameText(sites[0]))),
        el('div.panels',
            panel('held-by', 'Held by', heldBy(profile, subject)),
            el('div', panel('waiting', 'Waiters came through', waiting(profile, subject)),
                panel('longest', 'Longest waits', longestWaits(profile, subject))),
            panel('timeline', 'When', timelineChart(profile, subject)),
            panel('histogram', 'How long', histogramChart(subject))),
        flames,
        el('div.legend', el('span.application', 'application'), el('span.library', 'JDK or library'),
            el('span.lock', 'took the lock'), el('label', everyFrame, ' Every frame')));
}
