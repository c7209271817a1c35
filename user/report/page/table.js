// SPDX-License-Identifier: GPL-2.0
// Sortable tables. They show a batch of rows at a time, so any length opens at once.
import { comparing } from 'report/page/data.js';
import { el, fill } from 'report/page/dom.js';
import { formatCount, formatSum, sidesOf } from 'report/page/format.js';
import { searchText } from 'report/page/search.js';
import { setState, state } from 'report/page/state.js';
import { emptyNote, figure, magnitude, meter } from 'report/page/widgets.js';

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} name
 * @property {string} title
 * @property {'name' | 'text' | 'figure'} kind figures sort largest first, the others from A to Z
 * @property {(row: Row) => string | number | null} key null sorts last
 * @property {(row: Row) => import('report/page/dom.js').Child} show
 * @property {string} [meaning]
 * @property {boolean} [minor] a narrow table leaves it out
 * @property {boolean} [least] so does one of medium width
 */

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
		minor: !!suffix && suffix !== 'change',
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
		column(side, amount => sidesOf(amount)[side], amount => formatSum({
			...amount, value: sidesOf(amount)[side], [side === 'before' ? 'more' : 'less']: 0,
		}, unit)));
	const main = column(comparing ? 'change' : '', magnitude, amount => el('span', { class: 'metered' },
		figure(amount, unit), meter(amount, most)));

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

/** The rows are one stop for the Tab key, and the arrow keys move within them. @param {KeyboardEvent} event */
function moveInRows(event) {
	const row = /** @type {Element} */ (event.target).closest('tr'), body = row?.parentElement;
	/** @type {Record<string, () => void>} */
	const actions = {
		ArrowUp: () => row?.previousElementSibling?.querySelector('a')?.focus(),
		ArrowDown: () => row?.nextElementSibling?.querySelector('a')?.focus(),
		Home: () => body?.firstElementChild?.querySelector('a')?.focus(),
		End: () => body?.lastElementChild?.querySelector('a')?.focus(),
		ArrowLeft: () => /** @type {HTMLElement | null} */ (row?.querySelector('[aria-expanded="true"]'))?.click(),
		ArrowRight: () => /** @type {HTMLElement | null} */ (row?.querySelector('[aria-expanded="false"]'))?.click(),
	};

	if (Object.hasOwn(actions, event.key) && !event.altKey) {
		event.preventDefault();
		actions[event.key]();
	}
}

/** @param {Element} body @param {Element | null | undefined} stop */
function setTabStop(body, stop) {
	for (const control of body.querySelectorAll('[tabindex="0"], :is(a, button):not([tabindex])'))
		control.setAttribute('tabindex', '-1');
	stop?.setAttribute('tabindex', '0');
}

/**
 * Each row needs a link.
 * @template Row
 * @param {Column<Row>[]} columns @param {ReturnType<typeof chosenOrder<Row>>} order
 * @param {Row[]} rows in that order @param {(row: Row) => boolean} isChosen
 * @param {{limit: number}} shown how many rows to show, which outlives the table
 */
export function table(columns, order, rows, isChosen, shown) {
	const body = el('tbody', { keydown: moveInRows, focusin: event => setTabStop(event.currentTarget, event.target) });
	const more = el('div', { class: 'more' });
	/** @param {Column<Row>} column */
	const classOf = column => column === order.column ? column.kind :
		[column.kind, column.minor && 'minor', column.least && 'least'].filter(Boolean).join(' ');

	/** @param {Column<Row>} column */
	function heading(column) {
		const sorted = column === order.column;

		return el('th', { class: classOf(column), 'aria-sort': sorted && (order.ascending ? 'ascending' : 'descending') },
			el('button', {
				type: 'button', title: column.meaning, 'data-key': `sort ${column.name}`,
				click: () => setState({ sort: sorted && !order.reversed ? `-${column.name}` : column.name }),
			}, column.title));
	}

	function addRows() {
		for (const row of rows.slice(body.rows.length, shown.limit)) {
			body.append(el('tr', { class: isChosen(row) && 'chosen' }, ...columns.map(column =>
				el('td', { class: classOf(column), 'data-column': column.name }, column.show(row)))));
		}
		setTabStop(body, body.querySelector('.chosen a') ?? body.querySelector('a'));
		fill(more, rows.length > shown.limit && el('button', { type: 'button', click: showMore },
			`Show more (${formatCount(shown.limit)} of ${formatCount(rows.length)} rows)`));
	}

	function showMore() {
		const first = shown.limit;

		shown.limit *= 2;
		addRows();
		body.rows[first].querySelector('a')?.focus();
	}

	addRows();
	return el('div', { class: 'scroller' },
		el('table', {}, el('thead', {}, el('tr', {}, ...columns.map(heading))), body), more);
}

/** What stands in for a table with no rows. */
export function noRows() {
	return emptyNote(searchText() ? 'Nothing matches the search.' : 'Nothing was recorded here.');
}
