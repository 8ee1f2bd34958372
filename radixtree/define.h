/*-------------------------------------------------------------------------
 *
 * radixtree/define.h
 *	  The functions of one tree: typed shells around the shared algorithms.
 *
 * No include guard: it is read once for each tree.
 *
 *-------------------------------------------------------------------------
 */

#ifdef RT_SHMEM
#define ART_SHARED true
#else
#define ART_SHARED false
#endif

#ifdef RT_CONCURRENT
#define ART_CONCURRENT true
#else
#define ART_CONCURRENT false
#endif

#ifdef RT_KEY_SIZE
#define ART_KEY_SIZE (RT_KEY_SIZE)
#else
#define ART_KEY_SIZE 8
#endif
#define ART_KEY_WORDS ((ART_KEY_SIZE + 7) / 8)

StaticAssertDecl(ART_KEY_SIZE >= 1 && ART_KEY_WORDS <= ART_MAX_KEY_WORDS,
				 "RT_KEY_SIZE must be from 1 to 64");

#ifdef RT_VARLEN_VALUE_SIZE
#define ART_CELL_SIZE (ART_SHARED ? sizeof(dsa_pointer) : sizeof(uintptr_t))
#define ART_HAS_SHORT_WAY false
#else
#define ART_CELL_SIZE sizeof(RT_VALUE_TYPE)
#define ART_HAS_SHORT_WAY \
	(art_takes_shortcuts(ART_LAYOUT) && !art_has_leaves(ART_LAYOUT))
#endif

#ifdef RT_RUNTIME_EMBEDDABLE_VALUE
#define ART_EMBEDDABLE true
#else
#define ART_EMBEDDABLE false
#endif

static const ArtLayout ART_NAME(art_layout) = {
	ART_CELL_SIZE, ART_KEY_SIZE, ART_KEY_WORDS, ART_SHARED, ART_CONCURRENT};

#define ART_LAYOUT (&ART_NAME(art_layout))

struct ART_TREE
{
	ArtTree base;
	ArtControl *ctl; /* for callers that read tree->ctl->num_keys */
#ifdef RT_CONCURRENT
	ArtTop top;
#endif
};

struct ART_ITER
{
	ArtCursor cursor;
};

/* From the caller's form of a key to the algorithms', and back. */
static pg_always_inline void
ART_NAME(art_import)(uint64 *words, ART_KEY key)
{
#ifdef RT_KEY_SIZE
	art_key_from_bytes(words, key, ART_LAYOUT);
#else
	words[0] = key;
#endif
}

static pg_always_inline void
ART_NAME(art_export)(ART_KEY_DATA *key_p, const uint64 *words)
{
#ifdef RT_KEY_SIZE
	art_key_to_bytes(key_p, words, ART_LAYOUT);
#else
	*key_p = words[0];
#endif
}

#ifdef RT_VARLEN_VALUE_SIZE
static inline Size
ART_NAME(art_size_of)(void *value)
{
	RT_VALUE_TYPE *value_p art_unused = (RT_VALUE_TYPE *) value;

	return RT_VARLEN_VALUE_SIZE(value_p);
}
#endif

static pg_always_inline RT_VALUE_TYPE *
ART_NAME(art_value_of)(ArtTree *tree, void *cell)
{
#ifdef RT_VARLEN_VALUE_SIZE
	if (cell != NULL)
		return (RT_VALUE_TYPE *) art_box_value(tree, cell, ART_SHARED);
#endif
	return (RT_VALUE_TYPE *) cell;
}

#ifdef RT_SHMEM

RT_SCOPE ART_TREE *
ART_NAME(create)(dsa_area *dsa, int tranche_id)
{
	ART_TREE *tree = (ART_TREE *) art_open(CurrentMemoryContext,
										   sizeof(ART_TREE), dsa, ART_LAYOUT);

	art_create_control(&tree->base, ART_CONCURRENT ?
										sizeof(ArtConcurrentControl) :
										sizeof(ArtControl));
	if (ART_CONCURRENT)
		art_create_lanes(&tree->base, tranche_id);
	tree->ctl = tree->base.ctl;
	LWLockInitialize(&tree->ctl->lock, tranche_id);
	return tree;
}

RT_SCOPE ART_TREE *
ART_NAME(attach)(dsa_area *dsa, dsa_pointer handle)
{
	ART_TREE *tree;

	art_check_handle(dsa, handle, ART_LAYOUT);
	tree = (ART_TREE *) art_open(CurrentMemoryContext, sizeof(ART_TREE), dsa,
								 ART_LAYOUT);
	art_use_control(&tree->base, handle);
	if (ART_CONCURRENT)
		art_attach_lanes(&tree->base);
	tree->ctl = tree->base.ctl;
	return tree;
}

RT_SCOPE void
ART_NAME(detach)(ART_TREE *tree)
{
	MemoryContextDelete(tree->base.space.context);
}

RT_SCOPE dsa_pointer
ART_NAME(get_handle)(ART_TREE *tree)
{
	Assert(tree->ctl->magic == ART_TREE_MAGIC);
	return tree->ctl->handle;
}

RT_SCOPE void
ART_NAME(lock_exclusive)(ART_TREE *tree)
{
	art_lock_tree(&tree->base, LW_EXCLUSIVE, ART_LAYOUT);
}

RT_SCOPE void
ART_NAME(lock_share)(ART_TREE *tree)
{
	art_lock_tree(&tree->base, LW_SHARED, ART_LAYOUT);
}

RT_SCOPE void
ART_NAME(unlock)(ART_TREE *tree)
{
	Assert(tree->ctl->magic == ART_TREE_MAGIC);
	LWLockRelease(&tree->ctl->lock);
}

#else

RT_SCOPE ART_TREE *
ART_NAME(create)(MemoryContext ctx)
{
	ART_TREE *tree =
		(ART_TREE *) art_open(ctx, sizeof(ART_TREE), NULL, ART_LAYOUT);

	art_create_control(&tree->base, sizeof(ArtControl));
	tree->ctl = tree->base.ctl;
	return tree;
}

#endif /* RT_SHMEM */

RT_SCOPE void
ART_NAME(free)(ART_TREE *tree)
{
#ifdef RT_SHMEM
#ifdef RT_VARLEN_VALUE_SIZE
	ArtCursor cursor;

	/* Local boxes go with their context. */
	art_cursor_init_all(&cursor, &tree->base, ART_LAYOUT);
	art_box_free_range(&cursor, ART_NAME(art_size_of), ART_LAYOUT);
	art_box_free_loose(&tree->base);
#endif
	if (ART_CONCURRENT)
		art_destroy_lanes(&tree->base);
	art_destroy_shared(&tree->base);
#endif
	/* This process's memory, which for a local tree is all of it. */
	MemoryContextDelete(tree->base.space.context);
}

RT_SCOPE RT_VALUE_TYPE *
ART_NAME(find)(ART_TREE *tree, ART_KEY key)
{
	uint64 words[ART_KEY_WORDS];

	ART_NAME(art_import)(words, key);
	return ART_NAME(art_value_of)(&tree->base,
								  art_lookup(&tree->base, words, ART_LAYOUT));
}

RT_SCOPE void
ART_NAME(find_batch)(ART_TREE *tree, const ART_KEY_DATA *keys, int n,
					 RT_VALUE_TYPE **results)
{
	for (Size done = 0; done < (Size) Max(n, 0); done += ART_BATCH_SIZE)
	{
		void *cells[ART_BATCH_SIZE];
		int batch = Min(n - (int) done, (int) ART_BATCH_SIZE);
#ifdef RT_KEY_SIZE
		uint64 words[ART_BATCH_SIZE * ART_KEY_WORDS];

		for (int i = 0; i < batch; i++)
			ART_NAME(art_import)
		(&words[i * ART_KEY_WORDS],
		 (const char *) keys + (done + i) * ART_KEY_SIZE);
#else
		const uint64 *words = keys + done;
#endif

		art_lookup_batch(&tree->base, words, batch, cells, ART_LAYOUT);
		for (int i = 0; i < batch; i++)
			*results++ = ART_NAME(art_value_of)(&tree->base, cells[i]);
	}
}

/*
 * set and delete try a short way first.  The long way is a function of its own,
 * so that the short one saves no registers.
 */
static art_noinline bool
ART_NAME(art_set)(ArtTree *tree, ART_KEY key, RT_VALUE_TYPE *value_p)
{
	uint64 words[ART_KEY_WORDS];

	ART_NAME(art_import)(words, key);
#ifdef RT_VARLEN_VALUE_SIZE
	return art_box_set(tree, words, value_p, ART_NAME(art_size_of),
					   ART_EMBEDDABLE, ART_LAYOUT);
#else
	return art_insert(tree, words, value_p, true, ART_LAYOUT) != NULL;
#endif
}

RT_SCOPE bool
ART_NAME(set)(ART_TREE *tree, ART_KEY key, RT_VALUE_TYPE *value_p)
{
	uint64 words[ART_KEY_WORDS];
	bool found;

	ART_NAME(art_import)(words, key);
	if (ART_HAS_SHORT_WAY &&
		art_insert_in_place(&tree->base, words,
							art_cell_as_entry(value_p, ART_LAYOUT), true,
							&found, ART_LAYOUT) != NULL)
		return found;
	return ART_NAME(art_set)(&tree->base, key, value_p);
}

#ifdef RT_USE_DELETE
static art_noinline bool
ART_NAME(art_delete)(ArtTree *tree, ART_KEY key)
{
	uint64 words[ART_KEY_WORDS];

	ART_NAME(art_import)(words, key);
#ifdef RT_VARLEN_VALUE_SIZE
	{
		void *cell = art_lookup(tree, words, ART_LAYOUT);

		if (cell == NULL)
			return false;
		art_box_free_cell(tree, cell, ART_NAME(art_size_of), ART_SHARED);
	}
#endif
	return art_remove(tree, words, NULL, ART_LAYOUT) > 0;
}

RT_SCOPE bool ART_NAME(delete)(ART_TREE *tree, ART_KEY key)
{
	uint64 words[ART_KEY_WORDS];

	ART_NAME(art_import)(words, key);
	if (ART_HAS_SHORT_WAY && art_remove_in_place(&tree->base, words, ART_LAYOUT))
		return true;
	return ART_NAME(art_delete)(&tree->base, key);
}
#endif

#ifdef RT_CONCURRENT
static art_noinline bool
ART_NAME(art_read)(ART_TREE *tree, ART_KEY key, RT_VALUE_TYPE *value_p)
{
	uint64 words[ART_KEY_WORDS];
	RT_VALUE_TYPE copy;
	ArtReading reading;
	int tries = 0;

	ART_NAME(art_import)(words, key);
	memset(&copy, 0, sizeof(copy)); /* keep compiler quiet */
	while ((reading = art_read_from_root(&tree->base, &tree->top, words, &copy,
										 ART_LAYOUT)) == ART_READ_DISTURBED)
		tries = art_wait_for_writer(tries);
	if (reading == ART_READ_FOUND)
		memcpy(value_p, &copy, ART_CELL_SIZE);
	return reading == ART_READ_FOUND;
}

RT_SCOPE bool
ART_NAME(read)(ART_TREE *tree, ART_KEY key, RT_VALUE_TYPE *value_p)
{
	uint64 words[ART_KEY_WORDS];
	RT_VALUE_TYPE copy; /* so that the caller never sees a torn value */
	ArtReading reading;

	ART_NAME(art_import)(words, key);
	reading =
		art_read_from_top(&tree->base, &tree->top, words, &copy, ART_LAYOUT);
	if (unlikely(reading == ART_READ_DISTURBED))
		return ART_NAME(art_read)(tree, key, value_p);
	if (reading == ART_READ_FOUND)
		memcpy(value_p, &copy, ART_CELL_SIZE);
	return reading == ART_READ_FOUND;
}

RT_SCOPE ArtWriteResult
ART_NAME(write)(ART_TREE *tree, ART_KEY key, RT_VALUE_TYPE const *value_p)
{
	uint64 words[ART_KEY_WORDS];

	ART_NAME(art_import)(words, key);
	return art_write(&tree->base, words, value_p, ART_LAYOUT);
}

#ifdef RT_USE_DELETE
RT_SCOPE bool
ART_NAME(erase)(ART_TREE *tree, ART_KEY key)
{
	uint64 words[ART_KEY_WORDS];

	ART_NAME(art_import)(words, key);
	return art_erase(&tree->base, words, ART_LAYOUT);
}
#endif
#endif /* RT_CONCURRENT */

#ifdef RT_USE_EXTENDED

#ifndef RT_VARLEN_VALUE_SIZE
static art_noinline void *
ART_NAME(art_find_or_insert)(ArtTree *tree, ART_KEY key, bool *found)
{
	static const char zeros[sizeof(RT_VALUE_TYPE)] = {0};
	uint64 words[ART_KEY_WORDS];
	void *cell;

	ART_NAME(art_import)(words, key);
	cell = art_insert(tree, words, zeros, false, ART_LAYOUT);

	/* The insert may have ended with a compaction, which can move the new cell. */
	*found = cell != NULL;
	return *found ? cell : art_lookup(tree, words, ART_LAYOUT);
}

RT_SCOPE RT_VALUE_TYPE *
ART_NAME(find_or_insert)(ART_TREE *tree, ART_KEY key, bool *found)
{
	uint64 words[ART_KEY_WORDS];
	void *cell = NULL;

	ART_NAME(art_import)(words, key);
	if (ART_HAS_SHORT_WAY)
		cell = art_insert_in_place(&tree->base, words, 0, false, found,
								   ART_LAYOUT);
	if (cell == NULL)
		cell = ART_NAME(art_find_or_insert)(&tree->base, key, found);
	return (RT_VALUE_TYPE *) cell;
}
#endif

static pg_always_inline RT_VALUE_TYPE *
ART_NAME(art_find_nearest)(ArtTree *tree, ART_KEY key, bool upward,
						   ART_KEY_DATA *found_key)
{
	uint64 words[ART_KEY_WORDS];
	uint64 found[ART_KEY_WORDS] = {0};
	void *cell;

	ART_NAME(art_import)(words, key);
	cell = art_find_nearest(tree, words, upward, found, ART_LAYOUT);
	if (cell != NULL)
		ART_NAME(art_export)(found_key, found);
	return ART_NAME(art_value_of)(tree, cell);
}

RT_SCOPE RT_VALUE_TYPE *
ART_NAME(find_ge)(ART_TREE *tree, ART_KEY key, ART_KEY_DATA *found_key)
{
	return ART_NAME(art_find_nearest)(&tree->base, key, true, found_key);
}

RT_SCOPE RT_VALUE_TYPE *
ART_NAME(find_le)(ART_TREE *tree, ART_KEY key, ART_KEY_DATA *found_key)
{
	return ART_NAME(art_find_nearest)(&tree->base, key, false, found_key);
}

#ifdef RT_USE_DELETE
RT_SCOPE uint64
ART_NAME(delete_range)(ART_TREE *tree, ART_KEY first, ART_KEY last)
{
	uint64 first_words[ART_KEY_WORDS];
	uint64 last_words[ART_KEY_WORDS];

	ART_NAME(art_import)(first_words, first);
	ART_NAME(art_import)(last_words, last);
#ifdef RT_VARLEN_VALUE_SIZE
	{
		ArtCursor cursor;

		art_cursor_init(&cursor, &tree->base, first_words, last_words,
						ART_LAYOUT);
		art_box_free_range(&cursor, ART_NAME(art_size_of), ART_LAYOUT);
	}
#endif
	return art_remove_range(&tree->base, first_words, last_words, ART_LAYOUT);
}
#endif

#endif /* RT_USE_EXTENDED */

RT_SCOPE ART_ITER *
ART_NAME(begin_iterate_range)(ART_TREE *tree, ART_KEY first, ART_KEY last)
{
	ART_ITER *iter = (ART_ITER *) palloc(sizeof(ART_ITER));
	uint64 first_words[ART_KEY_WORDS];
	uint64 last_words[ART_KEY_WORDS];

	ART_NAME(art_import)(first_words, first);
	ART_NAME(art_import)(last_words, last);
	art_cursor_init(&iter->cursor, &tree->base, first_words, last_words,
					ART_LAYOUT);
	return iter;
}

RT_SCOPE ART_ITER *
ART_NAME(begin_iterate)(ART_TREE *tree)
{
	ART_ITER *iter = (ART_ITER *) palloc(sizeof(ART_ITER));

	art_cursor_init_all(&iter->cursor, &tree->base, ART_LAYOUT);
	return iter;
}

RT_SCOPE RT_VALUE_TYPE *
ART_NAME(iterate_next)(ART_ITER *iter, ART_KEY_DATA *key_p)
{
	void *cell;

#ifdef RT_VARLEN_VALUE_SIZE
	/* Replacing a value moves no node, but can unmap the old one's segment. */
	art_begin_read(iter->cursor.tree, ART_LAYOUT);
#endif
	cell = art_cursor_next(&iter->cursor, ART_LAYOUT);
	if (cell == NULL)
		return NULL;
	ART_NAME(art_export)(key_p, iter->cursor.latest);
	return ART_NAME(art_value_of)(iter->cursor.tree, cell);
}

RT_SCOPE void
ART_NAME(end_iterate)(ART_ITER *iter)
{
	pfree(iter);
}

RT_SCOPE uint64
ART_NAME(num_keys)(ART_TREE *tree)
{
	/* That adds up what the lanes have counted. */
	if (ART_CONCURRENT)
		art_begin_read(&tree->base, ART_LAYOUT);
	return art_num_keys(&tree->base);
}

RT_SCOPE uint64
ART_NAME(memory_usage)(ART_TREE *tree)
{
	Assert(tree->ctl->magic == ART_TREE_MAGIC);
	return art_space_usage(&tree->base.space);
}

RT_SCOPE void
ART_NAME(get_stats)(ART_TREE *tree, RadixTreeStats *stats)
{
	art_collect_stats(&tree->base, stats);
}

#ifdef RT_DEBUG
RT_SCOPE void
ART_NAME(stats)(ART_TREE *tree)
{
	art_print_stats(&tree->base);
}

RT_SCOPE bool
ART_NAME(verify)(ART_TREE *tree, const char **reason)
{
	const char *problem = art_check_tree(&tree->base);

	if (reason != NULL)
		*reason = problem;
	return problem == NULL;
}
#endif

#undef ART_SHARED
#undef ART_CONCURRENT
#undef ART_KEY_SIZE
#undef ART_KEY_WORDS
#undef ART_CELL_SIZE
#undef ART_HAS_SHORT_WAY
#undef ART_EMBEDDABLE
#undef ART_LAYOUT
