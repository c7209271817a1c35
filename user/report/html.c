// SPDX-License-Identifier: GPL-2.0
/* Puts the page together from the files under page/ and a model's data. */
#include <string.h>

#include "report/formats.h"
#include "report/html_data.h"

#define ASSET(name) ".incbin \"user/report/page/" name "\"\n"

/* Defines @symbol as the text of the @assets, one after another. */
#define EMBED(symbol, assets)				\
	extern const char symbol[];			\
	__asm__(".pushsection .rodata\n"		\
		#symbol ":\n" assets ".byte 0\n"	\
		".popsection")

EMBED(page_template, ASSET("index.html"));
EMBED(page_style, ASSET("theme.css") ASSET("layout.css") ASSET("views.css"));

/* Each module comes after those that it imports. */
EMBED(page_script,
      ASSET("data.js")
      ASSET("paths.js")
      ASSET("state.js")
      ASSET("query.js")
      ASSET("format.js")
      ASSET("dom.js")
      ASSET("widgets.js")
      ASSET("table.js")
      ASSET("axes.js")
      ASSET("header.js")
      ASSET("memory.js")
      ASSET("overview.js")
      ASSET("call-tree.js")
      ASSET("flame-canvas.js")
      ASSET("flame.js")
      ASSET("offsets.js")
      ASSET("file-tree.js")
      ASSET("files.js")
      ASSET("functions.js")
      ASSET("lanes.js")
      ASSET("timeline.js")
      ASSET("keys.js")
      ASSET("main.js"));

/* Without their imports, the modules are one module that needs no other file. */
static void write_script(FILE *out)
{
	for (const char *line = page_script, *end; *line; line = end) {
		bool is_import = !strncmp(line, "import ", strlen("import "));

		end = strchrnul(line, is_import ? ';' : '\n');
		end += !!*end;
		if (!is_import)
			fwrite(line, 1, end - line, out);
	}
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
	const char *rest = copy_until(out, page_template, "{{style}}");

	fputs(page_style, out);
	rest = copy_until(out, rest, "{{data}}");
	html_write_data(out, subject);
	rest = copy_until(out, rest, "{{script}}");
	write_script(out);
	fputs(rest, out);
	return 0;
}

int html_write(FILE *out, const struct selection *selection)
{
	return write_page(out, &(struct html_subject){ .sides = selection, .nr_sides = 1 });
}

int html_write_diff(FILE *out, const struct diff *diff)
{
	return write_page(out, &(struct html_subject){
		.sides = diff->sides, .nr_sides = NR_SIDES, .labels = diff->labels });
}
