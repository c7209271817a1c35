// SPDX-License-Identifier: GPL-2.0
// Writes finished recordings, as user/recording/record.h describes them, with no kernel.
import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';

const RECORD = {
	info: 1, end: 2, file: 3, counters: 4, totals: 5, thread: 6,
	library: 12, frame: 13, stack: 14, add: 15, delete: 16, fault: 17,
	access: 18, anon: 21, signal: 22, memory: 23, anonState: 24, region: 25, sharer: 26, sample: 27,
	entry: 31, exit: 33, condition: 35, heap: 36, heapTotals: 37, section: 38, process: 40, pressure: 41, consumer: 42,
	readWait: 43, initialDelete: 44,
};
const FRAME = { user: 0, kernel: 1, marker: 2, truncated: 3 };
const CAUSE = { other: 0, fault: 1, read: 2, advice: 4, kswapd: 7, reclaim: 8, pastEnd: 11 };
const CONDITION = { source: 0, target: 1, cold: 2, memory: 10 };
const EVENT = { major: 1 << 2, populated: 1 << 3, outOfMemory: 1 << 4, fatal: 1 << 5, fromFault: 1 << 6 };
const FIRST = 1, HAS_STALLS_AND_AT_LIMIT = 3;
const SEEN_ALL = 0x403f, TARGET_EXITED = 1, HAS_DEVICE_AND_INODE = 6, MEMORY_AT_SIGNAL = 1;
const SIGABRT = 6, SIGKILL = 9, SIGSEGV = 11;
const CHUNK_SIZE = 100000, HEAP_INTERVAL = 4096;
const PID = 4100;

export const SEEN_NO_WAIT = SEEN_ALL & ~0x4004, SEEN_WITH_ANON = SEEN_ALL | 0x40, SEEN_CPU = 0x98, SEEN_HEAP = 0x1000;

/** @typedef {number | bigint | string | Buffer} Field a string or a Buffer is text */

/** @param {number[]} out @param {number | bigint} number */
function putNumber(out, number) {
	let rest = BigInt(number);

	for (; rest > 127n; rest >>= 7n)
		out.push(Number(rest & 127n) | 128);
	out.push(Number(rest));
}

/** @param {number} step */
const folded = step => step < 0 ? -2 * step - 1 : 2 * step;

/** A Zstandard frame of one block that is not compressed. @param {Buffer} bytes */
function storedFrame(bytes) {
	const header = Buffer.from('28b52ffda000000000000000', 'hex');

	header.writeUInt32LE(bytes.length, 5);
	header.writeUIntLE(bytes.length << 3 | 1, 9, 3);
	return Buffer.concat([header, bytes]);
}

/** Node 18 has a CRC-32 only in gzip's trailer. @param {Buffer} bytes */
const checksum = bytes => gzipSync(bytes, { level: 0 }).subarray(-8, -4);

export class Recording {
	/** While it is set, events reach the counters alone, as with a full ring. */
	dropping = false;
	timeNs = 1e9;

	#chunks = [Buffer.from('PAGETRAIL\r\n\x1a\x01\0\0\0')];
	#pending = [];
	#last = { timeNs: 0, index: 0 };
	#ids = { library: new Map(), frame: new Map(), stack: new Map() };
	#counters = [];
	#lost = { records: 0, add: 0, delete: 0, fault: 0 };
	#pid = PID;
	#tid = PID;

	/** The events of a `raw` one take no frames. @param {{command?: string, pageSize?: number, seen?: number, raw?: boolean}} [options] */
	constructor({ command = 'gallery --cold-start', pageSize = 4096, seen = SEEN_ALL, raw = false } = {}) {
		this.#put('info', Number(raw), seen, pageSize, PID, 0, 1700000000n * 10n ** 9n, 0, 0, '', 'aarch64', '6.1.75', command,
			seen === SEEN_CPU ? 'cpu-cycles' : '');
		this.#flush();
		this.thread(PID, 'main');
	}

	/** @param {keyof RECORD} type @param {Field[]} fields */
	#put(type, ...fields) {
		const body = [];

		for (const field of fields) {
			if (typeof field === 'string' || Buffer.isBuffer(field))
				body.push(...Buffer.from(field), 0);
			else
				putNumber(body, field);
		}
		for (const number of [RECORD[type], folded(this.timeNs - this.#last.timeNs), body.length])
			putNumber(this.#pending, number);
		this.#pending.push(...body);
		this.#last.timeNs = this.timeNs;
		if (this.#pending.length > CHUNK_SIZE)
			this.#flush();
	}

	#flush() {
		const stored = storedFrame(Buffer.from(this.#pending));
		const chunk = Buffer.concat([Buffer.alloc(16), stored]);

		if (!this.#pending.length)
			return;
		chunk.writeUInt32LE(stored.length, 0);
		chunk.writeUInt32LE(this.#pending.length, 4);
		chunk.writeBigUInt64LE(BigInt(this.timeNs), 8);
		this.#chunks.push(checksum(chunk), chunk);
		this.#pending = [];
		this.#last = { timeNs: 0, index: 0 };
	}

	/** @param {'library' | 'frame' | 'stack'} type @param {string} key @param {() => Field[]} fields */
	#intern(type, key, fields) {
		const ids = this.#ids[type];

		if (!ids.has(key)) {
			this.#put(type, ...fields());
			ids.set(key, ids.size + 1);
		}
		return ids.get(key);
	}

	/** 'name', 'name@library', '[marker]' or '[truncated]reason'. @param {string} text */
	#frame(text) {
		return this.#intern('frame', text, () => {
			const [name, library = '/system/bin/gallery'] = text.split('@');

			if (text.startsWith('[truncated]'))
				return [FRAME.truncated, 0, 0, '[truncated]', text.slice('[truncated]'.length)];
			if (text.startsWith('['))
				return [FRAME.marker, 0, 0, text, ''];
			return [library === '[kernel]' ? FRAME.kernel : FRAME.user,
				this.#intern('library', library, () => [library, 0]), 16 * this.#ids.frame.size, name, ''];
		});
	}

	/** @param {string[]} frames */
	#stack(frames) {
		return frames.map(text => this.#frame(text)).reduce((parent, frame) =>
			this.#intern('stack', `${parent} ${frame}`, () => [parent, frame]), 0);
	}

	/** @param {keyof RECORD} type @param {string[]} frames */
	#event(type, { file = 0, index, pages, cause = CAUSE.other, flags = 0, value = 0 }, frames) {
		if (this.dropping) {
			this.#lost.records++;
			this.#lost[type] += pages;
			return;
		}

		const stack = this.#stack(frames);
		const step = folded(index - this.#last.index);

		this.#last.index = index;
		this.#put(type, this.#pid, this.#tid, flags, cause, stack, file, pages, step, value);
	}

	/** @param {number} ms */
	wait(ms) {
		this.timeNs += Math.round(ms * 1e6);
	}

	/** Later events are this thread's. @param {number} tid @param {string | Buffer} name */
	thread(tid, name, pid = this.#pid, flags = 0) {
		[this.#pid, this.#tid] = [pid, tid];
		this.#put('thread', pid, tid, flags, name);
	}

	/** It starts, and later events are its main thread's. @param {number} pid @param {number} parent @param {string} name */
	process(pid, parent, name, command = name) {
		this.#put('process', pid, parent, FIRST, name, command);
		this.thread(pid, name, pid, pid === PID ? 0 : FIRST);
	}

	/** A path in brackets is a filesystem's metadata. @param {string | Buffer} path @param {number | bigint} inode */
	file(path, inode, size = 8 << 20, mtimeNs = 0n) {
		const id = this.#counters.push({ loaded: 0, evicted: 0, major: 0, minor: 0, waitNs: 0, pastEnd: 0, readWaitNs: 0, atStart: 0, startEvicted: 0 }) - 1;

		this.#put('file', id, Number(path[0] === '['), HAS_DEVICE_AND_INODE, 254, 12, 0, inode, 0, size, mtimeNs, path);
		return id;
	}

	/** @param {number} file @param {number} index @param {number} pages @param {string[]} frames the root first */
	add(file, index, pages, frames, cause = 'read') {
		this.#counters[file].loaded += pages;
		this.#event('add', { file, index, pages, cause: CAUSE[cause] }, frames);
	}

	/** @param {number} file @param {number} index @param {number} pages */
	evict(file, index, pages, cause = 'kswapd') {
		this.#counters[file].evicted += pages;
		this.#counters[file].pastEnd += cause === 'pastEnd' ? pages : 0;
		this.#event('delete', { file, index, pages, cause: CAUSE[cause] }, []);
	}

	/** @param {number} file @param {number} pages */
	cachedAtStart(file, pages) {
		this.#counters[file].atStart += pages;
	}

	/** Of pages that were cached at the start. @param {number} file @param {number} index @param {number} pages */
	evictOld(file, index, pages, cause = 'kswapd') {
		this.#counters[file].startEvicted += pages;
		this.#event('initialDelete', { file, index, pages, cause: CAUSE[cause] }, []);
	}

	/** @param {number} file @param {number} ms @param {string[]} frames */
	readWait(file, ms, frames) {
		this.#counters[file].readWaitNs += ms * 1e6;
		this.#event('readWait', { file, index: 0, pages: 1, cause: CAUSE.read, value: ms * 1e6 }, frames);
	}

	/**
	 * In a cgroup that is at its limit, in bytes.
	 * @param {{cgroup: string, limit: number, room: number, stallMs: number}} figures
	 * @param {{pid: number, name: string, held: number, grown: number}[]} consumers the largest first
	 */
	pressure({ cgroup, limit, room, stallMs }, consumers) {
		this.#put('pressure', HAS_STALLS_AND_AT_LIMIT, limit, limit, room, stallMs * 1e6, stallMs * 1e6 / 2, cgroup);
		for (const { pid, name, held, grown } of consumers)
			this.#put('consumer', pid, held, grown, 0, name);
	}

	/** Loads and maps pages, whose use then cannot be seen. @param {number} file @param {number} index @param {number} pages @param {string[]} frames */
	populate(file, index, pages, frames) {
		this.#counters[file].loaded += pages;
		this.#event('add', { file, index, pages, cause: CAUSE.fault, flags: EVENT.populated }, frames);
	}

	/** In pages. @param {number} file @param {string} name @param {number} index @param {number} pages */
	section(file, name, index, pages) {
		this.#put('section', 0, file, index * 4096, pages * 4096, name);
	}

	/** Of an archive, in pages. @param {number} file @param {string} name @param {number} index @param {number} pages */
	entry(file, name, index, pages) {
		this.#put('entry', file, index, pages, index * 4096, pages * 4096, name);
	}

	/** @param {keyof CONDITION} kind @param {number} value */
	condition(kind, value, text = '') {
		this.#put('condition', CONDITION[kind], value, text, 0, 0);
	}

	/** One that waited is major. @param {number} file @param {number} index @param {number} waitNs @param {string[]} frames */
	fault(file, index, waitNs, frames) {
		this.#counters[file][waitNs ? 'major' : 'minor']++;
		this.#counters[file].waitNs += waitNs;
		this.#event('fault', { file, index, pages: 1, cause: CAUSE.fault, flags: waitNs ? EVENT.major : 0, value: waitNs }, frames);
	}

	/** It comes before the adds that it causes. @param {number} file @param {number} index @param {number} pages @param {string[]} frames */
	read(file, index, pages, frames) {
		this.#event('access', { file, index, pages, cause: CAUSE.read }, frames);
	}

	/** @param {number} period @param {string[]} frames */
	sample(period, frames) {
		this.#event('sample', { index: 0, pages: 0, value: period }, frames);
	}

	/** Anonymous pages that are touched and stay. @param {number} index @param {number} pages @param {string[]} frames */
	leak(index, pages, frames) {
		this.#event('anon', { index, pages }, frames);
		this.#put('anonState', this.#pid, 1, index);
	}

	/** A block far above the sampling interval, which is sure to be seen. @param {number} address @param {number} size @param {string[]} frames */
	allocate(address, size, frames) {
		this.#put('heap', 0, 1 + this.#pid - PID, this.#pid, this.#tid, this.#stack(frames), address, size, HEAP_INTERVAL);
		this.#put('heapTotals', HEAP_INTERVAL, 0, 0, 0, 0);
	}

	/** @param {number} address */
	free(address) {
		this.#put('heap', 1, 1 + this.#pid - PID, this.#pid, 0, 0, address, 0, 0);
	}

	/** In pages. @param {{file: number, anon: number}} rss */
	memory({ file, anon }, flags = 0) {
		this.#put('memory', flags, PID, file + anon, 2 ** 35, file, anon, 0, file + anon);
	}

	/** @param {string} name @param {number} bytes */
	region(name, bytes) {
		this.#put('region', PID, bytes, bytes, name);
	}

	/** @param {number} file @param {number} pid @param {string} name */
	sharer(file, pid, name) {
		this.#put('sharer', file, pid, name);
	}

	/** At address 0. @param {{file: number, anon: number}} rss @param {string[]} frames */
	crash(rss, frames) {
		this.memory(rss, MEMORY_AT_SIGNAL);
		this.#event('signal', { index: 0, pages: 0, flags: EVENT.fatal | EVENT.fromFault, value: SIGSEGV }, frames);
	}

	/** @param {string[]} frames */
	abort(frames) {
		this.#event('signal', { index: 0, pages: 0, flags: EVENT.fatal, value: SIGABRT }, frames);
	}

	runOutOfMemory() {
		this.#event('exit', { index: 0, pages: 0, flags: EVENT.outOfMemory, value: SIGKILL }, []);
	}

	/** @param {string} path */
	save(path) {
		this.#counters.forEach(({ loaded, evicted, major, minor, waitNs, pastEnd, readWaitNs, atStart, startEvicted }, file) =>
			this.#put('counters', file, loaded, evicted, loaded - evicted, major, minor, waitNs, pastEnd, 0, 0, 0, readWaitNs, atStart, startEvicted));
		this.#put('totals', 0, 0, this.#lost.records, this.#lost.add, this.#lost.delete, this.#lost.fault, 0, 0, 0, 0, 0, 0, 0,
			Number(this.#counters.some(counters => counters.atStart)));
		this.#put('end', TARGET_EXITED);
		this.#flush();
		writeFileSync(path, Buffer.concat(this.#chunks));
		return path;
	}
}
