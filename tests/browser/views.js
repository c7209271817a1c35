// SPDX-License-Identifier: GPL-2.0
// What the tests share: one browser, a watch on every page, and ways to read the views.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { launchBrowser, pagetrail } from './browser.js';

/** @typedef {import('playwright-core').Page} Page */

const browser = await launchBrowser();
const context = await browser.newContext({ viewport: { width: 2000, height: 800 }, offline: true });

context.setDefaultTimeout(60000);
after(() => browser.close());

/** Notes what is written on the flame graph, and where, by watching the canvas. */
function watchCanvas() {
	const { fillText } = CanvasRenderingContext2D.prototype;
	const width = Object.getOwnPropertyDescriptor(HTMLCanvasElement.prototype, 'width');

	Object.defineProperty(HTMLCanvasElement.prototype, 'width', {
		...width,
		set(value) {
			this.labels = [];
			width.set.call(this, value);
		},
	});
	CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
		if (this.textAlign === 'left')
			this.canvas.labels.push({ text, x, y });
		fillText.call(this, text, x, y);
	};
}

await context.addInitScript(watchCanvas);

/**
 * A test that also fails if the page asks for anything, or reports any error.
 * @param {string} name
 * @param {(page: Page, open: (path: string, fragment?: string) => Promise<unknown>) => Promise<void>} body
 */
export function pageTest(name, body) {
	test(name, async () => {
		const page = await context.newPage(), opened = new Set(), faults = [];

		page.on('request', request => opened.has(request.url().split('#')[0]) || faults.push(`request: ${request.url()}`));
		page.on('console', message => faults.push(`console: ${message.text()}`));
		page.on('pageerror', error => faults.push(error.stack));
		page.on('dialog', dialog => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
		try {
			await body(page, async (path, fragment = '') => {
				opened.add(pathToFileURL(path).href);
				await page.goto(`${pathToFileURL(path)}#${fragment}`);
				assert.deepEqual(faults, []);
			});
			assert.deepEqual(faults, []);
		} finally {
			await page.close();
		}
	});
}

/** @param {string[]} args */
export function json(...args) {
	return JSON.parse(pagetrail(...args, '--format', 'json'));
}

/** How the page spells bytes when it counts pages, which is exact. @param {number} bytes */
export function pages(bytes, pageSize = 4096) {
	return `${(bytes / pageSize).toLocaleString('en-US')} page${bytes === pageSize ? '' : 's'}`;
}

/** @param {Page} page @param {string} title */
export function showView(page, title) {
	return page.locator('#tabs a', { hasText: title }).click();
}

/** The figure of each total, by metric. @param {Page} page */
export function totals(page) {
	return page.$$eval('.total', tiles =>
		Object.fromEntries(tiles.map(tile => [tile.dataset.key, tile.querySelector('strong').textContent])));
}

/** The table's rows: the name, and the text of each column. @param {Page} page */
export function tableRows(page) {
	return page.$$eval('tbody tr', rows => rows.map(row => ({
		...Object.fromEntries([...row.cells].map(cell => [cell.dataset.column, cell.textContent])),
		name: row.querySelector('a').textContent,
		title: row.querySelector('a').title,
	})));
}

/** The names and figures of the first list of bars in an element. @param {Page} page @param {string} selector */
export function bars(page, selector) {
	return page.locator(`${selector} .bars`).first().locator('li').evaluateAll(items =>
		items.map(item => [item.querySelector('.name').textContent, item.querySelector('.figure').textContent]));
}

/** @param {Page} page @returns {Promise<{text: string, x: number, y: number}[]>} */
export function flameLabels(page) {
	return page.$eval('#flame', canvas => canvas.labels);
}

/** The labels in one row of the flame graph, from the left. @param {Page} page @param {number} level */
export async function flameRow(page, level) {
	const labels = await flameLabels(page);

	return labels.filter(label => Math.floor(label.y / (2 * labels[0].y)) === level).map(label => label.text);
}

/** @param {Page} page @param {'hover' | 'click'} action @param {string} name */
export async function onFrame(page, action, name) {
	const label = (await flameLabels(page)).find(each => each.text.replace(/^[+−] /, '') === name);

	assert.ok(label, `no frame is labelled ${name}`);
	await page.locator('#flame')[action]({ position: { x: label.x + 4, y: label.y } });
}

/** The red, green, blue and alpha of a canvas at a point. @param {Page} page @param {string} selector */
export function pixel(page, selector, x, y) {
	return page.$eval(selector, (canvas, at) => {
		const copy = new OffscreenCanvas(1, 1).getContext('2d');

		copy.drawImage(canvas, -Math.floor(at.x), -Math.floor(at.y));
		return [...copy.getImageData(0, 0, 1, 1).data];
	}, { x, y });
}
