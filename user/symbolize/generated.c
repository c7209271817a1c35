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

struct generated_code *generated_find(struct generated *generated, u32 pid, const char *sysroot,
				      bool here)
{
	struct generated_code *code = code_of(generated, pid);

	if (!code->searched && !(sysroot && perf_map_load(&code->symbols, sysroot, pid)) && here)
		perf_map_load(&code->symbols, "", pid);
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
				.name = (const char *)code->symbols.names.data + symbol->name,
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
