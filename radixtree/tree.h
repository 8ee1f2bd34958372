/*-------------------------------------------------------------------------
 *
 * radixtree/tree.h
 *	  The state of a tree, and its creation and destruction.
 *
 *-------------------------------------------------------------------------
 */

enum
{
	/* There is a pool for each size of node, and one for the leaves. */
	ART_LEAF_POOL = ART_NUM_CLASSES,
	ART_NUM_POOLS,

	ART_TREE_MAGIC = 0x41525474,
};

/* The free items that one writer can use without asking the pools; see alloc.h. */
typedef struct ArtHoles
{
	ArtRef first[ART_NUM_POOLS];
	uint64 node_bytes;
	uint64 leaf_bytes; /* only those that are new since the latest sweep */
} ArtHoles;

/* What all the processes of a shared tree see. */
typedef struct ArtControl
{
	ArtRef root;
	uint64 version; /* advances whenever nodes of a shared tree may move */
	int64 num_keys;
	uint64 nchanges; /* advances as keys come and go; see art_cursor_next */
	uint64 highest;	 /* no key is above this, if art_takes_shortcuts */
	ArtHoles holes;
	ArtPool pools[ART_NUM_POOLS];
	ArtSupply supply;
	uint64 keys_after_sweep;
	ArtRef loose_box; /* see art_box_set */
	uint64 loose_box_size;
	ArtSpaceControl space;
	dsa_pointer handle;
	uint32 magic;
	uint32 leaf_size;
	uint8 key_size;
	bool favors_full; /* for the top node, and any that starts with consecutive keys */
	bool is_concurrent; /* then this is the start of an ArtConcurrentControl */
	LWLock lock;
} ArtControl;

StaticAssertDecl(sizeof(ArtControl) <= ART_DSA_SMALL_BLOCK,
				 "a shared tree's control would take a size class of its own");

/* One process's view of a tree. */
typedef struct ArtTree
{
	ArtControl *ctl;
	uint64 seen_version;

	/*
	 * Keys often come in order, so remember the bottom node of the latest operation, and
	 * a range of keys that lead there.  recent_node is not next to that: gcc would store
	 * both at once, and the next search would wait for this one.
	 */
	uint64 recent_first;
	uint64 recent_count; /* 0 for none */
	const ArtLayout *layout;
	ArtRef recent_node;

	ArtSpace space;
	MemoryContext box_context; /* for local variable-length values */

	/* For a concurrent tree. */
	struct ArtLane *lanes;
	int lane;			   /* the one that this process had last */
	ArtRef mapped_anchors; /* see art_map_segments */
} ArtTree;

static pg_always_inline ArtNode *
art_node_at(ArtTree *tree, ArtRef ref, const ArtLayout *layout)
{
	return (ArtNode *) art_address(&tree->space, art_untag(ref), layout->shared);
}

/* The same where the tag is known, which then costs no instruction. */
static pg_always_inline ArtNode *
art_tagged_node(ArtTree *tree, ArtRef ref, int tag, const ArtLayout *layout)
{
	Assert(art_ref_is(ref, tag));
	return (ArtNode *) art_address(&tree->space, ref - tag, layout->shared);
}

static pg_always_inline bool
art_has_leaves(const ArtLayout *layout)
{
	return layout->cell_size > sizeof(ArtSlot);
}

static pg_always_inline uint32
art_leaf_size(const ArtLayout *layout)
{
	return TYPEALIGN(sizeof(ArtSlot), layout->cell_size);
}

/* The cell that a bottom node's slot stands for. */
static pg_always_inline void *
art_slot_cell(ArtTree *tree, ArtSlot *slot, const ArtLayout *layout)
{
	if (!art_has_leaves(layout))
		return slot;
	return art_address(&tree->space, *slot, layout->shared);
}

static inline uint64
art_num_keys(const ArtTree *tree)
{
	Assert(tree->ctl->magic == ART_TREE_MAGIC);
	return (uint64) tree->ctl->num_keys;
}

/* "change" is 1 for a key that was added, and -1 for one that was removed. */
static inline void
art_count_keys(ArtControl *ctl, int change)
{
	ctl->num_keys += change;
	ctl->nchanges++;
	Assert(ctl->num_keys >= 0);
}

/* Whether writers use the recent node and the highest key. */
static pg_always_inline bool
art_takes_shortcuts(const ArtLayout *layout)
{
	return layout->key_words == 1 && !layout->concurrent;
}

/* Called whenever a node moves or goes. */
static inline void
art_forget_node(ArtTree *tree)
{
	tree->recent_count = 0;
	tree->recent_node = 0;
}

/* Allocate the template's struct, which starts with an ArtTree. */
static inline ArtTree *
art_open(MemoryContext parent, Size size, dsa_area *area,
		 const ArtLayout *layout)
{
	/*
	 * With blocks this small, any request above about 128 bytes is a malloc of its
	 * own: it is not rounded up to a power of two, and pfree really frees it.  The
	 * minimum size keeps AllocSet from recycling a context with other limits.
	 */
	MemoryContext context =
		AllocSetContextCreate(parent, "radix tree", 1024, 1024, 1024);
	ArtTree *tree = (ArtTree *) MemoryContextAllocZero(context, size);

	Assert(layout->shared == (area != NULL));
	tree->layout = layout;
	tree->space.context = context;
	tree->space.area = area;
	tree->space.keeps_segments = layout->concurrent;
	if (area != NULL)
		tree->space.segment_bias = (uintptr_t *) MemoryContextAllocZero(
			context, ART_MAX_SEGMENTS * sizeof(uintptr_t));
	art_forget_node(tree);
	return tree;
}

static inline void
art_use_control(ArtTree *tree, ArtRef control)
{
	tree->ctl = (ArtControl *) art_space_address(&tree->space, control);
	tree->space.ctl = &tree->ctl->space;
}

/* A process that took a shared tree for one of another layout would corrupt it. */
static inline void
art_check_handle(dsa_area *area, dsa_pointer handle, const ArtLayout *layout)
{
	const ArtControl *ctl = (const ArtControl *) dsa_get_address(area, handle);

	if (ctl == NULL || ctl->magic != ART_TREE_MAGIC)
		elog(ERROR, "invalid radix tree handle");
	if (ctl->is_concurrent != layout->concurrent)
		elog(ERROR, "radix tree was created %s RT_CONCURRENT",
			 layout->concurrent ? "without" : "with");
	if (ctl->leaf_size != art_leaf_size(layout))
		elog(ERROR, "radix tree was created for values of another size");
	if (ctl->key_size != layout->key_size)
		elog(ERROR, "radix tree was created for keys of another size");
}

/* Make an opened tree a new, empty one, whose control has so many bytes. */
static inline void
art_create_control(ArtTree *tree, Size size)
{
	ArtSpaceControl space = {0, 0};
	ArtRef control;
	ArtControl *ctl;

	/* The control counts the memory taken, and is the first to take some. */
	tree->space.ctl = &space;
	control = art_space_alloc(&tree->space, art_space_round(&tree->space, size));
	art_use_control(tree, control);
	ctl = tree->ctl;
	memset(ctl, 0, size);
	ctl->space = space;
	ctl->handle = (dsa_pointer) control;
	ctl->magic = ART_TREE_MAGIC;
	ctl->leaf_size = art_leaf_size(tree->layout);
	ctl->key_size = (uint8) tree->layout->key_size;
	ctl->is_concurrent = tree->layout->concurrent;
}

static inline void
art_destroy_shared(ArtTree *tree)
{
	ArtControl *ctl = tree->ctl;

	Assert(ctl->magic == ART_TREE_MAGIC);
	art_space_refresh(&tree->space);
	for (int i = 0; i < ART_NUM_POOLS; i++)
		art_free_blocks(&tree->space, ctl->pools[i].block);
	art_free_blocks(&tree->space, ctl->supply.spares);

	/* For a process that has wrongly stayed attached. */
	ctl->magic = 0;
	dsa_free(tree->space.area, ctl->handle);
}
