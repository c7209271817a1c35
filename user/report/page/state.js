// SPDX-License-Identifier: GPL-2.0
// Everything that the reader chose. The URL's fragment holds what differs from the defaults.
import { data, findMetric, isAvailable } from 'report/page/data.js';

const DEFAULTS = {
	view: 'flame',
	metric: data.metric,
	pages: false,
	theme: '',
	search: '',
	// The filters. Times are slices, and `to` is past the last.
	file: -1,
	under: '',
	thread: -1,
	from: 0,
	to: data.sliceCount,
	// The flame graph. `zoom` is the keys of the frames down to the widest.
	invert: false,
	threads: false,
	kernel: true,
	zoom: '',
	// The tables. `sort` is a column, with a leading '-' for the reverse of its usual order.
	flat: false,
	sort: '',
	function: -1,
};

/** @typedef {typeof DEFAULTS} State */

export const state = { ...DEFAULTS };
export const NO_FILTERS = { file: -1, under: '', thread: -1, from: 0, to: data.sliceCount };

/** @type {() => void} */
let onStateChange;

/** A fragment can be mistyped, or come from another recording's page. */
function dropImpossible() {
	const limits = {
		file: data.files.length, thread: data.threads.length, function: data.functions.length,
	};

	for (const key of /** @type {(keyof typeof limits)[]} */ (Object.keys(limits))) {
		if (state[key] >= limits[key])
			state[key] = -1;
	}
	if (state.from >= state.to || state.to > data.sliceCount)
		Object.assign(state, { from: DEFAULTS.from, to: DEFAULTS.to });
	if (!isAvailable(findMetric(state.metric)))
		state.metric = DEFAULTS.metric;
}

function readFragment() {
	const given = new URLSearchParams(location.hash.slice(1));

	for (const [key, fallback] of Object.entries(DEFAULTS)) {
		const text = given.get(key);
		let value = fallback;

		if (text !== null && typeof fallback === 'string')
			value = text;
		else if (text !== null && /^\d+$/.test(text))
			value = typeof fallback === 'boolean' ? text !== '0' : Number(text);
		Object.assign(state, { [key]: value });
	}
	dropImpossible();
	onStateChange();
}

/** The link to the present state with some changes. @param {Partial<State>} changes */
export function fragmentFor(changes) {
	const fragment = new URLSearchParams();

	for (const [key, value] of Object.entries({ ...state, ...changes })) {
		if (value !== DEFAULTS[/** @type {keyof State} */ (key)])
			fragment.set(key, String(typeof value === 'boolean' ? Number(value) : value));
	}
	return `#${fragment}`;
}

/** @param {Partial<State>} changes @param {'pushState' | 'replaceState'} [step] */
export function setState(changes, step = 'pushState') {
	history[step](null, '', fragmentFor(changes));
	readFragment();
}

/** Calls the listener now, and after each change. @param {() => void} listener */
export function watchState(listener) {
	onStateChange = listener;
	addEventListener('popstate', readFragment);
	readFragment();
}

export function currentMetric() {
	return findMetric(state.metric) ?? data.metrics[0];
}

/** @param {string} text */
export function matchesSearch(text) {
	return text.toLowerCase().includes(state.search.toLowerCase());
}
