// SPDX-License-Identifier: GPL-2.0
/* Android's kinds of binary: linked by lld, stripped, stored in an APK, and made at run time. */
#include "lib/report.h"
#include "suite.h"

#define LIBRARY		"lib/arm64-v8a/libx.so"
#define NR_ENTRIES	3
/* Each entry's bytes fill a room of their own, which suits any page size. */
#define ROOM		KiB(256)
#define HEADER_SIZE	30
#define ALIGNMENT	KiB(64)

static const char *const entry_names[NR_ENTRIES] = { "classes.dex", LIBRARY, "assets/model.bin" };

static long long entry_offset(int number)
{
	return ALIGNMENT + number * (ROOM + ALIGNMENT);
}

static void put_number(FILE *zip, unsigned long long number, int size)
{
	for (; size; size--, number >>= 8)
		fputc((int)(number & 0xff), zip);
}

/* What a local header and the directory share.  Nothing here reads the checksum. */
static void put_description(FILE *zip, int number, long long padding)
{
	put_number(zip, 10, 2);		/* the version needed */
	put_number(zip, 0, 12);		/* flags, "stored", time, checksum */
	put_number(zip, ROOM, 4);
	put_number(zip, ROOM, 4);
	put_number(zip, strlen(entry_names[number]), 2);
	put_number(zip, padding, 2);
}

static void put_contents(FILE *zip, const char *path)
{
	FILE *in = fopen(path, "re");

	must(in && file_size(path) <= ROOM);
	for (int byte; (byte = fgetc(in)) != EOF;)
		fputc(byte, zip);
	fclose(in);
}

/* As zipalign leaves it: each local header is padded up to its entry. */
static void write_apk(const char *library)
{
	long long directory = entry_offset(NR_ENTRIES) - ALIGNMENT, size;
	FILE *zip = fopen("base.apk", "we");

	must(zip);
	for (int i = 0; i < NR_ENTRIES; i++) {
		must(!fseeko(zip, entry_offset(i) - ALIGNMENT, SEEK_SET));
		fputs("PK\3\4", zip);
		put_description(zip, i, ALIGNMENT - HEADER_SIZE - (long long)strlen(entry_names[i]));
		fputs(entry_names[i], zip);
	}
	must(!fseeko(zip, entry_offset(1), SEEK_SET));
	put_contents(zip, library);

	must(!fseeko(zip, directory, SEEK_SET));
	for (int i = 0; i < NR_ENTRIES; i++) {
		fputs("PK\1\2\12\3", zip);
		put_description(zip, i, 0);
		put_number(zip, 0, 10);		/* comment, disk, attributes */
		put_number(zip, entry_offset(i) - ALIGNMENT, 4);
		fputs(entry_names[i], zip);
	}
	size = ftello(zip) - directory;
	fputs("PK\5\6", zip);
	put_number(zip, 0, 4);			/* disks */
	put_number(zip, NR_ENTRIES, 2);
	put_number(zip, NR_ENTRIES, 2);
	put_number(zip, size, 4);
	put_number(zip, directory, 4);
	put_number(zip, 0, 2);			/* comment */
	must(!fclose(zip));
	make_cold("base.apk");
}

static const char *need_plugin(const char *name)
{
	const char *path = find_program(name);

	need_workload("loader");
	if (!path)
		skip("%s is not built: that needs ld.lld", name);
	create_sparse_file("data", pages(1));
	return path;
}

/* Requires that the plugin's two frames are in @library, and are named as by addr2line. */
static void check_names(const char *library)
{
	static const char *const names[] = { "plugin_entry", "plugin_lld" };
	json_t *functions = json_object_get(report("--by function --metric faults --file */data"),
					    "functions");

	check_stacks(folded("data", "--metric faults"), "_start;*;main;*plugin_entry;plugin_lld*");
	for (int i = 0; i < 2; i++) {
		json_t *row = row_with(functions, "name", names[i]);
		char *lines;

		EXPECT_STREQ(absolute(library), string(row, "library"));
		need_program("addr2line");
		lines = run("addr2line -f -e %s %s", find_program("plugin-lld.so"),
			    string(row, "address"))->output;
		EXPECT_STREQ(names[i], strsep(&lines, "\n"));
	}
}

CASE(linked_by_lld)
{
	copy_file(need_plugin("plugin-lld.so"), "libx.so");
	run("pagetrail record -- plugin-host ./libx.so data");
	check_names("libx.so");
}

CASE(stripped_with_a_separate_debug_file)
{
	copy_file(need_plugin("plugin-lld-stripped.so"), "libx.so");
	run("pagetrail record -- plugin-host ./libx.so data");
	check_stacks(folded("data", "--metric faults"), "_start;*;main;*plugin_entry;libx.so+0x*");

	copy_file(find_program("plugin-lld.debug"), "plugin-lld.debug");
	run("pagetrail record -- plugin-host ./libx.so data");
	check_names("libx.so");
}

CASE(library_stored_in_an_apk)
{
	const char *plugin = need_plugin("plugin-lld.so");

	write_apk(plugin);
	run("pagetrail record -- loader %s archive base.apk %lld data", plugin, entry_offset(1));
	must(!unlink("base.apk"));
	EXPECT_LT(0, faults(report("--file base.apk!/lib/*"), "base.apk"));
	check_names("base.apk!/" LIBRARY);
}

CASE(bytes_of_an_apk_are_split_by_entry)
{
	json_t *archive;

	need_tracepoints();
	write_text("library", "no code is run");
	write_apk("library");
	run("pagetrail record -- md5sum base.apk");
	archive = file_row(report(""), "base.apk");
	EXPECT_LE(cached_bytes("base.apk"), figure(archive, "loaded_bytes"));
	must(!unlink("base.apk"));

	for (int i = 0; i < NR_ENTRIES; i++) {
		json_t *entry = row_with(json_object_get(archive, "entries"), "name", entry_names[i]);

		EXPECT_EQ(ROOM, figure(entry, "loaded_bytes"));
		EXPECT_EQ(entry_offset(i), figure(entry, "offset"));
	}
	EXPECT_EQ(ROOM, total(report("--file base.apk!/lib/*"), "loaded_bytes"));
}

static void check_generated_code(const char *memory)
{
	const char *plugin = need_plugin("plugin-one.so");
	char *output;

	if (access("/tmp", W_OK))
		skip("there is no /tmp for a perf map");
	output = run("pagetrail record -- loader %s %s data", plugin, memory)->output;
	must(!unlink(strsep(&output, "\n")));
	check_stacks(folded("data", "--metric faults"), "*void com.example.Main.run()*");
	row_with(json_object_get(report("--by library --metric faults"), "libraries"), "name", "[jit]");
}

CASE(perf_map_names_anonymous_code)
{
	check_generated_code("anonymous");
}

CASE(perf_map_names_code_in_a_memfd)
{
	check_generated_code("memfd");
}

CASE(stripped_go)
{
	if (!find_program("gopher"))
		skip("gopher is not built: that needs go");
	create_sparse_file("first", pages(1));
	create_sparse_file("second", pages(1));
	EXPECT_FALSE(strstr(run("pagetrail record -- gopher")->errors, "-funwind-tables"));
	check_stacks(folded("first", "--metric faults"),
		     "runtime.goexit;runtime.main;main.main;main.outer;main.inner;main.touch*");
	check_stacks(folded("second", "--metric faults"),
		     "runtime.goexit;main.background;main.outer;main.inner;main.touch*");
}

TEST_HARNESS_MAIN
