/*-------------------------------------------------------------------------
 *
 * parallel_worker.c
 *	  One process's share of a parallel vacuum pass.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "bench/harness/phases.h"
#include "bench/harness/store_args.h"
#include "bench/vacuum/parallel.h"

/* Blocks claimed at a time, and so set under one hold of the lock by a store that needs it. */
#define RANGE_BLOCKS 1024

#define RANGE_PROBES 4096

/* To map a store's pages, a participant looks up one probe in so many. */
#define MAPPING_SHARE 8

/* The dead TIDs of a range of blocks, in this process's own memory. */
typedef struct LocalRange
{
	int nblocks;
	DeadBlock blocks[RANGE_BLOCKS];
	OffsetNumber offsets[FLEXIBLE_ARRAY_MEMBER];
} LocalRange;

static void
map_input(const PassInput *input)
{
	map_pages(input->blocks, input->nblocks * sizeof(DeadBlock));
	map_pages(input->offsets, input->noffsets * sizeof(OffsetNumber));
	map_pages(input->probes, input->nprobes * sizeof(ItemPointerData));
	map_pages(input->probe_is_dead, input->nprobes * sizeof(bool));
}

static void
collect_range(const PassInput *input, uint64 first_block, LocalRange *range)
{
	uint64 noffsets = 0;

	range->nblocks = 0;
	for (uint64 i = pass_input_find_block(input, first_block);
		 i < input->nblocks &&
		 input->blocks[i].block < first_block + RANGE_BLOCKS;
		 i++)
	{
		DeadBlock *copy = &range->blocks[range->nblocks++];

		*copy = input->blocks[i];
		memcpy(&range->offsets[noffsets], dead_block_offsets(input, copy),
			   copy->noffsets * sizeof(OffsetNumber));
		copy->start = noffsets;
		noffsets += copy->noffsets;
	}
}

static void
insert_range(ParallelShared *shared, Store *store, LocalRange *range)
{
	const SharedStoreOps *ops = store->type->shared;

	if (ops->begin_writing == NULL)
		ops->lock(store, true);
	for (int i = 0; i < range->nblocks; i++)
	{
		const DeadBlock *dead = &range->blocks[i];

		store_add_block(store, dead->block, &range->offsets[dead->start],
						dead->noffsets);
	}

	/* Not store_size, which waits for whoever is adding a segment. */
	if (store_usage(store) > shared->turn.memory_limit)
		pg_atomic_write_u32(&shared->over_limit, true);
	if (ops->begin_writing == NULL)
		ops->unlock(store);
}

static void
probe_spread_out(const Store *store, const PassInput *input)
{
	PassSlice all = {input, 0, input->nblocks};

	for (uint64 first = 0; first < input->nprobes;
		 first += MAPPING_SHARE * RANGE_PROBES)
		probe_range(store, &all, first,
					Min(first + RANGE_PROBES, input->nprobes), NULL);
}

static void
load_phase(Crew *crew, ParallelShared *shared, const PassInput *input,
		   Store *store)
{
	LocalRange *range =
		palloc0(offsetof(LocalRange, offsets) +
				sizeof(OffsetNumber) * RANGE_BLOCKS * input->max_offset);
	Stopwatch watch = {"load", shared->turn.contender};
	uint64 start_ns;

	map_input(input);
	start_ns = crew_start_clocks(crew, &watch, "bench_vacuum_parallel: load");
	if (store->type->shared->begin_writing != NULL)
		store->type->shared->begin_writing(store);
	while (!pg_atomic_read_u32(&shared->over_limit))
	{
		uint64 first = pg_atomic_fetch_add_u64(&shared->next, RANGE_BLOCKS);

		CHECK_FOR_INTERRUPTS();
		if (first > input->last_block)
			break;
		collect_range(input, first, range);
		if (range->nblocks > 0)
			insert_range(shared, store, range);
	}
	store_seal(store);
	crew_stop_clocks(crew, &shared->result, &watch, start_ns, 0);
	pfree(range);

	/* Map the pages of the store that the others wrote. */
	crew_meet(crew);
	if (!pg_atomic_read_u32(&shared->over_limit))
		probe_spread_out(store, input);
}

/* No one writes now, so like VACUUM's workers we read without the lock. */
static void
lookup_phase(Crew *crew, ParallelShared *shared, const PassSlice *slice,
			 const Store *store)
{
	const Turn *turn = &shared->turn;
	Stopwatch watch = {"lookup", turn->contender};
	uint64 matches = 0;
	uint64 first;
	uint64 start_ns;

	probe_to_warm_up(store, slice->input, turn->first_probe, turn->warm_up);
	start_ns = crew_start_clocks(crew, &watch, "bench_vacuum_parallel: lookup");
	while ((first = turn->first_probe +
					pg_atomic_fetch_add_u64(&shared->next, RANGE_PROBES)) <
		   turn->end_probe)
		matches += probe_range(store, slice, first,
							   Min(first + RANGE_PROBES, turn->end_probe), NULL);
	crew_stop_clocks(crew, &shared->result, &watch, start_ns, matches);
}

/* Run by each worker, or by the leader if there is none. */
void
parallel_take_turn(Crew *crew, ParallelShared *shared, const PassInput *input,
				   Store *store)
{
	PassSlice all = {input, 0, input->nblocks};

	if (shared->turn.kind == TURN_LOAD)
		load_phase(crew, shared, input, store);
	else if (shared->turn.kind == TURN_LOOKUP)
		lookup_phase(crew, shared, &all, store);
	else if (shared->turn.kind == TURN_READ_BACK && crew_meet(crew))
		shared->result.count = iterate_checked(store, &all);
}

void
bench_vacuum_parallel_main(dsm_segment *segment, shm_toc *toc)
{
	Crew *crew = crew_join(toc);
	ParallelShared *shared = crew_part(crew, KEY_SHARED);
	const Turn *turn = &shared->turn;
	PassInput input = shared->input;
	Store **stores = palloc0(shared->nlanes * sizeof(Store *));

	input.blocks = crew_part(crew, KEY_BLOCKS);
	input.offsets = crew_part(crew, KEY_OFFSETS);
	input.probes = crew_part(crew, KEY_PROBES);
	input.probe_is_dead = crew_part(crew, KEY_PROBE_IS_DEAD);

	while (crew_await_turn(crew))
	{
		Assert(turn->lane < shared->nlanes);
		if (turn->kind == TURN_LOAD)
			stores[turn->lane] =
				store_attach(store_type_by_name(turn->store_name), turn->handle);
		parallel_take_turn(crew, shared, &input, stores[turn->lane]);
		if (turn->kind == TURN_DETACH)
			store_destroy(stores[turn->lane]);
	}
}
