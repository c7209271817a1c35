// SPDX-License-Identifier: GPL-2.0
// The axes of the charts.
import { data } from 'report/page/data.js';
import { el } from 'report/page/dom.js';
import { formatOffset } from 'report/page/format.js';

/** The time at a chart's right edge: the end of the last slice. */
export const chartNs = Math.max(data.sliceNs * data.sliceCount, 1);

/** The least of 1, 2, 5, 10, 20... that is at least `value`. @param {number} value */
export function roundUp(value) {
	const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));

	return power * ([1, 2, 5].find(step => step * power >= value) ?? 10);
}

export function timeAxis() {
	const step = roundUp(chartNs / 9);
	const [scale, unit] = step >= 1e8 ? [1e9, 's'] : step >= 1e5 ? [1e6, 'ms'] : [1e3, 'µs'];
	const ticks = [];

	for (let ns = 0; ns < chartNs * 0.98; ns += step)
		ticks.push(el('span', { style: `left: ${100 * ns / chartNs}%` }, ns ? `${ns / scale} ${unit}` : '0'));
	return el('div', { class: 'axis', 'aria-hidden': 'true' }, ...ticks);
}

/** @param {string[]} labels from the top down, evenly spaced @param {import('report/page/dom.js').Child[]} layers */
export function plot(labels, ...layers) {
	return el('div', { class: 'plot' },
		el('div', { class: 'scale', 'aria-hidden': 'true' }, ...labels.map(label => el('span', {}, label))),
		el('div', { class: 'area' }, ...layers));
}

/** Ticks at round offsets. @param {{start: number, end: number}} pages */
export function offsetAxis({ start, end }) {
	const step = 2 ** Math.max(Math.ceil(Math.log2((end - start) / 8)), 0);
	const ticks = [];

	for (let page = Math.ceil(start / step) * step; page < start + 0.97 * (end - start); page += step)
		ticks.push(el('span', { style: `left: ${100 * (page - start) / (end - start)}%` }, formatOffset(page)));
	return el('div', { class: 'axis', 'aria-hidden': 'true' }, ...ticks);
}
