// SPDX-License-Identifier: GPL-2.0
// The table of files, under the details of the one that is picked.
import { figureColumns } from 'report/page/columns.js';
import { comparing, data, isAvailable, isSplit } from 'report/page/data.js';
import { el } from 'report/page/dom.js';
import { fileDetails } from 'report/page/file-details.js';
import { isArchive, nestFiles } from 'report/page/file-tree.js';
import { counted, fileName, folderName, formatSize, titleOf } from 'report/page/format.js';
import { selectCells, shareAt, sumByFile } from 'report/page/query.js';
import { matchesSearch } from 'report/page/search.js';
import { currentMetric, setState, state } from 'report/page/state.js';
import { chosenOrder, noRows, table } from 'report/page/table.js';
import { useMetrics } from 'report/page/use.js';
import { emptyNote, legend, link, twoWay } from 'report/page/widgets.js';

/**
 * @typedef {import('report/page/data.js').Metric} Metric
 * @typedef {import('report/page/file-tree.js').Row} Row
 * @typedef {import('report/page/table.js').Column<Row>} FileColumn
 */

/** In a larger tree, only this many levels start open. */
const SMALL_TREE = 60, OPEN_LEVELS = 1;

const shownFiles = { limit: 100 };

/** @param {string} lines @param {string} path */
function without(lines, path) {
	return lines.split('\n').filter(line => line && line !== path);
}

/** @param {string} path @param {boolean} open */
function setFolder(path, open) {
	const opened = without(state.opened, path), closed = without(state.closed, path);

	(open ? opened : closed).push(path);
	setState({ opened: opened.join('\n'), closed: closed.join('\n') });
}

/** @param {Row} row @param {boolean} open */
function rowName(row, open) {
	const file = data.files[row.file];
	const name = isArchive(row) ? row.name.slice(0, -2) : row.name;
	const tag = file?.deleted ? 'deleted' : isArchive(row) && 'archive';

	return el('span', { class: 'row', style: `padding-left: ${row.level * 18}px` },
		!state.flat && (file ? el('span', { class: 'twisty' }) : el('button', {
			type: 'button', class: 'twisty', 'aria-expanded': String(open), 'aria-label': name, 'data-key': row.path,
			click: () => setFolder(row.path, !open),
		})),
		link(file ? { file: row.file, under: '' } : { file: -1, under: row.path },
			state.flat ? fileName(row.file) : name, row.path),
		tag && el('span', { class: 'tag' }, tag),
		state.flat && el('span', { class: 'muted' }, folderName(row.path)));
}

/** @returns {FileColumn[]} */
function identityColumns() {
	/** @param {Row} row @returns {Partial<import('report/page/data.js').FileInfo>} */
	const fileOf = row => data.files[row.file] ?? {};

	return [
		{ name: 'size', title: 'Size', kind: 'figure', least: true, key: row => fileOf(row).size || null,
		  show: row => fileOf(row).size ? formatSize(data.files[row.file].size) : '' },
		{ name: 'dev', title: 'Device', kind: 'text', least: true, key: row => fileOf(row).dev ?? null,
		  show: row => fileOf(row).dev },
		{ name: 'inode', title: 'Inode', kind: 'text', least: true, key: row => fileOf(row).inode?.padStart(20) ?? null,
		  show: row => fileOf(row).inode },
	];
}

/** The files with any figure. @param {Metric[]} metrics @returns {Row[]} */
function fileRows(metrics) {
	const cells = selectCells(), sums = metrics.map(metric => sumByFile(cells, metric));
	/** @param {number} file */
	const isShown = file => sums.some(sum => sum.value[file]) &&
		matchesSearch(data.files[file].path + (isSplit(file) ? ' [the rest] [the rest of the archive]' : ''));

	return data.files.flatMap(({ path, kind }, file) => isShown(file) ? [{
		name: path, path, file, children: [], level: 0, regular: kind === 'file',
		amounts: sums.map(sum => shareAt(sum, file)),
	}] : []);
}

/** @param {Metric[]} metrics */
function filesCard(metrics) {
	const files = fileRows(metrics), top = state.flat ? files : nestFiles(files);
	const [opened, closed] = [state.opened, state.closed].map(lines => new Set(lines.split('\n')));
	/** @param {Row} row */
	const isOpen = row => opened.has(row.path) ||
		(!closed.has(row.path) && (files.length <= SMALL_TREE || row.level < OPEN_LEVELS));
	/** @type {FileColumn[]} */
	const columns = [
		{ name: 'path', title: 'File', kind: 'name', key: row => row.path,
		  show: row => rowName(row, isOpen(row)) },
		...figureColumns(metrics, [...top, ...files]),
		...comparing ? [] : identityColumns(),
	];
	const order = chosenOrder(columns, metrics[0].name);
	/** @param {Row[]} rows @returns {Row[]} */
	const unfold = rows => order.sort(rows).flatMap(row =>
		row.children.length && isOpen(row) ? [row, ...unfold(row.children)] : [row]);

	return el('section', { id: 'files', class: 'card' },
		el('div', { class: 'tools' }, twoWay('flat', 'Tree', 'List'),
			el('span', { class: 'muted' }, `${counted(files.length, 'file')}. Pick one to filter every view.`),
			legend(useMetrics().map(metric => [metric.name, titleOf(metric.name)]))),
		files.length ? table(columns, order, unfold(top), row => row.file >= 0 && row.file === state.file, shownFiles) : noRows());
}

export function filesView() {
	const metrics = [...new Set([currentMetric(), ...data.metrics])]
		.filter(metric => isAvailable(metric) && metric.scope !== 'no file');

	if (!metrics.length)
		return [emptyNote('This recording has no figures for files.')];
	return [...fileDetails(), filesCard(metrics)];
}
