// SPDX-License-Identifier: GPL-2.0-only
/* Asking a capture about fewer cores, other victims or other expectations than it was made for. */
#include <corenoise/base/names.h>
#include <corenoise/base/table.h>
#include <corenoise/capture/capture.h>
#include <corenoise/input/input.h>

static void add_names(string_vec *to, const string_vec *from)
{
	vec_for_each(name, from)
		if (!string_vec_has(to, *name))
			*vec_push(to) = intern(*name);
}

static void narrow(struct evidence *evidence, const struct cpuset *cpus)
{
	struct measurement *measurement = evidence->measurement;
	struct focus *focus = &evidence->focus;
	size_t victims = 0, tasks = 0;

	focus->cpus = *cpus;
	vec_for_each(victim, &focus->victims)
		if (victim->cpu == NO_CPU || cpuset_has(cpus, victim->cpu))
			focus->victims.items[victims++] = *victim;
	vec_for_each(task, &measurement->tasks)
		if (cpuset_empty(&task->ran_on) || cpuset_intersects(&task->ran_on, cpus))
			measurement->tasks.items[tasks++] = *task;
	focus->victims.len = victims;
	measurement->tasks.len = tasks;
	if (evidence->events)
		event_log_restrict(evidence->events, cpus);
	measurement_restrict(measurement, cpus);
}

static int not_watched(const struct cpuset *wanted, const struct cpuset *watched,
		       const char *option, struct error *err)
{
	struct cpuset missing = cpuset_difference(wanted, watched);

	return fail_to_measure(err, "%s: this capture did not watch %s, only %s", option,
			       format_cpus(&missing).text, format_cpus(watched).text);
}

static int choose_cpus(const struct evidence *evidence, const char *list, struct cpuset *cpus,
		       struct error *err)
{
	const struct cpuset *watched = &evidence->focus.cpus;
	int last = MAX(cpuset_last(watched), cpuset_last(&evidence->machine->online));

	*cpus = *watched;
	if (!list || !strcasecmp(list, "all"))
		return 0;
	if (cpuset_parse_list(cpus, list, last, err))
		return error_context(err, "--cpus");
	if (cpuset_empty(cpus))
		return fail(err, "--cpus: the list is empty; write it like 3 or 2-5,8");
	return cpuset_subset(cpus, watched) ? 0 : not_watched(cpus, watched, "--cpus", err);
}

/* A thread that came and went, or one in a lone trace, is known only from the events. */
static int choose_victims(const struct evidence *evidence, const struct request *request,
			  struct focus *focus, struct error *err)
{
	struct request named = { .pids = request->pids,
				 .tasks = request->tasks,
				 .cgroups = request->cgroups };
	struct prescan *prescan;
	struct event_sink sink;
	int failed = focus_choose(focus, &named, evidence->machine, NULL, err);

	if (!evidence->events || (!failed && !evidence->focus.from_prescan))
		return failed;
	focus_free(focus);
	prescan = prescan_new();
	sink = prescan_sink(prescan);
	vec_for_each(event, &evidence->events->events)
		sink_put(&sink, event);
	failed = focus_choose(focus, &named, evidence->machine, prescan, err);
	prescan_free(prescan);
	return failed;
}

static bool has_victims_of(const struct focus *focus, const struct focus *other,
			   const struct cpuset *cpus)
{
	vec_for_each(wanted, &other->victims) {
		bool found = wanted->cpu != NO_CPU && !cpuset_has(cpus, wanted->cpu);

		vec_for_each(victim, &focus->victims)
			found |= victim->who.tid == wanted->who.tid;
		if (!found)
			return false;
	}
	return true;
}

/* As a child of a victim, or as its new thread. */
static bool was_followed(const struct measurement *measurement, int tid)
{
	vec_for_each(task, &measurement->tasks)
		if (task->who.tid == tid)
			return true;
	return false;
}

/* The same threads are not enough: they must also fall into the same victims. */
static bool has_cgroups_of(const struct evidence *evidence, const struct focus *chosen)
{
	struct table old_of_new __cleanup(table_free) = { 0 };
	struct table new_of_old __cleanup(table_free) = { 0 };

	vec_for_each(victim, &chosen->victims) {
		struct victim *old = focus_victim(&evidence->focus, victim->who.tid);
		const struct victim *old_peer, *peer;

		if (!old && !was_followed(evidence->measurement, victim->who.tid))
			return false;
		if (!old)
			continue;
		old_peer = table_get(&old_of_new, victim->group) ?: old;
		peer = table_get(&new_of_old, old->group) ?: victim;
		if (old_peer->group != old->group || peer->group != victim->group)
			return false;
		table_put(&old_of_new, victim->group, old);
		table_put(&new_of_old, old->group, victim);
	}
	return true;
}

static bool was_measured_for(const struct evidence *evidence, const struct focus *chosen,
			     const struct cpuset *cpus)
{
	const struct focus *focus = &evidence->focus;

	if (focus->by_cgroup != chosen->by_cgroup || !has_victims_of(chosen, focus, cpus))
		return false;
	return chosen->by_cgroup ? has_cgroups_of(evidence, chosen)
				 : has_victims_of(focus, chosen, cpus);
}

static int change_victims(struct evidence *evidence, const struct request *request,
			  struct cpuset *cpus, struct error *err)
{
	struct focus *focus = &evidence->focus, chosen, old;
	int failed = choose_victims(evidence, request, &chosen, err);

	if (failed)
		goto out;
	if (!request->cpu_list && !cpuset_intersects(&chosen.cpus, cpus)) {
		failed = not_watched(&chosen.cpus, cpus, "the victims' cores", err);
		goto out;
	}
	if (!request->cpu_list)
		cpuset_and(cpus, &chosen.cpus);
	if (was_measured_for(evidence, &chosen, cpus))
		goto out;
	if (!capture_holds_all_events(evidence)) {
		failed = fail_to_measure(
			err, "this capture was measured for other victims, and holds too few "
			     "of its events to be analysed again; leave out -p, --task "
			     "and --cgroup, or scan again with them");
		goto out;
	}
	add_names(&chosen.works, &focus->works);
	add_names(&chosen.expects, &focus->expects);
	chosen.cpus = *cpus;
	chosen.from_prescan = focus->from_prescan;
	chosen.lone_trace = focus->lone_trace;
	old = *focus;
	*focus = chosen;
	chosen = old;
	capture_analyse_again(evidence);
	if (evidence->moment_ns != UNMEASURED && !evidence->marked) {
		evidence->moment_ns = UNMEASURED;
		evidence->complete = false;
	}
	add_note(evidence, "Analysed again for other victims, from the capture's events; what "
			   "they did on unwatched CPUs was not kept.");
out:
	focus_free(&chosen);
	return failed;
}

/* Counters cover every CPU, so they can be asked anything. */
static int choose_afresh(struct evidence *evidence, const struct request *request,
			 struct error *err)
{
	struct focus old = evidence->focus;
	int failed = focus_choose(&evidence->focus, request, evidence->machine, NULL, err);

	add_names(&evidence->focus.works, &old.works);
	add_names(&evidence->focus.expects, &old.expects);
	focus_free(&old);
	return failed;
}

int capture_refocus(struct evidence *evidence, const struct request *request, struct error *err)
{
	bool names_victims = request_names_victims(request);
	struct cpuset cpus;

	add_names(&evidence->focus.works, &request->works);
	add_names(&evidence->focus.expects, &request->expects);
	if (!request->cpu_list && !names_victims)
		return 0;
	if (!evidence->measurement)
		return choose_afresh(evidence, request, err);
	if (choose_cpus(evidence, request->cpu_list, &cpus, err) ||
	    (names_victims && change_victims(evidence, request, &cpus, err)))
		return -1;
	narrow(evidence, &cpus);
	evidence->focus.strict = cpus;
	return 0;
}
