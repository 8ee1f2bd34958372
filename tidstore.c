/*-------------------------------------------------------------------------
 *
 * tidstore.c
 *	  A compressed set of TIDs: its life cycle, and setting blocks.
 *
 * A radix tree maps each group of 256 blocks to a container.  With a key for each
 * group rather than each block, the tree stays in the CPU's cache, and a container
 * can fit the way its TIDs are spread.
 *
 * tidstore/lookup.c and tidstore/iterate.c read the store.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "tidstore/store.h"

/* The struct lives in its tree's context, and goes with it. */
static ArtTidStore *
store_open(Directory directory)
{
	/* We allocate from the tree's space too, so there is one sum of memory. */
	ArtSpace *space = &directory_tree(directory)->space;
	ArtTidStore *ts =
		MemoryContextAllocZero(space->context, sizeof(ArtTidStore));

	ts->directory = directory;
	ts->arena.space = space;
	arena_reserve_table(&ts->arena, 0);
	return ts;
}

#if PG_VERSION_NUM >= 170000
static dsa_pointer
store_allocate(void *owner, Size size)
{
	Arena *arena = owner;

	return segments_allocate(&arena->ctl->segments, arena->space, size);
}
#endif

static void
store_use_control(ArtTidStore *ts, ArtRef control)
{
	ts->ctl = art_space_address(ts->arena.space, control);
	ts->arena.ctl = &ts->ctl->arena;
#if PG_VERSION_NUM >= 170000
	ts->arena.space->allocate = store_allocate;
	ts->arena.space->owner = &ts->arena;
#endif
}

static ArtTidStore *
store_create(Directory directory)
{
	ArtTidStore *ts = store_open(directory);
	ArtSpace *space = ts->arena.space;
	ArtRef control =
		art_space_alloc(space, art_space_round(space, sizeof(StoreControl)));

	store_use_control(ts, control);
	*ts->ctl = (StoreControl){.version = VERSION_STEP,
							  .draft_group = NO_GROUP,
							  .handle = (dsa_pointer) control,
							  .magic = STORE_MAGIC};
	return ts;
}

ArtTidStore *
ArtTidStoreCreateLocal(size_t max_bytes, bool insert_only)
{
	return store_create(
		(Directory){.local = local_groups_create(CurrentMemoryContext)});
}

ArtTidStore *
ArtTidStoreCreateShared(size_t max_bytes, int tranche_id)
{
	/* Keep DSA from doubling its segments: see tidstore/segments.h. */
#if PG_VERSION_NUM >= 170000
	dsa_area *area =
		dsa_create_ext(tranche_id, SEGMENT_MIN_SIZE, SEGMENT_MIN_SIZE);
#else
	dsa_area *area = dsa_create(tranche_id);
#endif
	ArtTidStore *ts = store_create(
		(Directory){.shared = shared_groups_create(area, tranche_id)});

	ts->ctl->arena.segments.max_bytes = max_bytes;
	ts->ctl->directory = shared_groups_get_handle(ts->directory.shared);
	return ts;
}

ArtTidStore *
ArtTidStoreAttach(dsa_handle area_handle, dsa_pointer handle)
{
	dsa_area *area = dsa_attach(area_handle);
	const StoreControl *ctl = dsa_get_address(area, handle);
	ArtTidStore *ts;

	Assert(ctl->magic == STORE_MAGIC);
	ts = store_open(
		(Directory){.shared = shared_groups_attach(area, ctl->directory)});
	store_use_control(ts, handle);
	return ts;
}

void
ArtTidStoreDetach(ArtTidStore *ts)
{
	dsa_area *area = ArtTidStoreGetDSA(ts);

	Assert(area != NULL);
	shared_groups_detach(ts->directory.shared);
	dsa_detach(area);
}

/* All other processes must have detached. */
void
ArtTidStoreDestroy(ArtTidStore *ts)
{
	dsa_area *area = ArtTidStoreGetDSA(ts);

	if (area == NULL)
	{
		local_groups_free(ts->directory.local);
		return;
	}

	/* The area goes with its last user, unless the caller has pinned it. */
	store_refresh(ts);
	arena_destroy(&ts->arena);
	ts->ctl->magic = 0;
	dsa_free(area, ts->ctl->handle);
	shared_groups_free(ts->directory.shared);
	dsa_detach(area);
}

dsa_area *
ArtTidStoreGetDSA(ArtTidStore *ts)
{
	return ts->arena.space->area;
}

dsa_pointer
ArtTidStoreGetHandle(ArtTidStore *ts)
{
	Assert(ts->directory.shared != NULL && ts->ctl->magic == STORE_MAGIC);
	return ts->ctl->handle;
}

void
ArtTidStoreLockExclusive(ArtTidStore *ts)
{
	if (ts->directory.shared)
		shared_groups_lock_exclusive(ts->directory.shared);
}

void
ArtTidStoreLockShare(ArtTidStore *ts)
{
	if (ts->directory.shared)
		shared_groups_lock_share(ts->directory.shared);
}

void
ArtTidStoreUnlock(ArtTidStore *ts)
{
	if (ts->directory.shared)
		shared_groups_unlock(ts->directory.shared);
}

uint64
ArtTidStoreNumTids(ArtTidStore *ts)
{
	return ts->ctl->num_tids;
}

size_t
ArtTidStoreMemoryUsage(ArtTidStore *ts)
{
	return (size_t) art_space_usage(ts->arena.space);
}

/* Say what is wrong with offsets that are known to be bad. */
static pg_noinline void
reject_offsets(const OffsetNumber *offsets, int count)
{
	if (count < 0)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("number of tuple offsets is negative: %d", count)));
	for (int i = 0; i < count; i++)
		if (!OffsetNumberIsValid(offsets[i]))
			ereport(ERROR,
					(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					 errmsg("tuple offset out of range: %u", offsets[i])));
	for (int i = 1; i < count; i++)
		if (offsets[i] <= offsets[i - 1])
			ereport(
				ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("tuple offsets are not in ascending order: %u follows %u",
						offsets[i], offsets[i - 1])));
}

static pg_noinline void
set_container(ArtTidStore *ts, uint32 group, Container container)
{
	if (container != 0)
		DIRECTORY_CALL(ts->directory, set, group, &container);
	else
		DIRECTORY_CALL(ts->directory, delete, group);
}

/* Close the holes that rewritten groups have left, if memory allows. */
static pg_noinline void
compact(ArtTidStore *ts)
{
	DirectoryIter iter = directory_begin_iterate(ts->directory);
	ArenaItem *items = MemoryContextAllocExtended(
		ts->arena.space->context,
		(Size) DIRECTORY_CALL(ts->directory, num_keys) * sizeof(ArenaItem),
		MCXT_ALLOC_HUGE | MCXT_ALLOC_NO_OOM);
	Size nitems = 0;
	Container *container;
	uint64 group;

	while (items != NULL &&
		   (container = DIRECTORY_CALL(iter, iterate_next, &group)) != NULL)
		if (container_in_arena(*container))
			items[nitems++] =
				(ArenaItem){container_offset(*container),
							group_size(&ts->arena, *container), container};
	DIRECTORY_CALL(iter, end_iterate);
	if (items == NULL)
		return;

	arena_compact(&ts->arena, items, nitems);
	pfree(items);
	arena_trim(&ts->arena);
}

/*
 * Seal the draft's group, and make "group", which has "container" so far, the
 * draft's.  An error at any step leaves the same TIDs in the store.
 */
static void
move_draft(ArtTidStore *ts, uint32 group, Container container)
{
	StoreControl *ctl = ts->ctl;
	Arena *arena = &ts->arena;

	if (ctl->draft_group != NO_GROUP)
	{
		Container sealed = seal(arena, ctl->last_kind);

		/* The group has its key already, so this needs no memory. */
		set_container(ts, ctl->draft_group, sealed);
		ctl->last_kind = container_kind(sealed);
		ctl->draft_group = NO_GROUP;
	}

	if (arena_draft(arena) == NULL)
		arena_grow_draft(arena);
	draft_reset(arena_draft(arena));
	if (container != 0)
		group_unseal(arena, container);

	set_container(ts, group, draft_container());
	ctl->draft_group = group;
	if (container_in_arena(container))
	{
		arena_free(arena, group_size(arena, container));
		if (arena_wants_compacting(arena,
								   DIRECTORY_CALL(ts->directory, num_keys)))
			compact(ts);
	}
}

/* The container of a group that is about to be written, or 0. */
static Container
existing_container(ArtTidStore *ts, uint32 group)
{
	const Container *found;

	if (group >= ts->ctl->group_limit)
	{
		ts->ctl->group_limit = group + 1;
		return 0;
	}
	found = DIRECTORY_CALL(ts->directory, find, group);
	return found ? *found : 0;
}

/* The draft must be for the block's group, and have room. */
static pg_attribute_always_inline void
set_in_draft(ArtTidStore *ts, uint32 block, const OffsetNumber *offsets,
			 int count)
{
	Draft *draft = arena_draft(&ts->arena);
	Row row = row_pack(offsets, count, draft_tail(draft));

	if (row.count != count)
		reject_offsets(offsets, count);
	ts->ctl->version += VERSION_STEP;
	ts->ctl->num_tids +=
		(uint64) count - (count > 0 ? draft_set_block(draft, block, row) :
									  draft_remove_block(draft, block));
}

/* Set a block for which the draft is not ready. */
static pg_noinline void
set_elsewhere(ArtTidStore *ts, BlockNumber blkno, const OffsetNumber *offsets,
			  int count)
{
	StoreControl *ctl = ts->ctl;
	uint32 group = blkno >> GROUP_SHIFT;
	RowData unused;
	Row row = row_pack(offsets, count, &unused);

	/* Bad offsets must not even cost memory. */
	if (row.count != count)
		reject_offsets(offsets, count);

	store_refresh(ts);
	ctl->version += VERSION_STEP;
	if (group != ctl->draft_group)
	{
		Container container = existing_container(ts, group);

		/* In a very sparse store, most groups never get a second block. */
		if (container == 0 && ctl->last_kind == CONTAINER_FEW &&
			few_can_hold(count, row.width))
		{
			set_container(ts, group,
						  few_from_block(blkno % GROUP_BLOCKS, offsets, count));
			ctl->num_tids += count;
			return;
		}
		move_draft(ts, group, container);
	}
	arena_reserve_draft(&ts->arena);
	set_in_draft(ts, blkno % GROUP_BLOCKS, offsets, count);
}

void
ArtTidStoreSetBlockOffsets(ArtTidStore *ts, BlockNumber blkno,
						   OffsetNumber *offsets, int num_offsets)
{
	if (likely(blkno >> GROUP_SHIFT == ts->ctl->draft_group &&
			   store_is_fresh(ts) && draft_has_room(arena_draft(&ts->arena))))
		set_in_draft(ts, blkno % GROUP_BLOCKS, offsets, num_offsets);
	else
		set_elsewhere(ts, blkno, offsets, num_offsets);
}
