// SPDX-License-Identifier: GPL-2.0
/*
 * Takes the place of symbolize/elf, host.c and sections.c, which need elfutils or Linux.
 * No binary has an image here, so names come only from the symbols that a capture carries.
 */
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/text.h"
#include "symbolize/elf/examine.h"
#include "symbolize/host.h"
#include "symbolize/sections.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

#define ELF_MAGIC "\177ELF"

struct binary *binary_from_memory(const char *label, struct bytes contents, struct places *places)
{
	struct binary *binary = xcalloc(1, sizeof(*binary));

	binary->path = xstrdup(label);
	binary->abi = NR_ABIS;
	return binary;
}

struct binary *binary_open(const struct identity *identity, u32 id, u64 offset,
			   struct places *places)
{
	struct binary *binary = binary_from_memory(identity->path, (struct bytes){}, places);

	binary->build_id = identity->build_id;
	binary->problem = xasprintf("%s is not read, as that needs Linux: report there, with --sysroot",
				    identity->path);
	return binary;
}

void binary_free(struct binary *binary)
{
	free(binary->problem);
	free(binary->path);
	free(binary);
}

const char *binary_file_name(const struct binary *binary)
{
	return path_name(binary->path);
}

void binary_visit_functions(struct binary *binary, function_visitor *visit, void *context)
{
}

bool binary_list_functions(int fd, u64 size, function_visitor *visit, void *context)
{
	char magic[sizeof(ELF_MAGIC)] = "";

	if (read(fd, magic, strlen(ELF_MAGIC)) > 0 && !strcmp(magic, ELF_MAGIC)) {
		notice("--vmlinux: reading a vmlinux needs Linux: give its System.map");
		return true;
	}
	lseek(fd, 0, SEEK_SET);
	return false;
}

int sysroot_init(struct sysroot *sysroot, const char *path)
{
	return path ? fail("--sysroot needs Linux: report there, or leave it out") : 0;
}

void sysroot_deinit(struct sysroot *sysroot)
{
}

bool sysroot_search(struct sysroot *sysroot, const char *path, struct bytes build_id,
		    sysroot_visitor *visit, void *context)
{
	return false;
}

bool host_describe_file(int fd, struct host_file *file)
{
	return false;
}

bool host_has_kernel_of(const struct record_info *info)
{
	return false;
}

struct bytes host_vdso(void)
{
	return (struct bytes){};
}

void host_allow_many_files(void)
{
}

void sections_note(struct sections *sections, const struct record *record)
{
}

void sections_write(struct sections *sections, u64 time_ns)
{
}

void sections_deinit(struct sections *sections)
{
}

void examiner_free(struct examiner *examiner)
{
}

/* The rest is called only for a binary that has an image. */

u32 binary_checksum(const struct binary *binary)
{
	abort();
}

char *binary_function_name(struct binary *binary, u64 address)
{
	abort();
}

void binary_source_lines(struct binary *binary, u64 address, struct source_lines *found)
{
	abort();
}

struct examiner *examiner_new(struct binary *binary)
{
	abort();
}

void examine_site(struct examiner *examiner, struct site *site)
{
	abort();
}

const struct rule *examine_instructions(struct examiner *examiner, const struct site *site)
{
	abort();
}

bool examine_is_thumb(struct examiner *examiner, u64 offset)
{
	abort();
}

bool examine_expression(struct examiner *examiner, u32 number, struct frame_state *frame, u64 *value)
{
	abort();
}

/* NOLINTEND(misc-unused-parameters) */
