// SPDX-License-Identifier: GPL-2.0
// Several processes, waiting, what was cached at the start, and memory pressure. Sizes follow from machine.js.
import assert from 'node:assert/strict';
import { makePage } from './browser.js';
import { gallery } from './gallery.js';
import { build, service } from './machine.js';
import { Recording, SEEN_CPU, SEEN_HEAP } from './recording.js';
import {
	bars, drag, flameRow, fragment, isInSight, json, mapAt, onFrame, pageTest, pages, press, reportOn, showView, tableRows, totals,
} from './views.js';

/** @typedef {import('playwright-core').Page} Page */

const report = reportOn(build());
const buildPage = makePage(...report), servicePage = makePage(...reportOn(service()));

/** @param {Page} page */
const processRows = page => tableRows(page, '#processes');
/** @param {Page} page @param {string} label */
const chooseProcess = (page, label) => page.getByLabel('Process', { exact: true }).selectOption({ label });
/** @param {Page} page @param {string} label */
const choices = (page, label) => page.getByLabel(label, { exact: true }).locator('option').allTextContents();

pageTest('the processes are rows, which agree with the JSON report, sort and are searched', async (page, open) => {
	await open(buildPage);
	await press(page, '6');
	assert.deepEqual((await processRows(page)).map(row => [row.name, row.pid, row.parent, row.command, row.loaded, row.evicted, row['read-wait']]), [
		['sqlite3', '4400', 'sh (4100)', 'sqlite3 /data/app.db', '8.5 MiB', '0 B', '0 µs'],
		['cc1', '4200', 'sh (4100)', 'cc1 -O4 a.c', '4.0 MiB', '3.0 MiB', '40.0 ms'],
		['cc1', '4300', 'sh (4100)', 'cc1 -O2 a.c', '2.0 MiB', '0 B', '20.0 ms'],
		['sh', '4100', '1', 'sh build.sh', '1.0 MiB', '0 B', '2.00 s'],
	]);

	await press(page, 'p');
	assert.deepEqual((await processRows(page)).map(row => [row.pid, row.loaded, row.evicted, row.faults]),
		json(...report, '--by', 'process').processes.map(row =>
			[String(row.pid), pages(row.loaded_bytes), pages(row.evicted_bytes), String(row.major_faults + row.minor_faults)]));

	await page.locator('th').getByText('Pid').click();
	assert.deepEqual((await processRows(page)).map(row => row.pid), ['4100', '4200', '4300', '4400']);
	await page.fill('#search', '-o2');
	assert.deepEqual((await processRows(page)).map(row => row.pid), ['4300']);
});

pageTest('a process filters the totals and every view, as --process does', async (page, open) => {
	await open(buildPage, 'pages=1');
	for (const { name, pid } of json(...report, '--by', 'process').processes) {
		const { totals: expected } = json(...report, '--process', String(pid));

		await chooseProcess(page, `${name} (${pid})`);

		const shown = await totals(page);

		for (const metric of ['loaded', 'evicted', 'resident', 'used', 'maybe-used', 'unused', 'already-cached'])
			assert.equal(shown[metric], pages(expected[`${metric.replace('-', '_')}_bytes`]), `${metric} of ${pid}`);
	}

	await open(buildPage, 'view=processes');
	await page.getByRole('link', { name: 'cc1' }).first().click();
	assert.match(await page.innerText('#process'), /cc1 \(4200\)\s+Command\s+cc1 -O4 a\.c\s+Parent\s+sh \(4100\)/);
	assert.equal((await processRows(page)).length, 4);
	await showView(page, 'Flame graph');
	assert.deepEqual([await flameRow(page, 1), await flameRow(page, 2)], [['cc1 (4200)'], ['compile']]);
	await showView(page, 'Functions');
	assert.deepEqual([...new Set((await tableRows(page)).map(row => row.total))], ['4.0 MiB']);
	await showView(page, 'Overview');
	assert.deepEqual(await bars(page, '[aria-label="Evictions by cause"]'), [['Reclaim, by hog (4500)', '3.0 MiB']]);
	await showView(page, 'Files');
	await page.getByRole('link', { name: 'a.c' }).click();
	assert.deepEqual(await mapAt(page, 0, 0.5 / 8, 2 / 8, 4.5 / 8), ['used', 'unused', '']);
	await chooseProcess(page, 'cc1 (4300)');
	await page.getByText('Whole file').click();
	assert.deepEqual(await mapAt(page, 0, 2 / 8, 4.5 / 8, 5.5 / 8), ['', 'used', 'unused']);
	assert.equal(await page.locator('[aria-label="Evictions by cause"]').count(), 0);

	await open(makePage(...report, '--process', 'cc1'), 'view=processes');
	assert.equal((await totals(page)).loaded, '6.0 MiB');
	assert.deepEqual(await choices(page, 'Process'), ['All processes', 'cc1 (4200)', 'cc1 (4300)']);
});

pageTest('the table of processes follows the file and the time', async (page, open) => {
	const loaded = async () => (await processRows(page)).map(row => [row.pid, row.loaded]);

	await open(buildPage, 'view=processes&file=0');
	assert.deepEqual(await loaded(), [['4100', '1.0 MiB'], ['4400', '512.0 KiB'], ['4200', '0 B'], ['4300', '0 B']]);
	await open(buildPage, 'view=timeline');
	await drag(page, '#range', 0.25, 0.55);
	await showView(page, 'Processes');
	assert.deepEqual([await loaded(), (await totals(page)).loaded], [[['4400', '8.0 MiB'], ['4300', '2.0 MiB']], '10.0 MiB']);
});

pageTest('a process is chosen by keyboard, is one step and in the link, and limits the threads', async (page, open) => {
	await open(buildPage, 'view=processes');
	await press(page, '/', 'Escape', 'ArrowDown', 'Enter');
	assert.equal((await totals(page)).loaded, '4.0 MiB');
	await press(page, 'ArrowUp', 'Enter');
	await page.reload();
	assert.equal(await page.innerText('.chip span'), 'sqlite3 (4400)');
	assert.deepEqual(await choices(page, 'Thread'), ['All threads', 'sqlite3 (4400)', 'sorter (4401)']);

	await page.getByLabel('Thread', { exact: true }).selectOption({ label: 'sorter (4401)' });
	assert.equal((await totals(page)).loaded, '512.0 KiB');
	await page.locator('#process').getByRole('link', { name: 'sh (4100)' }).click();
	assert.equal((await totals(page)).loaded, '1.0 MiB');
	assert.match(await page.innerText('#process'), /Children\s+cc1 \(4200\), cc1 \(4300\), sqlite3 \(4400\)/);
	await page.goBack();
	assert.equal((await totals(page)).loaded, '512.0 KiB');

	await press(page, 'Escape');
	assert.equal(await fragment(page), 'view=processes');
	await page.getByLabel('Process', { exact: true }).focus();
	await press(page, 'ArrowDown', '2');
	assert.equal(await fragment(page), 'process=0');
	await open(buildPage, 'process=99');
	assert.equal((await totals(page)).loaded, '15.5 MiB');
});

pageTest('the flame graph has a level of processes, if there are several', async (page, open) => {
	await open(buildPage);
	assert.deepEqual(await flameRow(page, 1), ['sqlite3 (4400)', 'cc1 (4200)', 'cc1 (4300)', 'sh (4100)']);
	await onFrame(page, 'hover', 'cc1 (4300)');
	assert.match(await page.innerText('#tooltip'), /cc1 -O2 a\.c\s+2\.0 MiB 12\.9% of loaded/);
	await page.fill('#search', 'cc1');
	assert.equal(await page.innerText('#matched'), 'Matched: 6.0 MiB (38.7%)');

	await press(page, 'Escape', 't');
	await onFrame(page, 'click', 'sqlite3 (4400)');
	assert.deepEqual([await flameRow(page, 2), await flameRow(page, 3)], [['sqlite3 (4400)', 'sorter (4401)'], ['query', 'sort']]);
	await page.getByText('Only this process').click();
	assert.equal((await totals(page)).loaded, '8.5 MiB');
	await page.goBack();
	await press(page, 't', 'o');
	assert.deepEqual(await flameRow(page, 1), ['query', 'compile', 'sh_main', 'sort']);

	await open(buildPage, 'view=files&file=1');
	await page.getByRole('link', { name: 'In the flame graph' }).click();
	assert.equal(await page.innerText('#frame h2'), 'read');

	// What was lost is no process.
	await open(makePage(...reportOn(gallery({ losing: true }))), 'view=processes&processes=1');
	assert.equal((await flameRow(page, 1))[0], '[start-up]');
	assert.doesNotMatch(await page.innerText('#bar') + await page.innerText('#view .tools'), /process/i);
});

pageTest('a file says who loaded it first, and who else used it', async (page, open) => {
	const libc = json(...report).files.find(file => file.path === '/lib/libc.so.6');

	assert.deepEqual([libc.first_loaded_by, ...libc.also_used_by].map(each => each.pid), [4100, 4200, 4300, 4400]);
	await open(buildPage, 'view=files&file=0');
	assert.match(await page.innerText('#file'), /First loaded by\s+sh \(4100\)\s+Also used by\s+cc1 \(4200\), cc1 \(4300\), sqlite3 \(4400\)\n/);
	assert.deepEqual(await bars(page, '[aria-label="Loaded by process"]'), [['sh (4100)', '1.0 MiB'], ['sqlite3 (4400)', '512.0 KiB']]);
	await page.locator('#file .facts').getByRole('link', { name: 'sqlite3' }).click();
	assert.equal((await totals(page)).loaded, '512.0 KiB');
});

pageTest('what was lost may belong to any process', async (page, open) => {
	await open(makePage(...reportOn(build({ losing: true }))), 'view=processes');
	assert.equal((await totals(page)).loaded, '16.5 MiB');
	assert.deepEqual((await processRows(page)).map(row => [row.name, row.loaded]),
		[['sqlite3', '~8.5 MiB'], ['cc1', '~4.0 MiB'], ['cc1', '~2.0 MiB'], ['sh', '~1.0 MiB'], ['[lost]', '1.0 MiB']]);
	assert.match(await page.textContent('#caveats'), /Lost/);
	await chooseProcess(page, 'cc1 (4200)');
	assert.equal((await totals(page)).loaded, '~4.0 MiB');

	// Nothing of this file was lost.
	await showView(page, 'Files');
	await page.getByRole('link', { name: 'a.c' }).click();
	assert.equal((await totals(page)).loaded, '4.0 MiB');
});

pageTest('two processes with one pid stay apart, each with its children', async (page, open) => {
	const recording = new Recording(), file = recording.file('/a', 1);

	[[7, 1, 'old'], [8, 7, 'first'], [7, 1, 'new'], [9, 7, 'second']].forEach(([pid, parent, name], i) => {
		recording.process(pid, parent, name);
		recording.add(file, 10 * i, 4 - i, ['main']);
	});
	await open(makePage(...reportOn(recording)), 'view=processes&pages=1');
	assert.deepEqual((await processRows(page)).map(row => [row.name, row.parent, row.loaded]),
		[['old', '1', '4 pages'], ['first', 'old (7)', '3 pages'], ['new', '1', '2 pages'], ['second', 'new (7)', '1 page']]);
});

pageTest('of very many processes the lists have the largest, and the table has all', async (page, open) => {
	const recording = new Recording(), file = recording.file('/a', 1);

	for (let i = 0; i < 400; i++) {
		recording.process(5000 + i, 1, 'cc1');
		recording.add(file, 2 * i, i === 399 ? 2 : 1, ['main']);
	}
	await open(makePage(...reportOn(recording)), 'view=files&file=0&pages=1');

	const listed = await choices(page, 'Process');

	assert.deepEqual([listed[1], listed.at(-1)], ['cc1 (5399)', '100 smaller ones: see Overview']);
	assert.match(await page.innerText('#file'), /cc1 \(5300\) and 99 more/);
	await showView(page, 'Processes');
	await page.fill('#search', '5398');
	await press(page, 'Enter', 'Enter');
	assert.equal(await page.innerText('select[data-key="process"] :checked'), 'cc1 (5398)');
	assert.equal((await totals(page)).loaded, '1 page');
});

pageTest('CPU and heap recordings have processes too, and a death has its name', async (page, open) => {
	const cpu = new Recording({ seen: SEEN_CPU }), heap = new Recording({ seen: SEEN_HEAP }), crashed = build();

	for (const [pid, name, size] of [[4100, 'make', 1], [4200, 'cc1', 3]]) {
		cpu.process(pid, 1, name);
		cpu.sample(1000 * size, ['main', `in_${name}`]);
		heap.process(pid, 1, name);
		heap.allocate(2 ** 30, size << 20, ['main', `in_${name}`]);
	}
	for (const [recording, metric, expected] of [[cpu, 'cpu', ['3,000', '1,000']], [heap, 'heap-live', ['~3.0 MiB', '~1.0 MiB']]]) {
		await open(makePage(...reportOn(recording)), 'view=processes&process=1');
		assert.deepEqual((await processRows(page)).map(row => row[metric]), expected);
		assert.deepEqual(await bars(page, '#process'), [['in_cc1', expected[0]]]);
	}

	crashed.thread(4300, 'cc1', 4300);
	crashed.abort(['compile']);
	await open(makePage(...reportOn(crashed)));
	assert.match(await page.innerText('.death'), /Process 4300 \(cc1\) died/);
});

pageTest('a comparison matches processes by name, and does not split two programs', async (page, open) => {
	await open(makePage('diff', report[2], reportOn(build({ databaseMiB: 12 }))[2]), 'view=processes');
	assert.deepEqual((await processRows(page)).slice(0, 1).map(row => [row.name, row['loaded-before'], row['loaded-after'], row.loaded]),
		[['sqlite3', '8.5 MiB', '12.5 MiB', '+4.0 MiB']]);
	await chooseProcess(page, 'cc1');
	assert.match(await page.innerText('.total[data-key="loaded"]'), /same\s+6\.0 MiB → 6\.0 MiB/);

	const [before, after] = ['app-1', 'app-2'].map(name => {
		const recording = new Recording();

		recording.process(4100, 1, name);
		recording.thread(4101, 'worker');
		recording.add(recording.file('/a', 1), 0, 1, ['work']);
		return reportOn(recording)[2];
	});

	await open(makePage('diff', before, after), 'threads=1');
	assert.deepEqual([await flameRow(page, 1), await flameRow(page, 2)], [['worker'], ['work']]);
});

pageTest('a process’s name and command stay text', async (page, open) => {
	const markup = '</script><img src=x onerror=alert(1)>"\'&amp;', recording = build();

	recording.process(5000, 4100, markup, `run ${markup}`);
	recording.add(0, 400, 1600, ['main']);
	recording.process(5001, 5000, 'child');
	recording.add(0, 2000, 1, ['main']);
	await open(makePage(...reportOn(recording)), 'file=0');
	await onFrame(page, 'click', `${markup} (5000)`);
	assert.equal(await page.innerText('#frame .command'), `run ${markup}`);
	await chooseProcess(page, `${markup} (5000)`);
	for (const view of ['Overview', 'Files', 'Processes']) {
		await showView(page, view);
		assert.ok((await page.textContent('#view')).includes(markup), view);
		assert.equal(await page.locator('img, #view script, #bar script').count(), 0);
	}
	assert.deepEqual((await processRows(page)).filter(row => row.pid >= 5000).map(row => [row.name, row.parent, row.command]),
		[[markup, 'sh (4100)', `run ${markup}`], ['child', `${markup} (5000)`, 'child']]);

	await open(makePage(...reportOn(service({ hog: markup }))), 'view=overview');
	for (const selector of ['.findings', '[aria-label^="Memory pressure"]', '[aria-label^="Evictions of"]'])
		assert.ok((await page.textContent(selector)).includes(markup), selector);
});

pageTest('the summary has the main thread’s wait, and a read’s wait has its file and stack', async (page, open) => {
	await open(buildPage, 'metric=read-wait&processes=0');
	assert.equal(await page.innerText('.remark'), 'The main thread of sh (4100) waited for storage for 2.50 s, 25.0% of the run.');
	assert.deepEqual([(await totals(page))['read-wait'], await bars(page, '#frame')], ['2.06 s', [['a.c', '2.06 s']]]);
	assert.equal((await flameRow(page, 1))[0], 'sh_main');
	await chooseProcess(page, 'cc1 (4200)');
	assert.match(await page.innerText('.remark'), /^In the whole recording, the main thread/);

	await open(makePage(...reportOn(build({ losing: true }))));
	assert.match(await page.innerText('.remark'), /for at least 2\.50 s/);
});

pageTest('what was cached at the start shows, with its eviction, and belongs to no process', async (page, open) => {
	const cachedAt = async seconds => {
		await page.hover('#range', { position: { x: (await page.locator('#range').boundingBox()).width * seconds / 10, y: 40 } });
		return /In the page cache\s+(.*)/.exec(await page.innerText('#tooltip'))[1];
	};

	await open(servicePage, 'view=overview');
	assert.match(await page.innerText('.answer'), /40\.0 MiB was cached at the start, and 30\.0 MiB of that was evicted\./);
	assert.deepEqual(await bars(page, '[aria-label="Evictions of what was cached at the start"]'), [['Reclaim, by hog (900)', '30.0 MiB']]);
	assert.equal(await page.locator('[aria-label="Evictions by cause"]').count(), 0);
	await showView(page, 'Timeline');
	assert.deepEqual([await cachedAt(2), await cachedAt(5), await cachedAt(9)], ['40.0 MiB', '10.0 MiB', '30.0 MiB']);
	await drag(page, '#range', 0.35, 0.45);
	assert.equal((await totals(page))['start-evicted'], '30.0 MiB');
	await press(page, 'Escape');
	await page.getByLabel('Thread').selectOption({ label: 'server (4100)' });
	assert.match(await page.innerText('.total[data-key="cached-at-start"]'), /n\/a\s+belongs to no process/);

	await open(makePage(...reportOn(service({ displaced: false }))));
	assert.match(await page.innerText('#lead'), /40\.0 MiB was cached at the start\.\s+index\.bin\s+40\.0 MiB/);
	await showView(page, 'Files');
	assert.equal((await tableRows(page)).at(-1)['cached-at-start'], '40.0 MiB');
});

pageTest('the finding names the process that took the memory, and leads to the pressure', async (page, open) => {
	await open(servicePage);
	assert.match(await page.innerText('.findings'), /It fitted until hog \(pid 900\) took 58\.0 MiB under the 80\.0 MiB limit of \/web/);
	await page.getByText('Show the pressure').click();
	assert.ok(await isInSight(page, '[aria-label^="Memory pressure"] h2'));
	assert.match(await page.innerText('[aria-label^="Memory pressure"]'),
		/4\.00 s\s+Room for files\s+20\.0 MiB[^]*Some tasks stalled\s+300\.0 ms\s+All tasks stalled\s+150\.0 ms[^]*hog \(900\)\s+58\.0 MiB\s+58\.0 MiB\s+0 B/);
});

pageTest('with processes, nothing is cut off at 420, 860 or 1280 px', async (page, open) => {
	const recording = build();

	recording.cachedAtStart(2, 100000);
	recording.process(4194000, 4100, 'com.example.gallery:thumbnail_service', `cc1 ${'-I/a/long/path'.repeat(100)}`);
	recording.add(2, 3000, 1000, ['main']);

	const wide = reportOn(recording), widePage = makePage(...wide);

	for (const width of [420, 860, 1280]) {
		await page.setViewportSize({ width, height: 900 });
		for (const [path, view] of [
			[servicePage, 'view=overview'], [widePage, 'view=flame'], [widePage, 'view=files'], [widePage, 'view=files&file=0'],
			[widePage, 'view=processes&process=5'], [widePage, 'view=processes'],
		]) {
			await open(path, view);
			assert.deepEqual(await page.$$eval('html, .scroller, #tabs, .card', all =>
				all.filter(each => each.scrollWidth > each.clientWidth).map(each => each.id || each.className)), [], `${view} at ${width}`);
		}
		for (const selector of ['[aria-current]', 'select', 'td[data-column="pid"]', 'td[data-column="loaded"]'])
			assert.ok(await isInSight(page, selector), `${selector} at ${width}`);
	}
	for (const path of [widePage, makePage('diff', reportOn(service())[2], wide[2])]) {
		await open(path);
		assert.deepEqual(await page.$$eval('.total', tiles => [tiles.length, new Set(tiles.map(tile => tile.offsetTop)).size]), [13, 1]);
	}
});
