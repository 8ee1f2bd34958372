/*-------------------------------------------------------------------------
 *
 * tidstore/containers/mapped.c
 *	  MAPPED: strips, which equal blocks can share.
 *
 * Deleting every nth row leaves only a few different blocks.
 *
 *   uint16 strip_of[256] | strip 0, which is empty | strip 1 | ...
 *
 * Each strip has as many bits as the width, and the parameter is how many there are.  A
 * builder can be read as one of these, which is how lookups see the draft.
 *
 *-------------------------------------------------------------------------
 */

#define MAPPED_HEADER_SIZE (GROUP_BLOCKS * sizeof(uint16))

StaticAssertDecl(offsetof(Builder, words) - offsetof(Builder, strip_of) ==
					 MAPPED_HEADER_SIZE,
				 "a builder must have the layout of MAPPED");

static inline const uint64 *
mapped_strips(const void *data)
{
	return (const uint64 *) data + MAPPED_HEADER_SIZE / sizeof(uint64);
}

static inline uint32
mapped_strip_of(const void *data, uint32 block)
{
	return ((const uint16 *) data)[block];
}

static pg_always_inline Probe
mapped_locate(Container container, const void *data, uint32 block,
			  uint32 offset, bool alone)
{
	if (!offset_fits(container, offset))
		return probe_nothing(data);
	return probe_bit(
		mapped_strips(data),
		tid_position(container, mapped_strip_of(data, block), offset));
}

#define mapped_match match_bit

#define MAX_PATTERNS 16

/* An estimate looks at so many blocks. */
#define SAMPLE_BLOCKS (2 * MAX_PATTERNS)

/* The different strips among a group's first blocks. */
typedef struct Patterns
{
	uint32 count;
	const uint64 *strips[MAX_PATTERNS];
	uint16 strip_of[GROUP_BLOCKS]; /* set only for those blocks */
} Patterns;

static inline uint32
size_for(uint32 nstrips, uint32 width)
{
	return MAPPED_HEADER_SIZE + WORDS_FOR_BITS(nstrips * width) * sizeof(uint64);
}

/* Returns the size, or gives up at the first block with one pattern too many. */
static uint32
find_patterns(const Summary *summary, uint32 nblocks, Patterns *patterns)
{
	Size strip_size = WORDS_FOR_BITS(summary->width) * sizeof(uint64);

	patterns->count = 0;
	for (uint32 i = 0; i < nblocks; i++)
	{
		const uint64 *strip = summary_strip(summary, i);
		uint32 p = 0;

		while (p < patterns->count &&
			   (strip[0] != patterns->strips[p][0] ||
				memcmp(strip, patterns->strips[p], strip_size) != 0))
			p++;
		if (p == MAX_PATTERNS)
			return NO_FIT;
		if (p == patterns->count)
			patterns->strips[patterns->count++] = strip;
		patterns->strip_of[summary->blocks[i]] = (uint16) (p + 1);
	}
	return size_for(patterns->count + 1, summary->width);
}

static uint32
mapped_estimate(const Summary *summary, uint32 limit)
{
	Patterns patterns;

	/* Short of this it could save little, and the search is slow. */
	if (limit <= 2 * MAPPED_HEADER_SIZE)
		return NO_FIT;
	return find_patterns(summary, Min(summary->nblocks, SAMPLE_BLOCKS),
						 &patterns);
}

static uint32
mapped_write(const Summary *summary, SealHints hints, uint32 room,
			 Sealed *sealed)
{
	Patterns patterns = {0};
	uint32 size = find_patterns(summary, summary->nblocks, &patterns);

	if (size > room)
		return size;
	memset(sealed->data, 0, size + sizeof(uint64));
	memcpy(sealed->data, patterns.strip_of, MAPPED_HEADER_SIZE);
	for (uint32 p = 0; p < patterns.count; p++)
		or_bits_at(sealed->data,
				   MAPPED_HEADER_SIZE * 8 + (p + 1) * summary->width,
				   patterns.strips[p], (BitRange){0, summary->width});
	sealed->parcel.container =
		container_make(summary->width, patterns.count + 1);
	return size;
}

/* Not for the draft, whose size the store keeps. */
static uint32
mapped_size(Container container, const void *data)
{
	Assert(container_parameter(container) > 0);
	return size_for(container_parameter(container), container_width(container));
}

static inline BitRange
strip_range(Container container, const void *data, uint32 block)
{
	return (BitRange){mapped_strip_of(data, block) * container_width(container),
					  container_width(container)};
}

/* In the draft, a block can have a strip and yet no TIDs. */
static ListedBlock *
mapped_list(Container container, const void *data, uint32 group,
			ListedBlock *blocks)
{
	Listing listing = listing_start(blocks, group, 0);

	for (uint32 block = 0; block < GROUP_BLOCKS; block++)
		if (mapped_strip_of(data, block) != 0 &&
			any_bit_is_set(mapped_strips(data),
						   strip_range(container, data, block)))
			listing_add_block(&listing, block);
	return listing.last;
}

static void
mapped_expand(Container container, const void *data, uint32 first_block,
			  uint32 nblocks, uint64 *bitmap)
{
	for (uint32 i = 0; i < nblocks; i++)
		or_bits_at(bitmap, i * container_width(container), mapped_strips(data),
				   strip_range(container, data, first_block + i));
}

static const ContainerOps mapped_ops = {
	.estimate = mapped_estimate,
	.write = mapped_write,
	.size = mapped_size,
	.list = mapped_list,
	.expand = mapped_expand,
};
