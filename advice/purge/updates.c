/*-------------------------------------------------------------------------
 *
 * updates.c
 *	  The dead items that ON DELETE SET NULL and SET DEFAULT leave.
 *
 * An update leaves an item as a delete does, unless it is HOT: no indexed column changes, and
 * the new version fits in the same page.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "catalog/partition.h"
#include "storage/bufmgr.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "advice/purge/state.h"

#if PG_VERSION_NUM < 160000
#define INDEX_ATTR_BITMAP_HOT_BLOCKING INDEX_ATTR_BITMAP_ALL
#endif

typedef struct Updates
{
	PurgedTable *entry;
	bool may_be_hot;
	BlockNumber block;
	Size room; /* that is left in that block */
} Updates;

static Bitmapset *
find_columns(Oid relid, List *columns)
{
	Bitmapset *set = NULL;
	ListCell *cell;

	foreach(cell, columns)
		set = bms_add_member(set, get_attnum(relid, lfirst(cell)) -
									  FirstLowInvalidHeapAttributeNumber);
	return set;
}

/* A new partition key is likely to move the row. */
static bool
may_be_hot(Relation table, Oid named, List *columns)
{
	Relation parent = table_open(named, NoLock);
	bool moves = has_partition_attrs(parent, find_columns(named, columns), NULL);

	table_close(parent, NoLock);
	return !moves && !bms_overlap(find_columns(RelationGetRelid(table), columns),
								  RelationGetIndexAttrBitmap(
									  table, INDEX_ATTR_BITMAP_HOT_BLOCKING));
}

/* Takes room for a new version in the row's page, if there is enough. */
static bool
take_room(Updates *updates, TupleTableSlot *row)
{
	const BufferHeapTupleTableSlot *slot = (BufferHeapTupleTableSlot *) row;
	Size needed = MAXALIGN(slot->base.tuple->t_len) + sizeof(ItemIdData);

	Assert(TTS_IS_BUFFERTUPLE(row));
	if (updates->block != ItemPointerGetBlockNumber(&row->tts_tid))
	{
		updates->block = ItemPointerGetBlockNumber(&row->tts_tid);
		LockBuffer(slot->buffer, BUFFER_LOCK_SHARE);
		updates->room = PageGetExactFreeSpace(BufferGetPage(slot->buffer));
		LockBuffer(slot->buffer, BUFFER_LOCK_UNLOCK);
	}
	if (updates->room < needed)
		return false;
	updates->room -= needed;
	return true;
}

static void
update_row(TupleTableSlot *row, void *arg)
{
	Updates *updates = arg;

	if (updates->may_be_hot && take_room(updates, row))
		return;

	/* A second foreign key updates the version that the first one made. */
	if (!ArtTidStoreAdd(updates->entry->updated, &row->tts_tid))
		updates->entry->unplaced++;
}

/* The rows that the latest query found get new values in the columns with those names. */
void
purge_add_updates(Purge *purge, PurgedTable *entry, Relation table,
				  List *columns)
{
	Updates updates = {entry, may_be_hot(table, purge->named, columns),
					   InvalidBlockNumber};

	entry->has_updates = true;
	if (entry->updated == NULL)
	{
		MemoryContext old_context = MemoryContextSwitchTo(purge->context);

		entry->updated = ArtTidStoreCreateLocal(WRITER_BYTES, true);
		MemoryContextSwitchTo(old_context);
	}
	purge_visit_rows(table, entry->found, update_row, &updates);
}
