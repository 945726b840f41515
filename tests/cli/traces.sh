# shellcheck shell=bash
# Small traces whose every figure is known, for the tests of check and of the formats.

event() {
	local task=$1 cpu=$2 us=$3
	shift 3
	printf '%16s [%03d] d.h1. %d.%06d: %s\n' "$task" "$cpu" $((100 + us / 1000000)) $((us % 1000000)) "$*"
}

switch() {
	event "$3-$4" "$1" "$2" "sched_switch: prev_comm=$3 prev_pid=$4 prev_prio=120 prev_state=$5 ==>" \
		"next_comm=$6 next_pid=$7 next_prio=120"
}

# interrupted COUNT MICROSECONDS [DEVICE [TASK]]: two seconds of a task that spins on CPU 2.
interrupted() {
	local count=$1 length=$2 device=${3:-eth0} task=${4:-app} at i
	echo '# tracer: nop'
	switch 2 0 '<idle>' 0 R "$task" 500
	for ((i = 1; i <= count; i++)); do
		at=$((i * 1900000 / count))
		event "$task-500" 2 "$at" "irq_handler_entry: irq=47 name=$device"
		event "$task-500" 2 $((at + length)) 'irq_handler_exit: irq=47 ret=handled'
	done
	switch 2 2000000 "$task" 500 S '<idle>' 0
}

# work_waits MICROSECONDS: flush_to_ldisc waits that long on CPU 0, behind a hog.
work_waits() {
	local item='work struct=00000000aabbccdd function=flush_to_ldisc'
	echo '# tracer: nop'
	event hog-600 0 0 "workqueue_queue_work: $item workqueue=events req_cpu=8192 cpu=0"
	event hog-600 0 1 'sched_wakeup: comm=kworker/0:1 pid=42 prio=120 target_cpu=000'
	switch 0 $(($1 - 1)) hog 600 S kworker/0:1 42
	event kworker/0:1-42 0 "$1" 'workqueue_execute_start: work struct 00000000aabbccdd: function flush_to_ldisc'
}
