// SPDX-License-Identifier: GPL-2.0
// The flame graph's tree. A frame is a run of one shared list of cells, and sorts that run
// into children only when asked, so the work follows what is wide enough to be seen.
import { data, processOf } from 'report/page/data.js';
import { functionName, processName, threadName } from 'report/page/format.js';
import { pathsFor } from 'report/page/paths.js';
import { sumOf, totalFor, weightsOf } from 'report/page/query.js';
import { currentMetric, state } from 'report/page/state.js';

/**
 * @typedef {Place & import('report/page/query.js').Amount} Frame
 *
 * @typedef {object} Place
 * @property {number} key a function; or, counting on from the last of those, a thread and then a process; -1 for the root
 * @property {Frame | null} parent
 * @property {number} level 0 for the root
 * @property {import('report/page/query.js').CellList} cells
 * @property {Frame[]} [children]
 */

/** The keys of the first thread and of the first process. */
export const THREAD_KEYS = data.functions.length, PROCESS_KEYS = THREAD_KEYS + data.threads.length;

/** @param {Frame} frame */
export function isFunction(frame) {
	return frame.key >= 0 && frame.key < THREAD_KEYS;
}

/** @param {Frame} frame */
export function frameName(frame) {
	if (frame.key < 0)
		return 'all';
	if (frame.key >= PROCESS_KEYS)
		return processName(frame.key - PROCESS_KEYS);
	return isFunction(frame) ? functionName(frame.key) : threadName(frame.key - THREAD_KEYS);
}

/** From the root down to the frame itself. @param {Frame} frame @returns {Frame[]} */
export function lineage(frame) {
	const frames = [];

	for (let each = /** @type {Frame | null} */ (frame); each; each = each.parent)
		frames.push(each);
	return frames.reverse();
}

/** What state.zoom holds for a frame. @param {Frame} frame */
export function zoomFor(frame) {
	return lineage(frame).slice(1).map(each => each.key).join('.');
}

export class CallTree {
	/** @param {import('report/page/query.js').CellList} selected */
	constructor(selected) {
		const weights = weightsOf(currentMetric());

		this.metric = currentMetric();
		this.paths = pathsFor(state);
		this.invert = state.invert;
		this.processes = state.processes;
		this.threads = state.threads;
		// A cell that only may have a figure takes no room, but counts in the bounds of the frames above it.
		const cells = selected.filter(cell => weights.value[cell] || weights.more[cell] || weights.less[cell]);

		/** @type {Frame} */
		this.root = { key: -1, parent: null, level: 0, cells, ...totalFor(cells, this.metric) };
	}

	/** @param {number} key @param {Frame} parent @param {Uint32Array} cells @returns {Frame} */
	makeFrame(key, parent, cells) {
		return { key, parent, level: parent.level + 1, cells, ...sumOf(cells, this.metric) };
	}

	/** The key of a cell's frame below `level`, or -1 if it ends there. @param {number} cell @param {number} level */
	keyBelow(cell, level) {
		const { paths } = this, stack = data.cells.stack[cell], depth = paths.depth[stack];

		if (this.processes && level-- === 0)
			return PROCESS_KEYS + processOf(cell);
		if (this.threads && level-- === 0)
			return THREAD_KEYS + data.cells.thread[cell];
		if (level >= depth)
			return -1;
		return paths.frames[paths.start[stack] + (this.invert ? depth - 1 - level : level)];
	}

	/** The widest first. @param {Frame} frame */
	childrenOf(frame) {
		if (frame.children)
			return frame.children;

		/** @type {Map<number, number[]>} */
		const groups = new Map();
		let at = 0, lastKey = NaN, group = /** @type {number[]} */ ([]);

		for (let i = 0; i < frame.cells.length; i++) {
			const key = this.keyBelow(frame.cells[i], frame.level);

			if (key !== lastKey) {
				group = groups.get(key) ?? [];
				groups.set(key, group);
				lastKey = key;
			}
			group.push(frame.cells[i]);
		}
		frame.children = [];
		for (const [key, cells] of groups) {
			frame.cells.set(cells, at);
			if (key >= 0)
				frame.children.push(this.makeFrame(key, frame, frame.cells.subarray(at, at + cells.length)));
			at += cells.length;
		}
		return frame.children.sort((a, b) => b.value - a.value || a.key - b.key);
	}

	/** The frame that `zoom` names, or as far towards it as the tree goes. @param {string} zoom */
	find(zoom) {
		let frame = this.root;

		for (const key of zoom.split('.')) {
			const child = this.childrenOf(frame).find(each => String(each.key) === key);

			if (!child?.value)
				break;
			frame = child;
		}
		return frame;
	}
}
