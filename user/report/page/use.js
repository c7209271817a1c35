// SPDX-License-Identifier: GPL-2.0
// Whether what was loaded was needed: used, maybe used or unused.
import { comparing, findMetric, isAvailable } from 'report/page/data.js';
import { el } from 'report/page/dom.js';
import { formatAmount, formatPercent, formatValue, titleOf } from 'report/page/format.js';
import { sumOf } from 'report/page/query.js';
import { legend } from 'report/page/widgets.js';

export const USES = /** @type {const} */ (['used', 'maybe-used', 'unused']);

/** Those of USES; none if the recording cannot tell. */
export function useMetrics() {
	const metrics = USES.map(findMetric).filter(isAvailable);

	return metrics.length === USES.length && !comparing ? metrics : [];
}

/** @param {number[]} parts the bytes of each of USES */
export function useBar(parts) {
	const whole = parts.reduce((sum, part) => sum + part, 0);
	const label = parts.map((part, i) =>
		`${titleOf(USES[i])}: ${formatValue(part, 'bytes')} (${formatPercent(part, whole)})`).join('\n');

	return el('span', { class: 'use-bar', role: 'img', 'aria-label': label, title: label },
		...parts.map((part, i) => part > 0 && el('i', { class: USES[i], style: `flex: ${part / whole}` })));
}

/** A bar, with its figures under it. @param {import('report/page/query.js').CellList} cells @param {typeof sumOf} sum */
export function useSummary(cells, sum = sumOf) {
	const amounts = useMetrics().map(metric => sum(cells, metric));

	return amounts.some(amount => amount.value) && el('div', { class: 'use-summary' },
		useBar(amounts.map(amount => amount.value)),
		legend(amounts.map((amount, i) =>
			[USES[i], el('span', {}, `${titleOf(USES[i])} `, el('strong', {}, formatAmount(amount, 'bytes')))])));
}
