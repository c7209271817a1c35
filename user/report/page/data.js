// SPDX-License-Identifier: GPL-2.0
// The model, as html_data.c writes it. An id is a position in a list, and -1 is none.

/**
 * @typedef {'bytes' | 'count' | 'nanoseconds'} Unit
 * @typedef {'any file' | 'regular file' | 'no file'} Scope
 * @typedef {{name: string, meaning: string, unit: Unit, scope: Scope, fields: string[]}} Metric
 * @typedef {{field: string, reason: string}} Caveat
 * @typedef {{name: string, tid: number}} Thread
 *
 * @typedef {'file' | 'anon' | 'shared' | 'addressSpace'} MemoryKind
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
 * @property {number} otherFaults
 * @property {number} unresolvedFaults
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
 *
 * @typedef {object} FunctionInfo
 * @property {string} name
 * @property {'user' | 'kernel' | 'marker' | 'truncated' | 'lost'} kind
 * @property {number} library
 * @property {string} [reason] why the walk stopped
 *
 * @typedef {object} Cells one list for each member, all of one length
 * @property {number[]} file
 * @property {number[]} thread
 * @property {number[]} stack
 * @property {number[]} slice
 * @property {number[]} cause
 * @property {Record<string, number[]>} values by field; an unavailable one is absent
 * @property {number[]} [after] in a comparison, 1 for the second recording's
 *
 * @typedef {object} Crash
 * @property {number} timeNs
 * @property {number} pid
 * @property {number} tid
 * @property {number} signal
 * @property {string} address
 * @property {number} stack
 * @property {Record<MemoryKind, number>} memory of its process; all 0 if unknown
 *
 * @typedef {object} Data
 * @property {string} version
 * @property {Recording[]} recordings one, or the two of a comparison
 * @property {string} metric the one to open with
 * @property {Metric[]} metrics
 * @property {{option: string, text: string}[]} filters those of the command line
 * @property {string[]} causes
 * @property {number} sliceNs
 * @property {number} sliceCount
 * @property {FileInfo[]} files
 * @property {{path: string, buildId: string, passes: 0 | 1}[]} libraries `passes` is for --dsos
 * @property {FunctionInfo[]} functions
 * @property {Thread[]} threads
 * @property {{up: number[], function: number[]}} stacks the parent is `up` ids back; 0 for a root
 * @property {Cells} cells
 * @property {{file: number[], kind: number[], stepUs: number[], page: number[], pages: number[]}} spans
 * @property {Record<'timeNs' | MemoryKind, number[]>} memory
 * @property {Record<MemoryKind, number>} growth in bytes a second
 * @property {{name: string, pid: number, size: number, rss: number, sizeRate: number, rssRate: number}[]} regions
 * @property {{file: number, pid: number, name: string}[]} sharers
 * @property {{file: number, cause: number, task: string, pid: number, bytes: number}[]} evictions
 * @property {Crash[]} crashes
 * @property {{kind: string, summary: string, advice: string, file: number, stack: number}[]} findings
 */

/** @type {Data} */
export const data = JSON.parse(document.getElementById('data')?.textContent ?? '');
export const recording = data.recordings[data.recordings.length - 1];
export const comparing = data.recordings.length === 2;

/** A recording of CPU samples, in which the kernel's functions have time of their own. */
export const sampled = data.metrics.some(metric => metric.name === 'cpu');

const archivePaths = new Set(data.files.map(({ path }) => path.slice(0, Math.max(path.indexOf('!/'), 0))));

/** Whether the file is an archive with entries, so that its own figures are only the rest. @param {number} id */
export function isSplit(id) {
	return archivePaths.has(data.files[id].path);
}

/** The kinds of span. */
export const [LOADED, USED, EVICTED] = [0, 1, 2];

/** @param {string} name */
export function findMetric(name) {
	return data.metrics.find(metric => metric.name === name);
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

/** Why a metric is inexact or unavailable, or ''. @param {Metric} metric @param {'inexact' | 'unavailable'} kind */
export function caveatOf(metric, kind) {
	return data.recordings.flatMap(each => each[kind])
		.find(caveat => metric.fields.includes(caveat.field))?.reason ?? '';
}

/** @param {number} id */
export function libraryOf(id) {
	return data.libraries[data.functions[id].library]?.path ?? '';
}

/** The functions of a stack, outermost first. @param {number} stack */
export function framesOf(stack) {
	const frames = [];

	for (let up = 1; stack >= 0 && up; stack -= up) {
		frames.push(data.stacks.function[stack]);
		up = data.stacks.up[stack];
	}
	return frames.reverse();
}

/** When each span happened, in nanoseconds. */
export function spanTimes() {
	let time = 0;

	return data.spans.stepUs.map(step => (time += step * 1000));
}
