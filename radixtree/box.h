/*-------------------------------------------------------------------------
 *
 * radixtree/box.h
 *	  Variable-length values.
 *
 * Their cell is as large as a pointer, as callers of lib/radixtree.h expect.  It is a ref to a separate allocation, the "box", or with
 * RT_RUNTIME_EMBEDDABLE_VALUE a short value itself, marked by its lowest bit.
 *
 *-------------------------------------------------------------------------
 */

static inline ArtRef
art_box_read_cell(const void *cell, bool shared)
{
	return shared ? *(const dsa_pointer *) cell : *(const uintptr_t *) cell;
}

static inline void
art_box_write_cell(void *cell, ArtRef word, bool shared)
{
	if (shared)
		*(dsa_pointer *) cell = (dsa_pointer) word;
	else
		*(uintptr_t *) cell = (uintptr_t) word;
}

static inline bool
art_box_is_embedded(ArtRef word)
{
	return (word & 1) != 0;
}

static pg_always_inline void *
art_box_value(ArtTree *tree, void *cell, bool shared)
{
	ArtRef word = art_box_read_cell(cell, shared);

	return art_box_is_embedded(word) ? cell :
									   art_address(&tree->space, word, shared);
}

/* An allocator need not take a request for nothing. */
static inline Size
art_box_size(Size value_size)
{
	return MAXALIGN(Max(value_size, 1));
}

/* Free the box that a cell's word points to, if it does. */
static inline void
art_box_free(ArtTree *tree, ArtRef word, Size size)
{
	if (word != 0 && !art_box_is_embedded(word))
		art_space_free(&tree->space, word, art_box_size(size));
}

static inline void
art_box_free_loose(ArtTree *tree)
{
	art_box_free(tree, tree->ctl->loose_box, tree->ctl->loose_box_size);
	tree->ctl->loose_box = 0;
}

static inline ArtRef
art_box_alloc(ArtTree *tree, Size size)
{
	if (tree->layout->shared)
		return art_space_alloc(&tree->space, art_box_size(size));
	if (tree->box_context == NULL)
		tree->box_context =
			AllocSetContextCreate(tree->space.context, "radix tree values",
								  1024, 1024, ALLOCSET_DEFAULT_MAXSIZE);
	return (uintptr_t) MemoryContextAllocExtended(tree->box_context, size,
												  MCXT_ALLOC_HUGE);
}

/*
 * Set a key's value, and tell whether it had one.  The box is allocated first,
 * and is "loose" until the key is in: should that fail, the next set frees it.
 */
static pg_always_inline bool
art_box_set(ArtTree *tree, const uint64 *key, void *value,
			Size (*size_of)(void *), bool embeddable, const ArtLayout *layout)
{
	bool shared = layout->shared;
	Size size = size_of(value);
	ArtSlot cell = 0;
	ArtRef word;
	void *existing;
	void *old_value;
	Size old_size;

	art_begin_write(tree, layout);
	art_box_free_loose(tree);
	if (embeddable && size <= layout->cell_size)
	{
		memcpy(&cell, value, size);
		word = art_box_read_cell(&cell, shared) | 1;
	}
	else
	{
		word = tree->ctl->loose_box = art_box_alloc(tree, size);
		Assert(!art_box_is_embedded(word));
		tree->ctl->loose_box_size = size;
		memcpy(art_address(&tree->space, word, shared), value, size);
	}
	art_box_write_cell(&cell, word, shared);

	existing = art_insert(tree, key, &cell, false, layout);
	tree->ctl->loose_box = 0;
	if (existing == NULL)
		return false;

	/* As in lib/radixtree.h, a value of the same size keeps its address. */
	old_value = art_box_value(tree, existing, shared);
	old_size = size_of(old_value);
	if (old_size == size && old_value != existing && !art_box_is_embedded(word))
	{
		memmove(old_value, value, size);
		art_box_free(tree, word, size);
		return true;
	}
	art_box_free(tree, art_box_read_cell(existing, shared), old_size);
	art_box_write_cell(existing, word, shared);
	return true;
}

/* Free the box of a cell whose key the caller then removes. */
static pg_always_inline void
art_box_free_cell(ArtTree *tree, void *cell, Size (*size_of)(void *),
				  bool shared)
{
	art_box_free(tree, art_box_read_cell(cell, shared),
				 size_of(art_box_value(tree, cell, shared)));
}

/* The same for all the keys that a cursor comes to. */
static pg_always_inline void
art_box_free_range(ArtCursor *cursor, Size (*size_of)(void *),
				   const ArtLayout *layout)
{
	void *cell;

	while ((cell = art_cursor_next(cursor, layout)) != NULL)
		art_box_free_cell(cursor->tree, cell, size_of, layout->shared);
}
