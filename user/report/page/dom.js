// SPDX-License-Identifier: GPL-2.0
// Builds elements. Strings always become text nodes, so no name can become markup.

/**
 * @typedef {Node | string | false | null | undefined} Child
 * @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes
 */

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {Child[]} children */
function assemble(element, attributes, children) {
	for (const [name, value] of Object.entries(attributes)) {
		if (typeof value === 'function')
			element.addEventListener(name, value);
		else if (value !== undefined && value !== false)
			element.setAttribute(name, String(value));
	}
	for (const child of children) {
		if (child)
			element.append(child);
	}
	return element;
}

/**
 * An attribute whose value is a function is a listener for the event of that name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} [attributes] @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
	return assemble(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
	return assemble(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {string} id */
export function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Replaces the contents. @param {HTMLElement} element @param {Child[]} children */
export function fill(element, ...children) {
	element.replaceChildren();
	assemble(element, {}, children);
}

/** The present value of one of theme.css's variables. @param {string} name */
export function themeValue(name) {
	return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * Sizes a canvas for the screen's density, which also clears it. Drawing is in CSS pixels.
 * @param {HTMLCanvasElement} canvas @param {number} height
 */
export function prepareCanvas(canvas, height) {
	const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
	// Browsers draw nothing on a canvas that is much taller than this.
	const density = Math.min(devicePixelRatio, 32000 / height);

	canvas.style.height = `${height}px`;
	canvas.width = Math.round(canvas.clientWidth * density);
	canvas.height = Math.round(height * density);
	context.scale(density, density);
	return context;
}

/** Calls `draw` once the element is in the page, and when its width changes.
 * @param {HTMLElement} element @param {() => void} draw */
export function drawWhenSized(element, draw) {
	let width = 0;
	const redraw = () => {
		if (!element.isConnected) {
			removeEventListener('resize', redraw);
		} else if (element.clientWidth !== width) {
			width = element.clientWidth;
			draw();
		}
	};

	addEventListener('resize', redraw);
	queueMicrotask(redraw);
}

/** @param {{clientX: number, clientY: number}} pointer @param {Child[]} [children] omitted, it only moves */
export function showTooltip({ clientX, clientY }, children) {
	const tooltip = byId('tooltip');

	if (children)
		fill(tooltip, ...children);
	tooltip.hidden = false;

	const { offsetWidth: width, offsetHeight: height } = tooltip;
	const left = Math.min(clientX + 14, document.documentElement.clientWidth - width - 8);
	const top = clientY + height + 26 > innerHeight ? clientY - height - 12 : clientY + 18;

	tooltip.style.translate = `${Math.max(left, 0)}px ${Math.max(top, 0)}px`;
}

export function hideTooltip() {
	byId('tooltip').hidden = true;
}
