/*-------------------------------------------------------------------------
 *
 * held_back.h
 *	  Whether an old xmin keeps anything of some heaps from VACUUM.
 *
 * Both functions read a limited number of pages, and wait for no lock.  The heaps are given
 * by OID, and lie under root, or anywhere if that is invalid.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ADVICE_HELD_BACK_H
#define ADVICE_HELD_BACK_H

#include "nodes/pg_list.h"

/*
 * How many of these xmins, which are given oldest first, hold back a dead row.  If not all
 * pages can be read, any of them may.
 */
extern int count_holding_rows(Oid root, List *heaps, const TransactionId *xmins,
							  int nxmins);

/*
 * The newest catalog_xmin with which a slot keeps a deleted page of their indexes from
 * reuse.  Invalid if no such page is found.
 */
extern TransactionId newest_holding_index_pages(Oid root, List *heaps);

#endif /* ADVICE_HELD_BACK_H */
