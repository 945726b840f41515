// SPDX-License-Identifier: GPL-2.0-only
/* A saved trace is seen twice: first to choose the cores and victims, then to measure them. */
#include <corenoise/trace/spool.h>

#include "inputs.h"

#define SPOOL_MEMORY_BYTES (2 << 20)
#define SPOOL_EVENTS 4000000

#define OSNOISE_TYPES                                                                \
	(BIT(EVENT_IRQ_NOISE) | BIT(EVENT_SOFTIRQ_NOISE) | BIT(EVENT_THREAD_NOISE) | \
	 BIT(EVENT_GAP) | BIT(EVENT_NOISE_TOTALS) | BIT(EVENT_TIMER_LATENCY))

struct trace_loader {
	const struct input_config *config;
	input_vec *inputs;
	struct evidence *evidence;
	struct prescan *prescan; /* NULL once it is over... */
	struct spool *spool;	 /* ...as is this */
	struct event_sink sink;	 /* the prescan's, then the pipeline's */
	u64 events;
	struct pipeline *pipeline;

	bool failed;
	struct error error;
};

struct trace_loader *trace_loader_new(const struct input_config *config, input_vec *inputs,
				      struct evidence *evidence)
{
	struct trace_loader *loader = xcalloc(1, sizeof(*loader));

	loader->config = config;
	loader->inputs = inputs;
	loader->evidence = evidence;
	loader->prescan = prescan_new();
	loader->spool = spool_new(SPOOL_MEMORY_BYTES, SPOOL_EVENTS);
	loader->sink = prescan_sink(loader->prescan);
	return loader;
}

void trace_loader_free(struct trace_loader *loader)
{
	if (loader->pipeline)
		measurement_free(pipeline_finish(loader->pipeline, 0, NULL));
	spool_free(loader->spool);
	prescan_free(loader->prescan);
	free(loader);
}

bool trace_loader_failed(const struct trace_loader *loader)
{
	return loader->failed;
}

/* With nothing but statements, there is no machine to hold -c against. */
static bool has_only_statements(const struct trace_loader *loader)
{
	bool any = false;

	vec_for_each(input, loader->inputs)
		any |= input->summary.statements.len;
	return any && !loader->events && cpuset_empty(&loader->evidence->machine->online);
}

static int choose_focus(struct trace_loader *loader, struct error *err)
{
	struct request request = loader->config->request;
	struct evidence *evidence = loader->evidence;

	if (combine_inputs(loader->inputs, evidence, err))
		return -1;
	if (evidence->machine->boot.guesses_last_cpu)
		add_blind_spot(
			evidence, "last-cpu", NULL,
			"which CPU the boot line's N is: CPU %d stands here for it and all between",
			evidence->machine->boot.last_cpu);
	if (has_only_statements(loader))
		request.cpu_list = NULL;
	return focus_choose(&evidence->focus, &request, evidence->machine,
			    loader->events ? loader->prescan : NULL, err);
}

/* A tool that measures latency was run on the CPUs that matter. A trace has chosen its own. */
static int focus_on_statements(struct trace_loader *loader, struct error *err)
{
	const char *list = loader->config->request.cpu_list;
	struct evidence *evidence = loader->evidence;
	struct cpuset stated = { 0 };

	take_statements(loader->inputs, evidence);
	vec_for_each(statement, &evidence->statements)
		cpuset_add(&stated, statement->key.cpu);
	if (loader->events || !evidence->statements.len)
		return 0;
	if (list &&
	    cpuset_parse_list(&evidence->focus.cpus, list,
			      MAX(cpuset_last(&stated), cpuset_last(&evidence->machine->online)),
			      err))
		return error_context(err, "--cpus");
	if (!list)
		cpuset_or(&evidence->focus.cpus, &stated);
	cpuset_or(&evidence->focus.strict, list ? &evidence->focus.cpus : &stated);
	return 0;
}

static int start_analysis(struct trace_loader *loader, bool saw_all, struct error *err)
{
	struct evidence *evidence = loader->evidence;
	const struct trace_facts *facts = prescan_facts(loader->prescan);
	int failed;

	if (choose_focus(loader, err))
		return -1;
	evidence->engine = facts->types & OSNOISE_TYPES ? ENGINE_OSNOISE : ENGINE_TRACE;
	loader->pipeline = pipeline_new(&(struct pipeline_config){
		.focus = &evidence->focus,
		.machine = evidence->machine,
		.facts = facts,
		.osnoise_stage = !saw_all || evidence->engine == ENGINE_OSNOISE,
		.recording = loader->config->recording,
	});
	loader->sink = pipeline_sink(loader->pipeline);
	prescan_free(loader->prescan);
	loader->prescan = NULL;
	failed = spool_replay(loader->spool, &loader->sink, err);
	spool_free(loader->spool);
	loader->spool = NULL;
	return failed;
}

static void end_prescan_early(struct trace_loader *loader)
{
	int trouble = spool_trouble(loader->spool);
	struct label why =
		label_printf(" (no temporary file under $TMPDIR: %s)", strerror(trouble));

	add_blind_spot(
		loader->evidence, "look-ahead", NULL,
		"a core, victim or kind of event that first appears after the trace's first %s events%s",
		format_count(loader->events).text, trouble ? why.text : "");
	loader->failed = start_analysis(loader, false, &loader->error);
}

void trace_loader_put(struct trace_loader *loader, const struct event *event)
{
	if (unlikely(loader->failed))
		return;
	loader->events++;
	sink_put(&loader->sink, event);
	if (loader->spool && unlikely(!spool_add(loader->spool, event)))
		end_prescan_early(loader);
}

static int finish_without_events(struct trace_loader *loader, struct error *err)
{
	struct evidence *evidence = loader->evidence;

	if (choose_focus(loader, err) || focus_on_statements(loader, err))
		return -1;
	evidence->engine = evidence->machine->interrupts || evidence->machine->softirqs
				   ? ENGINE_COUNTERS
				   : ENGINE_NONE;
	if (evidence->machine->basis == BASIS_DELTA)
		evidence->window_ns = evidence->machine->interval_ns;
	return 0;
}

int trace_loader_finish(struct trace_loader *loader, struct error *err)
{
	struct evidence *evidence = loader->evidence;

	if (loader->failed) {
		*err = loader->error;
		return -1;
	}
	if (!loader->events)
		return finish_without_events(loader, err);
	if (loader->spool && start_analysis(loader, true, err))
		return -1;
	evidence->measurement = pipeline_finish(loader->pipeline, 0, &evidence->events);
	evidence->window_ns = evidence->measurement->window_ns;
	loader->pipeline = NULL;
	return focus_on_statements(loader, err);
}
