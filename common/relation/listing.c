/*-------------------------------------------------------------------------
 *
 * listing.c
 *	  The heaps that a call on a table, or on the database, visits.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xlog.h"
#include "catalog/namespace.h"
#include "catalog/pg_am.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "common/relation/catalog.h"
#include "common/relation/gate.h"
#include "common/relation/listing.h"
#include "common/relation/rights.h"

static List *
list_database_tables(void)
{
	Relation pg_class = table_open(RelationRelationId, AccessShareLock);
	SysScanDesc scan =
		systable_beginscan(pg_class, ClassOidIndexId, true, NULL, 0, NULL);
	List *tables = NIL;
	HeapTuple tuple;

	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Form_pg_class form = (Form_pg_class) GETSTRUCT(tuple);

		if (form->relkind == RELKIND_RELATION ||
			form->relkind == RELKIND_MATVIEW)
			tables = lappend_oid(tables, form->oid);
	}
	systable_endscan(scan);
	table_close(pg_class, AccessShareLock);
	return tables;
}

List *
listing_of_tables(Oid root, bool for_counts, bool with_children)
{
	List *tables;

	if (!OidIsValid(root))
		return list_database_tables();
	tables = catalog_tables_under(root);
	Assert(linitial_oid(tables) == root);
	if (!for_counts || !rights_may_count_all())
		rights_check_select(root, ERROR);
	if (!with_children && get_rel_relkind(root) != RELKIND_PARTITIONED_TABLE)
		return list_truncate(tables, 1);
	return tables;
}

/*
 * A table that is gone needs no VACUUM, and another session's temporary one is
 * that session's business.  A TOAST relation is counted with its table.
 */
static SkipReason
find_skip_reason(Oid relid, Oid rights_of)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	SkipReason reason = SKIPPED_SILENTLY;
	Form_pg_class form;

	if (!HeapTupleIsValid(tuple))
		return reason;
	form = (Form_pg_class) GETSTRUCT(tuple);
	if (form->relkind != RELKIND_TOASTVALUE &&
		!isOtherTempNamespace(form->relnamespace))
	{
		if (!rights_check_select(rights_of, SKIP_QUIETLY))
			reason = SKIPPED_FOR_RIGHTS;
		else if (form->relam != HEAP_TABLE_AM_OID)
			reason = SKIPPED_NOT_HEAP;
		else if (RecoveryInProgress())
			reason = SKIPPED_UNLOGGED;
	}
	ReleaseSysCache(tuple);
	return reason;
}

Relation
listing_open_heap(Oid root, Oid relid, SkippedTables *skipped)
{
	Relation heap = gate_try_open_heap(root, relid);

	if (heap == NULL)
	{
		SkipReason reason =
			find_skip_reason(relid, OidIsValid(root) ? root : relid);

		/* The newest table is the least likely to be one of the server's own. */
		skipped->count[reason]++;
		skipped->example[reason] = Max(skipped->example[reason], relid);
	}
	return heap;
}

void
listing_warn_of_skipped(const SkippedTables *skipped)
{
	static const char *const reasons[NUM_SKIP_REASONS] = {
		[SKIPPED_FOR_RIGHTS] = "permission denied",
		[SKIPPED_NOT_HEAP] = "the access method is not heap",
		[SKIPPED_UNLOGGED] = "a standby cannot read unlogged tables",
	};

	for (int reason = 0; reason < NUM_SKIP_REASONS; reason++)
	{
		int count = skipped->count[reason];
		char *example;

		if (count == 0 || reason == SKIPPED_SILENTLY)
			continue;
		example = DatumGetCString(DirectFunctionCall1(
			regclassout, ObjectIdGetDatum(skipped->example[reason])));
		ereport(
			WARNING,
			errmsg_plural("skipped %d table: %s", "skipped %d tables: %s",
						  count, count, reasons[reason]),
			errdetail_plural("It is %s.", "One of them is %s.", count, example),
			reason == SKIPPED_FOR_RIGHTS ?
				errhint("A member of pg_read_all_data may read every table.") :
				0);
	}
}
