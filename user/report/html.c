// SPDX-License-Identifier: GPL-2.0
/* Puts the page together from the files under page/ and a model's data. */
#include <string.h>

#include "report/formats.h"
#include "report/html_data.h"
#include "report/html_files.h"

static bool has_extension(const struct html_file *file, const char *extension)
{
	return !strcmp(strrchr(file->name, '.'), extension);
}

#define for_each_file(file, extension) \
	for (const struct html_file *file = html_files; file->name; file++) \
		if (has_extension(file, extension))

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
		fprintf(out, "%s\n\"%s\": \"data:text/javascript,", separator, file->name);
		write_url_text(out, file->text);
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
		const char *rest = copy_until(out, template->text, "{{style}}");

		for_each_file(file, ".css")
			fputs(file->text, out);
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
