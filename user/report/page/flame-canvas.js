// SPDX-License-Identifier: GPL-2.0
// Lays a call tree out in rows, the root on top, and paints it.
import { frameName, isFunction, lineage } from './call-tree.js';
import { comparing, data, libraryOf } from './data.js';
import { prepareCanvas, themeValue } from './dom.js';
import { formatAmount } from './format.js';
import { currentMetric, matchesSearch, state } from './state.js';

/**
 * @typedef {import('./call-tree.js').Frame} Frame
 * @typedef {{frame: Frame, x: number, width: number}} Box
 */

export const ROW_HEIGHT = 22;
const NARROWEST_BOX = 1;
const NARROWEST_LABEL = 26;
const LABEL_PADDING = 6;

/**
 * The boxes of each level, from left to right. What is too narrow to see is left out.
 * @param {import('./call-tree.js').CallTree} tree @param {Frame} widest @param {number} width
 * @returns {Box[][]}
 */
export function layOut(tree, widest, width) {
	const rows = lineage(widest).map(frame => [{ frame, x: 0, width }]);
	const scale = width / widest.value;

	for (;;) {
		const row = [];

		for (const box of rows[rows.length - 1]) {
			let x = box.x;

			for (const frame of tree.childrenOf(box.frame)) {
				if (frame.value * scale < NARROWEST_BOX)
					break;
				row.push({ frame, x, width: frame.value * scale });
				x += frame.value * scale;
			}
		}
		if (!row.length)
			return rows;
		rows.push(row);
	}
}

/** A number from 0 to 1 that depends on nothing but the text. @param {string} text */
function scatter(text) {
	let hash = 0x811c9dc5;

	for (let i = 0; i < text.length; i++)
		hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
	return (hash >>> 0) % 997 / 997;
}

/** A library keeps one warm hue, and its functions vary a little in lightness. @param {Frame} frame @param {boolean} dark */
function plainColour(frame, dark) {
	const kind = isFunction(frame) ? data.functions[frame.key].kind : 'marker';
	const shade = 7 * scatter(frameName(frame));

	if (kind === 'kernel')
		return dark ? `hsl(212 30% ${29 + shade}%)` : `hsl(212 52% ${80 + shade}%)`;
	if (kind !== 'user')
		return dark ? 'hsl(220 9% 27%)' : 'hsl(220 14% 89%)';

	const hue = 8 + 40 * scatter(libraryOf(frame.key));

	return dark ? `hsl(${hue} 58% ${31 + shade}%)` : `hsl(${hue} 92% ${69 + shade}%)`;
}

/** Red for growth and blue for shrinkage, the deeper the larger its share. @param {Frame} frame @param {boolean} dark */
function changeColour(frame, dark) {
	const strength = Math.sqrt(Math.abs(frame.change) / frame.value);
	const hue = frame.change > 0 ? 4 : 214;

	if (!frame.change)
		return dark ? 'hsl(220 9% 24%)' : 'hsl(220 14% 91%)';
	return dark ? `hsl(${hue} ${22 + 45 * strength}% ${25 + 17 * strength}%)` :
		`hsl(${hue} 88% ${92 - 25 * strength}%)`;
}

/** @param {CanvasRenderingContext2D} context @param {string} text @param {number} room */
function shortened(context, text, room) {
	const width = context.measureText(text).width;

	if (width <= room)
		return text;

	const letters = Array.from(text);

	for (let count = Math.floor(letters.length * room / width); count > 1; count--) {
		const label = `${letters.slice(0, count).join('')}…`;

		if (context.measureText(label).width <= room)
			return label;
	}
	return '';
}

/** @param {CanvasRenderingContext2D} context @param {Box} box */
function paintLabel(context, { frame, x, width }) {
	const y = (frame.level + 0.5) * ROW_HEIGHT, room = width - 2 * LABEL_PADDING;
	const sign = frame.change ? (frame.change > 0 ? '+ ' : '− ') : '';
	const name = frameName(frame), figure = formatAmount(frame, currentMetric().unit);
	const bothFit = context.measureText(`${name}    ${figure}`).width <= room;

	context.textAlign = 'left';
	context.fillText(bothFit ? name : shortened(context, sign + name, room), x + LABEL_PADDING, y);
	if (bothFit) {
		context.globalAlpha *= 0.72;
		context.textAlign = 'right';
		context.fillText(figure, x + width - LABEL_PADDING - 1, y);
	}
}

/** @param {HTMLCanvasElement} canvas @param {Box[][]} rows @param {Frame} widest */
export function paintFlame(canvas, rows, widest) {
	const context = prepareCanvas(canvas, rows.length * ROW_HEIGHT);
	const dark = document.documentElement.dataset.theme === 'dark';
	const ink = themeValue('ink');

	context.font = `12px ${themeValue('sans')}`;
	context.textBaseline = 'middle';
	context.strokeStyle = ink;
	for (const box of rows.flat()) {
		const { frame, x, width } = box;
		const found = !!state.search && isFunction(frame) && matchesSearch(data.functions[frame.key].name);
		const faded = state.search ? !found : frame.level < widest.level;

		context.globalAlpha = faded ? 0.45 : 1;
		context.fillStyle = (comparing ? changeColour : plainColour)(frame, dark);
		context.beginPath();
		context.roundRect(x, frame.level * ROW_HEIGHT, Math.max(width - 1, 0.7), ROW_HEIGHT - 1, width > 8 ? 3 : 0);
		context.fill();
		if (found)
			context.stroke();
		if (width >= NARROWEST_LABEL) {
			context.globalAlpha = faded ? 0.65 : 1;
			context.fillStyle = ink;
			paintLabel(context, box);
		}
	}
}
