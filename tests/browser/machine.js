// SPDX-License-Identifier: GPL-2.0
// Made-up recordings of several processes, ten seconds long, whose figures can be worked out by hand.
import { Recording } from './recording.js';

export const MiB = 2 ** 20;

const PAGES = MiB / 4096;
const READ = ['read@/lib/libc.so.6', 'vfs_read@[kernel]'];

/** A shell runs a compiler twice, and then a database with two threads. All map one library. */
export function build({ databaseMiB = 8, losing = false } = {}) {
	const recording = new Recording({ command: 'sh build.sh' });
	const libc = recording.file('/lib/libc.so.6', 1), source = recording.file('/src/a.c', 2), database = recording.file('/data/app.db', 3, 16 * MiB);

	// At 1 s: 1 MiB, for which it waits 500 ms.
	recording.process(4100, 1, 'sh', 'sh build.sh');
	recording.wait(1000);
	recording.add(libc, 0, PAGES, ['sh_main'], 'fault');
	recording.fault(libc, 0, 500e6, ['sh_main']);

	// At 2 s and at 3 s: 4 MiB and 2 MiB, of which each reads 1 MiB.
	for (const [pid, first, size] of [[4200, 0, 4], [4300, 4, 2]]) {
		recording.wait(1000);
		recording.process(pid, 4100, 'cc1', `cc1 -O${size} a.c`);
		recording.fault(libc, 1, 0, ['compile']);
		recording.read(source, first * PAGES, PAGES, ['compile', ...READ]);
		recording.add(source, first * PAGES, size * PAGES, ['compile', ...READ]);
		recording.readWait(source, 10 * size, ['compile', ...READ]);
	}

	// At 5 s: the database, and at 6 s another 512 KiB of the library.
	recording.wait(2000);
	recording.process(4400, 4100, 'sqlite3', 'sqlite3 /data/app.db');
	recording.add(database, 0, databaseMiB * PAGES, ['query', ...READ]);
	recording.wait(1000);
	recording.thread(4401, 'sorter');
	recording.add(libc, PAGES, PAGES / 2, ['sort'], 'fault');

	// At 8 s: a process that loads nothing evicts 3 MiB of the first compiler's, and the shell waits 2 s.
	recording.wait(2000);
	recording.process(4500, 1, 'hog');
	recording.evict(source, 0, 3 * PAGES, 'reclaim');
	recording.thread(4100, 'sh', 4100);
	recording.readWait(source, 2000, ['sh_main', ...READ]);
	recording.dropping = losing;
	if (losing)
		recording.add(database, 12 * PAGES, PAGES, []);
	recording.wait(2000);
	return recording;
}

/** A service has 40 MiB cached. At 4 s a hog in its cgroup evicts 30 MiB, and at 7 s it reads 20 MiB of them again. */
export function service({ displaced = true, hog = 'hog' } = {}) {
	const recording = new Recording({ command: 'server' }), index = recording.file('/data/index.bin', 1, 40 * MiB);

	recording.condition('target', 0, 'pid');
	recording.process(4100, 1, 'server');
	recording.cachedAtStart(index, 40 * PAGES);
	recording.wait(4000);
	if (displaced) {
		recording.process(900, 1, hog);
		recording.evictOld(index, 0, 30 * PAGES, 'reclaim');
		recording.pressure({ cgroup: '/web', limit: 80 * MiB, room: 20 * MiB, stallMs: 300 },
			[{ pid: 900, name: hog, held: 58 * MiB, grown: 58 * MiB }, { pid: 4100, name: 'server', held: 2 * MiB, grown: 0 }]);
		recording.wait(3000);
		recording.thread(4100, 'server', 4100);
		recording.read(index, 0, 20 * PAGES, ['serve', ...READ]);
		recording.add(index, 0, 20 * PAGES, ['serve', ...READ]);
		recording.readWait(index, 1500, ['serve', ...READ]);
	}
	recording.wait(displaced ? 3000 : 6000);
	return recording;
}
