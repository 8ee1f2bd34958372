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

static inline bool
art_can_shrink(int size_class, int count)
{
	return count < art_size_classes[size_class].min_count && size_class != 0;
}

/* Move a node that is about to lose a child to a smaller class, if memory allows. */
static art_noinline bool
art_shrink(ArtTree *tree, ArtLink link, ArtNode *old, bool concurrent)
{
	ArtRef old_ref = *link.slot;
	int size_class = old->size_class;

	while (art_can_shrink(size_class, old->count - 1))
		size_class--;
	if (!art_can_make_node(tree, size_class, concurrent))
		return false;
	art_resize_node(tree, link, old, size_class, concurrent);
	art_release_node(tree, old_ref, old, concurrent);
	return true;
}

/* Remove a chunk from a linked node, given its slot. */
static pg_always_inline void
art_remove_chunk(ArtNode *node, ArtKind kind, uint8 chunk, ArtSlot *slot,
				 bool concurrent)
{
	art_begin_change(node, concurrent);
	art_node_remove(node, kind, chunk, slot);
	art_end_change(node, concurrent);
}

/*
 * Replace a node that is down to one child by that child:
 *
 *		link -> [ab] -- cd -> [ab cd ef]	=>		link -> [ab cd ef]
 */
static inline void
art_collapse(ArtTree *tree, ArtLink link, bool concurrent)
{
	ArtRef ref = *link.slot;
	ArtNode *node = art_node_at(tree, ref, art_is_shared(tree));
	ArtChunkSet chunks = art_node_chunks(node);
	ArtRef child =
		art_node_fetch(node, art_ref_kind(ref), (uint8) art_set_pop(&chunks));

	Assert(node->count == 1 && art_path_shift(node->path) > 0);
	child = art_tag_child(tree, child, link.shift, art_is_shared(tree));
	art_relink(tree, link, child, node->path, concurrent);
	art_retire_node(node, concurrent);
	art_forget_nodes(tree);
	art_release_node(tree, ref, node, concurrent);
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

/* Free a leaf or a last-level node that has just been unlinked, and count its keys. */
static pg_always_inline void
art_release_child(ArtTree *tree, ArtRef ref, Size cell_size, bool shared,
				  bool concurrent)
{
	ArtNode *node;

	if (art_ref_kind(ref) == ART_LEAF)
	{
		art_count_key(tree->ctl, -1);
		art_release_leaf(tree, ref, cell_size, concurrent);
		return;
	}
	node = art_node_at(tree, ref, shared);
	Assert(art_path_shift(node->path) == 0);
	art_retire_node(node, concurrent);
	art_count_key(tree->ctl, -node->count);
	if (!art_cell_fits_slot(cell_size))
	{
		ArtChunkSet chunks = art_node_chunks(node);
		int chunk;

		/* These leaves move no other, which would have to be found from the root. */
		while ((chunk = art_set_pop(&chunks)) >= 0)
			art_release_leaf(
				tree, art_node_fetch(node, art_ref_kind(ref), (uint8) chunk),
				cell_size, concurrent);
	}
	art_forget_nodes(tree);
	art_release_node(tree, ref, node, concurrent);
}

/* Does art_remove take this child away whole?  It is not in a last-level slot. */
static pg_always_inline bool
art_goes_whole(ArtTree *tree, ArtRef ref, uint64 key, bool whole_node,
			   bool shared)
{
	ArtNode *node;

	if (art_ref_kind(ref) == ART_LEAF)
		return art_leaf_at(tree, ref, shared)->key == key;
	node = art_node_at(tree, ref, shared);
	if (whole_node)
		return art_path_shift(node->path) == 0;
	return node->count == 1 && art_path_covers(node->path, key) &&
		   art_node_find(node, art_ref_kind(ref), (uint8) key) != NULL;
}

/*
 * The short way to remove a key: from a last-level node that then stays as it
 * is.  False if the key is absent or has to go the long way.  Only for cells
 * that fit a slot.
 */
static pg_always_inline bool
art_remove_in_place(ArtTree *tree, uint64 key, bool shared, bool concurrent)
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
	art_remove_chunk(node, kind, (uint8) key, slot, concurrent);
	art_count_key(tree->ctl, -1);
	return true;
}

/* Once the tree is whole again, free the blocks that it can do without. */
static pg_always_inline void
art_give_back(ArtTree *tree, Size cell_size, bool concurrent)
{
	ArtControl *ctl = tree->ctl;

	if (concurrent)
		return;
	if (!art_cell_fits_slot(cell_size) && unlikely(art_wants_sweep(ctl)))
		art_sweep_leaves(tree, cell_size);
	if (art_cell_fits_slot(cell_size) && art_has_many_leaves(ctl))
		art_prefetch_next_move(tree);
	if (unlikely(ctl->num_keys == 0))
	{
		art_block_free(&tree->space, ctl->space.stash);
		ctl->space.stash = 0;
	}
}

/*
 * Remove the key, and tell whether it was there.  With "whole_node", it is in a
 * last-level node, whose other keys go too.
 */
static pg_always_inline bool
art_remove(ArtTree *tree, uint64 key, bool whole_node, Size cell_size,
		   bool shared, bool concurrent)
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
	if (unlikely(whole_node || tree->ctl->num_keys == 1) &&
		art_goes_whole(tree, root, key, whole_node, shared))
	{
		art_relink(tree, art_root_link(tree), 0, key, concurrent);
		art_release_child(tree, root, cell_size, shared, concurrent);
		art_give_back(tree, cell_size, concurrent);
		return true;
	}
	if (unlikely(tree->ctl->num_keys == 1))
		return false;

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
		if (shift > 0 && !art_goes_whole(tree, *slot, key, whole_node, shared))
		{
			if (art_ref_kind(*slot) == ART_LEAF)
				return false;
			link = art_link(slot, shift - ART_SPAN);
		}
		else if (unlikely(art_can_shrink(node->size_class, node->count - 1)) &&
				 !art_wants_full_node(tree, link) &&
				 art_shrink(tree, link, node, concurrent))
			link = art_root_link(tree);
		else
			break;
	}

	entry = *slot;
	art_remove_chunk(node, art_ref_kind(*link.slot), art_chunk(key, shift),
					 slot, concurrent);

	/* That can have moved a slot, so what was remembered below here is void. */
	art_remember_write(tree, link, node->path);
	if (art_needs_leaf(shift, cell_size))
	{
		bool collapse = shift > 0 && node->count == 1;

		art_release_child(tree, entry, cell_size, shared, concurrent);
		if (collapse)
			art_collapse(tree, art_link_at(tree, key, shift), concurrent);
		art_give_back(tree, cell_size, concurrent);
	}
	else
		art_count_key(tree->ctl, -1);
	return true;
}
