/*-------------------------------------------------------------------------
 *
 * radixtree/bucket.h
 *	  The bottom node for sparse keys: a short list of them, in no order.
 *
 * A bucket's shift is that of the highest chunk in which its keys may differ.  What is
 * above that stands once, in its path.  An entry keeps the other chunks as its "rest",
 * but for the lowest.  That one is mixed with a hash of all the others, to make the
 * entry's tag.  So the tags of any keys are well spread, yet they take no extra byte.
 *
 * With no order, adding or removing an entry moves at most one other.  The price is
 * that an iterator must sort each bucket when it comes to it.
 *
 *-------------------------------------------------------------------------
 */

enum
{
	ART_BUCKET_KEYS = 48,

	/* A bucket of long keys holds fewer, so that a search can prefetch most of it. */
	ART_BUCKET_BYTES = 800,

	/* However long its keys are, a bucket can hold this many. */
	ART_LONG_BUCKET_KEYS = 16,
};

static pg_always_inline int
art_rest_size(int shift)
{
	return (int) ((uint32) shift / ART_SPAN);
}

/* The most keys that a bucket can have. */
static inline int
art_bucket_limit(int shift)
{
	int count = (uint32) (ART_BUCKET_BYTES - sizeof(ArtNode)) /
				(uint32) (1 + art_rest_size(shift) + sizeof(ArtSlot));

	return Max(Min(count, (int) ART_BUCKET_KEYS), (int) ART_LONG_BUCKET_KEYS);
}

static inline ArtShape
art_bucket_shape(int count, int shift)
{
	return art_list_shape(ART_BUCKET, shift, count, art_rest_size(shift),
						  art_bucket_limit(shift));
}

/* Which entry is wanted depends on a cache miss, so load the likely ones meanwhile. */
static pg_always_inline void
art_prefetch_bucket(const ArtNode *node, const ArtLayout *layout)
{
	const char *start = (const char *) node;

	/* A loop would not be unrolled. */
	art_prefetch(start + 64);
	art_prefetch(start + 128);
	art_prefetch(start + 192);
	art_prefetch(start + 256);
	art_prefetch(start + 320);
	art_prefetch(start + 384);
	art_prefetch(start + 448);
	if (layout->key_words == 1)
		return;
	art_prefetch(start - sizeof(uint64));
	art_prefetch(start + 512);
	art_prefetch(start + 576);
	art_prefetch(start + 640);
}

/* It is its own inverse: with the tag as the key's lowest chunk, it gives that chunk. */
static pg_always_inline uint8
art_tag(const uint64 *key, const ArtLayout *layout)
{
	const uint64 golden_ratio = UINT64CONST(0x9E3779B97F4A7C15);
	uint64 hash = 0;

	for (int i = layout->key_words - 1; i > 0; i--)
		hash = (hash + key[i]) * golden_ratio;
	return (uint8) (key[0] ^
					((hash + (key[0] >> ART_SPAN)) * golden_ratio) >> 56);
}

/*
 * A rest is little-endian, and is read in whole words that line up with the key's.  So
 * the first starts a byte early, and the last can reach beyond it.
 */
static pg_always_inline uint8 *
art_rest_word(ArtList list, uint32 at, int word)
{
	return list.rests + at * art_rest_size(list.shift) - 1 +
		   word * sizeof(uint64);
}

static pg_always_inline uint64
art_rest_mask(ArtList list, int word, const ArtLayout *layout)
{
	return art_suffix_mask(word, list.shift, layout) &
		   ~(uint64) (word == 0 ? ART_FANOUT - 1 : 0);
}

/* A word of an entry's key, in which the lowest chunk is 0. */
static pg_always_inline uint64
art_bucket_key_word(ArtNode *node, ArtList list, uint32 at, int word,
					const ArtLayout *layout)
{
	uint64 path = *art_path_word(node, word);

	if (word > art_word_of_shift(list.shift, layout))
		return path;
	return path | (art_load_word(art_rest_word(list, at, word)) &
				   art_rest_mask(list, word, layout));
}

static pg_always_inline void
art_bucket_key(ArtNode *node, ArtList list, uint32 at, uint64 *key,
			   const ArtLayout *layout)
{
	key[0] = art_bucket_key_word(node, list, at, 0, layout);
	for (int i = 1; i < layout->key_words; i++)
		key[i] = art_bucket_key_word(node, list, at, i, layout);
	key[0] |= (uint8) (art_tag(key, layout) ^ list.tags[at]);
}

/* Is this the key's entry, given that it has the key's tag? */
static pg_always_inline bool
art_entry_matches(ArtNode *node, ArtList list, uint32 at, const uint64 *key,
				  const ArtLayout *layout)
{
	int own = art_word_of_shift(list.shift, layout);
	uint64 difference;

	if (list.shift == 0)
		return art_path_covers(node, 0, key, layout);
	difference =
		(art_bucket_key_word(node, list, at, 0, layout) ^ key[0]) >> ART_SPAN;
	for (int i = 1; i < own; i++)
		difference |= art_load_word(art_rest_word(list, at, i)) ^ key[i];
	if (own > 0)
		difference |=
			art_bucket_key_word(node, list, at, own, layout) ^ key[own];
	for (int i = own + 1; i < layout->key_words; i++)
		difference |= *art_path_word(node, i) ^ key[i];
	return difference == 0;
}

/* The slot of any key, or NULL.  The path need not cover it. */
static pg_always_inline ArtSlot *
art_bucket_find(ArtNode *node, ArtList list, const uint64 *key,
				const ArtLayout *layout)
{
	uint64 matches = art_match_48(list.tags, list.count, art_tag(key, layout)) |
					 UINT64CONST(1) << ART_BUCKET_KEYS;

	for (;; matches &= matches - 1)
	{
		uint32 at = pg_rightmost_one_pos64(matches);

		if (at >= list.count)
			return NULL;
		if (likely(art_entry_matches(node, list, at, key, layout)))
			return art_list_slot(list, at);
	}
}

/* Add an absent key that the path covers, and return its slot. */
static pg_always_inline ArtSlot *
art_bucket_add(ArtNode *node, const uint64 *key, ArtSlot entry,
			   const ArtLayout *layout)
{
	ArtList list = art_list(node);
	uint32 at = list.count;

	Assert(at < node->capacity && art_path_covers(node, list.shift, key, layout));
	if (list.shift > 0)
		art_store_word(art_rest_word(list, at, 0) + 1, key[0] >> ART_SPAN);
	for (int i = 1; i <= art_word_of_shift(list.shift, layout); i++)
		art_store_word(art_rest_word(list, at, i), key[i]);
	list.tags[at] = art_tag(key, layout);
	*art_list_slot(list, at) = entry;
	node->count = (uint16) (at + 1);
	return art_list_slot(list, at);
}

/* The last entry takes its place. */
static pg_always_inline void
art_bucket_remove(ArtNode *node, ArtSlot *slot, const ArtLayout *layout)
{
	ArtList list = art_list(node);
	uint32 at = (uint32) (art_list_slot(list, 0) - slot);
	uint32 last = list.count - 1;

	Assert(at <= last);
	for (int i = 0;
		 list.shift > 0 && i <= art_word_of_shift(list.shift, layout); i++)
	{
		uint64 mask = art_rest_mask(list, i, layout);
		uint64 kept = art_load_word(art_rest_word(list, at, i)) & ~mask;
		uint64 moved = art_load_word(art_rest_word(list, last, i)) & mask;

		art_store_word(art_rest_word(list, at, i), kept | moved);
	}
	list.tags[at] = list.tags[last];
	*slot = *art_list_slot(list, last);
	node->count = (uint16) last;
}
