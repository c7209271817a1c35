/* SPDX-License-Identifier: GPL-2.0 */
/* The data in the page.  page/data.js describes it, and reads it. */
#ifndef REPORT_HTML_DATA_H
#define REPORT_HTML_DATA_H

#include <stdio.h>

#include "report/diff.h"

/* One selection, or the two sides of a diff. */
struct html_subject {
	const struct selection *sides;
	size_t nr_sides;
	const struct diff *diff;	/* or NULL */
};

void html_write_data(FILE *out, const struct html_subject *subject);

#endif
