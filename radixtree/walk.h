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
} ArtPlace;

/* Can we trust all that we have read from this stop?  Writers pass NULL for "epoch". */
static pg_always_inline bool
art_can_trust(const ArtWatch *epoch, const ArtStop *stop,
			  const ArtLayout *layout)
{
	return !layout->concurrent || (art_is_unchanged(stop->watch) &&
								   (epoch == NULL || art_is_unchanged(*epoch)));
}

/* Before we see the child's version, it may have been freed and used again. */
static pg_always_inline bool
art_watch_child(ArtStop *child, const ArtStop *parent, const ArtLayout *layout)
{
	if (!layout->concurrent)
		return true;
	child->watch = art_watch(art_node_guard(child->node, layout));
	return art_is_unchanged(parent->watch);
}

/* Go on from "ref", which was loaded from place->parent, and would lead to a node at "shift". */
static pg_always_inline bool
art_walk_on(ArtTree *tree, const uint64 *key, ArtRef ref, int shift, ArtRef goal,
			const ArtWatch *epoch, ArtPlace *place, const ArtLayout *layout)
{
	ArtStop *child = &place->child;

	place->grandparent = *child = place->parent;
	place->strays = false;
	for (;; shift -= ART_SPAN)
	{
		if (!art_can_trust(epoch, &place->parent, layout))
			return false;
		child->ref = ref;
		child->node = NULL;
		if (ref == 0)
			return true;
		child->node = art_node_at(tree, ref, layout);
		if (art_ref_kind(ref) == ART_BUCKET)
			art_prefetch_bucket(child->node, layout);
		else if (art_ref_kind(ref) == ART_INDEXED)
			art_prefetch_indexed(child->node, (uint8) key[0]);
		if (!art_watch_child(child, &place->parent, layout))
			return false;

		if (ref & ART_SKIPS)
		{
			shift = child->node->shift;
			if (!art_can_trust(epoch, child, layout))
				return false;
			if (!art_path_covers(child->node, shift, key, layout))
			{
				place->strays = true;
				return art_can_trust(epoch, child, layout);
			}
		}
		if (!art_is_branch(ref) || (goal != 0 && art_untag(ref) == goal))
			return true;

		if (art_ref_kind(ref) == ART_TABLE)
			ref = ((ArtFullNode *) child->node)
					  ->slots[art_chunk(key, shift, layout)];
		else
		{
			ArtList list = art_list(child->node);

			if (!art_can_trust(epoch, child, layout))
				return false;
			ref = art_runs_fetch(list, art_chunk(key, shift, layout));
		}
		place->grandparent = place->parent;
		place->parent = *child;
	}
}

/*
 * Follow the key to a bottom node, or to where it leaves the tree, or to the node "goal"
 * if that is not 0.  False if a writer got in the way.
 */
static pg_always_inline bool
art_walk(ArtTree *tree, const uint64 *key, ArtRef goal, const ArtWatch *epoch,
		 ArtPlace *place, const ArtLayout *layout)
{
	ArtStop root = {0, NULL, {NULL, 0}, false};
	const ArtRef *ref = &tree->ctl->root;

	if (layout->concurrent)
	{
		root.watch = art_watch(&art_concurrent_control(tree)->root_guard);
		ref = &art_concurrent_control(tree)->root;
		pg_read_barrier();
	}
	place->parent = root;
	return art_walk_on(tree, key, *ref, art_top_shift(layout), goal, epoch,
					   place, layout);
}

/* Has the walk ended in the bottom node that has the key, if any has? */
static pg_always_inline bool
art_reached_bottom(const ArtPlace *place)
{
	return place->child.node != NULL && !place->strays;
}
