# SPDX-License-Identifier: GPL-2.0
#
# Turns the nested TAP of run_kselftest.sh into one line for each case. A
# program's own line counts only when its cases do not explain it.

function emit(ok, text)
{
	print (ok ? "ok " : "not ok ") lane "/" program ": " text
}

/^1\.\.[0-9]+$/ {
	programs_planned += substr($0, 4)
}

/^# selftests: / {
	program = $NF
	planned = cases = failures = 0
	running = ""
}

/^# 1\.\.[0-9]+/ {
	planned = substr($2, 4) + 0
}

/^# # +RUN / {
	running = $4
}

/^# (not )?ok [0-9]+/ {
	text = $0
	sub(/^# (not )?ok [0-9]+ */, "", text)
	# The harness leaves a skipped case's name out of its result.
	if (text ~ /^# SKIP/)
		text = running " " text
	emit($2 == "ok", text)
	cases++
	failures += $2 != "ok"
}

/^(not )?ok [0-9]+ selftests: / {
	programs++
	directive = index($0, "#") ? " " substr($0, index($0, "#")) : ""
	if (cases < planned)
		emit(0, "stopped after " cases " of " planned " cases" directive)
	else if (!cases || ($1 != "ok" && !failures))
		emit($1 == "ok", "the program" directive)
}

END {
	if (!programs || programs < programs_planned)
		emit(0, "the suite did not get past " (running ? running : "its start"))
}
