// SPDX-License-Identifier: GPL-2.0
// One file's offsets against time. A page is a line from its load to its eviction,
// striped until its first use.
import { chartNs, placeVeil, plot, timeAxis } from 'report/page/axes.js';
import { EVICTED, LOADED, USED, data, recording, spanTimes } from 'report/page/data.js';
import { drawWhenSized, el, hideTooltip, prepareCanvas, showTooltip, themeValue } from 'report/page/dom.js';
import { formatDuration, formatSize } from 'report/page/format.js';
import { state } from 'report/page/state.js';
import { emptyNote, facts, legend } from 'report/page/widgets.js';

const OFFSETS_HEIGHT = 300;

/** A stripe of the chart. In a large file it holds many pages, and fades with the share that is absent. */
class Band {
	/** @type {Set<number>} */
	cached = new Set();
	/** @type {Set<number>} */
	used = new Set();

	/** @param {number} index @param {number} count of bands @param {number} pageCount */
	constructor(index, count, pageCount) {
		this.top = Math.floor(OFFSETS_HEIGHT * index / count);
		this.height = Math.floor(OFFSETS_HEIGHT * (index + 1) / count) - this.top;
		this.pages = Math.ceil(pageCount * (index + 1) / count) - Math.ceil(pageCount * index / count);
	}

	/** @param {number} kind of span @param {number} page */
	apply(kind, page) {
		this.cached[kind === EVICTED ? 'delete' : 'add'](page);
		this.used[kind === USED ? 'add' : 'delete'](page);
	}

	/** From `x` to the right edge. @param {CanvasRenderingContext2D} context @param {number} x @param {(string | CanvasPattern)[]} colours */
	paint(context, x, colours) {
		context.clearRect(x, this.top, context.canvas.width, this.height);
		[this.cached.size - this.used.size, this.used.size].forEach((size, i) => {
			context.globalAlpha = size && 0.15 + 0.85 * size / this.pages;
			context.fillStyle = colours[i];
			context.fillRect(x, this.top, context.canvas.width, this.height);
		});
	}
}

/** A paler blue would look like a few used pages. @param {CanvasRenderingContext2D} context */
function stripes(context) {
	const tile = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(4, 1).getContext('2d'));

	tile.fillStyle = themeValue('unseen');
	tile.fillRect(0, 0, 4, 1);
	tile.fillStyle = themeValue('unseen-stripe');
	tile.fillRect(0, 0, 1, 1);
	return /** @type {CanvasPattern} */ (context.createPattern(tile.canvas, 'repeat'));
}

/** @param {HTMLCanvasElement} canvas @param {number[]} spans @param {number[]} times @param {number} pageCount */
function paintOffsets(canvas, spans, times, pageCount) {
	const context = prepareCanvas(canvas, OFFSETS_HEIGHT), width = canvas.clientWidth;
	const [used, ink] = ['used', 'ink'].map(themeValue);
	const cached = stripes(context);
	const { kind, page, pages } = data.spans;
	const count = Math.min(pageCount, OFFSETS_HEIGHT);
	const bands = Array.from({ length: count }, (_, index) => new Band(index, count, pageCount));
	/** @param {number} at */
	const bandOf = at => bands[Math.min(Math.floor(at * count / pageCount), count - 1)];
	/** @param {number} span */
	const xOf = span => Math.min(Math.floor(width * times[span] / chartNs), width - 3);
	/** @type {Set<Band>} */
	const changed = new Set();

	spans.forEach((span, i) => {
		for (let step = 0; step < pages[span]; step++) {
			const band = bandOf(page[span] + step);

			band.apply(kind[span], page[span] + step);
			changed.add(band);
		}
		if (i + 1 < spans.length && xOf(spans[i + 1]) === xOf(span))
			return;
		changed.forEach(band => band.paint(context, xOf(span), [cached, used]));
		changed.clear();
	});

	context.globalAlpha = 1;
	for (const span of spans.filter(each => kind[each] !== USED)) {
		const { top } = bandOf(page[span]), last = bandOf(page[span] + pages[span] - 1);

		context.fillStyle = kind[span] === LOADED ? used : ink;
		context.fillRect(xOf(span), top, kind[span] === LOADED ? 2 : 3, last.top + last.height - top);
	}
}

/** @param {number} file */
export function offsetsChart(file) {
	const { kind, page, pages } = data.spans, times = spanTimes();
	const spans = [...data.spans.file.keys()].filter(span => data.spans.file[span] === file && pages[span]);
	const sizePages = data.files[file].kind === 'file' ? Math.ceil(data.files[file].size / recording.pageSize) : 0;
	const pageCount = spans.reduce((end, span) => Math.max(end, page[span] + pages[span]), sizePages);
	const canvas = el('canvas', { id: 'offsets', role: 'img', 'aria-label': 'The file’s offsets against time', mouseleave: hideTooltip });
	const has = new Set(spans.map(span => kind[span]));
	/** @type {[string, string][]} */
	const entries = [['unseen', has.has(USED) ? 'Loaded, no use seen yet' : 'Loaded'], ['used', 'Used'], ['evicted', 'Evicted']];

	if (!spans.length)
		return emptyNote('The recording has no offsets for this file.');
	canvas.addEventListener('mousemove', event => {
		const at = Math.floor(pageCount * event.offsetY / OFFSETS_HEIGHT);
		const history = spans.filter(span => at >= page[span] && at < page[span] + pages[span]);

		showTooltip(event, [
			el('h2', {}, `Page ${at}, at ${formatSize(at * recording.pageSize)}`),
			history.length ? facts(history.slice(0, 8).map(span =>
				[['Loaded', 'Used', 'Evicted'][kind[span]], formatDuration(times[span])])) : emptyNote('Not loaded by the target'),
		]);
	});
	drawWhenSized(canvas, () => paintOffsets(canvas, spans, times, pageCount));
	return el('div', {},
		el('div', { class: 'tools' }, el('span', { class: 'muted' }, pageCount > OFFSETS_HEIGHT ?
			'Offsets against time; paler where fewer of the pages are cached' : 'Offsets against time'), legend(entries.filter((_, i) => has.has(i)))),
		plot([0, 0.25, 0.5, 0.75, 1].map(part => formatSize(part * pageCount * recording.pageSize)),
			canvas, placeVeil(el('div', { class: 'veil' }), state.from, state.to)),
		timeAxis());
}
