// SPDX-License-Identifier: GPL-2.0-only
/* What libraries and devices know of the live machine, put as files for a capture to hold. */
#include <fcntl.h>
#include <unistd.h>

#include "machine/read.h"
#include "source.h"

#ifdef HAVE_LIBCPUPOWER
#include <cpufreq.h>
#include <cpuidle.h>

static char *read_governor(int cpu)
{
	struct cpufreq_policy *policy = cpufreq_get_policy(cpu);
	char *content;

	if (!policy)
		return NULL;
	content = xasprintf("%s\n", policy->governor);
	cpufreq_put_policy(policy);
	return content;
}

static char *read_idle_state(int cpu, int state, const char *file)
{
	char *name, *content;
	int disabled;

	if (streq(file, "/latency"))
		return xasprintf("%lu\n", cpuidle_state_latency(cpu, state));
	if (streq(file, "/disable")) {
		disabled = cpuidle_is_state_disabled(cpu, state);
		return disabled < 0 ? NULL : xasprintf("%d\n", disabled);
	}
	name = streq(file, "/name") ? cpuidle_state_name(cpu, state) : NULL;
	content = name ? xasprintf("%s\n", name) : NULL;
	free(name);
	return content;
}

/* Moves past a prefix and the number that follows it. */
static bool take_numbered(const char **at, const char *prefix, int *number)
{
	const char *digits;
	char *end;

	if (!starts_with(*at, prefix))
		return false;
	digits = *at + strlen(prefix);
	*number = strtol(digits, &end, 10);
	*at = end;
	return end != digits;
}

static bool cpupower_read(const char *path, char **content)
{
	int cpu, state;

	if (!take_numbered(&path, CPU_DIR "/cpu", &cpu))
		return false;
	if (streq(path, "/cpufreq/scaling_governor"))
		*content = read_governor(cpu);
	/* The library gives 0 for a count that it cannot read, which would mean "never". */
	else if (take_numbered(&path, "/cpuidle/state", &state) && !streq(path, "/usage"))
		*content = read_idle_state(cpu, state, path);
	else
		return false;
	return true;
}
#else
/* The files are then read like any others. */
static bool cpupower_read(const char *path __unused, char **content __unused)
{
	return false;
}
#endif

/* The strictest request of all. Opening it adds one that asks for nothing, so no CPU is woken. */
static char *read_latency_limit(void)
{
	int fd = open(CPU_LATENCY_LIMIT, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char *content = NULL;
	int32_t limit_us;

	if (fd < 0)
		return NULL;
	if (read(fd, &limit_us, sizeof(limit_us)) == sizeof(limit_us))
		content = xasprintf("%d\n", limit_us);
	close(fd);
	return content;
}

bool library_read(const char *path, char **content)
{
	if (streq(path, USER_HZ_PATH)) {
		*content = xasprintf("%ld\n", sysconf(_SC_CLK_TCK));
		return true;
	}
	if (streq(path, CPU_LATENCY_LIMIT)) {
		*content = read_latency_limit();
		return true;
	}
	return cpupower_read(path, content);
}
