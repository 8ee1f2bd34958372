/*-------------------------------------------------------------------------
 *
 * input.h
 *	  The input of a simulated vacuum pass, whether generated or real.
 *
 * 	PassInput *input = palloc0(sizeof(PassInput));
 *
 * 	pass_input_add_block(input, ...);		for each block, ascending
 * 	pass_input_add_probes(input, ...);		for each index page, in order
 * 	pass_input_finish(input);
 *
 * All of it counts against memory_limit.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_WORKLOAD_INPUT_H
#define BENCH_WORKLOAD_INPUT_H

#include "storage/itemptr.h"

typedef struct DeadBlock
{
	BlockNumber block;
	uint32 noffsets;
	uint64 start; /* in PassInput.offsets; equal neighbours share theirs */
} DeadBlock;

typedef struct PassInput
{
	/* The dead TIDs, in ascending order. */
	DeadBlock *blocks;
	uint64 nblocks;
	OffsetNumber *offsets;
	uint64 noffsets;
	uint64 ntids;

	/* The index's TIDs, or a sample of them, in the index's order. */
	ItemPointerData *probes;
	uint64 nprobes;
	uint64 index_entries; /* the number sampled from */

	/* The caller may set these. */
	bool no_index;		/* then VACUUM makes no pass */
	const char *note;	/* goes in every result row */
	uint32 *load_order; /* a permutation of blocks[]; NULL for ascending */

	/* Set by pass_input_finish(). */
	bool *probe_is_dead;	 /* the right answers, which no store computed */
	BlockNumber first_block; /* the range of the dead TIDs and the probes */
	BlockNumber last_block;
	OffsetNumber max_offset;
	bool probes_in_order; /* as in StoreParams */

	/* Private. */
	uint64 blocks_capacity;
	uint64 offsets_capacity;
	uint64 probes_capacity;
	int thinned; /* how often the sample was halved */
} PassInput;

extern void pass_input_reserve(PassInput *input, double nblocks,
							   double noffsets);
extern void pass_input_add_block(PassInput *input, BlockNumber block,
								 const OffsetNumber *offsets, int noffsets);
extern void pass_input_add_tids(PassInput *input, const ItemPointerData *tids,
								uint64 ntids);
extern void pass_input_add_probes(PassInput *input, const ItemPointerData *tids,
								  uint64 ntids);
extern void pass_input_finish(PassInput *input);

extern uint64 pass_input_find_block(const PassInput *input, uint64 block,
									uint64 low, uint64 high);

static inline OffsetNumber *
dead_block_offsets(const PassInput *input, const DeadBlock *block)
{
	return &input->offsets[block->start];
}

#endif /* BENCH_WORKLOAD_INPUT_H */
