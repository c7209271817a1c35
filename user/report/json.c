// SPDX-License-Identifier: GPL-2.0
/* Other people's text into JSON, and JSON onto a terminal. */
#include "report/json.h"

#include <string.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "report/names.h"

json_t *json_text(const char *text)
{
	AUTO_FREE char *spelled = NULL;
	struct strbuf out = {};

	if (utf8_valid(text))
		return json_string_nocheck(text);
	while (*text) {
		u32 c;
		size_t length = utf8_decode(text, &c);

		if (length)
			strbuf_add(&out, text, length);
		else
			strbuf_printf(&out, "\\x%02x", (u8)*text);
		text += length ?: 1;
	}
	spelled = strbuf_take(&out);
	return json_string_nocheck(spelled);
}

json_t *json_figure(u64 value)
{
	return json_integer((json_int_t)min(value, (u64)INT64_MAX));
}

json_t *json_frames(const struct model *model, u32 stack)
{
	u32 count;
	AUTO_FREE u32 *functions = stack_functions(model, stack, &count);
	json_t *frames = json_array();

	for (u32 i = 0; i < count; i++)
		json_array_append_new(frames, json_text(model->functions.items[functions[i]].name));
	return frames;
}

void json_print(FILE *out, json_t *value)
{
	AUTO_FREE char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
	const char *plain = text, *next = text;

	if (!text)
		die("out of memory");
	/* Jansson escapes only the controls that JSON forbids, or else Chinese too. */
	while (*next) {
		u32 c = 0;
		size_t length = utf8_decode(next, &c) ?: 1;

		if (text_is_control(c)) {
			fwrite(plain, 1, next - plain, out);
			fprintf(out, "\\u%04x", c);
			plain = next + length;
		}
		next += length;
	}
	fputs(plain, out);
	json_decref(value);
}

void json_print_item(FILE *out, json_t *item, bool first)
{
	fputs(first ? "\n    " : ",\n    ", out);
	json_print(out, item);
}

void json_print_members(FILE *out, json_t *object)
{
	const char *key;
	json_t *value;

	json_object_foreach(object, key, value) {
		fprintf(out, "  \"%s\": ", key);
		json_print(out, json_incref(value));
		fputs(",\n", out);
	}
	json_decref(object);
}

void json_set_name(json_t *object, const char *key, const char *text)
{
	AUTO_FREE char *hex_key = NULL, *hex = NULL;

	json_object_set_new(object, key, json_text(text));
	if (utf8_valid(text))
		return;
	hex_key = xasprintf("%s_hex", key);
	hex = xcalloc(strlen(text) + 1, 2);
	for (size_t i = 0; text[i]; i++)
		snprintf(hex + 2 * i, 3, "%02x", (u8)text[i]);
	json_object_set_new(object, hex_key, json_string(hex));
}
