/*-------------------------------------------------------------------------
 *
 * tidstore/bits.h
 *	  BITS: a bit for each position, for groups with many TIDs at random.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_BITS_H
#define ART_TIDSTORE_BITS_H

#include "kind.h"

static inline bool
bits_test(Container container, const void *data, uint32 block, uint32 offset)
{
	return offset_fits(container, offset) &&
		   bit_is_set(data, tid_position(container, block, offset));
}

static inline void
bits_prefetch(Container container, const void *data, uint32 block, uint32 offset)
{
	art_prefetch((const uint8 *) data +
				 tid_position(container, block, offset) / 8);
}

#endif /* ART_TIDSTORE_BITS_H */
