# shellcheck shell=bash
# What the tests of staged faults share: scan, name the cause, run its fix, scan again, undo.

# Starts the usual victim, a spinner on CPU 3, and sets $victim.
spinner() {
	start spin --name victim --cpu 3 "$@"
	# shellcheck disable=SC2154,SC2034 # start sets pid, and the tests read victim
	victim=$pid
}

# scan [OPTION...]: by default, the victim on CPU 3. "gone" repeats the same scan.
scan() {
	scanned=("$@")
	[ $# != 0 ] || scanned=(-c 3 -d 1500ms)
	run 0 scan "${scanned[@]}" --json
}

# A filter for the warnings. Debian's 5.10 cannot offload RCU, so there that is nobody's fault.
WARNINGS='.findings[] | select(.severity != "info")'
[ "$KERNEL" != 5.10 ] || WARNINGS+=' | select(.subject != "RCU")'

# found ID [CONDITION]: the last scan warns of that, and of nothing else but the ids in $ALSO.
found() {
	json "any(.findings[]; .id == \"$1\" and .severity != \"info\" and (${2:-true}))"
	json "[$WARNINGS | .id] - (\"$1 ${ALSO:-}\" | split(\" \")) == []"
}

# only ID-REGEX CONDITION: that is the last scan's only warning, and has a fix.
# Emulation makes even the odd timer long enough to warn of, so one that is nobody's is let by.
# On a fast host a rare fault is too short for a warning, and must then lead those with a culprit.
only() {
	json "[$WARNINGS | select(.culprit or .count > 2)] as \$warned | (\$warned | length <= 1) and
		(\$warned + [.findings[] | select(.culprit)] | .[0] |
		(.id | test(\"$1\")) and (.fixes | length > 0) and ($2))"
}

# names COMM ACTION [CONDITION]: it says that this process did that.
names() {
	only . ".culprit.comm == \"$1\" and .action.id == \"$2\" and (.summary | contains(\"$1\")) and (${3:-true})"
}

no_warning() {
	json "[$WARNINGS] == []"
}

# Prints the "command" or "undo" of the finding's first fix whose command matches.
fix_of() {
	awk -F '"' -v id="$1" -v pattern="$2" -v key="$3" '
		$2 == "id" && last != "action" { within = $4 ~ "^(" id ")$" }
		{ last = $2 }
		$2 == "command" { matched = within && $4 != "" && $4 ~ pattern }
		matched && $2 == key { print $4; exit }' out
}

# apply ID-REGEX REGEX: runs that fix. Its undo runs, and must succeed, in "revert".
apply() {
	local command
	command=$(fix_of "$1" "$2" command)
	reversal=$(fix_of "$1" "$2" undo)
	if [ -z "$command" ] || [ -z "$reversal" ]; then
		rm out
		fail "$1 has no fix, with an undo, that matches /$2/"
	fi
	# In case the test fails first. By then its processes are gone, so this may fail.
	undo sh -c "$reversal 2>/dev/null || true"
	sh -c "$command" >/dev/null || fail "the fix failed: $command"
}

revert() {
	sh -c "$reversal" >/dev/null || fail "the undo failed: $reversal"
}

gone() {
	scan "${scanned[@]}"
	json "all(.findings[]; .id != \"$1\")"
}

# cured ID REGEX [FILE]: the fix removes the finding, and its undo puts the file back as it was.
cured() {
	local before=
	[ -z "${3:-}" ] || before=$(<"$3")
	apply "$1" "$2"
	gone "$1"
	revert
	[ -z "${3:-}" ] || [ "$(<"$3")" = "$before" ] || fail "the undo left $3 at $(<"$3"), not $before"
}

says() {
	echo "([.summary, .chain[].text, .notes[]] | join(\" \") | test(\"$1\"))"
}
