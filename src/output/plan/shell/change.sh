# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034,SC2154

complain() {
	printf 'corenoise plan: %s\n' "$*" >&2
}

# holds KIND TARGET VALUE: 0 if so, 1 if not, 2 if it cannot be read, 3 if the task has exited.
holds() {
	now=$("get_$1" "$2" 2>&1 </dev/null) || return $(($? == 3 ? 3 : 2))
	[ "$now" = "$3" ] || { [ "$1" = mask ] && [ "${now#"${now%%[!0,]*}"}" = "${3#"${3%%[!0,]*}"}" ]; }
}

put() {
	why=$("set_$1" "$2" "$3" 2>&1 </dev/null) && return
	complain "could not set $1 $2 to '$3': $why"
	return 1
}

change_one() {
	holds "$@"
	case $?$mode in
	[03]*) return 0 ;;
	2*) complain "could not read $1 $2: $now" ;;
	1verify) complain "$1 $2 is '$now', not '$3'" ;;
	*)
		printf '%s\t%s\t%s\n' "$1" "$2" "$now" >>"$saved.new" && put "$@" || return
		holds "$@"
		case $? in [03]) return 0 ;; esac
		complain "$1 $2 reads back as '$now', not '$3'"
		;;
	esac
	return 1
}

# change KIND TARGETS VALUE, with a target on each line.
change() {
	[ -n "$2" ] || [ "$1" = affinity ] || failed=yes
	[ -n "$failed" ] || printf '%s\n' "$2" | while IFS= read -r target; do
		[ -z "$target" ] || change_one "$1" "$target" "$3" || exit
	done || failed=yes
}

# Puts back the values in a file, the last first, and keeps the file if one is refused.
restore() {
	[ -e "$1" ] || return 0
	tac "$1" | (
		restoring=yes refused=0
		while IFS=$(printf '\t') read -r kind target old; do
			holds "$kind" "$target" "$old"
			case $?$kind in
			0state | [12]*) put "$kind" "$target" "$old" || refused=1 ;;
			esac
		done
		exit $refused
	) && rm "$1"
}

# Ends a fix. If one of its changes failed, the others are taken back.
finish() {
	if [ -n "$failed" ]; then
		restore "$saved.new"
		complain "$1: not in effect"
		failed='' status=1
	fi
	[ ! -e "$saved.new" ] || { cat "$saved.new" >>"$saved" && rm "$saved.new"; }
}

main() {
	mode=${1:-apply} status=0 failed='' restoring=''
	saved=${CORENOISE_UNDO_DIR:-/run}/corenoise-plan-$plan.undo
	case $mode in
	apply | start)
		(: >>"$saved") || { complain "cannot save the old values: run it as root" && exit 1; }
		finish 'an interrupted run'
		steps
		;;
	verify) steps ;;
	undo | stop)
		finish 'an interrupted run'
		[ -e "$saved" ] || complain "nothing to undo: it has not run since the boot or the last undo"
		restore "$saved" || status=1
		;;
	*) echo "usage: sh $0 [undo|verify]" >&2 && exit 2 ;;
	esac
	exit $status
}
