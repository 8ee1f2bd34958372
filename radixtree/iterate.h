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

typedef struct ArtCursorLevel
{
	ArtNode *node;
	ArtChunkSet unvisited;
} ArtCursorLevel;

typedef struct ArtCursor
{
	/* Up to 64 keys of a last-level node that are next: base_key + each bit. */
	uint64 ready;
	uint64 base_key;
	ArtNode *node;
	ArtKind kind;

	const ArtControl *ctl;
	uint64 seen_changes; /* ctl->nchanges while the pointers here were good */
	uint64 latest;		 /* the key returned last, if "started" */
	bool started;

	ArtTree *tree;
	uint64 first;
	uint64 last;
	ArtRef pending; /* a child to enter next, or 0 */
	int depth;
	ArtCursorLevel levels[ART_MAX_HEIGHT];
} ArtCursor;

static inline void
art_cursor_init(ArtCursor *cursor, ArtTree *tree, uint64 first, uint64 last)
{
	art_begin_read(tree, art_is_shared(tree));
	cursor->ready = 0;
	cursor->ctl = tree->ctl;
	cursor->seen_changes = tree->ctl->nchanges;
	cursor->started = false;
	cursor->tree = tree;
	cursor->first = first;
	cursor->last = last;
	cursor->pending = first <= last ? tree->ctl->root : 0;
	cursor->depth = 0;
}

/* With an empty range, it stays at its end whatever keys come later. */
static inline void
art_cursor_finish(ArtCursor *cursor)
{
	art_cursor_init(cursor, cursor->tree, 1, 0);
}

static art_noinline void
art_cursor_resume(ArtCursor *cursor)
{
	if (!cursor->started)
		art_cursor_init(cursor, cursor->tree, cursor->first, cursor->last);
	else if (cursor->latest < cursor->last)
		art_cursor_init(cursor, cursor->tree, cursor->latest + 1, cursor->last);
	else
		art_cursor_finish(cursor);
}

/* Those of a tiny or vector node.  They lie anywhere, so let their misses overlap. */
static inline void
art_prefetch_children(ArtTree *tree, ArtNode *node, int lowest, int highest)
{
	const uint8 *chunks = art_list_chunks(node);

	for (int i = 0; i < node->count; i++)
		if (chunks[i] >= lowest && chunks[i] <= highest)
			art_prefetch(art_address(&tree->space, art_list_slots(node)[i],
									 art_is_shared(tree)));
}

/* Step into a node, leaving out the children that lie outside the range. */
static inline void
art_cursor_enter(ArtCursor *cursor, ArtNode *node)
{
	ArtCursorLevel *level = &cursor->levels[cursor->depth];
	int shift = art_path_shift(node->path);
	int lowest = 0;
	int highest = ART_FANOUT - 1;

	Assert(cursor->depth < ART_MAX_HEIGHT);
	if (art_path_covers(node->path, cursor->first))
		lowest = art_chunk(cursor->first, shift);
	else if (node->path < cursor->first)
		return;
	if (art_path_covers(node->path, cursor->last))
		highest = art_chunk(cursor->last, shift);
	else if (node->path > cursor->last)
		return;

	level->node = node;
	level->unvisited = art_node_chunks(node);
	art_set_keep_range(&level->unvisited, lowest, highest);
	cursor->depth++;
	if (shift > 0 && art_has_many_leaves(cursor->tree->ctl) &&
		art_node_kind(node) >= ART_VECTOR)
		art_prefetch_children(cursor->tree, node, lowest, highest);
}

/* Make the next keys of a last-level node ready, if it has any left. */
static inline bool
art_cursor_refill(ArtCursor *cursor, ArtCursorLevel *level)
{
	for (int i = 0; i < ART_SET_WORDS; i++)
	{
		if (level->unvisited.words[i] == 0)
			continue;
		cursor->ready = level->unvisited.words[i];
		cursor->base_key = level->node->path + i * 64;
		cursor->node = level->node;
		cursor->kind = art_node_kind(level->node);
		level->unvisited.words[i] = 0;
		return true;
	}
	return false;
}

/* Go on to the next leaf and return it, or to more ready keys, or to the end. */
static art_noinline ArtLeaf *
art_cursor_advance(ArtCursor *cursor)
{
	ArtTree *tree = cursor->tree;
	ArtRef child = cursor->pending;

	Assert(cursor->ready == 0 && cursor->seen_changes == tree->ctl->nchanges);
	art_begin_read(tree, art_is_shared(tree));
	cursor->pending = 0;
	cursor->started = true;
	for (;;)
	{
		ArtCursorLevel *level;
		int chunk;

		if (art_ref_kind(child) == ART_LEAF)
		{
			ArtLeaf *leaf = art_leaf_at(tree, child, art_is_shared(tree));

			if (leaf->key >= cursor->first && leaf->key <= cursor->last)
				return leaf;
		}
		else if (child != 0)
			art_cursor_enter(cursor,
							 art_node_at(tree, child, art_is_shared(tree)));
		child = 0;

		if (cursor->depth == 0)
		{
			art_cursor_finish(cursor);
			return NULL;
		}
		level = &cursor->levels[cursor->depth - 1];
		if (art_path_shift(level->node->path) == 0 &&
			art_cursor_refill(cursor, level))
			return NULL;
		chunk = art_set_pop(&level->unvisited);
		if (chunk < 0)
			cursor->depth--;
		else
			child = art_node_fetch(level->node, art_node_kind(level->node),
								   (uint8) chunk);
	}
}

/* The next key's cell, or NULL at the end. */
static pg_always_inline void *
art_cursor_next(ArtCursor *cursor, uint64 *key_p, Size cell_size, bool shared)
{
	uint64 key;

	if (unlikely(cursor->seen_changes != cursor->ctl->nchanges))
		art_cursor_resume(cursor);
	if (cursor->ready == 0)
	{
		ArtLeaf *leaf = art_cursor_advance(cursor);

		if (leaf != NULL)
		{
			*key_p = cursor->latest = leaf->key;
			return leaf->cell;
		}
		if (cursor->ready == 0)
			return NULL;
	}
	key = cursor->base_key + pg_rightmost_one_pos64(cursor->ready);
	cursor->ready &= cursor->ready - 1;
	*key_p = cursor->latest = key;
	return art_slot_cell(cursor->tree,
						 art_node_find(cursor->node, cursor->kind, (uint8) key),
						 cell_size, shared);
}
