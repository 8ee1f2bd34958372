/*-------------------------------------------------------------------------
 *
 * tidstore/draft.h
 *	  The container of the one group that is being written.
 *
 * Each block has a row of its own, as long as it needs, so setting a block
 * touches no other.  When a block of another group is set, the draft is sealed
 * into whichever container suits it, and its memory serves the next group.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_DRAFT_H
#define ART_TIDSTORE_DRAFT_H

typedef struct Draft
{
	ArtChunkSet present; /* the rows that are valid */
	uint32 used;		 /* words, counting those of replaced rows */
	uint32 capacity;

	/*
	 * What sealing goes by.  It is kept up while blocks come in ascending order,
	 * and otherwise left to draft_summarize.
	 */
	uint32 next_block; /* the lowest that keeps the order, or DRAFT_UNSORTED */
	uint32 width;
	uint32 count;
	uint32 sum_widths;
	uint32 nblocks;
	uint8 blocks[GROUP_BLOCKS]; /* ascending */

	Row rows[GROUP_BLOCKS];
	uint64 words[FLEXIBLE_ARRAY_MEMBER];
} Draft;

#define DRAFT_UNSORTED PG_UINT32_MAX

static inline Size
draft_size(uint32 capacity)
{
	return offsetof(Draft, words) + capacity * sizeof(uint64);
}

static inline const uint64 *
draft_words(const Draft *draft, uint32 block)
{
	return &draft->words[draft->rows[block].start];
}

static inline void
draft_reset_summary(Draft *draft)
{
	draft->next_block = draft->width = draft->count = draft->sum_widths =
		draft->nblocks = 0;
}

static inline void
draft_add_to_summary(Draft *draft, uint32 block, Row row)
{
	draft->next_block = block + 1;
	draft->width = Max(draft->width, row.width);
	draft->count += row.count;
	draft->sum_widths += row.width;
	draft->blocks[draft->nblocks++] = (uint8) block;
}

static inline void
draft_reset(Draft *draft)
{
	draft->present = (ArtChunkSet){{0}};
	draft->used = 0;
	draft_reset_summary(draft);
}

/* Returns how many TIDs the block had. */
static inline uint32
draft_remove_block(Draft *draft, uint32 block)
{
	uint32 count = art_set_contains(&draft->present, (uint8) block) ?
					   draft->rows[block].count :
					   0;

	art_set_remove(&draft->present, (uint8) block);
	draft->next_block = DRAFT_UNSORTED;
	return count;
}

/* Equal rows have the same form, since that follows from their offsets. */
static inline bool
draft_same_rows(const Draft *draft, uint32 a, uint32 b)
{
	const uint64 *left = draft_words(draft, a);
	const uint64 *right = draft_words(draft, b);
	Row row = draft->rows[a];
	Row other = draft->rows[b];

	return left[0] == right[0] && row.count == other.count &&
		   row.width == other.width && row.is_list == other.is_list &&
		   memcmp(left, right, row.nwords * sizeof(uint64)) == 0;
}

/* Where the next row's data goes. */
static inline RowData *
draft_tail(Draft *draft)
{
	return (RowData *) &draft->words[draft->used];
}

static inline bool
draft_has_room(const Draft *draft)
{
	return draft->used + ROW_MAX_WORDS <= draft->capacity;
}

/* Give a block the row whose data is at the tail.  Returns its old count. */
static pg_attribute_always_inline uint32
draft_set_block(Draft *draft, uint32 block, Row row)
{
	uint32 old_count = 0;

	if (likely(block >= draft->next_block))
		draft_add_to_summary(draft, block, row);
	else
		old_count = draft_remove_block(draft, block);
	row.start = draft->used;
	draft->used += row.nwords;
	Assert(draft->used <= draft->capacity);
	draft->rows[block] = row;
	art_set_add(&draft->present, (uint8) block);
	return old_count;
}

/* The words that its rows take, without those of replaced rows. */
static inline uint32
draft_live_words(const Draft *draft)
{
	ArtChunkSet blocks = draft->present;
	uint32 nwords = 0;
	int block;

	while ((block = art_set_pop(&blocks)) >= 0)
		nwords += draft->rows[block].nwords;
	return nwords;
}

static inline void
draft_copy(Draft *to, const Draft *from)
{
	ArtChunkSet blocks = from->present;
	int block;

	while ((block = art_set_pop(&blocks)) >= 0)
	{
		memcpy(draft_tail(to), draft_words(from, block),
			   from->rows[block].nwords * sizeof(uint64));
		draft_set_block(to, block, from->rows[block]);
	}
}

static inline void
draft_summarize(Draft *draft)
{
	ArtChunkSet blocks = draft->present;
	int block;

	if (draft->next_block != DRAFT_UNSORTED)
		return;
	draft_reset_summary(draft);
	while ((block = art_set_pop(&blocks)) >= 0)
		draft_add_to_summary(draft, block, draft->rows[block]);
}

/*
 * Number the TIDs as block * width + offset - 1, from blocks[*next]
 * on, for as many whole blocks as fit in "room".  Returns how many TIDs that
 * was; up to DECODE_SLACK more are written.
 */
static inline uint32
draft_positions(const Draft *draft, uint32 width, uint32 *next,
				uint32 *positions, uint32 room)
{
	uint32 nblocks = draft->nblocks;
	uint32 n = 0;
	uint32 i;

	for (i = *next; i < nblocks; i++)
	{
		uint32 block = draft->blocks[i];
		Row row = draft->rows[block];

		if (n + row.count > room)
			break;
		row_positions(row, draft_words(draft, block), block * width,
					  positions + n);
		n += row.count;
	}
	*next = i;
	return n;
}

static art_noinline bool
draft_test(const Draft *draft, uint32 block, uint32 offset)
{
	return art_set_contains(&draft->present, (uint8) block) &&
		   row_test(draft->rows[block], draft_words(draft, block), offset);
}

static inline void
draft_list(const Draft *draft, Listing *listing)
{
	ArtChunkSet blocks = draft->present;
	int block;

	while ((block = art_set_pop(&blocks)) >= 0)
		listing_add_block(listing, block);
}

static inline int
draft_decode(const Draft *draft, uint32 block, OffsetNumber *out)
{
	return row_decode(draft->rows[block], draft_words(draft, block), out);
}

#endif /* ART_TIDSTORE_DRAFT_H */
