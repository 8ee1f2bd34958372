/*-------------------------------------------------------------------------
 *
 * radixtree/append.h
 *	  What an insert does differently for keys that come in ascending order.
 *
 * They would take each node through all its sizes.  So the node at the high end gets room
 * at once, and is cut to size when the keys move on.  That makes such a load about twice
 * as fast.
 *
 *-------------------------------------------------------------------------
 */

enum
{
	/* In a tree with this many keys, one node that is too large does not matter. */
	ART_KEYS_FOR_ROOMY_END = 2048,

	/* With favors_full, so many consecutive keys get a full node. */
	ART_FAVORED_SERIES = 5,
};

static inline bool
art_is_highest(const ArtChange *change, const ArtLayout *layout)
{
	return art_takes_shortcuts(layout) &&
		   change->key[0] > change->tree->ctl->highest;
}

/* For a node at the high end that has to grow to so many keys. */
static inline ArtShape
art_roomy_shape(int count, int shift)
{
	int limit = art_bucket_limit(shift);

	return art_bottom_shape(count > limit ? (int) ART_FANOUT : limit, shift);
}

/* With favors_full: is this a full node whose keys start with a series that has no gap? */
static inline bool
art_is_favored(const ArtTree *tree, const ArtNode *node)
{
	const ArtChunkSet *chunks = &((const ArtFullNode *) node)->present;
	int first;

	if (!tree->ctl->favors_full || node->kind != ART_FULL_NODE)
		return false;
	first = art_set_nearest(chunks, 0, true);
	for (int chunk = first; chunk < first + ART_FAVORED_SERIES; chunk++)
		if (art_set_nearest(chunks, chunk, true) != chunk)
			return false;
	return true;
}

/* Is the node of the key that is so far the highest too large?  If so, *shape would fit. */
static inline bool
art_end_is_oversized(ArtTree *tree, ArtShape *shape, const ArtLayout *layout)
{
	ArtRef ref = art_descend(tree, &tree->ctl->highest, layout);
	ArtNode *node;

	if (ref == 0)
		return false;
	node = art_node_at(tree, ref, layout);
	*shape = art_bottom_shape(node->count, node->shift);
	return shape->size_class < node->size_class && !art_is_favored(tree, node);
}

/* Cut that node to size.  Its memory must have been reserved. */
static inline void
art_fit_end(ArtTree *tree, ArtShape shape, const ArtLayout *layout)
{
	ArtChange change;

	art_change_init(&change, tree, &tree->ctl->holes, ART_NO_ERROR,
					&tree->ctl->highest);
	art_locate(&change, 0, layout);
	Assert(art_reached_bottom(&change.place));
	art_reshape_child(&change, shape, NULL, layout);
}

/* At the high end, the keys in a gap are likely to be like those just before it. */
static inline ArtShape
art_shape_for_gap(ArtChange *change, ArtNode *parent, ArtRun gap,
				  const ArtLayout *layout)
{
	ArtRun before = {0, 0, 0};
	ArtNode *node;

	if (parent != NULL && art_is_highest(change, layout))
		before = art_next_run(parent, gap, false);
	if (before.child == 0 || art_is_branch(before.child))
		return art_bucket_shape(1, 0);
	node = art_node_at(change->tree, before.child, layout);
	return art_bottom_shape(node->count,
							before.first < before.last ?
								node->shift :
								Min(node->shift, parent->shift - ART_SPAN));
}

/*
 * How far the sibling's run is stretched to take in a chunk.  If keys ascend, each new chunk
 * would need a step.  So it takes some more at once, as many as its keys are likely to fill.
 */
static inline int
art_stretch_to(const ArtChange *change, ArtRun run, int chunk,
			   const ArtLayout *layout)
{
	int count;
	int room;
	int ahead;

	if (!art_is_highest(change, layout))
		return chunk;
	count = change->sibling.node->count;
	room = art_joined_limit(change->place.parent.node->shift) - count;
	ahead = (chunk - run.first) * Min(room, count) / count;
	return Min(chunk + Max(ahead - 1, 0), ART_FANOUT - 1);
}

/* With favors_full: is this bucket, with the key, the top one or a series with no gap? */
static inline bool
art_deserves_full_node(const ArtChange *change, const ArtLayout *layout)
{
	ArtNode *bucket = change->place.child.node;
	uint64 first[ART_MAX_KEY_WORDS];

	if (art_wants_fast_node(change->tree, &change->place.parent, ART_FULL_NODE,
							layout))
		return true;
	if (!change->tree->ctl->favors_full || bucket->kind != ART_BUCKET)
		return false;
	art_bucket_key(bucket, art_list(bucket), 0, first, layout);
	return bucket->count + 1 >= ART_FAVORED_SERIES &&
		   change->key[0] == first[0] + bucket->count;
}
