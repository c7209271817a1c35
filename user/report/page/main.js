// SPDX-License-Identifier: GPL-2.0
// Draws the page anew from the state, each time that it changes.
import { comparing, data, sampled } from 'report/page/data.js';
import { byId, el, fill, hideTooltip } from 'report/page/dom.js';
import { filesView } from 'report/page/files.js';
import { flameView } from 'report/page/flame.js';
import { functionsView } from 'report/page/functions.js';
import { showCaveats, showFilters, showSubject, showTotals } from 'report/page/header.js';
import { listenForKeys, showKeys, toggleTheme } from 'report/page/keys.js';
import { overviewView } from 'report/page/overview.js';
import { fragmentFor, setState, state, watchState } from 'report/page/state.js';
import { timelineView } from 'report/page/timeline.js';

const VIEWS = [
	{ name: 'overview', title: 'Overview', draw: overviewView },
	{ name: 'flame', title: 'Flame graph', draw: flameView },
	...sampled ? [] : [{ name: 'files', title: 'Files', draw: filesView }],
	{ name: 'functions', title: 'Functions', draw: functionsView },
	// Two recordings share no clock.
	...comparing ? [] : [{ name: 'timeline', title: 'Timeline', draw: timelineView }],
];

const prefersDark = matchMedia('(prefers-color-scheme: dark)');
const searchBox = /** @type {HTMLInputElement} */ (byId('search'));

function applyTheme() {
	const dark = state.theme ? state.theme === 'dark' : prefersDark.matches;

	document.documentElement.dataset.theme = dark ? 'dark' : 'light';
	byId('theme').textContent = dark ? 'Light' : 'Dark';
}

function overviewBadge() {
	const text = data.crashes.length ? 'crash' : String(data.findings.length || '');

	return text && el('span', { class: 'badge' }, text);
}

function render() {
	const view = VIEWS.find(each => each.name === state.view) ?? VIEWS[1];

	applyTheme();
	hideTooltip();
	if (searchBox.value !== state.search)
		searchBox.value = state.search;
	searchBox.disabled = ['overview', 'timeline'].includes(view.name);
	showTotals();
	showCaveats();
	showFilters();
	fill(byId('tabs'), ...VIEWS.map(({ name, title }) => el('a', {
		href: fragmentFor({ view: name, sort: '' }), 'aria-current': name === view.name && 'page', 'data-key': name,
	}, title, name === 'overview' && overviewBadge())));
	fill(byId('view'), ...view.draw());
}

searchBox.addEventListener('input', () => setState({ search: searchBox.value }, 'replaceState'));
prefersDark.addEventListener('change', render);
byId('theme').addEventListener('click', toggleTheme);
byId('help').addEventListener('click', showKeys);
listenForKeys(VIEWS.map(view => view.name));
showSubject();
watchState(render);
