# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Commands and options come from the tool's own help, so they cannot go stale.

_pagetrail_words()
{
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

_pagetrail()
{
	local tool=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} words i

	COMPREPLY=()
	if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
		words=$("$tool" --help 2>/dev/null | sed -n 's/^  \([a-z]\{1,\}\) .*/\1/p')
		_pagetrail_words "$words --help --version" "$current"
		return
	fi

	for ((i = 2; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		if [[ $command == adb ]]; then
			command=record
			continue
		fi
		if declare -F _command_offset >/dev/null; then
			_command_offset $((i + 1))
		elif ((COMP_CWORD == i + 1)); then
			mapfile -t COMPREPLY < <(compgen -c -- "$current")
		fi
		return
	done

	case $command:$previous in
	*:-p)
		words=$(cd /proc && echo [0-9]*)
		;;
	dump:--format)
		words='text json'
		;;
	diff:--format)
		words='text json csv html'
		;;
	*:--format)
		words='text json csv folded html pprof trace ranges prefetch-pack'
		;;
	*:--metric)
		words='loaded evicted resident reloaded used maybe-used unused already-cached
			cached-at-start start-evicted faults wait read-wait anon anon-resident cpu samples
			heap-live heap-allocated heap-live-blocks heap-allocated-blocks'
		;;
	*:--source)
		words='module perf'
		;;
	*:--by)
		words='file function library process thread stack entry'
		;;
	top:--sort)
		words='loaded loaded/s evicted evicted/s resident cached faults faults/s major wait
			read-wait at-start start-gone start-back process file'
		;;
	*)
		# With no reply, bash offers file names.
		[[ $current == -* ]] || return 0
		words=$("$tool" help "$command" 2>/dev/null | grep -oE -- '--[a-z][a-z-]*' | sort -u)
		;;
	esac
	_pagetrail_words "$words" "$current"
}

complete -o default -F _pagetrail pagetrail
