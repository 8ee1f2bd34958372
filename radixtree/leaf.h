/*-------------------------------------------------------------------------
 *
 * radixtree/leaf.h
 *	  Making and freeing leaves.
 *
 * A value that fits a slot may move at any write, so its leaf is kept like a node.
 * But callers of lib/radixtree.h can hold on to a larger value until its own key is
 * set or deleted.  Such a leaf stays where it is, and when freed goes on a list.
 * So does any leaf of a tree whose readers take no lock, but its block is never freed.
 *
 * Nothing leads from a leaf to its block, which is what keeps leaves free of
 * headers.  So blocks that have emptied are found by a sweep over the pool, as
 * seldom as keeps its cost for each delete constant.
 *
 *-------------------------------------------------------------------------
 */

/* A free leaf has this key, and the next free one in its cell. */
#define ART_FREE_LEAF_KEY UINT64CONST(0xF4EE1EAFF4EE1EAF)

enum
{
	/* Sweep when so small a part of the pool has been freed since the last time, */
	ART_SWEEP_FREED_PART = 8,

	/* or is left of what lived then: random deletes empty few blocks before that. */
	ART_SWEEP_LEFT_PART = 16,

	/* Fewer are in the CPU's cache with their nodes, and prefetching only costs. */
	ART_MANY_LEAVES = 100000,
};

static inline bool
art_has_many_leaves(const ArtControl *ctl)
{
	return ctl->leaves.count > ART_MANY_LEAVES;
}

static inline bool
art_leaves_can_move(Size cell_size, bool concurrent)
{
	return art_cell_fits_slot(cell_size) && !concurrent;
}

static inline uint64
art_live_leaves(const ArtControl *ctl)
{
	return ctl->leaves.count - ctl->free_leaves.count;
}

/* Make sure that the next art_new_leaf cannot fail. */
static inline void
art_reserve_leaf(ArtTree *tree)
{
	if (tree->ctl->free_leaves.first == 0)
		art_pool_reserve(&tree->space, &tree->ctl->leaves);
}

/* The tagged ref of a leaf that the caller fills. */
static pg_always_inline ArtRef
art_new_leaf(ArtTree *tree, Size cell_size, bool shared, bool concurrent)
{
	ArtFreeLeaves *list = &tree->ctl->free_leaves;
	ArtRef ref = list->first;

	if (art_leaves_can_move(cell_size, concurrent) || ref == 0)
		return art_pool_push(&tree->space, &tree->ctl->leaves) | ART_LEAF;

	Assert(art_leaf_at(tree, ref, shared)->key == ART_FREE_LEAF_KEY);
	list->first = art_leaf_at(tree, ref, shared)->cell[0];
	list->count--;
	return ref;
}

static inline void
art_list_free_leaf(ArtFreeLeaves *list, ArtRef ref, ArtLeaf *leaf)
{
	leaf->key = ART_FREE_LEAF_KEY;
	leaf->cell[0] = list->first;
	list->first = ref;
	list->count++;
}

/* Free a leaf to which the tree no longer points. */
static inline void
art_release_leaf(ArtTree *tree, ArtRef ref, Size cell_size, bool concurrent)
{
	ArtControl *ctl = tree->ctl;

	if (art_leaves_can_move(cell_size, concurrent))
	{
		art_release(tree, &ctl->leaves, ref - ART_LEAF);
		return;
	}
	art_list_free_leaf(&ctl->free_leaves, ref,
					   art_leaf_at(tree, ref, art_is_shared(tree)));
	ctl->free_leaves.freed_since_sweep++;
}

/*
 * Free the blocks that have no live leaf, but for the pool's only one, and list
 * the free leaves of the others anew.
 */
static art_noinline void
art_sweep_leaves(ArtTree *tree, Size cell_size)
{
	bool shared = art_is_shared(tree);
	ArtSpace *space = &tree->space;
	ArtPool *pool = &tree->ctl->leaves;
	ArtRef top_block = pool->block;
	ArtRef *link = &pool->block;
	ArtFreeLeaves kept = {0, 0, 0, art_live_leaves(tree->ctl)};

	/* Any number can be a key, so one live leaf may look like a free one. */
	const void *lookalike =
		art_lookup(tree, ART_FREE_LEAF_KEY, cell_size, shared);

	Assert(!art_cell_fits_slot(cell_size) && !art_is_concurrent(tree));
	while (*link != 0)
	{
		ArtRef block = *link;
		ArtBlock *header = art_block_at(space, block);
		ArtRef end =
			block == top_block ? pool->top : art_block_end(space, pool, block);
		ArtFreeLeaves list = kept;
		uint64 nleaves = 0;

		for (ArtRef item = art_block_start(block); item < end;
			 item += pool->item_size, nleaves++)
		{
			ArtLeaf *leaf = art_leaf_at(tree, item | ART_LEAF, shared);

			if (leaf->key == ART_FREE_LEAF_KEY && leaf->cell != lookalike)
				art_list_free_leaf(&list, item | ART_LEAF, leaf);
		}

		if (list.count - kept.count == nleaves &&
			(block != pool->block || header->below != 0))
		{
			*link = header->below;
			pool->count -= nleaves;
			art_block_free(space, block);
		}
		else
		{
			kept = list;
			link = &header->below;
		}
	}

	if (pool->block != top_block)
	{
		art_pool_enter_block(space, pool, pool->block);
		pool->top = pool->end;
	}
	tree->ctl->free_leaves = kept;
	Assert(art_live_leaves(tree->ctl) == kept.live_after_sweep);
}

static inline bool
art_wants_sweep(const ArtControl *ctl)
{
	const ArtFreeLeaves *list = &ctl->free_leaves;
	uint64 live = art_live_leaves(ctl);

	return list->count > live &&
		   (list->freed_since_sweep * ART_SWEEP_FREED_PART >= ctl->leaves.count ||
			live * ART_SWEEP_LEFT_PART < list->live_after_sweep);
}
