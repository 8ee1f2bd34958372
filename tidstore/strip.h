/*-------------------------------------------------------------------------
 *
 * tidstore/strip.h
 *	  Between a block's offsets and its strip, which has bit offset - 1 set for each.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_STRIP_H
#define ART_TIDSTORE_STRIP_H

#include "base.h"

/* For working on four offsets in one word. */
#define FOUR_ONES UINT64CONST(0x0001000100010001)

/* Decoding a strip may write so many offsets more than its width. */
#define DECODE_SLACK 4

/* Raises an error unless all are valid, in any order.  Returns the highest, or 0. */
art_internal uint32 art_offsets_check(const OffsetNumber *offsets, int count);
art_internal void art_offset_reject(OffsetNumber offset);

art_internal bool art_many_offsets_ascend(const OffsetNumber *offsets,
										  int count);
art_internal void art_strip_add_many(uint64 *strip, const OffsetNumber *offsets,
									 int count);

art_internal int art_strip_decode(const uint64 *strip, uint32 nwords,
								  OffsetNumber *offsets);

/*
 * Are there any offsets, and do they ascend from 1 to MaxOffsetNumber?
 *
 * Here and below, up to four take no branch on their count, which in a sparse table
 * would be mispredicted half the time.  The last one stands in for those missing.
 */
static inline bool
offsets_ascend(const OffsetNumber *offsets, int count)
{
	OffsetNumber second;
	OffsetNumber third;

	if (count <= 0 || count > MaxOffsetNumber ||
		offsets[0] < FirstOffsetNumber || offsets[count - 1] > MaxOffsetNumber)
		return false;
	if (count > 4)
		return art_many_offsets_ascend(offsets, count);
	second = offsets[count > 1];
	third = offsets[Min(count - 1, 2)];
	return (offsets[0] < second) + (second < third) +
			   (third < offsets[count - 1]) ==
		   count - 1;
}

static inline uint64
offset_bit(uint32 offset)
{
	return UINT64CONST(1) << (offset - 1) % 64;
}

/* One to four offsets, in any order, that the strip has room for. */
static inline void
strip_add_few(uint64 *strip, uint32 nwords, const OffsetNumber *offsets,
			  int count)
{
	uint32 four[4] = {offsets[0], offsets[count > 1],
					  offsets[Min(count - 1, 2)], offsets[count - 1]};

	Assert(count >= 1 && count <= 4);
	if (nwords == 1)
	{
		strip[0] |= offset_bit(four[0]) | offset_bit(four[1]) |
					offset_bit(four[2]) | offset_bit(four[3]);
		return;
	}
	set_bit(strip, four[0] - 1);
	set_bit(strip, four[1] - 1);
	set_bit(strip, four[2] - 1);
	set_bit(strip, four[3] - 1);
}

/* For offsets that ascend, and that the strip has room for. */
static inline void
strip_add(uint64 *strip, uint32 nwords, const OffsetNumber *offsets, int count)
{
	Assert(offsets_ascend(offsets, count) && offsets[count - 1] <= nwords * 64);
	if (count <= 4)
		strip_add_few(strip, nwords, offsets, count);
	else
		art_strip_add_many(strip, offsets, count);
}

/* Returns how many offsets it had. */
static inline uint32
strip_clear(uint64 *strip, uint32 nwords)
{
	uint32 count = 0;

	for (uint32 i = 0; i < nwords; i++)
	{
		count += count_bits(strip[i]);
		strip[i] = 0;
	}
	return count;
}

#endif /* ART_TIDSTORE_STRIP_H */
