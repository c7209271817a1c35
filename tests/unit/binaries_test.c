// SPDX-License-Identifier: GPL-2.0
/* Finding binaries and their symbols, and refusing the wrong ones. */
#include <fcntl.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/memory.h"
#include "symbolize/elf/go.h"
#include "symbolize/symbols/demangle.h"
#include "tracee.h"

/* Below $FIXTURES, which is where the shell commands run. */
#define FOLDER		"binaries"
#define APP		FOLDER "/bin/app"
#define SYSROOT		FOLDER "/sysroot"
#define ORIGINAL	"stacks/chain-x86_64-lld"
#define OBJCOPY		"x86_64-linux-gnu-objcopy"
#define ARM_OBJCOPY	"arm-linux-gnueabihf-objcopy"
#define STRIP		OBJCOPY " --strip-all " ORIGINAL " " APP
#define KEEP_DEBUG	OBJCOPY " --only-keep-debug " ORIGINAL
#define BUILD_ID	"$(readelf -n " ORIGINAL " | sed -n 's/.*Build ID: //p')"
#define OWN_FRAMES	4
#define DAMAGED_COPIES	150

static struct raw raw;

static int set_up(void **state)
{
	(void)state;
	raw_shell("rm -rf " FOLDER "; mkdir -p " FOLDER "/bin " SYSROOT);
	raw_open(&raw, NULL);
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	raw_close(&raw);
	return 0;
}

/* With @archive, as if the program had been mapped from that far into it. */
static void record_from(enum abi abi, const char *archive, u64 offset)
{
	struct tracee tracee;

	tracee_start(&tracee, abi, (const char *[]){ raw_fixture(APP), "signal", NULL });
	tracee_run_to_fault(&tracee);
	tracee_mapping(&tracee, tracee.now.registers[abi_layouts[abi].pc]);
	vector_for_each(mapping, &tracee.mappings) {
		if (archive && mapping->path && !strcmp(basename(mapping->path), "app")) {
			free(mapping->path);
			mapping->path = xstrdup(raw_fixture(archive));
			mapping->offset += offset;
		}
	}
	tracee_copy_stack(&tracee, &raw);
	raw_stack(&raw, &tracee.now);
	raw_stack(&raw, &tracee.now);
	tracee_end(&tracee);
}

static void record(void)
{
	record_from(ABI_X86_64, NULL, 0);
}

/* As "record --no-unwind" leaves it, once carried to another machine. */
static void record_and_leave(void)
{
	record();
	assert_int_equal(raw_finish(&raw, &(struct finish_options){ .no_unwind = true }), 0);
	assert_true(raw.info.raw);
	assert_int_equal(raw.counts[RECORD_USER_STACK], 2);
	raw_advance(&raw);
	raw_shell("rm " APP);
}

static u32 finish(const char *sysroot)
{
	u32 refused;

	assert_int_equal(raw_finish(&raw, &(struct finish_options){
		.sysroot = sysroot ? raw_fixture(sysroot) : NULL,
		.refused = &refused,
	}), 0);
	return refused;
}

static void expect_addr2line_names(const char *sysroot)
{
	assert_int_equal(finish(sysroot), 0);
	assert_string_equal(raw.messages, "");
	for (size_t depth = 0; depth < OWN_FRAMES; depth++) {
		const struct record_frame *frame = raw_frame(&raw, 0, depth);

		assert_string_equal(frame->name,
				    raw_shell("x86_64-linux-gnu-addr2line -fe " ORIGINAL " %" PRIx64 " | head -1",
					      frame->address));
	}
	assert_string_equal(raw_frame(&raw, 0, 1)->name, "inner");
	assert_string_equal(raw_root(&raw, 0)->name, "_start");
}

static void expect_refusal(const char *sysroot, const char *cause)
{
	assert_int_equal(finish(sysroot), 1);
	assert_non_null(strstr(raw.messages, cause));
	assert_ptr_equal(strchr(raw.messages, '\n'), strrchr(raw.messages, '\n'));
	assert_non_null(strstr(raw_frame(&raw, 0, 0)->name, "app+0x"));
	assert_int_equal(raw_frame(&raw, 0, 1)->kind, FRAME_TRUNCATED);
	assert_non_null(strstr(raw_frame(&raw, 0, 1)->reason, cause));
}

static void linked_by_lld(void **state)
{
	const struct record_library *library;
	AUTO_FREE char *id = xcalloc(64, 2);

	(void)state;
	raw_shell("cp " ORIGINAL " " APP);
	record();
	expect_addr2line_names(NULL);

	library = &raw.libraries.items[raw_frame(&raw, 0, 0)->library - 1];
	for (size_t i = 0; i < library->build_id.size; i++)
		sprintf(id + 2 * i, "%02x", library->build_id.data[i]);
	assert_string_equal(id, raw_shell("echo " BUILD_ID));
}

static void stripped_functions_are_named_by_their_start(void **state)
{
	AUTO_FREE char *name = xasprintf("app+%#lx",
					 strtoul(raw_shell("nm " ORIGINAL " | grep ' inner$'"), NULL, 16));

	(void)state;
	raw_shell(STRIP);
	record();
	assert_int_equal(finish(NULL), 0);
	assert_string_equal(raw_frame(&raw, 0, 1)->name, name);
	assert_int_equal(raw_root(&raw, 0)->kind, FRAME_USER);
}

static void no_section_headers(void **state)
{
	(void)state;
	/* e_shoff, then e_shnum and e_shstrndx. */
	raw_shell("cp " ORIGINAL " " APP
		  "; dd if=/dev/zero of=" APP " bs=1 seek=40 count=8 conv=notrunc status=none"
		  "; dd if=/dev/zero of=" APP " bs=1 seek=60 count=4 conv=notrunc status=none");
	record();
	assert_int_equal(finish(NULL), 0);
	assert_string_equal(raw.messages, "");
	assert_non_null(strstr(raw_root(&raw, 0)->name, "app+0x"));
}

static void debug_link(void **state)
{
	(void)state;
	raw_shell(STRIP "; " KEEP_DEBUG " " APP ".dbg; " OBJCOPY " --add-gnu-debuglink=" APP ".dbg " APP);
	record();
	expect_addr2line_names(NULL);

	raw_shell("cp stacks/chain-x86_64 " APP ".dbg");
	finish(NULL);
	assert_non_null(strstr(raw_frame(&raw, 0, 1)->name, "app+0x"));
}

static void debug_file_by_build_id(void **state)
{
	(void)state;
	raw_shell(STRIP "; id=" BUILD_ID "; rest=${id#??}; to=" SYSROOT "/usr/lib/debug/.build-id/${id%%$rest}"
		  "; mkdir -p $to; " KEEP_DEBUG " $to/$rest.debug");
	record();
	expect_addr2line_names(SYSROOT);
}

static void mini_debug_info(void **state)
{
	(void)state;
	raw_shell(STRIP "; " KEEP_DEBUG " " FOLDER "/mini; xz " FOLDER "/mini; "
		  OBJCOPY " --add-section .gnu_debugdata=" FOLDER "/mini.xz " APP);
	record();
	expect_addr2line_names(NULL);
}

/* As in an oat file, only the packed part has the names, which are Java's, and the tables. */
static void mini_debug_info_of_compiled_java(void **state)
{
	(void)state;
	raw_shell(ARM_OBJCOPY " --strip-all stacks/chain-thumb-debug " APP "; "
		  ARM_OBJCOPY " --only-keep-debug --redefine-sym 'inner=void a.B.run(int)' stacks/chain-thumb-debug "
		  FOLDER "/mini; xz --block-size=4096 " FOLDER "/mini; "
		  ARM_OBJCOPY " --add-section .gnu_debugdata=" FOLDER "/mini.xz " APP);
	record_from(ABI_ARM, NULL, 0);
	assert_int_equal(finish(NULL), 0);
	assert_string_equal(raw_frame(&raw, 0, 1)->name, "void a.B.run(int)");
	assert_string_equal(raw_root(&raw, 0)->name, "_start");
}

static void record_from_a_zip(void)
{
	const char *offset = raw_shell("cd " FOLDER
				       "; seq 5000 >first; seq 9 >last; zip -q0 app.apk first bin/app last"
				       "; grep -abo -m1 ELF app.apk | head -1");

	/* What is first mapped from an archive need not be a library. */
	raw_map(&raw, raw_fixture(FOLDER "/app.apk"), 0x1000, 0x2000, 0x1000);
	record_from(ABI_X86_64, FOLDER "/app.apk", strtoul(offset, NULL, 10) - 1);
}

static void stripped_in_a_zip_and_whole_in_the_sysroot(void **state)
{
	(void)state;
	raw_shell(STRIP "; cp " ORIGINAL " " SYSROOT "/app");
	record_from_a_zip();
	expect_addr2line_names(SYSROOT);
}

static void stored_in_a_zip(void **state)
{
	(void)state;
	raw_shell("cp " ORIGINAL " " APP);
	record_from_a_zip();
	expect_addr2line_names(NULL);
	assert_string_equal(raw.libraries.items[raw_frame(&raw, 0, 0)->library - 1].path,
			    raw_fixture(FOLDER "/app.apk!/bin/app"));
}

static void changed_or_missing_is_refused(void **state)
{
	(void)state;
	raw_shell("cp " ORIGINAL " " APP);
	record();
	raw_shell("touch -d 2001-01-01 " APP);
	expect_refusal(NULL, "has changed");
	raw_shell(": >" APP);
	expect_refusal(NULL, "has changed");
	raw_shell("rm " APP);
	expect_refusal(NULL, "No such file");
	raw_shell("mkfifo " APP);
	expect_refusal(NULL, "Not a regular file");
}

static void latest_path_wins(void **state)
{
	struct stat status;

	(void)state;
	raw_shell("cp " ORIGINAL " " APP);
	record();
	raw_shell("mv " APP " " FOLDER "/moved");
	assert_int_equal(stat(raw_fixture(FOLDER "/moved"), &status), 0);
	raw_put(&raw, (struct record){ .type = RECORD_FILE, .file = {
		.id = raw_file(&raw, raw_fixture(APP)),
		.size = status.st_size,
		.path = raw_fixture(FOLDER "/moved"),
	} });
	expect_addr2line_names(NULL);
}

static void sysroot_in_any_layout(void **state)
{
	const char *const places[] = { raw_fixture(APP), "/out/obj/app", "/renamed" };

	(void)state;
	raw_shell(STRIP);
	record_and_leave();
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		raw_shell("rm -r " SYSROOT "; install -D " ORIGINAL " '" SYSROOT "%s'", places[i]);
		expect_addr2line_names(SYSROOT);
	}
}

static void sysroot_of_another_build_is_refused(void **state)
{
	(void)state;
	raw_shell(STRIP);
	record_and_leave();
	expect_refusal(SYSROOT, "is not in the sysroot");
	raw_shell("cp stacks/chain-x86_64 " SYSROOT "/app");
	expect_refusal(SYSROOT, raw_shell("echo " BUILD_ID));

	assert_int_equal(raw_finish(&raw, &(struct finish_options){ .sysroot = "/no/such" }), -1);
	assert_non_null(strstr(raw.messages, "/no/such"));
}

static void without_a_build_id_the_code_must_be_the_same(void **state)
{
	(void)state;
	raw_shell(OBJCOPY " -R .note.gnu.build-id " ORIGINAL " " FOLDER "/whole; "
		  OBJCOPY " --strip-all " FOLDER "/whole " APP);
	record_and_leave();
	raw_shell(OBJCOPY " -R .note.gnu.build-id stacks/chain-x86_64 " SYSROOT "/app");
	expect_refusal(SYSROOT, "is another build");
	raw_shell("cp " FOLDER "/whole " SYSROOT "/app");
	expect_addr2line_names(SYSROOT);
}

static void sysroot_beside_the_stripped_original(void **state)
{
	(void)state;
	raw_shell(STRIP "; cp " ORIGINAL " " SYSROOT "/app");
	record();
	expect_addr2line_names(SYSROOT);

	raw_shell("cp stacks/chain-x86_64 " SYSROOT "/app");
	assert_int_equal(finish(SYSROOT), 0);
	assert_non_null(strstr(raw.messages, raw_shell("echo " BUILD_ID)));
	assert_non_null(strstr(raw_frame(&raw, 0, 1)->name, "app+0x"));
	assert_int_equal(raw_root(&raw, 0)->kind, FRAME_USER);
}

/* The sanitizers are the judge. */
static void damage(enum abi abi, const char *program)
{
	struct buffer contents = {};
	struct stat status;
	u32 seed = 1;
	int fd;

	raw_shell("cp %s " APP, program);
	record_from(abi, NULL, 0);
	fd = open(raw_fixture(APP), O_RDWR);
	assert_int_equal(fstat(fd, &status), 0);
	assert_int_equal(read_rest(fd, &contents), 0);
	for (int copy = 0; copy < DAMAGED_COPIES; copy++) {
		assert_int_equal(pwrite(fd, contents.data, contents.size, 0), contents.size);
		for (int i = 0; i < 60; i++)
			assert_int_equal(pwrite(fd, &(u8){ rand_r(&seed) }, 1,
						rand_r(&seed) % contents.size), 1);
		assert_int_equal(futimens(fd, (struct timespec[]){ status.st_atim, status.st_mtim }), 0);
		finish(NULL);
		assert_int_equal(raw.events.count, 2);
	}
	close(fd);
	buffer_free(&contents);
}

static void damaged_dwarf(void **state)
{
	(void)state;
	damage(ABI_X86_64, ORIGINAL);
}

static void damaged_exidx(void **state)
{
	(void)state;
	damage(ABI_ARM, "stacks/chain-thumb");
}

/* Each word of the table's header is damaged in turn, and then bytes all over it. */
static void damaged_go_table(void **state)
{
	u64 offset = strtoull(raw_shell("objdump -h stacks/gopher | awk '/gopclntab/ { print $6 }'"), NULL, 16);
	u64 size = strtoull(raw_shell("objdump -h stacks/gopher | awk '/gopclntab/ { print $3 }'"), NULL, 16);
	struct buffer contents = {};
	size_t nr_rules = 0;
	u32 seed = 1;
	int fd = open(raw_fixture("stacks/gopher"), O_RDONLY);

	(void)state;
	assert_int_equal(read_rest(fd, &contents), 0);
	close(fd);
	for (u64 copy = 0; copy < 40; copy++) {
		struct image *image = image_from_memory((struct bytes){ contents.data, contents.size });
		struct go_table go;
		struct rule rule;

		if (copy < 18)
			memset(image->data + offset + 4 * copy, 0xfe, 4);
		for (int i = 0; copy >= 18 && i < 3000; i++)
			image->data[offset + rand_r(&seed) % size] = rand_r(&seed);
		go_table_init(&go, image);
		vector_for_each(symbol, &go.symbols.symbols)
			nr_rules += go_find_rule(&go, &abi_layouts[image_abi(image)],
						 symbol->start + symbol->size / 2, &rule);
		go_table_deinit(&go);
		image_free(image);
	}
	assert_true(nr_rules > 1000);
	buffer_free(&contents);
}

static void demangling(void **state)
{
	static const char *const names[][2] = {
		{ "main", "main" },
		{ "_Znot_mangled", "_Znot_mangled" },
		{ "_ZN3art6Thread4InitEPKci", "art::Thread::Init(char const*, int)" },
		{ "_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write" },
		{ "_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		AUTO_FREE char *plain = demangle(names[i][0]);

		assert_string_equal(plain, names[i][1]);
	}
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(linked_by_lld),
		TEST(stripped_functions_are_named_by_their_start),
		TEST(no_section_headers),
		TEST(debug_link),
		TEST(debug_file_by_build_id),
		TEST(mini_debug_info),
		TEST(mini_debug_info_of_compiled_java),
		TEST(stored_in_a_zip),
		TEST(stripped_in_a_zip_and_whole_in_the_sysroot),
		TEST(changed_or_missing_is_refused),
		TEST(latest_path_wins),
		TEST(sysroot_in_any_layout),
		TEST(sysroot_of_another_build_is_refused),
		TEST(without_a_build_id_the_code_must_be_the_same),
		TEST(sysroot_beside_the_stripped_original),
		TEST(damaged_dwarf),
		TEST(damaged_exidx),
		cmocka_unit_test(damaged_go_table),
		cmocka_unit_test(demangling),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
