/*-------------------------------------------------------------------------
 *
 * tidstore/shorts.h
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

static pg_attribute_always_inline bool
shorts_test(Container container, const void *data, uint32 block, uint32 offset)
{
	uint32 position = tid_position(container, block, offset);
	const uint16 *starts;

	if (!offset_fits(container, offset))
		return false;
	starts = (const uint16 *) data + (position >> bucket_shift(container));
	return match_short((const uint16 *) data + starts[0], starts[1] - starts[0],
					   (uint16) position);
}

static inline void
shorts_prefetch(Container container, const void *data, uint32 block,
				uint32 offset)
{
	art_prefetch(data);
}

#endif /* ART_TIDSTORE_SHORTS_H */
