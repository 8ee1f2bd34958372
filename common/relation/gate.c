/*-------------------------------------------------------------------------
 *
 * gate.c
 *	  The one place where a user's relation is locked and opened.
 *
 * Rights are checked before the lock is requested, so that nobody waits for
 * a relation that they may not read, and again once it is held.  Locks go
 * when the relation is closed: we only read, and one call may visit more
 * relations than the lock table has room for.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/xlog.h"
#include "catalog/index.h"
#include "catalog/pg_am.h"
#include "commands/defrem.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"

#include "common/relation/catalog.h"
#include "common/relation/gate.h"
#include "common/relation/rights.h"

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
		!rights_check_select(rights_of, elevel))
		return NULL;

	rel = try_relation_open(relid, AccessShareLock);
	if (rel == NULL)
	{
		report_missing(relid, elevel);
		return NULL;
	}
	if (check_is_heap(rel, elevel) &&
		(!needs_right || rights_check_select(rights_of, elevel)) &&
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

Relation
gate_open_heap_under(Oid root, Oid relid, bool for_counts)
{
	Oid rights_of = OidIsValid(root) ? root : relid;

	return open_heap(
		relid, for_counts && rights_may_count_all() ? InvalidOid : rights_of,
		ERROR);
}

Relation
gate_try_open_heap(Oid root, Oid relid)
{
	return open_heap(relid, OidIsValid(root) ? root : relid,
					 relid == root ? ERROR : SKIP_QUIETLY);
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
		rights_check_select(tableid, ERROR);
		LockRelationOid(tableid, AccessShareLock);
	}

	index = try_relation_open(indexid, AccessShareLock);
	if (index == NULL)
		report_missing(indexid, ERROR);
	check_is_btree(index);

	/* While we waited, the OID may have passed to another table's index. */
	if (index->rd_index->indrelid != tableid)
		report_missing(indexid, ERROR);
	rights_check_select(tableid, ERROR);
	rights_require_every_key(index);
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
