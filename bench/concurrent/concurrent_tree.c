/*-------------------------------------------------------------------------
 *
 * concurrent_tree.c
 *	  Our tree with RT_CONCURRENT, whose readers take no lock.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#define MAP_NAME "radix_tree_concurrent"
#define MAP_TYPE concurrent_tree_map
#define MAP_CONCURRENT
#include "bench/concurrent/tree_map.h"
