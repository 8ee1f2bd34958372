/*-------------------------------------------------------------------------
 *
 * store_ops.c
 *	  Our TidStore and the server's, for the simulator.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "advice/store_ops.h"
#include "common/tranche.h"
#include "tidstore.h"

static void *
our_create(size_t max_bytes, bool is_shared)
{
	return is_shared ? ArtTidStoreCreateShared(max_bytes, store_tranche_id()) :
					   ArtTidStoreCreateLocal(max_bytes, true);
}

static void
our_add_block(void *store, BlockNumber block, OffsetNumber *offsets,
			  int noffsets)
{
	ArtTidStoreSetBlockOffsets(store, block, offsets, noffsets);
}

static size_t
our_usage(void *store)
{
	return ArtTidStoreMemoryUsage(store);
}

static void
our_destroy(void *store)
{
	ArtTidStoreDestroy(store);
}

#ifdef HAVE_DSA_TOTAL_SIZE
static size_t
our_mapped_bytes(void *store)
{
	return dsa_get_total_size(ArtTidStoreGetDSA(store));
}
#endif

const StoreOps our_store_ops = {
	.create = our_create,
	.add_block = our_add_block,
	.usage = our_usage,
	.destroy = our_destroy,
#ifdef HAVE_DSA_TOTAL_SIZE
	.mapped_bytes = our_mapped_bytes,
#endif
};

#ifdef HAVE_CORE_RADIX_TREE

#include "access/tidstore.h"

/* On a server with our patch, the usual names would follow dead_tid_store. */
#ifdef HAVE_DEAD_TID_STORE
#include "access/core_tidstore_names.h"
#endif

static void *
core_create(size_t max_bytes, bool is_shared)
{
	return is_shared ? TidStoreCreateShared(max_bytes, store_tranche_id()) :
					   TidStoreCreateLocal(max_bytes, true);
}

static void
core_add_block(void *store, BlockNumber block, OffsetNumber *offsets,
			   int noffsets)
{
	TidStoreSetBlockOffsets(store, block, offsets, noffsets);
}

static size_t
core_usage(void *store)
{
	return TidStoreMemoryUsage(store);
}

static void
core_destroy(void *store)
{
	TidStoreDestroy(store);
}

const StoreOps core_store_ops = {
	.create = core_create,
	.add_block = core_add_block,
	.usage = core_usage,
	.destroy = core_destroy,
};

#endif /* HAVE_CORE_RADIX_TREE */
