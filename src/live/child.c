// SPDX-License-Identifier: GPL-2.0-only
/*
 * COMMAND and the load. Each is forked early and waits on a control socket, so that it inherits
 * nothing of the tracing, and so that corenoise forks nothing in the window.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run.h"

#define MAX_FAMILY 4096
/* How long a child has to heed SIGTERM. */
#define GRACE_MS 2000

/* Named from birth, so that no look at the machine takes it for corenoise. */
static int fork_as(const char *name)
{
	char own[COMM_LEN] = "";
	int pid;

	prctl(PR_GET_NAME, own);
	prctl(PR_SET_NAME, name);
	pid = fork();
	if (pid)
		prctl(PR_SET_NAME, own);
	return pid;
}

/* As fork(), but in the child it returns only once released, with its output on standard error. */
static int child_fork_held(struct child *child, const char *name, struct error *err)
{
	int ends[2], pid;
	char go;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail_to_measure(err, "cannot start a child: %s", strerror(errno));
	pid = fork_as(name);
	if (pid < 0) {
		error_set(err, true, "cannot start a child: %s", strerror(errno));
		close(ends[0]);
		close(ends[1]);
		return -1;
	}
	close(ends[!pid]);
	*child = (struct child){ pid, ends[!!pid] };
	if (pid)
		return pid;
	signals_restore();
	if (read(child->control, &go, 1) != 1)
		_exit(0);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	return 0;
}

void child_release(const struct child *child)
{
	if (child->pid)
		send(child->control, "", 1, MSG_NOSIGNAL);
}

bool child_has_exited(const struct child *child)
{
	siginfo_t info = { 0 };

	return child->pid &&
	       (waitid(P_PID, child->pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid);
}

/* Waits at most GRACE_MS, and leaves a zombie, whose counters can still be read. */
static bool child_await(const struct child *child)
{
	for (int ms = 0; ms < GRACE_MS && !child_has_exited(child); ms += 10)
		sleep_interruptible(10 * NS_PER_MS);
	return child_has_exited(child);
}

static int shell_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

/* It does not wait: even a killed task cannot exit while a real-time task holds its core. */
static int child_reap(struct child *child)
{
	int status = 0;

	waitpid(child->pid, &status, WNOHANG);
	close(child->control);
	*child = (struct child){ 0 };
	return shell_status(status);
}

static void list_children(int pid, int_vec *children)
{
	struct root *root = root_live();
	string_vec tids __autofree = { 0 };

	root_list(root, label_printf("/proc/%d/task", pid).text, &tids);
	vec_for_each(tid, &tids) {
		const char *list =
			root_read(root, label_printf("/proc/%d/task/%s/children", pid, *tid).text);
		char *end;

		for (int child; list && (child = strtol(list, &end, 10)) > 0; list = end)
			*vec_push(children) = child;
	}
	root_free(root);
}

void list_family(int pid, int_vec *family)
{
	*vec_push(family) = pid;
	for (size_t i = 0; i < family->len && i < MAX_FAMILY; i++)
		list_children(family->items[i], family);
}

int command_hold(struct child *command, const struct live_config *config, struct error *err)
{
	char **argv = config->command;
	int pid = child_fork_held(command, basename(argv[0]), err), cause;

	if (pid)
		return pid < 0 ? -1 : 0;
	execvp(argv[0], argv);
	cause = errno;
	error_set(err, false, "cannot run %s: %s", argv[0], strerror(cause));
	live_warn(config, err->text);
	_exit(cause == ENOENT ? 127 : 126);
}

static void signal_family(int pid, int number)
{
	int_vec family __autofree = { 0 };

	list_family(pid, &family);
	vec_for_each(member, &family)
		kill(*member, number);
}

int command_end(struct child *command)
{
	if (!command->pid)
		return STILL_RUNNING;
	if (child_has_exited(command))
		return child_reap(command);
	signal_family(command->pid, SIGTERM);
	if (!child_await(command)) {
		signal_family(command->pid, SIGKILL);
		child_await(command);
	}
	child_reap(command);
	return STILL_RUNNING;
}

static int spawn_shell(const char *shell_command)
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
static bool reap_descendants(int shell, int *status)
{
	int pid, wait_status;

	while ((pid = waitpid(-1, &wait_status, WNOHANG)) > 0)
		if (pid == shell)
			*status = shell_status(wait_status);
	return !pid;
}

static void signal_descendants(int number)
{
	int_vec family __autofree = { 0 };

	list_family(getpid(), &family);
	for (size_t i = 1; i < family.len; i++)
		kill(family.items[i], number);
}

static void end_descendants(int shell)
{
	int ignored;

	for (int ms = 0; ms < 2 * GRACE_MS && reap_descendants(shell, &ignored); ms += 10) {
		int number = ms < GRACE_MS ? SIGTERM : SIGKILL;

		if (!ms || number == SIGKILL) {
			kill(-shell, number);
			signal_descendants(number);
		}
		sleep_interruptible(10 * NS_PER_MS);
	}
}

/*
 * A keeper process stands between corenoise and the load, and ends the load when its socket
 * closes, which happens even if corenoise is killed. As a subreaper, it also ends those that
 * left the process group, as fio's jobs do.
 */
static void run_keeper(int control, const char *shell_command)
{
	int shell, status = STILL_RUNNING;
	sigset_t all;

	setpgid(0, 0);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	shell = spawn_shell(shell_command);
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	signal(SIGCHLD, SIG_DFL);
	if (shell < 0)
		status = 126;
	while (!poll(&(struct pollfd){ .fd = control, .events = POLLIN }, 1, 10000))
		reap_descendants(shell, &status);
	/* A shell that has put its work in the background has not finished. */
	if (reap_descendants(shell, &status) && !status)
		status = STILL_RUNNING;
	if (shell > 0)
		end_descendants(shell);
	send(control, &status, sizeof(status), MSG_NOSIGNAL);
}

int load_hold(struct child *load, const char *shell_command, struct error *err)
{
	int pid = child_fork_held(load, "load-keeper", err);

	if (pid)
		return pid < 0 ? -1 : 0;
	run_keeper(load->control, shell_command);
	_exit(0);
}

int load_end(struct child *load)
{
	int status = STILL_RUNNING;

	if (!load->pid)
		return status;
	shutdown(load->control, SHUT_WR);
	for (int waits = 0; waits < 3 && !child_await(load); waits++)
		;
	recv(load->control, &status, sizeof(status), MSG_DONTWAIT);
	child_reap(load);
	return status;
}
