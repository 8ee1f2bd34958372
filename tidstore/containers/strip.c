/*-------------------------------------------------------------------------
 *
 * tidstore/containers/strip.c
 *	  Checking a block's offsets, packing them into a strip, and decoding that.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "strip.h"

void
art_offset_reject(OffsetNumber offset)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("tuple offset out of range: %u", offset)));
}

uint32
art_offsets_check(const OffsetNumber *offsets, int count)
{
	uint32 highest = 0;

	if (count < 0)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("number of tuple offsets is negative: %d", count)));
	for (int i = 0; i < count; i++)
	{
		if (!OffsetNumberIsValid(offsets[i]))
			art_offset_reject(offsets[i]);
		highest = Max(highest, offsets[i]);
	}
	return highest;
}

/* Sets the high bit of a lane unless its offset is above the one before, and below 2^15. */
static inline uint64
four_faults(const OffsetNumber *offsets)
{
	uint64 before;
	uint64 after;

	/* A lane borrows from the next only if it sets its own high bit. */
	memcpy(&before, offsets - 1, sizeof(before));
	memcpy(&after, offsets, sizeof(after));
	return (after - before - FOUR_ONES) | after | before;
}

/* Here and below, the last four overlap those before them. */
bool
art_many_offsets_ascend(const OffsetNumber *offsets, int count)
{
	uint64 faults;

	Assert(count > 4);
	if (count > MaxOffsetNumber || offsets[0] < FirstOffsetNumber ||
		offsets[count - 1] > MaxOffsetNumber)
		return false;
	faults = four_faults(offsets + count - 4);
	for (int i = 1; i + 4 < count; i += 4)
		faults |= four_faults(offsets + i);
	return (faults & FOUR_ONES << 15) == 0;
}

/* Setting bytes and gathering them beats or-ing bits into the same few words. */
static void
add_through_bytes(uint64 *strip, uint32 nwords, const OffsetNumber *offsets,
				  int count)
{
	uint8 flags[MaxOffsetNumber];

	memset(flags, 0, nwords * 64);
	for (int i = 0; i < count; i += 4)
	{
		const OffsetNumber *four = offsets + Min(i, count - 4);

		flags[four[0] - 1] = flags[four[1] - 1] = flags[four[2] - 1] =
			flags[four[3] - 1] = 1;
	}
	for (uint32 i = 0; i < nwords; i++)
		strip[i] |= art_nonzero_bytes(flags + i * 64);
}

/* For valid offsets, repeats allowed.  Returns how many different ones there are. */
uint32
art_strip_from_any_order(uint64 *strip, uint32 nwords,
						 const OffsetNumber *offsets, int n)
{
	uint32 count = 0;

	memset(strip, 0, nwords * sizeof(uint64));
	if (n > 4)
		add_through_bytes(strip, nwords, offsets, n);
	else if (n > 0)
		strip_add_four(strip, nwords, four_from(offsets, n));
	for (uint32 i = 0; i < nwords; i++)
		count += count_bits(strip[i]);
	return count;
}

/* For more than four offsets, which ascend. */
void
art_strip_add_many(uint64 *strip, const OffsetNumber *offsets, int count)
{
	uint32 width = offsets[count - 1];

	if (width == (uint32) count)
	{
		for (uint32 done = 0; done < width; done += 64)
			strip[done / 64] |= low_bits(width - done);
	}
	else if (width <= 64)
	{
		uint64 word = four_bits(four_from(offsets + count - 4, 4));

		for (int i = 0; i + 4 < count; i += 4)
			word |= four_bits(four_from(offsets + i, 4));
		strip[0] |= word;
	}
	else if ((uint32) count * 8 > width)
		add_through_bytes(strip, WORDS_FOR_BITS(width), offsets, count);
	else
	{
		for (int i = 0; i < count; i += 4)
			strip_add_four(strip, MAX_STRIP_WORDS,
						   four_from(offsets + Min(i, count - 4), 4));
	}
}

/* Write first, first + 1, ..., in fours. */
static inline void
write_consecutive(OffsetNumber *offsets, uint32 first, uint32 count)
{
	static const uint16 steps[4] = {0, 1, 2, 3};

	uint64 four;

	memcpy(&four, steps, sizeof(four));
	four += first * FOUR_ONES;
	for (uint32 i = 0; i < count; i += 4, four += 4 * FOUR_ONES)
		memcpy(offsets + i, &four, sizeof(four));
}

/* Returns the number of offsets. */
int
art_strip_decode(const uint64 *strip, uint32 nwords, OffsetNumber *offsets)
{
	Size n = 0;

	for (uint32 i = 0; i < nwords; i++)
	{
		uint64 word = strip[i];

		/* A bulk delete leaves words whose bits are all at the low end. */
		if ((word & (word + 1)) == 0 && word > 0xF)
		{
			uint32 count = pg_leftmost_one_pos64(word) + 1;

			write_consecutive(offsets + n, i * 64 + 1, count);
			n += count;
		}
		else
			APPEND_BITS(offsets, n, i * 64 + 1, word);
	}
	return (int) n;
}
