/*-------------------------------------------------------------------------
 *
 * tidstore/containers/builder.c
 *	  One group in the form in which it can be changed.
 *
 * Each block has a strip, and all strips are equally long.  They are handed out as blocks
 * first come, so a sparse group touches little memory.  Strip 0 stays empty, and stands
 * for every block that has none.
 *
 * A builder is a plain buffer with no pointers, and knows nothing of the store.  Each
 * writer and each set operation has its own.  Every container is written from one.
 * With room for a whole group it takes 2kB, plus 2kB for each 64 rows of a block.
 *
 *-------------------------------------------------------------------------
 */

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
	 * date.  Any other change leaves it to builder_summarize.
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

#define BLOCK_LIST_LENGTH (GROUP_BLOCKS + APPEND_SLACK)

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
	Summary *summary = &builder->summary;
	uint32 i = summary->nblocks++;
	uint32 strip = builder->nstrips;
	uint64 *words = &builder->words[strip * builder->strip_words];

	Assert(builder_can_append(builder, block, width));
	Assert(count > 0 && count <= width &&
		   (i == 0 || block > summary->blocks[i - 1]));
	builder->nstrips = strip + 1;
	builder->next_block = block + 1;
	builder->strip_of[block] = (uint16) strip;
	summary->count += count;
	summary->width = Max(summary->width, width);
	summary->sum_widths += width;
	summary->counts[i] = (uint16) count;
	summary->widths[i] = (uint16) width;
	summary->blocks[i] = (uint8) block;
	return words;
}

/* The strip of the i'th block that has TIDs. */
static inline const uint64 *
summary_strip(const Summary *summary, uint32 i)
{
	/* A summary exists only as the start of a builder. */
	const Builder *builder = (const Builder *) summary;

	Assert(i < summary->nblocks && builder->next_block != UNSUMMARIZED);
	return builder_strip(builder, summary->blocks[i]);
}

static inline Size
used_bytes(const Builder *builder)
{
	return builder->nstrips * builder->strip_words * sizeof(uint64);
}

/* Make "size" bytes a builder: a copy of "old", or an empty one if that is NULL. */
static void
builder_init(Builder *builder, Size size, const Builder *old)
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
static void
builder_reset(Builder *builder, uint32 width)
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
static void
builder_widen(Builder *builder, uint32 width)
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

/*
 * Give a builder in local memory, which may be NULL at first, room for a whole group of
 * this width.  An error leaves it as it was.
 */
static void
builder_provide(Builder **builder, ArtSpace *space, uint32 width)
{
	Builder *old = *builder;

	width = Max(width, 1);
	if (old == NULL)
	{
		Size size = builder_size(MAX_STRIPS, width);

		*builder = art_space_palloc(space, size);
		builder_init(*builder, size, NULL);
	}
	else if (!builder_has_room(old, MAX_STRIPS, width))
	{
		uint32 had = old->capacity;
		uint32 capacity = MAX_STRIPS * WORDS_FOR_BITS(width);

		/* Two at once would be a third of the smallest work_mem. */
		*builder = repalloc(old, builder_size(MAX_STRIPS, width));
		art_space_note_allocation(space);
		memset(&(*builder)->words[had + 1], 0,
			   (capacity - had) * sizeof(uint64));
		(*builder)->capacity = capacity;
	}
	builder_widen(*builder, width);
}

static void
builder_free(Builder **builder)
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
static uint32
builder_blocks(const Builder *builder, uint8 *blocks)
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
	uint32 nlisted = builder_blocks(builder, blocks);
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
static const Summary *
builder_summarize(Builder *builder)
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
static void
summary_to_bitmap(const Summary *summary, uint64 *bitmap)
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
