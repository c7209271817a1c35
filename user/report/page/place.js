// SPDX-License-Identifier: GPL-2.0
// Keeps the reader's place, which is the focus and the scroll position, while the page is drawn anew.

/** Focuses what takes the arrow keys in this view, or else its tab. */
export function focusView() {
	const main = document.querySelector('#view [tabindex="0"]') ?? document.querySelector('#tabs [aria-current]');

	/** @type {HTMLElement} */ (main).focus({ preventScroll: true });
}

/** Finds the element that takes the place of this one: the same data-key within the same id. @param {Element | null} element */
function selectorOf(element) {
	const key = element?.getAttribute('data-key'), within = element?.parentElement?.closest('[id]');

	return key && within && `#${within.id} [data-key="${CSS.escape(key)}"]`;
}

/**
 * @param {() => void} draw
 * @param {'stay' | 'top' | 'reveal'} scroll the last brings the element marked data-reveal into the window
 */
export function keepPlace(draw, scroll) {
	const focused = document.activeElement, selector = selectorOf(focused), top = scrollY;

	draw();
	// A canvas gets its height in an earlier microtask.
	queueMicrotask(() => {
		if (focused && !focused.isConnected) {
			const successor = /** @type {HTMLElement | null} */ (selector ? document.querySelector(selector) : null);

			if (successor)
				successor.focus({ preventScroll: true });
			else
				focusView();
		}
		scrollTo(scrollX, scroll === 'top' ? 0 : top);
		if (scroll === 'reveal')
			document.querySelector('[data-reveal]')?.scrollIntoView({ block: 'nearest' });
	});
}
