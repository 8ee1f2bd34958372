/*-------------------------------------------------------------------------
 *
 * table.c
 *	  bench_vacuum_table: the simulated pass on a real heap and its indexes.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_am.h"
#include "commands/defrem.h"
#include "utils/builtins.h"
#include "utils/rel.h"

#include "bench/harness/pass.h"
#include "common/args.h"
#include "common/relation/btree_page.h"
#include "common/relation/gate.h"
#include "common/relation/heap_reader.h"
#include "common/settings.h"

PG_FUNCTION_INFO_V1(bench_vacuum_table);

static void
add_dead_block(void *input, const HeapPageReport *page)
{
	pass_input_add_block(input, page->block, page->offsets, page->noffsets);
}

/*
 * Add the index's heap TIDs in physical page order, as VACUUM meets them.  A
 * concurrent split can make us miss some, or see them twice, which changes
 * the sample and no more.
 */
static void
add_btree_probes(PassInput *input, Relation index)
{
	ItemPointerData tids[MaxTIDsPerBTreePage];
	PGAlignedBlock page;
	BTreeReader reader;

	report_progress("reading index \"%s\"", RelationGetRelationName(index));
	btree_reader_begin(&reader, index, false);
	for (BlockNumber blkno = BTREE_METAPAGE + 1; blkno < reader.nblocks; blkno++)
	{
		if (btree_read_page(&reader, blkno, page.data))
			pass_input_add_probes(input, tids,
								  btree_leaf_heap_tids(page.data, tids));
	}
	btree_reader_end(&reader);
}

static void
add_probes(PassInput *input, Relation heap)
{
	List *indexes = gate_open_indexes(heap);
	StringInfoData skipped;
	ListCell *cell;

	initStringInfo(&skipped);
	foreach(cell, indexes)
	{
		Relation index = lfirst(cell);

		if (index->rd_rel->relam == BTREE_AM_OID)
			add_btree_probes(input, index);
		else
			appendStringInfo(&skipped, "%s%s (%s)",
							 skipped.len > 0 ? ", " : "not probed: ",
							 quote_identifier(RelationGetRelationName(index)),
							 get_am_name(index->rd_rel->relam));
	}

	input->no_index = indexes == NIL;
	if (input->no_index)
		input->note = "the table has no index";
	else if (skipped.len > 0)
		input->note = skipped.data;
	gate_close_indexes(indexes);
}

Datum
bench_vacuum_table(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	Oid relid = DatumGetObjectId(arg_required(fcinfo, 0, "rel"));
	List *types = arg_store_types(fcinfo, 1, false);
	size_t work_mem_bytes = arg_work_mem(fcinfo, 2);
	PassInput *input = palloc0(sizeof(PassInput));
	Relation heap = gate_open_heap(relid);

	report_progress("reading table \"%s\"", RelationGetRelationName(heap));
	heap_read_pages(heap, &(HeapSelection){0}, add_dead_block, input);
	add_probes(input, heap);

	/* The timing takes far longer than the reading, and needs no lock. */
	gate_close_heap(heap);

	pass_input_finish(input);
	vacuum_pass_run(call, input, types, work_mem_bytes);
	return bench_call_end(call);
}
