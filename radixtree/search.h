/*-------------------------------------------------------------------------
 *
 * radixtree/search.h
 *	  Finding one key, many at once, or the nearest, in a tree that nobody is changing.
 *
 *-------------------------------------------------------------------------
 */

enum
{
	/* Enough searches in step to keep the CPU's miss queue busy. */
	ART_BATCH_SIZE = 32,
};

/* The bottom node that would have the key, or 0. */
static pg_always_inline ArtRef
art_descend(ArtTree *tree, const uint64 *key, const ArtLayout *layout)
{
	const int skipping_table = (int) ART_TABLE | ART_SKIPS;
	ArtRef ref = tree->ctl->root;
	int shift = art_top_shift(layout);

	/* Most trees start like this. */
	if (art_ref_is(ref, skipping_table))
	{
		ArtNode *top = art_tagged_node(tree, ref, skipping_table, layout);

		shift = top->shift;
		if (!art_path_covers(top, shift, key, layout))
			return 0;
		ref = art_branch_fetch(top, ART_TABLE, art_chunk(key, shift, layout));
		shift -= ART_SPAN;
	}

	for (; (ref & (ART_BRANCH_BIT | ART_SKIPS)) != 0; shift -= ART_SPAN)
	{
		ArtNode *node;

		if (art_ref_is(ref, ART_TABLE))
		{
			ref = art_branch_fetch(art_tagged_node(tree, ref, ART_TABLE, layout),
								   ART_TABLE, art_chunk(key, shift, layout));
			continue;
		}
		node = art_node_at(tree, ref, layout);
		if (ref & ART_SKIPS)
		{
			shift = node->shift;
			if (!art_path_covers(node, shift, key, layout))
				return 0;
			if (!art_is_branch(ref))
				break;
		}
		ref = art_branch_fetch(node, art_ref_kind(ref),
							   art_chunk(key, shift, layout));
	}
	return ref;
}

/* Widen the range of the recent node, a bucket that "key" leads to, to its whole run. */
static art_noinline void
art_remember_run(ArtTree *tree, uint64 key, const ArtLayout *layout)
{
	ArtNode *parent = NULL;
	ArtRun run;

	for (ArtRef ref = tree->ctl->root; art_is_branch(ref);
		 ref = art_branch_fetch(parent, art_ref_kind(ref),
								(uint8) (key >> parent->shift)))
		parent = art_node_at(tree, ref, layout);
	if (parent == NULL)
	{
		tree->recent_first = 0;
		tree->recent_count = PG_UINT64_MAX;
		return;
	}
	run = art_nearest_run(parent, (uint8) (key >> parent->shift), true);
	Assert(run.child == tree->recent_node);
	tree->recent_first = parent->path | (uint64) run.first << parent->shift;
	tree->recent_count = (uint64) (run.last - run.first + 1) << parent->shift;
}

/* The same as art_descend, by way of the recent node. */
static pg_always_inline ArtRef
art_find_bottom(ArtTree *tree, const uint64 *key, const ArtLayout *layout)
{
	bool is_repeated;
	ArtRef ref;

	if (layout->key_words == 1 &&
		key[0] - tree->recent_first < tree->recent_count)
		return tree->recent_node;
	ref = art_descend(tree, key, layout);
	if (ref == 0)
		return 0;
	if (art_ref_kind(ref) == ART_BUCKET)
		art_prefetch_bucket(art_node_at(tree, ref, layout), layout);
	else if (art_ref_kind(ref) == ART_INDEXED)
		art_prefetch_indexed(art_node_at(tree, ref, layout), (uint8) key[0]);
	if (layout->key_words > 1)
		return ref;

	/* Finding a bucket's run takes time, so wait until keys seem to be staying there. */
	is_repeated = art_ref_kind(ref) == ART_BUCKET && ref == tree->recent_node;
	tree->recent_first = key[0] & -(uint64) ART_FANOUT;
	tree->recent_count = ART_FANOUT;
	tree->recent_node = ref;
	if (unlikely(is_repeated))
		art_remember_run(tree, key[0], layout);
	return ref;
}

static pg_always_inline void *
art_bottom_cell(ArtTree *tree, ArtRef ref, const uint64 *key,
				const ArtLayout *layout)
{
	ArtSlot *slot = art_bottom_find(art_node_at(tree, ref, layout),
									art_ref_kind(ref), key, layout);

	return slot != NULL ? art_slot_cell(tree, slot, layout) : NULL;
}

/* The key's cell, or NULL. */
static pg_always_inline void *
art_lookup(ArtTree *tree, const uint64 *key, const ArtLayout *layout)
{
	ArtRef ref;

	art_begin_read(tree, layout);
	ref = art_find_bottom(tree, key, layout);
	return ref != 0 ? art_bottom_cell(tree, ref, key, layout) : NULL;
}

/* Start loading what a search for "key" will read first in a child at "shift". */
static pg_always_inline void
art_prefetch_child(ArtTree *tree, ArtRef ref, const uint64 *key, int shift,
				   const ArtLayout *layout)
{
	ArtNode *node = art_node_at(tree, ref, layout);

	if (art_ref_is(ref, ART_FULL_NODE) || art_ref_is(ref, ART_TABLE))
		art_prefetch(
			&((ArtFullNode *) node)->slots[art_chunk(key, shift, layout)]);
	else if (art_ref_is(ref, ART_INDEXED))
		art_prefetch(&((ArtIndexedNode *) node)->index[(uint8) key[0]]);
	else
	{
		art_prefetch(node);
		art_prefetch((char *) (node + 1) + ART_BUCKET_KEYS - 1);
	}
}

/*
 * Look up at most ART_BATCH_SIZE keys, which follow each other in "keys".  They go down a
 * level at a time, all together, so that their cache misses overlap.
 */
static pg_always_inline void
art_lookup_batch(ArtTree *tree, const uint64 *keys, int n, void **cells,
				 const ArtLayout *layout)
{
	struct
	{
		ArtRef ref;
		int shift;
		int number;
	} searches[ART_BATCH_SIZE];

	Assert(n <= ART_BATCH_SIZE);
	art_begin_read(tree, layout);
	for (int i = 0; i < n; i++)
	{
		searches[i].ref = tree->ctl->root;
		searches[i].shift = art_top_shift(layout);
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
			const uint64 *key = &keys[number * layout->key_words];
			ArtNode *node = art_node_at(tree, ref, layout);

			if (ref & ART_SKIPS)
			{
				shift = node->shift;
				if (!art_path_covers(node, shift, key, layout))
					continue;
			}
			if (!art_is_branch(ref))
			{
				cells[number] = art_bottom_cell(tree, ref, key, layout);
				continue;
			}
			ref = art_branch_fetch(node, art_ref_kind(ref),
								   art_chunk(key, shift, layout));
			if (ref == 0)
				continue;
			art_prefetch_child(tree, ref, key, shift - ART_SPAN, layout);
			searches[unfinished].ref = ref;
			searches[unfinished].shift = shift - ART_SPAN;
			searches[unfinished++].number = number;
		}
		n = unfinished;
	}
}

/* A bottom node, and where it hangs. */
typedef struct ArtBottom
{
	ArtNode *parent; /* NULL for the root */
	ArtRun run;
} ArtBottom;

/*
 * Go from "key" in one direction to the first bottom node below at->run.child, other than
 * "passed".  Only the node that would have the key can turn out to have none on that side.
 */
static art_noinline bool
art_seek_bottom(ArtTree *tree, const uint64 *key, bool upward, ArtRef passed,
				ArtBottom *at, const ArtLayout *layout)
{
	ArtRef ref = at->run.child;
	ArtNode *node;

	if (!art_is_branch(ref))
		return ref != 0 && ref != passed;
	node = art_node_at(tree, ref, layout);
	for (ArtRun run =
			 art_nearest_run(node, art_position(node, key, layout), upward);
		 run.child != 0; run = art_next_run(node, run, upward))
	{
		at->parent = node;
		at->run = run;
		if (art_seek_bottom(tree, key, upward, passed, at, layout))
			return true;
	}
	return false;
}

/* The same from the root. */
static inline bool
art_seek(ArtTree *tree, const uint64 *key, bool upward, ArtRef passed,
		 ArtBottom *at, const ArtLayout *layout)
{
	at->parent = NULL;
	at->run = art_make_run(tree->ctl->root, 0, 0);
	return art_seek_bottom(tree, key, upward, passed, at, layout);
}

/*
 * The cell of the lowest key at or above "key", or of the highest at or below it.
 * NULL if there is none.  That key goes into "found", which must not be "key".
 */
static pg_always_inline void *
art_find_nearest(ArtTree *tree, const uint64 *key, bool upward, uint64 *found,
				 const ArtLayout *layout)
{
	ArtBottom at;

	art_begin_read(tree, layout);
	for (ArtRef passed = 0; art_seek(tree, key, upward, passed, &at, layout);
		 passed = at.run.child)
	{
		ArtSlot *slot =
			art_bottom_nearest(art_node_at(tree, at.run.child, layout), key,
							   upward, found, layout);

		if (slot != NULL)
			return art_slot_cell(tree, slot, layout);
		Assert(passed == 0);
	}
	return NULL;
}
