/*-------------------------------------------------------------------------
 *
 * radix_tree.c
 *	  The store "radix_tree": our tree, in local memory.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#define TREE_NAME "radix_tree"
#define TREE_MAP MAP_NAME(radix_tree)
#include "bench/rivals/tree_impl.h"
