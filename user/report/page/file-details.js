// SPDX-License-Identifier: GPL-2.0
// The file that is picked: its map, its ranges and sections, and the stack behind a range.
import { askerBars, causeBars, evictionCards, metricHasFiles, processBars } from 'report/page/bars.js';
import { comparing, data, findMetric, hasProcesses, isAvailable, isRealProcess, processesOf, recording } from 'report/page/data.js';
import { el } from 'report/page/dom.js';
import { around, fileMap, shownPages } from 'report/page/file-map.js';
import { formatOffsets, formatRange, formatSize, formatValue, functionName, titleOf } from 'report/page/format.js';
import { askerOf, foldedTree, framesOf, zoomOn } from 'report/page/paths.js';
import { selectCells, sumOf } from 'report/page/query.js';
import { amountOf, figuresIn, joinRanges, overlap, partsIn, pickedSubject } from 'report/page/ranges.js';
import { filtersTasks, filtersTime, state } from 'report/page/state.js';
import { chosenOrder, table } from 'report/page/table.js';
import { card, commaList, emptyNote, facts, figure, functionLink, link, processLink, stackList } from 'report/page/widgets.js';

/**
 * @typedef {import('report/page/ranges.js').Figures} Figures
 * @typedef {import('report/page/ranges.js').Range} Range
 * @typedef {import('report/page/ranges.js').Subject} Subject
 */

const shownRanges = { limit: 6 }, shownSections = { limit: 6 };

/** Waste comes first. @param {Figures} a @param {Figures} b */
function byWaste(a, b) {
	return b.unused - a.unused || b['maybe-used'] - a['maybe-used'] || b.loaded - a.loaded;
}

/** @param {string} prefix of the columns' names @param {number} file @returns {import('report/page/table.js').Column<Figures>[]} */
function figureColumns(prefix, file) {
	return /** @type {const} */ (['loaded', 'unused', 'evicted']).filter(name => isAvailable(findMetric(name)))
		.filter(name => name !== 'unused' || data.files[file].kind === 'file').map(name => ({
			name: `${prefix}-${name}`, title: titleOf(name), kind: 'figure', minor: name === 'evicted', key: row => row[name],
			show: row => el('span', { class: !row[name] && 'muted' }, figure(amountOf(file, row, name), 'bytes')),
		}));
}

/** @param {Subject} subject @param {Range[]} ranges @param {Range} chosen */
function rangeTable({ file, parts }, ranges, chosen) {
	/** @type {import('report/page/table.js').Column<Range>[]} */
	const columns = [
		{ name: 'range-start', title: 'Range', kind: 'text', key: range => range.start,
		  show: range => link({ range: range.key }, formatOffsets(range)) },
		{ name: 'range-use', title: 'Use', kind: 'text', minor: true, key: range => range.use,
		  show: range => el('span', { class: 'row' }, el('i', { class: `swatch ${range.use}` }), titleOf(range.use)) },
		...figureColumns('range', file),
		{ name: 'range-asker', title: 'Asked for by', kind: 'name', minor: true, key: range => functionName(askerOf(range.stack)),
		  show: range => el('span', { class: 'row' }, functionLink(askerOf(range.stack)), el('span', { class: 'muted' }, partsIn(parts, range))) },
	];
	const order = chosenOrder(columns, columns.some(column => column.name === 'range-unused') ? 'range-unused' : 'range-loaded');

	return el('div', { id: 'ranges' }, table(columns, order, order.sort(ranges), range => range === chosen, shownRanges));
}

/** An archive's entries need none: they are rows in the table of files. @param {Subject} subject */
function sectionTable({ file, pages, parts, ranges }) {
	const rows = parts.filter(part => part.file < 0).map(part => ({ ...part, ...figuresIn(ranges, part) }))
		.filter(row => row.loaded).sort(byWaste);
	/** @type {import('report/page/table.js').Column<typeof rows[number]>[]} */
	const columns = [
		{ name: 'section', title: 'Section', kind: 'name', key: row => row.start,
		  show: row => link({ start: Math.floor(row.start), end: Math.min(Math.ceil(row.end), pages) }, row.name, 'Zoom the map on it') },
		{ name: 'section-size', title: 'Size', kind: 'figure', minor: true, key: row => row.end - row.start,
		  show: row => formatValue((row.end - row.start) * recording.pageSize, 'bytes') },
		...figureColumns('section', file),
	];
	const order = chosenOrder(columns, 'section-unused');

	return rows.length > 0 && el('div', { id: 'sections' }, table(columns, order, order.sort(rows), () => false, shownSections));
}

/** @param {Subject} subject @param {Range} range */
function rangePanel({ pages, parts }, range) {
	const times = range.loaded / recording.pageSize / (range.end - range.start);

	return el('section', { id: 'stack' },
		el('h2', { class: 'subject' }, titleOf(formatOffsets(range))),
		facts([
			['Use', titleOf(range.use)],
			['First loaded', data.sliceNs > 0 && formatRange(range.slice, range.slice + 1)],
			['Loads', times > 1 && `${Number(times.toFixed(2))} for each page`],
			['In', partsIn(parts, range)],
		]),
		stackList(framesOf(range.stack, foldedTree), askerOf(range.stack)),
		el('p', { class: 'onward' }, link(around(range, 2, pages), 'Zoom the map on it'), link(zoomOn(range.stack), 'In the flame graph →')));
}

/**
 * Over the whole recording. An archive has a first loader, and its entries have none.
 * @param {number} id @returns {[string, import('report/page/dom.js').Child][]}
 */
function userFacts(id) {
	const { file, thread } = data.cells, first = data.files[id].firstLoader;
	const others = processesOf(thread.filter((_, cell) => file[cell] === id || data.files[file[cell]]?.archive === id))
		.filter(each => each !== first && isRealProcess(each));

	return [
		['First loaded by', first !== undefined && processLink(first)],
		[first === undefined ? 'Used by' : 'Also used by', commaList(others, processLink)],
	];
}

/** @param {number} id */
function fileFacts(id) {
	const { size, dev, inode } = data.files[id];
	const cells = selectCells(), title = titleOf(state.metric);
	const sharers = data.sharers.filter(sharer => sharer.file === id);
	const [major, minor] = dev?.split(':').map(Number) ?? [];

	return el('div', { id: 'file' },
		card('File', facts([
			['Size', size > 0 && formatSize(size)], ['Device', dev], ['Inode', inode],
			['--dev-inode', dev && inode && `${major * 2 ** 20 + minor}_${inode}`],
			...hasProcesses ? userFacts(id) : [],
			['Also mapped by', commaList(sharers, ({ name, pid }) => `${name} (${pid})`)],
		]), el('p', { class: 'onward' }, link({ view: 'flame' }, 'Its flame graph →'), link({ file: -1, under: '' }, 'All files'))),
		metricHasFiles() && hasProcesses && card(`${title} by process`, processBars(cells, 3)),
		metricHasFiles() && card(`${title} by the code that asked`, askerBars(cells, 3)),
		metricHasFiles() && card(`${title} by cause`, causeBars(cells)),
		...evictionCards(3));
}

/** Says so if the map does not sum to the total above it. @param {Subject} subject */
function shortfallNote({ ranges }) {
	const loaded = findMetric('loaded');
	const total = loaded ? sumOf(selectCells(), loaded).value : 0, mapped = ranges.reduce((sum, range) => sum + range.loaded, 0);
	const why = filtersTasks() || filtersTime() ?
		'a range that merges several loads passes the filters if its first load does' : 'lost events have no offsets';

	return mapped !== total && el('p', { class: 'muted' },
		`The map has ${formatValue(mapped, 'bytes')} loaded, and the total is ${formatValue(total, 'bytes')}: ${why}.`);
}

export function fileDetails() {
	const subject = pickedSubject();

	if (!subject)
		return [];

	const shown = shownPages(subject), heading = el('h2', { class: 'subject' }, data.files[subject.file].path);
	const listed = joinRanges(subject.ranges).filter(range => overlap(range, shown)).sort(byWaste);
	const chosen = listed.find(range => range.key === state.range) ?? listed.at(0);

	if (comparing || !subject.ranges.length) {
		const note = comparing ? emptyNote('The map of a file is in each recording’s own page.') :
			shortfallNote(subject) || emptyNote('No load of this file passes the filters.');

		return [el('section', { class: 'card' }, heading, note), fileFacts(subject.file)];
	}
	return [
		el('section', { class: 'card' }, heading, fileMap(subject, shown, listed, chosen), shortfallNote(subject)),
		el('div', { class: 'split' },
			el('section', { class: 'card' }, chosen ? rangeTable(subject, listed, chosen) : emptyNote('Nothing was loaded in this part.'),
				sectionTable(subject)),
			chosen && el('aside', { class: 'card' }, rangePanel(subject, chosen))),
		fileFacts(subject.file),
	];
}
