// The page of a comparison.
import assert from 'node:assert/strict';
import {assertText, compare, pageTest, pageTestInBoth, texts, widthOf} from './harness.js';
import {ProfileBuilder} from './profiles.js';

/** The cache's line moves, and its waiting stays. */
function build({log_ms, line, caller = 'Catalog.browse:16'}) {
    const builder = new ProfileBuilder();
    builder.site({monitor: 'com.acme.Log', waits: 1000, wait_ms: log_ms,
        stacks: [['com.acme.Log.write:7', `com.acme.${caller}`]],
        holder: ['com.acme.Disk.flush:5', 'com.acme.Log.write:8', 'com.acme.Audit.run:2']});
    builder.site({monitor: 'com.acme.Cache', waits: 1000, wait_ms: 5, stacks: [[`com.acme.Cache.get:${line}`]]});
    return builder.json;
}

const [FAST, SLOW] = [build({log_ms: 1, line: 10}), build({log_ms: 9, line: 14})];
const bar = (page, name) => page.locator('.waiter-flame').getByText(name, {exact: true});
const tint = (page, name) => bar(page, name).evaluate((element) =>
    ['--change', '--strength'].map((property) => element.style.getPropertyValue(property)));

pageTestInBoth('a regression is marked in the table and the flame graph', () => compare(FAST, SLOW), async (page) => {
    await assertText(page, '#verdict', /^Regression: blocked time went from 600 ms\/s to 1\.4 s\/s/);
    await assertText(page, '#rows tr:first-child', /! regressed.*Log.*behind Log\.write/);
    assert.deepEqual(await texts(page, '#rows tr:first-child td:not(.name)'), ['100 ms/s', '900 ms/s', '+800%']);
    assert.deepEqual(await tint(page, 'Log.write'), ['var(--grew)', '80%']);
    assert.equal((await tint(page, 'Cache.get'))[1], '0%');
    assert.equal(await widthOf(bar(page, 'Cache.get')), 50);
    await assertText(page, '.holder-flame', /Disk\.flush/);
});

pageTest('what shrank has the other colour', () => compare(SLOW, FAST), async (page) => {
    await assertText(page, '#verdict', /^Improvement/);
    assert.deepEqual(await tint(page, 'Log.write'), ['var(--shrank)', '80%']);
});

pageTest('names stay text, and the page fits a phone',
    () => compare(FAST, build({log_ms: 9, line: 10, caller: 'A.</script><img src=x onerror=alert(1)>:1'})),
    async (page) => {
        await assertText(page, '.waiter-flame', /<img src=x/);
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    }, {viewport: {width: 390, height: 800}});
