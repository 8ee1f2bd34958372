/*-------------------------------------------------------------------------
 *
 * catalog.h
 *	  What the catalogs say of a relation, with no lock and no right.
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_CATALOG_H
#define RELATION_CATALOG_H

#include "utils/rel.h"

/* Given as an "elevel", this drops the report, and so the function returns. */
#define SKIP_QUIETLY DEBUG2

extern bool relkind_is_heap(char relkind);
extern const char *describe_relkind(char relkind); /* such as "a view" */
extern void report_missing(Oid relid, int elevel);
extern void report_no_heap(const char *name, char relkind, int elevel);

/* The table that a TOAST relation belongs to.  Any other relation is its own. */
extern Oid catalog_table_of(Oid relid);

/* A heap's storage parameters, or NULL if it has none. */
extern const StdRdOptions *catalog_heap_options(Oid relid);

/* The OIDs of root, its partitions and its inheritance children. */
extern List *catalog_tables_under(Oid root);

#endif /* RELATION_CATALOG_H */
