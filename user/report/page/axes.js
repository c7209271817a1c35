// SPDX-License-Identifier: GPL-2.0
// The frame around a chart whose horizontal axis is the recording's time.
import { data, recording } from 'report/page/data.js';
import { el } from 'report/page/dom.js';

/** The time at a chart's right edge: the end of the last slice. */
export const chartNs = Math.max(data.sliceNs * data.sliceCount, recording.durationNs, 1);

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
	return el('div', { class: 'time-axis', 'aria-hidden': 'true' }, ...ticks);
}

/** @param {string[]} labels from the top down, evenly spaced @param {import('report/page/dom.js').Child[]} layers */
export function plot(labels, ...layers) {
	return el('div', { class: 'plot' },
		el('div', { class: 'scale', 'aria-hidden': 'true' }, ...labels.map(label => el('span', {}, label))),
		el('div', { class: 'area' }, ...layers));
}

/** Veils the time outside a range of slices. @param {HTMLElement} veil @param {number} from @param {number} to */
export function placeVeil(veil, from, to) {
	veil.hidden = to - from >= data.sliceCount;
	veil.style.left = `${100 * from * data.sliceNs / chartNs}%`;
	veil.style.width = `${100 * (to - from) * data.sliceNs / chartNs}%`;
	return veil;
}
