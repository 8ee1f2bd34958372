/*-------------------------------------------------------------------------
 *
 * tree_shape.h
 *	  The columns that end the row of every tree benchmark.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_TREE_TREE_SHAPE_H
#define BENCH_TREE_TREE_SHAPE_H

#include "bench/rivals/tree.h"
#include "common/call.h"

typedef struct TreeShape
{
	const KeyOps *ops; /* of one of our trees; set by the caller */
	int height;
	char *node_counts; /* as JSON */
} TreeShape;

extern void tree_shape_inspect(const Store *store, void *arg);
extern void row_tree_shape(BenchCall *call, const TreeShape *shape);

#endif /* BENCH_TREE_TREE_SHAPE_H */
