/*-------------------------------------------------------------------------
 *
 * tidstore.h
 *	  A compressed set of TIDs, in local or shared memory.
 *
 * The interface is that of PostgreSQL 18's access/tidstore.h with "Art" before
 * each name, plus a few functions.  docs/design.md shows how TIDs are stored.
 *
 * Only a writer takes the lock by itself.  If anyone may be changing a shared store,
 * hold its lock exclusively to change it, and shared for anything else.
 *
 * Any change, in any process, ends the life of all iterators and results.  An iterator
 * then raises an error, and so does a result, unless it has its own copy of the offsets.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_H
#define ART_TIDSTORE_H

/* clang-format off */
#ifdef __cplusplus
extern "C" {
#endif

#include "storage/itemptr.h"
#include "utils/dsa.h"

typedef struct ArtTidStore ArtTidStore;
typedef struct ArtTidStoreIter ArtTidStoreIter;
typedef struct ArtTidStoreWriter ArtTidStoreWriter;

/*
 * One block of an iteration.  Only blkno is public.  It can be copied, and
 * decoded after the iterator has moved on or ended, for as long as the store lasts.
 */
typedef struct ArtTidStoreIterResult
{
	BlockNumber blkno;
	uint32 internal_count;
	OffsetNumber internal_offsets[4];
	uint64 internal_container;
	const void *internal_page;
	uint64 internal_version;
	const uint64 *internal_store_version;
} ArtTidStoreIterResult;

/*
 * Each library that compiles the store in must run its own copy.  Before 16,
 * PGXS exports every symbol, and the first library loaded would serve them all.
 */
#ifdef __GNUC__
#pragma GCC visibility push(hidden)
#endif

/*
 * Local state goes in a child of CurrentMemoryContext.  max_bytes is no limit: it
 * is for the caller to compare ArtTidStoreMemoryUsage with that.  Well below it, a
 * store spends some bytes on speed, which it takes back later.  A shared store also
 * keeps its segments near it, for as long as the caller does.  insert_only has no
 * effect, as a block can always be set again.
 */
extern ArtTidStore *ArtTidStoreCreateLocal(size_t max_bytes, bool insert_only);
extern ArtTidStore *ArtTidStoreCreateShared(size_t max_bytes, int tranche_id);
extern void ArtTidStoreDestroy(ArtTidStore *ts);

/* For shared stores only. */
extern dsa_area *ArtTidStoreGetDSA(ArtTidStore *ts);
extern dsa_pointer ArtTidStoreGetHandle(ArtTidStore *ts);
extern ArtTidStore *ArtTidStoreAttach(dsa_handle area_handle,
									  dsa_pointer handle);
extern void ArtTidStoreDetach(ArtTidStore *ts);

/* These do nothing on a local store. */
extern void ArtTidStoreLockExclusive(ArtTidStore *ts);
extern void ArtTidStoreLockShare(ArtTidStore *ts);
extern void ArtTidStoreUnlock(ArtTidStore *ts);

/*
 * Replace a block's offsets; with none, remove the block.  They must ascend,
 * from 1 to MaxOffsetNumber.  After any error the store holds what it held.
 * Blocks can come in any order, but unless they ascend, a writer is far faster.
 */
extern void ArtTidStoreSetBlockOffsets(ArtTidStore *ts, BlockNumber blkno,
									   OffsetNumber *offsets, int num_offsets);

/* The same for offsets in any order, repeats allowed. */
extern void ArtTidStoreSetBlock(ArtTidStore *ts, BlockNumber blkno,
								const OffsetNumber *offsets, int n);

/*
 * True if the store changed.  As above, a change to another group of 256 blocks than
 * the last one takes microseconds, and an error leaves the store as it was.
 */
extern bool ArtTidStoreAdd(ArtTidStore *ts, const ItemPointerData *tid);
extern bool ArtTidStoreRemove(ArtTidStore *ts, const ItemPointerData *tid);

/*
 * A writer adds TIDs in any order, repeats allowed.  It belongs to one process, and a
 * store can have many.  It takes the lock itself, so do not hold that in these calls.
 * Any of them may change the store.  End a writer before its store.
 *
 * Its buffer starts small and never passes buffer_bytes; less than 8kB counts as 8kB.
 * What overflows the buffer is packed, to a few bytes a TID, and waits for the flush
 * unless merging it sooner saves much memory.  All this is in the store's context.
 *
 * A bad offset raises an error and adds nothing of that call.  After any other error a
 * writer has all that earlier calls gave it, and can be used again or ended.
 */
extern ArtTidStoreWriter *ArtTidStoreBeginWrite(ArtTidStore *ts,
												size_t buffer_bytes);
extern void ArtTidStoreWriteTids(ArtTidStoreWriter *writer,
								 const ItemPointerData *tids, int n);
extern void ArtTidStoreWriteBlock(ArtTidStoreWriter *writer, BlockNumber blkno,
								  const OffsetNumber *offsets, int n);

/* Make all that the writer was given visible, and free its buffer. */
extern void ArtTidStoreFlush(ArtTidStoreWriter *writer);
extern void ArtTidStoreEndWrite(ArtTidStoreWriter *writer); /* flushes */

/*
 * These change "ts" only.  Either store may be local or shared, and both may be the
 * same.  After an error, each block is as it was or as it should become.
 */
extern void ArtTidStoreUnion(ArtTidStore *ts, ArtTidStore *other);
extern void ArtTidStoreIntersect(ArtTidStore *ts, ArtTidStore *other);
extern void ArtTidStoreSubtract(ArtTidStore *ts, ArtTidStore *other);

/* The same for the blocks from "first" to "last", both included. */
extern void ArtTidStoreRemoveBlocks(ArtTidStore *ts, BlockNumber first,
									BlockNumber last);

/* Any TID at all may be asked for.  A batch is faster in any order. */
extern bool ArtTidStoreIsMember(ArtTidStore *ts, const ItemPointerData *tid);
extern void ArtTidStoreIsMemberBatch(ArtTidStore *ts,
									 const ItemPointerData *tids, int n,
									 bool *results);

/* Blocks come in ascending order.  An iterator lives in CurrentMemoryContext. */
extern ArtTidStoreIter *ArtTidStoreBeginIterate(ArtTidStore *ts);
extern ArtTidStoreIterResult *ArtTidStoreIterateNext(ArtTidStoreIter *iter);
extern void ArtTidStoreEndIterate(ArtTidStoreIter *iter);

/* Only the blocks from "first" to "last", both included.  The others cost no time. */
extern ArtTidStoreIter *ArtTidStoreBeginIterateRange(ArtTidStore *ts,
													 BlockNumber first,
													 BlockNumber last);

/*
 * Returns how many offsets the block has, and gives the first max_offsets of
 * them, ascending.  The rest of those max_offsets entries may be overwritten.
 */
extern int ArtTidStoreGetBlockOffsets(ArtTidStoreIterResult *result,
									  OffsetNumber *offsets, int max_offsets);

/* The same for any one block; 0 if the store lacks it. */
extern int ArtTidStoreGetBlock(ArtTidStore *ts, BlockNumber blkno,
							   OffsetNumber *offsets, int max_offsets);

extern uint64 ArtTidStoreNumTids(ArtTidStore *ts);

/*
 * Local: the bytes of the store's context, writers included.  Shared: the bytes taken
 * from the DSA area, not its whole segments.  Cheap enough to call for every block, and needs no lock.
 */
extern size_t ArtTidStoreMemoryUsage(ArtTidStore *ts);

/* Check every invariant; if false, *reason says which is broken.  Slow. */
extern bool ArtTidStoreVerify(ArtTidStore *ts, const char **reason);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif
/* clang-format on */

#endif /* ART_TIDSTORE_H */
