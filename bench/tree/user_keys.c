/*-------------------------------------------------------------------------
 *
 * user_keys.c
 *	  bench_keys(): the user's own integers as keys.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "lib/qunique.h"
#include "miscadmin.h"

#include "bench/tree/structures.h"
#include "common/args.h"
#include "common/memory.h"

PG_FUNCTION_INFO_V1(bench_keys);

#define SIGN_BIT (UINT64CONST(1) << 63)

/*
 * Unsigned keys in the order of the signed ones.  Flipping the sign bit does that, but
 * would make the server's tree of small keys eight levels high, so only where needed.
 */
static KeySet
arg_keys(FunctionCallInfo fcinfo, int argno)
{
	int count;
	const int64 *given = arg_int8_array(fcinfo, argno, "keys", &count);
	KeySet set = {.count = count, .words = 1};
	uint64 flip = 0;

	if (count == 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"keys\" must not be empty"));
	set.keys = memory_limit_alloc(count, sizeof(uint64), "the keys");
	for (int i = 0; i < count; i++)
		flip |= (uint64) given[i] & SIGN_BIT;
	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		set.keys[i] = (uint64) given[i] ^ flip;
	}
	return keys_with_probes(set, ORDER_HEAP);
}

static int
compare_keys(const void *a, const void *b)
{
	uint64 left = *(const uint64 *) a;
	uint64 right = *(const uint64 *) b;

	return (left > right) - (left < right);
}

/* The different keys, ascending.  The result has no probes. */
static KeySet
sort_keys(const KeySet *set)
{
	KeySet sorted = {memory_limit_alloc(set->count, sizeof(uint64), "the keys"),
					 .words = 1};

	memcpy(sorted.keys, set->keys, set->count * sizeof(uint64));
	sort_tid_numbers(sorted.keys, set->count);
	sorted.count =
		qunique(sorted.keys, set->count, sizeof(uint64), compare_keys);
	return sorted;
}

/*
 * For each probe, an absent key in the gap after it, so that misses are spread as the
 * keys are.  With no gap, it is as far past the last key as the probe is past the first.
 */
static uint64 *
make_misses(const KeySet *set, KeySet sorted)
{
	uint64 *misses =
		memory_limit_alloc(set->nprobes, sizeof(uint64), "the probes");
	const uint64 *last = &sorted.keys[sorted.count - 1];
	Rng rng = rng_start(STREAM_KEYS);

	for (uint64 i = 0; i < set->nprobes; i++)
	{
		const uint64 *key =
			&sorted.keys[find_sorted_key(&sorted, &set->probes[i])];
		uint64 gap = key < last ? key[1] - key[0] - 1 : 0;

		if (gap > 0)
			misses[i] = *key + 1 + rng_below(&rng, gap);
		else
		{
			/* That can wrap around to a key. */
			misses[i] = *last + 1 + (key - sorted.keys);
			while (misses[i] <= *last &&
				   find_sorted_key(&sorted, &misses[i]) >= 0)
				misses[i] = rng_next(&rng);
		}
	}
	return misses;
}

Datum
bench_keys(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	List *structures = arg_structures(fcinfo, 1, false);
	KeySet set = arg_keys(fcinfo, 0);
	KeySet sorted = sort_keys(&set);

	return race_structures(call, structures, set, sorted,
						   make_misses(&set, sorted));
}
