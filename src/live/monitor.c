// SPDX-License-Identifier: GPL-2.0-only
/*
 * One window after another, over a trace that is armed once. Each starts afresh from /proc, so
 * memory stays flat, and an application that has restarted or a CPU that is back is found.
 */
#include <corenoise/base/names.h>

#include "run.h"

#define WINDOW_NS (10 * NS_PER_SEC)
/* While a victim is missing. */
#define SHORT_WINDOW_NS (2 * NS_PER_SEC)
/* What follows a spike is often a part of it. */
#define AFTERMATH_NS (200 * NS_PER_MS)
/* Spikes may end this many windows early; each that then runs its whole length earns one more. */
#define BURST 10

struct window {
	struct live_run run;
	struct evidence evidence;
	u64 length_ns;
	u64 spiked_at; /* when a spike or a mark was first seen, or 0 */
	u64 mark_ns;
};

struct followed_process {
	int pid;
	const char *comm;
};

struct watcher {
	struct live_run armed; /* holds the trace, and the first choice of cores and victims */
	struct window *open, *next;
	VEC(struct followed_process) followed; /* for each -p */
	struct cpuset online;
	u64 end;
	int early_ends_left;
};

static bool is_followed(const struct watcher *watcher, int pid)
{
	vec_for_each(process, &watcher->followed)
		if (process->pid == pid)
			return true;
	return false;
}

/* Its successor is the youngest process of its name. */
static bool follow(struct watcher *watcher, struct followed_process *process,
		   const struct machine *machine)
{
	const struct thread *found = machine_thread(machine, process->pid);

	if (found && found->state != 'Z')
		return true;
	found = NULL;
	vec_for_each(thread, &machine->threads)
		if (streq(thread->comm, process->comm) && thread->tid == thread->pid &&
		    !thread->kernel && thread->state != 'Z' && !is_followed(watcher, thread->pid) &&
		    (!found || thread->age_ns < found->age_ns))
			found = thread;
	process->pid = found ? found->pid : 0;
	return found;
}

/* Returns false if a victim is missing. Without any, the cores are watched as empty ones. */
static bool choose_victims(struct watcher *watcher, struct evidence *evidence, const char *cpu_list)
{
	const struct focus *first = &watcher->armed.evidence->focus;
	struct request request = watcher->armed.config->request;
	int_vec pids __autofree = { 0 };
	bool all = true;
	struct error err;

	vec_for_each(process, &watcher->followed)
		if (follow(watcher, process, evidence->machine))
			*vec_push(&pids) = process->pid;
	request.pids = pids;
	request.cpu_list = cpu_list;
	if (focus_choose(&evidence->focus, &request, evidence->machine, NULL, &err) ||
	    first->victims_named != evidence->focus.victims_named) {
		evidence->focus.victims.len = evidence->focus.pinned.len = 0;
		evidence->focus.cpus =
			cpuset_intersection(&first->cpus, &evidence->machine->online);
		evidence->focus.victims_named = true;
	}
	evidence->focus.strict = cpuset_intersection(&first->strict, &evidence->focus.cpus);
	for_each_cpu(cpu, &evidence->focus.cpus)
		all &= focus_victim_on(&evidence->focus, cpu).tid ||
		       !focus_victim_on(first, cpu).tid;
	return all && evidence->focus.victims.len && pids.len == watcher->followed.len;
}

/* It opens a little later, so that the analysis can first learn who is running. */
static struct window *plan_window(struct watcher *watcher)
{
	struct window *window = xcalloc(1, sizeof(*window));
	const struct live_run *armed = &watcher->armed;
	struct evidence *evidence = &window->evidence;
	struct live_run *run = &window->run;
	struct cpuset cpus;

	evidence_init(evidence);
	live_run_init(run, armed->config, evidence);
	run->reader = armed->reader;
	run->tracing.facts = armed->tracing.facts;
	run->keep_off = armed->keep_off;
	run->foreign_tids = armed->foreign_tids;
	evidence->engine = armed->evidence->engine;
	evidence->own_pid = armed->evidence->own_pid;
	evidence->hides_stacks = armed->evidence->hides_stacks;
	evidence->monitored = true;
	vec_for_each(spot, &armed->evidence->blind_spots)
		add_blind_spot(evidence, spot->id, &spot->cpus, "%s", spot->text);
	evidence->machine = machine_read(root_live(), NULL);
	watcher->online = evidence->machine->online;
	cpus = cpuset_intersection(&armed->evidence->focus.cpus, &watcher->online);
	window->length_ns = choose_victims(watcher, evidence, pool_cpu_list(&evidence->pool, &cpus))
				    ? WINDOW_NS
				    : SHORT_WINDOW_NS;
	window->mark_ns = UNMEASURED;
	victims_track_processes(run);
	window_sample(run, evidence->machine->before);
	flow_open(run);
	run->start = live_now(run) + SETTLE_NS;
	evidence_set_start(evidence, window_time_of_day(run, run->start));
	pipeline_start(run->pipeline, run->start, true);
	return window;
}

static void feed_windows(void *context, const struct event *event)
{
	const struct watcher *watcher = context;

	if (watcher->open)
		sink_put(&watcher->open->run.sink, event);
	if (watcher->next)
		sink_put(&watcher->next->run.sink, event);
}

/* Reads what has come, up to this time at most, and sleeps. Returns false once that is reached. */
static bool read_towards(struct watcher *watcher, u64 time)
{
	u64 reached = MIN(live_now(&watcher->armed) - READ_LAG_NS, time);
	u64 sleep_ns = flow_read(watcher->armed.reader, reached,
				 &(struct event_sink){ feed_windows, watcher });

	if (reached < time)
		sleep_interruptible(MIN(sleep_ns, time - reached));
	return reached < time;
}

static void note_spikes(struct window *window, u64 now)
{
	u64 mark = window->mark_ns == UNMEASURED ? live_take_mark(&window->run) : 0;

	if (mark)
		window->mark_ns = mark - MIN(window->run.start, mark);
	if (!window->spiked_at && (mark || window->evidence.moment_ns != UNMEASURED))
		window->spiked_at = now;
}

static bool machine_changed(const struct watcher *watcher)
{
	struct cpuset online = live_cpu_list("/sys/devices/system/cpu/online");

	return victims_are_gone(&watcher->open->run) ||
	       (!cpuset_empty(&online) && !cpuset_equal(&online, &watcher->online));
}

static void watch_window(struct watcher *watcher)
{
	struct window *window = watcher->open;
	u64 next_poll = 0;

	while (read_towards(watcher, MIN(window->run.start + window->length_ns, watcher->end))) {
		u64 now = live_now(&watcher->armed);

		note_spikes(window, now);
		if (signals_stop())
			return;
		if (window->spiked_at && now > window->spiked_at + AFTERMATH_NS &&
		    watcher->early_ends_left) {
			watcher->early_ends_left--;
			return;
		}
		if (now < next_poll)
			continue;
		next_poll = now + POLL_PERIOD_NS;
		if (machine_changed(watcher))
			return;
	}
	watcher->early_ends_left += watcher->early_ends_left < BURST;
}

/* The reader has reached the end, and goes no further until this returns. */
static void close_window(struct watcher *watcher, u64 end)
{
	struct window *window = watcher->open;
	struct evidence *evidence = &window->evidence;
	struct live_run *run = &window->run;

	window_sample(run, run->after);
	evidence->window_ns = end - run->start;
	evidence->measurement = pipeline_finish(run->pipeline, end, &evidence->events);
	evidence->marked = window->mark_ns != UNMEASURED;
	evidence->moment_ns =
		evidence->marked ? MIN(window->mark_ns, evidence->window_ns) : UNMEASURED;
	engine_report_reading(&watcher->armed, evidence);
	reader_forget_shedding(watcher->armed.reader);
	live_run_settle(run);
	watcher->open = NULL;
}

static void watch(struct watcher *watcher, void (*take)(void *context, struct evidence *window),
		  void *context)
{
	u64 duration_ns = watcher->armed.config->duration_ns;

	watcher->open = plan_window(watcher);
	watcher->end =
		duration_ns == UNMEASURED ? UNMEASURED : watcher->open->run.start + duration_ns;
	while (watcher->open) {
		struct window *window = watcher->open;
		u64 end;

		flow_yield(&watcher->armed);
		watch_window(watcher);
		end = MAX(MIN(live_now(&watcher->armed), watcher->end), window->run.start);
		if (!signals_stop() && end < watcher->end) {
			watcher->next = plan_window(watcher);
			end = watcher->next->run.start;
			watcher->end = MAX(watcher->end, end + 1);
		}
		while (read_towards(watcher, end))
			;
		note_spikes(window, live_now(&watcher->armed));
		close_window(watcher, end);
		watcher->open = watcher->next;
		watcher->next = NULL;
		take(context, &window->evidence);
		live_run_free(&window->run);
		evidence_free(&window->evidence);
		free(window);
	}
}

int live_monitor(const struct live_config *config,
		 void (*take)(void *context, struct evidence *window), void *context,
		 struct error *err)
{
	struct watcher watcher = { .early_ends_left = BURST };
	struct evidence first;
	int failed;

	signals_catch();
	evidence_init(&first);
	live_run_init(&watcher.armed, config, &first);
	failed = live_run_prepare(&watcher.armed, err);
	if (!failed && watcher.armed.reader) {
		vec_for_each(pid, &config->request.pids) {
			const struct thread *thread = machine_thread(first.machine, *pid);

			*vec_push(&watcher.followed) =
				(struct followed_process){ *pid, thread ? intern_comm(thread->comm)
									: NULL };
		}
		live_warn(config, label_printf("watching %s for gaps and stalls over %s",
					       format_cpus(&first.focus.cpus).text,
					       format_duration(config->stop_on_gap_ns).text)
					  .text);
		watch(&watcher, take, context);
	}
	engine_stop(&watcher.armed);
	live_run_free(&watcher.armed);
	evidence_free(&first);
	vec_free(&watcher.followed);
	return failed;
}
