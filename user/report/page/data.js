// SPDX-License-Identifier: GPL-2.0
// The model, as html_data.c writes it. An id is a position in a list, and -1 is none.

/**
 * @typedef {Float64Array} Column
 * @typedef {'bytes' | 'count' | 'nanoseconds'} Unit
 * @typedef {'any file' | 'regular file' | 'no file'} Scope
 * @typedef {{field: string, reason: string}} Caveat
 * @typedef {{name: string, tid: number, process: number}} Thread
 * @typedef {{name: string, pid: number, parent: number, command: string}} Process
 *	one that stands for several, or for none, has the pid 0; `parent` is a pid, or -1
 * @typedef {'file' | 'anon' | 'shared' | 'addressSpace'} MemoryKind
 *
 * @typedef {object} Metric
 * @property {string} name
 * @property {string} meaning
 * @property {Unit} unit
 * @property {Scope} scope
 * @property {string[]} fields it is their sum
 * @property {string[]} maybe the true figure may also include these fields
 * @property {{more: number, less: number}[]} bounds of each recording's total; -1 for no limit
 * @property {string} [uncertain] why it is uncertain for every file and stack
 *
 * @typedef {object} Recording
 * @property {string} label in a comparison, its file's name
 * @property {string} command
 * @property {string} kernel
 * @property {string} machine
 * @property {string} event what was sampled, or ''
 * @property {number} pid
 * @property {number} pageSize
 * @property {number} startMs
 * @property {number} durationNs
 * @property {string} endReason
 * @property {number} [exitCode] of a target that failed
 * @property {string} [lastDeath] how the last process that was killed died
 * @property {number} [mainWaitNs] how long the main thread waited for storage...
 * @property {1} [mayHaveWaitedLonger] ...as far as that was seen
 * @property {number} otherFaults
 * @property {number} unresolvedFaults
 * @property {{name: string, value: string}[]} conditions
 * @property {string[]} losses
 * @property {Caveat[]} inexact
 * @property {Caveat[]} unavailable
 *
 * @typedef {object} FileInfo
 * @property {string} path
 * @property {'file' | 'metadata' | 'lost' | 'other'} kind
 * @property {number} size
 * @property {1} [deleted]
 * @property {string} [dev]
 * @property {string} [inode]
 * @property {number} [archive] of an entry, the file that holds it...
 * @property {number} [offset] ...and where
 * @property {number} [firstLoader] a process
 * @property {{fields: string[], reason: string}} [uncertain]
 *
 * @typedef {object} FunctionInfo
 * @property {string} name
 * @property {'user' | 'kernel' | 'marker' | 'truncated' | 'lost' | 'folded'} kind
 * @property {number} library
 * @property {string} [reason] why the walk stopped
 * @property {1} [unnamed] it has no symbol
 * @property {1} [startup] it starts every program or thread
 * @property {1} [standard] it is of a standard library, which allocates for its caller
 *
 * @typedef {object} Cells one column for each member, all of one length
 * @property {Column} file
 * @property {Column} thread
 * @property {Column} stack
 * @property {Column} slice
 * @property {Column} cause
 * @property {Record<string, Column>} values by field; an unavailable one is absent
 * @property {Column} [after] in a comparison, 1 for the second recording's
 *
 * @typedef {'loaded' | 'used' | 'maybe-used' | 'unused' | 'evicted'} RangeFigure in bytes
 * @typedef {Record<'file' | 'page' | 'pages' | 'thread' | 'stack' | 'slice' | 'evictionSlice' | RangeFigure, Column>} Ranges
 *	by file and then by page; an entry's pages count from the start of its archive
 *
 * @typedef {object} Crash
 * @property {number} timeNs
 * @property {number} pid
 * @property {number} tid
 * @property {string} how
 * @property {number} stack
 * @property {Record<MemoryKind, number>} memory of its process; all 0 if unknown
 *
 * @typedef {object} Pressure when memory was shortest, in bytes
 * @property {number} timeNs
 * @property {number} room for files
 * @property {string} cgroup
 * @property {number} limit of that cgroup, or 0
 * @property {number} usage
 * @property {number} [someStallNs] over the whole recording
 * @property {number} [fullStallNs]
 * @property {{name: string, pid: number, held: number, grown: number, loaded: number}[]} consumers
 *
 * @typedef {object} Data
 * @property {string} version
 * @property {Recording[]} recordings one, or the two of a comparison
 * @property {string[]} differences between the conditions of those two
 * @property {string} metric the one to open with
 * @property {Metric[]} metrics
 * @property {{option: string, text: string}[]} filters those of the command line
 * @property {string[]} causes
 * @property {number} sliceNs
 * @property {number} sliceCount
 * @property {FileInfo[]} files
 * @property {{path: string, buildId: string, passes: 0 | 1}[]} libraries `passes` is for --dsos
 * @property {FunctionInfo[]} functions
 * @property {Process[]} processes
 * @property {Thread[]} threads
 * @property {{up: Column, function: Column, asker: Column, allocator?: Column}} stacks the parent is `up` ids back,
 *	0 for a root; `asker` is the function that asked, or -1 if that is the stack's own, and `allocator` the same for the heap
 * @property {Cells} cells
 * @property {Ranges} ranges
 * @property {Record<'file' | 'offset' | 'size', Column>} sections of programs and libraries; an entry's are its archive's
 * @property {string[]} sectionNames
 * @property {Record<'timeNs' | MemoryKind, Column>} memory
 * @property {Record<'timeNs' | 'live', Column>} heap
 * @property {Record<MemoryKind, number>} growth in bytes a second
 * @property {{name: string, pid: number, size: number, rss: number, sizeRate: number, rssRate: number}[]} regions
 * @property {{file: number, pid: number, name: string}[]} sharers
 * @property {string[]} evictors who evicted pages, as in "kswapd0 (71)", or ''
 * @property {Record<'file' | 'thread' | 'slice' | 'cause' | 'evictor' | 'bytes' | 'atStart', Column>} evictions
 *	`atStart` is 1 for pages that were cached at the start
 * @property {Pressure} [pressure]
 * @property {Crash[]} crashes
 * @property {{kind: string, summary: string, advice: string, file: number, stack: number}[]} findings
 */

/**
 * In `runs`, -N stands for N more of the figure before it. A figure is `base + scale * run`.
 * @param {{count: number, base: number, scale: number, runs: number[]}} packed
 */
function unpackColumn({ count, base, scale, runs }) {
	const column = new Float64Array(count);
	let at = 0;

	for (const run of runs) {
		if (run >= 0)
			column[at++] = base + scale * run;
		else
			column.fill(column[at - 1], at, at -= run);
	}
	return column;
}

/** @param {Record<string, any>} table of columns, or of tables */
function unpack(table) {
	for (const [key, member] of Object.entries(table))
		table[key] = member.runs ? unpackColumn(member) : unpack(member);
	return table;
}

/** @type {Data} */
export const data = JSON.parse(document.getElementById('data')?.textContent ?? '');

[data.stacks, data.cells, data.ranges, data.sections, data.memory, data.heap, data.evictions].forEach(unpack);

export const recording = data.recordings[data.recordings.length - 1];
export const comparing = data.recordings.length === 2;

/** A recording of CPU samples, in which the kernel's functions have time of their own. */
export const sampled = data.metrics.some(metric => metric.name === 'cpu');

const archivePaths = new Set(data.files.map(({ path }) => path.slice(0, Math.max(path.indexOf('!/'), 0))));

/** Whether the file is an archive with entries, so that its own figures are only the rest. @param {number} id */
export function isSplit(id) {
	return archivePaths.has(data.files[id].path);
}

/** Samples of the CPU or of the heap belong to no file. */
export const hasFiles = data.metrics.some(metric => metric.scope !== 'no file');

/** @param {number} cell */
export function processOf(cell) {
	return data.threads[data.cells.thread[cell]].process;
}

/** Not [lost] or its like. @param {number} id */
export function isRealProcess(id) {
	return data.processes[id].pid > 0 || !data.processes[id].name.startsWith('[');
}

/** In the order of their ids. @param {ArrayLike<number>} threads */
export function processesOf(threads) {
	return [...new Set(Array.from(threads, id => data.threads[id].process))].sort((a, b) => a - b);
}

/** A comparison of two programs, with one process each, has not several. */
export const hasProcesses = data.recordings.some((_, side) =>
	processesOf([...new Set(data.cells.thread.filter((__, cell) => (data.cells.after?.[cell] ?? 0) === side))])
		.filter(isRealProcess).length > 1);

// Then the threads of one name are the same, whatever the programs are called.
if (comparing && !hasProcesses) {
	const namesakes = new Map(data.threads.map(({ name }, id) => [name, id]));

	data.cells.thread = data.cells.thread.map(id => namesakes.get(data.threads[id].name) ?? id);
}

/** Those with a figure, and not those that only evicted or that the command line left out. */
export const shownThreads = [...new Set(data.cells.thread)].sort((a, b) => a - b);
export const shownProcesses = processesOf(shownThreads);

/** Two recordings share no clock. */
export const viewNames = [
	'overview', 'flame', ...hasFiles ? ['files'] : [], 'functions', ...comparing ? [] : ['timeline'], ...hasProcesses ? ['processes'] : [],
];

/** @param {string} name */
export function findMetric(name) {
	return data.metrics.find(metric => metric.name === name);
}

/** @param {Metric} metric */
export function isOfHeap(metric) {
	return metric.name.startsWith('heap-');
}

/** Nobody was seen to load those pages, so they belong to no process. @param {Metric} metric */
export function isOfStart(metric) {
	return metric.name === 'cached-at-start' || metric.name === 'start-evicted';
}

/** @param {Metric | undefined} metric @returns {metric is Metric} */
export function isAvailable(metric) {
	return !!metric && metric.fields.every(field => field in data.cells.values);
}

const limitsLibraries = data.filters.some(filter => filter.option === '--dsos');

/** With --dsos, only those libraries' functions are listed and charged. @param {number} id */
export function isListed(id) {
	return !limitsLibraries || !!data.libraries[data.functions[id].library]?.passes;
}

/** @param {Metric} metric */
export function whyUnavailable(metric) {
	return data.recordings.flatMap(each => each.unavailable).find(caveat => metric.fields.includes(caveat.field))?.reason ?? '';
}

/** Why a file's figure is uncertain, or ''. @param {Metric} metric @param {number} file or -1 */
export function uncertaintyOf(metric, file) {
	const own = data.files[file]?.uncertain;

	return own?.fields.some(field => metric.fields.includes(field)) ? own.reason : metric.uncertain ?? '';
}

/** @param {number} id */
export function libraryOf(id) {
	return data.libraries[data.functions[id].library]?.path ?? '';
}
