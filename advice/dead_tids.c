/*-------------------------------------------------------------------------
 *
 * dead_tids.c
 *	  bench_dead_tids: the pattern of a table's dead rows, with none of its data.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "common/args.h"
#include "common/call.h"
#include "common/relation/gate.h"
#include "common/relation/heap_reader.h"
#include "common/relation/rights.h"

PG_FUNCTION_INFO_V1(bench_dead_tids);

/* The result spills to a file at work_mem, so any number of TIDs fits memory_limit. */
static void
add_block_rows(void *call, const HeapPageReport *page)
{
	for (int i = 0; i < page->noffsets; i++)
	{
		ItemPointerData tid;

		ItemPointerSet(&tid, page->block, page->offsets[i]);
		row_datum(call, TIDOID, PointerGetDatum(&tid));
		row_end(call);
	}
}

Datum
bench_dead_tids(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);
	Relation heap =
		gate_open_heap(DatumGetObjectId(arg_required(fcinfo, 0, "rel")));

	rights_require_every_row(RelationGetRelid(heap));
	heap_read_pages(heap, &(HeapSelection){0}, add_block_rows, call);
	gate_close_heap(heap);
	return bench_call_end(call);
}
