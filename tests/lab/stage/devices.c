// SPDX-License-Identifier: GPL-2.0-only
/* Roles that keep a device busy. */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <netinet/in.h>
#include <pty.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stage.h"

#define LONGEST_BURST 64
#define BLOCK 4096

static int out_fd, in_fd;
static u64 misses, worst;

static void send_burst(void)
{
	static char payload[64];
	struct iovec data = { payload, sizeof(payload) };
	struct mmsghdr burst[LONGEST_BURST];

	array_for_each(message, burst)
		*message = (struct mmsghdr){ .msg_hdr = { .msg_iov = &data, .msg_iovlen = 1 } };
	must(sendmmsg(out_fd, burst, MIN(settings.burst, LONGEST_BURST), 0), "sendmmsg");
}

static void sink(void)
{
	char packet[64];

	while (!stopping)
		must(recv(in_fd, packet, sizeof(packet), 0), "recv");
}

/* It sends to a socket of its own, or with --value to an address on the guest's own wire. */
void role_udp(void)
{
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof(address);

	if (!settings.lifetime)
		errx(2, "udp needs --for, as a flood can starve whatever would stop it");
	in_fd = must(socket(AF_INET, SOCK_DGRAM, 0), "socket");
	out_fd = must(socket(AF_INET, SOCK_DGRAM, 0), "socket");
	must(bind(in_fd, (struct sockaddr *)&address, size), "bind");
	must(getsockname(in_fd, (struct sockaddr *)&address, &size), "getsockname");
	if (settings.value && !inet_aton(settings.value, &address.sin_addr))
		errx(2, "'%s' is not an address", settings.value);
	must(connect(out_fd, (struct sockaddr *)&address, size), "connect");
	if (!settings.value)
		start_sibling(sink);
	take_place();
	repeat(send_burst);
}

static void pass_byte(void)
{
	u64 sent_at = clock_ns(CLOCK_MONOTONIC), took;
	char byte = 'x';

	must(write(out_fd, &byte, 1), "write");
	must(read(in_fd, &byte, 1), "read");
	took = clock_ns(CLOCK_MONOTONIC) - sent_at;
	misses += took > settings.deadline;
	worst = MAX(worst, took);
}

void role_pty(void)
{
	struct termios raw = {};

	cfmakeraw(&raw);
	must(openpty(&out_fd, &in_fd, NULL, &raw, NULL), "openpty");
	take_place();
	repeat(pass_byte);
	printf("misses %llu\nworst_ns %llu\n", misses, worst);
}

static void send_byte(void)
{
	must(write(out_fd, "x", 1), "write");
}

void role_serial(void)
{
	out_fd = must_open("/dev/ttyS1", O_WRONLY);
	take_place();
	repeat(send_byte);
}

static void read_block(void)
{
	static _Alignas(BLOCK) char block[BLOCK];

	must(pread(in_fd, block, BLOCK, 0), settings.device);
}

/* It never sleeps, so each completion finds it running. */
static void read_block_and_spin(void)
{
	static _Alignas(BLOCK) char block[BLOCK];
	static aio_context_t context;
	struct iocb request = { .aio_fildes = in_fd,
				.aio_buf = (uintptr_t)block,
				.aio_nbytes = BLOCK };
	struct io_event done;

	if (!context)
		must(syscall(SYS_io_setup, 1, &context), "io_setup");
	must(syscall(SYS_io_submit, context, 1, &(struct iocb *){ &request }), "io_submit");
	do
		busy_for(settings.busy);
	while (!stopping &&
	       !syscall(SYS_io_getevents, context, 0, 1, &done, &(struct timespec){ 0 }));
}

void role_disk(void)
{
	in_fd = must_open(settings.device, O_RDONLY | O_DIRECT);
	take_place();
	repeat(settings.busy ? read_block_and_spin : read_block);
}
