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
            sites: [], below_threshold_sites: [], unfinished: [], deadlocks: [], frames: [],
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
