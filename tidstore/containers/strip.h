/*-------------------------------------------------------------------------
 *
 * tidstore/containers/strip.h
 *	  Between a block's offsets and its strip, which has bit offset - 1 set for each.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_STRIP_H
#define ART_TIDSTORE_STRIP_H

#include "../base.h"

/* For working on four offsets in one word. */
#define FOUR_ONES UINT64CONST(0x0001000100010001)

/* Decoding a strip may write so many offsets more than its width. */
#define DECODE_SLACK APPEND_SLACK

/* Raises an error unless all are valid, in any order.  Returns the highest, or 0. */
art_internal uint32 art_offsets_check(const OffsetNumber *offsets, int count);
art_internal void art_offset_reject(OffsetNumber offset);

art_internal bool art_many_offsets_ascend(const OffsetNumber *offsets,
										  int count);
art_internal void art_strip_add_many(uint64 *strip, const OffsetNumber *offsets,
									 int count);
art_internal uint32 art_strip_from_any_order(uint64 *strip, uint32 nwords,
											 const OffsetNumber *offsets, int n);

art_internal int art_strip_decode(const uint64 *strip, uint32 nwords,
								  OffsetNumber *offsets);

/*
 * One to four offsets, with some repeated to fill it.  They then take no branch on their
 * count, which in a sparse table would be mispredicted half the time.
 */
typedef struct Four
{
	uint32 offsets[4];
} Four;

static inline Four
four_from(const OffsetNumber *offsets, uint32 count)
{
	Assert(count >= 1 && count <= 4);
	return (Four){{offsets[0], offsets[(count - 1) / 2], offsets[count / 2],
				   offsets[count - 1]}};
}

static inline bool
four_ascend(Four four, uint32 count)
{
	const uint32 *o = four.offsets;

	return (uint32) (0 < o[0]) + (o[0] < o[1]) + (o[1] < o[2]) + (o[2] < o[3]) ==
			   count &&
		   o[3] <= MaxOffsetNumber;
}

/* Are there any offsets, and do they ascend from 1 to MaxOffsetNumber? */
static inline bool
offsets_ascend(const OffsetNumber *offsets, int count)
{
	if (count > 4)
		return art_many_offsets_ascend(offsets, count);
	return count > 0 && four_ascend(four_from(offsets, count), count);
}

static inline uint64
offset_bit(uint32 offset)
{
	return UINT64CONST(1) << (offset - 1) % 64;
}

static inline uint64
four_bits(Four four)
{
	return offset_bit(four.offsets[0]) | offset_bit(four.offsets[1]) |
		   offset_bit(four.offsets[2]) | offset_bit(four.offsets[3]);
}

/* In any order. */
static inline void
strip_add_four(uint64 *strip, uint32 nwords, Four four)
{
	if (nwords == 1)
	{
		strip[0] |= four_bits(four);
		return;
	}
	set_bit(strip, four.offsets[0] - 1);
	set_bit(strip, four.offsets[1] - 1);
	set_bit(strip, four.offsets[2] - 1);
	set_bit(strip, four.offsets[3] - 1);
}

/* For offsets that ascend, and that the strip has room for. */
static inline void
strip_add(uint64 *strip, uint32 nwords, const OffsetNumber *offsets, int count)
{
	Assert(offsets_ascend(offsets, count) && offsets[count - 1] <= nwords * 64);
	if (count <= 4)
		strip_add_four(strip, nwords, four_from(offsets, count));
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
