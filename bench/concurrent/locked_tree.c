/*-------------------------------------------------------------------------
 *
 * locked_tree.c
 *	  Our shared tree under its lock.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#define MAP_NAME "radix_tree"
#define MAP_TYPE locked_tree_map
#include "bench/concurrent/tree_map.h"
