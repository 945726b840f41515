// SPDX-License-Identifier: GPL-2.0-only
/*
 * --load. A keeper process stands between corenoise and the load, and ends the load when its
 * gate closes, which happens even if corenoise is killed. As the keeper adopts orphans, it also
 * ends those that left the process group, as fio's jobs do.
 */
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <corenoise/base/duration.h>

#include "child.h"
#include "signals.h"

static int spawn(const char *shell_command)
{
	int pid = fork();

	/* Both do it, since either may run first. */
	if (pid >= 0)
		setpgid(pid, 0);
	if (pid)
		return pid;
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	execl("/bin/sh", "sh", "-c", shell_command, NULL);
	_exit(127);
}

/* Returns whether any descendant is left. */
static bool reap(int shell, int *status)
{
	int pid, wait_status;

	while ((pid = waitpid(-1, &wait_status, WNOHANG)) > 0)
		if (pid == shell)
			*status = shell_status(wait_status);
	return !pid;
}

static void signal_descendants(int number)
{
	int_vec family = { 0 };

	list_family(getpid(), &family);
	for (size_t i = 1; i < family.len; i++)
		kill(family.items[i], number);
	vec_free(&family);
}

static void end_descendants(int shell)
{
	int ignored;

	for (int ms = 0; ms < 2 * GRACE_MS && reap(shell, &ignored); ms += 10) {
		int number = ms < GRACE_MS ? SIGTERM : SIGKILL;

		if (!ms || number == SIGKILL) {
			kill(-shell, number);
			signal_descendants(number);
		}
		nap(10 * NS_PER_MS);
	}
}

static void keep(int gate, const char *shell_command)
{
	int shell, status = STILL_RUNNING;
	sigset_t all;

	setpgid(0, 0);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	shell = spawn(shell_command);
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	signal(SIGCHLD, SIG_DFL);
	if (shell < 0)
		status = 126;
	while (!poll(&(struct pollfd){ .fd = gate, .events = POLLIN }, 1, 10000))
		reap(shell, &status);
	/* A shell that has put its work in the background has not finished. */
	if (reap(shell, &status) && !status)
		status = STILL_RUNNING;
	if (shell > 0)
		end_descendants(shell);
	send(gate, &status, sizeof(status), MSG_NOSIGNAL);
}

int load_hold(struct child *load, const char *shell_command, struct error *err)
{
	int pid = child_fork_held(load, "load-keeper", err);

	if (pid)
		return pid < 0 ? -1 : 0;
	keep(load->gate, shell_command);
	_exit(0);
}

int load_end(struct child *load)
{
	int status = STILL_RUNNING;

	if (!load->pid)
		return status;
	shutdown(load->gate, SHUT_WR);
	for (int waits = 0; waits < 3 && !child_await(load); waits++)
		;
	recv(load->gate, &status, sizeof(status), MSG_DONTWAIT);
	child_reap(load);
	return status;
}
