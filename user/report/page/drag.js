// SPDX-License-Identifier: GPL-2.0
// Picking a stretch of a chart with the pointer.
import { el, hideTooltip, showTooltip } from 'report/page/dom.js';

/** A shorter drag is a click. */
const LEAST_DRAG_PIXELS = 4;

/** Dims what is outside a stretch. Both ends go from 0 to 1. @param {HTMLElement} veil @param {number} from @param {number} to */
export function placeVeil(veil, from, to) {
	veil.hidden = from <= 0 && to >= 1;
	veil.style.left = `${100 * from}%`;
	veil.style.width = `${100 * (to - from)}%`;
	return veil;
}

/**
 * A layer over a chart of `count` equal steps, which takes the pointer and the focus.
 * @param {import('report/page/dom.js').Attributes} attributes
 * @param {object} chart
 * @param {number} chart.count
 * @param {HTMLElement} chart.veil
 * @param {(step: number) => import('report/page/dom.js').Child[]} chart.describe
 * @param {(from: number, to: number, dragged: boolean) => void} chart.pick `to` is past the last step
 */
export function dragLayer(attributes, { count, veil, describe, pick }) {
	const cursor = el('div', { class: 'cursor', hidden: true });
	const layer = el('div', { class: 'drag-layer', tabindex: 0, role: 'application', ...attributes }, veil, cursor);
	/** @type {PointerEvent | null} */
	let pressed = null;

	/** @param {PointerEvent} event */
	function stepUnder({ clientX }) {
		const { left, width } = layer.getBoundingClientRect();

		return Math.min(Math.max(Math.floor((clientX - left) / width * count), 0), count - 1);
	}

	/** @param {PointerEvent} first @param {PointerEvent} last */
	function stretch(first, last) {
		const steps = [stepUnder(first), stepUnder(last)];

		return { from: Math.min(...steps), to: Math.max(...steps) + 1, dragged: Math.abs(first.clientX - last.clientX) >= LEAST_DRAG_PIXELS };
	}

	layer.addEventListener('pointerdown', event => {
		if (event.button)
			return;
		pressed = event;
		layer.setPointerCapture(event.pointerId);
	});
	layer.addEventListener('pointermove', event => {
		const { from, to, dragged } = stretch(pressed ?? event, event);

		if (dragged)
			placeVeil(veil, from / count, to / count);
		cursor.hidden = false;
		cursor.style.left = `${100 * (stepUnder(event) + 0.5) / count}%`;
		showTooltip(event, describe(stepUnder(event)));
	});
	layer.addEventListener('pointerup', event => {
		const picked = pressed && stretch(pressed, event);

		pressed = null;
		if (picked)
			pick(picked.from, picked.to, picked.dragged);
	});
	layer.addEventListener('pointercancel', () => (pressed = null));
	layer.addEventListener('pointerleave', () => {
		cursor.hidden = true;
		hideTooltip();
	});
	return layer;
}
