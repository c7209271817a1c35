// SPDX-License-Identifier: GPL-2.0
// Sortable tables. They show a batch of rows at a time, so any length opens at once.
import { comparing } from 'report/page/data.js';
import { el, fill } from 'report/page/dom.js';
import { formatChange, formatCount, formatValue, sidesOf } from 'report/page/format.js';
import { setState, state } from 'report/page/state.js';
import { emptyNote, magnitude, meter } from 'report/page/widgets.js';

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} name
 * @property {string} title
 * @property {'name' | 'text' | 'figure'} kind figures sort largest first, the others from A to Z
 * @property {(row: Row) => string | number | null} key null sorts last
 * @property {(row: Row) => import('report/page/dom.js').Child} show
 * @property {string} [meaning]
 */

const BATCH_ROWS = 100;

/** @param {string} why */
export function noFigure(why) {
	return el('span', { class: 'muted', title: why }, 'n/a');
}

/**
 * The column of an amount, with bars; in a comparison, its two sides come first.
 * @template Row
 * @param {string} name @param {string} title @param {import('report/page/data.js').Unit} unit
 * @param {Row[]} rows @param {(row: Row) => import('report/page/query.js').Amount | null} amountOf
 * @returns {Column<Row>[]}
 */
export function amountColumns(name, title, unit, rows, amountOf) {
	/** @typedef {import('report/page/query.js').Amount} Amount */
	const most = rows.map(amountOf).reduce((max, amount) => Math.max(max, amount ? magnitude(amount) : 0), 0);
	/**
	 * @param {string} suffix @param {(amount: Amount) => number} key
	 * @param {(amount: Amount) => import('report/page/dom.js').Child} show @returns {Column<Row>}
	 */
	const column = (suffix, key, show) => ({
		name: suffix && suffix !== 'change' ? `${name}-${suffix}` : name,
		title: `${title} ${suffix}`.trim(),
		kind: 'figure',
		key(row) {
			const amount = amountOf(row);

			return amount && key(amount);
		},
		show(row) {
			const amount = amountOf(row);

			return amount ? show(amount) : noFigure('Known only for regular files');
		},
	});
	const sides = /** @type {const} */ (['before', 'after']).map(side =>
		column(side, amount => sidesOf(amount)[side], amount => formatValue(sidesOf(amount)[side], unit)));
	const main = column(comparing ? 'change' : '', magnitude, amount => el('span', { class: 'metered' },
		comparing ? formatChange(amount.change, unit) : formatValue(amount.value, unit), meter(amount, most)));

	return comparing ? [...sides, main] : [main];
}

/**
 * The order that the reader chose, or else that of the column named `fallback`.
 * @template Row @param {Column<Row>[]} columns @param {string} fallback
 */
export function chosenOrder(columns, fallback) {
	const chosen = columns.find(each => each.name === state.sort.replace(/^-/, ''));
	const column = chosen ?? columns.find(each => each.name === fallback) ?? columns[0];
	const reversed = !!chosen && state.sort.startsWith('-');
	const sign = (column.kind === 'figure') === reversed ? 1 : -1;

	/** @param {Row[]} rows */
	const sort = rows => rows.map(row => ({ row, key: column.key(row) })).sort((a, b) => {
		if (a.key === null || b.key === null)
			return Number(a.key === null) - Number(b.key === null);
		return sign * (Number(a.key > b.key) - Number(a.key < b.key));
	}).map(each => each.row);

	return { column, reversed, ascending: sign > 0, sort };
}

/**
 * @template Row
 * @param {Column<Row>[]} columns @param {ReturnType<typeof chosenOrder<Row>>} order
 * @param {Row[]} rows in that order @param {(row: Row) => boolean} isChosen
 * @param {{limit: number}} shown how many rows to show, which outlives the table
 */
export function table(columns, order, rows, isChosen, shown) {
	const body = el('tbody');
	const more = el('div', { class: 'more' });

	/** @param {Column<Row>} column */
	function heading(column) {
		const sorted = column === order.column;

		return el('th', { class: column.kind, 'aria-sort': sorted && (order.ascending ? 'ascending' : 'descending') },
			el('button', {
				type: 'button', title: column.meaning, 'data-key': `sort ${column.name}`,
				click: () => setState({ sort: sorted && !order.reversed ? `-${column.name}` : column.name }),
			}, column.title));
	}

	/** @param {number} limit */
	function showUpTo(limit) {
		shown.limit = limit;
		for (const row of rows.slice(body.rows.length, limit)) {
			body.append(el('tr', { class: isChosen(row) && 'chosen' }, ...columns.map(column =>
				el('td', { class: column.kind, 'data-column': column.name }, column.show(row)))));
		}
		fill(more, rows.length > limit && el('button', {
			type: 'button', 'data-key': 'more', click: () => showUpTo(limit * 2),
		}, `Show more (${formatCount(limit)} of ${formatCount(rows.length)} rows)`));
	}

	if (!rows.length)
		return emptyNote(state.search ? 'Nothing matches the search.' : 'Nothing was recorded here.');
	showUpTo(Math.max(shown.limit, BATCH_ROWS));
	return el('div', { class: 'scroller' },
		el('table', {}, el('thead', {}, el('tr', {}, ...columns.map(heading))), body), more);
}
