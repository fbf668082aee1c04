// Everything above and below the table.
import {byId, el, fill, firstOf, visible} from './dom.js';
import {drawInside, drawText, plainText} from './items.js';

/** @param {Profile} profile */
export function showSummary(profile) {
    const {view, recordings, unfinished, deadlocks} = profile, [application, ...rest] = view.headings.children ?? [];
    const cards = (/** @type {Item} */ {children = []}, /** @type {string} */ tone) => firstOf(children, 3, (item) =>
        el(`section.card.${tone}.${item.kind}`, el('h2', drawText(item.text)), drawInside(profile, item, 6)));
    document.title = visible(`${plainText(application.text)} · jlockprof`);
    fill(byId('application'), drawText(application.text));
    fill(byId('recordings'), drawInside(profile, {...view.headings, children: rest}));
    fill(byId('verdict'), drawInside(profile, view.verdict));
    const names = ['Blocked', 'Waits', `Threads stuck${recordings.length > 1 ? ' per JVM' : ''}, on average`,
        'Still blocked', 'Deadlocks'], alarms = [0, 0, 0, unfinished.length, deadlocks.length];
    fill(byId('totals'), names.map((name, at) =>
        el(alarms[at] > 0 ? 'div.alarming' : 'div', el('dt', name), el('dd', view.total.cells?.[at]))));
    fill(byId('stuck'), cards(view.deadlocks, 'alarm'), cards(view.open_waits, 'warning'));
    fill(byId('stalls'), cards(view.stalls, 'warning'));
    byId('stalls').querySelector('summary')?.click(); // The worst one.
    fill(byId('notes'), [view.unranked, view.notes, view.footers].flatMap((list) => drawInside(profile, list)));
}
