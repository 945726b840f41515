// SPDX-License-Identifier: GPL-2.0-only
/* The budget file. A slip in it would loosen a gate unseen, so whatever is not right is refused. */
#include <corenoise/base/names.h>
#include <corenoise/compare/budget.h>

#define MOST_KEYS 16

/* Stores a JSON value into a member of a structure. */
typedef int reader(struct budget *budget, void *member, const cJSON *value, struct error *err);

struct key {
	const char *name; /* NULL ends a table */
	reader *read;
	size_t offset;
	bool is_list; /* of what that reads */
};

static int read_text(struct budget *budget, void *member, const cJSON *value, struct error *err)
{
	if (!cJSON_IsString(value) || !*value->valuestring)
		return fail(err, "it must be a string that is not empty");
	*(const char **)member = pool_strdup(&budget->pool, value->valuestring);
	return 0;
}

static int skip_text(struct budget *budget __unused, void *member __unused, const cJSON *value,
		     struct error *err)
{
	return cJSON_IsString(value) ? 0 : fail(err, "it must be a string");
}

static int read_version(struct budget *budget __unused, void *member __unused, const cJSON *value,
			struct error *err)
{
	u64 version = json_get_u64(value, NULL);

	if (!version || version == UNMEASURED)
		return fail(err, "a budget needs \"version\": %d", BUDGET_VERSION);
	if (version > BUDGET_VERSION)
		return fail(err,
			    "its version, %llu, needs a newer corenoise; this one reads up to %d",
			    version, BUDGET_VERSION);
	return 0;
}

static int read_duration(struct budget *budget __unused, void *member, const cJSON *value,
			 struct error *err)
{
	u64 ns;

	if (!cJSON_IsString(value))
		return fail(err, "it must be a string with a unit, like \"20us\"");
	if (parse_duration(value->valuestring, &ns, err))
		return -1;
	*(double *)member = ns;
	return 0;
}

static int read_number(struct budget *budget __unused, void *member, const cJSON *value,
		       struct error *err)
{
	*(double *)member = json_get_real(value, NULL);
	return *(double *)member < 0 ? fail(err, "it must be a number, 0 or more") : 0;
}

static int read_percent(struct budget *budget, void *member, const cJSON *value, struct error *err)
{
	if (read_number(budget, member, value, err) || *(double *)member > 100)
		return fail(err, "it must be a number from 0 to 100; 0.01 means 0.01%%");
	return 0;
}

static int read_factor(struct budget *budget, void *member, const cJSON *value, struct error *err)
{
	if (read_number(budget, member, value, err) || *(double *)member < 1)
		return fail(err, "it must be a number, 1 or more");
	return 0;
}

static int read_cpus(struct budget *budget __unused, void *member, const cJSON *value,
		     struct error *err)
{
	if (!cJSON_IsString(value))
		return fail(err, "it must be a CPU list in a string, like \"2-5,8\"");
	if (cpuset_parse_list(member, value->valuestring, NO_CPU, err))
		return -1;
	return cpuset_empty(member) ? fail(err, "it names no CPU") : 0;
}

int budget_parse_fail_on(const char *text, int *level, struct error *err)
{
	if (streq(text, "critical"))
		*level = SEVERITY_CRITICAL;
	else if (streq(text, "warning"))
		*level = SEVERITY_WARNING;
	else if (streq(text, "never"))
		*level = FAIL_ON_NEVER;
	else
		return fail(err, "'%s' is not one of critical, warning, never", text);
	return 0;
}

static int read_level(struct budget *budget, void *member, const cJSON *value, struct error *err)
{
	const char *text;

	return read_text(budget, &text, value, err) ?: budget_parse_fail_on(text, member, err);
}

static int read_date(struct budget *budget, void *member, const cJSON *value, struct error *err)
{
	struct label again = { 0 };
	struct tm date = { 0 };

	if (read_text(budget, member, value, err))
		return -1;
	/* timegm() turns February 30 into a day in March. */
	if (strptime(value->valuestring, "%Y-%m-%d", &date) && timegm(&date) >= 0)
		strftime(again.text, sizeof(again.text), "%Y-%m-%d", &date);
	if (!streq(again.text, value->valuestring))
		return fail(err, "'%s' is not a date like 2027-01-31", value->valuestring);
	return 0;
}

/* Of a word that stands alone, or before a colon. */
static int check_word(const char *what, const char *text, const char *const *words, size_t count,
		      struct error *err)
{
	char *word __autofree = xstrndup(text, MIN(strcspn(text, ":"), (size_t)NAME_MAX_LEN));
	const char *nearest = nearest_name(word, words, count);

	if (!streq(word, nearest))
		return fail(err, "unknown %s '%s'; did you mean '%s'?", what, word, nearest);
	return 0;
}

static int read_key(struct budget *budget, void *member, const cJSON *value, struct error *err)
{
	string_vec ids __autofree = { 0 };

	if (read_text(budget, member, value, err))
		return -1;
	for (size_t i = 0; i < nr_finding_ids; i++)
		*vec_push(&ids) = finding_ids[i];
	for (size_t i = 0; audit_id(i); i++)
		*vec_push(&ids) = audit_id(i);
	return check_word("finding id", value->valuestring, ids.items, ids.len, err);
}

static int read_expectation(struct budget *budget, void *member, const cJSON *value,
			    struct error *err)
{
	const char **text = vec_push((string_vec *)member);

	if (read_text(budget, text, value, err))
		return -1;
	if (!contains(*text, ":") || ends_with(*text, ":"))
		return fail(err, "'%s' is not KIND:NAME, like irq:eth0", *text);
	return check_word("kind", *text, source_kind_names, NR_SOURCE_KINDS, err);
}

static int read_function(struct budget *budget, void *member, const cJSON *value, struct error *err)
{
	return read_text(budget, vec_push((string_vec *)member), value, err);
}

static int read_list(struct budget *budget, void *member, const cJSON *value, reader *read,
		     struct error *err)
{
	int number = 0;

	if (!cJSON_IsArray(value))
		return fail(err, "it must be a list, in [ ]");
	json_for_each(item, value) {
		number++;
		if (read(budget, member, item, err))
			return error_context(err, label_printf("item %d", number).text);
	}
	return 0;
}

static int read_object(struct budget *budget, void *base, const cJSON *object,
		       const struct key *keys, struct error *err)
{
	const char *names[MOST_KEYS];
	size_t count;

	if (!cJSON_IsObject(object))
		return fail(err, "it must be an object, in { }");
	for (count = 0; keys[count].name; count++)
		names[count] = keys[count].name;
	json_for_each(value, object) {
		const struct key *key = keys;
		void *member;

		while (key->name && !streq(key->name, value->string))
			key++;
		if (!key->name)
			return fail(err, "unknown key '%.80s'; did you mean '%s'?", value->string,
				    nearest_name(value->string, names, count));
		if (json_get(object, key->name) != value)
			return fail(err, "the key '%s' is there twice", key->name);
		member = (char *)base + key->offset;
		if (key->is_list ? read_list(budget, member, value, key->read, err)
				 : key->read(budget, member, value, err))
			return error_context(err, key->name);
	}
	return 0;
}

static int read_limit(struct budget *budget, void *member __unused, const cJSON *value,
		      struct error *err)
{
	static const struct key keys[] = {
		{ "cpus", read_cpus, .offset = offsetof(struct limits, cpus) },
		{ "max_gap", read_duration, .offset = offsetof(struct limits, max_gap_ns) },
		{ "max_noise", read_percent, .offset = offsetof(struct limits, max_noise_percent) },
		{ "max_rate", read_number, .offset = offsetof(struct limits, max_rate) },
		{ "max_stall", read_duration, .offset = offsetof(struct limits, max_stall_ns) },
		{ "comment", skip_text, .offset = 0 },
		{ 0 },
	};
	struct limits *limits = vec_push(&budget->limits);

	*limits = NO_LIMITS;
	if (read_object(budget, limits, value, keys, err))
		return -1;
	if (!limits_are_set(limits))
		return fail(err, "it needs a max_gap, a max_noise, a max_rate or a max_stall");
	return 0;
}

static int read_waiver(struct budget *budget, void *member __unused, const cJSON *value,
		       struct error *err)
{
	static const struct key keys[] = {
		{ "id", read_key, .offset = offsetof(struct waiver, id) },
		{ "key", read_key, .offset = offsetof(struct waiver, key) },
		{ "reason", read_text, .offset = offsetof(struct waiver, reason) },
		{ "expires", read_date, .offset = offsetof(struct waiver, expires) },
		{ 0 },
	};
	struct waiver *waiver = vec_push(&budget->waivers);

	if (read_object(budget, waiver, value, keys, err))
		return -1;
	if (!waiver->id == !waiver->key)
		return fail(err, "it needs either an id or a key");
	if (contains(waiver->id, ":") || (waiver->key && !contains(waiver->key, ":")))
		return fail(err, "an id is like tick-running, and a key like device-irq:7:eth0");
	return waiver->reason ? 0 : fail(err, "it needs a reason");
}

static int read_tolerance(struct budget *budget, void *member, const cJSON *value,
			  struct error *err)
{
	static const struct key keys[] = {
		{ "factor", read_factor, .offset = offsetof(struct tolerance, factor) },
		{ "gap", read_duration, .offset = offsetof(struct tolerance, gap_ns) },
		{ "noise", read_percent, .offset = offsetof(struct tolerance, noise_percent) },
		{ "rate", read_number, .offset = offsetof(struct tolerance, rate) },
		{ 0 },
	};

	return read_object(budget, member, value, keys, err);
}

int budget_parse(struct budget *budget, const char *text, size_t len, struct error *err)
{
	static const struct key keys[] = {
		{ "version", read_version, .offset = 0 },
		{ "limits", read_limit, .offset = 0, true },
		{ "max_wait", read_duration, .offset = offsetof(struct budget, max_wait_ns) },
		{ "work", read_function, .offset = offsetof(struct budget, works), true },
		{ "fail_on", read_level, .offset = offsetof(struct budget, fail_on) },
		{ "isolated", read_cpus, .offset = offsetof(struct budget, isolated) },
		{ "min_duration", read_duration,
		  .offset = offsetof(struct budget, min_duration_ns) },
		{ "expect", read_expectation, .offset = offsetof(struct budget, expects), true },
		{ "waivers", read_waiver, .offset = 0, true },
		{ "tolerance", read_tolerance, .offset = offsetof(struct budget, tolerance) },
		{ "comment", skip_text, .offset = 0 },
		{ "$schema", skip_text, .offset = 0 },
		{ 0 },
	};
	cJSON *root = json_parse(text, len, err);
	const cJSON *version = json_get(root, "version");
	int failed;

	/* A newer version explains any unknown key; a missing one may be a misspelt key. */
	failed = !root || (version && read_version(budget, NULL, version, err)) ||
		 read_object(budget, budget, root, keys, err) ||
		 read_version(budget, NULL, version, err);
	cJSON_Delete(root);
	return failed ? -1 : 0;
}
