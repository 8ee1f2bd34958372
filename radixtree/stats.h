/*-------------------------------------------------------------------------
 *
 * radixtree/stats.h
 *	  Counting a tree's nodes.
 *
 *-------------------------------------------------------------------------
 */

/* A node counts under the first line with its kind, and at least its capacity. */
static const struct
{
	const char *name;
	ArtKind kind;
	int capacity;
} art_reported_classes[] art_unused = {
	{"bucket4", ART_BUCKET, 4},
	{"bucket16", ART_BUCKET, 16},
	{"bucket32", ART_BUCKET, 32},
	{"bucket48", ART_BUCKET, ART_BUCKET_KEYS},
	{"indexed64", ART_INDEXED, ART_SMALL_INDEXED},
	{"indexed96", ART_INDEXED, ART_LARGE_INDEXED},
	{"full256", ART_FULL_NODE, ART_FANOUT},
	{"runs8", ART_RUNS, 8},
	{"runs32", ART_RUNS, ART_MAX_RUNS},
	{"table256", ART_TABLE, ART_FANOUT},
};

static inline void
art_count_nodes(ArtTree *tree, ArtRef ref, int depth, RadixTreeStats *stats)
{
	ArtNode *node = art_node_at(tree, ref, tree->layout);
	int line = 0;

	while (art_reported_classes[line].kind != node->kind ||
		   art_reported_classes[line].capacity < node->capacity)
		line++;
	stats->classes[line].count++;
	stats->height = Max(stats->height, depth);
	if (!art_is_branch(ref))
		return;
	CHECK_FOR_INTERRUPTS();
	for (ArtRun run = art_nearest_run(node, 0, true); run.child != 0;
		 run = art_next_run(node, run, true))
		art_count_nodes(tree, run.child, depth + 1, stats);
}

static inline void
art_collect_stats(ArtTree *tree, RadixTreeStats *stats)
{
	StaticAssertStmt(lengthof(art_reported_classes) <= lengthof(stats->classes),
					 "RadixTreeStats is too small");

	art_begin_read(tree, tree->layout);
	memset(stats, 0, sizeof(*stats));
	stats->num_leaves = art_has_leaves(tree->layout) ? art_num_keys(tree) : 0;
	stats->num_classes = lengthof(art_reported_classes);
	for (int i = 0; i < stats->num_classes; i++)
		stats->classes[i].name = art_reported_classes[i].name;
	if (tree->ctl->root != 0)
		art_count_nodes(tree, tree->ctl->root, 1, stats);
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
