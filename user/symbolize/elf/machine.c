// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/machine.h"

struct place place_plus(struct place place, s64 offset)
{
	s64 sum = place.offset + offset;

	if (!offset)
		return place;
	if (place.kind != PLACE_VALUE || sum != (s32)sum)
		return NOWHERE;
	return place_value(place.base, (s32)sum);
}

bool place_is_based_on(struct place place, u8 base)
{
	return place.kind == PLACE_VALUE && place.base == base;
}

bool place_equal(struct place a, struct place b)
{
	return b.kind == PLACE_VALUE && place_is_based_on(a, b.base) && a.offset == b.offset;
}

static bool is_preserved(const struct machine *machine, u8 number)
{
	return machine->abi->preserved >> number & 1;
}

void machine_init(struct machine *machine, enum abi abi)
{
	*machine = (struct machine){ .abi = &abi_layouts[abi] };
	for (u8 number = 0; number < machine->abi->nr_registers; number++)
		if (number != machine->abi->pc)
			machine->registers[number] = place_value(number, 0);
}

void machine_add(struct machine *machine, u8 to, u8 from, s64 offset)
{
	machine->registers[to] = place_plus(machine->registers[from], offset);
	machine->sp_was_reset |= to == machine->abi->sp && from != to;
}

struct place machine_load(const struct machine *machine, struct place address)
{
	if (address.kind != PLACE_VALUE)
		return NOWHERE;
	for (u32 i = 0; i < machine->nr_stores; i++)
		if (place_equal(machine->stores[i].address, address))
			return machine->stores[i].value;
	return place_saved(address.base, address.offset);
}

/* Registers are saved first, so the stores that no longer fit are of no interest. */
static void store(struct machine *machine, struct place address, struct place value)
{
	u32 i = 0;

	if (address.kind != PLACE_VALUE)
		return;
	while (i < machine->nr_stores && !place_equal(machine->stores[i].address, address))
		i++;
	if (i == MAX_STORES)
		return;
	machine->stores[i] = (struct store){ address, value };
	machine->nr_stores = max(machine->nr_stores, i + 1);
}

void machine_save(struct machine *machine, struct place address, u8 number)
{
	struct place sp = machine->registers[machine->abi->sp];

	if ((is_preserved(machine, number) || number == machine->abi->lr) &&
	    place_is_based_on(address, sp.base))
		store(machine, address, machine->registers[number]);
}

void machine_push(struct machine *machine, struct place value)
{
	u8 sp = machine->abi->sp;

	machine_add(machine, sp, sp, -machine->abi->word_size);
	store(machine, machine->registers[sp], value);
}

struct place machine_pop(struct machine *machine)
{
	u8 sp = machine->abi->sp;
	struct place value = machine_load(machine, machine->registers[sp]);

	machine_add(machine, sp, sp, machine->abi->word_size);
	return value;
}

void machine_call(struct machine *machine)
{
	for (u8 number = 0; number < machine->abi->nr_registers; number++)
		if (!is_preserved(machine, number))
			machine->registers[number] = NOWHERE;
}

bool machine_rule_by_return(const struct machine *machine, struct place pc, struct rule *rule)
{
	const struct abi_layout *abi = machine->abi;
	struct place sp = machine->registers[abi->sp];

	if (pc.kind == PLACE_UNKNOWN || sp.kind == PLACE_UNKNOWN)
		return false;
	/* Nothing of the caller's is below the stack pointer. */
	if ((pc.base == abi->sp && pc.offset < 0) || (sp.base == abi->sp && sp.offset < 0))
		return false;
	*rule = (struct rule){};
	rule_add(rule, abi->pc, pc);
	for (u8 number = 0; number < abi->nr_registers; number++)
		if (is_preserved(machine, number) &&
		    !place_equal(machine->registers[number], place_value(number, 0)))
			rule_add(rule, number, machine->registers[number]);
	return true;
}

bool machine_rule_by_later(const struct machine *machine, const struct rule *later,
			   struct rule *rule)
{
	struct machine returned = *machine;

	for (u32 i = 0; i < later->nr_places; i++) {
		struct place place = later->places[i], value = NOWHERE;

		if (place.kind != PLACE_UNKNOWN && place.base < MAX_REGISTERS)
			value = place_plus(machine->registers[place.base], place.offset);
		if (place.kind == PLACE_SAVED)
			value = machine_load(machine, value);
		returned.registers[place.target] = value;
	}
	return machine_rule_by_return(&returned, returned.registers[machine->abi->pc], rule);
}

bool machine_has_frame(const struct machine *machine)
{
	return !place_equal(machine->registers[machine->abi->sp], place_value(machine->abi->sp, 0));
}

u8 machine_frame_register(const struct machine *machine, bool *certain)
{
	const struct abi_layout *abi = machine->abi;
	const u8 candidates[] = { abi->fp, abi->pc == ARM_PC ? ARM_THUMB_FP : abi->fp };
	u8 found = NO_REGISTER;

	*certain = false;
	for (size_t i = 0; i < ARRAY_SIZE(candidates) && !*certain; i++) {
		struct place value = machine->registers[candidates[i]];
		struct place there = machine_load(machine, value);

		if (!place_is_based_on(value, abi->sp))
			continue;
		/* A pointer to a local variable would not point at a saved register. */
		found = candidates[i];
		*certain = place_is_based_on(there, found) || place_is_based_on(there, abi->lr);
	}
	return found;
}

/* Where the value is now that a register had at the entry. */
static struct place entry_value(const struct machine *machine, struct place sp, u8 number)
{
	struct place now = machine->registers[machine->abi->sp];

	for (u32 i = 0; i < machine->nr_stores; i++) {
		const struct store *saved = &machine->stores[i];
		struct place address = place_plus(sp, saved->address.offset);
		bool popped = now.kind == PLACE_VALUE && saved->address.offset < now.offset;

		if (place_equal(saved->value, place_value(number, 0)) && !popped &&
		    saved->address.base == machine->abi->sp && address.kind == PLACE_VALUE)
			return place_saved(address.base, address.offset);
	}
	if (place_equal(machine->registers[number], place_value(number, 0)))
		return place_value(number, 0);
	return NOWHERE;
}

bool machine_rule_by_entry(const struct machine *machine, u8 base, struct rule *rule)
{
	const struct abi_layout *abi = machine->abi;
	struct place value = machine->registers[base];
	struct place sp = place_plus(place_value(base, 0), -(s64)value.offset);
	struct machine caller = { .abi = abi };

	if (!place_is_based_on(value, abi->sp))
		return false;
	for (u8 number = 0; number < abi->nr_registers; number++)
		caller.registers[number] = entry_value(machine, sp, number);
	caller.registers[abi->sp] = sp;
	return machine_rule_by_return(&caller, abi->lr == NO_REGISTER ? machine_pop(&caller) :
								       caller.registers[abi->lr],
				      rule);
}
