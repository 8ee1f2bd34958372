/*-------------------------------------------------------------------------
 *
 * radixtree/bottom.h
 *	  What can be done with a bottom node of any kind.
 *
 *-------------------------------------------------------------------------
 */

enum
{
	ART_BIN_BITS = 7,
};

/* The keys of a bucket, and perhaps one more, while they are sorted. */
typedef struct ArtEntries
{
	int count;
	uint8 order[ART_BUCKET_KEYS + 1]; /* the entries' numbers */
	ArtSlot slots[ART_BUCKET_KEYS + 1];
	uint64 keys[(ART_BUCKET_KEYS + 1) * ART_MAX_KEY_WORDS];
} ArtEntries;

/* The smallest for so many keys, which differ at "shift" and below. */
static inline ArtShape
art_bottom_shape(int count, int shift)
{
	if (shift == 0 && count > ART_BUCKET_KEYS)
		return art_dense_shape(count);
	return art_bucket_shape(count, shift);
}

/* The key's slot, or NULL.  A dense node's path must cover the key. */
static pg_always_inline ArtSlot *
art_bottom_find(ArtNode *node, ArtKind kind, const uint64 *key,
				const ArtLayout *layout)
{
	Assert(kind == node->kind && !art_is_branch(kind));
	if (kind == ART_BUCKET)
		return art_bucket_find(node, art_list(node), key, layout);
	Assert(art_path_covers(node, 0, key, layout));
	return art_dense_find(node, kind, (uint8) key[0]);
}

/* The same for a writer, which need not wait for the cache line of a full node's slot. */
static pg_always_inline ArtSlot *
art_bottom_find_for_write(ArtNode *node, ArtKind kind, const uint64 *key,
						  const ArtLayout *layout)
{
	ArtFullNode *full = (ArtFullNode *) node;
	uint8 chunk = (uint8) key[0];

	if (kind != ART_FULL_NODE)
		return art_bottom_find(node, kind, key, layout);
	return art_set_contains(&full->present, chunk) ? &full->slots[chunk] : NULL;
}

static pg_always_inline bool
art_bottom_has_room(ArtNode *node, ArtKind kind, const uint64 *key,
					const ArtLayout *layout)
{
	if (kind == ART_FULL_NODE)
		return true;
	return node->count < node->capacity &&
		   (kind != ART_BUCKET ||
			art_path_covers(node, node->shift, key, layout));
}

static pg_always_inline ArtSlot *
art_bottom_add(ArtNode *node, ArtKind kind, const uint64 *key, ArtSlot entry,
			   const ArtLayout *layout)
{
	if (kind == ART_BUCKET)
		return art_bucket_add(node, key, entry, layout);
	return art_dense_add(node, kind, (uint8) key[0], entry);
}

static pg_always_inline void
art_bottom_remove(ArtNode *node, ArtKind kind, const uint64 *key, ArtSlot *slot,
				  const ArtLayout *layout)
{
	if (kind == ART_BUCKET)
		art_bucket_remove(node, slot, layout);
	else
		art_dense_remove(node, kind, (uint8) key[0], slot);
}

/* Should it shrink if it had so many keys? */
static pg_always_inline bool
art_bottom_is_oversized(const ArtNode *node, ArtKind kind, int count)
{
	if (kind != ART_BUCKET)
		return art_dense_is_oversized(node, kind, count);

	/* With no rests a bucket is small anyway, so it skips sizes as a dense node does. */
	if (node->shift == 0)
		count += count / 2;
	return art_list_is_oversized(node, count, art_rest_size(node->shift));
}

/* The key of the entry that is at this place in the order. */
static pg_always_inline const uint64 *
art_entry_key(const ArtEntries *entries, int place, const ArtLayout *layout)
{
	return &entries->keys[entries->order[place] * layout->key_words];
}

/*
 * Put entries nearly in order, by counting them into bins.  Their keys must not differ
 * above "shift".  A sort by comparisons alone mispredicts a branch for each.
 */
static pg_always_inline void
art_presort_entries(ArtEntries *entries, int shift, const ArtLayout *layout)
{
	const uint64 *words = &entries->keys[art_word_of_shift(shift, layout)];
	int count = entries->count;
	uint64 lowest = PG_UINT64_MAX;
	uint64 highest = 0;
	bool ascend = true;
	uint8 numbers[ART_BUCKET_KEYS + 1];
	uint8 bins[ART_BUCKET_KEYS + 1];
	uint8 starts[1 << ART_BIN_BITS] = {0};
	int scale;

	for (int i = 0; i < count; i++)
	{
		uint64 word = words[entries->order[i] * layout->key_words];

		ascend &= word >= highest;
		lowest = Min(lowest, word);
		highest = Max(highest, word);
	}
	if (ascend)
		return;

	scale = Max(pg_leftmost_one_pos64(highest - lowest) + 1 - ART_BIN_BITS, 0);
	for (int i = 0; i < count; i++)
	{
		numbers[i] = entries->order[i];
		bins[i] =
			(uint8) ((words[numbers[i] * layout->key_words] - lowest) >> scale);
		starts[bins[i]]++;
	}
	for (int bin = 0, start = 0; bin < 1 << ART_BIN_BITS; bin++)
	{
		int size = starts[bin];

		starts[bin] = (uint8) start;
		start += size;
	}
	for (int i = 0; i < count; i++)
		entries->order[starts[bins[i]]++] = numbers[i];
}

static pg_always_inline void
art_sort_entries(ArtEntries *entries, int shift, const ArtLayout *layout)
{
	int count = entries->count;

	art_presort_entries(entries, shift, layout);
	for (int i = 1; i < count; i++)
	{
		uint8 number = entries->order[i];
		uint64 key[ART_MAX_KEY_WORDS];
		int place = i;

		art_key_copy(key, art_entry_key(entries, i, layout), layout);
		for (; place > 0 &&
			   art_key_is_less(key, art_entry_key(entries, place - 1, layout),
							   layout);
			 place--)
			entries->order[place] = entries->order[place - 1];
		entries->order[place] = number;
	}
}

/* Fill "entries" with those of a bucket and one more, sorted. */
static pg_always_inline void
art_sort_with_key(ArtEntries *entries, ArtNode *bucket, const uint64 *key,
				  ArtSlot entry, int shift, const ArtLayout *layout)
{
	ArtList list = art_list(bucket);

	for (uint32 i = 0; i < list.count; i++)
	{
		entries->order[i] = (uint8) i;
		art_bucket_key(bucket, list, i, &entries->keys[i * layout->key_words],
					   layout);
		entries->slots[i] = *art_list_slot(list, i);
	}
	art_key_copy(&entries->keys[list.count * layout->key_words], key, layout);
	entries->order[list.count] = (uint8) list.count;
	entries->slots[list.count] = entry;
	entries->count = list.count + 1;
	art_sort_entries(entries, shift, layout);
}

/* Add the entries at these places in the order to a node with room for them. */
static pg_always_inline void
art_fill_bottom(ArtNode *node, const ArtEntries *entries, int first, int end,
				const ArtLayout *layout)
{
	ArtKind kind = (ArtKind) node->kind;

	for (int i = first; i < end; i++)
		art_bottom_add(node, kind, art_entry_key(entries, i, layout),
					   entries->slots[entries->order[i]], layout);
}

/* Fill a new dense node from a bucket with the same path, or the other way round. */
static inline void
art_convert_bottom(ArtNode *to, ArtNode *from, const ArtLayout *layout)
{
	ArtList list = art_list(to->kind == ART_BUCKET ? to : from);
	uint64 path[ART_MAX_KEY_WORDS];
	uint8 mix; /* turns a chunk into its tag, and back */
	ArtChunkSet chunks;

	Assert(to->count == 0 && to->shift == 0 && from->shift == 0);
	art_get_path(from, path, layout);
	mix = art_tag(path, layout);
	if (from->kind == ART_BUCKET)
	{
		ArtKind kind = (ArtKind) to->kind;

		for (uint32 i = 0; i < list.count; i++)
			art_dense_add(to, kind, list.tags[i] ^ mix, *art_list_slot(list, i));
		return;
	}

	chunks = art_dense_chunks(from);
	for (int i = 0; i < ART_SET_WORDS; i++)
		for (uint64 bits = chunks.words[i]; bits != 0; bits &= bits - 1)
		{
			uint8 chunk = (uint8) (i * 64 + pg_rightmost_one_pos64(bits));

			list.tags[list.count] = chunk ^ mix;
			*art_list_slot(list, list.count++) =
				*art_dense_find(from, (ArtKind) from->kind, chunk);
		}
	to->count = from->count;
}

/*
 * Add all entries of a node to another with room for them, whose path covers them.  Unless
 * both are buckets, that one must be new.
 */
static pg_always_inline void
art_bottom_copy(ArtNode *to, ArtNode *from, const ArtLayout *layout)
{
	ArtList list;

	if (to->kind != ART_BUCKET && from->kind != ART_BUCKET)
		art_dense_copy(to, from);
	else if (to->kind != from->kind)
		art_convert_bottom(to, from, layout);
	else if (to->shift == from->shift && to->count == 0)
		art_list_copy(to, from, art_rest_size(from->shift));
	else
	{
		list = art_list(from);
		for (uint32 i = 0; i < list.count; i++)
		{
			uint64 key[ART_MAX_KEY_WORDS];

			art_bucket_key(from, list, i, key, layout);
			art_bucket_add(to, key, *art_list_slot(list, i), layout);
		}
	}
}

/*
 * The slot of the node's nearest key on one side of "key", or of that itself.  NULL if
 * there is none.  The key goes into "found".
 */
static pg_always_inline ArtSlot *
art_bottom_nearest(ArtNode *node, const uint64 *key, bool upward, uint64 *found,
				   const ArtLayout *layout)
{
	ArtChunkSet chunks;
	int chunk;

	if (node->kind == ART_BUCKET)
	{
		ArtList list = art_list(node);
		ArtSlot *best = NULL;

		for (uint32 i = 0; i < list.count; i++)
		{
			uint64 other[ART_MAX_KEY_WORDS];

			art_bucket_key(node, list, i, other, layout);
			if (upward ? art_key_is_less(other, key, layout) :
						 art_key_is_less(key, other, layout))
				continue;
			if (best == NULL || art_key_is_less(other, found, layout) == upward)
			{
				art_key_copy(found, other, layout);
				best = art_list_slot(list, i);
			}
		}
		return best;
	}

	chunks = art_dense_chunks(node);
	chunk = art_position(node, key, layout);
	chunk = art_set_nearest(
		&chunks, upward ? Max(chunk, 0) : Min(chunk, ART_FANOUT - 1), upward);
	if (chunk < 0)
		return NULL;
	art_get_path(node, found, layout);
	found[0] |= (uint64) chunk;
	return art_dense_find(node, (ArtKind) node->kind, (uint8) chunk);
}
