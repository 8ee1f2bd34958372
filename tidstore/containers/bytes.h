/*-------------------------------------------------------------------------
 *
 * tidstore/containers/bytes.h
 *	  BYTES: for groups where about 1% to 10% of the positions are in use.
 *
 * Each bucket of 256 positions lists the low bytes of those that are in use:
 *
 *   uint16 start[nbuckets + 1] | the bytes of bucket 0 | of bucket 1 | ...
 *
 * Starts count bytes from the container's own.  A bucket with 32 positions or more is
 * crowded, and has a bitmap of 32 bytes instead.  That bounds the search, and lets a few
 * full blocks share a group with many sparse ones.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_BYTES_H
#define ART_TIDSTORE_BYTES_H

#include "bucket.h"
#include "match.h"

/*
 * The parameter is this flag, and above it the mean size of a bucket in quarter bytes.
 * That is 0 in a small store, where a lookup has no cache miss to shorten.
 */
#define BYTES_HAS_CROWDED 1

/* A crowded bucket can start at any byte. */
static inline uint64
crowded_word(const uint8 *bucket, uint32 i)
{
	uint64 word;

	memcpy(&word, bucket + i * sizeof(word), sizeof(word));
	return word;
}

/*
 * Start loading a bucket from where it would be if all were alike, rather than wait
 * for its start and then miss the cache a second time.
 */
static inline void
bytes_prefetch_bucket(Container container, const uint8 *data, uint32 bucket)
{
	const uint32 eighths_of_mean = container_parameter(container);
	const uint8 *entries = data + container_width(container) * sizeof(uint16);

	/* The middle of what a search reads is the likeliest to be in the right line. */
	art_prefetch(entries + bucket * eighths_of_mean / 8 + MATCH_BYTES / 2);
}

static pg_always_inline Probe
bytes_locate(Container container, const void *data, uint32 block, uint32 offset,
			 bool alone)
{
	uint32 position = tid_position(container, block, offset);
	const uint16 *starts;
	Probe probe;

	if (!offset_fits(container, offset))
		return probe_nothing(data);
	starts = (const uint16 *) data + (position >> BUCKET_SHIFT);
	probe = (Probe){(const uint8 *) data + starts[0], starts[1] - starts[0],
					(uint8) position};
	if (alone && container_parameter(container) == 0)
		return probe;

	if (alone)
		bytes_prefetch_bucket(container, data, position >> BUCKET_SHIFT);
	probe.key |= (container_parameter(container) & BYTES_HAS_CROWDED)
				 << BUCKET_SHIFT;
	return probe;
}

static pg_always_inline bool
bytes_match(Probe probe)
{
	uint8 low = (uint8) probe.key;

	/* Above the low byte, the key says whether the container has a crowded bucket. */
	if (likely(probe.key < BUCKET_POSITIONS))
		return match_byte(probe.at, probe.count, low);

	/* A branch on the bucket's form would wait for a cache miss, then mispredict. */
	return match_byte(probe.at, probe.count % BUCKET_BITMAP_SIZE, low) |
		   (crowded_word(probe.at, low / 64) >> (low % 64) &
			probe.count / BUCKET_BITMAP_SIZE);
}

#endif /* ART_TIDSTORE_BYTES_H */
