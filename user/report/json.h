/* SPDX-License-Identifier: GPL-2.0 */
/* Pieces of JSON that several formats share.  Each returns a new reference. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include <jansson.h>

#include "report/selection.h"

/* Any bytes as a string: those that are not UTF-8 are spelled \xNN. */
json_t *json_text(const char *text);
/* Sets @key, and if @text is not UTF-8 also @key_hex, from which it can be restored. */
void json_set_name(json_t *object, const char *key, const char *text);
/* A figure.  One too large for JSON's integers, which only damage makes, saturates. */
json_t *json_figure(u64 value);

/*
 * The JSON report without its rows: format, page_size, metric, filters, recording,
 * lost, inexact, unavailable, totals, stack_coverage, findings, crashes, evictions.
 */
json_t *json_overview(const struct selection *selection);

/* "format" and the members that follow it, in a report or a diff. */
json_t *json_preamble(const struct selection *selection);
/* The names of a stack's functions, the root first. */
json_t *json_frames(const struct model *model, u32 stack);

/* Prints @value on one line that cannot command a terminal, and releases it. */
void json_print(FILE *out, json_t *value);
/* Prints an object's members, each on its line and followed by a comma, and releases it. */
void json_print_members(FILE *out, json_t *object);

#endif
