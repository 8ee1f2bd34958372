/*-------------------------------------------------------------------------
 *
 * radixtree/insert.h
 *	  Adding a key.
 *
 * Most keys go into a bottom node that has room.  The others take the steps of change.h.
 * "entry" is what the new key's slot is to hold.
 *
 *-------------------------------------------------------------------------
 */

/* A bottom node with only the key.  Its ref is tagged for a child of "parent". */
static inline ArtRef
art_make_single(ArtChange *change, const ArtNode *parent, ArtShape shape,
				ArtSlot entry, const ArtLayout *layout)
{
	ArtNewNode made = art_make_node(change, shape, change->key, layout);

	art_bottom_add(made.node, shape.kind, change->key, entry, layout);
	return art_tag_child(parent, made.ref, made.node, layout);
}

/* The parent has no child for the key.  Stretch a neighbour's run over it, or add one. */
static inline ArtStep
art_insert_in_gap(ArtChange *change, ArtSlot entry, const ArtLayout *layout)
{
	ArtNode *parent = change->place.parent.node;
	ArtRun gap = {0, 0, 0};
	ArtShape shape;
	ArtStep step;

	if (parent != NULL)
	{
		ArtRun beside;

		gap.first = gap.last = art_chunk(change->key, parent->shift, layout);
		beside = art_find_sibling(change, gap, NULL, layout);
		if (beside.child != 0)
		{
			art_stretch_run(parent, beside,
							art_stretch_to(change, beside, gap.first, layout));
			return ART_STEP_AGAIN;
		}
		if (!art_node_has_room(parent))
			return art_resize_parent(change, parent->count + 1, layout);
	}

	shape = art_shape_for_gap(change, parent, gap, layout);
	if ((step = art_reserve_one(change, shape.size_class, layout)) !=
		ART_STEP_DONE)
		return step;
	gap.child = art_make_single(change, parent, shape, entry, layout);
	if (parent != NULL)
		art_add_run(parent, gap);
	else
		art_set_root(change->tree, gap.child, layout);
	return ART_STEP_DONE;
}

/*
 * The key strays from the path that the child skips.  Put a branch where they part:
 *
 *		parent -> [ab cd ef]	=>		parent -> [ab] -+- cd -> [ab cd ef]
 *														+- 12 -> the new key
 */
static inline ArtStep
art_split_path(ArtChange *change, ArtSlot entry, const ArtLayout *layout)
{
	ArtPlace *place = &change->place;
	uint64 path[ART_MAX_KEY_WORDS];
	ArtShape shape;
	ArtNewNode made;
	int pools[2];
	int chunk;
	ArtStep step;

	art_get_path(place->child.node, path, layout);
	shape =
		art_choose_branch(change->tree, &place->parent, 2,
						  art_parting_shift(path, change->key, layout), layout);
	Assert(shape.shift > place->child.node->shift);
	pools[0] = shape.size_class;
	pools[1] = art_bucket_shape(1, 0).size_class;
	if ((step = art_reserve(change, pools, 2, layout)) != ART_STEP_DONE)
		return step;

	made = art_make_node(change, shape, path, layout);
	chunk = art_chunk(path, shape.shift, layout);
	art_add_run(made.node,
				art_make_run(art_tag_child(made.node, place->child.ref,
										   place->child.node, layout),
							 chunk, chunk));
	chunk = art_chunk(change->key, shape.shift, layout);
	art_add_run(made.node, art_make_run(art_make_single(change, made.node,
														art_bucket_shape(1, 0),
														entry, layout),
										chunk, chunk));
	art_link(change, &place->parent, made.ref, made.node, layout);
	art_forget_node(change->tree);
	return ART_STEP_DONE;
}

/* The shift at which the sorted entries from "first" up to "end" part. */
static pg_always_inline int
art_entries_shift(const ArtEntries *entries, int first, int end,
				  const ArtLayout *layout)
{
	return art_parting_shift(art_entry_key(entries, first, layout),
							 art_entry_key(entries, end - 1, layout), layout);
}

/* The place nearest to the middle of sorted entries at which their chunk changes. */
static pg_always_inline int
art_find_cut(const ArtEntries *entries, int shift, const ArtLayout *layout)
{
	for (int i = 0;; i++)
	{
		int cut = entries->count / 2 + (i % 2 == 0 ? -i / 2 : i / 2 + 1);

		Assert(i <= entries->count);
		if (cut > 0 && cut < entries->count &&
			art_entries_shift(entries, cut - 1, cut + 1, layout) == shift)
			return cut;
	}
}

/*
 * No bucket can hold the child's keys and the new one.  Cut them in two where their
 * highest differing chunk changes.  If that is the parent's chunk, both halves stay in
 * the parent.  Otherwise they get a new branch.
 */
static inline ArtStep
art_split_bucket(ArtChange *change, ArtSlot entry, int shift,
				 const ArtLayout *layout)
{
	ArtPlace *place = &change->place;
	ArtNode *parent = place->parent.node;
	ArtNewNode branch = {0, parent};
	ArtEntries entries;
	int bounds[3];
	ArtShape shapes[3];
	int pools[3];
	bool stays;
	ArtStep step;

	ART_UNROLLED(art_sort_with_key, layout, &entries, place->child.node,
				 change->key, entry, shift);
	shift = art_entries_shift(&entries, 0, entries.count, layout);

	/* A bucket that once had wider keys still has their shift. */
	if (shift == 0 || entries.count <= art_bucket_limit(shift))
	{
		shapes[0] = art_bottom_shape(entries.count, shift);
		if ((step = art_reserve_one(change, shapes[0].size_class, layout)) !=
			ART_STEP_DONE)
			return step;
		branch = art_make_node(change, shapes[0], change->key, layout);
		art_fill_bottom(branch.node, &entries, 0, entries.count, layout);
		art_link(change, &place->parent, branch.ref, branch.node, layout);
		art_free_node(change, &place->child, layout);
		return ART_STEP_DONE;
	}

	stays = parent != NULL && parent->shift == shift;
	if (stays && !art_node_has_room(parent))
		return art_resize_parent(change, parent->count + 1, layout);
	bounds[0] = 0;
	bounds[1] = art_find_cut(&entries, shift, layout);
	bounds[2] = entries.count;
	for (int i = 0; i < 2; i++)
		shapes[i] = art_bucket_shape(
			bounds[i + 1] - bounds[i],
			art_entries_shift(&entries, bounds[i], bounds[i + 1], layout));
	shapes[2] =
		art_choose_branch(change->tree, &place->parent, 2, shift, layout);
	for (int i = 0; i < 3; i++)
		pools[i] = shapes[i].size_class;
	if ((step = art_reserve(change, pools, stays ? 2 : 3, layout)) !=
		ART_STEP_DONE)
		return step;

	if (stays)
		art_remove_run(parent, art_child_run(change, layout));
	else
		branch = art_make_node(change, shapes[2], change->key, layout);
	for (int i = 0; i < 2; i++)
	{
		const uint64 *lowest = art_entry_key(&entries, bounds[i], layout);
		const uint64 *highest =
			art_entry_key(&entries, bounds[i + 1] - 1, layout);
		ArtNewNode half = art_make_node(change, shapes[i], lowest, layout);

		ART_UNROLLED(art_fill_bottom, layout, half.node, &entries, bounds[i],
					 bounds[i + 1]);
		art_add_run(branch.node,
					art_make_run(half.ref | ART_BUCKET,
								 art_chunk(lowest, shift, layout),
								 art_chunk(highest, shift, layout)));
	}
	if (!stays)
		art_link(change, &place->parent, branch.ref, branch.node, layout);
	art_free_node(change, &place->child, layout);
	return ART_STEP_DONE;
}

/* The child is a bottom node with no room for the key. */
static inline ArtStep
art_grow_child(ArtChange *change, ArtSlot entry, const ArtLayout *layout)
{
	ArtNode *child = change->place.child.node;
	int count = child->count + 1;
	uint64 path[ART_MAX_KEY_WORDS];
	ArtShape shape;
	int shift;

	art_get_path(child, path, layout);
	shift = art_parting_shift(path, change->key, layout);
	shift = Max(shift, child->shift);
	if (shift > 0 && count > art_bucket_limit(shift))
		return art_split_bucket(change, entry, shift, layout);
	if (shift == 0 && art_deserves_full_node(change, layout))
		shape = art_full_shape(ART_FULL_NODE, 0);
	else if (art_is_highest(change, layout) &&
			 change->tree->ctl->num_keys >= ART_KEYS_FOR_ROOMY_END)
		shape = art_roomy_shape(count, shift);
	else
		shape = art_bottom_shape(count, shift);
	return art_reshape_child(change, shape, &entry, layout);
}

/* The key is absent, and there is no bottom node with room for it. */
static art_noinline ArtStep
art_insert_by_step(ArtChange *change, ArtSlot entry, const ArtLayout *layout)
{
	ArtControl *ctl = change->tree->ctl;
	ArtShape fitting = {ART_EMPTY, 0, 0, 0};
	bool cuts_end = false;
	ArtStep step;

	/* A cursor must notice a new parent, even if the key then cannot be added. */
	if (change->holes == &ctl->holes)
		ctl->nchanges++;

	/* With that lock, nobody can free the child, or change its path. */
	if (!art_lock_stop(change, &change->place.parent, layout))
		return ART_STEP_DISTURBED;
	if (art_reached_bottom(&change->place))
		return art_grow_child(change, entry, layout);

	/* An error must move no value, so the cut comes last.  The new node may be of that size too. */
	if (art_is_highest(change, layout) &&
		art_end_is_oversized(change->tree, &fitting, layout))
	{
		int pools[] = {fitting.size_class, fitting.size_class};

		art_reserve(change, pools, lengthof(pools), layout);
		cuts_end = true;
	}
	step = change->place.strays ? art_split_path(change, entry, layout) :
								  art_insert_in_gap(change, entry, layout);
	if (step == ART_STEP_DONE && cuts_end)
		art_fit_end(change->tree, fitting, layout);
	return step;
}

/* A cell that fits a slot, as the slot holds it. */
static pg_always_inline ArtSlot
art_cell_as_entry(const void *cell, const ArtLayout *layout)
{
	ArtSlot entry = 0;

	memcpy(&entry, cell, Min(layout->cell_size, sizeof(entry)));
	return entry;
}

/* The part of art_try_insert after the walk. */
static pg_always_inline ArtStep
art_insert_at_place(ArtChange *change, const void *cell, bool replace,
					void **existing, const ArtLayout *layout)
{
	ArtTree *tree = change->tree;
	ArtStop *child = &change->place.child;
	ArtKind kind = art_ref_kind(child->ref);
	bool has_room = false;
	ArtStep step = ART_STEP_DONE;
	ArtSlot entry;

	if (art_reached_bottom(&change->place))
	{
		ArtSlot *slot;

		if (!art_lock_stop(change, child, layout))
			return ART_STEP_DISTURBED;
		slot = art_bottom_find_for_write(child->node, kind, change->key, layout);
		if (slot != NULL)
		{
			*existing = art_slot_cell(tree, slot, layout);
			if (replace)
				memmove(*existing, cell, layout->cell_size);
			return ART_STEP_DONE;
		}
		has_room = art_bottom_has_room(child->node, kind, change->key, layout);
	}

	/* A leaf is taken only once the key is in, which no reader sees before we unlock. */
	if (art_has_leaves(layout) && change->holes->first[ART_LEAF_POOL] == 0 &&
		(step = art_reserve_one(change, ART_LEAF_POOL, layout)) != ART_STEP_DONE)
		return step;
	entry = art_has_leaves(layout) ? change->holes->first[ART_LEAF_POOL] :
									 art_cell_as_entry(cell, layout);
	if (has_room)
		art_bottom_add(child->node, kind, change->key, entry, layout);
	else
		step = art_insert_by_step(change, entry, layout);
	if (art_has_leaves(layout) && step == ART_STEP_DONE)
	{
		art_take_item(tree, change->holes, ART_LEAF_POOL, layout);
		memcpy(art_slot_cell(tree, &entry, layout), cell, layout->cell_size);
	}
	return step;
}

/*
 * Add the key with a copy of "cell", which may lie in the tree.  If the key is there,
 * *existing becomes its cell, which is overwritten if "replace"; otherwise NULL.  The
 * caller counts the key.  This never returns ART_STEP_AGAIN.
 */
static pg_always_inline ArtStep
art_try_insert(ArtTree *tree, ArtHoles *holes, ArtNeed need, const uint64 *key,
			   const void *cell, bool replace, void **existing,
			   const ArtLayout *layout)
{
	ArtChange change;
	ArtStep step;

	*existing = NULL;
	art_change_init(&change, tree, holes, need, key);
	do
	{
		if (!art_locate(&change, 0, layout))
			return ART_STEP_DISTURBED;
		step = art_insert_at_place(&change, cell, replace, existing, layout);
		art_unlock_all(&change, layout);
	} while (step == ART_STEP_AGAIN);
	return step;
}

/*
 * The short way to set a key: into a bottom node that has it, or has room.  Returns its
 * slot, or NULL if the key has to go the long way.  A new key gets "entry", and an old one
 * too if "replace".
 */
static pg_always_inline ArtSlot *
art_insert_in_place(ArtTree *tree, const uint64 *key, ArtSlot entry,
					bool replace, bool *found, const ArtLayout *layout)
{
	ArtControl *ctl = tree->ctl;
	ArtRef ref;
	ArtKind kind;
	ArtNode *node;
	ArtSlot *slot;

	Assert(art_takes_shortcuts(layout) && !art_has_leaves(layout));
	art_begin_write(tree, layout);
	if ((ref = art_find_bottom(tree, key, layout)) == 0)
		return NULL;
	kind = art_ref_kind(ref);
	node = art_node_at(tree, ref, layout);

	/* Searching tags that were just written would stall the CPU. */
	if (key[0] <= ctl->highest &&
		(slot = art_bottom_find_for_write(node, kind, key, layout)) != NULL)
	{
		*found = true;
		if (replace)
			*slot = entry;
		return slot;
	}
	if (!art_bottom_has_room(node, kind, key, layout))
		return NULL;
	*found = false;
	ctl->highest = Max(ctl->highest, key[0]);
	art_count_keys(ctl, 1);
	return art_bottom_add(node, kind, key, entry, layout);
}
