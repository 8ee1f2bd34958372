/*-------------------------------------------------------------------------
 *
 * purge.c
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

#include "access/detoast.h"
#include "access/genam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/toast_internals.h"
#include "catalog/pg_am.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/hsearch.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "advice/purge.h"
#include "common/memory.h"
#include "common/relation/condition.h"
#include "common/relation/rights.h"

#define WRITER_BYTES (256 * 1024)
#define ROWS_PER_LIMIT_CHECK 256

/* The column "chunk_id" comes first in every TOAST relation. */
#define ANUM_CHUNK_ID 1

/* A table in which some row matched, or a TOAST relation. */
typedef struct PurgedTable
{
	Oid relid;
	Oid filenode;
	ArtTidStore *rows; /* NULL if it is no heap, whose TIDs may be anything */
	ArtTidStoreWriter *writer; /* until they are all there */
} PurgedTable;

struct Purge
{
	DestReceiver receiver;
	MemoryContext context;
	HTAB *tables; /* of PurgedTable */
	uint64 unchecked_rows;
	bool is_over_limit;
};

/* The table must be locked. */
static Oid
filenode_of(Oid relid)
{
	return DatumGetObjectId(
		DirectFunctionCall1(pg_relation_filenode, ObjectIdGetDatum(relid)));
}

static PurgedTable *
enter_table(Purge *purge, Oid relid)
{
	bool found;
	PurgedTable *entry = hash_search(purge->tables, &relid, HASH_ENTER, &found);
	Relation table;

	if (found)
		return entry;
	*entry = (PurgedTable){relid};
	table = table_open(relid, NoLock);
	if (table->rd_rel->relam == HEAP_TABLE_AM_OID)
	{
		entry->filenode = filenode_of(relid);
		entry->rows = ArtTidStoreCreateLocal(WRITER_BYTES, true);
		entry->writer = ArtTidStoreBeginWrite(entry->rows, WRITER_BYTES);
	}
	table_close(table, NoLock);
	return entry;
}

/* An error here would pass for the condition's, so the limit only ends the query. */
static bool
receive_row(TupleTableSlot *slot, DestReceiver *self)
{
	Purge *purge = (Purge *) self;
	MemoryContext old_context = MemoryContextSwitchTo(purge->context);
	PurgedTable *entry;

	slot_getallattrs(slot);
	entry = enter_table(purge, DatumGetObjectId(slot->tts_values[0]));
	if (entry->writer != NULL)
		ArtTidStoreWriteTids(entry->writer,
							 (ItemPointer) DatumGetPointer(slot->tts_values[1]),
							 1);

	/* A check visits the memory contexts of every table. */
	if (++purge->unchecked_rows >=
		ROWS_PER_LIMIT_CHECK + (uint64) hash_get_num_entries(purge->tables))
	{
		purge->unchecked_rows = 0;
		purge->is_over_limit = memory_limit_remaining() == 0;
	}
	MemoryContextSwitchTo(old_context);
	return !purge->is_over_limit;
}

/* The query's own memory is the subtransaction's, and so not under memory_limit. */
PlannedStmt *
purge_plan(Relation root, const char *condition)
{
	MemoryContext old_context = MemoryContextSwitchTo(CurTransactionContext);
	Query *query = condition_to_query(
		root, true, list_make2("tableoid", "ctid"), condition);
	PlannedStmt *plan = query_plan(query, condition);

	MemoryContextSwitchTo(old_context);
	return plan;
}

Purge *
purge_find(PlannedStmt *plan, const char *condition)
{
	HASHCTL options = {.keysize = sizeof(Oid),
					   .entrysize = sizeof(PurgedTable),
					   .hcxt = CurrentMemoryContext};
	Purge *purge = palloc(sizeof(Purge));
	HASH_SEQ_STATUS scan;
	PurgedTable *entry;

	*purge = (Purge){*None_Receiver, CurrentMemoryContext,
					 hash_create("purged tables", 16, &options,
								 HASH_ELEM | HASH_BLOBS | HASH_CONTEXT)};
	purge->receiver.receiveSlot = receive_row;
	MemoryContextSwitchTo(CurTransactionContext);
	query_run(plan, condition, &purge->receiver);
	MemoryContextSwitchTo(purge->context);
	if (purge->is_over_limit)
		return NULL;

	hash_seq_init(&scan, purge->tables);
	while ((entry = hash_seq_search(&scan)) != NULL)
	{
		if (entry->writer != NULL)
			ArtTidStoreEndWrite(entry->writer);
	}
	return purge;
}

ArtTidStore *
purge_rows(const Purge *purge, Relation heap)
{
	Oid relid = RelationGetRelid(heap);
	PurgedTable *entry = hash_search(purge->tables, &relid, HASH_FIND, NULL);

	if (entry == NULL)
		return ArtTidStoreCreateLocal(WRITER_BYTES, true);
	if (entry->filenode != filenode_of(relid))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("\"%s\" was rewritten meanwhile",
					   RelationGetRelationName(heap)));
	return entry->rows;
}

/* A value's id is not used again while any chunk has it, so any snapshot will do. */
static void
add_chunks(ArtTidStoreWriter *writer, TupleTableSlot *row, Relation toast,
		   Oid toast_index)
{
	slot_getallattrs(row);
	for (int i = 0; i < row->tts_nvalid; i++)
	{
		struct varatt_external pointer;
		struct varlena *value;
		ScanKeyData key;
		SysScanDesc scan;
		HeapTuple chunk;

		if (row->tts_isnull[i] ||
			TupleDescAttr(row->tts_tupleDescriptor, i)->attlen != -1)
			continue;
		value = (struct varlena *) DatumGetPointer(row->tts_values[i]);
		if (!VARATT_IS_EXTERNAL_ONDISK(value))
			continue;
		VARATT_EXTERNAL_GET_POINTER(pointer, value);
		ScanKeyInit(&key, ANUM_CHUNK_ID, BTEqualStrategyNumber, F_OIDEQ,
					ObjectIdGetDatum(pointer.va_valueid));
		scan =
			systable_beginscan(toast, toast_index, true, SnapshotAny, 1, &key);
		while (HeapTupleIsValid(chunk = systable_getnext(scan)))
			ArtTidStoreWriteTids(writer, &chunk->t_self, 1);
		systable_endscan(scan);
	}
}

/* The rows are read again, as a child may have columns that the query did not see. */
void
purge_add_chunks(Purge *purge, Relation table)
{
	Relation toast = table_open(table->rd_rel->reltoastrelid, AccessShareLock);
	Oid toast_index =
		toast_get_valid_index(RelationGetRelid(toast), AccessShareLock);
	bool has_chunks = RelationGetNumberOfBlocks(toast) > 0;
	size_t room = memory_limit_remaining();
	PurgedTable *chunks = enter_table(purge, RelationGetRelid(toast));
	TupleTableSlot *row = table_slot_create(table, NULL);
	ArtTidStoreIter *iter = ArtTidStoreBeginIterate(purge_rows(purge, table));
	ArtTidStoreIterResult *block;

	while (has_chunks && (block = ArtTidStoreIterateNext(iter)) != NULL)
	{
		OffsetNumber offsets[MaxOffsetNumber];
		int count = ArtTidStoreGetBlockOffsets(block, offsets, MaxOffsetNumber);

		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < count; i++)
		{
			ItemPointerData tid;

			ItemPointerSet(&tid, block->blkno, offsets[i]);
			if (table_tuple_fetch_row_version(table, &tid, SnapshotAny, row))
				add_chunks(chunks->writer, row, toast, toast_index);
		}
		if (ArtTidStoreMemoryUsage(chunks->rows) > room)
			memory_limit_exceeded("the values of delete_where");
	}
	ArtTidStoreEndIterate(iter);
	ArtTidStoreEndWrite(chunks->writer);
	ExecDropSingleTupleTableSlot(row);
	table_close(toast, AccessShareLock);
}

/* The number of a row's chunks gives away the length of its values. */
bool
purge_may_count_chunks(Oid root, Relation table)
{
	TupleDesc tupdesc = RelationGetDescr(table);

	if (rights_may_read_whole(RelationGetRelid(table)))
		return true;
	for (int i = 0; i < tupdesc->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(tupdesc, i);

		if (column->attlen == -1 && !column->attisdropped &&
			get_attnum(root, NameStr(column->attname)) == InvalidAttrNumber)
			return false;
	}
	return true;
}
