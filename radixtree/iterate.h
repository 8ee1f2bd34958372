/*-------------------------------------------------------------------------
 *
 * radixtree/iterate.h
 *	  Visiting a range of keys in ascending order.
 *
 * A cursor points into nodes, which move when a key is added or removed.  It
 * then starts again from the root, just after the key that it returned last.
 *
 *-------------------------------------------------------------------------
 */

typedef struct ArtCursor
{
	/*
	 * A bit for each of up to 64 keys that are next.  In a dense node it stands for the
	 * chunk base_chunk + bit, and in a bucket for the entry order[bit].
	 */
	uint64 ready;
	ArtNode *node; /* NULL before the first key, and after a change */
	ArtKind kind;
	int base_chunk;
	ArtChunkSet unvisited; /* a dense node's chunks after those */
	ArtList list;		   /* of a bucket */
	uint8 order[ART_BUCKET_KEYS];

	const ArtControl *ctl;
	uint64 seen_changes; /* ctl->nchanges while the pointers here were good */
	ArtTree *tree;
	ArtBottom at;
	bool has_latest;
	bool is_in_last_node;
	bool is_finished;
	uint64 latest[ART_MAX_KEY_WORDS]; /* the key returned last */
	uint64 first[ART_MAX_KEY_WORDS];
	uint64 last[ART_MAX_KEY_WORDS];
} ArtCursor;

static pg_always_inline void
art_cursor_init(ArtCursor *cursor, ArtTree *tree, const uint64 *first,
				const uint64 *last, const ArtLayout *layout)
{
	cursor->ready = 0;
	cursor->node = NULL;
	cursor->ctl = tree->ctl;
	cursor->seen_changes = tree->ctl->nchanges;
	cursor->tree = tree;
	cursor->has_latest = false;
	cursor->is_finished = art_key_is_less(last, first, layout);
	art_key_copy(cursor->first, first, layout);
	art_key_copy(cursor->last, last, layout);
}

static pg_always_inline void
art_cursor_init_all(ArtCursor *cursor, ArtTree *tree, const ArtLayout *layout)
{
	uint64 lowest[ART_MAX_KEY_WORDS];
	uint64 highest[ART_MAX_KEY_WORDS];

	art_key_extreme(lowest, false, layout);
	art_key_extreme(highest, true, layout);
	art_cursor_init(cursor, tree, lowest, highest, layout);
}

/* Forget the nodes, and go on after the latest key. */
static art_noinline void
art_cursor_resume(ArtCursor *cursor, const ArtLayout *layout)
{
	cursor->ready = 0;
	cursor->node = NULL;
	cursor->seen_changes = cursor->ctl->nchanges;
	if (!cursor->has_latest)
		return;
	if (art_key_is_less(cursor->latest, cursor->last, layout))
	{
		art_key_copy(cursor->first, cursor->latest, layout);
		art_key_increment(cursor->first, layout);
	}
	else
		cursor->is_finished = true;
}

/* Make the next keys of a dense node ready, if it has any left. */
static inline bool
art_cursor_refill(ArtCursor *cursor)
{
	for (int i = 0; i < ART_SET_WORDS; i++)
	{
		if (cursor->unvisited.words[i] == 0)
			continue;
		cursor->ready = cursor->unvisited.words[i];
		cursor->base_chunk = i * 64;
		cursor->unvisited.words[i] = 0;
		return true;
	}
	return false;
}

/* Make the keys of a bucket ready that are in the range.  False if it has any beyond that. */
static pg_always_inline bool
art_cursor_sort_bucket(ArtCursor *cursor, const ArtLayout *layout)
{
	ArtList list = cursor->list = art_list(cursor->node);
	ArtEntries entries;
	bool goes_on = true;
	int count = 0;

	for (uint32 i = 0; i < list.count; i++)
	{
		uint64 *key = &entries.keys[i * layout->key_words];

		art_bucket_key(cursor->node, list, i, key, layout);
		entries.order[count] = (uint8) i;
		if (art_key_is_less(cursor->last, key, layout))
			goes_on = false;
		else
			count += !art_key_is_less(key, cursor->first, layout);
	}
	entries.count = count;
	art_sort_entries(&entries, list.shift, layout);
	memcpy(cursor->order, entries.order, sizeof(cursor->order));
	cursor->ready = (UINT64CONST(1) << count) - 1;
	return goes_on;
}

/* Go to the bottom node after the present one, or to the first.  False if there is none. */
static pg_always_inline bool
art_cursor_step(ArtCursor *cursor, const ArtLayout *layout)
{
	ArtBottom *at = &cursor->at;
	ArtRun run;

	if (cursor->node == NULL)
		return art_seek(cursor->tree, cursor->first, true, 0, at, layout);
	if (at->parent == NULL)
		return false;
	run = art_next_run(at->parent, at->run, true);
	if (run.child == 0)
		return art_seek(cursor->tree, cursor->first, true, at->run.child, at,
						layout);
	at->run = run;
	return art_seek_bottom(cursor->tree, cursor->first, true, 0, at, layout);
}

/* Make the keys of another node ready.  False if there are none. */
static pg_always_inline bool
art_cursor_next_node(ArtCursor *cursor, const ArtLayout *layout)
{
	ArtTree *tree = cursor->tree;

	/* So that a search from the root comes to the node that is done. */
	if (cursor->node != NULL)
		art_key_copy(cursor->first, cursor->latest, layout);
	art_begin_read(tree, layout);
	while (cursor->ready == 0)
	{
		if ((cursor->node != NULL && cursor->is_in_last_node) ||
			!art_cursor_step(cursor, layout))
			return false;
		cursor->node = art_node_at(tree, cursor->at.run.child, layout);
		cursor->kind = art_ref_kind(cursor->at.run.child);
		if (cursor->kind == ART_BUCKET)
			cursor->is_in_last_node =
				!ART_UNROLLED(art_cursor_sort_bucket, layout, cursor);
		else
		{
			art_dense_chunks_between(cursor->node, cursor->first, cursor->last,
									 &cursor->unvisited, layout);
			cursor->is_in_last_node =
				art_position(cursor->node, cursor->last, layout) < ART_FANOUT;
			art_cursor_refill(cursor);
		}
	}
	cursor->has_latest = true;
	return true;
}

/* Make more keys ready.  False at the end, where the cursor stays whatever keys come later. */
static art_noinline bool
art_cursor_advance(ArtCursor *cursor, const ArtLayout *layout)
{
	if (cursor->is_finished)
		return false;
	if (cursor->node != NULL && cursor->kind != ART_BUCKET &&
		art_cursor_refill(cursor))
		return true;
	cursor->is_finished = !art_cursor_next_node(cursor, layout);
	return !cursor->is_finished;
}

/* The next key's cell, or NULL at the end.  That key is then cursor->latest. */
static pg_always_inline void *
art_cursor_next(ArtCursor *cursor, const ArtLayout *layout)
{
	uint64 key[ART_MAX_KEY_WORDS];
	ArtSlot *slot;
	int bit;

	if (unlikely(cursor->seen_changes != cursor->ctl->nchanges))
		art_cursor_resume(cursor, layout);
	if (unlikely(cursor->ready == 0) && !art_cursor_advance(cursor, layout))
		return NULL;
	bit = pg_rightmost_one_pos64(cursor->ready);
	cursor->ready &= cursor->ready - 1;
	if (cursor->kind == ART_BUCKET)
	{
		art_bucket_key(cursor->node, cursor->list, cursor->order[bit], key,
					   layout);
		slot = art_list_slot(cursor->list, cursor->order[bit]);
	}
	else
	{
		uint8 chunk = (uint8) (cursor->base_chunk + bit);

		art_get_path(cursor->node, key, layout);
		key[0] |= chunk;
		slot = cursor->kind == ART_FULL_NODE ?
				   &((ArtFullNode *) cursor->node)->slots[chunk] :
				   art_dense_find(cursor->node, ART_INDEXED, chunk);
	}
	art_key_copy(cursor->latest, key, layout);
	return art_slot_cell(cursor->tree, slot, layout);
}
