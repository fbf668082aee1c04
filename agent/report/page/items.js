// Lays out the view's items. Their words, figures and folds are settled in C.
import {button, el, fill, firstOf, withAttributes} from './dom.js';

/** @param {Piece[]} text */
export function drawText(text) {
    return text.map((piece) => typeof piece === 'string' ? piece : piece.package === undefined ? el('b', piece.name)
        : el('code', el('span.package', piece.package), piece.name));
}

/** @param {Piece[]} text */
export function plainText(text) {
    return text.map((piece) => typeof piece === 'string' ? piece : (piece.package ?? '') + piece.name).join('');
}

/**
 * @param {Profile} profile
 * @param {(StackLine | number)[]} lines
 */
function drawStack({frames, view}, lines) {
    const draw = (/** @type {StackLine} */ {frame, remark, mark}) => withAttributes(
        el(frames[frame].application ? 'div.own' : 'div', drawText(view.frames[frame]),
            remark && el('span.tag.state', remark), mark && el('span.tag', mark)),
        {title: plainText(view.frames[frame]), tabindex: -1});
    /** @type {number[]} */
    const folded = [];
    return el('div.stack', lines.flatMap((line) => {
        if (typeof line === 'number') {
            folded.push(line);
            return [];
        }
        const hidden = folded.splice(0), more = button(`… ${hidden.length} frames`, () => {
            const drawn = hidden.map((frame) => draw({frame}));
            more.replaceWith(...drawn);
            drawn[0].focus();
        });
        return hidden.length > 0 ? [more, draw(line)] : [draw(line)];
    }));
}

/**
 * An item's stack and children.
 * @param {Profile} profile
 * @param {Item} item
 * @returns {HTMLElement[]}
 */
export function drawInside(profile, {stack, children = []}, first = 12) {
    const drawn = firstOf(children, first, (child) => drawItem(profile, child));
    return stack ? [drawStack(profile, stack), ...drawn] : drawn;
}

/**
 * Stalls and groups of waits start closed too, to keep the table in sight. What is closed is drawn when it is opened.
 * @param {Profile} profile
 * @param {Item} item
 */
function drawItem(profile, item) {
    const text = drawText(item.text), body = el('div');
    if (item.folded || (['wait', 'stall'].includes(item.kind) && item.children)) {
        const summary = el('summary', text.length > 0 ? text : 'More'), details = el('details', summary);
        summary.addEventListener('click', () => details.append(...drawInside(profile, item)), {once: true});
        fill(body, details);
    } else {
        fill(body, text.length > 0 && el('p', text), drawInside(profile, item));
    }
    return el(`div.${item.kind}`, item.label && el('b', item.label), body);
}
