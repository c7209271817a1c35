// SPDX-License-Identifier: GPL-2.0
// Figures and names as people read them. Sizes and times are spelled as in the text report.
import { comparing, data, hasProcesses, isRealProcess, isSplit, recording } from 'report/page/data.js';
import { state } from 'report/page/state.js';

/**
 * @typedef {import('report/page/data.js').Unit} Unit
 * @typedef {import('report/page/query.js').Amount} Amount
 */

const GROUPED = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });

/** @param {number} count */
export function formatCount(count) {
	return GROUPED.format(count);
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
	return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number} bytes */
export function formatSize(bytes) {
	let value = bytes / 1024, prefix = 0;

	if (bytes < 1024)
		return `${Math.round(bytes)} B`;
	for (; value >= 1023.95; prefix++)
		value /= 1024;
	// printf() rounds a tie to the even digit, and toFixed() upwards.
	return `${(value % 1 === 0.25 ? value - 0.01 : value).toFixed(1)} ${'KMGTPE'[prefix]}iB`;
}

/** @param {number} ns */
export function formatDuration(ns) {
	if (ns < 1e6)
		return `${Math.floor(ns / 1e3)} µs`;
	return ns < 1e9 ? `${(ns / 1e6).toFixed(1)} ms` : `${(ns / 1e9).toFixed(2)} s`;
}

/** Never rounds something to 0%, nor a part to 100%. @param {number} part @param {number} whole */
export function formatPercent(part, whole) {
	const percent = whole ? 100 * part / whole : 0;

	if (percent > 0 && percent < 0.1)
		return '<0.1%';
	if (percent > 99.9 && percent < 100)
		return '>99.9%';
	return `${percent.toFixed(percent % 100 ? 1 : 0)}%`;
}

/** Two recordings with different page sizes have no common count of pages. */
export const hasOnePageSize = data.recordings.every(each => each.pageSize === recording.pageSize);

/** @param {number} value @param {Unit} unit */
export function formatValue(value, unit) {
	if (unit === 'bytes')
		return state.pages && hasOnePageSize ? counted(value / recording.pageSize, 'page') : formatSize(value);
	return unit === 'count' ? formatCount(value) : formatDuration(value);
}

const OFFSET = new Intl.NumberFormat('en-US', { minimumFractionDigits: 1, maximumFractionDigits: 3 });

/** A place in a file, with enough digits to tell one page from the next. @param {number} page */
export function formatOffset(page) {
	const bytes = page * recording.pageSize;

	if (state.pages || !page)
		return formatCount(page);
	return bytes < 2 ** 20 ? `${bytes / 1024} KiB` : `${OFFSET.format(bytes / 2 ** 20)} MiB`;
}

/** @param {{start: number, end: number}} pages */
export function formatOffsets({ start, end }) {
	return `${state.pages ? 'page ' : ''}${formatOffset(start)} to ${formatOffset(end)}`;
}

/** @param {number} change @param {Unit} unit */
export function formatChange(change, unit) {
	return change ? `${change > 0 ? '+' : '−'}${formatValue(Math.abs(change), unit)}` : 'same';
}

/** As in the text report, it comes before a figure that lost or unseen events may have changed. */
export const UNCERTAIN_MARK = '~';

/** The one figure to show: in a comparison, the change. @param {Amount} amount @param {Unit} unit */
export function formatAmount(amount, unit) {
	return (amount.uncertain ? UNCERTAIN_MARK : '') + (comparing ? formatChange(amount.change, unit) : formatValue(amount.value, unit));
}

/** How far the true figure may be from that one, or ''. @param {Amount} amount @param {Unit} unit */
export function formatBounds({ change, more, less }, unit) {
	if (more + less === Infinity)
		return comparing || (more && less) ? 'may differ by any amount' : `maybe ${more ? 'more' : 'less'}`;
	if (comparing)
		return more || less ? `may be ${formatChange(change - less, unit)} to ${formatChange(change + more, unit)}`.replaceAll('same', '0') : '';
	return [more && `up to ${formatValue(more, unit)} more`, less && `up to ${formatValue(less, unit)} less`].filter(Boolean).join(', or ');
}

/** A plain figure with its mark and its bounds; in a comparison, that of both recordings together. @param {Amount} amount @param {Unit} unit */
export function formatSum({ value, more, less, uncertain }, unit) {
	return `${uncertain ? UNCERTAIN_MARK : ''}${formatValue(value, unit)}${more + less ? `, up to ${formatValue(more + less, unit)} more` : ''}`;
}

/** @param {Amount} amount */
export function sidesOf({ value, change }) {
	return { before: (value - change) / 2, after: (value + change) / 2 };
}

/** @param {Amount} amount @param {Unit} unit */
export function formatSides(amount, unit) {
	const { before, after } = sidesOf(amount);

	return `${formatValue(before, unit)} → ${formatValue(after, unit)}`;
}

/** @param {string} text */
export function capitalized(text) {
	return text.charAt(0).toUpperCase() + text.slice(1);
}

/** 'maybe-used' becomes 'Maybe used'. @param {string} name */
export function titleOf(name) {
	return name === 'cpu' ? 'CPU' : capitalized(name.replace(/[-_]/g, ' '));
}

/** A label in brackets is no path, whatever slashes it has. @param {string} path */
export function baseName(path) {
	return /^\[.*\]$/.test(path) ? path : path.slice(path.lastIndexOf('/') + 1) || path;
}

/** @param {number} id */
export function fileName(id) {
	return baseName(data.files[id].path) + (isSplit(id) ? ' [the rest]' : '');
}

/** @param {string} path */
export function folderName(path) {
	return path.slice(0, path.length - baseName(path).length);
}

/** The mark tells the kernel's functions apart without colour. @param {number} id */
export function functionName(id) {
	const { name, kind } = data.functions[id];

	return kind === 'kernel' ? `${name} [k]` : name;
}

/** A C++ name without its parameters and templates, then with ever fewer scopes; a Java one without its package. @param {string} name */
export function briefNames(name) {
	const [, javaClass, method] = /^(?:[a-z]\w*\.)+([A-Z][\w$]*)\.([^.:]+)$/.exec(name) ?? [];

	if (method)
		return [name, `${javaClass}.${method}`, method];

	let bare = name.replaceAll('(anonymous namespace)::', '');

	for (let longer = ''; bare.includes('::') && bare !== longer;)
		[longer, bare] = [bare, bare.replace(/(?<!operator)(<[^<>]*>|\([^()]*\)( const)?)/g, '')];
	return [name, ...bare.split('::').map((_, i, scopes) => scopes.slice(i).join('::'))];
}

/** @param {number} id */
export function processName(id) {
	const { name, pid } = data.processes[id];

	return isRealProcess(id) && !comparing ? `${name} (${pid || 'several'})` : name;
}

/** One with no number is told from its namesakes by its process. @param {number} id */
export function threadName(id) {
	const { name, tid, process } = data.threads[id];

	if (tid)
		return `${name} (${tid})`;
	return hasProcesses && name !== data.processes[process].name ? `${name} of ${processName(process)}` : name;
}

/** How long the main thread waited for storage, or ''. @param {import('report/page/data.js').Recording} each */
export function formatMainWait({ mainWaitNs: ns, mayHaveWaitedLonger, durationNs }) {
	return ns ? `${mayHaveWaitedLonger ? 'at least ' : ''}${formatDuration(ns)}, ${formatPercent(ns, Math.max(ns, durationNs))} of the run` : '';
}

/** @param {number} slice */
function sliceTime(slice) {
	return Math.min(slice * data.sliceNs, recording.durationNs);
}

/** @param {number} from @param {number} to */
export function formatRange(from, to) {
	return `${from ? formatDuration(sliceTime(from)) : 'Start'} to ${formatDuration(sliceTime(to))}`;
}
