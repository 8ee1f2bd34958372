/*-------------------------------------------------------------------------
 *
 * tidstore/containers/runs.h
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

static pg_always_inline Probe
runs_locate(Container container, const void *data, uint32 block, uint32 offset,
			bool alone)
{
	return buckets_locate(container, data, block, offset);
}

static pg_always_inline bool
runs_match(Probe probe)
{
	return match_run(probe.at, probe.count / RUN_LENGTH, (uint16) probe.key);
}

#endif /* ART_TIDSTORE_RUNS_H */
