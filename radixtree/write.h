/*-------------------------------------------------------------------------
 *
 * radixtree/write.h
 *	  Whole inserts and deletes, by the holder of the tree's lock or in a lane.
 *
 *-------------------------------------------------------------------------
 */

enum
{
	/* Compacting stops all lanes, so each may first collect this many bytes of holes. */
	ART_LANE_HOLE_BYTES = 128 * 1024,

	/* See art_few_leaves_are_left. */
	ART_MAX_ERASES_UNCOUNTED = 256,
};

/*
 * If the key is there, return its cell, which is overwritten if "replace".  If not, add
 * it with a copy of "cell", and return NULL.
 */
static pg_always_inline void *
art_insert(ArtTree *tree, const uint64 *key, const void *cell, bool replace,
		   const ArtLayout *layout)
{
	ArtControl *ctl = tree->ctl;
	void *existing;

	art_begin_write(tree, layout);
	if (art_try_insert(tree, &ctl->holes, ART_INSIST, key, cell, replace,
					   &existing, layout) != ART_STEP_DONE)
		elog(ERROR, "radix tree was changed without its lock");
	if (existing != NULL)
		return existing;
	if (art_takes_shortcuts(layout))
		ctl->highest = Max(ctl->highest, key[0]);
	art_count_keys(ctl, 1);
	art_compact_if_due(tree, layout);
	return NULL;
}

/* Returns how many keys went; see art_try_remove. */
static pg_always_inline int
art_remove(ArtTree *tree, const uint64 *key, const uint64 *last,
		   const ArtLayout *layout)
{
	int count;

	art_begin_write(tree, layout);
	count = art_try_remove(tree, &tree->ctl->holes, &tree->ctl->num_keys, key,
						   last, layout);
	if (count < 0)
		elog(ERROR, "radix tree was changed without its lock");
	if (count > 0)
		art_compact_if_due(tree, layout);
	return count;
}

/* Remove the keys from "first" to "last", a bottom node at a time, and return their number. */
static art_noinline uint64
art_remove_range(ArtTree *tree, const uint64 *first, const uint64 *last,
				 const ArtLayout *layout)
{
	uint64 key[ART_MAX_KEY_WORDS];
	uint64 count = 0;

	while (art_find_nearest(tree, first, true, key, layout) != NULL &&
		   !art_key_is_less(last, key, layout))
		count += art_remove(tree, key, last, layout);
	return count;
}

/*
 * Compact the tree for a writer that has left its lane.  Unless it is "urgent", this is
 * put off if it would mean waiting, so that a process that has stopped holds up no other.
 */
static art_noinline void
art_compact_for_lanes(ArtTree *tree, bool urgent, const ArtLayout *layout)
{
	ArtConcurrentControl *ctl = art_concurrent_control(tree);

	if (urgent)
		LWLockAcquire(&ctl->common.lock, LW_EXCLUSIVE);
	else if (!LWLockConditionalAcquire(&ctl->common.lock, LW_EXCLUSIVE))
		return;
	if (ctl->lanes_are_drained || art_drain_lanes(tree, urgent))
	{
		art_begin_write(tree, layout);
		art_compact(tree, layout);
		for (int i = 0; i < ctl->nlanes; i++)
			art_lane(tree, i)->next_cleanup = 0;
	}
	LWLockRelease(&ctl->common.lock);
}

/*
 * The last keys that go free the most blocks of leaves, yet add the fewest holes.  So now
 * and then a lane sees how many are left, the more often the nearer a sweep is.  The
 * others may be changing their counts, so this is an estimate.
 */
static art_noinline bool
art_few_leaves_are_left(ArtTree *tree, ArtLane *lane)
{
	const ArtControl *ctl = tree->ctl;
	int64 until_sweep =
		ctl->num_keys - ctl->keys_after_sweep / ART_SWEEP_LEFT_PART;

	for (int i = 0; i < art_num_lanes(tree); i++)
		until_sweep += art_lane(tree, i)->added_keys;
	lane->erases_to_count = Min(until_sweep / (2 * art_num_lanes(tree)),
								(int64) ART_MAX_ERASES_UNCOUNTED);
	return until_sweep <= 0 &&
		   ctl->pools[ART_LEAF_POOL].bytes > ART_LANE_HOLE_BYTES;
}

static pg_always_inline void
art_leave_lane(ArtTree *tree, ArtLane *lane, bool has_erased,
			   const ArtLayout *layout)
{
	uint64 bytes = lane->holes.node_bytes + lane->holes.leaf_bytes;
	bool is_due = false;

	/* The sizes of the pools are in a busy cache line, so look at them seldom. */
	if (unlikely(bytes > lane->next_cleanup + ART_LANE_HOLE_BYTES))
	{
		lane->next_cleanup = bytes;
		is_due = art_has_many_holes(tree->ctl, &lane->holes) ||
				 art_has_many_free_leaves(tree->ctl, lane->holes.leaf_bytes);
	}
	if (has_erased && art_has_leaves(layout) && --lane->erases_to_count < 0)
		is_due |= art_few_leaves_are_left(tree, lane);
	LWLockRelease(&lane->lock);
	if (is_due)
		art_compact_for_lanes(tree, false, layout);
}

/* A writer waits outside its lane, where it can be cancelled. */
static pg_always_inline ArtWriteResult
art_write(ArtTree *tree, const uint64 *key, const void *cell,
		  const ArtLayout *layout)
{
	const ArtSlot copy = art_cell_as_entry(cell, layout);
	bool has_compacted = false;
	int tries = 0;

	/* The cell may lie in a node of this tree, which compacting would move. */
	if (!art_has_leaves(layout))
		cell = &copy;

	for (;;)
	{
		ArtLane *lane = art_enter_lane(tree);
		void *existing;
		ArtStep step = art_try_insert(tree, &lane->holes, ART_NO_OOM, key, cell,
									  true, &existing, layout);

		if (likely(step == ART_STEP_DONE))
		{
			lane->added_keys += existing == NULL;
			art_leave_lane(tree, lane, false, layout);
			return existing == NULL ? ART_ADDED : ART_REPLACED;
		}
		LWLockRelease(&lane->lock);
		if (step == ART_STEP_DISTURBED)
			tries = art_wait_for_writer(tries);
		else if (has_compacted)
			return ART_FULL;
		else
		{
			art_compact_for_lanes(tree, true, layout);
			has_compacted = true;
		}
	}
}

static pg_always_inline bool
art_erase(ArtTree *tree, const uint64 *key, const ArtLayout *layout)
{
	int tries = 0;

	for (;;)
	{
		ArtLane *lane = art_enter_lane(tree);
		int count = art_try_remove(tree, &lane->holes, &lane->added_keys, key,
								   NULL, layout);

		if (likely(count >= 0))
		{
			art_leave_lane(tree, lane, count > 0, layout);
			return count > 0;
		}
		LWLockRelease(&lane->lock);
		tries = art_wait_for_writer(tries);
	}
}
