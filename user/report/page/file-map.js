// SPDX-License-Identifier: GPL-2.0
// A file from left to right: which parts were used, which were evicted, and what they hold.
import { offsetAxis } from 'report/page/axes.js';
import { recording } from 'report/page/data.js';
import { el } from 'report/page/dom.js';
import { dragLayer } from 'report/page/drag.js';
import { baseName, formatOffsets, formatSum, functionName, titleOf } from 'report/page/format.js';
import { askerOf } from 'report/page/paths.js';
import { addFigures, amountOf, noFigures, overlap, partsIn } from 'report/page/ranges.js';
import { setState, state } from 'report/page/state.js';
import { USES } from 'report/page/use.js';
import { emptyNote, facts, legend, link } from 'report/page/widgets.js';

/**
 * @typedef {import('report/page/ranges.js').Stretch} Stretch
 * @typedef {import('report/page/ranges.js').Figures} Figures
 * @typedef {import('report/page/ranges.js').Range} Range
 * @typedef {import('report/page/ranges.js').Subject} Subject
 */

const MOST_COLUMNS = 512;
/** The least part of a lane's height that anything takes, so that one page in a large file still shows. */
const LEAST_HEIGHT = 0.12;

/** The pages that the map shows. A file that was mostly left alone opens on the part that was loaded. @param {Subject} subject */
export function shownPages({ pages, ranges }) {
	const start = ranges[0]?.start ?? 0, end = ranges.reduce((most, range) => Math.max(most, range.end), 0);

	if (state.start < state.end && state.end <= pages)
		return { start: state.start, end: state.end };
	return end > start && end - start < pages / 3 ? around({ start, end }, 1.25, pages) : { start: 0, end: pages };
}

/** A stretch with the same middle and `factor` times the length, within the file. @param {Stretch} stretch @param {number} factor @param {number} pages */
export function around({ start, end }, factor, pages) {
	const length = Math.min(Math.max(Math.ceil((end - start) * factor), 1), pages);
	const first = Math.min(Math.max(Math.round((start + end - length) / 2), 0), pages - length);

	return { start: first, end: first + length };
}

/** @param {Range[]} ranges @param {Stretch} shown @returns {Figures[]} */
function columnsOf(ranges, shown) {
	const count = Math.min(shown.end - shown.start, MOST_COLUMNS), width = (shown.end - shown.start) / count;
	/** @param {number} column */
	const edge = column => shown.start + Math.round(column * width);
	const columns = Array.from({ length: count }, (_, column) => noFigures({ start: edge(column), end: edge(column + 1) }));

	for (const range of ranges) {
		for (let i = Math.max(Math.floor((range.start - shown.start) / width) - 1, 0); i < count && columns[i].start < range.end; i++)
			addFigures(columns[i], range, overlap(range, columns[i]) / (range.end - range.start));
	}
	return columns;
}

/** From 0 to 1. A full column is one whose every page was loaded. @param {Figures} column @param {number[]} parts in bytes */
function heightsOf(column, parts) {
	const full = Math.max((column.end - column.start) * recording.pageSize, parts.reduce((sum, part) => sum + part));
	const heights = parts.map(part => part && Math.max(part / full, LEAST_HEIGHT));
	const total = Math.max(heights.reduce((sum, height) => sum + height), 1);

	return heights.map(height => height / total);
}

/**
 * One layer for each figure, cut to its shape.
 * @param {string} label @param {Figures[]} columns
 * @param {import('report/page/data.js').RangeFigure[]} figures from the bottom up
 */
function lane(label, columns, figures) {
	const heights = columns.map(column => heightsOf(column, figures.map(figure => column[figure])));
	/** The line along the top of the lowest `count` layers. @param {number} count */
	const line = count => heights.flatMap((stacked, i) => {
		const y = (100 - 100 * stacked.slice(0, count).reduce((sum, height) => sum + height, 0)).toFixed(1);

		return [i, i + 1].map(x => `${(100 * x / columns.length).toFixed(2)}% ${y}%`);
	});

	return el('div', { class: `map-lane ${figures[0]}-lane` }, el('span', {}, label), el('div', {}, ...figures.map((figure, i) =>
		el('i', { class: figure, style: `clip-path: polygon(${[...line(i + 1), ...line(i).reverse()]})` }))));
}

/** @param {Stretch} stretch @param {Stretch} shown */
function placeOf(stretch, shown) {
	const scale = 100 / (shown.end - shown.start);

	return `left: ${scale * Math.max(stretch.start - shown.start, 0)}%; width: ${scale * overlap(stretch, shown)}%`;
}

/** @param {Subject} subject @param {Stretch} shown */
function partsLane({ parts }, shown) {
	return parts.length > 0 && el('div', { class: 'map-lane parts-lane' }, el('span', {}, partsTitle(parts)), el('div', {},
		...parts.filter(part => overlap(part, shown) > (shown.end - shown.start) / MOST_COLUMNS)
			.map(part => el('span', { style: placeOf(part, shown) }, baseName(part.name)))));
}

/** @param {Subject['parts']} parts */
export function partsTitle(parts) {
	return parts[0].file < 0 ? 'Sections' : 'Entries';
}

/** @param {KeyboardEvent} event @param {Stretch} shown @param {number} pages */
function zoomByKey(event, shown, pages) {
	const step = Math.ceil((shown.end - shown.start) / 4);
	const [factor, shift] = { '+': [0.5, 0], '=': [0.5, 0], '-': [2, 0], 'ArrowLeft': [1, -step], 'ArrowRight': [1, step] }[event.key] ?? [];

	if (!factor || event.altKey || event.ctrlKey || event.metaKey)
		return;
	event.preventDefault();

	const next = around({ start: shown.start + shift, end: shown.end + shift }, factor, pages);

	if (next.start !== shown.start || next.end !== shown.end)
		setState(next, shift ? 'map' : '');
}

/** @param {Subject} subject @param {Stretch} shown @param {Range[]} listed the most unused first @param {Range} [chosen] */
export function fileMap(subject, shown, listed, chosen) {
	const columns = columnsOf(subject.ranges, shown);
	const figures = subject.ranges.some(range => range.use !== 'loaded') ? [...USES] : /** @type {'loaded'[]} */ (['loaded']);
	const hasEvictions = subject.ranges.some(range => range.evicted);
	/** @param {Stretch} column */
	const rangeIn = column => listed.find(range => overlap(range, column));
	/** @param {Figures} column */
	const describe = column => [
		el('h2', {}, formatOffsets(column)),
		facts([
			...[...figures, /** @type {const} */ ('evicted')].map(figure => /** @type {[string, string]} */ (
				[titleOf(figure), column[figure] ? formatSum(amountOf(subject.file, column, figure), 'bytes') : ''])),
			['Asked for by', column.loaded > 0 && functionName(askerOf(rangeIn(column)?.stack ?? 0))],
			['In', partsIn(subject.parts, column)],
		]),
		!column.loaded && emptyNote('Not loaded by the target'),
	];
	const layer = dragLayer({
		'data-key': 'map', keydown: event => zoomByKey(event, shown, subject.pages),
		'aria-label': 'The file by offset. Plus and minus zoom, and the arrow keys move.',
	}, {
		count: columns.length,
		veil: el('div', { class: 'veil', hidden: true }),
		describe: column => describe(columns[column]),
		pick: (from, to, dragged) => setState(dragged ? { start: columns[from].start, end: columns[to - 1].end } :
			{ range: rangeIn(columns[from])?.key ?? state.range }),
	});

	if (chosen)
		layer.append(el('div', { class: 'chosen-range', style: placeOf(chosen, shown) }));
	return el('div', { id: 'map' },
		el('div', { class: 'tools' },
			el('span', { class: 'muted' }, `Showing ${formatOffsets(shown)}. Drag to zoom.`),
			shown.end - shown.start < subject.pages && link({ start: 0, end: subject.pages }, 'Whole file'),
			legend([...figures, ...hasEvictions ? ['evicted'] : [], 'not-loaded'].map(name => [name, titleOf(name)]))),
		el('div', { class: 'lanes' },
			lane('Loaded', columns, figures), hasEvictions && lane('Evicted', columns, ['evicted']), partsLane(subject, shown), layer),
		offsetAxis(shown));
}
