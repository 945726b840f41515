// SPDX-License-Identifier: GPL-2.0-only
/* kworker-wait: a work item that is queued, but runs late or never. */
#include "diagnosis/fixes/common.h"

#define HIGHEST_RT_PRIORITY 99
/* Longer than a time slice, so the item was not just queued as the window closed. */
#define STARVED_NS (100 * NS_PER_MS)

/* All the waits of one function, and the one that had the worst. */
struct delay {
	const struct work_wait *worst;
	struct cpuset cpus;
	u64 count, total_ns, never_ran;
};

static enum urgency urgency_of(const struct work_wait *wait)
{
	const struct known *known = known_find(KNOWN_WORK, wait->function);

	return known ? known->urgency : URGENCY_UNKNOWN;
}

static bool is_asked_for(const struct evidence *evidence, const struct work_wait *wait)
{
	return string_vec_has(&evidence->focus.works, wait->function);
}

/* After queue_work_on() a victim's core, the wait is a part of its kworker-preemption. */
static bool is_symptom(const struct evidence *evidence, const struct work_wait *wait)
{
	vec_for_each_ptr(cause, &evidence->measurement->causes) {
		if (cause->key.mechanism == BY_KWORKER && cause->key.cpu == wait->cpu &&
		    cause->key.function == wait->function && cause->count > cause->symptoms &&
		    cause->victim.tid == wait->blocker.tid && wait->origin.cpu != wait->cpu)
			return true;
	}
	return false;
}

static bool is_of_interest(const struct evidence *evidence, const struct work_wait *wait)
{
	enum urgency urgency = urgency_of(wait);

	if (is_asked_for(evidence, wait))
		return true;
	if (evidence->focus.works.len || !wait->function ||
	    !cpuset_has(&evidence->focus.cpus, wait->cpu))
		return false;
	if (wait->never_ran && wait->max_ns >= STARVED_NS &&
	    (urgency == URGENCY_AWAITED || !evidence->live))
		return true;
	/* A saved trace has workqueue events because someone asked for them; a scan always has. */
	return !evidence->live && urgency != URGENCY_NONE && wait->blocker.tid &&
	       !is_symptom(evidence, wait);
}

static void step_pool(struct finding_ctx *ctx, const struct work_wait *wait)
{
	const char *worker =
		wait->worker.tid ? text_of(ctx, "%s", format_who(&wait->worker).text) : "a kworker";

	if (wait->unbound)
		step_setting(ctx, WORKQUEUE_MASK, "it is unbound work, for %s", worker);
	else
		step(ctx, "it is bound to CPU %d, for %s", wait->cpu, worker);
}

static void step_wait(struct finding_ctx *ctx, const struct work_wait *wait, u64 never_ran)
{
	const char *how = never_ran ? "has still not run at the end" : "waits";

	if (!wait->blocker.tid)
		step(ctx, "it %s, though the trace shows no task in its way", how);
	else if (wait->blocker.tid == wait->worker.tid)
		step(ctx, "it %s: the worker is busy with earlier items", how);
	else
		step(ctx, "it %s: %s has CPU %d%s", how, format_who(&wait->blocker).text, wait->cpu,
		     wait->blocker_rt_priority
			     ? text_of(ctx, ", at real-time priority %d", wait->blocker_rt_priority)
			     : "");
}

static void fix_raise_worker(struct finding_ctx *ctx, const struct work_wait *wait)
{
	const struct thread *worker = thread_of(ctx->machine, &wait->worker);
	int priority = wait->blocker_rt_priority + 1;

	if (!wait->worker.tid || priority > HIGHEST_RT_PRIORITY)
		return;
	add_fix(ctx, "lets %s run ahead of it", format_who(&wait->worker).text);
	change(ctx, SET_THREAD_POLICY, wait->worker.comm, text_of(ctx, "f:%d", priority),
	       worker && worker->policy == POLICY_OTHER ? "o:0" : NULL, wait->worker.tid)
		->risk =
		"all of that worker's items then preempt the task, and the pool may replace the worker";
}

/* The housekeeping CPUs that no real-time task is pinned to. */
static struct cpuset cpus_without_realtime(const struct finding_ctx *ctx)
{
	struct cpuset cpus = housekeeping_for(ctx, -1);

	vec_for_each(thread, &ctx->machine->threads)
		if (!thread->kernel && policy_is_realtime(thread->policy) &&
		    cpuset_count(&thread->affinity) == 1)
			cpuset_subtract(&cpus, &thread->affinity);
	return cpus;
}

static void fix_wait(struct finding_ctx *ctx, const struct work_wait *wait)
{
	const struct origin *origin = &wait->origin;
	struct cpuset free_cpus = cpus_without_realtime(ctx);
	bool victim_blocks = focus_victim(&ctx->evidence->focus, wait->blocker.tid) &&
			     !ctx->evidence->focus.lone_trace;

	if (wait->unbound)
		fix_unbound_work(ctx, "moves", &free_cpus);
	/* Bound work runs where its interrupt lands. */
	if (!wait->unbound && origin->irq >= 0 && origin->kind != ORIGIN_UNKNOWN &&
	    origin->cpu == wait->cpu)
		fix_move_irq(ctx, origin->irq, origin->name);
	else if (!wait->unbound && !origin->task.tid && origin->cpu == wait->cpu &&
		 origin->kind != ORIGIN_TIMER)
		add_fix(ctx,
			"move the device's IRQ to a core that nothing else uses, and stop irqbalance from moving it back");
	if (!wait->blocker.tid || wait->blocker.tid == wait->worker.tid) {
		add_fix(ctx, "%s",
			wait->blocker.tid
				? "find the worker's other items, and move or stop them"
				: "scan the worker's CPU with -c and --deep: suspect its interrupts and idle states");
		return;
	}
	if (victim_blocks)
		known_fix(ctx, known_find(KNOWN_WORK, wait->function));
	else
		fix_move_thread(ctx, &wait->blocker, &free_cpus);
	fix_raise_worker(ctx, wait);
}

static void explain_wait(struct finding_ctx *ctx, const struct delay *delay)
{
	const struct work_wait *wait = delay->worst;
	const struct origin *origin = &wait->origin;
	const struct known *known = known_find(KNOWN_WORK, wait->function);
	/* Without flags or IRQ events, a trace cannot tell a handler from the task under it. */
	bool doubtful = origin->kind == ORIGIN_TASK && origin->task.tid == wait->blocker.tid &&
			!trace_has(&ctx->evidence->measurement->facts, EVENT_HARD_ENTRY);
	struct work_wait judged = *wait;

	blame(ctx, &wait->blocker, wait->cpu);
	summarise(ctx, "%s %s %s%s%s", wait->function, delay->never_ran ? "never ran in" : "waited",
		  format_duration(wait->max_ns).text,
		  wait->cpu == NO_CPU ? "" : text_of(ctx, " on CPU %d", wait->cpu),
		  wait->blocker.tid ? text_of(ctx, " behind %s", format_who(&wait->blocker).text)
				    : "");
	if (origin->kind != ORIGIN_UNKNOWN && origin->irq >= 0)
		step_irq_delivery(ctx, origin->irq,
				  origin->kind == ORIGIN_IRQ ? origin->name : NULL, origin->cpu);
	step(ctx, "%s queues %s%s", doubtful ? text_of(ctx, "a task or an interrupt on CPU %d", origin->cpu) :
	     origin_text(ctx, origin) ?: "something", wait->function, known_clause(ctx, known));
	step_pool(ctx, wait);
	step_wait(ctx, wait, delay->never_ran);
	if (doubtful)
		judged.origin.task = (struct who){ 0 };
	fix_wait(ctx, &judged);
	if (delay->never_ran && urgency_of(wait) == URGENCY_AWAITED)
		remark(ctx, "Whoever needs it hangs until it runs.");
}

static void report_delay(struct finding_ctx *ctx, const struct delay *delay)
{
	const struct evidence *evidence = ctx->evidence;
	const struct work_wait *wait = delay->worst;
	bool asked_for = is_asked_for(evidence, wait);
	enum severity severity =
		grade_gap(asked_for || is_strict(evidence, wait->cpu), wait->max_ns);

	if (!severity)
		return;
	open_finding(ctx, &delay->cpus, wait->function);
	ctx->cpu = wait->cpu;
	if (asked_for || urgency_of(wait) != URGENCY_NONE)
		ctx->finding->severity = severity;
	ctx->finding->is_wait = true;
	ctx->finding->of_bystander = !asked_for;
	ctx->finding->count = delay->count;
	ctx->finding->total_ns = delay->total_ns;
	ctx->finding->max_ns = wait->max_ns;
	ctx->finding->max_at_ns = wait->max_at_ns;
	if (asked_for && evidence->focus.victims.len && evidence->focus.victims_named)
		ctx->finding->victim = evidence->focus.victims.items[0].who;
	if (!ctx->finding->victim.tid || ctx->finding->victim.tid == wait->blocker.tid)
		ctx->finding->victim = wait->worker;
	explain_wait(ctx, delay);
}

/* One finding for each function, on the CPUs where it waited about as long as at worst. */
void find_work_waits(struct finding_ctx *ctx)
{
	const struct evidence *evidence = ctx->evidence;
	VEC(struct delay) delays __autofree = { 0 };

	if (!evidence->measurement)
		return;
	vec_for_each(wait, &evidence->measurement->waits) {
		struct delay *delay = NULL;

		if (!is_of_interest(evidence, wait))
			continue;
		vec_for_each(known, &delays)
			if (streq(known->worst->function, wait->function))
				delay = known;
		delay = delay ?: vec_push(&delays);
		if (!delay->worst || wait->max_ns > delay->worst->max_ns)
			delay->worst = wait;
		delay->count += wait->count;
		delay->total_ns += wait->total_ns;
	}
	vec_for_each(delay, &delays) {
		vec_for_each(wait, &evidence->measurement->waits) {
			if (!streq(wait->function, delay->worst->function) ||
			    !is_of_interest(evidence, wait) ||
			    wait->max_ns < delay->worst->max_ns / 2)
				continue;
			cpuset_add(&delay->cpus, wait->cpu);
			delay->never_ran += wait->never_ran && wait == delay->worst;
		}
		report_delay(ctx, delay);
	}
}
