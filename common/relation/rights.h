/*-------------------------------------------------------------------------
 *
 * rights.h
 *	  What the user may learn of a relation.
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_RIGHTS_H
#define RELATION_RIGHTS_H

#include "utils/relcache.h"

/* That includes USAGE on its schema.  A TOAST relation goes by its table.  Needs no lock. */
extern bool rights_check_select(Oid relid, int elevel);

/* That right, and no row security that applies to the user. */
extern bool rights_may_read_whole(Oid relid);

/* A member of pg_monitor may have the counts of a table without that right. */
extern bool rights_may_count_all(void);

/*
 * Raise an error if row security applies to the user.  Whatever takes or returns a heap's
 * TIDs or an index's keys must call these; counts for the whole table need not.
 */
extern void rights_require_every_row(Oid relid);
extern void rights_require_every_key(Relation index);

#endif /* RELATION_RIGHTS_H */
