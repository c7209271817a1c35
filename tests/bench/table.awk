# SPDX-License-Identifier: GPL-2.0
#
# Turns lines of "WORKLOAD CASE FIGURE VALUE" into the benchmark's table. Of a
# figure that is repeated it takes the least, or for a tool's cost the mean.
# The exit status is 1 if a line misses.

!(($1, $2, $3) in figures) || $4 < figures[$1, $2, $3] {
	figures[$1, $2, $3] = $4
}

{
	sums[$1, $2, $3] += $4
	counts[$1, $2, $3]++
}

# A figure that is absent marks its whole line as not measured.
function get(workload, name, figure)
{
	if ((workload, name, figure) in figures)
		return figures[workload, name, figure]
	absent = 1
	return 0
}

function ratio(a, b)
{
	return b ? a / b : 0
}

function grouped(number, text)
{
	text = sprintf("%.0f", number)
	while (match(text, /[0-9][0-9][0-9][0-9](,|$)/))
		text = substr(text, 1, RSTART) "," substr(text, RSTART + 1)
	return text
}

function heading(text)
{
	printf "\n%s\n", text
}

function line(label, text, limit, holds, verdict)
{
	verdict = absent ? "not measured" : holds ? "holds" : "MISSES"
	printf "  %-16s %-62s %-18s %s\n", label, absent ? "" : text, limit, verdict
	verdicts[verdict]++
	absent = 0
}

function mean(workload, name, figure)
{
	return get(workload, name, figure) ? sums[workload, name, figure] / counts[workload, name, figure] : 0
}

# Threads take turns in another order each time, so node alone has a spread of its own.
function cost(workload, name)
{
	return (mean(workload, name, "drained") - (workload == "node" ? mean(workload, "alone", "drained") : \
		get(workload, "alone", "drained"))) / units[workload]
}

function cost_line(workload, name, peer, share, ours, theirs)
{
	ours = cost(workload, name)
	theirs = cost(workload, peer)
	line(workload, sprintf("alone %s, %s +%s, pagetrail +%s: 1/%.1f",
			       grouped(get(workload, "alone", "exited") / units[workload]), peer,
			       grouped(theirs), grouped(ours), ratio(theirs, ours)),
	     share == 1 ? "below " peer "'s" : "1/" share " of " peer "'s", ours * share <= theirs)
}

function no_module_line(workload, ours, theirs, lost)
{
	ours = cost(workload, "no_module")
	theirs = cost(workload, "perf")
	lost = get(workload, "no_module", "lost")
	line(workload, sprintf("perf +%s, pagetrail +%s: %.0f%%, %d records lost", grouped(theirs),
			       grouped(ours), 100 * ratio(ours, theirs), lost),
	     "perf's, and 0", ours <= theirs && !lost)
}

function bpftrace_note(workload, name, theirs)
{
	theirs = cost(workload, name)
	if (!absent)
		printf "  %-16s bpftrace +%s\n", "", grouped(theirs)
	absent = 0
}

function size_line(workload, ours, theirs)
{
	ours = get(workload, "pagetrail", "bytes")
	theirs = get(workload, "perf_z", "bytes")
	line(workload, sprintf("perf %s, -z %s, pagetrail %s, spool %s: 1/%.1f",
			       grouped(get(workload, "perf", "bytes") / 1000), grouped(theirs / 1000),
			       grouped(ours / 1000),
			       grouped(get(workload, "pagetrail", "spool_bytes") / 1000), ratio(theirs, ours)),
	     "1/2 of perf -z's", ours * 2 <= theirs)
}

function memory(workload, name)
{
	return get(workload, name, "module_kib") + get(workload, name, "tool_kib")
}

function memory_line(workload)
{
	line(workload, sprintf("module %s + tool %s = %s", grouped(get(workload, "pagetrail", "module_kib")),
			       grouped(get(workload, "pagetrail", "tool_kib")),
			       grouped(memory(workload, "pagetrail"))),
	     grouped(MEMORY_KIB), memory(workload, "pagetrail") <= MEMORY_KIB)
}

function flat_line(workload, longer, growth)
{
	longer = memory(workload, "longer")
	growth = 100 * (ratio(longer, memory(workload, "pagetrail")) - 1)
	line(workload " x10", sprintf("%s: %+.1f%%", grouped(longer), growth),
	     grouped(MEMORY_KIB) " and +5%", longer <= MEMORY_KIB && growth <= 5)
}

function loss_line(label, workload, name, pages, lost, found)
{
	lost = get(workload, name, "lost")
	found = get(workload, name, "deep_pages")
	line(label, sprintf("%d records lost, %s pages with a whole stack", lost, grouped(found)),
	     "0 and " grouped(pages), !lost && found == pages)
}

function program_loss_line(label, workload, name, lost)
{
	lost = get(workload, name, "lost")
	line(label, sprintf("%d records lost, %s pages", lost, grouped(get(workload, name, "pages"))), "0", !lost)
}

function linear_line(short, long)
{
	short = cost("mappings", "pagetrail")
	long = (get("mappings", "longer", "drained") - get("mappings", "longer_alone", "drained")) / (4 * units["mappings"])
	line("mappings", sprintf("+%s for each of 1,500, and +%s for each of 6,000", grouped(short), grouped(long)),
	     "+25%", long <= 1.25 * short)
}

function latency_line(workload, label, key, parts, most, worst)
{
	for (key in figures) {
		split(key, parts, SUBSEP)
		if (parts[1] == workload && parts[2] == "latency" && figures[key] > most) {
			most = figures[key]
			worst = parts[3]
		}
	}
	absent = !most
	line(workload, sprintf("%s: %s in %s", label, grouped(most), worst), "50,000", most <= 50000)
}

function share_line(workload, limit, percent)
{
	percent = 100 * ratio(cost(workload, "pagetrail") * units[workload], get(workload, "alone", "exited"))
	line(workload, sprintf("%.1f%% of its own", percent), limit "%", percent < limit)
}

function other_line(workload, name, limit, percent)
{
	percent = 100 * (ratio(get(workload, name, "exited"), get(workload, "alone", "exited")) - 1)
	line(workload, sprintf("%+.2f%%", percent), limit "%", percent * percent <= limit * limit)
}

function html_line(workload, ours, theirs)
{
	ours = get(workload, "pagetrail", "to_html")
	theirs = get(workload, "perf_script", "exited")
	line(workload, sprintf("perf script %s, pagetrail %s: 1/%.1f", grouped(theirs / 1e6),
			       grouped(ours / 1e6), ratio(theirs, ours)), "1/5 of perf's", ours * 5 <= theirs)
}

function growth_line(label, figure, unit, small, large)
{
	small = get(1000000, "growth", figure)
	large = get(10000000, "growth", figure)
	line(label, sprintf("%s and %s: %.2f times", grouped(small / unit), grouped(large / unit),
			    ratio(large, small)), "10 times", large <= 10 * small)
}

function peak_line(label, workload, cases, limit_mib, names, i, peak, most, worst)
{
	for (i = split(cases, names); i; i--) {
		peak = get(workload, names[i], "peak_kib") / 1024
		if (peak >= most) {
			most = peak
			worst = names[i]
		}
	}
	line(label, sprintf("%s: %.1f", worst, most), "below " limit_mib, most < limit_mib)
}

function page_line(bytes)
{
	bytes = get("page", "html", "bytes")
	line("3 million", grouped(bytes / 1000), "below 8,000", bytes < 8e6)
}

function malloc_line(alone, ours, theirs)
{
	alone = get("malloc", "alone", "ns")
	ours = get("malloc", "pagetrail", "ns") - alone
	theirs = get("malloc", "heaptrack", "ns") - alone
	line("malloc and free", sprintf("alone %.0f ns, heaptrack +%.0f, pagetrail +%.0f: 1/%.1f", alone, theirs,
					ours, ratio(theirs, ours)), "1/5 of heaptrack's", ours * 5 <= theirs)
}

function heap_memory_line(short, long)
{
	short = get("malloc", "pagetrail", "recording_kib")
	long = get("malloc", "longer", "recording_kib")
	line("the recorder", sprintf("%s KiB, and %s in a run ten times longer", grouped(short), grouped(long)), "+5%",
	     long <= 1.05 * short)
}

function agreement_line(workload, errors)
{
	errors = get(workload, "heap", "errors")
	line(workload, sprintf("the top callers differ by %.1f standard errors at most", errors), "3", errors <= 3)
}

function handheld_line(status)
{
	status = get("sqlite3", "handheld", "status")
	line("sqlite3", sprintf("exit status %d, peak %s KiB", status,
				grouped(get("sqlite3", "handheld", "peak_kib"))), "finishes", !status)
}

function uncounted_lines()
{
	heading("From a spool of 1 and of 10 million events to HTML")
	growth_line("millions", "exited", 1e6)

	heading("The peak memory of the costliest report, MiB")
	EVERY_REPORT = "finish text json csv folded html pprof trace diff"
	peak_line("10 million", "events", EVERY_REPORT, 64)
	peak_line("250,000 threads", "threads", EVERY_REPORT, 64)
	peak_line("200,000 files", "files", "finish", 75)
	peak_line("200,000 files", "files", "diff", 145)

	heading("The page, kB")
	page_line()

	heading("--heap, on this machine and against heaptrack")
	malloc_line()
	heap_memory_line()
	agreement_line("sqlite3")
	agreement_line("python3")

	heading("Unwinding and HTML on the 128 MiB lane, with no swap")
	handheld_line()
}

END {
	MEMORY_KIB = 5 * 1024
	units["sequential"] = 16384
	units["random"] = 8192
	units["mappings"] = 1500
	units["sqlite3"] = units["node"] = 1000

	heading("Instructions: a page of sequential, a fault of random, thousands for sqlite3 and node")
	cost_line("sequential", "pagetrail", "perf", 32)
	bpftrace_note("sequential", "bpftrace")
	cost_line("random", "pagetrail", "perf", 4.5)
	cost_line("random", "pagetrail", "bpftrace", 1)
	cost_line("sqlite3", "pagetrail", "perf", 7)
	bpftrace_note("sqlite3", "bpftrace")
	cost_line("node", "pagetrail", "perf", 5)
	share_line("node", 5)
	bpftrace_note("node", "bpftrace")

	heading("The same for the whole system")
	for (i = 1; i <= split("sequential random sqlite3 node", workloads); i++) {
		cost_line(workloads[i], "all", "perf_all", 4)
		bpftrace_note(workloads[i], "bpftrace_all")
	}

	heading("The same with no module")
	no_module_line("sequential")
	no_module_line("random")
	no_module_line("sqlite3")

	heading("The finished recording, kB")
	size_line("sequential")
	size_line("random")

	heading("Memory while recording, KiB")
	memory_line("sequential")
	flat_line("sequential")
	memory_line("random")
	flat_line("random")
	memory_line("sqlite3")

	heading("In the spool when the clock stopped")
	loss_line("sequential", "sequential", "pagetrail", units["sequential"])
	loss_line("sequential x10", "sequential", "longer", 10 * units["sequential"])
	loss_line("random", "random", "pagetrail", units["random"])
	loss_line("random x10", "random", "longer", 10 * units["random"])
	program_loss_line("sqlite3", "sqlite3", "pagetrail")
	program_loss_line("node", "node", "pagetrail")
	loss_line("random, -a", "random", "all", units["random"])
	program_loss_line("node, -a", "node", "all")
	program_loss_line("3,000 threads", "crowd", "pagetrail")

	heading("The cost as code mappings grow")
	linear_line()

	heading("The longest stretch with preemption off, in instructions")
	latency_line("node", "a start")
	latency_line("crowd", "3,000 threads")
	latency_line("inherited", "a child with 6,000 mappings of code")
	latency_line("files", "10,000 files")
	latency_line("candidates", "evictions among 120 candidates")
	latency_line("deep", "a stack of 62 KiB")
	latency_line("deepest", "a stack of 126 KiB")

	# Two runs alone differ by about this much.
	heading("The module loaded, with no target")
	other_line("sequential", "no_target", 0.1)
	other_line("random", "no_target", 0.1)

	heading("A process that is not the target")
	other_line("sequential", "bystander", 3)
	other_line("random", "bystander", 4)

	heading("From the end of recording to HTML, millions of instructions")
	html_line("sequential")
	html_line("random")
	html_line("sqlite3")

	if (arch == "x86_64")
		uncounted_lines()

	printf "\n%d hold, %d miss, %d not measured. This run measured: %s.\n", verdicts["holds"],
	       verdicts["MISSES"], verdicts["not measured"], measured
	exit verdicts["MISSES"] > 0
}
