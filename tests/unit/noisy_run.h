/* SPDX-License-Identifier: GPL-2.0-only */
/* A made-up live run, with a private name wherever a machine or a trace can hold one. */
#ifndef CORENOISE_UNIT_NOISY_RUN_H
#define CORENOISE_UNIT_NOISY_RUN_H

#include <corenoise/capture/capture.h>
#include <corenoise/output/output.h>

#define RUN_CLOCK_START (20000000 * NS_PER_SEC + 1) /* more than a double holds */
#define RUN_STARTED_AT (1798235995 * NS_PER_SEC)    /* 23:59:55 where the machine is */
#define RUN_UTC_OFFSET 7200
#define RUN_VICTIM 100 /* spins on CPU 2, while another spins undisturbed on CPU 3 */
#define RUN_INTRUDER 300
#define RUN_WORK_ADDRESS 0xffff888012345678ULL
#define RUN_SPIKE_NS (6 * NS_PER_MS)

struct run_script {
	u64 window_ns, episodes; /* they are evenly spaced, and each is under 60 us */
	size_t max_events;
	u64 spike_at_ns;	      /* the intruder runs for RUN_SPIKE_NS in place of one; or 0 */
	u64 lost_from_ns, lost_to_ns; /* on CPU 2 */
};

/* When the episode of this number starts. */
u64 run_episode_start(const struct run_script *script, u64 number);
void noisy_run(struct evidence *evidence, const struct run_script *script);

/* These two give text to free(). */
char *render_evidence(const struct evidence *evidence, enum format format);
/* The tar inside, with a space for each NUL. */
char *unpacked_text(const struct strbuf *capture);
struct capture_summary pack_evidence(struct strbuf *out, const struct evidence *evidence,
				     u64 limit);
int open_packed(const void *bytes, size_t len, struct evidence *evidence, struct error *err);

#endif
