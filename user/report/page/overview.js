// SPDX-License-Identifier: GPL-2.0
// The overview: where the total went, how the recording was made, and how far to trust it.
import {
	askerBars, askerVerb, barList, causeBars, evictionCards, fileBars, metricHasFiles, ownerBars, processBars, truncationReasons,
} from 'report/page/bars.js';
import { comparing, data, hasProcesses, sampled } from 'report/page/data.js';
import { el } from 'report/page/dom.js';
import { baseName, formatCount, formatDuration, formatMainWait, formatPercent, formatSum, threadName, titleOf } from 'report/page/format.js';
import { crashCard, growthCard, pressureCard, regionsCard } from 'report/page/memory.js';
import { ownersFor, rootedIn } from 'report/page/paths.js';
import { ranked, selectCells, sumBy, sumOf } from 'report/page/query.js';
import { currentMetric, state } from 'report/page/state.js';
import { card, facts, link } from 'report/page/widgets.js';

/** @typedef {import('report/page/query.js').CellList} CellList */

const OVERVIEW_ROWS = 6;

/** @param {CellList} cells */
function stacksCard(cells) {
	const metric = currentMetric();
	const [complete, truncated, lost, none] = /** @type {const} */ (['user', 'truncated', 'lost', 'marker'])
		.map(kind => sumOf(rootedIn(cells, kind), metric));
	const expected = complete.value + truncated.value + lost.value;
	/** @param {import('report/page/query.js').Amount} amount */
	const shown = amount => amount.value > 0 && formatSum(amount, metric.unit);

	return expected > 0 && card(comparing ? 'Stacks, in the two together' : 'Stacks',
		el('p', { class: 'headline' }, el('strong', {}, formatPercent(complete.value, expected)), ' ',
			el('span', { class: 'muted' }, `complete, by ${metric.name}`)),
		facts([
			['Complete', shown(complete)],
			['None to take', none.value > 0 && `${shown(none)}, as during exec; left out of the share`],
			['[lost]', shown(lost)],
			['[truncated]', shown(truncated)],
		]),
		truncationReasons(cells));
}

/** @param {import('report/page/data.js').Recording} each @param {number} i */
function recordingCard(each, i) {
	/** @param {string} field @param {number} count */
	const faultCount = (field, count) => 'major_faults' in data.cells.values &&
		(each.unavailable.some(caveat => caveat.field === field) ? 'n/a' : formatCount(count));

	return card(comparing ? ['Before', 'After'][i] : 'Recording', facts([
		['File', each.label],
		['Command', el('code', {}, each.command)],
		['Process', each.pid > 0 && String(each.pid)],
		['Kernel', [each.kernel, each.machine].filter(Boolean).join(', ')],
		['Event', each.event],
		['Started', each.startMs > 0 && `${new Date(each.startMs).toISOString().slice(0, 19).replace('T', ' ')} UTC`],
		['Length', formatDuration(each.durationNs)],
		['Main thread waited', formatMainWait(each)],
		['Ended', each.endReason.replace(/[-_]/g, ' ')],
		['Exit status', each.exitCode?.toString()],
		['Other faults', faultCount('other_faults', each.otherFaults)],
		['Unresolved faults', faultCount('unresolved_faults', each.unresolvedFaults)],
		['Dropped events', each.losses.length ? 'see above' : 'none'],
		...each.conditions.map(({ name, value }) => /** @type {[string, string]} */ ([titleOf(name), value])),
		['Made by', `pagetrail ${data.version}`],
	]));
}

export function overviewView() {
	const cells = selectCells(), metric = currentMetric(), title = titleOf(state.metric);
	const owners = ownersFor(metric);
	/** @param {number} cell */
	const ownerLibrary = cell => data.functions[owners[data.cells.stack[cell]]].library;
	/**
	 * @param {string} noun @param {number} count @param {(cell: number) => number} idOf
	 * @param {(id: number) => import('report/page/dom.js').Child} nameOf
	 */
	const breakdown = (noun, count, idOf, nameOf) =>
		card(`${title} by ${noun}`, barList(ranked(sumBy(cells, metric, count, idOf)), nameOf, OVERVIEW_ROWS));
	const noLibrary = data.libraries.length;

	return [
		...data.crashes.map(crashCard),
		el('div', { class: 'columns' },
			pressureCard(),
			hasProcesses && card(`${title} by process`, processBars(cells, OVERVIEW_ROWS)),
			metricHasFiles() && card(`${title} by file`, fileBars(cells, OVERVIEW_ROWS)),
			!sampled && card(`${title} by the code that ${askerVerb(metric)}`, askerBars(cells, OVERVIEW_ROWS)),
			card(`${title} by function`, ownerBars(cells, OVERVIEW_ROWS)),
			breakdown('library', noLibrary + 1, cell => ownerLibrary(cell) < 0 ? noLibrary : ownerLibrary(cell),
				id => el('span', { title: data.libraries[id]?.path }, baseName(data.libraries[id]?.path ?? '[no library]'))),
			breakdown('thread', data.threads.length, cell => data.cells.thread[cell], id => link({ thread: id }, threadName(id))),
			metricHasFiles() && card(`${title} by cause`, causeBars(cells)),
			...evictionCards(OVERVIEW_ROWS),
			growthCard(),
			regionsCard(),
			stacksCard(cells),
			...data.recordings.map(recordingCard)),
	];
}
