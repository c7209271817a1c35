// SPDX-License-Identifier: GPL-2.0
// Usage: node threads.mjs FILE...
//
// While two workers map, protect and unmap memory, the main thread runs parts of node
// for the first time, and node's thread pool reads each FILE. Then the process stops itself.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';

function changeMappings() {
	parentPort?.postMessage('started');
	for (;;) {
		const memory = new WebAssembly.Memory({ initial: 1 });

		for (let i = 0; i < 16; i++)
			memory.grow(1);
	}
}

/** @param {string[]} paths */
async function main(paths) {
	const workers = [1, 2].map(() => new Worker(new URL(import.meta.url)));

	await Promise.all(workers.map(worker => once(worker, 'message')));
	const reading = Promise.all(paths.map(path => readFile(path)));
	const { createHash } = await import('node:crypto');
	const { brotliCompressSync } = await import('node:zlib');
	const date = new Intl.DateTimeFormat('ja', { dateStyle: 'full' }).format(0);

	createHash('sha256').update(brotliCompressSync(date)).digest();
	await reading;
	await Promise.all(workers.map(worker => worker.terminate()));
	process.kill(process.pid, 'SIGSTOP');
}

if (isMainThread)
	await main(process.argv.slice(2));
else
	changeMappings();
