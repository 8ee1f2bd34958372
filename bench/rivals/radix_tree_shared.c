/*-------------------------------------------------------------------------
 *
 * radix_tree_shared.c
 *	  Our tree in shared memory, for the tree benchmarks.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#define TREE_NAME "radix_tree_shared"
#define TREE_STORE radix_tree_shared_store
#define TREE_OPS radix_tree_shared_ops
#define TREE_SHARED
#include "bench/rivals/tree_impl.h"
