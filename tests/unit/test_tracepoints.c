// SPDX-License-Identifier: GPL-2.0-only
/* The tables of tracepoints and of event types, and reading an event by its members alone. */
#include "unit.h"

#include <corenoise/base/names.h>

#include "trace/binary/record.h"
#include "trace/text/events.h"

TEST(each_type_has_its_own_name_and_each_member_its_own_key_and_bytes)
{
	array_for_each(type, event_types) {
		assert_non_null(type->name);
		for (__auto_type other = event_types; other < type; other++)
			assert_string_not_equal(type->name, other->name);
		vec_for_each(member, &type->members) {
			assert_true(member->offset >= offsetof(struct event, lost));
			assert_true(!holds_name(member) || member->size == sizeof(const char *));
			for (__auto_type other = type->members.items; other < member; other++) {
				assert_string_not_equal(member->key, other->key);
				assert_int_not_equal(member->offset, other->offset);
			}
		}
	}
}

TEST(what_is_armed_can_be_read_in_both_forms_and_no_row_hides_another)
{
	for (const struct tracepoint *point = tracepoints; point < tracepoints + nr_tracepoints;
	     point++) {
		/* A saved trace has no such probes, and its system calls may be numbered otherwise.
		 */
		bool only_live = point->arm == ARM_KPROBE || point->arm == ARM_SYSCALLS;

		assert_true(point->arm == ARM_NEVER ||
			    (point->decoder && (point->parse || only_live)));
		if (point->decoder)
			assert_ptr_equal(tracepoint_find(point->system, point->name), point);
		for (const struct tracepoint *other = tracepoints; other < point; other++)
			assert_string_not_equal(point->name, other->name);
	}
}

TEST(text_is_read_by_the_members_keys)
{
	struct event work = { .type = EVENT_WORK_QUEUE }, task = { .type = EVENT_NEW_TASK };

	assert_true(parse_members(NULL, "workqueue=a b work=ff00 function=flush.isra.0 target=-1",
				  &work));
	assert_int_equal(work.work.id, 0xff00);
	assert_ptr_equal(work.work.function, intern("flush"));
	assert_ptr_equal(work.work.workqueue, intern("a b"));
	assert_int_equal(work.work.target, NO_CPU);
	assert_false(parse_members(NULL, "workqueue=a work=1 function=f target=-2", &work));
	assert_false(parse_members(NULL, "workqueue=a function=f target=1", &work));

	assert_true(parse_members(NULL, "tid=7 thread=1 comm=Web Content", &task));
	assert_string_equal(task.new_task.task.comm, "Web Content");
	assert_int_equal(task.new_task.task.tid, 7);
	assert_true(task.new_task.is_thread);
}

TEST(a_record_is_read_by_the_members_keys)
{
	struct raw {
		char comm[COMM_LEN];
		s32 tid;
		int8_t prio;
		u32 target;
	} raw = { "feed\0stale", 7, -1, UINT32_MAX };
	const struct layout
		layout = { .fields = {
				   { offsetof(struct raw, comm), COMM_LEN, FIELD_ARRAY },
				   { offsetof(struct raw, tid), sizeof(raw.tid), FIELD_SIGNED },
				   { offsetof(struct raw, prio), sizeof(raw.prio), FIELD_SIGNED },
				   { offsetof(struct raw, target), sizeof(raw.target),
				     FIELD_UNSIGNED },
			   } };
	struct record record = { &(struct decoder){ 0 }, &layout, (u8 *)&raw, sizeof(raw), NULL };
	struct event event = { .type = EVENT_WAKING };

	assert_true(decode_members.decode(&record, &event));
	assert_memory_equal(&event.wake.task, (&(struct event_task){ 7, "feed" }),
			    sizeof(event.wake.task));
	assert_int_equal(event.wake.prio, -1);
	assert_int_equal(event.wake.target, NO_CPU);
	raw.target = MAX_CPUS;
	assert_false(decode_members.decode(&record, &event));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_type_has_its_own_name_and_each_member_its_own_key_and_bytes),
		cmocka_unit_test(what_is_armed_can_be_read_in_both_forms_and_no_row_hides_another),
		cmocka_unit_test(text_is_read_by_the_members_keys),
		cmocka_unit_test(a_record_is_read_by_the_members_keys),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
