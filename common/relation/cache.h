/*-------------------------------------------------------------------------
 *
 * cache.h
 *	  How much of a relation is in shared buffers.
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_CACHE_H
#define RELATION_CACHE_H

#include "utils/relcache.h"

/* Shares of its pages.  The dirty ones are among the cached. */
typedef struct CacheShares
{
	double cached;
	double dirty;
} CacheShares;

/*
 * From a sample, which reads no page of the relation.  Of a heap it takes the pages that
 * are not all-visible, if it meets any.
 */
extern CacheShares cache_shares(Relation rel);

#endif /* RELATION_CACHE_H */
