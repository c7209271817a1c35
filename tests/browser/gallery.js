// SPDX-License-Identifier: GPL-2.0
// A made-up application's start, ten seconds long, whose figures can be worked out by hand.
import { Recording } from './recording.js';

const LIBC = '/system/lib64/libc.so', SQLITE = '/system/lib64/libsqlite.so';
const MAIN = ['_start', `__libc_init@${LIBC}`, 'main'];
const WORKER = [`__start_thread@${LIBC}`, 'decode_worker'];
const READ = [`pread64@${LIBC}`, 'vfs_read@[kernel]', 'filemap_read@[kernel]'];
const FAULT = ['handle_mm_fault@[kernel]', 'filemap_fault@[kernel]'];

export const DATABASE = '/data/data/gallery/photos.db';

/** @param {{databaseMiB?: number, fonts?: boolean, install?: string, seen?: number, losing?: boolean}} [options] */
export function gallery({ databaseMiB = 8, fonts = true, install = 'Zm9vYmFyMTIzNDU2Nzg5MA', seen, losing = false } = {}) {
	const apk = `/data/app/~~${install}==/com.example.gallery-${install}==/base.apk`;
	const recording = new Recording({ seen });
	const database = recording.file(DATABASE, 25269504, 16 << 20);
	const archive = recording.file(apk, 77), codec = recording.file(`${apk}!/lib/arm64/libcodec.so`, 77);
	const font = recording.file('/system/fonts/Roboto.ttf', 2n ** 63n + 1n);
	const metadata = recording.file('[metadata of /data]', 0);
	const search = `btree_search@${SQLITE}`;

	// The first second: 1 MiB of the archive, and 256 KiB of metadata.
	recording.wait(100);
	recording.add(archive, 0, 192, [...MAIN, 'open_assets', ...READ]);
	recording.add(archive, 192, 64, ['[exec]', 'filemap_read@[kernel]']);
	recording.add(metadata, 0, 64, [...MAIN, 'open_assets', `openat@${LIBC}`, 'ext4_lookup@[kernel]']);

	// From 2 s to 4 s: the database, through a function that calls itself.
	recording.wait(1900);
	for (let i = 0; i < databaseMiB * 8; i++) {
		recording.add(database, 32 * i, 32, [...MAIN, 'load_albums', search, ...i % 2 ? [search] : [], ...READ]);
		recording.wait(250 / databaseMiB);
	}

	// From 6 s to 7 s: another thread faults in 2 MiB of code.
	recording.wait(2000);
	recording.thread(4101, 'decoder');
	for (let i = 0; i < 16; i++) {
		const stack = [...WORKER, `decode_jpeg@${apk}!/lib/arm64/libcodec.so`, ...FAULT];

		recording.add(codec, 32 * i, 32, stack, 'fault');
		recording.fault(codec, 32 * i, 250000, stack);
		recording.fault(codec, 32 * i + 16, 0, stack);
		recording.wait(62.5);
	}

	// At 8 s: 2 MiB of the database goes, and 768 KiB of a font comes by truncated stacks.
	recording.wait(1000);
	recording.evict(database, 0, 512);
	recording.thread(4100, 'main');
	if (fonts) {
		recording.add(font, 0, 128, ['[truncated]no unwind table', 'draw_text', ...FAULT], 'fault');
		recording.add(font, 128, 64, ['[truncated]the stack copy ended', 'draw_text', ...FAULT], 'fault');
	}
	recording.dropping = true;
	if (losing)
		recording.add(archive, 512, 256, []);
	recording.wait(2000);
	return recording;
}
