/*-------------------------------------------------------------------------
 *
 * radixtree/change.h
 *	  What each step of an insert or a delete does: lock, reserve, build, link.
 *
 * A step leaves a tree that answers rightly.  It takes its locks and its memory before it
 * changes anything, so if either is not to be had, the tree is as it was.  The caller then
 * unlocks, and may walk down again.
 *
 * Only a concurrent tree has locks.  Most writes lock just one bottom node, and no step
 * locks more than four nodes.
 *
 *-------------------------------------------------------------------------
 */

enum
{
	/*
	 * Every search passes the top node, so in a tree with this many keys it
	 * is worth the 2kB of the fastest kind, however few children it has.
	 */
	ART_KEYS_FOR_TOP_TABLE = 128,

	/* About what a bucket costs beyond its entries, with its place in the parent. */
	ART_BUCKET_OVERHEAD = 24,
};

typedef enum ArtStep
{
	ART_STEP_DONE,
	ART_STEP_AGAIN,		/* it has only prepared the way */
	ART_STEP_DISTURBED, /* another writer is in the way */
	ART_STEP_NO_MEMORY,
} ArtStep;

typedef struct ArtChange
{
	ArtTree *tree;
	ArtHoles *holes; /* the tree's own for the holder of its lock, or else a lane's */
	ArtNeed need;
	const uint64 *key;
	ArtPlace place;
	ArtStop sibling; /* of the child, if that joins it */
} ArtChange;

/* A node that has been made, and is not yet linked. */
typedef struct ArtNewNode
{
	ArtRef ref; /* with no tag */
	ArtNode *node;
} ArtNewNode;

static pg_always_inline void
art_change_init(ArtChange *change, ArtTree *tree, ArtHoles *holes, ArtNeed need,
				const uint64 *key)
{
	change->tree = tree;
	change->holes = holes;
	change->need = need;
	change->key = key;
	change->sibling.is_locked = false;
}

/* Each step starts with this; see art_walk. */
static pg_always_inline bool
art_locate(ArtChange *change, ArtRef goal, const ArtLayout *layout)
{
	ArtPlace place; /* a copy that can stay in registers */
	bool arrived;

	if (layout->concurrent && !art_segments_are_mapped(change->tree))
		art_map_segments(change->tree);
	arrived = art_walk(change->tree, change->key, goal, NULL, &place, layout);
	change->place = place;
	return arrived;
}

/* False if the node has changed since the walk passed it. */
static pg_always_inline bool
art_lock_stop(ArtChange *change, ArtStop *stop, const ArtLayout *layout)
{
	if (!layout->concurrent || stop->is_locked)
		return true;
	stop->is_locked = art_try_lock(stop->watch);
	return stop->is_locked && art_segments_are_mapped(change->tree);
}

static pg_always_inline void
art_unlock_stop(ArtStop *stop)
{
	if (stop->is_locked)
		art_unlock(stop->watch);
	stop->is_locked = false;
}

static pg_always_inline void
art_unlock_all(ArtChange *change, const ArtLayout *layout)
{
	if (!layout->concurrent)
		return;
	art_unlock_stop(&change->sibling);
	art_unlock_stop(&change->place.child);
	art_unlock_stop(&change->place.parent);
	art_unlock_stop(&change->place.grandparent);
}

/*
 * See to it that an item can be taken from each of these pools, which may repeat.  The
 * step can go on if this returns ART_STEP_DONE.
 */
static inline ArtStep
art_reserve(ArtChange *change, const int *pools, int npools,
			const ArtLayout *layout)
{
	ArtTree *tree = change->tree;
	ArtStep step = ART_STEP_DONE;

	for (int i = 0; i < npools; i++)
	{
		int count = 1;

		for (int j = 0; j < i; j++)
			count += pools[j] == pools[i];
		if (art_has_holes(tree, change->holes, pools[i], count, layout))
			continue;
		if (layout->concurrent)
		{
			art_unlock_all(change, layout);
			step = ART_STEP_AGAIN;
		}
		if (!art_stock(tree, change->holes, pools[i], change->need, layout))
			return ART_STEP_NO_MEMORY;
	}
	return step;
}

static inline ArtStep
art_reserve_one(ArtChange *change, int pool, const ArtLayout *layout)
{
	const int pools[] = {pool};

	return art_reserve(change, pools, 1, layout);
}

/* An empty node through which "key" goes.  Its memory must have been reserved. */
static inline ArtNewNode
art_make_node(ArtChange *change, ArtShape shape, const uint64 *key,
			  const ArtLayout *layout)
{
	ArtNewNode made;

	made.ref =
		art_take_item(change->tree, change->holes, shape.size_class, layout);
	made.node = art_node_at(change->tree, made.ref, layout);
	art_node_init(made.node, shape, key, layout);
	return made;
}

/* For a node that has been unlinked, and is locked. */
static inline void
art_free_node(ArtChange *change, const ArtStop *stop, const ArtLayout *layout)
{
	Assert(stop->is_locked || !layout->concurrent);
	art_free_item(change->tree, change->holes, stop->node->size_class,
				  art_untag(stop->ref), layout);
	art_forget_node(change->tree);
}

/* What "parent", or the root for NULL, holds for a child, whose tag need not be right. */
static inline ArtRef
art_tag_child(const ArtNode *parent, ArtRef ref, const ArtNode *child,
			  const ArtLayout *layout)
{
	int shift =
		parent != NULL ? parent->shift - ART_SPAN : art_top_shift(layout);

	if (child->kind == ART_BUCKET)
		return art_untag(ref) | ART_BUCKET;
	Assert(child->shift <= shift);
	return art_untag(ref) | child->kind |
		   (child->shift != shift ? ART_SKIPS : 0);
}

static inline void
art_set_root(ArtTree *tree, ArtRef ref, const ArtLayout *layout)
{
	tree->ctl->root = ref;
	if (layout->concurrent)
		art_concurrent_control(tree)->root = ref;
}

/* Give a locked stop another child on the key's way, in place of the one that it has. */
static inline void
art_link(ArtChange *change, const ArtStop *stop, ArtRef ref,
		 const ArtNode *child, const ArtLayout *layout)
{
	ArtNode *parent = stop->node;

	Assert(stop->is_locked || !layout->concurrent);
	ref = art_tag_child(parent, ref, child, layout);
	if (parent == NULL)
		art_set_root(change->tree, ref, layout);
	else
		art_replace_child(parent, art_chunk(change->key, parent->shift, layout),
						  ref);
}

/* The child's run in the parent, which must be a node. */
static inline ArtRun
art_child_run(const ArtChange *change, const ArtLayout *layout)
{
	ArtNode *parent = change->place.parent.node;
	ArtRun run = art_nearest_run(
		parent, art_chunk(change->key, parent->shift, layout), true);

	Assert(run.child == change->place.child.ref);
	return run;
}

/* Should the node below this stop be of the fastest kind, whatever it holds? */
static inline bool
art_wants_fast_node(const ArtTree *tree, const ArtStop *above, ArtKind kind,
					const ArtLayout *layout)
{
	return above->node == NULL &&
		   (tree->ctl->favors_full ||
			(art_is_branch(kind) &&
			 (layout->concurrent ||
			  tree->ctl->num_keys >= ART_KEYS_FOR_TOP_TABLE)));
}

/* The shape of a branch with room for so many children, below this stop. */
static inline ArtShape
art_choose_branch(const ArtTree *tree, const ArtStop *above, int count,
				  int shift, const ArtLayout *layout)
{
	if (art_wants_fast_node(tree, above, ART_TABLE, layout))
		return art_full_shape(ART_TABLE, shift);
	return art_branch_shape(count, shift);
}

/* Replace the parent, which is locked, by a copy with room for so many children. */
static art_noinline ArtStep
art_resize_parent(ArtChange *change, int count, const ArtLayout *layout)
{
	ArtPlace *place = &change->place;
	ArtShape shape = art_choose_branch(change->tree, &place->grandparent, count,
									   place->parent.node->shift, layout);
	ArtNewNode made;
	ArtStep step;

	if (!art_lock_stop(change, &place->grandparent, layout))
		return ART_STEP_DISTURBED;
	if ((step = art_reserve_one(change, shape.size_class, layout)) !=
		ART_STEP_DONE)
		return step;
	made = art_make_node(change, shape, change->key, layout);
	art_branch_copy(made.node, place->parent.node);
	art_link(change, &place->grandparent, made.ref, made.node, layout);
	art_free_node(change, &place->parent, layout);
	return ART_STEP_AGAIN;
}

/*
 * Replace the child, a bottom node, by a copy of another shape.  Both it and the parent
 * are locked.  If "entry" is not NULL, the copy gets the key as well.
 */
static art_noinline ArtStep
art_reshape_child(ArtChange *change, ArtShape shape, const ArtSlot *entry,
				  const ArtLayout *layout)
{
	ArtPlace *place = &change->place;
	uint64 path[ART_MAX_KEY_WORDS];
	ArtNewNode made;
	ArtStep step;

	if ((step = art_reserve_one(change, shape.size_class, layout)) !=
		ART_STEP_DONE)
		return step;
	art_get_path(place->child.node, path, layout);
	made = art_make_node(change, shape, path, layout);
	art_bottom_copy(made.node, place->child.node, layout);
	if (entry != NULL)
		art_bottom_add(made.node, shape.kind, change->key, *entry, layout);
	art_link(change, &place->parent, made.ref, made.node, layout);
	art_free_node(change, &place->child, layout);
	return ART_STEP_DONE;
}

/* The most keys that are joined in a bucket.  With no room to spare, it could soon split. */
static inline int
art_joined_limit(int shift)
{
	return art_bucket_limit(shift) * 5 / 6;
}

/*
 * Would a bucket and so many more keys, which differ at "shift" and below, be smaller as
 * one bucket in this parent?  Each key would repeat bytes that a path holds only once.
 */
static inline bool
art_joining_pays(const ArtNode *parent, const ArtNode *bucket, int count,
				 int shift)
{
	int total = bucket->count + count;
	int longer_rests = (bucket->count - 1) * (parent->shift - bucket->shift) +
					   (count - 1) * (parent->shift - shift);

	return total <= art_joined_limit(parent->shift) &&
		   longer_rests / ART_SPAN <= ART_BUCKET_OVERHEAD;
}

/*
 * A bucket beside "run" in the locked parent that it pays to join with the child, or no run.
 * change->sibling is then that bucket.  As it is not locked yet, it may be changing.
 *
 * If "child" is NULL, the run is a gap.  We then expect that to get as many keys as the
 * sibling has for each of its chunks.
 */
static inline ArtRun
art_find_sibling(ArtChange *change, ArtRun run, const ArtNode *child,
				 const ArtLayout *layout)
{
	ArtNode *parent = change->place.parent.node;
	ArtStop *sibling = &change->sibling;

	for (int upward = 0; upward <= 1; upward++)
	{
		ArtRun beside = art_next_run(parent, run, upward);

		if (art_ref_kind(beside.child) != ART_BUCKET)
			continue;
		sibling->ref = beside.child;
		sibling->node = art_node_at(change->tree, beside.child, layout);
		if (layout->concurrent)
		{
			sibling->watch = art_watch(art_node_guard(sibling->node, layout));
			pg_read_barrier();
		}
		if (child != NULL ?
				art_joining_pays(parent, sibling->node, child->count,
								 child->shift) :
				art_joining_pays(
					parent, sibling->node,
					Max(sibling->node->count / (beside.last - beside.first + 1),
						1),
					sibling->node->shift))
			return beside;
	}
	return art_make_run(0, 0, 0);
}
