/*-------------------------------------------------------------------------
 *
 * radixtree/alloc.h
 *	  Taking and freeing nodes and leaves.
 *
 * A writer takes them only from its own lists of holes, which cannot fail.  It stocks
 * those from the pools beforehand.  Freeing adds a hole, and moves nothing.
 *
 *-------------------------------------------------------------------------
 */

/* No node has this as its second word, as its count would be too high. */
#define ART_HOLE_MARK UINT64CONST(0xF4EE1EAFF4EE1EAF)

enum
{
	/* A lane takes up to this many items at once, to need the memory lock less often. */
	ART_LANE_BATCH = 8,
};

/* What a free node or leaf holds.  A node's guard lies before this, and goes on counting. */
typedef struct ArtHole
{
	ArtRef next;
	uint64 mark;
} ArtHole;

/* From the start of an item to where its ref points. */
static inline uint32
art_item_offset(int pool, const ArtLayout *layout)
{
	return pool == ART_LEAF_POOL ? 0 : art_preamble_size(layout);
}

static inline uint32
art_item_size(int pool, const ArtLayout *layout)
{
	if (pool == ART_LEAF_POOL)
		return art_leaf_size(layout);
	return art_preamble_size(layout) + art_class_sizes[pool];
}

static pg_always_inline ArtHole *
art_hole_at(ArtTree *tree, ArtRef ref, const ArtLayout *layout)
{
	return (ArtHole *) art_address(&tree->space, ref, layout->shared);
}

/* For an item to which the tree no longer points.  "ref" has no tag. */
static pg_always_inline void
art_free_item(ArtTree *tree, ArtHoles *holes, int pool, ArtRef ref,
			  const ArtLayout *layout)
{
	ArtHole *hole = art_hole_at(tree, ref, layout);

	hole->next = holes->first[pool];
	hole->mark = ART_HOLE_MARK;
	holes->first[pool] = ref;
	if (pool == ART_LEAF_POOL)
		holes->leaf_bytes += art_leaf_size(layout);
	else
		holes->node_bytes += art_item_size(pool, layout);
}

/* There must be such a hole. */
static pg_always_inline ArtRef
art_take_item(ArtTree *tree, ArtHoles *holes, int pool, const ArtLayout *layout)
{
	ArtRef ref = holes->first[pool];
	ArtHole *hole = art_hole_at(tree, ref, layout);

	Assert(hole->mark == ART_HOLE_MARK);
	holes->first[pool] = hole->next;
	hole->mark = 0;
	if (pool == ART_LEAF_POOL)
		holes->leaf_bytes -= Min(holes->leaf_bytes, art_leaf_size(layout));
	else
		holes->node_bytes -= art_item_size(pool, layout);
	return ref;
}

static inline bool
art_has_holes(ArtTree *tree, const ArtHoles *holes, int pool, int count,
			  const ArtLayout *layout)
{
	ArtRef ref = holes->first[pool];

	for (; ref != 0 && count > 1; count--)
		ref = art_hole_at(tree, ref, layout)->next;
	return ref != 0;
}

/* Add a hole from the top of a pool.  False if there is no memory. */
static inline bool
art_push_hole(ArtTree *tree, ArtHoles *holes, int pool, ArtNeed need,
			  const ArtLayout *layout)
{
	ArtControl *ctl = tree->ctl;
	ArtRef ref = art_pool_push(&tree->space, &ctl->supply, &ctl->pools[pool],
							   art_item_size(pool, layout), need);

	if (ref == 0)
		return false;
	ref += art_item_offset(pool, layout);
	if (layout->concurrent && pool != ART_LEAF_POOL)
		art_init_version(art_node_guard(art_node_at(tree, ref, layout), layout),
						 0);
	art_free_item(tree, holes, pool, ref, layout);
	return true;
}

/* Add at least one hole to a writer's list.  False if there is no memory. */
static art_noinline bool
art_stock(ArtTree *tree, ArtHoles *holes, int pool, ArtNeed need,
		  const ArtLayout *layout)
{
	ArtControl *ctl = tree->ctl;
	int count = 0;

	if (holes == &ctl->holes)
		return art_push_hole(tree, holes, pool, need, layout);

	LWLockAcquire(&art_concurrent_control(tree)->memory_lock, LW_EXCLUSIVE);
	for (; count < ART_LANE_BATCH; count++)
	{
		if (ctl->holes.first[pool] != 0)
			art_free_item(tree, holes, pool,
						  art_take_item(tree, &ctl->holes, pool, layout),
						  layout);
		else if ((count > 0 &&
				  !art_pool_has_room(&tree->space, &ctl->pools[pool],
									 art_item_size(pool, layout))) ||
				 !art_push_hole(tree, holes, pool, need, layout))
			break;
	}
	LWLockRelease(&art_concurrent_control(tree)->memory_lock);
	return count > 0;
}
