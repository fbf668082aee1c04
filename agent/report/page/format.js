// Figures and names, worded as in the text report.

/** @type {Record<string, string>} */
const LABELS = {
    class_init: ' (class initialisation lock)',
    wait_reentry: ' (re-entry after wait)',
    overflow: ' sites that did not fit in memory',
    read_lock: ' (read lock)',
    write_lock: ' (write lock)',
};
const GROUPED = new Intl.NumberFormat('en-US');

/** @param {number} value */
export function count(value) {
    return GROUPED.format(value);
}

/**
 * @param {number} value
 * @param {string} noun
 */
export function counted(value, noun) {
    return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/**
 * @param {number} value
 * @param {string} unit
 */
function inUnit(value, unit) {
    return `${value < 9.95 && !Number.isInteger(value) ? value.toFixed(1) : count(Math.round(value))} ${unit}`;
}

/** @param {number} ns */
export function duration(ns) {
    if (ns === 0) return '0 s';
    if (ns < 1e3) return inUnit(ns, 'ns');
    if (ns < 999.5e3) return inUnit(ns / 1e3, 'µs');
    if (ns < 999.5e6) return inUnit(ns / 1e6, 'ms');
    return ns < 3600e9 ? inUnit(ns / 1e9, 's') : inUnit(ns / 3600e9, 'h');
}

/** @param {number} ns */
export function longDuration(ns) {
    const seconds = Math.floor(ns / 1e9), minutes = Math.floor(seconds / 60), hours = Math.floor(minutes / 60);
    if (seconds === 0) return duration(ns);
    if (seconds < 120) return `${(ns / 1e9).toFixed(1)} s`;
    if (hours === 0) return `${minutes} min ${seconds % 60} s`;
    return hours < 24 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} d ${hours % 24} h`;
}

/** @param {number} size_bytes */
export function bytes(size_bytes) {
    return size_bytes < 2 ** 20 ? inUnit(size_bytes / 2 ** 10, 'KiB') : inUnit(size_bytes / 2 ** 20, 'MiB');
}

/**
 * Only nothing is 0%, and only everything is 100%.
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
    if (part === 0 || whole === 0) return '0%';
    if (part >= whole) return '100%';
    return part / whole < 0.0005 ? '<0.1%' : `${Math.min(100 * part / whole, 99.9).toFixed(1)}%`;
}

/**
 * The number of threads that were blocked at a typical moment.
 * @param {number} blocked_ns
 * @param {number} length_ns
 */
export function threadsStuck(blocked_ns, length_ns) {
    const threads = length_ns > 0 ? blocked_ns / length_ns : 0;
    return threads === 0 ? '0' : threads < 0.005 ? '<0.01' : threads.toFixed(threads < 1 ? 2 : 1);
}

/**
 * In UTC.
 * @param {number} unix_ms
 * @param {'date' | 'second' | 'millisecond'} style
 */
export function instant(unix_ms, style) {
    const text = new Date(Math.min(unix_ms, Date.UTC(9999, 11, 31))).toISOString().replace('T', ' ');
    return style === 'date' ? text.slice(0, 19) : text.slice(11, style === 'second' ? 19 : 23);
}

/** @param {string} name */
export function withoutPackage(name) {
    return name.slice(name.lastIndexOf('.') + 1);
}

/**
 * @param {Frame} frame
 * @param {string} [className]
 */
export function frameText(frame, className = frame.class) {
    if (frame.class === '') return frame.method;
    const file = frame.native ? 'Native Method' : frame.file ?? 'Unknown Source';
    return `${className}.${frame.method}(${file}${frame.line === null ? '' : `:${frame.line}`})`;
}

/** @param {Frame} frame */
export function shortFrameText(frame) {
    return frameText(frame, withoutPackage(frame.class));
}

/** @param {SiteKey} key */
export function labelText(key) {
    return LABELS[key.label ?? key.kind] ?? '';
}

/** @param {Subject} subject */
export function lockText({figures, sites}) {
    const field = figures.field === null ? '' : `, field ${figures.field.split('.').slice(-2).join('.')}`;
    return figures.monitor_class + (sites.length === 1 ? labelText(sites[0]) : '') + field;
}

/** @param {Wait} wait */
export function waitLength(wait) {
    return (wait.at_least ? 'at least ' : '') + longDuration(wait.blocked_ns);
}
