// SPDX-License-Identifier: GPL-2.0
// The timeline: lanes over one time axis, on which dragging picks a range.
import { chartNs, plot, roundUp, timeAxis } from 'report/page/axes.js';
import { codeBars, fileBars, metricHasFiles } from 'report/page/bars.js';
import { data, recording } from 'report/page/data.js';
import { el, svg } from 'report/page/dom.js';
import { dragLayer, placeVeil } from 'report/page/drag.js';
import { UNCERTAIN_MARK, formatRange, formatValue, titleOf } from 'report/page/format.js';
import { timelineLanes } from 'report/page/lanes.js';
import { selectCells } from 'report/page/query.js';
import { setState, state } from 'report/page/state.js';
import { emptyNote, facts, legend } from 'report/page/widgets.js';

/** @typedef {import('report/page/lanes.js').Lane} Lane */

/** A round figure for the top of a lane. @param {Lane} lane */
function laneTop({ series, shape, unit }) {
	let most = 2;

	for (let slice = 0; slice < data.sliceCount; slice++) {
		const values = series.map(each => each.values[slice] || 0);

		most = Math.max(most, ...shape === 'bars' ? [values.reduce((sum, value) => sum + value)] : values);
	}
	if (unit !== 'bytes')
		return 2 * roundUp(most / 2);

	const power = 2 ** Math.ceil(Math.log2(Math.max(most, 2 * recording.pageSize)));

	return power > 4 * recording.pageSize && most <= 0.75 * power ? 0.75 * power : power;
}

/** In units of one slice across, and 100 from top to bottom. @param {Lane} lane @param {number} top */
function laneShapes({ series, shape }, top) {
	const base = new Float64Array(data.sliceCount);
	/** @param {number} value */
	const y = value => (100 - 100 * value / top).toFixed(2);

	return series.flatMap(({ style, values }) => {
		let path = '';

		values.forEach((value, slice) => {
			if (shape === 'lines' && !Number.isNaN(value))
				path += `${path ? 'V' : `M${slice} `}${y(value)}H${slice + 1}`;
			if (shape === 'bars' && value) {
				path += `M${slice + 0.08} ${y(base[slice])}h0.84V${y(base[slice] + Math.max(value, top / 100))}h-0.84z`;
				base[slice] += value;
			}
		});
		return [
			style === 'filled' && svg('path', { class: 'wash', d: `${path}V100H0z` }),
			svg('path', { class: `${shape} ${style}`, d: path }),
		];
	});
}

/** @param {Lane} lane */
function laneChart(lane) {
	const top = laneTop(lane);

	return el('section', { class: 'lane', 'aria-label': lane.title },
		el('div', { class: 'tools' }, el('h2', {}, lane.title), el('span', { class: 'muted' }, lane.note, lane.uncertain && `; ${UNCERTAIN_MARK} uncertain`),
			lane.series.length > 1 && legend(lane.series.map(each => [each.style, each.name]))),
		plot([formatValue(top, lane.unit), formatValue(top / 2, lane.unit), '0'],
			svg('svg', { viewBox: `0 0 ${data.sliceCount} 100`, preserveAspectRatio: 'none' }, ...laneShapes(lane, top))));
}

/** The arrows move the range, and with Shift its end alone. @param {KeyboardEvent} event */
function moveRange(event) {
	const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
	const { from, to } = state, step = Math.ceil(data.sliceCount / 40);

	if (!direction || event.altKey)
		return;
	event.preventDefault();

	const shift = Math.min(Math.max(direction * step, event.shiftKey ? from + 1 - to : -from), data.sliceCount - to);

	setState({ from: event.shiftKey ? from : from + shift, to: to + shift }, 'range');
}

/** Lies over all the lanes, and takes the pointer and the keys. @param {Lane[]} lanes */
function rangePicker(lanes) {
	const count = data.sliceCount;
	const picker = dragLayer({
		id: 'range', 'data-key': 'range', keydown: moveRange,
		'aria-label': 'Time range. Shift and the arrow keys move its end, and the arrow keys move all of it.',
	}, {
		count,
		veil: placeVeil(el('div', { class: 'veil' }), state.from / count, state.to / count),
		pick: (from, to) => setState({ from, to }),
		describe: slice => [el('h2', {}, formatRange(slice, slice + 1)), facts(lanes.flatMap(lane =>
			lane.series.map(({ name, values }) => /** @type {[string, string]} */ (
				[name, Number.isNaN(values[slice]) ? '' : (lane.uncertain ? UNCERTAIN_MARK : '') + formatValue(values[slice], lane.unit)]))))],
	});

	picker.append(...data.crashes.map(crash =>
		el('div', { class: 'crash-mark', style: `left: ${Math.min(100 * crash.timeNs / chartNs, 99.9)}%` }, el('span', {}, `${crash.pid} died`))));
	return picker;
}

export function timelineView() {
	if (!data.sliceNs)
		return [emptyNote('This recording has no times.')];

	const lanes = timelineLanes(), cells = selectCells();

	return [el('div', { class: 'split' },
		el('section', { class: 'card' },
			el('div', { class: 'lanes' }, ...lanes.map(laneChart), rangePicker(lanes)), timeAxis()),
		el('aside', { id: 'period', class: 'card panel' },
			el('h2', { class: 'subject' }, formatRange(state.from, state.to)),
			el('p', { class: 'muted' }, 'Drag across the charts to filter every view.'),
			...metricHasFiles() ? [el('h3', {}, `${titleOf(state.metric)} by file`), fileBars(cells, 6)] : [],
			...codeBars(cells, 5)))];
}
