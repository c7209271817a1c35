/* SPDX-License-Identifier: GPL-2.0 */
/* The page's long tables, which go by columns. */
#ifndef REPORT_HTML_TABLES_H
#define REPORT_HTML_TABLES_H

#include "report/html_stream.h"
#include "report/selection.h"

/* @sides is one selection, or the two of a diff.  @field_set has the FIELD_BIT()s to write. */
void html_write_tables(struct html_stream *stream, const struct selection *sides, size_t nr_sides,
		       u32 field_set);

#endif
