/*-------------------------------------------------------------------------
 *
 * traffic.c
 *	  The readers and writers of bench_concurrent.
 *
 * Keys have numbers.  Those below nkeys are residents, which are there throughout, and
 * which readers ask for at random.  A writer inserts some guests with higher numbers,
 * gives as many residents a new value, and deletes its guests again.  So nodes grow,
 * split and go on the residents' paths.
 *
 * A value is its key, with both halves changed alike.  So it shows if it is torn, or
 * another key's.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "bench/concurrent/traffic.h"
#include "bench/harness/phases.h"
#include "bench/rivals/store.h"
#include "common/random.h"

#define RUN_UP_NS 3000000
#define TURN_NS 20000000

/* Reads, or guests, between two looks at the clock.  A power of two. */
#define BATCH 128

const SharedMapType *const shared_map_types[] = {
	&concurrent_tree_map,
	&locked_tree_map,
#ifdef HAVE_CORE_RADIX_TREE
	&core_tree_map,
#endif
	&dshash_map,
};
const int num_shared_map_types = lengthof(shared_map_types);

/* A participant, with its own copy of all that it needs. */
typedef struct Actor
{
	const SharedMapType *type;
	void *map;
	uint64 nkeys;
	bool is_dense;
	uint64 salt;
	Rng rng;
	int writer; /* its number among them */
	int nwriters;
} Actor;

static Actor
make_actor(const Traffic *traffic, const OpenMap *open)
{
	return (Actor){open->type, open->map, traffic->nkeys, traffic->is_dense,
				   rng_start(STREAM_KEYS).state};
}

static inline uint64
key_of(const Actor *actor, uint64 number)
{
	return actor->is_dense ? number : rng_mix(actor->salt + number);
}

static inline uint64
value_of(uint64 key, uint32 change)
{
	return key ^ ((uint64) change << 32 | change);
}

/* With no division, which would take as long as some reads. */
static inline uint64
any_resident(Actor *actor)
{
	return key_of(actor, (rng_next(&actor->rng) >> 32) * actor->nkeys >> 32);
}

static inline void
check_answer(const Actor *actor, bool right, const char *operation)
{
	if (unlikely(!right))
		elog(ERROR, "structure \"%s\" gave a wrong answer in %s",
			 actor->type->name, operation);
}

static inline void
read_resident(const Actor *actor, uint64 key)
{
	uint64 value;

	check_answer(actor,
				 actor->type->read(actor->map, key, &value) &&
					 value == value_of(key, (uint32) (value ^ key)),
				 "a read");
}

/* These two return their number of operations. */
static int
read_batch(Actor *actor)
{
	uint64 keys[BATCH];

	for (int i = 0; i < BATCH; i++)
		keys[i] = any_resident(actor);
	for (int i = 0; i < BATCH; i++)
		read_resident(actor, keys[i]);
	return BATCH;
}

static int
write_batch(Actor *actor)
{
	const SharedMapType *type = actor->type;
	uint64 places = pg_nextpower2_64(Max(actor->nkeys, BATCH));
	uint64 place = rng_next(&actor->rng);
	uint64 odd_step =
		rng_next(&actor->rng) | 1; /* so that no guest comes twice */
	uint64 guests[BATCH];

	for (int i = 0; i < BATCH; i++, place += odd_step)
	{
		guests[i] = key_of(actor, actor->nkeys +
									  (place & (places - 1)) * actor->nwriters +
									  actor->writer);
		check_answer(actor,
					 !type->set(actor->map, guests[i], value_of(guests[i], 0)),
					 "an insert");
	}
	for (int i = 0; i < BATCH; i++)
	{
		uint64 key = any_resident(actor);

		check_answer(
			actor, type->set(actor->map, key, value_of(key, (uint32) place + i)),
			"an update");
	}
	for (int i = 0; i < BATCH; i++)
		check_answer(actor, type->remove(actor->map, guests[i]), "a delete");
	return 3 * BATCH;
}

static uint64
work_until(Actor *actor, Role role, uint64 deadline_ns)
{
	uint64 operations = 0;

	do
	{
		CHECK_FOR_INTERRUPTS();
		operations += role == ROLE_READ ? read_batch(actor) : write_batch(actor);
	} while (wall_clock_ns() < deadline_ns);
	return operations;
}

void
traffic_load(const Traffic *traffic, const OpenMap *open, uint64 first,
			 uint64 end)
{
	Actor actor = make_actor(traffic, open);

	for (uint64 number = first; number < end; number++)
	{
		uint64 key = key_of(&actor, number);

		check_answer(&actor, !actor.type->set(actor.map, key, value_of(key, 0)),
					 "a load");
	}
}

/*
 * With reads alone, as a locked map beside a writer would take too long.  In the first
 * round all residents are read, which maps their pages.
 */
static void
warm_up(Actor *actor, const Traffic *traffic)
{
	uint64 length = warm_up_length(traffic->map_bytes, PG_UINT32_MAX);
	uint64 deadline;

	for (uint64 number = 0; traffic->round == 0 && number < actor->nkeys;
		 number++)
	{
		CHECK_FOR_INTERRUPTS();
		read_resident(actor, key_of(actor, number));
	}
	deadline = warm_up_deadline(length);
	for (uint64 done = 0; done < length && cpu_clock_ns() < deadline;)
		done += read_batch(actor);
}

void
traffic_run(Crew *crew, Traffic *traffic, const OpenMap *open)
{
	Actor actor = make_actor(traffic, open);
	int me = crew_my_number(crew);
	Role role = me < traffic->processes[ROLE_READ] ? ROLE_READ : ROLE_WRITE;
	Stopwatch watch = {role == ROLE_READ ? "read" : "write", traffic->contender};
	uint64 start_ns;

	actor.rng =
		rng_start(STREAM_TRAFFIC + traffic->round * CREW_MAX_WORKERS + me);
	actor.writer = me - traffic->processes[ROLE_READ];
	actor.nwriters = traffic->processes[ROLE_WRITE];
	warm_up(&actor, traffic);
	crew_meet(crew);
	work_until(&actor, role, wall_clock_ns() + RUN_UP_NS);

	start_ns = crew_start_clocks(crew, &watch, "bench_concurrent: run");
	crew_stop_clocks(crew, &traffic->tallies[role], &watch, start_ns,
					 work_until(&actor, role, start_ns + TURN_NS));
}

void
map_open(OpenMap *open, int map_number, dsa_handle *area, dsa_pointer *handle)
{
	MemoryContext old_context;

	open->type = shared_map_types[map_number];
	open->context = AllocSetContextCreate(CurrentMemoryContext, "shared map",
										  ALLOCSET_SMALL_SIZES);
	old_context = MemoryContextSwitchTo(open->context);
	if (DsaPointerIsValid(*handle))
	{
		open->area = dsa_attach(*area);
		open->map = open->type->attach(open->area, *handle);
	}
	else
	{
		open->area = dsa_create(store_tranche_id());
		open->map = open->type->create(open->area, handle);
		*area = dsa_get_handle(open->area);
	}
	MemoryContextSwitchTo(old_context);
}

void
map_close(OpenMap *open)
{
	if (open->area == NULL)
		return;
	dsa_detach(open->area);
	MemoryContextDelete(open->context);
	open->area = NULL;
}

void
bench_concurrent_main(dsm_segment *segment, shm_toc *toc)
{
	Crew *crew = crew_join(toc);
	Traffic *traffic = crew_part(crew, 0);

	/* The control needs a lane too. */
	OpenMap lanes[lengthof(shared_map_types) + 1] = {{0}};

	while (crew_await_turn(crew))
	{
		OpenMap *open = &lanes[traffic->lane];

		Assert(traffic->lane < lengthof(lanes));
		if (traffic->step == TRAFFIC_ATTACH)
			map_open(open, traffic->map_number, &traffic->area,
					 &traffic->handle);
		else if (traffic->step == TRAFFIC_RUN)
			traffic_run(crew, traffic, open);
		else
			map_close(open);
	}
}
