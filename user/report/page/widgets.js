// SPDX-License-Identifier: GPL-2.0
// The pieces that several views share.
import { comparing, data, hasProcesses, libraryOf, shownProcesses } from 'report/page/data.js';
import { el } from 'report/page/dom.js';
import { baseName, fileName, formatAmount, formatBounds, formatCount, functionName, processName } from 'report/page/format.js';
import { fragmentFor, setState, state } from 'report/page/state.js';

/**
 * @typedef {import('report/page/dom.js').Child} Child
 * @typedef {import('report/page/query.js').Amount} Amount
 * @typedef {Partial<import('report/page/state.js').State>} Changes
 */

/** A build has thousands of processes, and drawing them all would slow every step. */
export const LONGEST_LIST = 300;

/** @param {string} title @param {Child[]} children */
export function card(title, ...children) {
	return el('section', { class: 'card', 'aria-label': title }, el('h2', {}, title), ...children);
}

/** @param {Child[]} text */
export function emptyNote(...text) {
	return el('p', { class: 'empty' }, ...text);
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

/** Plain text where there is nothing to choose. @param {number} id */
export function processLink(id) {
	return hasProcesses && shownProcesses.includes(id) ? link({ process: id }, processName(id), data.processes[id].command) : processName(id);
}

/** @template T @param {T[]} items @param {(item: T) => Child} show */
export function commaList(items, show) {
	return items.length > 0 && el('div', { class: 'sharers' }, ...items.slice(0, LONGEST_LIST).flatMap((item, i) => [i > 0 && ', ', show(item)]),
		items.length > LONGEST_LIST && ` and ${formatCount(items.length - LONGEST_LIST)} more`);
}

/** @param {'invert' | 'processes' | 'threads' | 'kernel' | 'fold'} key @param {string} label @param {string} title */
export function checkbox(key, label, title) {
	return el('label', { class: 'check', title, 'data-toggles': key },
		el('input', {
			type: 'checkbox', checked: state[key], 'data-key': key,
			change: () => setState({ [key]: !state[key] }),
		}), label);
}

/** Two buttons, of which one is pressed. @param {'pages' | 'flat'} key @param {string} off @param {string} on */
export function twoWay(key, off, on) {
	return el('div', { class: 'two-way', role: 'group', 'data-toggles': key }, ...[off, on].map((label, i) => el('button', {
		type: 'button', 'aria-pressed': String(state[key] === !!i), 'data-key': label,
		click: () => setState({ [key]: !!i }),
	}, label)));
}

/** @param {[string, Child][]} pairs those with no value are left out */
export function facts(pairs) {
	return el('dl', { class: 'facts' }, ...pairs.filter(([, value]) => value)
		.flatMap(([name, value]) => [el('dt', {}, name), el('dd', {}, value)]));
}

/** Innermost first. @param {number[]} frames functions, outermost first @param {number} marked one of them */
export function stackList(frames, marked) {
	return el('ol', { class: 'stack', start: 0 }, ...[...frames].reverse().map(id => el('li', {},
		el(id === marked ? 'strong' : 'span', {}, functionName(id)), ' ',
		el('span', { class: 'muted' }, data.functions[id].reason ??
			(data.functions[id].kind === 'user' && !data.functions[id].unnamed && baseName(libraryOf(id)))))));
}

/** @param {[string, Child][]} items a swatch's class, and what it stands for */
export function legend(items) {
	return el('div', { class: 'legend' }, ...items.map(([kind, label]) =>
		el('span', {}, el('i', { class: `swatch ${kind}` }), label)));
}

/** A figure, and under it how far the true one may be from it. @param {Amount} amount @param {import('report/page/data.js').Unit} unit */
export function figure(amount, unit) {
	const bounds = formatBounds(amount, unit);

	return el('span', { class: 'figure' }, formatAmount(amount, unit), bounds && el('small', {}, ` ${bounds}`));
}

/** Text whose lines do not break between a figure and its unit. @param {string} text */
export function unbroken(text) {
	return text.split(/(\S*\d (?:[KMGTPE]iB|B|pages?|[mµ]?s)\b)/).map((part, i) => i % 2 ? el('data', {}, part) : part);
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
