// SPDX-License-Identifier: GPL-2.0
#include "models/formats/smf_stream.h"

#include <string.h>

#define WORD	    4
#define DATE_OFFSET 10
#define MAX_RECORD  (1 << 20)
#define LARGE_BLOCK 0x80

enum segment {
	WHOLE,
	FIRST,
	LAST,
	MIDDLE
};

/* Every record has its date as packed decimal, 0cyydddF. */
static bool has_date(const GString *head, size_t offset)
{
	const uint8_t *date = (const uint8_t *)head->str + offset;

	return offset + WORD <= head->len && date[0] <= 1 && date[1] <= 0x99 && date[2] <= 0x36 &&
	       (date[3] & 0xf) == 0xf;
}

static bool has_rdw(const GString *head, size_t offset)
{
	return has_date(head, offset + DATE_OFFSET) && (uint8_t)head->str[offset + 2] <= FIRST &&
	       !head->str[offset + 3];
}

enum smf_framing smf_framing(const GString *head)
{
	if (has_rdw(head, WORD))
		return SMF_BLOCKS;
	if (has_rdw(head, 0))
		return SMF_RECORDS;
	return has_date(head, DATE_OFFSET - WORD) && !head->str[2] ? SMF_UNFRAMED : SMF_NOT_SMF;
}

static size_t take(struct smf_stream *stream, uint8_t *into, size_t size)
{
	size_t got = 0;

	if (stream->offset < stream->head->len) {
		got = MIN(size, stream->head->len - stream->offset);
		memcpy(into, stream->head->str + stream->offset, got);
	}
	got += fread(into + got, 1, size - got, stream->file);
	stream->offset += got;
	return got;
}

static bool damaged(struct smf_stream *stream, const char *damage)
{
	stream->damage = damage;
	return false;
}

static bool take_word(struct smf_stream *stream, uint8_t word[WORD])
{
	size_t got = take(stream, word, WORD);

	if (got != WORD && (got || stream->offset < stream->block_end || ferror(stream->file)))
		return damaged(stream, "is cut short");
	return got == WORD;
}

static bool take_rdw(struct smf_stream *stream, uint8_t word[WORD])
{
	if (stream->framing == SMF_BLOCKS && stream->offset >= stream->block_end) {
		uint32_t length;

		if (!take_word(stream, word))
			return false;
		length = (word[0] & ~LARGE_BLOCK) << 8 | word[1];
		if (word[0] & LARGE_BLOCK)
			length = length << 16 | word[2] << 8 | word[3];
		stream->block_end = stream->offset - WORD + length;
	}
	return take_word(stream, word);
}

bool smf_stream_next(struct smf_stream *stream, GByteArray *record)
{
	uint8_t rdw[WORD];

	g_byte_array_set_size(record, 0);
	while (take_rdw(stream, rdw)) {
		size_t length = rdw[0] << 8 | rdw[1], had;
		bool starts = rdw[2] == WHOLE || rdw[2] == FIRST;

		if (length < WORD || rdw[2] > MIDDLE || rdw[3] || starts != !record->len ||
		    record->len > MAX_RECORD)
			return damaged(stream, "has a damaged record descriptor");
		if (starts)
			g_byte_array_append(record, rdw, WORD);
		had = record->len;
		g_byte_array_set_size(record, had + length - WORD);
		if (take(stream, record->data + had, length - WORD) != length - WORD)
			break;
		if (rdw[2] == WHOLE || rdw[2] == LAST)
			return true;
	}
	return record->len && damaged(stream, "is cut short");
}
