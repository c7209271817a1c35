// SPDX-License-Identifier: GPL-2.0
// The cards about the target's memory as a whole: how it grew, where, and how it ended.
import { data, hasProcesses } from 'report/page/data.js';
import { el } from 'report/page/dom.js';
import { formatDuration, formatSize } from 'report/page/format.js';
import { askerOf, framesOf } from 'report/page/paths.js';
import { card, facts, stackList } from 'report/page/widgets.js';

const REGION_ROWS = 8;

/** @type {[import('report/page/data.js').MemoryKind, string][]} */
const MEMORY_KINDS = [['anon', 'Anonymous'], ['file', 'File'], ['shared', 'Shared'], ['addressSpace', 'Address space']];

/** @param {import('report/page/data.js').Crash} crash */
export function crashTitle({ how, pid }) {
	const named = hasProcesses ? data.processes.filter(each => each.pid === pid) : [];

	// A pid may have been used twice.
	return `Process ${pid}${named.length === 1 ? ` (${named[0].name})` : ''} died: ${how}`;
}

/** @param {import('report/page/data.js').Crash} crash */
export function crashCard(crash) {
	const { tid, timeNs, stack, memory } = crash;

	return el('section', { class: 'card crash split' },
		el('div', {},
			el('h2', {}, crashTitle(crash)),
			el('p', { class: 'muted' }, `${formatDuration(timeNs)} into the recording`, stack >= 0 ? `, in thread ${tid}` : ', with no stack'),
			stack >= 0 && stackList(framesOf(stack), askerOf(stack))),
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

export function pressureCard() {
	if (!data.pressure)
		return false;

	const { timeNs, room, cgroup, limit, usage, someStallNs, fullStallNs, consumers } = data.pressure;

	return card('Memory pressure, over the whole recording',
		facts([
			['At its worst', `after ${formatDuration(timeNs)}`],
			['Room for files', formatSize(room)],
			['Cgroup', limit ? cgroup : 'no limit applies'],
			['Its use', limit > 0 && `${formatSize(usage)} of ${formatSize(limit)}`],
			['Some tasks stalled', someStallNs !== undefined && formatDuration(someStallNs)],
			['All tasks stalled', fullStallNs !== undefined && formatDuration(fullStallNs)],
		]),
		consumers.length > 0 && smallTable(['', 'Holds', 'Grew by', 'Read, wrote'],
			consumers.map(({ name, pid, held, grown, loaded }) => [`${name} (${pid})`, ...[held, grown, loaded].map(formatSize)])));
}

export function regionsCard() {
	return data.regions.length > 0 && card('Mappings that grew fastest, over the whole recording', smallTable(['', 'Size', 'RSS'],
		data.regions.slice(0, REGION_ROWS).map(({ name, pid, size, rss, sizeRate, rssRate }) => [`${name}\npid ${pid}`,
			`${formatSize(size)}\n${formatRate(sizeRate)}`, `${formatSize(rss)}\n${formatRate(rssRate)}`])));
}
