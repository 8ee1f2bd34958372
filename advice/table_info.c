/*-------------------------------------------------------------------------
 *
 * table_info.c
 *	  All that the advice needs to know of a relation, from one scan.
 *
 * We note how VACUUM would treat the indexes, collect the dead TIDs in our own
 * TidStore, and release the lock.  Forecasts work from that alone.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/amapi.h"
#include "access/gin_private.h"
#include "access/xlog.h"
#include "commands/vacuum.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"

#include "advice/table_info.h"
#include "common/memory.h"
#include "common/relation/gate.h"
#include "common/relation/horizon.h"
#include "common/settings.h"

/* Three numbers of up to five bytes. */
#define MAX_OUTLINE_PAGE_BYTES 15

/* Asking what is left of memory_limit is too slow to do for every page. */
#define PAGES_PER_LIMIT_CHECK 256

static IndexPolicy
choose_policy(Relation heap, List *indexes, const VacuumSettings *settings)
{
	const StdRdOptions *options = (const StdRdOptions *) heap->rd_options;

	if (indexes == NIL)
		return INDEXES_NONE;
	if (failsafe_would_trigger(heap, settings))
		return INDEXES_FAILSAFE;
	if (options == NULL ||
		options->vacuum_index_cleanup == STDRD_OPTION_VACUUM_INDEX_CLEANUP_AUTO)
		return INDEXES_AUTO;
	return options->vacuum_index_cleanup == STDRD_OPTION_VACUUM_INDEX_CLEANUP_ON ?
			   INDEXES_ALWAYS :
			   INDEXES_OFF;
}

static void
keep_largest_two(double *largest, double pages)
{
	largest[1] = Max(largest[1], Min(largest[0], pages));
	largest[0] = Max(largest[0], pages);
}

static void
inspect_indexes(TableInfo *table, Relation heap, double scale,
				const VacuumSettings *autovacuum)
{
	VacuumSettings session = session_vacuum_settings();
	List *indexes = gate_open_indexes(heap);
	double for_bulk_delete[2] = {-1, -1};
	double for_cleanup[2] = {-1, -1};
	ListCell *cell;

	foreach(cell, indexes)
	{
		Relation index = lfirst(cell);
		BlockNumber nblocks = RelationGetNumberOfBlocks(index);
		uint8 options = index->rd_indam->amparallelvacuumoptions;

		/* BRIN holds no TIDs, so a pass has nothing to read there. */
		if (index->rd_amhandler != F_BRINHANDLER)
			table->index_bytes += (int64) nblocks * BLCKSZ;
		if (index->rd_rel->relam == GIN_AM_OID && GinGetUseFastUpdate(index))
			table->gin_with_pending_list =
				quote_identifier(pstrdup(RelationGetRelationName(index)));
		if (options & VACUUM_OPTION_PARALLEL_BULKDEL)
			keep_largest_two(for_bulk_delete, nblocks * scale);
		if (options & (VACUUM_OPTION_PARALLEL_CLEANUP |
					   VACUUM_OPTION_PARALLEL_COND_CLEANUP))
			keep_largest_two(for_cleanup, nblocks * scale);
	}

	table->policy = choose_policy(heap, indexes, &session);
	if (autovacuum != NULL)
	{
		table->autovacuum = with_table_options(*autovacuum, heap);
		table->autovacuum_policy =
			choose_policy(heap, indexes, &table->autovacuum);
	}
	table->shared_out_pages = Max(for_bulk_delete[1], for_cleanup[1]);
	gate_close_indexes(indexes);
}

/*
 * VACUUM goes parallel when one phase has two large indexes to share out.  Its store is then
 * a shared one, even if no worker can be started.
 */
bool
vacuum_shares_indexes(const TableInfo *table, IndexPolicy policy,
					  const VacuumSettings *settings)
{
	return scans_indexes(policy) && !table->is_temp && IsUnderPostmaster &&
		   settings->value[SETTING_PARALLEL_WORKERS] > 0 &&
		   table->shared_out_pages >=
			   settings->value[SETTING_PARALLEL_INDEX_PAGES];
}

int
vacuum_heap_workers(const TableInfo *table, IndexPolicy policy,
					double open_pages, const VacuumSettings *settings)
{
#ifdef HAVE_PARALLEL_HEAP_VACUUM
	const double *value = settings->value;

	/* A small setting allows fewer.  But the advice is about other settings too. */
	HeapWorkerLimits limits = {.max_workers = value[SETTING_PARALLEL_WORKERS],
							   .min_pages = value[SETTING_PARALLEL_TABLE_PAGES],
							   .max_bytes = SIZE_MAX};

	if (value[SETTING_PARALLEL_HEAP] != 0 &&
		DeadTidStoreHasArt(value[SETTING_DEAD_TID_STORE]) &&
		policy != INDEXES_FAILSAFE && !table->is_temp && IsUnderPostmaster)
		return count_heap_scan_workers(Min(open_pages, MaxBlockNumber), limits);
#endif
	return 0;
}

static void
append_number(TableInfo *table, uint32 number)
{
	for (; number >= 0x80; number >>= 7)
		table->outline[table->outline_length++] = (number & 0x7F) | 0x80;
	table->outline[table->outline_length++] = number;
}

void
table_info_store_block(TableInfo *table, BlockNumber block,
					   OffsetNumber *offsets, int noffsets)
{
	const char *what = "the dead TIDs";
	size_t usage;

	/* With no index, VACUUM keeps no TID beyond its page. */
	if (noffsets == 0 || table->policy == INDEXES_NONE)
		return;

	Assert(table->stored_pages == 0 || block > table->last_block);
	Assert(offsets[noffsets - 1] <= MaxHeapTuplesPerPage);
	ArtTidStoreSetBlockOffsets(table->dead, block, offsets, noffsets);
	usage = ArtTidStoreMemoryUsage(table->dead);
	table->dead_peak = Max(table->dead_peak, usage);
	if (++table->stored_pages % PAGES_PER_LIMIT_CHECK == 0 &&
		memory_limit_remaining() == 0)
		memory_limit_exceeded(what);

	table->outline = memory_limit_grow(
		table->outline, &table->outline_capacity,
		table->outline_length + MAX_OUTLINE_PAGE_BYTES, sizeof(uint8), what);
	append_number(table, block - table->last_block);
	append_number(table, noffsets);
	append_number(table, offsets[noffsets - 1] - noffsets);
	table->last_block = block;
}

void
table_info_add_block(TableInfo *table, BlockNumber block, OffsetNumber *offsets,
					 int noffsets)
{
	Assert(noffsets > 0 && block < table->heap.rel_pages);
	table->heap.dead_items += noffsets;
	table->heap.dead_pages++;
	table_info_store_block(table, block, offsets, noffsets);
}

List *
table_info_notes(const TableInfo *table, Relation rel)
{
	const HeapCensus *heap = &table->heap;
	List *notes = NIL;

	if (RecoveryInProgress())
		notes = lappend(
			notes,
			"a standby cannot see the primary's snapshots or settings, so VACUUM there may collect fewer items");

	if (table->policy == INDEXES_NONE && heap->dead_items > 0)
		notes = lappend(
			notes,
			psprintf("no index: VACUUM frees its %lld dead items page by page",
					 (long long) heap->dead_items));
	else if (table->policy == INDEXES_OFF)
		notes = lappend(notes, "vacuum_index_cleanup is off");
	else if (table->policy == INDEXES_FAILSAFE)
		notes = lappend(notes, "the wraparound failsafe skips the indexes");

	if (heap->not_yet_removable > 0)
		notes = lappend(
			notes,
			"an old transaction, snapshot or replication slot keeps some dead rows");
	if (heap->not_yet_removable > 0 && vacuum_may_pass_old_snapshots(rel))
		notes = lappend(
			notes, "old_snapshot_threshold may let VACUUM collect those too");
	return notes;
}

TableInfo *
table_info_begin(Relation heap, int64 setting_kb, double scale,
				 const VacuumSettings *autovacuum)
{
	TableInfo *table = palloc0(sizeof(TableInfo));

	report_progress("reading table \"%s\"", RelationGetRelationName(heap));
	table->relid = RelationGetRelid(heap);
	table->is_temp = RelationUsesLocalBuffers(heap);
	inspect_indexes(table, heap, scale, autovacuum);
	table->dead_max_bytes = (size_t) setting_kb * 1024;
	table->dead = ArtTidStoreCreateLocal(table->dead_max_bytes, true);
	return table;
}

/* The same table and indexes, with no pages. */
TableInfo *
table_info_begin_like(const TableInfo *other)
{
	TableInfo *table = palloc(sizeof(TableInfo));

	*table = (TableInfo){
		.relid = other->relid,
		.is_temp = other->is_temp,
		.policy = other->policy,
		.autovacuum = other->autovacuum,
		.autovacuum_policy = other->autovacuum_policy,
		.shared_out_pages = other->shared_out_pages,
		.index_bytes = other->index_bytes,
		.gin_with_pending_list = other->gin_with_pending_list,
		.why_no_autovacuum = other->why_no_autovacuum,
		.notes = list_copy(other->notes),
		.dead = ArtTidStoreCreateLocal(other->dead_max_bytes, true),
		.dead_max_bytes = other->dead_max_bytes,
	};
	return table;
}

/* Two lists of notes as one text, or NULL if there are none. */
char *
join_notes(List *first, List *more)
{
	List *notes = list_concat_copy(first, more);
	StringInfoData text;
	ListCell *cell;

	if (notes == NIL)
		return NULL;
	initStringInfo(&text);
	foreach(cell, notes)
		appendStringInfo(&text, "%s%s", text.len > 0 ? "; " : "",
						 (char *) lfirst(cell));
	return text.data;
}
