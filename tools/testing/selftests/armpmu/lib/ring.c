// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ring.h"

/* A record's size is a 16-bit field. */
#define MAX_RECORD (UINT16_MAX + 1)

struct ring ring_map(int fd, const struct perf_event_attr *attr, unsigned int pages)
{
	struct ring ring = {
		.length = (pages + 1) * getpagesize(),
		.sample_type = attr->sample_type,
		.record = malloc(MAX_RECORD),
	};

	ring.page = mmap(NULL, ring.length, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (ring.page == MAP_FAILED || !ring.record)
		err(1, "mapping an event's buffer");
	return ring;
}

void ring_unmap(struct ring *ring)
{
	munmap(ring->page, ring->length);
	free(ring->record);
}

/* Move the oldest record, which may wrap around the buffer's end, to ring->record. */
static bool take_record(struct ring *ring, struct perf_event_header *header)
{
	struct perf_event_mmap_page *page = ring->page;
	const char *data = (char *)page + page->data_offset;
	uint64_t tail = page->data_tail;
	size_t start, first_part;

	if (tail == __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE))
		return false;

	start = tail % page->data_size;
	memcpy(header, data + start, sizeof(*header));
	first_part = page->data_size - start;
	if (first_part > header->size)
		first_part = header->size;
	memcpy(ring->record, data + start, first_part);
	memcpy((char *)ring->record + first_part, data, header->size - first_part);
	__atomic_store_n(&page->data_tail, tail + header->size, __ATOMIC_RELEASE);
	return true;
}

static void decode_sample(const uint64_t *word, uint64_t type, struct sample *sample)
{
	if (type & PERF_SAMPLE_IDENTIFIER)
		word++;
	if (type & PERF_SAMPLE_IP)
		sample->ip = *word++;
	if (type & PERF_SAMPLE_TID) {
		uint32_t ids[2];

		memcpy(ids, word++, sizeof(ids));
		sample->pid = ids[0];
		sample->tid = ids[1];
	}
	if (type & PERF_SAMPLE_TIME)
		sample->time = *word++;
	word += __builtin_popcountll(type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
					     PERF_SAMPLE_STREAM_ID));
	if (type & PERF_SAMPLE_CPU)
		memcpy(&sample->cpu, word++, sizeof(sample->cpu));
	if (type & PERF_SAMPLE_PERIOD)
		sample->period = *word++;
	sample->rest = word;
}

bool ring_next(struct ring *ring, struct sample *sample)
{
	const uint64_t *body = ring->record + 1;
	struct perf_event_header header;

	while (take_record(ring, &header)) {
		switch (header.type) {
		case PERF_RECORD_SAMPLE:
			*sample = (struct sample){
				.mode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK,
			};
			decode_sample(body, ring->sample_type, sample);
			return true;
		case PERF_RECORD_LOST:
			ring->lost += body[1];
			break;
		case PERF_RECORD_THROTTLE:
			ring->throttles++;
			break;
		case PERF_RECORD_UNTHROTTLE:
			ring->unthrottles++;
			break;
		}
	}
	return false;
}

unsigned int ring_drain(struct ring *ring)
{
	unsigned int samples = 0;
	struct sample sample;

	while (ring_next(ring, &sample))
		samples++;
	return samples;
}
