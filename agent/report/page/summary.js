// Everything above and below the table.
import {timelineChart} from './charts.js';
import {byId, el, fill, firstOf, visible} from './dom.js';
import {drawInside, drawText, plainText} from './items.js';

/**
 * A card for each sampled wait that has a section, and one for the rest.
 * @param {Profile} profile
 */
function sampledCards(profile) {
    const {children = []} = profile.view.sampled, small = children.filter((item) => item.folded);
    const card = (/** @type {Item} */ item) => el('section.card.warning.sampled', el('h2', drawText(item.text)),
        el('div.panels', (item.children ?? []).map((part) => el(`section.${part.kind}`, el('h3', part.label),
            part.kind === 'when'
                ? timelineChart(profile, [profile.sampled_waits[children.indexOf(item)]], plainText(part.text))
                : [el('p.muted', drawText(part.text)), ...drawInside(profile, part)]))));
    return [firstOf(children.filter((item) => !item.folded), 3, card),
        small.length > 0 && el('section.card', drawInside(profile, {...profile.view.sampled, children: small}, 3))];
}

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
        el(alarms[at] > 0 ? 'div.alarming' : 'div', el('dt', name), el('dd', view.total.cells?.[at]))),
    (view.total.children ?? []).map(({cells = []}) =>
        el('div', el('dt', 'Threads in other waits, sampled'), el('dd', cells[0]))));
    fill(byId('sampled'), sampledCards(profile));
    fill(byId('groups'), cards(view.groups, 'plain'));
    if (!view.sampled_first) byId('detail').after(byId('sampled'));
    fill(byId('stuck'), cards(view.deadlocks, 'alarm'), cards(view.open_waits, 'warning'));
    fill(byId('stalls'), cards(view.stalls, 'warning'));
    byId('stalls').querySelector('summary')?.click(); // The worst one.
    fill(byId('notes'), [view.unranked, view.notes, view.footers].flatMap((list) => drawInside(profile, list)));
}
