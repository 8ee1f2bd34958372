/*-------------------------------------------------------------------------
 *
 * tidstore/containers/builder.h
 *	  One group in the form in which it can be changed.
 *
 * Each block has a strip, and all strips are equally long.  They are handed out as blocks
 * first come, so a sparse group touches little memory.  Strip 0 stays empty, and stands
 * for every block that has none.
 *
 * A builder is a plain buffer with no pointers, and knows nothing of the store.  Each
 * writer and each set operation has its own.  Every container is written from one.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_BUILDER_H
#define ART_TIDSTORE_BUILDER_H

#include "strip.h"

/* What containers are chosen by, and written from. */
typedef struct Summary
{
	uint32 count; /* of TIDs */
	uint32 width;
	uint32 sum_widths;

	/* The blocks that have TIDs, ascending, with the count and the width of each. */
	uint32 nblocks;
	uint8 blocks[GROUP_BLOCKS];
	uint16 counts[GROUP_BLOCKS];
	uint16 widths[GROUP_BLOCKS];
} Summary;

typedef struct Builder
{
	/*
	 * Whole blocks that come in ascending order, as VACUUM's do, keep the summary up to
	 * date.  Any other change leaves it to art_builder_summarize.
	 */
	Summary summary;
	uint32 next_block; /* the lowest that keeps the order, or UNSUMMARIZED */

	uint32 strip_words;
	uint32 nstrips;	 /* counting strip 0 */
	uint32 capacity; /* of "words"; those after the last strip are all 0 */

	/* From here on it has the layout of a MAPPED container. */
	uint16 strip_of[GROUP_BLOCKS];
	uint64 words[FLEXIBLE_ARRAY_MEMBER];
} Builder;

#define MAX_STRIPS (GROUP_BLOCKS + 1)
#define UNSUMMARIZED PG_UINT32_MAX

/* For any owner of the memory. */
art_internal void art_builder_init(Builder *builder, Size size,
								   const Builder *old);
art_internal void art_builder_reset(Builder *builder, uint32 width);
art_internal void art_builder_widen(Builder *builder, uint32 width);

/* For a builder in local memory, which may be NULL at first. */
art_internal void art_builder_provide(Builder **builder, MemoryContext context,
									  uint32 width);

art_internal void art_builder_free(Builder **builder);

#define BLOCK_LIST_LENGTH (GROUP_BLOCKS + APPEND_SLACK)

art_internal uint32 art_builder_blocks(const Builder *builder, uint8 *blocks);
art_internal const Summary *art_builder_summarize(Builder *builder);
art_internal void art_summary_to_bitmap(const Summary *summary, uint64 *bitmap);

/* With a word to spare, for the functions of base.h. */
static inline Size
builder_size(uint32 nstrips, uint32 width)
{
	return offsetof(Builder, words) +
		   (nstrips * WORDS_FOR_BITS(width) + 1) * sizeof(uint64);
}

/* The highest offset that its strips have room for. */
static inline uint32
builder_width(const Builder *builder)
{
	return builder->strip_words * 64;
}

static inline bool
builder_has_room(const Builder *builder, uint32 nstrips, uint32 width)
{
	return nstrips * WORDS_FOR_BITS(width) <= builder->capacity;
}

static inline const uint64 *
builder_strip(const Builder *builder, uint32 block)
{
	return &builder->words[builder->strip_of[block] * builder->strip_words];
}

/*
 * A builder in the middle of many changes.  Its fields are copied, or each change would
 * load and store them again.
 */
typedef struct Filling
{
	Builder *builder;
	uint32 strip_words;
	uint32 nstrips;
} Filling;

static inline Filling
filling_begin(Builder *builder)
{
	builder->next_block = UNSUMMARIZED;
	return (Filling){builder, builder->strip_words, builder->nstrips};
}

/*
 * A block's strip, to be written.  If it has none it gets one.  There is no branch on
 * that, which in a merge cannot be predicted.
 */
static inline uint64 *
filling_claim(Filling *filling, uint32 block)
{
	Builder *builder = filling->builder;
	uint32 strip = builder->strip_of[block];
	uint32 is_new = strip == 0;

	strip |= filling->nstrips & -is_new;
	builder->strip_of[block] = (uint16) strip;
	filling->nstrips += is_new;
	Assert(builder_has_room(builder, filling->nstrips, builder_width(builder)));
	return &builder->words[strip * filling->strip_words];
}

static inline void
filling_end(const Filling *filling)
{
	filling->builder->nstrips = filling->nstrips;
}

/* The same for one change. */
static inline uint64 *
builder_claim(Builder *builder, uint32 block)
{
	Filling filling = filling_begin(builder);
	uint64 *strip = filling_claim(&filling, block);

	filling_end(&filling);
	return strip;
}

static inline void
summary_add(Summary *summary, uint32 block, uint32 count, uint32 width)
{
	uint32 i = summary->nblocks++;

	Assert(count > 0 && count <= width &&
		   (i == 0 || block > summary->blocks[i - 1]));
	summary->count += count;
	summary->width = Max(summary->width, width);
	summary->sum_widths += width;
	summary->counts[i] = (uint16) count;
	summary->widths[i] = (uint16) width;
	summary->blocks[i] = (uint8) block;
}

/* Is the block above all that it has, and is there room for it? */
static inline bool
builder_can_append(const Builder *builder, uint32 block, uint32 width)
{
	return block >= builder->next_block && width <= builder_width(builder) &&
		   (builder->nstrips + 1) * builder->strip_words <= builder->capacity;
}

/* Returns the block's new strip, to which the caller must add just such offsets. */
static inline uint64 *
builder_append(Builder *builder, uint32 block, uint32 count, uint32 width)
{
	uint32 strip = builder->nstrips;
	uint64 *words = &builder->words[strip * builder->strip_words];

	Assert(builder_can_append(builder, block, width));
	builder->nstrips = strip + 1;
	builder->next_block = block + 1;
	builder->strip_of[block] = (uint16) strip;
	summary_add(&builder->summary, block, count, width);
	return words;
}

/* A summary exists only as the start of a builder. */
static inline const Builder *
summary_builder(const Summary *summary)
{
	return (const Builder *) summary;
}

/* The strip of the i'th block that has TIDs. */
static inline const uint64 *
summary_strip(const Summary *summary, uint32 i)
{
	Assert(i < summary->nblocks &&
		   summary_builder(summary)->next_block != UNSUMMARIZED);
	return builder_strip(summary_builder(summary), summary->blocks[i]);
}

#endif /* ART_TIDSTORE_BUILDER_H */
