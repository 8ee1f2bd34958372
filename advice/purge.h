/*-------------------------------------------------------------------------
 *
 * purge.h
 *	  The rows that a user's DELETE would remove, found by a SELECT.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_PURGE_H
#define BENCH_ADVICE_PURGE_H

#include "utils/relcache.h"

#include "tidstore.h"

typedef struct Purge
{
	ArtTidStore *rows;
	ArtTidStore *chunks; /* of their values, in the TOAST relation */
} Purge;

/* Raise the errors that the condition would raise in a query of root, short of running it. */
extern void purge_check(Oid root, const char *condition);

/* For root, or an open table under it.  The query's locks stay until the subtransaction ends. */
extern Purge purge_find(Oid root, Relation table, const char *condition);

#endif /* BENCH_ADVICE_PURGE_H */
