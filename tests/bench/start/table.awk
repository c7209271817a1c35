# SPDX-License-Identifier: GPL-2.0
#
# Prints the medians of what measure has left, and judges prefetch against its targets.

function median(key,	i, j, smaller, larger)
{
	for (i = 1; i <= count[key]; i++) {
		smaller = larger = 0
		for (j = 1; j <= count[key]; j++) {
			smaller += value[key, j] < value[key, i]
			larger += value[key, j] > value[key, i]
		}
		if (2 * smaller <= count[key] && 2 * larger <= count[key])
			return value[key, i]
	}
}

function note(key, figure)
{
	value[key, ++count[key]] = figure
	if (count[key] == 1 || figure < lowest[key])
		lowest[key] = figure
	if (figure > highest[key])
		highest[key] = figure
}

function print_way(start, way,	key)
{
	key = start SUBSEP way SUBSEP
	printf "  %-9s %8.0f %6.0f - %-6.0f %8.0f %9.1f %9d\n", way, median(key "elapsed"),
		lowest[key "elapsed"], highest[key "elapsed"], median(key "wait"), median(key "read"),
		median(key "requests")
}

function verdict(met, text)
{
	printf "  %-7s %s\n", met ? "met" : "MISSED", text
	targets++
	missed += !met
}

# A shorter start needs every run to be shorter than every run of each baseline.
function judge(start,	ours, none, gone, best, i, key)
{
	ours = start SUBSEP "prefetch" SUBSEP
	none = start SUBSEP "none" SUBSEP
	gone = 1 - median(ours "wait") / median(none "wait")
	verdict(gone >= 0.5, sprintf("half of the wait gone: %.1f%%", 100 * gone))
	for (i = 1; i <= BASELINES; i++) {
		key = start SUBSEP ways[i] SUBSEP "elapsed"
		if (i == 1 || lowest[key] < best)
			best = lowest[key]
	}
	verdict(highest[ours "elapsed"] < best,
		sprintf("shorter than every baseline: at most %.0f ms, against at least %.0f ms",
			highest[ours "elapsed"], best))
	verdict(median(ours "read") < median(none "read"),
		sprintf("fewer bytes than with no prefetch: %.1f%% of them",
			100 * median(ours "read") / median(none "read")))
}

BEGIN {
	WAYS = split("none vmtouch replay prefetch inexact warm", ways)
	BASELINES = 3
}

{
	start = $1 " on " $2
	if (!(start in seen))
		seen[starts[++nr_starts] = start] = 1
	note(start SUBSEP $3 SUBSEP "elapsed", $4 / 1e6)
	note(start SUBSEP $3 SUBSEP "wait", $5 / 1e6)
	note(start SUBSEP $3 SUBSEP "read", $6 / 1048576)
	note(start SUBSEP $3 SUBSEP "requests", $7)
}

END {
	for (s = 1; s <= nr_starts; s++) {
		printf "\n%s\n  %-9s %8s %-15s %8s %9s %9s\n", starts[s], "", "start ms", "      range",
			"wait ms", "read MiB", "requests"
		for (w = 1; w <= WAYS; w++)
			print_way(starts[s], ways[w])
		judge(starts[s])
	}
	printf "\n%d of %d targets met.\n", targets - missed, targets
	exit missed > 0 || !targets
}
