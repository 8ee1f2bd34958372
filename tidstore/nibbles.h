/*-------------------------------------------------------------------------
 *
 * tidstore/nibbles.h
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

/* Load the nibble along with the mask, by a guess as in bytes_prefetch_bucket. */
static inline void
nibbles_prefetch_kept(Container container, const uint8 *data, uint32 position)
{
	art_prefetch(nibbles_kept(container, data) +
				 position * container_parameter(container) /
					 (8 * BUCKET_POSITIONS));
}

static pg_attribute_always_inline bool
nibbles_test(Container container, const void *data, uint32 block, uint32 offset)
{
	uint32 position = tid_position(container, block, offset);
	uint32 bucket = position >> BUCKET_SHIFT;
	uint64 mask;
	uint32 n;

	if (!offset_fits(container, offset))
		return false;
	nibbles_prefetch_kept(container, data, position);

	/* The position's own nibble goes to the top, with those before it below. */
	mask = nibbles_mask(data, bucket) << (63 - position / 4 % 64);
	n = nibbles_start(data, bucket) + count_bits(mask << 1);
	return nibble_at(nibbles_kept(container, data), n) >> (position % 4) &
		   mask >> 63;
}

static inline void
nibbles_prefetch(Container container, const void *data, uint32 block,
				 uint32 offset)
{
	uint32 position = tid_position(container, block, offset);

	art_prefetch((const uint8 *) data +
				 (position >> BUCKET_SHIFT) * NIBBLES_ENTRY_SIZE);
	nibbles_prefetch_kept(container, data, position);
}

#endif /* ART_TIDSTORE_NIBBLES_H */
