// SPDX-License-Identifier: GPL-2.0
// The table of processes, under the details of the one that is picked.
import { askerBars, askerVerb, fileBars, metricHasFiles, ownerBars } from 'report/page/bars.js';
import { figureColumns } from 'report/page/columns.js';
import { comparing, data, isAvailable, isOfStart, sampled, shownProcesses } from 'report/page/data.js';
import { el } from 'report/page/dom.js';
import { formatCount, processName, titleOf } from 'report/page/format.js';
import { selectCells, shareAt, sumByProcess } from 'report/page/query.js';
import { matchesSearch } from 'report/page/search.js';
import { currentMetric, filtersFiles, filtersTasks, state } from 'report/page/state.js';
import { chosenOrder, noRows, table } from 'report/page/table.js';
import { useMetrics } from 'report/page/use.js';
import { card, commaList, facts, legend, link, processLink } from 'report/page/widgets.js';

/** @typedef {import('report/page/columns.js').Row & import('report/page/data.js').Process & {id: number}} Row */

const DETAIL_ROWS = 4;

const shownRows = { limit: 100 };
const parents = findParents();

/** For each process, its parent or -1. Of those that had a pid, it is the latest before the child, or else the first. */
function findParents() {
	const holders = new Map(data.processes.map(({ pid }, id) => /** @type {const} */ ([pid, id])).reverse());

	return data.processes.map(({ pid, parent }, id) => {
		holders.set(pid, id);
		return parent > 0 ? holders.get(parent) ?? -1 : -1;
	});
}

/** Only the pid of one that was not recorded. @param {number} id @param {(id: number) => import('report/page/dom.js').Child} nameOf */
function parentName(id, nameOf) {
	return parents[id] < 0 ? data.processes[id].parent >= 0 && String(data.processes[id].parent) : nameOf(parents[id]);
}

/** @param {number} id */
function processDetails(id) {
	const cells = selectCells(), title = titleOf(state.metric), { command } = data.processes[id];

	return el('div', { id: 'process' },
		card(processName(id), facts([
			['Command', command && el('code', { class: 'sharers' }, command)],
			['Parent', parentName(id, processLink)],
			['Children', commaList(shownProcesses.filter(each => parents[each] === id), processLink)],
		]), el('p', { class: 'onward' }, link({ view: 'flame' }, 'Its flame graph →'), link({ process: -1 }, 'All processes'))),
		metricHasFiles() && card(`${title} by file`, fileBars(cells, DETAIL_ROWS)),
		sampled ? card(`${title} by function`, ownerBars(cells, DETAIL_ROWS)) :
			card(`${title} by the code that ${askerVerb(currentMetric())}`, askerBars(cells, DETAIL_ROWS)));
}

export function processesView() {
	const metrics = [...new Set([currentMetric(), ...data.metrics.filter(metric =>
		isAvailable(metric) && !isOfStart(metric) && !(filtersFiles() && metric.scope === 'no file'))])];
	const cells = selectCells({ anyTask: true }), sums = metrics.map(metric => sumByProcess(cells, metric));
	const rows = shownProcesses
		.filter(id => sums.some(sum => sum.value[id] || sum.more[id]) && matchesSearch(`${processName(id)}\n${data.processes[id].command}`))
		.map(id => ({ ...data.processes[id], id, regular: true, amounts: sums.map(sum => shareAt(sum, id)) }));
	/** @type {import('report/page/table.js').Column<Row>[]} */
	const identity = [
		{ name: 'pid', title: 'Pid', kind: 'text', key: row => row.pid || null, show: row => row.pid > 0 && String(row.pid) },
		{ name: 'parent', title: 'Parent', kind: 'text', least: true, key: row => row.parent < 0 ? null : row.parent,
		  show: row => parentName(row.id, processName) },
		{ name: 'command', title: 'Command', kind: 'name', minor: true, key: row => row.command || null,
		  show: row => el('span', { class: 'row', title: row.command }, el('span', { class: 'muted' }, row.command)) },
	];
	/** @type {typeof identity} */
	const columns = [
		{ name: 'name', title: 'Process', kind: 'text', key: row => row.name,
		  show: row => link({ process: row.id }, row.pid ? row.name : processName(row.id), row.command) },
		...comparing ? [] : identity,
		// The command takes the room of the later ones.
		...figureColumns(metrics, rows).map((column, i) => ({ ...column, least: column.least || i > 2 })),
	];
	const order = chosenOrder(columns, metrics[0].name);

	return [
		state.process >= 0 && processDetails(state.process),
		el('section', { id: 'processes', class: 'card' },
			el('div', { class: 'tools' },
				el('span', { class: 'muted' }, `${formatCount(rows.length)} process${rows.length === 1 ? '' : 'es'}`,
					filtersTasks() ? ', whichever process or thread is chosen.' : '. Pick one to filter every view.'),
				legend(useMetrics().map(metric => [metric.name, titleOf(metric.name)]))),
			rows.length ? table(columns, order, order.sort(rows), row => row.id === state.process, shownRows) : noRows()),
	];
}
