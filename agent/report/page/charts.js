// The timeline and the histogram. Pointing at a column, or the arrow keys, put its figures in the caption.
import {el, fill, onKeys, withAttributes} from './dom.js';
import {counted, duration, instant, percent, threadsStuck} from './format.js';
import {stretchesOf, sum} from './model.js';

const TIMELINE_COLUMNS = 100;
const HISTOGRAM_COLUMNS = 80;

/**
 * @param {object} chart
 * @param {string} chart.name
 * @param {{value: number, text: string, afterGap?: boolean}[]} chart.columns
 * @param {(value: number) => string} chart.scale words the height of the tallest column
 * @param {{at: number, text: string}[]} chart.ticks at fractions of the width
 * @param {string} chart.caption
 */
function columnChart({name, columns, scale, ticks, caption}) {
    const most = Math.max(...columns.map(({value}) => value));
    const readout = withAttributes(el('p.readout', caption), {'aria-live': 'polite'});
    let current = -1;
    const point = (/** @type {number} */ index) => {
        slots[current]?.classList.remove('current');
        current = index;
        slots[current]?.classList.add('current');
        fill(readout, columns[current]?.text ?? caption);
    };
    const slots = columns.map(({value, afterGap}, index) => {
        const bar = el('div'), slot = el(afterGap ? 'div.after-gap' : 'div', bar);
        bar.style.height = value > 0 ? `max(2px, ${100 * value / most}%)` : '0';
        slot.addEventListener('pointermove', () => point(index));
        return slot;
    });
    const plot = withAttributes(el('div.plot', slots), {tabindex: 0, role: 'img', 'aria-label': `${name}. ${caption}`});
    plot.addEventListener('pointerleave', () => point(-1));
    plot.addEventListener('blur', () => point(-1));
    onKeys(plot, {
        ArrowRight: () => point(Math.min(current + 1, columns.length - 1)),
        ArrowLeft: () => point(Math.max(current - 1, 0)),
        Home: () => point(0),
        End: () => point(columns.length - 1),
    });
    const axis = el('div.axis', ticks.map(({at, text}) => {
        const tick = el('span', text);
        tick.style.left = `${100 * at}%`;
        tick.style.translate = at < 0.03 ? '0' : at > 0.97 ? '-100%' : '-50%';
        return tick;
    }));
    return [el('div.scale', scale(most)), plot, axis, readout];
}

/**
 * Shares the spans out among equal steps of one stretch of time.
 * @param {Span[]} spans
 * @param {{start: number, end: number}} stretch
 * @param {number} steps
 */
function spread(spans, {start, end}, steps) {
    const step_ms = (end - start) / steps;
    const slices = Array.from({length: steps}, (_, at) => ({start: start + at * step_ms, step_ms, blocked_ns: 0}));
    for (const span of spans) {
        const from = Math.max(span.start_unix_ms - start, 0) / step_ms;
        const to = Math.min((span.end_unix_ms - start) / step_ms, steps);
        for (let index = Math.floor(from); index < to && from < to; index++)
            slices[index].blocked_ns +=
                span.blocked_ns * (Math.min(to, index + 1) - Math.max(from, index)) / (to - from);
    }
    return slices;
}

/**
 * @param {Profile} profile
 * @param {{timeline: Span[]}[]} sites
 * @param {string} worst
 */
export function timelineChart(profile, sites, worst) {
    const stretches = stretchesOf(profile), spans = sites.flatMap((site) => site.timeline);
    if (spans.length === 0) return [el('p.muted', 'No timeline was kept.')];
    const recorded_ms = sum(stretches, ({start, end}) => end - start);
    const from = stretches[0].start, to = stretches[stretches.length - 1].end;
    const second = (/** @type {number} */ unix_ms) => instant(unix_ms, to - from >= 86400e3 ? 'date' : 'second');
    const moment = (/** @type {number} */ unix_ms) =>
        to - from < 100e3 ? instant(unix_ms, 'millisecond') : second(unix_ms);
    const columns = stretches.flatMap((stretch, order) =>
        spread(spans, stretch, Math.ceil(TIMELINE_COLUMNS * (stretch.end - stretch.start) / recorded_ms))
            .map(({start, step_ms, blocked_ns}, index) => ({
                value: blocked_ns / (step_ms * 1e6),
                text: `${moment(start)}: ${threadsStuck(blocked_ns / (step_ms * 1e6))} threads stuck`,
                afterGap: order > 0 && index === 0,
            })));
    return columnChart({
        name: 'Threads stuck over time',
        columns,
        scale: (threads) => `${threadsStuck(threads)} threads stuck`,
        ticks: [{at: 0, text: second(from)}, {at: 1, text: second(to)}],
        caption: worst + (stretches.length > 1 ? '; time between recordings is left out' : ''),
    });
}

/** @param {Subject} subject */
export function histogramChart({sites, figures, row: {cells = []}}) {
    const buckets = sites.flatMap((site) => site.histogram).map(([low_ns, waits]) =>
        ({low_ns: Math.max(low_ns, 1), doubling: Math.floor(Math.log2(Math.max(low_ns, 1))), waits}));
    if (buckets.length === 0) return [el('p.muted', 'No histogram was kept.')];
    // Two spare doublings on each side leave room for a power of ten on the axis.
    const first = Math.max(buckets.reduce((least, {doubling}) => Math.min(least, doubling), Infinity) - 2, 0);
    const doublings = buckets.reduce((most, {doubling}) => Math.max(most, doubling), 0) + 3 - first;
    const split = [8, 4, 2].find((parts) => parts * doublings <= HISTOGRAM_COLUMNS) ?? 1;
    const edge = (/** @type {number} */ index) =>
        2 ** (first + Math.floor(index / split)) * (1 + index % split / split);
    const counts = new Array(split * doublings).fill(0);
    for (const {low_ns, doubling, waits} of buckets)
        counts[(doubling - first) * split + Math.floor((low_ns / 2 ** doubling - 1) * split)] += waits;
    return columnChart({
        name: 'Waits by length',
        columns: counts.map((waits, index) => ({
            value: waits,
            text: `${duration(edge(index))} to ${duration(edge(index + 1))}: ${counted(waits, 'wait')}, ` +
                percent(waits, figures.waits),
        })),
        scale: (waits) => counted(waits, 'wait'),
        ticks: Array.from({length: 13}, (_, power) =>
            ({at: (Math.log2(10 ** power) - first) / doublings, text: duration(10 ** power)}))
            .filter(({at}) => at >= 0 && at <= 1),
        caption: `Of ${cells[2]}, half took up to ${cells[3]} and 99% up to ${cells[4]}.`,
    });
}
