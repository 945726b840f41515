// SPDX-License-Identifier: GPL-2.0-only
/* The defaults for the watched cores and their victims. */
#include <corenoise/analysis/kernel_names.h>
#include <corenoise/analysis/measurement.h>
#include <corenoise/base/names.h>
#include <corenoise/machine/units.h>

#include "prescan.h"

/* Groups of named victims count down from here, clear of those that are process ids. */
#define NAME_GROUP(index) (-1 - (int)(index))
#define CGROUP_GROUP(index) (-1000000 - (int)(index))
/* A launcher wakes a few times as it starts, and then at most to poll, as tini does each second. */
#define LAUNCHER_START_WAKEUPS 100
#define LAUNCHER_PERIOD_NS (100 * NS_PER_MS)

/* A thread that could be a victim, from /proc or from a prescan. */
struct thread_candidate {
	struct who who;
	bool user;
	int cpu;		       /* where it is pinned or stays, or NO_CPU */
	int priority;		       /* real-time, or 0 */
	bool launcher;		       /* it only waits for a descendant on its core */
	u64 birth;		       /* the less, the older */
	const struct cpuset *affinity; /* NULL if unknown; then the trace says where it ran */
	const struct seen_task *seen;
	const struct thread *in_proc; /* it, or else its process; or NULL */
};

typedef VEC(struct thread_candidate) candidate_vec;

/* It did not want a CPU between two snapshots. */
static bool is_dormant(const struct machine *machine, const struct thread *thread)
{
	return machine->basis == BASIS_DELTA && thread->state != 'R' && !thread->cpu_ns &&
	       !thread->voluntary_switches && !thread->forced_switches;
}

static struct thread_candidate from_thread(const struct thread *thread)
{
	return (struct thread_candidate){
		.who = { intern_comm(thread->comm), thread->tid, thread->pid },
		.user = !thread->kernel && thread->state != 'Z',
		.cpu = cpuset_count(&thread->affinity) == 1 ? cpuset_first(&thread->affinity)
							    : NO_CPU,
		.priority = thread->policy == POLICY_DEADLINE	 ? FIRST_NORMAL_PRIO
			    : policy_is_realtime(thread->policy) ? thread->rt_priority
								 : 0,
		.birth = thread->start_ticks,
		.affinity = &thread->affinity,
		.in_proc = thread,
	};
}

static struct thread_candidate from_seen_task(const struct seen_task *seen,
					      const struct machine *machine)
{
	const struct thread *thread = machine_thread(machine, seen->task.tid);
	/* A sosreport has only the first thread of each process. */
	const struct thread *process = thread ? NULL : machine_thread(machine, seen->pid);
	const char *comm = seen->task.comm;

	if (thread && !streq(thread->comm, comm))
		thread = NULL;
	return (struct thread_candidate){
		.who = { *comm ? intern_comm(comm) : NULL, seen->task.tid,
			 thread ? thread->pid : seen->pid },
		.user = name_is(comm, COMM_SAMPLER) ||
			(thread ? !thread->kernel : !comm_is_kernel(comm)),
		.cpu = seen->moved || (thread && cpuset_count(&thread->affinity) > 1) ? NO_CPU
										      : seen->cpu,
		.priority = name_is(comm, COMM_SAMPLER) || seen->marks
				    ? 2 * FIRST_NORMAL_PRIO
				    : MAX(FIRST_NORMAL_PRIO - 1 - seen->prio, 0),
		/* A trace gives no ages, only who was there first. */
		.birth = thread ? thread->start_ticks : BIT(62) + seen->arrival,
		.seen = seen,
		.in_proc = thread ?: process,
	};
}

static int best_victim_first(const void *left, const void *right)
{
	const struct thread_candidate *a = left, *b = right;
	int order = COMPARE(b->priority, a->priority) ?: COMPARE(a->launcher, b->launcher);

	return order ?: COMPARE(a->birth, b->birth) ?: COMPARE(a->who.tid, b->who.tid);
}

static bool seldom_wakes(const struct machine *machine, const struct thread *thread)
{
	u64 ns = machine->basis == BASIS_DELTA ? machine->interval_ns : thread->age_ns;

	return thread->state != 'R' &&
	       (ns == UNMEASURED || thread->voluntary_switches == UNMEASURED ||
		thread->voluntary_switches <= LAUNCHER_START_WAKEUPS + ns / LAUNCHER_PERIOD_NS);
}

static u64 process_on_cpu(int pid, int cpu)
{
	return (u64)pid << 32 | (u32)cpu;
}

/* A shell or a container's init is older than what it starts, and is pinned with it. */
static void mark_launchers(candidate_vec *list, const struct machine *machine)
{
	struct table ancestors __cleanup(table_free) = { 0 };

	vec_for_each(candidate, list) {
		const struct thread *thread = machine_thread(machine, candidate->who.tid);

		if (!candidate->user || candidate->cpu == NO_CPU)
			continue;
		while (thread && thread->parent &&
		       !table_get(&ancestors, process_on_cpu(thread->parent, candidate->cpu))) {
			table_put(&ancestors, process_on_cpu(thread->parent, candidate->cpu), list);
			thread = machine_thread(machine, thread->parent);
		}
	}
	vec_for_each(candidate, list)
		candidate->launcher =
			table_get(&ancestors, process_on_cpu(candidate->who.pid, candidate->cpu)) &&
			seldom_wakes(machine, machine_thread(machine, candidate->who.tid));
}

static void list_candidates(candidate_vec *list, const struct machine *machine,
			    const struct prescan *prescan)
{
	if (prescan) {
		table_for_each(slot, &prescan->tasks)
			*vec_push(list) = from_seen_task(slot->value, machine);
	} else {
		vec_for_each(thread, &machine->threads)
			*vec_push(list) = from_thread(thread);
		mark_launchers(list, machine);
	}
	vec_sort(list, best_victim_first);
}

int focus_group_of_name(const struct focus *focus, const char *comm)
{
	/* The kernel keeps only the start of a long name. */
	vec_for_each(name, &focus->tasks)
		if (comm && !strncmp(*name, comm, COMM_LEN - 1))
			return NAME_GROUP(name - focus->tasks.items);
	return 0;
}

struct victim *focus_victim(const struct focus *focus, int tid)
{
	vec_for_each(victim, &focus->victims)
		if (victim->who.tid == tid)
			return victim;
	return NULL;
}

int focus_program_of(const struct focus *focus, struct who who)
{
	const struct victim *victim = focus->follows_children ? focus_victim(focus, who.tid) : NULL;

	return victim && victim->group <= CGROUP_GROUP(0) ? victim->group : who.pid;
}

struct who focus_victim_on(const struct focus *focus, int cpu)
{
	vec_for_each(victim, &focus->victims)
		if (victim->cpu == cpu)
			return victim->who;
	return (struct who){ 0 };
}

static void add_victim(struct focus *focus, const struct thread_candidate *candidate, int group)
{
	if (!focus_victim(focus, candidate->who.tid))
		*vec_push(&focus->victims) =
			(struct victim){ candidate->who, group, candidate->cpu };
}

static void add_allowed_cpus(struct cpuset *allowed, const struct thread_candidate *candidate,
			     const struct prescan *prescan)
{
	if (candidate->affinity)
		cpuset_or(allowed, candidate->affinity);
	else
		for_each_cpu(cpu, &prescan->cpus)
			if (candidate->seen->cpus & BIT(cpu % 64))
				cpuset_add(allowed, cpu);
}

static int absent_task(const char *name, const candidate_vec *candidates, const char *where,
		       struct error *err)
{
	string_vec names __autofree = { 0 };
	const char *nearest;

	vec_for_each(candidate, candidates)
		if (candidate->user && candidate->who.comm)
			*vec_push(&names) = candidate->who.comm;
	nearest = nearest_name(name, names.items, names.len);
	if (!nearest)
		return fail_to_measure(err, "--task: there is no thread named '%s' %s", name,
				       where);
	return fail_to_measure(err,
			       "--task: there is no thread named '%s' %s; the nearest name is '%s'",
			       name, where, nearest);
}

static int add_cgroup_victims(struct focus *focus, const struct request *request,
			      const struct machine *machine, const candidate_vec *candidates,
			      const struct prescan *prescan, struct cpuset *allowed,
			      struct error *err)
{
	vec_for_each(typed, &request->cgroups) {
		struct cgroup_tree tree;
		bool found = false;

		if (cgroup_find(machine, *typed, &tree, err))
			return error_context(err, "--cgroup");
		vec_for_each(candidate, candidates) {
			/* corenoise may have been started in it, and --load with it. */
			if (!candidate->user || streq(candidate->who.comm, "corenoise") ||
			    !candidate->in_proc || !cgroup_holds(&tree, candidate->in_proc))
				continue;
			add_victim(focus, candidate, CGROUP_GROUP(typed - request->cgroups.items));
			add_allowed_cpus(allowed, candidate, prescan);
			found = true;
		}
		free(tree.path);
		if (!found)
			return fail_to_measure(err, "--cgroup: no thread of '%s' is %s", *typed,
					       prescan ? "in the trace"
						       : "alive, other than corenoise's own");
	}
	return 0;
}

/* "allowed" collects the CPUs that the victims may run on. */
static int add_named_victims(struct focus *focus, const struct request *request,
			     const candidate_vec *candidates, const struct prescan *prescan,
			     struct cpuset *allowed, struct error *err)
{
	const char *where = prescan ? "in the trace" : "on the machine";

	vec_for_each(pid, &request->pids) {
		bool found = false;

		vec_for_each(candidate, candidates) {
			if (candidate->who.pid != *pid && candidate->who.tid != *pid)
				continue;
			add_victim(focus, candidate, candidate->who.pid ?: *pid);
			add_allowed_cpus(allowed, candidate, prescan);
			found = true;
		}
		if (!found)
			return fail_to_measure(err, "--pid: there is no process %d %s", *pid,
					       where);
	}
	vec_for_each(name, &focus->tasks) {
		int group = focus_group_of_name(focus, *name);
		bool found = false;

		vec_for_each(candidate, candidates) {
			if (focus_group_of_name(focus, candidate->who.comm) != group)
				continue;
			add_victim(focus, candidate, group);
			add_allowed_cpus(allowed, candidate, prescan);
			found = true;
		}
		if (!found)
			return absent_task(*name, candidates, where, err);
	}
	return 0;
}

static bool turned_out_victim(const struct victim *pinned, const struct machine *machine,
			      const struct measurement *measurement)
{
	const struct thread *thread = machine_thread(machine, pinned->who.tid);

	if (measurement)
		return measurement_core(measurement, pinned->cpu)->victim.tid == pinned->who.tid;
	return !thread || !is_dormant(machine, thread);
}

/* Each core's best pinned thread, and the others of its process that are pinned there. */
static void choose_among_pinned(struct focus *focus, const struct machine *machine,
				const struct measurement *measurement)
{
	int *group_on __autofree = xcalloc(MAX_CPUS, sizeof(*group_on));

	vec_for_each(pinned, &focus->pinned)
		if (!focus->from_prescan && !group_on[pinned->cpu] &&
		    turned_out_victim(pinned, machine, measurement))
			group_on[pinned->cpu] = pinned->group;
	focus->victims.len = 0;
	vec_for_each(pinned, &focus->pinned) {
		group_on[pinned->cpu] = group_on[pinned->cpu] ?: pinned->group;
		if (group_on[pinned->cpu] == pinned->group)
			*vec_push(&focus->victims) = *pinned;
	}
}

static void add_default_victims(struct focus *focus, const candidate_vec *candidates,
				const struct machine *machine)
{
	focus->pinned.len = 0;
	vec_for_each(candidate, candidates)
		if (candidate->user && cpuset_has(&focus->cpus, candidate->cpu) &&
		    !streq(candidate->who.comm, "corenoise"))
			*vec_push(&focus->pinned) =
				(struct victim){ candidate->who,
						 candidate->who.pid ?: candidate->who.tid,
						 candidate->cpu };
	choose_among_pinned(focus, machine, NULL);
}

void focus_choose_victims(struct focus *focus, const struct machine *machine)
{
	candidate_vec candidates __autofree = { 0 };

	list_candidates(&candidates, machine, NULL);
	add_default_victims(focus, &candidates, machine);
}

void focus_settle(struct focus *focus, const struct machine *machine,
		  const struct measurement *measurement)
{
	if (focus->pinned.len)
		choose_among_pinned(focus, machine, measurement);
	vec_free(&focus->pinned);
}

static int choose_listed_cpus(struct focus *focus, const struct request *request,
			      const struct cpuset *known, const struct machine *machine,
			      struct error *err)
{
	const char *list = request->cpu_list;
	struct cpuset missing;
	int last = MAX(cpuset_last(known), cpuset_last(&machine->online));

	if (cpuset_parse_list(&focus->cpus, list, last, err))
		return error_context(err, "--cpus");
	if (cpuset_empty(&focus->cpus))
		return fail(err, "--cpus: the list is empty; write it like 3 or 2-5,8");
	if (!strcasecmp(list, "all"))
		cpuset_and(&focus->cpus, known);
	missing = cpuset_difference(&focus->cpus, known);
	cpuset_subtract(&missing, &machine->online);
	if (cpuset_empty(&missing))
		return 0;
	if (cpuset_empty(&machine->online))
		error_set(err, request->of_saved_run,
			  "--cpus: the input has nothing on %s; it covers %s",
			  format_cpus(&missing).text, format_cpus(known).text);
	else
		error_set(err, request->of_saved_run,
			  "--cpus: %s %s offline or not present; the machine has %s online",
			  format_cpus(&missing).text, cpuset_count(&missing) > 1 ? "are" : "is",
			  format_cpus(&machine->online).text);
	return -1;
}

static void choose_default_cpus(struct focus *focus, const struct cpuset *known,
				const struct cpuset *allowed, const struct machine *machine,
				const struct prescan *prescan)
{
	struct cpuset pinned = { 0 }, marked = prescan ? prescan->marked : pinned;
	const struct cpuset *choices[] = { &pinned, allowed, &marked, &machine->isolated, known };

	vec_for_each(victim, &focus->victims)
		cpuset_add(&pinned, victim->cpu);
	array_for_each(choice, choices) {
		focus->cpus = **choice;
		cpuset_and(&focus->cpus, known);
		if (!cpuset_empty(&focus->cpus))
			return;
	}
}

static void intern_all(string_vec *to, const string_vec *from)
{
	vec_for_each(text, from)
		*vec_push(to) = intern(*text);
}

int focus_choose(struct focus *focus, const struct request *request, const struct machine *machine,
		 const struct prescan *prescan, struct error *err)
{
	const struct cpuset *known = prescan ? &prescan->cpus : &machine->online;
	candidate_vec candidates = { 0 };
	struct cpuset allowed = { 0 };
	int failed;

	*focus = (struct focus){
		.victims_named = request_names_victims(request),
		.follows_children = request->follow_children || request->cgroups.len,
		.by_cgroup = request->cgroups.len && !request->follow_children,
		.from_prescan = prescan,
		.lone_trace = prescan && cpuset_empty(&machine->isolated) && !machine->threads.len,
	};
	intern_all(&focus->tasks, &request->tasks);
	intern_all(&focus->works, &request->works);
	intern_all(&focus->expects, &request->expects);
	list_candidates(&candidates, machine, prescan);

	failed = request->cpu_list && choose_listed_cpus(focus, request, known, machine, err);
	/* First, so that a -p inside a cgroup does not split it. */
	failed = failed ||
		 add_cgroup_victims(focus, request, machine, &candidates, prescan, &allowed, err);
	failed = failed || add_named_victims(focus, request, &candidates, prescan, &allowed, err);
	if (failed)
		goto out;
	if (!request->cpu_list)
		choose_default_cpus(focus, known, &allowed, machine, prescan);
	if (!focus->victims_named)
		add_default_victims(focus, &candidates, machine);
	focus->strict = focus->cpus;
	if (!request->cpu_list && !focus->victims_named && !focus->lone_trace &&
	    (!prescan || cpuset_empty(&machine->isolated) ||
	     cpuset_intersects(&focus->cpus, &machine->isolated)))
		cpuset_and(&focus->strict, &machine->isolated);
	if (prescan && cpuset_subset(&prescan->marked, &focus->cpus))
		cpuset_or(&focus->strict, &prescan->marked);
out:
	vec_free(&candidates);
	return failed ? -1 : 0;
}

void focus_free(struct focus *focus)
{
	vec_free(&focus->victims);
	vec_free(&focus->pinned);
	vec_free(&focus->tasks);
	vec_free(&focus->works);
	vec_free(&focus->expects);
}
