// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include <corenoise/trace/tracing.h>

#include "host.h"

/* timeout(1) and sudo deliver one signal twice, which must not count as a second request. */
#define DUPLICATE_SIGNAL_NS (100 * NS_PER_MS)

static const int stopping[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE };
static const int fatal[] = { SIGQUIT, SIGABRT, SIGSEGV, SIGBUS,	 SIGFPE,
			     SIGILL,  SIGXCPU, SIGALRM, SIGUSR2, SIGSYS };

static struct sigaction inherited[NSIG];
static sigset_t caught, inherited_mask;
static volatile sig_atomic_t stop;
static _Atomic u64 stop_at, mark_at;

static void die_of(int number)
{
	sigset_t only;

	signal(number, SIG_DFL);
	sigemptyset(&only);
	sigaddset(&only, number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	raise(number);
	/* The first process of a PID namespace is immune to its own signals. */
	_exit(128 + number);
}

static void on_fatal(int number)
{
	tracing_undo_from_signal();
	die_of(number);
}

static void on_stop(int number)
{
	u64 now = clock_ns(CLOCK_MONOTONIC);

	if (!stop) {
		stop = number;
		stop_at = now;
	} else if ((number == SIGINT || number == SIGTERM) && now - stop_at > DUPLICATE_SIGNAL_NS) {
		on_fatal(number);
	}
}

static void on_mark(int number __unused)
{
	if (!mark_at)
		mark_at = clock_ns(CLOCK_MONOTONIC);
}

static void on_child(int number __unused)
{
}

void live_raise_stop_signal(void)
{
	if (!stop)
		return;
	fflush(NULL);
	die_of(stop);
}

static void handle(int number, void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART };

	sigaction(number, NULL, &inherited[number]);
	/* Under nohup, a hangup is to be survived. */
	if (number == SIGHUP && inherited[number].sa_handler == SIG_IGN)
		return;
	sigfillset(&action.sa_mask);
	sigaction(number, &action, NULL);
	sigaddset(&caught, number);
}

void signals_catch(void)
{
	if (sigismember(&caught, SIGINT))
		return;
	array_for_each(number, stopping)
		handle(*number, on_stop);
	array_for_each(number, fatal)
		handle(*number, on_fatal);
	handle(SIGUSR1, on_mark);
	handle(SIGCHLD, on_child);
	sigprocmask(SIG_UNBLOCK, &caught, &inherited_mask);
}

void signals_restore(void)
{
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&caught, number) > 0)
			sigaction(number, &inherited[number], NULL);
	signal(SIGXFSZ, SIG_DFL);
	sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
}

int signals_stop(void)
{
	return stop;
}

u64 signals_take_mark(void)
{
	u64 at = mark_at;

	if (at)
		mark_at = 0;
	return at;
}

void sleep_interruptible(u64 ns)
{
	nanosleep(&(struct timespec){ ns / NS_PER_SEC, ns % NS_PER_SEC }, NULL);
}
