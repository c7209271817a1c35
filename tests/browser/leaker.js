// SPDX-License-Identifier: GPL-2.0
// A made-up program that needs a quarter of its 16 MiB file, leaks 2 MiB a second for
// 40 seconds, and crashes.
import { Recording, SEEN_WITH_ANON } from './recording.js';

export function leaker() {
	const recording = new Recording({ command: 'infer --repeat 10000', seen: SEEN_WITH_ANON });
	const weights = recording.file('/data/weights.bin', 1, 16 << 20), libc = recording.file('/lib/libc.so', 2);
	const load = ['_start', 'main', 'load_weights'];

	recording.read(weights, 0, 1024, load);
	recording.add(weights, 0, 4096, load);
	recording.add(recording.file('[metadata of /]', 0), 0, 8, load);
	recording.fault(libc, 3, 0, ['_start']);
	recording.evict(weights, 3840, 256);

	for (let second = 0; second <= 40; second++) {
		if (second)
			recording.leak(512 * second, 512, ['_start', 'main', 'copy_input']);
		recording.memory({ file: 1024, anon: 512 * second });
		recording.region('[anon:glue]', second << 21);
		recording.wait(1000);
	}
	recording.crash({ file: 1024, anon: 512 * 40 }, ['_start', 'main', 'extract']);
	recording.sharer(libc, 1, 'init');
	return recording;
}
