// The parts of the JSON profile (docs/json.md) that the page reads, and the view (report/view.h) that comes with it.

interface Span { start_unix_ms: number; end_unix_ms: number; blocked_ns: number }
interface Figures {
    waits: number; blocked_ns: number; p50_ns: number; p99_ns: number; max_ns: number;
    /** A lock has it, and a site does not. */
    free_ns?: number;
    holders: { blocked_ns: number; chain: { monitor_class: string; lock_frame: number | null; stack: Stack }[] }[];
}
interface RankedLock extends Figures { sites: number[]; culprits: unknown[] }
type Stack = number[] | null;

interface Site extends Figures {
    histogram: [number, number][];
    stacks: { blocked_ns: number; stack: Stack }[];
    timeline: Span[];
}

/** Words, or a name: with a package it is a class or a frame, and without, a thread. */
type Piece = string | { package?: string; name: string };
interface StackLine { frame: number; remark?: string; mark?: string }

interface Item {
    kind: string;
    text: Piece[];
    label?: string;
    folded?: boolean;
    /** A bare number is a folded frame. */
    stack?: (StackLine | number)[];
    cells?: string[];
    children?: Item[];
}

/** A lock, with a part for each site if it has several. A site is found by its terms: names, and numbers of frames. */
interface LockView { row: Item; section: Item; terms: (string | number)[]; parts: LockView[] }

interface Profile {
    recordings: { start_unix_ms: number; written_unix_ms: number }[];
    totals: { blocked_ns: number };
    sites: Site[];
    locks: RankedLock[];
    sampled_waits: { timeline: Span[] }[];
    unfinished: unknown[];
    deadlocks: unknown[];
    frames: { class: string; method: string; line: number | null; call_line?: number; application: boolean }[];
    view: Record<'headings' | 'total' | 'unranked' | 'verdict' | 'deadlocks' | 'open_waits' | 'stalls' | 'notes'
        | 'sampled' | 'groups' | 'footers', Item> & { sampled_first: boolean; locks: LockView[]; frames: Piece[][] };
}

/** What a row of the table stands for: a lock, or one of its sites. */
interface Subject extends LockView {
    rank: number;
    lock: RankedLock;
    figures: Figures;
    sites: Site[];
    parts: Subject[];
    parent: Subject | null;
}

/** One bar of a flame graph. Paths share a bar when their steps are the same object. */
interface Step { name: string; full: string; kind: 'application' | 'library' | 'lock' | 'remark' }
interface FlamePath { steps: Step[]; blocked_ns: number }
