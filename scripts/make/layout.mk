# SPDX-License-Identifier: GPL-2.0
#
# The linker script of the stripped tool.
#
# "pagetrail prefetch PLAN" runs cold, ahead of the program that it is to speed up, and the
# kernel reads 128 KiB around each page that it misses. So what it runs is linked together.
# A name that a library lacks does no harm, and one that is missing here costs a read.

FIRST_UNITS := main base/* commands/options commands/prefetch commands/runs report/plan \
	report/saved_plan system/allocator system/prefetch

# The start of a static program, and the libraries' constructors.
FIRST_MEMBERS := libc-start libc-tls libc_early_init init-first init-misc ctype-info cxa_atexit \
	getenv *setjmp sigjmp elision-conf pthread_mutex_conf pthread_rwlock_*lock sysconf sysinfo \
	getsysstats getrlimit* getrandom mprotect unwind-dw2-fde-dip *-mngt *-cache_mngt \
	$(addprefix dl-,debug early_allocate find_object load lookup* minimal-malloc object origin reloc \
		setup_hash support tls* tunables)
# Each of these chooses a function for the CPU at the start.
FIRST_MEMBERS += s_expm1 strstr wcs??? wcsnlen wmem??? rawmemchr $(addprefix mem,??? move pcpy rchr) \
	$(addprefix st,pcpy pncpy) $(addprefix str,??? casecmp casecmp_l chrnul cspn n??? ncase ncase_l pbrk rchr)
# What prefetch calls.
FIRST_MEMBERS += malloc brk sbrk msort alloca_cutoff getopt* getpagesize iosetvbuf fileops genops \
	crc32 open64 close read pread64 readahead posix_fadvise64 fcntl64 fcntl_nocancel *stat64 fstatat64 \
	fork _Fork register-atfork wait4 waitpid _exit execv* strcspn-* varshift \
	$(foreach name,memcmp memmove memset strchr strchrnul strcmp strlen strncmp strnlen strrchr, \
		$(name)-* $(name)_*)
# Only on ARM.
FIRST_MEMBERS += getauxval sysdep libc-do-syscall stat_t64_cp memcpy_* pthread_mutex_*lock \
	cas_4_? swp_?_? ldset_4_? _udiv* _aeabi_uldivmod

FIRST_FILES := *crt*.o $(FIRST_UNITS:%=*/user/%.o) $(FIRST_MEMBERS:%=*.a:%.o)
first_sections = $(FIRST_FILES:%=%($(1)))

# It goes next to the data, which is read in any case, and where the file's end stops the
# kernel from reading on. The short strings hold the commands' names, and the variables
# that libnl looks for.
#
# The tool never unwinds its own stack, and the tables for that are a twelfth of its size.
# Those of prefetch stay, because a user records it to prove a gain.
define LAYOUT
SECTIONS {
	.rodata.start : {
		*/user/commands/*.o(.rodata.str1.1) *libnl-3.a:*(.rodata.str1.1)
		$(call first_sections,.rodata*)
	}
	.text.start ALIGN(4096) : {
		KEEP(*(.init)) *(.iplt .text.startup*)
		$(call first_sections,.text*)
	}
	/DISCARD/ : { EXCLUDE_FILE($(FIRST_FILES)) *(.eh_frame .gcc_except_table*) }
} INSERT AFTER .gcc_except_table;
endef

$(BUILD)/layout.ld: export SCRIPT_TEXT = $(LAYOUT)
$(BUILD)/layout.ld: scripts/make/layout.mk
	$(call step,GEN)
	$(Q)echo "$$SCRIPT_TEXT" >$@
