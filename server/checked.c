/*-------------------------------------------------------------------------
 *
 * checked.c
 *	  dead_tid_store = checked: our store, with core's beside it as the judge.
 *
 * Each answer is compared before the caller sees it, so nothing is removed on a wrong one.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "storage/dsm.h"
#include "storage/ipc.h"
#include "utils/memutils.h"

#include "checked.h"

/* A caller passes on one handle, so that leads here, in the area of our store. */
typedef struct CheckedHandles
{
	dsa_pointer art;
	dsa_pointer core;
	dsa_handle core_area;
} CheckedHandles;

/* A block's offsets, as one store reads them back. */
typedef struct ReadBack
{
	BlockNumber blkno;
	int count;
	OffsetNumber offsets[MaxOffsetNumber];
} ReadBack;

static void
detach_core(dsm_segment *segment, Datum core)
{
	/* At exit all segments are detached anyway, and core's may be gone by now. */
	if (!shmem_exit_inprogress)
		CoreTidStoreDetach((CoreTidStore *) DatumGetPointer(core));
}

/*
 * A caller knows of one area, and may pin its mapping or leave it to a resource owner.
 * Either way the other must last just as long, so it is pinned and follows by a callback.
 */
static void
tie_core_to_ours(CoreTidStore *core, ArtTidStore *art)
{
	on_dsm_detach(dsm_find_mapping(dsa_get_handle(ArtTidStoreGetDSA(art))),
				  detach_core, PointerGetDatum(core));
	dsa_pin_mapping(CoreTidStoreGetDSA(core));
}

dsa_pointer
art_checked_share(ArtTidStore *art, CoreTidStore **core, size_t max_bytes,
				  int tranche_id)
{
	dsa_area *area = ArtTidStoreGetDSA(art);
	dsa_pointer handle = dsa_allocate(area, sizeof(CheckedHandles));

	/* After an error, the callback can come when the caller's context is gone. */
	MemoryContext old_context = MemoryContextSwitchTo(TopMemoryContext);

	*core = CoreTidStoreCreateShared(max_bytes, tranche_id);
	MemoryContextSwitchTo(old_context);
	tie_core_to_ours(*core, art);

	*(CheckedHandles *) dsa_get_address(area, handle) =
		(CheckedHandles){.art = ArtTidStoreGetHandle(art),
						 .core = CoreTidStoreGetHandle(*core),
						 .core_area = dsa_get_handle(CoreTidStoreGetDSA(*core))};
	return handle;
}

void
art_checked_attach(dsa_handle area_handle, dsa_pointer handle,
				   ArtTidStore **art, CoreTidStore **core)
{
	/* Our store attaches to the area by itself, and a process cannot do so twice. */
	dsa_area *area = dsa_attach(area_handle);
	CheckedHandles handles = *(CheckedHandles *) dsa_get_address(area, handle);
	MemoryContext old_context;

	dsa_detach(area);
	*art = ArtTidStoreAttach(area_handle, handles.art);

	old_context = MemoryContextSwitchTo(TopMemoryContext);
	*core = CoreTidStoreAttach(handles.core_area, handles.core);
	MemoryContextSwitchTo(old_context);
	tie_core_to_ours(*core, *art);
}

pg_noreturn static void
report_difference(const char *operation, BlockNumber blkno, OffsetNumber offset,
				  bool ours_has_it)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_INTERNAL_ERROR),
		 errmsg("dead TID stores disagree on TID (%u,%u)", blkno, offset),
		 errdetail("In a %s, \"%s\" has it and \"%s\" does not.", operation,
				   ours_has_it ? "art" : "core", ours_has_it ? "core" : "art"),
		 errhint(
			 "Set \"dead_tid_store\" to \"core\", and report this to bench_radix_tree.")));
}

void
art_checked_answers(CoreTidStore *core, ItemPointerData *tids, int n,
					const bool *answers)
{
	for (int i = 0; i < n; i++)
		if (answers[i] != CoreTidStoreIsMember(core, &tids[i]))
			report_difference("lookup", ItemPointerGetBlockNumber(&tids[i]),
							  ItemPointerGetOffsetNumber(&tids[i]), answers[i]);
}

bool
art_checked_is_member(ArtTidStore *art, CoreTidStore *core, ItemPointer tid)
{
	bool answer = ArtTidStoreIsMember(art, tid);

	art_checked_answers(core, tid, 1, &answer);
	return answer;
}

/* For comparing TIDs.  What a block does not have sorts last. */
static uint64
nth_tid(const ReadBack *block, int n)
{
	return n < block->count ? (uint64) block->blkno << 16 | block->offsets[n] :
							  PG_UINT64_MAX;
}

void
art_checked_block(ArtTidStore *art, const ArtTidStoreIterResult *ours,
				  TidStoreIterResult *theirs)
{
	ReadBack our_block = {InvalidBlockNumber};
	ReadBack their_block = {InvalidBlockNumber};

	/* The same call as without the check: see TidStoreGetBlockOffsets. */
	if (ours != NULL)
	{
		our_block.blkno = ours->blkno;
		our_block.count = ArtTidStoreGetBlock(
			art, ours->blkno, our_block.offsets, MaxOffsetNumber);
	}
	if (theirs != NULL)
	{
		their_block.blkno = theirs->blkno;
		their_block.count = CoreTidStoreGetBlockOffsets(
			theirs, their_block.offsets, MaxOffsetNumber);
	}

	for (int i = 0; i < Max(our_block.count, their_block.count); i++)
	{
		uint64 our_tid = nth_tid(&our_block, i);
		uint64 their_tid = nth_tid(&their_block, i);
		uint64 first = Min(our_tid, their_tid);

		if (our_tid != their_tid)
			report_difference("read-back", (BlockNumber) (first >> 16),
							  (OffsetNumber) first, first == our_tid);
	}

	/* All that is left is a last block with no TIDs. */
	if (our_block.blkno != their_block.blkno)
		report_difference("read-back", our_block.blkno, InvalidOffsetNumber,
						  true);
}
