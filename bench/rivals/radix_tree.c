/*-------------------------------------------------------------------------
 *
 * radix_tree.c
 *	  The store "radix_tree": our tree, in local memory.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#define TREE_NAME "radix_tree"
#define TREE_MAP radix_tree_map
#include "bench/rivals/tree_impl.h"
