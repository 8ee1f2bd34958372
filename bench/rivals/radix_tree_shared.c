/*-------------------------------------------------------------------------
 *
 * radix_tree_shared.c
 *	  Our tree in shared memory.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#define TREE_NAME "radix_tree"
#define TREE_MAP radix_tree_shared_map
#define TREE_SHARED
#include "bench/rivals/tree_impl.h"
