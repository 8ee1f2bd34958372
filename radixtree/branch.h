/*-------------------------------------------------------------------------
 *
 * radixtree/branch.h
 *	  The nodes that lead to other nodes.
 *
 * Each child has a "run" of neighbouring chunks.  A bucket's run can be of any length, so
 * that chunks with a key or two do not each pay for a node.  Any other child has one chunk.
 *
 * A table has the child's ref in each slot of the run.  A list of runs is sorted, and has
 * the last chunk of each as its tag, and the first as its rest.
 *
 *-------------------------------------------------------------------------
 */

enum
{
	ART_MAX_RUNS = 32,
};

typedef struct ArtRun
{
	ArtRef child; /* 0 for no run */
	int first;
	int last;
} ArtRun;

static inline ArtRun
art_make_run(ArtRef child, int first, int last)
{
	ArtRun run = {child, first, last};

	return run;
}

/* The smallest for so many children. */
static inline ArtShape
art_branch_shape(int count, int shift)
{
	if (count > ART_MAX_RUNS)
		return art_full_shape(ART_TABLE, shift);
	return art_list_shape(ART_RUNS, shift, count, 1, ART_MAX_RUNS);
}

static inline bool
art_branch_is_oversized(const ArtNode *node)
{
	if (node->kind == ART_TABLE)
		return node->count <= ART_MAX_RUNS * 3 / 4;
	return art_list_is_oversized(node, node->count, 1);
}

/* The first run that does not end below the chunk; the count or more if there is none. */
static pg_always_inline uint32
art_runs_search(ArtList list, uint8 chunk)
{
	return art_first_not_below_32(list.tags, list.count, chunk);
}

/* The chunk's child, or 0. */
static pg_always_inline ArtRef
art_runs_fetch(ArtList list, uint8 chunk)
{
	uint32 at = art_runs_search(list, chunk);

	return at < list.count && list.rests[at] <= chunk ?
			   *art_list_slot(list, at) :
			   0;
}

static pg_always_inline ArtRef
art_branch_fetch(ArtNode *node, ArtKind kind, uint8 chunk)
{
	Assert(kind == node->kind && art_is_branch(kind));
	if (kind == ART_TABLE)
		return ((ArtFullNode *) node)->slots[chunk];
	return art_runs_fetch(art_list(node), chunk);
}

/* The run that has this chunk, or else the nearest on one side.  Any number will do. */
static inline ArtRun
art_nearest_run(ArtNode *node, int chunk, bool upward)
{
	const ArtFullNode *table = (ArtFullNode *) node;
	ArtRun run = {0, 0, 0};

	chunk = upward ? Max(chunk, 0) : Min(chunk, ART_FANOUT - 1);
	if (chunk < 0 || chunk >= ART_FANOUT)
		return run;
	if (node->kind == ART_RUNS)
	{
		ArtList list = art_list(node);
		uint32 at = art_runs_search(list, (uint8) chunk);

		if (!upward && (at >= list.count || list.rests[at] > chunk))
			at = Min(at, list.count) - 1;
		if (at < list.count)
			run = art_make_run(*art_list_slot(list, at), list.rests[at],
							   list.tags[at]);
		return run;
	}

	if (table->slots[chunk] == 0 &&
		(chunk = art_set_nearest(&table->present, chunk, upward)) < 0)
		return run;
	run = art_make_run(table->slots[chunk], chunk, chunk);
	if (art_ref_kind(run.child) != ART_BUCKET)
		return run;
	while (run.first > 0 && table->slots[run.first - 1] == run.child)
		run.first--;
	while (run.last < ART_FANOUT - 1 && table->slots[run.last + 1] == run.child)
		run.last++;
	return run;
}

/* The run beyond another. */
static inline ArtRun
art_next_run(ArtNode *node, ArtRun run, bool upward)
{
	return art_nearest_run(node, upward ? run.last + 1 : run.first - 1, upward);
}

static inline void
art_fill_table(ArtFullNode *table, ArtRun run)
{
	for (int chunk = run.first; chunk <= run.last; chunk++)
	{
		Assert(table->slots[chunk] == 0);
		table->slots[chunk] = run.child;
		art_set_add(&table->present, (uint8) chunk);
	}
}

/* The run's chunks must be free, and the branch must have room. */
static inline void
art_add_run(ArtNode *node, ArtRun run)
{
	Assert(art_node_has_room(node) && run.first <= run.last);
	Assert(run.first == run.last || art_ref_kind(run.child) == ART_BUCKET);
	if (node->kind == ART_RUNS)
	{
		ArtList list = art_list(node);
		uint32 at = list.count;

		for (; at > 0 && list.tags[at - 1] > run.last; at--)
		{
			list.tags[at] = list.tags[at - 1];
			list.rests[at] = list.rests[at - 1];
			*art_list_slot(list, at) = *art_list_slot(list, at - 1);
		}
		list.tags[at] = (uint8) run.last;
		list.rests[at] = (uint8) run.first;
		*art_list_slot(list, at) = run.child;
	}
	else
		art_fill_table((ArtFullNode *) node, run);
	node->count++;
}

static inline void
art_remove_run(ArtNode *node, ArtRun run)
{
	ArtFullNode *table = (ArtFullNode *) node;

	if (node->kind == ART_RUNS)
	{
		ArtList list = art_list(node);
		uint32 at = art_runs_search(list, (uint8) run.first);

		Assert(at < list.count && *art_list_slot(list, at) == run.child);
		for (; at + 1 < list.count; at++)
		{
			list.tags[at] = list.tags[at + 1];
			list.rests[at] = list.rests[at + 1];
			*art_list_slot(list, at) = *art_list_slot(list, at + 1);
		}
	}
	else
		for (int chunk = run.first; chunk <= run.last; chunk++)
		{
			Assert(table->slots[chunk] == run.child);
			table->slots[chunk] = 0;
			art_set_remove(&table->present, (uint8) chunk);
		}
	node->count--;
}

/* Add a chunk to a bucket's run, with the free ones in between. */
static inline void
art_stretch_run(ArtNode *node, ArtRun run, int chunk)
{
	Assert(chunk < run.first || chunk > run.last);
	if (node->kind == ART_RUNS)
	{
		ArtList list = art_list(node);

		(chunk < run.first ?
			 list.rests :
			 list.tags)[art_runs_search(list, (uint8) run.first)] =
			(uint8) chunk;
	}
	else if (chunk < run.first)
		art_fill_table((ArtFullNode *) node,
					   art_make_run(run.child, chunk, run.first - 1));
	else
		art_fill_table((ArtFullNode *) node,
					   art_make_run(run.child, run.last + 1, chunk));
}

/* Give the run that has this chunk to another child.  Only a bucket gets more than that chunk. */
static inline void
art_replace_child(ArtNode *node, uint8 chunk, ArtRef child)
{
	ArtRun run = art_nearest_run(node, chunk, true);

	Assert(run.child != 0 && run.first <= chunk);
	if (run.first != run.last && art_ref_kind(child) != ART_BUCKET)
	{
		art_remove_run(node, run);
		art_add_run(node, art_make_run(child, chunk, chunk));
	}
	else if (node->kind == ART_RUNS)
		*art_list_slot(art_list(node), art_runs_search(art_list(node), chunk)) =
			child;
	else
		for (int i = run.first; i <= run.last; i++)
			((ArtFullNode *) node)->slots[i] = child;
}

/* Fill a new branch from another. */
static inline void
art_branch_copy(ArtNode *to, ArtNode *from)
{
	if (to->kind == ART_RUNS && from->kind == ART_RUNS)
	{
		art_list_copy(to, from, 1);
		return;
	}
	for (ArtRun run = art_nearest_run(from, 0, true); run.child != 0;
		 run = art_next_run(from, run, true))
		art_add_run(to, run);
}
