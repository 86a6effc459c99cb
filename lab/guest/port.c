// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "guest.h"

/* The serial controller is the machine's first virtio device. */
#define PORT	      "/dev/vport0p1"
#define PORT_RETRY_US 2000
#define PORT_RETRIES  15000

static int port;

int port_open(void)
{
	/* The driver adds the port some time after it has loaded. */
	for (int tries = 0; (port = open(PORT, O_RDWR | O_CLOEXEC)) < 0; tries++) {
		if (tries == PORT_RETRIES)
			die("cannot open " PORT);
		usleep(PORT_RETRY_US);
	}
	return port;
}

void port_send(enum frame_type type, const void *data, size_t length)
{
	static struct frame frame;
	size_t size = sizeof(frame.header) + length;

	frame.header = (struct frame_header){ type, length };
	if (length)
		memcpy(frame.data, data, length);
	for (ssize_t done = 0, step; (size_t)done < size; done += step) {
		step = write(port, (char *)&frame + done, size - done);
		if (step < 0)
			die("cannot write to the host");
	}
}

static void receive(void *data, size_t size)
{
	for (ssize_t done = 0, step; (size_t)done < size; done += step) {
		step = read(port, (char *)data + done, size - done);
		if (step <= 0)
			die("cannot read from the host");
	}
}

void port_receive(struct frame *frame)
{
	receive(&frame->header, sizeof(frame->header));
	receive(frame->data, frame->header.length);
}
