/*-------------------------------------------------------------------------
 *
 * tidstore/read/frozen.c
 *	  Moving a finished store to the caller's DSA area, and iterating it there.
 *
 * A place means the same wherever its slab is.  So the slabs move as they are, a few at a
 * time, and the data never exists twice.  Readers get the directory as two sorted arrays, as
 * they only iterate.  Building in the area would cost a lock for each group, and DSA's
 * rounding would waste much of a small work_mem.
 *
 * owned.h describes the functions.
 *
 *-------------------------------------------------------------------------
 */

/* Slabs move in batches of at least this part of the data. */
#define BATCH_SHARE 64

typedef struct FrozenSlab
{
	uint64 address; /* a dsa_pointer; 0 if there is no such slab, or it has not moved yet */
	uint64 starts_batch; /* so it is the one to free */
} FrozenSlab;

/* The slabs by number are followed by the containers, and those by their groups. */
typedef struct Frozen
{
	uint32 nslabs;
	uint32 ngroups;
	FrozenSlab slabs[FLEXIBLE_ARRAY_MEMBER];
} Frozen;

typedef struct FrozenIter
{
	ArtTidStoreIter base;
	const Container *container; /* the next */
	const Container *end;
	const uint32 *group;
	const uint32 *first_group;
	uintptr_t biases[FLEXIBLE_ARRAY_MEMBER]; /* as an arena's */
} FrozenIter;

static inline Container *
frozen_containers(Frozen *frozen)
{
	return (Container *) (frozen->slabs + frozen->nslabs);
}

static inline uint32 *
frozen_groups(Frozen *frozen)
{
	return (uint32 *) (frozen_containers(frozen) + frozen->ngroups);
}

Size
art_store_freeze_cost(const ArtTidStore *ts)
{
	return offsetof(Frozen, slabs) +
		   ts->ctl->arena.table_size * sizeof(FrozenSlab) +
		   directory_count(&ts->directory) *
			   (sizeof(Container) + sizeof(uint32));
}

Size
art_store_frozen_bytes(const ArtTidStore *ts)
{
	return ts->frozen_bytes;
}

static dsa_pointer
allocate_frozen(ArtTidStore *ts, dsa_area *area, Size size)
{
	dsa_pointer block = dsa_allocate_extended(area, size, DSA_ALLOC_HUGE);

	ts->frozen_bytes += size;
	art_space_note_allocation(store_space(ts));
	return block;
}

static void
freeze_directory(ArtTidStore *ts, dsa_area *area)
{
	dsa_pointer block = allocate_frozen(ts, area, art_store_freeze_cost(ts));
	Frozen *frozen = dsa_get_address(area, block);
	DirectoryScan scan;

	frozen->nslabs = ts->ctl->arena.table_size;
	frozen->ngroups = (uint32) directory_count(&ts->directory);
	memset(frozen->slabs, 0, frozen->nslabs * sizeof(FrozenSlab));
	directory_scan(&ts->directory, 0, LAST_GROUP, &scan);
	for (uint32 i = 0; i < frozen->ngroups; i++)
		frozen_containers(frozen)[i] =
			directory_next(&scan, &frozen_groups(frozen)[i]);
	ts->frozen = block;
}

/*
 * Move the first few slabs of the arena's list, and take them off it.  DSA sets 64kB aside
 * for each small size that is in use, which is another reason not to move them singly.
 */
static void
freeze_batch(ArtTidStore *ts, dsa_area *area, Frozen *frozen)
{
	Arena *arena = &ts->arena;
	Size wanted = Max(arena->ctl->live / BATCH_SHARE, DSA_LARGEST_SMALL_OBJECT);
	Size size = 0;
	dsa_pointer batch;
	Slab *slab;

	for (ArtRef ref = arena->ctl->slabs; ref != 0 && size <= wanted;
		 ref = slab->next)
	{
		slab = art_space_address(arena->space, ref);
		size += whole_words(slab->size);
	}
	batch = allocate_frozen(ts, area, size);

	for (Size done = 0; done < size; done += whole_words(slab->size))
	{
		Slab *old = art_space_address(arena->space, arena->ctl->slabs);

		slab = memcpy(dsa_get_address(area, batch + done), old, old->size);
		frozen->slabs[slab->number] = (FrozenSlab){batch + done, done == 0};
		enter_in_table(arena, slab);
		arena->ctl->slabs = slab->next;
		pfree(old);
	}
	ts->ctl->version++;
}

dsa_pointer
art_store_freeze(ArtTidStore *ts, dsa_area *area)
{
	Assert(store_is_owned(ts) && ts->ctl->draft_size == 0);
	if (!DsaPointerIsValid(ts->frozen))
		freeze_directory(ts, area);
	while (ts->ctl->arena.slabs != 0)
	{
		CHECK_FOR_INTERRUPTS();
		freeze_batch(ts, area, dsa_get_address(area, ts->frozen));
	}
	return ts->frozen;
}

static inline const void *
frozen_data(const FrozenIter *iter, Container container)
{
	uint64 place = container_place(container);

	if (!container_has_data(container))
		return NULL;
	return (void *) (iter->biases[place_slab(place)] + place_bytes(place));
}

static bool
list_from_frozen(ArtTidStoreIter *base)
{
	FrozenIter *iter = (FrozenIter *) base;
	Container container;

	if (iter->container == iter->end)
		return false;
	container = *iter->container++;
	base->result.internal_container = container;
	base->result.internal_page = frozen_data(iter, container);
	base->next = base->blocks + 1;
	base->end =
		container_ops(container)->list(container, base->result.internal_page,
									   *iter->group++, base->blocks) +
		1;
	Assert(base->next < base->end);
	return true;
}

ArtTidStoreIter *
art_store_iterate_frozen(dsa_area *area, dsa_pointer pointer)
{
	static const uint64 constant_version = 0;
	Frozen *frozen = dsa_get_address(area, pointer);
	FrozenIter *iter = palloc0(offsetof(FrozenIter, biases) +
							   frozen->nslabs * sizeof(uintptr_t));

	for (uint32 number = 0; number < frozen->nslabs; number++)
		if (frozen->slabs[number].address != 0)
			iter->biases[number] =
				(uintptr_t) dsa_get_address(
					area, (dsa_pointer) frozen->slabs[number].address) -
				place_bytes(slab_place(number));
	iter->container = frozen_containers(frozen);
	iter->end = iter->container + frozen->ngroups;
	iter->group = iter->first_group = frozen_groups(frozen);
	iter->base.list_more = list_from_frozen;
	iter->base.result.internal_store_version = &constant_version;
	return &iter->base;
}

int
art_store_get_frozen_block(ArtTidStoreIter *base, BlockNumber blkno,
						   OffsetNumber *offsets, int max_offsets)
{
	const FrozenIter *iter = (FrozenIter *) base;
	uint32 group = blkno >> GROUP_SHIFT;
	const uint32 *found = iter->group - 1;
	Container container;

	/* It is mostly the latest group, or one just before.  So gallop back, and then halve. */
	Assert(found >= iter->first_group);
	while (*found > group)
	{
		ptrdiff_t step = 1;

		Assert(found > iter->first_group);
		while (2 * step <= found - iter->first_group && found[-2 * step] >= group)
			step *= 2;
		found -= step;
	}
	Assert(*found == group);
	container = iter->container[found - iter->group];
	return decode(container, frozen_data(iter, container), blkno, offsets,
				  max_offsets);
}

void
art_store_free_frozen(dsa_area *area, dsa_pointer pointer)
{
	const Frozen *frozen = dsa_get_address(area, pointer);

	for (uint32 number = 0; number < frozen->nslabs; number++)
		if (frozen->slabs[number].starts_batch)
			dsa_free(area, (dsa_pointer) frozen->slabs[number].address);
	dsa_free(area, pointer);
}
