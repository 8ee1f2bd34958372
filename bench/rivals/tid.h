/*-------------------------------------------------------------------------
 *
 * tid.h
 *	  TIDs as integers.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RIVALS_TID_H
#define BENCH_RIVALS_TID_H

#include "port/pg_bitutils.h"
#include "storage/itemptr.h"

/* Enough for the 291 rows of an 8 kB page. */
#define TID_MIN_OFFSET_BITS 9

/* Enough for any OffsetNumber. */
#define TID_ALL_OFFSET_BITS 16

static inline int
tid_offset_bits(OffsetNumber max_offset)
{
	return Max(TID_MIN_OFFSET_BITS, pg_leftmost_one_pos32(max_offset | 1) + 1);
}

static inline uint64
tid_number(BlockNumber block, OffsetNumber offset, int offset_bits)
{
	return (uint64) block << offset_bits | offset;
}

static inline uint64
tid_to_number(const ItemPointerData *tid, int offset_bits)
{
	return tid_number(ItemPointerGetBlockNumberNoCheck(tid),
					  ItemPointerGetOffsetNumberNoCheck(tid), offset_bits);
}

/* Append "first" plus the position of each set bit.  Returns how many. */
static inline int
offsets_from_bits(uint64 bits, int first, OffsetNumber *offsets)
{
	int n = 0;

	for (; bits != 0; bits &= bits - 1)
		offsets[n++] = first + pg_rightmost_one_pos64(bits);
	return n;
}

/* Does the ascending array, of at least one offset, hold this one? */
static inline bool
offsets_contain(const OffsetNumber *offsets, uint32 n, OffsetNumber offset)
{
	while (n > 1)
	{
		uint32 half = n / 2;

		offsets += offsets[half] <= offset ? half : 0;
		n -= half;
	}
	return *offsets == offset;
}

extern void sort_tid_numbers(uint64 *numbers, size_t n);

typedef void (*BlockVisitor)(void *arg, BlockNumber block,
							 const OffsetNumber *offsets, int noffsets);

/*
 * Gathers TIDs that come one at a time, in ascending order, into blocks.  Call
 * gather_begin first, then gather_number or gather_bits, and gather_flush last.
 */
typedef struct BlockGatherer
{
	BlockVisitor visit;
	void *arg;
	BlockNumber block;
	int noffsets;
	OffsetNumber offsets[MaxOffsetNumber];
} BlockGatherer;

static inline void
gather_begin(BlockGatherer *gatherer, BlockVisitor visit, void *arg)
{
	gatherer->visit = visit;
	gatherer->arg = arg;
	gatherer->block = 0;
	gatherer->noffsets = 0;
}

static inline void
gather_flush(BlockGatherer *gatherer)
{
	if (gatherer->noffsets > 0)
		gatherer->visit(gatherer->arg, gatherer->block, gatherer->offsets,
						gatherer->noffsets);
	gatherer->noffsets = 0;
}

static inline void
gather_enter_block(BlockGatherer *gatherer, BlockNumber block)
{
	if (block != gatherer->block)
	{
		gather_flush(gatherer);
		gatherer->block = block;
	}
}

static inline void
gather_number(BlockGatherer *gatherer, uint64 number, int offset_bits)
{
	gather_enter_block(gatherer, number >> offset_bits);
	gatherer->offsets[gatherer->noffsets++] = number & ((1 << offset_bits) - 1);
}

/* The offsets "first" plus the position of each set bit. */
static inline void
gather_bits(BlockGatherer *gatherer, BlockNumber block, int first, uint64 bits)
{
	gather_enter_block(gatherer, block);
	gatherer->noffsets +=
		offsets_from_bits(bits, first, &gatherer->offsets[gatherer->noffsets]);
}

#endif /* BENCH_RIVALS_TID_H */
