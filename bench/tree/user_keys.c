/*-------------------------------------------------------------------------
 *
 * user_keys.c
 *	  bench_keys(): the user's own keys in trees, hash tables and a sorted array.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "lib/qunique.h"
#include "miscadmin.h"

#include "bench/harness/key_race.h"
#include "common/args.h"
#include "common/memory.h"

PG_FUNCTION_INFO_V1(bench_keys);

#define KEYS_PER_RANGE 100
#define MAX_RANGES 10000
#define SIGN_BIT (UINT64CONST(1) << 63)

typedef struct Structure
{
	const char *name;
	const MapType *type; /* NULL if this server lacks it */
	const char *note;
} Structure;

static const Structure structures[] = {
	{"radix_tree", &radix_tree_map},
#ifdef HAVE_CORE_RADIX_TREE
	{"core_radix_tree", &core_radix_tree_map, "iterates only from its first key"},
#else
	{"core_radix_tree"},
#endif
	{"simplehash", &simplehash_map, "has no order"},
	{"dynahash", &dynahash_map, "has no order"},
	{"sorted_array", &sorted_array_map,
	 "sorted once, after all inserts; cannot change"},
};

static List *
append_structures(List *chosen, const char *name)
{
	const Structure *structure;

	if (name_matches(name, "all"))
	{
		for (int i = 0; i < lengthof(structures); i++)
		{
			if (structures[i].type != NULL)
				chosen = append_structures(chosen, structures[i].name);
		}
		return chosen;
	}
	structure = &structures[name_lookup_in_table("structure", name, structures)];
	if (structure->type == NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("structure \"%s\" needs PostgreSQL 17 or later",
					   structure->name));
	return list_append_unique_ptr(chosen, unconstify(Structure *, structure));
}

static List *
arg_structures(FunctionCallInfo fcinfo, int argno)
{
	List *chosen = NIL;
	ListCell *cell;

	if (PG_ARGISNULL(argno))
		return append_structures(NIL, "all");
	foreach(cell, arg_text_array(fcinfo, argno, "structures"))
	{
		CHECK_FOR_INTERRUPTS();
		chosen = append_structures(chosen, lfirst(cell));
	}
	if (chosen == NIL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"structures\" must not be empty"),
				errhint("Name a structure, or give NULL for all."));
	return chosen;
}

/*
 * Unsigned keys in the order of the signed ones.  Flipping the sign bit does that, but
 * would make the server's tree of small keys eight levels high, so only where needed.
 */
static KeySet
arg_keys(FunctionCallInfo fcinfo, int argno)
{
	int count;
	const int64 *given = arg_int8_array(fcinfo, argno, "keys", &count);
	KeySet set = {.count = count};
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
	KeySet sorted = {memory_limit_alloc(set->count, sizeof(uint64), "the keys")};

	memcpy(sorted.keys, set->keys, set->count * sizeof(uint64));
	sort_tid_numbers(sorted.keys, set->count);
	sorted.count =
		qunique(sorted.keys, set->count, sizeof(uint64), compare_keys);
	return sorted;
}

/* NULL for an absent key. */
static const uint64 *
find_key(const KeySet *sorted, uint64 key)
{
	CHECK_FOR_INTERRUPTS();
	return bsearch(&key, sorted->keys, sorted->count, sizeof(uint64),
				   compare_keys);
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
		const uint64 *key = find_key(&sorted, set->probes[i]);
		uint64 gap = key < last ? key[1] - key[0] - 1 : 0;

		if (gap > 0)
			misses[i] = *key + 1 + rng_below(&rng, gap);
		else
		{
			/* That can wrap around to a key. */
			misses[i] = *last + 1 + (key - sorted.keys);
			while (misses[i] <= *last && find_key(&sorted, misses[i]) != NULL)
				misses[i] = rng_next(&rng);
		}
	}
	return misses;
}

/* Each starts at a probe, or as near as leaves it all its keys. */
static void
make_ranges(KeyRace *race, KeySet sorted)
{
	race->range_length = Min(sorted.count, KEYS_PER_RANGE);
	race->nranges =
		bench_lookups(MAX_RANGES * KEYS_PER_RANGE) / KEYS_PER_RANGE + 1;
	race->ranges =
		memory_limit_alloc(race->nranges, sizeof(KeyRange), "the ranges");
	for (int i = 0; i < race->nranges; i++)
	{
		uint64 probe = race->set.probes[race->set.nprobes * i / race->nranges];
		uint64 at = find_key(&sorted, probe) - sorted.keys;

		at = Min(at, sorted.count - race->range_length);
		race->ranges[i] = (KeyRange){sorted.keys[at],
									 sorted.keys[at + race->range_length - 1]};
	}
}

static void
put_row(BenchCall *call, const Structure *structure, const MapFigures *figures,
		uint64 nkeys)
{
	static const KeyPhase columns[] = {KEYS_LOAD, KEYS_LOOKUP, KEYS_MISS,
									   KEYS_IN_ORDER, KEYS_DELETE};

	row_text(call, structure->name);
	row_int8(call, nkeys);
	if (figures->result.over_limit)
	{
		row_nulls(call, 1 + lengthof(columns));
		row_text(call, NOTE_OVER_LIMIT);
	}
	else
	{
		row_int8(call, figures->bytes);
		for (int i = 0; i < lengthof(columns); i++)
			row_if_measured(call, figures->result.ns[columns[i]]);
		row_text(call,
				 figures->facts.growth == NULL ?
					 structure->note :
					 psprintf("%s; %s", structure->note, figures->facts.growth));
	}
	row_end(call);
}

Datum
bench_keys(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	List *chosen = arg_structures(fcinfo, 1);
	KeyRace race = {.set = arg_keys(fcinfo, 0),
					.nmaps = list_length(chosen),
					.may_leave_out = true};
	KeySet sorted = sort_keys(&race.set);

	race.nkeys = sorted.count;
	race.misses = make_misses(&race.set, sorted);
	make_ranges(&race, sorted);
	pfree(sorted.keys);

	race.maps = palloc0(race.nmaps * sizeof(MapFigures));
	for (int i = 0; i < race.nmaps; i++)
		race.maps[i].type = ((Structure *) list_nth(chosen, i))->type;
	key_race_run(call, &race);

	for (int i = 0; i < race.nmaps; i++)
		put_row(call, list_nth(chosen, i), &race.maps[i], race.nkeys);
	return bench_call_end(call);
}
