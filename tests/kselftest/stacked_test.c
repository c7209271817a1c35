// SPDX-License-Identifier: GPL-2.0
/* eCryptfs fills its pages from a backing file, in the reader's context, as Android's incfs does. */
#include <linux/keyctl.h>
#include <stdint.h>
#include <sys/mount.h>
#include <sys/syscall.h>

#include "lib/report.h"
#include "suite.h"

#define SIZE		KiB(256)
#define SIGNATURE	"0123456789abcdef"

/* The kernel's struct ecryptfs_auth_tok, for a password. */
struct token {
	uint16_t version;
	uint8_t unused[638];
	uint32_t key_bytes;
	uint32_t flags;
	uint8_t key[64];
	char signature[sizeof(SIGNATURE)];
	uint8_t salt[11];
} __attribute__((packed));

/* Leaves clear/data cold, with its backing file in lower. */
static void make_encrypted_file(void)
{
	const struct token token = { .version = 4, .key_bytes = 64, .flags = 2, .signature = SIGNATURE };

	need_tracepoints();
	need_filesystem("ecryptfs");
	try("modprobe ecb");
	must(!mkdir("lower", 0755) && !mkdir("clear", 0755));
	must(syscall(SYS_add_key, "user", SIGNATURE, &token, sizeof(token), KEY_SPEC_SESSION_KEYRING) > 0);
	must(!mount("lower", "clear", "ecryptfs", 0,
		    "ecryptfs_sig=" SIGNATURE ",ecryptfs_cipher=aes,ecryptfs_key_bytes=16"));
	create_file("clear/data", SIZE);
	make_cold("lower/data");
}

static void check_rows(const char *step)
{
	json_t *result, *backing;

	make_encrypted_file();
	run("pagetrail record -- workload %s clear/data", step);
	result = report("");
	EXPECT_EQ(SIZE, loaded(result, "clear/data"));
	EXPECT_FALSE(has_row(result, "lower/data"));
	backing = row_with(json_object_get(result, "files"), "path",
			   text("[backing file %s]", absolute("lower/data")));
	EXPECT_STREQ("metadata", string(backing, "kind"));
	EXPECT_EQ(cached_bytes("lower/data"), figure(backing, "loaded_bytes"));
	EXPECT_TRUE(json_is_null(json_object_get(backing, "unused_bytes")));
}

CASE(backing_file_of_a_read_is_told_apart)
{
	check_rows("read");
}

CASE(backing_file_of_a_mapping_is_told_apart)
{
	check_rows("touch");
}

CASE(backing_file_that_the_program_reads_itself_is_a_file)
{
	make_encrypted_file();
	run("pagetrail record -- workload read lower/data");
	EXPECT_EQ(cached_bytes("lower/data"), loaded(report(""), "lower/data"));
}

TEST_HARNESS_MAIN
