/*-------------------------------------------------------------------------
 *
 * radixtree/pool.h
 *	  A stack of items of one size, in blocks that grow with it.
 *
 * Items have no header and the stack has no holes: whoever frees an item moves
 * the topmost one into its place (see art_release).  So a pool holds what is
 * in use plus at most two partly used blocks, whatever the order of inserts and
 * deletes, where a slab is pinned by its last live item.  The exceptions are
 * items that must not move: leaves with large values (leaf.h), and all those of a
 * tree whose readers take no lock (guard.h).
 *
 *-------------------------------------------------------------------------
 */

enum
{
	ART_MIN_BLOCK = 512,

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
};

typedef struct ArtBlock
{
	ArtRef below; /* the block before this one, which is full */
	uint64 size;
} ArtBlock;

typedef struct ArtPool
{
	ArtRef top;	  /* where the next item goes */
	ArtRef start; /* the first item of the top block */
	ArtRef end;	  /* just past its last possible item */
	ArtRef block; /* the top block; empty only if it is the only one */
	ArtRef spare; /* an emptied block, kept in case the stack rises again */
	uint64 count;
	uint32 item_size;
	bool shrinks; /* its items are nodes that a delete may move to another pool */
} ArtPool;

static inline ArtBlock *
art_block_at(const ArtSpace *space, ArtRef block)
{
	return (ArtBlock *) art_space_address(space, block);
}

/* 0 for no block. */
static inline uint64
art_block_size(const ArtSpace *space, ArtRef block)
{
	return block != 0 ? art_block_at(space, block)->size : 0;
}

/* "block" may be 0. */
static inline void
art_block_free(ArtSpace *space, ArtRef block)
{
	if (block != 0)
		art_space_free(space, block, art_block_size(space, block));
}

static inline ArtRef
art_block_alloc(ArtSpace *space, Size size)
{
	ArtRef block = art_space_alloc(space, size);

	art_block_at(space, block)->size = size;
	return block;
}

/* The size of a block for this many items, wherever it is aligned. */
static inline Size
art_pool_block_for(const ArtPool *pool, uint64 nitems)
{
	return sizeof(ArtBlock) + ART_NODE_ALIGN + nitems * pool->item_size;
}

static inline Size
art_pool_next_block_size(const ArtSpace *space, const ArtPool *pool)
{
	uint64 most =
		(ART_MAX_BLOCK - art_pool_block_for(pool, 0)) / pool->item_size;
	uint64 nitems =
		pool->count / (space->area ? ART_SHARED_GROWTH : ART_LOCAL_GROWTH);

	nitems = Max(Min(nitems, most), ART_MIN_BLOCK / pool->item_size + 1);
	return art_space_round(space, art_pool_block_for(pool, nitems));
}

static inline ArtRef
art_block_start(ArtRef block)
{
	return TYPEALIGN64(ART_NODE_ALIGN, block + sizeof(ArtBlock));
}

/* Just past the last item that the block has room for. */
static inline ArtRef
art_block_end(const ArtSpace *space, const ArtPool *pool, ArtRef block)
{
	ArtRef limit = block + art_block_size(space, block);

	return limit - (limit - art_block_start(block)) % pool->item_size;
}

static inline void
art_pool_enter_block(ArtSpace *space, ArtPool *pool, ArtRef block)
{
	pool->block = block;
	pool->start = art_block_start(block);
	pool->end = art_block_end(space, pool, block);
	Assert(pool->start < pool->end);
}

/*
 * A delete must not ask a DSA area for memory, yet it needs some to shrink a
 * node.  So a shared space keeps one empty block in its stash, as large as any
 * that holds nodes.  That takes the first block's worth of shrunk nodes, whose
 * old block then takes the next.  Keep the larger of this block and that one.
 */
static inline void
art_stash_block(ArtSpace *space, ArtRef block)
{
	ArtRef smaller = block;

	if (space->area != NULL &&
		art_block_size(space, block) > art_block_size(space, space->ctl->stash))
	{
		smaller = space->ctl->stash;
		space->ctl->stash = block;
	}
	art_block_free(space, smaller);
}

static inline bool
art_pool_has_room(const ArtPool *pool)
{
	return pool->top != pool->end || pool->spare != 0;
}

static art_noinline void
art_pool_add_spare(ArtSpace *space, ArtPool *pool)
{
	Size size = art_pool_next_block_size(space, pool);

	Assert(pool->spare == 0);
	if (space->area != NULL && pool->shrinks && pool->count > 0 &&
		art_block_size(space, space->ctl->stash) < size)
		art_stash_block(space, art_block_alloc(space, size));
	pool->spare = art_block_alloc(space, size);
}

/* Make sure that the next push cannot fail. */
static inline void
art_pool_reserve(ArtSpace *space, ArtPool *pool)
{
	if (unlikely(!art_pool_has_room(pool)))
		art_pool_add_spare(space, pool);
}

/* Put an empty block on top of the stack. */
static art_noinline void
art_pool_extend(ArtSpace *space, ArtPool *pool)
{
	Assert(pool->top == pool->end);
	art_pool_reserve(space, pool);
	art_block_at(space, pool->spare)->below = pool->block;
	art_pool_enter_block(space, pool, pool->spare);
	pool->top = pool->start;
	pool->spare = 0;
}

/* The top block is empty: step down to the one below it. */
static art_noinline void
art_pool_retreat(ArtSpace *space, ArtPool *pool)
{
	Assert(pool->top == pool->start);
	art_stash_block(space, pool->spare);
	pool->spare = 0;
	if (pool->count == 0)
		return;
	pool->spare = pool->block;
	art_pool_enter_block(space, pool, art_block_at(space, pool->block)->below);
	pool->top = pool->end;
}

/* Raises an error when memory is short. */
static inline ArtRef
art_pool_push(ArtSpace *space, ArtPool *pool)
{
	ArtRef item;

	if (unlikely(pool->top == pool->end))
		art_pool_extend(space, pool);
	item = pool->top;
	pool->top += pool->item_size;
	pool->count++;
	return item;
}

static inline ArtRef
art_pool_topmost(const ArtPool *pool)
{
	Assert(pool->top > pool->start);
	return pool->top - pool->item_size;
}

static inline void
art_pool_pop(ArtSpace *space, ArtPool *pool)
{
	Assert(pool->count > 0 && pool->top > pool->start);
	pool->top -= pool->item_size;
	pool->count--;
	if (pool->top == pool->start && (pool->count != 0 || pool->spare != 0))
		art_pool_retreat(space, pool);
}

/* Free the blocks that a pool keeps only in case it grows again. */
static inline void
art_pool_trim(ArtSpace *space, ArtPool *pool)
{
	art_block_free(space, pool->spare);
	pool->spare = 0;
	if (pool->count > 0)
		return;
	art_block_free(space, pool->block);
	pool->block = pool->start = pool->top = pool->end = 0;
}

static inline void
art_pool_destroy(ArtSpace *space, ArtPool *pool)
{
	art_block_free(space, pool->spare);
	while (pool->block != 0)
	{
		ArtRef block = pool->block;

		pool->block = art_block_at(space, block)->below;
		art_block_free(space, block);
	}
}
