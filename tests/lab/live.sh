# shellcheck shell=bash
# What the tests of corenoise's own conduct share: harm.test, robust.test and probe.test.

TRACING=/sys/kernel/tracing

# Returns once the window is open, with corenoise's pid in $run. The report goes to "out".
begin() {
	rm -f lines
	"$CORENOISE" "$@" -d 60s --interval 200ms --json -o out >lines 2>err &
	run=$!
	until [ -s lines ]; do
		kill -0 $run || fail "corenoise $* ended early"
		sleep 0.1
	done
}

ends_with_status() {
	local got=0
	wait "$run" || got=$?
	[ "$got" = "$1" ] || fail "exit status $got, not $1"
}

# All that another user of tracing could notice.
tracing_state() {
	(cd $TRACING && shopt -s nullglob && echo instances/* /run/corenoise* &&
		grep -s '' set_event current_tracer tracing_on tracing_thresh trace_options trace_clock \
			osnoise/{cpus,options,period_us,runtime_us,stop_tracing_us,stop_tracing_total_us} \
			instances/*/{set_event,current_tracer,tracing_on}) || true
}

note_tracing() {
	tracing_state >tracing.before
}

tracing_is_as_noted() {
	tracing_state | diff tracing.before - || fail "tracing was left changed"
}

as_nobody() {
	cp "$CORENOISE" /tmp/test/corenoise
	setpriv --reuid 65534 --regid 65534 --clear-groups /tmp/test/corenoise "$@" >out 2>err
}
