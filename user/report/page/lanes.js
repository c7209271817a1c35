// SPDX-License-Identifier: GPL-2.0
// What the timeline draws: series with one value for each slice of time.
import { EVICTED, USED, data, findMetric, isAvailable, recording, spanTimes } from 'report/page/data.js';
import { formatDuration, titleOf } from 'report/page/format.js';
import { selectCells, selectedFiles, sliceOf, sumBy } from 'report/page/query.js';
import { currentMetric, state } from 'report/page/state.js';

/**
 * @typedef {{name: string, style: string, values: Float64Array}} Series NaN is no figure
 * @typedef {object} Lane
 * @property {string} title
 * @property {string} note
 * @property {import('report/page/data.js').Unit} unit
 * @property {'bars' | 'lines'} shape bars are stacked
 * @property {Series[]} series
 */

const withoutLost = recording.losses.length ? ', without what was lost' : '';

/** @param {number} ns */
function sliceAt(ns) {
	return Math.min(Math.floor(ns / data.sliceNs), data.sliceCount - 1);
}

/** @param {import('report/page/query.js').CellList} cells @param {import('report/page/data.js').Metric} metric */
function perSlice(cells, metric) {
	return sumBy(cells, metric, data.sliceCount, sliceOf).value;
}

/** From the spans, since a cell keeps an eviction at the time of the load. @returns {Lane[]} */
function residentLane() {
	const { file, kind, pages } = data.spans, files = selectedFiles();
	const values = new Float64Array(data.sliceCount);
	const note = `loaded by the target${state.thread >= 0 ? ', in any thread,' : ''} and still cached${withoutLost}`;

	spanTimes().forEach((ns, span) => {
		if (files[file[span]] && kind[span] !== USED)
			values[sliceAt(ns)] += (kind[span] === EVICTED ? -1 : 1) * pages[span] * recording.pageSize;
	});
	for (let slice = 1; slice < values.length; slice++)
		values[slice] = Math.max(values[slice] + values[slice - 1], 0);
	return file.length ? [{
		title: 'Resident', note, unit: 'bytes', shape: 'lines',
		series: [{ name: 'Resident', style: 'filled', values }],
	}] : [];
}

/** A sample holds until the next. @param {number[]} samples */
function held(samples) {
	const values = new Float64Array(data.sliceCount).fill(NaN);

	data.memory.timeNs.forEach((ns, i) => values.fill(samples[i], sliceAt(ns)));
	return values;
}

/** @returns {Lane[]} */
function memoryLanes() {
	const { timeNs, file, anon, shared, addressSpace } = data.memory;
	const common = /** @type {const} */ ({ note: 'of the whole target, whatever the filters', unit: 'bytes', shape: 'lines' });

	return timeNs.length ? [
		{ ...common, title: 'RSS', series: [
			{ name: 'File', style: 'solid', values: held(file) },
			{ name: 'Anonymous', style: 'dashed', values: held(anon) },
			{ name: 'Shared', style: 'dotted', values: held(shared) },
		] },
		{ ...common, title: 'Address space', series: [{ name: 'Address space', style: 'solid', values: held(addressSpace) }] },
	] : [];
}

/** @returns {Lane[]} */
export function timelineLanes() {
	const cells = selectCells({ anyTime: true }), metric = currentMetric(), faults = findMetric('faults');
	const each = `in each ${formatDuration(data.sliceNs)}${withoutLost}`;
	const afterLoad = ['evicted', 'resident', 'used', 'maybe-used', 'unused'].includes(metric.name);
	/** @type {Lane[]} */
	const chosen = metric === faults ? [] : [{
		title: titleOf(metric.name), note: afterLoad ? `of what was loaded ${each}` : each, unit: metric.unit, shape: 'bars',
		series: [{ name: titleOf(metric.name), style: 'used', values: perSlice(cells, metric) }],
	}];
	/** @type {Lane[]} */
	const faultLane = isAvailable(faults) ? [{
		title: 'Faults', note: each, unit: 'count', shape: 'bars',
		series: faults.fields.map((field, i) => ({
			name: titleOf(field), style: i ? 'cached' : 'used',
			values: perSlice(cells, { ...faults, name: field, fields: [field] }),
		})),
	}] : [];

	return [...chosen, ...residentLane(), ...faultLane, ...memoryLanes()];
}
