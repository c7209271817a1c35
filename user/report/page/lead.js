// SPDX-License-Identifier: GPL-2.0
// What the page opens with: how the target died, the findings, and the total in one sentence.
import { askerVerb } from 'report/page/bars.js';
import { comparing, data, findMetric, hasProcesses, isAvailable, isOfStart, isSplit, libraryOf, recording, sampled } from 'report/page/data.js';
import { el } from 'report/page/dom.js';
import {
	baseName, capitalized, fileName, formatAmount, formatBounds, formatCount, formatMainWait, formatSides, formatSum,
	formatValue, functionName, titleOf,
} from 'report/page/format.js';
import { crashTitle } from 'report/page/memory.js';
import { askerOf, zoomOn } from 'report/page/paths.js';
import { ranked, selectCells, sumByAsker, sumByFile, sumByOwner, sumOf, totalFor } from 'report/page/query.js';
import { NO_FILTERS, currentMetric, hasFilters, state } from 'report/page/state.js';
import { useMetrics, useSummary } from 'report/page/use.js';
import { figure, functionLink, link, unbroken } from 'report/page/widgets.js';

/**
 * @typedef {import('report/page/data.js').Metric} Metric
 * @typedef {import('report/page/query.js').CellList} CellList
 */

const LARGEST_ROWS = 3;

/** The metric that shows each kind of finding. @type {Record<string, string>} */
const FINDING_METRICS = {
	'unused': 'unused', 'thrashing': 'reloaded', 'leak': 'anon-resident', 'heap-growth': 'anon',
	'heap-leak': 'heap-live', 'heap-freed-late': 'heap-allocated', 'crash-after-failed-allocation': 'heap-live',
};

/** The changes of state that show a file's map, or a whole archive's. @param {number} file */
function mapOf(file) {
	return { view: 'files', ...isSplit(file) ? { file: -1, under: `${data.files[file].path}!/` } : { file, under: '' } };
}

/** The last to die, which is the target itself if that was killed. */
function deathItem() {
	const crash = data.crashes[data.crashes.length - 1], others = data.crashes.length - 1;

	return el('li', { class: 'death' },
		el('strong', {}, crashTitle(crash), crash.stack >= 0 && `, in ${functionName(askerOf(crash.stack))}`),
		el('p', {}, others > 0 && `${formatCount(others)} more died before it. `,
			state.view !== 'overview' && link({ view: 'overview' }, 'Show how it died →')));
}

/** @param {import('report/page/data.js').Data['findings'][number]} finding */
function findingItem({ kind, summary, advice, file, stack }) {
	return el('li', {}, el('strong', {}, file < 0 ? capitalized(summary) : summary), el('p', {}, `${capitalized(advice)}.`,
		file >= 0 && link({ ...NO_FILTERS, ...mapOf(file) }, 'Show the file →'),
		stack >= 0 && link({ ...NO_FILTERS, ...zoomOn(stack), metric: FINDING_METRICS[kind] ?? state.metric }, 'Show the stack →'),
		kind === 'thrashing' && data.pressure && state.view !== 'overview' && link({ view: 'overview' }, 'Show the pressure →')));
}

function findings() {
	const items = [...data.crashes.length ? [deathItem()] : [], ...data.findings.map(findingItem)];

	return items.length > 0 && el('div', { class: 'findings' },
		el('h3', {}, hasFilters() ? 'Findings in the whole recording, whatever the filters' : 'Findings'), el('ol', {}, ...items));
}

/** @param {CellList} cells @param {Metric} metric */
function sentence(cells, metric) {
	const total = totalFor(cells, metric), shown = formatAmount(total, metric.unit), bounds = formatBounds(total, metric.unit);
	const unusedMetric = metric.name === 'loaded' && total.value > 0 && useMetrics()[2];

	if (comparing)
		return `${titleOf(metric.name)}: ${shown} (${formatSides(total, metric.unit)})${bounds && `; the change ${bounds}`}`;
	if (!unusedMetric)
		return `${titleOf(metric.name)}: ${shown}${bounds && ` (${bounds})`}`;

	const unused = totalFor(cells, unusedMetric);
	const more = unused.more < Infinity ? `up to ${formatValue(unused.more, 'bytes')} more` : 'more';

	return `${shown} loaded. ${formatAmount(unused, 'bytes')} of it was never used${unused.more ? `, and ${more} may be unused` : ''}.`;
}

/** What the total leaves out: the pages that were there already, and the time. @param {CellList} cells */
function remarks(cells) {
	const [cached, evicted] = data.metrics.filter(isOfStart).filter(isAvailable).map(metric => totalFor(cells, metric));
	const wait = !data.filters.length && formatMainWait(recording);
	const main = hasProcesses && data.processes.find(({ pid }) => pid === recording.pid);

	return [
		cached?.value > 0 && `${formatAmount(cached, 'bytes')} was cached at the start${
			evicted.value ? `, and ${formatAmount(evicted, 'bytes')} of that was evicted` : ''}.`,
		wait && `${hasFilters() ? 'In the whole recording, the' : 'The'} main thread${
			main ? ` of ${main.name} (${main.pid})` : ''} waited for storage for ${wait}.`,
	].map(text => text && el('p', { class: 'remark' }, ...unbroken(text)));
}

/** The largest files, each with the code that asked for most of it. @param {CellList} cells @param {Metric} metric */
function largestFiles(cells, metric) {
	return ranked(sumByFile(cells, metric)).slice(0, LARGEST_ROWS).map(share => {
		const [asker] = ranked(sumByAsker(cells.filter(cell => data.cells.file[cell] === share.id), metric));

		return el('li', {},
			link({ view: 'files', file: share.id, under: '' }, fileName(share.id), data.files[share.id].path),
			figure(share, metric.unit),
			el('span', { class: 'muted' }, ...isOfStart(metric) ? [metric.name.replaceAll('-', ' ')] :
				[`${comparing ? formatAmount(asker, metric.unit) : formatSum(asker, metric.unit)} by `, functionLink(asker.id)]));
	});
}

/** @param {CellList} cells @param {Metric} metric */
function largestCode(cells, metric) {
	return ranked((sampled ? sumByOwner : sumByAsker)(cells, metric)).slice(0, LARGEST_ROWS).map(share =>
		el('li', {}, functionLink(share.id), figure(share, metric.unit), el('span', { class: 'muted' }, baseName(libraryOf(share.id)))));
}

/** It keeps to the metric that the page opened with, so that the totals under it do not move when one is clicked. */
export function lead() {
	const cells = selectCells(), metric = findMetric(data.metric) ?? currentMetric();
	const byCode = metric.scope === 'no file', atStart = findMetric('cached-at-start');
	// A service that is warm loads nothing.
	const listed = metric.name === 'loaded' && isAvailable(atStart) && !sumOf(cells, metric).value ? atStart : metric;

	return [
		findings(),
		el('div', { class: 'answer' }, el('h2', {}, ...unbroken(sentence(cells, metric))),
			metric.name === 'loaded' ? useSummary(cells, totalFor) : el('p', { class: 'muted' }, capitalized(metric.meaning)),
			...comparing ? [] : remarks(cells)),
		el('div', {}, byCode && el('h3', {}, sampled ? 'Innermost functions' : `Code that ${askerVerb(metric)}`),
			el('ol', { class: 'largest', 'aria-label': 'The largest parts' }, ...(byCode ? largestCode : largestFiles)(cells, listed))),
	];
}
