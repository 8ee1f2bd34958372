/*-------------------------------------------------------------------------
 *
 * tidstore/write/put.c
 *	  Replacing a group's container, and closing the holes that this leaves.
 *
 * The caller holds the lock, and has caught up.  Every step either changes a whole group
 * or raises an error before it has changed anything.
 *
 *-------------------------------------------------------------------------
 */

/* Passing a group in a scan of the directory takes as long as copying so many bytes. */
#define SCAN_COST_OF_GROUP 16

/* Free the data, if any, of a container other than the draft. */
static void
store_release(ArtTidStore *ts, Container container)
{
	const void *data = store_data(ts, container);

	if (data != NULL)
		arena_free(&ts->arena, container_place(container),
				   container_ops(container)->size(container, data));
}

/* Copy data to the arena, and point the group to it. */
static void
link_copy(ArtTidStore *ts, uint32 group, Container container, const void *data,
		  uint32 size)
{
	uint64 place;

	/* Even a reservation that fails can have freed a slab. */
	ts->ctl->version++;
	place = arena_reserve(&ts->arena, size);
	memcpy(arena_address(&ts->arena, place), data, size);
	store_link(ts, group, container_at(container, place));
	arena_commit(&ts->arena, size);
}

/* Replace a group's container, which is "old" and has "old_count" TIDs. */
static void
store_put(ArtTidStore *ts, uint32 group, Container old, uint32 old_count,
		  const Parcel *parcel)
{
	StoreControl *ctl = ts->ctl;

	Assert(old == store_get(ts, group) && old_count <= ctl->num_tids);
	if (container_has_data(parcel->container))
		link_copy(ts, group, parcel->container, parcel->data, parcel->size);
	else
		store_link(ts, group, parcel->container);
	ctl->num_tids = ctl->num_tids - old_count + parcel->count;
	ctl->hints.neighbour = container_kind(parcel->container);

	/* The draft's memory stays, for the next group that needs it. */
	if (group == ctl->draft_group)
		ctl->draft_group = NO_GROUP;
	else
		store_release(ts, old);
}

/*
 * The same with a builder's TIDs.  It must have only gained or only lost some, so that
 * the same count means that there is nothing to do.
 */
static void
store_rewrite(ArtTidStore *ts, uint32 group, Container old, uint32 old_count,
			  Builder *builder)
{
	Sealed sealed;

	container_seal(builder, ts->ctl->hints, &sealed);
	if (sealed.parcel.count != old_count)
		store_put(ts, group, old, old_count, &sealed.parcel);
}

/* Add a local builder's TIDs to a group.  The builder gets the group's too. */
static void
store_merge(ArtTidStore *ts, uint32 group, Builder **builder)
{
	Container old = store_get(ts, group);
	uint32 old_count;

	builder_provide(builder, store_space(ts), container_any_width(old));
	old_count = container_unpack(old, store_data(ts, old), *builder);
	store_rewrite(ts, group, old, old_count, *builder);
}

static void
move_out_of_leaving_slabs(ArtTidStore *ts)
{
	DirectoryScan scan;
	Container container;
	uint32 group;

	directory_scan(&ts->directory, 0, LAST_GROUP, &scan);
	while ((container = directory_next(&scan, &group)) != 0)
	{
		const void *data = store_data(ts, container);

		CHECK_FOR_INTERRUPTS();
		if (data == NULL ||
			!arena_slab(&ts->arena, container_place(container))->is_leaving)
			continue;
		Assert(group != ts->ctl->draft_group);
		link_copy(ts, group, container, data,
				  container_ops(container)->size(container, data));
		store_release(ts, container);
	}
}

static void
close_holes(ArtTidStore *ts)
{
	while (arena_choose_leaving(&ts->arena))
		move_out_of_leaving_slabs(ts);
}

static inline void
close_holes_if_many(ArtTidStore *ts)
{
	if (arena_has_many_holes(&ts->arena, directory_count(&ts->directory) *
											 SCAN_COST_OF_GROUP))
		close_holes(ts);
}

/* Give each group the container of a large store.  An error only leaves some as they are. */
static pg_noinline void
outgrow_small(ArtTidStore *ts)
{
	DirectoryScan scan;
	Container container;
	uint32 group;

	ts->ctl->hints = (SealHints){.is_small = false};
	directory_scan(&ts->directory, 0, LAST_GROUP, &scan);
	while ((container = directory_next(&scan, &group)) != 0)
	{
		Container large;
		Sealed sealed;

		CHECK_FOR_INTERRUPTS();
		if (group == ts->ctl->draft_group ||
			container_ops(container)->outgrow == NULL)
			continue;
		large = container_ops(container)->outgrow(container,
												  store_data(ts, container));
		if (large != 0)
		{
			store_link(ts, group, large);
			continue;
		}
		store_unpack_anew(ts, 0, container, store_data(ts, container));
		container_seal(ts->scratch[0], ts->ctl->hints, &sealed);
		if (sealed.parcel.container != container_at(container, 0))
			store_put(ts, group, container, sealed.parcel.count, &sealed.parcel);
		if (store_is_owned(ts))
			close_holes_if_many(ts);
	}
	builder_free(&ts->scratch[0]);
}

/*
 * Call this after replacing containers.  It changes no TID, even if it raises an error,
 * though the store's owner may.  But it uses the scratch builders, and puts any container
 * read before out of date.
 */
static void
store_tidy(ArtTidStore *ts)
{
	StoreControl *ctl = ts->ctl;
	uint64 ngroups = directory_count(&ts->directory);

	if (unlikely(filter_needs_review(&ctl->filter, ngroups)))
	{
		ctl->version++;
		filter_review(&ctl->filter, &ts->arena, &ts->directory, ctl->bounds);
	}
	if (unlikely(ctl->hints.is_small && ctl->arena.live > ctl->small_bytes))
		outgrow_small(ts);
	close_holes_if_many(ts);
	if (store_is_owned(ts))
		ts->changed(store_space(ts)->observer);
}
