/*-------------------------------------------------------------------------
 *
 * core_radix_tree_shared.c
 *	  The server's tree in shared memory, for the tree benchmarks.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "common/compat.h"

#ifdef HAVE_CORE_RADIX_TREE
#define TREE_NAME "core_radix_tree_shared"
#define TREE_STORE core_radix_tree_shared_store
#define TREE_OPS core_radix_tree_shared_ops
#define TREE_CORE
#define TREE_SHARED
#include "bench/rivals/tree_impl.h"
#endif
