/*-------------------------------------------------------------------------
 *
 * types.h
 *	  Every kind of store.  One that this build lacks has only "needs" set.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RIVALS_TYPES_H
#define BENCH_RIVALS_TYPES_H

#include "bench/rivals/store.h"

extern const StoreType array_store;
extern const StoreType array_bloom_store;
extern const StoreType array_indexed_store;
extern const StoreType array_inline_store;
extern const StoreType array_minmax_store;
extern const StoreType array_paged_store;
extern const StoreType array_ranges_store;
extern const StoreType core_tidstore_store;
extern const StoreType core_tidstore_shared_store;
extern const StoreType flat_bitmap_store;
extern const StoreType hash_store;
extern const StoreType intset_store;
extern const StoreType none_store;
extern const StoreType radix_tree_offset_store;
extern const StoreType radix_tree_split_store;
extern const StoreType roaring_store;
extern const StoreType tbm_store;
extern const StoreType tidstore_store;
extern const StoreType tidstore_batch_store;
extern const StoreType tidstore_shared_store;

#endif /* BENCH_RIVALS_TYPES_H */
