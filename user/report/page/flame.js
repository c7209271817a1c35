// SPDX-License-Identifier: GPL-2.0
// The flame graph's view: the pointer, the keys, and what is said about a frame.
import { codeBars, fileBars, metricHasFiles, truncationReasons } from 'report/page/bars.js';
import { CallTree, PROCESS_KEYS, THREAD_KEYS, frameName, isFunction, zoomFor } from 'report/page/call-tree.js';
import { comparing, data, hasProcesses, libraryOf, processOf } from 'report/page/data.js';
import { drawWhenSized, el, fill, hideTooltip, showTooltip } from 'report/page/dom.js';
import { ROW_HEIGHT, layOut, paintFlame } from 'report/page/flame-canvas.js';
import { formatAmount, formatBounds, formatPercent, formatSides, formatValue, processName, threadName } from 'report/page/format.js';
import { passesThrough, pathsFor } from 'report/page/paths.js';
import { selectCells, sumOf } from 'report/page/query.js';
import { matchesSearch, matchingFunctions, searchText } from 'report/page/search.js';
import { currentMetric, setState, state } from 'report/page/state.js';
import { useSummary } from 'report/page/use.js';
import { checkbox, emptyNote, legend, link } from 'report/page/widgets.js';

/**
 * @typedef {import('report/page/call-tree.js').Frame} Frame
 * @typedef {import('report/page/flame-canvas.js').Box} Box
 */

/** @param {CallTree} tree @param {Frame} frame @param {number} fileLimit */
function describeFrame(tree, frame, fileLimit) {
	const { unit, name } = currentMetric();
	const kind = data.functions[frame.key]?.kind;
	const share = comparing ? formatSides(frame, unit) : `${formatPercent(frame.value, tree.root.value)} of ${name}`;

	return [
		el('h2', { class: 'subject' }, frame.parent ? frameName(frame) : 'All stacks'),
		isFunction(frame) && el('p', { class: 'muted path' }, libraryOf(frame.key)),
		frame.key >= PROCESS_KEYS && el('p', { class: 'muted path command' }, data.processes[frame.key - PROCESS_KEYS].command),
		kind === 'folded' && el('p', { class: 'muted' }, 'Several frames, folded into one. ', link({ fold: false }, 'Unfold')),
		el('p', { class: 'headline' }, el('strong', {}, formatAmount(frame, unit)), ' ', el('span', { class: 'muted' }, share)),
		el('p', { class: 'muted' }, formatBounds(frame, unit)),
		kind === 'truncated' && truncationReasons(frame.cells),
		!!frame.parent && name === 'loaded' && useSummary(frame.cells),
		...metricHasFiles() ? [el('h3', {}, 'Files'), fileBars(frame.cells, fileLimit)] : [],
	];
}

/** @param {CallTree} tree @param {Frame} frame */
function framePanel(tree, frame) {
	return [
		...describeFrame(tree, frame, 5),
		...codeBars(frame.cells, 5),
		isFunction(frame) && data.functions[frame.key].kind !== 'folded' && el('p', { class: 'onward' },
			link({ view: 'functions', function: frame.key }, 'Callers and callees →')),
		frame.key >= PROCESS_KEYS && el('p', { class: 'onward' }, link({ view: 'processes', process: frame.key - PROCESS_KEYS }, 'Only this process →')),
	];
}

/** For each key that a frame can have, whether the search finds it. */
function matchingFrames() {
	return Uint8Array.from([...matchingFunctions(),
		...data.threads.map((_, id) => Number(state.threads && matchesSearch(threadName(id)))),
		...data.processes.map((_, id) => Number(state.processes && matchesSearch(processName(id))))]);
}

/** Counts a stack once, however many of its frames match. @param {Frame} widest @param {Uint8Array} matching */
function searchSummary(widest, matching) {
	const metric = currentMetric(), where = widest.parent ? ' of the zoomed frame' : '';
	/** @param {boolean} fold */
	const matched = fold => {
		const paths = pathsFor({ fold, kernel: state.kernel });

		return sumOf(widest.cells.filter(cell => matching[PROCESS_KEYS + processOf(cell)] ||
			matching[THREAD_KEYS + data.cells.thread[cell]] || passesThrough(cell, paths, matching)), metric);
	};
	const found = matched(state.fold), bounds = formatBounds(found, metric.unit);
	const share = comparing ? '' : ` (${formatPercent(found.value, widest.value)}${where})`;

	return [
		el('output', { id: 'matched' }, found.value || bounds ?
			`Matched: ${formatAmount(found, metric.unit)}${share}${bounds && `, ${bounds}`}` :
			`No frame${widest.parent ? ' in this zoom' : ''} matches`),
		state.fold && matched(false).value > found.value && link({ fold: false }, 'Folded frames match: unfold them'),
	];
}

/** Where an arrow key leads from a box. @param {Box[][]} rows @param {Box} box @param {string} key */
function neighbour(rows, box, key) {
	const { level, parent } = box.frame, row = rows[level];

	switch (key) {
	case 'ArrowLeft':
		return row[row.indexOf(box) - 1] ?? box;
	case 'ArrowRight':
		return row[row.indexOf(box) + 1] ?? box;
	case 'ArrowUp':
		return rows[level - 1]?.find(each => each.frame === parent) ?? box;
	case 'ArrowDown':
		return rows[level + 1]?.find(each => each.frame.parent === box.frame) ?? box;
	default:
		return null;
	}
}

/**
 * @param {CallTree} tree @param {Frame} widest @param {Uint8Array | null} matching
 * @param {HTMLElement} panel follows the arrow keys
 */
function flameGraph(tree, widest, matching, panel) {
	const outline = el('div', { class: 'outline', hidden: true });
	const canvas = el('canvas', {
		id: 'flame', tabindex: 0, role: 'application', 'data-key': 'flame',
		'aria-label': 'Flame graph. The arrow keys move between frames, and Enter zooms.',
	});
	/** @type {Box[][]} */
	let rows = [];
	/** @type {Box | undefined} */
	let current;

	/** @param {Box | undefined} box */
	function point(box) {
		current = box;
		outline.hidden = !box;
		canvas.style.cursor = box ? 'pointer' : '';
		if (box) {
			outline.style.cssText = `left: ${box.x}px; top: ${box.frame.level * ROW_HEIGHT}px; ` +
				`width: ${Math.max(box.width - 1, 1)}px; height: ${ROW_HEIGHT - 1}px`;
		}
	}

	/** @param {MouseEvent} event */
	const boxAt = ({ offsetX, offsetY }) =>
		rows[Math.floor(offsetY / ROW_HEIGHT)]?.find(box => offsetX >= box.x && offsetX < box.x + box.width);

	canvas.addEventListener('mousemove', event => {
		const box = boxAt(event);

		if (!box)
			hideTooltip();
		else if (box === current && document.getElementById('tooltip')?.hidden === false)
			showTooltip(event);
		else
			showTooltip(event, describeFrame(tree, box.frame, 5));
		point(box);
	});
	canvas.addEventListener('mouseleave', () => {
		point(undefined);
		hideTooltip();
	});
	canvas.addEventListener('click', event => {
		const box = boxAt(event);

		if (box)
			setState({ zoom: zoomFor(box.frame) });
	});
	canvas.addEventListener('keydown', event => {
		const from = current ?? rows[widest.level][0];
		const to = !event.altKey && neighbour(rows, from, event.key);

		if (event.key === 'Enter')
			setState({ zoom: zoomFor(from.frame) });
		if (!to)
			return;
		event.preventDefault();
		point(to);
		fill(panel, ...framePanel(tree, to.frame));
		outline.scrollIntoView({ block: 'nearest' });
	});
	drawWhenSized(canvas, () => {
		rows = layOut(tree, widest, canvas.clientWidth);
		point(undefined);
		paintFlame(canvas, rows, widest, matching);
	});
	return el('div', { class: 'flame' }, canvas, outline,
		el('div', { class: 'zoomed', 'data-reveal': '', style: `top: ${widest.level * ROW_HEIGHT}px; height: ${ROW_HEIGHT}px` }));
}

/** @param {Frame} root */
function nothingNote(root) {
	const { name, unit } = currentMetric();

	if (name === 'unused' && root.more && !comparing) {
		return emptyNote(`Nothing here is unused for certain, but up to ${formatValue(root.more, unit)} may be. `,
			link({ metric: 'maybe-used' }, 'Show that →'));
	}
	return emptyNote(`Nothing here counts as “${name}”. Choose another total above, or remove a filter.`);
}

export function flameView() {
	const tree = new CallTree(selectCells());
	const widest = tree.find(state.zoom), matching = searchText() ? matchingFrames() : null;
	const panel = el('aside', { id: 'frame', class: `card panel${widest.parent ? ' docked' : ''}`, 'aria-live': 'polite' },
		...framePanel(tree, widest));
	const tools = el('div', { class: 'tools' },
		checkbox('invert', 'Invert', 'Start from the innermost frames (i)'),
		hasProcesses && checkbox('processes', 'By process', 'One graph for each process (o)'),
		checkbox('threads', 'By thread', 'One graph for each thread (t)'),
		checkbox('kernel', 'Kernel frames', 'Show what the kernel was doing (k)'),
		checkbox('fold', 'Fold', 'Draw each run of unnamed or start-up frames as one, and leave out ART’s between Java methods (f)'),
		widest !== tree.root && link({ zoom: '' }, 'Reset zoom'),
		...matching ? searchSummary(widest, matching) : [],
		legend(comparing ? [['grew', '+ more'], ['shrank', '− less'], ['same', 'width: before and after together']] :
			[['user', 'User code, a hue for each library'], ['kernel', 'Kernel [k]']]));

	return [el('div', { class: 'split' },
		el('section', { class: 'card' }, tools, tree.root.value ? flameGraph(tree, widest, matching, panel) : nothingNote(tree.root)),
		panel)];
}
