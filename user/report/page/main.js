// SPDX-License-Identifier: GPL-2.0
// Draws the page anew from the state, each time that it changes.
import { viewNames } from 'report/page/data.js';
import { byId, el, fill, hideTooltip } from 'report/page/dom.js';
import { filesView } from 'report/page/files.js';
import { flameView } from 'report/page/flame.js';
import { functionsView } from 'report/page/functions.js';
import { showCaveats, showFilters, showSubject, showTotals } from 'report/page/header.js';
import { listenForKeys, showKeys, toggleTheme } from 'report/page/keys.js';
import { lead } from 'report/page/lead.js';
import { overviewView } from 'report/page/overview.js';
import { keepPlace } from 'report/page/place.js';
import { processesView } from 'report/page/processes.js';
import { endStep, filtersFiles, fragmentFor, goTo, setState, state, watchState } from 'report/page/state.js';
import { timelineView } from 'report/page/timeline.js';

/**
 * `search` is what the search box looks for there, and `leads` puts the findings above it.
 * @type {Record<string, {title: string, draw: () => import('report/page/dom.js').Child[], search?: string, leads?: true}>}
 */
const VIEWS = {
	overview: { title: 'Overview', draw: overviewView, leads: true },
	flame: { title: 'Flame graph', draw: flameView, search: 'frames', leads: true },
	files: { title: 'Files', draw: filesView, search: 'files' },
	functions: { title: 'Functions', draw: functionsView, search: 'functions' },
	timeline: { title: 'Timeline', draw: timelineView },
	processes: { title: 'Processes', draw: processesView, search: 'processes' },
};

const prefersDark = matchMedia('(prefers-color-scheme: dark)');
const searchBox = /** @type {HTMLInputElement} */ (byId('search'));

function applyTheme() {
	const dark = state.theme ? state.theme === 'dark' : prefersDark.matches;

	document.documentElement.dataset.theme = dark ? 'dark' : 'light';
	byId('theme').textContent = dark ? 'Light' : 'Dark';
}

function render() {
	const view = VIEWS[state.view];

	applyTheme();
	hideTooltip();
	if (searchBox.value !== state.search)
		searchBox.value = state.search;
	searchBox.disabled = !view.search;
	searchBox.placeholder = view.search ? `Search ${view.search} ( / )` : '';
	fill(byId('tabs'), ...viewNames.map(name => el('a', {
		href: fragmentFor({ view: name }), 'aria-current': name === state.view && 'page', 'data-key': name,
	}, VIEWS[name].title)));
	showFilters();
	fill(byId('lead'), ...view.leads ? lead() : []);
	showTotals();
	showCaveats();
	fill(byId('view'), ...view.draw());
}

/** @param {import('report/page/state.js').State} before @param {boolean} isNewStep */
function scrollAfter(before, isNewStep) {
	const pickedFile = state.view === 'files' && filtersFiles() && (state.file !== before.file || state.under !== before.under);
	const pickedProcess = state.view === 'processes' && state.process !== before.process;

	if (state.view === 'flame' && state.zoom && (state.zoom !== before.zoom || before.view !== 'flame'))
		return 'reveal';
	return isNewStep && (state.view !== before.view || pickedFile || pickedProcess) ? 'top' : 'stay';
}

/** A link to the present state must add no step, and the browser alone cannot tell. @param {MouseEvent} event */
function followLink(event) {
	const fragment = /** @type {Element} */ (event.target).closest('a')?.getAttribute('href');

	if (fragment && !event.ctrlKey && !event.metaKey && !event.shiftKey && !event.altKey) {
		event.preventDefault();
		goTo(fragment);
	}
}

searchBox.addEventListener('input', () => setState({ search: searchBox.value }, searchBox.value && 'search'));
searchBox.addEventListener('blur', endStep);
prefersDark.addEventListener('change', () => keepPlace(render, 'stay'));
addEventListener('click', followLink);
byId('theme').addEventListener('click', toggleTheme);
byId('help').addEventListener('click', showKeys);
listenForKeys();
showSubject();
watchState((before, isNewStep) => keepPlace(render, scrollAfter(before, isNewStep)));
