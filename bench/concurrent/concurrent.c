/*-------------------------------------------------------------------------
 *
 * concurrent.c
 *	  bench_concurrent(): readers beside writers, on maps in shared memory.
 *
 * Keys have numbers.  Those below nkeys are residents, which are there throughout, and
 * which readers ask for at random.  A writer inserts some guests with higher numbers,
 * gives as many residents a new value, and deletes its guests again.  So nodes grow,
 * split and go on the residents' paths.
 *
 * A value is its key, with both halves changed alike.  So it shows if it is torn, or
 * another key's.
 *
 * No read depends on the one before, so the CPU can overlap the cache misses of reads that
 * take no lock.  A caller that needs each answer before it can go on would gain less.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/harness/phases.h"
#include "bench/harness/workers.h"
#include "bench/rivals/map.h"
#include "common/args.h"
#include "common/memory.h"
#include "common/random.h"

PG_FUNCTION_INFO_V1(bench_concurrent);
extern PGDLLEXPORT void bench_concurrent_main(dsm_segment *segment,
											  shm_toc *toc);

#define ROUNDS 8
#define RUN_UP_NS 3000000
#define TURN_NS 20000000

/* Reads, or guests, between two looks at the clock.  A power of two. */
#define BATCH 128

/* Keys between checks for a cancel and of memory_limit. */
#define LOAD_CHUNK 8192

static const char *const key_shapes[] = {"random", "dense"};

static const MapType *const maps[] = {
	&radix_tree_concurrent_map,
	&radix_tree_shared_map,
#ifdef HAVE_CORE_RADIX_TREE
	&core_radix_tree_shared_map,
#endif
	&dshash_map,
};

/* The race's phases, which run at once. */
typedef enum Role
{
	ROLE_READ,
	ROLE_WRITE,
	NUM_ROLES,
} Role;

/* The workers' only input. */
typedef struct Request
{
	int readers;
	int writers;
	uint64 nkeys;
	bool is_dense;
	uint64 salt;
} Request;

/* A reader or writer, with its own copy of all that it needs. */
typedef struct Client
{
	const Store *store;
	Request request;
	Rng rng;
	int writer; /* its number among them; negative for a reader */
	int nwriters;
} Client;

static inline uint64
key_of(const Request *request, uint64 number)
{
	return request->is_dense ? number : rng_mix(request->salt + number);
}

static inline uint64
value_of(uint64 key, uint32 change)
{
	return key ^ ((uint64) change << 32 | change);
}

/* With no division, which would take as long as some reads. */
static inline uint64
any_resident(Client *client)
{
	return key_of(&client->request,
				  (rng_next(&client->rng) >> 32) * client->request.nkeys >> 32);
}

static inline void
read_resident(const Store *store, const uint64 *key)
{
	uint64 value;

	map_check(store,
			  map_type(store)->find(store->state, key, &value) &&
				  value == value_of(*key, (uint32) (value ^ *key)),
			  "a read");
}

/* Returns whether the key was there. */
static inline bool
set_key(const Store *store, uint64 key, uint32 change)
{
	return map_type(store)->set(store->state, &key, value_of(key, change));
}

/* These two return their number of operations. */
static int
read_batch(Client *client)
{
	const Store *store = client->store;
	uint64 keys[BATCH];

	for (int i = 0; i < BATCH; i++)
		keys[i] = any_resident(client);
	for (int i = 0; i < BATCH; i++)
		read_resident(store, &keys[i]);
	return BATCH;
}

static int
write_batch(Client *client)
{
	const Store *store = client->store;
	uint64 nkeys = client->request.nkeys;
	uint64 places = pg_nextpower2_64(Max(nkeys, BATCH));
	uint64 place = rng_next(&client->rng);
	uint64 step = rng_next(&client->rng) | 1; /* odd, so no guest comes twice */
	uint64 guests[BATCH];

	for (int i = 0; i < BATCH; i++, place += step)
	{
		guests[i] = key_of(&client->request,
						   nkeys + (place & (places - 1)) * client->nwriters +
							   client->writer);
		map_check(store, !set_key(store, guests[i], 0), "an insert");
	}
	for (int i = 0; i < BATCH; i++)
		map_check(store, set_key(store, any_resident(client), place + i),
				  "an update");
	for (int i = 0; i < BATCH; i++)
		map_check(store, map_type(store)->remove(store->state, &guests[i]),
				  "a delete");
	return 3 * BATCH;
}

static uint64
work_until(Client *client, uint64 deadline_ns)
{
	uint64 operations = 0;

	do
	{
		CHECK_FOR_INTERRUPTS();
		operations +=
			client->writer < 0 ? read_batch(client) : write_batch(client);
	} while (wall_clock_ns() < deadline_ns);
	return operations;
}

/*
 * With reads alone, as a locked map beside a writer would take too long.  In the first
 * round all residents are read, which maps their pages.
 */
static void
warm_up(Client *client, const WorkerTurn *turn)
{
	uint64 length = warm_up_length(turn->store_bytes, PG_UINT32_MAX);
	uint64 deadline;

	for (uint64 i = 0; turn->round == 0 && i < client->request.nkeys; i++)
	{
		uint64 key = key_of(&client->request, i);

		CHECK_FOR_INTERRUPTS();
		read_resident(client->store, &key);
	}
	deadline = warm_up_deadline(length);
	for (uint64 done = 0; done < length && cpu_clock_ns() < deadline;)
		done += read_batch(client);
}

/* With too few processes, keep the proportion, and one of each if there are two. */
static int
count_writers(const Request *request, int nprocesses)
{
	return Max(nprocesses * request->writers /
				   (request->readers + request->writers),
			   request->writers > 0 && nprocesses > 1);
}

/* The readers have the lowest numbers. */
static void
take_turn(Workers *workers, Store *store)
{
	const Request *request = workers->inputs[0].data;
	Client client = {store, *request,
					 rng_start(STREAM_TRAFFIC + workers->number +
							   workers->turn.round * MAX_WORKERS)};

	client.nwriters = count_writers(request, workers->nprocesses);
	client.writer = workers->number - (workers->nprocesses - client.nwriters);
	warm_up(&client, &workers->turn);
	workers_meet(workers);
	work_until(&client, wall_clock_ns() + RUN_UP_NS);

	workers_start_clocks(workers, client.writer < 0 ? ROLE_READ : ROLE_WRITE,
						 "bench_concurrent: run");
	workers_stop_clocks(workers,
						work_until(&client, workers->start_ns + TURN_NS));
}

static void
load_map(Workers *workers, Heat *heat, Runner *runner)
{
	const Request *request = workers->inputs[0].data;
	Store *store = workers_create_store(workers, heat, runner, (StoreParams){0});

	/* Accounting can destroy this map. */
	while (runner->store != NULL && store->ntids < request->nkeys)
	{
		uint64 end = Min(store->ntids + LOAD_CHUNK, request->nkeys);

		CHECK_FOR_INTERRUPTS();
		for (; store->ntids < end; store->ntids++)
			map_check(store, !set_key(store, key_of(request, store->ntids), 0),
					  "a load");
		account_store(heat, runner);
	}
}

static void
run_maps(Heat *heat, void *workers)
{
	foreach_turn(runner, heat)
		load_map(workers, heat, runner);
	for (int round = 0; round < ROUNDS; round++)
		foreach_turn(runner, heat)
			workers_call_turn(workers, runner, ROLE_READ, round);
}

static const StoreType *
store_type(const Workers *workers, int contender)
{
	return &maps[contender]->store;
}

static const WorkerJob job = {
	.entry = "bench_concurrent_main",
	.course.phases = {[ROLE_READ] = "read", [ROLE_WRITE] = "write"},
	.course.turns_end_by_clock = true,
	.course.noun = "structure",
	.course.run_heat = run_maps,
	.store_type = store_type,
	.take_turn = take_turn,
};

void
bench_concurrent_main(dsm_segment *segment, shm_toc *toc)
{
	workers_main(&job, toc);
}

static const char *
describe_run(const Workers *workers, const Request *request)
{
	int nwriters = count_writers(request, workers->nprocesses);
	const char *note = NULL;

	if (workers->nprocesses < request->readers + request->writers)
		note = psprintf("too few workers: %d read and %d wrote",
						workers->nprocesses - nwriters, nwriters);
	return workers_note(workers, note);
}

Datum
bench_concurrent(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	int readers = arg_int4(fcinfo, 0, "readers", 0, MAX_WORKERS);
	int writers =
		arg_int4(fcinfo, 1, "writers", readers == 0, MAX_WORKERS - readers);
	int64 nkeys = arg_int8(fcinfo, 2, "nkeys", 1, PG_UINT32_MAX);
	bool is_dense =
		name_lookup_in_list("key shape", arg_text(fcinfo, 3, "key_shape"),
							key_shapes) == 1;
	Request request = {readers, writers, nkeys, is_dense,
					   rng_start(STREAM_KEYS).state};
	Workers workers = {&job, {{&request, sizeof(request)}}};
	const RaceResult *results;

	/* No map takes less than the values, and the keys if they are random. */
	memory_limit_require((double) nkeys * (is_dense ? 1 : 2) * sizeof(uint64),
						 "the keys");
	results =
		workers_race(&workers, call, fcinfo, readers + writers, lengthof(maps));

	for (int i = 0; i < lengthof(maps); i++)
	{
		row_text(call, maps[i]->store.name);
		row_int4(call, workers.nlaunched);
		for (Role role = 0; role < NUM_ROLES; role++)
		{
			double ns = results[i].ns[role];

			row_if_measured(call, ns > 0 ? 1e9 / ns : 0);
		}
		row_text(call, results[i].over_limit ? NOTE_OVER_LIMIT :
											   describe_run(&workers, &request));
		row_end(call);
	}
	return bench_call_end(call);
}
