/*-------------------------------------------------------------------------
 *
 * buffer_map.c
 *	  bench_buffer_map(): our tree against the server's buffer mapping table.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/buffers/backends.h"
#include "bench/harness/pass.h"
#include "bench/harness/phases.h"
#include "common/args.h"
#include "common/memory.h"

PG_FUNCTION_INFO_V1(bench_buffer_map);

#define LOOKUPS_PER_BUILD 1000000
#define CHANGE_ROUNDS 8

/* Pages between checks for a cancel and of memory_limit. */
#define LOAD_CHUNK 8192

typedef struct Leader
{
	Pool pool;
	Crew *crew;
	Orders *orders;
	size_t bytes[NUM_TABLE_TYPES]; /* the most after any round */
} Leader;

static void
give_orders(const Leader *leader, Runner *runner, BufferStep step)
{
	Orders *orders = leader->orders;

	orders->step = step;
	orders->lane = runner->lane;
	orders->type_number = runner->contender;
	strlcpy(orders->contender, runner_watch(runner, STEP_LOOKUP, 0)->contender,
			NAMEDATALEN);
	orders->table_bytes = leader->bytes[runner->contender];
	orders->tally = (Tally){0};
}

static void
call_turn(const Leader *leader, Runner *runner, BufferStep step)
{
	give_orders(leader, runner, step);
	if (crew_call_turn(leader->crew))
		backend_take_turn(leader->crew, runner->state);
}

/* This can close the table. */
static void
account_table(Leader *leader, Heat *heat, Runner *runner)
{
	const OpenTable *open = runner->state;
	size_t bytes = open->type->bytes(open->table);

	leader->bytes[runner->contender] =
		Max(leader->bytes[runner->contender], bytes);
	heat_account(heat, runner, bytes, 0, false);
}

static void
load_table(Leader *leader, Heat *heat, Runner *runner)
{
	const Pool *pool = &leader->pool;
	OpenTable *open = runner->state;
	size_t least_bytes =
		table_types[runner->contender]->least_bytes(pool->nbuffers);

	if (least_bytes > heat_memory_for(heat, runner))
	{
		heat_account(heat, runner, least_bytes, 0, true);
		return;
	}
	give_orders(leader, runner, STEP_ATTACH);
	mapping_open(open, leader->orders, true);
	call_turn(leader, runner, STEP_ATTACH);
	for (int first = 0; first < pool->nbuffers && open->table != NULL;
		 first += LOAD_CHUNK)
	{
		CHECK_FOR_INTERRUPTS();
		for (int i = first; i < Min(first + LOAD_CHUNK, pool->nbuffers); i++)
			mapping_insert(open, &pool->descriptors[i].page);
		account_table(leader, heat, runner);
	}
}

/* A time is that of one operation in one process. */
static void
run_phase(Leader *leader, Heat *heat, BufferStep step, int nrounds)
{
	Orders *orders = leader->orders;

	for (orders->round = 0; orders->round < nrounds; orders->round++)
	{
		foreach_turn(runner, heat)
		{
			call_turn(leader, runner, step);
			tally_add_to(runner_watch(runner, step, orders->round),
						 orders->tally,
						 orders->tally.count / crew_size(leader->crew));
			account_table(leader, heat, runner);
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
	const OpenTable *open = runner->state;
	PoolRelation relation = relation_to_drop(pool, round);
	Stopwatch *watch = runner_watch(runner, STEP_DROP, round);
	int dropped;
	int invalid = 0;

	stopwatch_start(watch);
	dropped = open->type->drop(open->table, relation.name, pool);
	stopwatch_stop(watch, 1);

	for (Descriptor *descriptor = pool->descriptors;
		 descriptor < pool->descriptors + pool->nbuffers; descriptor++)
	{
		if (descriptor->is_valid)
			continue;
		CHECK_FOR_INTERRUPTS();
		mapping_check(
			open,
			same_relation(descriptor->page.tag.relation, relation.name) &&
				open->type->look_up(open->table, &descriptor->page.tag) ==
					NO_BUFFER,
			"a drop");
		mapping_insert(open, &descriptor->page);
		descriptor->is_valid = true;
		invalid++;
	}
	mapping_check(open, dropped == relation.nbuffers && invalid == dropped,
				  "a drop");
}

static void
run_tables(Heat *heat, void *arg)
{
	Leader *leader = arg;
	int lookup_rounds = rounds_for(leader->orders->lookups);

	foreach_turn(runner, heat)
		load_table(leader, heat, runner);

	/* First, so that the lookups see what a server that has run for a while has. */
	run_phase(leader, heat, STEP_REPLACE, CHANGE_ROUNDS);
	run_phase(leader, heat, STEP_LOOKUP, lookup_rounds);
	run_phase(leader, heat, STEP_FRESH_LOOKUP, lookup_rounds);
	for (int round = 0; round < CHANGE_ROUNDS; round++)
		foreach_turn(runner, heat)
			drop_turn(&leader->pool, runner, round);
}

static void
drop_table(Runner *runner, void *arg)
{
	call_turn(arg, runner, STEP_DETACH);
	mapping_close(runner->state);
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

/* Returns how many started. */
static int
launch_backends(Leader *leader, FunctionCallInfo fcinfo, int workers)
{
	const Pool *pool = &leader->pool;
	const CrewPart parts[] = {
		[PART_ORDERS] = {NULL, sizeof(Orders)},
		[PART_PAGES] = {pool->pages, pool->nbuffers * sizeof(CachedPage)},
	};
	Orders *orders;
	int launched;

	leader->crew = crew_create(fcinfo, "bench_buffer_map_main", workers, parts,
							   lengthof(parts));
	launched = crew_launch(leader->crew);
	orders = leader->orders = crew_part(leader->crew, PART_ORDERS);
	orders->nbuffers = orders->handle.nbuffers = pool->nbuffers;
	orders->lookups = bench_lookups(LOOKUPS_PER_BUILD);
	orders->handle.is_for_workers = launched > 0;
	return launched;
}

static char *
describe_run(const Pool *pool, int launched)
{
	return psprintf(
		"%d relations; those dropped have %d to %d buffers; workers launched: %d",
		pool->nrelations, relation_to_drop(pool, 0).nbuffers,
		relation_to_drop(pool, CHANGE_ROUNDS - 1).nbuffers, launched);
}

static void
put_row(BenchCall *call, const Leader *leader, const Race *race, int number,
		int launched)
{
	row_text(call, table_types[number]->name);
	row_int8(call, leader->pool.nbuffers);
	if (race_fitted(race, number))
	{
		row_int8(call, leader->bytes[number]);
		row_float8(call, race_ns(race, number, STEP_LOOKUP));
		row_if_measured(call, race_ns(race, number, STEP_REPLACE));
		row_float8(call, race_ns(race, number, STEP_DROP) / 1000);
		row_text(call, describe_run(&leader->pool, launched));
		row_float8(call, race_ns(race, number, STEP_FRESH_LOOKUP));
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
	int workers = arg_int4(fcinfo, 2, "workers", 0, CREW_MAX_WORKERS);
	Leader leader = {arg_pool(fcinfo)};
	int launched = launch_backends(&leader, fcinfo, workers);
	Course course = {
		.phases = {[STEP_LOOKUP] = "lookup",
				   [STEP_FRESH_LOOKUP] = "fresh_lookup",
				   [STEP_REPLACE] = "replace",
				   [STEP_DROP] = "drop"},
		.state_size = sizeof(OpenTable),
		.reserved_bytes = crew_copied_bytes(leader.crew),
		.run_heat = run_tables,
		.dismiss = drop_table,
		.arg = &leader,
	};
	const char *names[NUM_TABLE_TYPES] = {table_types[0]->name,
										  table_types[1]->name};
	Race *race = race_run(call, &course, names, NUM_TABLE_TYPES);

	crew_dismiss(leader.crew);
	if (!race_fitted(race, 0) && !race_fitted(race, 1))
		memory_limit_exceeded("each of the structures");
	for (int i = 0; i < NUM_TABLE_TYPES; i++)
		put_row(call, &leader, race, i, launched);
	return bench_call_end(call);
}
