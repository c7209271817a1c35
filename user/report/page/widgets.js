// SPDX-License-Identifier: GPL-2.0
// The pieces that several views share.
import { comparing, data, findMetric, isAvailable } from 'report/page/data.js';
import { el } from 'report/page/dom.js';
import { counted, fileName, formatAmount, formatPercent, formatValue, functionName, titleOf } from 'report/page/format.js';
import { rootOf, rootedIn } from 'report/page/paths.js';
import { ranked, selectedFiles, sumBy, sumByFile, sumByOwner } from 'report/page/query.js';
import { currentMetric, fragmentFor, setState, state } from 'report/page/state.js';

/**
 * @typedef {import('report/page/dom.js').Child} Child
 * @typedef {import('report/page/query.js').Amount} Amount
 * @typedef {import('report/page/query.js').Share} Share
 * @typedef {Partial<import('report/page/state.js').State>} Changes
 */

/** @param {string} title @param {Child[]} children */
export function card(title, ...children) {
	return el('section', { class: 'card', 'aria-label': title }, el('h2', {}, title), ...children);
}

/** @param {string} text */
export function emptyNote(text) {
	return el('p', { class: 'empty' }, text);
}

/** @param {Changes} changes @param {Child} label @param {string} [title] */
export function link(changes, label, title) {
	return el('a', { href: fragmentFor(changes), title, 'data-key': JSON.stringify(changes) }, label);
}

/** @param {number} id */
export function fileLink(id) {
	return link({ file: id, under: '' }, fileName(id), data.files[id].path);
}

/** @param {number} id */
export function functionLink(id) {
	return link({ view: 'functions', function: id }, functionName(id), functionName(id));
}

/** @param {'invert' | 'threads' | 'kernel'} key @param {string} label @param {string} title */
export function checkbox(key, label, title) {
	return el('label', { class: 'check', title },
		el('input', {
			type: 'checkbox', checked: state[key], 'data-key': key,
			change: () => setState({ [key]: !state[key], zoom: '' }),
		}), label);
}

/** Two buttons, of which one is pressed. @param {'pages' | 'flat'} key @param {string} off @param {string} on */
export function twoWay(key, off, on) {
	return el('div', { class: 'two-way', role: 'group' }, ...[off, on].map((label, i) => el('button', {
		type: 'button', 'aria-pressed': String(state[key] === !!i), 'data-key': label,
		click: () => setState({ [key]: !!i }),
	}, label)));
}

/** @param {[string, Child][]} pairs those with no value are left out */
export function facts(pairs) {
	return el('dl', { class: 'facts' }, ...pairs.filter(([, value]) => value)
		.flatMap(([name, value]) => [el('dt', {}, name), el('dd', {}, value)]));
}

/** @param {[string, Child][]} entries a swatch's class, and what it stands for */
export function legend(entries) {
	return el('div', { class: 'legend' }, ...entries.map(([kind, label]) =>
		el('span', {}, el('i', { class: `swatch ${kind}` }), label)));
}

/** What a bar's length shows. @param {Amount} amount */
export function magnitude(amount) {
	return comparing ? Math.abs(amount.change) : amount.value;
}

/** @param {Amount} amount @param {number} most */
export function meter(amount, most) {
	const kind = comparing ? (amount.change > 0 ? 'grew' : 'shrank') : '';

	return el('span', { class: 'meter' },
		magnitude(amount) > 0 && el('i', { class: kind, style: `width: ${100 * magnitude(amount) / most}%` }));
}

/**
 * The first few shares as bars, and one line for the rest, which opens more.
 * @param {Share[]} shares @param {(id: number) => Child} nameOf
 * @param {number} limit @param {import('report/page/data.js').Unit} [unit] @returns {HTMLElement}
 */
export function barList(shares, nameOf, limit, unit = currentMetric().unit) {
	const rest = shares.slice(limit);
	const restAmount = { value: 0, change: 0 };

	if (!shares.length)
		return emptyNote('None');
	for (const share of rest) {
		restAmount.value += share.value;
		restAmount.change += share.change;
	}

	const list = el('ul', { class: 'bars' },
		...shares.slice(0, limit).map(share => el('li', {},
			el('span', { class: 'name' }, nameOf(share.id)),
			el('span', { class: 'figure' }, formatAmount(share, unit)),
			meter(share, magnitude(shares[0])))),
		rest.length > 0 && el('li', { class: 'muted' },
			el('button', { type: 'button', class: 'name', click: showMore }, counted(rest.length, 'other')),
			el('span', { class: 'figure' }, formatAmount(restAmount, unit))));

	function showMore() {
		const longer = barList(shares, nameOf, 4 * limit, unit);

		list.replaceWith(longer);
		longer.children[limit].querySelector('a')?.focus();
	}

	return list;
}

export function metricHasFiles() {
	return currentMetric().scope !== 'no file';
}

/** @param {import('report/page/query.js').CellList} cells @param {number} limit */
export function fileBars(cells, limit) {
	return barList(ranked(sumByFile(cells, currentMetric())), fileLink, limit);
}

/** @param {import('report/page/query.js').CellList} cells @param {number} limit */
export function ownerBars(cells, limit) {
	return barList(ranked(sumByOwner(cells, currentMetric())), functionLink, limit);
}

/** @param {import('report/page/query.js').CellList} cells */
export function causeBars(cells) {
	return barList(ranked(sumBy(cells, currentMetric(), data.causes.length, cell => data.cells.cause[cell])),
		id => titleOf(data.causes[id]), data.causes.length);
}

/** Evictions have a file, but no thread or time to be filtered by. @param {number} limit */
export function evictionBars(limit) {
	const files = selectedFiles();
	/** @type {Map<string, number>} */
	const bytesByCause = new Map();

	for (const { file, cause, task, pid, bytes } of data.evictions) {
		const label = titleOf(data.causes[cause]) + (task ? `, by ${task} (${pid})` : '');

		if (files[file])
			bytesByCause.set(label, (bytesByCause.get(label) ?? 0) + bytes);
	}

	const labels = [...bytesByCause.keys()];
	const shares = [...bytesByCause.values()].map((value, id) => ({ id, value, change: 0 }));

	return shares.length > 0 && barList(shares.sort((a, b) => b.value - a.value), id => labels[id], limit, 'bytes');
}

/** Why the walks of these cells' stacks stopped early. @param {import('report/page/query.js').CellList} cells */
export function truncationReasons(cells) {
	const metric = currentMetric();
	const reasons = ranked(sumBy(rootedIn(cells, 'truncated'), metric, data.functions.length, rootOf));

	return reasons.length > 0 && el('ul', { class: 'reasons' }, ...reasons.map(share => el('li', {},
		el('strong', {}, formatAmount(share, metric.unit)), ' ', data.functions[share.id].reason ?? 'no reason was recorded')));
}

/** The metrics that divide `loaded` by use; none if the recording cannot tell. */
export function useMetrics() {
	const metrics = ['used', 'maybe-used', 'unused'].map(findMetric).filter(isAvailable);

	return metrics.length === 3 && !comparing ? metrics : [];
}

/** @param {number[]} parts the bytes of each of useMetrics() */
export function useBar(parts) {
	const whole = parts.reduce((sum, part) => sum + part, 0);
	const names = useMetrics().map(metric => metric.name);
	const label = parts.map((part, i) =>
		`${titleOf(names[i])}: ${formatValue(part, 'bytes')} (${formatPercent(part, whole)})`).join('\n');

	return el('span', { class: 'use-bar', role: 'img', 'aria-label': label, title: label },
		...parts.map((part, i) => part > 0 && el('i', { class: names[i], style: `flex: ${part / whole}` })));
}
