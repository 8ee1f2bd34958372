/*-------------------------------------------------------------------------
 *
 * radixtree/node.h
 *	  The layout of nodes and leaves, and what can be done within one node.
 *
 * A node maps one byte of the key, its "chunk", to a 64-bit slot.  Above the
 * last level a slot holds a tagged ref to a child.  In the last level it holds
 * the value, or a ref to a leaf if the value is too large.
 *
 *-------------------------------------------------------------------------
 */

typedef uint64 ArtSlot;

/* The low three bits of a ref, so that a search can branch before it loads. */
typedef enum ArtKind
{
	ART_EMPTY,
	ART_FULL,	 /* a slot for every chunk */
	ART_INDEXED, /* a 256-byte index into the slots */
	ART_VECTOR,	 /* up to 48 chunks, searched with vector compares */
	ART_TINY,	 /* up to 4 chunks, searched within one word */
	ART_LEAF,
} ArtKind;

enum
{
	ART_KIND_MASK = 7,

	/*
	 * Set in a ref to a node that is more than one level below its parent.  The
	 * search must then check the bytes in between against the node's path.
	 */
	ART_SKIPS = 8,
	ART_NODE_ALIGN = 16,
	ART_TAG_MASK = ART_NODE_ALIGN - 1,

	ART_SPAN = 8,
	ART_FANOUT = 1 << ART_SPAN,
	ART_MAX_HEIGHT = 64 / ART_SPAN,
	ART_TOP_SHIFT = 64 - ART_SPAN,
	ART_SET_WORDS = ART_FANOUT / 64,
};

/* A key with its value.  Any slot can point to one (lazy expansion). */
typedef struct ArtLeaf
{
	uint64 key;
	ArtSlot cell[FLEXIBLE_ARRAY_MEMBER];
} ArtLeaf;

typedef struct ArtNode
{
	/*
	 * The key bytes above this node's, then zeros; but the lowest byte is how
	 * far a key is shifted right to get its chunk here.
	 */
	uint64 path;
	uint16 count;
	uint8 size_class;
	union
	{
		uint8 slots_at;	  /* tiny, vector: bytes from the node to its slots */
		uint8 first_free; /* indexed: head of a list of freed slots, or 0 */
	} u;

	/*
	 * Tiny, vector: chunk i belongs to slot i.  They are in no order, so that
	 * adding or removing one moves at most one other.  A vector node's go on
	 * past the end of this struct.
	 */
	uint8 chunks[4];
} ArtNode;

typedef struct ArtIndexedNode
{
	ArtNode node;
	uint8 index[ART_FANOUT];			  /* 0 for an absent chunk */
	ArtSlot slots[FLEXIBLE_ARRAY_MEMBER]; /* slots[0] stays 0 */
} ArtIndexedNode;

/* A set of chunks. */
typedef struct ArtChunkSet
{
	uint64 words[ART_SET_WORDS];
} ArtChunkSet;

typedef struct ArtFullNode
{
	ArtNode node;
	ArtChunkSet present;	   /* tells a value of 0 from none */
	ArtSlot slots[ART_FANOUT]; /* 0 for an absent chunk */
} ArtFullNode;

typedef struct ArtSizeClass
{
	const char *name;
	uint8 kind;
	uint8 slots_at;
	uint16 capacity;

	/*
	 * With fewer children, a node moves to the class below.  That then has room
	 * to spare, so a node on the border is not copied at each insert and delete.
	 */
	uint16 min_count;
	uint16 size;
} ArtSizeClass;

/* clang-format off */
#define ART_LIST_HEADER(n) \
	TYPEALIGN(ART_NODE_ALIGN, offsetof(ArtNode, chunks) + (n))
#define ART_LIST_CLASS(name, kind, n, min_count) \
	{name #n, kind, ART_LIST_HEADER(n), n, min_count, \
	 ART_LIST_HEADER(n) + (n) * sizeof(ArtSlot)}
#define ART_INDEXED_CLASS(n, min_count) \
	{"indexed" #n, ART_INDEXED, 0, n, min_count, \
	 TYPEALIGN(ART_NODE_ALIGN, sizeof(ArtIndexedNode) + ((n) + 1) * sizeof(ArtSlot))}
/* clang-format on */

static const ArtSizeClass art_size_classes[] art_unused = {
	ART_LIST_CLASS("tiny", ART_TINY, 2, 1),
	ART_LIST_CLASS("tiny", ART_TINY, 4, 2),
	ART_LIST_CLASS("vector", ART_VECTOR, 8, 4),
	ART_LIST_CLASS("vector", ART_VECTOR, 16, 7),
	ART_LIST_CLASS("vector", ART_VECTOR, 24, 13),
	ART_LIST_CLASS("vector", ART_VECTOR, 32, 19),
	ART_LIST_CLASS("vector", ART_VECTOR, 48, 25),
	ART_INDEXED_CLASS(64, 37),
	ART_INDEXED_CLASS(96, 49),
	{"full256", ART_FULL, 0, ART_FANOUT, 73, sizeof(ArtFullNode)},
};

#undef ART_LIST_HEADER
#undef ART_LIST_CLASS
#undef ART_INDEXED_CLASS

enum
{
	ART_NUM_CLASSES = lengthof(art_size_classes),
	ART_FULL_CLASS = ART_NUM_CLASSES - 1,
};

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

/* Take the lowest chunk out of the set; -1 if it is empty. */
static inline int
art_set_pop(ArtChunkSet *set)
{
	for (int i = 0; i < ART_SET_WORDS; i++)
	{
		uint64 word = set->words[i];

		if (word != 0)
		{
			set->words[i] = word & (word - 1);
			return i * 64 + pg_rightmost_one_pos64(word);
		}
	}
	return -1;
}

/* -1 if the set is empty. */
static inline int
art_set_highest(const ArtChunkSet *set)
{
	for (int i = ART_SET_WORDS - 1; i >= 0; i--)
		if (set->words[i] != 0)
			return i * 64 + pg_leftmost_one_pos64(set->words[i]);
	return -1;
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

static inline uint8
art_chunk(uint64 key, int shift)
{
	return (uint8) (key >> shift);
}

/* The path of the node at "shift" through which "key" goes. */
static inline uint64
art_make_path(uint64 key, int shift)
{
	return (key & (~UINT64CONST(0xFF) << shift)) | (uint64) shift;
}

static inline int
art_path_shift(uint64 path)
{
	return (uint8) path;
}

/* Does "key" belong below the node with this path? */
static inline bool
art_path_covers(uint64 path, uint64 key)
{
	return ((path ^ key) >> art_path_shift(path)) < ART_FANOUT;
}

static inline ArtKind
art_node_kind(const ArtNode *node)
{
	return (ArtKind) art_size_classes[node->size_class].kind;
}

static inline uint8 *
art_list_chunks(ArtNode *node)
{
	return (uint8 *) node + offsetof(ArtNode, chunks);
}

static inline ArtSlot *
art_list_slots(ArtNode *node)
{
	return (ArtSlot *) ((char *) node + node->u.slots_at);
}

/* The chunk's slot in a tiny or a vector node, or NULL. */
static pg_always_inline ArtSlot *
art_list_find(ArtNode *node, ArtKind kind, uint8 chunk)
{
	uint32 at;

	Assert(kind == ART_TINY || kind == ART_VECTOR);
	if (kind == ART_TINY)
	{
		at = art_search_4(node->chunks, chunk);
		return at < node->count ? (ArtSlot *) (node + 1) + at : NULL;
	}
	at = art_search_48(art_list_chunks(node), node->count, chunk);
	return at < node->count ? art_list_slots(node) + at : NULL;
}

static inline void
art_node_init(ArtNode *node, int size_class, uint64 path)
{
	const ArtSizeClass *info = &art_size_classes[size_class];

	Assert(path == art_make_path(path, art_path_shift(path)));
	if (info->kind == ART_FULL)
		memset(node, 0, sizeof(ArtFullNode));
	else if (info->kind == ART_INDEXED)
		memset(node, 0, offsetof(ArtIndexedNode, slots) + sizeof(ArtSlot));
	else
		memset(node, 0, sizeof(ArtNode));
	node->path = path;
	node->size_class = (uint8) size_class;
	node->u.slots_at = info->slots_at;
}

/* art_node_find for a node that may be changing, of which nothing can be asserted. */
static pg_always_inline ArtSlot *
art_node_peek(ArtNode *node, ArtKind kind, uint8 chunk)
{
	if (kind == ART_FULL)
	{
		ArtFullNode *full = (ArtFullNode *) node;

		/* The slot comes first, so that a hit reads one cache line, not two. */
		if (full->slots[chunk] != 0 || art_set_contains(&full->present, chunk))
			return &full->slots[chunk];
		return NULL;
	}
	if (kind == ART_INDEXED)
	{
		ArtIndexedNode *indexed = (ArtIndexedNode *) node;
		uint8 at = indexed->index[chunk];

		return at != 0 ? &indexed->slots[at] : NULL;
	}
	return art_list_find(node, kind, chunk);
}

/* The chunk's slot, or NULL. */
static pg_always_inline ArtSlot *
art_node_find(ArtNode *node, ArtKind kind, uint8 chunk)
{
	Assert(kind == art_node_kind(node));
	return art_node_peek(node, kind, chunk);
}

/* The same for a writer, which need not wait for the slot's cache line. */
static pg_always_inline ArtSlot *
art_node_find_for_write(ArtNode *node, ArtKind kind, uint8 chunk)
{
	ArtFullNode *full = (ArtFullNode *) node;

	if (kind != ART_FULL)
		return art_node_find(node, kind, chunk);
	return art_set_contains(&full->present, chunk) ? &full->slots[chunk] : NULL;
}

/* What the chunk's slot holds, or 0.  The large kinds need no branch for that. */
static pg_always_inline ArtSlot
art_node_fetch(ArtNode *node, ArtKind kind, uint8 chunk)
{
	const ArtSlot *slot;

	Assert(kind == art_node_kind(node));
	if (kind == ART_FULL)
		return ((ArtFullNode *) node)->slots[chunk];
	if (kind == ART_INDEXED)
	{
		ArtIndexedNode *indexed = (ArtIndexedNode *) node;

		return indexed->slots[indexed->index[chunk]];
	}
	slot = art_list_find(node, kind, chunk);
	return slot ? *slot : 0;
}

static inline bool
art_node_has_room(const ArtNode *node)
{
	return node->count < art_size_classes[node->size_class].capacity;
}

/* Add an absent chunk to a node with room.  The caller fills the slot. */
static pg_always_inline ArtSlot *
art_node_add(ArtNode *node, ArtKind kind, uint8 chunk)
{
	uint32 at = node->count;

	Assert(art_node_has_room(node) && art_node_find(node, kind, chunk) == NULL);
	node->count++;
	if (kind == ART_FULL)
	{
		ArtFullNode *full = (ArtFullNode *) node;

		art_set_add(&full->present, chunk);
		return &full->slots[chunk];
	}
	if (kind == ART_INDEXED)
	{
		ArtIndexedNode *indexed = (ArtIndexedNode *) node;

		/* With no freed slot, those in use are exactly 1 to count. */
		at++;
		if (node->u.first_free != 0)
		{
			at = node->u.first_free;
			node->u.first_free = (uint8) indexed->slots[at];
		}
		indexed->index[chunk] = (uint8) at;
		return &indexed->slots[at];
	}
	art_list_chunks(node)[at] = chunk;
	return &art_list_slots(node)[at];
}

/* Remove a chunk, given the slot that art_node_find returned for it. */
static pg_always_inline void
art_node_remove(ArtNode *node, ArtKind kind, uint8 chunk, ArtSlot *slot)
{
	uint32 last = node->count - 1;

	Assert(slot != NULL && slot == art_node_find(node, kind, chunk));
	node->count--;
	if (kind == ART_FULL)
	{
		art_set_remove(&((ArtFullNode *) node)->present, chunk);
		*slot = 0;
	}
	else if (kind == ART_INDEXED)
	{
		ArtIndexedNode *indexed = (ArtIndexedNode *) node;

		*slot = node->u.first_free;
		node->u.first_free = indexed->index[chunk];
		indexed->index[chunk] = 0;
	}
	else
	{
		ArtSlot *slots = art_list_slots(node);
		uint8 *chunks = art_list_chunks(node);

		chunks[slot - slots] = chunks[last];
		*slot = slots[last];
	}
}

static inline ArtChunkSet
art_node_chunks(ArtNode *node)
{
	ArtKind kind = art_node_kind(node);
	ArtChunkSet set = {{0}};

	if (kind == ART_FULL)
		return ((ArtFullNode *) node)->present;
	if (kind == ART_INDEXED)
	{
		for (int i = 0; i < ART_SET_WORDS; i++)
			set.words[i] =
				art_nonzero_bytes(((ArtIndexedNode *) node)->index + i * 64);
		return set;
	}
	for (int i = 0; i < node->count; i++)
		art_set_add(&set, art_list_chunks(node)[i]);
	return set;
}

static inline void
art_copy_list(ArtNode *to, ArtNode *from)
{
	int count = from->count;

	/* In whole steps, which any class of list has room for. */
	for (int i = 0; i < count; i += 4)
		memcpy(art_list_chunks(to) + i, art_list_chunks(from) + i, 4);
	for (int i = 0; i < count; i += 2)
		memcpy(art_list_slots(to) + i, art_list_slots(from) + i,
			   2 * sizeof(ArtSlot));
}

static inline void
art_copy_list_to_indexed(ArtIndexedNode *to, ArtNode *from)
{
	const uint8 *chunks = art_list_chunks(from);
	int count = from->count;

	for (int i = 0; i < count; i++)
		to->index[chunks[i]] = (uint8) (i + 1);
	memcpy(&to->slots[1], art_list_slots(from), count * sizeof(ArtSlot));
}

static inline void
art_copy_indexed_to_full(ArtFullNode *to, ArtIndexedNode *from)
{
	to->present = art_node_chunks(&from->node);
	for (int i = 0; i < ART_SET_WORDS; i++)
		for (uint64 bits = to->present.words[i]; bits != 0; bits &= bits - 1)
		{
			int chunk = i * 64 + pg_rightmost_one_pos64(bits);

			to->slots[chunk] = from->slots[from->index[chunk]];
		}
}

/* Fill a new node, of any class with enough room, from an old one. */
static art_noinline void
art_node_copy(ArtNode *to, ArtNode *from)
{
	ArtKind to_kind = art_node_kind(to);
	ArtKind from_kind = art_node_kind(from);

	Assert(to->count == 0 &&
		   from->count <= art_size_classes[to->size_class].capacity);

	/* The steps of growth have short cuts. */
	if (from_kind >= ART_VECTOR && to_kind >= ART_VECTOR)
		art_copy_list(to, from);
	else if (from_kind >= ART_VECTOR && to_kind == ART_INDEXED)
		art_copy_list_to_indexed((ArtIndexedNode *) to, from);
	else if (from_kind == ART_INDEXED && to_kind == ART_INDEXED &&
			 from->u.first_free == 0)
		memcpy((char *) to + sizeof(ArtNode), (char *) from + sizeof(ArtNode),
			   ART_FANOUT + (from->count + 1) * sizeof(ArtSlot));
	else if (from_kind == ART_INDEXED && to_kind == ART_FULL)
		art_copy_indexed_to_full((ArtFullNode *) to, (ArtIndexedNode *) from);
	else
	{
		ArtChunkSet chunks = art_node_chunks(from);
		int chunk;

		while ((chunk = art_set_pop(&chunks)) >= 0)
			*art_node_add(to, to_kind, chunk) =
				art_node_fetch(from, from_kind, chunk);
	}
	to->count = from->count;
}
