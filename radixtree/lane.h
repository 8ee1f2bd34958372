/*-------------------------------------------------------------------------
 *
 * radixtree/lane.h
 *	  The tree's lock, and how the writers of an RT_CONCURRENT tree get by without it.
 *
 * A cache line that all writers changed would cost them more than their work.  So each
 * call of write or erase takes a "lane", which has a lock, free memory and a count of keys
 * of its own.  A process keeps to its lane for as long as it finds that free.
 *
 * Whoever takes the tree's lock closes the lanes, and drains them: it waits for those who
 * are in one.  They stay closed, so that an error has nothing to undo, until the next
 * writer gets the tree's lock and opens them.
 *
 * The locks are LWLocks, so an error frees them, and a cancel waits for their release.
 *
 *-------------------------------------------------------------------------
 */

enum
{
	ART_MAX_LANES = 32,
	ART_LANE_SIZE = 2 * PG_CACHE_LINE_SIZE,

	/* A writer that has its CPU leaves its lane long before so many tries. */
	ART_TRIES_TO_DRAIN = 1000,
};

typedef struct ArtLane
{
	LWLock lock;
	int64 added_keys; /* less those removed, since the lanes were drained */
	uint64 next_cleanup; /* the bytes of holes before which it is not tried again */
	int64 erases_to_count; /* before it next adds up the keys of all lanes */
	ArtHoles holes;
} ArtLane;

StaticAssertDecl(sizeof(ArtLane) <= ART_LANE_SIZE, "lanes would overlap");

static inline ArtLane *
art_lane(const ArtTree *tree, int number)
{
	Assert(number >= 0 && number < ART_MAX_LANES);
	return (ArtLane *) ((char *) tree->lanes + number * ART_LANE_SIZE);
}

static inline Size
art_lanes_size(const ArtTree *tree)
{
	return art_space_round(&tree->space, ART_MAX_LANES * ART_LANE_SIZE);
}

/* Those that have ever been in use, in a tree of any sort. */
static inline int
art_num_lanes(const ArtTree *tree)
{
	return tree->layout->concurrent ? art_concurrent_control(tree)->nlanes : 0;
}

static inline void
art_attach_lanes(ArtTree *tree)
{
	tree->lanes = (ArtLane *) art_space_address(
		&tree->space, art_concurrent_control(tree)->lanes);
}

/* For a concurrent tree whose control has just been created. */
static inline void
art_create_lanes(ArtTree *tree, int tranche_id)
{
	ArtConcurrentControl *ctl = art_concurrent_control(tree);

	LWLockInitialize(&ctl->memory_lock, tranche_id);
	art_init_version(&ctl->root_guard, 0);
	art_init_version(&ctl->epoch, 0);
	ctl->nlanes = 1;
	ctl->lanes_are_drained = true;
	ctl->lanes = art_space_alloc(&tree->space, art_lanes_size(tree));
	art_attach_lanes(tree);
	memset(tree->lanes, 0, ART_MAX_LANES * ART_LANE_SIZE);
	for (int i = 0; i < ART_MAX_LANES; i++)
		LWLockInitialize(&art_lane(tree, i)->lock, tranche_id);
}

static inline void
art_destroy_lanes(ArtTree *tree)
{
	art_space_free(&tree->space, art_concurrent_control(tree)->lanes,
				   art_lanes_size(tree));
}

static inline bool
art_wait_for_lane(ArtLane *lane, bool patient)
{
	if (patient)
	{
		LWLockAcquire(&lane->lock, LW_EXCLUSIVE);
		return true;
	}
	for (int i = 0; i < ART_TRIES_TO_DRAIN; i++)
	{
		if (LWLockConditionalAcquire(&lane->lock, LW_EXCLUSIVE))
			return true;
		art_spin_delay();
	}
	return false;
}

/*
 * The caller holds the tree's lock, in either mode.  Unless "patient", this gives up on a
 * writer that seems to have lost its CPU, and returns false.
 */
static art_noinline bool
art_drain_lanes(ArtTree *tree, bool patient)
{
	ArtConcurrentControl *ctl = art_concurrent_control(tree);
	ArtLane *first = art_lane(tree, 0);
	int number = 0;

	/* The first lane's lock is kept, so that one process at a time adds up the keys. */
	ctl->lanes_are_open = false;
	if (!art_wait_for_lane(first, patient))
		return false;
	for (; !ctl->lanes_are_drained && number < ctl->nlanes; number++)
	{
		ArtLane *lane = art_lane(tree, number);

		if (lane != first && !art_wait_for_lane(lane, patient))
			break;
		ctl->common.num_keys += lane->added_keys;
		lane->added_keys = 0;
		if (lane != first)
			LWLockRelease(&lane->lock);
	}
	pg_write_barrier();
	if (number == ctl->nlanes)
		ctl->lanes_are_drained = true;
	LWLockRelease(&first->lock);
	return ctl->lanes_are_drained;
}

static pg_always_inline void
art_lock_tree(ArtTree *tree, LWLockMode mode, const ArtLayout *layout)
{
	Assert(tree->ctl->magic == ART_TREE_MAGIC);
	LWLockAcquire(&tree->ctl->lock, mode);
	if (!layout->concurrent)
		return;
	if (!art_concurrent_control(tree)->lanes_are_drained)
		art_drain_lanes(tree, true);
	pg_read_barrier();
}

/* Any lane that is free, locked; or NULL. */
static inline ArtLane *
art_find_lane(ArtTree *tree)
{
	int nlanes = art_concurrent_control(tree)->nlanes;

	for (int i = 0; i < nlanes; i++)
	{
		tree->lane = (tree->lane + 1) % nlanes;
		if (LWLockConditionalAcquire(&art_lane(tree, tree->lane)->lock,
									 LW_EXCLUSIVE))
			return art_lane(tree, tree->lane);
	}
	return NULL;
}

/* The long way into a lane.  "lane" is this process's own if that is locked, or NULL. */
static art_noinline ArtLane *
art_open_lane(ArtTree *tree, ArtLane *lane)
{
	ArtConcurrentControl *ctl = art_concurrent_control(tree);

	if (lane == NULL)
		lane = art_find_lane(tree);
	if (lane != NULL && ctl->lanes_are_open)
		return lane;
	if (lane != NULL)
		LWLockRelease(&lane->lock);

	if (LWLockHeldByMe(&ctl->common.lock))
		elog(ERROR, "cannot write or erase while holding the radix tree's lock");
	LWLockAcquire(&ctl->common.lock, LW_EXCLUSIVE);
	if (!ctl->lanes_are_open)
	{
		/* Lanes count neither, so tell all who remember a node that it may move. */
		ctl->common.version++;
		ctl->common.nchanges++;
		ctl->lanes_are_drained = false;
		pg_write_barrier();
		ctl->lanes_are_open = true;
	}
	lane = art_find_lane(tree);
	if (lane == NULL)
	{
		if (ctl->nlanes < ART_MAX_LANES)
			tree->lane = ctl->nlanes++;
		lane = art_lane(tree, tree->lane);
		LWLockAcquire(&lane->lock, LW_EXCLUSIVE);
	}
	LWLockRelease(&ctl->common.lock);
	return lane;
}

/* The caller leaves by releasing the lane's lock. */
static pg_always_inline ArtLane *
art_enter_lane(ArtTree *tree)
{
	ArtLane *lane = art_lane(tree, tree->lane);

	Assert(tree->ctl->magic == ART_TREE_MAGIC);
	if (unlikely(!LWLockConditionalAcquire(&lane->lock, LW_EXCLUSIVE)))
		lane = art_open_lane(tree, NULL);
	else if (unlikely(!art_concurrent_control(tree)->lanes_are_open))
		lane = art_open_lane(tree, lane);
	pg_read_barrier();
	return lane;
}

/* Forget all that the writes of others have made wrong. */
static art_noinline void
art_catch_up(ArtTree *tree)
{
	tree->seen_version = tree->ctl->version;
	art_forget_node(tree);
	art_space_refresh(&tree->space);

	/* A caller who knows that all writers are done need not have taken the lock. */
	if (tree->layout->concurrent &&
		!art_concurrent_control(tree)->lanes_are_drained)
	{
		art_lock_tree(tree, LW_SHARED, tree->layout);
		LWLockRelease(&tree->ctl->lock);
	}
}

/* Every operation that needs the tree's lock starts with one of these two. */
static pg_always_inline void
art_begin_read(ArtTree *tree, const ArtLayout *layout)
{
	Assert(tree->ctl->magic == ART_TREE_MAGIC);
	if (layout->shared && unlikely(tree->seen_version != tree->ctl->version))
		art_catch_up(tree);
}

static pg_always_inline void
art_begin_write(ArtTree *tree, const ArtLayout *layout)
{
	art_begin_read(tree, layout);
	if (layout->shared)
		tree->seen_version = ++tree->ctl->version;
}
