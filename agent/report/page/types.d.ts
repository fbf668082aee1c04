// The parts of the JSON profile (docs/json.md) that the page reads, and the page's own view of it.

interface Amount { waits: number; blocked_ns: number }
interface Frame { class: string; method: string; file: string | null; line: number | null; native: boolean }
interface SiteKey extends Frame { kind: string; label: string | null; monitor_class: string }
interface Span { start_unix_ms: number; end_unix_ms: number; blocked_ns: number }
interface Link { thread: string; state: string; monitor_class: string; lock_frame: number | null }
type Stack = number[] | null;

interface Wait extends SiteKey {
    thread: string;
    instance: number;
    start_unix_ms: number;
    blocked_ns: number;
    at_least: boolean;
    stack: Stack;
}

interface Figures extends Amount {
    monitor_class: string;
    field: string | null;
    p50_ns: number;
    p99_ns: number;
    max_ns: number;
    thread_count: number;
    instance_count: number;
    peak_queue: number;
    holder_samples: number;
    discarded_samples: number;
    unattributed_ns: number;
}

interface Site extends SiteKey, Figures {
    caller: string | null;
    skipped_stacks?: number;
    below_threshold: Amount;
    histogram: [number, number][];
    stacks: (Amount & { stack: Stack })[];
    threads: (Amount & { name: string })[];
    longest: Wait[];
    holders: { blocked_ns: number; chain: (Link & { stack: Stack })[] }[];
    timeline: Span[];
}

interface RankedLock extends Figures {
    sites: number[];
    busiest: Span;
    culprits: { blocked_ns: number; chain: (Link & { frames: string[] })[] }[];
}

interface Recording {
    application: string;
    host: string;
    jvm: string;
    pid: number;
    holders: string;
    start_unix_ms: number;
    written_unix_ms: number;
    duration_ns: number;
    threshold_ns: number;
    memory_bytes: number;
    memory_limit_bytes: number;
    pause_ns: number;
    lost_waits: number;
}

interface Profile {
    recordings: Recording[];
    verdict: string[];
    notes: string[];
    totals: Amount;
    below_threshold: Amount;
    sites: Site[];
    below_threshold_sites: Site[];
    locks: RankedLock[];
    unfinished: Wait[];
    deadlocks: { seen_unix_ms: number; threads: (Wait & { held_by: string })[] }[];
    frames: (Frame & { application: boolean })[];
}

/** What a row of the table stands for: a lock, or one of its sites. */
interface Subject {
    rank: number;
    lock: RankedLock;
    figures: Figures;
    sites: Site[];
    /** A subject for each site, if this is a lock with several. */
    parts: Subject[];
    parent: Subject | null;
}

/** One bar of a flame graph. Paths share a bar when their steps are the same object. */
interface Step { name: string; full: string; kind: 'application' | 'library' | 'lock' | 'remark' }
interface FlamePath { steps: Step[]; blocked_ns: number }
