// SPDX-License-Identifier: GPL-2.0
// Lays a call tree out in rows, the root on top, and paints it.
import { frameName, isFunction, lineage } from 'report/page/call-tree.js';
import { comparing, data, libraryOf } from 'report/page/data.js';
import { prepareCanvas, themeValue } from 'report/page/dom.js';
import { briefNames, formatAmount, formatBounds } from 'report/page/format.js';
import { currentMetric } from 'report/page/state.js';

/**
 * @typedef {import('report/page/call-tree.js').Frame} Frame
 * @typedef {{frame: Frame, x: number, width: number, narrow?: {x: number, width: number}}} Box
 *	`narrow` is the place of the children that are too narrow to draw.
 */

export const ROW_HEIGHT = 22;
const NARROWEST_BOX = 1;
const NARROWEST_LABEL = comparing ? 15 : 26;
const LABEL_PADDING = 6;

/**
 * The boxes of each level, from left to right. The last level has none.
 * @param {import('report/page/call-tree.js').CallTree} tree @param {Frame} widest @param {number} width
 * @returns {Box[][]}
 */
export function layOut(tree, widest, width) {
	/** @type {Box[][]} */
	const rows = lineage(widest).map(frame => [{ frame, x: 0, width }]);
	const scale = width / widest.value;

	while (rows[rows.length - 1].length) {
		const row = [];

		for (const box of rows[rows.length - 1]) {
			let x = box.x;

			for (const frame of tree.childrenOf(box.frame)) {
				if (frame.value * scale >= NARROWEST_BOX)
					row.push({ frame, x, width: frame.value * scale });
				else
					(box.narrow ??= { x, width: 0 }).width += frame.value * scale;
				x += frame.value * scale;
			}
		}
		rows.push(row);
	}
	return rows;
}

/** A number from 0 to 1 that depends on nothing but the text. @param {string} text */
function scatter(text) {
	let hash = 0x811c9dc5;

	for (let i = 0; i < text.length; i++)
		hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
	return (hash >>> 0) % 997 / 997;
}

/**
 * A library keeps one warm hue. Its functions vary a little in lightness, and those
 * with no symbol fade, so that the names stand out.
 * @param {Frame} frame @param {boolean} dark
 */
function plainColour(frame, dark) {
	const kind = isFunction(frame) ? data.functions[frame.key].kind : 'marker';
	const shade = 7 * scatter(frameName(frame));

	if (kind === 'kernel')
		return dark ? `hsl(212 30% ${27 + shade / 2}%)` : `hsl(212 58% ${84 + shade / 2}%)`;
	if (!isFunction(frame) || data.functions[frame.key].library < 0)
		return dark ? 'hsl(220 9% 27%)' : 'hsl(220 14% 89%)';

	// A dark yellow is olive, so the dark theme stops at orange.
	const hue = 12 + (dark ? 22 : 34) * scatter(libraryOf(frame.key));

	if (kind === 'folded' || data.functions[frame.key].unnamed)
		return dark ? `hsl(${hue} 34% ${24 + shade / 2}%)` : `hsl(${hue} 82% ${83 + shade / 2}%)`;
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
	const name = frameName(frame), { unit } = currentMetric();
	const figure = [formatAmount(frame, unit), formatBounds(frame, unit)].filter(Boolean).join(', ');
	const bothFit = context.measureText(`${name}    ${figure}`).width <= room;
	const labels = bothFit ? [name] : briefNames(name).map(text => sign + text);
	const label = labels.find(text => context.measureText(text).width <= room);

	context.textAlign = 'left';
	context.fillText(label ?? (shortened(context, labels[labels.length - 1], room) || sign), x + LABEL_PADDING, y);
	if (bothFit) {
		context.globalAlpha *= 0.72;
		context.textAlign = 'right';
		context.fillText(figure, x + width - LABEL_PADDING - 1, y);
	}
}

/** Without it, their share would look like the frame's own. @param {CanvasRenderingContext2D} context @param {Box} box */
function paintNarrowChildren(context, { frame, narrow }) {
	for (let x = 0; narrow && x < narrow.width - 1; x += 2)
		context.fillRect(Math.round(narrow.x + x), (frame.level + 1) * ROW_HEIGHT, 1, ROW_HEIGHT / 2);
}

/**
 * @param {HTMLCanvasElement} canvas @param {Box[][]} rows @param {Frame} widest
 * @param {Uint8Array | null} matching by the key of a frame; null with no search
 */
export function paintFlame(canvas, rows, widest, matching) {
	const context = prepareCanvas(canvas, rows.length * ROW_HEIGHT);
	const dark = document.documentElement.dataset.theme === 'dark';
	const ink = themeValue('ink');

	context.font = `12px ${themeValue('sans')}`;
	// This turns off ligatures, which make a multiplication sign of the x in 0x12.
	context.textRendering = 'optimizeSpeed';
	context.textBaseline = 'middle';
	context.strokeStyle = ink;
	for (const box of rows.flat()) {
		const { frame, x, width } = box;
		const found = !!matching?.[frame.key];
		const faded = matching ? !found : frame.level < widest.level;

		context.globalAlpha = faded ? 0.45 : 1;
		context.fillStyle = (comparing ? changeColour : plainColour)(frame, dark);
		context.beginPath();
		context.roundRect(x, frame.level * ROW_HEIGHT, Math.max(width - 1, 0.7), ROW_HEIGHT - 1, width > 8 ? 3 : 0);
		context.fill();
		paintNarrowChildren(context, box);
		if (found)
			context.stroke();
		if (width >= NARROWEST_LABEL) {
			context.globalAlpha = faded ? 0.65 : 1;
			context.fillStyle = ink;
			paintLabel(context, box);
		}
	}
}
