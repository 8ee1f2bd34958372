/*-------------------------------------------------------------------------
 *
 * core_radix_tree.c
 *	  The server's tree in local memory, for the tree benchmarks.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "common/compat.h"

#ifdef HAVE_CORE_RADIX_TREE
#define TREE_NAME "core_radix_tree"
#define TREE_STORE core_radix_tree_store
#define TREE_OPS core_radix_tree_ops
#define TREE_CORE
#include "bench/rivals/tree_impl.h"
#endif
