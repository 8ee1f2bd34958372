/*-------------------------------------------------------------------------
 *
 * tidstore/containers/solid.c
 *	  SOLID: offsets 1 to the width of a range of blocks, in the tree's value itself.
 *
 * That is what a bulk delete leaves.  The parameter is the first block, and the place is
 * how many more there are.  The range may wrap round, so it can also be all blocks but a
 * range.
 *
 *-------------------------------------------------------------------------
 */

static inline bool
solid_has_block(Container container, uint32 block)
{
	return (uint8) (block - container_parameter(container)) <=
		   container_place(container);
}

static pg_always_inline Probe
solid_locate(Container container, const void *data, uint32 block, uint32 offset,
			 bool alone)
{
	return (Probe){.count = offset_fits(container, offset) &&
							solid_has_block(container, block)};
}

#define solid_match match_known

static uint32
solid_estimate(const Summary *summary, uint32 limit)
{
	return summary->count == summary->nblocks * summary->width ? 0 : NO_FIT;
}

static uint32
solid_write(const Summary *summary, SealHints hints, uint32 room, Sealed *sealed)
{
	uint8 previous = summary->blocks[summary->nblocks - 1];
	uint32 first = 0;
	int nranges = 0;

	for (uint32 i = 0; i < summary->nblocks; i++)
	{
		if (summary->blocks[i] != (uint8) (previous + 1))
		{
			first = summary->blocks[i];
			nranges++;
		}
		previous = summary->blocks[i];
	}
	sealed->parcel.container = container_at(
		container_make(summary->width, first), summary->nblocks - 1);
	return nranges <= 1 ? 0 : NO_FIT;
}

static ListedBlock *
solid_list(Container container, const void *data, uint32 group,
		   ListedBlock *blocks)
{
	Listing listing = listing_start(blocks, group, 0);

	for (uint32 block = 0; block < GROUP_BLOCKS; block++)
		if (solid_has_block(container, block))
			listing_add_block(&listing, block);
	return listing.last;
}

static void
solid_expand(Container container, const void *data, uint32 first_block,
			 uint32 nblocks, uint64 *bitmap)
{
	for (uint32 i = 0; i < nblocks; i++)
		if (solid_has_block(container, first_block + i))
			set_bits(bitmap, block_positions(container, i, 1));
}

static const ContainerOps solid_ops = {
	.estimate = solid_estimate,
	.write = solid_write,
	.list = solid_list,
	.expand = solid_expand,
};
