/* SPDX-License-Identifier: GPL-2.0-only */
/* Comparing many hosts. Only a summary of each is kept, so each run can be freed once added. */
#ifndef CORENOISE_COMPARE_FLEET_H
#define CORENOISE_COMPARE_FLEET_H

#include <corenoise/base/table.h>
#include <corenoise/compare/budget.h>

/* In the order in which hosts are shown. */
enum standing {
	STANDING_NOISY,
	STANDING_UNREADABLE,
	STANDING_UNKNOWN,
	STANDING_IDLE,
	STANDING_QUIET,
	NR_STANDINGS
};

/* What a host's noise was measured with. */
enum sight {
	SIGHT_NONE,
	SIGHT_COUNTS,
	SIGHT_TIMES
};

/* One input, or one host's part of a paste. */
struct host {
	const char *name;     /* no other host has it, once the fleet is finished */
	const char *hostname; /* NULL if the input does not say */
	const char *input;
	enum standing standing;
	enum severity severity;
	const char *summary; /* its report's first line, or why it is unreadable */
	enum sight sight;
	const char *engine;
	bool since_boot;
	u64 started_at;
	int cpu;	    /* its worst core, or NO_CPU */
	struct tally tally; /* of that core */
	bool has_noisy_core;
	const struct fleet_finding *worst; /* of those that were measured, or NULL */
	enum result result;		   /* these two only under a budget */
	const char *check_line;

	size_t rank;
	bool has_interrupts, is_whole; /* of its tables of counters */
	bool has_boot_line;
	u64 facts_hash;
	bool compared; /* it is noisy, or could have shown the noise that others have */
	bool repeats;  /* another input shows the same of the same host */
};

typedef VEC(struct host *) host_vec;

/* A finding on one host. The figures and the words are those of its worst core. */
struct sighting {
	struct host *host;
	enum severity severity;
	const char *subject, *summary, *fix_text, *fix_command, *fix_risk;
	const char *cpus; /* as a list */
	struct tally tally;
};

struct fleet_finding {
	const char *id, *subject; /* a queue's number is a *, if the hosts differ in it */
	bool setting;
	VEC(struct sighting) sightings; /* worst first */
};

/* In the order in which differences are shown. */
enum fact_kind {
	FACT_KERNEL,
	FACT_BOOT,
	FACT_CPUS,
	FACT_TASK,
	FACT_FILE,
	FACT_DRIVER,
	FACT_FIRMWARE,
	FACT_MITIGATION,
	NR_FACT_KINDS
};

/* How a value stands to the noise, in rising order. */
enum tie {
	TIE_NONE,
	TIE_POSSIBLE, /* just the noisy hosts have it, but that may be chance */
	TIE_LIKELY,
	NR_TIES
};

/* Of the hosts that are compared. */
struct noise_count {
	size_t noisy, hosts;
};

struct fact_value {
	const char *text; /* of a boot word: NULL if it is absent, "" if no value is known */
	size_t count;
	host_vec hosts; /* worst first; empty for the usual value */
	struct noise_count with;
};

/* A setting, and the values that hosts have for it. One that could not read it has none. */
struct fleet_fact {
	enum fact_kind kind;
	const char *name;
	VEC(struct fact_value *) values; /* the commonest first */
	const struct fact_value *usual;	 /* that of more than half, or NULL */
	enum tie tie;
	const struct fact_value *tied; /* unless TIE_NONE */
	struct noise_count without;    /* of the hosts with another value than that */
	size_t rank;		       /* of the worst host with an unusual value */
};

enum oddity {
	ODD_UNKNOWN, /* there is too little to tell */
	ODD_NONE,
	ODD_NOISY,
	ODD_WORSE,
	ODD_CALM,
	ODD_FINDING,
	ODD_SETTINGS,
	NR_ODDITIES
};

extern const char *const standing_names[NR_STANDINGS];
extern const char *const fact_kind_names[NR_FACT_KINDS];
extern const char *const tie_names[NR_TIES];
extern const char *const oddity_names[NR_ODDITIES];

struct fleet {
	const char *headline;
	enum oddity oddity;
	host_vec odd, hosts; /* worst first */
	size_t standings[NR_STANDINGS];
	VEC(struct fleet_finding *) findings; /* worst first */
	VEC(struct fleet_fact *) differences; /* those that go with the noise first */
	string_vec notes;

	bool gated; /* by a budget; without one, the next three mean nothing */
	enum result result;
	size_t results[NR_RESULTS];
	const char *check_line;

	struct table texts, findings_by_key, facts_by_key, values_by_key;
	struct pool pool;
};

/* Where a host came from. */
struct host_origin {
	const char *input;
	const char *hostname; /* outranks the run's own; or NULL */
};

struct fleet *fleet_new(bool gated) __allocates;
void fleet_free(struct fleet *fleet);
/* Borrows nothing. The check is NULL unless the fleet is gated. */
void fleet_add(struct fleet *fleet, struct host_origin origin, const struct run *run,
	       const struct check *check);
void fleet_add_unreadable(struct fleet *fleet, struct host_origin origin, const char *cause);
/* Compares the hosts; their order of arrival changes nothing. Call it once, after the last. */
void fleet_finish(struct fleet *fleet);

/* "web1, web2 and 7 more" */
void fleet_name_hosts(struct strbuf *out, const host_vec *hosts, size_t most);
/* A value under its fact's name: "6.1.0", "(empty)", "mitigations=off", "no nosmt". */
void fleet_say_value(struct strbuf *out, const struct fleet_fact *fact,
		     const struct fact_value *value);
/* The same by itself: "kernel 6.1.0", "mitigations=off on the boot line". */
void fleet_say_setting(struct strbuf *out, const struct fleet_fact *fact,
		       const struct fact_value *value);

#endif
