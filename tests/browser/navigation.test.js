// SPDX-License-Identifier: GPL-2.0
// History, search, scrolling, narrow windows and the keyboard. Sizes follow from gallery.js.
import assert from 'node:assert/strict';
import { makePage } from './browser.js';
import { gallery } from './gallery.js';
import { Recording } from './recording.js';
import { flameLabels, fragment, isInSight, onFrame, pageTest, press, reportOn, showView, tableRows } from './views.js';

/** @typedef {import('playwright-core').Page} Page */

const report = reportOn(gallery());
const galleryPage = makePage(...report);
const deepPage = makePage(...reportOn(deepRecording()));

/** Two stacks of 150 frames that part at the 100th. */
function deepRecording() {
	const recording = new Recording(), file = recording.file('/a', 1);
	const stack = branch => Array.from({ length: 150 }, (_, level) => level < 100 ? `common_${level}` : `${branch}_${level}`);

	recording.add(file, 0, 3, stack('left'));
	recording.add(file, 3, 2, stack('right'));
	recording.wait(1000);
	return recording;
}

/** @param {Page} page */
const historyLength = page => page.evaluate(() => history.length);
/** @param {Page} page */
const focused = page => page.evaluate(() => document.activeElement.id || document.activeElement.textContent);

pageTest('Back undoes one step: the search, and then the zoom', async (page, open) => {
	await open(galleryPage);
	await onFrame(page, 'click', 'open_assets');

	const zoomed = await fragment(page);

	await press(page, '/', 'p', 'r', 'e', 'a', 'd', 'Enter', 'd');
	await page.goBack();
	assert.equal(await fragment(page), `theme=dark&${zoomed}`);
	assert.equal(await page.inputValue('#search'), '');
	await page.goBack();
	assert.equal(await fragment(page), 'theme=dark');

	await press(page, '5');
	await page.focus('#range');
	await press(page, 'Shift+ArrowLeft', 'Shift+ArrowLeft', 'Shift+ArrowLeft');
	await page.goBack();
	assert.equal(await fragment(page), 'view=timeline&theme=dark');
});

pageTest('what changes nothing is no step', async (page, open) => {
	await open(galleryPage, 'view=files&nonsense');

	const before = await historyLength(page);

	await press(page, 'Escape', '3', 'i', 't', 'k', 'f', 'd', '/', 'Escape');
	await showView(page, 'Files');
	await page.getByRole('button', { name: 'Tree' }).click();
	await page.click('.total[aria-pressed="true"]');
	assert.equal(await historyLength(page), before);
});

pageTest('a link keeps the folders as they were', async (page, open) => {
	await open(galleryPage, 'view=files');
	await page.getByRole('button', { name: 'base.apk' }).click();
	await page.reload();
	assert.equal((await tableRows(page)).length, 8);
	await page.goBack();
	assert.equal((await tableRows(page)).length, 11);
});

pageTest('a search counts within the zoomed frame', async (page, open) => {
	await open(galleryPage);
	await onFrame(page, 'click', 'open_assets');
	await page.fill('#search', 'pread');
	assert.equal(await page.innerText('#matched'), 'Matched: 768.0 KiB (75.0% of the zoomed frame)');
});

pageTest('a search finds a name as it is shown, and stays in its view', async (page, open) => {
	await open(galleryPage);
	for (const typed of ['filemap_fault [k]', 'filemap_fault_[k]', ' filemap_fault ']) {
		await page.fill('#search', typed);
		assert.equal(await page.innerText('#matched'), 'Matched: 2.8 MiB (22.9%)', typed);
	}
	await showView(page, 'Files');
	assert.equal((await tableRows(page)).length, 11);
	await page.fill('#search', 'roboto ');
	assert.equal((await tableRows(page)).at(-1).name, 'Roboto.ttf');

	await press(page, 'Enter', '4');
	assert.equal(await page.inputValue('#search'), '');
	await page.fill('#search', 'vfs_read [k]');
	assert.deepEqual((await tableRows(page)).map(row => row.name), ['vfs_read [k]']);

	await open(galleryPage, 'threads=1&search=decoder+(4101)');
	assert.equal(await page.innerText('#matched'), 'Matched: 2.0 MiB (16.7%)');
});

pageTest('a deep frame stays in sight when it is zoomed, and a new view starts at the top', async (page, open) => {
	const heightInWindow = async () =>
		(await page.locator('#flame').boundingBox()).y + (await flameLabels(page)).find(label => label.text === 'right_120').y;

	await open(deepPage);
	await page.evaluate(by => scrollBy(0, by), await heightInWindow() - 400);
	await page.mouse.click((await page.locator('#flame').boundingBox()).width * 0.8, 400);
	assert.equal(await page.innerText('#frame h2'), 'right_120');
	assert.ok(Math.abs(await heightInWindow() - 400) < 2);

	const link = await fragment(page);

	await showView(page, 'Functions');
	assert.equal(await page.evaluate(() => scrollY), 0);
	await page.goto('about:blank');
	await open(deepPage, link);
	assert.ok(await heightInWindow() > 100 && await heightInWindow() < 800);
});

pageTest('a narrow window shows a function’s figures and its details', async (page, open) => {
	for (const width of [860, 420]) {
		await page.setViewportSize({ width, height: 900 });
		await open(deepPage, 'view=functions');
		await page.locator('#functions').getByRole('link', { name: 'common_3', exact: true }).click();
		assert.equal(await page.innerText('#function h2'), 'common_3');
		for (const selector of ['#function h2', '.chosen [data-column="self"]', '.chosen [data-column="total"]'])
			assert.ok(await isInSight(page, selector), `${selector} at ${width}`);
	}
});

pageTest('nothing is cut off at the right, in a report or a comparison', async (page, open) => {
	const diffPage = makePage('diff', report[2], reportOn(gallery({ databaseMiB: 12, fonts: false }))[2]);
	const overflowing = () => page.$$eval('html, .scroller', all => all.filter(each => each.scrollWidth > each.clientWidth).length);
	const overlappingTicks = () => page.$$eval('.axis span', ticks => ticks.map(tick => tick.getBoundingClientRect())
		.filter(box => box.width).filter((box, i, boxes) => i && box.left < boxes[i - 1].right).length);

	for (const [path, width] of [[diffPage, 1280], [diffPage, 420], [galleryPage, 1280], [galleryPage, 860], [galleryPage, 420]]) {
		await page.setViewportSize({ width, height: 900 });
		for (const view of ['view=overview', 'view=flame', 'view=files', 'view=files&file=0', 'view=functions', 'view=timeline']) {
			await open(path, view);
			assert.equal(await overflowing(), 0, `${view} at ${width}`);
			assert.equal(await overlappingTicks(), 0, `${view} at ${width}`);
		}
		if (width === 1280)
			assert.equal(new Set(await page.$$eval('.total', tiles => tiles.map(tile => tile.offsetTop))).size, 1);
	}
});

pageTest('a table is one stop for the Tab key, and the arrows move in it', async (page, open) => {
	await open(deepPage, 'view=functions');
	await press(page, '/', 'Escape');
	assert.equal(await focused(page), 'left_149');
	await press(page, 'ArrowDown', 'Enter');
	assert.deepEqual([await focused(page), await page.innerText('#function h2')], ['right_149', 'right_149']);
	await press(page, 'Tab', 'Tab');
	assert.equal(await focused(page), 'function');

	await open(galleryPage, 'view=files');
	await press(page, '/', 'Escape', 'ArrowLeft');
	assert.deepEqual([await focused(page), (await tableRows(page)).length], ['/data/', 4]);
	await press(page, 'ArrowRight');
	assert.equal((await tableRows(page)).length, 11);
});

pageTest('the focus is never dropped, and the keys work after choosing a thread', async (page, open) => {
	await open(galleryPage);
	await press(page, '/', 'x', 'Escape');
	assert.deepEqual([await focused(page), await fragment(page)], ['flame', '']);

	await page.getByLabel('Thread', { exact: true }).focus();
	await press(page, 'ArrowDown', 'i');
	assert.equal(await fragment(page), 'thread=0&invert=1');
	await page.focus('.chip');
	await press(page, 'Enter');
	assert.deepEqual([await focused(page), await fragment(page)], ['flame', 'invert=1']);
});
