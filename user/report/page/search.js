// SPDX-License-Identifier: GPL-2.0
// What the search box finds: any name, typed as this page or another report spells it.
import { data } from 'report/page/data.js';
import { briefNames, functionName } from 'report/page/format.js';
import { state } from 'report/page/state.js';

/** For each function, its spellings in lower case, one on each line. @type {string[] | undefined} */
let spellings;

/** The text to look for, or ''. The other reports join a kernel function and its mark with '_'. */
export function searchText() {
	return state.search.trim().toLowerCase().replace('_[k]', ' [k]');
}

/** @param {string} text */
export function matchesSearch(text) {
	return text.toLowerCase().includes(searchText());
}

/** For each function, whether it matches. */
export function matchingFunctions() {
	const wanted = searchText();

	if (!wanted)
		return new Uint8Array(data.functions.length).fill(1);
	spellings ??= data.functions.map((_, id) => briefNames(functionName(id)).slice(0, 2).join('\n').toLowerCase());
	return Uint8Array.from(spellings, text => Number(text.includes(wanted)));
}
