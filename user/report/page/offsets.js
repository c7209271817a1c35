// SPDX-License-Identifier: GPL-2.0
// One file's offsets against time. A page is a line from its load to its eviction,
// which darkens at its first use.
import { chartNs, placeVeil, plot, timeAxis } from './axes.js';
import { EVICTED, LOADED, USED, data, recording, spanTimes } from './data.js';
import { drawWhenSized, el, hideTooltip, prepareCanvas, showTooltip, themeValue } from './dom.js';
import { formatDuration, formatSize } from './format.js';
import { state } from './state.js';
import { emptyNote, facts, legend } from './widgets.js';

const OFFSETS_HEIGHT = 300;

/** @param {HTMLCanvasElement} canvas @param {number[]} spans @param {number[]} times @param {number} pageCount */
function paintOffsets(canvas, spans, times, pageCount) {
	const context = prepareCanvas(canvas, OFFSETS_HEIGHT), width = canvas.clientWidth;
	const [cached, used, ink] = ['cached', 'used', 'ink'].map(themeValue);
	const { kind, page, pages } = data.spans;
	/** @param {number} span */
	const placeOf = span => {
		const top = Math.floor(OFFSETS_HEIGHT * page[span] / pageCount);
		const bottom = Math.floor(OFFSETS_HEIGHT * (page[span] + pages[span]) / pageCount);

		return [Math.min(Math.floor(width * times[span] / chartNs), width - 2), top, Math.max(bottom - top, 1)];
	};

	// Each span paints to the right edge, and later ones paint over it.
	for (const span of spans) {
		const [x, y, height] = placeOf(span);

		if (kind[span] === EVICTED) {
			context.clearRect(x, y, width, height);
			continue;
		}
		// Many pages share a row of pixels: a load must not hide its neighbour's use.
		context.globalCompositeOperation = kind[span] === USED ? 'source-over' : 'destination-over';
		context.fillStyle = kind[span] === USED ? used : cached;
		context.fillRect(x, y, width, height);
	}
	context.globalCompositeOperation = 'source-over';
	for (const span of spans.filter(each => kind[each] !== USED)) {
		const [x, y, height] = placeOf(span);

		context.fillStyle = kind[span] === LOADED ? used : ink;
		context.fillRect(x, y, kind[span] === LOADED ? 1.5 : 3, height);
	}
}

/** @param {number} file */
export function offsetsChart(file) {
	const { kind, page, pages } = data.spans, times = spanTimes();
	const spans = [...data.spans.file.keys()].filter(span => data.spans.file[span] === file);
	const sizePages = data.files[file].kind === 'file' ? Math.ceil(data.files[file].size / recording.pageSize) : 0;
	const pageCount = spans.reduce((end, span) => Math.max(end, page[span] + pages[span]), sizePages);
	const canvas = el('canvas', { id: 'offsets', role: 'img', 'aria-label': 'The file’s offsets against time', mouseleave: hideTooltip });
	const has = new Set(spans.map(span => kind[span]));
	/** @type {[string, string][]} */
	const entries = [['cached', has.has(USED) ? 'Loaded, no use seen yet' : 'Loaded'], ['used', 'Used'], ['evicted', 'Evicted']];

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
		el('div', { class: 'tools' }, el('span', { class: 'muted' }, 'Offsets against time'), legend(entries.filter((_, i) => has.has(i)))),
		plot([0, 0.25, 0.5, 0.75, 1].map(part => formatSize(part * pageCount * recording.pageSize)),
			canvas, placeVeil(el('div', { class: 'veil' }), state.from, state.to)),
		timeAxis());
}
