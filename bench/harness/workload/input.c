/*-------------------------------------------------------------------------
 *
 * input.c
 *	  Building the input of a simulated vacuum pass, and its right answers.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/harness/race.h"
#include "bench/harness/workload/input.h"
#include "bench/harness/workload/sample.h"
#include "bench/rivals/tid.h"
#include "common/memory.h"

/* Long stretches keep the locality of an index, and many make the rounds alike. */
#define MIN_DEALT_STRETCH 512
#define MAX_STRETCHES_PER_ROUND 16

static const char dead_tids_noun[] = "the dead TIDs";
static const char probes_noun[] = "the probes";

static void
make_room(PassInput *input, uint64 nblocks, uint64 noffsets)
{
	input->blocks =
		memory_limit_grow(input->blocks, &input->blocks_capacity, nblocks,
						  sizeof(DeadBlock), dead_tids_noun);
	input->offsets =
		memory_limit_grow(input->offsets, &input->offsets_capacity, noffsets,
						  sizeof(OffsetNumber), dead_tids_noun);
}

/* Given an estimate, refuse an input that cannot fit before it is made. */
void
pass_input_reserve(PassInput *input, double nblocks, double noffsets)
{
	memory_limit_require(nblocks * sizeof(DeadBlock) +
							 noffsets * sizeof(OffsetNumber),
						 dead_tids_noun);
	make_room(input, (uint64) nblocks, (uint64) noffsets);
}

/* Blocks and offsets must ascend.  A block with no offsets is left out. */
void
pass_input_add_block(PassInput *input, BlockNumber block,
					 const OffsetNumber *offsets, int noffsets)
{
	size_t bytes = sizeof(OffsetNumber) * noffsets;
	DeadBlock *added;

	CHECK_FOR_INTERRUPTS();
	if (noffsets == 0)
		return;

	make_room(input, input->nblocks + 1, input->noffsets + noffsets);
	added = &input->blocks[input->nblocks++];
	Assert(added == input->blocks || added[-1].block < block);
	added->block = block;
	added->noffsets = noffsets;
	input->ntids += noffsets;
	input->max_offset = Max(input->max_offset, offsets[noffsets - 1]);

	if (added > input->blocks && added[-1].noffsets == noffsets &&
		memcmp(dead_block_offsets(input, added - 1), offsets, bytes) == 0)
		added->start = added[-1].start;
	else
	{
		added->start = input->noffsets;
		memcpy(dead_block_offsets(input, added), offsets, bytes);
		input->noffsets += noffsets;
	}
}

static void
add_visited_block(void *input, BlockNumber block, const OffsetNumber *offsets,
				  int noffsets)
{
	pass_input_add_block(input, block, offsets, noffsets);
}

/* Add all the dead TIDs at once, in any order and with duplicates. */
void
pass_input_add_tids(PassInput *input, const ItemPointerData *tids, uint64 ntids)
{
	uint64 *numbers = memory_limit_alloc(ntids, sizeof(uint64), dead_tids_noun);
	BlockGatherer gatherer;

	for (uint64 i = 0; i < ntids; i++)
	{
		CHECK_FOR_INTERRUPTS();
		numbers[i] = tid_to_number(&tids[i], TID_ALL_OFFSET_BITS);
	}
	sort_tid_numbers(numbers, ntids);

	gather_begin(&gatherer, add_visited_block, input);
	for (uint64 i = 0; i < ntids; i++)
	{
		if (i == 0 || numbers[i] != numbers[i - 1])
			gather_number(&gatherer, numbers[i], TID_ALL_OFFSET_BITS);
	}
	gather_flush(&gatherer);
	pfree(numbers);
}

/* Drop every other stretch of the probes kept so far. */
static void
halve_probes(PassInput *input, uint64 stretch)
{
	input->nprobes /= 2;
	input->thinned++;
	for (uint64 i = stretch; i < input->nprobes; i += stretch)
	{
		CHECK_FOR_INTERRUPTS();
		memcpy(&input->probes[i], &input->probes[2 * i],
			   stretch * sizeof(ItemPointerData));
	}
}

/*
 * Add the next entries of an index.  How many will come is not known, so keep
 * evenly spaced stretches of them, between one and two times max_lookups.
 */
void
pass_input_add_probes(PassInput *input, const ItemPointerData *tids,
					  uint64 ntids)
{
	uint64 stretch = sample_stretch_length(bench_lookups(PG_UINT64_MAX));
	uint64 enough = (bench_max_lookups + stretch - 1) / stretch * stretch;

	while (ntids > 0)
	{
		uint64 n = Min(ntids, stretch - input->index_entries % stretch);
		uint64 spacing = UINT64CONST(1) << input->thinned;

		CHECK_FOR_INTERRUPTS();
		if (input->index_entries / stretch % spacing == 0)
		{
			input->probes = memory_limit_grow(
				input->probes, &input->probes_capacity, input->nprobes + n,
				sizeof(ItemPointerData), probes_noun);
			memcpy(&input->probes[input->nprobes], tids,
				   n * sizeof(ItemPointerData));
			input->nprobes += n;
			if (input->nprobes == 2 * enough)
				halve_probes(input, stretch);
		}
		input->index_entries += n;
		tids += n;
		ntids -= n;
	}
}

static void
trim_probes(PassInput *input)
{
	Sampler sampler = sampler_start(input->nprobes, ORDER_HEAP);

	if (sampler.wanted == input->nprobes)
		return;
	for (uint64 i = 0; i < sampler.wanted; i++)
		input->probes[i] = input->probes[sampler_next(&sampler)];
	input->nprobes = sampler.wanted;
}

static void
swap_stretches(ItemPointerData *a, ItemPointerData *b, uint64 length)
{
	CHECK_FOR_INTERRUPTS();
	for (uint64 i = 0; i < length; i++)
	{
		ItemPointerData tid = a[i];

		a[i] = b[i];
		b[i] = tid;
	}
}

/*
 * Each round times one share of the probes, and a median over the rounds means
 * little unless they are alike.  But the parts of an index are not, in heap order, nor
 * are two indexes.  So stretches of the probes are dealt out like cards.
 */
static void
deal_probes(PassInput *input)
{
	int per_round = Min(input->nprobes / RACE_MAX_ROUNDS / MIN_DEALT_STRETCH,
						MAX_STRETCHES_PER_ROUND);
	int nstretches = per_round * RACE_MAX_ROUNDS;
	uint64 length = input->nprobes / Max(nstretches, 1);

	for (int place = 0; place < nstretches; place++)
	{
		int source = place;

		/* A stretch from before this place was swapped away: follow it. */
		do
			source = source % per_round * RACE_MAX_ROUNDS + source / per_round;
		while (source < place);
		swap_stretches(&input->probes[place * length],
					   &input->probes[source * length], length);
	}
}

/* The first of blocks[low .. high) at or after "block", or else "high". */
uint64
pass_input_find_block(const PassInput *input, uint64 block, uint64 low,
					  uint64 high)
{
	while (low < high)
	{
		uint64 middle = low + (high - low) / 2;

		if (input->blocks[middle].block < block)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void
describe_probes(PassInput *input)
{
	BlockNumber previous = 0;
	uint64 nnear = 0;

	input->first_block = input->blocks[0].block;
	input->last_block = input->blocks[input->nblocks - 1].block;

	for (uint64 i = 0; i < input->nprobes; i++)
	{
		BlockNumber block = ItemPointerGetBlockNumberNoCheck(&input->probes[i]);
		OffsetNumber offset =
			ItemPointerGetOffsetNumberNoCheck(&input->probes[i]);

		CHECK_FOR_INTERRUPTS();
		input->first_block = Min(input->first_block, block);
		input->last_block = Max(input->last_block, block);
		input->max_offset = Max(input->max_offset, offset);
		nnear += block - previous <= 1;
		previous = block;
	}
	input->probes_in_order = nnear > input->nprobes / 2;
}

/*
 * Look each probe up in the input itself.  A directory of where each range of
 * blocks starts spares most of the binary search's cache misses.
 */
static void
find_answers(PassInput *input)
{
	uint64 nranges = input->nblocks / 8 + 1;
	uint64 width = (input->last_block - input->first_block) / nranges + 1;
	uint64 *starts =
		memory_limit_alloc(nranges + 1, sizeof(uint64), probes_noun);

	for (uint64 range = 0; range <= nranges; range++)
	{
		CHECK_FOR_INTERRUPTS();
		starts[range] = pass_input_find_block(
			input, input->first_block + range * width, 0, input->nblocks);
	}

	input->probe_is_dead =
		memory_limit_alloc(input->nprobes, sizeof(bool), probes_noun);
	for (uint64 i = 0; i < input->nprobes; i++)
	{
		const ItemPointerData *tid = &input->probes[i];
		BlockNumber block = ItemPointerGetBlockNumberNoCheck(tid);
		const uint64 *range = &starts[(block - input->first_block) / width];
		uint64 at = pass_input_find_block(input, block, range[0], range[1]);

		CHECK_FOR_INTERRUPTS();
		input->probe_is_dead[i] =
			at < range[1] && input->blocks[at].block == block &&
			offsets_contain(dead_block_offsets(input, &input->blocks[at]),
							input->blocks[at].noffsets,
							ItemPointerGetOffsetNumberNoCheck(tid));
	}
	pfree(starts);
}

/* Nothing can be added after this. */
void
pass_input_finish(PassInput *input)
{
	if (input->nblocks == 0)
		return;

	/* Leave the stores what the arrays took in advance. */
	input->blocks =
		repalloc_huge(input->blocks, input->nblocks * sizeof(DeadBlock));
	input->offsets =
		repalloc_huge(input->offsets, input->noffsets * sizeof(OffsetNumber));

	trim_probes(input);
	deal_probes(input);
	describe_probes(input);
	find_answers(input);
}
