# shellcheck shell=bash
# For the checks that run in a root from make-root.

TOP=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../cli/lib.sh
. "$TOP/tests/cli/lib.sh"

# enter_scratch TAR: goes to a new folder, where "root" is that root with the last commit in /corenoise.
enter_scratch() {
	[ "$(id -u)" = 0 ] || { echo "${0##*/}: chroot needs root" >&2 && exit 1; }
	scratch=$(mktemp -d -p "${TMPDIR:-/var/tmp}")
	trap 'rm -rf --one-file-system "$scratch"' EXIT
	mkdir -p "$scratch/root/corenoise"
	tar -xf "$1" --numeric-owner -C "$scratch/root"
	cd "$scratch" || exit
	apt-config dump | grep -i '^Acquire::.*proxy ' >root/etc/apt/apt.conf.d/proxy || :
	cp /etc/hosts /etc/resolv.conf root/etc
	git -C "$TOP" archive HEAD | tar -xf - -C root/corenoise
}

# The mounts end with their namespace.
make_inside() {
	# shellcheck disable=SC2016 # the inner shell expands these
	unshare -m sh -c 'for dir in proc sys dev; do mount --rbind /$dir root/$dir || exit; done
		exec chroot root env -u MAKEFLAGS -u MAKELEVEL -u TMPDIR -u BUILD -u CC LC_ALL=C.UTF-8 \
			PATH=/usr/sbin:/usr/bin:/sbin:/bin make -C /corenoise "$@"' sh "$@" >log 2>&1
}
