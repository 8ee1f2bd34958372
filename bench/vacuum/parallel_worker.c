/*-------------------------------------------------------------------------
 *
 * parallel_worker.c
 *	  One process's share of a parallel vacuum pass.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/parallel.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/memutils.h"

#include "bench/vacuum/parallel.h"
#include "harness/phases.h"
#include "harness/store_args.h"

/* Blocks claimed at a time, and so set under one hold of the lock. */
#define RANGE_BLOCKS 1024

/* The warm-up looks up one chunk of probes in so many. */
#define WARM_UP_STEP 8

#define SMALLEST_PAGE_SIZE 4096

/* The dead TIDs of a range of blocks, in this process's own memory. */
typedef struct LocalRange
{
	int nblocks;
	DeadBlock blocks[RANGE_BLOCKS];
	OffsetNumber offsets[FLEXIBLE_ARRAY_MEMBER];
} LocalRange;

/* The monotonic clock is the same in all processes. */
static double
now_ms(void)
{
	instr_time now;

	INSTR_TIME_SET_CURRENT(now);
	return INSTR_TIME_GET_MILLISEC(now);
}

/* Returns true in one of the participants. */
static bool
wait_for_all(ParallelShared *shared)
{
	return BarrierArriveAndWait(&shared->barrier, PG_WAIT_EXTENSION);
}

/* Wait for the others, and return the time.  A worker shows its phase. */
static double
begin_phase(ParallelShared *shared, const char *activity)
{
	wait_for_all(shared);
	if (IsParallelWorker())
	{
		pgstat_report_activity(STATE_RUNNING, activity);
		elog(DEBUG1, "%s", activity);
	}
	return now_ms();
}

static void
record_span(ParallelShared *shared, PhaseSpan *span, double start_ms)
{
	double end_ms = now_ms();

	SpinLockAcquire(&shared->mutex);
	if (span->start_ms == 0 || start_ms < span->start_ms)
		span->start_ms = start_ms;
	span->end_ms = Max(span->end_ms, end_ms);
	SpinLockRelease(&shared->mutex);
}

/* A new process faults on its first use of each page, which is start-up cost. */
static void
map_pages(const void *memory, size_t bytes)
{
	for (size_t i = 0; i < bytes; i += SMALLEST_PAGE_SIZE)
	{
		CHECK_FOR_INTERRUPTS();
		(void) ((const volatile char *) memory)[i];
	}
}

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
	store->type->shared->lock(store, true);
	for (int i = 0; i < range->nblocks; i++)
	{
		const DeadBlock *dead = &range->blocks[i];

		store_add_block(store, dead->block, &range->offsets[dead->start],
						dead->noffsets);
	}
	if (store_size(store) > shared->memory_limit)
		pg_atomic_write_u32(&shared->over_limit, true);
	store->type->shared->unlock(store);
}

static void
load_phase(ParallelShared *shared, const PassInput *input, Store *store)
{
	LocalRange *range =
		palloc0(offsetof(LocalRange, offsets) +
				sizeof(OffsetNumber) * RANGE_BLOCKS * input->max_offset);
	double start_ms;

	start_ms = begin_phase(shared, "bench_vacuum_parallel: load");
	while (!pg_atomic_read_u32(&shared->over_limit))
	{
		uint64 first =
			pg_atomic_fetch_add_u64(&shared->next_block, RANGE_BLOCKS);

		CHECK_FOR_INTERRUPTS();
		if (first > input->last_block)
			break;
		collect_range(input, first, range);
		if (range->nblocks > 0)
			insert_range(shared, store, range);
	}
	record_span(shared, &shared->load, start_ms);
	pfree(range);
	wait_for_all(shared);
}

/* No one writes now, so like VACUUM's workers we read without the lock. */
static void
lookup_phase(ParallelShared *shared, const PassSlice *slice, const Store *store)
{
	uint64 nprobes = slice->input->nprobes;
	Stopwatch unused = {0};
	uint64 matches = 0;
	uint64 first;
	double start_ms;

	/* Map the pages of the store that the others wrote. */
	for (first = 0; first < nprobes; first += WARM_UP_STEP * PROBE_CHUNK)
		probe_chunk(store, slice, first, &unused);

	start_ms = begin_phase(shared, "bench_vacuum_parallel: lookup");
	while ((first = pg_atomic_fetch_add_u64(&shared->next_probe, PROBE_CHUNK)) <
		   nprobes)
		matches += probe_chunk(store, slice, first, &unused);
	record_span(shared, &shared->lookup, start_ms);

	SpinLockAcquire(&shared->mutex);
	shared->matches += matches;
	SpinLockRelease(&shared->mutex);
}

/* Run by each worker, or by the leader if there is none. */
void
parallel_pass_participate(ParallelShared *shared, const PassInput *input,
						  Store *store)
{
	PassSlice all = {input, 0, input->nblocks};

	map_input(input);
	load_phase(shared, input, store);
	if (pg_atomic_read_u32(&shared->over_limit))
		return;

	lookup_phase(shared, &all, store);

	/* One participant reads the store back, to see that nothing was lost. */
	if (wait_for_all(shared))
		shared->iterated_tids = iterate_checked(store, &all);
}

void
bench_vacuum_parallel_main(dsm_segment *segment, shm_toc *toc)
{
	ParallelShared *shared = shm_toc_lookup(toc, KEY_SHARED, false);
	PassInput input = shared->input;
	Store *store =
		store_attach(store_type_by_name(shared->store_name), shared->handle);

	input.blocks = shm_toc_lookup(toc, KEY_BLOCKS, false);
	input.offsets = shm_toc_lookup(toc, KEY_OFFSETS, false);
	input.probes = shm_toc_lookup(toc, KEY_PROBES, false);
	input.probe_is_dead = shm_toc_lookup(toc, KEY_PROBE_IS_DEAD, false);

	parallel_pass_participate(shared, &input, store);
	store_destroy(store);
}
