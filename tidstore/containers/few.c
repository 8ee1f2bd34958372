/*-------------------------------------------------------------------------
 *
 * tidstore/containers/few.c
 *	  FEW: up to three TIDs, in the tree's value itself.
 *
 * Each has 20 bits above the tag, and they ascend.  An unused field is 0, which no TID can
 * match, as offsets start at 1.  The tag is 0 too, so an empty group is a FEW with none.
 *
 *-------------------------------------------------------------------------
 */

#define FEW_MAX 3
#define FEW_OFFSET_BITS 12
#define FEW_TID_BITS (GROUP_SHIFT + FEW_OFFSET_BITS)

/* With pages over 8kB, the highest offsets need another container. */
#define FEW_MAX_OFFSET ((1 << FEW_OFFSET_BITS) - 1)

static inline bool
few_can_hold(uint32 count, uint32 width)
{
	return count <= FEW_MAX && width <= FEW_MAX_OFFSET;
}

static inline Container
few_field(int i, uint32 block, uint32 offset)
{
	return (Container) (block << FEW_OFFSET_BITS | offset)
		   << (CONTAINER_TAG_BITS + i * FEW_TID_BITS);
}

static inline uint32
few_block(Container container, int i)
{
	return (uint8) (container >>
					(CONTAINER_TAG_BITS + i * FEW_TID_BITS + FEW_OFFSET_BITS));
}

/* 0 for an unused field. */
static inline uint32
few_offset(Container container, int i)
{
	return (container >> (CONTAINER_TAG_BITS + i * FEW_TID_BITS)) &
		   FEW_MAX_OFFSET;
}

/* Inline, as iterating a very sparse store does little else. */
static inline ListedBlock *
few_list(Container container, const void *data, uint32 group,
		 ListedBlock *blocks)
{
	Listing listing = listing_start(blocks, group, 0);

	/* They ascend and unused ones are 0, so this tells that all are in one block. */
	if (Max(few_block(container, 1), few_block(container, 2)) <=
			few_block(container, 0) &&
		container != 0)
	{
		listing_update(&listing, few_block(container, 0),
					   1 + (few_offset(container, 1) != 0) +
						   (few_offset(container, 2) != 0));
		listing.last->offsets[0] = (OffsetNumber) few_offset(container, 0);
		listing.last->offsets[1] = (OffsetNumber) few_offset(container, 1);
		listing.last->offsets[2] = (OffsetNumber) few_offset(container, 2);
		return listing.last;
	}
	for (int i = 0; i < FEW_MAX && few_offset(container, i) != 0; i++)
		listing_add_tid(&listing, few_block(container, i),
						few_offset(container, i));
	return listing.last;
}

static pg_always_inline Probe
few_locate(Container container, const void *data, uint32 block, uint32 offset,
		   bool alone)
{
	const uint64 ones =
		few_field(0, 0, 1) | few_field(1, 0, 1) | few_field(2, 0, 1);
	uint64 differences = container ^ (block << FEW_OFFSET_BITS | offset) * ones;

	/* Only a field that is zero gains its high bit by losing one. */
	return (Probe){.count = offset - 1 < FEW_MAX_OFFSET &&
							((differences - ones) & ~differences &
							 ones << (FEW_TID_BITS - 1)) != 0};
}

#define few_match match_known

static uint32
few_estimate(const Summary *summary, uint32 limit)
{
	return few_can_hold(summary->count, summary->width) ? 0 : NO_FIT;
}

static uint32
few_write(const Summary *summary, SealHints hints, uint32 room, Sealed *sealed)
{
	int nfields = 0;

	sealed->parcel.container = 0;
	for (uint32 i = 0; i < summary->nblocks; i++)
	{
		OffsetNumber offsets[FEW_MAX + DECODE_SLACK];
		int count = strip_decode(summary_strip(summary, i),
								 WORDS_FOR_BITS(summary->width), offsets);

		for (int j = 0; j < count; j++)
			sealed->parcel.container |=
				few_field(nfields++, summary->blocks[i], offsets[j]);
	}
	Assert(nfields <= FEW_MAX);
	return 0;
}

/* Rounded up for the same reason as in SHORTS. */
static uint32
few_width(Container container)
{
	return TYPEALIGN(
		64, Max(Max(few_offset(container, 0), few_offset(container, 1)),
				few_offset(container, 2)));
}

static void
few_expand(Container container, const void *data, uint32 first_block,
		   uint32 nblocks, uint64 *bitmap)
{
	for (int i = 0; i < FEW_MAX && few_offset(container, i) != 0; i++)
	{
		uint32 block = few_block(container, i) - first_block;

		if (block < nblocks)
			set_bit(bitmap, block * few_width(container) +
								few_offset(container, i) - 1);
	}
}

static const ContainerOps few_ops = {
	.estimate = few_estimate,
	.write = few_write,
	.list = few_list,
	.expand = few_expand,
	.width = few_width,
	.lists_tids = true,
};
