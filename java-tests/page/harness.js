// Makes pages with the real command or agent, and opens them in Chromium. Every test also fails if its page asks for
// anything but itself, opens a dialog, or logs an error.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {delimiter, join, resolve} from 'node:path';
import {after, test} from 'node:test';
import {pathToFileURL} from 'node:url';
import {chromium} from 'playwright-core';

const build = resolve(process.env.BUILD ?? 'build');
const scratch = mkdtempSync(join(tmpdir(), 'jlockprof-page-'));
const browser = await chromium.launch({
    executablePath: process.env.PATH.split(delimiter)
        .map((folder) => resolve(folder, process.env.CHROMIUM ?? 'chromium')).find(existsSync),
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
});
let files = 0;

after(async () => {
    await browser.close();
    rmSync(scratch, {recursive: true});
});

function newFile(ending) {
    return join(scratch, `${++files}${ending}`);
}

/** The page that `jlockprof report` makes of these profiles. */
export function convert(...profiles) {
    const page = newFile('.html');
    report(...profiles.map(save), '-o', page);
    return page;
}

/** What `jlockprof report` prints for a profile's file. */
export function report(...args) {
    return execFileSync(join(build, 'jlockprof'), ['report', ...args], {stdio: 'pipe', encoding: 'utf8'});
}

export function save(profile) {
    const file = newFile('.json');
    writeFileSync(file, JSON.stringify(profile));
    return file;
}

/** The profile as the command writes it, with its locks and all that it works out. */
export function resaved(profile) {
    const file = newFile('.json');
    report(save(profile), '-o', file);
    return JSON.parse(readFileSync(file, 'utf8'));
}

/** The page that the agent writes for a workload. */
export function record(workload, ...args) {
    const page = newFile('.html');
    execFileSync(process.env.JAVA_HOME ? join(process.env.JAVA_HOME, 'bin', 'java') : 'java',
        [`-agentpath:${join(build, 'libjlockprof.so')}=file=${page}`, '-cp', join(build, 'java', 'workloads'),
            `workloads.${workload}`, ...args], {stdio: 'pipe', timeout: 120e3});
    return page;
}

/** Runs check on the file that makePage returns. options are those of Playwright's newContext. */
export function pageTest(name, makePage, check, options = {}) {
    test(name, async () => {
        const url = pathToFileURL(makePage()).href, problems = [];
        const context = await browser.newContext({viewport: {width: 1280, height: 900}, offline: true, ...options});
        try {
            const page = await context.newPage();
            page.on('request', (request) => request.url() === url || problems.push(`request: ${request.url()}`));
            page.on('console', (message) => problems.push(`console: ${message.text()}`));
            page.on('pageerror', (error) => problems.push(error.stack));
            page.on('dialog', (dialog) => {
                problems.push(`dialog: ${dialog.message()}`);
                dialog.dismiss();
            });
            await page.goto(url);
            assert.deepEqual(problems, []);
            await check(page);
            assert.deepEqual(problems, []);
        } finally {
            await context.close();
        }
    });
}

export function texts(page, selector) {
    return page.locator(selector).allTextContents();
}

export async function assertText(page, selector, pattern) {
    assert.match(await page.locator(selector).textContent(), pattern);
}
