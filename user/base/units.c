// SPDX-License-Identifier: GPL-2.0
#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/message.h"

#define DIGITS "0123456789"

struct unit {
	const char *names[4];
	u64 factor;
};

static const struct unit size_units[] = {
	{ { "", "b" }, 1 },
	{ { "k", "kb", "kib" }, 1ULL << 10 },
	{ { "m", "mb", "mib" }, 1ULL << 20 },
	{ { "g", "gb", "gib" }, 1ULL << 30 },
	{ { "t", "tb", "tib" }, 1ULL << 40 },
	{}
};

static const struct unit time_units[] = {
	{ { "ms" }, NSEC_PER_MSEC },
	{ { "", "s", "sec" }, NSEC_PER_SEC },
	{ { "m", "min" }, 60 * NSEC_PER_SEC },
	{ { "h" }, 3600 * NSEC_PER_SEC },
	{}
};

static u64 find_factor(const struct unit *unit, const char *name)
{
	for (; unit->factor; unit++)
		for (const char *const *known = unit->names; *known; known++)
			if (!strcasecmp(name, *known))
				return unit->factor;
	return 0;
}

static bool parse_scaled(const char *text, const struct unit *units, u64 *result)
{
	size_t length = strspn(text, DIGITS ".");
	double value;
	u64 factor;
	char *end;

	value = strtod(text, &end);
	if (!length || end != text + length)
		return false;
	factor = find_factor(units, end + strspn(end, " "));
	value *= (double)factor;
	if (!factor || value >= 0x1p62)
		return false;
	*result = (u64)value;
	*result += value - (double)*result >= 0.5;
	return true;
}

int parse_size(const char *option, const char *text, u64 *bytes)
{
	if (!parse_scaled(text, size_units, bytes))
		return fail("%s: '%s' is not a size: write it like 4096, 512K or 64MiB",
			    option, text);
	return 0;
}

int parse_duration(const char *option, const char *text, u64 *ns)
{
	if (!parse_scaled(text, time_units, ns) || !*ns)
		return fail("%s: '%s' is not a length of time: write it like 10, 0.5s or 2m",
			    option, text);
	return 0;
}

int parse_count(const char *option, const char *text, u64 most, u64 *count)
{
	*count = strtoull(text, NULL, 10);
	if (text[strspn(text, DIGITS)] || !*count || *count > most)
		return fail("%s: '%s' is not a whole number from 1 to %" PRIu64,
			    option, text, most);
	return 0;
}

struct figure format_size(u64 bytes)
{
	const char *prefix = "KMGTPE";
	double value = (double)bytes / 1024;
	struct figure figure;

	for (; value >= 1023.95; prefix++)
		value /= 1024;
	if (bytes < 1024)
		snprintf(figure.text, sizeof(figure.text), "%" PRIu64 " B", bytes);
	else
		snprintf(figure.text, sizeof(figure.text), "%.1f %ciB", value, *prefix);
	return figure;
}

struct figure format_duration(u64 ns)
{
	struct figure figure;

	if (ns < NSEC_PER_MSEC)
		snprintf(figure.text, sizeof(figure.text), "%" PRIu64 " us", ns / 1000);
	else if (ns < NSEC_PER_SEC)
		snprintf(figure.text, sizeof(figure.text), "%.1f ms", (double)ns / NSEC_PER_MSEC);
	else
		snprintf(figure.text, sizeof(figure.text), "%.2f s", (double)ns / NSEC_PER_SEC);
	return figure;
}

struct figure format_count(u64 count)
{
	struct figure figure = {};
	char digits[24], *out = figure.text;
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return figure;
}

u64 monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}
