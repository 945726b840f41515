// SPDX-License-Identifier: GPL-2.0-only
/* The input as one record, and as a ring-buffer page. Its first byte picks the kernel's style. */
#include "../unit/fake_kernel.h"
#include "fuzz.h"
#include "trace/binary/record.h"

#define NR_STYLES 32

struct one_page {
	const void *bytes;
	size_t size;
};

static const void *give_once(void *context, int cpu __unused, size_t *size)
{
	struct one_page *page = context;
	const void *bytes = page->bytes;

	*size = page->size;
	page->bytes = NULL;
	return bytes;
}

static void check(void *context, const struct event *event)
{
	u64 *last = context;

	require(event->time >= *last && event->type < NR_EVENT_TYPES);
	require(!event->task.comm[COMM_LEN - 1]);
	if (event->type == EVENT_SOFTIRQ_ENTRY)
		require(event->softirq.vector < NR_SOFTIRQS);
	if (event->type == EVENT_IPI_SEND)
		require(event->call.target >= NO_CPU && event->call.target < MAX_CPUS);
	*last = event->time;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct fake_kernel *kernels[NR_STYLES];
	static struct decoder *decoders[NR_STYLES];
	struct cpuset cpus = cpuset_of(0);
	u64 last = 0;
	struct event_sink sink = { check, &last };
	struct page_merger *merger;
	struct one_page page;
	event_run run = { 0 };
	void *aligned;
	int style;

	if (size < 2)
		return 0;
	style = *data % NR_STYLES;
	if (!kernels[style]) {
		kernels[style] = fake_kernel_new((struct fake_style){
			style & 1, style & 2, style & 4, style & 8, .rhel7 = style & 16 });
		decoders[style] = decoder_new(kernels[style]->tep);
	}
	aligned = memcpy(xmalloc(size - 1), data + 1, size - 1);
	decoder_append(decoders[style], 0, 0, (struct bytes){ aligned, size - 1 }, &run);
	vec_for_each(event, &run)
		sink_put(&sink, event);
	vec_free(&run);

	page = (struct one_page){ aligned, size - 1 };
	merger = page_merger_new(decoders[style], &cpus, (struct page_source){ give_once, &page });
	page_merger_run(merger, ~0ULL, &sink);
	page_merger_free(merger);
	free(aligned);
	return 0;
}
