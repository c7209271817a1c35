// SPDX-License-Identifier: GPL-2.0
/* The methods of tests/art/classes.dex, whose source is the right answer. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "cli.h"
#include "symbolize/art/dex.h"

#define FIRST_CONSTANT		0x5eed0001
#define CODE_HEADER_SIZE	16
#define HEADER_SIZE		0x70
#define COMPACT_HEADER_SIZE	0x88

static const struct {
	const char *name;
	u32 before;		/* bytes of instructions before its constant's */
} methods[] = {
	{ "com.example.Main.main", 0 },
	{ "com.example.Main.loadFonts", 0 },
	{ "com.example.Main.loadIcons", 2 },
	{ "com.example.io.Cache$Reader.<init>", 0 },
	{ "com.example.io.Cache$Reader.读取", 0 },
};

static struct buffer original;

static u32 *word_at(const struct buffer *file, size_t offset)
{
	return (u32 *)(file->data + offset);
}

static u64 first_instruction(const struct buffer *file, u32 method)
{
	u32 constant = FIRST_CONSTANT + method;

	return (u8 *)memmem(file->data, file->size, &constant, 4) - file->data - 2 - methods[method].before;
}

static struct dex copy_of_original(void)
{
	struct dex dex = { .fd = -1 };

	buffer_append(&dex.copy, original.data, original.size);
	return dex;
}

/* Each ends with its constant and a return, which take 8 bytes. */
static void expect_methods(struct dex *dex)
{
	for (u32 i = 0; i < ARRAY_SIZE(methods); i++) {
		u64 start = first_instruction(&dex->copy, i), end = start + methods[i].before + 8;

		for (u64 offset = start; offset < end; offset += 2) {
			AUTO_FREE char *name = dex_method_name(dex, offset);

			assert_non_null(name);
			assert_string_equal(name, methods[i].name);
		}
		/* What follows is padding, or the next method's. */
		assert_true(end % 4 == 0 || !dex_has_method(dex, end));
	}
	assert_false(dex_has_method(dex, 0));
	assert_false(dex_has_method(dex, dex->copy.size - 1));
	dex_deinit(dex);
}

TEST(every_instruction_has_its_method)
{
	struct dex dex = copy_of_original();

	expect_methods(&dex);
}

/* It has the tables of ids, and then all of the original as its data, with shorter code items. */
TEST(the_compact_form)
{
	u32 ids_size = *word_at(&original, 0x6c) - HEADER_SIZE, data = COMPACT_HEADER_SIZE + ids_size;
	struct dex dex = { .fd = -1 };
	struct buffer *file = &dex.copy;

	buffer_append(file, original.data, COMPACT_HEADER_SIZE);
	buffer_append(file, original.data + HEADER_SIZE, ids_size);
	buffer_append(file, original.data, original.size);
	memcpy(file->data, "cdex001", 8);
	memset(file->data + HEADER_SIZE, 0, COMPACT_HEADER_SIZE - HEADER_SIZE);
	*word_at(file, 0x20) = data;
	*word_at(file, 0x24) = COMPACT_HEADER_SIZE;
	for (size_t table = 0x3c; table <= 0x64; table += 8)
		*word_at(file, table) += COMPACT_HEADER_SIZE - HEADER_SIZE;
	*word_at(file, 0x68) = original.size;
	*word_at(file, 0x6c) = data;
	for (u32 i = 0; i < ARRAY_SIZE(methods); i++) {
		u32 item = data + first_instruction(&original, i) - CODE_HEADER_SIZE;
		u32 size = methods[i].before + 8;

		*word_at(file, item) = size / 2 << 21 | 2 << 12;
		memmove(file->data + item + 4, file->data + item + CODE_HEADER_SIZE, size);
		memset(file->data + item + 4 + size, 0, CODE_HEADER_SIZE - 4);
	}
	expect_methods(&dex);
}

TEST(methods_that_share_their_code_are_not_told_apart)
{
	struct dex dex = copy_of_original();
	u64 fonts = first_instruction(&original, 1), icons = first_instruction(&original, 2);
	u8 from[ULEB128_MAX_SIZE], *at;
	size_t size = store_uleb128(from, icons - CODE_HEADER_SIZE) - from;
	AUTO_FREE char *name = NULL;

	at = memmem(dex.copy.data + icons, dex.copy.size - icons, from, size);
	store_uleb128(at, fonts - CODE_HEADER_SIZE);
	name = dex_method_name(&dex, fonts);
	assert_string_equal(name, "com.example.Main.loadFonts or a method with the same code");
	dex_deinit(&dex);
}

/* The sanitizers are the judge. */
TEST(each_byte_damaged)
{
	size_t nr_named = 0;

	for (size_t at = 0; at < 2 * original.size; at++) {
		struct dex dex = copy_of_original();

		dex.copy.data[at / 2] = at % 2 ? 0xff : 0;
		for (u32 i = 0; i < ARRAY_SIZE(methods); i++) {
			AUTO_FREE char *name = dex_method_name(&dex, first_instruction(&original, i));

			nr_named += !!name;
		}
		dex_deinit(&dex);
	}
	assert_true(nr_named > original.size);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_instruction_has_its_method),
		cmocka_unit_test(the_compact_form),
		cmocka_unit_test(methods_that_share_their_code_are_not_told_apart),
		cmocka_unit_test(each_byte_damaged),
	};
	int fd = open("tests/art/classes.dex", O_RDONLY | O_CLOEXEC);

	if (fd < 0 || read_rest(fd, &original))
		return 1;
	close(fd);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
