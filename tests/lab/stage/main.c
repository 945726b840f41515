// SPDX-License-Identifier: GPL-2.0-only
/* Plays one role, victim or culprit, in a lab guest. ../README.md lists the roles. */
#include <err.h>
#include <getopt.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/time.h>

#include "stage.h"

struct settings settings = {
	.ready_fd = -1,
	.rate = 100,
	.burst = 64,
	.period = 100 * NS_PER_MS,
	.deadline = 20 * NS_PER_MS,
	.device = "/dev/sda",
	.sibling_name = "sibling",
};

static const struct role {
	const char *name;
	void (*play)(void);
} roles[] = {
	{ "spin", role_spin },
	{ "duty", role_duty },
	{ "sleeper", role_sleeper },
	{ "mover", role_mover },
	{ "act", role_act },
	{ "app", role_app },
	{ "udp", role_udp },
	{ "pty", role_pty },
	{ "serial", role_serial },
	{ "disk", role_disk },
	{ "stat-refresh", role_stat_refresh },
	{ "lru-drain", role_lru_drain },
	{ "perf-sample", role_perf_sample },
	{ "perf-tick", role_perf_tick },
	{ "nmi", role_nmi },
	{ "copy-log", copy_log },
};

static const struct option options[] = {
	{ "name", required_argument, NULL, 'n' },
	{ "cpu", required_argument, NULL, 'c' },
	{ "fifo", required_argument, NULL, 'F' },
	{ "rr", required_argument, NULL, 'R' },
	{ "dl", required_argument, NULL, 'L' },
	{ "nice", required_argument, NULL, 'N' },
	{ "for", required_argument, NULL, 'f' },
	{ "ready", required_argument, NULL, 'y' },
	{ "log", required_argument, NULL, 'l' },
	{ "spikes", required_argument, NULL, 'S' },
	{ "rate", required_argument, NULL, 'r' },
	{ "burst", required_argument, NULL, 'B' },
	{ "busy", required_argument, NULL, 'b' },
	{ "period", required_argument, NULL, 'P' },
	{ "deadline", required_argument, NULL, 'D' },
	{ "target", required_argument, NULL, 't' },
	{ "pid", required_argument, NULL, 'p' },
	{ "device", required_argument, NULL, 'd' },
	{ "do", required_argument, NULL, 'o' },
	{ "value", required_argument, NULL, 'v' },
	{ "map", required_argument, NULL, 'M' },
	{ "fault", no_argument, NULL, 'u' },
	{ "yield", no_argument, NULL, 'Y' },
	{ "cpu-timer", no_argument, NULL, 'T' },
	{ "sibling", required_argument, NULL, 's' },
	{ "sibling-name", required_argument, NULL, 'm' },
	{ "sibling-cpu", required_argument, NULL, 'C' },
	{},
};

static int number(const char *text)
{
	char *end;
	long value = strtol(text, &end, 10);

	if (end == text || *end)
		errx(2, "'%s' is not a number", text);
	return value;
}

static u64 duration(const char *text)
{
	struct error error;
	u64 ns;

	if (parse_duration(text, &ns, &error))
		errx(2, "%s", error.text);
	return ns;
}

static void parse_cpus(struct cpuset *cpus, const char *text)
{
	struct error error;

	if (cpuset_parse_list(cpus, text, NO_CPU, &error))
		errx(2, "%s", error.text);
}

static void set_option(int key, const char *value)
{
	switch (key) {
	case 'n':
		settings.name = value;
		break;
	case 'c':
		parse_cpus(&settings.cpus, value);
		break;
	case 'F':
	case 'R':
		settings.policy = key == 'F' ? SCHED_FIFO : SCHED_RR;
		settings.priority = number(value);
		break;
	case 'L':
		settings.policy = SCHED_DEADLINE;
		settings.runtime = duration(value);
		break;
	case 'N':
		settings.nice = number(value);
		break;
	case 'f':
		settings.lifetime = duration(value);
		break;
	case 'y':
		settings.ready_fd = number(value);
		break;
	case 'l':
		settings.log = value;
		break;
	case 'S':
		settings.spikes = value;
		break;
	case 'r':
		settings.rate = number(value);
		break;
	case 'B':
		settings.burst = number(value);
		break;
	case 'b':
		settings.busy = duration(value);
		break;
	case 'P':
		settings.period = duration(value);
		break;
	case 'D':
		settings.deadline = duration(value);
		break;
	case 't':
		parse_cpus(&settings.target_cpus, value);
		break;
	case 'p':
		settings.pid = number(value);
		break;
	case 'd':
		settings.device = value;
		break;
	case 'o':
		settings.step = value;
		break;
	case 'v':
		settings.value = value;
		break;
	case 'M':
		settings.map = value;
		break;
	case 'u':
		settings.fault = true;
		break;
	case 'Y':
		settings.yield = true;
		break;
	case 'T':
		settings.cpu_timer = true;
		break;
	case 's':
		settings.sibling = value;
		break;
	case 'm':
		settings.sibling_name = value;
		break;
	case 'C':
		parse_cpus(&settings.sibling_cpus, value);
		break;
	default:
		exit(2);
	}
}

static void stop(int signal __unused)
{
	stopping = true;
}

/* The alarm is set before the role moves, so that its timer stays off the role's CPU. */
static void arrange_to_stop(void)
{
	struct sigaction action = { .sa_handler = stop };
	struct itimerval end = {
		.it_value.tv_sec = settings.lifetime / NS_PER_SEC,
		.it_value.tv_usec = settings.lifetime % NS_PER_SEC / NS_PER_US,
	};

	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGALRM, &action, NULL);
	must(setitimer(ITIMER_REAL, &end, NULL), "setitimer");
}

int main(int argc, char **argv)
{
	int key;

	while ((key = getopt_long(argc, argv, "", options, NULL)) != -1)
		set_option(key, optarg);
	if (optind != argc - 1)
		errx(2, "usage: stage ROLE [OPTION...]");

	array_for_each(role, roles) {
		if (strcmp(role->name, argv[optind]) != 0)
			continue;
		prctl(PR_SET_NAME, settings.name ?: role->name);
		arrange_to_stop();
		role->play();
		print_totals();
		return 0;
	}
	errx(2, "there is no role '%s'", argv[optind]);
}
