/* SPDX-License-Identifier: GPL-2.0-only */
/* The renderers behind render_report(), and the parts that they share. */
#ifndef CORENOISE_OUTPUT_FORMATS_H
#define CORENOISE_OUTPUT_FORMATS_H

#include <corenoise/diagnosis/spikes.h>
#include <corenoise/output/layout.h>
#include <corenoise/output/phrases.h>

typedef void renderer(struct strbuf *out, const struct report *report, const struct style *style);

renderer render_text, render_json, render_html, render_junit, render_prometheus, render_perfetto;

/* Episodes or, where there are only counters, interrupts or else softirqs; or UNMEASURED. */
u64 core_interruptions(const struct core_report *core);
typedef VEC(const struct core_report *) core_vec;
/* Worst first, to vec_free(). */
core_vec cores_by_noise(const struct report *report);

/* Sections of the text report. */
void text_check(const struct page *page, const struct report *report);
void text_cores(const struct page *page, const struct report *report);
void text_tasks(const struct page *page, const struct report *report);
void text_core_details(const struct page *page, const struct report *report);
void text_findings(const struct page *page, const struct report *report);
void text_finding(const struct page *page, const struct report *report,
		  const struct finding *finding);
void text_fix(const struct page *page, const struct fix *fix);
/* "-v lists 3 more cores.", unless the count is 0. */
void text_rest(const struct page *page, size_t count, const char *what);
extern const char *const severity_titles[NR_SEVERITIES];
extern const enum ink result_inks[NR_RESULTS];

void text_boot_edit(const struct page *page, const struct boot_edit *boot);
void text_spikes(const struct page *page, const struct report *report);
void text_moments(const struct page *page, const struct report *report);

/* Adds the report's "machine" and "counters". */
void json_add_machine(cJSON *root, const struct machine *machine);
void json_add_counters(cJSON *root, const struct machine *machine);
void json_add_tally(cJSON *json, const struct tally *tally);

/* Adds "spike_log"; and the "spikes" as the last member of the printed report. */
void json_add_spike_log(cJSON *root, const struct spikes *spikes);
void json_append_spikes(struct strbuf *out, const struct spikes *spikes, bool one_line);

/* Words that the text and the page share. */
struct label describe_spike(const struct spike *spike);
struct label describe_run(const struct run *run);
/* "2,510 a second, 2.1% of the time, worst 6.14 ms"; empty if nothing was measured. */
struct label describe_tally(const struct tally *tally);
/* These two give "-" for what is unknown; without a window, the rate is the bare count. */
struct label describe_share(const struct tally *tally);
struct label describe_rate(const struct tally *tally);
/* "trace, 10.0 s" */
struct label describe_host_basis(const struct host *host);
/* The evidence that a difference goes with the noise; nothing if it does not. */
void describe_tie(struct strbuf *out, const struct fleet_fact *fact);
/* These two name at most so many hosts. */
void describe_holders(struct strbuf *out, const struct fleet_fact *fact,
		      const struct fact_value *value, size_t most);
void describe_sightings(struct strbuf *out, const struct fleet_finding *finding, size_t most);

/* A line that counts the machine's parts, and the grid of its cores. */
void put_topo_summary(const struct page *page, const struct machine *machine);
void put_topo_map(const struct page *page, const struct topo *topo);

/* The episodes that are worth drawing, for the page and for Perfetto. */
struct shown_episode {
	const struct episode *episode;
	const struct finding *finding; /* or NULL */
	const struct work_wait *wait;  /* if the episode is a work item's wait; else NULL */
	bool leading;		       /* the worst of its finding */
};

struct shown_episodes {
	VEC(struct shown_episode) list; /* the leading ones first, then the longest */
	struct pool pool;
};

void shown_episodes_choose(struct shown_episodes *chosen, const struct report *report, size_t most);
void shown_episodes_free(struct shown_episodes *chosen);

/* "BLOCK softirq", "kworker/3:1: vmstat_update" */
struct label phrase_span(const struct span *span);
/* "fio (2210)", "IRQ 47 ahci"; empty if it is unknown. */
struct label phrase_sender(const struct origin *origin);

#endif
