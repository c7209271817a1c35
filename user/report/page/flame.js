// SPDX-License-Identifier: GPL-2.0
// The flame graph's view: the pointer, the keys, and what is said about a frame.
import { CallTree, frameName, isFunction, zoomFor } from 'report/page/call-tree.js';
import { comparing, data, libraryOf } from 'report/page/data.js';
import { drawWhenSized, el, fill, hideTooltip, showTooltip } from 'report/page/dom.js';
import { ROW_HEIGHT, layOut, paintFlame } from 'report/page/flame-canvas.js';
import { formatAmount, formatPercent, formatSides, formatValue } from 'report/page/format.js';
import { passingThrough } from 'report/page/paths.js';
import { selectCells, sumOf } from 'report/page/query.js';
import { currentMetric, matchesSearch, setState, state } from 'report/page/state.js';
import { checkbox, emptyNote, fileBars, legend, link, metricHasFiles, ownerBars, truncationReasons, useBar, useMetrics } from 'report/page/widgets.js';

/**
 * @typedef {import('report/page/call-tree.js').Frame} Frame
 * @typedef {import('report/page/flame-canvas.js').Box} Box
 */

/** How much of a frame's bytes was needed. @param {Frame} frame */
function frameUse(frame) {
	const parts = state.metric === 'loaded' ? useMetrics().map(metric => sumOf(frame.cells, metric).value) : [];

	return parts.some(Boolean) && el('div', { class: 'frame-use' },
		useBar(parts), el('span', { class: 'muted' }, `${formatValue(parts[2], 'bytes')} unused`));
}

/** @param {CallTree} tree @param {Frame} frame @param {number} fileLimit */
function describeFrame(tree, frame, fileLimit) {
	const { unit, name } = currentMetric();
	const truncated = data.functions[frame.key]?.kind === 'truncated';
	const share = comparing ? formatSides(frame, unit) : `${formatPercent(frame.value, tree.root.value)} of ${name}`;

	return [
		el('h2', { class: 'subject' }, frame.parent ? frameName(frame) : 'All stacks'),
		isFunction(frame) && el('p', { class: 'muted path' }, libraryOf(frame.key)),
		el('p', { class: 'headline' }, el('strong', {}, formatAmount(frame, unit)), ' ', el('span', { class: 'muted' }, share)),
		truncated && truncationReasons(frame.cells),
		frameUse(frame),
		...metricHasFiles() ? [el('h3', {}, 'Files'), fileBars(frame.cells, fileLimit)] : [],
	];
}

/** @param {CallTree} tree @param {Frame} frame */
function framePanel(tree, frame) {
	return [
		...describeFrame(tree, frame, 7),
		el('h3', {}, 'Innermost functions'),
		ownerBars(frame.cells, 5),
		isFunction(frame) && el('p', { class: 'onward' },
			link({ view: 'functions', function: frame.key }, 'Callers and callees →')),
	];
}

/** Counts a stack once, however many of its frames match. @param {CallTree} tree */
function searchSummary(tree) {
	const wanted = Uint8Array.from(data.functions, each => Number(matchesSearch(each.name)));
	const found = sumOf(passingThrough(tree.root.cells, tree.depths, wanted), currentMetric());
	const share = comparing ? '' : ` (${formatPercent(found.value, tree.root.value)})`;

	return el('output', { id: 'matched' },
		found.value ? `Matched: ${formatAmount(found, currentMetric().unit)}${share}` : 'No frame matches');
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

/** @param {CallTree} tree @param {Frame} widest @param {HTMLElement} panel follows the arrow keys */
function flameGraph(tree, widest, panel) {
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
		paintFlame(canvas, rows, widest);
	});
	return el('div', { class: 'flame' }, canvas, outline);
}

export function flameView() {
	const tree = new CallTree(selectCells());
	const widest = tree.find(state.zoom);
	const panel = el('aside', { id: 'frame', class: 'card panel', 'aria-live': 'polite' }, ...framePanel(tree, widest));
	const tools = el('div', { class: 'tools' },
		checkbox('invert', 'Invert', 'Start from the innermost frames (i)'),
		checkbox('threads', 'By thread', 'One tower for each thread (t)'),
		checkbox('kernel', 'Kernel frames', 'Show what the kernel was doing (k)'),
		widest !== tree.root && link({ zoom: '' }, 'Reset zoom'),
		state.search && searchSummary(tree),
		legend(comparing ? [['grew', '+ more'], ['shrank', '− less'], ['same', 'width: before and after together']] :
			[['user', 'User code, a hue for each library'], ['kernel', 'Kernel [k]']]));

	return [el('div', { class: 'split' },
		el('section', { class: 'card' }, tools, tree.root.value ? flameGraph(tree, widest, panel) :
			emptyNote(`Nothing here counts as “${state.metric}”. Choose another total above, or remove a filter.`)),
		panel)];
}
