/*-------------------------------------------------------------------------
 *
 * toast.c
 *	  The chunks in a TOAST relation that die with the rows of a purge.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/genam.h"
#include "access/heaptoast.h"
#include "access/table.h"
#include "access/toast_internals.h"
#include "storage/bufmgr.h"
#include "utils/fmgroids.h"

#include "advice/purge/state.h"
#include "common/memory.h"

/* The column "chunk_id" comes first in every TOAST relation. */
#define ANUM_CHUNK_ID 1

typedef struct ChunkSearch
{
	Relation toast;
	Oid index;
	size_t room;
	PurgedTable *chunks;
	ArtTidStoreWriter *writer; /* NULL if they are only counted */
	double count;
} ChunkSearch;

/* A value's id is not used again while any chunk has it, so any snapshot will do. */
static void
find_chunks(ChunkSearch *search, Oid value_id)
{
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple chunk;

	ScanKeyInit(&key, ANUM_CHUNK_ID, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(value_id));
	scan = systable_beginscan(search->toast, search->index, true, SnapshotAny,
							  1, &key);
	while (HeapTupleIsValid(chunk = systable_getnext(scan)))
		ArtTidStoreWriteTids(search->writer, &chunk->t_self, 1);
	systable_endscan(scan);
	if (ArtTidStoreMemoryUsage(search->chunks->deleted) > search->room)
		memory_limit_exceeded("the values of delete_where");
}

static void
add_values(TupleTableSlot *row, void *arg)
{
	ChunkSearch *search = arg;

	slot_getallattrs(row);
	for (int i = 0; i < row->tts_nvalid; i++)
	{
		struct varatt_external pointer;
		struct varlena *value;

		if (row->tts_isnull[i] ||
			TupleDescAttr(row->tts_tupleDescriptor, i)->attlen != -1)
			continue;
		value = (struct varlena *) DatumGetPointer(row->tts_values[i]);
		if (!VARATT_IS_EXTERNAL_ONDISK(value))
			continue;
		VARATT_EXTERNAL_GET_POINTER(pointer, value);
		if (search->writer != NULL)
			find_chunks(search, pointer.va_valueid);
		else
			search->count += (VARATT_EXTERNAL_GET_EXTSIZE(pointer) - 1) /
								 TOAST_MAX_CHUNK_SIZE +
							 1;
	}
}

/* The number of a row's chunks gives away the length of its values. */
static bool
may_count_chunks(const PurgedTable *entry, Relation table)
{
	TupleDesc tupdesc = RelationGetDescr(table);

	for (int i = 0; i < tupdesc->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(tupdesc, i);

		if (column->attlen == -1 && !column->attisdropped &&
			!purge_may_read_column(entry, NameStr(column->attname)))
			return false;
	}
	return true;
}

/* The rows are read again, as a child may have columns that the query did not see. */
static void
search_table(Purge *purge, const PurgedTable *entry, Relation table,
			 Relation toast)
{
	ChunkSearch search = {
		.toast = toast,
		.index = toast_get_valid_index(RelationGetRelid(toast), AccessShareLock),
		.room = memory_limit_remaining(),
		.chunks = purge_enter_table(purge, RelationGetRelid(toast)),
	};

	search.chunks->named = entry->named;
	if (entry->sampled_from == 0 &&
		RelationGetNumberOfBlocks(toast) <= purge->sample_pages)
	{
		search.chunks->deleted = ArtTidStoreCreateLocal(WRITER_BYTES, true);
		search.writer =
			ArtTidStoreBeginWrite(search.chunks->deleted, WRITER_BYTES);
	}
	purge_visit_rows(table, entry->deleted, add_values, &search);
	if (search.writer != NULL)
		ArtTidStoreEndWrite(search.writer);
	search.chunks->unplaced = search.count;
	if (entry->sampled_from > 0)
		search.chunks->unplaced *=
			(double) entry->sampled_from / entry->sampled_pages;
}

const char *
purge_add_chunks(Purge *purge, Relation table)
{
	const PurgedTable untouched = {RelationGetRelid(table), purge->root};
	const PurgedTable *entry = purge_find_table(purge, RelationGetRelid(table));
	const char *why_not = NULL;
	Relation toast;

	Assert(OidIsValid(table->rd_rel->reltoastrelid));
	if (entry == NULL)
		entry = &untouched;
	if (!may_count_chunks(entry, table))
		return "its table has columns that you may not read";

	toast = table_open(table->rd_rel->reltoastrelid, AccessShareLock);
	if (RelationGetNumberOfBlocks(toast) > 0 && entry->deleted != NULL)
	{
		if (purge->sample_pages == 0)
			why_not =
				"with sample_pages 0, the values of the purged rows are unknown";
		else if (entry->sampled_from > 0 &&
				 ArtTidStoreNumTids(entry->deleted) == 0)
			why_not = "no row in the sample of its table matches delete_where";
		else
			search_table(purge, entry, table, toast);
	}
	table_close(toast, AccessShareLock);
	return why_not;
}
