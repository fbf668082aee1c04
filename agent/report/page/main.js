// Reads the embedded profile and puts the page together.
import {showDetail} from './detail.js';
import {byId, fill} from './dom.js';
import {subjectsOf} from './model.js';
import {showSummary} from './summary.js';
import {LockTable} from './table.js';

function offerThemes() {
    const system = matchMedia('(prefers-color-scheme: dark)'), toggle = byId('theme');
    const apply = (/** @type {boolean} */ dark) => {
        document.documentElement.classList.toggle('dark', dark);
        fill(toggle, dark ? 'Light theme' : 'Dark theme');
    };
    toggle.hidden = false;
    toggle.addEventListener('click', () => apply(!document.documentElement.classList.contains('dark')));
    system.addEventListener('change', () => apply(system.matches));
    apply(system.matches);
}

/** @returns {Profile | null} */
function readProfile() {
    try {
        return JSON.parse(byId('profile').textContent ?? '');
    } catch {
        return null;
    }
}

/** @param {Profile} profile */
function showProfile(profile) {
    showSummary(profile);
    byId('ranking').hidden = byId('detail').hidden = profile.locks.length === 0;
    const {search} = new LockTable(profile, subjectsOf(profile), (subject) => showDetail(profile, subject));
    document.addEventListener('keydown', (event) => {
        if (event.key !== '/' || event.target === search || event.ctrlKey || event.metaKey) return;
        event.preventDefault();
        search.focus();
        search.select();
    });
    byId('report').hidden = false;
}

offerThemes();
const embedded = readProfile();
if (embedded) showProfile(embedded);
else byId('damaged').hidden = false;
