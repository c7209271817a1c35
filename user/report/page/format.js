// SPDX-License-Identifier: GPL-2.0
// Figures and names as people read them. Sizes and times are spelled as in the text report.
import { comparing, data, isSplit, recording } from 'report/page/data.js';
import { state } from 'report/page/state.js';

/** @typedef {import('report/page/data.js').Unit} Unit */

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

/** @param {number} change @param {Unit} unit */
export function formatChange(change, unit) {
	return change ? `${change > 0 ? '+' : '−'}${formatValue(Math.abs(change), unit)}` : 'same';
}

/** The one figure to show: in a comparison, the change. @param {import('report/page/query.js').Amount} amount @param {Unit} unit */
export function formatAmount(amount, unit) {
	return comparing ? formatChange(amount.change, unit) : formatValue(amount.value, unit);
}

/** @param {import('report/page/query.js').Amount} amount */
export function sidesOf({ value, change }) {
	return { before: (value - change) / 2, after: (value + change) / 2 };
}

/** @param {import('report/page/query.js').Amount} amount @param {Unit} unit */
export function formatSides(amount, unit) {
	const { before, after } = sidesOf(amount);

	return `${formatValue(before, unit)} → ${formatValue(after, unit)}`;
}

/** 'maybe-used' becomes 'Maybe used'. @param {string} name */
export function titleOf(name) {
	return name === 'cpu' ? 'CPU' : name[0].toUpperCase() + name.slice(1).replace(/[-_]/g, ' ');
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

/** @param {number} id */
export function threadName(id) {
	const { name, tid } = data.threads[id];

	return tid ? `${name} (${tid})` : name;
}

/** @param {number} slice */
export function sliceTime(slice) {
	return Math.min(slice * data.sliceNs, recording.durationNs);
}

/** @param {number} from @param {number} to */
export function formatRange(from, to) {
	return `${from ? formatDuration(sliceTime(from)) : 'Start'} to ${formatDuration(sliceTime(to))}`;
}
