// A zoomable flame graph, with callers above. The tree grows only where it is drawn, and neighbours too narrow to read
// share a bar, so the work follows what is on the screen and not the number of stacks.
import {button, el, fill, onKeys, withAttributes} from './dom.js';
import {count, duration, percent} from './format.js';
import {groupBy, sum} from './model.js';

const BAR_PX = 20;
const NARROWEST_BAR = 0.02;
const NARROWEST_BUNDLE = 0.08;

/**
 * @typedef {object} Branch
 * @property {Step} step
 * @property {number} blocked_ns
 * @property {Branch | null} parent
 * @property {FlamePath[]} paths those that pass through it
 * @property {number} depth how many of their steps lead here
 * @property {Branch[]} [children]
 */
/** @typedef {{branch: Branch, element: HTMLElement, row: number, above: Bar | null}} Bar */

/** @param {Branch} parent */
function childrenOf(parent) {
    const {paths, depth} = parent;
    parent.children ??= [...groupBy(paths.filter(({steps}) => steps.length > depth), ({steps}) => steps[depth])]
        .map(([step, through]) =>
            ({step, blocked_ns: sum(through, (path) => path.blocked_ns), parent, paths: through, depth: depth + 1}))
        .sort((a, b) => b.blocked_ns - a.blocked_ns);
    return parent.children;
}

/**
 * The children to draw when the graph's width stands for view_ns.
 * @param {Branch} parent
 * @param {number} view_ns
 */
function bundledChildrenOf(parent, view_ns) {
    /** @type {Branch[]} */
    const drawn = [];
    /** @type {Branch[]} */
    let children = [];
    let blocked_ns = 0;
    childrenOf(parent).forEach((child, index, all) => {
        children.push(child);
        blocked_ns += child.blocked_ns;
        const wide = child.blocked_ns >= view_ns * NARROWEST_BAR;
        if (!wide && blocked_ns < view_ns * NARROWEST_BUNDLE && index + 1 < all.length) return;
        /** @type {Step} */
        const step = {name: `+${children.length}`, full: `${count(children.length)} narrow frames`, kind: 'remark'};
        drawn.push(children.length === 1 ? child : {step, blocked_ns, parent, paths: [], depth: -1, children});
        children = [];
        blocked_ns = 0;
    });
    return drawn;
}

export class FlameGraph {
    /**
     * @param {string} name of the root
     * @param {FlamePath[]} paths
     */
    constructor(name, paths) {
        const blocked_ns = sum(paths, (path) => path.blocked_ns);
        /** @type {Branch} */
        this.root = {step: {name, full: name, kind: 'remark'}, blocked_ns, parent: null, paths, depth: 0};
        /** @type {Bar[]} Each row's are in order from the left. */
        this.bars = [];
        this.graph = withAttributes(el('div.flame'), {role: 'group', 'aria-label': name});
        this.readout = el('p.readout');
        this.reset = button('Reset zoom', () => this.zoom(this.root));
        this.element = el('div', this.graph, el('div.flame-foot', this.readout, this.reset));
        this.current = this.draw(this.root);
        this.graph.addEventListener('pointerleave', () => this.hint());
        onKeys(this.graph, {
            ArrowUp: () => this.focus(this.current.above),
            ArrowDown: () => this.focus(this.bars.find((bar) => bar.above === this.current)),
            ArrowLeft: () => this.focusBeside(-1),
            ArrowRight: () => this.focusBeside(1),
            Escape: () => this.zoom(this.root),
        });
    }

    hint() {
        fill(this.readout, 'Click or Enter zooms in, Escape out; arrow keys move.');
    }

    /**
     * Returns the bar of the branch that fills the width.
     * @param {Branch} view
     */
    draw(view) {
        const callers = [];
        for (let caller = view.parent; caller; caller = caller.parent) callers.unshift(caller);
        this.bars = [];
        /** @type {Bar | null} */
        let above = null;
        for (const caller of callers) {
            above = this.addBar(caller, above, 0, 1);
            above.element.classList.add('outside');
        }
        const top = this.addBar(view, above, 0, 1);
        // The loop reaches what it appends. Recursion would overflow on the deepest stacks.
        const queue = [{bar: top, left: 0}];
        for (let {bar, left} of queue) {
            for (const child of bundledChildrenOf(bar.branch, view.blocked_ns)) {
                const width = child.blocked_ns / view.blocked_ns, drawn = this.addBar(child, bar, left, width);
                if (width >= NARROWEST_BAR && child.depth >= 0) queue.push({bar: drawn, left});
                left += width;
            }
        }
        fill(this.graph, this.bars.map((bar) => bar.element));
        this.graph.style.height = `${(this.bars[this.bars.length - 1].row + 1) * BAR_PX}px`;
        this.reset.hidden = view === this.root;
        top.element.tabIndex = 0;
        this.hint();
        return top;
    }

    /**
     * @param {Branch} branch
     * @param {Bar | null} above
     * @param {number} left
     * @param {number} width
     * @returns {Bar}
     */
    addBar(branch, above, left, width) {
        const {step, blocked_ns} = branch, row = above ? above.row + 1 : 0;
        const text = `${step.full}: ${duration(blocked_ns)}, ${percent(blocked_ns, this.root.blocked_ns)}`;
        const element = withAttributes(button(step.name, () => this.zoom(branch)),
            {class: step.kind, tabindex: -1, title: text, 'aria-label': text});
        Object.assign(element.style, {top: `${row * BAR_PX}px`, left: `${100 * left}%`, width: `${100 * width}%`});
        for (const type of ['pointermove', 'focus']) element.addEventListener(type, () => fill(this.readout, text));
        const bar = {branch, element, row, above};
        this.bars.push(bar);
        return bar;
    }

    /** @param {Branch} branch */
    zoom(branch) {
        this.current = this.draw(branch);
        this.focus(this.current);
    }

    /** @param {Bar | null | undefined} bar */
    focus(bar) {
        if (!bar) return;
        this.current.element.tabIndex = -1;
        this.current = bar;
        bar.element.tabIndex = 0;
        bar.element.focus();
    }

    /** @param {number} offset */
    focusBeside(offset) {
        const row = this.bars.filter((bar) => bar.row === this.current.row);
        this.focus(row[row.indexOf(this.current) + offset]);
    }
}
