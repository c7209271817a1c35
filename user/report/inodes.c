// SPDX-License-Identifier: GPL-2.0
#include "report/inodes.h"

#include <inttypes.h>

#include "base/text.h"
#include "report/json.h"

static void write_row(FILE *out, const struct model_file *file)
{
	fprintf(out, "    {\"dev\": \"%u:%u\", \"inode\": \"%" PRIu64 "\", \"size\": %" PRIu64 ", \"path\": ",
		file->major, file->minor, file->inode, min(file->size, (u64)INT64_MAX));
	json_print(out, json_text(file->path));
	if (!utf8_valid(file->path)) {
		fputs(", \"path_hex\": \"", out);
		for (const char *next = file->path; *next; next++)
			fprintf(out, "%02x", (u8)*next);
		fputc('"', out);
	}
	fputc('}', out);
}

void inodes_write(FILE *out, const struct model *model)
{
	const char *separator = "\n";

	fputs("{\n  \"pagetrail_inodes\": 1,\n  \"files\": [", out);
	vector_for_each(file, &model->files) {
		if (!(file->flags & FILE_HAS_DEVICE) || !(file->flags & FILE_HAS_INODE))
			continue;
		fputs(separator, out);
		write_row(out, file);
		separator = ",\n";
	}
	fputs("\n  ]\n}\n", out);
}
