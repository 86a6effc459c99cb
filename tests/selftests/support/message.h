/* SPDX-License-Identifier: GPL-2.0 */
/* Netlink by hand, so that the module is tested apart from the library, and with bad input. */
#ifndef SUPPORT_MESSAGE_H
#define SUPPORT_MESSAGE_H

#include <linux/genetlink.h>
#include <stddef.h>
#include <stdint.h>

#include "uapi/pmuscope.h"

struct message {
	struct nlmsghdr header;
	struct genlmsghdr generic;
	uint8_t attributes[32768];
};

/* The extended ACK of the last refusal. */
extern char refusal[128];

/* Called on either side of the system call in which the module does its work. */
extern struct around {
	void (*before)(void), (*after)(void);
} around_send;

/* The module has been loaded anew, under another number. */
void forget_family(void);

void message_begin(struct message *message, enum pmuscope_command command);
struct nlattr *put(struct message *message, int type, const void *data, size_t size);
void put_u32(struct message *message, int type, uint32_t value);
void put_u64(struct message *message, int type, uint64_t value);
struct nlattr *nest_begin(struct message *message, int type);
void nest_end(struct message *message, struct nlattr *nest);

/* Sends @message and replaces it with the reply, if there is one. Returns 0 or -errno. */
int transact(struct message *message);

/* The first attribute of @type after @previous, or from the start if that is NULL. */
const struct nlattr *find(const struct message *message, int type, const struct nlattr *previous);
const struct nlattr *find_nested(const struct nlattr *nest, int type);
/* Of a u32 or a u64; 0 for NULL. */
uint64_t number(const struct nlattr *attribute);

static inline const void *payload(const struct nlattr *attribute)
{
	return attribute + 1;
}

/* A socket that hears of state changes. */
int subscribe(void);

#endif
