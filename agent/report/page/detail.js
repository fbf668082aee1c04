// Everything about the selected lock or site.
import {histogramChart, timelineChart} from './charts.js';
import {byId, el, fill, withAttributes} from './dom.js';
import {FlameGraph} from './flame.js';
import {drawInside, drawText, plainText} from './items.js';
import {PathMaker} from './paths.js';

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
function flameGraphs(profile, subject) {
    const maker = new PathMaker(profile, everyFrame.checked);
    return [
        (subject.lock.culprits.length > 0 || Boolean(subject.figures.free_ns)) &&
            panel('holder-flame', 'Stacks of holders (estimated)',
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
    const find = (/** @type {string} */ kind, {section} = subject) => section.children?.find((it) => it.kind === kind);
    const part = (/** @type {string} */ id, /** @type {Item | undefined} */ item, remark = '') => item &&
        panel(id, item.label + remark, [el('p.muted', drawText(item.text)), ...drawInside(profile, item)]);
    const flames = el('div.panels', flameGraphs(profile, subject));
    everyFrame.onchange = () => fill(flames, flameGraphs(profile, subject));
    fill(byId('detail'),
        el('h2', drawText(subject.section.text)),
        el('div.panels',
            part('held-by', find('holders', subject.parent ?? subject), subject.parent ? ' (the whole lock)' : ''),
            el('div', part('sites', find('sites')), part('gc', find('gc')),
                part('waiting', find('waiters')), part('longest', find('longest'))),
            panel('timeline', 'When', timelineChart(profile, subject.sites, plainText(find('when')?.text ?? []))),
            panel('histogram', 'How long', histogramChart(subject))),
        flames,
        el('div.legend', el('span.application', 'application'), el('span.library', 'JDK or library'),
            el('span.lock', 'took the lock'), el('label', everyFrame, ' Every frame')));
}
