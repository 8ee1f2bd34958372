/*-------------------------------------------------------------------------
 *
 * tidstore/containers/strip.c
 *	  Between a block's offsets and its strip, which has bit offset - 1 set for each.
 *
 *-------------------------------------------------------------------------
 */

/* For working on four offsets in one word. */
#define FOUR_ONES UINT64CONST(0x0001000100010001)

/* Decoding a strip may write so many offsets more than its width. */
#define DECODE_SLACK APPEND_SLACK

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

static void
offset_reject(OffsetNumber offset)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("tuple offset out of range: %u", offset)));
}

/* Raises an error unless all are valid, in any order.  Returns the highest, or 0. */
static uint32
offsets_check(const OffsetNumber *offsets, int count)
{
	uint32 highest = 0;

	if (count < 0)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("number of tuple offsets is negative: %d", count)));
	for (int i = 0; i < count; i++)
	{
		if (!OffsetNumberIsValid(offsets[i]))
			offset_reject(offsets[i]);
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
static bool
many_offsets_ascend(const OffsetNumber *offsets, int count)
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

/* Are there any offsets, and do they ascend from 1 to MaxOffsetNumber? */
static inline bool
offsets_ascend(const OffsetNumber *offsets, int count)
{
	if (count > 4)
		return many_offsets_ascend(offsets, count);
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

/*
 * Setting bytes and gathering them beats or-ing bits into the same few words.
 * It makes loading 25% of 185 rows a block a third faster.
 */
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
static uint32
strip_from_any_order(uint64 *strip, uint32 nwords, const OffsetNumber *offsets,
					 int n)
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
static void
strip_add_many(uint64 *strip, const OffsetNumber *offsets, int count)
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

/* For offsets that ascend, and that the strip has room for. */
static inline void
strip_add(uint64 *strip, uint32 nwords, const OffsetNumber *offsets, int count)
{
	Assert(offsets_ascend(offsets, count) && offsets[count - 1] <= nwords * 64);
	if (count <= 4)
		strip_add_four(strip, nwords, four_from(offsets, count));
	else
		strip_add_many(strip, offsets, count);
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
static int
strip_decode(const uint64 *strip, uint32 nwords, OffsetNumber *offsets)
{
	Size n = 0;

	for (uint32 i = 0; i < nwords; i++)
	{
		uint64 word = strip[i];

		/*
		 * A bulk delete leaves words whose bits are all at the low end.  This
		 * makes iterating over such blocks three times as fast.
		 */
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
