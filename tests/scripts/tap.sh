# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Test cases in shell: a case is a function, and ends at its first failure.

# run_cases GROUP FUNCTION...: prints a TAP line for each, and the trace of one that fails.
run_cases()
{
	local group=$1 case trace status

	shift
	for case; do
		# A condition around the subshell would switch its "set -e" off.
		set +e
		trace=$(exec 2>&1; set -ex; "$case")
		status=$?
		set -e
		if ((status)); then
			tail -n 40 <<<"$trace" >&2
			echo "not ok $group: $case"
		else
			echo "ok $group: $case"
		fi
	done
}

# exits_with STATUS COMMAND...
exits_with()
{
	local status=0

	"${@:2}" || status=$?
	((status == $1))
}
