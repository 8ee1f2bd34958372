/*-------------------------------------------------------------------------
 *
 * store_ops.h
 *	  The stores of dead TIDs that the simulator can fill: real ones, and models.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_STORE_OPS_H
#define BENCH_ADVICE_STORE_OPS_H

#include "storage/block.h"
#include "storage/off.h"

#include "common/compat.h"

typedef struct StoreOps
{
	/* As a serial or a parallel VACUUM creates it. */
	void *(*create)(size_t max_bytes, bool is_shared);

	/* The blocks must ascend, and so must the offsets of each. */
	void (*add_block)(void *store, BlockNumber block, OffsetNumber *offsets,
					  int noffsets);

	/* What VACUUM compares with its setting. */
	size_t (*usage)(void *store);
	void (*destroy)(void *store);

	/* What a shared store takes from the system, if that is more than its usage. */
	size_t (*mapped_bytes)(void *store);
} StoreOps;

/* store_ops.c */
extern const StoreOps our_store_ops;
#ifdef HAVE_CORE_RADIX_TREE
extern const StoreOps core_store_ops;
#endif

/* core_store_model.c.  It holds no TID, and only counts the bytes. */
extern const StoreOps core_model_ops;

/* Up to so many offsets of a block fit in a slot of the server's tree, and need no leaf. */
#define CORE_OFFSETS_IN_SLOT 3

#endif /* BENCH_ADVICE_STORE_OPS_H */
