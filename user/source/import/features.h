/* SPDX-License-Identifier: GPL-2.0 */
/* What a capture says of itself.  A feature that is absent or damaged reads as empty. */
#ifndef SOURCE_IMPORT_FEATURES_H
#define SOURCE_IMPORT_FEATURES_H

#include "source/import/data_file.h"

/* Of one that is a single string. */
const char *perf_feature_text(const struct perf_data *data, enum perf_feature feature);
/* Adds the records that simpleperf itself dropped to those that the LOST records tell of. */
u64 perf_feature_lost(const struct perf_data *data, u64 lost_by_kernel);
/* Whether it was made with simpleperf's --trace-offcpu. */
bool perf_feature_has_off_cpu(const struct perf_data *data);
/* The time since 1970 at @time_ns, as nearly as it tells; or 0. */
u64 perf_feature_wall_ns(const struct perf_data *data, u64 time_ns);

/* The caller frees these two. */

/* The recorder's command line. */
char *perf_feature_command(const struct perf_data *data);
char *perf_feature_event_name(const struct perf_data *data, u32 event);

#endif
