// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/analysis/pipeline.h>
#include <corenoise/trace/osnoise.h>

struct pipeline {
	struct osnoise_stage *stage;
	struct event_sink tap, after_tap;
	struct recorder *recorder;
	struct analysis *analysis;
};

static void after_stage(void *context, const struct event *event)
{
	const struct pipeline *pipeline = context;

	if (pipeline->tap.take)
		sink_put(&pipeline->tap, event);
	sink_put(&pipeline->after_tap, event);
}

struct pipeline *pipeline_new(const struct pipeline_config *config)
{
	const struct recording *recording = &config->recording;
	struct pipeline *pipeline = xcalloc(1, sizeof(*pipeline));
	struct trace_facts facts = *config->facts;

	/* The stage is made first, as it amends the facts that the analysis goes by. */
	if (config->osnoise_stage)
		pipeline->stage =
			osnoise_stage_new(&facts, (struct event_sink){ after_stage, pipeline });
	if (config->osnoise_times)
		osnoise_stage_time(pipeline->stage, &config->focus->cpus);
	pipeline->analysis = analysis_new(config->focus, config->machine, &facts);
	if (recording->max_events)
		pipeline->recorder = recorder_new(&config->focus->cpus, recording->max_events);
	recorder_favour(pipeline->recorder, recording->favoured, recording->on_trace_clock);
	analysis_set_hook(pipeline->analysis, recorder_hook(pipeline->recorder, config->hook));
	pipeline->tap = config->tap;
	pipeline->after_tap = recorder_sink(pipeline->recorder, analysis_sink(pipeline->analysis));
	return pipeline;
}

struct event_sink pipeline_sink(struct pipeline *pipeline)
{
	if (pipeline->stage)
		return osnoise_stage_sink(pipeline->stage);
	if (pipeline->tap.take)
		return (struct event_sink){ after_stage, pipeline };
	return pipeline->after_tap;
}

void pipeline_start(struct pipeline *pipeline, u64 time, bool lead_in)
{
	analysis_start(pipeline->analysis, time, lead_in);
	recorder_start(pipeline->recorder, time);
}

void pipeline_advance(struct pipeline *pipeline, u64 now)
{
	if (pipeline->stage)
		osnoise_stage_advance(pipeline->stage, now);
}

u64 pipeline_ongoing_ns(const struct pipeline *pipeline, int cpu, u64 time)
{
	return analysis_ongoing_ns(pipeline->analysis, cpu, time);
}

struct measurement *pipeline_finish(struct pipeline *pipeline, u64 time, struct event_log **log)
{
	struct measurement *measurement;
	struct event_log *recorded;

	if (pipeline->stage)
		osnoise_stage_flush(pipeline->stage, time ?: ~0ULL);
	osnoise_stage_free(pipeline->stage);
	measurement = analysis_finish(pipeline->analysis, time);
	recorded = recorder_finish(pipeline->recorder, log ? measurement : NULL);
	if (log)
		*log = recorded;
	free(pipeline);
	return measurement;
}
