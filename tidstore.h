/*-------------------------------------------------------------------------
 *
 * tidstore.h
 *	  A compressed set of TIDs, in local or shared memory.
 *
 * The interface is that of PostgreSQL 18's access/tidstore.h with "Art" before
 * each name, plus a few functions.  The comments here are the reference.
 * docs/embedding.md has examples, and docs/design.md shows how TIDs are stored.
 *
 * Order.  Blocks are stored in groups of 256.  A change takes nanoseconds if it
 * is in the same group as the previous change, and microseconds if it is not.  So
 * make changes in ascending order of their blocks, or use a writer, which is
 * described below.
 *
 * Locking.  While any process may change a shared store, hold its lock
 * exclusively to change it, and shared for anything else.  The exception is a
 * writer, which takes the lock by itself.  It is an LWLock, so your query cannot
 * be cancelled while you hold it.
 *
 * Iterators.  Any change to the store, by any process, invalidates all its
 * iterators and their results.  Using such an iterator raises an error.  Using
 * such a result may raise one too.
 *
 * Stack.  A change can use 200kB of stack.  That is within what the server leaves
 * beyond max_stack_depth, so recursive code need only call check_stack_depth().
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
 * One block of an iteration.  Only blkno is public, and ArtTidStoreGetBlockOffsets
 * gives the offsets.  You may copy the struct, and use the copy after the iterator
 * has moved on or ended, as long as the store is unchanged.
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
 * These symbols are hidden, so that each extension runs its own copy.  Before 16,
 * PGXS exports every symbol, and the first library loaded would serve them all.
 */
#ifdef __GNUC__
#pragma GCC visibility push(hidden)
#endif

/*
 * Create an empty store.  A local store lives in a child of CurrentMemoryContext.
 * A shared one makes a DSA area of its own, and keeps only this process's state
 * in such a child.
 *
 * The store does not enforce max_bytes: compare ArtTidStoreMemoryUsage with your
 * limit yourself.  A small store is less compressed, so its usage can drop as it
 * grows.
 *
 * A shared store sizes its DSA segments by max_bytes.  From PostgreSQL 17 on, a
 * store of 1GB has 28 segments.  The server has room for 64, plus 5 for each
 * backend.
 *
 * insert_only is ignored.
 */
extern ArtTidStore *ArtTidStoreCreateLocal(size_t max_bytes, bool insert_only);
extern ArtTidStore *ArtTidStoreCreateShared(size_t max_bytes, int tranche_id);
extern void ArtTidStoreDestroy(ArtTidStore *ts);

/*
 * For shared stores only.  To attach, another process needs the handle of the
 * store's area, from dsa_get_handle, and the store's own handle.  All others
 * must detach before the store is destroyed.
 */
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
 * Replace all offsets of a block, or remove the block if there are none.  The
 * offsets must ascend, and lie between 1 and MaxOffsetNumber.  An error leaves
 * the store as it was.
 */
extern void ArtTidStoreSetBlockOffsets(ArtTidStore *ts, BlockNumber blkno,
									   OffsetNumber *offsets, int num_offsets);

/*
 * The same, but the offsets can be in any order, and can repeat.  It is a little
 * slower.
 */
extern void ArtTidStoreSetBlock(ArtTidStore *ts, BlockNumber blkno,
								const OffsetNumber *offsets, int n);

/*
 * Add or remove one TID, and return true if that changed the store.  An error
 * leaves the store as it was.
 */
extern bool ArtTidStoreAdd(ArtTidStore *ts, const ItemPointerData *tid);
extern bool ArtTidStoreRemove(ArtTidStore *ts, const ItemPointerData *tid);

/*
 * A writer collects TIDs, and adds them to the store in bulk.  It never removes
 * any.  TIDs can come in any order, and can repeat.  Some may show in the store
 * early, and all do after a flush.  So treat each of these calls as a change to
 * the store.
 *
 * A writer belongs to one process, and a store can have many.  They are fastest
 * if each goes in ascending order, and no two write to the same group.  A writer
 * takes the store's lock by itself, so do not hold that lock in these calls.  A
 * writer lives in the store's memory context, and ArtTidStoreEndWrite frees it.
 * End all writers before Destroy or Detach.
 *
 * TIDs that come out of order go to a buffer of up to buffer_bytes, which is
 * clamped to between 8kB and 64MB.  That does not limit the writer's memory:
 * until the flush, it can also keep 3 to 7 bytes for each such TID.  So to keep
 * within a limit, flush in time.  ArtTidStoreMemoryUsage includes this memory for
 * a local store, but not for a shared one.
 *
 * A call with a bad offset raises an error, and adds none of its TIDs.  After any
 * other error, the writer still has all that earlier calls gave it, and you can go
 * on using it.
 */
extern ArtTidStoreWriter *ArtTidStoreBeginWrite(ArtTidStore *ts,
												size_t buffer_bytes);
extern void ArtTidStoreWriteTids(ArtTidStoreWriter *writer,
								 const ItemPointerData *tids, int n);
extern void ArtTidStoreWriteBlock(ArtTidStoreWriter *writer, BlockNumber blkno,
								  const OffsetNumber *offsets, int n);

/* Add all of the writer's TIDs to the store, and free its buffer. */
extern void ArtTidStoreFlush(ArtTidStoreWriter *writer);
extern void ArtTidStoreEndWrite(ArtTidStoreWriter *writer); /* flushes */

/*
 * These change "ts", and only read "other".  Either store may be local or shared,
 * and they may be the same store.  Lock "ts" exclusively and "other" shared, in
 * an order that all your processes agree on.  After an error, each block of "ts"
 * has either its old offsets or its new ones.
 */
extern void ArtTidStoreUnion(ArtTidStore *ts, ArtTidStore *other);
extern void ArtTidStoreIntersect(ArtTidStore *ts, ArtTidStore *other);
extern void ArtTidStoreSubtract(ArtTidStore *ts, ArtTidStore *other);

/*
 * Remove the blocks from "first" to "last", both included.  An error can leave
 * some of them in the store.
 */
extern void ArtTidStoreRemoveBlocks(ArtTidStore *ts, BlockNumber first,
									BlockNumber last);

/*
 * Is the TID in the store?  Any TID may be given, even an invalid one.  For many
 * TIDs, one batch is usually faster than single calls, in any order.
 */
extern bool ArtTidStoreIsMember(ArtTidStore *ts, const ItemPointerData *tid);
extern void ArtTidStoreIsMemberBatch(ArtTidStore *ts,
									 const ItemPointerData *tids, int n,
									 bool *results);

/*
 * Visit the blocks in ascending order.  The iterator is allocated in
 * CurrentMemoryContext.  ArtTidStoreIterateNext returns NULL at the end.
 */
extern ArtTidStoreIter *ArtTidStoreBeginIterate(ArtTidStore *ts);
extern ArtTidStoreIterResult *ArtTidStoreIterateNext(ArtTidStoreIter *iter);
extern void ArtTidStoreEndIterate(ArtTidStoreIter *iter);

/*
 * Visit only the blocks from "first" to "last", both included.  The blocks outside
 * that range cost no time.
 */
extern ArtTidStoreIter *ArtTidStoreBeginIterateRange(ArtTidStore *ts,
													 BlockNumber first,
													 BlockNumber last);

/*
 * Copy up to max_offsets of the block's offsets to the array, in ascending order.
 * Returns how many the block has, which can be more than were copied.  The array's
 * unused entries may be overwritten.
 */
extern int ArtTidStoreGetBlockOffsets(ArtTidStoreIterResult *result,
									  OffsetNumber *offsets, int max_offsets);

/* The same by a block's number.  Returns 0 if the store lacks that block. */
extern int ArtTidStoreGetBlock(ArtTidStore *ts, BlockNumber blkno,
							   OffsetNumber *offsets, int max_offsets);

extern uint64 ArtTidStoreNumTids(ArtTidStore *ts);

/*
 * The bytes in use.  For a local store that includes its writers.  For a shared
 * store it is what the store has taken from its area, and the area itself can be
 * 50% larger, or more for a small store.  This needs no lock, and is cheap enough
 * to call for each block.
 */
extern size_t ArtTidStoreMemoryUsage(ArtTidStore *ts);

/*
 * Check every invariant, which is slow.  If one is broken, set *reason and return
 * false.
 */
extern bool ArtTidStoreVerify(ArtTidStore *ts, const char **reason);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif
/* clang-format on */

#endif /* ART_TIDSTORE_H */
