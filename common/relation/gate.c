/*-------------------------------------------------------------------------
 *
 * gate.c
 *	  The one place where a user's relation is locked, checked and opened.
 *
 * Rights are checked before the lock is requested, so that nobody waits for
 * a relation that they may not read, and again once it is held.  Locks go
 * when the relation is closed: we only read, and one call may visit more
 * relations than the lock table has room for.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/reloptions.h"
#include "access/table.h"
#include "access/xlog.h"
#include "catalog/dependency.h"
#include "catalog/index.h"
#include "catalog/namespace.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_am.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_class.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_inherits.h"
#include "commands/defrem.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "utils/acl.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/rls.h"
#include "utils/syscache.h"

#include "common/relation/gate.h"

/* A refusal reported at this level is dropped, and ereport() returns. */
#define SKIP_QUIETLY DEBUG2

static const char *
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

static bool
relkind_is_heap(char relkind)
{
	return relkind == RELKIND_RELATION || relkind == RELKIND_MATVIEW ||
		   relkind == RELKIND_TOASTVALUE;
}

static void
report_missing(Oid relid, int elevel)
{
	ereport(elevel, (errcode(ERRCODE_UNDEFINED_TABLE),
					 errmsg("relation with OID %u does not exist", relid)));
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
gate_table_of(Oid relid)
{
	return get_rel_relkind(relid) == RELKIND_TOASTVALUE ? toast_parent(relid) :
														  relid;
}

/* A TOAST relation is as readable as its table.  Needs no lock. */
static bool
check_may_read(Oid relid, int elevel)
{
	bool missing = false;
	AclResult result;
	const char *name;

	relid = gate_table_of(relid);
	result = pg_class_aclcheck_ext(relid, GetUserId(), ACL_SELECT, &missing);
	name = get_rel_name(relid);
	if (missing || name == NULL)
	{
		report_missing(relid, elevel);
		return false;
	}
	if (result != ACLCHECK_OK && elevel >= ERROR)
		aclcheck_error(result, get_relkind_objtype(get_rel_relkind(relid)),
					   name);
	return result == ACLCHECK_OK;
}

/* Also with row_security off, under which a query would be refused too. */
static bool
row_security_applies(Oid table)
{
	return check_enable_rls(table, InvalidOid, true) == RLS_ENABLED;
}

void
gate_require_every_row(Oid relid)
{
	Oid table = gate_table_of(relid);

	if (row_security_applies(table))
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("permission denied for the TIDs of table %s",
				   get_rel_name(relid)),
			errdetail(
				"They may be those of rows that row-level security on table \"%s\" hides from you.",
				get_rel_name(table)));
}

/* Row security can hide rows, but the index has the keys of them all. */
static void
require_every_key(Relation index)
{
	Oid table = gate_table_of(index->rd_index->indrelid);

	if (row_security_applies(table))
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("permission denied for index %s",
				   RelationGetRelationName(index)),
			errdetail(
				"It holds keys of rows that row-level security on table \"%s\" may hide from you.",
				get_rel_name(table)));
}

/* Are the relation's pages within this backend's reach? */
static bool
check_storage(Relation rel, int elevel)
{
	if (RELATION_IS_OTHER_TEMP(rel))
	{
		ereport(
			elevel,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg("cannot read temporary relation \"%s\" of another session",
					RelationGetRelationName(rel))));
		return false;
	}
	if (!RelationIsPermanent(rel) && RecoveryInProgress())
	{
		ereport(elevel,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("cannot read unlogged relation \"%s\" during recovery",
						RelationGetRelationName(rel))));
		return false;
	}
	return true;
}

static void
report_no_heap(const char *name, char relkind, int elevel)
{
	ereport(elevel, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
					 errmsg("\"%s\" is %s, which has no heap", name,
							describe_relkind(relkind)),
					 relkind == RELKIND_PARTITIONED_TABLE ?
						 errhint("Name one of its partitions.") :
						 errhint("Name a table or a materialized view.")));
}

static bool
check_is_heap(Relation rel, int elevel)
{
	char relkind = rel->rd_rel->relkind;

	if (!relkind_is_heap(relkind))
	{
		report_no_heap(RelationGetRelationName(rel), relkind, elevel);
		return false;
	}
	if (rel->rd_rel->relam != HEAP_TABLE_AM_OID)
	{
		ereport(elevel,
				(errcode(ERRCODE_WRONG_OBJECT_TYPE),
				 errmsg("\"%s\" uses table access method \"%s\", not heap",
						RelationGetRelationName(rel),
						get_am_name(rel->rd_rel->relam))));
		return false;
	}
	return true;
}

/* With an invalid rights_of, no right is needed. */
static Relation
open_heap(Oid relid, Oid rights_of, int elevel)
{
	bool needs_right = OidIsValid(rights_of);
	Relation rel;

	/* Nobody is granted rights on an index: complain of its kind instead. */
	if (needs_right && relkind_is_heap(get_rel_relkind(relid)) &&
		!check_may_read(rights_of, elevel))
		return NULL;

	rel = try_relation_open(relid, AccessShareLock);
	if (rel == NULL)
	{
		report_missing(relid, elevel);
		return NULL;
	}
	if (check_is_heap(rel, elevel) &&
		(!needs_right || check_may_read(rights_of, elevel)) &&
		check_storage(rel, elevel))
		return rel;

	gate_close_heap(rel);
	return NULL;
}

Relation
gate_open_heap(Oid relid)
{
	return open_heap(relid, relid, ERROR);
}

Relation
gate_open_root(Oid root)
{
	Relation rel;

	if (get_rel_relkind(root) != RELKIND_PARTITIONED_TABLE)
		return gate_open_heap(root);
	rel = try_relation_open(root, AccessShareLock);
	if (rel == NULL)
		report_missing(root, ERROR);
	check_storage(rel, ERROR);
	return rel;
}

/*
 * A table that is gone needs no VACUUM, and another session's temporary one is
 * that session's business.  A TOAST relation is counted with its table.
 */
static void
count_skipped(Oid relid, Oid rights_of, SkippedTables *skipped)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	Form_pg_class form;

	if (!HeapTupleIsValid(tuple))
		return;
	form = (Form_pg_class) GETSTRUCT(tuple);
	if (form->relkind != RELKIND_TOASTVALUE &&
		!isOtherTempNamespace(form->relnamespace))
	{
		if (!check_may_read(rights_of, SKIP_QUIETLY))
			skipped_tables_add(skipped, SKIPPED_FOR_RIGHTS, relid);
		else if (form->relam != HEAP_TABLE_AM_OID)
			skipped_tables_add(skipped, SKIPPED_NOT_HEAP, relid);
		else if (RecoveryInProgress())
			skipped_tables_add(skipped, SKIPPED_UNLOGGED, relid);
	}
	ReleaseSysCache(tuple);
}

Relation
gate_open_listed_heap(Oid root, Oid relid, SkippedTables *skipped)
{
	Oid rights_of = OidIsValid(root) ? root : relid;
	Relation heap =
		open_heap(relid, rights_of, relid == root ? ERROR : SKIP_QUIETLY);

	if (heap == NULL)
		count_skipped(relid, rights_of, skipped);
	return heap;
}

/* Add relid, if it is a heap, and its TOAST relation.  Needs no lock. */
static List *
append_with_toast(List *heaps, Oid relid)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	Form_pg_class form;

	if (!HeapTupleIsValid(tuple))
		return heaps;
	form = (Form_pg_class) GETSTRUCT(tuple);
	if (relkind_is_heap(form->relkind))
	{
		heaps = lappend_oid(heaps, relid);
		if (OidIsValid(form->reltoastrelid))
			heaps = lappend_oid(heaps, form->reltoastrelid);
	}
	ReleaseSysCache(tuple);
	return heaps;
}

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
gate_list_heaps(Oid root)
{
	List *tables;
	List *heaps = NIL;
	ListCell *cell;

	if (!OidIsValid(root))
		tables = list_database_tables();
	else if (get_rel_relkind(root) == RELKIND_PARTITIONED_TABLE)
	{
		check_may_read(root, ERROR);
		tables = find_all_inheritors(root, NoLock, NULL);
	}
	else
	{
		gate_close_heap(gate_open_heap(root));
		tables = list_make1_oid(root);
	}

	foreach(cell, tables)
		heaps = append_with_toast(heaps, lfirst_oid(cell));
	list_free(tables);
	return heaps;
}

List *
gate_peek_tables(Oid root)
{
	const char *name = get_rel_name(root);
	char relkind = get_rel_relkind(root);

	if (name == NULL || relkind == '\0')
		report_missing(root, ERROR);
	if (relkind != RELKIND_PARTITIONED_TABLE && !relkind_is_heap(relkind))
		report_no_heap(name, relkind, ERROR);
	return find_all_inheritors(root, NoLock, NULL);
}

const StdRdOptions *
gate_peek_options(Oid relid)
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

static bool
is_exempt(bool for_counts)
{
	return for_counts && has_privs_of_role(GetUserId(), ROLE_PG_MONITOR);
}

List *
gate_list_tables(Oid root, bool for_counts)
{
	List *tables;

	if (!OidIsValid(root))
		return list_database_tables();
	tables = gate_peek_tables(root);
	if (!is_exempt(for_counts))
		check_may_read(root, ERROR);
	return tables;
}

Relation
gate_open_heap_under(Oid root, Oid relid, bool for_counts)
{
	Oid rights_of = OidIsValid(root) ? root : relid;

	return open_heap(relid, is_exempt(for_counts) ? InvalidOid : rights_of,
					 ERROR);
}

/*
 * LockHasWaiters() cannot be asked about a lock that was taken by the fast path, as ours
 * is.  We read without the lock manager's locks: its entries are never unmapped, and a
 * stale answer only makes us give way once too often, or one check later.
 */
void
gate_give_way(Relation heap)
{
	LOCKTAG ours;

	SET_LOCKTAG_RELATION(ours, heap->rd_lockInfo.lockRelId.dbId,
						 heap->rd_lockInfo.lockRelId.relId);
	for (uint32 i = 0; i < ProcGlobal->allProcCount; i++)
	{
		const volatile PGPROC *proc = &ProcGlobal->allProcs[i];
		const LOCK *awaited = proc->waitLock;

		if (awaited != NULL && proc->waitLockMode == AccessExclusiveLock &&
			memcmp(&awaited->tag, &ours, sizeof(LOCKTAG)) == 0)
			ereport(ERROR, errcode(ERRCODE_OBJECT_IN_USE),
					errmsg("gave way to a process that waits to lock \"%s\"",
						   RelationGetRelationName(heap)));
	}
}

List *
gate_open_indexes(Relation heap)
{
	List *oids = RelationGetIndexList(heap);
	List *indexes = NIL;
	ListCell *cell;

	foreach(cell, oids)
	{
		/* Our lock on the heap does not stop DROP INDEX CONCURRENTLY. */
		Relation index = try_relation_open(lfirst_oid(cell), AccessShareLock);

		if (index == NULL)
			continue;
		if (index->rd_index->indisready)
			indexes = lappend(indexes, index);
		else
			relation_close(index, AccessShareLock);
	}
	list_free(oids);
	return indexes;
}

static void
check_is_btree(Relation rel)
{
	const char *name = RelationGetRelationName(rel);

	if (rel->rd_rel->relkind != RELKIND_INDEX)
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("\"%s\" is %s, not a B-tree index", name,
							   describe_relkind(rel->rd_rel->relkind)),
						rel->rd_rel->relkind == RELKIND_PARTITIONED_INDEX ?
							errhint("Name the index of one partition.") :
							0));
	if (rel->rd_rel->relam != BTREE_AM_OID)
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("\"%s\" is a %s index, not a B-tree index", name,
							   get_am_name(rel->rd_rel->relam))));
	if (!rel->rd_index->indisvalid)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("index \"%s\" is not valid", name),
						errhint("Let its build finish, or REINDEX it.")));
}

Relation
gate_open_btree(Oid indexid)
{
	Oid tableid = IndexGetRelation(indexid, true);
	Relation index;

	/* The table comes first, as everywhere else, or we could deadlock. */
	if (OidIsValid(tableid))
	{
		check_may_read(tableid, ERROR);
		LockRelationOid(tableid, AccessShareLock);
	}

	index = try_relation_open(indexid, AccessShareLock);
	if (index == NULL)
		report_missing(indexid, ERROR);
	check_is_btree(index);

	/* While we waited, the OID may have passed to another table's index. */
	if (index->rd_index->indrelid != tableid)
		report_missing(indexid, ERROR);
	check_may_read(tableid, ERROR);
	require_every_key(index);
	check_storage(index, ERROR);
	return index;
}

void
gate_close_heap(Relation heap)
{
	relation_close(heap, AccessShareLock);
}

void
gate_close_indexes(List *indexes)
{
	ListCell *cell;

	foreach(cell, indexes)
		relation_close(lfirst(cell), AccessShareLock);
	list_free(indexes);
}

void
gate_close_btree(Relation index)
{
	Oid tableid = index->rd_index->indrelid;

	relation_close(index, AccessShareLock);
	UnlockRelationOid(tableid, AccessShareLock);
}
