/*-------------------------------------------------------------------------
 *
 * core_radix_tree_shared.c
 *	  The server's tree in shared memory.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "common/compat.h"

#ifdef HAVE_CORE_RADIX_TREE
#define TREE_NAME "core_radix_tree"
#define TREE_MAP core_radix_tree_shared_map
#define TREE_CORE
#define TREE_SHARED
#include "bench/rivals/tree_impl.h"
#endif
