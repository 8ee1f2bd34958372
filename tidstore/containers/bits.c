/*-------------------------------------------------------------------------
 *
 * tidstore/containers/bits.c
 *	  BITS: a bit for each position, for groups with many TIDs at random.
 *
 *-------------------------------------------------------------------------
 */

static pg_always_inline Probe
bits_locate(Container container, const void *data, uint32 block, uint32 offset,
			bool alone)
{
	if (!offset_fits(container, offset))
		return probe_nothing(data);
	return probe_bit(data, tid_position(container, block, offset));
}

#define bits_match match_bit

/*
 * Up to this width, most blocks have no more offsets than a listing keeps.
 * Listing those makes iteration twice as fast for 10% of 8 rows a block.
 */
#define BITS_LISTED_WIDTH 16

/* Any other kind can miss the cache twice, so it has to save a cache line. */
static uint32
bits_estimate(const Summary *summary, uint32 limit)
{
	uint32 size = bitmap_size(summary->width);

	return size - Min(size / 4, 64);
}

static uint32
bits_write(const Summary *summary, SealHints hints, uint32 room, Sealed *sealed)
{
	summary_to_bitmap(summary, sealed->data);
	sealed->parcel.container = container_make(summary->width, 0);
	return bitmap_size(summary->width);
}

static uint32
bits_size(Container container, const void *data)
{
	return bitmap_size(container_width(container));
}

static ListedBlock *
bits_list(Container container, const void *data, uint32 group,
		  ListedBlock *blocks)
{
	Listing listing = listing_start(blocks, group, container_width(container));
	const uint64 *words = data;

	if (container_width(container) <= BITS_LISTED_WIDTH)
	{
		for (uint32 i = 0; i < bits_size(container, data) / sizeof(uint64); i++)
			listing_add_bits(&listing, i * 64, words[i]);
		return listing.last;
	}
	for (uint32 block = 0; block < GROUP_BLOCKS; block++)
		if (any_bit_is_set(words, block_positions(container, block, 1)))
			listing_add_block(&listing, block);
	return listing.last;
}

static void
bits_expand(Container container, const void *data, uint32 first_block,
			uint32 nblocks, uint64 *bitmap)
{
	or_bits_at(bitmap, 0, data,
			   block_positions(container, first_block, nblocks));
}

/* Most tables have up to 64 rows a block, and those need no strip. */
static int
bits_decode(Container container, const void *data, uint32 block,
			OffsetNumber *offsets)
{
	uint32 width = container_width(container);
	uint64 word;

	if (width > 64)
		return -1;
	word = read_word_at(data, block * width) & low_bits(width);
	return strip_decode(&word, 1, offsets);
}

static Container
bits_outgrow(Container container, const void *data)
{
	return 0;
}

static const ContainerOps bits_ops = {
	.estimate = bits_estimate,
	.write = bits_write,
	.size = bits_size,
	.list = bits_list,
	.expand = bits_expand,
	.decode = bits_decode,
	.outgrow = bits_outgrow,
};
