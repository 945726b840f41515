// SPDX-License-Identifier: GPL-2.0-only
/* The text readers against the facts in ../shared/corpus, where that exists. */
#include <stdio.h>

#include "unit.h"

#include <corenoise/base/stream.h>
#include <corenoise/machine/counters.h>
#include <corenoise/machine/markup.h>
#include <corenoise/machine/paste.h>
#include <corenoise/trace/text_trace.h>

#define CORPUS "../shared/corpus/"

struct reading {
	u64 types[NR_EVENT_TYPES], handlers, ticks, lost;
	struct cpuset cpus;
	struct text_tally tally;
	struct counters *table;
};

static void count_event(void *context, const struct event *event)
{
	struct reading *reading = context;
	bool entry = event->type == EVENT_HARD_ENTRY;

	reading->types[event->type]++;
	reading->handlers += entry && event->hard.irq >= 0;
	reading->ticks += entry && event->hard.kind == HARD_LOCAL_TIMER;
	reading->lost += event->type == EVENT_LOST ? event->lost.count : 0;
	cpuset_add(&reading->cpus, event->cpu);
}

static void read_file(const char *name, struct reading *reading)
{
	struct text_trace *trace = text_trace_new((struct event_sink){ count_event, reading });
	struct error err;
	struct stream *stream = stream_open(label_printf(CORPUS "%s", name).text, &err);
	struct paste paste = { 0 };
	size_t len;

	assert_non_null(stream);
	for (char *rest; stream_line(stream, &rest, &len, &err) > 0;) {
		while (rest) {
			const char *line = markup_next_line(&rest, &len);

			if (!text_trace_line(trace, line, len))
				assert_int_equal(paste_line(&paste, line, &err), 0);
		}
	}
	text_trace_finish(trace);
	paste_finish(&paste);
	reading->tally = *text_trace_tally(trace);
	reading->table = counters_parse(strbuf_text(&paste.tables[TABLE_INTERRUPTS][0].text), &err);
	paste_free(&paste);
	text_trace_free(trace);
	stream_close(stream);
}

static u64 table_fact(const struct counters *table, const char *fact)
{
	u64 rows = 0, sum = 0;
	char id[16], cpu[16];

	if (sscanf(fact, "cell[%15[^]]][CPU%15[0-9]]", id, cpu) == 2)
		return counter_get(table, counters_find(table, id), strtol(cpu, NULL, 10));
	vec_for_each(row, &table->rows) {
		rows += row->counts || streq(fact, "rows");
		sum += counter_total(table, row);
	}
	return streq(fact, "cpu_columns") ? table->columns.len
	       : ends_with(fact, "rows")  ? rows
					  : sum;
}

static u64 trace_fact(const struct reading *reading, const char *fact)
{
	const struct {
		const char *name;
		u64 value;
	} facts[] = {
		{ "event_lines", reading->tally.events },
		/* The corpus's one damaged line is a switch that was cut short. */
		{ "sched_switch", reading->types[EVENT_SWITCH] + reading->tally.damaged },
		{ "irq_handler_entry", reading->handlers },
		{ "local_timer_entry", reading->ticks },
		{ "softirq_entry", reading->types[EVENT_SOFTIRQ_ENTRY] },
		{ "workqueue_execute_start", reading->types[EVENT_WORK_START] },
		{ "irq_noise", reading->types[EVENT_IRQ_NOISE] },
		{ "softirq_noise", reading->types[EVENT_SOFTIRQ_NOISE] },
		{ "thread_noise", reading->types[EVENT_THREAD_NOISE] },
		{ "lost_events", reading->lost },
	};

	array_for_each(known, facts)
		if (streq(fact, known->name))
			return known->value;
	fail_msg("unknown fact %s", fact);
}

static void check_fact(const char *name, const char *fact, const char *want)
{
	struct reading reading = { 0 };
	struct strbuf got = { 0 };

	read_file(name, &reading);
	if (streq(fact, "cpus_seen") || streq(fact, "cpu_ids"))
		strbuf_add_cpu_list(&got, reading.table ? &reading.table->cpus : &reading.cpus);
	else
		strbuf_printf(&got, "%llu",
			      reading.table ? table_fact(reading.table, fact)
					    : trace_fact(&reading, fact));
	if (!streq(got.text, want))
		fail_msg("%s: %s is %s, not %s", name, fact, strbuf_text(&got), want);
	counters_free(reading.table);
	strbuf_free(&got);
}

TEST(text_traces_and_pastes_agree_with_the_corpus)
{
	FILE *facts = fopen(CORPUS "expected.tsv", "re");
	char line[4096];
	int checked = 0;

	if (!facts) {
		print_message("there is no ../shared beside the project\n");
		skip();
		return;
	}
	while (fgets(line, sizeof(line), facts)) {
		char *rest = line;
		const char *name = strsep(&rest, "\t"), *fact = strsep(&rest, "\t");

		if ((starts_with(name, "traces/") || starts_with(name, "pastes/")) &&
		    ends_with(name, ".txt") && rest) {
			check_fact(name, fact, trim(rest));
			checked++;
		}
	}
	fclose(facts);
	assert_true(checked > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_traces_and_pastes_agree_with_the_corpus),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
