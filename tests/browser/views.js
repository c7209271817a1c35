// SPDX-License-Identifier: GPL-2.0
// What the tests share: one browser, a watch on every page, and ways to read the views.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { launchBrowser, pagetrail, scratchFile } from './browser.js';

/** @typedef {import('playwright-core').Page} Page */

const browser = await launchBrowser();
const context = await browser.newContext({ offline: true });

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

// All the tests use one tab, as a new one starts a process, which costs more than most tests.
const tab = await context.newPage(), devTools = await context.newCDPSession(tab);
const opened = new Set(), faults = [];

tab.on('request', request => opened.has(request.url().split('#')[0]) || faults.push(`request: ${request.url()}`));
tab.on('console', message => faults.push(`console: ${message.text()}`));
tab.on('pageerror', error => faults.push(error.stack));
tab.on('dialog', dialog => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());

/** @param {string} path */
async function openPage(path, hash = '') {
	opened.add(pathToFileURL(path).href);
	await tab.goto(`${pathToFileURL(path)}#${hash}`);
	assert.deepEqual(faults, []);
}

/**
 * A test that also fails if the page asks for anything, or reports any error.
 * @param {string} name @param {(page: Page, open: typeof openPage) => Promise<void>} body
 */
export function pageTest(name, body) {
	test(name, async () => {
		await tab.goto('about:blank');
		await tab.mouse.move(0, 0);
		await tab.setViewportSize({ width: 2000, height: 800 });
		await devTools.send('Page.resetNavigationHistory');
		faults.length = 0;
		await body(tab, openPage);
		assert.deepEqual(faults, []);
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

/** Saves a recording, and returns the arguments that report on it. @param {import('./recording.js').Recording} recording */
export function reportOn(recording) {
	return ['report', '-i', recording.save(scratchFile('data'))];
}

/** @param {Page} page @param {string[]} keys */
export async function press(page, ...keys) {
	for (const key of keys)
		await page.keyboard.press(key);
}

/** @param {Page} page */
export function fragment(page) {
	return page.evaluate(() => location.hash.slice(1));
}

/** Drags between two places, from 0 to 1, across an element. @param {Page} page @param {string} selector @param {number} from @param {number} to */
export async function drag(page, selector, from, to) {
	const { x, y, width } = await page.locator(selector).boundingBox();

	await page.mouse.move(x + width * from, y + 20);
	await page.mouse.down();
	await page.mouse.move(x + width * to, y + 20);
	await page.mouse.up();
}

/** Whether all of an element is in the window, with nothing over its middle. @param {Page} page @param {string} selector */
export function isInSight(page, selector) {
	return page.locator(selector).first().evaluate(element => {
		const { left, right, top, bottom } = element.getBoundingClientRect();

		return left >= 0 && top >= 0 && right <= document.documentElement.clientWidth && bottom <= innerHeight &&
			element.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
	});
}

/** What a lane of a file's map has painted at places from 0 to 1 across it; '' for nothing. @param {Page} page @param {number} lane @param {number[]} places */
export function mapAt(page, lane, ...places) {
	return page.locator('.map-lane > div').nth(lane).evaluate((area, across) => {
		const { left, width, bottom } = area.getBoundingClientRect();

		return across.map(place => document.elementsFromPoint(left + width * place, bottom - 2)
			.find(element => element.parentElement === area)).map(element => element?.className || element?.textContent || '');
	}, places);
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
export function tableRows(page, within = '#files, #functions') {
	return page.$$eval(`:is(${within}) tbody tr`, rows => rows.map(row => ({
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
