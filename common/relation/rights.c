/*-------------------------------------------------------------------------
 *
 * rights.c
 *	  What the user may learn of a relation.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_namespace.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

#include "common/relation/catalog.h"
#include "common/relation/rights.h"

#if PG_VERSION_NUM < 160000
#define object_aclcheck(class, schema, role, mode) \
	pg_namespace_aclcheck(schema, role, mode)
#endif

/*
 * A query needs the right to use the table's schema when it looks the name up, but we can be
 * given an OID.  Another session's temporary table is refused later, for a plainer reason.
 */
static bool
check_schema(Oid schema, const char *name, int elevel)
{
	AclResult result;

	if (isOtherTempNamespace(schema))
		return true;
	result =
		object_aclcheck(NamespaceRelationId, schema, GetUserId(), ACL_USAGE);
	if (result != ACLCHECK_OK && elevel >= ERROR)
		aclcheck_error(result, OBJECT_SCHEMA, name);
	return result == ACLCHECK_OK;
}

bool
rights_check_select(Oid relid, int elevel)
{
	bool missing = false;
	AclResult result;
	const char *name;
	const char *schema_name;
	Oid schema;

	relid = catalog_table_of(relid);
	result = pg_class_aclcheck_ext(relid, GetUserId(), ACL_SELECT, &missing);
	name = get_rel_name(relid);
	schema = get_rel_namespace(relid);
	schema_name = get_namespace_name(schema);
	if (missing || name == NULL || schema_name == NULL)
	{
		report_missing(relid, elevel);
		return false;
	}
	if (result != ACLCHECK_OK && elevel >= ERROR)
		aclcheck_error(result, get_relkind_objtype(get_rel_relkind(relid)),
					   name);
	return result == ACLCHECK_OK && check_schema(schema, schema_name, elevel);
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
