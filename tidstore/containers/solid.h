/*-------------------------------------------------------------------------
 *
 * tidstore/containers/solid.h
 *	  SOLID: offsets 1 to the width of a range of blocks, in the tree's value itself.
 *
 * That is what a bulk delete leaves.  The parameter is the first block, and the place is
 * how many more there are.  The range may wrap round, so it can also be all blocks but a
 * range.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_SOLID_H
#define ART_TIDSTORE_SOLID_H

#include "kind.h"

static inline bool
solid_has_block(Container container, uint32 block)
{
	return (uint8) (block - container_parameter(container)) <=
		   container_place(container);
}

static pg_always_inline Probe
solid_locate(Container container, const void *data, uint32 block, uint32 offset,
			 bool alone)
{
	return (Probe){.count = offset_fits(container, offset) &&
							solid_has_block(container, block)};
}

static pg_always_inline bool
solid_match(Probe probe)
{
	return probe.count;
}

#endif /* ART_TIDSTORE_SOLID_H */
