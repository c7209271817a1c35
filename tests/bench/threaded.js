// SPDX-License-Identifier: GPL-2.0
// A threaded program's start: the main thread and two workers each run parts of node for the first time.
import { isMainThread, Worker, workerData } from 'node:worker_threads';

const jobs = [
	async () => (await import('node:crypto')).createHash('sha256').update('text').digest(),
	async () => (await import('node:zlib')).brotliCompressSync('text'),
];

if (isMainThread) {
	jobs.forEach((_, number) => new Worker(new URL(import.meta.url), { workerData: number }));
	new Intl.DateTimeFormat('ja', { dateStyle: 'full' }).format(0);
} else {
	await jobs[workerData]();
}
