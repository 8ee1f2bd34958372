/*-------------------------------------------------------------------------
 *
 * keys.c
 *	  Seeded sets of 64-bit keys for the tree benchmarks.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "datatype/timestamp.h"
#include "miscadmin.h"

#include "bench/harness/workload/keys.h"
#include "common/args.h"
#include "common/memory.h"

#define FIXED_HEIGHT_MAX_KEYS 327680

/* 2025-01-01, as the server counts: in microseconds from the year 2000. */
#define FIRST_TIMESTAMP (9132 * USECS_PER_DAY)

/* The first number that the server gives to a user's relation. */
#define FIRST_FILE 16384

static KeySet
allocate_keys(uint64 count)
{
	memory_limit_require(
		((double) count + bench_lookups(count)) * sizeof(uint64), "the keys");
	report_progress("generating keys");
	return (KeySet){memory_limit_alloc(count, sizeof(uint64), "the keys"),
					count, 1};
}

KeySet
keys_with_probes(KeySet set, ProbeOrder order)
{
	Sampler sampler = sampler_start(set.count, order);
	size_t key_size = set.words * sizeof(uint64);

	set.nprobes = sampler.wanted;
	set.probes = memory_limit_alloc(set.nprobes, key_size, "the probes");
	for (uint64 i = 0; i < set.nprobes; i++)
		memcpy(&set.probes[i * set.words],
			   &set.keys[sampler_next(&sampler) * set.words], key_size);
	sampler_arrange(&sampler, set.probes, key_size);
	return set;
}

/* These are all different, since the generator's period is 2^64. */
KeySet
keys_random(uint64 count)
{
	KeySet set = allocate_keys(count);
	Rng rng = rng_start(STREAM_KEYS);

	for (uint64 i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		set.keys[i] = rng_next(&rng);
	}
	return keys_with_probes(set, ORDER_SHUFFLED);
}

/* The number of bits that the filter keeps of a byte sets that level's fanout. */
KeySet
keys_filtered(uint64 count, uint64 filter)
{
	KeySet set = allocate_keys(count);

	for (uint64 i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		set.keys[i] = rng_mix(i) & filter;
	}
	return keys_with_probes(set, ORDER_SHUFFLED);
}

/* Count in base "fanout" in the low bytes, a digit a byte; the rest go above. */
static KeySet
keys_in_base(uint64 count, int fanout, int ndigits)
{
	KeySet set = allocate_keys(count);

	for (uint32 i = 0; i < count; i++)
	{
		uint32 rest = i;
		uint64 key = 0;

		for (int digit = 0; digit < ndigits; digit++, rest /= fanout)
			key |= (uint64) (rest % fanout) << (digit * BITS_PER_BYTE);
		set.keys[i] = key | (uint64) rest << (ndigits * BITS_PER_BYTE);
	}
	return keys_with_probes(set, ORDER_HEAP);
}

KeySet
keys_fixed_height(int fanout)
{
	uint64 square = (uint64) fanout * fanout;

	return keys_in_base(Min(FIXED_HEIGHT_MAX_KEYS, 256 * square * square),
						fanout, 4);
}

KeySet
keys_two_levels(int fanout)
{
	return keys_in_base((uint64) fanout * fanout, fanout, 1);
}

/* Ascending, with random gaps of 1 to max_gap microseconds. */
static void
fill_timestamps(KeySet *set, Rng *rng, uint64 max_gap)
{
	uint64 now = FIRST_TIMESTAMP;

	for (uint64 i = 0; i < set->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		now += 1 + rng_below(rng, max_gap);
		set->keys[i] = now;
	}
}

/*
 * What a buffer pool holds: some of the blocks of files of very different
 * sizes, which arrive in random order.
 */
static void
fill_file_blocks(KeySet *set, Rng *rng, uint64 max_gap)
{
	const int max_size_log2 = 14;
	uint64 file = FIRST_FILE;
	uint64 block = 0;
	uint64 left = 0;

	for (uint64 i = 0; i < set->count; i++, left--)
	{
		CHECK_FOR_INTERRUPTS();
		if (left == 0)
		{
			file += 1 + rng_below(rng, max_gap);
			block = 0;
			left = UINT64CONST(1) << rng_below(rng, max_size_log2 + 1);
		}
		set->keys[i] = file << 32 | block;
		block += 1 + rng_below(rng, max_gap);
	}
	rng_shuffle(rng, set->keys, set->count, sizeof(uint64));
}

static const struct
{
	const char *name;
	void (*fill)(KeySet *set, Rng *rng, uint64 max_gap);
	uint64 max_gap;
} key_shapes[] = {
	{"dense_timestamps", fill_timestamps, 3},
	{"medium_timestamps", fill_timestamps, 2000},
	{"sparse_timestamps", fill_timestamps, 2 * USECS_PER_SEC},
	{"file_blocks", fill_file_blocks, 4},
};

KeySet
keys_of_shape(const char *typed, uint64 count)
{
	int shape = name_lookup_in_table("shape", typed, key_shapes);
	KeySet set = allocate_keys(count);
	Rng rng = rng_start(STREAM_KEYS);

	key_shapes[shape].fill(&set, &rng, key_shapes[shape].max_gap);
	return keys_with_probes(set, ORDER_SHUFFLED);
}
