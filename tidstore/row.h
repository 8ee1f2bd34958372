/*-------------------------------------------------------------------------
 *
 * tidstore/row.h
 *	  One block's offsets, checked and packed for the draft.
 *
 * A sparse row is a list of offsets, four to a word, and a dense one a bitmap.
 * Each is close to the containers that such rows end up in, and neither is
 * much larger than the other would be.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_ROW_H
#define ART_TIDSTORE_ROW_H

#define OFFSETS_PER_WORD 4

/* A row is a list if at most one offset in so many is in use. */
#define ROW_LIST_SPARSITY 8
#define ROW_MAX_WORDS \
	(MaxOffsetNumber / ROW_LIST_SPARSITY / OFFSETS_PER_WORD + 1)

typedef struct Row
{
	uint16 width; /* the highest offset */
	uint16 count;
	uint32 start : 20; /* in Draft.words, of which 32kB pages need over 2^16 */
	uint32 nwords : 11;
	uint32 is_list : 1;
} Row;

/* A draft is never twice as large as its rows can be. */
StaticAssertDecl(ROW_MAX_WORDS < 1 << 11 &&
					 2 * GROUP_BLOCKS * ROW_MAX_WORDS < 1 << 20,
				 "the fields of a Row are too narrow");

/* A list's last offset is repeated to fill its last word. */
typedef union RowData
{
	uint64 words[ROW_MAX_WORDS];
	OffsetNumber offsets[ROW_MAX_WORDS * OFFSETS_PER_WORD];
} RowData;

static inline bool
row_is_sparse(uint32 width, uint32 count)
{
	return count <= OFFSETS_PER_WORD || count * ROW_LIST_SPARSITY <= width;
}

static inline Row
row_make(uint32 width, uint32 count, uint32 nwords, bool is_list)
{
	return (Row){.width = (uint16) width,
				 .count = (uint16) count,
				 .nwords = nwords,
				 .is_list = is_list};
}

/* Are offsets i to i + 3 each above the one before, and below 2^15? */
static inline bool
four_ascend(const OffsetNumber *offsets, int i)
{

	uint64 before;
	uint64 after;

	/* A lane borrows from the next only if it sets its own high bit. */
	memcpy(&before, offsets + i - 1, sizeof(before));
	memcpy(&after, offsets + i, sizeof(after));
	return (((after - before - FOUR_ONES) | after | before) & FOUR_ONES
																  << 15) == 0;
}

/*
 * For more than four offsets; the last step overlaps the one before it.  Also
 * copies them, if asked: another loop would mean another mispredicted exit.
 */
static pg_attribute_always_inline bool
all_ascend(const OffsetNumber *offsets, int count, OffsetNumber *copy)
{
	for (int i = 1; i + 4 < count; i += 4)
	{
		if (!four_ascend(offsets, i))
			return false;
		if (copy)
			memcpy(copy + i, offsets + i, 4 * sizeof(OffsetNumber));
	}
	if (copy)
	{
		copy[0] = offsets[0];
		memcpy(copy + count - 4, offsets + count - 4, 4 * sizeof(OffsetNumber));
	}
	return four_ascend(offsets, count - 4);
}

/*
 * With no branch on the count, which would be mispredicted half the time.  The
 * word is stored whole, since reading it back from four stores would stall.
 */
static inline bool
row_pack_few(const OffsetNumber *offsets, int count, RowData *data)
{
	uint64 first = offsets[0];
	uint64 second = offsets[count > 1];
	uint64 third = offsets[Min(count - 1, 2)];
	uint64 fourth = offsets[count - 1];

#ifdef WORDS_BIGENDIAN
	data->words[0] = first << 48 | second << 32 | third << 16 | fourth;
#else
	data->words[0] = first | second << 16 | third << 32 | fourth << 48;
#endif
	return (first < second) + (second < third) + (third < fourth) == count - 1;
}

/* A bit for each of four offsets up to 64. */
static inline uint64
four_bits(const OffsetNumber *offsets)
{
	return UINT64CONST(1) << (offsets[0] - 1U) % 64 |
		   UINT64CONST(1) << (offsets[1] - 1U) % 64 |
		   UINT64CONST(1) << (offsets[2] - 1U) % 64 |
		   UINT64CONST(1) << (offsets[3] - 1U) % 64;
}

/* Like all_ascend, but makes a bitmap of one word on the way. */
static inline bool
row_pack_word(const OffsetNumber *offsets, int count, RowData *data)
{
	uint64 bits = four_bits(offsets) | four_bits(offsets + count - 4);

	for (int i = 1; i + 4 < count; i += 4)
	{
		if (!four_ascend(offsets, i))
			return false;
		bits |= four_bits(offsets + i);
	}
	data->words[0] = art_little_endian(bits);
	return four_ascend(offsets, count - 4);
}

/* Setting bytes and gathering them beats or-ing bits into the same few words. */
static inline void
row_pack_bits(const OffsetNumber *offsets, int count, uint32 nwords,
			  RowData *data)
{
	uint8 flags[MaxOffsetNumber];

	memset(flags, 0, nwords * 64);
	for (int i = 0; i < count; i += 4)
	{
		const OffsetNumber *four = offsets + Min(i, count - 4);

		flags[four[0] - 1] = flags[four[1] - 1] = flags[four[2] - 1] =
			flags[four[3] - 1] = 0xFF;
	}
	for (uint32 i = 0; i < nwords; i++)
		data->words[i] = art_little_endian(art_nonzero_bytes(flags + i * 64));
}

static art_noinline Row
row_pack_many(const OffsetNumber *offsets, int count, RowData *data)
{
	uint32 width = offsets[count - 1];
	uint32 nwords;

	if (row_is_sparse(width, count))
	{
		nwords = (count + OFFSETS_PER_WORD - 1) / OFFSETS_PER_WORD;
		data->words[nwords - 1] = width * FOUR_ONES;
		return all_ascend(offsets, count, data->offsets) ?
				   row_make(width, count, nwords, true) :
				   (Row){0};
	}

	if (width <= 64 && (uint32) count < width)
		return row_pack_word(offsets, count, data) ?
				   row_make(width, count, 1, false) :
				   (Row){0};

	if (!all_ascend(offsets, count, NULL))
		return (Row){0};
	nwords = (width + 63) / 64;
	if ((uint32) count < width)
		row_pack_bits(offsets, count, nwords, data);
	else
	{
		for (uint32 i = 0; i < nwords - 1; i++)
			data->words[i] = PG_UINT64_MAX;
		data->words[nwords - 1] =
			art_little_endian(PG_UINT64_MAX >> (nwords * 64 - width));
	}
	return row_make(width, count, nwords, false);
}

/* The row's count is 0 unless the offsets ascend from 1 to MaxOffsetNumber. */
static pg_attribute_always_inline Row
row_pack(const OffsetNumber *offsets, int count, RowData *data)
{
	if (count <= 0 || count > MaxOffsetNumber ||
		offsets[0] < FirstOffsetNumber || offsets[count - 1] > MaxOffsetNumber)
		return (Row){0};
	if (count > OFFSETS_PER_WORD)
		return row_pack_many(offsets, count, data);
	return row_pack_few(offsets, count, data) ?
			   row_make(offsets[count - 1], count, 1, true) :
			   (Row){0};
}

static inline bool
row_test(Row row, const uint64 *words, uint32 offset)
{
	const OffsetNumber *offsets = (const OffsetNumber *) words;

	if (offset - 1 >= row.width)
		return false;
	if (!row.is_list)
		return word_bit_is_set(words, offset - 1);

	/* The last offset is the width, which ends the scan. */
	while (*offsets < offset)
		offsets++;
	return *offsets == offset;
}

static inline int
row_decode(Row row, const uint64 *words, OffsetNumber *out)
{
	int n = 0;

	if (row.is_list)
	{
		memcpy(out, words, row.count * sizeof(OffsetNumber));
		return row.count;
	}
	for (uint32 i = 0; i < row.nwords; i++)
		n = emit_bits(out, n, i * 64 + 1, art_little_endian(words[i]));
	return n;
}

/* Write base + offset - 1 for each offset, and perhaps 3 more. */
static inline void
row_positions(Row row, const uint64 *words, uint32 base, uint32 *out)
{
	const OffsetNumber *offsets = (const OffsetNumber *) words;

	for (uint32 i = 0; i < row.nwords; i++)
	{
		if (row.is_list)
			for (uint32 j = 0; j < OFFSETS_PER_WORD; j++)
				*out++ = base - 1 + *offsets++;
		else
			for (uint64 bits = art_little_endian(words[i]); bits != 0;
				 bits &= bits - 1)
				*out++ = base + i * 64 + pg_rightmost_one_pos64(bits);
	}
}

/*
 * Copy the row, of a group with this width, to bit "first" of a bitmap that is
 * zero from there on.  May also write the word after the row's last.
 */
static inline void
row_to_bitmap(Row row, const uint64 *words, uint32 width, uint64 *bitmap,
			  uint32 first)
{
	const OffsetNumber *offsets = (const OffsetNumber *) words;
	uint64 *to = bitmap + first / 64;
	uint32 shift = first % 64;
	uint64 carry = art_little_endian(*to);

	if (row.is_list && (width > 64 || row.nwords > 1))
	{
		for (uint32 i = 0; i < row.count; i++)
		{
			uint32 bit = first + offsets[i] - 1;

			bitmap[bit / 64] |= art_little_endian(UINT64CONST(1) << (bit % 64));
		}
		return;
	}

	/* With few rows a block, most lists are one word that makes one word. */
	for (uint32 i = 0; i < row.nwords; i++)
	{
		uint64 word =
			row.is_list ? four_bits(offsets) : art_little_endian(words[i]);

		*to++ = art_little_endian(carry | word << shift);
		carry = word >> 1 >> (63 - shift);
	}
	*to = art_little_endian(carry);
}

#endif /* ART_TIDSTORE_ROW_H */
