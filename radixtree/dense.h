/*-------------------------------------------------------------------------
 *
 * radixtree/dense.h
 *	  The bottom nodes for many keys that differ only in their lowest chunk.
 *
 * They keep no keys.  The chunk leads to the slot, directly or through an index.
 *
 *-------------------------------------------------------------------------
 */

typedef struct ArtIndexedNode
{
	ArtNode node;
	uint8 index[ART_FANOUT]; /* a slot's number plus one, or 0 for an absent chunk */
	ArtSlot slots[FLEXIBLE_ARRAY_MEMBER];
} ArtIndexedNode;

enum
{
	ART_SMALL_INDEXED = 64,
	ART_LARGE_INDEXED = 96,
};

static inline ArtShape
art_dense_shape(int count)
{
	int capacity =
		count <= ART_SMALL_INDEXED ? ART_SMALL_INDEXED : ART_LARGE_INDEXED;
	ArtShape shape = {
		ART_INDEXED,
		art_class_for(sizeof(ArtIndexedNode) + capacity * sizeof(ArtSlot)),
		capacity, 0};

	return count <= capacity ? shape : art_full_shape(ART_FULL_NODE, 0);
}

/* Only once the next smaller node would have a quarter to spare. */
static pg_always_inline bool
art_dense_is_oversized(const ArtNode *node, ArtKind kind, int count)
{
	if (kind == ART_FULL_NODE)
		return count <= ART_LARGE_INDEXED * 3 / 4;
	if (node->capacity == ART_LARGE_INDEXED)
		return count <= ART_SMALL_INDEXED * 3 / 4;
	return count <= ART_BUCKET_KEYS * 3 / 4;
}

/*
 * Which slot is wanted depends on a cache miss.  But keys that came in order lie in order,
 * so load meanwhile where it would be in a node with 64 keys, and in one with 88.
 */
static pg_always_inline void
art_prefetch_indexed(const ArtNode *node, uint8 chunk)
{
	const char *slots = (const char *) ((const ArtIndexedNode *) node)->slots;

	art_prefetch(slots + chunk * 64 * sizeof(ArtSlot) / ART_FANOUT);
	art_prefetch(slots + chunk * 88 * sizeof(ArtSlot) / ART_FANOUT);
}

/* The chunk's slot, or NULL. */
static pg_always_inline ArtSlot *
art_dense_find(ArtNode *node, ArtKind kind, uint8 chunk)
{
	ArtFullNode *full = (ArtFullNode *) node;

	if (kind == ART_INDEXED)
	{
		ArtIndexedNode *indexed = (ArtIndexedNode *) node;
		Size number = indexed->index[chunk];

		return number != 0 ? &indexed->slots[number - 1] : NULL;
	}

	/* The slot comes first, so that a hit reads one cache line, not two. */
	if (full->slots[chunk] != 0 || art_set_contains(&full->present, chunk))
		return &full->slots[chunk];
	return NULL;
}

/* What the chunk's slot holds, or 0; with no branch on which. */
static pg_always_inline ArtSlot
art_indexed_fetch(const ArtIndexedNode *indexed, uint8 chunk)
{
	Size number = indexed->index[chunk];

	return indexed->slots[number - (number != 0)] & -(ArtSlot) (number != 0);
}

/* Add an absent chunk to a node with room, and return its slot. */
static pg_always_inline ArtSlot *
art_dense_add(ArtNode *node, ArtKind kind, uint8 chunk, ArtSlot entry)
{
	ArtSlot *slot;

	Assert(art_node_has_room(node) && art_dense_find(node, kind, chunk) == NULL);
	node->count++;
	if (kind == ART_FULL_NODE)
	{
		art_set_add(&((ArtFullNode *) node)->present, chunk);
		slot = &((ArtFullNode *) node)->slots[chunk];
	}
	else
	{
		ArtIndexedNode *indexed = (ArtIndexedNode *) node;

		/* With no freed slot, those in use are the first ones. */
		uint32 number = node->count;

		if (node->u.first_free != 0)
		{
			number = node->u.first_free;
			node->u.first_free = (uint8) indexed->slots[number - 1];
		}
		indexed->index[chunk] = (uint8) number;
		slot = &indexed->slots[number - 1];
	}
	*slot = entry;
	return slot;
}

static pg_always_inline void
art_dense_remove(ArtNode *node, ArtKind kind, uint8 chunk, ArtSlot *slot)
{
	Assert(slot != NULL && slot == art_dense_find(node, kind, chunk));
	node->count--;
	if (kind == ART_FULL_NODE)
	{
		art_set_remove(&((ArtFullNode *) node)->present, chunk);
		*slot = 0;
	}
	else
	{
		ArtIndexedNode *indexed = (ArtIndexedNode *) node;

		*slot = node->u.first_free;
		node->u.first_free = indexed->index[chunk];
		indexed->index[chunk] = 0;
	}
}

static inline ArtChunkSet
art_dense_chunks(ArtNode *node)
{
	ArtChunkSet set;

	if (node->kind == ART_FULL_NODE)
		return ((ArtFullNode *) node)->present;
	for (int i = 0; i < ART_SET_WORDS; i++)
		set.words[i] =
			art_nonzero_bytes(((ArtIndexedNode *) node)->index + i * 64);
	return set;
}

/* Those of its chunks that make keys from "first" to "last". */
static pg_always_inline void
art_dense_chunks_between(ArtNode *node, const uint64 *first, const uint64 *last,
						 ArtChunkSet *set, const ArtLayout *layout)
{
	int lowest = art_position(node, first, layout);
	int highest = art_position(node, last, layout);

	lowest = Max(lowest, 0);
	highest = Min(highest, ART_FANOUT - 1);
	if (lowest > highest)
	{
		memset(set, 0, sizeof(*set));
		return;
	}
	*set = art_dense_chunks(node);
	art_set_keep_range(set, lowest, highest);
}

/* Fill a new dense node from another. */
static art_noinline void
art_dense_copy(ArtNode *to, ArtNode *from)
{
	ArtIndexedNode *indexed = (ArtIndexedNode *) from;
	ArtChunkSet chunks;

	Assert(to->count == 0 &&
		   (to->kind == ART_FULL_NODE || from->count <= to->capacity));
	if (to->kind == from->kind && from->u.first_free == 0)
	{
		memcpy(to + 1, from + 1, ART_FANOUT + from->count * sizeof(ArtSlot));
		to->count = from->count;
		return;
	}

	chunks = art_dense_chunks(from);
	for (int i = 0; i < ART_SET_WORDS; i++)
		for (uint64 bits = chunks.words[i]; bits != 0; bits &= bits - 1)
		{
			uint8 chunk = (uint8) (i * 64 + pg_rightmost_one_pos64(bits));

			if (to->kind == ART_FULL_NODE)
				((ArtFullNode *) to)->slots[chunk] =
					indexed->slots[indexed->index[chunk] - 1];
			else
				art_dense_add(to, ART_INDEXED, chunk,
							  *art_dense_find(from, (ArtKind) from->kind, chunk));
		}
	if (to->kind == ART_FULL_NODE)
		((ArtFullNode *) to)->present = chunks;
	to->count = from->count;
}
