/*-------------------------------------------------------------------------
 *
 * radixtree/words.h
 *	  Faster reads of a tree whose values are words that are never 0.
 *
 * The TidStore's tree is one.  With 0 for an absent key, a search needs no branch on
 * whether it found one.  These are for this library's own use, and so not in the template.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_WORDS_H
#define ART_WORDS_H

/*
 * Where a tree keeps the 256 keys that differ only in their last byte.  It lasts until
 * the next write, and only the functions here look into it.
 */
typedef ArtRef ArtNeighbours;

/*
 * Spend 2kB on a full node as soon as it is the top one, or its first five keys are
 * consecutive.  art_neighbours_array then works even in a small tree.
 */
static inline void
art_favor_full_nodes(ArtTree *tree)
{
	tree->ctl->favors_full = true;
}

static pg_always_inline ArtNeighbours
art_find_neighbours(ArtTree *tree, uint64 key, bool shared)
{
	art_begin_read(tree, shared);
	return art_descend(tree, key, shared);
}

/* Their values, by the last byte of the key; or NULL if they are in no such array. */
static pg_always_inline const uint64 *
art_neighbours_array(ArtTree *tree, ArtNeighbours neighbours, bool shared)
{
	if (art_ref_kind(neighbours) != ART_FULL)
		return NULL;
	return ((const ArtFullNode *) art_node_at(tree, neighbours, shared))->slots;
}

/* The value of a key among its neighbours, or 0. */
static pg_always_inline uint64
art_fetch_word(ArtTree *tree, ArtNeighbours neighbours, uint64 key, bool shared)
{
	ArtKind kind = art_ref_kind(neighbours);

	if (kind == ART_INDEXED)
		return art_node_fetch(art_node_at(tree, neighbours, shared),
							  ART_INDEXED, (uint8) key);
	if (kind == ART_LEAF)
	{
		const ArtLeaf *leaf = art_leaf_at(tree, neighbours, shared);

		return leaf->key == key ? leaf->cell[0] : 0;
	}
	if (kind == ART_EMPTY)
		return 0;
	return art_node_fetch(art_node_at(tree, neighbours, shared), kind,
						  (uint8) key);
}

#endif /* ART_WORDS_H */
