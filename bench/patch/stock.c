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
#define TREE_MAP stock_tree_map
#define PAGE_STORE stock_page_store
#include "bench/patch/twin_impl.h"
