// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/cfi.h"

#include <dwarf.h>

#include "base/memory.h"
#include "symbolize/elf/machine.h"

#define ARM64_STACK_ALIGNMENT	16
/* "DEX1" */
#define DEX_PC_MARK		0x31584544

static Dwarf_CFI *eh_frame(struct cfi *cfi)
{
	struct image *image = cfi->binary->image;
	const GElf_Phdr *header = image_segment(image, PT_GNU_EH_FRAME);

	if (cfi->eh_frame_read)
		return cfi->eh_frame;
	cfi->eh_frame_read = true;
	image_load_section(image, ".eh_frame_hdr");
	if (!image_load_section(image, ".eh_frame").size) {
		if (!header)
			return NULL;
		/* With no sections, all we know is that it shares its header's segment. */
		image_for_each_segment(segment, image)
			if (header->p_vaddr - segment->p_vaddr < segment->p_filesz)
				image_load(image, segment->p_offset, segment->p_filesz);
	}
	cfi->eh_frame = dwarf_getcfi_elf(image->elf);
	return cfi->eh_frame;
}

/* The other debug sections are never loaded, so however large they cost nothing. */
static Dwarf *open_debug_frame(struct image *image)
{
	if (!image || !image_load_section(image, ".debug_frame").size)
		return NULL;
	return dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
}

static Dwarf_CFI *debug_frame(struct cfi *cfi)
{
	if (!cfi->debug_frame_read)
		cfi->debug_frame = open_debug_frame(cfi->binary->image) ?:
				   open_debug_frame(binary_debug_file(cfi->binary));
	cfi->debug_frame_read = true;
	return dwarf_getcfi(cfi->debug_frame);
}

static bool fits(u64 offset)
{
	return (s64)offset == (s32)offset;
}

static struct place computed(struct cfi *cfi, const Dwarf_Op *ops, size_t count, bool is_address)
{
	*vector_push(&cfi->expressions) = (struct expression){ ops, count, is_address };
	return (struct place){ .kind = PLACE_COMPUTED, .offset = (s32)cfi->expressions.count - 1 };
}

static struct place cfa_place(struct cfi *cfi, Dwarf_Frame *row)
{
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(row, &ops, &count) || !count)
		return (struct place){};
	if (count > 1 || ops->atom != DW_OP_bregx)
		return computed(cfi, ops, count, false);
	if (ops->number >= MAX_REGISTERS || !fits(ops->number2))
		return (struct place){};
	return place_value(ops->number, (s32)ops->number2);
}

enum column {
	COLUMN_UNDEFINED,
	COLUMN_SAME,
	COLUMN_ELSEWHERE,
};

static enum column read_column(struct cfi *cfi, Dwarf_Frame *row, int number, struct place *place)
{
	Dwarf_Op simple[3], *ops;
	size_t count;
	bool is_value;
	u64 offset;

	*place = (struct place){};
	if (dwarf_frame_register(row, number, simple, &ops, &count))
		return COLUMN_ELSEWHERE;
	if (!count)
		return ops ? COLUMN_UNDEFINED : COLUMN_SAME;

	is_value = ops[count - 1].atom == DW_OP_stack_value;
	if (ops != simple) {
		*place = computed(cfi, ops, count, !is_value);
		/* libdw has put the CFA before it. */
		place->is_dex_pc = count > 2 && ops[1].atom == DW_OP_const4u &&
				   ops[1].number == DEX_PC_MARK && ops[2].atom == DW_OP_drop;
	} else if (ops->atom == DW_OP_regx) {
		if (ops->number < MAX_REGISTERS)
			*place = place_value(ops->number, 0);
	} else {
		offset = count > 1 && ops[1].atom == DW_OP_plus_uconst ? ops[1].number : 0;
		if (fits(offset))
			*place = is_value ? place_value(REGISTER_CFA, (s32)offset) :
					    place_saved(REGISTER_CFA, (s32)offset);
	}
	return COLUMN_ELSEWHERE;
}

static bool translate(struct cfi *cfi, const struct abi_layout *abi, Dwarf_Frame *row,
		      struct rule *rule)
{
	bool signal;
	int return_column = dwarf_frame_info(row, NULL, NULL, &signal);
	struct place place, caller_sp = place_value(REGISTER_CFA, 0);

	if (return_column < 0 || return_column >= abi->nr_registers)
		return false;
	*rule = (struct rule){ .flags = signal ? RULE_SIGNAL : 0 };
	rule_add(rule, REGISTER_CFA, cfa_place(cfi, row));

	switch (read_column(cfi, row, return_column, &place)) {
	case COLUMN_UNDEFINED:
		*rule = (struct rule){ .flags = RULE_OUTERMOST };
		return true;
	case COLUMN_SAME:
		place = place_value(return_column, 0);
		break;
	case COLUMN_ELSEWHERE:
		break;
	}
	rule_add(rule, abi->pc, place);
	/*
	 * The CFA of glibc's lazy resolver on arm64 leaves out what the PLT pushed.
	 * Whatever a table says, the caller's stack starts above its return address.
	 */
	if (abi == &abi_layouts[ABI_ARM64] && !signal && place.kind == PLACE_SAVED && place.offset >= 0)
		caller_sp = place_plus(caller_sp, (place.offset | (ARM64_STACK_ALIGNMENT - 1)) + 1LL);

	/* libdw calls a register that no instruction mentions undefined; it is unchanged. */
	for (int number = 0; number < abi->nr_registers; number++) {
		bool moved = number != abi->pc &&
			     read_column(cfi, row, number, &place) == COLUMN_ELSEWHERE;

		if (number == abi->sp && (!moved || place_equal(place, place_value(REGISTER_CFA, 0))))
			rule_add(rule, number, caller_sp);
		else if (moved)
			rule_add(rule, number, place);
	}
	return true;
}

static bool look_up(struct cfi *cfi, Dwarf_CFI *table, const struct abi_layout *abi, u64 address,
		    struct rule *rule)
{
	AUTO_FREE Dwarf_Frame *row = NULL;

	return table && !dwarf_cfi_addrframe(table, address, &row) &&
	       translate(cfi, abi, row, rule);
}

bool cfi_find_rule(struct cfi *cfi, const struct abi_layout *abi, u64 address, struct rule *rule)
{
	return look_up(cfi, eh_frame(cfi), abi, address, rule) ||
	       look_up(cfi, debug_frame(cfi), abi, address, rule);
}

void cfi_deinit(struct cfi *cfi)
{
	dwarf_cfi_end(cfi->eh_frame);
	dwarf_end(cfi->debug_frame);
	vector_free(&cfi->expressions);
}
