/*-------------------------------------------------------------------------
 *
 * tidstore/runs.h
 *	  RUNS: the first and last position of each run, for TIDs that come in stretches.
 *
 * bucket.h has the layout.  A run that crosses into the next bucket is cut there.  Where
 * blocks differ in their number of rows, runs also break at most blocks' ends; 4 bytes a
 * block are still far less than a bitmap.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_RUNS_H
#define ART_TIDSTORE_RUNS_H

#include "bucket.h"
#include "match.h"

/* In the 16-bit words that starts count. */
#define RUN_LENGTH (sizeof(Run) / sizeof(uint16))

static pg_attribute_always_inline bool
runs_test(Container container, const void *data, uint32 block, uint32 offset)
{
	uint32 position = tid_position(container, block, offset);
	const uint16 *starts;

	if (!offset_fits(container, offset))
		return false;
	starts = (const uint16 *) data + (position >> bucket_shift(container));
	return match_run((const Run *) ((const uint16 *) data + starts[0]),
					 (uint32) (starts[1] - starts[0]) / RUN_LENGTH,
					 (uint16) position);
}

static inline void
runs_prefetch(Container container, const void *data, uint32 block, uint32 offset)
{
	art_prefetch(data);
}

#endif /* ART_TIDSTORE_RUNS_H */
