// SPDX-License-Identifier: GPL-2.0
// Each stack that has a figure, spelled out, so that it can be read from either end.
import { data, isListed, isOfHeap, sampled } from 'report/page/data.js';
import { foldTree } from 'report/page/fold.js';

/**
 * @typedef {{up: ArrayLike<number>, function: ArrayLike<number>}} Tree like data.stacks
 *
 * @typedef {object} Paths A stack's functions are `frames[start[stack]]` onwards, outermost first.
 * @property {Uint32Array} frames
 * @property {Int32Array} start
 * @property {Int32Array} depth how many they are
 */

export const foldedTree = foldTree();

/** For each function, the one that it is shown as: [truncated] is one frame for all its reasons. */
const shownAs = mergeMarkers();
const isKernel = Uint8Array.from(data.functions, each => Number(each.kind === 'kernel'));
const inherited = inherit();
const owners = findOwners(sampled ? [] : isKernel);
const heapOwners = data.stacks.allocator ? findOwners(data.functions.map(each => each.standard ?? 0)) : owners;

/** @type {Map<string, Paths>} */
const spelledOut = new Map();

function mergeMarkers() {
	const markers = new Map();

	return Uint32Array.from(data.functions, ({ name, library }, id) => {
		if (library < 0 && !markers.has(name))
			markers.set(name, id);
		return library < 0 ? markers.get(name) : id;
	});
}

/** What each stack takes from its parent. */
function inherit() {
	const { up, function: functionOf } = data.stacks;
	const root = new Int32Array(up.length), userPart = new Int32Array(up.length);

	for (let stack = 0; stack < up.length; stack++) {
		const parent = stack - up[stack], id = functionOf[stack], isRoot = parent === stack;

		root[stack] = isRoot ? id : root[parent];
		userPart[stack] = !isRoot && isKernel[id] ? userPart[parent] : stack;
	}
	return { root, userPart };
}

/** For each stack, its innermost listed function, or -1. @param {ArrayLike<number>} passedOver by function, unless all are */
function findOwners(passedOver) {
	const { up, function: functionOf } = data.stacks;
	const listed = data.functions.map((_, id) => isListed(id)), owner = new Int32Array(up.length);

	for (let stack = 0; stack < up.length; stack++) {
		const id = functionOf[stack], above = up[stack] ? owner[stack - up[stack]] : -1;

		owner[stack] = listed[id] && (!passedOver[id] || above < 0 || passedOver[above]) ? shownAs[id] : above;
	}
	return owner;
}

/** @param {Tree} tree @param {boolean} withKernel @returns {Paths} */
function spellOut({ up, function: functionOf }, withKernel) {
	const depth = new Int32Array(up.length), start = new Int32Array(up.length).fill(-1);
	let size = 0;

	for (let stack = 0; stack < up.length; stack++)
		depth[stack] = up[stack] ? depth[stack - up[stack]] + Number(withKernel || !isKernel[functionOf[stack]]) : 1;
	for (const stack of data.cells.stack) {
		if (start[stack] < 0) {
			start[stack] = size;
			size += depth[stack];
		}
	}

	const frames = new Uint32Array(size);

	for (let stack = 0; stack < up.length; stack++) {
		if (start[stack] < 0)
			continue;
		for (let node = withKernel ? stack : userPartOf(stack), level = depth[stack]; level--; node -= up[node])
			frames[start[stack] + level] = shownAs[functionOf[node]];
	}
	return { frames, start, depth };
}

/** @param {{fold: boolean, kernel: boolean}} options */
export function pathsFor({ fold, kernel }) {
	const key = `${fold} ${kernel}`;
	const paths = spelledOut.get(key) ?? spellOut(fold ? foldedTree : data.stacks, kernel);

	spelledOut.set(key, paths);
	return paths;
}

/** The functions of a stack, outermost first. @param {number} stack or -1 @param {Tree} tree */
export function framesOf(stack, tree = data.stacks) {
	const frames = [];

	for (let up = 1; stack >= 0 && up; stack -= up) {
		frames.push(tree.function[stack]);
		up = tree.up[stack];
	}
	return frames.reverse();
}

/** The changes of state that zoom the flame graph on a stack. @param {number} stack */
export function zoomOn(stack) {
	const zoom = framesOf(stack, foldedTree).map(id => shownAs[id]).join('.');

	return { view: 'flame', invert: false, processes: false, threads: false, kernel: true, fold: true, zoom };
}

/** The stack without the kernel's frames. @param {number} stack */
export function userPartOf(stack) {
	return inherited.userPart[stack];
}

/**
 * For each stack, the function that is charged: its innermost, outside the kernel unless `sampled`,
 * and for the heap outside the standard libraries.
 * @param {import('report/page/data.js').Metric} metric
 */
export function ownersFor(metric) {
	return isOfHeap(metric) ? heapOwners : owners;
}

/** The code that asked, and not the C library that acted for it; with --dsos, a function that is listed. @param {number} stack */
export function askerOf(stack, ofHeap = false) {
	const asker = (ofHeap && data.stacks.allocator || data.stacks.asker)[stack];
	const id = asker < 0 ? data.stacks.function[stack] : asker;

	return isListed(id) || owners[stack] < 0 ? shownAs[id] : owners[stack];
}

/** The function that a cell's stack starts with, which keeps its own reason. @param {number} cell */
export function rootOf(cell) {
	return inherited.root[data.cells.stack[cell]];
}

/** @param {Uint32Array} cells @param {import('report/page/data.js').FunctionInfo['kind']} kind */
export function rootedIn(cells, kind) {
	return cells.filter(cell => data.functions[rootOf(cell)].kind === kind);
}

/** Whether the cell's stack has a wanted function. @param {number} cell @param {Paths} paths @param {Uint8Array} wanted by function */
export function passesThrough(cell, paths, wanted) {
	const stack = data.cells.stack[cell];

	for (let at = paths.start[stack], end = at + paths.depth[stack]; at < end; at++) {
		if (wanted[paths.frames[at]])
			return true;
	}
	return false;
}
