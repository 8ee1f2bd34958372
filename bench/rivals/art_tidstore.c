/*-------------------------------------------------------------------------
 *
 * art_tidstore.c
 *	  The stores "tidstore", "tidstore_batch" and "tidstore_shared": ours.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/rivals/types.h"
#include "tidstore.h"

#define TS(name) ArtTidStore##name
#include "bench/rivals/tidstore_impl.h"

#define WRITER_BUFFER_BYTES (2 * 1024 * 1024)

static void
begin_writing(Store *store)
{
	store->writer = ArtTidStoreBeginWrite(store->state, WRITER_BUFFER_BYTES);
}

/* Blocks in random order go through a writer, as tidstore.h advises. */
static void
add_block(Store *store, BlockNumber block, OffsetNumber *offsets, int noffsets)
{
	if (store->writer != NULL)
		ArtTidStoreWriteBlock(store->writer, block, offsets, noffsets);
	else
		ts_add_block(store, block, offsets, noffsets);
}

static void *
create(Store *store)
{
	store->state = ts_create(store);
	if (store->params.random_order)
		begin_writing(store);
	return store->state;
}

static void
end_writing(Store *store)
{
	if (store->writer != NULL)
		ArtTidStoreEndWrite(store->writer);
	store->writer = NULL;
}

static const SharedStoreOps shared_ops = {TS_SHARED_OPS,
										  .begin_writing = begin_writing};

static void
ts_contains_batch(void *state, const ItemPointerData *tids, int ntids,
				  bool *results)
{
	ArtTidStoreIsMemberBatch(state, tids, ntids, results);
}

#define OUR_CALLBACKS \
	TS_CALLBACKS, .create = create, .add_block = add_block, .seal = end_writing

const StoreType tidstore_store = {
	.name = "tidstore",
	.description = "this extension's TidStore",
	OUR_CALLBACKS,
};

const StoreType tidstore_batch_store = {
	.name = "tidstore_batch",
	.description =
		"this extension's TidStore, asked for an index page's TIDs at a time",
	OUR_CALLBACKS,
	.contains_batch = ts_contains_batch,
};

const StoreType tidstore_shared_store = {
	.name = "tidstore_shared",
	.description = "this extension's TidStore in shared memory",
	OUR_CALLBACKS,
	.shared = &shared_ops,
};
