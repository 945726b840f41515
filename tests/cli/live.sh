# shellcheck shell=bash
# What the tests that watch this machine need of it.

# The machine is asked, and not corenoise, so that a fault of its own can never skip a test.
need_tracing() {
	local tracefs=/sys/kernel/tracing instance
	grep -qw tracefs /proc/filesystems || skip "this kernel has no tracefs"
	instance=$tracefs/instances/test-$$
	if [ -e $tracefs/instances ]; then
		mkdir "$instance" 2>err || skip "this machine allows no trace instance: $(<err)"
		rmdir "$instance"
	else
		unshare -m mount -t tracefs tracefs $tracefs 2>err || skip "tracefs cannot be mounted: $(<err)"
	fi
	[ ! -e $tracefs/instances/corenoise-armed ] || skip "this machine is armed"
}

# Sets $cpu to the last that this shell may use.
need_two_cpus() {
	[ "$(nproc)" -gt 1 ] || skip "there is only one CPU"
	# shellcheck disable=SC2034 # for the test
	cpu=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status)
}
