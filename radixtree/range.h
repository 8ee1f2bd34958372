/*-------------------------------------------------------------------------
 *
 * radixtree/range.h
 *	  Finding the nearest key, and removing a range of keys.
 *
 *-------------------------------------------------------------------------
 */

/* The node's chunk that is nearest to "from" on one side, or is it; or -1. */
static pg_always_inline int
art_nearest_chunk(ArtNode *node, int from, bool upward)
{
	ArtChunkSet chunks = art_node_chunks(node);

	art_set_keep_range(&chunks, upward ? from : 0,
					   upward ? ART_FANOUT - 1 : from);
	return upward ? art_set_pop(&chunks) : art_set_highest(&chunks);
}

/*
 * The cell of the lowest key at or above "key", or of the highest at or below it.
 * NULL if there is none, and then *found_key stays as it is.
 */
static pg_always_inline void *
art_find_nearest(ArtTree *tree, uint64 key, bool upward, uint64 *found_key,
				 Size cell_size, bool shared)
{
	ArtNode *passed[ART_MAX_HEIGHT]; /* those with more chunks on our side */
	int npassed = 0;
	ArtRef ref;

	art_begin_read(tree, shared);
	ref = tree->ctl->root;
	for (;;)
	{
		int edge = upward ? 0 : ART_FANOUT - 1;
		ArtNode *node = NULL;
		int chunk = -1;
		int shift;
		ArtSlot *slot;

		if (art_ref_kind(ref) == ART_LEAF)
		{
			ArtLeaf *leaf = art_leaf_at(tree, ref, shared);

			if (upward ? leaf->key >= key : leaf->key <= key)
			{
				*found_key = leaf->key;
				return leaf->cell;
			}
		}
		else if (ref != 0)
		{
			node = art_node_at(tree, ref, shared);
			if (art_path_covers(node->path, key))
			{
				int own = art_chunk(key, art_path_shift(node->path));

				chunk = art_node_find(node, art_ref_kind(ref), (uint8) own) ?
							own :
							art_nearest_chunk(node, own, upward);
				if (chunk == own && own != ART_FANOUT - 1 - edge)
					passed[npassed++] = node;
			}
			else if ((node->path > key) == upward)
				chunk = art_nearest_chunk(node, edge, upward);
		}

		/* Nothing here is on our side, so take the next child of a node above. */
		while (chunk < 0)
		{
			if (npassed == 0)
				return NULL;
			node = passed[--npassed];
			chunk = art_nearest_chunk(
				node,
				art_chunk(key, art_path_shift(node->path)) + (upward ? 1 : -1),
				upward);
		}

		shift = art_path_shift(node->path);
		slot = art_node_find(node, art_node_kind(node), (uint8) chunk);
		if (shift == 0)
		{
			*found_key = node->path | (uint64) chunk;
			return art_slot_cell(tree, slot, cell_size, shared);
		}
		ref = *slot;
	}
}

/*
 * Remove from a node the values and leaves from "first" up to, but not including,
 * "key", down to the first child that is a node.  The node keeps its class, and
 * enough children that art_remove of "key" can then shrink or collapse it.
 */
static pg_always_inline void
art_strip_node(ArtTree *tree, ArtNode *node, uint64 first, uint64 key,
			   Size cell_size, bool shared, bool concurrent)
{
	ArtKind kind = art_node_kind(node);
	int shift = art_path_shift(node->path);
	int lowest =
		art_path_covers(node->path, first) ? art_chunk(first, shift) : 0;
	ArtChunkSet chunks = art_node_chunks(node);
	int chunk;

	art_set_keep_range(&chunks, lowest, art_chunk(key, shift));
	art_set_remove(&chunks, art_chunk(key, shift));

	/* Slots will move, and freeing a leaf moves only leaves. */
	art_forget_nodes(tree);
	while (node->count > 2 && (chunk = art_set_highest(&chunks)) >= 0)
	{
		ArtSlot *slot = art_node_find(node, kind, (uint8) chunk);
		ArtSlot entry = *slot;

		if (shift > 0 && (art_ref_kind(entry) != ART_LEAF ||
						  art_leaf_at(tree, entry, shared)->key < first))
			break;
		art_set_remove(&chunks, (uint8) chunk);
		art_remove_chunk(node, kind, (uint8) chunk, slot, concurrent);
		art_count_key(tree->ctl, -1);
		if (art_needs_leaf(shift, cell_size))
			art_release_leaf(tree, entry, cell_size, concurrent);
	}
}

/*
 * Remove the keys from "first" to "last", and return their number.
 *
 * A subtree is taken apart from below while it is linked, since a node that moves into
 * a hole is found from the root.  The cost is by nodes and leaves: a last-level node
 * goes whole.  We go downward, as keys that came in order then move the fewest nodes.
 */
static pg_always_inline uint64
art_remove_range(ArtTree *tree, uint64 first, uint64 last, Size cell_size,
				 bool shared, bool concurrent)
{
	uint64 nkeys_before = art_num_keys(tree);
	uint64 key;

	art_begin_write(tree, shared);
	while (art_find_nearest(tree, last, false, &key, cell_size, shared) != NULL &&
		   key >= first)
	{
		ArtNode *node = art_find_owner(tree, key, NULL, shared);
		bool whole_node = false;

		if (node != NULL && art_path_shift(node->path) == 0)
			whole_node =
				node->path + art_nearest_chunk(node, 0, true) >= first &&
				node->path + art_nearest_chunk(node, ART_FANOUT - 1, false) ==
					key;
		if (node != NULL && !whole_node)
			art_strip_node(tree, node, first, key, cell_size, shared,
						   concurrent);
		art_remove(tree, key, whole_node, cell_size, shared, concurrent);
	}
	return nkeys_before - art_num_keys(tree);
}
