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
 * Spend 2kB on a full node as soon as it is the top one, or its first five keys are
 * consecutive.  art_fetch_word can then offer its slots even in a small tree.
 */
static inline void
art_favor_full_nodes(ArtTree *tree)
{
	tree->ctl->favors_full = true;
}

/* "a" if the condition holds, else "b", in a way that compilers leave without a branch. */
static inline const void *
art_select(bool condition, const void *a, const void *b)
{
	return (const void *) ((uintptr_t) b ^ (((uintptr_t) a ^ (uintptr_t) b) &
											-(uintptr_t) condition));
}

/*
 * The end of a search that has reached nothing, a leaf, or a tiny or a vector node.
 * Among sparse keys, which of those it is cannot be predicted.  So it is read both as a
 * leaf and as a node, with an empty stand-in for what it is not.
 */
static pg_attribute_always_inline uint64
art_fetch_sparse(ArtTree *tree, ArtRef ref, uint64 key, bool shared)
{
	static const uint64 nothing[4] = {0};

	ArtKind kind = art_ref_kind(ref);
	const char *item = (const char *) art_address(
		&tree->space,
		ref | (tree->ctl->handle & -(ArtRef) (shared && ref == 0)) | !shared,
		shared);
	const ArtLeaf *leaf;
	const ArtNode *node;
	const uint64 *slot;
	uint32 at;

	item = (const char *) ((uintptr_t) item & ~(uintptr_t) ART_KIND_MASK);
	leaf = (const ArtLeaf *) art_select(kind == ART_LEAF, item, nothing);
	node = (const ArtNode *) art_select(
		kind == ART_VECTOR || kind == ART_TINY,
		(const void *) ((uintptr_t) item & ~(uintptr_t) ART_TAG_MASK), nothing);
	at = art_search_list((const uint8 *) node + offsetof(ArtNode, chunks),
						 node->count, (uint8) key);
	slot = (const uint64 *) art_select(
		at < node->count,
		(const char *) node + node->u.slots_at + at * sizeof(ArtSlot), nothing);
	return *slot | (leaf->cell[0] & -(uint64) (leaf->key == key));
}

/*
 * The key's value, or 0.  If it is in a full node, *neighbours is set to the values of
 * the 256 keys that differ from it only in the last byte.  They last until a write.
 */
static pg_attribute_always_inline uint64
art_fetch_word(ArtTree *tree, uint64 key, const uint64 **neighbours, bool shared)
{
	ArtRef ref;

	art_begin_read(tree, shared);
	ref = art_descend(tree, key, shared);
	if (art_ref_kind(ref) == ART_FULL)
	{
		*neighbours =
			((const ArtFullNode *) art_node_at(tree, ref, shared))->slots;
		return (*neighbours)[(uint8) key];
	}
	if (art_ref_kind(ref) == ART_INDEXED)
		return art_node_fetch(art_node_at(tree, ref, shared), ART_INDEXED,
							  (uint8) key);
	return art_fetch_sparse(tree, ref, key, shared);
}

#endif /* ART_WORDS_H */
