/*-------------------------------------------------------------------------
 *
 * stock.c
 *	  The twin that is made from the server's own header.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#define TREE_NAME "core_radix_tree"
#define TREE_HEADER "lib/radixtree.h"
#define TREE_STORE stock_tree_store
#define TREE_OPS stock_tree_ops
#define PAGE_STORE stock_page_store
#include "bench/patch/twin_impl.h"
