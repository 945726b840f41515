# shellcheck shell=bash
# A made-up machine in the directory "box".

# Sixteen CPUs, of which cores 2,10 and 3,11 are isolated. IRQs 32 and 33 land on them.
make_box() {
	"$TOP/tests/cli/make-machine" box 16 4
	echo 'isolcpus=2-3,10-11 nohz_full=2-3,10-11' >box/proc/cmdline
	echo 2-3,10-11 | tee box/sys/devices/system/cpu/{isolated,nohz_full} >/dev/null
}

put() {
	mkdir -p "$(dirname "box$1")"
	printf '%s\n' "$2" >"box$1"
}

# pin PID NAME CPU
pin() {
	put "/proc/$1/status" "$(printf 'Name:\t%s\nState:\tR\nTgid:\t%s\nCpus_allowed_list:\t%s' "$2" "$1" "$3")"
}
