// SPDX-License-Identifier: GPL-2.0-only
#include <linux/futex.h>
#include <sys/syscall.h>

#include <corenoise/base/names.h>
#include <corenoise/base/text.h>

#include "syscalls.h"

#define LOCK_PI2 13
/* What glibc, Rust and Go leave in a mutex that has waiters. */
#define CONTENDED 2
#define MOST_TIDS BIT(22)

static const char *const names[] = {
#define SYSCALL(name) [__NR_##name] = #name,
#include "syscall_list.h"
};

const char *syscall_name(int number)
{
	static const char *interned[ARRAY_SIZE(names)];

	if ((size_t)number >= ARRAY_SIZE(names))
		return NULL;
	if (unlikely(!interned[number]))
		interned[number] = intern(names[number]);
	return interned[number];
}

int syscall_number(const char *name)
{
	return name_index(name, names, ARRAY_SIZE(names));
}

/* A condition variable or a semaphore waits on 0 or a count; a robust mutex on its owner's id. */
bool syscall_takes_lock(int number, const u64 *args)
{
	int command = args[1] & FUTEX_CMD_MASK;
	u32 value = args[2];

	if (number != __NR_futex)
		return false;
	if (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET)
		return value == CONTENDED || (value ^ FUTEX_WAITERS) - 1 < MOST_TIDS;
	return command == FUTEX_LOCK_PI || command == LOCK_PI2;
}
