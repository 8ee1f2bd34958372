/*-------------------------------------------------------------------------
 *
 * tree_shape.c
 *	  The columns that end the row of every tree benchmark.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/fmgrprotos.h"

#include "bench/tree/tree_shape.h"

/* Only for RadixTreeStats. */
#define RT_PREFIX unused
#define RT_SCOPE extern
#define RT_DECLARE
#define RT_VALUE_TYPE uint64
#include "radixtree.h"

/* Fill the TreeShape "arg" from a loaded tree. */
void
tree_shape_inspect(const Store *store, void *arg)
{
	TreeShape *shape = arg;
	RadixTreeStats stats;
	StringInfoData json;

	shape->ops->get_stats(store, &stats);

	initStringInfo(&json);
	appendStringInfoChar(&json, '{');
	for (int i = 0; i < stats.num_classes; i++)
		appendStringInfo(&json, "%s\"%s\": " UINT64_FORMAT, i > 0 ? ", " : "",
						 stats.classes[i].name, stats.classes[i].count);
	appendStringInfoChar(&json, '}');

	shape->height = stats.height;
	shape->node_counts = json.data;
}

/* Adds height and node_counts.  A tree that was never built has no nodes. */
void
row_tree_shape(BenchCall *call, const TreeShape *shape)
{
	const char *json = shape->node_counts != NULL ? shape->node_counts : "{}";

	row_int4(call, shape->height);
	row_datum(call, JSONBOID,
			  DirectFunctionCall1(jsonb_in, CStringGetDatum(json)));
}
