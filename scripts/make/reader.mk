# SPDX-License-Identifier: GPL-2.0
#
# The reader: report, diff and adb for Windows and macOS.

READER_SYSTEMS := windows macos
READER_windows := $(BUILD)/windows/pagetrail.exe
READER_macos := $(BUILD)/macos/pagetrail
READER_TOOLS := $(BUILD)/reader-tools
ZIG := ZIG_GLOBAL_CACHE_DIR=$(READER_TOOLS)/cache ZIG_LOCAL_CACHE_DIR=$(READER_TOOLS)/cache \
	$(READER_TOOLS)/zig/bin/zig

# Symbols are looked up without symbolize/elf, for which user/reader stands in.
READER_SOURCES := user/main.c $(BUILD)/html_files.c \
	$(wildcard $(patsubst %,user/%/*.c,base recording model report reader source/import \
		symbolize/art symbolize/symbols symbolize/unwind)) \
	$(filter-out user/symbolize/host.c user/symbolize/sections.c,$(wildcard user/symbolize/*.c)) \
	$(patsubst %,user/commands/%.c,adb diff input options output report request runs) \
	$(patsubst %,user/source/perf/%.c,areas causes decode files names queue stacks tracing \
		translate) \
	$(patsubst %,user/android/%.c,adb device_tool remote) \
	user/source/source.c user/source/stack_changes.c user/system/helper.c
READER_SOURCES := $(filter-out user/symbolize/unwind/exidx.c,$(READER_SOURCES))
READER_SOURCES_windows := $(wildcard user/reader/windows/*.c)
READER_SOURCES_macos := user/system/spawn.c

# Paths in $(READER_TOOLS)/sources, without ".c".
READER_LIBRARY := \
	$(addprefix jansson/src/,dump error hashtable hashtable_seed load memory pack_unpack \
		strbuffer strconv utf value) \
	$(addprefix libiberty/libiberty/,cp-demangle rust-demangle safe-ctype) \
	$(addprefix libunistring/lib/unistr/,u16-mbtoucr u16-to-u8 u8-check u8-strmbtouc u8-uctomb \
		u8-uctomb-aux) \
	$(addprefix libzstd/lib/common/,entropy_common error_private fse_decompress xxhash zstd_common) \
	$(addprefix libzstd/lib/compress/,fse_compress hist huf_compress $(addprefix zstd_,compress \
		compress_literals compress_sequences compress_superblock double_fast fast lazy ldm \
		preSplit)) \
	$(addprefix libzstd/lib/decompress/,huf_decompress zstd_ddict zstd_decompress \
		zstd_decompress_block) \
	tinycbor/src/cborencoder \
	$(addprefix zlib/,adler32 compress crc32 deflate inffast inflate inftrees trees zutil)
READER_LIBRARY_windows := musl/src/regex/fnmatch musl/src/string/memmem musl/src/string/strsep

# The reader compresses only temporary files, so zstd's slow methods are left out.
READER_LIBRARY_FLAGS := -Os -w -DNDEBUG -DHAVE_LIMITS_H -DHAVE_STDINT_H -DHAVE_STDLIB_H -DHAVE_STRING_H \
	-DHAVE_UNISTD_H -DZSTD_DISABLE_ASM -DZSTD_NO_TRACE -DDYNAMIC_BMI2=0 -DZSTD_LEGACY_SUPPORT=0 \
	$(patsubst %,-DZSTD_EXCLUDE_%_BLOCK_COMPRESSOR,GREEDY LAZY LAZY2 BTLAZY2 BTOPT BTULTRA) \
	-I$(READER_TOOLS)/sources/libiberty/include

# mingw's printf() rounds as glibc's does. So does arithmetic that is not fused.
READER_FLAGS_windows := -target x86_64-windows-gnu -D__USE_MINGW_ANSI_STDIO -D_CRT_RAND_S \
	-isystem $(READER_TOOLS)/sources/include/windows
READER_FLAGS_macos := -target aarch64-macos.11.0
READER_FLAGS := -g0 -ffp-contract=off -ffunction-sections -fdata-sections \
	-isystem $(READER_TOOLS)/sources/include

$(READER_TOOLS)/ready: scripts/reader-toolchain
	$(Q)$< $(@D) && touch $@

$(BUILD)/windows/pagetrail.res: user/reader/windows/pagetrail.rc user/reader/windows/pagetrail.manifest \
		| $(READER_TOOLS)/ready
	$(call step,RC)
	$(Q)$(ZIG) rc /:auto-includes none -- $< $@

$(READER_windows): $(BUILD)/windows/pagetrail.res

# $(call reader_rules,SYSTEM)
define reader_rules
COMPILE_$(1) := $(ZIG) cc $(READER_FLAGS_$(1)) $(READER_FLAGS)
$(call compile_rules,$(BUILD)/$(1),$$(COMPILE_$(1)) -O2 -DIS_READER -include user/reader/$(1)/posix.h,$(READER_TOOLS)/ready)

$(BUILD)/$(1)/libraries/%.o: $(READER_TOOLS)/ready
	$$(call step,CC)
	$$(Q)$$(COMPILE_$(1)) $(READER_LIBRARY_FLAGS) -c $(READER_TOOLS)/sources/$$*.c -o $$@

$(READER_$(1)): $(patsubst %.c,$(BUILD)/$(1)/%.o,$(READER_SOURCES) $(READER_SOURCES_$(1))) \
		$(patsubst %,$(BUILD)/$(1)/libraries/%.o,$(READER_LIBRARY) $(READER_LIBRARY_$(1)))
	$$(call step,LD)
	$$(Q)$$(COMPILE_$(1)) -O2 -s $$^ -o $$@
endef

$(foreach system,$(READER_SYSTEMS),$(eval $(call reader_rules,$(system))))

.PHONY: reader test-reader
reader: $(READER_$(OS))
	$(if $^,,$(error make reader needs OS=windows or OS=macos))

$(BUILD)/windows/adb.exe: tests/reader/fake_adb.c $(BUILD)/windows/pagetrail.res
	$(call step,LD)
	$(Q)$(COMPILE_windows) -O2 -s $^ -o $@

$(READER_TOOLS)/write-samples: $(patsubst %.c,$(BUILD)/x86_64/%.o,tests/exports/write_samples.c \
		tests/unit/samples.c tests/unit/script.c $(filter user/base/% user/recording/%,$(TOOL_SOURCES)))
	$(call step,LD)
	$(Q)$(COMPILE_x86_64) $^ $(TOOL_LIBS) -o $@

# RECORDINGS= adds your own to those that are compared.
test-reader: $(READER_windows) $(BUILD)/windows/adb.exe $(BUILD)/x86_64/pagetrail \
		$(READER_TOOLS)/write-samples
	$(call require,wine wine64)
	$(Q)tests/reader/run $(READER_TOOLS)/write-samples $(RECORDINGS) >$(BUILD)/reader.tap
	$(Q)scripts/count-results $(BUILD)/reader.tap
