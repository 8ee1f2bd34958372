/*-------------------------------------------------------------------------
 *
 * tidstore/containers/listing.h
 *	  The blocks of a group, in ascending order, as iteration wants them.
 *
 * Finding one block's few TIDs in a sparse container costs more than passing over all of
 * them once.  So a listing keeps the offsets of the blocks that have only a few.
 *
 *-------------------------------------------------------------------------
 */

#define LISTED_OFFSETS 4

typedef struct ListedBlock
{
	BlockNumber blkno;
	uint32 count; /* if over LISTED_OFFSETS, neither this nor "offsets" is valid */
	OffsetNumber offsets[LISTED_OFFSETS];
} ListedBlock;

typedef struct Listing
{
	ListedBlock *last; /* starts one before the first entry */
	BlockNumber group_start;
	uint32 last_block;
	uint32 count; /* of the last block's offsets */
	uint32 width;
	uint64 reciprocal; /* of width, times 2^40: exact even for 32kB pages */
} Listing;

/* The blocks go to blocks[1] and on.  "width" is 0 if no positions will be added. */
static inline Listing
listing_start(ListedBlock *blocks, uint32 group, uint32 width)
{
	return (Listing){.last = blocks,
					 .group_start = group << GROUP_SHIFT,
					 .last_block = GROUP_BLOCKS,
					 .width = width,
					 .reciprocal =
						 width > 0 ? (UINT64CONST(1) << 40) / width + 1 : 0};
}

static inline uint32
listing_block_of(const Listing *listing, uint32 position)
{
	Assert(position < GROUP_BLOCKS * listing->width);
	return (uint32) (position * listing->reciprocal >> 40);
}

/* Start the block's entry, or stay on it, without a branch. */
static inline void
listing_update(Listing *listing, uint32 block, uint32 count)
{
	listing->last += block != listing->last_block;
	listing->last_block = block;
	listing->count = count;
	listing->last->blkno = listing->group_start + block;
	listing->last->count = count;
}

static inline void
listing_add_block(Listing *listing, uint32 block)
{
	listing_update(listing, block, LISTED_OFFSETS + 1);
}

static inline void
listing_add_tid(Listing *listing, uint32 block, uint32 offset)
{
	uint32 count = listing->count & -(uint32) (block == listing->last_block);

	listing_update(listing, block, count + 1);
	listing->last->offsets[count % LISTED_OFFSETS] = (OffsetNumber) offset;
}

static inline void
listing_add_position(Listing *listing, uint32 position)
{
	uint32 block = listing_block_of(listing, position);

	listing_add_tid(listing, block, position - block * listing->width + 1);
}

/* Add position base + i for each set bit i. */
static inline void
listing_add_bits(Listing *listing, uint32 base, uint64 bits)
{
	for (; bits != 0; bits &= bits - 1)
		listing_add_position(listing, base + pg_rightmost_one_pos64(bits));
}
