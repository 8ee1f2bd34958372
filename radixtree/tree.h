/*-------------------------------------------------------------------------
 *
 * radixtree/tree.h
 *	  The state of a tree, and its creation and destruction.
 *
 * To the algorithms a value is an opaque "cell" of a fixed size.  The hot ones
 * are always inlined, and take that size, "shared" and "concurrent" as arguments
 * which the template passes as constants, so each tree gets code for just its own case.
 *
 *-------------------------------------------------------------------------
 */

enum
{
	/*
	 * Every search passes the top node, so in a tree with this many keys it
	 * is worth the 2kB of the fastest kind, however few children it has.
	 */
	ART_KEYS_FOR_FULL_TOP = 128,

	ART_TREE_MAGIC = 0x41525474,
};

/* The holes in a pool of leaves that cannot move; see leaf.h. */
typedef struct ArtFreeLeaves
{
	ArtRef first;
	uint64 count;
	uint64 freed_since_sweep;
	uint64 live_after_sweep;
} ArtFreeLeaves;

/* What all the processes of a shared tree see. */
typedef struct ArtControl
{
	ArtSlot root;
	uint64 version; /* advances with each write to a shared tree */
	int64 num_keys;
	uint64 nchanges; /* advances as keys come and go; see art_cursor_next */
	uint64 highest;	 /* no key in the tree is above this */
	ArtPool leaves;
	ArtFreeLeaves free_leaves;
	ArtPool nodes[ART_NUM_CLASSES];
	ArtRef loose_box; /* see art_box_set */
	uint64 loose_box_size;
	ArtSpaceControl space;
	dsa_pointer handle;
	uint32 magic;
	bool favors_full; /* for the top node, and any with five consecutive keys */
	bool is_concurrent; /* then this is the start of an ArtConcurrentControl */
	LWLock lock;
} ArtControl;

StaticAssertDecl(sizeof(ArtControl) <= ART_DSA_SMALL_BLOCK,
				 "a shared tree's control would take a size class of its own");

/* A place that holds a ref: the root, or a slot above the last level. */
typedef struct ArtLink
{
	ArtSlot *slot;
	int shift; /* of the node that it points to, unless that skips */
} ArtLink;

/* One process's view of a tree. */
typedef struct ArtTree
{
	ArtControl *ctl;
	uint64 seen_version;

	/*
	 * Keys often come in order, so remember the last-level node of the latest
	 * operation and the lowest node of the latest insert, and start there if the
	 * next key belongs to it.  recent_node is not next to recent_prefix: gcc would
	 * store both at once, and the next search would wait for this one.
	 */
	uint64 recent_prefix; /* key >> ART_SPAN, or all ones for none */
	uint64 write_path;
	ArtLink write_link; /* slot is NULL for none */
	ArtRef recent_node;

	ArtSpace space;
	MemoryContext box_context; /* for local variable-length values */

	uint64 prefetched_key; /* see art_prefetch_next_move */
} ArtTree;

static pg_always_inline ArtNode *
art_node_at(ArtTree *tree, ArtRef ref, bool shared)
{
	Assert(art_ref_kind(ref) != ART_LEAF);
	return (ArtNode *) art_address(&tree->space, ref & ~(ArtRef) ART_TAG_MASK,
								   shared);
}

/* The same where the tag is known, which then costs no instruction. */
static pg_always_inline ArtNode *
art_tagged_node(ArtTree *tree, ArtRef ref, int tag, bool shared)
{
	Assert(art_ref_is(ref, tag));
	return (ArtNode *) art_address(&tree->space, ref - tag, shared);
}

static pg_always_inline ArtLeaf *
art_leaf_at(ArtTree *tree, ArtRef ref, bool shared)
{
	Assert(art_ref_kind(ref) == ART_LEAF);
	return (ArtLeaf *) art_address(&tree->space, ref - ART_LEAF, shared);
}

static inline bool
art_is_shared(const ArtTree *tree)
{
	return tree->space.area != NULL;
}

static inline uint64
art_num_keys(const ArtTree *tree)
{
	Assert(tree->ctl->magic == ART_TREE_MAGIC);
	return (uint64) tree->ctl->num_keys;
}

static inline bool
art_cell_fits_slot(Size cell_size)
{
	return cell_size <= sizeof(ArtSlot);
}

static inline ArtLink
art_link(ArtSlot *slot, int shift)
{
	ArtLink link = {slot, shift};

	Assert(slot != NULL && shift >= 0);
	return link;
}

static inline ArtLink
art_root_link(ArtTree *tree)
{
	return art_link(&tree->ctl->root, ART_TOP_SHIFT);
}

/*
 * The node that has a slot on the way to "key"; or, with NULL, the value or the leaf of
 * that key, which is present.  NULL if that slot is the root.
 */
static pg_always_inline ArtNode *
art_find_owner(ArtTree *tree, uint64 key, const ArtSlot *wanted, bool shared)
{
	const ArtSlot *slot = &tree->ctl->root;
	ArtNode *node = NULL;

	while (slot != wanted && art_ref_kind(*slot) != ART_LEAF)
	{
		int shift;

		node = art_node_at(tree, *slot, shared);
		shift = art_path_shift(node->path);
		if (shift == 0)
			break;
		slot = art_node_find(node, art_ref_kind(*slot), art_chunk(key, shift));
		Assert(slot != NULL);
	}
	Assert(wanted == NULL || slot == wanted);
	return node;
}

/* "change" is 1 for a key that was added, and negative for keys that were removed. */
static inline void
art_count_key(ArtControl *ctl, int change)
{
	ctl->num_keys += change;
	ctl->nchanges++;
	Assert(ctl->num_keys >= 0);
}

static inline bool
art_wants_full_node(const ArtTree *tree, ArtLink link)
{
	return link.slot == &tree->ctl->root &&
		   (tree->ctl->num_keys >= ART_KEYS_FOR_FULL_TOP ||
			tree->ctl->favors_full);
}

static inline void
art_remember_node(ArtTree *tree, uint64 key, ArtRef ref)
{
	Assert(art_node_at(tree, ref, art_is_shared(tree))->path ==
		   art_make_path(key, 0));
	tree->recent_prefix = key >> ART_SPAN;
	tree->recent_node = ref;
}

static inline bool
art_is_recent(const ArtTree *tree, uint64 key)
{
	return key >> ART_SPAN == tree->recent_prefix;
}

/* Called whenever a node moves or goes. */
static inline void
art_forget_nodes(ArtTree *tree)
{
	tree->recent_prefix = PG_UINT64_MAX;
	tree->write_link.slot = NULL;
}

static art_noinline void
art_catch_up(ArtTree *tree)
{
	art_forget_nodes(tree);
	art_space_refresh(&tree->space);
	tree->seen_version = tree->ctl->version;
}

/* Every operation starts with one of these two. */
static pg_always_inline void
art_begin_read(ArtTree *tree, bool shared)
{
	Assert(tree->ctl->magic == ART_TREE_MAGIC);
	if (shared && unlikely(tree->seen_version != tree->ctl->version))
		art_catch_up(tree);
}

static pg_always_inline void
art_begin_write(ArtTree *tree, bool shared)
{
	art_begin_read(tree, shared);
	if (shared)
		tree->seen_version = ++tree->ctl->version;
}

/* Allocate the template's struct, which starts with an ArtTree. */
static inline ArtTree *
art_open(MemoryContext parent, Size size, dsa_area *area)
{
	/*
	 * With blocks this small, any request above about 128 bytes is a malloc of its
	 * own: it is not rounded up to a power of two, and pfree really frees it.  The
	 * minimum size keeps AllocSet from recycling a context with other limits.
	 */
	MemoryContext context =
		AllocSetContextCreate(parent, "radix tree", 1024, 1024, 1024);
	ArtTree *tree = (ArtTree *) MemoryContextAllocZero(context, size);

	tree->space.context = context;
	tree->space.area = area;
	if (area != NULL)
		tree->space.segment_bias = (uintptr_t *) MemoryContextAllocZero(
			context, ART_MAX_SEGMENTS * sizeof(uintptr_t));
	art_forget_nodes(tree);
	return tree;
}

static inline void
art_use_control(ArtTree *tree, ArtRef control)
{
	tree->ctl = (ArtControl *) art_space_address(&tree->space, control);
	tree->space.ctl = &tree->ctl->space;
}

static inline uint32
art_leaf_size(Size cell_size)
{
	return offsetof(ArtLeaf, cell) + TYPEALIGN(sizeof(ArtSlot), cell_size);
}

/* A process that took a shared tree for one of another layout would corrupt it. */
static inline void
art_check_handle(dsa_area *area, dsa_pointer handle, Size cell_size,
				 bool concurrent)
{
	const ArtControl *ctl = (const ArtControl *) dsa_get_address(area, handle);

	if (ctl == NULL || ctl->magic != ART_TREE_MAGIC)
		elog(ERROR, "invalid radix tree handle");
	if (ctl->is_concurrent != concurrent)
		elog(ERROR, "radix tree was created %s RT_CONCURRENT",
			 concurrent ? "without" : "with");
	if (ctl->leaves.item_size != art_leaf_size(cell_size))
		elog(ERROR, "radix tree was created for values of another size");
}

/* Make an opened tree a new, empty one. */
static inline void
art_create_control(ArtTree *tree, Size cell_size)
{
	ArtControl initial;
	ArtRef control;

	/* The control counts the memory taken, and is the first to take some. */
	memset(&initial, 0, sizeof(initial));
	tree->space.ctl = &initial.space;
	control = art_space_alloc(
		&tree->space, art_space_round(&tree->space, sizeof(ArtControl)));
	initial.handle = (dsa_pointer) control;
	initial.magic = ART_TREE_MAGIC;
	initial.leaves.item_size = art_leaf_size(cell_size);
	for (int i = 0; i < ART_NUM_CLASSES; i++)
	{
		initial.nodes[i].item_size = art_size_classes[i].size;
		initial.nodes[i].shrinks = i > 0;
	}
	memcpy(art_space_address(&tree->space, control), &initial, sizeof(initial));
	art_use_control(tree, control);
}

/* For a local tree with values in its slots.  It can save some kilobytes, and moves nothing. */
static inline void
art_trim(ArtTree *tree)
{
	Assert(!art_is_shared(tree) && tree->ctl->free_leaves.count == 0);
	art_pool_trim(&tree->space, &tree->ctl->leaves);
	for (int i = 0; i < ART_NUM_CLASSES; i++)
		art_pool_trim(&tree->space, &tree->ctl->nodes[i]);
}

static inline void
art_destroy_shared(ArtTree *tree)
{
	ArtControl *ctl = tree->ctl;

	Assert(ctl->magic == ART_TREE_MAGIC);
	art_pool_destroy(&tree->space, &ctl->leaves);
	for (int i = 0; i < ART_NUM_CLASSES; i++)
		art_pool_destroy(&tree->space, &ctl->nodes[i]);
	art_block_free(&tree->space, ctl->space.stash);

	/* For a process that has wrongly stayed attached. */
	ctl->magic = 0;
	dsa_free(tree->space.area, ctl->handle);
}
