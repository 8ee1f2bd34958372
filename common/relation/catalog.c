/*-------------------------------------------------------------------------
 *
 * catalog.c
 *	  What the catalogs say of a relation, with no lock and no right.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/reloptions.h"
#include "access/table.h"
#include "catalog/dependency.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_inherits.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "common/relation/catalog.h"

const char *
describe_relkind(char relkind)
{
	switch (relkind)
	{
		case RELKIND_RELATION:
			return "a table";
		case RELKIND_INDEX:
			return "an index";
		case RELKIND_SEQUENCE:
			return "a sequence";
		case RELKIND_TOASTVALUE:
			return "a TOAST table";
		case RELKIND_VIEW:
			return "a view";
		case RELKIND_MATVIEW:
			return "a materialized view";
		case RELKIND_COMPOSITE_TYPE:
			return "a composite type";
		case RELKIND_FOREIGN_TABLE:
			return "a foreign table";
		case RELKIND_PARTITIONED_TABLE:
			return "a partitioned table";
		case RELKIND_PARTITIONED_INDEX:
			return "a partitioned index";
		default:
			return "a relation of unknown kind";
	}
}

bool
relkind_is_heap(char relkind)
{
	return relkind == RELKIND_RELATION || relkind == RELKIND_MATVIEW ||
		   relkind == RELKIND_TOASTVALUE;
}

void
report_missing(Oid relid, int elevel)
{
	ereport(elevel, (errcode(ERRCODE_UNDEFINED_TABLE),
					 errmsg("relation with OID %u does not exist", relid)));
}

void
report_no_heap(const char *name, char relkind, int elevel)
{
	ereport(elevel, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
					 errmsg("\"%s\" is %s, which has no heap", name,
							describe_relkind(relkind)),
					 relkind == RELKIND_PARTITIONED_TABLE ?
						 errhint("Name one of its partitions.") :
						 errhint("Name a table or a materialized view.")));
}

/* The table that a TOAST relation belongs to, or itself for a catalog's. */
static Oid
toast_parent(Oid toastid)
{
	Relation depend = table_open(DependRelationId, AccessShareLock);
	Oid parent = toastid;
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&keys[0], Anum_pg_depend_classid, BTEqualStrategyNumber,
				F_OIDEQ, ObjectIdGetDatum(RelationRelationId));
	ScanKeyInit(&keys[1], Anum_pg_depend_objid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(toastid));
	scan = systable_beginscan(depend, DependDependerIndexId, true, NULL,
							  lengthof(keys), keys);
	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Form_pg_depend form = (Form_pg_depend) GETSTRUCT(tuple);

		if (form->refclassid == RelationRelationId &&
			form->deptype == DEPENDENCY_INTERNAL)
			parent = form->refobjid;
	}
	systable_endscan(scan);
	table_close(depend, AccessShareLock);
	return parent;
}

Oid
catalog_table_of(Oid relid)
{
	return get_rel_relkind(relid) == RELKIND_TOASTVALUE ? toast_parent(relid) :
														  relid;
}

const StdRdOptions *
catalog_heap_options(Oid relid)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	bytea *options = NULL;
	char relkind;
	Datum stored;
	bool isnull;

	if (!HeapTupleIsValid(tuple))
		return NULL;
	relkind = ((Form_pg_class) GETSTRUCT(tuple))->relkind;
	stored = SysCacheGetAttr(RELOID, tuple, Anum_pg_class_reloptions, &isnull);
	if (!isnull && relkind_is_heap(relkind))
		options = heap_reloptions(relkind, stored, false);
	ReleaseSysCache(tuple);
	return (const StdRdOptions *) options;
}

List *
catalog_tables_under(Oid root)
{
	const char *name = get_rel_name(root);
	char relkind = get_rel_relkind(root);

	if (name == NULL || relkind == '\0')
		report_missing(root, ERROR);
	if (relkind != RELKIND_PARTITIONED_TABLE && !relkind_is_heap(relkind))
		report_no_heap(name, relkind, ERROR);
	return find_all_inheritors(root, NoLock, NULL);
}
