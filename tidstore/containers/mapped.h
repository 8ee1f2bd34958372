/*-------------------------------------------------------------------------
 *
 * tidstore/containers/mapped.h
 *	  MAPPED: strips, which equal blocks can share.
 *
 * Deleting every nth row leaves only a few different blocks.
 *
 *   uint16 strip_of[256] | strip 0, which is empty | strip 1 | ...
 *
 * Each strip has as many bits as the width, and the parameter is how many there are.  A
 * builder can be read as one of these, which is how lookups see the draft.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_MAPPED_H
#define ART_TIDSTORE_MAPPED_H

#include "kind.h"

#define MAPPED_HEADER_SIZE (GROUP_BLOCKS * sizeof(uint16))

StaticAssertDecl(offsetof(Builder, words) - offsetof(Builder, strip_of) ==
					 MAPPED_HEADER_SIZE,
				 "a builder must have the layout of MAPPED");

static inline const uint64 *
mapped_strips(const void *data)
{
	return (const uint64 *) data + MAPPED_HEADER_SIZE / sizeof(uint64);
}

static inline uint32
mapped_strip_of(const void *data, uint32 block)
{
	return ((const uint16 *) data)[block];
}

static pg_always_inline Probe
mapped_locate(Container container, const void *data, uint32 block,
			  uint32 offset, bool alone)
{
	if (!offset_fits(container, offset))
		return probe_nothing(data);
	return probe_bit(
		mapped_strips(data),
		tid_position(container, mapped_strip_of(data, block), offset));
}

static pg_always_inline bool
mapped_match(Probe probe)
{
	return match_bit(probe);
}

#endif /* ART_TIDSTORE_MAPPED_H */
