/*-------------------------------------------------------------------------
 *
 * rows.c
 *	  The rows that a user's DELETE would remove, found by a SELECT.
 *
 * There is one query, of the table that the user named.  A query of each partition or child
 * would differ in its row type, rights, policies and pruning.
 *
 * The query's locks are gone by the time that its TIDs are used.  The calling statement's
 * snapshot keeps VACUUM from those rows, so only a rewrite of the table can move them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "catalog/pg_am.h"
#include "miscadmin.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "advice/purge/state.h"
#include "common/memory.h"
#include "common/relation/condition.h"
#include "common/relation/rights.h"

#define ROWS_PER_LIMIT_CHECK 256

/* The table must be locked. */
static Oid
filenode_of(Oid relid)
{
	return DatumGetObjectId(
		DirectFunctionCall1(pg_relation_filenode, ObjectIdGetDatum(relid)));
}

static void
require_same_file(const PurgedTable *entry, Relation heap)
{
	if (OidIsValid(entry->filenode) &&
		entry->filenode != filenode_of(entry->relid))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("\"%s\" was rewritten meanwhile",
					   RelationGetRelationName(heap)));
}

PurgedTable *
purge_find_table(const Purge *purge, Oid relid)
{
	return hash_search(purge->tables, &relid, HASH_FIND, NULL);
}

/* The table must be locked. */
PurgedTable *
purge_enter_table(Purge *purge, Oid relid)
{
	bool found;
	PurgedTable *entry = hash_search(purge->tables, &relid, HASH_ENTER, &found);
	Relation table;

	if (!found)
		*entry = (PurgedTable){relid, purge->named};
	table = table_open(relid, NoLock);
	if (!found && table->rd_rel->relam == HEAP_TABLE_AM_OID)
		entry->filenode = filenode_of(relid);
	require_same_file(entry, table);
	table_close(table, NoLock);
	return entry;
}

/* Put a table among those of the running query.  Returns NULL if it is no heap. */
PurgedTable *
purge_meet_table(Purge *purge, Oid relid)
{
	PurgedTable *entry = purge_find_table(purge, relid);

	if (entry == NULL || (OidIsValid(entry->filenode) && entry->found == NULL))
	{
		MemoryContext old_context = MemoryContextSwitchTo(purge->context);

		entry = purge_enter_table(purge, relid);
		if (OidIsValid(entry->filenode))
		{
			purge->met = lappend(purge->met, entry);
			entry->found = ArtTidStoreCreateLocal(WRITER_BYTES, true);
			entry->writer = ArtTidStoreBeginWrite(entry->found, WRITER_BYTES);
		}
		MemoryContextSwitchTo(old_context);
	}
	return OidIsValid(entry->filenode) ? entry : NULL;
}

static bool
is_over_limit(const Purge *purge)
{
	MemoryContext old_context = MemoryContextSwitchTo(purge->context);
	bool is_over = memory_limit_remaining() == 0;

	MemoryContextSwitchTo(old_context);
	return is_over;
}

/* An error here would pass for the condition's, so the limit only ends the query. */
static bool
receive_row(TupleTableSlot *slot, DestReceiver *self)
{
	Purge *purge = (Purge *) self;
	PurgedTable *entry;

	slot_getallattrs(slot);
	entry = purge_meet_table(purge, DatumGetObjectId(slot->tts_values[0]));
	if (entry != NULL)
		ArtTidStoreWriteTids(entry->writer,
							 (ItemPointer) DatumGetPointer(slot->tts_values[1]),
							 1);

	/* A check visits the memory contexts of every table. */
	if (++purge->unchecked_rows >=
		ROWS_PER_LIMIT_CHECK + (uint64) hash_get_num_entries(purge->tables))
	{
		purge->unchecked_rows = 0;
		purge->is_over_limit = is_over_limit(purge);
	}
	return !purge->is_over_limit;
}

void
purge_require_memory(const Purge *purge)
{
	if (!purge->is_over_limit)
		return;
	MemoryContextSwitchTo(purge->context);
	memory_limit_exceeded("the rows of delete_where");
}

static void
end_writing(PurgedTable *entry)
{
	if (entry->writer != NULL)
		ArtTidStoreEndWrite(entry->writer);
	entry->writer = NULL;
}

void
purge_run_query(Purge *purge, Oid named, PlannedStmt *plan, const char *text,
				QueryEnvironment *env)
{
	QueryDesc *desc;
	ListCell *cell;

	Assert(purge->met == NIL);
	purge->named = named;

	/* To an older snapshot, a table that was rewritten while we waited for it is empty. */
	PushActiveSnapshot(GetTransactionSnapshot());
	desc = query_start_in(env, plan, text, &purge->receiver, 0);
	if (purge->is_sampled && plan == purge->plan)
		purge_sample_scans(purge, desc);
	if (purge->sample_pages > 0)
		query_execute(desc);
	query_end(desc);
	PopActiveSnapshot();

	foreach(cell, purge->met)
		end_writing(lfirst(cell));
}

/* Make ready for the next query, also after an error. */
void
purge_forget_found(Purge *purge)
{
	ListCell *cell;

	foreach(cell, purge->met)
	{
		PurgedTable *entry = lfirst(cell);

		end_writing(entry);
		if (entry->found != NULL)
			ArtTidStoreDestroy(entry->found);
		entry->found = NULL;
	}
	list_free(purge->met);
	purge->met = NIL;
}

/* The query's own memory is the subtransaction's, and so not under memory_limit. */
Purge *
purge_plan(Relation root, List *tables, const char *condition,
		   int64 sample_pages)
{
	HASHCTL options = {.keysize = sizeof(Oid),
					   .entrysize = sizeof(PurgedTable),
					   .hcxt = CurrentMemoryContext};
	Purge *purge = palloc(sizeof(Purge));
	Query *query;

	*purge = (Purge){
		.receiver = *None_Receiver,
		.context = CurrentMemoryContext,
		.root = RelationGetRelid(root),
		.condition = condition,
		.sample_pages = sample_pages,

		/* One row can cascade to any number of others, so a sample says little of those. */
		.is_sampled = sample_pages == 0 || (sample_pages <= MaxBlockNumber &&
											!any_delete_cascades(tables)),
		.tables = hash_create("purged tables", 16, &options,
							  HASH_ELEM | HASH_BLOBS | HASH_CONTEXT),
	};
	purge->receiver.receiveSlot = receive_row;

	MemoryContextSwitchTo(CurTransactionContext);
	query = condition_to_query(root, true, list_make2("tableoid", "ctid"),
							   condition);
	if (purge->is_sampled)
		purge_sample_query(query);
	purge->plan = query_plan(query, condition);
	MemoryContextSwitchTo(purge->context);
	return purge;
}

void
purge_run(Purge *purge)
{
	MemoryContextSwitchTo(CurTransactionContext);
	purge_run_query(purge, purge->root, purge->plan, purge->condition, NULL);
	MemoryContextSwitchTo(purge->context);
}

void
purge_visit_rows(Relation table, ArtTidStore *tids, RowCallback callback,
				 void *arg)
{
	TupleTableSlot *row = table_slot_create(table, NULL);
	ArtTidStoreIter *iter = ArtTidStoreBeginIterate(tids);
	ArtTidStoreIterResult *block;

	while ((block = ArtTidStoreIterateNext(iter)) != NULL)
	{
		OffsetNumber offsets[MaxOffsetNumber];
		int count = ArtTidStoreGetBlockOffsets(block, offsets, MaxOffsetNumber);

		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < count; i++)
		{
			ItemPointerData tid;

			ItemPointerSet(&tid, block->blkno, offsets[i]);
			if (table_tuple_fetch_row_version(table, &tid, SnapshotAny, row))
				callback(row, arg);
		}
	}
	ArtTidStoreEndIterate(iter);
	ExecDropSingleTupleTableSlot(row);
}

/* An inheritance child may have columns that the right on its parent does not cover. */
bool
purge_may_read_column(const PurgedTable *entry, const char *column)
{
	return get_attnum(entry->named, column) != InvalidAttrNumber ||
		   rights_may_read_whole(entry->relid);
}

List *
purge_further_tables(const Purge *purge, List *tables)
{
	List *further = NIL;
	HASH_SEQ_STATUS scan;
	PurgedTable *entry;
	ListCell *cell;

	hash_seq_init(&scan, purge->tables);
	while ((entry = hash_seq_search(&scan)) != NULL)
	{
		if (entry->named != purge->root)
			further = lappend_oid(further, entry->relid);
	}
	foreach(cell, purge->unknown)
		further = lappend_oid(further, ((UnknownTable *) lfirst(cell))->relid);
	list_sort(further, list_oid_cmp);
	list_deduplicate_oid(further);
	return list_difference_oid(further, tables);
}

const char *
purge_why_unknown(const Purge *purge, Oid table)
{
	ListCell *cell;

	foreach(cell, purge->unknown)
	{
		const UnknownTable *unknown = lfirst(cell);

		if (unknown->relid == table)
			return unknown->reason;
	}
	return NULL;
}

Oid
purge_named_table(const Purge *purge, Oid table)
{
	const PurgedTable *entry = purge_find_table(purge, table);

	return entry != NULL ? entry->named : purge->root;
}

static List *
write_notes(const Purge *purge, const PurgedTable *entry)
{
	List *notes = NIL;
	ListCell *cell;

	if (entry->named != purge->root)
		notes = lappend(notes, "the purge reaches it through a foreign key");
	if (entry->has_updates)
		notes = lappend(
			notes,
			"ON DELETE SET NULL or SET DEFAULT updates some rows, which leaves items unless it is a HOT update");
	if (purge->sample_pages == 0)
		notes = lappend(
			notes,
			"the number of rows that match delete_where is the planner's estimate");
	else if (!purge->is_sampled && purge->sample_pages <= MaxBlockNumber)
		notes = lappend(
			notes,
			"to follow the foreign keys, the purged rows were found without a sample");
	foreach(cell, purge->not_followed)
		notes =
			lappend(notes, psprintf("not followed: %s", (char *) lfirst(cell)));
	return notes;
}

PurgedRows
purge_rows(const Purge *purge, Relation heap)
{
	const PurgedTable untouched = {.named = purge->root};
	const PurgedTable *entry = purge_find_table(purge, RelationGetRelid(heap));
	PurgedRows rows;

	if (entry == NULL)
		entry = &untouched;
	require_same_file(entry, heap);
	Assert(entry->found == NULL);
	rows = (PurgedRows){
		.tids = entry->deleted,
		.sampled_from = entry->sampled_from,
		.unplaced = entry->unplaced,
		.is_estimate = entry->has_updates || entry->sampled_from > 0 ||
					   purge->not_followed != NIL,
		.notes = write_notes(purge, entry),
	};
	if (entry->updated != NULL)
	{
		rows.tids = ArtTidStoreCreateLocal(WRITER_BYTES, true);
		ArtTidStoreUnion(rows.tids, entry->updated);
		if (entry->deleted != NULL)
			ArtTidStoreUnion(rows.tids, entry->deleted);
		rows.new_versions = ArtTidStoreNumTids(entry->updated);
	}
	return rows;
}
