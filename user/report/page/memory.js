// SPDX-License-Identifier: GPL-2.0
// The cards about the target's memory as a whole: how it grew, where, and how it ended.
import { data, framesOf, libraryOf } from 'report/page/data.js';
import { el } from 'report/page/dom.js';
import { baseName, formatDuration, formatSize } from 'report/page/format.js';
import { card, facts } from 'report/page/widgets.js';

const REGION_ROWS = 8;

/** @type {[import('report/page/data.js').MemoryKind, string][]} */
const MEMORY_KINDS = [['anon', 'Anonymous'], ['file', 'File'], ['shared', 'Shared'], ['addressSpace', 'Address space']];

/** These have the same numbers on x86 and ARM. @type {Record<number, string>} */
const SIGNALS = {
	3: 'SIGQUIT', 4: 'SIGILL', 5: 'SIGTRAP', 6: 'SIGABRT', 7: 'SIGBUS',
	8: 'SIGFPE', 9: 'SIGKILL', 11: 'SIGSEGV', 31: 'SIGSYS',
};

/** @param {number} signal */
export function signalName(signal) {
	return SIGNALS[signal] ?? `signal ${signal}`;
}

/** @param {import('report/page/data.js').Crash} crash */
export function crashCard({ signal, address, tid, pid, timeNs, stack, memory }) {
	const frames = framesOf(stack).reverse().map(id => el('li', {}, data.functions[id].name, ' ',
		el('span', { class: 'muted' }, data.functions[id].reason ?? baseName(libraryOf(id)))));

	return el('section', { class: 'card crash split' },
		el('div', {},
			el('h2', {}, `Crash: ${signalName(signal)} at ${address}`),
			el('p', { class: 'muted' }, `Thread ${tid} of process ${pid}, ${formatDuration(timeNs)} into the recording`),
			el('ol', { class: 'stack', start: 0 }, ...frames)),
		memory.addressSpace > 0 && el('div', {}, el('h2', {}, 'Its memory then'),
			facts(MEMORY_KINDS.map(([kind, name]) => [name, formatSize(memory[kind])]))));
}

/** @param {number} rate in bytes a second */
function formatRate(rate) {
	return rate ? `${rate > 0 ? '+' : '−'}${formatSize(Math.abs(rate))}/s` : 'steady';
}

/** @param {string[]} headings @param {string[][]} rows each a name, and then figures */
function smallTable(headings, rows) {
	/** @param {'th' | 'td'} tag @param {string[]} texts */
	const row = (tag, texts) => el('tr', {}, ...texts.map((text, i) => el(tag, { class: i > 0 && 'figure' }, text)));

	return el('table', { class: 'small' }, row('th', headings), ...rows.map(texts => row('td', texts)));
}

export function growthCard() {
	const { memory, growth } = data, last = memory.timeNs.length - 1;

	return last > 0 && card('Memory, over the whole recording', smallTable(['', 'Peak', 'Last', 'Trend'],
		MEMORY_KINDS.map(([kind, name]) => [name, formatSize(memory[kind].reduce((a, b) => Math.max(a, b))),
			formatSize(memory[kind][last]), formatRate(growth[kind])])));
}

export function regionsCard() {
	return data.regions.length > 0 && card('Mappings that grew fastest', smallTable(['', 'Size', 'RSS'],
		data.regions.slice(0, REGION_ROWS).map(({ name, pid, size, rss, sizeRate, rssRate }) => [`${name}\npid ${pid}`,
			`${formatSize(size)}\n${formatRate(sizeRate)}`, `${formatSize(rss)}\n${formatRate(rssRate)}`])));
}
