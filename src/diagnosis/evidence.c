// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/diagnosis/evidence.h>

const char *const engine_names[NR_ENGINES] = {
	[ENGINE_NONE] = "none",		[ENGINE_TRACE] = "trace", [ENGINE_OSNOISE] = "osnoise",
	[ENGINE_COUNTERS] = "counters", [ENGINE_SPIN] = "spin",
};

const char *const witness_names[NR_WITNESSES] = {
	"cyclictest", "oslat",	 "sysjitter", "hwlatdetect", "timerlat",
	"osnoise",    "hwnoise", "cpu.stat",  "dmesg",	     "cut_trace",
};

void evidence_init(struct evidence *evidence)
{
	*evidence = (struct evidence){
		.complete = true,
		.window_ns = UNMEASURED,
		.moment_ns = UNMEASURED,
		.smi_count = UNMEASURED,
	};
}

void evidence_free(struct evidence *evidence)
{
	machine_free(evidence->machine);
	measurement_free(evidence->measurement);
	event_log_free(evidence->events);
	vec_free(&evidence->statements);
	focus_free(&evidence->focus);
	vec_free(&evidence->blind_spots);
	vec_free(&evidence->notes);
	pool_free(&evidence->pool);
	evidence_init(evidence);
}

void blind_spot_push(blind_spot_vec *spots, const char *id, const struct cpuset *cpus,
		     const char *text)
{
	struct blind_spot *spot = vec_push(spots);

	spot->id = id;
	spot->text = text;
	if (cpus)
		spot->cpus = *cpus;
}
