/*-------------------------------------------------------------------------
 *
 * keys.h
 *	  Seeded sets of 64-bit keys for the tree benchmarks.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_WORKLOAD_KEYS_H
#define BENCH_WORKLOAD_KEYS_H

#include "bench/harness/workload/sample.h"

typedef struct KeySet
{
	uint64 *keys; /* in the order of loading; may repeat */
	uint64 count;
	int words;		/* of each key: see map_key.h */
	uint64 *probes; /* all of the keys, or a sample */
	uint64 nprobes;
} KeySet;

extern KeySet keys_with_probes(KeySet set, ProbeOrder order);
extern KeySet keys_of_shape(const char *typed, uint64 count);
extern KeySet keys_random(uint64 count);
extern KeySet keys_filtered(uint64 count, uint64 filter);
extern KeySet keys_fixed_height(int fanout);
extern KeySet keys_two_levels(int fanout);

#endif /* BENCH_WORKLOAD_KEYS_H */
