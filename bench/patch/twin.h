/*-------------------------------------------------------------------------
 *
 * twin.h
 *	  The server's tree: from its own header, from a changed copy, and as the control.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_PATCH_TWIN_H
#define BENCH_PATCH_TWIN_H

#include "bench/rivals/map.h"

/* Each twin's code starts a page of 2^12 bytes, so equal code lies alike in the caches. */
#define TWIN_ALIGN_BITS 12

/* For plain keys. */
extern const MapType stock_tree_map;
extern const MapType patched_tree_map;
extern const MapType control_tree_map;

/* For TIDs. */
extern const StoreType stock_page_store;
extern const StoreType patched_page_store;
extern const StoreType control_page_store;

#endif /* BENCH_PATCH_TWIN_H */
