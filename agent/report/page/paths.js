// Turns the stacks of waiters and of holders into the paths of a flame graph. Both sum to the blocked time.
import {plainText} from './items.js';
import {sum} from './model.js';

export class PathMaker {
    /**
     * @param {Profile} profile
     * @param {boolean} everyFrame whether to keep the frames that are deep inside libraries
     */
    constructor(profile, everyFrame) {
        this.frames = profile.frames;
        this.texts = profile.view.frames;
        this.everyFrame = everyFrame;
        /** @type {Map<string | number, Step>} */
        this.known = new Map();
    }

    /**
     * @param {string} name
     * @param {string} [full]
     */
    remark(name, full = name) {
        const step = this.known.get(name) ?? {name, full, kind: 'remark'};
        this.known.set(name, step);
        return step;
    }

    /**
     * @param {number} index into the profile's frames
     * @param {boolean} tookLock
     */
    step(index, tookLock) {
        const key = tookLock ? -1 - index : index, frame = this.frames[index];
        let step = this.known.get(key);
        if (!step) {
            const note = tookLock ? ' (took the lock)' : '';
            const line = frame.line === null ? '' : `:${frame.call_line ?? frame.line}`;
            step = {
                name: `${frame.class && `${frame.class.split('.').at(-1)}.`}${frame.method}${line}${note}`,
                full: plainText(this.texts[index]) + note,
                kind: tookLock ? 'lock' : frame.application ? 'application' : 'library',
            };
            this.known.set(key, step);
        }
        return step;
    }

    /**
     * Outermost first. Folding keeps the application's frames, what they call, the top, and the lock's frame.
     * @param {Stack} stack
     * @param {number | null} lockFrame
     */
    steps(stack, lockFrame) {
        if (!stack) return [this.remark('[stack not kept]')];
        const own = stack.map((frame) => this.frames[frame].application);
        const folding = !this.everyFrame && own.includes(true);
        const folded = this.remark('… library frames', 'Frames inside libraries: tick "Every frame" to see them');
        /** @type {Step[]} */
        const steps = [];
        for (let at = stack.length - 1; at >= 0; at--) {
            if (!folding || own[at] || own[at + 1] || at === 0 || at === lockFrame)
                steps.push(this.step(stack[at], at === lockFrame));
            else if (steps.at(-1) !== folded)
                steps.push(folded);
        }
        return steps;
    }

    /**
     * @param {Subject} subject
     * @returns {FlamePath[]}
     */
    waiters({sites}) {
        return sites.flatMap((site) => site.stacks)
            .map(({stack, blocked_ns}) => ({steps: this.steps(stack, null), blocked_ns}));
    }

    /**
     * A blocked holder's stack goes on with that of the thread it waits for.
     * @param {Subject} subject
     * @returns {FlamePath[]}
     */
    holders({figures}) {
        const paths = figures.holders.map(({chain, blocked_ns}) => ({
            steps: chain.flatMap((owner, index) => [
                ...index > 0 ? [this.remark(`[blocked on ${owner.monitor_class}]`)] : [],
                ...this.steps(owner.stack, owner.lock_frame),
            ]),
            blocked_ns,
        }));
        const free_ns = figures.free_ns ?? 0, rest_ns = figures.blocked_ns - sum(paths, (path) => path.blocked_ns);
        return [...paths, ...[
            {steps: [this.remark('[free]', 'The lock was free while the next thread woke')], blocked_ns: free_ns},
            {steps: [this.remark('[unattributed]')], blocked_ns: rest_ns - free_ns},
        ].filter((path) => path.blocked_ns > 0)];
    }
}
