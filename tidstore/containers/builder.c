/*-------------------------------------------------------------------------
 *
 * tidstore/containers/builder.c
 *	  Making, widening and summing up a builder.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "builder.h"

static inline Size
used_bytes(const Builder *builder)
{
	return builder->nstrips * builder->strip_words * sizeof(uint64);
}

/* Make "size" bytes a builder: a copy of "old", or an empty one if that is NULL. */
void
art_builder_init(Builder *builder, Size size, const Builder *old)
{
	memset(builder, 0, size);
	if (old != NULL)
		memcpy(builder, old, offsetof(Builder, words) + used_bytes(old));
	else
		builder->strip_words = builder->nstrips = 1;
	builder->capacity = (uint32) ((size - builder_size(0, 0)) / sizeof(uint64));
	Assert(builder_has_room(builder, builder->nstrips, builder_width(builder)));
}

/*
 * Empty it.  Its strips get no longer than "width" needs, so that one wide block does
 * not slow down all the groups after it.
 */
void
art_builder_reset(Builder *builder, uint32 width)
{
	memset(builder->strip_of, 0,
		   sizeof(builder->strip_of) + used_bytes(builder));
	memset(&builder->summary, 0, offsetof(Summary, blocks));
	builder->next_block = 0;
	builder->nstrips = 1;
	builder->strip_words =
		Min(builder->strip_words, WORDS_FOR_BITS(Max(width, 1)));
}

/* Lengthen the strips in place, if "width" needs that. */
void
art_builder_widen(Builder *builder, uint32 width)
{
	uint32 from = builder->strip_words;
	uint32 to = WORDS_FOR_BITS(width);

	if (to <= from)
		return;
	Assert(to <= MAX_STRIP_WORDS &&
		   builder_has_room(builder, builder->nstrips, width));

	/* Backwards, so that no word is overwritten before it has moved. */
	for (uint32 strip = builder->nstrips; strip-- > 0;)
		for (uint32 i = to; i-- > 0;)
			builder->words[strip * to + i] =
				i < from ? builder->words[strip * from + i] : 0;
	builder->strip_words = to;
}

/* Give it room for a whole group of this width.  An error leaves it as it was. */
void
art_builder_provide(Builder **builder, MemoryContext context, uint32 width)
{
	Builder *old = *builder;

	width = Max(width, 1);
	if (old == NULL || !builder_has_room(old, MAX_STRIPS, width))
	{
		Size size = builder_size(MAX_STRIPS, width);

		*builder = MemoryContextAlloc(context, size);
		art_builder_init(*builder, size, old);
		if (old != NULL)
			pfree(old);
	}
	art_builder_widen(*builder, width);
}

void
art_builder_free(Builder **builder)
{
	if (*builder != NULL)
		pfree(*builder);
	*builder = NULL;
}

/* A bit for each of 64 numbers that is not zero. */
static inline uint64
nonzero_numbers(const uint16 *numbers)
{
	uint8 bytes[64];

	/* Compilers make a few vector instructions of this. */
	for (int i = 0; i < 64; i++)
		bytes[i] = numbers[i] != 0;
	return art_nonzero_bytes(bytes);
}

/* List the blocks that have a strip, ascending, and return their number. */
uint32
art_builder_blocks(const Builder *builder, uint8 *blocks)
{
	Size n = 0;

	for (uint32 first = 0; first < GROUP_BLOCKS; first += 64)
		APPEND_BITS(blocks, n, first,
					nonzero_numbers(&builder->strip_of[first]));
	Assert(n == builder->nstrips - 1);
	return (uint32) n;
}

static pg_always_inline void
summarize(Builder *builder, uint32 strip_words)
{
	Summary *summary = &builder->summary;
	uint8 blocks[BLOCK_LIST_LENGTH];
	uint32 nlisted = art_builder_blocks(builder, blocks);
	uint32 nblocks = 0;
	uint32 total = 0;
	uint32 widest = 0;
	uint32 sum_widths = 0;

	for (uint32 i = 0; i < nlisted; i++)
	{
		uint8 block = blocks[i];
		const uint64 *strip =
			&builder->words[builder->strip_of[block] * strip_words];
		uint32 count = 0;
		uint32 last = 0; /* word that is not 0 */
		uint32 width;

		for (uint32 j = 0; j < strip_words; j++)
		{
			count += count_bits(strip[j]);
			last = Max(last, j & -(uint32) (strip[j] != 0));
		}

		/* A strip can have been emptied, and the next then takes its place here. */
		width =
			last * 64 + pg_leftmost_one_pos64(strip[last] | 1) + (count != 0);
		summary->blocks[nblocks] = block;
		summary->counts[nblocks] = (uint16) count;
		summary->widths[nblocks] = (uint16) width;
		nblocks += count != 0;
		total += count;
		widest = Max(widest, width);
		sum_widths += width;
	}
	builder->next_block = GROUP_BLOCKS;
	summary->nblocks = nblocks;
	summary->count = total;
	summary->width = widest;
	summary->sum_widths = sum_widths;
}

/* It is valid until the builder changes. */
const Summary *
art_builder_summarize(Builder *builder)
{
	if (builder->next_block != UNSUMMARIZED)
		return &builder->summary;

	/* Most tables have up to 64 rows a block, and get a copy with no inner loop. */
	if (builder->strip_words == 1)
		summarize(builder, 1);
	else
		summarize(builder, builder->strip_words);
	return &builder->summary;
}

/* Write a bit for each position of the group, and one more word. */
void
art_summary_to_bitmap(const Summary *summary, uint64 *bitmap)
{
	uint32 width = summary->width;
	uint32 nblocks = summary->nblocks;

	memset(bitmap, 0, GROUP_BLOCKS * width / 8 + sizeof(uint64));
	for (uint32 i = 0; i < nblocks; i++)
	{
		const uint64 *strip = summary_strip(summary, i);
		uint32 first = summary->blocks[i] * width;

		for (uint32 done = 0; done < width; done += 64)
			or_word_at(bitmap, first + done, strip[done / 64]);
	}
}
