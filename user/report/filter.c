// SPDX-License-Identifier: GPL-2.0
#include "report/filter.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "base/memory.h"
#include "base/message.h"
#include "report/names.h"

/* The kernel's own dev_t, as its tracepoints print it. */
#define MINOR_BITS	20
#define MINOR_MASK	((1U << MINOR_BITS) - 1)

const char *const filter_options[NR_FILTER_KINDS] = {
	[FILTER_FILE] = "--file",
	[FILTER_DEV_INODE] = "--dev-inode",
	[FILTER_DSOS] = "--dsos",
	[FILTER_PROCESS] = "--process",
};

/* Steps over a decimal number and the character @end. */
static bool take_number(const char **text, char end, u64 most, u64 *number)
{
	char *rest;

	if (!isdigit((u8)**text))
		return false;
	errno = 0;
	*number = strtoull(*text, &rest, 10);
	if (errno || *rest != end || *number > most)
		return false;
	*text = rest + 1;
	return true;
}

static bool parse_dev_inode(const char *text, struct filter_term *term)
{
	u64 major, minor;

	if (take_number(&text, '_', UINT32_MAX, &minor)) {
		major = minor >> MINOR_BITS;
		minor &= MINOR_MASK;
	} else if (!take_number(&text, ':', UINT32_MAX, &major) ||
		   !take_number(&text, '_', MINOR_MASK, &minor)) {
		return false;
	}
	term->major = major;
	term->minor = minor;
	return take_number(&text, '\0', UINT64_MAX, &term->inode);
}

int filter_add(struct filter *filter, enum filter_kind kind, const char *text)
{
	struct filter_term term = { .kind = kind, .text = text };

	if (kind == FILTER_DEV_INODE && !parse_dev_inode(text, &term))
		return fail("--dev-inode: '%s' is not a device and an inode: write it like %s",
			    text, "254:12_25269504 or 266338316_25269504");
	*vector_push(&filter->terms) = term;
	return 0;
}

void filter_free(struct filter *filter)
{
	vector_free(&filter->terms);
}

/* Names such as "[lost]" look like patterns, so each is first tried as it stands. */
static bool name_matches(const char *pattern, const char *name)
{
	return !strcmp(pattern, name) || !fnmatch(pattern, name, 0);
}

/* An entry also goes by the base name of its archive, as in "base.apk!/lib/libx.so". */
static bool path_matches(const char *pattern, const char *path)
{
	const char *archive = strstr(path, ENTRY_MARK) ?: path;

	while (archive > path && archive[-1] != '/')
		archive--;
	return name_matches(pattern, path) || name_matches(pattern, path_name(path)) ||
	       (archive > path && name_matches(pattern, archive));
}

static bool matches_file(const struct filter_term *term, const struct model_file *file)
{
	if (term->kind == FILTER_FILE)
		return path_matches(term->text, file->path);
	return term->kind == FILTER_DEV_INODE &&
	       (file->flags & FILE_HAS_DEVICE) && (file->flags & FILE_HAS_INODE) &&
	       file->major == term->major && file->minor == term->minor &&
	       file->inode == term->inode;
}

static bool matches_library(const struct filter_term *term, const struct model_library *library)
{
	return term->kind == FILTER_DSOS && path_matches(term->text, library->path);
}

/* By its pid, its name, or the program that its command starts with. */
static bool matches_process(const struct filter_term *term, const struct model_process *process)
{
	const char *text = term->text, *command = process->command ?: "";
	AUTO_FREE char *program = NULL;
	u64 pid;

	if (term->kind != FILTER_PROCESS)
		return false;
	if (take_number(&text, '\0', UINT32_MAX, &pid))
		return pid && pid == process->pid;
	command += *command == '\'';
	program = xasprintf("%.*s", (int)strcspn(command, " '"), command);
	return name_matches(text, process->name) || (*program && path_matches(text, program));
}

static bool has_term(const struct filter *filter, enum filter_kind kind)
{
	vector_for_each(term, &filter->terms)
		if (term->kind == kind)
			return true;
	return false;
}

bool filter_limits_files(const struct filter *filter)
{
	return has_term(filter, FILTER_FILE) || has_term(filter, FILTER_DEV_INODE);
}

bool filter_limits_libraries(const struct filter *filter)
{
	return has_term(filter, FILTER_DSOS);
}

bool filter_limits_processes(const struct filter *filter)
{
	return has_term(filter, FILTER_PROCESS);
}

bool filter_splits_files(const struct filter *filter)
{
	return filter_limits_libraries(filter) || filter_limits_processes(filter);
}

bool filter_passes_process(const struct filter *filter, const struct model_process *process)
{
	vector_for_each(term, &filter->terms)
		if (matches_process(term, process))
			return true;
	return !filter_limits_processes(filter);
}

bool filter_passes_file(const struct filter *filter, const struct model_file *file)
{
	vector_for_each(term, &filter->terms)
		if (matches_file(term, file))
			return true;
	return !filter_limits_files(filter);
}

bool filter_passes_library(const struct filter *filter, const struct model_library *library)
{
	vector_for_each(term, &filter->terms)
		if (matches_library(term, library))
			return true;
	return !filter_limits_libraries(filter);
}

static bool matches_model(const struct filter_term *term, const struct model *model)
{
	vector_for_each(file, &model->files)
		if (matches_file(term, file))
			return true;
	vector_for_each(library, &model->libraries)
		if (matches_library(term, library))
			return true;
	vector_for_each(process, &model->processes)
		if (matches_process(term, process))
			return true;
	return false;
}

static void explain_mismatch(const struct filter_term *term)
{
	if (term->kind == FILTER_DEV_INODE)
		notice("--dev-inode %s matches no file on device %u:%u: '--format csv' lists them",
		       term->text, term->major, term->minor);
	else if (term->kind == FILTER_FILE)
		notice("--file '%s' matches no file: '--by file' lists them", term->text);
	else if (term->kind == FILTER_PROCESS)
		notice("--process '%s' matches no process: '--by process' lists them", term->text);
	else
		notice("--dsos '%s' matches no library: '--by library' lists them", term->text);
}

bool filter_check(const struct filter *filter, const struct model *const *models, size_t count)
{
	bool has_libraries = !filter_limits_libraries(filter);
	bool has_processes = !filter_limits_processes(filter);
	bool has_files = !filter_limits_files(filter);

	vector_for_each(term, &filter->terms) {
		bool matched = false;

		for (size_t i = 0; i < count && !matched; i++)
			matched = matches_model(term, models[i]);
		if (!matched)
			explain_mismatch(term);
		else if (term->kind == FILTER_DSOS)
			has_libraries = true;
		else if (term->kind == FILTER_PROCESS)
			has_processes = true;
		else
			has_files = true;
	}
	return has_files && has_libraries && has_processes;
}
