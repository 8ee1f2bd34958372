/*-------------------------------------------------------------------------
 *
 * radixtree/read.h
 *	  Reading a value with no lock, beside a writer.  guard.h has the protocol.
 *
 * Until its guard has been checked, what a reader loaded may be any mixture of old
 * and new.  It may steer a search within that node, whose class bounds all counts
 * and indexes, but it is never followed to another.
 *
 *-------------------------------------------------------------------------
 */

enum
{
	/* A change takes nanoseconds, so after this many tries the writer has no CPU. */
	ART_TRIES_BEFORE_SLEEP = 200,
	ART_SLEEP_MICROSECONDS = 100,
};

typedef enum ArtReading
{
	ART_READ_ABSENT,
	ART_READ_FOUND,
	ART_READ_DISTURBED,
} ArtReading;

/* A guard, and its version before we read what it covers. */
typedef struct ArtWatch
{
	ArtGuard *guard;
	ArtVersion version;
} ArtWatch;

/*
 * The top node as this process last saw it, if it is full and above the last level.
 * While its version lasts, a read can start there and pass the root by.
 */
typedef struct ArtTop
{
	ArtWatch watch; /* its guard is NULL for none */
	uint64 path;
} ArtTop;

/*
 * A read barrier must follow.  An odd version is noted as the one before it, which
 * is gone for good, so that the first check fails.
 */
static pg_always_inline ArtWatch
art_watch(ArtGuard *guard)
{
	ArtWatch watch = {guard,
					  art_read_version(&guard->version) & ~(ArtVersion) 1};

	return watch;
}

/* Can we trust all that we have read under the watch? */
static pg_always_inline bool
art_is_undisturbed(ArtWatch watch)
{
	pg_read_barrier();
	return likely(art_read_version(&watch.guard->version) == watch.version);
}

static pg_always_inline ArtReading
art_if_undisturbed(ArtWatch watch, ArtReading reading)
{
	return art_is_undisturbed(watch) ? reading : ART_READ_DISTURBED;
}

/*
 * Step from a node to its child, whose ref has been checked.  Before we see the child's
 * version, it may have been freed and used again, so the parent is checked once more.
 */
static pg_always_inline bool
art_watch_child(ArtWatch *watch, ArtNode *child)
{
	ArtWatch parent = *watch;

	*watch = art_watch(art_node_guard(child));
	return art_is_undisturbed(parent);
}

/*
 * Go on from an entry that was loaded under the watch, and whose node would be at
 * "shift".  Unless this finds the key, it can leave rubbish in "cell".
 *
 * Without "may_map" a new segment counts as a disturbance.  The loop then calls no
 * function and saves few registers, which lets the CPU start the next read sooner.
 */
static pg_always_inline ArtReading
art_read_below(ArtTree *tree, ArtWatch watch, ArtSlot entry, int shift,
			   uint64 key, void *cell, Size cell_size, bool may_map)
{
	char *tagged;
	const ArtLeaf *leaf;

	for (;; shift -= ART_SPAN)
	{
		ArtKind kind = art_ref_kind(entry);
		ArtNode *node;
		const ArtSlot *slot;

		if (!art_is_undisturbed(watch))
			return ART_READ_DISTURBED;
		if (entry == 0)
			return ART_READ_ABSENT;
		tagged = may_map ? (char *) art_address(&tree->space, entry, true) :
						   art_address_if_mapped(&tree->space, entry);
		if (unlikely(tagged == NULL))
			return ART_READ_DISTURBED;
		if (art_ref_is(entry, ART_FULL) && shift > 0)
		{
			node = (ArtNode *) (tagged - ART_FULL);
			if (!art_watch_child(&watch, node))
				return ART_READ_DISTURBED;
			entry = ((ArtFullNode *) node)->slots[art_chunk(key, shift)];
			continue;
		}
		if (kind == ART_LEAF)
			break;

		node = (ArtNode *) (tagged - (entry & ART_TAG_MASK));
		if (kind == ART_VECTOR)
			art_prefetch_vector_slots(node);
		if (!art_watch_child(&watch, node))
			return ART_READ_DISTURBED;
		if (entry & ART_SKIPS)
		{
			uint64 path = node->path;

			if (!art_path_covers(path, key))
				return art_if_undisturbed(watch, ART_READ_ABSENT);
			shift = art_path_shift(path);
		}
		slot = art_node_peek(node, kind, art_chunk(key, shift));
		if (slot == NULL)
			return art_if_undisturbed(watch, ART_READ_ABSENT);
		entry = *slot;
		if (shift == 0 && art_cell_fits_slot(cell_size))
		{
			memcpy(cell, &entry, Min(cell_size, sizeof(entry)));
			return art_if_undisturbed(watch, ART_READ_FOUND);
		}
	}

	leaf = (ArtLeaf *) (tagged - ART_LEAF);
	if (leaf->key != key)
		return art_if_undisturbed(watch, ART_READ_ABSENT);
	memcpy(cell, leaf->cell, cell_size);
	return art_if_undisturbed(watch, ART_READ_FOUND);
}

static pg_always_inline ArtReading
art_read_from_root(ArtTree *tree, ArtTop *top, uint64 key, void *cell,
				   Size cell_size)
{
	/* The Assert of art_concurrent_control would load what no watch covers. */
	ArtConcurrentControl *ctl = (ArtConcurrentControl *) tree->ctl;
	ArtWatch watch = art_watch(&ctl->root_guard);
	ArtSlot root;

	pg_read_barrier();
	root = ctl->root;
	top->watch.guard = NULL;
	if (art_ref_kind(root) == ART_FULL && art_is_undisturbed(watch))
	{
		ArtNode *node = art_node_at(tree, root, true);
		ArtWatch child = watch;

		if (art_watch_child(&child, node))
		{
			top->path = node->path;
			if (art_is_undisturbed(child) && art_path_shift(top->path) > 0)
				top->watch = child;
		}
	}
	return art_read_below(tree, watch, root, ART_TOP_SHIFT, key, cell,
						  cell_size, true);
}

/* The short way.  It counts as disturbed if it does not apply. */
static pg_always_inline ArtReading
art_read_from_top(ArtTree *tree, const ArtTop *top, uint64 key, void *cell,
				  Size cell_size)
{
	int shift = art_path_shift(top->path);
	const ArtFullNode *node;

	if (top->watch.guard == NULL || !art_path_covers(top->path, key))
		return ART_READ_DISTURBED;
	node = (ArtFullNode *) ((char *) top->watch.guard + ART_GUARD_SPACE);
	return art_read_below(tree, top->watch, node->slots[art_chunk(key, shift)],
						  shift - ART_SPAN, key, cell, cell_size, false);
}

/* Between two tries; "tries" starts at 0. */
static art_noinline void
art_wait_for_writer(int *tries)
{
	CHECK_FOR_INTERRUPTS();
	if (*tries < ART_TRIES_BEFORE_SLEEP)
	{
		(*tries)++;
		art_spin_delay();
	}
	else
		pg_usleep(ART_SLEEP_MICROSECONDS);
}
