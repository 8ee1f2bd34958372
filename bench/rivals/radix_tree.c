/*-------------------------------------------------------------------------
 *
 * radix_tree.c
 *	  The store "radix_tree": our tree, in local memory.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#define TREE_NAME "radix_tree"
#define TREE_STORE radix_tree_store
#define TREE_OPS radix_tree_ops
#include "bench/rivals/tree_impl.h"

const char *
radix_tree_vector_instructions(void)
{
	return art_simd_name();
}
