/*-------------------------------------------------------------------------
 *
 * tidstore/containers/ragged.c
 *	  RAGGED: a bitmap for each block, up to its own highest offset.
 *
 * It suits blocks that differ much in their number of rows, and groups that lack many.
 *
 *   uint16 start[257] | padding to a word | the bits of block 0 | of block 1 | ...
 *
 * Starts count from the container's own, in units of 2^parameter bits: the smallest unit
 * with which they fit 16 bits.
 *
 *-------------------------------------------------------------------------
 */

static inline BitRange
ragged_range(Container container, const void *data, uint32 block)
{
	const uint16 *starts = (const uint16 *) data + block;
	uint32 shift = container_parameter(container);

	return (BitRange){(uint32) starts[0] << shift,
					  (uint32) (starts[1] - starts[0]) << shift};
}

static pg_always_inline Probe
ragged_locate(Container container, const void *data, uint32 block,
			  uint32 offset, bool alone)
{
	BitRange range = ragged_range(container, data, block);
	bool fits = offset - 1 < range.count;
	uint32 bit = range.first + ((offset - 1) & -(uint32) fits);

	/* Rows above a block's highest TID are common, so no branch for them, here or below. */
	return (Probe){(const uint64 *) data + bit / 64, fits, bit};
}

static pg_always_inline bool
ragged_match(Probe probe)
{
	return *(const uint64 *) probe.at >> probe.key % 64 & probe.count;
}

#define RAGGED_HEADER_BITS ((uint32) TYPEALIGN(64, (GROUP_BLOCKS + 1) * 16))
#define RAGGED_MAX_SHIFT 3

/* Whole words, as on a big-endian CPU the last bits are not in the first bytes of theirs. */
static inline uint32
size_of_bits(uint32 nbits)
{
	return WORDS_FOR_BITS(nbits) * sizeof(uint64);
}

static uint32
ragged_estimate(const Summary *summary, uint32 limit)
{
	return size_of_bits(RAGGED_HEADER_BITS + summary->sum_widths);
}

/* An upper bound, which is exact if the unit is one bit. */
static uint32
most_bits(const Summary *summary, uint32 shift)
{
	return RAGGED_HEADER_BITS + summary->sum_widths +
		   summary->nblocks * ((1 << shift) - 1);
}

static uint32
ragged_size(Container container, const void *data)
{
	return size_of_bits(((const uint16 *) data)[GROUP_BLOCKS]
						<< container_parameter(container));
}

static uint32
ragged_write(const Summary *summary, SealHints hints, uint32 room,
			 Sealed *sealed)
{
	uint16 *starts = (uint16 *) sealed->data;
	uint32 shift = 0;
	uint32 block = 0;
	uint32 size;
	uint32 at;

	while (most_bits(summary, shift) >> shift > PG_UINT16_MAX)
		if (++shift > RAGGED_MAX_SHIFT)
			return NO_FIT;
	size = size_of_bits(most_bits(summary, shift));
	if (size > room)
		return size;

	memset(sealed->data, 0, size + 2 * sizeof(uint64));
	at = RAGGED_HEADER_BITS >> shift;
	for (uint32 i = 0; i < summary->nblocks; i++)
	{
		while (block <= summary->blocks[i])
			starts[block++] = (uint16) at;
		or_bits_at(sealed->data, at << shift, summary_strip(summary, i),
				   (BitRange){0, summary->widths[i]});
		at += ((summary->widths[i] - 1U) >> shift) + 1;
	}
	while (block <= GROUP_BLOCKS)
		starts[block++] = (uint16) at;

	sealed->parcel.container = container_make(summary->width, shift);
	return ragged_size(sealed->parcel.container, starts);
}

static ListedBlock *
ragged_list(Container container, const void *data, uint32 group,
			ListedBlock *blocks)
{
	Listing listing = listing_start(blocks, group, 0);

	for (uint32 block = 0; block < GROUP_BLOCKS; block++)
		if (ragged_range(container, data, block).count != 0)
			listing_add_block(&listing, block);
	return listing.last;
}

static void
ragged_expand(Container container, const void *data, uint32 first_block,
			  uint32 nblocks, uint64 *bitmap)
{
	uint32 width = container_width(container);

	for (uint32 i = 0; i < nblocks; i++)
	{
		BitRange range = ragged_range(container, data, first_block + i);

		/* Rounding to a unit can have taken it past the width. */
		range.count = Min(range.count, width);
		or_bits_at(bitmap, i * width, data, range);
	}
}

static const ContainerOps ragged_ops = {
	.estimate = ragged_estimate,
	.write = ragged_write,
	.size = ragged_size,
	.list = ragged_list,
	.expand = ragged_expand,
};
