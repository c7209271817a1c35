// SPDX-License-Identifier: GPL-2.0
#include "symbolize/generated.h"

#include "base/memory.h"
#include "symbolize/symbols/perf_map.h"

static struct generated_code *code_of(struct generated *generated, u32 pid)
{
	bool added;
	u32 number = index_add(&generated->pids, &pid, sizeof(pid), &added);

	if (added)
		*vector_push(&generated->processes) = xcalloc(1, sizeof(struct generated_code));
	return generated->processes.items[number];
}

void generated_note(struct generated *generated, const struct record_symbol *symbol)
{
	struct generated_code *code = code_of(generated, symbol->pid);

	symbol_list_add(&code->symbols, symbol->offset, symbol->size, symbol->address, symbol->name);
	code->searched = true;
	code->in_recording = true;
}

static void find_perf_map(const struct generated *generated, u32 pid, struct symbol_list *symbols)
{
	AUTO_FREE char *name = xasprintf("the perf map of pid %u", pid);
	const struct places *places = generated->places;
	const char *held = NULL;
	bool was_seen = held_perf_map(places->held, pid, &held);

	if ((held && perf_map_load(symbols, held, name)) ||
	    (places->sysroot.path && perf_map_find(symbols, places->sysroot.path, pid, 0)))
		return;
	/* While we watched, only a process that had just started could escape us. */
	if (!was_seen && generated->ran_here)
		perf_map_find(symbols, "", pid, places->held ? generated->start_ns : 0);
}

struct generated_code *generated_find(struct generated *generated, u32 pid)
{
	struct generated_code *code = code_of(generated, pid);

	if (!code->searched)
		find_perf_map(generated, pid, &code->symbols);
	code->searched = true;
	return code;
}

void generated_write(struct generated_code *code, struct writer *writer, u32 pid, u64 time_ns)
{
	if (code->in_recording)
		return;
	code->in_recording = true;
	/* Nothing has been looked up, so they are still in the map's order. */
	vector_for_each(symbol, &code->symbols.symbols)
		writer_put(writer, &(struct record){
			.type = RECORD_SYMBOL,
			.time_ns = time_ns,
			.symbol = {
				.offset = symbol->start,
				.size = symbol->size,
				.address = symbol->address,
				.name = symbol_list_name(&code->symbols, symbol),
				.pid = pid,
			},
		});
}

void generated_deinit(struct generated *generated)
{
	vector_for_each(code, &generated->processes) {
		symbol_list_free(&(*code)->symbols);
		free(*code);
	}
	vector_free(&generated->processes);
	index_free(&generated->pids);
}
