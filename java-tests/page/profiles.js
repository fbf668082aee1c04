// Profiles with known figures, in the form of docs/json.md.

export const MS = 1e6;
export const START = Date.UTC(2030, 0, 2, 3, 4, 0);

function bucketOf(ns) {
    const width = 2 ** (Math.floor(Math.log2(ns)) - 3);
    return Math.floor(ns / width) * width;
}

export class ProfileBuilder {
    #numbers = new Map();

    /** A recording of ten seconds. */
    constructor(recording = {}) {
        const start = recording.start_unix_ms ?? START;
        this.json = {
            format: 'jlockprof', version: 1,
            recordings: [{
                application: 'com.acme.Shop', host: 'shop-1', jvm: 'OpenJDK 17', reason: 'exit', holders: 'on', pid: 41,
                start_unix_ms: start, written_unix_ms: start + 10e3, duration_ns: 10e3 * MS, threshold_ns: 0,
                memory_bytes: 2 ** 20, memory_limit_bytes: 2 ** 25, ...recording,
            }],
            totals: {waits: 0, blocked_ns: 0}, below_threshold: {waits: 0, blocked_ns: 0},
            sites: [], below_threshold_sites: [], unfinished: [], deadlocks: [], stalls: [], frames: [],
        };
    }

    /** Frames are written "Class.method:line", innermost first. Those not in java.* are the application's. */
    stack(frames) {
        return frames.map((text) => {
            if (!this.#numbers.has(text)) {
                const [, name, method, line] = /^(.*)\.([^.]*):(\d+)$/s.exec(text);
                this.#numbers.set(text, this.json.frames.length);
                this.json.frames.push({class: name, method, file: `${name.split('.').at(-1)}.java`, line: Number(line),
                    native: false, application: !name.startsWith('java.')});
            }
            return this.#numbers.get(text);
        });
    }

    /** Each stack gets `waits` waits of `wait_ms`, all in the third second. The holder explains 80% of them. */
    site({monitor, stacks, waits = 1, wait_ms = 10, instance = this.json.sites.length + 1, thread = 'worker', holder,
        samples = 40, field = null}) {
        const numbered = stacks.map((frames) => this.stack(frames)), wait_ns = wait_ms * MS;
        const key = {kind: 'monitor', label: null, monitor_class: monitor, ...this.json.frames[numbered[0][0]]};
        const amount = {waits: waits * stacks.length, blocked_ns: waits * stacks.length * wait_ns};
        const start = this.json.recordings[0].start_unix_ms + 2000;
        const site = {
            ...key, ...amount, field, max_ns: wait_ns, thread_count: 1, instance_count: 1, peak_queue: 1,
            holder_samples: holder ? samples : 0, discarded_samples: 0, below_threshold: {waits: 0, blocked_ns: 0},
            histogram: [[bucketOf(wait_ns), amount.waits]],
            stacks: numbered.map((stack) => ({stack, waits, blocked_ns: waits * wait_ns})),
            threads: [{name: thread, ...amount}],
            instances: [{id: instance, ...amount}],
            longest: [{...key, thread, instance, start_unix_ms: start, blocked_ns: wait_ns, at_least: false,
                stack: numbered[0]}],
            holders: holder ? [{samples, blocked_ns: amount.blocked_ns / 5 * 4, chain: [{thread, state: 'sleeping',
                monitor_class: monitor, lock_frame: holder.length - 2, stack: this.stack(holder)}]}] : [],
            timeline: [{start_unix_ms: start, end_unix_ms: start + 1000, blocked_ns: amount.blocked_ns}],
        };
        this.json.sites.push(site);
        this.json.totals.waits += amount.waits;
        this.json.totals.blocked_ns += amount.blocked_ns;
        return site;
    }

    /** One hold of a site's lock, `at_ms` into the recording, for all of which `waits` threads wait. */
    stall(site, {at_ms, ms, waits = 1, gc_ms = 0, thread, holder}) {
        const start_unix_ms = this.json.recordings[0].start_unix_ms + at_ms, {monitor_class} = site;
        const stall = {
            start_unix_ms, duration_ns: ms * MS, gc_ns: gc_ms * MS, waits, blocked_ns: waits * ms * MS, ongoing: false,
            monitor_class, victims: [site.threads[0].name],
            first_wait: {...site.longest[0], start_unix_ms, blocked_ns: ms * MS},
            holder: holder ? {thread, state: 'sleeping', monitor_class, lock_frame: holder.length - 2,
                stack: this.stack(holder), chain: []} : null,
        };
        this.json.recordings[0].stall_ns = 20 * MS;
        this.json.stalls.push(stall);
        return stall;
    }
}

/** A log with 6 s of blocked time, a cache with 3 s at two sites, and a pool with 1 s and few holder samples. */
export function shop(recording) {
    const builder = new ProfileBuilder(recording);
    const server = ['java.web.Filter.run:3', 'java.web.Valve.run:2', 'java.lang.Thread.run:1'];
    builder.site({monitor: 'com.acme.Log', waits: 100, wait_ms: 20,
        stacks: ['Catalog.browse:16', 'Checkout.buy:24', 'Search.find:31']
            .map((caller) => ['com.acme.Log.write:7', `com.acme.${caller}`, ...server]),
        holder: ['java.lang.Thread.sleep:9', 'com.acme.Disk.flush:5', 'com.acme.Log.write:8', 'com.acme.Audit.run:2']});
    builder.site({monitor: 'com.acme.Cache', instance: 77, waits: 2000, wait_ms: 1,
        stacks: [['com.acme.Cache.get:10']]});
    builder.site({monitor: 'com.acme.Cache', instance: 77, waits: 500, wait_ms: 2,
        stacks: [['com.acme.Cache.put:20']]});
    builder.site({monitor: 'java.lang.Object', field: 'com.acme.Pool.lock', waits: 2, wait_ms: 500, thread: 'reaper',
        stacks: [['com.acme.Pool.take:30']], holder: ['com.acme.Pool.fill:41', 'com.acme.Pool.run:40'], samples: 3});
    return builder.json;
}

/** Seven stalls by a job with a deep stack, one by a holder that is blocked itself, and one whose holder is unknown. */
export function stalled() {
    const builder = new ProfileBuilder();
    const driver = Array.from({length: 12}, (_, i) => `java.sql.Driver.step${i}:${i + 1}`);
    const evict = [...driver, 'com.acme.Rates.evict:31', 'com.acme.Job.run:3'];
    const rates = builder.site({monitor: 'com.acme.Rates', waits: 20, wait_ms: 420, thread: 'exec-*', holder: evict,
        stacks: [['com.acme.Rates.get:12', 'com.acme.Web.serve:5']]});
    builder.stall(rates, {at_ms: 2000, ms: 412, waits: 9, gc_ms: 100, thread: 'scheduler-2', holder: evict});
    for (let i = 0; i < 6; i++)
        builder.stall(rates, {at_ms: 3000 + 500 * i, ms: 90 - i, thread: `scheduler-${i + 3}`, holder: evict});
    const {holder} = builder.stall(rates, {at_ms: 7000, ms: 300, waits: 2, thread: 'admin-1',
        holder: ['com.acme.Log.write:7', 'com.acme.Rates.reload:50', 'com.acme.Admin.run:2']});
    holder.chain.push({thread: 'audit', state: 'sleeping', monitor_class: 'com.acme.Log', lock_frame: 1,
        stack: builder.stack(['java.lang.Thread.sleep:9', 'com.acme.Log.write:8'])});
    holder.state = 'blocked';
    builder.stall(rates, {at_ms: 8000, ms: 25});
    return builder.json;
}
