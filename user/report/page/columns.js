// SPDX-License-Identifier: GPL-2.0
// The columns of figures that the tables of files and of processes share.
import { comparing } from 'report/page/data.js';
import { el } from 'report/page/dom.js';
import { UNCERTAIN_MARK, formatPercent, titleOf } from 'report/page/format.js';
import { amountColumns, noFigure } from 'report/page/table.js';
import { useBar, useMetrics } from 'report/page/use.js';
import { figure } from 'report/page/widgets.js';

/**
 * @typedef {import('report/page/data.js').Metric} Metric
 * @typedef {Pick<import('report/page/file-tree.js').Row, 'amounts' | 'regular'>} Row
 * @typedef {import('report/page/table.js').Column<Row>} Column
 */

/** These have a column whichever metric is chosen, and the others have one in a wide table. */
const USUAL_COLUMNS = ['loaded', 'evicted', 'faults', 'wait', 'heap-live', 'heap-allocated', 'cpu'];
const WIDE_COLUMNS = ['already-cached', 'cached-at-start', 'read-wait', 'anon'];

/**
 * @param {Metric[]} metrics those of Row.amounts @param {Row[]} scale the longest bar is among these
 * @returns {Column[]}
 */
export function figureColumns(metrics, scale) {
	const use = useMetrics().map(metric => metrics.indexOf(metric));
	/** @param {Row} row */
	const useOf = row => use.map(i => row.amounts[i].value);
	/** @param {Row} row */
	const useTotal = row => useOf(row).reduce((sum, part) => sum + part, 0);
	/** @type {Column} */
	const useColumn = {
		name: 'use', title: 'Share unused', kind: 'figure', minor: true,
		key: row => useTotal(row) ? useOf(row)[2] / useTotal(row) : null,
		show(row) {
			if (!useTotal(row))
				return noFigure(row.regular ? 'Nothing was loaded' : 'Known only for regular files');

			const { value, more, uncertain } = row.amounts[use[2]];
			const most = more > 0 && ` up to ${formatPercent(Math.min(value + more, useTotal(row)), useTotal(row))}`;

			return el('span', { class: 'metered' }, el('span', { class: 'figure' },
				uncertain > 0 && UNCERTAIN_MARK, formatPercent(value, useTotal(row)), most && el('small', {}, most)), useBar(useOf(row)));
		},
	};
	const [chosen, ...others] = metrics.map((metric, i) => {
		/** @param {Row} row */
		const amountOf = row => row.regular || metric.scope === 'any file' || row.amounts[i].value ?
			row.amounts[i] : null;
		const [column, ...rest] = amountColumns(metric.name, titleOf(metric.name), metric.unit, scale, amountOf);

		if (i === 0)
			return [column, ...rest];
		if (comparing || ![...USUAL_COLUMNS, ...WIDE_COLUMNS].includes(metric.name))
			return [];
		return [{
			...column, meaning: titleOf(metric.meaning), minor: true, least: WIDE_COLUMNS.includes(metric.name),
			show: (/** @type {Row} */ row) => !amountOf(row) ? column.show(row) :
				el('span', { class: !row.amounts[i].value && 'muted' }, figure(row.amounts[i], metric.unit)),
		}];
	});

	return [...chosen, ...use.length ? [useColumn] : [], ...others.flat()];
}
