// SPDX-License-Identifier: GPL-2.0
/* QEMU is spoken to in GDB's remote protocol, over a socket in the fixtures' folder. */
#include "tracee.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/memory.h"

/* Where the guest's address 0 is in QEMU, and how much lies above it. */
#define GUEST_BASE	0x100000000000ULL
#define GUEST_SIZE	0x10000000000ULL
#define MAX_ARGUMENTS	16
#define MAX_STACK_SIZE	(256U << 10)
#define GDB_SIGSEGV	11

static const struct {
	const char *emulator;
	const char *libraries;
} targets[NR_ABIS] = {
	[ABI_X86_64] = { "qemu-x86_64", "/usr/x86_64-linux-gnu" },
	[ABI_I386] = { "qemu-i386", "/usr/i686-linux-gnu" },
	[ABI_ARM64] = { "qemu-aarch64", "/usr/aarch64-linux-gnu" },
	[ABI_ARM] = { "qemu-arm", "/usr/arm-linux-gnueabihf" },
};

static const char *ask(struct tracee *tracee, const char *command)
{
	AUTO_FREE char *packet = NULL;
	u8 checksum = 0;

	for (const char *each = command; *each; each++)
		checksum += *each;
	packet = xasprintf("$%s#%02x", command, checksum);
	assert_true(send(tracee->socket, packet, strlen(packet), MSG_NOSIGNAL) > 0);
	assert_true(getdelim(&tracee->reply, &tracee->reply_size, '$', tracee->replies) > 0);
	assert_true(getdelim(&tracee->reply, &tracee->reply_size, '#', tracee->replies) > 0);
	assert_true(send(tracee->socket, "+", 1, MSG_NOSIGNAL) > 0);
	return tracee->reply;
}

static u64 parse_bytes(const char *text, size_t size)
{
	u64 value = 0;

	while (size--)
		value = value << 8 | strtoul((char[]){ text[2 * size], text[2 * size + 1], 0 }, NULL, 16);
	return value;
}

static void read_registers(struct tracee *tracee)
{
	/* GDB's order starts ax bx cx dx, and DWARF's ax dx cx bx. */
	static const u8 x86_64_order[] = { 0, 3, 2, 1 };
	const struct abi_layout *abi = &abi_layouts[tracee->now.abi];
	const char *text = ask(tracee, "g");

	for (size_t i = 0; i < abi->nr_registers; i++) {
		size_t from = tracee->now.abi == ABI_X86_64 && i < 4 ? x86_64_order[i] : i;

		tracee->now.registers[i] = parse_bytes(text + 2 * from * abi->word_size,
						       abi->word_size);
	}
	if (tracee->now.abi == ABI_ARM)
		tracee->now.registers[ARM_CPSR] = parse_bytes(strchr(text, '#') - 8, 4);
}

static void run_emulator(enum abi abi, const char *socket_name, const char *const *argv)
{
	AUTO_FREE char *base = xasprintf("%#llx", GUEST_BASE);
	AUTO_FREE char *search = xasprintf("LD_LIBRARY_PATH=%s/lib", targets[abi].libraries);
	const char *command[MAX_ARGUMENTS + 1] = {
		targets[abi].emulator, "-g", socket_name, "-B", base,
		"-L", targets[abi].libraries, "-E", search,
	};
	size_t count = 1;

	while (command[count])
		count++;
	while (*argv && count < MAX_ARGUMENTS)
		command[count++] = *argv++;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* The start-up code reads the whole environment, which is slow one step at a time. */
	execvpe(command[0], (char **)command, (char *[]){ NULL });
	_exit(127);
}

void tracee_start(struct tracee *tracee, enum abi abi, const char *const *argv)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	AUTO_FREE char *memory = NULL;

	/* The name must be short, so it is relative to the checkout. */
	snprintf(address.sun_path, sizeof(address.sun_path), "build/tracee-%d", getpid());
	*tracee = (struct tracee){ .now.abi = abi, .pid = fork() };
	assert_true(tracee->pid >= 0);
	if (!tracee->pid)
		run_emulator(abi, address.sun_path, argv);

	tracee->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	while (connect(tracee->socket, (struct sockaddr *)&address, sizeof(address))) {
		assert_int_equal(waitpid(tracee->pid, NULL, WNOHANG), 0);
		usleep(5000);
	}
	unlink(address.sun_path);
	tracee->replies = fdopen(tracee->socket, "r");
	memory = xasprintf("/proc/%d/mem", tracee->pid);
	tracee->memory = open(memory, O_RDONLY | O_CLOEXEC);
	assert_true(tracee->memory >= 0);
	read_registers(tracee);
	tracee->first_sp = tracee->now.registers[abi_layouts[abi].sp];
}

bool tracee_step(struct tracee *tracee)
{
	if (*ask(tracee, "s") != 'T')
		return false;
	read_registers(tracee);
	return true;
}

void tracee_run_to_entry(struct tracee *tracee)
{
	u64 size = abi_layouts[tracee->now.abi].word_size, at = tracee->first_sp;
	char command[40];

	/* The arguments and the environment end in a zero each, and then comes the auxv. */
	for (int zeros = 0; zeros < 2; at += size)
		zeros += !tracee_word(tracee, at);
	while (tracee_word(tracee, at) != AT_ENTRY)
		at += 2 * size;
	snprintf(command, sizeof(command), "Z0,%" PRIx64 ",1", tracee_word(tracee, at + size) & ~1UL);
	assert_string_equal(ask(tracee, command), "OK#");
	assert_int_equal(*ask(tracee, "c"), 'T');
	*command = 'z';
	assert_string_equal(ask(tracee, command), "OK#");
	read_registers(tracee);
}

void tracee_run_to_fault(struct tracee *tracee)
{
	const char *stop = ask(tracee, "c");
	char command[8];

	while (*stop == 'T' && parse_bytes(stop + 1, 1) != GDB_SIGSEGV) {
		snprintf(command, sizeof(command), "C%.2s", stop + 1);
		stop = ask(tracee, command);
	}
	assert_int_equal(*stop, 'T');
	read_registers(tracee);
}

void tracee_end(struct tracee *tracee)
{
	kill(tracee->pid, SIGKILL);
	waitpid(tracee->pid, NULL, 0);
	fclose(tracee->replies);
	close(tracee->memory);
	free(tracee->reply);
	buffer_free(&tracee->stack);
	vector_for_each(mapping, &tracee->mappings)
		free(mapping->path);
	vector_free(&tracee->mappings);
}

u64 tracee_word(const struct tracee *tracee, u64 address)
{
	ssize_t size = abi_layouts[tracee->now.abi].word_size;
	u64 word = 0;

	assert_int_equal(pread(tracee->memory, &word, size, GUEST_BASE + address), size);
	return word;
}

static bool is_known(struct tracee *tracee, const struct tracee_mapping *mapping)
{
	vector_for_each(known, &tracee->mappings)
		if (known->start == mapping->start && known->end == mapping->end &&
		    !known->path == !mapping->path)
			return true;
	return false;
}

static void read_mappings(struct tracee *tracee)
{
	AUTO_FREE char *name = xasprintf("/proc/%d/maps", tracee->pid);
	AUTO_FREE char *line = NULL;
	AUTO_FREE char *loaded = xstrdup("");
	FILE *maps = fopen(name, "r");
	u64 load_address = 0;
	size_t size;

	assert_non_null(maps);
	while (getline(&line, &size, maps) > 0) {
		struct tracee_mapping mapping = { .path = strchr(line, '/') };
		char access[5];

		line[strcspn(line, "\n")] = '\0';
		assert_int_equal(sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64, &mapping.start,
					&mapping.end, access, &mapping.offset), 4);
		mapping.start -= GUEST_BASE;
		mapping.end -= GUEST_BASE;
		if (mapping.start >= GUEST_SIZE || *access != 'r')
			continue;
		if (mapping.path && strcmp(mapping.path, loaded) != 0) {
			free(loaded);
			loaded = xstrdup(mapping.path);
			load_address = mapping.start - mapping.offset;
		}
		mapping.writable = access[1] == 'w';
		mapping.load_address = load_address;
		if (is_known(tracee, &mapping))
			continue;
		mapping.path = mapping.path ? xstrdup(mapping.path) : NULL;
		*vector_push(&tracee->mappings) = mapping;
	}
	fclose(maps);
}

static const struct tracee_mapping *find_mapping(const struct tracee *tracee, u64 address)
{
	for (size_t i = tracee->mappings.count; i--;) {
		const struct tracee_mapping *mapping = &tracee->mappings.items[i];

		if (address >= mapping->start && address < mapping->end)
			return mapping;
	}
	return NULL;
}

const struct tracee_mapping *tracee_mapping(struct tracee *tracee, u64 address)
{
	if (!find_mapping(tracee, address))
		read_mappings(tracee);
	assert_non_null(find_mapping(tracee, address));
	return find_mapping(tracee, address);
}

void tracee_copy_stack(struct tracee *tracee, struct raw *raw)
{
	struct stack_copy *now = &tracee->now;
	const struct abi_layout *abi = &abi_layouts[now->abi];
	ssize_t size;

	if (now->registers[abi->pc])
		tracee_mapping(tracee, now->registers[abi->pc]);
	now->base = now->registers[abi->sp] / STACK_BLOCK * STACK_BLOCK;
	size = min(tracee_mapping(tracee, now->base)->end - now->base, MAX_STACK_SIZE);
	now->memory = (struct bytes){ buffer_reserve(&tracee->stack, size), size };
	assert_int_equal(pread(tracee->memory, tracee->stack.data, size, GUEST_BASE + now->base),
			 size);

	vector_for_each(mapping, &tracee->mappings) {
		if (!mapping->recorded && !mapping->writable)
			raw_map(raw, mapping->path, mapping->start, mapping->end, mapping->offset);
		mapping->recorded = true;
	}
}
