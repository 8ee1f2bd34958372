/*-------------------------------------------------------------------------
 *
 * radixtree/walk.h
 *	  The way down for writers, and for readers that take no lock.
 *
 * In a concurrent tree, what was loaded may be any mixture of old and new until its guard
 * has been checked (guard.h).  It must not be used to find a node, nor anything within
 * one.  In other trees nothing is left of the checks.
 *
 *-------------------------------------------------------------------------
 */

/* A node on the way to a key. */
typedef struct ArtStop
{
	ArtRef ref;
	ArtNode *node;
	ArtWatch watch;
	bool is_locked;
} ArtStop;

/* Where a walk has ended.  Above the top node is a stop with no node, for the root. */
typedef struct ArtPlace
{
	ArtStop grandparent; /* only if the parent has a node */
	ArtStop parent;
	ArtStop child; /* has no node if the parent has none for the key */
	bool strays;   /* the key is not on the path that the child skips */
	ArtWatch epoch; /* for readers; its guard is NULL for writers */
} ArtPlace;

/* Can we trust all that we have read from this stop? */
static pg_always_inline bool
art_can_trust(const ArtPlace *place, const ArtStop *stop, const ArtLayout *layout)
{
	return !layout->concurrent ||
		   (art_is_unchanged(stop->watch) &&
			(place->epoch.guard == NULL || art_is_unchanged(place->epoch)));
}

/*
 * Follow the key to a bottom node, or to where it leaves the tree, or to the node "goal"
 * if that is not 0.  False if a writer got in the way.  The caller sets place->epoch.
 */
static pg_always_inline bool
art_walk(ArtTree *tree, const uint64 *key, ArtRef goal, ArtPlace *place,
		 const ArtLayout *layout)
{
	ArtStop root = {0, NULL, {NULL, 0}, false};
	ArtStop *child = &place->child;
	ArtRef ref;

	if (layout->concurrent)
	{
		root.watch = art_watch(&art_concurrent_control(tree)->root_guard);
		pg_read_barrier();
		ref = art_concurrent_control(tree)->root;
	}
	else
		ref = tree->ctl->root;
	place->grandparent = place->parent = *child = root;
	place->strays = false;

	for (int shift = art_top_shift(layout);; shift -= ART_SPAN)
	{
		if (!art_can_trust(place, &place->parent, layout))
			return false;
		child->ref = ref;
		child->node = NULL;
		if (ref == 0)
			return true;
		child->node = art_node_at(tree, ref, layout);
		if (art_ref_kind(ref) == ART_BUCKET)
			art_prefetch_bucket(child->node, layout);

		/* Before we see the child's version, it may have been freed and used again. */
		if (layout->concurrent)
		{
			child->watch = art_watch(art_node_guard(child->node, layout));
			if (!art_is_unchanged(place->parent.watch))
				return false;
		}

		if (ref & ART_SKIPS)
		{
			shift = child->node->shift;
			if (!art_can_trust(place, child, layout))
				return false;
			if (!art_path_covers(child->node, shift, key, layout))
			{
				place->strays = true;
				return art_can_trust(place, child, layout);
			}
		}
		if (!art_is_branch(ref) || (goal != 0 && art_untag(ref) == goal))
			return true;

		if (art_ref_kind(ref) == ART_TABLE)
			ref = ((ArtFullNode *) child->node)->slots[art_chunk(key, shift, layout)];
		else
		{
			ArtList list = art_list(child->node);

			if (!art_can_trust(place, child, layout))
				return false;
			ref = art_runs_fetch(list, art_chunk(key, shift, layout));
		}
		place->grandparent = place->parent;
		place->parent = *child;
	}
}

/* Has the walk ended in the bottom node that has the key, if any has? */
static pg_always_inline bool
art_reached_bottom(const ArtPlace *place)
{
	return place->child.node != NULL && !place->strays;
}

typedef enum ArtReading
{
	ART_READ_ABSENT,
	ART_READ_FOUND,
	ART_READ_DISTURBED,
} ArtReading;

/* One try at reading with no lock.  Unless it finds the key, it can leave rubbish in "cell". */
static pg_always_inline ArtReading
art_try_read(ArtTree *tree, const uint64 *key, void *cell, const ArtLayout *layout)
{
	ArtPlace place;
	const ArtStop *bottom = &place.child;
	const ArtSlot *slot;
	ArtSlot entry;

	place.epoch = art_watch(&art_concurrent_control(tree)->epoch);
	pg_read_barrier();
	if (!art_walk(tree, key, 0, &place, layout))
		return ART_READ_DISTURBED;
	if (!art_reached_bottom(&place))
		return ART_READ_ABSENT;

	if (art_ref_kind(bottom->ref) == ART_FULL_NODE)
		slot = art_dense_find(bottom->node, ART_FULL_NODE, (uint8) key[0]);
	else if (art_ref_kind(bottom->ref) == ART_BUCKET)
	{
		ArtList list = art_list(bottom->node);

		if (!art_can_trust(&place, bottom, layout))
			return ART_READ_DISTURBED;
		slot = art_bucket_find(bottom->node, list, key, layout);
	}
	else
	{
		slot = art_dense_find(bottom->node, ART_INDEXED, (uint8) key[0]);
		if (!art_can_trust(&place, bottom, layout))
			return ART_READ_DISTURBED;
	}
	if (slot == NULL)
		return art_can_trust(&place, bottom, layout) ? ART_READ_ABSENT :
													   ART_READ_DISTURBED;

	entry = *slot;
	if (art_has_leaves(layout) && !art_can_trust(&place, bottom, layout))
		return ART_READ_DISTURBED;
	memcpy(cell, art_slot_cell(tree, &entry, layout), layout->cell_size);
	return art_can_trust(&place, bottom, layout) ? ART_READ_FOUND :
												   ART_READ_DISTURBED;
}
