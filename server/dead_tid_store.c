/*-------------------------------------------------------------------------
 *
 * dead_tid_store.c
 *	  The functions of access/tidstore.h, on the store that dead_tid_store chooses.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/tidstore.h"
#include "port/pg_bitutils.h"

#include "checked.h"
#include "tidstore.h"

int dead_tid_store = DEAD_TID_STORE_ART;

const struct config_enum_entry dead_tid_store_options[] = {
	{"core", DEAD_TID_STORE_CORE, false},
	{"art", DEAD_TID_STORE_ART, false},
	{"checked", DEAD_TID_STORE_CHECKED, false},
	{"core_unsorted", DEAD_TID_STORE_CORE_UNSORTED, true},
	{NULL, 0, false},
};

/* Either store is NULL unless the choice has it. */
struct TidStore
{
	CoreTidStore *core;
	ArtTidStore *art;
	DeadTidStore choice;
	dsa_pointer handle; /* if shared */
};

struct TidStoreIter
{
	TidStore *ts;
	CoreTidStoreIter *core;
	ArtTidStoreIter *art;
	TidStoreIterResult result;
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

static bool
choice_has_art(DeadTidStore choice)
{
	return choice == DEAD_TID_STORE_ART || choice == DEAD_TID_STORE_CHECKED;
}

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
	if (choice_has_art(ts->choice))
		ts->art = ArtTidStoreCreateLocal(max_bytes, insert_only);
	return ts;
}

TidStore *
TidStoreCreateShared(size_t max_bytes, int tranche_id)
{
	TidStore *ts = make_store(dead_tid_store);

	if (!choice_has_art(ts->choice))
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

bool
TidStoreNeedsSortedOffsets(const TidStore *ts)
{
	return ts->choice == DEAD_TID_STORE_CORE;
}

/*
 * Give core's store offsets in any order, by way of a bitmap.  This shares no code with our
 * store, or a fault there could get into both.
 */
static pg_noinline void
set_core_unsorted(CoreTidStore *core, BlockNumber blkno, OffsetNumber *offsets,
				  int n)
{
	uint64 words[MaxOffsetNumber / 64 + 1] = {0};
	OffsetNumber sorted[MaxOffsetNumber + 1];
	uint32 highest = 0;
	int count = 1;

	while (count < n && offsets[count - 1] < offsets[count])
		count++;
	if (count >= n)
	{
		CoreTidStoreSetBlockOffsets(core, blkno, offsets, n);
		return;
	}

	for (int i = 0; i < n; i++)
	{
		if (offsets[i] > MaxOffsetNumber)
			elog(ERROR, "tuple offset out of range: %u", offsets[i]);
		words[offsets[i] / 64] |= UINT64CONST(1) << offsets[i] % 64;
		highest = Max(highest, offsets[i]);
	}
	count = 0;
	for (uint32 i = 0; i <= highest / 64; i++)
		for (uint64 word = words[i]; word != 0; word &= word - 1)
			sorted[count++] = i * 64 + pg_rightmost_one_pos64(word);
	CoreTidStoreSetBlockOffsets(core, blkno, sorted, count);
}

void
TidStoreSetBlockOffsets(TidStore *ts, BlockNumber blkno, OffsetNumber *offsets,
						int num_offsets)
{
	if (ts->art != NULL)
		ArtTidStoreSetBlock(ts->art, blkno, offsets, num_offsets);
	if (TidStoreNeedsSortedOffsets(ts))
		CoreTidStoreSetBlockOffsets(ts->core, blkno, offsets, num_offsets);
	else if (ts->core != NULL)
		set_core_unsorted(ts->core, blkno, offsets, num_offsets);
}

bool
TidStoreIsMember(TidStore *ts, ItemPointer tid)
{
	if (ts->art == NULL)
		return CoreTidStoreIsMember(ts->core, tid);
	return TidStoreBatchCallback(tid, ts);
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

TidStoreIterResult *
TidStoreIterateNext(TidStoreIter *iter)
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
		   (ts->art != NULL ? ArtTidStoreMemoryUsage(ts->art) : 0);
}
