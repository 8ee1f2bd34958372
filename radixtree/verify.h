/*-------------------------------------------------------------------------
 *
 * radixtree/verify.h
 *	  The check of a tree's invariants.  Each function returns what is wrong, or NULL.
 *
 *-------------------------------------------------------------------------
 */

/* What a walk has found so far. */
typedef struct ArtCensus
{
	int64 keys;
	uint64 items[ART_NUM_POOLS];
} ArtCensus;

/* Can the node's other fields be used to look into it? */
static inline const char *
art_check_header(ArtNode *node, ArtRef ref, const ArtNode *parent,
				 const ArtLayout *layout)
{
	int highest_shift = parent != NULL ? parent->shift : art_top_shift(layout);
	ArtKind kind = art_ref_kind(ref);
	ArtShape shape;

	if (node->kind != kind || kind == ART_EMPTY || kind > ART_RUNS)
		return "a ref's tag differs from its node's kind";
	if (parent != NULL && kind != ART_BUCKET)
		highest_shift -= ART_SPAN;
	if (node->shift > highest_shift || node->shift % ART_SPAN != 0 ||
		(kind != ART_BUCKET && art_is_branch(kind) != (node->shift > 0)))
		return "a node is at the wrong level";
	if (ref != art_tag_child(parent, ref, node, layout))
		return "a ref's tag is wrong about skipped levels";
	for (int i = 0; i < layout->key_words; i++)
		if (*art_path_word(node, i) & art_suffix_mask(i, node->shift, layout))
			return "a node's path is malformed";

	if (kind == ART_BUCKET && node->capacity <= art_bucket_limit(node->shift))
		shape = art_bucket_shape(node->capacity, node->shift);
	else if (kind == ART_RUNS)
		shape = art_branch_shape(node->capacity, node->shift);
	else if (kind == ART_INDEXED)
		shape = art_dense_shape(node->capacity);
	else
		shape = art_full_shape(kind, node->shift);
	if (node->size_class != shape.size_class ||
		node->capacity != shape.capacity ||
		((kind == ART_BUCKET || kind == ART_RUNS) &&
		 node->u.nwords * sizeof(ArtSlot) != art_class_sizes[node->size_class]))
		return "a node's size differs from its capacity";
	if (node->count < (art_is_branch(kind) ? 2 : 1) ||
		node->count > (node->capacity != 0 ? node->capacity : (int) ART_FANOUT))
		return "a node has too few or too many entries";
	if (layout->concurrent &&
		art_read_version(art_node_guard(node, layout)) % 2 != 0)
		return "a node is still locked";
	return NULL;
}

/* Every slot up to the highest in use is either indexed once or free. */
static inline const char *
art_check_indexed(const ArtIndexedNode *indexed)
{
	ArtChunkSet seen = {{0}};
	int nseen = 0;

	for (int chunk = 0; chunk < ART_FANOUT; chunk++)
	{
		uint8 number = indexed->index[chunk];

		if (number == 0)
			continue;
		if (number > indexed->node.capacity || art_set_contains(&seen, number))
			return "an index entry is out of range or repeated";
		art_set_add(&seen, number);
		nseen++;
	}
	if (nseen != indexed->node.count)
		return "a node's count is wrong";
	for (ArtSlot number = indexed->node.u.first_free; number != 0;
		 number = indexed->slots[number - 1])
	{
		if (number > indexed->node.capacity ||
			art_set_contains(&seen, (uint8) number))
			return "a free slot is out of range or in use";
		art_set_add(&seen, (uint8) number);
		nseen++;
	}
	for (int number = 1; number <= nseen; number++)
		if (!art_set_contains(&seen, (uint8) number))
			return "a slot of an indexed node is lost";
	return NULL;
}

/* For a full node or a table. */
static inline const char *
art_check_full(const ArtFullNode *full)
{
	bool is_table = full->node.kind == ART_TABLE;
	int count = 0;

	for (int chunk = 0; chunk < ART_FANOUT; chunk++)
	{
		bool is_present = art_set_contains(&full->present, (uint8) chunk);

		if (is_present != (full->slots[chunk] != 0) && (is_table || !is_present))
			return "a slot disagrees with its bit";
		count += is_present;
	}
	return is_table || count == full->node.count ? NULL :
												   "a node's count is wrong";
}

static inline const char *
art_check_runs(ArtNode *node)
{
	ArtList list = art_list(node);

	for (uint32 i = 0; i < list.count; i++)
		if (*art_list_slot(list, i) == 0 || list.rests[i] > list.tags[i] ||
			(i > 0 && list.rests[i] <= list.tags[i - 1]))
			return "a run is empty or out of order";
	return NULL;
}

/* Does a search for this key lead into the run?  "parent" is NULL for the root. */
static inline bool
art_is_in_run(ArtNode *parent, ArtRun run, const uint64 *key,
			  const ArtLayout *layout)
{
	int chunk = parent != NULL ? art_position(parent, key, layout) : 0;

	return chunk >= run.first && chunk <= run.last;
}

static inline const char *
art_check_bucket(ArtNode *node, ArtNode *parent, ArtRun run,
				 const ArtLayout *layout)
{
	ArtList list = art_list(node);

	for (uint32 i = 0; i < list.count; i++)
	{
		uint64 key[ART_MAX_KEY_WORDS];

		art_bucket_key(node, list, i, key, layout);
		if (!art_is_in_run(parent, run, key, layout))
			return "a key is outside its bucket's run";
		if (art_bucket_find(node, list, key, layout) != art_list_slot(list, i))
			return "a bucket has a key twice";
	}
	return NULL;
}

static inline const char *
art_check_subtree(ArtTree *tree, ArtNode *parent, ArtRun run, ArtCensus *census)
{
	const ArtLayout *layout = tree->layout;
	ArtNode *node = art_node_at(tree, run.child, layout);
	const char *problem = art_check_header(node, run.child, parent, layout);
	uint64 path[ART_MAX_KEY_WORDS] = {0}; /* keep compiler quiet */
	int nchildren = 0;

	if (problem != NULL)
		return problem;
	art_get_path(node, path, layout);
	if (node->kind == ART_BUCKET)
		problem = art_check_bucket(node, parent, run, layout);
	else if (run.first != run.last || !art_is_in_run(parent, run, path, layout))
		problem = "a node hangs under the wrong path";
	else if (node->kind == ART_INDEXED)
		problem = art_check_indexed((ArtIndexedNode *) node);
	else if (node->kind == ART_RUNS)
		problem = art_check_runs(node);
	else
		problem = art_check_full((ArtFullNode *) node);
	if (problem != NULL)
		return problem;

	census->items[node->size_class]++;
	if (!art_is_branch(run.child))
	{
		census->keys += node->count;
		return NULL;
	}
	for (ArtRun below = art_nearest_run(node, 0, true); below.child != 0;
		 below = art_next_run(node, below, true), nchildren++)
		if ((problem = art_check_subtree(tree, node, below, census)) != NULL)
			return problem;
	return nchildren == node->count ? NULL : "a node's count is wrong";
}

/* Each item of each pool is either in use or a hole. */
static inline const char *
art_check_pools(ArtTree *tree, const ArtCensus *census)
{
	const ArtControl *ctl = tree->ctl;
	uint64 hole_bytes = 0;
	uint64 bytes = 0;

	for (int pool = 0; pool < ART_NUM_POOLS; pool++)
	{
		int64 unused = -(int64) census->items[pool];

		for (ArtRef block = ctl->pools[pool].block; block != 0;
			 block = art_block_at(&tree->space, block)->below)
		{
			unused += art_block_items(tree, block, pool);
			bytes += art_block_at(&tree->space, block)->size;
		}
		if (pool != ART_LEAF_POOL)
			hole_bytes += unused * art_item_size(pool, tree->layout);
		for (int i = 0; i <= art_num_lanes(tree); i++)
			for (ArtRef ref = art_writers_holes(tree, i)->first[pool]; ref != 0;
				 ref = art_hole_at(tree, ref, tree->layout)->next)
				if (--unused < 0 ||
					art_hole_at(tree, ref, tree->layout)->mark != ART_HOLE_MARK)
					return "a list of holes is broken";
		if (unused != 0)
			return "a node or a leaf is leaked";
	}
	for (int i = 0; i <= art_num_lanes(tree); i++)
		hole_bytes -= art_writers_holes(tree, i)->node_bytes;
	return hole_bytes == 0 && bytes == ctl->supply.bytes ?
			   NULL :
			   "the bytes of the pools are miscounted";
}

static inline const char *
art_check_tree(ArtTree *tree)
{
	const ArtLayout *layout = tree->layout;
	const ArtControl *ctl = tree->ctl;
	ArtCensus census = {0, {0}};
	uint64 key[ART_MAX_KEY_WORDS];
	uint64 highest[ART_MAX_KEY_WORDS] = {0};
	const char *problem;

	art_begin_read(tree, layout);
	if (ctl->root != 0 &&
		(problem = art_check_subtree(tree, NULL, art_make_run(ctl->root, 0, 0),
									 &census)) != NULL)
		return problem;
	if (layout->concurrent && art_concurrent_control(tree)->root != ctl->root)
		return "the readers have another root";
	if (census.keys != ctl->num_keys)
		return "num_keys differs from the number of keys";

	art_key_extreme(key, true, layout);
	if (art_takes_shortcuts(layout) &&
		art_find_nearest(tree, key, false, highest, layout) != NULL &&
		highest[0] > ctl->highest)
		return "a key is above the highest";

	census.items[ART_LEAF_POOL] = art_has_leaves(layout) ? census.keys : 0;
	return art_check_pools(tree, &census);
}
