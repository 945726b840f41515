// SPDX-License-Identifier: GPL-2.0-only
/* An application that is held up in each of several ways in turn, and logs its own spikes. */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stage.h"

#define MAX_KINDS 16

struct spike {
	u64 from, to;
};

static struct {
	sem_t asked[MAX_KINDS], batch;
	atomic_bool begun, done;
} * shared;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int app_pid, output[2], log_fd;
static char *buffer;

static u64 now(void)
{
	return clock_ns(CLOCK_REALTIME);
}

static size_t buffer_size(void)
{
	return (size_t)settings.burst * PAGE;
}

static void *map(size_t size, int flags)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static void begin_and_sleep(void)
{
	shared->begun = true;
	sleep_until(clock_ns(CLOCK_MONOTONIC) + settings.busy);
}

/* What the others do. Each sets "begun" once the application would be held up. */

static void hold_mutex(void)
{
	pthread_mutex_lock(&mutex);
	shared->begun = true;
	busy_for(settings.busy);
	pthread_mutex_unlock(&mutex);
}

static void hold_mutex_behind_batch(void)
{
	pthread_mutex_lock(&mutex);
	sem_post(&shared->batch);
	pthread_mutex_unlock(&mutex);
}

static void run_batch(void)
{
	shared->begun = true;
	busy_for(settings.busy);
}

static int lock_file(int how)
{
	static int fd;

	fd = fd ?: must_open(settings.spikes, O_RDONLY);
	return must(flock(fd, how), "flock");
}

static void hold_file_lock(void)
{
	lock_file(LOCK_EX);
	begin_and_sleep();
	lock_file(LOCK_UN);
}

static void read_late(void)
{
	begin_and_sleep();
	for (int i = 0; i < 2; i++)
		must(read(output[0], buffer, PAGE), "read");
}

static void stop_app(void)
{
	must(kill(app_pid, SIGSTOP), "kill");
	begin_and_sleep();
	must(kill(app_pid, SIGCONT), "kill");
}

static void debug_app(void)
{
	must(ptrace(PTRACE_SEIZE, app_pid, 0, 0), "ptrace");
	must(ptrace(PTRACE_INTERRUPT, app_pid, 0, 0), "ptrace");
	waitpid(app_pid, NULL, __WALL);
	begin_and_sleep();
	must(ptrace(PTRACE_DETACH, app_pid, 0, 0), "ptrace");
}

static void freeze_app(void)
{
	int fd = must_open(settings.map, O_WRONLY);

	must(write(fd, "1", 1), settings.map);
	begin_and_sleep();
	must(write(fd, "0", 1), settings.map);
	close(fd);
}

/* What the application does. */

static void take_mutex(void)
{
	pthread_mutex_lock(&mutex);
	pthread_mutex_unlock(&mutex);
}

static void take_file_lock(void)
{
	lock_file(LOCK_EX);
	lock_file(LOCK_UN);
}

static void overfill_pipe(void)
{
	for (int i = 0; i < 2; i++)
		must(write(output[1], buffer, PAGE), "write");
}

static void read_zeroes(void)
{
	static int fd;

	fd = fd ?: must_open("/dev/zero", O_RDONLY);
	must(read(fd, buffer, buffer_size()), "read");
}

static void read_disk(void)
{
	static int fd;

	fd = fd ?: must_open(settings.device, O_RDONLY | O_DIRECT);
	must(pread(fd, buffer, PAGE, 0), "pread");
}

static void touch_pages(void)
{
	static volatile char *next;

	if (!next) {
		next = map(BIT(34), MAP_PRIVATE | MAP_NORESERVE);
		madvise((void *)next, BIT(34), MADV_NOHUGEPAGE);
	}
	for (size_t i = 0; i < buffer_size() / 8; i += PAGE, next += PAGE)
		*next = 1;
}

static void compute(void)
{
	busy_for(settings.busy);
}

static const struct kind {
	const char *name;
	step_fn *app;	   /* NULL if it only spins */
	const char *other; /* a thread if it is "logger", else a process */
	step_fn *meddle;
	bool on_apps_cpu;
} kinds[] = {
	{ "mutex", take_mutex, "logger", hold_mutex, false },
	{ "inversion", take_mutex, "logger", hold_mutex_behind_batch, false },
	{ "flock", take_file_lock, "archiver", hold_file_lock, false },
	{ "pipe", overfill_pipe, "shipper", read_late, false },
	{ "stop", NULL, "limiter", stop_app, false },
	{ "ptrace", NULL, "sampler", debug_app, false },
	{ "freeze", NULL, "pauser", freeze_app, false },
	{ "preempt", NULL, "intruder", run_batch, true },
	{ "syscall", .app = read_zeroes },
	{ "disk", .app = read_disk },
	{ "faults", .app = touch_pages },
	{ "compute", .app = compute },
};

static void *serve(void *context)
{
	const struct kind *kind = context;

	prctl(PR_SET_NAME, kind->other);
	pin(0, kind->on_apps_cpu ? &settings.cpus : &settings.sibling_cpus);
	while (!sem_wait(&shared->asked[kind - kinds]) && !stopping) {
		kind->meddle();
		shared->done = true;
	}
	return NULL;
}

static bool fork_other(void)
{
	if (must(fork(), "fork"))
		return false;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	return true;
}

static void start_batchjob(void)
{
	if (!fork_other())
		return;
	prctl(PR_SET_NAME, "batchjob");
	pin(0, &settings.sibling_cpus);
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 10 }), "SCHED_FIFO");
	while (!sem_wait(&shared->batch))
		run_batch();
	_exit(0);
}

static void start_other(const struct kind *kind)
{
	pthread_t thread;

	sem_init(&shared->asked[kind - kinds], true, 0);
	if (kind->meddle == hold_mutex_behind_batch)
		start_batchjob();
	if (streq(kind->other, "logger")) {
		pthread_create(&thread, NULL, serve, (void *)kind);
	} else if (fork_other()) {
		serve((void *)kind);
		_exit(0);
	}
}

static struct spike longest_gap_until_done(u64 last)
{
	struct spike longest = { 0 };
	bool done;

	do {
		u64 reading;

		done = shared->done;
		reading = now();
		if (reading - last > longest.to - longest.from)
			longest = (struct spike){ last, reading };
		last = reading;
	} while (!done && !stopping);
	return longest;
}

static struct spike be_held_up(const struct kind *kind)
{
	struct spike spike = { .from = now() };

	shared->begun = shared->done = !kind->other;
	if (kind->other)
		sem_post(&shared->asked[kind - kinds]);
	if (!kind->app)
		return longest_gap_until_done(spike.from);
	while (!shared->begun && !stopping)
		;
	spike.from = now();
	kind->app();
	spike.to = now();
	longest_gap_until_done(spike.to);
	return spike;
}

/* The time is the spike's end, as most logs have it. */
static void log_spike(const struct kind *kind, struct spike spike)
{
	time_t seconds = spike.to / NS_PER_SEC;
	char date[32];

	strftime(date, sizeof(date), "%FT%T", gmtime(&seconds));
	if (spike.to - spike.from >= settings.deadline && !stopping)
		dprintf(log_fd, "%s.%06lluZ WARN order late by %llu us staged=%s\n", date,
			spike.to % NS_PER_SEC / NS_PER_US, (spike.to - spike.from) / NS_PER_US,
			kind->name);
}

void role_app(void)
{
	const struct kind *chosen[MAX_KINDS];
	size_t count = 0;

	if (!settings.value || !settings.spikes)
		errx(2, "app needs --value KIND|... and --spikes FILE");
	app_pid = getpid();
	shared = map(sizeof(*shared), MAP_SHARED);
	sem_init(&shared->batch, true, 0);
	log_fd = must(open(settings.spikes, O_WRONLY | O_CREAT | O_APPEND, 0644), settings.spikes);
	must(pipe(output), "pipe");
	must(fcntl(output[1], F_SETPIPE_SZ, PAGE), "F_SETPIPE_SZ");
	buffer = map(buffer_size(), MAP_PRIVATE);
	array_for_each(kind, kinds) {
		if (!contains(settings.value, kind->name))
			continue;
		chosen[count++] = kind;
		if (kind->other)
			start_other(kind);
	}
	if (!count)
		errx(2, "there is no kind in '%s'", settings.value);
	read_zeroes();
	take_place();
	for (size_t turn = 0; !stopping; turn++) {
		busy_for(settings.period);
		log_spike(chosen[turn % count], be_held_up(chosen[turn % count]));
	}
}
