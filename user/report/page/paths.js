// SPDX-License-Identifier: GPL-2.0
// Each stack that has a figure, spelled out, so that it can be read from either end.
import { data, isListed, sampled } from 'report/page/data.js';

/** For each function, the one that it is shown as: [truncated] is one frame for all its reasons. */
export const shownAs = mergeMarkers();

function mergeMarkers() {
	const markers = new Map();

	return Uint32Array.from(data.functions, ({ name, library }, id) => {
		if (library < 0 && !markers.has(name))
			markers.set(name, id);
		return library < 0 ? markers.get(name) : id;
	});
}

/** What each stack inherits from its parent. */
function measureStacks() {
	const { up, function: functionOf } = data.stacks;
	const isKernel = Uint8Array.from(data.functions, each => Number(each.kind === 'kernel'));
	const listed = Uint8Array.from(data.functions, (_, id) => Number(isListed(id)));
	const [depth, userDepth, root, owner] = [0, 1, 2, 3].map(() => new Int32Array(up.length));

	for (let stack = 0; stack < up.length; stack++) {
		const parent = stack - up[stack], id = functionOf[stack], isRoot = parent === stack;
		const heir = isRoot ? -1 : owner[parent];

		depth[stack] = isRoot ? 1 : depth[parent] + 1;
		userDepth[stack] = !isRoot && isKernel[id] ? userDepth[parent] : depth[stack];
		root[stack] = isRoot ? id : root[parent];
		owner[stack] = listed[id] && (sampled || !isKernel[id] || heir < 0 || isKernel[heir]) ? shownAs[id] : heir;
	}
	return { depth, userDepth, root, owner };
}

function spellOutStacks() {
	const { up, function: functionOf } = data.stacks;
	const measures = measureStacks();
	const start = new Int32Array(up.length).fill(-1);
	let size = 0;

	for (const stack of data.cells.stack) {
		if (start[stack] < 0) {
			start[stack] = size;
			size += measures.depth[stack];
		}
	}

	const frames = new Uint32Array(size);

	for (let stack = 0; stack < up.length; stack++) {
		if (start[stack] < 0)
			continue;
		for (let node = stack, level = measures.depth[stack]; level--; node -= up[node])
			frames[start[stack] + level] = shownAs[functionOf[node]];
	}
	return { frames, start, ...measures };
}

/**
 * A stack's functions are `frames[start[stack]]` onwards, outermost first: `depth[stack]`
 * of them, or `userDepth[stack]` without the kernel's.
 */
export const paths = spellOutStacks();

/** The function that is charged for a cell: its innermost, outside the kernel unless `sampled`. @param {number} cell */
export function ownerOf(cell) {
	return paths.owner[data.cells.stack[cell]];
}

/** The function that a cell's stack starts with, which keeps its own reason. @param {number} cell */
export function rootOf(cell) {
	return paths.root[data.cells.stack[cell]];
}

/** @param {Uint32Array} cells @param {import('report/page/data.js').FunctionInfo['kind']} kind */
export function rootedIn(cells, kind) {
	return cells.filter(cell => data.functions[rootOf(cell)].kind === kind);
}

/**
 * The cells whose stacks have a wanted function.
 * @param {Uint32Array} cells @param {Int32Array} depths how far to look @param {Uint8Array} wanted by function
 */
export function passingThrough(cells, depths, wanted) {
	return cells.filter(cell => {
		const stack = data.cells.stack[cell];

		for (let at = paths.start[stack], end = at + depths[stack]; at < end; at++) {
			if (wanted[paths.frames[at]])
				return true;
		}
		return false;
	});
}
