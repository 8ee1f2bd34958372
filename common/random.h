/*-------------------------------------------------------------------------
 *
 * random.h
 *	  A seeded generator that gives the same numbers on every server.
 *
 * This is SplitMix64 (Steele, Lea and Flood, 2014).  The server's own
 * generator changed in 15, so it would not do.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_WORKLOAD_RANDOM_H
#define BENCH_WORKLOAD_RANDOM_H

#include "common/mix.h"
#include "common/settings.h"

typedef struct Rng
{
	uint64 state;
} Rng;

/* Streams, so that a change in one input leaves the others as they were. */
enum
{
	STREAM_DEAD_ROWS = 1,
	STREAM_PROBES,
	STREAM_BLOCK_SIZES,
	STREAM_LOAD_ORDER,
	STREAM_KEYS,
	STREAM_PLAN_SAMPLE,
	STREAM_PLAN_DEATHS,
	STREAM_PLAN_LEAVES,
	STREAM_BUFFER_TAGS,
	STREAM_BITMAP_INPUTS = 1000, /* and one more for each further input */
	STREAM_TRAFFIC = 1000000,	 /* and one more for each round and process */
};

/* Seed from bench_radix_tree.seed.  Different streams are independent. */
static inline Rng
rng_start(uint32 stream)
{
	Rng rng = {rng_mix((uint64) stream << 32 | (uint32) bench_seed)};

	return rng;
}

static inline uint64
rng_next(Rng *rng)
{
	rng->state += UINT64CONST(0x9e3779b97f4a7c15);
	return rng_mix(rng->state);
}

/* Uniform in [0, bound).  The bias is under bound / 2^64. */
static inline uint64
rng_below(Rng *rng, uint64 bound)
{
	return rng_next(rng) % bound;
}

/* Uniform in [0, 1). */
static inline double
rng_fraction(Rng *rng)
{
	return (double) (rng_next(rng) >> 11) / (UINT64CONST(1) << 53);
}

extern uint64 rng_biased_bits(Rng *rng, double probability);
extern void rng_shuffle(Rng *rng, void *array, uint64 count, size_t size);

#endif /* BENCH_WORKLOAD_RANDOM_H */
