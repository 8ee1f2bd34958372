/*-------------------------------------------------------------------------
 *
 * radixtree/delete.h
 *	  Removing keys, and shrinking what they leave.
 *
 * A bottom node always has a key, and a branch two children.  Keeping it so takes no
 * memory.  Shrinking and joining do, so they are steps of their own, which may be left out.
 *
 *-------------------------------------------------------------------------
 */

/* Lock what art_unlink_child changes, beside the child. */
static inline bool
art_lock_for_unlink(ArtChange *change, const ArtLayout *layout)
{
	ArtPlace *place = &change->place;

	if (!art_lock_stop(change, &place->parent, layout))
		return false;
	return place->parent.node == NULL || place->parent.node->count > 2 ||
		   art_lock_stop(change, &place->grandparent, layout);
}

/*
 * Take the child out of its parent, and free it.  A parent that is down to one child is
 * replaced by that:
 *
 *		grandparent -> [ab] -- cd -> [ab cd ef]		=>	grandparent -> [ab cd ef]
 */
static inline void
art_unlink_child(ArtChange *change, const ArtLayout *layout)
{
	ArtPlace *place = &change->place;
	ArtNode *parent = place->parent.node;

	if (parent == NULL)
		art_set_root(change->tree, 0, layout);
	else
		art_remove_run(parent, art_child_run(change, layout));
	art_free_node(change, &place->child, layout);
	if (parent != NULL && parent->count == 1)
	{
		ArtRef only = art_nearest_run(parent, 0, true).child;

		art_link(change, &place->grandparent, only,
				 art_node_at(change->tree, only, layout), layout);
		art_free_node(change, &place->parent, layout);
	}
}

/* Put a bucket with the keys of both in the place of the sibling, whose run this is. */
static inline ArtStep
art_join_sibling(ArtChange *change, ArtRun beside, const ArtLayout *layout)
{
	ArtPlace *place = &change->place;
	ArtNode *parent = place->parent.node;
	ArtRun run = art_child_run(change, layout);
	ArtShape shape;
	ArtNewNode made;
	ArtStep step;

	if (!art_lock_stop(change, &change->sibling, layout) ||
		!art_lock_for_unlink(change, layout))
		return ART_STEP_DISTURBED;
	shape = art_bucket_shape(place->child.node->count +
								 change->sibling.node->count + 1,
							 parent->shift);
	if ((step = art_reserve_one(change, shape.size_class, layout)) !=
		ART_STEP_DONE)
		return step;

	made = art_make_node(change, shape, change->key, layout);
	art_bottom_copy(made.node, change->sibling.node, layout);
	art_bottom_copy(made.node, place->child.node, layout);
	if (parent->count == 2)
	{
		art_link(change, &place->grandparent, made.ref, made.node, layout);
		art_free_node(change, &place->parent, layout);
	}
	else
	{
		art_remove_run(parent, run);
		art_remove_run(parent, beside);
		art_add_run(parent, art_make_run(made.ref | ART_BUCKET,
										 Min(run.first, beside.first),
										 Max(run.last, beside.last)));
	}
	art_free_node(change, &change->sibling, layout);
	art_free_node(change, &place->child, layout);
	return ART_STEP_AGAIN;
}

/* One step of art_tidy. */
static inline ArtStep
art_tidy_place(ArtChange *change, const ArtLayout *layout)
{
	ArtPlace *place = &change->place;
	ArtNode *parent = place->parent.node;
	ArtNode *child = place->child.node;
	ArtKind kind = art_ref_kind(place->child.ref);

	if (!art_lock_stop(change, &place->parent, layout))
		return ART_STEP_DISTURBED;
	if (parent != NULL && art_branch_is_oversized(parent) &&
		!art_wants_fast_node(change->tree, &place->grandparent, ART_TABLE,
							 layout))
		return art_resize_parent(change, parent->count + ART_SHRINK_MARGIN,
								 layout);
	if (!art_reached_bottom(place))
		return ART_STEP_DONE;

	if (!art_lock_stop(change, &place->child, layout))
		return ART_STEP_DISTURBED;
	if (parent != NULL && kind == ART_BUCKET &&
		child->count < art_bucket_limit(parent->shift) / 2)
	{
		ArtRun beside = art_find_sibling(change, art_child_run(change, layout),
										 child, layout);

		if (beside.child != 0)
			return art_join_sibling(change, beside, layout);
	}
	if (!art_bottom_is_oversized(child, kind, child->count) ||
		(kind == ART_FULL_NODE &&
		 art_wants_fast_node(change->tree, &place->parent, kind, layout)))
		return ART_STEP_DONE;
	return art_reshape_child(
		change, art_bottom_shape(child->count + ART_SHRINK_MARGIN, child->shift),
		NULL, layout);
}

/* Shrink or join the nodes where a key was, as far as memory and other writers allow. */
static art_noinline void
art_tidy(ArtChange *change, const ArtLayout *layout)
{
	ArtStep step;

	do
	{
		step = art_tidy_place(change, layout);
		art_unlock_all(change, layout);
	} while (step == ART_STEP_AGAIN && art_locate(change, 0, layout));
}

static pg_always_inline void
art_free_leaf(ArtChange *change, ArtSlot entry, const ArtLayout *layout)
{
	if (art_has_leaves(layout))
		art_free_item(change->tree, change->holes, ART_LEAF_POOL, entry, layout);
}

/* Remove the child's keys from ours to "last".  The child may be left empty. */
static pg_always_inline void
art_strip_child(ArtChange *change, const uint64 *last, const ArtLayout *layout)
{
	ArtNode *child = change->place.child.node;
	ArtKind kind = (ArtKind) child->kind;
	ArtChunkSet chunks;

	if (kind == ART_BUCKET)
	{
		ArtList list = art_list(child);

		for (int i = list.count - 1; i >= 0; i--)
		{
			uint64 key[ART_MAX_KEY_WORDS];

			art_bucket_key(child, list, i, key, layout);
			if (!art_key_is_between(key, change->key, last, layout))
				continue;
			art_free_leaf(change, *art_list_slot(list, i), layout);
			art_bucket_remove(child, art_list_slot(list, i), layout);
		}
		return;
	}

	art_dense_chunks_between(child, change->key, last, &chunks, layout);

	/* A node that is about to be freed need not be taken apart. */
	if (!art_has_leaves(layout))
	{
		ArtChunkSet all = art_dense_chunks(child);

		if (memcmp(&chunks, &all, sizeof(all)) == 0)
		{
			child->count = 0;
			return;
		}
	}
	for (int chunk = art_set_nearest(&chunks, 0, true); chunk >= 0;
		 chunk = art_set_nearest(&chunks, chunk + 1, true))
	{
		ArtSlot *slot = art_dense_find(child, kind, (uint8) chunk);

		art_free_leaf(change, *slot, layout);
		art_dense_remove(child, kind, (uint8) chunk, slot);
	}
}

/*
 * Remove the key.  If "last" is not NULL, the keys above it in the same node go too, as
 * far as that one.  Returns how many went, or -1 if another writer was in the way.  They
 * come off *num_keys before the tidying, in which mapping a segment could raise an error.
 */
static pg_always_inline int
art_try_remove(ArtTree *tree, ArtHoles *holes, int64 *num_keys,
			   const uint64 *key, const uint64 *last, const ArtLayout *layout)
{
	ArtChange change;
	ArtNode *child;
	ArtKind kind;
	ArtSlot *slot;
	int count;

	art_change_init(&change, tree, holes, ART_NO_ERROR, key);
	if (!art_locate(&change, 0, layout))
		return -1;
	if (!art_reached_bottom(&change.place))
		return 0;
	child = change.place.child.node;
	kind = art_ref_kind(change.place.child.ref);
	if (!art_lock_stop(&change, &change.place.child, layout) ||
		((last != NULL || child->count == 1) &&
		 !art_lock_for_unlink(&change, layout)))
	{
		art_unlock_all(&change, layout);
		return -1;
	}

	count = child->count;
	if (last != NULL)
		art_strip_child(&change, last, layout);
	else if ((slot = art_bottom_find_for_write(child, kind, key, layout)) != NULL)
	{
		art_free_leaf(&change, *slot, layout);
		art_bottom_remove(child, kind, key, slot, layout);
	}
	count -= child->count;
	*num_keys -= count;
	if (count > 0 && holes == &tree->ctl->holes)
		tree->ctl->nchanges++;

	if (child->count == 0)
	{
		art_unlink_child(&change, layout);
		art_unlock_all(&change, layout);
		if (!art_locate(&change, 0, layout))
			return count;
	}
	else if (count == 0 || !art_bottom_is_oversized(child, kind, child->count))
	{
		art_unlock_all(&change, layout);
		return count;
	}
	art_tidy(&change, layout);
	return count;
}

/*
 * The short way to remove a key: from a bottom node that then stays as it is.  False if
 * the key is absent or has to go the long way.
 */
static pg_always_inline bool
art_remove_in_place(ArtTree *tree, const uint64 *key, const ArtLayout *layout)
{
	ArtRef ref;
	ArtKind kind;
	ArtNode *node;
	ArtSlot *slot;

	Assert(art_takes_shortcuts(layout) && !art_has_leaves(layout));
	art_begin_write(tree, layout);
	if ((ref = art_find_bottom(tree, key, layout)) == 0)
		return false;
	kind = art_ref_kind(ref);
	node = art_node_at(tree, ref, layout);
	if (art_bottom_is_oversized(node, kind, node->count - 1) ||
		node->count == 1 ||
		(slot = art_bottom_find_for_write(node, kind, key, layout)) == NULL)
		return false;
	art_bottom_remove(node, kind, key, slot, layout);
	art_count_keys(tree->ctl, -1);
	return true;
}
