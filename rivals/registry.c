/*-------------------------------------------------------------------------
 *
 * registry.c
 *	  The stores that SQL can name.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "rivals/types.h"

/* clang-format off */
static const StoreType *const registry[] = {
	&tidstore_store,
	&array_store,
	&array_minmax_store,
	&intset_store,
	&core_tidstore_store,
	&radix_tree_store,
	&tidstore_batch_store,
	&tidstore_shared_store,
	&core_tidstore_shared_store,
	&array_inline_store,
	&array_ranges_store,
	&array_indexed_store,
	&hash_store,
	&tbm_store,
	&roaring_store,
	&flat_bitmap_store,
	&none_store,
};
/* clang-format on */

static const StoreType *const default_stores[] = {
	&array_minmax_store, &intset_store,	  &core_tidstore_store,
	&roaring_store,		 &tidstore_store,
};

static List *
list_types(const StoreType *const *array, int count)
{
	List *types = NIL;

	for (int i = 0; i < count; i++)
		types = lappend(types, unconstify(StoreType *, array[i]));
	return types;
}

/* All of them, available or not. */
List *
store_types(void)
{
	return list_types(registry, lengthof(registry));
}

/* Those that run unless others are named, available or not. */
List *
default_store_types(void)
{
	return list_types(default_stores, lengthof(default_stores));
}
