/*-------------------------------------------------------------------------
 *
 * radixtree/pool.h
 *	  Stacks of items of one size, in blocks that grow with them.
 *
 * Items have no header.  One that is freed becomes a hole, which the next of its size
 * takes (alloc.h).  If holes pile up, the topmost items move into them (compact.h).  So
 * memory follows what is in use, whatever the order of inserts and deletes, where a slab
 * is pinned by its last live item.
 *
 *-------------------------------------------------------------------------
 */

enum
{
	/* A pool's first blocks are small, for small trees, but soon outweigh their headers. */
	ART_FIRST_BLOCK = 256,
	ART_EARLY_BLOCK = 1024,

	/*
	 * No larger than a superblock of DSA's, which is what lib/radixtree.h takes
	 * from an area at a time.  Only a larger value gets a larger block.
	 */
	ART_MAX_BLOCK = 64 * 1024,

	/*
	 * A new block adds this fraction to its pool.  Shared pools take longer
	 * strides, since their blocks are rounded up to pages.
	 */
	ART_LOCAL_GROWTH = 64,
	ART_SHARED_GROWTH = 16,

	/* A vector search reads 64 bytes of a bucket, and the smallest has 32. */
	ART_BLOCK_SLACK = 32,

	/* A shared tree keeps emptied blocks up to this part of its memory, and this many bytes. */
	ART_SPARE_PART = 16,
	ART_MAX_SPARE_BYTES = 1024 * 1024,
};

typedef struct ArtBlock
{
	ArtRef below;		/* the block before this one, which is full */
	ArtRef next_anchor; /* 0 if it is no anchor; the last one names itself */
	uint32 size;
	uint32 used; /* the offset of the next item */
} ArtBlock;

typedef struct ArtPool
{
	ArtRef block; /* the top block, which is never empty; or 0 */
	uint64 bytes; /* of all its blocks */
} ArtPool;

/* Where the pools of a tree get their blocks. */
typedef struct ArtSupply
{
	uint64 bytes; /* of all pools */

	/*
	 * A delete must not ask a DSA area for memory, since any request can raise an error.
	 * Yet it needs some to shrink a node.  So a shared tree keeps spare blocks.  One takes
	 * the first shrunk nodes, whose old block then takes the next.
	 */
	ArtRef spares;
	uint64 spare_bytes;

	/*
	 * A reader that takes no lock may look at memory that has been freed, so its segment
	 * must stay.  The tree's first block in each segment is an "anchor", and is not freed.
	 */
	ArtRef anchors;
} ArtSupply;

/* What to do when a pool needs a block. */
typedef enum ArtNeed
{
	ART_NO_ERROR, /* make do without, rather than risk any error */
	ART_NO_OOM,	  /* do without at the area's limit */
	ART_INSIST,	  /* raise an error if there is none */
} ArtNeed;

static inline ArtBlock *
art_block_at(ArtSpace *space, ArtRef block)
{
	return (ArtBlock *) art_address(space, block, space->area != NULL);
}

static inline ArtRef
art_block_start(ArtRef block)
{
	return TYPEALIGN64(ART_NODE_ALIGN, block + sizeof(ArtBlock));
}

/* The size of a block for this many items, wherever it is aligned. */
static inline Size
art_block_size_for(uint64 nitems, Size item_size)
{
	return sizeof(ArtBlock) + ART_NODE_ALIGN + nitems * item_size +
		   ART_BLOCK_SLACK;
}

static inline Size
art_next_block_size(const ArtSpace *space, const ArtPool *pool, Size item_size)
{
	uint64 bytes =
		pool->bytes / (space->area ? ART_SHARED_GROWTH : ART_LOCAL_GROWTH);

	bytes = Max(bytes, Min(pool->bytes + ART_FIRST_BLOCK, ART_EARLY_BLOCK));
	bytes = Min(bytes, ART_MAX_BLOCK - art_block_size_for(0, 0));
	return art_space_round(
		space, art_block_size_for(Max(bytes / item_size, 1), item_size));
}

/* Make a new block an anchor if its segment has none. */
static inline void
art_anchor_segment(ArtSpace *space, ArtSupply *supply, ArtRef block)
{
	for (ArtRef anchor = supply->anchors, previous = 0; anchor != previous;
		 previous = anchor, anchor = art_block_at(space, anchor)->next_anchor)
		if (anchor >> ART_SEGMENT_SHIFT == block >> ART_SEGMENT_SHIFT)
			return;
	art_block_at(space, block)->next_anchor =
		supply->anchors != 0 ? supply->anchors : block;
	pg_write_barrier();
	supply->anchors = block;
}

/* 0 if there is no memory, unless "need" is ART_INSIST. */
static inline ArtRef
art_new_block(ArtSpace *space, ArtSupply *supply, Size size, ArtNeed need)
{
	ArtRef block = need == ART_INSIST ? art_space_alloc(space, size) :
										art_space_try_alloc(space, size);

	Assert(need != ART_NO_ERROR || space->area == NULL);
	if (block == 0)
		return 0;
	art_block_at(space, block)->size = (uint32) size;
	art_block_at(space, block)->next_anchor = 0;
	if (space->keeps_segments)
		art_anchor_segment(space, supply, block);
	return block;
}

/* For a block that is in no pool.  It may be 0. */
static inline void
art_add_spare(ArtSpace *space, ArtSupply *supply, ArtRef block)
{
	if (block == 0)
		return;
	art_block_at(space, block)->below = supply->spares;
	supply->spares = block;
	supply->spare_bytes += art_block_at(space, block)->size;
}

/* The spare that is nearest to the wanted size, and holds an item; or 0. */
static inline ArtRef
art_take_spare(ArtSpace *space, ArtSupply *supply, Size wanted, Size item_size)
{
	ArtRef *best = NULL;
	Size best_distance = 0;
	ArtRef block;

	for (ArtRef *link = &supply->spares; *link != 0;
		 link = &art_block_at(space, *link)->below)
	{
		Size size = art_block_at(space, *link)->size;
		Size distance = size > wanted ? size - wanted : wanted - size;

		if (size >= art_block_size_for(1, item_size) &&
			(best == NULL || distance < best_distance))
		{
			best = link;
			best_distance = distance;
		}
	}
	if (best == NULL)
		return 0;
	block = *best;
	*best = art_block_at(space, block)->below;
	supply->spare_bytes -= art_block_at(space, block)->size;
	return block;
}

/* Free spares for as long as "keep" bytes of them would be left. */
static inline void
art_free_spares(ArtSpace *space, ArtSupply *supply, uint64 keep)
{
	ArtRef block = supply->spares;

	supply->spares = 0;
	while (block != 0)
	{
		ArtBlock header = *art_block_at(space, block);

		supply->spare_bytes -= header.size;
		if (header.next_anchor == 0 && supply->spare_bytes >= keep)
			art_space_free(space, block, header.size);
		else
			art_add_spare(space, supply, block);
		block = header.below;
	}
}

/* The same, down to what a tree of this size should have. */
static inline void
art_trim_spares(ArtSpace *space, ArtSupply *supply)
{
	uint64 keep = Min(supply->bytes / ART_SPARE_PART, ART_MAX_SPARE_BYTES);

	art_free_spares(space, supply, space->area != NULL ? keep : 0);
}

/* A block for a pool to grow by, or 0. */
static inline ArtRef
art_find_block(ArtSpace *space, ArtSupply *supply, const ArtPool *pool,
			   Size item_size, ArtNeed need)
{
	Size size = art_next_block_size(space, pool, item_size);
	ArtRef block = 0;

	if (space->area == NULL)
		return art_new_block(space, supply, size, need);
	if (need == ART_NO_ERROR || supply->spare_bytes >= 2 * size)
		block = art_take_spare(space, supply, size, item_size);
	if (need == ART_NO_ERROR || block != 0)
		return block;

	if (pool->block != 0 && supply->spare_bytes < size)
		art_add_spare(space, supply, art_new_block(space, supply, size, need));
	block = art_new_block(space, supply, size, need);
	return block != 0 ? block : art_take_spare(space, supply, size, item_size);
}

static inline bool
art_pool_has_room(ArtSpace *space, const ArtPool *pool, Size item_size)
{
	const ArtBlock *top;

	if (pool->block == 0)
		return false;
	top = art_block_at(space, pool->block);
	return top->used + item_size + ART_BLOCK_SLACK <= top->size;
}

/* A new item, or 0 if there is no memory. */
static inline ArtRef
art_pool_push(ArtSpace *space, ArtSupply *supply, ArtPool *pool, Size item_size,
			  ArtNeed need)
{
	ArtBlock *top;

	if (!art_pool_has_room(space, pool, item_size))
	{
		ArtRef block = art_find_block(space, supply, pool, item_size, need);

		if (block == 0)
			return 0;
		top = art_block_at(space, block);
		top->below = pool->block;
		top->used = (uint32) (art_block_start(block) - block);
		pool->block = block;
		pool->bytes += top->size;
		supply->bytes += top->size;
	}
	top = art_block_at(space, pool->block);
	top->used += item_size;
	return pool->block + top->used - item_size;
}

static inline ArtRef
art_pool_topmost(ArtSpace *space, const ArtPool *pool, Size item_size)
{
	return pool->block + art_block_at(space, pool->block)->used - item_size;
}

/* Make a spare of the pool's block that "link" points to.  Its items stay as they are. */
static inline void
art_pool_drop_block(ArtSpace *space, ArtSupply *supply, ArtPool *pool,
					ArtRef *link)
{
	ArtRef block = *link;
	const ArtBlock *header = art_block_at(space, block);

	*link = header->below;
	pool->bytes -= header->size;
	supply->bytes -= header->size;
	art_add_spare(space, supply, block);
}

static inline void
art_pool_pop(ArtSpace *space, ArtSupply *supply, ArtPool *pool, Size item_size)
{
	ArtBlock *top = art_block_at(space, pool->block);

	top->used -= item_size;
	if (pool->block + top->used == art_block_start(pool->block))
		art_pool_drop_block(space, supply, pool, &pool->block);
}

/* Free a pool's blocks, or the spares, anchors included. */
static inline void
art_free_blocks(ArtSpace *space, ArtRef block)
{
	while (block != 0)
	{
		ArtBlock header = *art_block_at(space, block);

		art_space_free(space, block, header.size);
		block = header.below;
	}
}
