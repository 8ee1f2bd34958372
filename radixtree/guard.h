/*-------------------------------------------------------------------------
 *
 * radixtree/guard.h
 *	  What the writer of an RT_CONCURRENT tree does for readers that take no lock.
 *
 * Each node has a guard in front of it, whose version covers the node and the
 * leaves in its slots.  The root has a guard too.  A reader notes a version, reads
 * what that covers, and trusts it only if the version is still the same (read.h).
 * This is optimistic lock coupling, from Leis and others, "The ART of Practical
 * Synchronization" (DaMoN 2016), for one writer.  The writer keeps four rules:
 *
 * 1. The version is odd while anything that it covers changes.  Nothing in such a
 *    change can raise an error or wait, so no reader is left waiting for its end.
 * 2. A change is to one node, and leaves a tree that answers rightly.  So a new
 *    node is complete before it is linked.
 * 3. A node that is unlinked is retired at once: its version advances, before it or
 *    any of its leaves is touched again.
 * 4. Memory that has held a node holds nodes of that class, behind the same guard,
 *    until the tree is freed.  The same goes for leaves.  So a late reader finds
 *    another version, and never an unmapped page.
 *
 * Epochs would let the tree give memory back.  But readers would have to announce
 * themselves in shared memory, and one that stopped would hold back all reuse.
 *
 * test/model/ checks these rules.  Where "concurrent" is a constant false, nothing
 * is left of the functions here.
 *
 *-------------------------------------------------------------------------
 */

/*
 * Where 64 bits cannot be read in one go, the server's atomics would write to read
 * them.  There a reader is misled if it stops for exactly 2^31 changes of one node.
 */
#if defined(PG_HAVE_8BYTE_SINGLE_COPY_ATOMICITY) && \
	!defined(PG_HAVE_ATOMIC_U64_SIMULATION)
typedef uint64 ArtVersion;
#define art_atomic_version pg_atomic_uint64
#define art_init_version pg_atomic_init_u64
#define art_read_version pg_atomic_read_u64
#define art_write_version pg_atomic_write_u64
#else
typedef uint32 ArtVersion;
#define art_atomic_version pg_atomic_uint32
#define art_init_version pg_atomic_init_u32
#define art_read_version pg_atomic_read_u32
#define art_write_version pg_atomic_write_u32
#endif

typedef struct ArtGuard
{
	ArtRef next_free; /* while its node is free */
	art_atomic_version version;
} ArtGuard;

/* From a guard to its node, which has to be aligned. */
#define ART_GUARD_SPACE TYPEALIGN(ART_NODE_ALIGN, sizeof(ArtGuard))

typedef struct ArtConcurrentControl
{
	ArtControl common;
	ArtRef free_nodes[ART_NUM_CLASSES];

	/*
	 * Each write changes the cache line of common.root, and would cost each reader a
	 * miss.  So they start from a copy.
	 */
	char gap[PG_CACHE_LINE_SIZE];
	ArtGuard root_guard;
	ArtSlot root;
} ArtConcurrentControl;

StaticAssertDecl(sizeof(ArtConcurrentControl) <= ART_DSA_SMALL_BLOCK,
				 "art_create_control leaves too little room");

static inline bool
art_is_concurrent(const ArtTree *tree)
{
	return tree->ctl->is_concurrent;
}

static inline ArtConcurrentControl *
art_concurrent_control(ArtTree *tree)
{
	Assert(art_is_concurrent(tree));
	return (ArtConcurrentControl *) tree->ctl;
}

/* For a shared tree that has just been created. */
static inline void
art_make_concurrent(ArtTree *tree)
{
	ArtConcurrentControl *ctl;

	Assert(art_is_shared(tree) && tree->ctl->nchanges == 0);
	tree->ctl->is_concurrent = true;
	ctl = art_concurrent_control(tree);
	for (int i = 0; i < ART_NUM_CLASSES; i++)
	{
		ctl->free_nodes[i] = 0;
		ctl->common.nodes[i].item_size += ART_GUARD_SPACE;

		/* The stash lives on blocks that have emptied, and ours never do. */
		ctl->common.nodes[i].shrinks = false;
	}
	art_init_version(&ctl->root_guard.version, 0);
	ctl->root = 0;
}

static inline ArtGuard *
art_node_guard(ArtNode *node)
{
	return (ArtGuard *) ((char *) node - ART_GUARD_SPACE);
}

/* There is one writer, so this needs no atomic addition. */
static inline void
art_advance_version(ArtGuard *guard, int steps)
{
	art_write_version(&guard->version,
					  art_read_version(&guard->version) + steps);
}

static inline void
art_guard_begin(ArtGuard *guard)
{
	Assert(art_read_version(&guard->version) % 2 == 0);
	art_advance_version(guard, 1);
	pg_write_barrier();
}

static inline void
art_guard_end(ArtGuard *guard)
{
	Assert(art_read_version(&guard->version) % 2 == 1);
	pg_write_barrier();
	art_advance_version(guard, 1);
}

/* These two go around a change to a node that is linked. */
static pg_always_inline void
art_begin_change(ArtNode *node, bool concurrent)
{
	if (concurrent)
		art_guard_begin(art_node_guard(node));
}

static pg_always_inline void
art_end_change(ArtNode *node, bool concurrent)
{
	if (concurrent)
		art_guard_end(art_node_guard(node));
}

/* Readers that are still in this node, which has been unlinked, must start again. */
static pg_always_inline void
art_retire_node(ArtNode *node, bool concurrent)
{
	if (!concurrent)
		return;
	art_advance_version(art_node_guard(node), 2);
	pg_write_barrier();
}

/* The guard over a slot; see art_find_owner.  In a link it would cost all other trees a word. */
static inline ArtGuard *
art_find_guard(ArtTree *tree, uint64 key, const ArtSlot *wanted)
{
	ArtNode *node = art_find_owner(tree, key, wanted, true);

	return node != NULL ? art_node_guard(node) :
						  &art_concurrent_control(tree)->root_guard;
}

/* Point a link of the tree, on the way to "key", to something else. */
static pg_always_inline void
art_relink(ArtTree *tree, ArtLink link, ArtRef ref, uint64 key, bool concurrent)
{
	ArtGuard *guard;

	Assert(concurrent == art_is_concurrent(tree));
	if (!concurrent)
	{
		*link.slot = ref;
		return;
	}
	guard = art_find_guard(tree, key, link.slot);
	art_guard_begin(guard);
	*link.slot = ref;
	if (link.slot == &tree->ctl->root)
		art_concurrent_control(tree)->root = ref;
	art_guard_end(guard);
}

/* Replace the value of "key", which is at "existing".  The two may overlap. */
static pg_always_inline void
art_overwrite(ArtTree *tree, uint64 key, void *existing, const void *cell,
			  Size cell_size, bool concurrent)
{
	ArtGuard *guard = concurrent ? art_find_guard(tree, key, NULL) : NULL;

	if (concurrent)
		art_guard_begin(guard);
	memmove(existing, cell, cell_size);
	if (concurrent)
		art_guard_end(guard);
}

/* A pool counts the nodes in use, so it grows only when none is free. */
static inline ArtRef
art_new_guarded_node(ArtTree *tree, int size_class)
{
	ArtRef *first_free = &art_concurrent_control(tree)->free_nodes[size_class];
	ArtPool *pool = &tree->ctl->nodes[size_class];
	ArtRef ref = *first_free;

	if (ref != 0)
	{
		*first_free = art_node_guard(art_node_at(tree, ref, true))->next_free;
		pool->count++;
		return ref;
	}
	ref = art_pool_push(&tree->space, pool) + ART_GUARD_SPACE;
	art_init_version(&art_node_guard(art_node_at(tree, ref, true))->version, 0);
	return ref;
}

/* "ref" is untagged, and its node retired. */
static inline void
art_free_guarded_node(ArtTree *tree, ArtRef ref, ArtNode *node)
{
	ArtRef *first_free =
		&art_concurrent_control(tree)->free_nodes[node->size_class];

	art_node_guard(node)->next_free = *first_free;
	*first_free = ref;
	tree->ctl->nodes[node->size_class].count--;
}
