/*-------------------------------------------------------------------------
 *
 * cache.h
 *	  How much of a relation is in shared buffers.
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_CACHE_H
#define RELATION_CACHE_H

#include "storage/buf.h"
#include "utils/relcache.h"

/* Shares of its pages.  The dirty ones are among the cached. */
typedef struct CacheShares
{
	double cached;
	double dirty;
} CacheShares;

/*
 * From a sample, which reads no page of the relation.  Of a heap it takes the pages that are
 * all-visible, or those that are not; or the others, if it meets none of the kind.
 */
extern CacheShares cache_shares(Relation rel, bool all_visible);

/* For a pinned buffer. */
extern bool cache_is_dirty(Buffer buffer);

#endif /* RELATION_CACHE_H */
