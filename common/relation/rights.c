/*-------------------------------------------------------------------------
 *
 * rights.c
 *	  What the user may learn of a relation.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/objectaddress.h"
#include "catalog/pg_authid.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

#include "common/relation/catalog.h"
#include "common/relation/rights.h"

bool
rights_check_select(Oid relid, int elevel)
{
	bool missing = false;
	AclResult result;
	const char *name;

	relid = catalog_table_of(relid);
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

bool
rights_may_count_all(void)
{
	return has_privs_of_role(GetUserId(), ROLE_PG_MONITOR);
}

/* Also with row_security off, under which a query would be refused too. */
static bool
row_security_applies(Oid table)
{
	return check_enable_rls(table, InvalidOid, true) == RLS_ENABLED;
}

bool
rights_may_read_whole(Oid relid)
{
	return rights_check_select(relid, SKIP_QUIETLY) &&
		   !row_security_applies(catalog_table_of(relid));
}

void
rights_require_every_row(Oid relid)
{
	Oid table = catalog_table_of(relid);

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
void
rights_require_every_key(Relation index)
{
	Oid table = catalog_table_of(index->rd_index->indrelid);

	if (row_security_applies(table))
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("permission denied for index %s",
				   RelationGetRelationName(index)),
			errdetail(
				"It holds keys of rows that row-level security on table \"%s\" may hide from you.",
				get_rel_name(table)));
}
