// SPDX-License-Identifier: GPL-2.0
// What the page says of waste, of uncertainty and of how the target died. Sizes follow from rereader.js.
import assert from 'node:assert/strict';
import { makePage } from './browser.js';
import { leaker } from './leaker.js';
import { Recording } from './recording.js';
import { rereader } from './rereader.js';
import {
	bars, drag, flameRow, isInSight, mapAt, onFrame, pageTest, press, reportOn, showView, tableRows, totals,
} from './views.js';

const rereaderPage = makePage(...reportOn(rereader()));

/** @param {import('playwright-core').Page} page */
async function ranges(page) {
	return (await tableRows(page, '#ranges')).map(row => [row.name, row['range-use'], row['range-loaded'], row['range-asker']]);
}

pageTest('the first screen has the findings, the waste and the code that asked', async (page, open) => {
	await page.setViewportSize({ width: 1280, height: 720 });
	await open(rereaderPage);
	assert.match(await page.innerText('.findings'), /big\.bin: 6\.2 MiB of 14\.5 MiB loaded had been evicted before/);
	assert.equal(await page.innerText('.answer h2'), '14.5 MiB loaded. 4.5 MiB of it was never used, and up to 2.0 MiB more may be unused.');
	assert.match(await page.innerText('.largest'), /big\.bin\s+14\.5 MiB\s+6\.2 MiB by (first|second)_pass/);
	assert.ok(await isInSight(page, '#lead'));
	assert.deepEqual(await page.locator('#frame .bars').nth(1).locator('.name').allInnerTexts(), ['first_pass', 'second_pass', 'map_tail']);
});

pageTest('the code that asked is the program’s own, and has a name if one is near', async (page, open) => {
	const recording = new Recording(), file = recording.file('/a', 1);

	recording.add(file, 0, 4, ['main', '_PyEval_EvalFrameDefault', 'gallery+0x4b950e', 'pread@/lib/libc.so.6']);
	recording.add(file, 4, 3, ['main', 'load_config', 'std::istream::read(char*, long)@/lib/libstdc++.so.6', 'read@/lib/libc.so.6']);
	recording.add(file, 7, 2, ['main', 'load_plugin', 'dlopen@/lib/libc.so.6', 'ld-linux.so.3+0x10@/lib/ld-linux.so.3']);
	recording.add(file, 9, 1, ['main', 'in_static_program', '_IO_fread', '__libc_read']);
	await open(makePage(...reportOn(recording)), 'view=overview');
	assert.deepEqual((await bars(page, '[aria-label="Loaded by the code that asked"]')).map(([name]) => name),
		['_PyEval_EvalFrameDefault', 'load_config', 'load_plugin', 'in_static_program']);
});

pageTest('code that touched anonymous memory first is called just that', async (page, open) => {
	await open(makePage(...reportOn(leaker()), '--metric', 'anon-resident'));
	for (const view of ['Flame graph', 'Overview', 'Timeline']) {
		await showView(page, view);
		assert.match(await page.textContent('#view'), /ode that touched it first/, view);
		assert.doesNotMatch(await page.innerText('body'), /that asked/i, view);
	}
});

pageTest('runs of unnamed and start-up frames are folded, and unfold', async (page, open) => {
	const column = async depth => Promise.all(Array.from({ length: depth }, async (_, i) => (await flameRow(page, i + 1))[0]));

	await open(rereaderPage);
	assert.deepEqual(await column(5), ['[start-up]', 'first_pass', 'python+…', 'pread', 'vfs_read [k]']);
	await page.fill('#search', '__libc_start');
	await page.getByText('Folded frames match').click();
	assert.deepEqual(await column(6), ['python+0x10', '__libc_start_main', 'libc.so.6+0x27', 'first_pass', 'python+0x20', 'python+0x30']);
	assert.equal(await page.innerText('#matched'), 'Matched: 14.5 MiB (100%)');
});

pageTest('a file’s map shows what was never used, with the stack behind it', async (page, open) => {
	await open(rereaderPage, 'view=files');
	await page.getByRole('link', { name: 'big.bin' }).click();
	assert.deepEqual(await mapAt(page, 0, ...[0.1, 3.9, 4.1, 6.2, 6.3, 13.9, 14.1].map(mebibytes => mebibytes / 16)),
		['used', 'used', 'unused', 'unused', '', '', 'maybe-used']);
	assert.deepEqual(await mapAt(page, 1, 6.2 / 16, 15 / 16), ['evicted', '']);
	assert.deepEqual(await ranges(page), [
		['4.0 MiB to 6.25 MiB', 'Unused', '2.2 MiB', 'first_pass'], ['4.0 MiB to 6.25 MiB', 'Unused', '2.2 MiB', 'second_pass'],
		['14.0 MiB to 16.0 MiB', 'Maybe used', '2.0 MiB', 'map_tail'],
		['0 to 4.0 MiB', 'Used', '4.0 MiB', 'first_pass'], ['0 to 4.0 MiB', 'Used', '4.0 MiB', 'second_pass'],
	]);
	assert.match(await page.innerText('#stack'), /4\.0 MiB to 6\.25 MiB[^]*pread[^]*first_pass/);

	const paints = await page.$$eval('.map-lane i', layers => layers.map(layer => getComputedStyle(layer).background));

	assert.equal(new Set(paints).size, 4);
	await drag(page, '#map .drag-layer', 15 / 16, 15 / 16);
	assert.match(await page.innerText('#stack'), /14\.0 MiB to 16\.0 MiB[^]*mmap[^]*map_tail/);
	await page.getByRole('link', { name: 'In the flame graph' }).click();
	assert.equal(await page.innerText('#frame h2'), 'mmap');
});

pageTest('the map zooms by pointer and by key, and a link keeps the zoom', async (page, open) => {
	await open(rereaderPage, 'view=files&file=0');
	await drag(page, '#map .drag-layer', 3.01 / 16, 4.99 / 16);
	await page.reload();
	assert.match(await page.innerText('#map .tools'), /Showing 3\.0 MiB to 5\.0 MiB/);
	assert.deepEqual(await mapAt(page, 0, 0.49, 0.51), ['used', 'unused']);
	assert.equal((await ranges(page)).length, 4);

	await page.focus('#map .drag-layer');
	await press(page, '+', 'ArrowRight');
	assert.match(await page.innerText('#map .tools'), /Showing 3\.75 MiB to 4\.75 MiB/);
	await press(page, 'Escape');
	assert.match(await page.innerText('#map .tools'), /Showing 0 to 16\.0 MiB/);
});

pageTest('a library’s map has its sections, also inside an archive', async (page, open) => {
	const recording = new Recording();

	// Of 60 pages of code the first 20 are read, and none of the 40 of data.
	for (const [path, first] of [['/libx.so', 0], ['/base.apk', 500]]) {
		const file = recording.file(path, 1 + first, (first + 100) * 4096);

		if (first)
			recording.entry(file, 'liby.so', first, 100);
		recording.section(file, '.text', first, 60);
		recording.section(file, '.rodata', first + 60, 40);
		recording.read(file, first, 20, ['main']);
		recording.add(file, first, 90, ['main']);
	}

	const path = makePage(...reportOn(recording));

	for (const name of ['libx.so', 'liby.so']) {
		await open(path, 'view=files&flat=1&pages=1');
		await page.getByRole('link', { name }).click();
		assert.deepEqual(await mapAt(page, 1, 0.59, 0.61), ['.text', '.rodata']);
		assert.deepEqual((await tableRows(page, '#sections')).map(row => [row.name, row['section-loaded'], row['section-unused']]),
			[['.text', '60 pages', '40 pages'], ['.rodata', '30 pages', '30 pages']]);
	}
	await page.getByRole('link', { name: '.rodata' }).click();
	assert.match(await page.innerText('#map .tools'), /Showing page 60 to 100/);
});

pageTest('with more ranges than the page holds, the map is coarser and loses nothing', async (page, open) => {
	const recording = new Recording(), file = recording.file('/a', 1, 80000 * 4096);

	// Of each pair of pages, the first is read.
	for (let index = 0; index < 80000; index += 2) {
		recording.read(file, index, 1, ['main']);
		recording.add(file, index, 2, ['main']);
	}
	recording.wait(1000);
	await open(makePage(...reportOn(recording)), 'view=files&file=0&pages=1');

	const { loaded, used, unused } = await totals(page), [range, ...others] = await tableRows(page, '#ranges');

	assert.deepEqual([loaded, used, unused], ['80,000 pages', '40,000 pages', '40,000 pages']);
	assert.deepEqual([range['range-use'], range['range-loaded'], range['range-unused'], others], ['Mixed', loaded, unused, []]);
});

pageTest('an eviction stands at its own time', async (page, open) => {
	await open(rereaderPage, 'view=timeline&metric=evicted');

	const { x, width } = await page.locator('[aria-label="Evicted"] path.bars').evaluate(path => {
		const box = path.getBBox(), whole = path.ownerSVGElement.viewBox.baseVal.width;

		return { x: box.x / whole, width: box.width / whole };
	});

	assert.ok(x > 0.39 && x + width < 0.41, `the bars are at ${x}`);
	await drag(page, '#range', 0.35, 0.45);
	assert.deepEqual([(await totals(page)).evicted, (await totals(page)).loaded], ['6.2 MiB', '0 B']);
	await drag(page, '#range', 0.05, 0.15);
	assert.deepEqual([(await totals(page)).evicted, (await totals(page)).loaded], ['0 B', '6.2 MiB']);

	await open(rereaderPage, 'view=timeline&metric=resident');
	assert.deepEqual(await page.locator('.lane h2').allInnerTexts(), ['Resident', 'In the page cache', 'Faults']);
});

pageTest('a file’s map and its evictions follow the thread and the time', async (page, open) => {
	const askers = async () => [...new Set((await ranges(page)).map(row => row[3]))];
	const evictions = page.locator('[aria-label="Evictions by cause"] li');

	await open(rereaderPage, 'view=files&file=0');
	await page.getByLabel('Thread').selectOption({ label: 'worker (4101)' });
	assert.deepEqual([await askers(), await evictions.count()], [['second_pass', 'map_tail'], 0]);
	await page.getByLabel('Thread').selectOption({ label: 'main (4100)' });
	assert.deepEqual([await askers(), await evictions.count()], [['first_pass'], 1]);

	// From 0 to 2 s, and from 3 to 5 s.
	await open(rereaderPage, 'view=files&file=0&to=48');
	assert.deepEqual([await askers(), await evictions.count(), await page.locator('.map-lane').count()], [['first_pass'], 0, 1]);
	await open(rereaderPage, 'view=files&file=0&from=72&to=120');
	assert.deepEqual([await mapAt(page, 0, 0.1), await mapAt(page, 1, 0.1)], [[''], ['evicted']]);
	assert.match(await evictions.innerText(), /Advice.*\s+6\.2 MiB/);
});

pageTest('wherever unused is shown, so is how much more may be unused', async (page, open) => {
	await open(rereaderPage, 'metric=unused');
	assert.match(await page.innerText('.total[data-key="unused"]'), /4\.5 MiB\s+up to 2\.0 MiB more/);
	await onFrame(page, 'hover', '[start-up]');
	assert.match(await page.innerText('#tooltip'), /4\.5 MiB 100% of unused\s+up to 2\.0 MiB more/);

	await showView(page, 'Overview');
	assert.deepEqual(await bars(page, '[aria-label="Unused by function"]'), [['pread', '4.5 MiB'], ['mmap', '0 B up to 2.0 MiB more']]);
	await showView(page, 'Files');
	assert.deepEqual((await tableRows(page)).map(row => [row.unused, row.use]).at(-1), ['4.5 MiB up to 2.0 MiB more', '31.0% up to 44.8%']);
	await showView(page, 'Functions');
	assert.equal((await tableRows(page)).find(row => row.name === 'map_tail').total, '0 B up to 2.0 MiB more');
	await showView(page, 'Timeline');
	assert.match(await page.innerText('[aria-label="Unused"] .legend'), /May also be unused/);

	await open(rereaderPage, 'metric=unused&from=200');
	assert.match(await page.innerText('#view'), /Nothing here is unused for certain, but up to 2\.0 MiB may be/);

	const [, , before] = reportOn(rereader()), [, , after] = reportOn(rereader());

	await open(makePage('diff', before, after, '--metric', 'unused'));
	assert.equal(await page.innerText('.answer h2'), 'Unused: same (4.5 MiB → 4.5 MiB); the change may be −2.0 MiB to +2.0 MiB');
	await showView(page, 'Files');
	assert.deepEqual((await tableRows(page)).map(row => [row['unused-before'], row['unused-after']]).at(-1),
		['4.5 MiB, up to 2.0 MiB more', '4.5 MiB, up to 2.0 MiB more']);
});

pageTest('a loss marks the figures that it touches, and no others', async (page, open) => {
	const recording = new Recording(), [whole, torn] = [recording.file('/whole', 1), recording.file('/torn', 2)];

	recording.add(whole, 0, 512, ['main', 'read_whole']);
	recording.add(torn, 0, 256, ['main', 'read_torn']);
	recording.dropping = true;
	recording.add(torn, 256, 64, []);
	recording.wait(1000);
	await open(makePage(...reportOn(recording)), 'view=overview');
	assert.equal((await totals(page)).loaded, '3.2 MiB');
	assert.deepEqual(await bars(page, '[aria-label="Loaded by file"]'), [['whole', '2.0 MiB'], ['torn', '1.2 MiB']]);
	assert.deepEqual(await bars(page, '[aria-label="Loaded by function"]'),
		[['read_whole', '2.0 MiB'], ['read_torn', '~1.0 MiB'], ['[lost]', '256.0 KiB']]);
	assert.match(await page.innerText('#caveats'), /~ Uncertain/);
	assert.match(await page.innerText('[aria-label="Stacks"]'), /Complete\s+~3\.0 MiB/);

	await showView(page, 'Timeline');
	await page.hover('#range', { position: { x: 1, y: 40 } });
	assert.match(await page.innerText('#tooltip'), /Loaded\s+~3\.0 MiB/);
	await page.goBack();

	await page.locator('#view').getByRole('link', { name: 'torn', exact: true }).click();
	await showView(page, 'Files');
	assert.match(await page.innerText('#view'), /The map has 1\.0 MiB loaded, and the total is 1\.2 MiB: lost events have no offsets/);
});

pageTest('it says how the target died, with the stack where there is one', async (page, open) => {
	const aborted = new Recording(), killed = new Recording();

	aborted.wait(5);
	aborted.abort(['_start', 'main', 'failed_check', 'abort@/lib/libc.so.6']);
	await open(makePage(...reportOn(aborted)));
	assert.match(await page.innerText('.death'), /Process 4100 died: abort.*SIGABRT.*, in failed_check/);
	await page.getByText('Show how it died').click();
	assert.match(await page.innerText('.crash .stack'), /abort[^]*failed_check[^]*main/);

	killed.wait(5);
	killed.runOutOfMemory();
	await open(makePage(...reportOn(killed)), 'view=overview');
	assert.match(await page.innerText('.crash'), /killed by the OOM killer[^]*with no stack/);
});

pageTest('it shows the conditions, and where two recordings differ in them', async (page, open) => {
	const [cold, warm] = [1, 0].map(dropped => {
		const recording = new Recording();

		recording.condition('source', 0, 'module');
		recording.condition('cold', dropped);
		recording.condition('memory', 3 * 2 ** 30);
		recording.add(recording.file('/a', 1), 0, 1, ['main']);
		return reportOn(recording);
	});

	await open(makePage(...cold), 'view=overview');
	assert.match(await page.innerText('[aria-label="Recording"]'), /Cold\s+yes[^]*3\.0 GiB/);
	await open(makePage('diff', cold[2], warm[2]));
	assert.deepEqual(await page.locator('#caveats .differs span').allInnerTexts(), ['cold: yes before, no after']);
});

pageTest('pages past the end of a file are neither loaded nor evicted', async (page, open) => {
	const recording = new Recording(), file = recording.file('/squashed', 1, 3000);

	recording.read(file, 0, 1, ['main']);
	recording.add(file, 0, 32, ['main']);
	recording.evict(file, 1, 31, 'pastEnd');
	recording.wait(1);
	await open(makePage(...reportOn(recording)), 'view=files&file=0&pages=1');

	const shown = await totals(page);

	assert.deepEqual([shown.loaded, shown.evicted, shown.unused, shown['past-end']], ['1 page', '0 pages', '0 pages', '31 pages']);
	assert.deepEqual(await ranges(page), [['page 0 to 1', 'Used', '1 page', 'main']]);
});
