/*-------------------------------------------------------------------------
 *
 * radixtree/insert.h
 *	  Adding a key.
 *
 * Each case takes all its memory before it changes the tree, so running out
 * leaves the tree as it was.
 *
 *-------------------------------------------------------------------------
 */

/* Does a new key in a node at "shift" get a leaf, or only a slot? */
static inline bool
art_needs_leaf(int shift, Size cell_size)
{
	return shift > 0 || !art_cell_fits_slot(cell_size);
}

/* A cell that fits a slot, as the slot holds it. */
static pg_always_inline ArtSlot
art_cell_as_entry(const void *cell, Size cell_size)
{
	ArtSlot entry = 0;

	memcpy(&entry, cell, Min(cell_size, sizeof(entry)));
	return entry;
}

/* What the slot for a new key in a node at "shift" holds. */
static pg_always_inline ArtSlot
art_new_entry(ArtTree *tree, int shift, uint64 key, const void *cell,
			  Size cell_size, bool shared, bool concurrent)
{
	ArtSlot entry;
	ArtLeaf *leaf;

	if (!art_needs_leaf(shift, cell_size))
		return art_cell_as_entry(cell, cell_size);
	entry = art_new_leaf(tree, cell_size, shared, concurrent);
	leaf = art_leaf_at(tree, entry, shared);
	leaf->key = key;
	leaf->cell[0] = 0;
	memcpy(leaf->cell, cell, cell_size);
	return entry;
}

/* Add an absent chunk to a linked node with room, and return its slot. */
static pg_always_inline ArtSlot *
art_add_chunk(ArtNode *node, ArtKind kind, uint8 chunk, ArtSlot entry,
			  bool concurrent)
{
	ArtSlot *slot;

	art_begin_change(node, concurrent);
	slot = art_node_add(node, kind, chunk);
	*slot = entry;
	art_end_change(node, concurrent);
	return slot;
}

/* The class of a new node at "shift" for these two keys. */
static inline int
art_first_class(const ArtTree *tree, ArtLink link, uint64 other, uint64 key,
				int shift)
{
	if (art_wants_full_node(tree, link))
		return ART_FULL_CLASS;

	/* Keys that count up from zero will soon outgrow the smallest class. */
	return art_chunk(other, shift) == 0 && art_chunk(key, shift) == 1 ? 1 : 0;
}

/*
 * The key parts from the leaf or the node at "link" within the bytes that this
 * skips.  Put a new node where they part:
 *
 *		link -> [ab cd ef]		=>		link -> [ab] -+- cd -> [ab cd ef]
 *													  +- 12 -> the new key
 *
 * "other" is the leaf's key or the node's path.
 */
static pg_always_inline void
art_split(ArtTree *tree, ArtLink link, uint64 other, uint64 key,
		  const void *cell, Size cell_size, bool shared, bool concurrent)
{
	int shift = pg_leftmost_one_pos64(key ^ other) & ~(ART_SPAN - 1);
	int size_class = art_first_class(tree, link, other, key, shift);
	ArtKind kind = (ArtKind) art_size_classes[size_class].kind;
	ArtRef old = *link.slot;
	bool needs_leaves = art_needs_leaf(shift, cell_size);
	ArtRef ref;
	ArtNode *node;
	ArtSlot *slot;

	Assert(shift <= link.shift && (shift > 0 || art_ref_kind(old) == ART_LEAF));
	if (needs_leaves)
		art_reserve_leaf(tree);
	ref = art_new_node(tree, size_class, concurrent);
	node = art_node_at(tree, ref, shared);
	art_node_init(node, size_class, art_make_path(key, shift));

	slot = art_node_add(node, kind, art_chunk(other, shift));
	*art_node_add(node, kind, art_chunk(key, shift)) =
		art_new_entry(tree, shift, key, cell, cell_size, shared, concurrent);
	*slot = needs_leaves ? art_tag_child(tree, old, shift - ART_SPAN, shared) :
						   art_leaf_at(tree, old, shared)->cell[0];
	art_relink(tree, link, art_tag_node(ref, node, link.shift), key, concurrent);
	art_remember_write(tree, link, node->path);
	if (!needs_leaves)
		art_release_leaf(tree, old, cell_size, concurrent);
}

/* The class for a node that has no room for "key". */
static inline int
art_next_class(const ArtTree *tree, ArtLink link, const ArtNode *node,
			   uint64 key)
{
	/* In an ascending load, the first chunk is the lowest. */
	bool has_no_gap = node->path == art_make_path(key, 0) &&
					  art_node_kind(node) == ART_TINY &&
					  (uint8) key == node->chunks[0] + node->count;

	if (art_wants_full_node(tree, link) ||
		(tree->ctl->favors_full && has_no_gap && node->size_class > 0))
		return ART_FULL_CLASS;
	return node->size_class + 1;
}

/* Add a key to the link's node, which has no room for it. */
static art_noinline void
art_grow(ArtTree *tree, ArtLink link, uint64 key, const void *cell,
		 Size cell_size, bool concurrent)
{
	bool shared = art_is_shared(tree);
	ArtRef old_ref = *link.slot;
	ArtNode *old = art_node_at(tree, old_ref, shared);
	int shift = art_path_shift(old->path);
	int size_class = art_next_class(tree, link, old, key);
	ArtNode *node;
	ArtSlot entry;

	Assert(!art_node_has_room(old) && size_class < ART_NUM_CLASSES);
	if (art_needs_leaf(shift, cell_size))
		art_reserve_leaf(tree);
	node = art_resize_node(tree, link, old, size_class, concurrent);

	/* A constant size saves the usual case a call of memcpy. */
	if (cell_size == sizeof(ArtSlot))
		entry = art_new_entry(tree, shift, key, cell, sizeof(ArtSlot), shared,
							  concurrent);
	else
		entry = art_new_entry(tree, shift, key, cell, cell_size, shared,
							  concurrent);
	art_add_chunk(node, art_node_kind(node), art_chunk(key, shift), entry,
				  concurrent);
	art_release_node(tree, old_ref, old, concurrent);
}

/*
 * The short way to set a key: into a last-level node that has it, or has room.
 * Returns its slot, or NULL if the key has to go the long way.  A new key gets
 * "entry", and an old one too if "replace".  Only for cells that fit a slot.
 */
static pg_always_inline ArtSlot *
art_insert_in_place(ArtTree *tree, uint64 key, ArtSlot entry, bool replace,
					bool *found, bool shared, bool concurrent)
{
	ArtControl *ctl = tree->ctl;
	ArtKind kind;
	ArtNode *node;
	ArtSlot *slot;

	art_begin_write(tree, shared);

	/* A new highest key, or a tree of leaves, would descend in vain. */
	if (!art_is_recent(tree, key) &&
		(key > ctl->highest || tree->recent_prefix == PG_UINT64_MAX ||
		 !art_seek_node(tree, key, shared)))
		return NULL;
	kind = art_ref_kind(tree->recent_node);
	node = art_node_at(tree, tree->recent_node, shared);

	Assert(node->path == art_make_path(key, 0));

	/* Searching chunks that were just written would stall the CPU. */
	if (key > ctl->highest)
		ctl->highest = key;
	else if ((slot = art_node_find_for_write(node, kind, (uint8) key)) != NULL)
	{
		*found = true;
		if (replace)
		{
			art_begin_change(node, concurrent);
			*slot = entry;
			art_end_change(node, concurrent);
		}
		return slot;
	}
	if (kind != ART_FULL && !art_node_has_room(node))
		return NULL;
	*found = false;
	art_count_key(ctl, 1);
	return art_add_chunk(node, kind, (uint8) key, entry, concurrent);
}

/*
 * If the key is there, return its cell and change nothing.  If not, add it with
 * a copy of "cell", and return NULL.
 */
static pg_always_inline void *
art_insert(ArtTree *tree, uint64 key, const void *cell, Size cell_size,
		   bool shared, bool concurrent)
{
	ArtLink link;

	art_begin_write(tree, shared);
	link = art_write_start(tree, key);
	for (;;)
	{
		ArtRef ref = *link.slot;
		ArtKind kind = art_ref_kind(ref);
		int shift = link.shift;
		ArtNode *node;
		ArtSlot *slot;

		if (unlikely(kind == ART_EMPTY))
		{
			Assert(link.slot == &tree->ctl->root && tree->ctl->num_keys == 0);
			ref = art_new_entry(tree, ART_TOP_SHIFT, key, cell, cell_size,
								shared, concurrent);
			art_relink(tree, link, ref, key, concurrent);
			art_forget_nodes(tree);
			break;
		}
		if (kind == ART_LEAF)
		{
			ArtLeaf *leaf = art_leaf_at(tree, ref, shared);

			if (leaf->key == key)
				return leaf->cell;
			art_split(tree, link, leaf->key, key, cell, cell_size, shared,
					  concurrent);
			break;
		}

		node = art_node_at(tree, ref, shared);
		if (ref & ART_SKIPS)
		{
			if (!art_path_covers(node->path, key))
			{
				art_split(tree, link, node->path, key, cell, cell_size, shared,
						  concurrent);
				break;
			}
			shift = art_path_shift(node->path);
		}

		Assert(node->path == art_make_path(key, shift));
		slot = art_node_find(node, kind, art_chunk(key, shift));
		if (slot == NULL)
		{
			ArtSlot entry;

			if (kind != ART_FULL && !art_node_has_room(node))
			{
				art_grow(tree, link, key, cell, cell_size, concurrent);
				break;
			}
			entry = art_new_entry(tree, shift, key, cell, cell_size, shared,
								  concurrent);
			art_add_chunk(node, kind, art_chunk(key, shift), entry, concurrent);
			art_remember_write(tree, link, art_make_path(key, shift));
			break;
		}
		if (shift == 0)
			return art_slot_cell(tree, slot, cell_size, shared);
		link = art_link(slot, shift - ART_SPAN);
	}
	art_count_key(tree->ctl, 1);
	tree->ctl->highest = Max(tree->ctl->highest, key);
	if (art_path_shift(tree->write_path) == 0 && tree->write_link.slot != NULL)
		art_remember_node(tree, key, *tree->write_link.slot);
	return NULL;
}
