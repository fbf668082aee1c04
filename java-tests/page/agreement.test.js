// The page says what the text report says, and its search finds what --filter finds.
import assert from 'node:assert/strict';
import {readFileSync, readdirSync} from 'node:fs';
import {convert, pageTest, report, save, texts} from './harness.js';
import {ProfileBuilder, START, shop, stalled} from './profiles.js';

const SAMPLES = new URL('../../agent/tests/samples/', import.meta.url);
const sample = (name) => JSON.parse(readFileSync(new URL(name, SAMPLES), 'utf8'));

/** Has something to fold in every list and stack, holders that differ below the lock, and a hot instance. */
function crowded() {
    const builder = new ProfileBuilder(), many = (count, make) => Array.from({length: count}, (_, i) => make(i));
    const deep = many(12, (i) => `java.web.Filter${i}.run:1`);
    const log = builder.site({monitor: 'com.acme.Log', waits: 10,
        stacks: many(8, (i) => ['java.io.Sink.write:7', ...deep, `com.acme.Page${i}.show:2`]),
        holder: [...deep, 'com.acme.Log.write:8', 'com.acme.Audit.run:2']});
    log.instance_count = 3;
    log.longest = many(5, (i) => ({...log.longest[0], thread: `exec-${i}`}));
    builder.json.unfinished = many(12, (i) => ({...log.longest[0], thread: `exec-${i}`}));
    const cache = builder.site({monitor: 'com.acme.Cache', waits: 10, stacks: [['com.acme.Cache.get:1']],
        holder: ['com.acme.Cache.load:2', 'com.acme.Job.run:3']});
    const [{blocked_ns, chain: [link]}] = cache.holders;
    cache.holders = many(10, (i) => ({samples: 4, blocked_ns: blocked_ns / 10, chain: [{...link, thread: `job${i}`,
        lock_frame: 1, stack: builder.stack([`java.util.Map.step${i}:1`, 'com.acme.Cache.load:2'])}]}));
    for (let i = 0; i < 10; i++)
        builder.site({monitor: 'com.acme.Pool', instance: 99, wait_ms: 1, stacks: [[`com.acme.Pool.take:${i + 1}`]]});
    return builder.json;
}

function deadlockedWithoutHolders() {
    const profile = shop({holders: 'denied'});
    profile.deadlocks.push({seen_unix_ms: START, threads: [profile.sites[0].longest[0], profile.sites[1].longest[0]]});
    return profile;
}

const CASES = [
    ...readdirSync(SAMPLES).map((name) => [name, sample(name), []]),
    ['a crowded profile', crowded(),
        [/10% of that sleeping in Map.step0 under Cache.load/, /the hottest with/, /and others/, /3 other callers/]],
    ['stalls', stalled(), [/Stalls: 9,/, /same cause 6 more times/, /held by audit/, /stack was not seen/]],
    ['a deadlock without holders', deadlockedWithoutHolders(), [/Deadlocks: at least 1/, /holders were not sampled/]],
];

/** Leaves out what is layout: white space, and the marks for a fold and for the lock's frame. */
function words(text) {
    return text.replace(/… \d+ frames|\.\.\.|<- |^ {3}When .*|\s/gm, '');
}

async function wordsOf(page, ...selectors) {
    const parts = await Promise.all(selectors.map((selector) => texts(page, selector)));
    return words(parts.flat().join('').replace(/More$/, ''));
}

for (const [name, profile, expected] of CASES) {
    pageTest(`agrees with the text on ${name}`, () => convert(profile), async (page) => {
        const text = report(save(profile)), [head, verdict, ...blocks] = text.split('\n\n');
        const starting = (pattern) => blocks.filter((block) => pattern.test(block));
        for (const pattern of expected) assert.match(text, pattern);

        const [blocked, waits, stuck, open, deadlocks] = await texts(page, '#totals dd');
        assert.equal(words(head), await wordsOf(page, 'h1', '#recordings') +
            words(`Blocked ${blocked} in ${waits} wait${waits === '1' ? '' : 's'}: ${stuck} threads stuck on average.
                Still blocked: ${open}. Deadlocks: ${deadlocks}.`) + await wordsOf(page, '#notes summary'));
        assert.equal(await wordsOf(page, '#verdict'), words(verdict));
        assert.equal(await wordsOf(page, '#notes > .note'), words(blocks.at(-1)));
        for (const summary of await page.locator('.wait > div > details > summary').all()) await summary.click();
        assert.equal(await wordsOf(page, '#stuck'), words(starting(/^(DEADLOCK|Still blocked)/).join('')));
        for (const summary of (await page.locator('.stall > div > details > summary').all()).slice(1))
            await summary.click();
        assert.equal(await wordsOf(page, '#stalls'), words(starting(/^Stalls/).join('')));

        for (const twisty of await page.locator('[aria-expanded=false] .twisty').all()) await twisty.click();
        const rows = await page.locator('#rows tr').evaluateAll((all) => all.map((row) => {
            const [rank, lock, ...figures] = [...row.cells].map((cell) => cell.textContent);
            return rank + figures.join('') + lock;
        }));
        const table = starting(/^ #/)[0].replace(/.*\n/, '').replace(/, (at \d+ sites):/g, '$1');
        assert.equal(words(rows.join('')), words(table));

        const locks = await page.locator('#rows tr[aria-level="1"]').all(), sections = starting(/^#/);
        assert.equal(locks.length, sections.length);
        for (const [index, lock] of locks.entries()) {
            await lock.locator('.rank').click();
            assert.equal(await wordsOf(page, '#detail > h2', '#sites', '#timeline .readout', '#gc', '#held-by',
                '#waiting', '#longest'), words(sections[index]));
        }
    });
}

const SITES = sample('version-1-sites.json');

pageTest('finds the sites that --filter keeps', () => convert(SITES), async (page) => {
    const file = save(SITES);
    for (const [pattern, sites] of [['Store.export', 2], ['sleep(native', 3], ['JOB-', 3], ['exec-3', 1],
        ['store.*rices', 2], ['Store.lookUp(Store.java:31)', 1], ['util*table', 1], ['table*util', 0]]) {
        await page.fill('#search', pattern);
        assert.match(await page.textContent('#matches'), sites === 3 ? /at 3 sites$/ : new RegExp(`^${sites} of 3`));
        if (sites === 0) assert.throws(() => report(file, '--filter', pattern), /no site matches/);
        else assert.equal(report(file, '--filter', pattern).match(/^ {3}At .*(\n {13}\S.*)*/gm).join('\n')
            .split('\n').length, sites, pattern);
    }
});
