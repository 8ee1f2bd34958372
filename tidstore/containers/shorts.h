/*-------------------------------------------------------------------------
 *
 * tidstore/containers/shorts.h
 *	  SHORTS: a list of positions, for groups where under about 1% of them are in use.
 *
 * bucket.h has the layout.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_SHORTS_H
#define ART_TIDSTORE_SHORTS_H

#include "bucket.h"
#include "match.h"

static pg_always_inline Probe
shorts_locate(Container container, const void *data, uint32 block,
			  uint32 offset, bool alone)
{
	return buckets_locate(container, data, block, offset);
}

static pg_always_inline bool
shorts_match(Probe probe)
{
	return match_short(probe.at, probe.count, (uint16) probe.key);
}

#endif /* ART_TIDSTORE_SHORTS_H */
