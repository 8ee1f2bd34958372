/*-------------------------------------------------------------------------
 *
 * art_tidstore.c
 *	  The stores "tidstore", "tidstore_batch" and "tidstore_shared": ours.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "rivals/types.h"
#include "tidstore.h"

static inline void
visit_block(ArtTidStoreIterResult *result, BlockVisitor visit, void *arg)
{
	OffsetNumber offsets[MaxOffsetNumber];

	visit(arg, result->blkno, offsets,
		  ArtTidStoreGetBlockOffsets(result, offsets, lengthof(offsets)));
}

#define TS(name) ArtTidStore##name
#include "rivals/tidstore_impl.h"

static void
ts_contains_batch(void *state, const ItemPointerData *tids, int ntids,
				  bool *results)
{
	ArtTidStoreIsMemberBatch(state, tids, ntids, results);
}

const StoreType tidstore_store = {
	.name = "tidstore",
	.description = "this extension's TidStore",
	TS_CALLBACKS,
	.create = ts_create_local,
};

const StoreType tidstore_batch_store = {
	.name = "tidstore_batch",
	.description =
		"this extension's TidStore, asked for an index page's TIDs at a time",
	TS_CALLBACKS,
	.create = ts_create_local,
	.contains_batch = ts_contains_batch,
};

const StoreType tidstore_shared_store = {
	.name = "tidstore_shared",
	.description = "this extension's TidStore in shared memory",
	TS_CALLBACKS,
	.create = ts_create_shared,
	.shared = &ts_shared_ops,
};
