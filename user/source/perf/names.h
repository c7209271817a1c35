/* SPDX-License-Identifier: GPL-2.0 */
/* What a capture, or the running kernel, says of code: symbols and build ids. */
#ifndef SOURCE_PERF_NAMES_H
#define SOURCE_PERF_NAMES_H

#include "base/index.h"

#define PERF_KERNEL_PATH	"[kernel.kallsyms]"

struct perf_symbol {
	u64 address;
	u64 size;		/* 0: up to the next one */
	const char *name;	/* NULL where the kernel's code ends */
};

/* simpleperf's numbers. */
enum perf_binary_kind {
	PERF_BINARY_KERNEL,
	PERF_BINARY_MODULE,
	PERF_BINARY_ELF,
	PERF_BINARY_DEX,	/* an address is an offset in the file */
	PERF_BINARY_SYMBOL_MAP,	/* an address is as it ran */
};

struct perf_binary {
	u32 kind;
	struct bytes build_id;
	u64 code_address;	/* where an ELF file's code is linked... */
	u64 code_offset;	/* ...and where that is in the file */
	bool has_code_offset;
	VECTOR(struct perf_symbol) symbols;
};

/* A zeroed one names nothing. */
struct perf_names {
	struct index paths;
	VECTOR(struct perf_binary) binaries;
	VECTOR(struct perf_symbol) kernel;
	struct index strings;
};

/* Each takes one of a file's features, and returns false if that is damaged. */
bool perf_names_read_build_ids(struct perf_names *names, struct bytes feature);
bool perf_names_read_files(struct perf_names *names, struct bytes feature);
bool perf_names_read_file_messages(struct perf_names *names, struct bytes feature);

void perf_names_read_kallsyms(struct perf_names *names, struct bytes text);
/* Adds nothing if the kernel has no symbols, or hides their addresses. */
void perf_names_read_running_kernel(struct perf_names *names);
/* After the last of all those, and before the look-ups. */
void perf_names_sort(struct perf_names *names);

const struct perf_binary *perf_names_binary(const struct perf_names *names, const char *path);
const char *perf_names_kernel(const struct perf_names *names, u64 address);
/* Where the kernel has @name, or 0. */
u64 perf_names_kernel_address(const struct perf_names *names, const char *name);
void perf_names_free(struct perf_names *names);

#endif
