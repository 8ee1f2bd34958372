/*-------------------------------------------------------------------------
 *
 * purge.c
 *	  The rows that a user's DELETE would remove, found by a SELECT.
 *
 * The query returns each row's TID and its columns that can be toasted.  A scan passes those
 * on as the pointers that they are, so no value is ever fetched.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/genam.h"
#include "access/table.h"
#include "access/toast_internals.h"
#include "executor/executor.h"
#include "tcop/tcopprot.h"
#include "utils/fmgroids.h"
#include "utils/snapmgr.h"

#include "advice/purge.h"
#include "harness/memory.h"
#include "relation/condition.h"
#include "relation/gate.h"

#define WRITER_BYTES (256 * 1024)
#define ROWS_PER_LIMIT_CHECK 4096

/* The column "chunk_id" comes first in every TOAST relation. */
#define ANUM_CHUNK_ID 1

typedef struct Receiver
{
	DestReceiver base;
	ArtTidStoreWriter *rows;
	ArtTidStoreWriter *chunks;
	Relation toast; /* or NULL */
	Oid toast_index;
	uint64 nrows;
} Receiver;

static void
add_chunks(Receiver *receiver, Oid value_id)
{
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple chunk;

	ScanKeyInit(&key, ANUM_CHUNK_ID, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(value_id));
	scan = systable_beginscan(receiver->toast, receiver->toast_index, true,
							  GetActiveSnapshot(), 1, &key);
	while (HeapTupleIsValid(chunk = systable_getnext(scan)))
		ArtTidStoreWriteTids(receiver->chunks, &chunk->t_self, 1);
	systable_endscan(scan);
}

static bool
receive_row(TupleTableSlot *slot, DestReceiver *self)
{
	Receiver *receiver = (Receiver *) self;

	slot_getallattrs(slot);
	ArtTidStoreWriteTids(receiver->rows,
						 (ItemPointer) DatumGetPointer(slot->tts_values[0]), 1);
	for (int i = 1; i < slot->tts_nvalid; i++)
	{
		struct varlena *value =
			(struct varlena *) DatumGetPointer(slot->tts_values[i]);
		struct varatt_external pointer;

		if (slot->tts_isnull[i] || !VARATT_IS_EXTERNAL_ONDISK(value))
			continue;
		VARATT_EXTERNAL_GET_POINTER(pointer, value);
		add_chunks(receiver, pointer.va_valueid);
	}
	if (++receiver->nrows % ROWS_PER_LIMIT_CHECK == 0 &&
		memory_limit_remaining() == 0)
		memory_limit_exceeded("the rows of delete_where");
	return true;
}

static List *
list_columns(Relation table)
{
	TupleDesc tupdesc = RelationGetDescr(table);
	List *names = list_make1("ctid");

	for (int i = 0;
		 OidIsValid(table->rd_rel->reltoastrelid) && i < tupdesc->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(tupdesc, i);

#ifdef ATTRIBUTE_GENERATED_VIRTUAL
		if (column->attgenerated == ATTRIBUTE_GENERATED_VIRTUAL)
			continue;
#endif
		if (column->attlen == -1 && !column->attisdropped)
			names = lappend(names, pstrdup(NameStr(column->attname)));
	}
	return names;
}

static void
run_query(Query *query, const char *condition, DestReceiver *receiver)
{
	bool was_read_only = read_only_begin();

	/* With no cursor option the plan is not parallel, so no worker has to copy a value. */
	QueryDesc *desc = CreateQueryDesc(pg_plan_query(query, condition, 0, NULL),
									  condition, GetActiveSnapshot(),
									  InvalidSnapshot, receiver, NULL, NULL, 0);

	ExecutorStart(desc, 0);
#if PG_VERSION_NUM >= 180000
	ExecutorRun(desc, ForwardScanDirection, 0);
#else
	ExecutorRun(desc, ForwardScanDirection, 0, true);
#endif
	ExecutorFinish(desc);
	ExecutorEnd(desc);
	FreeQueryDesc(desc);
	read_only_end(was_read_only);
}

void
purge_check(Oid root, const char *condition)
{
	gate_require_every_row(root);
	condition_to_query_under(root, root, NIL, condition);
}

Purge
purge_find(Oid root, Relation table, const char *condition)
{
	Oid relid = RelationGetRelid(table);
	Oid toastid = table->rd_rel->reltoastrelid;
	Purge purge = {ArtTidStoreCreateLocal(WRITER_BYTES, true),
				   ArtTidStoreCreateLocal(WRITER_BYTES, true)};
	Receiver receiver = {*None_Receiver,
						 ArtTidStoreBeginWrite(purge.rows, WRITER_BYTES),
						 ArtTidStoreBeginWrite(purge.chunks, WRITER_BYTES)};

	/* A query of root would not heed the table's own policies, but ours would. */
	gate_require_every_row(root);
	gate_require_every_row(relid);

	receiver.base.receiveSlot = receive_row;
	if (OidIsValid(toastid))
	{
		receiver.toast = table_open(toastid, AccessShareLock);
		receiver.toast_index = toast_get_valid_index(toastid, AccessShareLock);
	}
	run_query(
		condition_to_query_under(root, relid, list_columns(table), condition),
		condition, &receiver.base);
	if (receiver.toast != NULL)
		table_close(receiver.toast, AccessShareLock);

	ArtTidStoreEndWrite(receiver.rows);
	ArtTidStoreEndWrite(receiver.chunks);
	return purge;
}
