// SPDX-License-Identifier: GPL-2.0
// Clicks through each view. Sizes follow from gallery.js; whole tables are compared with the JSON report.
import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { writeApk } from './apk.js';
import { makePage, scratchFile } from './browser.js';
import { DATABASE, gallery } from './gallery.js';
import { leaker } from './leaker.js';
import { Recording, SEEN_CPU, SEEN_HEAP, SEEN_NO_WAIT } from './recording.js';
import {
	bars, flameLabels, flameRow, fragment, json, mapAt, onFrame, pageTest, pages, pixel, press, reportOn, showView, tableRows, totals,
} from './views.js';

const report = reportOn(gallery());
const galleryPage = makePage(...report);

pageTest('it opens on the totals and the flame graph', async (page, open) => {
	await open(galleryPage);
	const { loaded, evicted, resident, faults, wait, cpu } = await totals(page);

	assert.deepEqual([loaded, evicted, resident, faults, wait, cpu], ['12.0 MiB', '2.0 MiB', '10.0 MiB', '32', '4.0 ms', undefined]);
	assert.deepEqual((await flameRow(page, 1)).slice(0, 3), ['[start-up]', '__start_thread', '[truncated]']);

	await page.getByRole('button', { name: 'Pages' }).click();
	assert.equal((await totals(page)).loaded, pages(json(...report).totals.loaded_bytes));
});

pageTest('it opens with the metric and the filters of the command line', async (page, open) => {
	await open(makePage(...report, '--metric', 'faults'));
	assert.deepEqual(await flameRow(page, 1), ['__start_thread']);

	await open(makePage(...report, '--dev-inode', '266338316_25269504'));
	assert.equal((await totals(page)).loaded, '8.0 MiB');
	assert.match(await page.innerText('#caveats'), /--dev-inode 266338316_25269504/);
});

pageTest('the flame graph explains, zooms, searches, inverts and splits', async (page, open) => {
	await open(galleryPage);
	await onFrame(page, 'hover', 'main');
	assert.match(await page.innerText('#tooltip'), /9\.0 MiB 75\.0% of loaded/);
	assert.deepEqual(await bars(page, '#tooltip'),
		[['photos.db', '8.0 MiB'], ['base.apk [the rest]', '768.0 KiB'], ['[metadata of /data]', '256.0 KiB']]);

	await onFrame(page, 'hover', '[truncated]');
	assert.deepEqual(await page.locator('#tooltip .reasons li').allInnerTexts(),
		['512.0 KiB no unwind table', '256.0 KiB the stack copy ended']);

	await onFrame(page, 'click', 'open_assets');
	assert.deepEqual(await flameRow(page, 4), ['pread64', 'openat']);
	await page.reload();
	assert.deepEqual(await flameRow(page, 4), ['pread64', 'openat']);
	await page.getByText('Reset zoom').click();

	// It recurs, and still counts once.
	await page.fill('#search', 'BTREE');
	assert.equal(await page.innerText('#matched'), 'Matched: 8.0 MiB (66.7%)');
	await page.fill('#search', '');

	await page.getByLabel('Invert').check();
	assert.deepEqual((await flameRow(page, 1)).slice(0, 2), ['filemap_read [k]', 'filemap_fault [k]']);
	await page.getByLabel('Kernel frames').uncheck();
	assert.deepEqual((await flameRow(page, 1)).slice(0, 2), ['pread64', 'decode_jpeg']);
	assert.ok((await flameLabels(page)).every(label => !label.text.includes('[k]')));
	await page.getByLabel('By thread').check();
	assert.deepEqual(await flameRow(page, 1), ['main (4100)', 'decoder (4101)']);
	await page.goBack();
	assert.equal((await flameRow(page, 1))[0], 'pread64');
});

pageTest('the overview agrees with the JSON report', async (page, open) => {
	await open(galleryPage, 'pages=1');
	await showView(page, 'Overview');
	assert.deepEqual((await bars(page, '[aria-label="Loaded by thread"]')),
		json(...report, '--by', 'thread').threads.map(row => [`${row.name} (${row.tid})`, pages(row.loaded_bytes)]));

	// 11 MiB of 11.75: what exec loaded has no stack to be complete.
	assert.equal(json(...report).stack_coverage.complete_share.toFixed(3), '0.936');
	assert.match(await page.innerText('[aria-label="Stacks"]'), /93\.6% complete[^]*128 pages no unwind table/);
	assert.match(await page.innerText('[aria-label="Recording"]'), /gallery --cold-start[^]*6\.1\.75, aarch64/);

	await page.getByRole('link', { name: 'decoder (4101)' }).click();
	assert.equal((await totals(page)).loaded, '512 pages');
});

pageTest('the files agree with the JSON report, and sort', async (page, open) => {
	await open(galleryPage, 'pages=1');
	await showView(page, 'Files');
	await page.getByRole('button', { name: 'List' }).click();
	assert.deepEqual((await tableRows(page)).map(row => [row.title, row.loaded, row.evicted, row.faults, row.dev, row.inode]),
		json(...report).files.map(row => [row.path, pages(row.loaded_bytes), pages(row.evicted_bytes),
			String(row.major_faults + row.minor_faults), row.dev, row.inode]));

	await page.locator('th').getByText('Faults').click();
	assert.equal((await tableRows(page))[0].name, 'libcodec.so');
	await page.locator('th').getByText('Faults').click();
	assert.equal((await tableRows(page)).at(-1).name, 'libcodec.so');

	await page.fill('#search', 'roboto');
	assert.deepEqual((await tableRows(page)).map(row => row.inode), ['9223372036854775809']);
});

pageTest('an archive holds its entries, and a directory sums its files', async (page, open) => {
	await open(galleryPage, 'view=files');
	assert.deepEqual((await tableRows(page)).map(row => [row.name.replace(/~~.*/, ''), row.loaded]), [
		['/data/', '11.0 MiB'], ['data/gallery/', '8.0 MiB'], ['photos.db', '8.0 MiB'],
		['app/', '3.0 MiB'], ['base.apk', '3.0 MiB'],
		['lib/arm64/', '2.0 MiB'], ['libcodec.so', '2.0 MiB'], ['[the rest of the archive]', '1.0 MiB'],
		['/system/fonts/', '768.0 KiB'], ['Roboto.ttf', '768.0 KiB'], ['[metadata of /data]', '256.0 KiB'],
	]);

	await page.getByRole('button', { name: 'base.apk' }).click();
	assert.equal((await tableRows(page)).length, 8);
	await page.getByRole('link', { name: 'base.apk' }).click();
	assert.equal((await totals(page)).loaded, '3.0 MiB');
});

pageTest('an archive on the disk is split by entry', async (page, open) => {
	const path = scratchFile('apk'), spool = new Recording({ raw: true });
	const size = writeApk(path, { 'classes.dex': 40, 'lib/arm64/libx.so': 64, 'unread.png': 8 });
	const { ino, mtimeNs } = statSync(path, { bigint: true }), apk = spool.file(path, ino, size, mtimeNs);

	// The last 11 pages of the dex file, the library's header, and the first half of the library.
	spool.wait(1000);
	spool.add(apk, 30, 44, []);
	spool.wait(1000);
	spool.evict(apk, 42, 16);
	spool.wait(2000);
	await open(makePage(...reportOn(spool)), 'view=files&pages=1');
	assert.deepEqual((await tableRows(page)).slice(1).map(row => [row.name, row.loaded, row.evicted]), [
		[basename(path), '44 pages', '16 pages'], ['lib/arm64/', '32 pages', '16 pages'], ['libx.so', '32 pages', '16 pages'],
		['classes.dex', '11 pages', '0 pages'], ['[the rest of the archive]', '1 page', '0 pages'],
	]);

	await page.getByRole('link', { name: 'libx.so' }).click();
	assert.equal((await totals(page)).loaded, '32 pages');
	// An entry's map counts from its own start.
	assert.deepEqual(await mapAt(page, 0, 8 / 64, 24 / 64, 40 / 64), ['unused', 'unused', '']);
	assert.deepEqual(await mapAt(page, 1, 8 / 64, 24 / 64), ['evicted', '']);

	await page.goBack();
	await page.getByRole('link', { name: basename(path), exact: true }).click();
	assert.deepEqual(await mapAt(page, 2, 20 / 116, 70 / 116), ['classes.dex', 'libx.so']);
	assert.deepEqual(await mapAt(page, 0, 20 / 116, 35 / 116, 70 / 116, 80 / 116), ['', 'unused', 'unused', '']);
});

pageTest('a CPU recording shows its cycles, and no page cache', async (page, open) => {
	const recording = new Recording({ seen: SEEN_CPU });

	recording.sample(3000, ['_start', 'main', 'decode']);
	recording.wait(10);
	recording.sample(1000, ['_start', 'main', 'read', 'copy_page@[kernel]']);
	await open(makePage(...reportOn(recording)));
	assert.deepEqual(await totals(page), { cpu: '4,000', samples: '2' });
	assert.match(await page.innerText('#totals'), /cpu-cycles/);
	assert.equal(await page.innerText('#caveats'), '');
	assert.deepEqual(await flameRow(page, 3), ['decode', 'read']);
	assert.deepEqual(await page.locator('#tabs a').allInnerTexts(), ['Overview', 'Flame graph', 'Functions', 'Timeline']);

	await showView(page, 'Functions');
	assert.deepEqual((await tableRows(page)).slice(0, 2).map(row => [row.name, row.self]),
		[['decode', '3,000'], ['copy_page [k]', '1,000']]);
	await showView(page, 'Overview');
	assert.deepEqual(await bars(page, '[aria-label="CPU by library"]'), [['gallery', '3,000'], ['[kernel]', '1,000']]);
	await showView(page, 'Timeline');
	assert.deepEqual(await page.locator('.lane h2').allInnerTexts(), ['CPU']);
});

pageTest('a heap recording shows its leak, the code that allocated it, and the heap over time', async (page, open) => {
	const recording = new Recording({ seen: SEEN_HEAP }), MiB = 2 ** 20;

	// In each of 20 seconds, 1 MiB is kept, and 4 MiB are held for a quarter of the time.
	for (let second = 0; second < 20; second++) {
		recording.allocate((100 + second) * MiB, MiB, ['main', 'remember', 'xmalloc', 'gallery+0x40', 'malloc@/lib/libc.so.6']);
		recording.allocate(MiB, 4 * MiB, ['main', 'decode', 'operator new(unsigned long)@/lib/libstdc++.so.6']);
		recording.wait(250);
		recording.free(MiB);
		recording.wait(750);
	}

	const heap = reportOn(recording);

	await open(makePage(...heap));
	assert.deepEqual(await totals(page),
		{ 'heap-live': '~20.0 MiB', 'heap-allocated': '~100.0 MiB', 'heap-live-blocks': '~20', 'heap-allocated-blocks': '~40' });
	assert.deepEqual(await page.locator('#tabs a').allInnerTexts(), ['Overview', 'Flame graph', 'Functions', 'Timeline']);
	assert.match(await page.innerText('#lead'), /20\.0 MiB in 20 blocks was never freed[^]*Code that allocated it\s+remember\s+~20\.0 MiB/i);
	await page.getByText('Show the stack').click();
	assert.match(await page.innerText('#frame .headline'), /~20\.0 MiB 100% of heap-live/);

	await page.click('.total[data-key="heap-allocated"]');
	await showView(page, 'Functions');
	assert.deepEqual((await tableRows(page)).slice(0, 2).map(row => [row.name, row.self]), [['decode', '~80.0 MiB'], ['gallery+0x40', '~20.0 MiB']]);
	assert.deepEqual(json(...heap, '--by', 'function', '--metric', 'heap-allocated').functions.slice(0, 2).map(row => row.name),
		['decode', 'gallery+0x40']);

	await showView(page, 'Timeline');
	await page.hover('#range', { position: { x: (await page.locator('#range').boundingBox()).width * 9.6 / 20, y: 40 } });
	assert.match(await page.innerText('#tooltip'), /Heap in use\s+~10\.0 MiB/);
});

pageTest('picking a file draws its map, and filters every view', async (page, open) => {
	await open(galleryPage, 'view=files');
	await page.getByRole('link', { name: 'photos.db' }).click();
	assert.match(await page.innerText('#file'), /266338316_25269504/);
	assert.deepEqual(await mapAt(page, 0, 1 / 16, 7 / 16, 9 / 16), ['unused', 'unused', '']);
	assert.deepEqual(await mapAt(page, 1, 1 / 16, 3 / 16), ['evicted', '']);

	await showView(page, 'Flame graph');
	assert.deepEqual(await flameRow(page, 3), ['load_albums']);
	assert.equal((await totals(page)).loaded, '8.0 MiB');
	await page.locator('.chip', { hasText: DATABASE }).click();
	assert.equal((await totals(page)).loaded, '12.0 MiB');
});

pageTest('the functions agree with the JSON report, with --dsos too', async (page, open) => {
	for (const filter of [[], ['--dsos', '*libsqlite.so']]) {
		await open(filter.length ? makePage(...report, ...filter) : galleryPage, 'pages=1&view=functions');
		assert.deepEqual((await tableRows(page)).map(row => [row.name.replace(' [k]', ''), row.self, row.total]).sort(),
			json(...report, ...filter, '--by', 'function').functions
				.map(row => [row.name, pages(row.loaded_bytes), pages(row.total.loaded_bytes)]).sort());
	}
});

pageTest('a function has its callers, callees and files', async (page, open) => {
	await open(galleryPage);
	await showView(page, 'Functions');
	await page.locator('#functions').getByRole('link', { name: 'btree_search' }).click();
	assert.deepEqual(await bars(page, '[aria-label="Callers"]'), [['load_albums', '8.0 MiB'], ['btree_search', '4.0 MiB']]);
	assert.deepEqual(await bars(page, '[aria-label="Callees"]'), [['pread64', '8.0 MiB'], ['btree_search', '4.0 MiB']]);
	assert.deepEqual(await bars(page, '[aria-label="Files"]'), [['photos.db 254:12 inode 25269504', '8.0 MiB']]);
});

pageTest('dragging over the timeline filters every view', async (page, open) => {
	await open(galleryPage);
	await showView(page, 'Timeline');

	const { x, y, width } = await page.locator('#range').boundingBox();
	const moveTo = seconds => page.mouse.move(x + width * seconds / 10, y + 40);

	await moveTo(9);
	assert.match(await page.innerText('#tooltip'), /In the page cache\s+10\.0 MiB/);
	await moveTo(7.5);
	assert.match(await page.innerText('#tooltip'), /In the page cache\s+11\.2 MiB/);
	await page.mouse.down();
	await moveTo(5);
	await page.mouse.up();
	assert.deepEqual(await bars(page, '#period'), [['libcodec.so', '2.0 MiB']]);

	await showView(page, 'Files');
	assert.equal((await tableRows(page)).at(-1).name, 'libcodec.so');
	assert.equal((await totals(page)).loaded, '2.0 MiB');
});

pageTest('the keyboard alone reaches the frames, the range and the theme', async (page, open) => {
	await open(galleryPage);
	await page.focus('#flame');
	await press(page, 'ArrowDown', 'ArrowRight', 'ArrowDown');
	assert.equal(await page.innerText('#frame h2'), 'decode_worker');
	await press(page, 'Enter', 'ArrowDown');
	assert.deepEqual(await flameRow(page, 1), ['__start_thread']);
	assert.equal(await page.innerText('#frame h2'), 'decode_jpeg');

	await press(page, 'Escape', '/', 'm', 'a', 'i', 'n');
	assert.equal(await fragment(page), 'search=main');
	await press(page, 'Escape', '5');
	await page.focus('#range');
	await press(page, ...Array(9).fill('Shift+ArrowLeft'));
	assert.equal((await totals(page)).loaded, '11.2 MiB');

	await press(page, 'Escape', 'm', 'd');
	assert.equal(await fragment(page), 'view=timeline&metric=evicted&theme=dark');
	assert.equal(await page.$eval('html', html => getComputedStyle(html).colorScheme), 'dark');
	await press(page, '?');
	assert.ok(await page.isVisible('#keys'));
});

pageTest('what is lost or unavailable shows in every view, and is never 0', async (page, open) => {
	const damaged = reportOn(gallery({ losing: true, seen: SEEN_NO_WAIT }));
	const { warnings, inexact, unavailable } = json(...damaged);

	assert.ok(warnings.length && unavailable.fault_wait_ns);
	await open(makePage(...damaged), 'metric=wait');
	for (const view of ['Overview', 'Files', 'Functions', 'Timeline', 'Flame graph']) {
		await showView(page, view);
		const shown = await page.innerText('#caveats');

		for (const text of [...warnings, ...Object.values(inexact), ...Object.values(unavailable)])
			assert.ok(shown.includes(text), `${view} lacks: ${text}`);
	}
	const { loaded, wait } = await totals(page);

	assert.deepEqual([loaded, wait], ['13.0 MiB', 'n/a']);
	assert.ok((await flameRow(page, 1)).includes('[lost]'));

	// It has no time, so no range holds it, and any range may lack it.
	await page.evaluate(() => (location.hash = 'to=20'));
	await page.locator('.chip').waitFor();
	assert.equal((await totals(page)).loaded, '~1.2 MiB');
});

pageTest('hostile names stay text', async (page, open) => {
	const markup = '</script><!--<script>"\'\\&amp;<img src=x onerror=alert(1)>{{script}}';
	const recording = new Recording({ command: markup, pageSize: 16384 });

	recording.thread(7, markup);
	recording.add(recording.file(`/${markup}`, 1), 0, 3, [`${markup}@/${markup}`]);
	recording.add(recording.file('/数据/照片.db', 2), 0, 2, [`[truncated]${markup}`, '__proto__']);
	recording.add(recording.file(Buffer.from('/a\n\x1b[2J\xff', 'latin1'), 3), 0, 1, ['constructor']);
	recording.wait(1);
	await open(makePage(...reportOn(recording)), 'flat=1&pages=1');
	assert.equal(await page.title(), `${markup} · pagetrail`);
	await onFrame(page, 'hover', markup);
	assert.equal(await page.innerText('#tooltip h2'), markup);

	for (const view of ['Overview', 'Functions', 'Timeline', 'Files']) {
		await showView(page, view);
		assert.ok((await page.textContent('#view')).includes(markup.slice(2)), view);
		assert.equal(await page.locator('img, #view script').count(), 0);
	}
	assert.deepEqual((await tableRows(page)).map(row => [row.title, row.loaded]),
		[[`/${markup}`, '3 pages'], ['/数据/照片.db', '2 pages'], ['/a\\x0a\\x1b[2J\\xff', '1 page']]);
});

pageTest('one page of a large file shows on its map, and a long list opens', async (page, open) => {
	const recording = new Recording(), file = recording.file('/a', 1, 6000 * 4096);

	recording.add(file, 0, 3000, ['reader']);
	for (let i = 0; i < 20; i++) {
		recording.add(file, 4000 + 60 * i, 1, ['reader']);
		recording.add(recording.file(`/small${i}`, 2 + i), 0, 1, ['reader']);
	}
	recording.wait(1000);
	await open(makePage(...reportOn(recording)), 'view=functions');
	await page.getByRole('button', { name: '5 others' }).click();
	assert.equal((await bars(page, '[aria-label="Files"]')).length, 21);

	await showView(page, 'Files');
	await page.getByRole('link', { name: '/a', exact: true }).click();
	assert.deepEqual(await mapAt(page, 0, 1000 / 6000, 4001 / 6000, 4030 / 6000), ['unused', 'unused', '']);
});

pageTest('a narrow frame keeps the telling end of a C++ name', async (page, open) => {
	const recording = new Recording(), file = recording.file('/a', 1);

	recording.add(file, 0, 93, ['wide']);
	recording.add(file, 93, 7, ['android::uirenderer::Cache<std::pair<int, int> >::trim(std::string const&) const']);
	await open(makePage(...reportOn(recording)));
	assert.deepEqual(await flameRow(page, 1), ['wide', 'Cache::trim']);
});

pageTest('Java methods follow each other without ART’s frames, and keep their class when narrow', async (page, open) => {
	const recording = new Recording(), file = recording.file('/a', 1);
	const [art, dex] = ['/apex/com.android.art/lib64/libart.so', '/data/app/base.apk!/classes.dex'];
	const bridge = [`MterpInvokeVirtual@${art}`, `art::interpreter::Execute@${art}`];
	const main = ['main', ...bridge, 'android.os.Looper.loop@/system/framework/framework.jar', ...bridge];

	recording.add(file, 0, 86, [...main, `com.example.gallery.Albums.load@${dex}`, `art::ClassLinker::FindClass@${art}`]);
	recording.add(file, 86, 14, [...main, 'com.example.gallery.thumbnails.internal.Cache$Loader.<init>@[JIT app cache]']);
	await open(makePage(...reportOn(recording)));
	assert.deepEqual([await flameRow(page, 2), await flameRow(page, 3), await flameRow(page, 4)],
		[['android.os.Looper.loop'], ['com.example.gallery.Albums.load', 'Cache$Loader.<init>'], ['art::ClassLinker::FindClass']]);
	await page.fill('#search', 'Albums.load');
	assert.equal(await page.innerText('#matched'), 'Matched: 344.0 KiB (86.0%)');
});

pageTest('an empty recording, or a senseless fragment, still gives every view', async (page, open) => {
	await open(makePage(...reportOn(new Recording())));
	for (const view of ['Overview', 'Files', 'Functions', 'Timeline', 'Flame graph'])
		await showView(page, view);
	assert.match(await page.innerText('#view'), /Nothing here counts as “loaded”/);

	await open(galleryPage, 'view=x&metric=x&file=99&thread=-7&function=1e9&from=900&zoom=x.99&sort=%');
	assert.equal((await totals(page)).loaded, '12.0 MiB');
	assert.equal((await flameRow(page, 1))[0], '[start-up]');
});

pageTest('a page that was cut short says so', async (page, open) => {
	const cut = scratchFile('html'), whole = readFileSync(galleryPage, 'utf8');

	writeFileSync(cut, whole.slice(0, whole.indexOf('"cells"')));
	await open(cut);
	assert.match(await page.textContent('#view'), /the file is cut short/);
});

pageTest('a comparison is red where it grew and blue where it shrank', async (page, open) => {
	const later = gallery({ databaseMiB: 12, fonts: false, install: 'QmFyQmF6MDk4NzY1NDMyMQ' });
	const diff = ['diff', report[2], later.save(scratchFile('data'))];
	const colourOf = async name => {
		const { x, y } = (await flameLabels(page)).find(label => label.text.includes(name));
		const [red, , blue] = await pixel(page, '#flame', x - 3, y);

		return Math.abs(red - blue) < 20 ? 'grey' : red > blue ? 'red' : 'blue';
	};

	await open(makePage(...diff));
	assert.equal((await totals(page)).loaded, '+3.2 MiB');
	assert.deepEqual([await colourOf('load_albums'), await colourOf('decode_jpeg'), await colourOf('− ')], ['red', 'grey', 'blue']);
	await onFrame(page, 'hover', 'load_albums');
	assert.match(await page.innerText('#tooltip'), /\+4\.0 MiB 8\.0 MiB → 12\.0 MiB/);

	await page.getByRole('button', { name: 'Pages' }).click();
	await showView(page, 'Files');
	await page.getByRole('button', { name: 'List' }).click();
	assert.deepEqual((await tableRows(page)).map(row => [row.title, row['loaded-before'], row['loaded-after']]).sort(),
		json(...diff).files.map(({ path, loaded_bytes: loaded }) => [path, pages(loaded.before), pages(loaded.after)]).sort());
	await showView(page, 'Functions');
	assert.deepEqual((await tableRows(page)).slice(0, 2).map(row => [row.name, row.self]),
		[['pread64', '+1,024 pages'], ['draw_text', '−192 pages']]);
	await showView(page, 'Overview');
	assert.deepEqual((await bars(page, '[aria-label="Loaded by file"]'))[0], ['photos.db', '+1,024 pages']);
});

pageTest('use is a bar in each row, and a finding leads to its file', async (page, open) => {
	const life = reportOn(leaker());
	const { totals: expected, findings } = json(...life);

	await open(makePage(...life), 'view=files&flat=1&pages=1');
	const shown = await totals(page);

	for (const metric of ['used', 'maybe-used', 'unused', 'already-cached', 'anon', 'anon-resident'])
		assert.equal(shown[metric], (metric.startsWith('anon') ? '~' : '') + pages(expected[`${metric.replace('-', '_')}_bytes`]), metric);
	assert.deepEqual((await tableRows(page)).map(row => [row.name, row.use, row['already-cached']]),
		[['weights.bin', '75.0%', '0 pages'], ['[metadata of /]', 'n/a', 'n/a'], ['libc.so', 'n/a', '1 page']]);
	assert.match(await page.locator('td .use-bar').getAttribute('title'), /Used: 1,024 pages[^]*Unused: 3,072 pages/);

	await page.getByRole('link', { name: 'libc.so' }).click();
	assert.match(await page.innerText('#file'), /Also mapped by\s+init \(1\)/);

	await showView(page, 'Overview');
	assert.deepEqual(await page.locator('.findings li:not(.death) strong').allTextContents(),
		findings.map(({ summary }) => summary.replace(/^anon/, 'Anon')));
	await page.getByText('Show the file').click();
	assert.match(await page.innerText('#file'), /Kswapd\s+256 pages/);
	assert.deepEqual(await mapAt(page, 0, 2 / 16, 7 / 16), ['used', 'unused']);
});

pageTest('a leak shows as growth, a mapping, a stack and a crash', async (page, open) => {
	await open(makePage(...reportOn(leaker())), 'view=timeline');
	await page.hover('#range', { position: { x: (await page.locator('#range').boundingBox()).width * 10.5 / 41, y: 40 } });
	assert.match(await page.innerText('#tooltip'), /File\s+4\.0 MiB\s+Anonymous\s+20\.0 MiB\s+Shared\s+0 B/);

	await showView(page, 'Overview');
	assert.match(await page.innerText('.crash'), /SIGSEGV\) at address 0x0[^]*extract[^]*main[^]*Anonymous\s+80\.0 MiB/);
	assert.match(await page.innerText('[aria-label^="Memory"]'), /Anonymous\s+80\.0 MiB\s+80\.0 MiB\s+\+2\.0 MiB\/s/);
	assert.match(await page.innerText('[aria-label^="Mappings"]'), /\[anon:glue\][^]*\+2\.0 MiB\/s/);

	await page.locator('.findings li', { hasText: /anonymous/i }).getByText('Show the stack').click();
	assert.equal(await page.innerText('#frame h2'), 'copy_input');
	assert.match(await page.innerText('#frame .headline'), /~80\.0 MiB 100% of anon-resident/);
});
