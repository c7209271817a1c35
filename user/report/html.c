// SPDX-License-Identifier: GPL-2.0
/* Puts the page together from the files under page/ and a model's data. */
#include <string.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/message.h"
#include "report/formats.h"
#include "report/html_data.h"
#include "report/html_files.h"

#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

static bool has_extension(const struct html_file *file, const char *extension)
{
	return !strcmp(strrchr(file->name, '.'), extension);
}

#define for_each_file(file, extension) \
	for (const struct html_file *file = html_files; file->name; file++) \
		if (has_extension(file, extension))

/* The caller frees it. */
static char *text_of(const struct html_file *file)
{
	char *text = xcalloc(file->size + 1, 1);
	z_stream stream = {
		.next_in = (Bytef *)file->gzip,
		.avail_in = file->gzip_size,
		.next_out = (Bytef *)text,
		.avail_out = file->size,
	};

	if (inflateInit2(&stream, GZIP_WINDOW_BITS) != Z_OK || inflate(&stream, Z_FINISH) != Z_STREAM_END)
		die("out of memory: free some, or report on a larger machine");
	inflateEnd(&stream);
	return text;
}

/* Escapes what a URL, the JSON string around it or the script element would misread. */
static void write_url_text(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("\t\n\r\"#%<\\", *text))
			fprintf(out, "%%%02x", *text);
		else
			putc(*text, out);
	}
}

/* An import map, which makes the browser find each module in the page itself. */
static void write_modules(FILE *out)
{
	const char *separator = "{\"imports\": {";

	for_each_file(file, ".js") {
		AUTO_FREE char *text = text_of(file);

		fprintf(out, "%s\n\"%s\": \"data:text/javascript,", separator, file->name);
		write_url_text(out, text);
		/* This names it in the browser's error messages. */
		fprintf(out, "//%%23 sourceURL=%s\"", file->name);
		separator = ",";
	}
	fputs("\n}}", out);
}

/* Copies the template from @rest up to @marker, and returns what follows that. */
static const char *copy_until(FILE *out, const char *rest, const char *marker)
{
	const char *found = strstr(rest, marker);

	fwrite(rest, 1, found - rest, out);
	return found + strlen(marker);
}

static int write_page(FILE *out, const struct html_subject *subject)
{
	for_each_file(template, ".html") {
		AUTO_FREE char *page = text_of(template);
		const char *rest = copy_until(out, page, "{{style}}");

		for_each_file(file, ".css") {
			AUTO_FREE char *style = text_of(file);

			fputs(style, out);
		}
		rest = copy_until(out, rest, "{{data}}");
		html_write_data(out, subject);
		rest = copy_until(out, rest, "{{modules}}");
		write_modules(out);
		fputs(rest, out);
	}
	return 0;
}

int html_write(FILE *out, const struct selection *selection)
{
	return write_page(out, &(struct html_subject){ .sides = selection, .nr_sides = 1 });
}

int html_write_diff(FILE *out, const struct diff *diff)
{
	return write_page(out, &(struct html_subject){
		.sides = diff->sides, .nr_sides = NR_SIDES, .diff = diff });
}
