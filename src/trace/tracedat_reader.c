// SPDX-License-Identifier: GPL-2.0-only
/* The reading process: its limits, and its end of the hand-over. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <corenoise/base/table.h>

#include "tracedat_reader.h"

/* Of CPU time, for the headers and for each batch. */
#define STALL_SECONDS 5
#define MAX_HEAP_BYTES (1ULL << 30)
#define BATCHES_BETWEEN_TRIMS 64

struct handover {
	struct dat_shared *shared;
	int socket;
	const void *marker; /* a mapping of the file */
	u64 sent;
	u32 len;
	struct table numbers; /* of names */
};

static void restart_watchdog(void)
{
	setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = STALL_SECONDS }, NULL);
}

/*
 * libtracecmd maps each CPU's data whole, and what it has read would stay resident. Its mappings
 * are those of the same file as the marker; fstat() names another device on btrfs and overlayfs.
 */
static void trim_mappings(const void *marker)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[256], device[16], wanted_device[16] = "";
	unsigned long from, to, inode, wanted_inode = 0;

	for (int pass = 0; maps && pass < 2; pass++) {
		rewind(maps);
		while (fgets(line, sizeof(line), maps)) {
			if (sscanf(line, "%lx-%lx r--p %*x %15s %lu", &from, &to, device, &inode) !=
			    4)
				continue;
			if ((uintptr_t)marker - from < to - from) {
				copy_text(wanted_device, sizeof(wanted_device), device);
				wanted_inode = inode;
			}
			if (pass && inode == wanted_inode && streq(device, wanted_device))
				madvise((void *)from, to - from, MADV_DONTNEED);
		}
	}
	if (maps)
		fclose(maps);
}

static void send_batch(struct handover *handover)
{
	char room;

	if (write(handover->socket, &handover->len, sizeof(handover->len)) < 0)
		_exit(1);
	handover->len = 0;
	if (++handover->sent >= NR_BATCHES && read(handover->socket, &room, 1) != 1)
		_exit(1);
	if (handover->sent % BATCHES_BETWEEN_TRIMS == 0)
		trim_mappings(handover->marker);
	restart_watchdog();
}

static const char *number_of(struct handover *handover, const char *name)
{
	const char *known = name ? table_get(&handover->numbers, (uintptr_t)name) : NULL;
	uintptr_t number = handover->numbers.len + 1;

	if (likely(known) || !name || number >= MAX_SHARED_NAMES)
		return known;
	copy_text(handover->shared->names[number], NAME_MAX_LEN + 1, name);
	table_put(&handover->numbers, (uintptr_t)name, (void *)number);
	return (const char *)number;
}

static void hand_over(void *context, const struct event *event)
{
	struct handover *handover = context;
	struct event *slot = &handover->shared->batches[handover->sent % NR_BATCHES][handover->len];
	const char **places[2];

	*slot = *event;
	for (int i = names_in(slot, places); i--;)
		*places[i] = number_of(handover, *places[i]);
	if (++handover->len == BATCH_EVENTS)
		send_batch(handover);
}

void dat_reader_process(int file, int socket, struct dat_shared *shared)
{
	struct handover handover = { .shared = shared, .socket = socket };
	struct event_sink sink = { hand_over, &handover };
	int chatter = memfd_create("libtracecmd", 0);

	if (dup2(chatter, STDOUT_FILENO) < 0 || dup2(chatter, STDERR_FILENO) < 0)
		_exit(1);
	handover.marker = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, file, 0);
#ifndef __SANITIZE_ADDRESS__
	setrlimit(RLIMIT_DATA, &(struct rlimit){ MAX_HEAP_BYTES, MAX_HEAP_BYTES });
#endif
	restart_watchdog();
	if (dat_read_records(file, &sink, &shared->failure))
		_exit(1);
	if (handover.len)
		send_batch(&handover);
	send_batch(&handover);
	_exit(0);
}
