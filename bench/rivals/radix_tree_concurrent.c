/*-------------------------------------------------------------------------
 *
 * radix_tree_concurrent.c
 *	  Our tree with RT_CONCURRENT, whose readers take no lock.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#define TREE_NAME "radix_tree_concurrent"
#define TREE_MAP radix_tree_concurrent_map
#define TREE_SHARED
#define TREE_CONCURRENT
#include "bench/rivals/tree_impl.h"
