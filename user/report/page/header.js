// SPDX-License-Identifier: GPL-2.0
// What stays above every view: the totals, what the recording lacks, and the filters.
import { caveatOf, comparing, data, findMetric, isAvailable, recording } from 'report/page/data.js';
import { byId, el, fill } from 'report/page/dom.js';
import { formatAmount, formatDuration, formatPercent, formatRange, formatSides, hasOnePageSize, threadName, titleOf } from 'report/page/format.js';
import { rootedIn } from 'report/page/paths.js';
import { selectCells, sumOf } from 'report/page/query.js';
import { currentMetric, fragmentFor, setState, state } from 'report/page/state.js';
import { twoWay } from 'report/page/widgets.js';

/** The metrics that are a part of `loaded`. */
const PARTS_OF_LOADED = ['evicted', 'resident', 'reloaded', 'used', 'maybe-used', 'unused'];

export function showSubject() {
	const commands = [...new Set(data.recordings.map(each => each.command))].join(' → ');

	document.title = `${commands} · pagetrail`;
	fill(byId('subject'),
		el('code', { title: commands }, commands),
		el('span', { class: 'muted' }, comparing ? data.recordings.map(each => each.label).join(' → ') :
			`Linux ${recording.kernel} · ${recording.machine} · ${formatDuration(recording.durationNs)}`));
}

/** @param {import('report/page/data.js').Metric} metric @param {import('report/page/query.js').CellList} cells */
function totalTile(metric, cells) {
	const loaded = findMetric('loaded');
	const inexact = caveatOf(metric, 'inexact');
	const amount = sumOf(cells, metric);
	let figure = formatAmount(amount, metric.unit), note = '', title = titleOf(metric.meaning);

	if (!isAvailable(metric)) {
		[figure, note, title] = ['n/a', 'unavailable', caveatOf(metric, 'unavailable')];
	} else if (state.file >= 0 && metric.scope === 'regular file' && data.files[state.file].kind !== 'file' &&
		   !amount.value) {
		[figure, note] = ['n/a', 'not a regular file'];
	} else if ((state.file >= 0 || state.under) && metric.scope === 'no file') {
		[figure, note] = ['n/a', 'belongs to no file'];
	} else if (comparing) {
		note = formatSides(amount, metric.unit);
	} else if (metric.name === 'already-cached') {
		const maybe = sumOf(cells, { ...metric, name: 'maybe-already-cached', fields: ['maybe_already_cached_bytes'] });

		note = maybe.value ? `maybe ${formatAmount(maybe, 'bytes')} more` : 'a lower bound';
	} else if (inexact) {
		note = 'inexact';
	} else if (loaded && PARTS_OF_LOADED.includes(metric.name)) {
		note = `${formatPercent(amount.value, sumOf(cells, loaded).value)} of loaded`;
	} else {
		note = { loaded: 'into the cache', faults: 'major and minor', wait: 'in faults', cpu: recording.event }[metric.name] ?? '';
	}
	return el('button', {
		type: 'button', class: 'total', 'data-key': metric.name, disabled: !isAvailable(metric),
		'aria-pressed': String(metric.name === state.metric), title: inexact ? `${title}. Inexact: ${inexact}` : title,
		click: () => setState({ metric: metric.name, sort: '' }),
	}, el('span', {}, titleOf(metric.name)), el('strong', {}, figure), el('small', {}, note));
}

export function showTotals() {
	const cells = selectCells();

	fill(byId('totals'), ...data.metrics.map(metric => totalTile(metric, cells)));
}

/** One line for each reason, naming all its fields. @param {import('report/page/data.js').Caveat[]} caveats */
function caveatLines(caveats) {
	return [...new Set(caveats.map(caveat => caveat.reason))].map(reason =>
		`${caveats.filter(caveat => caveat.reason === reason).map(caveat => caveat.field).join(', ')}: ${reason}`);
}

export function showCaveats() {
	const cells = selectCells(), metric = currentMetric();
	const truncated = sumOf(rootedIn(cells, 'truncated'), metric).value;
	/** @param {string} kind @param {import('report/page/dom.js').Child[]} text */
	const line = (kind, ...text) => el('p', { class: kind.toLowerCase() }, el('b', {}, kind), el('span', {}, ...text));

	fill(byId('caveats'),
		data.filters.length > 0 && line('Filtered', 'This page holds only ',
			el('code', {}, data.filters.map(({ option, text }) => `${option} ${text}`).join(' '))),
		...data.recordings.flatMap((each, i) => {
			const side = comparing ? ['Before: ', 'After: '][i] : '';

			return [
				...each.losses.map(text => line('Lost', side, text)),
				...caveatLines(each.inexact).map(text => line('Inexact', side, text)),
				...caveatLines(each.unavailable).map(text => line('Unavailable', side, text)),
			];
		}),
		truncated > 0 && line('Truncated',
			`${formatPercent(truncated, sumOf(cells, metric).value)} of ${metric.name} has an incomplete stack${comparing ? ', in the two together' : ''}. `,
			el('a', { href: fragmentFor({ view: 'overview' }) }, 'See why')));
}

/** @param {string} kind @param {string} text @param {Partial<import('report/page/state.js').State>} removal */
function filterChip(kind, text, removal) {
	return el('button', { type: 'button', class: 'chip', title: 'Remove this filter', click: () => setState(removal) },
		el('b', {}, kind), el('span', {}, text), '×');
}

export function showFilters() {
	fill(byId('controls'),
		data.threads.length > 1 && el('select', {
			'aria-label': 'Thread', 'data-key': 'thread',
			change: event => setState({ thread: Number(event.target.value) }),
		}, el('option', { value: -1 }, 'All threads'), ...data.threads.map((_, id) =>
			el('option', { value: id, selected: id === state.thread }, threadName(id)))),
		hasOnePageSize && twoWay('pages', 'Bytes', 'Pages'));
	fill(byId('filters'),
		state.file >= 0 && filterChip('File', data.files[state.file].path, { file: -1 }),
		state.under && filterChip('Under', state.under, { under: '' }),
		state.thread >= 0 && filterChip('Thread', threadName(state.thread), { thread: -1 }),
		state.to - state.from < data.sliceCount &&
			filterChip('Time', formatRange(state.from, state.to), { from: 0, to: data.sliceCount }));
}
