/*-------------------------------------------------------------------------
 *
 * tree.h
 *	  Our radix tree and the server's, behind one interface.
 *
 * Each is a store of TIDs, and can also take plain keys.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RIVALS_TREE_H
#define BENCH_RIVALS_TREE_H

#include "bench/rivals/key_ops.h"
#include "common/compat.h"

extern const KeyOps radix_tree_ops;
extern const KeyOps radix_tree_shared_ops;
#ifdef HAVE_CORE_RADIX_TREE
extern const KeyOps core_radix_tree_ops;
extern const KeyOps core_radix_tree_shared_ops;
#endif

extern const char *radix_tree_vector_instructions(void);

#endif /* BENCH_RIVALS_TREE_H */
