/*-------------------------------------------------------------------------
 *
 * phases.c
 *	  The index and heap phases of a pass, timed and checked against the input.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/itup.h"
#include "miscadmin.h"

#include "bench/harness/phases.h"
#include "common/memory.h"

/* Probes between two checks: tens of milliseconds' worth at most. */
#define PROBE_CHUNK 65536

/* Fewer operations in a round would time the clock. */
#define MIN_ROUND_OPERATIONS 256

/* Each turn needs its warm-up, so only many operations get all the rounds. */
#define OPERATIONS_FOR_ALL_ROUNDS 800000

/* Looking up so many TIDs takes seconds.  Nearly all workloads have fewer. */
#define MAX_TIDS_TO_PROBE_ALL 2e8

#define CACHE_LINE_BYTES 64

/* Where several overlap.  A lookup that takes longer brings in more lines than one. */
#define CACHE_MISS_NS 50
#define WARM_UP_CHUNK 4096

/* Of a larger store, no more than its upper levels stay in any CPU's cache. */
#define CACHEABLE_BYTES (64 * 1024 * 1024)
#define SHORTEST_WARM_UP 32768

StoreParams
store_params_for(const PassInput *input, size_t work_mem_bytes)
{
	return (StoreParams){
		.work_mem = work_mem_bytes,
		.memory_limit = Max(memory_limit_remaining(), 1),
		.first_block = input->first_block,
		.last_block = input->last_block,
		.max_offset = input->max_offset,
		.expected_tids = input->ntids,
		.expected_blocks = input->nblocks,
		.random_order = input->load_order != NULL,
		.probes_in_order = input->probes_in_order,
	};
}

int
rounds_for(uint64 operations)
{
	if (operations >= OPERATIONS_FOR_ALL_ROUNDS)
		return RACE_MAX_ROUNDS;
	return Max(1, Min(operations / MIN_ROUND_OPERATIONS, RACE_MAX_ROUNDS / 2));
}

uint64
round_start(uint64 operations, int round)
{
	return operations * round / rounds_for(operations);
}

/*
 * The others' turns have pushed a store out of the caches.  It takes about a
 * lookup for each line to bring it back.  But we must not bring in just what a
 * later round will ask for, so we keep to a quarter of the probes.
 */
uint64
warm_up_length(size_t store_bytes, uint64 operations)
{
	uint64 lines =
		store_bytes <= CACHEABLE_BYTES ? store_bytes / CACHE_LINE_BYTES : 0;

	return rounds_for(operations) > 1 ?
			   Min(Max(lines, SHORTEST_WARM_UP), operations / 4) :
			   0;
}

/* A slow store stops when it has had the time for as many cache misses. */
uint64
warm_up_deadline(uint64 length)
{
	return cpu_clock_ns() + length * CACHE_MISS_NS;
}

/* The timed loop, the same for every store: one indirect call a TID. */
static pg_noinline void
look_up_singly(StoreContains contains, void *state, ItemPointerData *tids,
			   int ntids, bool *found)
{
	for (int i = 0; i < ntids; i++)
		found[i] = contains(state, &tids[i]);
}

/* A batch is what an index's bulk delete has at hand: one page's TIDs. */
static void
look_up(const Store *store, ItemPointerData *tids, int ntids, bool *found)
{
	if (store->type->contains_batch == NULL)
		look_up_singly(store->type->contains, store->state, tids, ntids, found);
	else
		for (int i = 0; i < ntids; i += MaxIndexTuplesPerPage)
			store->type->contains_batch(store->state, &tids[i],
										Min(ntids - i, MaxIndexTuplesPerPage),
										&found[i]);
}

/* A dead TID is to be found only in the pass that holds its block. */
static void
check_answers(const Store *store, const PassSlice *slice, uint64 first_probe,
			  int nprobes, const bool *found)
{
	const PassInput *input = slice->input;
	const bool *is_dead = &input->probe_is_dead[first_probe];
	BlockNumber low = input->blocks[slice->first].block;
	BlockNumber span = input->blocks[slice->end - 1].block - low;

	if (slice->end - slice->first == input->nblocks &&
		memcmp(found, is_dead, nprobes) == 0)
		return;

	for (int i = 0; i < nprobes; i++)
	{
		const ItemPointerData *tid = &input->probes[first_probe + i];
		BlockNumber block = ItemPointerGetBlockNumberNoCheck(tid);

		if (found[i] != (is_dead[i] & (block - low <= span)))
			elog(ERROR, "store \"%s\" gave a wrong answer: TID (%u,%u) was %s",
				 store->type->name, block,
				 ItemPointerGetOffsetNumberNoCheck(tid),
				 found[i] ? "found, though it was not added" :
							"not found, though it was added");
	}
}

/* Eight at a time: in the parallel pass, this is within the time. */
static uint64
count_found(const bool *found, int n)
{
	uint64 count = 0;
	int i = 0;

	for (; i + 8 <= n; i += 8)
	{
		uint64 eight;

		memcpy(&eight, found + i, sizeof(eight));
		count += eight * UINT64CONST(0x0101010101010101) >> 56;
	}
	for (; i < n; i++)
		count += found[i];
	return count;
}

/* Look up probes[first .. end), and return the number found.  Checks are not timed. */
uint64
probe_range(const Store *store, const PassSlice *slice, uint64 first,
			uint64 end, Stopwatch *watch)
{
	bool found[PROBE_CHUNK];
	uint64 matches = 0;

	for (; first < end; first += PROBE_CHUNK)
	{
		int ntids = Min(end - first, PROBE_CHUNK);

		/* A batch that leaves an answer out must not inherit another store's. */
		CHECK_FOR_INTERRUPTS();
		memset(found, 0, ntids);
		stopwatch_start(watch);
		look_up(store, &slice->input->probes[first], ntids, found);
		stopwatch_stop(watch, ntids);

		if (!store->type->unchecked)
			check_answers(store, slice, first, ntids, found);
		matches += count_found(found, ntids);
	}
	return matches;
}

/* Look up the "count" probes that come before that one, taking them as a ring. */
void
probe_to_warm_up(const Store *store, const PassInput *input, uint64 before,
				 uint64 count)
{
	bool found[WARM_UP_CHUNK];
	uint64 deadline = warm_up_deadline(count);

	Assert(count <= input->nprobes);
	while (count > 0 && cpu_clock_ns() < deadline)
	{
		uint64 first = (before + input->nprobes - count) % input->nprobes;
		int ntids = Min(Min(count, input->nprobes - first), WARM_UP_CHUNK);

		CHECK_FOR_INTERRUPTS();
		look_up(store, &input->probes[first], ntids, found);
		count -= ntids;
	}
}

/*
 * The probes are a sample, which a store that errs on a single TID would pass.  So ask for
 * every offset of every block.  Each pass takes the blocks from where the one before ended.
 */
void
probe_every_tid(const Store *store, const PassSlice *slice)
{
	const PassInput *input = slice->input;
	const DeadBlock *dead = &input->blocks[slice->first];
	const DeadBlock *end = &input->blocks[slice->end];
	BlockNumber first =
		slice->first > 0 ? dead[-1].block + 1 : input->first_block;
	BlockNumber last =
		slice->end < input->nblocks ? end[-1].block : input->last_block;
	PassInput one_block = *input;
	PassSlice its_slice = {&one_block, slice->first, slice->end};
	ItemPointerData tids[MaxOffsetNumber];
	bool is_dead[MaxOffsetNumber];

	if ((input->last_block - input->first_block + 1.0) * input->max_offset >
		MAX_TIDS_TO_PROBE_ALL)
		return;

	/* The same input, with one block's TIDs at a time as its probes. */
	one_block.probes = tids;
	one_block.probe_is_dead = is_dead;
	for (BlockNumber block = first; block <= last; block++)
	{
		for (int i = 0; i < input->max_offset; i++)
			ItemPointerSet(&tids[i], block, i + 1);
		memset(is_dead, 0, input->max_offset);
		if (dead < end && dead->block == block)
		{
			for (uint32 i = 0; i < dead->noffsets; i++)
				is_dead[dead_block_offsets(input, dead)[i] - 1] = true;
			dead++;
		}
		probe_range(store, &its_slice, 0, input->max_offset, NULL);
		if (store->type->contains_batch != NULL)
		{
			bool found[MaxOffsetNumber];

			look_up_singly(store->type->contains, store->state, tids,
						   input->max_offset, found);
			check_answers(store, &its_slice, 0, input->max_offset, found);
		}
	}
}

typedef struct IterationCheck
{
	const Store *store;
	const PassInput *input;
	const DeadBlock *next;
	const DeadBlock *end;
	uint64 ntids;
} IterationCheck;

static void
check_visited_block(void *arg, BlockNumber block, const OffsetNumber *offsets,
					int noffsets)
{
	IterationCheck *check = arg;
	const DeadBlock *expected = check->next;

	CHECK_FOR_INTERRUPTS();
	if (expected == check->end || block != expected->block ||
		noffsets != expected->noffsets ||
		memcmp(offsets, dead_block_offsets(check->input, expected),
			   noffsets * sizeof(OffsetNumber)) != 0)
		elog(ERROR,
			 "store \"%s\" gave a wrong answer: iteration returned block %u out of turn or with wrong offsets",
			 check->store->type->name, block);
	check->next++;
	check->ntids += noffsets;
}

/*
 * Read the store back, and return its number of TIDs.  Comparing each block's
 * offsets stands in for VACUUM's use of them.
 */
uint64
iterate_checked(Store *store, const PassSlice *slice)
{
	IterationCheck check = {
		.store = store,
		.input = slice->input,
		.next = &slice->input->blocks[slice->first],
		.end = &slice->input->blocks[slice->end],
	};

	store->type->iterate(store, check_visited_block, &check);
	if (check.next != check.end && !store->type->unchecked)
		elog(ERROR,
			 "store \"%s\" gave a wrong answer: iteration ended before block %u",
			 store->type->name, check.next->block);
	return check.ntids;
}
