/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The parts of the text reports.  A name always ends its line, so that columns
 * stay straight however wide a terminal draws its characters, and no name is cut.
 */
#ifndef REPORT_PRINT_H
#define REPORT_PRINT_H

#include <stdio.h>

#include "report/group.h"
#include "report/spell.h"

#define FIGURE_WIDTH	11
#define SHARE_WIDTH	7
#define LABEL_WIDTH	15
#define ALL_ROWS	SIZE_MAX

/* Prints a line, in which any argument may be other people's text. */
void print_line(FILE *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* Where, when, how long and under which conditions it ran. */
void print_run(FILE *out, const struct model *model, const char *indent);
void print_filter(FILE *out, const struct filter *filter);
/* Whether print_losses() has anything to say, and the heading or the sentence for that. */
bool has_losses(const struct model *model);
void print_losses_heading(FILE *out, bool any);
/* What was lost, and what that made inexact. */
void print_losses(FILE *out, const struct model *model, const char *prefix);

void print_process_name(FILE *out, const struct model_process *process);
/* Ends a line with the row's name; a stack goes on below, at @indent. */
void print_row_name(FILE *out, const struct model *model, enum grouping by, const struct row *row,
		    int indent);
/* The @limit heaviest rows, and the sum of the rest.  ALL_ROWS also lists the callers. */
void print_table(FILE *out, const struct selection *selection, enum grouping by, size_t limit);

/* Prints "leaf < ... < root" from column @indent on, in as many lines as it takes. */
void print_stack(FILE *out, const struct model *model, u32 stack, int indent);
/* A figure of the metric and its share, to start a line with. */
void print_part(FILE *out, const struct selection *selection, u64 part, u64 whole, bool inexact);
/* For each of the heaviest files, or for a metric with none, the code behind most of it. */
void print_call_paths(FILE *out, const struct selection *selection);

/* Sections, each of which is left out if the model has nothing for it. */
void print_crashes(FILE *out, const struct model *model);
void print_evictions(FILE *out, const struct selection *selection);
void print_pressure(FILE *out, const struct model *model);
void print_shared_files(FILE *out, const struct selection *selection);
void print_archives(FILE *out, const struct selection *selection);
void print_sharers(FILE *out, const struct selection *selection);
void print_memory(FILE *out, const struct model *model);

#endif
