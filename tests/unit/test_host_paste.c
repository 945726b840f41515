// SPDX-License-Identifier: GPL-2.0-only
/* Splitting a paste by host. */
#include "unit.h"

#include <corenoise/input/hosts.h>

#include "memory_stream.h"

#define TABLE "   CPU0\n 9: 5 acpi\nLOC: 7 Local timer\n"

/* "NAME[!FAILURE]=TEXT;" for each host; NULL if it is no paste of hosts. */
static char *split(const char *text)
{
	struct error err;
	struct stream *stream = stream_open_memory("paste", text, strlen(text), &err);
	struct host_paste paste = { 0 };
	struct strbuf out = { 0 };

	if (host_paste_read(&paste, stream, &err) < 0)
		strbuf_puts(&out, err.text);
	vec_for_each_ptr(part, &paste.parts)
		strbuf_printf(&out, "%s%s%s=%s;", part->name ?: "", part->failure ? "!" : "",
			      part->failure ?: "", strbuf_text(&part->text));
	host_paste_free(&paste);
	stream_close(stream);
	return out.text;
}

TEST(each_tool_is_split)
{
	static const struct {
		const char *paste, *parts;
	} cases[] = {
		{ "$ pdsh -a cat x\na:    CPU0\nb.lan:    CPU0\na:  9: 5\nb.lan:\nb.lan: LOC: 7\n",
		  "a=   CPU0\n 9: 5\n;b.lan=   CPU0\n\nLOC: 7\n;" },
		{ "10.0.0.1: x\r\n10.0.0.1: y\r\nweb_2: x\r\nweb_2: cut",
		  "10.0.0.1=x\ny\n;web_2=x\ncut;" },
		{ "a: ssh: no route\npdsh@me: a: ssh exited with exit code 255\n",
		  "a!ssh exited with exit code 255=ssh: no route\n;" },
		{ "a: ro isolcpus=2\nb: ro isolcpus=3\n", "a=ro isolcpus=2\n;b=ro isolcpus=3\n;" },
		{ "[WARNING]: old\n\033[0;33ma | CHANGED | rc=0 >>\033[0m\n\033[0;33mx\033[0m\n"
		  "b | FAILED | rc=1 >>\nynon-zero return code\n```\n",
		  "a=x\n;b!the command failed=y\n;" },
		{ "a | CHANGED | rc=0 | (stdout) x\\ny\nb | UNREACHABLE!: no route\n",
		  "a=x\ny\n;b!the command failed=no route\n;" },
		{ "a | CHANGED => {\n  \"stdout\": \"x\\ny\",\n  \"stdout_lines\": [\"x\", \"y\"]\n}\n"
		  "b | FAILED! => {\"msg\": \"no python\"}\nc | CHANGED => {\n  \"stdout\": \"x\n",
		  "a=x\ny\n;b!no python=;c!its result is cut short, or is not valid JSON=;" },
		{ "TASK [run] ***\nchanged: [a] => {\"stdout\": \"x\"}\nTASK [show] ***\n"
		  "ok: [a] => {\n  \"r.stdout_lines\": [\"x\"]\n}\nok: [b] => {\n  \"msg\": \"y\"\n}\n"
		  "fatal: [c]: UNREACHABLE! => {\"msg\": \"down\"}\nPLAY RECAP ***\na : ok=2\n",
		  "a=x\n;b=y\n;c!down=;" },
		{ "{\"plays\": [{\"tasks\": [{\"hosts\": {\"a\": {\"stdout\": \"x\"}}}]}]}",
		  "a=x\n;" },
		{ "[WARNING]: old\n```\n{\"plays\": [{\"tasks\": [{\"hosts\": {\"a\": {}}}]}]}\n```\n",
		  "a=;" },
		{ "$ run\n{\"plays\": [}", "paste: not valid JSON at line 2, column 12" },
		{ "{\"plays\": []}", "paste: holds no host's output" },
		{ "{\"changed\": true, \"stdout\": \"x\"}", "=x\n;" },
		{ "[1] 10:00:00 [SUCCESS] root@a\nx\n[2] 10:00:01 [FAILURE] b Timed out\n",
		  "a=x\n;b!the command failed=;" },
		{ "--------\na\n--------\nx\n--------\nnot a name\n--------\nb[1-2] (2)\n--------\ny\n",
		  "a=x\n--------\nnot a name\n;b[1-2]=y\n;" },
	};

	array_for_each(each, cases) {
		char *parts __autofree = split(each->paste);

		assert_string_equal(parts ?: "(not split)", each->parts);
	}
}

TEST(one_hosts_own_labels_are_no_hosts)
{
	static const char *const texts[] = {
		TABLE TABLE,
		"LOC: 7\nCAL: 9\nLOC: 8\nCAL: 10\n",
		"NET_RX: 7\nTIMER: 9\nNET_RX: 8\nTIMER: 10\n",
		"rcu: INFO: stall\nrcu: more\n",
		"From: me\nSubject: noise\nkernel: 6.1\n",
		"--------\nOutput of the command\n--------\n" TABLE,
		"{\"schema\": 1, \"changed\": 1}",
		"",
	};

	array_for_each(text, texts) {
		char *parts __autofree = split(*text);

		if (parts)
			fail_msg("split into %s", parts);
	}
}

TEST(any_interleaving_gives_each_host_its_own_lines)
{
	for (u64 round = 0, seed = 16; round < 50; round++) {
		struct strbuf text __autofree = { 0 }, own[4] = { 0 };
		char *parts __autofree = NULL;

		for (int line = 0; line < 300; line++) {
			size_t host = random_below(&seed, ARRAY_SIZE(own));
			u64 count = random_below(&seed, 1000);

			strbuf_printf(&text, "n%zu:  %d: %llu\n", host, line, count);
			if (!own[host].len)
				strbuf_printf(&own[host], "n%zu=", host);
			strbuf_printf(&own[host], " %d: %llu\n", line, count);
		}
		parts = split(text.text);
		array_for_each(lines, own) {
			strbuf_putc(lines, ';');
			assert_true(contains(parts, lines->text));
			strbuf_free(lines);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_tool_is_split),
		cmocka_unit_test(one_hosts_own_labels_are_no_hosts),
		cmocka_unit_test(any_interleaving_gives_each_host_its_own_lines),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
