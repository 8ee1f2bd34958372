/*-------------------------------------------------------------------------
 *
 * radixtree/compact.h
 *	  Turning holes back into blocks that any pool, or anyone else, can use.
 *
 * Nodes move into the holes.  Leaves do not, as callers of lib/radixtree.h can hold on to
 * a large value until its own key is set or deleted.  So a sweep looks for blocks of leaves
 * that have emptied, as seldom as keeps its cost for each delete constant.
 *
 * All this is for a writer that has the tree to itself.
 *
 *-------------------------------------------------------------------------
 */

enum
{
	/* Nodes are compacted when their holes are this part of the tree. */
	ART_HOLES_PART = 64,

	/*
	 * A node leaves a hole each time that it grows.  So that a small tree is
	 * not compacted for each of those, holes must also exceed the minimum.  In
	 * a large tree, holes above the maximum are enough, which keeps the pause
	 * for compacting short.
	 */
	ART_MIN_HOLE_BYTES = 1024,
	ART_MAX_HOLE_BYTES = 1024 * 1024,

	/* Leaves are swept when this part of their pool has been freed since the last time. */
	ART_SWEEP_FREED_PART = 8,

	/*
	 * They are also swept when the keys have fallen to this part of their number
	 * at the last sweep.  Random deletes empty few blocks before that.
	 */
	ART_SWEEP_LEFT_PART = 16,
};

/* Those of each lane, and then the tree's own. */
static inline ArtHoles *
art_writers_holes(ArtTree *tree, int number)
{
	return number < art_num_lanes(tree) ? &art_lane(tree, number)->holes :
										  &tree->ctl->holes;
}

/* Move a linked node into a hole.  Its own contents lead to the slots that point to it. */
static inline void
art_move_node(ArtTree *tree, ArtRef from, ArtRef to, const ArtLayout *layout)
{
	ArtNode *node = art_node_at(tree, from, layout);
	ArtNode *copy = art_node_at(tree, to, layout);
	int more_words = layout->key_words - 1;
	uint64 key[ART_MAX_KEY_WORDS];
	ArtChange change;

	if (node->kind == ART_BUCKET)
		art_bucket_key(node, art_list(node), 0, key, layout);
	else
		art_get_path(node, key, layout);
	art_change_init(&change, tree, NULL, ART_NO_ERROR, key);
	if (!art_locate(&change, from, layout) || change.place.child.node != node)
		elog(ERROR, "radix tree is corrupted");

	memcpy(art_path_word(copy, more_words), art_path_word(node, more_words),
		   more_words * sizeof(uint64) + art_class_sizes[node->size_class]);
	if (!art_lock_stop(&change, &change.place.child, layout) ||
		!art_lock_stop(&change, &change.place.parent, layout))
		elog(PANIC, "radix tree was changed without its lock");
	art_link(&change, &change.place.parent, to, copy, layout);
	art_unlock_all(&change, layout);
}

/* Fill one writer's holes in a pool.  Those that are on top, of any writer, just go. */
static inline void
art_fill_holes(ArtTree *tree, ArtHoles *holes, int size_class,
			   const ArtLayout *layout)
{
	ArtPool *pool = &tree->ctl->pools[size_class];
	uint32 item_size = art_item_size(size_class, layout);

	while (holes->first[size_class] != 0)
	{
		ArtRef ref = holes->first[size_class];
		ArtHole *hole = art_hole_at(tree, ref, layout);

		/* A hole that has gone keeps its link, as no block is freed meanwhile. */
		holes->first[size_class] = hole->next;
		while (hole->mark == ART_HOLE_MARK)
		{
			ArtRef top = art_pool_topmost(&tree->space, pool, item_size) +
						 art_preamble_size(layout);

			if (art_hole_at(tree, top, layout)->mark == ART_HOLE_MARK)
				art_hole_at(tree, top, layout)->mark = 0;
			else
				art_move_node(tree, top, ref, layout);
			art_pool_pop(&tree->space, &tree->ctl->supply, pool, item_size);
		}
	}
}

/* Count a block's leaves that look free, and unless "holes" is NULL, put them there. */
static inline uint64
art_collect_leaves(ArtTree *tree, ArtRef block, ArtHoles *holes,
				   const ArtLayout *layout)
{
	ArtRef end = block + art_block_at(&tree->space, block)->used;
	uint64 count = 0;

	for (ArtRef leaf = art_block_start(block); leaf < end;
		 leaf += art_leaf_size(layout))
	{
		if (art_hole_at(tree, leaf, layout)->mark != ART_HOLE_MARK)
			continue;
		if (holes != NULL)
			art_free_item(tree, holes, ART_LEAF_POOL, leaf, layout);
		count++;
	}
	return count;
}

static inline uint64
art_block_items(ArtTree *tree, ArtRef block, int pool)
{
	return (block + art_block_at(&tree->space, block)->used -
			art_block_start(block)) /
		   art_item_size(pool, tree->layout);
}

/* Drop the blocks that have no live leaf, and list the free leaves of the others anew. */
static inline void
art_sweep_leaves(ArtTree *tree, const ArtLayout *layout)
{
	ArtSpace *space = &tree->space;
	ArtControl *ctl = tree->ctl;
	ArtPool *pool = &ctl->pools[ART_LEAF_POOL];
	uint64 live = 0;

	/* A value can look like a hole.  That shows in the count, and stops this sweep. */
	for (ArtRef block = pool->block; block != 0;
		 block = art_block_at(space, block)->below)
		live += art_block_items(tree, block, ART_LEAF_POOL) -
				art_collect_leaves(tree, block, NULL, layout);
	if (live == (uint64) ctl->num_keys)
	{
		for (int i = 0; i <= art_num_lanes(tree); i++)
			art_writers_holes(tree, i)->first[ART_LEAF_POOL] = 0;
		for (ArtRef *link = &pool->block; *link != 0;)
		{
			ArtRef others = ctl->holes.first[ART_LEAF_POOL];

			if (art_collect_leaves(tree, *link, &ctl->holes, layout) <
				art_block_items(tree, *link, ART_LEAF_POOL))
				link = &art_block_at(space, *link)->below;
			else
			{
				ctl->holes.first[ART_LEAF_POOL] = others;
				art_pool_drop_block(space, &ctl->supply, pool, link);
			}
		}
	}
	for (int i = 0; i <= art_num_lanes(tree); i++)
		art_writers_holes(tree, i)->leaf_bytes = 0;
	ctl->keys_after_sweep = ctl->num_keys;
}

static pg_always_inline bool
art_has_many_holes(const ArtControl *ctl, const ArtHoles *holes)
{
	return holes->node_bytes > ART_MIN_HOLE_BYTES &&
		   holes->node_bytes >
			   Min(ctl->supply.bytes / ART_HOLES_PART, ART_MAX_HOLE_BYTES);
}

static pg_always_inline bool
art_has_many_free_leaves(const ArtControl *ctl, uint64 leaf_bytes)
{
	return leaf_bytes * ART_SWEEP_FREED_PART > ctl->pools[ART_LEAF_POOL].bytes;
}

static pg_always_inline bool
art_wants_sweep(const ArtControl *ctl, uint64 leaf_bytes)
{
	return leaf_bytes > 0 && (art_has_many_free_leaves(ctl, leaf_bytes) ||
							  (uint64) ctl->num_keys * ART_SWEEP_LEFT_PART <=
								  ctl->keys_after_sweep);
}

/* This ends the life of every pointer into a node.  It needs no memory. */
static art_noinline void
art_compact(ArtTree *tree, const ArtLayout *layout)
{
	ArtControl *ctl = tree->ctl;
	uint64 leaf_bytes = 0;

	/* From here on nothing can fail. */
	if (layout->concurrent)
		art_map_segments(tree);

	for (int i = 0; i <= art_num_lanes(tree); i++)
	{
		ArtHoles *holes = art_writers_holes(tree, i);

		for (int size_class = 0; size_class < ART_NUM_CLASSES; size_class++)
			if (holes->first[size_class] != 0)
				art_fill_holes(tree, holes, size_class, layout);
		holes->node_bytes = 0;
		leaf_bytes += holes->leaf_bytes;
	}
	if (art_wants_sweep(ctl, leaf_bytes))
		art_sweep_leaves(tree, layout);

	art_forget_node(tree);
	ctl->nchanges++;
	if (layout->concurrent)
		art_advance_epoch(tree);
	art_trim_spares(&tree->space, &ctl->supply);
}

/* For the holder of the tree's lock, after it has added or removed a key. */
static pg_always_inline void
art_compact_if_due(ArtTree *tree, const ArtLayout *layout)
{
	ArtControl *ctl = tree->ctl;

	if (unlikely(art_has_many_holes(ctl, &ctl->holes) || ctl->num_keys == 0 ||
				 (art_has_leaves(layout) &&
				  art_wants_sweep(ctl, ctl->holes.leaf_bytes))))
		art_compact(tree, layout);
}
