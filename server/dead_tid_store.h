/*-------------------------------------------------------------------------
 *
 * dead_tid_store.h
 *	  What bench_radix_tree's patch adds to access/tidstore.h, which includes this.
 *
 * The functions of access/tidstore.h pass each call on to PostgreSQL's own store, to
 * ours, or to both.  A store keeps the choice that was in force when it was created.
 *
 *-------------------------------------------------------------------------
 */
#ifndef DEAD_TID_STORE_H
#define DEAD_TID_STORE_H

#include "utils/guc.h"

/* Tells an extension that it is being built for a patched server. */
#define HAVE_DEAD_TID_STORE 1

typedef enum DeadTidStore
{
	DEAD_TID_STORE_CORE,
	DEAD_TID_STORE_ART,
	DEAD_TID_STORE_CHECKED,

	/* Not listed.  It shows what core could gain by itself, by dropping VACUUM's sort. */
	DEAD_TID_STORE_CORE_UNSORTED,
} DeadTidStore;

extern PGDLLIMPORT int dead_tid_store;
extern PGDLLIMPORT const struct config_enum_entry dead_tid_store_options[];

/* If not, TidStoreSetBlockOffsets takes them in any order. */
extern bool TidStoreNeedsSortedOffsets(const TidStore *ts);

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
extern bool CoreTidStoreIsMember(CoreTidStore *ts, ItemPointer tid);
extern CoreTidStoreIter *CoreTidStoreBeginIterate(CoreTidStore *ts);
extern TidStoreIterResult *CoreTidStoreIterateNext(CoreTidStoreIter *iter);
extern int CoreTidStoreGetBlockOffsets(TidStoreIterResult *result,
									   OffsetNumber *offsets, int max_offsets);
extern void CoreTidStoreEndIterate(CoreTidStoreIter *iter);
extern size_t CoreTidStoreMemoryUsage(CoreTidStore *ts);

#endif /* DEAD_TID_STORE_H */
