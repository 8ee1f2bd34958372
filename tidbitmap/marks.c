/*-------------------------------------------------------------------------
 *
 * tidbitmap/marks.c
 *	  Which pages are lossy, and which need a recheck: a radix tree of words.
 *
 * A word has a bit for each of 64 pages, so dense marks take little over a bit each.  They
 * could be reserved offsets in the store.  But each TID must first ask whether its page is
 * lossy already, and the store could only answer that after a flush.
 *
 * A mark never stands for several pages.  That would keep a bitmap within any limit, but a
 * scan of a few thousand rows could then read millions of pages.
 *
 *-------------------------------------------------------------------------
 */

#define RT_PREFIX mark_words
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_VALUE_TYPE uint64
#define RT_USE_DELETE
#define RT_USE_EXTENDED
#include "../radixtree.h"

/* A key is a kind plus the number of a word.  No word in the tree is 0. */
#define WORDS_OF_KIND (1 << 26)

typedef enum MarkKind
{
	MARK_LOSSY = 0,
	MARK_RECHECK = WORDS_OF_KIND,
} MarkKind;

/* Above all pages. */
#define NO_PAGE PG_UINT64_MAX

typedef struct Marks
{
	mark_words_radix_tree *tree; /* NULL until the first mark */
	uint32 nlossy_words;

	/* For making the tree. */
	MemoryContext context;
	void (*allocated)(void *observer);
	void *observer;
} Marks;

/* All marks in the order of their keys, as they are in shared memory. */
typedef struct FlatMarks
{
	const uint64 *words;
	const uint32 *keys;
	uint32 count;
} FlatMarks;

#define FLAT_BYTES_A_WORD (sizeof(uint64) + sizeof(uint32))

/* Goes up through the words of one kind, in a tree or else in flat marks. */
typedef struct MarkCursor
{
	uint64 first_page; /* of the word that it is at, or NO_PAGE */
	uint64 word;
	MarkKind kind;
	mark_words_radix_tree *tree;
	FlatMarks flat; /* those that are left */
} MarkCursor;

static inline uint64
page_bit(BlockNumber blkno)
{
	return UINT64CONST(1) << blkno % 64;
}

static inline uint32
marks_count_words(const Marks *marks)
{
	return marks->tree != NULL ? (uint32) mark_words_num_keys(marks->tree) : 0;
}

static inline uint32
marks_count_rechecks(const Marks *marks)
{
	return marks_count_words(marks) - marks->nlossy_words;
}

static inline Size
marks_bytes(const Marks *marks)
{
	return marks->tree != NULL ? (Size) mark_words_memory_usage(marks->tree) : 0;
}

/* The word that has a page, or NULL if that would be 0.  It lasts until any comes or goes. */
static inline uint64 *
marks_find(const Marks *marks, MarkKind kind, BlockNumber blkno)
{
	if (kind == MARK_LOSSY ? marks->nlossy_words == 0 :
							 marks_count_rechecks(marks) == 0)
		return NULL;
	return mark_words_find(marks->tree, kind + blkno / 64);
}

static inline uint64
marks_word(const Marks *marks, MarkKind kind, BlockNumber blkno)
{
	const uint64 *word = marks_find(marks, kind, blkno);

	return word != NULL ? *word : 0;
}

static inline bool
marks_test(const Marks *marks, MarkKind kind, BlockNumber blkno)
{
	return (marks_word(marks, kind, blkno) & page_bit(blkno)) != 0;
}

/* Set some bits of the word that has this page. */
static void
marks_set(Marks *marks, MarkKind kind, BlockNumber blkno, uint64 bits)
{
	bool found;

	if (bits == 0)
		return;
	if (unlikely(marks->tree == NULL))
	{
		marks->tree = mark_words_create(marks->context);
		marks->tree->base.space.allocated = marks->allocated;
		marks->tree->base.space.observer = marks->observer;
	}
	*mark_words_find_or_insert(marks->tree, kind + blkno / 64, &found) |= bits;
	marks->nlossy_words += !found && kind == MARK_LOSSY;
}

/* The reverse, which never fails. */
static void
marks_clear(Marks *marks, MarkKind kind, BlockNumber blkno, uint64 bits)
{
	uint64 *word = marks_find(marks, kind, blkno);

	if (word == NULL || (*word &= ~bits) != 0)
		return;
	mark_words_delete(marks->tree, kind + blkno / 64);
	marks->nlossy_words -= kind == MARK_LOSSY;
}

static inline BlockNumber
word_start(uint32 group, int word)
{
	return (group << GROUP_SHIFT) + word * 64;
}

static void
marks_set_group(Marks *marks, MarkKind kind, uint32 group, GroupBlocks blocks)
{
	for (int i = 0; i < GROUP_WORDS; i++)
		marks_set(marks, kind, word_start(group, i), blocks.words[i]);
}

static void
marks_free(Marks *marks)
{
	if (marks->tree != NULL)
		mark_words_free(marks->tree);
}

/* How many of so many lossy words, from the one with this number on, are not 0. */
static uint32
marks_count_lossy(const Marks *marks, uint32 first, uint32 nwords)
{
	uint64 first_key = MARK_LOSSY + first;
	uint64 last_key = first_key + nwords - 1;
	ArtCursor cursor;
	uint32 count = 0;

	if (marks->tree == NULL)
		return 0;
	art_cursor_init(&cursor, &marks->tree->base, &first_key, &last_key,
					&mark_words_art_layout);
	while (art_cursor_next(&cursor, &mark_words_art_layout) != NULL)
		count++;
	return count;
}

/* Into room for marks_count_words of each. */
static void
marks_flatten(const Marks *marks, uint64 *words, uint32 *keys)
{
	ArtCursor cursor;
	const uint64 *word;

	if (marks->tree == NULL)
		return;
	art_cursor_init_all(&cursor, &marks->tree->base, &mark_words_art_layout);
	while ((word = art_cursor_next(&cursor, &mark_words_art_layout)) != NULL)
	{
		*words++ = *word;
		*keys++ = (uint32) cursor.latest[0];
	}
}

/* Move on to the first word at or above this key.  The tree may have changed meanwhile. */
static void
cursor_seek(MarkCursor *cursor, uint64 key)
{
	FlatMarks *flat = &cursor->flat;
	const uint64 *word = NULL;

	if (cursor->tree != NULL)
		word = mark_words_find_ge(cursor->tree, key, &key);
	else
	{
		for (; flat->count > 0 && *flat->keys < key; flat->count--)
			flat->keys++, flat->words++;
		if (flat->count > 0)
			key = *flat->keys, word = flat->words;
	}
	if (word == NULL || key - cursor->kind >= WORDS_OF_KIND)
		cursor->first_page = NO_PAGE;
	else
	{
		cursor->first_page = (key - cursor->kind) * 64;
		cursor->word = *word;
	}
}

static inline void
cursor_advance(MarkCursor *cursor)
{
	Assert(cursor->first_page != NO_PAGE);
	cursor_seek(cursor, cursor->kind + cursor->first_page / 64 + 1);
}

static inline MarkCursor
cursor_on_tree(const Marks *marks, MarkKind kind)
{
	MarkCursor cursor = {.kind = kind, .tree = marks->tree};

	cursor_seek(&cursor, kind);
	return cursor;
}

static inline MarkCursor
cursor_on_flat(FlatMarks flat, MarkKind kind)
{
	MarkCursor cursor = {.kind = kind, .flat = flat};

	cursor_seek(&cursor, kind);
	return cursor;
}
