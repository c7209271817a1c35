// SPDX-License-Identifier: GPL-2.0
// The call tree with each run of unnamed frames, and the frames that start a program or a
// thread, folded into one frame. Such a frame is a function that is added to data.functions.
import { data, libraryOf } from 'report/page/data.js';
import { baseName } from 'report/page/format.js';

/** @param {string} name @param {number} library */
function addFunction(name, library) {
	return data.functions.push({ name, library, kind: 'folded' }) - 1;
}

/** @returns {import('report/page/paths.js').Tree} with the same ids for stacks */
export function foldTree() {
	const original = data.stacks, count = original.up.length;
	const up = Int32Array.from(original.up), functionOf = Int32Array.from(original.function);
	const isUnnamed = data.functions.map(each => !!each.unnamed);
	const isStarter = data.functions.map(each => !!each.startup);
	/** Whether the stack has nothing but unnamed and starting frames. */
	const isPlain = new Uint8Array(count);
	const startUp = addFunction('[start-up]', -1);
	/** @type {number[]} */
	const runOf = [];

	for (let stack = 0; stack < count; stack++) {
		const parent = stack - original.up[stack], id = original.function[stack];
		const { library } = data.functions[id], above = original.function[parent];
		const continues = isUnnamed[id] && data.functions[above].library === library;

		isPlain[stack] = Number((isUnnamed[id] || isStarter[id]) && (parent === stack || !!isPlain[parent]));
		if (parent === stack)
			continue;
		if (isPlain[stack] && (isStarter[id] || (continues && (isStarter[above] || functionOf[parent] === startUp)))) {
			[up[stack], functionOf[stack]] = [0, startUp];
		} else if (continues && isUnnamed[above]) {
			up[stack] = up[parent] && up[stack] + up[parent];
			functionOf[stack] = runOf[library] ??= addFunction(`${baseName(libraryOf(id))}+…`, library);
		}
	}
	return { up, function: functionOf };
}
