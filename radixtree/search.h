/*-------------------------------------------------------------------------
 *
 * radixtree/search.h
 *	  Finding one key, or many at once.
 *
 *-------------------------------------------------------------------------
 */

enum
{
	/* Enough searches in step to keep the CPU's miss queue busy. */
	ART_BATCH_SIZE = 32,
};

/*
 * Follow "key" down to a last-level node, which is returned, or to a leaf,
 * which may hold another key.  Returns 0 if it leads to neither.
 */
static pg_always_inline ArtRef
art_descend(ArtTree *tree, uint64 key, bool shared)
{
	const int skipping_full = (int) ART_FULL | ART_SKIPS;
	ArtRef ref = tree->ctl->root;
	int shift = ART_TOP_SHIFT;

	/* Most trees start like this, with a node that is not in the last level. */
	if (art_ref_is(ref, skipping_full))
	{
		ArtNode *top = art_tagged_node(tree, ref, skipping_full, shared);

		if (!art_path_covers(top->path, key))
			return 0;
		shift = art_path_shift(top->path);
		if (unlikely(shift == 0))
			return ref;

		/* The path's chunk is 0 here, and art_path_covers has just done this XOR. */
		ref = art_node_fetch(top, ART_FULL, art_chunk(top->path ^ key, shift));
		shift -= ART_SPAN;
	}

	/* A child of the last level's parent cannot skip, so it needs no check. */
	for (; shift > 0; shift -= ART_SPAN)
	{
		ArtKind kind = art_ref_kind(ref);
		ArtNode *node;

		if (art_ref_is(ref, ART_FULL))
		{
			ref = art_node_fetch(art_tagged_node(tree, ref, ART_FULL, shared),
								 ART_FULL, art_chunk(key, shift));
			continue;
		}
		if (kind == ART_LEAF || kind == ART_EMPTY)
			break;
		node = art_node_at(tree, ref, shared);
		if (ref & ART_SKIPS)
		{
			if (!art_path_covers(node->path, key))
				return 0;
			shift = art_path_shift(node->path);
			if (shift == 0)
				break;
		}
		ref = art_node_fetch(node, kind, art_chunk(key, shift));
	}
	return ref;
}

/* Make the last-level node for "key" the recent one, if there is one. */
static pg_always_inline bool
art_seek_node(ArtTree *tree, uint64 key, bool shared)
{
	ArtRef ref = art_descend(tree, key, shared);

	if (art_ref_kind(ref) == ART_LEAF || ref == 0)
		return false;
	art_remember_node(tree, key, ref);
	return true;
}

/* The cell that a last-level slot stands for. */
static pg_always_inline void *
art_slot_cell(ArtTree *tree, ArtSlot *slot, Size cell_size, bool shared)
{
	if (art_cell_fits_slot(cell_size))
		return slot;
	return art_leaf_at(tree, *slot, shared)->cell;
}

static pg_always_inline void *
art_leaf_cell(ArtTree *tree, ArtRef ref, uint64 key, bool shared)
{
	ArtLeaf *leaf = art_leaf_at(tree, ref, shared);

	return leaf->key == key ? leaf->cell : NULL;
}

static pg_always_inline void *
art_last_level_cell(ArtTree *tree, ArtRef ref, uint64 key, Size cell_size,
					bool shared)
{
	ArtSlot *slot = art_node_find(art_node_at(tree, ref, shared),
								  art_ref_kind(ref), (uint8) key);

	Assert(art_node_at(tree, ref, shared)->path == art_make_path(key, 0));
	return slot ? art_slot_cell(tree, slot, cell_size, shared) : NULL;
}

/* Which slot is wanted depends on a cache miss, so load the likely ones meanwhile. */
static inline void
art_prefetch_vector_slots(const ArtNode *node)
{
	art_prefetch((const char *) node + 112);
	art_prefetch((const char *) node + 176);
	art_prefetch((const char *) node + 240);
}

/* The key's cell, or NULL. */
static pg_always_inline void *
art_lookup(ArtTree *tree, uint64 key, Size cell_size, bool shared)
{
	ArtRef ref;

	art_begin_read(tree, shared);
	if (art_is_recent(tree, key))
		return art_last_level_cell(tree, tree->recent_node, key, cell_size,
								   shared);

	ref = art_descend(tree, key, shared);
	if (art_ref_kind(ref) == ART_LEAF)
		return art_leaf_cell(tree, ref, key, shared);
	if (ref == 0)
		return NULL;
	if (art_ref_kind(ref) == ART_VECTOR)
		art_prefetch_vector_slots(art_node_at(tree, ref, shared));
	art_remember_node(tree, key, ref);
	return art_last_level_cell(tree, ref, key, cell_size, shared);
}

/* Start loading what a search for "key" will read first in this child. */
static pg_always_inline void
art_prefetch_child(ArtTree *tree, ArtRef ref, uint64 key, int shift, bool shared)
{
	char *child = (char *) art_address(&tree->space, ref, shared);

	if ((ref & ART_TAG_MASK) == ART_FULL)
		child += offsetof(ArtFullNode, slots) +
				 art_chunk(key, shift) * sizeof(ArtSlot);
	else if ((ref & ART_TAG_MASK) == ART_INDEXED)
		child += offsetof(ArtIndexedNode, index) + art_chunk(key, shift) -
				 ART_INDEXED;
	art_prefetch(child);
}

/*
 * Look up at most ART_BATCH_SIZE keys.  They go down a level at a time, all
 * together, so that their cache misses overlap.
 */
static pg_always_inline void
art_lookup_batch(ArtTree *tree, const uint64 *keys, int n, void **cells,
				 Size cell_size, bool shared)
{
	struct
	{
		ArtRef ref;
		int shift;
		int number;
	} searches[ART_BATCH_SIZE];

	Assert(n <= ART_BATCH_SIZE);
	art_begin_read(tree, shared);
	for (int i = 0; i < n; i++)
	{
		searches[i].ref = tree->ctl->root;
		searches[i].shift = ART_TOP_SHIFT;
		searches[i].number = i;
		cells[i] = NULL;
	}
	if (tree->ctl->root == 0)
		return;

	while (n > 0)
	{
		int unfinished = 0;

		for (int i = 0; i < n; i++)
		{
			ArtRef ref = searches[i].ref;
			int shift = searches[i].shift;
			int number = searches[i].number;
			uint64 key = keys[number];
			ArtNode *node;

			if (art_ref_kind(ref) == ART_LEAF)
			{
				cells[number] = art_leaf_cell(tree, ref, key, shared);
				continue;
			}
			node = art_node_at(tree, ref, shared);
			if (ref & ART_SKIPS)
			{
				if (!art_path_covers(node->path, key))
					continue;
				shift = art_path_shift(node->path);
			}
			if (shift == 0)
			{
				cells[number] =
					art_last_level_cell(tree, ref, key, cell_size, shared);
				continue;
			}
			ref = art_node_fetch(node, art_ref_kind(ref), art_chunk(key, shift));
			if (ref == 0)
				continue;
			art_prefetch_child(tree, ref, key, shift - ART_SPAN, shared);
			searches[unfinished].ref = ref;
			searches[unfinished].shift = shift - ART_SPAN;
			searches[unfinished++].number = number;
		}
		n = unfinished;
	}
}
