/*-------------------------------------------------------------------------
 *
 * radixtree/delete.h
 *	  Removing a key.
 *
 * A node above the last level always has two children or more.  A last-level
 * node may be down to one: turning it back into a leaf would need memory, and a
 * delete must work when there is none.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_DELETE_H
#define ART_DELETE_H

static inline bool
art_can_shrink(int size_class, int count)
{
	return count < art_size_classes[size_class].min_count && size_class != 0;
}

/* Move a node that is about to lose a child to a smaller class, if memory allows. */
static art_noinline bool
art_shrink(ArtTree *tree, ArtLink link, ArtNode *old)
{
	ArtRef old_ref = *link.slot;
	int size_class = old->size_class;
	ArtPool *pool;

	while (art_can_shrink(size_class, old->count - 1))
		size_class--;
	pool = &tree->ctl->nodes[size_class];
	if (!art_pool_has_room(pool) && !art_find_spare(tree, pool))
		return false;
	art_resize_node(tree, link, old, size_class);
	art_release_node(tree, old_ref, old);
	return true;
}

static inline ArtSlot
art_only_child(ArtNode *node)
{
	ArtChunkSet chunks = art_node_chunks(node);

	Assert(node->count == 1);
	return art_node_fetch(node, art_node_kind(node),
						  (uint8) art_set_pop(&chunks));
}

/*
 * Replace a node that is down to one child by that child:
 *
 *		link -> [ab] -- cd -> [ab cd ef]	=>		link -> [ab cd ef]
 */
static inline void
art_collapse(ArtTree *tree, ArtLink link)
{
	ArtRef ref = *link.slot;
	ArtNode *node = art_node_at(tree, ref, art_is_shared(tree));
	ArtRef child = art_only_child(node);

	Assert(art_path_shift(node->path) > 0);
	if (art_ref_kind(child) == ART_LEAF)
		*link.slot = child;
	else
		art_link_node(link, child,
					  art_node_at(tree, child, art_is_shared(tree)));
	art_forget_nodes(tree);
	art_release_node(tree, ref, node);
}

/* The link to the node at "shift" through which "key" goes, which must exist. */
static inline ArtLink
art_link_at(ArtTree *tree, uint64 key, int shift)
{
	ArtLink link = art_root_link(tree);

	for (;;)
	{
		ArtNode *node = art_node_at(tree, *link.slot, art_is_shared(tree));
		int node_shift = art_path_shift(node->path);

		if (node_shift == shift)
			return link;
		Assert(node_shift > shift);
		link = art_link(art_node_find(node, art_ref_kind(*link.slot),
									  art_chunk(key, node_shift)),
						node_shift - ART_SPAN);
	}
}

/* Free what held one key alone: a leaf, or a last-level node. */
static inline void
art_release_lone(ArtTree *tree, ArtRef ref, Size cell_size)
{
	ArtNode *node;

	if (art_ref_kind(ref) == ART_LEAF)
	{
		art_release_leaf(tree, ref, cell_size);
		return;
	}
	node = art_node_at(tree, ref, art_is_shared(tree));
	Assert(art_path_shift(node->path) == 0 && node->count == 1);
	if (!art_cell_fits_slot(cell_size))
		art_release_leaf(tree, art_only_child(node), cell_size);
	art_forget_nodes(tree);
	art_release_node(tree, ref, node);
}

/*
 * Does this child hold "key" and nothing else?  Its parent must not be in the
 * last level.
 */
static pg_attribute_always_inline bool
art_holds_only(ArtTree *tree, ArtRef ref, uint64 key, bool shared)
{
	ArtNode *node;

	if (art_ref_kind(ref) == ART_LEAF)
		return art_leaf_at(tree, ref, shared)->key == key;
	node = art_node_at(tree, ref, shared);
	return node->count == 1 && art_path_covers(node->path, key) &&
		   art_node_find(node, art_ref_kind(ref), (uint8) key) != NULL;
}

/*
 * The short way to remove a key: from a last-level node that then stays as it
 * is.  False if the key is absent or has to go the long way.  Only for cells
 * that fit a slot.
 */
static pg_attribute_always_inline bool
art_remove_in_place(ArtTree *tree, uint64 key, bool shared)
{
	ArtKind kind;
	ArtNode *node;
	ArtSlot *slot;

	art_begin_write(tree, shared);
	if (!art_is_recent(tree, key) && !art_seek_node(tree, key, shared))
		return false;
	kind = art_ref_kind(tree->recent_node);
	node = art_node_at(tree, tree->recent_node, shared);
	slot = art_node_find_for_write(node, kind, (uint8) key);
	if (slot == NULL ||
		node->count <= art_size_classes[node->size_class].min_count)
		return false;
	art_node_remove(node, kind, (uint8) key, slot);
	art_count_key(tree->ctl, -1);
	return true;
}

/* Once the tree is whole again, free the blocks that it can do without. */
static pg_attribute_always_inline void
art_give_back(ArtTree *tree, Size cell_size)
{
	ArtControl *ctl = tree->ctl;

	if (!art_cell_fits_slot(cell_size) && unlikely(art_wants_sweep(ctl)))
		art_sweep_leaves(tree, cell_size);
	if (unlikely(ctl->num_keys == 0))
	{
		art_block_free(&tree->space, ctl->space.stash);
		ctl->space.stash = 0;
	}
}

/* Remove the key, and tell whether it was there. */
static pg_attribute_always_inline bool
art_remove(ArtTree *tree, uint64 key, Size cell_size, bool shared)
{
	ArtRef root = tree->ctl->root;
	ArtLink link;
	ArtNode *node;
	ArtSlot *slot;
	ArtSlot entry;
	int shift;

	art_begin_write(tree, shared);
	if (root == 0)
		return false;
	if (unlikely(tree->ctl->num_keys == 1))
	{
		if (!art_holds_only(tree, root, key, shared))
			return false;
		tree->ctl->root = 0;
		art_count_key(tree->ctl, -1);
		art_release_lone(tree, root, cell_size);
		art_give_back(tree, cell_size);
		return true;
	}

	/* Find the lowest node that holds other keys as well. */
	link = art_root_link(tree);
	for (;;)
	{
		node = art_node_at(tree, *link.slot, shared);
		if (!art_path_covers(node->path, key))
			return false;
		shift = art_path_shift(node->path);
		slot = art_node_find(node, art_ref_kind(*link.slot),
							 art_chunk(key, shift));
		if (slot == NULL)
			return false;
		if (shift > 0 && !art_holds_only(tree, *slot, key, shared))
		{
			if (art_ref_kind(*slot) == ART_LEAF)
				return false;
			link = art_link(slot, shift - ART_SPAN);
		}
		else if (unlikely(art_can_shrink(node->size_class, node->count - 1)) &&
				 !art_wants_full_node(tree, link) &&
				 art_shrink(tree, link, node))
			link = art_root_link(tree);
		else
			break;
	}

	entry = *slot;
	art_node_remove(node, art_ref_kind(*link.slot), art_chunk(key, shift), slot);
	art_count_key(tree->ctl, -1);

	/* That can have moved a slot, so what was remembered below here is void. */
	art_remember_write(tree, link, node->path);
	if (shift > 0 || !art_cell_fits_slot(cell_size))
	{
		bool collapse = shift > 0 && node->count == 1;

		art_release_lone(tree, entry, cell_size);
		if (collapse)
			art_collapse(tree, art_link_at(tree, key, shift));
		art_give_back(tree, cell_size);
	}
	return true;
}

#endif /* ART_DELETE_H */
