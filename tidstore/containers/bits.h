/*-------------------------------------------------------------------------
 *
 * tidstore/containers/bits.h
 *	  BITS: a bit for each position, for groups with many TIDs at random.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_BITS_H
#define ART_TIDSTORE_BITS_H

#include "kind.h"

static pg_always_inline Probe
bits_locate(Container container, const void *data, uint32 block, uint32 offset,
			bool alone)
{
	if (!offset_fits(container, offset))
		return probe_nothing(data);
	return probe_bit(data, tid_position(container, block, offset));
}

static pg_always_inline bool
bits_match(Probe probe)
{
	return match_bit(probe);
}

#endif /* ART_TIDSTORE_BITS_H */
