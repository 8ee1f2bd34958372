/*-------------------------------------------------------------------------
 *
 * radixtree/node.h
 *	  What all nodes have in common: the header, the path and the size classes.
 *
 * A "branch" maps a chunk to a child (branch.h).  A "bottom node" maps keys to their
 * values (bottom.h): it is a bucket or a dense node.  Each keeps what it maps to in
 * 64-bit slots.  A value that is too large for one lives in a "leaf", and the slot has
 * the leaf's ref.
 *
 * The files of this folder are, by subject:
 *
 *   the server and the CPU   port.h, simd.h
 *   keys, and single nodes   key.h, node.h, branch.h, bottom.h, bucket.h, dense.h
 *   a tree and its memory    tree.h, pool.h, alloc.h, compact.h, box.h
 *   reading                  search.h, iterate.h, stats.h, verify.h
 *   writing                  walk.h, change.h, insert.h, append.h, delete.h, write.h
 *   RT_CONCURRENT            guard.h, lane.h, read.h
 *   the typed functions      declare.h, define.h
 *
 *-------------------------------------------------------------------------
 */

typedef uint64 ArtSlot;

/* The low three bits of a ref, so that a search can branch before it loads. */
typedef enum ArtKind
{
	ART_EMPTY,
	ART_FULL_NODE, /* dense: a slot for every chunk */
	ART_INDEXED,   /* dense: a 256-byte index into the slots */
	ART_BUCKET,	   /* up to 48 keys, which may differ in several chunks */
	ART_TABLE,	   /* branch: a slot for every chunk */
	ART_RUNS,	   /* branch: a sorted list of up to 32 children */
} ArtKind;

enum
{
	ART_KIND_MASK = 7,
	ART_BRANCH_BIT = 4,

	/*
	 * Set in a ref to a node that is more than one level below its parent.  The search
	 * must then check the node's path.  A bucket's search always does, and needs no bit.
	 */
	ART_SKIPS = 8,
	ART_NODE_ALIGN = 16,
	ART_TAG_MASK = ART_NODE_ALIGN - 1,

	ART_SET_WORDS = ART_FANOUT / 64,
};

/*
 * A node's "path" is what all keys below it have in common: the chunks above its own,
 * and then zeros.  If keys have several words, the others lie just before the node.
 */
typedef struct ArtNode
{
	uint64 path;
	uint16 count; /* of keys, or of children */
	uint16 shift;
	uint8 kind;
	uint8 size_class;
	uint8 capacity; /* 0 for a slot for every chunk */
	union
	{
		uint8 nwords;	  /* list: its size */
		uint8 first_free; /* indexed: head of a list of freed slots, or 0 */
	} u;
} ArtNode;

/* A set of chunks. */
typedef struct ArtChunkSet
{
	uint64 words[ART_SET_WORDS];
} ArtChunkSet;

/* Both ART_FULL_NODE and ART_TABLE. */
typedef struct ArtFullNode
{
	ArtNode node;
	ArtChunkSet present;	   /* tells a value of 0 from none */
	ArtSlot slots[ART_FANOUT]; /* 0 for an absent chunk */
} ArtFullNode;

/*
 * Both ART_BUCKET and ART_RUNS are lists.  An entry has a byte that a vector search looks
 * at, some further bytes, and a slot:
 *
 *		| header | tags -> | rests -> | <- slots |
 *
 * The slots start at the far end.  So a new entry's rest can be written as whole words,
 * which overshoot only into what is still free.
 *
 * This describes one.  A reader that takes no lock can check it before it relies on it.
 */
typedef struct ArtList
{
	uint8 *tags;
	uint8 *rests;
	ArtSlot *end;
	uint32 count;
	int shift;
} ArtList;

/* The sizes of nodes, whatever their kind.  They are close, so that little is wasted. */
/* clang-format off */
static const uint16 art_class_sizes[] art_unused = {
	32, 48, 64, 96, 128, 160, 192, 240, 304, 368, 448, 512, 592, 688, 800, 928,
	1056, 1280, sizeof(ArtFullNode),
};
/* clang-format on */

enum
{
	ART_NUM_CLASSES = lengthof(art_class_sizes),
	ART_LARGEST_CLASS = ART_NUM_CLASSES - 1,

	/* A list shrinks only if this many more fit, or it could be copied at each change. */
	ART_SHRINK_MARGIN = 2,
};

/* What is decided about a node before it is made. */
typedef struct ArtShape
{
	ArtKind kind;
	int size_class;
	int capacity;
	int shift;
} ArtShape;

static inline bool
art_set_contains(const ArtChunkSet *set, uint8 chunk)
{
	return (set->words[chunk / 64] >> (chunk % 64)) & 1;
}

static inline void
art_set_add(ArtChunkSet *set, uint8 chunk)
{
	set->words[chunk / 64] |= UINT64CONST(1) << (chunk % 64);
}

static inline void
art_set_remove(ArtChunkSet *set, uint8 chunk)
{
	set->words[chunk / 64] &= ~(UINT64CONST(1) << (chunk % 64));
}

/* The nearest chunk on one side of "from", or that itself; -1 for none. */
static inline int
art_set_nearest(const ArtChunkSet *set, int from, bool upward)
{
	int i = from / 64;
	uint64 word;

	if (from < 0 || from >= ART_FANOUT)
		return -1;
	word = set->words[i] & (upward ? PG_UINT64_MAX << (from % 64) :
									 PG_UINT64_MAX >> (63 - from % 64));
	while (word == 0)
	{
		i += upward ? 1 : -1;
		if (i < 0 || i == ART_SET_WORDS)
			return -1;
		word = set->words[i];
	}
	return i * 64 + (upward ? pg_rightmost_one_pos64(word) :
							  pg_leftmost_one_pos64(word));
}

/* In place, as a copy would wait for the stores of single words before it. */
static inline void
art_set_keep_range(ArtChunkSet *set, int lowest, int highest)
{
	Assert(lowest >= 0 && lowest <= highest && highest < ART_FANOUT);
	for (int i = 0; i < ART_SET_WORDS; i++)
		if (i < lowest / 64 || i > highest / 64)
			set->words[i] = 0;
	set->words[lowest / 64] &= PG_UINT64_MAX << (lowest % 64);
	set->words[highest / 64] &= PG_UINT64_MAX >> (63 - highest % 64);
}

static inline ArtKind
art_ref_kind(ArtRef ref)
{
	return (ArtKind) (ref & ART_KIND_MASK);
}

static inline bool
art_ref_is(ArtRef ref, int tag)
{
	return ((ref - tag) & ART_TAG_MASK) == 0;
}

/* It takes a kind as well. */
static inline bool
art_is_branch(ArtRef ref)
{
	return (ref & ART_BRANCH_BIT) != 0;
}

static inline ArtRef
art_untag(ArtRef ref)
{
	return ref & ~(ArtRef) ART_TAG_MASK;
}

/* The bytes before a node: the rest of its path, and the guard of a concurrent tree. */
static inline uint32
art_preamble_size(const ArtLayout *layout)
{
	return TYPEALIGN(ART_NODE_ALIGN,
					 (layout->key_words - 1 + layout->concurrent) *
						 sizeof(uint64));
}

static pg_always_inline uint64 *
art_path_word(ArtNode *node, int word)
{
	return (uint64 *) ((char *) node - word * sizeof(uint64));
}

/* The lowest key that could be below the node. */
static pg_always_inline void
art_get_path(ArtNode *node, uint64 *key, const ArtLayout *layout)
{
	key[0] = node->path;
	for (int i = 1; i < layout->key_words; i++)
		key[i] = *art_path_word(node, i);
}

/* Does "key" belong below the node, whose shift this is? */
static pg_always_inline bool
art_path_covers(ArtNode *node, int shift, const uint64 *key,
				const ArtLayout *layout)
{
	int own = art_word_of_shift(shift, layout);
	uint64 difference = (*art_path_word(node, own) ^ key[own]) >> (shift & 63);

	for (int i = own + 1; i < layout->key_words; i++)
		if (*art_path_word(node, i) != key[i])
			return false;
	return difference < ART_FANOUT;
}

/*
 * The key's chunk in this node.  For a key below all that the node covers it is -1, and
 * for one above them ART_FANOUT.
 */
static pg_always_inline int
art_position(ArtNode *node, const uint64 *key, const ArtLayout *layout)
{
	uint64 path[ART_MAX_KEY_WORDS];

	if (art_path_covers(node, node->shift, key, layout))
		return art_chunk(key, node->shift, layout);
	art_get_path(node, path, layout);
	return art_key_is_less(key, path, layout) ? -1 : ART_FANOUT;
}

static inline bool
art_node_has_room(const ArtNode *node)
{
	return node->capacity == 0 || node->count < node->capacity;
}

static pg_always_inline ArtList
art_list(ArtNode *node)
{
	ArtList list;

	list.tags = (uint8 *) (node + 1);
	list.rests = list.tags + node->capacity;
	list.end = (ArtSlot *) node + node->u.nwords;
	list.count = node->count;
	list.shift = node->shift;
	return list;
}

static pg_always_inline ArtSlot *
art_list_slot(ArtList list, Size at)
{
	return list.end - 1 - at;
}

/* The bytes of a list with so many entries. */
static inline uint32
art_list_size(int count, int rest_size)
{
	return sizeof(ArtNode) + count * (1 + rest_size + sizeof(ArtSlot));
}

static inline int
art_class_for(uint32 size)
{
	int size_class = 0;

	Assert(size <= sizeof(ArtFullNode));
	while (art_class_sizes[size_class] < size)
		size_class++;
	return size_class;
}

/* The smallest list for "count" entries, with room for as many as fit, up to "limit". */
static inline ArtShape
art_list_shape(ArtKind kind, int shift, int count, int rest_size, int limit)
{
	ArtShape shape = {kind, art_class_for(art_list_size(count, rest_size)), 0,
					  shift};
	uint32 room = art_class_sizes[shape.size_class] - sizeof(ArtNode);

	shape.capacity = room / (uint32) (1 + rest_size + sizeof(ArtSlot));
	shape.capacity = Min(shape.capacity, limit);
	Assert(count <= shape.capacity && shape.size_class < ART_LARGEST_CLASS);
	return shape;
}

static inline bool
art_list_is_oversized(const ArtNode *node, int count, int rest_size)
{
	return node->size_class > 0 &&
		   art_list_size(count + ART_SHRINK_MARGIN, rest_size) <=
			   art_class_sizes[node->size_class - 1];
}

/* Fill a new list from one with the same shift. */
static inline void
art_list_copy(ArtNode *to_node, ArtNode *from_node, int rest_size)
{
	ArtList to = art_list(to_node);
	ArtList from = art_list(from_node);

	Assert(to.count == 0 && to.shift == from.shift &&
		   from.count <= to_node->capacity);
	memcpy(to.tags, from.tags, from.count);
	if (rest_size > 0)
		memcpy(to.rests, from.rests, from.count * rest_size);
	memcpy(to.end - from.count, from.end - from.count,
		   from.count * sizeof(ArtSlot));
	to_node->count = from_node->count;
}

static inline ArtShape
art_full_shape(ArtKind kind, int shift)
{
	ArtShape shape = {kind, ART_LARGEST_CLASS, 0, shift};

	return shape;
}

/* Make an empty node through which "key" goes. */
static inline void
art_node_init(ArtNode *node, ArtShape shape, const uint64 *key,
			  const ArtLayout *layout)
{
	for (int i = 0; i < layout->key_words; i++)
		*art_path_word(node, i) =
			key[i] & ~art_suffix_mask(i, shape.shift, layout);
	node->count = 0;
	node->shift = (uint16) shape.shift;
	node->kind = (uint8) shape.kind;
	node->size_class = (uint8) shape.size_class;
	node->capacity = (uint8) shape.capacity;
	node->u.first_free = 0;
	if (shape.kind == ART_BUCKET || shape.kind == ART_RUNS)
		node->u.nwords = art_class_sizes[shape.size_class] / sizeof(ArtSlot);
	else if (shape.kind == ART_INDEXED)
		memset(node + 1, 0, ART_FANOUT);
	else
		memset(node + 1, 0, sizeof(ArtFullNode) - sizeof(ArtNode));
}
