// SPDX-License-Identifier: GPL-2.0
// The table of files, and the details of the one that is picked.
import { comparing, data, isAvailable } from 'report/page/data.js';
import { el, fill } from 'report/page/dom.js';
import { isArchive, nestFiles } from 'report/page/file-tree.js';
import { counted, fileName, folderName, formatPercent, formatSize, formatValue, titleOf } from 'report/page/format.js';
import { offsetsChart } from 'report/page/offsets.js';
import { selectCells, shareAt, sumByFile } from 'report/page/query.js';
import { currentMetric, matchesSearch, state } from 'report/page/state.js';
import { amountColumns, chosenOrder, noFigure, table } from 'report/page/table.js';
import { causeBars, emptyNote, evictionBars, facts, legend, link, ownerBars, twoWay, useBar, useMetrics } from 'report/page/widgets.js';

/**
 * @typedef {import('report/page/data.js').Metric} Metric
 * @typedef {import('report/page/file-tree.js').Entry} Entry
 * @typedef {import('report/page/table.js').Column<Entry>} FileColumn
 */

/** These have a column whichever metric is chosen. */
const USUAL_COLUMNS = ['loaded', 'evicted', 'already-cached', 'faults', 'wait'];
/** In a larger tree, only this many levels start open. */
const SMALL_TREE = 60, OPEN_LEVELS = 1;

/** The folders that the reader opened or closed. @type {Map<string, boolean>} */
const openFolders = new Map();
const shownFiles = { limit: 0 };

/** @param {Entry} entry @param {boolean} open @param {() => void} toggled */
function entryName(entry, open, toggled) {
	const file = data.files[entry.file];
	const name = isArchive(entry) ? entry.name.slice(0, -2) : entry.name;
	const tag = file?.deleted ? 'deleted' : isArchive(entry) && 'archive';

	return el('span', { class: 'entry', style: `padding-left: ${entry.level * 18}px` },
		!state.flat && (file ? el('span', { class: 'twisty' }) : el('button', {
			type: 'button', class: 'twisty', 'aria-expanded': String(open), 'aria-label': name, 'data-key': entry.path,
			click() {
				openFolders.set(entry.path, !open);
				toggled();
			},
		})),
		link(file ? { file: entry.file, under: '' } : { file: -1, under: entry.path },
			state.flat ? fileName(entry.file) : name, entry.path),
		tag && el('span', { class: 'tag' }, tag),
		state.flat && el('span', { class: 'muted' }, folderName(entry.path)));
}

/**
 * @param {Metric[]} metrics those of Entry.amounts @param {Entry[]} scale the longest bar is among these
 * @returns {FileColumn[]}
 */
function figureColumns(metrics, scale) {
	const use = useMetrics().map(metric => metrics.indexOf(metric));
	/** @param {Entry} entry */
	const useOf = entry => use.map(i => entry.amounts[i].value);
	/** @param {Entry} entry */
	const useTotal = entry => useOf(entry).reduce((sum, part) => sum + part, 0);
	/** @type {FileColumn} */
	const useColumn = {
		name: 'use', title: 'Share unused', kind: 'figure',
		key: entry => useTotal(entry) ? useOf(entry)[2] / useTotal(entry) : null,
		show: entry => useTotal(entry) ? el('span', { class: 'metered' },
			formatPercent(useOf(entry)[2], useTotal(entry)), useBar(useOf(entry))) :
			noFigure(entry.regular ? 'Nothing was loaded' : 'Known only for regular files'),
	};
	const [chosen, ...others] = metrics.map((metric, i) => {
		/** @param {Entry} entry */
		const amountOf = entry => entry.regular || metric.scope === 'any file' || entry.amounts[i].value ?
			entry.amounts[i] : null;
		const [column, ...rest] = amountColumns(metric.name, titleOf(metric.name), metric.unit, scale, amountOf);

		if (i === 0)
			return [column, ...rest];
		if (comparing || !USUAL_COLUMNS.includes(metric.name))
			return [];
		return [{
			...column, meaning: titleOf(metric.meaning),
			show: (/** @type {Entry} */ entry) => !amountOf(entry) ? column.show(entry) : el('span', { class: !entry.amounts[i].value && 'muted' },
				formatValue(entry.amounts[i].value, metric.unit)),
		}];
	});

	return [...chosen, ...use.length ? [useColumn] : [], ...others.flat()];
}

/** @returns {FileColumn[]} */
function identityColumns() {
	/** @param {Entry} entry @returns {Partial<import('report/page/data.js').FileInfo>} */
	const fileOf = entry => data.files[entry.file] ?? {};

	return [
		{ name: 'size', title: 'Size', kind: 'figure', key: entry => fileOf(entry).size || null,
		  show: entry => fileOf(entry).size ? formatSize(data.files[entry.file].size) : '' },
		{ name: 'dev', title: 'Device', kind: 'text', key: entry => fileOf(entry).dev ?? null,
		  show: entry => fileOf(entry).dev },
		{ name: 'inode', title: 'Inode', kind: 'text', key: entry => fileOf(entry).inode?.padStart(20) ?? null,
		  show: entry => fileOf(entry).inode },
	];
}

/** The files with any figure. @param {Metric[]} metrics @returns {Entry[]} */
function fileEntries(metrics) {
	const cells = selectCells(), sums = metrics.map(metric => sumByFile(cells, metric));

	return data.files.flatMap(({ path, kind }, file) => sums.some(sum => sum.value[file]) && matchesSearch(path) ? [{
		name: path, path, file, children: [], level: 0, regular: kind === 'file',
		amounts: sums.map(sum => shareAt(sum, file)),
	}] : []);
}

/** @param {Metric[]} metrics */
function filesCard(metrics) {
	const files = fileEntries(metrics), top = state.flat ? files : nestFiles(files);
	const holder = el('div');
	/** @param {Entry} entry */
	const isOpen = entry => openFolders.get(entry.path) ??
		(files.length <= SMALL_TREE || entry.level < OPEN_LEVELS);
	/** @type {FileColumn[]} */
	const columns = [
		{ name: 'path', title: 'File', kind: 'name', key: entry => entry.path,
		  show: entry => entryName(entry, isOpen(entry), refresh) },
		...figureColumns(metrics, [...top, ...files]),
		...comparing ? [] : identityColumns(),
	];
	const order = chosenOrder(columns, metrics[0].name);
	/** @param {Entry[]} entries @returns {Entry[]} */
	const unfold = entries => order.sort(entries).flatMap(entry =>
		entry.children.length && isOpen(entry) ? [entry, ...unfold(entry.children)] : [entry]);

	function refresh() {
		fill(holder, table(columns, order, unfold(top), entry => entry.file >= 0 && entry.file === state.file, shownFiles));
	}

	refresh();
	return el('section', { id: 'files', class: 'card' },
		el('div', { class: 'tools' }, twoWay('flat', 'Tree', 'List'),
			el('span', { class: 'muted' }, `${counted(files.length, 'file')}. Pick one to filter every view.`),
			legend(useMetrics().map(metric => [metric.name, titleOf(metric.name)]))),
		holder);
}

/** @param {number} id */
function fileDetails(id) {
	const { path, size, dev, inode } = data.files[id];
	const cells = selectCells(), evictions = evictionBars(3);
	const sharers = data.sharers.filter(sharer => sharer.file === id).map(({ name, pid }) => `${name} (${pid})`);
	const [major, minor] = dev?.split(':').map(Number) ?? [];

	return el('div', { class: 'split' },
		el('section', { class: 'card' }, el('h2', { class: 'subject' }, path),
			comparing ? emptyNote('Offsets are in each recording’s own report.') : offsetsChart(id)),
		el('aside', { id: 'file', class: 'card' },
			facts([
				['Size', size > 0 && formatSize(size)], ['Device', dev], ['Inode', inode],
				['--dev-inode', dev && inode && `${major * 2 ** 20 + minor}_${inode}`],
				['Also mapped by', sharers.length > 0 && el('div', { class: 'sharers' }, sharers.join(', '))],
			]),
			el('h3', {}, `${titleOf(state.metric)} by function`),
			ownerBars(cells, 4),
			el('h3', {}, `${titleOf(state.metric)} by cause`),
			causeBars(cells),
			evictions && el('h3', {}, 'Evictions'),
			evictions,
			el('p', { class: 'onward' }, link({ view: 'flame' }, 'Its flame graph →'), link({ file: -1 }, 'All files'))));
}

export function filesView() {
	const metrics = [...new Set([currentMetric(), ...data.metrics])]
		.filter(metric => isAvailable(metric) && metric.scope !== 'no file');

	if (!metrics.length)
		return [emptyNote('This recording has no figures for files.')];
	return [state.file >= 0 && fileDetails(state.file), filesCard(metrics)];
}
