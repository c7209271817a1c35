// SPDX-License-Identifier: GPL-2.0
// The keys that work everywhere, and the dialog that lists them.
import { data, isAvailable, viewNames } from 'report/page/data.js';
import { byId, el, fill } from 'report/page/dom.js';
import { focusView } from 'report/page/place.js';
import { NO_FILTERS, currentMetric, setState, setTheme, state } from 'report/page/state.js';
import { facts } from 'report/page/widgets.js';

export function toggleTheme() {
	setTheme(document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark');
}

export function showKeys() {
	/** @type {HTMLDialogElement} */ (byId('keys')).showModal();
}

function nextMetric() {
	const metrics = data.metrics.filter(isAvailable);

	setState({ metric: metrics[(metrics.indexOf(currentMetric()) + 1) % metrics.length].name });
}

function backOut() {
	if (state.search)
		setState({ search: '' });
	else if (state.zoom && state.view === 'flame')
		setState({ zoom: '' });
	else if (state.end && state.view === 'files')
		setState({ start: 0, end: 0 });
	else
		setState(NO_FILTERS);
}

/** A key does nothing in a view that lacks its control. @param {'invert' | 'processes' | 'threads' | 'kernel' | 'fold' | 'pages'} key */
function toggle(key) {
	if (document.querySelector(`[data-toggles="${key}"]`))
		setState({ [key]: !state[key] });
}

/** @type {Record<string, [string, () => void]>} */
const SHORTCUTS = {
	'/': ['Search', () => byId('search').focus()],
	m: ['Next metric', nextMetric],
	p: ['Bytes or pages', () => toggle('pages')],
	i: ['Invert the flame graph', () => toggle('invert')],
	o: ['Split it by process', () => toggle('processes')],
	t: ['Split it by thread', () => toggle('threads')],
	f: ['Fold unnamed and start-up frames, or unfold them', () => toggle('fold')],
	k: ['Kernel frames on or off', () => toggle('kernel')],
	d: ['Light or dark', toggleTheme],
	Escape: ['Clear the search, then the zoom, then the filters', backOut],
	'?': ['This list', showKeys],
};

/** Enter and Escape go back to the view, and Escape clears the search. @param {KeyboardEvent} event */
function leaveSearch(event) {
	if (event.key !== 'Enter' && event.key !== 'Escape')
		return;
	event.preventDefault();
	if (event.key === 'Escape')
		setState({ search: '' });
	focusView();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
	const target = /** @type {HTMLElement} */ (event.target);
	const view = viewNames[Number(event.key) - 1];

	if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || target.closest('dialog'))
		return;
	if (target.id === 'search') {
		leaveSearch(event);
	} else if (view) {
		event.preventDefault();
		setState({ view });
	} else if (Object.hasOwn(SHORTCUTS, event.key)) {
		event.preventDefault();
		SHORTCUTS[event.key][1]();
	}
}

export function listenForKeys() {
	fill(byId('keys'), el('h2', {}, 'Keys'),
		facts([
			[`1 to ${viewNames.length}`, 'Change the view'],
			...Object.entries(SHORTCUTS).map(([key, [meaning]]) => /** @type {[string, string]} */ ([key, meaning])),
			['Arrows, Enter', 'In the flame graph: move, and zoom'],
			['↑ ↓ ← →', 'In a table: move between rows; close and open a folder'],
			['+ - ← →', 'In a file’s map: zoom, and move'],
			['← →', 'In the timeline: move the range; with Shift, its end'],
		]),
		el('form', { method: 'dialog' }, el('button', {}, 'Close')));
	addEventListener('keydown', onKey);
}
