/*-------------------------------------------------------------------------
 *
 * radixtree/guard.h
 *	  How the readers and writers of an RT_CONCURRENT tree keep out of each other's way.
 *
 * Each node has a guard in front of it: a version that covers the node and its leaves.
 * The root has one too.  A process notes a version, reads what that covers, and trusts it
 * only if the version is still the same (walk.h).  To lock a node, a writer makes the
 * version that it noted odd, which fails if the node has changed.  This is optimistic lock
 * coupling, from Leis and others, "The ART of Practical Synchronization" (DaMoN 2016).
 * Writers keep four rules:
 *
 * 1. A node is locked while it changes, and while it is unlinked.  So is its parent, if a
 *    slot of that changes.  Unlocking advances the version once more.
 * 2. Who has a lock does nothing that can raise an error or wait.  If a second lock or
 *    some memory is not at hand, it unlocks all and starts again.  So there is no
 *    deadlock, and no lock is left behind.
 * 3. A node's memory holds nodes of that size, behind the same guard, until the tree's
 *    epoch advances.  Then it may hold anything, so readers check the epoch as well.  No
 *    writer is at work at that moment (lane.h).
 * 4. That memory stays mapped until the tree is freed (see ArtSupply).
 *
 * If readers announced themselves, the last two would not be needed.  But then they would
 * write to shared memory, and one that stopped would hold back all reuse.
 *
 * test/model/ checks these rules.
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
typedef pg_atomic_uint64 ArtGuard;
#define art_init_version pg_atomic_init_u64
#define art_read_version pg_atomic_read_u64
#define art_write_version pg_atomic_write_u64
#define art_swap_version pg_atomic_compare_exchange_u64
#else
typedef uint32 ArtVersion;
typedef pg_atomic_uint32 ArtGuard;
#define art_init_version pg_atomic_init_u32
#define art_read_version pg_atomic_read_u32
#define art_write_version pg_atomic_write_u32
#define art_swap_version pg_atomic_compare_exchange_u32
#endif

StaticAssertDecl(sizeof(ArtGuard) <= sizeof(uint64),
				 "a node's preamble has one word for its guard");

enum
{
	/* A change takes nanoseconds, so after this many tries its writer has no CPU. */
	ART_TRIES_BEFORE_SLEEP = 200,
	ART_SLEEP_MICROSECONDS = 100,
};

typedef struct ArtConcurrentControl
{
	ArtControl common;
	ArtRef lanes;
	LWLock memory_lock; /* for the pools, the supply and common.holes */

	/* The rest is read by each operation and seldom written, so it has its own cache line. */
	char gap[PG_CACHE_LINE_SIZE / 2];
	ArtGuard root_guard;
	ArtRef root; /* a copy */
	ArtGuard epoch;
	int nlanes;
	bool lanes_are_open;
	bool lanes_are_drained;
} ArtConcurrentControl;

StaticAssertDecl(sizeof(ArtConcurrentControl) <= ART_DSA_SMALL_BLOCK,
				 "a shared tree's control would take a size class of its own");

/* A guard, and its version before we read what it covers. */
typedef struct ArtWatch
{
	ArtGuard *guard;
	ArtVersion version;
} ArtWatch;

static pg_always_inline ArtConcurrentControl *
art_concurrent_control(const ArtTree *tree)
{
	Assert(tree->layout->concurrent);
	return (ArtConcurrentControl *) tree->ctl;
}

static pg_always_inline ArtGuard *
art_node_guard(ArtNode *node, const ArtLayout *layout)
{
	Assert(layout->concurrent);
	return (ArtGuard *) art_path_word(node, layout->key_words);
}

/*
 * A read barrier must follow.  An odd version is noted as the one before it, which
 * is gone for good, so that the first check fails.
 */
static pg_always_inline ArtWatch
art_watch(ArtGuard *guard)
{
	ArtWatch watch = {guard, art_read_version(guard) & ~(ArtVersion) 1};

	return watch;
}

/* Is all that we have read since the watch began still so? */
static pg_always_inline bool
art_is_unchanged(ArtWatch watch)
{
	pg_read_barrier();
	return likely(art_read_version(watch.guard) == watch.version);
}

/* This is a full barrier. */
static pg_always_inline bool
art_try_lock(ArtWatch watch)
{
	return art_swap_version(watch.guard, &watch.version, watch.version + 1);
}

static pg_always_inline void
art_unlock(ArtWatch watch)
{
	Assert(art_read_version(watch.guard) == watch.version + 1);
	pg_write_barrier();
	art_write_version(watch.guard, watch.version + 2);
}

/* For the only writer, before it gives memory another use. */
static inline void
art_advance_epoch(ArtTree *tree)
{
	ArtGuard *epoch = &art_concurrent_control(tree)->epoch;

	pg_write_barrier();
	art_write_version(epoch, art_read_version(epoch) + 2);
	pg_write_barrier();
}

/*
 * Mapping a segment can raise an error.  So a writer maps all that the tree uses before it
 * takes a lock, and checks afterwards that none has been added.
 */
static pg_always_inline bool
art_segments_are_mapped(const ArtTree *tree)
{
	return likely(tree->mapped_anchors == tree->ctl->supply.anchors);
}

static art_noinline void
art_map_segments(ArtTree *tree)
{
	ArtRef first = *(volatile ArtRef *) &tree->ctl->supply.anchors;

	pg_read_barrier();
	for (ArtRef anchor = first, previous = 0; anchor != previous;)
	{
		previous = anchor;
		anchor = art_block_at(&tree->space, anchor)->next_anchor;
	}
	tree->mapped_anchors = first;
}

/* Between two tries.  It returns the next value of "tries", which starts at 0. */
static art_noinline int
art_wait_for_writer(int tries)
{
	CHECK_FOR_INTERRUPTS();
	if (tries < ART_TRIES_BEFORE_SLEEP)
	{
		art_spin_delay();
		return tries + 1;
	}
	pg_usleep(ART_SLEEP_MICROSECONDS);
	return tries;
}
