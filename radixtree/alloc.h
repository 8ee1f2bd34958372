/*-------------------------------------------------------------------------
 *
 * radixtree/alloc.h
 *	  Making, resizing and freeing nodes.
 *
 * Freeing one moves another, so it ends the life of every link and pointer into
 * the tree that the caller holds: it comes last in each operation.
 *
 *-------------------------------------------------------------------------
 */

/* What a link at "shift" holds for the node at "ref", whose tag need not be right. */
static inline ArtRef
art_tag_node(ArtRef ref, const ArtNode *node, int shift)
{
	Assert(art_path_shift(node->path) <= shift);
	return (ref & ~(ArtRef) ART_TAG_MASK) | art_node_kind(node) |
		   (art_path_shift(node->path) != shift ? ART_SKIPS : 0);
}

/* The same for a child that moves to another link, which may be a leaf. */
static pg_always_inline ArtRef
art_tag_child(ArtTree *tree, ArtRef ref, int shift, bool shared)
{
	if (art_ref_kind(ref) == ART_LEAF)
		return ref;
	return art_tag_node(ref, art_node_at(tree, ref, shared), shift);
}

/* Raises an error when memory is short. */
static pg_always_inline ArtRef
art_new_node(ArtTree *tree, int size_class, bool concurrent)
{
	if (concurrent)
		return art_new_guarded_node(tree, size_class);
	return art_pool_push(&tree->space, &tree->ctl->nodes[size_class]);
}

/*
 * The link to the node or leaf at the untagged ref "item".  "key" is any key
 * that belongs below it; a node's path will do.
 */
static inline ArtLink
art_find_link(ArtTree *tree, ArtRef item, uint64 key)
{
	ArtLink link = art_root_link(tree);

	for (;;)
	{
		ArtRef ref = *link.slot;
		ArtKind kind = art_ref_kind(ref);
		ArtNode *node;
		int shift = link.shift;

		if (kind == ART_LEAF || (ref & ~(ArtRef) ART_TAG_MASK) == item)
		{
			Assert(kind != ART_LEAF || ref - ART_LEAF == item);
			return link;
		}
		node = art_node_at(tree, ref, art_is_shared(tree));
		if (ref & ART_SKIPS)
			shift = art_path_shift(node->path);
		link.slot = art_node_find(node, kind, art_chunk(key, shift));
		link.shift = shift - ART_SPAN;
		Assert(link.slot != NULL);
	}
}

StaticAssertDecl(offsetof(ArtNode, path) == 0 && offsetof(ArtLeaf, key) == 0,
				 "art_fill_hole reads both as the item's first word");

/*
 * Move the pool's topmost item into a hole.  Nodes and leaves both start with
 * their place in the tree, which leads to the one slot that points to them.
 */
static art_noinline void
art_fill_hole(ArtTree *tree, const ArtPool *pool, ArtRef hole)
{
	ArtRef topmost = art_pool_topmost(pool);
	const uint64 *from = (const uint64 *) art_address(&tree->space, topmost,
													  art_is_shared(tree));
	ArtSlot *slot = art_find_link(tree, topmost, *from).slot;
	ArtRef tag = *slot - topmost;

	Assert(tag <= ART_TAG_MASK);
	*slot = hole + tag;
	memcpy(art_address(&tree->space, hole, art_is_shared(tree)), from,
		   pool->item_size);
	if (pool != &tree->ctl->leaves)
		art_forget_nodes(tree);
}

/*
 * Deletes come in series, and the next will move the leaf that is now topmost.  So start
 * loading the node that points to that: the first on its way that is not a full one.
 */
static inline void
art_prefetch_next_move(ArtTree *tree)
{
	bool shared = art_is_shared(tree);
	ArtRef topmost = art_pool_topmost(&tree->ctl->leaves) | ART_LEAF;
	uint64 key = art_leaf_at(tree, topmost, shared)->key;
	ArtRef ref = tree->ctl->root;
	int shift = ART_TOP_SHIFT;

	/* Keys that came in order have much the same way, which is in the cache. */
	if ((key ^ tree->prefetched_key) >> 32 == 0)
		return;
	tree->prefetched_key = key;
	for (; art_ref_kind(ref) == ART_FULL; shift -= ART_SPAN)
	{
		ArtNode *node = art_node_at(tree, ref, shared);

		if (ref & ART_SKIPS)
			shift = art_path_shift(node->path);
		Assert(shift > 0);
		ref = art_node_fetch(node, ART_FULL, art_chunk(key, shift));
	}
	if (art_ref_kind(ref) == ART_VECTOR)
		art_prefetch_vector_slots(art_node_at(tree, ref, shared));
	art_prefetch_child(tree, ref, key, shift, shared);
}

/* Free an item to which the tree no longer points. */
static inline void
art_release(ArtTree *tree, ArtPool *pool, ArtRef item)
{
	if (item != art_pool_topmost(pool))
		art_fill_hole(tree, pool, item);
	art_pool_pop(&tree->space, pool);
}

/* The caller sees to it that write_link is not within this node. */
static inline void
art_release_node(ArtTree *tree, ArtRef ref, ArtNode *node, bool concurrent)
{
	Assert(tree->write_link.slot == NULL ||
		   (uintptr_t) tree->write_link.slot - (uintptr_t) node >=
			   art_size_classes[node->size_class].size);
	tree->recent_prefix = PG_UINT64_MAX;
	ref &= ~(ArtRef) ART_TAG_MASK;
	if (concurrent)
		art_free_guarded_node(tree, ref, node);
	else
		art_release(tree, &tree->ctl->nodes[node->size_class], ref);
}

static inline void
art_remember_write(ArtTree *tree, ArtLink link, uint64 path)
{
	tree->write_link = link;
	tree->write_path = path;
}

/* Where a write of "key" can start its descent. */
static pg_always_inline ArtLink
art_write_start(ArtTree *tree, uint64 key)
{
	if (art_path_covers(tree->write_path, key) && tree->write_link.slot != NULL)
		return tree->write_link;
	return art_root_link(tree);
}

/*
 * Give a full pool a spare block, if that can be done with no risk of an error.
 * A shared tree has to make do with the empty blocks that it has.
 */
static art_noinline bool
art_find_spare(ArtTree *tree, ArtPool *pool)
{
	ArtSpace *space = &tree->space;
	ArtRef *largest = &space->ctl->stash;

	Assert(!art_pool_has_room(pool));
	if (!art_is_shared(tree))
	{
		Size size = art_pool_next_block_size(space, pool);

		pool->spare = art_space_try_alloc(space, size);
		if (pool->spare != 0)
			art_block_at(space, pool->spare)->size = size;
		return pool->spare != 0;
	}

	for (int i = 0; i < ART_NUM_CLASSES; i++)
	{
		ArtRef *spare = &tree->ctl->nodes[i].spare;

		if (art_block_size(space, *spare) > art_block_size(space, *largest))
			largest = spare;
	}
	if (art_block_size(space, *largest) < art_pool_block_for(pool, 1))
		return false;
	pool->spare = *largest;
	*largest = 0;
	return true;
}

/* Is art_new_node sure not to fail? */
static inline bool
art_can_make_node(ArtTree *tree, int size_class, bool concurrent)
{
	ArtPool *pool = &tree->ctl->nodes[size_class];

	if (art_pool_has_room(pool))
		return true;
	if (concurrent)
		return art_concurrent_control(tree)->free_nodes[size_class] != 0;
	return art_find_spare(tree, pool);
}

/*
 * Replace the link's node by a copy in another size class, and return that.
 * The caller releases the old one.  Raises an error when memory is short.
 */
static pg_always_inline ArtNode *
art_resize_node(ArtTree *tree, ArtLink link, ArtNode *old, int size_class,
				bool concurrent)
{
	ArtRef ref = art_new_node(tree, size_class, concurrent);
	ArtNode *node = art_node_at(tree, ref, art_is_shared(tree));

	Assert(size_class != old->size_class);
	art_node_init(node, size_class, old->path);
	art_node_copy(node, old);
	art_relink(tree, link, art_tag_node(ref, node, link.shift), node->path,
			   concurrent);
	art_retire_node(old, concurrent);
	art_remember_write(tree, link, node->path);
	return node;
}
