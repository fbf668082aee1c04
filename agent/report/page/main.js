// Reads the embedded profile and puts the page together.
import {byId, fill, openDetails} from './dom.js';
import {ReportPage} from './report.js';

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

/** Paper cannot be clicked, so stalls and open waits are printed open. */
function openForPrinting() {
    addEventListener('beforeprint', () => {
        const closed = [...document.querySelectorAll(':is(.stall, .wait) > div > details:not([open])')];
        closed.forEach(openDetails);
        addEventListener('afterprint', () => closed.forEach((it) => it.removeAttribute('open')), {once: true});
    });
}

offerThemes();
openForPrinting();
const embedded = readProfile();
if (embedded) new ReportPage(embedded);
else byId('damaged').hidden = false;
