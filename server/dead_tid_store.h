/*-------------------------------------------------------------------------
 *
 * dead_tid_store.h
 *	  What bench_radix_tree's patch adds to access/tidstore.h, which includes this.
 *
 * The functions of access/tidstore.h pass each call on to PostgreSQL's own store, to
 * ours, or to both.  A store keeps the choice that was in force when it was created.
 * VACUUM creates one for each pass, so after a reload an autovacuum can change stores.
 *
 * A shared store that is "checked" has two DSA areas.  TidStoreGetDSA returns ours, so
 * dsa_pin on that does not pin the other.  VACUUM pins neither.
 *
 *-------------------------------------------------------------------------
 */
#ifndef DEAD_TID_STORE_H
#define DEAD_TID_STORE_H

#include "access/htup_details.h"

/* Tells an extension that it is being built for a patched server. */
#define HAVE_DEAD_TID_STORE 1

typedef enum DeadTidStore
{
	DEAD_TID_STORE_CORE,
	DEAD_TID_STORE_ART,
	DEAD_TID_STORE_CHECKED,

	/* Not listed.  It shows what core gains from the patch that drops VACUUM's sort. */
	DEAD_TID_STORE_CORE_UNSORTED,
} DeadTidStore;

extern PGDLLIMPORT int dead_tid_store;

static inline bool
DeadTidStoreHasArt(DeadTidStore choice)
{
	return choice == DEAD_TID_STORE_ART || choice == DEAD_TID_STORE_CHECKED;
}

/*
 * Between these two calls, other processes may add to a shared store at the same time.  Set each
 * block only once, in ascending order, and take no lock.  TidStoreMemoryUsage then includes
 * TIDSTORE_WRITER_BYTES for each of "nwriters" processes, and lookups may miss the new blocks.
 */
extern void TidStoreBeginWrite(TidStore *ts, int nwriters);
extern void TidStoreEndWrite(TidStore *ts);

/* A writer's buffer, a bitmap of 256 heap pages, and their headers. */
#define TIDSTORE_WRITER_BUFFER_BYTES 8192
#define TIDSTORE_WRITER_BYTES \
	(TIDSTORE_WRITER_BUFFER_BYTES + \
	 256 * TYPEALIGN(64, MaxHeapTuplesPerPage) / 8 + 2048)

/* Have an iterator ask, for each block in turn, whether to return it. */
extern void TidStoreFilterIterate(TidStoreIter *iter,
								  bool (*is_wanted)(void *arg), void *arg);

/* Is TidStoreIsMemberBatch allowed?  It is, wherever it is faster than single calls. */
extern bool TidStoreHasBatch(const TidStore *ts);
extern void TidStoreIsMemberBatch(TidStore *ts, ItemPointerData *tids, int n,
								  bool *results);

/*
 * An IndexBulkDeleteCallback whose state is a store that has the batch.  An index that
 * recognizes it may ask the store directly, as art_btree_find_dead does.
 */
extern bool TidStoreBatchCallback(ItemPointer tid, void *state);

/* PostgreSQL's own store, whatever the setting; see core_tidstore_names.h. */
typedef struct CoreTidStore CoreTidStore;
typedef struct CoreTidStoreIter CoreTidStoreIter;

#if PG_VERSION_NUM >= 190000
typedef const ItemPointerData *TidStoreTid;
#else
typedef ItemPointer TidStoreTid;
#endif

/*
 * The one inside a store that has no batch.  VACUUM asks it directly, since a further call
 * for each TID makes an index pass up to a tenth slower than in a stock server.
 */
extern CoreTidStore *TidStoreGetCore(TidStore *ts);

extern CoreTidStore *CoreTidStoreCreateLocal(size_t max_bytes, bool insert_only);
extern CoreTidStore *CoreTidStoreCreateShared(size_t max_bytes, int tranche_id);
extern CoreTidStore *CoreTidStoreAttach(dsa_handle area_handle,
										dsa_pointer handle);
extern void CoreTidStoreDetach(CoreTidStore *ts);
extern void CoreTidStoreDestroy(CoreTidStore *ts);
extern dsa_area *CoreTidStoreGetDSA(CoreTidStore *ts);
extern dsa_pointer CoreTidStoreGetHandle(CoreTidStore *ts);
extern void CoreTidStoreLockExclusive(CoreTidStore *ts);
extern void CoreTidStoreLockShare(CoreTidStore *ts);
extern void CoreTidStoreUnlock(CoreTidStore *ts);
extern void CoreTidStoreSetBlockOffsets(CoreTidStore *ts, BlockNumber blkno,
										OffsetNumber *offsets, int num_offsets);
extern bool CoreTidStoreIsMember(CoreTidStore *ts, TidStoreTid tid);
extern CoreTidStoreIter *CoreTidStoreBeginIterate(CoreTidStore *ts);
extern TidStoreIterResult *CoreTidStoreIterateNext(CoreTidStoreIter *iter);
extern int CoreTidStoreGetBlockOffsets(TidStoreIterResult *result,
									   OffsetNumber *offsets, int max_offsets);
extern void CoreTidStoreEndIterate(CoreTidStoreIter *iter);
extern size_t CoreTidStoreMemoryUsage(CoreTidStore *ts);

#endif /* DEAD_TID_STORE_H */
