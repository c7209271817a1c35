// SPDX-License-Identifier: GPL-2.0
// The keys that work everywhere, and the dialog that lists them.
import { data, isAvailable } from 'report/page/data.js';
import { byId, el, fill } from 'report/page/dom.js';
import { NO_FILTERS, currentMetric, setState, state } from 'report/page/state.js';
import { facts } from 'report/page/widgets.js';

export function toggleTheme() {
	setState({ theme: document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark' }, 'replaceState');
}

export function showKeys() {
	/** @type {HTMLDialogElement} */ (byId('keys')).showModal();
}

function nextMetric() {
	const metrics = data.metrics.filter(isAvailable);

	setState({ metric: metrics[(metrics.indexOf(currentMetric()) + 1) % metrics.length].name, sort: '' });
}

function backOut() {
	if (state.search)
		setState({ search: '' });
	else if (state.zoom && state.view === 'flame')
		setState({ zoom: '' });
	else
		setState(NO_FILTERS);
}

/** @type {Record<string, [string, () => void]>} */
const SHORTCUTS = {
	'/': ['Search', () => byId('search').focus()],
	m: ['Next metric', nextMetric],
	p: ['Bytes or pages', () => setState({ pages: !state.pages })],
	i: ['Invert the flame graph', () => setState({ invert: !state.invert, zoom: '' })],
	t: ['Split it by thread', () => setState({ threads: !state.threads, zoom: '' })],
	k: ['Kernel frames on or off', () => setState({ kernel: !state.kernel, zoom: '' })],
	d: ['Light or dark', toggleTheme],
	Escape: ['Clear the search, then the zoom, then the filters', backOut],
	'?': ['This list', showKeys],
};

/** @param {string[]} views in the order of their digits */
export function listenForKeys(views) {
	fill(byId('keys'), el('h2', {}, 'Keys'),
		facts([
			[`1 to ${views.length}`, 'Change the view'],
			...Object.entries(SHORTCUTS).map(([key, [meaning]]) => /** @type {[string, string]} */ ([key, meaning])),
			['Arrows, Enter', 'In the flame graph: move, and zoom'],
			['← →', 'In the timeline: move the range; with Shift, its end'],
		]),
		el('form', { method: 'dialog' }, el('button', {}, 'Close')));

	addEventListener('keydown', event => {
		const target = /** @type {HTMLElement} */ (event.target);
		const view = views[Number(event.key) - 1];

		if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || target.closest('dialog, select'))
			return;
		if (target.id === 'search' && event.key !== 'Escape')
			return;
		if (target.id === 'search')
			target.blur();
		if (view)
			setState({ view, sort: '' });
		else if (Object.hasOwn(SHORTCUTS, event.key))
			SHORTCUTS[event.key][1]();
		else
			return;
		event.preventDefault();
	});
}
