// SPDX-License-Identifier: GPL-2.0
// What stays above every view: the totals, what the recording lacks, and the filters.
import {
	comparing, data, hasFiles, hasProcesses, isAvailable, isOfStart, processOf, recording, shownProcesses, shownThreads,
	whyUnavailable,
} from 'report/page/data.js';
import { byId, el, fill } from 'report/page/dom.js';
import {
	UNCERTAIN_MARK, formatAmount, formatBounds, formatCount, formatDuration, formatPercent, formatRange, formatSides,
	hasOnePageSize, processName, threadName, titleOf,
} from 'report/page/format.js';
import { rootedIn } from 'report/page/paths.js';
import { selectCells, sumBy, sumOf, totalFor } from 'report/page/query.js';
import { currentMetric, filtersFiles, filtersTasks, filtersTime, fragmentFor, setState, state } from 'report/page/state.js';
import { LONGEST_LIST, twoWay, unbroken } from 'report/page/widgets.js';

/**
 * @typedef {import('report/page/data.js').Metric} Metric
 * @typedef {import('report/page/query.js').Amount} Amount
 */

const UNCERTAIN = `${UNCERTAIN_MARK} Uncertain`;

export function showSubject() {
	const commands = [...new Set(data.recordings.map(each => each.command))].join(' → ');

	document.title = `${commands} · pagetrail`;
	fill(byId('subject'),
		el('code', { title: commands }, commands),
		el('span', { class: 'muted' }, comparing ? data.recordings.map(each => each.label).join(' → ') :
			`Linux ${recording.kernel} · ${recording.machine} · ${formatDuration(recording.durationNs)}`));
}

/** Why a metric has no figure under the filters, or ''. @param {Metric} metric @param {Amount} amount */
function whyNoFigure(metric, amount) {
	if (!isAvailable(metric))
		return 'unavailable';
	if (state.file >= 0 && metric.scope === 'regular file' && data.files[state.file].kind !== 'file' && !amount.value)
		return 'not a regular file';
	if (isOfStart(metric) && !amount.value && (filtersTasks() || data.filters.some(({ option }) => option === '--process')))
		return 'belongs to no process';
	return filtersFiles() && metric.scope === 'no file' ? 'belongs to no file' : '';
}

/** @param {Metric} metric @param {import('report/page/query.js').CellList} cells */
function totalTile(metric, cells) {
	const amount = totalFor(cells, metric), missing = whyNoFigure(metric, amount);
	const notes = missing ? [missing] :
		[comparing && formatSides(amount, metric.unit), formatBounds(amount, metric.unit), metric.name === 'cpu' && recording.event];

	return el('button', {
		type: 'button', class: amount.value || amount.more ? 'total' : 'total muted', 'data-key': metric.name,
		disabled: !isAvailable(metric), 'aria-pressed': String(metric.name === state.metric),
		title: whyUnavailable(metric) || titleOf(metric.meaning), click: () => setState({ metric: metric.name }),
	}, el('span', {}, titleOf(metric.name)), el('strong', {}, missing ? 'n/a' : formatAmount(amount, metric.unit)),
	...notes.map(note => note && el('small', {}, ...unbroken(note))));
}

export function showTotals() {
	const cells = selectCells();

	fill(byId('totals'), ...data.metrics.map(metric => totalTile(metric, cells)));
}

/** @param {string} field */
function nameOfField(field) {
	return data.metrics.find(({ fields }) => fields.length === 1 && fields[0] === field)?.name ?? field.replaceAll('_', ' ');
}

/** One line for each reason, naming all its fields. @param {import('report/page/data.js').Caveat[]} caveats */
function caveatLines(caveats) {
	return [...new Set(caveats.map(caveat => caveat.reason))].map(reason =>
		`${caveats.filter(caveat => caveat.reason === reason).map(caveat => nameOfField(caveat.field)).join(', ')}: ${reason}`);
}

/** A recording of samples has no tiles for the page cache, and need not say why. @param {import('report/page/data.js').Caveat} caveat */
function isAboutThePage({ field }) {
	return hasFiles || !field.includes('_') || data.metrics.some(metric => metric.fields.includes(field));
}

/** The reasons for the marks that the recordings' own lines do not give. */
function otherUncertainties() {
	const given = data.recordings.flatMap(each => each.inexact.map(caveat => caveat.reason));
	const own = data.files[state.file]?.uncertain;

	return caveatLines([
		...data.metrics.filter(isAvailable).flatMap(({ name, uncertain }) => uncertain ? [{ field: name, reason: uncertain }] : []),
		...own ? [{ field: 'this file', reason: own.reason }] : [],
	].filter(caveat => !given.includes(caveat.reason)));
}

export function showCaveats() {
	const cells = selectCells(), metric = currentMetric();
	const truncated = sumOf(rootedIn(cells, 'truncated'), metric).value;
	/** @param {string} kind @param {import('report/page/dom.js').Child[]} text */
	const line = (kind, ...text) => el('p', { class: kind.replace(/^\W+/, '').toLowerCase() }, el('b', {}, kind), el('span', {}, ...text));

	fill(byId('caveats'),
		data.filters.length > 0 && line('Filtered', 'This page holds only ',
			el('code', {}, data.filters.map(({ option, text }) => `${option} ${text}`).join(' '))),
		...data.differences.map(text => line('Differs', text)),
		...data.recordings.flatMap((each, i) => {
			const side = comparing ? ['Before: ', 'After: '][i] : '';

			return [
				comparing && each.lastDeath && line('Died', side, each.lastDeath),
				...each.losses.map(text => line('Lost', side, text)),
				...caveatLines(each.inexact).map(text => line(UNCERTAIN, side, text)),
				...caveatLines(each.unavailable.filter(isAboutThePage)).map(text => line('Unavailable', side, text)),
			];
		}),
		...otherUncertainties().map(text => line(UNCERTAIN, text)),
		truncated > 0 && line('Truncated',
			`${formatPercent(truncated, sumOf(cells, metric).value)} of ${metric.name} has an incomplete stack${comparing ? ', in the two together' : ''}. `,
			el('a', { href: fragmentFor({ view: 'overview' }) }, 'See why')));
}

/** @param {string} kind @param {string} text @param {Partial<import('report/page/state.js').State>} removal */
function filterChip(kind, text, removal) {
	return el('button', { type: 'button', class: 'chip', 'data-key': kind, title: 'Remove this filter', click: () => setState(removal) },
		el('b', {}, kind), el('span', {}, text), '×');
}

/** The largest of too many, and the one that is chosen. @param {'process' | 'thread'} key @param {number[]} ids */
function largestTasks(key, ids) {
	const idOf = key === 'process' ? processOf : (/** @type {number} */ cell) => data.cells.thread[cell];
	const { value } = sumBy(selectCells({ anyTask: true }), currentMetric(), ids[ids.length - 1] + 1, idOf);

	return [...ids].sort((a, b) => value[b] - value[a]).filter((id, i) => i < LONGEST_LIST || id === state[key]);
}

/** @param {'process' | 'thread'} key @param {string} all @param {number[]} ids @param {(id: number) => string} nameOf */
function chooser(key, all, ids, nameOf) {
	const listed = ids.length > LONGEST_LIST ? largestTasks(key, ids) : ids;

	return el('select', { 'aria-label': titleOf(key), 'data-key': key, change: event => setState({ [key]: Number(event.target.value) }) },
		el('option', { value: -1 }, all), ...listed.map(id => el('option', { value: id, selected: id === state[key] }, nameOf(id))),
		listed.length < ids.length && el('option', { disabled: true }, `${formatCount(ids.length - listed.length)} smaller ones: see Overview`));
}

export function showFilters() {
	const threads = shownThreads.filter(id => state.process < 0 || data.threads[id].process === state.process);

	fill(byId('controls'),
		hasProcesses && chooser('process', 'All processes', shownProcesses, processName),
		shownThreads.length > 1 && chooser('thread', 'All threads', threads, threadName),
		hasOnePageSize && hasFiles && twoWay('pages', 'Bytes', 'Pages'));
	fill(byId('filters'),
		state.file >= 0 && filterChip('File', data.files[state.file].path, { file: -1 }),
		state.under && filterChip('Under', state.under, { under: '' }),
		state.process >= 0 && filterChip('Process', processName(state.process), { process: -1 }),
		state.thread >= 0 && filterChip('Thread', threadName(state.thread), { thread: -1 }),
		filtersTime() && filterChip('Time', formatRange(state.from, state.to), { from: 0, to: data.sliceCount }));
}
