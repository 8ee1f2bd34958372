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

#ifdef RT_VARLEN_VALUE_SIZE
#define ART_CELL_SIZE art_box_cell_size(ART_SHARED)
#define ART_IN_SLOT false
#else
#define ART_CELL_SIZE sizeof(RT_VALUE_TYPE)
#define ART_IN_SLOT art_cell_fits_slot(ART_CELL_SIZE)
#endif

#ifdef RT_RUNTIME_EMBEDDABLE_VALUE
#define ART_EMBEDDABLE true
#else
#define ART_EMBEDDABLE false
#endif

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
	ART_TREE *tree =
		(ART_TREE *) art_open(CurrentMemoryContext, sizeof(ART_TREE), dsa);

	art_create_control(&tree->base, ART_CELL_SIZE);
	if (ART_CONCURRENT)
		art_make_concurrent(&tree->base);
	tree->ctl = tree->base.ctl;
	LWLockInitialize(&tree->ctl->lock, tranche_id);
	return tree;
}

RT_SCOPE ART_TREE *
ART_NAME(attach)(dsa_area *dsa, dsa_pointer handle)
{
	ART_TREE *tree;

	art_check_handle(dsa, handle, ART_CELL_SIZE, ART_CONCURRENT);
	tree = (ART_TREE *) art_open(CurrentMemoryContext, sizeof(ART_TREE), dsa);
	art_use_control(&tree->base, handle);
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
	Assert(tree->ctl->magic == ART_TREE_MAGIC);
	LWLockAcquire(&tree->ctl->lock, LW_EXCLUSIVE);
}

RT_SCOPE void
ART_NAME(lock_share)(ART_TREE *tree)
{
	Assert(tree->ctl->magic == ART_TREE_MAGIC);
	LWLockAcquire(&tree->ctl->lock, LW_SHARED);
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
	ART_TREE *tree = (ART_TREE *) art_open(ctx, sizeof(ART_TREE), NULL);

	art_create_control(&tree->base, ART_CELL_SIZE);
	tree->ctl = tree->base.ctl;
	return tree;
}

#endif /* RT_SHMEM */

RT_SCOPE void
ART_NAME(free)(ART_TREE *tree)
{
#ifdef RT_SHMEM
#ifdef RT_VARLEN_VALUE_SIZE
	/* Local boxes go with their context. */
	art_box_free_range(&tree->base, 0, PG_UINT64_MAX, ART_NAME(art_size_of),
					   true);
	art_box_free_loose(&tree->base);
#endif
	art_destroy_shared(&tree->base);
#endif
	/* This process's memory, which for a local tree is all of it. */
	MemoryContextDelete(tree->base.space.context);
}

RT_SCOPE RT_VALUE_TYPE *
ART_NAME(find)(ART_TREE *tree, uint64 key)
{
	return ART_NAME(art_value_of)(
		&tree->base, art_lookup(&tree->base, key, ART_CELL_SIZE, ART_SHARED));
}

RT_SCOPE void
ART_NAME(find_batch)(ART_TREE *tree, const uint64 *keys, int n,
					 RT_VALUE_TYPE **results)
{
	while (n > 0)
	{
		void *cells[ART_BATCH_SIZE];
		int batch = Min(n, ART_BATCH_SIZE);

		art_lookup_batch(&tree->base, keys, batch, cells, ART_CELL_SIZE,
						 ART_SHARED);
		for (int i = 0; i < batch; i++)
			*results++ = ART_NAME(art_value_of)(&tree->base, cells[i]);
		keys += batch;
		n -= batch;
	}
}

/*
 * set and delete try a short way first.  The long way is a function of its own,
 * so that the short one saves no registers.
 */
static art_noinline bool
ART_NAME(art_set)(ArtTree *tree, uint64 key, RT_VALUE_TYPE *value_p)
{
#ifdef RT_VARLEN_VALUE_SIZE
	return art_box_set(tree, key, value_p, ART_NAME(art_size_of),
					   ART_EMBEDDABLE, ART_SHARED);
#else
	void *existing = art_insert(tree, key, value_p, ART_CELL_SIZE, ART_SHARED,
								ART_CONCURRENT);

	if (existing == NULL)
		return false;
	art_overwrite(tree, key, existing, value_p, ART_CELL_SIZE, ART_CONCURRENT);
	return true;
#endif
}

RT_SCOPE bool
ART_NAME(set)(ART_TREE *tree, uint64 key, RT_VALUE_TYPE *value_p)
{
	bool found;

	if (ART_IN_SLOT &&
		art_insert_in_place(&tree->base, key,
							art_cell_as_entry(value_p, ART_CELL_SIZE), true,
							&found, ART_SHARED, ART_CONCURRENT) != NULL)
		return found;
	return ART_NAME(art_set)(&tree->base, key, value_p);
}

#ifdef RT_USE_DELETE
static art_noinline bool
ART_NAME(art_delete)(ArtTree *tree, uint64 key)
{
#ifdef RT_VARLEN_VALUE_SIZE
	void *cell = art_lookup(tree, key, ART_CELL_SIZE, ART_SHARED);

	if (cell == NULL)
		return false;
	art_box_free_cell(tree, cell, ART_NAME(art_size_of), ART_SHARED);
#endif
	return art_remove(tree, key, false, ART_CELL_SIZE, ART_SHARED,
					  ART_CONCURRENT);
}

RT_SCOPE bool ART_NAME(delete)(ART_TREE *tree, uint64 key)
{
	if (ART_IN_SLOT &&
		art_remove_in_place(&tree->base, key, ART_SHARED, ART_CONCURRENT))
		return true;
	return ART_NAME(art_delete)(&tree->base, key);
}
#endif

#ifdef RT_CONCURRENT
static art_noinline bool
ART_NAME(art_read)(ART_TREE *tree, uint64 key, RT_VALUE_TYPE *value_p)
{
	RT_VALUE_TYPE copy;
	ArtReading reading;
	int tries = 0;

	memset(&copy, 0, sizeof(copy)); /* keep compiler quiet */
	while ((reading = art_read_from_root(&tree->base, &tree->top, key, &copy,
										 ART_CELL_SIZE)) == ART_READ_DISTURBED)
		art_wait_for_writer(&tries);
	if (reading == ART_READ_FOUND)
		memcpy(value_p, &copy, ART_CELL_SIZE);
	return reading == ART_READ_FOUND;
}

RT_SCOPE bool
ART_NAME(read)(ART_TREE *tree, uint64 key, RT_VALUE_TYPE *value_p)
{
	RT_VALUE_TYPE copy; /* so that the caller never sees a torn value */
	ArtReading reading =
		art_read_from_top(&tree->base, &tree->top, key, &copy, ART_CELL_SIZE);

	if (unlikely(reading == ART_READ_DISTURBED))
		return ART_NAME(art_read)(tree, key, value_p);
	if (reading == ART_READ_FOUND)
		memcpy(value_p, &copy, ART_CELL_SIZE);
	return reading == ART_READ_FOUND;
}
#endif

#ifdef RT_USE_EXTENDED

#ifndef RT_VARLEN_VALUE_SIZE
static art_noinline void *
ART_NAME(art_find_or_insert)(ArtTree *tree, uint64 key, bool *found)
{
	static const char zeros[sizeof(RT_VALUE_TYPE)] = {0};
	void *cell =
		art_insert(tree, key, zeros, ART_CELL_SIZE, ART_SHARED, ART_CONCURRENT);

	/* The insert's last step, freeing a node or a leaf, can move the new cell. */
	*found = cell != NULL;
	return *found ? cell : art_lookup(tree, key, ART_CELL_SIZE, ART_SHARED);
}

RT_SCOPE RT_VALUE_TYPE *
ART_NAME(find_or_insert)(ART_TREE *tree, uint64 key, bool *found)
{
	void *cell = NULL;

	if (ART_IN_SLOT)
		cell = art_insert_in_place(&tree->base, key, 0, false, found,
								   ART_SHARED, ART_CONCURRENT);
	if (cell == NULL)
		cell = ART_NAME(art_find_or_insert)(&tree->base, key, found);
	return (RT_VALUE_TYPE *) cell;
}
#endif

RT_SCOPE RT_VALUE_TYPE *
ART_NAME(find_ge)(ART_TREE *tree, uint64 key, uint64 *found_key)
{
	return ART_NAME(art_value_of)(
		&tree->base, art_find_nearest(&tree->base, key, true, found_key,
									  ART_CELL_SIZE, ART_SHARED));
}

RT_SCOPE RT_VALUE_TYPE *
ART_NAME(find_le)(ART_TREE *tree, uint64 key, uint64 *found_key)
{
	return ART_NAME(art_value_of)(
		&tree->base, art_find_nearest(&tree->base, key, false, found_key,
									  ART_CELL_SIZE, ART_SHARED));
}

#ifdef RT_USE_DELETE
RT_SCOPE uint64
ART_NAME(delete_range)(ART_TREE *tree, uint64 first, uint64 last)
{
#ifdef RT_VARLEN_VALUE_SIZE
	art_box_free_range(&tree->base, first, last, ART_NAME(art_size_of),
					   ART_SHARED);
#endif
	return art_remove_range(&tree->base, first, last, ART_CELL_SIZE, ART_SHARED,
							ART_CONCURRENT);
}
#endif

#endif /* RT_USE_EXTENDED */

RT_SCOPE ART_ITER *
ART_NAME(begin_iterate_range)(ART_TREE *tree, uint64 first, uint64 last)
{
	ART_ITER *iter = (ART_ITER *) palloc(sizeof(ART_ITER));

	art_cursor_init(&iter->cursor, &tree->base, first, last);
	return iter;
}

RT_SCOPE ART_ITER *
ART_NAME(begin_iterate)(ART_TREE *tree)
{
	return ART_NAME(begin_iterate_range)(tree, 0, PG_UINT64_MAX);
}

RT_SCOPE RT_VALUE_TYPE *
ART_NAME(iterate_next)(ART_ITER *iter, uint64 *key_p)
{
#ifdef RT_VARLEN_VALUE_SIZE
	/* Replacing a value moves no node, but can unmap the old one's segment. */
	art_begin_read(iter->cursor.tree, ART_SHARED);
#endif
	return ART_NAME(art_value_of)(
		iter->cursor.tree,
		art_cursor_next(&iter->cursor, key_p, ART_CELL_SIZE, ART_SHARED));
}

RT_SCOPE void
ART_NAME(end_iterate)(ART_ITER *iter)
{
	pfree(iter);
}

RT_SCOPE uint64
ART_NAME(num_keys)(ART_TREE *tree)
{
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
	const char *problem = art_check_tree(&tree->base, ART_CELL_SIZE);

	if (reason != NULL)
		*reason = problem;
	return problem == NULL;
}
#endif

#undef ART_SHARED
#undef ART_CONCURRENT
#undef ART_CELL_SIZE
#undef ART_IN_SLOT
#undef ART_EMBEDDABLE
