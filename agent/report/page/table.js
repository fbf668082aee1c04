// The table of locks and their sites: sorting, searching and selection. Rows are drawn a batch at a time.
import {button, byId, el, fill, meter, onKeys, withAttributes} from './dom.js';
import {count, counted} from './format.js';
import {drawText, plainText} from './items.js';
import {siteMatcher} from './model.js';

const ROWS_AT_ONCE = 100;
const SITES_OPEN_AT_FIRST = 5;

/** @typedef {{title: string, value: (subject: Subject) => number | string}} Column */
/** @type {Column[]} */
const COLUMNS = [
    {title: 'Lock, and where threads waited', value: (s) => plainText(s.row.text)},
    {title: 'Blocked', value: (s) => s.figures.blocked_ns},
    {title: 'Waits', value: (s) => s.figures.waits},
    {title: 'p50', value: (s) => s.figures.p50_ns},
    {title: 'p99', value: (s) => s.figures.p99_ns},
    {title: 'Max', value: (s) => s.figures.max_ns},
];

/** @param {Subject} subject */
function nameCell({row, parts, parent}) {
    return el('td.name', parts.length > 0 && el('span.twisty'), el(parent ? 'span' : 'b', drawText(row.text)),
        (row.children ?? []).flatMap((place) => [' ', el('span.muted', drawText(place.text))]));
}

export class LockTable {
    /**
     * @param {Profile} profile
     * @param {Subject[]} locks
     * @param {(subject: Subject | null) => void} onSelect
     */
    constructor(profile, locks, onSelect) {
        this.profile = profile;
        this.locks = locks;
        this.onSelect = onSelect;
        this.search = /** @type {HTMLInputElement} */ (byId('search'));
        this.column = COLUMNS[1];
        this.descending = true;
        this.limit = ROWS_AT_ONCE;
        this.open = new Set(locks.filter(({parts}) => parts.length > 0 && parts.length <= SITES_OPEN_AT_FIRST));
        this.sites = locks.flatMap((lock) => lock.parts.length > 0 ? lock.parts : [lock]);
        this.matching = new Set(this.sites);
        /** @type {Subject[]} In the order shown, including those beyond the limit. */
        this.rows = [];
        /** @type {Subject | null} */
        this.selected = null;
        this.headings = COLUMNS.map((column, index) =>
            el(index === 0 ? 'th.name' : 'th', button(column.title, () => this.sortBy(column))));
        const [name, blocked, ...rest] = this.headings;
        fill(byId('columns'), el('th.rank', '#'), name, blocked, el('th.share', 'Share'), rest);
        this.listen();
        this.arrange();
    }

    listen() {
        const position = () => this.selected ? this.rows.indexOf(this.selected) : 0;
        this.search.addEventListener('input', () => this.filter());
        onKeys(this.search, {ArrowDown: () => this.moveTo(position()), Enter: () => this.moveTo(position())});
        byId('more').addEventListener('click', () => this.moveTo(this.limit));
        onKeys(byId('rows'), {
            ArrowDown: () => this.moveTo(position() + 1),
            ArrowUp: () => this.moveTo(position() - 1),
            PageDown: () => this.moveTo(position() + 10),
            PageUp: () => this.moveTo(position() - 10),
            Home: () => this.moveTo(0),
            End: () => this.moveTo(Math.min(this.limit, this.rows.length) - 1),
            ArrowRight: () => this.setOpen(this.selected, true),
            ArrowLeft: () => this.setOpen(this.selected?.parent ?? this.selected, false),
        });
    }

    /** @param {Column} column */
    sortBy(column) {
        this.descending = column === this.column ? !this.descending : column !== COLUMNS[0];
        this.column = column;
        this.restart();
    }

    filter() {
        this.matching = new Set(this.sites.filter(siteMatcher(this.profile, this.search.value)));
        if (this.matching.size < this.sites.length)
            for (const lock of this.locks)
                if (lock.parts.some((site) => this.matching.has(site))) this.open.add(lock);
        this.restart();
    }

    restart() {
        this.limit = ROWS_AT_ONCE;
        this.arrange();
        byId('locks').parentElement?.scrollTo({top: 0});
    }

    /**
     * @param {Subject | null} lock
     * @param {boolean} open
     */
    setOpen(lock, open) {
        if (!lock?.parts.length) return;
        if (open) this.open.add(lock);
        else this.open.delete(lock);
        this.select(lock);
        this.arrange();
        this.moveTo(this.rows.indexOf(lock));
    }

    /** @param {Subject[]} subjects */
    shownOf(subjects) {
        const sign = this.descending ? -1 : 1;
        return subjects.filter((subject) => [subject, ...subject.parts].some((site) => this.matching.has(site)))
            .map((subject) => ({subject, value: this.column.value(subject)}))
            .sort((a, b) => a.value < b.value ? -sign : a.value > b.value ? sign : 0)
            .map(({subject}) => subject);
    }

    arrange() {
        const locks = this.shownOf(this.locks), all = this.sites.length;
        this.rows = locks.flatMap((lock) => this.open.has(lock) ? [lock, ...this.shownOf(lock.parts)] : [lock]);
        this.headings.forEach((heading, index) => withAttributes(heading, {
            'aria-sort': COLUMNS[index] !== this.column ? 'none' : this.descending ? 'descending' : 'ascending',
        }));
        fill(byId('matches'), this.matching.size === all ? `${counted(locks.length, 'lock')} at ${counted(all, 'site')}`
            : `${count(this.matching.size)} of ${counted(all, 'site')} found`);
        if (!this.selected || !this.rows.slice(0, this.limit).includes(this.selected))
            this.select(this.rows[0] ?? null);
        this.draw();
    }

    draw() {
        const left = this.rows.length - this.limit;
        fill(byId('rows'), this.rows.slice(0, this.limit).map((subject) => this.row(subject)));
        fill(byId('more'), `Show more (${count(left)} left)`).hidden = left <= 0;
        this.markSelected();
    }

    /** @param {Subject} subject */
    row(subject) {
        const [blocked, share, ...rest] = subject.row.cells ?? [];
        const row = el('tr', el('td.rank', !subject.parent && count(subject.rank)), nameCell(subject),
            el('td', blocked),
            el('td.share', meter(subject.figures.blocked_ns / this.profile.totals.blocked_ns), el('span', share)),
            rest.map((cell) => el('td', cell)));
        withAttributes(row, {'aria-level': subject.parent ? 2 : 1});
        if (subject.parts.length > 0) withAttributes(row, {'aria-expanded': this.open.has(subject)});
        row.addEventListener('click', ({target}) => {
            if (/** @type {HTMLElement} */ (target).matches('.twisty')) this.setOpen(subject, !this.open.has(subject));
            else this.moveTo(this.rows.indexOf(subject));
        });
        return row;
    }

    markSelected() {
        [...byId('rows').children].forEach((row, index) => {
            const selected = this.rows[index] === this.selected;
            withAttributes(/** @type {HTMLElement} */ (row), {'aria-selected': selected, tabindex: selected ? 0 : -1});
        });
    }

    /** @param {Subject | null} subject */
    select(subject) {
        if (subject === this.selected) return;
        this.selected = subject;
        this.onSelect(subject);
    }

    /** @param {number} wanted */
    moveTo(wanted) {
        if (this.rows.length === 0) return;
        const index = Math.max(0, Math.min(wanted, this.rows.length - 1));
        this.select(this.rows[index]);
        if (index >= this.limit) {
            this.limit = index + ROWS_AT_ONCE;
            this.draw();
        }
        this.markSelected();
        /** @type {HTMLElement} */ (byId('rows').children[index]).focus();
    }
}
