/*-------------------------------------------------------------------------
 *
 * tidstore/containers/ragged.h
 *	  RAGGED: a bitmap for each block, up to its own highest offset.
 *
 * It suits blocks that differ much in their number of rows, and groups that lack many.
 *
 *   uint16 start[257] | padding to a word | the bits of block 0 | of block 1 | ...
 *
 * Starts count from the container's own, in units of 2^parameter bits: the smallest unit
 * with which they fit 16 bits.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_RAGGED_H
#define ART_TIDSTORE_RAGGED_H

#include "kind.h"

static inline BitRange
ragged_range(Container container, const void *data, uint32 block)
{
	const uint16 *starts = (const uint16 *) data + block;
	uint32 shift = container_parameter(container);

	return (BitRange){(uint32) starts[0] << shift,
					  (uint32) (starts[1] - starts[0]) << shift};
}

static pg_always_inline Probe
ragged_locate(Container container, const void *data, uint32 block,
			  uint32 offset, bool alone)
{
	BitRange range = ragged_range(container, data, block);
	bool fits = offset - 1 < range.count;
	uint32 bit = range.first + ((offset - 1) & -(uint32) fits);

	/* Rows above a block's highest TID are common, so no branch for them, here or below. */
	return (Probe){(const uint64 *) data + bit / 64, fits, bit};
}

static pg_always_inline bool
ragged_match(Probe probe)
{
	return *(const uint64 *) probe.at >> probe.key % 64 & probe.count;
}

#endif /* ART_TIDSTORE_RAGGED_H */
