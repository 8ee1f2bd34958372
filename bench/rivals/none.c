/*-------------------------------------------------------------------------
 *
 * none.c
 *	  The store "none", which shows what the harness itself costs.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/rivals/types.h"

static void *
none_create(Store *store)
{
	return NULL;
}

static void
none_add_block(Store *store, BlockNumber block, OffsetNumber *offsets,
			   int noffsets)
{
}

static bool
none_contains(void *state, ItemPointer tid)
{
	return false;
}

static void
none_iterate(Store *store, BlockVisitor visit, void *arg)
{
}

const StoreType none_store = {
	.name = "none",
	.description = "finds nothing: the cost of the harness itself",
	.any_order = true,
	.unchecked = true,
	.create = none_create,
	.add_block = none_add_block,
	.contains = none_contains,
	.iterate = none_iterate,
};
