// SPDX-License-Identifier: GPL-2.0
/* Since 6.1 a sample says which of its fields are set. */
#include <linux/perf_event.h>

u64 probe(struct perf_sample_data *data);
u64 probe(struct perf_sample_data *data)
{
	return data->sample_flags;
}
