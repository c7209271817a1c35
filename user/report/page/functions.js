// SPDX-License-Identifier: GPL-2.0
// The table of functions, and one function's callers, callees and files.
import { barList, metricHasFiles, truncationReasons } from 'report/page/bars.js';
import { comparing, data, isListed, isOfHeap, libraryOf, sampled } from 'report/page/data.js';
import { el } from 'report/page/dom.js';
import { baseName, counted, formatPercent } from 'report/page/format.js';
import { passesThrough, pathsFor } from 'report/page/paths.js';
import { addAmount, ranked, selectCells, shareAt, sumBy, sumByFile, sumByOwner, sumOf, zeroAmounts } from 'report/page/query.js';
import { matchesSearch, matchingFunctions } from 'report/page/search.js';
import { currentMetric, state } from 'report/page/state.js';
import { amountColumns, chosenOrder, noRows, table } from 'report/page/table.js';
import { checkbox, emptyNote, facts, figure, fileLink, functionLink } from 'report/page/widgets.js';

/** @typedef {import('report/page/query.js').CellList} CellList */

const PANEL_ROWS = 8;

const shownFunctions = { limit: 100 };

/**
 * Sums over the functions that `visit` names for each stack, once each however often it recurs.
 * @param {CellList} cells
 * @param {(frames: Uint32Array, count: (id: number) => void) => void} visit
 */
function sumOverStacks(cells, visit) {
	const { frames, start, depth } = pathsFor({ fold: false, kernel: state.kernel });
	const byStack = sumBy(cells, currentMetric(), depth.length, cell => data.cells.stack[cell]);
	const sums = zeroAmounts(data.functions.length);
	const countedFor = new Int32Array(data.functions.length).fill(-1);
	let stack = 0;
	/** @param {number} id */
	const count = id => {
		if (countedFor[id] !== stack) {
			countedFor[id] = stack;
			addAmount(sums, id, byStack, stack);
		}
	};

	for (; stack < depth.length; stack++) {
		if (byStack.value[stack] || byStack.more[stack] || byStack.less[stack])
			visit(frames.subarray(start[stack], start[stack] + depth[stack]), count);
	}
	return sums;
}

/** A function's callers (step -1) or callees (step 1). @param {CellList} cells @param {number} id @param {number} step */
function adjacentTo(cells, id, step) {
	return ranked(sumOverStacks(cells, (frames, count) => frames.forEach((frame, at) => {
		if (frame === id && frames[at + step] !== undefined)
			count(frames[at + step]);
	})));
}

/** @param {number} id */
function fileWithIdentity(id) {
	const { dev, inode } = data.files[id];

	return el('span', {}, fileLink(id), ' ', !comparing && dev && inode && el('small', { class: 'muted' }, `${dev} inode ${inode}`));
}

/** @param {CellList} selected @param {number} id @param {import('report/page/query.js').Amount} self */
function functionPanel(selected, id, self) {
	const { name, kind, library } = data.functions[id], metric = currentMetric();
	const wanted = new Uint8Array(data.functions.length).fill(1, id, id + 1);
	const paths = pathsFor({ fold: false, kernel: true });
	const cells = selected.filter(cell => passesThrough(cell, paths, wanted));
	/** @param {string} title @param {HTMLElement} list */
	const part = (title, list) => el('section', { 'aria-label': title }, el('h3', {}, title), list);

	return [
		el('h2', { class: 'subject' }, name),
		el('p', { class: 'muted path' }, libraryOf(id)),
		kind === 'truncated' && truncationReasons(cells),
		facts([
			['Self', figure(self, metric.unit)],
			['Total', figure(sumOf(cells, metric), metric.unit)],
			['Build id', data.libraries[library]?.buildId],
		]),
		part('Callers', barList(adjacentTo(cells, id, -1), functionLink, PANEL_ROWS)),
		part('Callees', barList(adjacentTo(cells, id, 1), functionLink, PANEL_ROWS)),
		metricHasFiles() && part('Files', barList(ranked(sumByFile(cells, metric)), fileWithIdentity, 2 * PANEL_ROWS)),
	];
}

export function functionsView() {
	const cells = selectCells(), metric = currentMetric(), whole = sumOf(cells, metric).value;
	const self = sumByOwner(cells, metric);
	const total = sumOverStacks(cells, (frames, count) => frames.forEach(count));
	const matching = matchingFunctions();
	const rows = ranked(total).map(share => share.id)
		.filter(id => isListed(id) && (matching[id] || matchesSearch(baseName(libraryOf(id)))));
	/** @type {import('report/page/table.js').Column<number>} */
	const shareColumn = {
		name: 'share', title: 'Share', kind: 'figure', minor: true, meaning: 'The total, out of all that passes the filters',
		key: id => total.value[id], show: id => formatPercent(total.value[id], whole),
	};
	/** @type {import('report/page/table.js').Column<number>[]} */
	const columns = [
		{ name: 'name', title: 'Function', kind: 'name', key: id => data.functions[id].name,
		  show: id => el('span', { class: 'row' }, functionLink(id)) },
		{ name: 'library', title: 'Library', kind: 'text', minor: true, key: id => baseName(libraryOf(id)) || null,
		  show: id => el('span', { title: libraryOf(id) }, baseName(libraryOf(id))) },
		...amountColumns('self', 'Self', metric.unit, rows, id => shareAt(self, id)).slice(-1),
		...amountColumns('total', 'Total', metric.unit, rows, id => shareAt(total, id)),
		...comparing ? [] : [shareColumn],
	];
	const order = chosenOrder(columns, 'self'), sorted = order.sort(rows);
	const chosen = state.function >= 0 ? state.function : sorted[0] ?? -1;
	const outside = isOfHeap(metric) ? ' outside the standard library' : sampled ? '' : ' outside the kernel';

	return [el('div', { class: 'split' },
		el('section', { id: 'functions', class: 'card' },
			el('div', { class: 'tools' }, checkbox('kernel', 'Kernel frames', 'List the kernel’s functions too (k)'),
				el('span', { class: 'muted' }, `${counted(rows.length, 'function')}. Self goes to the innermost frame${outside}.`)),
			rows.length ? table(columns, order, sorted, id => id === chosen, shownFunctions) : noRows()),
		el('aside', { id: 'function', class: 'card panel docked', tabindex: 0, 'aria-label': 'The chosen function' },
			...chosen >= 0 ? functionPanel(cells, chosen, shareAt(self, chosen)) : [emptyNote('No function to show.')]))];
}
