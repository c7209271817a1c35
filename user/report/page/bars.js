// SPDX-License-Identifier: GPL-2.0
// Lists of bars: the chosen metric by file, by process, by function and by cause.
import { data, findMetric, isAvailable, sampled } from 'report/page/data.js';
import { el } from 'report/page/dom.js';
import { counted, titleOf } from 'report/page/format.js';
import { rootOf, rootedIn } from 'report/page/paths.js';
import {
	passesThread, passesTime, ranked, selectCells, selectedFiles, sumBy, sumByAsker, sumByFile, sumByOwner, sumByProcess,
	totalOf, zeroAmounts,
} from 'report/page/query.js';
import { currentMetric } from 'report/page/state.js';
import { card, emptyNote, figure, fileLink, functionLink, magnitude, meter, processLink } from 'report/page/widgets.js';

/**
 * @typedef {import('report/page/dom.js').Child} Child
 * @typedef {import('report/page/query.js').CellList} CellList
 * @typedef {import('report/page/query.js').Share} Share
 */

/**
 * The first few shares as bars, and one line for the rest, which opens more.
 * @param {Share[]} shares @param {(id: number) => Child} nameOf
 * @param {number} limit @param {import('report/page/data.js').Unit} [unit] @returns {HTMLElement}
 */
export function barList(shares, nameOf, limit, unit = currentMetric().unit) {
	const rest = shares.slice(limit);

	if (!shares.length)
		return emptyNote('None');

	const list = el('ul', { class: 'bars' },
		...shares.slice(0, limit).map(share => el('li', {},
			el('span', { class: 'name' }, nameOf(share.id)),
			figure(share, unit),
			meter(share, magnitude(shares[0])))),
		rest.length > 0 && el('li', { class: 'muted' },
			el('button', { type: 'button', class: 'name', click: showMore }, counted(rest.length, 'other')),
			figure(totalOf(rest), unit)));

	function showMore() {
		const longer = barList(shares, nameOf, 4 * limit, unit);

		list.replaceWith(longer);
		/** @type {HTMLElement | null} */ (longer.querySelector(`li:nth-child(n + ${limit + 1}) :is(a, button)`))?.focus();
	}

	return list;
}

export function metricHasFiles() {
	return currentMetric().scope !== 'no file';
}

/** @param {CellList} cells @param {number} limit */
export function fileBars(cells, limit) {
	return barList(ranked(sumByFile(cells, currentMetric())), fileLink, limit);
}

/** @param {CellList} cells @param {number} limit */
export function processBars(cells, limit) {
	return barList(ranked(sumByProcess(cells, currentMetric())), processLink, limit);
}

/** @param {CellList} cells @param {number} limit */
export function ownerBars(cells, limit) {
	return barList(ranked(sumByOwner(cells, currentMetric())), functionLink, limit);
}

/** @param {CellList} cells */
export function causeBars(cells) {
	return barList(ranked(sumBy(cells, currentMetric(), data.causes.length, cell => data.cells.cause[cell])),
		id => titleOf(data.causes[id]), data.causes.length);
}

/** @param {CellList} cells @param {number} limit */
export function askerBars(cells, limit) {
	return barList(ranked(sumByAsker(cells, currentMetric())), functionLink, limit);
}

/** What the code did. To touch anonymous memory first is not to own it. @param {import('report/page/data.js').Metric} metric */
export function askerVerb(metric) {
	return { anon: 'touched it first', heap: 'allocated it' }[metric.name.split('-')[0]] ?? 'asked';
}

/** The code behind some cells, with headings. CPU time is spent by the innermost function. @param {CellList} cells @param {number} limit */
export function codeBars(cells, limit) {
	return [
		...sampled ? [] : [el('h3', {}, `Code that ${askerVerb(currentMetric())}`), askerBars(cells, limit)],
		el('h3', {}, 'Innermost functions'), ownerBars(cells, limit),
	];
}

/** By cause and task. The thread filter is for the thread that had loaded the pages. @param {number} limit @param {0 | 1} ofStart */
function evictionBars(limit, ofStart) {
	const { file, thread, slice, cause, evictor, bytes, atStart } = data.evictions;
	const evicted = findMetric(ofStart ? 'start-evicted' : 'evicted');

	if (!isAvailable(evicted))
		return false;

	const files = selectedFiles(), causeCount = data.causes.length;
	const { uncertain } = sumBy(selectCells({ anyTime: true }), evicted, files.length, cell => data.cells.file[cell]);
	const sums = zeroAmounts(causeCount * data.evictors.length);
	/** @param {number} id */
	const nameOf = id => [titleOf(data.causes[id % causeCount]), data.evictors[Math.floor(id / causeCount)]].filter(Boolean).join(', by ');

	for (let i = 0; i < bytes.length; i++) {
		if (atStart[i] === ofStart && files[file[i]] && passesThread(thread[i]) && passesTime(slice[i])) {
			sums.value[evictor[i] * causeCount + cause[i]] += bytes[i];
			sums.uncertain[evictor[i] * causeCount + cause[i]] += uncertain[file[i]];
		}
	}
	return sums.value.some(Boolean) && barList(ranked(sums), nameOf, limit, 'bytes');
}

/** Of what was loaded, and of what was cached at the start. @param {number} limit */
export function evictionCards(limit) {
	const loaded = evictionBars(limit, 0), atStart = evictionBars(limit, 1);

	return [loaded && card('Evictions by cause', loaded), atStart && card('Evictions of what was cached at the start', atStart)];
}

/** Why the walks of these cells' stacks stopped early. @param {CellList} cells */
export function truncationReasons(cells) {
	const metric = currentMetric();
	const reasons = ranked(sumBy(rootedIn(cells, 'truncated'), metric, data.functions.length, rootOf));

	return reasons.length > 0 && el('ul', { class: 'reasons' }, ...reasons.map(share => el('li', {},
		el('strong', {}, figure(share, metric.unit)), ' ', data.functions[share.id].reason ?? 'no reason was recorded')));
}
