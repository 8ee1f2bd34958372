/*-------------------------------------------------------------------------
 *
 * tidstore.c
 *	  A compressed set of TIDs: its life cycle.
 *
 * A radix tree maps each group of 256 blocks to a container.  With a key for each
 * group rather than each block, the tree stays in the CPU's cache, and a container
 * can fit the way its TIDs are spread.
 *
 * This is the one file to compile.  It includes the parts in tidstore/, each of which uses
 * only those before it.  So all but the functions of tidstore.h and tidstore/owned.h can
 * be static.  The parts are:
 *
 *   base.h        groups and bitmaps, and a glossary
 *   store.h       the state of a store
 *   owned.h       the functions that only tidbitmap.c may call
 *   containers/   each kind of container, the choice among them, and the builder
 *   memory/       the directory, the arena, and the sizes of DSA segments
 *   read/         lookups, iteration, and the check of invariants
 *   write/        the draft, writers, and set operations
 *
 * Put no .c file directly in tidstore/.  The Makefiles of some extensions that embed the
 * store compile every one that they find there.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "radixtree/port.h"
#include "radixtree/simd.h"
#include "tidstore.h"

/* What one group looks like, in plain buffers. */
#include "tidstore/base.h"
#include "tidstore/containers/strip.c"
#include "tidstore/containers/builder.c"
#include "tidstore/containers/listing.h"
#include "tidstore/containers/kind.h"
#include "tidstore/containers/bucket.h"
#include "tidstore/containers/match.h"
#include "tidstore/containers/bits.c"
#include "tidstore/containers/bytes.c"
#include "tidstore/containers/few.c"
#include "tidstore/containers/mapped.c"
#include "tidstore/containers/nibbles.c"
#include "tidstore/containers/ragged.c"
#include "tidstore/containers/runs.c"
#include "tidstore/containers/shorts.c"
#include "tidstore/containers/solid.c"
#include "tidstore/containers/container.c"

/* Where a store keeps its groups. */
#include "tidstore/memory/segments.c"
#include "tidstore/memory/arena.c"
#include "tidstore/memory/directory.c"
#include "tidstore/read/filter.c"
#include "tidstore/store.h"

/* The public functions that read a store, and those that change it. */
#include "tidstore/read/shortcuts.h"
#include "tidstore/read/lookup.c"
#include "tidstore/read/batch.c"
#include "tidstore/read/iterate.c"
#include "tidstore/read/verify.c"
#include "tidstore/write/put.c"
#include "tidstore/write/draft.c"
#include "tidstore/write/backlog.c"
#include "tidstore/write/writer.c"
#include "tidstore/write/set_operations.c"

/* What the bitmap needs beyond those. */
#include "tidstore/owned.h"
#include "tidstore/write/owned.c"
#include "tidstore/read/frozen.c"

/*
 * A store is small, and trades bytes for speed, while its data fits a second-level cache
 * and half of max_bytes.  So it is as compact as can be by the time that it is full.  As in
 * the server's store, only the power of two in max_bytes matters; the advice counts on that.
 */
#define SMALL_STORE_BYTES (768 * 1024)

/* The struct lives in its directory's context, and goes with it. */
static ArtTidStore *
open_store(Directory directory, ArtRef control)
{
	ArtSpace *space = directory_space(&directory);
	ArtTidStore *ts =
		MemoryContextAllocZero(space->context, sizeof(ArtTidStore));

	ts->ctl = art_space_address(space, control);
	ts->directory = directory;
	arena_open(&ts->arena, &ts->ctl->arena, space);
	return ts;
}

static ArtTidStore *
create_store(size_t max_bytes, dsa_area *area, int tranche_id)
{
	Directory directory = directory_create(area, tranche_id);
	ArtSpace *space = directory_space(&directory);
	ArtRef control =
		art_space_alloc(space, art_space_round(space, sizeof(StoreControl)));
	ArtTidStore *ts = open_store(directory, control);

	/* The version is not 0, so that a new process's shortcuts are out of date. */
	*ts->ctl = (StoreControl){
		.version = 1,
		.bounds.lowest = LAST_GROUP,
		.small_bytes =
			Min(pg_prevpower2_64(Max(max_bytes, 1)) / 2, SMALL_STORE_BYTES),
		.draft_group = NO_GROUP,
		.hints.is_small = true,
		.handle = (dsa_pointer) control,
		.magic = STORE_MAGIC};
	return ts;
}

ArtTidStore *
ArtTidStoreCreateLocal(size_t max_bytes, bool insert_only)
{
	return create_store(max_bytes, NULL, 0);
}

ArtTidStore *
ArtTidStoreCreateShared(size_t max_bytes, int tranche_id)
{
	ArtTidStore *ts =
		create_store(max_bytes, segments_create_area(tranche_id), tranche_id);

	ts->ctl->arena.segments.max_bytes = max_bytes;
	ts->ctl->directory = shared_groups_get_handle(ts->directory.shared);
	return ts;
}

ArtTidStore *
ArtTidStoreAttach(dsa_handle area_handle, dsa_pointer handle)
{
	dsa_area *area = dsa_attach(area_handle);
	const StoreControl *ctl = dsa_get_address(area, handle);

	if (ctl == NULL || ctl->magic != STORE_MAGIC)
		elog(ERROR, "invalid TID store handle");
	return open_store(directory_attach(area, ctl->directory), handle);
}

void
ArtTidStoreDetach(ArtTidStore *ts)
{
	dsa_area *area = ArtTidStoreGetDSA(ts);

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
	Assert(directory_is_shared(&ts->directory) && ts->ctl->magic == STORE_MAGIC);
	return ts->ctl->handle;
}

void
ArtTidStoreLockExclusive(ArtTidStore *ts)
{
	if (directory_is_shared(&ts->directory))
		shared_groups_lock_exclusive(ts->directory.shared);
}

void
ArtTidStoreLockShare(ArtTidStore *ts)
{
	if (directory_is_shared(&ts->directory))
		shared_groups_lock_share(ts->directory.shared);
}

void
ArtTidStoreUnlock(ArtTidStore *ts)
{
	if (directory_is_shared(&ts->directory))
		shared_groups_unlock(ts->directory.shared);
}

uint64
ArtTidStoreNumTids(ArtTidStore *ts)
{
	return ts->ctl->num_tids;
}

/*
 * If this counted a shared store's whole segments, an empty store would already
 * fill the smallest maintenance_work_mem.
 */
size_t
ArtTidStoreMemoryUsage(ArtTidStore *ts)
{
	return (size_t) art_space_usage(ts->arena.space);
}
