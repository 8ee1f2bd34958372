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

#include "harness/memory.h"
#include "harness/phases.h"

StoreParams
store_params_for(const PassInput *input, size_t work_mem_bytes)
{
	StoreParams params = {
		.work_mem = work_mem_bytes,
		.memory_limit = Max(memory_limit_remaining(), 1),
		.first_block = input->first_block,
		.last_block = input->last_block,
		.max_offset = input->max_offset,
		.expected_tids = input->ntids,
		.expected_blocks = input->nblocks,
	};

	return params;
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
look_up_in_batches(const Store *store, const ItemPointerData *tids, int ntids,
				   bool *found)
{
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
				 found[i] ? "found" : "not found");
	}
}

/*
 * Look up PROBE_CHUNK probes, or as many as are left, and return the number
 * found.  Only the lookups are timed.
 */
uint64
probe_chunk(const Store *store, const PassSlice *slice, uint64 first_probe,
			Stopwatch *watch)
{
	ItemPointerData *tids = &slice->input->probes[first_probe];
	int ntids = Min(slice->input->nprobes - first_probe, PROBE_CHUNK);
	bool found[PROBE_CHUNK] = {0};
	uint32 matches = 0;

	CHECK_FOR_INTERRUPTS();
	stopwatch_start(watch);
	if (store->type->contains_batch != NULL)
		look_up_in_batches(store, tids, ntids, found);
	else
		look_up_singly(store->type->contains, store->state, tids, ntids, found);
	stopwatch_stop(watch);

	if (!store->type->unchecked)
		check_answers(store, slice, first_probe, ntids, found);

	/* Over the whole buffer, since a fixed count lets this be vectorized. */
	for (int i = 0; i < PROBE_CHUNK; i++)
		matches += ((const uint8 *) found)[i];
	return matches;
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
