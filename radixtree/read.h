/*-------------------------------------------------------------------------
 *
 * radixtree/read.h
 *	  Reading a value with no lock, beside writers.  guard.h has the protocol.
 *
 * Each function here makes one try.  Unless it finds the key, it can leave rubbish in "cell".
 *
 *-------------------------------------------------------------------------
 */

typedef enum ArtReading
{
	ART_READ_ABSENT,
	ART_READ_FOUND,
	ART_READ_DISTURBED,
} ArtReading;

/*
 * The top node as this process last saw it, if that is a table.  While its version and
 * the epoch last, a read can start there and pass the root by.
 */
typedef struct ArtTop
{
	ArtStop stop; /* has no node for none */
	int shift;
	ArtWatch epoch;
} ArtTop;

static pg_always_inline ArtReading
art_if_trusted(const ArtWatch *epoch, const ArtStop *stop, ArtReading reading,
			   const ArtLayout *layout)
{
	return art_can_trust(epoch, stop, layout) ? reading : ART_READ_DISTURBED;
}

static pg_always_inline ArtReading
art_read_at_place(ArtTree *tree, const uint64 *key, const ArtWatch *epoch,
				  const ArtPlace *place, void *cell, const ArtLayout *layout)
{
	const ArtStop *bottom = &place->child;
	const ArtSlot *slot;
	ArtSlot entry;

	if (!art_reached_bottom(place))
		return ART_READ_ABSENT;
	if (art_ref_kind(bottom->ref) == ART_FULL_NODE)
		slot = art_dense_find(bottom->node, ART_FULL_NODE, (uint8) key[0]);
	else if (art_ref_kind(bottom->ref) == ART_BUCKET)
	{
		ArtList list = art_list(bottom->node);

		if (!art_can_trust(epoch, bottom, layout))
			return ART_READ_DISTURBED;
		slot = art_bucket_find(bottom->node, list, key, layout);
	}
	else
	{
		slot = art_dense_find(bottom->node, ART_INDEXED, (uint8) key[0]);
		if (!art_can_trust(epoch, bottom, layout))
			return ART_READ_DISTURBED;
	}
	if (slot == NULL)
		return art_if_trusted(epoch, bottom, ART_READ_ABSENT, layout);

	entry = *slot;
	if (art_has_leaves(layout) && !art_can_trust(epoch, bottom, layout))
		return ART_READ_DISTURBED;
	memcpy(cell, art_slot_cell(tree, &entry, layout), layout->cell_size);
	return art_if_trusted(epoch, bottom, ART_READ_FOUND, layout);
}

/* The short way.  It counts as disturbed if it does not apply. */
static pg_always_inline ArtReading
art_read_from_top(ArtTree *tree, const ArtTop *top, const uint64 *key,
				  void *cell, const ArtLayout *layout)
{
	const ArtFullNode *table = (ArtFullNode *) top->stop.node;
	const ArtWatch epoch = {&art_concurrent_control(tree)->epoch,
							top->epoch.version};
	ArtPlace place;

	if (table == NULL || !art_is_unchanged(epoch))
		return ART_READ_DISTURBED;

	/* For a key off its path, a new top node may have been put above it. */
	if (!art_path_covers(top->stop.node, top->shift, key, layout))
		return ART_READ_DISTURBED;
	place.parent = top->stop;
	if (!art_walk_on(tree, key, table->slots[art_chunk(key, top->shift, layout)],
					 top->shift - ART_SPAN, 0, &epoch, &place, layout))
		return ART_READ_DISTURBED;
	return art_read_at_place(tree, key, &epoch, &place, cell, layout);
}

/* The long way, which also notes the top node for the next read. */
static pg_always_inline ArtReading
art_read_from_root(ArtTree *tree, ArtTop *top, const uint64 *key, void *cell,
				   const ArtLayout *layout)
{
	ArtConcurrentControl *ctl = art_concurrent_control(tree);
	const ArtWatch epoch = art_watch(&ctl->epoch);
	ArtRef root;
	int shift;
	ArtPlace place;

	/* The walk reads the root again.  Should it differ, it goes to the bottom as usual. */
	pg_read_barrier();
	root = ctl->root;
	if (art_ref_kind(root) != ART_TABLE)
		top->stop.node = NULL;
	if (!art_walk(tree, key,
				  art_ref_kind(root) == ART_TABLE ? art_untag(root) : 0, &epoch,
				  &place, layout))
		return ART_READ_DISTURBED;
	if (!art_is_branch(place.child.ref) || place.strays)
		return art_read_at_place(tree, key, &epoch, &place, cell, layout);

	shift = place.child.node->shift;
	if (place.parent.node != NULL || art_ref_kind(place.child.ref) != ART_TABLE ||
		!art_can_trust(&epoch, &place.child, layout))
		return ART_READ_DISTURBED;
	top->stop = place.child;
	top->shift = shift;
	top->epoch = epoch;
	return art_read_from_top(tree, top, key, cell, layout);
}
