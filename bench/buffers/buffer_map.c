/*-------------------------------------------------------------------------
 *
 * buffer_map.c
 *	  bench_buffer_map(): our tree against the server's buffer mapping table.
 *
 * The server's own table and buffers are not changed.  A real lookup also pins its buffer,
 * so these ratios are not those of ReadBuffer.  To drop a relation, the hash tables always
 * scan all buffers here, though in recovery the server can avoid that for a small relation.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/buffers/tags.h"
#include "bench/harness/phases.h"
#include "bench/harness/workers.h"
#include "common/args.h"

PG_FUNCTION_INFO_V1(bench_buffer_map);
extern PGDLLEXPORT void bench_buffer_map_main(dsm_segment *segment,
											  shm_toc *toc);

#define LOOKUPS_PER_BUILD 1000000
#define CHANGE_ROUNDS 8

/* Pages between checks for a cancel and of memory_limit. */
#define PAGE_CHUNK 8192

/* Of each process in a turn.  A small pool's pages come and go several times. */
#define REPLACEMENTS 8192

/* No more of the pool than one part in so many is out at a time. */
#define EVICTED_SHARE 8

static const MapType *const maps[] = {&tag_tree_map, &tag_dynahash_map,
									  &tag_flat_map};

enum
{
	BUFFERS_LOOKUP,
	BUFFERS_FRESH_LOOKUP,
	BUFFERS_REPLACE,
	BUFFERS_DROP,
};

static void
insert_page(const Store *store, const CachedPage *page)
{
	map_check(store,
			  !map_type(store)->set(store->state, &page->tag, page->buffer),
			  "an insert");
}

static void
remove_page(const Store *store, const CachedPage *page)
{
	map_check(store, map_type(store)->remove(store->state, &page->tag),
			  "a delete");
}

/* The timed loop, the same for every table: one indirect call a page. */
static pg_noinline int
count_right(MapFind find, void *table, const CachedPage *pages, int count)
{
	int right = 0;
	uint64 buffer;

	for (const CachedPage *page = pages; page < pages + count; page++)
		right += find(table, &page->tag, &buffer) && buffer == page->buffer;
	return right;
}

/* The pages are a ring. */
static void
look_up(const Workers *workers, const Store *store, uint64 position,
		uint64 count)
{
	int nbuffers = workers->inputs[0].bytes / sizeof(CachedPage);
	const CachedPage *pages = workers->inputs[0].data;
	MapFind find = workers->turn.phase == BUFFERS_LOOKUP ?
					   map_type(store)->find :
					   map_type(store)->find_afresh;

	while (count > 0)
	{
		int at = position % nbuffers;
		int n = Min(Min(count, nbuffers - at), PAGE_CHUNK);

		CHECK_FOR_INTERRUPTS();
		map_check(store, count_right(find, store->state, &pages[at], n) == n,
				  "a lookup");
		position += n;
		count -= n;
	}
}

/* All do as much, and a time is that of one operation in one process. */
static void
stop_clocks(Workers *workers, uint64 operations)
{
	workers_stop_clocks(workers, workers->number == 0 ? operations : 0);
}

/* Each process starts in its own part of the ring. */
static void
lookup_turn(Workers *workers, const Store *store, int nbuffers)
{
	const WorkerTurn *turn = &workers->turn;
	uint64 lookups = bench_lookups(LOOKUPS_PER_BUILD);
	uint64 start = round_start(lookups, turn->round);
	uint64 count = round_start(lookups, turn->round + 1) - start;
	uint64 warm_up = warm_up_length(turn->store_bytes, lookups);

	start += (uint64) nbuffers * workers->number / workers->nprocesses + lookups;

	/* To map the table's pages, and to see that none is lost. */
	if (turn->round == 0 && turn->phase == BUFFERS_LOOKUP)
		look_up(workers, store, 0, nbuffers);
	look_up(workers, store, start - warm_up, warm_up);

	workers_start_clocks(workers, turn->phase, "bench_buffer_map: lookup");
	look_up(workers, store, start, count);
	stop_clocks(workers, count);
}

/*
 * A process takes two sets of its own pages, and evicts one before the clock starts.
 * Then each page that is out replaces one that is in.  As in the server, the old tag
 * goes and the new one comes under separate holds of a lock.
 */
static void
replace_turn(Workers *workers, const Store *store, int nbuffers)
{
	int own = nbuffers / workers->nprocesses;
	int n = Min(Max(own / EVICTED_SHARE, own >= 2), REPLACEMENTS);
	const CachedPage *in = workers->inputs[0].data;
	const CachedPage *out;
	int count = 0;

	if (n == 0)
		return;
	in += own * workers->number + workers->turn.round % (own / (2 * n)) * 2 * n;
	out = in + n;
	for (int i = 0; i < n; i++)
		remove_page(store, &out[i]);

	workers_start_clocks(workers, BUFFERS_REPLACE, "bench_buffer_map: replace");
	for (; count < REPLACEMENTS; count += n)
	{
		const CachedPage *victims = in;

		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < n; i++)
		{
			remove_page(store, &victims[i]);
			insert_page(store, &out[i]);
		}
		in = out;
		out = victims;
	}
	stop_clocks(workers, count);

	workers_meet(workers);
	for (int i = 0; i < n; i++)
		insert_page(store, &out[i]);
}

/* The workers' only input is the pool's pages. */
static void
take_turn(Workers *workers, Store *store)
{
	int nbuffers = workers->inputs[0].bytes / sizeof(CachedPage);

	if (workers->turn.phase == BUFFERS_REPLACE)
		replace_turn(workers, store, nbuffers);
	else
		lookup_turn(workers, store, nbuffers);
}

static void
load_table(Workers *workers, Heat *heat, Runner *runner)
{
	const Pool *pool = workers->leader_state;
	Store *store = workers_create_store(
		workers, heat, runner, (StoreParams){.expected_tids = pool->nbuffers});

	/* Accounting can destroy this table. */
	for (int i = 0; runner->store != NULL && i < pool->nbuffers;)
	{
		int end = Min(i + PAGE_CHUNK, pool->nbuffers);

		CHECK_FOR_INTERRUPTS();
		for (; i < end && !store->over_limit; i++)
			insert_page(store, &pool->descriptors[i].page);
		account_store(heat, runner);
	}
}

static void
run_phase(Workers *workers, Heat *heat, int phase, int nrounds)
{
	for (int round = 0; round < nrounds; round++)
	{
		foreach_turn(runner, heat)
		{
			workers_call_turn(workers, runner, phase, round);
			account_store(heat, runner);
		}
	}
}

/* The rounds go evenly through the smaller half of the relations. */
static PoolRelation
relation_to_drop(const Pool *pool, int round)
{
	return pool->relations[(pool->nrelations + 1) / 2 * (2 * round + 1) /
						   (2 * CHANGE_ROUNDS)];
}

/* Afterwards the relation's pages are put back, and must be the ones that went. */
static void
drop_turn(const Pool *pool, Runner *runner, int round)
{
	const Store *store = runner->store;
	const MapType *type = map_type(store);
	PoolRelation relation = relation_to_drop(pool, round);
	Stopwatch *watch = runner_watch(runner, BUFFERS_DROP, round);
	int dropped;
	int invalid = 0;

	stopwatch_start(watch);
	dropped = type->drop_relation(store->state, pool, &relation.name);
	stopwatch_stop(watch, 1);

	for (int i = 0; i < pool->nbuffers; i++)
	{
		const CachedPage *page = &pool->descriptors[i].page;
		uint64 buffer;

		if (pool->descriptors[i].is_valid)
			continue;
		CHECK_FOR_INTERRUPTS();
		map_check(store,
				  same_relation(page->tag.relation, relation.name) &&
					  !type->find(store->state, &page->tag, &buffer),
				  "a drop");
		insert_page(store, page);
		pool->descriptors[i].is_valid = true;
		invalid++;
	}
	map_check(store, dropped == relation.nbuffers && invalid == dropped,
			  "a drop");
}

static void
run_tables(Heat *heat, void *arg)
{
	Workers *workers = arg;
	int lookup_rounds = rounds_for(bench_lookups(LOOKUPS_PER_BUILD));

	foreach_turn(runner, heat)
		load_table(workers, heat, runner);

	/* First, so that the lookups see what a server that has run for a while has. */
	run_phase(workers, heat, BUFFERS_REPLACE, CHANGE_ROUNDS);
	run_phase(workers, heat, BUFFERS_LOOKUP, lookup_rounds);
	run_phase(workers, heat, BUFFERS_FRESH_LOOKUP, lookup_rounds);
	for (int round = 0; round < CHANGE_ROUNDS; round++)
		foreach_turn(runner, heat)
			drop_turn(workers->leader_state, runner, round);
}

static const StoreType *
store_type(const Workers *workers, int contender)
{
	return &maps[contender]->store;
}

static const WorkerJob job = {
	.entry = "bench_buffer_map_main",
	.course.phases = {"lookup", "fresh_lookup", "replace", "drop"},
	.course.noun = "structure",
	.course.run_heat = run_tables,
	.store_type = store_type,
	.take_turn = take_turn,
};

void
bench_buffer_map_main(dsm_segment *segment, shm_toc *toc)
{
	workers_main(&job, toc);
}

static Pool
arg_pool(FunctionCallInfo fcinfo)
{
	int nrelations = arg_int4(fcinfo, 1, "relations", 1, MAX_RELATIONS);
	int nbuffers;

	if (PG_ARGISNULL(0))
		return pool_of_server();
	nbuffers = arg_int8(fcinfo, 0, "buffers", 1, MAX_BUFFERS);
	return pool_generate(nbuffers, Min(nrelations, nbuffers));
}

static void
put_row(BenchCall *call, const Workers *workers, const MapType *map,
		const RaceResult *result)
{
	const Pool *pool = workers->leader_state;

	row_text(call, map->store.name);
	row_int8(call, pool->nbuffers);
	if (!result->over_limit)
	{
		const char *note = psprintf(
			"%d relations; those dropped have %d to %d buffers; workers launched: %d",
			pool->nrelations, relation_to_drop(pool, 0).nbuffers,
			relation_to_drop(pool, CHANGE_ROUNDS - 1).nbuffers,
			workers->nlaunched);

		row_int8(call, result->peak_bytes);
		row_float8(call, result->ns[BUFFERS_LOOKUP]);
		row_if_measured(call, result->ns[BUFFERS_REPLACE]);
		row_float8(call, result->ns[BUFFERS_DROP] / 1000);
		row_text(call, workers_note(workers, note));
		row_float8(call, result->ns[BUFFERS_FRESH_LOOKUP]);
	}
	else
	{
		row_nulls(call, 4);
		row_text(call, NOTE_OVER_LIMIT);
		row_nulls(call, 1);
	}
	row_end(call);
}

Datum
bench_buffer_map(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	int nworkers = arg_int4(fcinfo, 2, "workers", 0, MAX_WORKERS);
	Pool pool = arg_pool(fcinfo);
	Workers workers = {
		&job, {{pool.pages, pool.nbuffers * sizeof(CachedPage)}}, &pool};
	const RaceResult *results =
		workers_race(&workers, call, fcinfo, nworkers, lengthof(maps));

	for (int i = 0; i < lengthof(maps); i++)
		put_row(call, &workers, maps[i], &results[i]);
	return bench_call_end(call);
}
