// SPDX-License-Identifier: GPL-2.0-only
/* The files in a zip, a tar or a folder that are inputs in their own right. */
#include <unistd.h>

#include <corenoise/capture/capture.h>

#include "inputs.h"

#define MAX_MEMBERS 256

struct collector {
	struct other_files others;
	const struct input *container;
	input_vec members;
	size_t seen;
	struct error trouble; /* of the first that could not be copied */
};

static ssize_t read_member(void *file, void *buffer, size_t room)
{
	return read((intptr_t)file, buffer, room);
}

struct stream *member_open(const struct input *member, struct error *err)
{
	return stream_open_source(
		member->name, (struct byte_source){ read_member, (void *)(intptr_t)member->file },
		err);
}

/* An archive goes by only once, and a trace is read last, so each is copied. */
static bool take(struct other_files *others, const char *name, struct stream *stream)
{
	struct collector *collector = (struct collector *)others;
	struct input member = { .inner_name = xstrdup(name) };
	struct error err;
	const char *bytes;
	ssize_t len = stream_peek(stream, CAPTURE_PEEK, &bytes, &err);

	member.is_capture = len > 0 && capture_recognise(bytes, len);
	if (len <= 0 ||
	    !(member.is_capture || tracedat_detect(bytes, len) || is_perf_data(bytes, len) ||
	      (!is_archive(bytes, len) && stream_is_text(stream, &err) > 0))) {
		free(member.inner_name);
		return false;
	}
	member.file = ++collector->seen > MAX_MEMBERS ? -1 : stream_to_scratch(stream, &err);
	if (member.file >= 0) {
		*vec_push(&collector->members) = member;
		return true;
	}
	if (!*collector->trouble.text && collector->seen <= MAX_MEMBERS)
		collector->trouble = err;
	free(member.inner_name);
	return true;
}

void member_free(struct input *member)
{
	if (!member->inner_name)
		return;
	close(member->file);
	free(member->inner_name);
	free((char *)member->name);
}

/* By name, but two snapshots are often called so that this gets them backwards. */
static int in_order(const void *left, const void *right)
{
	const char *a = ((const struct input *)left)->inner_name,
		   *b = ((const struct input *)right)->inner_name;
	const char *later = "*[/_.-]@(after|end|post)?([_.-]*)";

	return COMPARE(matches(later, a), matches(later, b)) ?: strverscmp(a, b);
}

static bool is_part_of_dump(const struct collector *collector, const struct input *member)
{
	const char *top = collector->others.top;

	return top && starts_with(member->inner_name, top) &&
	       member->inner_name[strlen(top)] == '/';
}

static int check_members(const struct collector *collector, struct error *err)
{
	const char *name = collector->container->name;
	size_t captures = 0;

	vec_for_each(member, &collector->members)
		captures += member->is_capture;
	if (captures > 1)
		return fail(
			err,
			"%s: holds %zu captures; %sgive one, or compare them with corenoise diff or fleet",
			name, captures, collector->container->stream ? "unpack it, and " : "");
	if (collector->seen > MAX_MEMBERS)
		return fail(err, "%s: is over the limit of %d files that may be inputs", name,
			    MAX_MEMBERS);
	if (*collector->trouble.text)
		return fail(err, "%s: %s", name, collector->trouble.text);
	return 0;
}

int open_container(struct input *input, input_vec *members, struct error *err)
{
	struct collector collector = { .others.take = take, .container = input };
	int failed;

	input->root = input->stream ? root_open_archive(input->stream, &collector.others, err)
				    : root_open_directory(input->path, &collector.others, err);
	if (!input->root && (collector.others.machines || !collector.seen))
		failed = -1;
	else
		failed = input->root ? 0 : check_members(&collector, err);
	vec_sort(&collector.members, in_order);
	vec_for_each(member, &collector.members) {
		member->name = xasprintf("%s%s", input->name,
					 member->inner_name + ends_with(input->name, "/"));
		if (failed || is_part_of_dump(&collector, member))
			member_free(member);
		else
			*vec_push(members) = *member;
	}
	vec_free(&collector.members);
	free(collector.others.top);
	return failed;
}
