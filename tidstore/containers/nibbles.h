/*-------------------------------------------------------------------------
 *
 * tidstore/containers/nibbles.h
 *	  NIBBLES: for wide groups where about 7% to 18% of the positions are in use.
 *
 * It is a bitmap without its empty nibbles.  Each bucket of 256 positions has a 64-bit
 * mask of the nibbles that are kept, and the number kept before it:
 *
 *   uint16 start, uint64 mask | start, mask | ... | uint16 total | the nibbles
 *
 * The parameter is the mean number of nibbles in a bucket, times four.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_NIBBLES_H
#define ART_TIDSTORE_NIBBLES_H

#include "bucket.h"

#define NIBBLES_ENTRY_SIZE ((uint32) (sizeof(uint16) + sizeof(uint64)))

static inline uint32
nibbles_header_size(uint32 width)
{
	return width * NIBBLES_ENTRY_SIZE + sizeof(uint16);
}

static inline uint32
nibbles_start(const uint8 *data, uint32 bucket)
{
	return *(const uint16 *) (data + bucket * NIBBLES_ENTRY_SIZE);
}

static inline uint64
nibbles_mask(const uint8 *data, uint32 bucket)
{
	uint64 mask;

	memcpy(&mask, data + bucket * NIBBLES_ENTRY_SIZE + sizeof(uint16),
		   sizeof(mask));
	return mask;
}

static inline const uint8 *
nibbles_kept(Container container, const uint8 *data)
{
	return data + nibbles_header_size(container_width(container));
}

/* The low four bits of the result are the n'th nibble. */
static inline uint32
nibble_at(const uint8 *kept, uint32 n)
{
	return kept[n / 2] >> (n % 2 * 4);
}

/*
 * Which nibble is wanted takes long to work out, so that is left to _match.  It is loaded
 * along with the mask, from where it would be if all buckets were alike.  The probe has the
 * bucket's entry, and counts the bytes from there to the nibbles.
 */
static pg_always_inline Probe
nibbles_locate(Container container, const void *data, uint32 block,
			   uint32 offset, bool alone)
{
	uint32 position = tid_position(container, block, offset);
	const uint8 *entry =
		(const uint8 *) data + (position >> BUCKET_SHIFT) * NIBBLES_ENTRY_SIZE;
	const uint8 *kept = nibbles_kept(container, data);

	if (!offset_fits(container, offset))
		return probe_nothing(data);
	art_prefetch(kept + position * container_parameter(container) /
							(8 * BUCKET_POSITIONS));
	return (Probe){entry, (uint32) (kept - entry), position};
}

static pg_always_inline bool
nibbles_match(Probe probe)
{
	uint64 mask;
	uint32 n;

	if (unlikely(probe.count == 0))
		return false;

	/* The position's own nibble goes to the top, with those before it below. */
	mask = nibbles_mask(probe.at, 0) << (63 - probe.key / 4 % 64);
	n = nibbles_start(probe.at, 0) + count_bits(mask << 1);
	return nibble_at((const uint8 *) probe.at + probe.count, n) >>
			   (probe.key % 4) &
		   mask >> 63;
}

#endif /* ART_TIDSTORE_NIBBLES_H */
