/*-------------------------------------------------------------------------
 *
 * tidstore/read/verify.c
 *	  The check of a store's invariants, for tests.
 *
 * A container has no redundancy of its own, so this checks that its ways of being
 * read agree with each other and with the store's counts.
 *
 *-------------------------------------------------------------------------
 */

/* What the groups add up to. */
typedef struct Totals
{
	uint64 tids;
	uint64 bytes;
	int drafts;
} Totals;

/* The checks return what is wrong, or NULL. */

static const char *
check_slabs(const Arena *arena)
{
	uint64 live = 0;
	uint64 holes = 0;

	for (uint32 number = 0; number < arena->ctl->table_size; number++)
	{
		const Slab *slab;

		if (!arena_has_slab(arena, number))
			continue;
		slab = arena_slab(arena, slab_place(number));
		if (slab->number != number || slab->live + slab->holes > slab->size)
			return "a slab's header is wrong";
		live += slab->live;
		holes += slab->holes;
	}
	return live == arena->ctl->live && holes == arena->ctl->holes ?
			   NULL :
			   "the slabs do not add up to the arena";
}

static const char *
check_placement(const Arena *arena, Container container, Totals *totals)
{
	uint64 place = container_place(container);
	uint64 start = place_bytes(place - slab_place(place_slab(place)));
	const Slab *slab;
	uint64 end;
	uint32 size;

	if (!arena_has_slab(arena, place_slab(place)))
		return "a container is in no slab";
	slab = arena_slab(arena, place);
	end = sizeof(Slab) + slab->live + slab->holes;
	if (start < sizeof(Slab) || start >= end)
		return "a container starts outside its slab";
	size =
		container_ops(container)->size(container, arena_address(arena, place));
	if (start + size > end)
		return "a container ends outside its slab";
	totals->bytes += TYPEALIGN(sizeof(uint64), size);
	return NULL;
}

static const char *
check_block(const ArtTidStore *ts, Container container,
			const ListedBlock *block, Totals *totals)
{
	OffsetNumber offsets[MaxOffsetNumber + DECODE_SLACK];
	int count = container_decode(container, store_data(ts, container),
								 block->blkno, offsets);

	if (count == 0)
		return "a listed block has no offsets";
	if (block->count <= LISTED_OFFSETS &&
		(block->count != (uint32) count ||
		 memcmp(block->offsets, offsets, count * sizeof(OffsetNumber)) != 0))
		return "a block's listed offsets differ from its decoded ones";
	for (int i = 0; i < count; i++)
		if (!store_test(ts, container, block->blkno, offsets[i]))
			return "a lookup misses a TID that iteration finds";
	totals->tids += count;
	return NULL;
}

static const char *
check_group(const ArtTidStore *ts, uint32 group, Container container,
			Totals *totals)
{
	const StoreControl *ctl = ts->ctl;
	ListedBlock blocks[GROUP_BLOCKS + 1];
	const ListedBlock *last;
	const char *problem = NULL;

	if (group < ctl->bounds.lowest || group > ctl->bounds.highest)
		return "a group is outside the store's bounds";
	if (ctl->filter.size != 0 &&
		!bit_is_set(filter_bitmap(&ctl->filter, &ts->arena),
					group & ctl->filter.mask))
		return "the filter rules out a group that is there";
	if (kind_ops[container_kind(container)] == NULL ||
		container_any_width(container) > MaxOffsetNumber)
		return "a container's kind or width is impossible";
	if ((group == ctl->draft_group) !=
		(ctl->draft_size != 0 && container_has_data(container) &&
		 container_place(container) == store_draft_place(ts)))
		return "the draft and its group do not go together";

	if (group == ctl->draft_group)
		totals->drafts++;
	else if (container_has_data(container) &&
			 (problem = check_placement(&ts->arena, container, totals)) != NULL)
		return problem;

	last = container_ops(container)->list(container, store_data(ts, container),
										  0, blocks);
	if (last == blocks && group != ctl->draft_group)
		return "a sealed group is empty";
	for (const ListedBlock *block = blocks + 1;
		 block <= last && problem == NULL; block++)
	{
		if (block > blocks + 1 && block->blkno <= block[-1].blkno)
			return "a group's blocks are out of order";
		problem = check_block(ts, container, block, totals);
	}
	return problem;
}

static const char *
check_store(ArtTidStore *ts)
{
	Totals totals = {.bytes = ts->ctl->draft_size + ts->ctl->filter.size};
	const char *problem = directory_check(&ts->directory);
	Container container;
	DirectoryScan scan;
	uint32 group;

	if (problem != NULL)
		return problem;

	store_catch_up(ts);
	problem = check_slabs(&ts->arena);
	directory_scan(&ts->directory, 0, LAST_GROUP, &scan);
	while (problem == NULL && (container = directory_next(&scan, &group)) != 0)
	{
		CHECK_FOR_INTERRUPTS();
		problem = check_group(ts, group, container, &totals);
	}

	if (problem != NULL)
		return problem;
	if (totals.drafts != (ts->ctl->draft_group != NO_GROUP))
		return "the draft's group does not point to it";
	if (totals.tids != ts->ctl->num_tids)
		return "num_tids differs from the number of TIDs";
	if (totals.bytes != ts->ctl->arena.live)
		return "a container is leaked or was freed twice";
	return NULL;
}

bool
ArtTidStoreVerify(ArtTidStore *ts, const char **reason)
{
	const char *problem = check_store(ts);

	if (reason != NULL)
		*reason = problem;
	return problem == NULL;
}
