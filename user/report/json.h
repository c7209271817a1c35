/* SPDX-License-Identifier: GPL-2.0 */
/* Pieces of JSON that several formats share.  Each returns a new reference. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include <jansson.h>
#include <stdio.h>

#include "model/model.h"

/* Any bytes as a string: those that are not UTF-8 are spelled \xNN. */
json_t *json_text(const char *text);
/* Sets @key, and if @text is not UTF-8 also @key_hex, from which it can be restored. */
void json_set_name(json_t *object, const char *key, const char *text);
/* A figure.  One too large for JSON's integers, which only damage makes, saturates. */
json_t *json_figure(u64 value);

/* The names of a stack's functions, the root first. */
json_t *json_frames(const struct model *model, u32 stack);

/* Prints @value on one line that cannot command a terminal, and releases it. */
void json_print(FILE *out, json_t *value);
/* Prints @item as the next one of a list that has a line for each, and releases it. */
void json_print_item(FILE *out, json_t *item, bool first);
/* Prints an object's members, each on its line and followed by a comma, and releases it. */
void json_print_members(FILE *out, json_t *object);

#endif
