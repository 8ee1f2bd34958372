/*-------------------------------------------------------------------------
 *
 * core_radix_tree.c
 *	  The server's tree in local memory.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "common/compat.h"

#ifdef HAVE_CORE_RADIX_TREE
#define TREE_NAME "core_radix_tree"
#define TREE_MAP core_radix_tree_map
#define TREE_CORE
#include "bench/rivals/tree_impl.h"
#endif
