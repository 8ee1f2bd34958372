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
#ifndef ART_READ_H
#define ART_READ_H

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
 * A read barrier must follow.  An odd version is noted as the one before it, which
 * is gone for good, so that the first check fails.
 */
static pg_attribute_always_inline ArtWatch
art_watch(ArtGuard *guard)
{
	ArtWatch watch = {guard,
					  art_read_version(&guard->version) & ~(ArtVersion) 1};

	return watch;
}

/* Can we trust all that we have read under the watch? */
static pg_attribute_always_inline bool
art_is_undisturbed(ArtWatch watch)
{
	pg_read_barrier();
	return likely(art_read_version(&watch.guard->version) == watch.version);
}

/* Unless this finds the key, it can leave rubbish in "cell". */
static pg_attribute_always_inline ArtReading
art_try_read(ArtTree *tree, uint64 key, void *cell, Size cell_size)
{
	ArtConcurrentControl *ctl = art_concurrent_control(tree);
	ArtWatch watch = art_watch(&ctl->root_guard);
	int shift = ART_TOP_SHIFT;
	ArtSlot entry;
	const ArtLeaf *leaf;

	pg_read_barrier();
	entry = ctl->root;
	for (;; shift -= ART_SPAN)
	{
		ArtKind kind = art_ref_kind(entry);
		ArtWatch parent = watch;
		ArtNode *node;
		const ArtSlot *slot = NULL;

		if (!art_is_undisturbed(parent))
			return ART_READ_DISTURBED;
		if (kind == ART_EMPTY)
			return ART_READ_ABSENT;
		if (kind == ART_LEAF)
			break;

		/* Before we saw its version, the node may have been freed and used again. */
		node = art_node_at(tree, entry, true);
		watch = art_watch(art_node_guard(node));
		if (!art_is_undisturbed(parent))
			return ART_READ_DISTURBED;

		if (entry & ART_SKIPS)
		{
			uint64 path = node->path;

			shift = art_path_shift(path);
			if (art_path_covers(path, key))
				slot = art_node_peek(node, kind, art_chunk(key, shift));
		}
		else
			slot = art_node_peek(node, kind, art_chunk(key, shift));
		entry = slot != NULL ? *slot : 0;

		if (shift == 0 && slot != NULL && art_cell_fits_slot(cell_size))
		{
			memcpy(cell, &entry, Min(cell_size, sizeof(entry)));
			return art_is_undisturbed(watch) ? ART_READ_FOUND :
											   ART_READ_DISTURBED;
		}
	}

	leaf = art_leaf_at(tree, entry, true);
	if (leaf->key != key)
		return art_is_undisturbed(watch) ? ART_READ_ABSENT : ART_READ_DISTURBED;
	memcpy(cell, leaf->cell, cell_size);
	return art_is_undisturbed(watch) ? ART_READ_FOUND : ART_READ_DISTURBED;
}

/* Between two tries; "tries" starts at 0. */
static art_noinline void
art_wait_for_writer(int *tries)
{
	CHECK_FOR_INTERRUPTS();
	if (*tries < ART_TRIES_BEFORE_SLEEP)
	{
		(*tries)++;
		pg_spin_delay();
	}
	else
		pg_usleep(ART_SLEEP_MICROSECONDS);
}

#endif /* ART_READ_H */
