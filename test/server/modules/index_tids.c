/*-------------------------------------------------------------------------
 *
 * test/server/modules/index_tids.c
 *	  All the TIDs in an index of any type, whether or not their rows exist.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "catalog/index.h"
#include "funcapi.h"
#include "utils/tuplestore.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(index_tids);

static bool
keep_and_return(ItemPointer tid, void *state)
{
	ReturnSetInfo *result = state;
	Datum value = PointerGetDatum(tid);
	bool isnull = false;

	tuplestore_putvalues(result->setResult, result->setDesc, &value, &isnull);
	return false;
}

/* A bulk delete that deletes nothing is the one scan that all types have. */
Datum
index_tids(PG_FUNCTION_ARGS)
{
	Oid relid = PG_GETARG_OID(0);
	IndexVacuumInfo info = {.message_level = DEBUG2, .estimated_count = true};

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	info.heaprel =
		table_open(IndexGetRelation(relid, false), ShareUpdateExclusiveLock);
	info.index = index_open(relid, RowExclusiveLock);
	index_bulk_delete(&info, NULL, keep_and_return, fcinfo->resultinfo);
	index_close(info.index, NoLock);
	table_close(info.heaprel, NoLock);
	return (Datum) 0;
}
