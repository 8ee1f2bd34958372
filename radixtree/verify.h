/*-------------------------------------------------------------------------
 *
 * radixtree/verify.h
 *	  Walks over the whole tree: its statistics, and the check of its invariants.
 *
 *-------------------------------------------------------------------------
 */

/* What a walk has found so far. */
typedef struct ArtCensus
{
	int64 keys;
	uint64 highest;
	uint64 leaves;
	uint64 nodes[ART_NUM_CLASSES];
} ArtCensus;

/* The most nodes on any path down from "ref". */
static inline int
art_height(ArtTree *tree, ArtRef ref)
{
	ArtNode *node;
	ArtChunkSet chunks;
	int chunk;
	int below = 0;

	if (ref == 0 || art_ref_kind(ref) == ART_LEAF)
		return 0;
	node = art_node_at(tree, ref, art_is_shared(tree));
	if (art_path_shift(node->path) == 0)
		return 1;
	CHECK_FOR_INTERRUPTS();
	chunks = art_node_chunks(node);
	while ((chunk = art_set_pop(&chunks)) >= 0)
	{
		int height = art_height(
			tree, art_node_fetch(node, art_ref_kind(ref), (uint8) chunk));

		below = Max(below, height);
	}
	return below + 1;
}

static inline void
art_collect_stats(ArtTree *tree, RadixTreeStats *stats)
{
	StaticAssertStmt(ART_NUM_CLASSES <= lengthof(stats->classes),
					 "RadixTreeStats is too small");

	art_begin_read(tree, art_is_shared(tree));
	stats->height = art_height(tree, tree->ctl->root);
	stats->num_leaves = art_live_leaves(tree->ctl);
	stats->num_classes = ART_NUM_CLASSES;
	for (int i = 0; i < ART_NUM_CLASSES; i++)
	{
		stats->classes[i].name = art_size_classes[i].name;
		stats->classes[i].count = tree->ctl->nodes[i].count;
	}
}

static inline void
art_print_stats(ArtTree *tree)
{
	RadixTreeStats stats;

	art_collect_stats(tree, &stats);
	fprintf(stderr, "keys = %lld, height = %d, leaves = %llu",
			(long long) tree->ctl->num_keys, stats.height,
			(unsigned long long) stats.num_leaves);
	for (int i = 0; i < stats.num_classes; i++)
		fprintf(stderr, ", %s = %llu", stats.classes[i].name,
				(unsigned long long) stats.classes[i].count);
	fprintf(stderr, "\n");
}

/* The checks return what is wrong, or NULL. */

/* Every slot up to the highest in use is either indexed once or free. */
static inline const char *
art_check_indexed(const ArtIndexedNode *indexed)
{
	int capacity = art_size_classes[indexed->node.size_class].capacity;
	ArtChunkSet seen = {{0}};
	int nseen = 0;

	if (indexed->slots[0] != 0)
		return "the null slot of an indexed node is not zero";
	for (int chunk = 0; chunk < ART_FANOUT; chunk++)
	{
		uint8 at = indexed->index[chunk];

		if (at == 0)
			continue;
		if (at > capacity || art_set_contains(&seen, at))
			return "an index entry is out of range or repeated";
		art_set_add(&seen, at);
		nseen++;
	}
	for (ArtSlot at = indexed->node.u.first_free; at != 0;
		 at = indexed->slots[at])
	{
		if (at > (ArtSlot) capacity || art_set_contains(&seen, (uint8) at))
			return "a free slot is out of range or in use";
		art_set_add(&seen, (uint8) at);
		nseen++;
	}
	for (int at = 1; at <= nseen; at++)
		if (!art_set_contains(&seen, (uint8) at))
			return "a slot of an indexed node is lost";
	return NULL;
}

static inline const char *
art_check_node(ArtNode *node, ArtRef ref, int link_shift)
{
	int shift = art_path_shift(node->path);
	ArtKind kind = art_ref_kind(ref);
	ArtChunkSet chunks;
	int count = 0;

	if (node->size_class >= ART_NUM_CLASSES || art_node_kind(node) != kind)
		return "a ref's tag differs from its node's kind";
	if (shift > link_shift || shift % ART_SPAN != 0 ||
		node->path != art_make_path(node->path, shift))
		return "a node's path is malformed";
	if (((ref & ART_SKIPS) != 0) != (shift != link_shift))
		return "a ref's tag is wrong about skipped levels";
	if (node->count < (shift == 0 ? 1 : 2) ||
		node->count > art_size_classes[node->size_class].capacity)
		return "a node has too few or too many children";

	chunks = art_node_chunks(node);
	for (int chunk = 0; chunk < ART_FANOUT; chunk++)
	{
		if (art_set_contains(&chunks, (uint8) chunk))
			count++;
		else if (kind == ART_FULL &&
				 art_node_fetch(node, kind, (uint8) chunk) != 0)
			return "an unused slot of a full node is not zero";
	}
	if (count != node->count)
		return "a node's count differs from its number of chunks";
	return kind == ART_INDEXED ? art_check_indexed((ArtIndexedNode *) node) :
								 NULL;
}

/* "prefix" holds the key bytes that lead here: those above link_shift's. */
static inline const char *
art_check_subtree(ArtTree *tree, ArtRef ref, uint64 prefix, int link_shift,
				  Size cell_size, ArtCensus *census)
{
	uint64 known = link_shift == ART_TOP_SHIFT ?
					   0 :
					   PG_UINT64_MAX << (link_shift + ART_SPAN);
	const char *problem;
	ArtNode *node;
	ArtChunkSet chunks;
	int shift;
	int chunk;

	if (art_ref_kind(ref) == ART_LEAF)
	{
		uint64 key = art_leaf_at(tree, ref, art_is_shared(tree))->key;

		census->keys++;
		census->leaves++;
		census->highest = key;
		if ((key & known) != prefix)
			return "a leaf hangs under the wrong path";
		return NULL;
	}
	if (art_ref_kind(ref) == ART_EMPTY || link_shift < 0)
		return "a slot lacks its child";

	node = art_node_at(tree, ref, art_is_shared(tree));
	if ((problem = art_check_node(node, ref, link_shift)) != NULL)
		return problem;
	if ((node->path & known) != prefix)
		return "a node hangs under the wrong path";
	if (art_is_concurrent(tree) &&
		art_read_version(&art_node_guard(node)->version) % 2 != 0)
		return "a change to a node has not ended";
	census->nodes[node->size_class]++;

	shift = art_path_shift(node->path);
	chunks = art_node_chunks(node);
	if (!art_needs_leaf(shift, cell_size))
	{
		census->keys += node->count;
		while ((chunk = art_set_pop(&chunks)) >= 0)
			census->highest = node->path | (uint64) chunk;
		return NULL;
	}
	while (problem == NULL && (chunk = art_set_pop(&chunks)) >= 0)
		problem = art_check_subtree(
			tree, art_node_fetch(node, art_ref_kind(ref), (uint8) chunk),
			(node->path - shift) | (uint64) chunk << shift, shift - ART_SPAN,
			cell_size, census);
	return problem;
}

static inline bool
art_free_leaves_are_listed(ArtTree *tree)
{
	ArtRef ref = tree->ctl->free_leaves.first;

	for (uint64 left = tree->ctl->free_leaves.count; left > 0; left--)
	{
		const ArtLeaf *leaf;

		if (art_ref_kind(ref) != ART_LEAF)
			return false;
		leaf = art_leaf_at(tree, ref, art_is_shared(tree));
		if (leaf->key != ART_FREE_LEAF_KEY)
			return false;
		ref = leaf->cell[0];
	}
	return ref == 0;
}

static inline const char *
art_check_tree(ArtTree *tree, Size cell_size)
{
	const ArtControl *ctl = tree->ctl;
	ArtCensus census = {0, 0, 0, {0}};

	art_begin_read(tree, art_is_shared(tree));
	if (ctl->root != 0)
	{
		const char *problem = art_check_subtree(
			tree, ctl->root, 0, ART_TOP_SHIFT, cell_size, &census);

		if (problem != NULL)
			return problem;
	}
	if (art_is_concurrent(tree) &&
		art_concurrent_control(tree)->root != ctl->root)
		return "the readers have another root";
	if (census.highest > ctl->highest)
		return "a key is above the highest";
	if (census.keys != ctl->num_keys)
		return "num_keys differs from the number of keys";
	if (census.leaves != art_live_leaves(ctl))
		return "a leaf is leaked or was freed twice";
	if (!art_free_leaves_are_listed(tree))
		return "the list of free leaves is broken";
	for (int i = 0; i < ART_NUM_CLASSES; i++)
		if (census.nodes[i] != ctl->nodes[i].count)
			return "a node is leaked or was freed twice";
	return NULL;
}
