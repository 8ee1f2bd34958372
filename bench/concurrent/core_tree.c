/*-------------------------------------------------------------------------
 *
 * core_tree.c
 *	  The server's shared tree under its lock.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "common/compat.h"

#ifdef HAVE_CORE_RADIX_TREE
#define MAP_NAME "core_radix_tree"
#define MAP_TYPE core_tree_map
#define MAP_CORE
#include "bench/concurrent/tree_map.h"
#endif
