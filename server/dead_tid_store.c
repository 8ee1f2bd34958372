/*-------------------------------------------------------------------------
 *
 * dead_tid_store.c
 *	  The functions of access/tidstore.h, on the store that dead_tid_store chooses.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/tidstore.h"
#include "common/int.h"

#include "checked.h"
#include "tidstore.h"

int dead_tid_store = DEAD_TID_STORE_ART;

/* Either store is NULL unless the choice has it. */
struct TidStore
{
	CoreTidStore *core;
	ArtTidStore *art;
	DeadTidStore choice;
	dsa_pointer handle; /* if shared */

	/* Between TidStoreBeginWrite and TidStoreEndWrite. */
	int nwriters;
	ArtTidStoreWriter *writer;
};

struct TidStoreIter
{
	TidStore *ts;
	CoreTidStoreIter *core;
	ArtTidStoreIter *art;
	TidStoreIterResult result;
	bool (*is_wanted)(void *arg); /* or NULL */
	void *is_wanted_arg;
};

/*
 * A process that attaches must follow the creator's choice, not its own setting.  So a
 * handle has the choice in its low bits, which are 0 in a pointer to any allocation.
 */
#define HANDLE_CHOICE_MASK ((dsa_pointer) 3)

StaticAssertDecl(DEAD_TID_STORE_CORE_UNSORTED <= HANDLE_CHOICE_MASK,
				 "a choice must fit in a handle");

/*
 * A result of ours would not fit in a TidStoreIterResult, and a larger one would break
 * modules that are built already.  So it only points to its store, one byte in, where no
 * result of core's can point.  Finding the block again takes some nanoseconds.
 */
#define RESULT_IS_ART 1

static TidStore *
make_store(DeadTidStore choice)
{
	TidStore *ts = palloc0(sizeof(TidStore));

	ts->choice = choice;
	return ts;
}

TidStore *
TidStoreCreateLocal(size_t max_bytes, bool insert_only)
{
	TidStore *ts = make_store(dead_tid_store);

	if (ts->choice != DEAD_TID_STORE_ART)
		ts->core = CoreTidStoreCreateLocal(max_bytes, insert_only);
	if (DeadTidStoreHasArt(ts->choice))
		ts->art = ArtTidStoreCreateLocal(max_bytes, insert_only);
	return ts;
}

TidStore *
TidStoreCreateShared(size_t max_bytes, int tranche_id)
{
	TidStore *ts = make_store(dead_tid_store);

	if (!DeadTidStoreHasArt(ts->choice))
	{
		ts->core = CoreTidStoreCreateShared(max_bytes, tranche_id);
		ts->handle = CoreTidStoreGetHandle(ts->core);
		return ts;
	}
	ts->art = ArtTidStoreCreateShared(max_bytes, tranche_id);
	ts->handle = ArtTidStoreGetHandle(ts->art);
	if (ts->choice == DEAD_TID_STORE_CHECKED)
		ts->handle =
			art_checked_share(ts->art, &ts->core, max_bytes, tranche_id);
	return ts;
}

TidStore *
TidStoreAttach(dsa_handle area_handle, dsa_pointer handle)
{
	TidStore *ts = make_store(handle & HANDLE_CHOICE_MASK);

	ts->handle = handle & ~HANDLE_CHOICE_MASK;
	if (ts->choice == DEAD_TID_STORE_CHECKED)
		art_checked_attach(area_handle, ts->handle, &ts->art, &ts->core);
	else if (ts->choice == DEAD_TID_STORE_ART)
		ts->art = ArtTidStoreAttach(area_handle, ts->handle);
	else
		ts->core = CoreTidStoreAttach(area_handle, ts->handle);
	return ts;
}

/* Here and below: in a shared checked store, core's goes when ours does. */
void
TidStoreDetach(TidStore *ts)
{
	if (ts->art != NULL)
		ArtTidStoreDetach(ts->art);
	else
		CoreTidStoreDetach(ts->core);
	pfree(ts);
}

void
TidStoreDestroy(TidStore *ts)
{
	if (ts->art != NULL)
		ArtTidStoreDestroy(ts->art);
	if (ts->core != NULL && (ts->art == NULL || !DsaPointerIsValid(ts->handle)))
		CoreTidStoreDestroy(ts->core);
	pfree(ts);
}

dsa_area *
TidStoreGetDSA(TidStore *ts)
{
	return ts->art != NULL ? ArtTidStoreGetDSA(ts->art) :
							 CoreTidStoreGetDSA(ts->core);
}

dsa_pointer
TidStoreGetHandle(TidStore *ts)
{
	Assert(DsaPointerIsValid(ts->handle) &&
		   (ts->handle & HANDLE_CHOICE_MASK) == 0);
	return ts->handle | ts->choice;
}

/* In a checked store, our lock guards both. */
void
TidStoreLockExclusive(TidStore *ts)
{
	if (ts->art != NULL)
		ArtTidStoreLockExclusive(ts->art);
	else
		CoreTidStoreLockExclusive(ts->core);
}

void
TidStoreLockShare(TidStore *ts)
{
	if (ts->art != NULL)
		ArtTidStoreLockShare(ts->art);
	else
		CoreTidStoreLockShare(ts->core);
}

void
TidStoreUnlock(TidStore *ts)
{
	if (ts->art != NULL)
		ArtTidStoreUnlock(ts->art);
	else
		CoreTidStoreUnlock(ts->core);
}

void
TidStoreBeginWrite(TidStore *ts, int nwriters)
{
	Assert(DsaPointerIsValid(ts->handle) && ts->nwriters == 0 && nwriters > 0);
	if (ts->art != NULL)
		ts->writer =
			ArtTidStoreBeginWrite(ts->art, TIDSTORE_WRITER_BUFFER_BYTES);
	ts->nwriters = nwriters;
}

void
TidStoreEndWrite(TidStore *ts)
{
	Assert(ts->nwriters > 0);
	if (ts->writer != NULL)
		ArtTidStoreEndWrite(ts->writer);
	ts->writer = NULL;
	ts->nwriters = 0;
}

static int
compare_offsets(const void *left, const void *right)
{
	const OffsetNumber *a = left;
	const OffsetNumber *b = right;

	return pg_cmp_u16(*a, *b);
}

static void
set_core_block(TidStore *ts, BlockNumber blkno, OffsetNumber *offsets,
			   int num_offsets)
{
	/* Nothing needs this.  But "core" stands for a stock server in a race, and that sorts. */
	if (ts->choice == DEAD_TID_STORE_CORE)
		qsort(offsets, num_offsets, sizeof(OffsetNumber), compare_offsets);

	if (ts->nwriters > 0)
		TidStoreLockExclusive(ts);
	CoreTidStoreSetBlockOffsets(ts->core, blkno, offsets, num_offsets);
	if (ts->nwriters > 0)
		TidStoreUnlock(ts);
}

void
TidStoreSetBlockOffsets(TidStore *ts, BlockNumber blkno, OffsetNumber *offsets,
						int num_offsets)
{
	if (ts->writer != NULL)
		ArtTidStoreWriteBlock(ts->writer, blkno, offsets, num_offsets);
	else if (ts->art != NULL)
		ArtTidStoreSetBlock(ts->art, blkno, offsets, num_offsets);
	if (ts->core != NULL)
		set_core_block(ts, blkno, offsets, num_offsets);
}

bool
TidStoreIsMember(TidStore *ts, TidStoreTid tid)
{
	if (ts->art == NULL)
		return CoreTidStoreIsMember(ts->core, tid);
	return TidStoreBatchCallback((ItemPointer) tid, ts);
}

bool
TidStoreBatchCallback(ItemPointer tid, void *state)
{
	TidStore *ts = state;

	Assert(TidStoreHasBatch(ts));
	if (unlikely(ts->core != NULL))
		return art_checked_is_member(ts->art, ts->core, tid);
	return ArtTidStoreIsMember(ts->art, tid);
}

bool
TidStoreHasBatch(const TidStore *ts)
{
	return ts->art != NULL;
}

CoreTidStore *
TidStoreGetCore(TidStore *ts)
{
	Assert(!TidStoreHasBatch(ts));
	return ts->core;
}

void
TidStoreIsMemberBatch(TidStore *ts, ItemPointerData *tids, int n, bool *results)
{
	Assert(TidStoreHasBatch(ts));
	ArtTidStoreIsMemberBatch(ts->art, tids, n, results);
	if (ts->core != NULL)
		art_checked_answers(ts->core, tids, n, results);
}

TidStoreIter *
TidStoreBeginIterate(TidStore *ts)
{
	TidStoreIter *iter = palloc0(sizeof(TidStoreIter));

	iter->ts = ts;
	if (ts->core != NULL)
		iter->core = CoreTidStoreBeginIterate(ts->core);
	if (ts->art != NULL)
		iter->art = ArtTidStoreBeginIterate(ts->art);
	return iter;
}

void
TidStoreFilterIterate(TidStoreIter *iter, bool (*is_wanted)(void *arg),
					  void *arg)
{
	iter->is_wanted = is_wanted;
	iter->is_wanted_arg = arg;
}

static TidStoreIterResult *
next_block(TidStoreIter *iter)
{
	ArtTidStoreIterResult *ours;

	if (iter->art == NULL)
		return CoreTidStoreIterateNext(iter->core);

	ours = ArtTidStoreIterateNext(iter->art);
	if (iter->core != NULL)
	{
		TidStoreIterResult *theirs = CoreTidStoreIterateNext(iter->core);

		art_checked_block(iter->ts->art, ours, theirs);
		return theirs;
	}
	if (ours == NULL)
		return NULL;
	iter->result.blkno = ours->blkno;
	iter->result.internal_page = (char *) iter->ts->art + RESULT_IS_ART;
	return &iter->result;
}

TidStoreIterResult *
TidStoreIterateNext(TidStoreIter *iter)
{
	TidStoreIterResult *result;

	do
		result = next_block(iter);
	while (result != NULL && iter->is_wanted != NULL &&
		   !iter->is_wanted(iter->is_wanted_arg));
	return result;
}

int
TidStoreGetBlockOffsets(TidStoreIterResult *result, OffsetNumber *offsets,
						int max_offsets)
{
	char *page = result->internal_page;

	if (((uintptr_t) page & RESULT_IS_ART) == 0)
		return CoreTidStoreGetBlockOffsets(result, offsets, max_offsets);
	return ArtTidStoreGetBlock((ArtTidStore *) (page - RESULT_IS_ART),
							   result->blkno, offsets, max_offsets);
}

void
TidStoreEndIterate(TidStoreIter *iter)
{
	if (iter->core != NULL)
		CoreTidStoreEndIterate(iter->core);
	if (iter->art != NULL)
		ArtTidStoreEndIterate(iter->art);
	pfree(iter);
}

/* A checked store counts both, or core's could take many times maintenance_work_mem. */
size_t
TidStoreMemoryUsage(TidStore *ts)
{
	return (ts->core != NULL ? CoreTidStoreMemoryUsage(ts->core) : 0) +
		   (ts->art != NULL ? ArtTidStoreMemoryUsage(ts->art) : 0) +
		   ts->nwriters * TIDSTORE_WRITER_BYTES;
}
