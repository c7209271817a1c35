// SPDX-License-Identifier: GPL-2.0
// A made-up interpreter that runs for ten seconds. At 1 s it reads the first 4 MiB of a 16 MiB
// file, and readahead takes that to 6.25 MiB. At 4 s it drops them, and at 7 s another thread
// reads them again. At 9 s it maps the last 2 MiB with MAP_POPULATE.
import { Recording } from './recording.js';

const LIBC = '/lib/libc.so.6';
const START = ['python+0x10@/bin/python', `__libc_start_main@${LIBC}`, `libc.so.6+0x27@${LIBC}`];
const READ = ['python+0x20@/bin/python', 'python+0x30@/bin/python', `pread@${LIBC}`, 'vfs_read@[kernel]'];

export function rereader() {
	const recording = new Recording({ command: 'python reread.py' }), file = recording.file('/data/big.bin', 7, 16 << 20);
	/** @param {string} caller */
	const read = caller => {
		const stack = [...START, `${caller}@/bin/python`, ...READ];

		recording.read(file, 0, 1024, stack);
		recording.add(file, 0, 1600, stack);
	};

	recording.wait(1000);
	read('first_pass');
	recording.wait(3000);
	recording.evict(file, 0, 1600, 'advice');
	recording.wait(3000);
	recording.thread(4101, 'worker');
	read('second_pass');
	recording.wait(2000);
	recording.populate(file, 3584, 512, [...START, 'map_tail@/bin/python', `mmap@${LIBC}`, 'do_fault@[kernel]']);
	recording.wait(1000);
	return recording;
}
