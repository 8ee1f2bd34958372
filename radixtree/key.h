/*-------------------------------------------------------------------------
 *
 * radixtree/key.h
 *	  What sets one tree apart from another, and keys of any width.
 *
 * To the algorithms a key is a number, held as an array of 64-bit words with the lowest
 * first.  A string of bytes is read as a big-endian number, which keeps memcmp's order.
 * Each level of the tree takes one byte of that number, its "chunk".  The level's "shift"
 * is the number of bits below that byte.
 *
 *-------------------------------------------------------------------------
 */

enum
{
	ART_SPAN = 8,
	ART_FANOUT = 1 << ART_SPAN,
	ART_MAX_KEY_WORDS = 8,
};

/*
 * The template has a constant one for each tree.  The hot functions are always inlined,
 * so their tests of it, and their loops over a key of one word, leave no code.
 */
typedef struct ArtLayout
{
	Size cell_size; /* a "cell" is a value, of which the tree knows only the size */
	int key_size; /* in bytes */
	int key_words;
	bool shared;
	bool concurrent;
} ArtLayout;

/*
 * The rarer functions exist once for all the trees of a source file, so with several trees
 * their layout is no constant.  They call a loop over many keys through this, which inlines
 * it once more for keys of one word.  It may look at nothing of the layout but key_words.
 */
static const ArtLayout art_one_word art_unused = {0, 8, 1, false, false};

#define ART_UNROLLED(function, layout, ...) \
	((layout)->key_words == 1 ? function(__VA_ARGS__, &art_one_word) : \
								function(__VA_ARGS__, layout))

static pg_always_inline int
art_top_shift(const ArtLayout *layout)
{
	return (layout->key_size - 1) * ART_SPAN;
}

/* The word that has the chunk at "shift". */
static pg_always_inline int
art_word_of_shift(int shift, const ArtLayout *layout)
{
	return layout->key_words == 1 ? 0 : (int) ((uint32) shift / 64);
}

static pg_always_inline uint8
art_chunk(const uint64 *key, int shift, const ArtLayout *layout)
{
	return (uint8) (key[art_word_of_shift(shift, layout)] >> (shift & 63));
}

/* The bits of a key's word that belong to the chunk at "shift", or to those below it. */
static pg_always_inline uint64
art_suffix_mask(int word, int shift, const ArtLayout *layout)
{
	int own_word = art_word_of_shift(shift, layout);

	if (word != own_word)
		return word < own_word ? PG_UINT64_MAX : 0;
	return (UINT64CONST(1) << ART_SPAN << (shift & 63)) - 1;
}

static pg_always_inline void
art_key_copy(uint64 *to, const uint64 *from, const ArtLayout *layout)
{
	to[0] = from[0];
	for (int i = 1; i < layout->key_words; i++)
		to[i] = from[i];
}

static pg_always_inline bool
art_key_is_less(const uint64 *a, const uint64 *b, const ArtLayout *layout)
{
	for (int i = layout->key_words - 1; i > 0; i--)
		if (a[i] != b[i])
			return a[i] < b[i];
	return a[0] < b[0];
}

/* Both ends are included. */
static pg_always_inline bool
art_key_is_between(const uint64 *key, const uint64 *first, const uint64 *last,
				   const ArtLayout *layout)
{
	return !art_key_is_less(key, first, layout) &&
		   !art_key_is_less(last, key, layout);
}

/* The shift of the highest chunk in which two keys differ, or 0 if in none. */
static pg_always_inline int
art_parting_shift(const uint64 *a, const uint64 *b, const ArtLayout *layout)
{
	int i = layout->key_words - 1;

	while (i > 0 && a[i] == b[i])
		i--;
	return i * 64 + (pg_leftmost_one_pos64((a[i] ^ b[i]) | 1) & -ART_SPAN);
}

/* The lowest of all keys, or one that none is above. */
static pg_always_inline void
art_key_extreme(uint64 *key, bool highest, const ArtLayout *layout)
{
	for (int i = 0; i < layout->key_words; i++)
		key[i] = highest ? PG_UINT64_MAX : 0;
}

/* The key must not be the highest. */
static inline void
art_key_increment(uint64 *key, const ArtLayout *layout)
{
	for (int i = 0; i < layout->key_words; i++)
		if (++key[i] != 0)
			break;
}

/* From the caller's string of key_size bytes. */
static pg_always_inline void
art_key_from_bytes(uint64 *key, const void *bytes, const ArtLayout *layout)
{
	const uint8 *start = (const uint8 *) bytes;
	int whole_words = layout->key_size / 8;
	int odd_bytes = layout->key_size % 8;

	for (int i = 0; i < whole_words; i++)
		key[i] =
			pg_bswap64(art_load_word(start + layout->key_size - 8 * (i + 1)));
	if (odd_bytes == 0)
		return;
	if (whole_words > 0)
	{
		key[whole_words] =
			pg_bswap64(art_load_word(start)) >> (64 - 8 * odd_bytes);
		return;
	}
	key[0] = 0;
	for (int i = 0; i < odd_bytes; i++)
		key[0] = key[0] << 8 | start[i];
}

static pg_always_inline void
art_key_to_bytes(void *bytes, const uint64 *key, const ArtLayout *layout)
{
	uint8 *start = (uint8 *) bytes;
	int whole_words = layout->key_size / 8;
	int odd_bytes = layout->key_size % 8;

	for (int i = 0; i < whole_words; i++)
		art_store_word(start + layout->key_size - 8 * (i + 1),
					   pg_bswap64(key[i]));
	for (int i = 0; i < odd_bytes; i++)
		start[i] = (uint8) (key[whole_words] >> 8 * (odd_bytes - 1 - i));
}
