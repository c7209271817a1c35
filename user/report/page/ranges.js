// SPDX-License-Identifier: GPL-2.0
// What became of each part of one file. All places are in pages, and `end` is past the last.
import { data, findMetric, recording, uncertaintyOf } from 'report/page/data.js';
import { userPartOf } from 'report/page/paths.js';
import { passesThread, passesTime, totalOf } from 'report/page/query.js';
import { state } from 'report/page/state.js';
import { USES, useMetrics } from 'report/page/use.js';

/**
 * @typedef {import('report/page/data.js').RangeFigure} RangeFigure
 * @typedef {{start: number, end: number}} Stretch
 * @typedef {Stretch & Record<RangeFigure, number>} Figures
 * @typedef {Figures & {key: string, use: string, stack: number, slice: number}} Range
 *	`use` is one of USES, 'mixed', or 'loaded' where use is unknown; `slice` is of the first load
 * @typedef {Stretch & {name: string, file: number}} Part a section, with a `file` of -1, or an archive's entry
 *
 * @typedef {object} Subject a file, or an archive with its entries
 * @property {number} file
 * @property {number} pages
 * @property {Range[]} ranges those that pass the filters, by their start
 * @property {Part[]} parts
 */

/** @type {RangeFigure[]} */
const FIGURES = ['loaded', ...USES, 'evicted'];

/** @param {Stretch} a @param {Stretch} b */
export function overlap(a, b) {
	return Math.max(Math.min(a.end, b.end) - Math.max(a.start, b.start), 0);
}

/** @param {Stretch} stretch @returns {Figures} */
export function noFigures({ start, end }) {
	return { start, end, 'loaded': 0, 'used': 0, 'maybe-used': 0, 'unused': 0, 'evicted': 0 };
}

/** @param {Figures} to @param {Figures} from @param {number} share */
export function addFigures(to, from, share = 1) {
	for (const figure of FIGURES)
		to[figure] += from[figure] * share;
}

/** @param {number} file @param {Figures} figures @param {RangeFigure} name @returns {import('report/page/query.js').Amount} */
export function amountOf(file, figures, name) {
	const metric = findMetric(name);

	return {
		...totalOf([]), value: figures[name], more: name === 'unused' ? figures['maybe-used'] : 0,
		uncertain: Number(!!metric && !!uncertaintyOf(metric, file)),
	};
}

/**
 * A range of time keeps the loads in it and the evictions in it, each on their own.
 * @param {number} i a position in data.ranges @param {number} base the page that counts as 0 @returns {Range}
 */
function rangeAt(i, base) {
	const { ranges } = data, start = Math.max(ranges.page[i] - base, 0), figures = noFigures({ start, end: start + ranges.pages[i] });

	for (const figure of FIGURES) {
		if (passesTime(figure === 'evicted' ? ranges.evictionSlice[i] : ranges.slice[i]))
			figures[figure] = ranges[figure][i];
	}

	const uses = useMetrics().length ? USES.filter(use => ranges[use][i]) : [];
	const use = uses.length > 1 ? 'mixed' : uses[0] ?? 'loaded', stack = userPartOf(ranges.stack[i]);

	return { ...figures, use, stack, slice: ranges.slice[i], key: `${start}.${use}.${stack}` };
}

/** Joins the ranges that touch, if the same code loaded them and they had the same use. @param {Range[]} ranges by their start */
export function joinRanges(ranges) {
	/** @type {Map<string, Range>} */
	const latest = new Map();
	const joined = [];

	for (const range of ranges) {
		const kind = `${range.use} ${range.stack}`, before = latest.get(kind);

		if (before && range.start <= before.end) {
			addFigures(before, range);
			before.end = Math.max(before.end, range.end);
			before.slice = Math.min(before.slice, range.slice);
		} else {
			joined.push({ ...range });
			latest.set(kind, joined[joined.length - 1]);
		}
	}
	return joined;
}

/** @param {string} name @param {number} file @param {{offset?: number, size: number}} bytes @returns {Part} */
function makePart(name, file, { offset = 0, size }) {
	return { name, file, start: offset / recording.pageSize, end: (offset + size) / recording.pageSize };
}

/** Those of an entry count from its first page. @param {number} id @param {number} base that page */
function sectionsOf(id, base) {
	const { file, offset, size } = data.sections, { archive, offset: start = 0, size: length } = data.files[id];
	/** @param {number} i */
	const isInside = i => archive === undefined ? file[i] === id :
		file[i] === archive && offset[i] >= start && offset[i] < start + length;

	return data.sectionNames.flatMap((name, i) =>
		isInside(i) ? [makePart(name, -1, { offset: offset[i] - base * recording.pageSize, size: size[i] })] : []);
}

/** The file or archive that is picked, or null. An entry's pages count from its own first. @returns {Subject | null} */
export function pickedSubject() {
	const file = state.file >= 0 ? state.file : data.files.findIndex(({ path }) => `${path}!/` === state.under);

	if (file < 0)
		return null;

	const { path, kind, size, offset = 0 } = data.files[file], base = Math.floor(offset / recording.pageSize);
	const shown = data.files.map((each, id) => id === file || (state.file < 0 && each.archive === file));
	const ranges = [];
	let pages = kind === 'file' ? Math.ceil(size / recording.pageSize) : 0;

	for (let i = 0; i < data.ranges.file.length; i++) {
		if (!shown[data.ranges.file[i]])
			continue;
		pages = Math.max(pages, data.ranges.page[i] + data.ranges.pages[i] - base);
		if (passesThread(data.ranges.thread[i]))
			ranges.push(rangeAt(i, base));
	}

	const entries = data.files.flatMap((each, id) => each.archive === file ? [makePart(each.path.slice(path.length + 2), id, each)] : []);

	return {
		file, pages, ranges: ranges.filter(range => range.loaded || range.evicted).sort((a, b) => a.start - b.start),
		parts: entries.length ? entries.sort((a, b) => a.start - b.start) : sectionsOf(file, base),
	};
}

/** The names of the parts that a stretch reaches into, the largest share first. @param {Part[]} parts @param {Stretch} stretch */
export function partsIn(parts, stretch) {
	const [first, second, ...rest] = parts.filter(part => overlap(part, stretch)).sort((a, b) => overlap(b, stretch) - overlap(a, stretch));

	return [first?.name, second?.name, rest.length && `${rest.length} more`].filter(Boolean).join(', ');
}

/** A page that parts share is divided by their bytes. @param {Range[]} ranges @param {Stretch} stretch */
export function figuresIn(ranges, stretch) {
	const sum = noFigures(stretch);

	for (const range of ranges) {
		if (range.start >= stretch.end)
			break;
		if (range.end > stretch.start)
			addFigures(sum, range, overlap(range, stretch) / (range.end - range.start));
	}
	return sum;
}
