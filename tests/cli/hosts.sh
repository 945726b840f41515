# shellcheck shell=bash
# Made-up hosts, for the tests of fleet.
# shellcheck source=traces.sh
. "$TOP/tests/cli/traces.sh"

# capture NAME GAPS MICROSECONDS [PATH=VALUE...]: hosts/NAME.tgz, with eth0 interrupting CPU 2.
capture() {
	local name=$1 setting
	[ -d machine ] || "$TOP/tests/cli/make-machine" machine 4 2
	rm -rf one && cp -r machine one && mkdir -p hosts
	for setting in /proc/sys/kernel/hostname="$name" /sys/devices/system/cpu/isolated=2 \
		/proc/cmdline="BOOT_IMAGE=/vmlinuz root=/dev/$name isolcpus=2" "${@:4}"; do
		mkdir -p "$(dirname "one${setting%%=*}")"
		echo "${setting#*=}" >"one${setting%%=*}"
	done
	{
		interrupted "$2" "$3" "${DEVICE:-eth0}" "${TASK:-app}"
		event '<idle>-0' 0 2000000 'local_timer_entry: vector=236'
		event '<idle>-0' 0 2000000 'local_timer_exit: vector=236'
	} >one.trace
	"$CORENOISE" report one one.trace -c 2 --task "${TASK:-app}" --save "hosts/$name.tgz" >/dev/null 2>&1
}

quiet() {
	capture "$1" 2 3 "${@:2}"
}

noisy() {
	capture "$1" 20 2000 "${@:2}"
}

# interrupts CALLS: a table in which CPU 1 has had that many function calls.
interrupts() {
	printf '%s\n' '            CPU0       CPU1' \
		'  24:       5000          0   PCI-MSI 100-edge      eth0' \
		' LOC:     800000      90000   Local timer interrupts' \
		' RES:        700        300   Rescheduling interrupts' \
		" CAL:        400 $(printf %10d "$1")   Function call interrupts"
}
