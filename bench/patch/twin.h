/*-------------------------------------------------------------------------
 *
 * twin.h
 *	  The server's tree: from its own header, from a changed copy, and as the control.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_PATCH_TWIN_H
#define BENCH_PATCH_TWIN_H

#include "bench/rivals/tree.h"

/* Each twin's code starts a page of 2^12 bytes, so equal code lies alike in the caches. */
#define TWIN_ALIGN_BITS 12

/* For plain keys. */
extern const KeyOps stock_tree_ops;
extern const KeyOps patched_tree_ops;
extern const KeyOps control_tree_ops;

/* For TIDs. */
extern const StoreType stock_page_store;
extern const StoreType patched_page_store;
extern const StoreType control_page_store;

#endif /* BENCH_PATCH_TWIN_H */
