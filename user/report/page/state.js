// SPDX-License-Identifier: GPL-2.0
// Everything that the reader chose. The URL's fragment holds what differs from the defaults,
// and each step is one entry in the browser's history.
import { data, findMetric, hasProcesses, isAvailable, viewNames } from 'report/page/data.js';

const DEFAULTS = {
	view: 'flame',
	metric: data.metric,
	pages: false,
	theme: '',
	search: '',
	// The filters. Times are slices, and `to` is past the last.
	file: -1,
	under: '',
	process: -1,
	thread: -1,
	from: 0,
	to: data.sliceCount,
	// The flame graph. `zoom` is the keys of the frames down to the widest.
	invert: false,
	processes: hasProcesses,
	threads: false,
	kernel: true,
	fold: true,
	zoom: '',
	// The tables. `sort` is a column, with a leading '-' for the reverse of its usual order.
	flat: false,
	sort: '',
	function: -1,
	// The folders that the reader opened and closed, one on each line.
	opened: '',
	closed: '',
	// A file's map: the pages shown, where an `end` of 0 leaves it to the map, and the chosen range.
	start: 0,
	end: 0,
	range: '',
};

/** @typedef {typeof DEFAULTS} State */

/**
 * A change of one of the first keys gives the second ones another meaning, so they are reset.
 * @type {[(keyof State)[], (keyof State)[]][]}
 */
const RESETS = [
	[['view'], ['search', 'sort']],
	[['metric'], ['sort']],
	[['process'], ['thread']],
	[['invert', 'processes', 'threads', 'kernel', 'fold'], ['zoom']],
	[['file', 'under'], ['start', 'end', 'range']],
];

export const state = { ...DEFAULTS };
export const NO_FILTERS = { file: -1, under: '', process: -1, thread: -1, from: 0, to: data.sliceCount };

/** @type {(before: State, isNewStep: boolean) => void} */
let onStateChange;
let openStep = '', chosenTheme = '';

/** A fragment can be mistyped, or come from another recording's page. */
function dropImpossible() {
	const limits = {
		file: data.files.length, process: data.processes.length, thread: data.threads.length, function: data.functions.length,
	};

	for (const key of /** @type {(keyof typeof limits)[]} */ (Object.keys(limits))) {
		if (state[key] >= limits[key])
			state[key] = -1;
	}
	if (state.from >= state.to || state.to > data.sliceCount)
		Object.assign(state, { from: DEFAULTS.from, to: DEFAULTS.to });
	if (!isAvailable(findMetric(state.metric)))
		state.metric = DEFAULTS.metric;
	state.processes &&= hasProcesses;
	if (!viewNames.includes(state.view))
		state.view = DEFAULTS.view;
}

/** @param {boolean} isNewStep */
function readFragment(isNewStep) {
	const given = new URLSearchParams(location.hash.slice(1)), before = { ...state };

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
	if (chosenTheme && state.theme !== chosenTheme) {
		state.theme = chosenTheme;
		history.replaceState(null, '', fragmentFor({}));
	}
	onStateChange(before, isNewStep);
}

/** The link to the present state with some changes. @param {Partial<State>} changes */
export function fragmentFor(changes) {
	const resets = RESETS.flatMap(([causes, keys]) =>
		causes.some(key => key in changes && changes[key] !== state[key]) ? keys.map(key => [key, DEFAULTS[key]]) : []);
	const fragment = new URLSearchParams();

	for (const [key, value] of Object.entries({ ...state, ...Object.fromEntries(resets), ...changes })) {
		if (value !== DEFAULTS[/** @type {keyof State} */ (key)])
			fragment.set(key, String(typeof value === 'boolean' ? Number(value) : value));
	}
	return `#${fragment}`;
}

/**
 * @param {string} fragment from fragmentFor()
 * @param {string} [step] changes that follow each other under one name, as in typing, are one step
 */
export function goTo(fragment, step = '') {
	if (fragment === fragmentFor({}))
		return;
	history[step && step === openStep ? 'replaceState' : 'pushState'](null, '', fragment);
	openStep = step;
	readFragment(true);
}

export function endStep() {
	openStep = '';
}

/** @param {Partial<State>} changes @param {string} [step] */
export function setState(changes, step) {
	goTo(fragmentFor(changes), step);
}

/** It is no step: Back and Forward leave it as it is. @param {'light' | 'dark'} theme */
export function setTheme(theme) {
	chosenTheme = theme;
	readFragment(false);
}

/** Calls the listener now, and after each change. @param {typeof onStateChange} listener */
export function watchState(listener) {
	onStateChange = listener;
	addEventListener('popstate', () => {
		endStep();
		readFragment(false);
	});
	readFragment(false);
}

export function currentMetric() {
	return findMetric(state.metric) ?? data.metrics[0];
}

export function filtersTime() {
	return state.to - state.from < data.sliceCount;
}

export function filtersFiles() {
	return state.file >= 0 || !!state.under;
}

export function filtersTasks() {
	return state.process >= 0 || state.thread >= 0;
}

export function hasFilters() {
	return filtersFiles() || filtersTime() || filtersTasks();
}
