/*-------------------------------------------------------------------------
 *
 * tidstore/bytes.h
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

/* The parameter is this flag, and above it the mean size of a bucket in quarter bytes. */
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

static pg_attribute_always_inline bool
bytes_test(Container container, const void *data, uint32 block, uint32 offset)
{
	uint32 position = tid_position(container, block, offset);
	uint8 low = (uint8) position;
	const uint16 *starts;
	const uint8 *bucket;
	uint32 size;

	if (!offset_fits(container, offset))
		return false;
	bytes_prefetch_bucket(container, data, position >> BUCKET_SHIFT);
	starts = (const uint16 *) data + (position >> BUCKET_SHIFT);
	bucket = (const uint8 *) data + starts[0];
	size = starts[1] - starts[0];
	if (likely(!(container_parameter(container) & BYTES_HAS_CROWDED)))
		return match_byte(bucket, size, low);

	/* A branch on the bucket's form would wait for a cache miss, then mispredict. */
	return match_byte(bucket, size % BUCKET_BITMAP_SIZE, low) |
		   (crowded_word(bucket, low / 64) >> (low % 64) &
			size / BUCKET_BITMAP_SIZE);
}

static inline void
bytes_prefetch(Container container, const void *data, uint32 block,
			   uint32 offset)
{
	uint32 bucket = tid_position(container, block, offset) >> BUCKET_SHIFT;

	art_prefetch((const uint16 *) data + bucket);
	bytes_prefetch_bucket(container, data, bucket);
}

#endif /* ART_TIDSTORE_BYTES_H */
