# shellcheck shell=bash
# The judge of a report on the staged application, whose log says how each spike was staged.

# The finding's id and culprit that are right for each kind.
# shellcheck disable=SC2016 # jq's variables
SPIKE_VERDICTS='
	{ mutex: "victim-blocked logger", inversion: "victim-blocked logger", flock: "victim-blocked archiver",
	  pipe: "victim-blocked shipper", disk: "victim-blocked ", stop: "victim-stopped limiter",
	  ptrace: "victim-stopped sampler", freeze: "victim-stopped pauser", preempt: "task-preemption intruder",
	  syscall: "slow-syscall feed", faults: "page-faults feed", compute: "not-kernel" } as $right |
	(.findings | map({ key, value: "\(.id) \(.culprit.comm // "")" }) | from_entries) as $named |
	.window_ns as $window | [.spikes[] | select(.at_ns > .length_ns + 2e6 and .at_ns < $window - 2e6) |
		{ kind: $kinds[.line - 1], said: (if .verdict == "explained" then $named[.finding] else .verdict end) } |
		.right = (.said == $right[.kind]) |
		.wrong = ((.right | not) and (.said | IN($right[])))]'

# spikes_are_right LOG PERCENT: of those in the JSON in "out". None may get another kind's cause.
# A task that was not staged can really take the time of a spike, which is neither right nor wrong.
spikes_are_right() {
	local kinds
	kinds=$(sed 's/.*=\(.*\)/"\1"/' "$1" | tr '\n' ,)
	json "[${kinds%,}] as \$kinds | $SPIKE_VERDICTS |
		if length >= 10 and (map(select(.right)) | length) >= length * $2 / 100 and all(.wrong | not) then true
		else { count: length, others: map(select(.right | not)) } | debug end"
}
