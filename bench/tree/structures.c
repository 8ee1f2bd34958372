/*-------------------------------------------------------------------------
 *
 * structures.c
 *	  Racing trees, hash tables and a sorted array on the user's keys.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "bench/tree/structures.h"
#include "common/args.h"
#include "common/memory.h"

#define KEYS_PER_RANGE 100
#define MAX_RANGES 10000

#define ALL_WIDTHS(name) FOR_EACH_WIDTH(MAP_ADDRESS, name)
#define MAP_ADDRESS(name, words) &MAP_OF_WIDTH(name, words),

typedef struct Structure
{
	const char *name;
	const MapType *types[NUM_KEY_WIDTHS]; /* NULL where there is none */
	const char *note;
	const char *needs; /* if it has no type at all */
} Structure;

static const Structure structures[] = {
	{"radix_tree", {ALL_WIDTHS(radix_tree)}},
#ifdef HAVE_CORE_RADIX_TREE
	{"core_radix_tree",
	 {&core_radix_tree_map},
	 "iterates only from its first key"},
#else
	{"core_radix_tree", .needs = "PostgreSQL 17 or later"},
#endif
	{"simplehash", {ALL_WIDTHS(simplehash)}, "has no order"},
	{"dynahash", {ALL_WIDTHS(dynahash)}, "has no order"},
	{"sorted_array",
	 {ALL_WIDTHS(sorted_array)},
	 "sorted once, after all inserts; cannot change"},
#ifdef HAVE_JUDY
	{"judy", {ALL_WIDTHS(judy)}, "its bytes leave out what malloc adds"},
#else
	{"judy", .needs = "a build with the Judy library (libjudy-dev)"},
#endif
};

static List *
append_structures(List *chosen, const char *name, bool is_wide)
{
	const Structure *structure;

	if (name_matches(name, "all"))
	{
		for (int i = 0; i < lengthof(structures); i++)
		{
			if (structures[i].types[is_wide] != NULL)
				chosen = append_structures(chosen, structures[i].name, is_wide);
		}
		return chosen;
	}
	structure = &structures[name_lookup_in_table("structure", name, structures)];
	if (structure->types[is_wide] == NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("structure \"%s\" needs %s", structure->name,
					   structure->needs != NULL ? structure->needs :
												  "keys of 64 bits"));
	return list_append_unique_ptr(chosen, unconstify(Structure *, structure));
}

List *
arg_structures(FunctionCallInfo fcinfo, int argno, bool is_wide)
{
	List *chosen = NIL;
	ListCell *cell;

	if (PG_ARGISNULL(argno))
		return append_structures(NIL, "all", is_wide);
	foreach(cell, arg_text_array(fcinfo, argno, "structures"))
	{
		CHECK_FOR_INTERRUPTS();
		chosen = append_structures(chosen, lfirst(cell), is_wide);
	}
	if (chosen == NIL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"structures\" must not be empty"),
				errhint("Name a structure, or give NULL for all."));
	return chosen;
}

int64
find_sorted_key(const KeySet *sorted, const uint64 *key)
{
	uint64 low = 0;
	uint64 high = sorted->count;

	CHECK_FOR_INTERRUPTS();
	while (low < high)
	{
		uint64 middle = (low + high) / 2;
		const uint64 *other = &sorted->keys[middle * sorted->words];
		int order = sorted->words == 1 ?
						(*key > *other) - (*key < *other) :
						memcmp(key, other, sorted->words * sizeof(uint64));

		if (order == 0)
			return middle;
		if (order > 0)
			low = middle + 1;
		else
			high = middle;
	}
	return -1;
}

/* Each starts at a probe, or as near as leaves it all its keys. */
static void
make_ranges(KeyRace *race, KeySet sorted)
{
	int words = sorted.words;
	size_t key_size = words * sizeof(uint64);

	race->range_length = Min(sorted.count, KEYS_PER_RANGE);
	race->nranges =
		bench_lookups(MAX_RANGES * KEYS_PER_RANGE) / KEYS_PER_RANGE + 1;
	race->ranges = memory_limit_alloc(race->nranges, 2 * key_size, "the ranges");
	for (int i = 0; i < race->nranges; i++)
	{
		uint64 probe = race->set.nprobes * i / race->nranges;
		uint64 at = find_sorted_key(&sorted, &race->set.probes[probe * words]);
		uint64 *range = &race->ranges[2 * i * words];

		at = Min(at, sorted.count - race->range_length);
		memcpy(range, &sorted.keys[at * words], key_size);
		memcpy(range + words,
			   &sorted.keys[(at + race->range_length - 1) * words], key_size);
	}
}

/* Either may be NULL. */
static const char *
join_notes(const char *first, const char *second)
{
	if (first == NULL || second == NULL)
		return first != NULL ? first : second;
	return psprintf("%s; %s", first, second);
}

static void
put_row(BenchCall *call, const Structure *structure, const MapFigures *figures,
		const KeyRace *race)
{
	static const KeyPhase columns[] = {KEYS_LOAD, KEYS_LOOKUP, KEYS_MISS,
									   KEYS_IN_ORDER, KEYS_DELETE};
	const char *note = join_notes(structure->note, figures->facts.growth);

	if (race->set.words > 1)
		note =
			join_notes(psprintf("keys of %d bytes", race->set.words * 8), note);
	row_text(call, structure->name);
	row_int8(call, race->nkeys);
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
		row_text(call, note);
	}
	row_end(call);
}

Datum
race_structures(BenchCall *call, List *chosen, KeySet set, KeySet sorted,
				const uint64 *misses)
{
	KeyRace race = {.set = set,
					.nkeys = sorted.count,
					.misses = misses,
					.nmaps = list_length(chosen),
					.may_leave_out = true};
	int width = pg_leftmost_one_pos32(set.words);

	Assert(set.words == 1 << width && width < NUM_KEY_WIDTHS);
	make_ranges(&race, sorted);
	pfree(sorted.keys);

	race.maps = palloc0(race.nmaps * sizeof(MapFigures));
	for (int i = 0; i < race.nmaps; i++)
		race.maps[i].type = ((Structure *) list_nth(chosen, i))->types[width];
	key_race_run(call, &race);

	for (int i = 0; i < race.nmaps; i++)
		put_row(call, list_nth(chosen, i), &race.maps[i], &race);
	return bench_call_end(call);
}
