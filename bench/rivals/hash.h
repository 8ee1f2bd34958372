/*-------------------------------------------------------------------------
 *
 * hash.h
 *	  A dynahash table on 64-bit keys.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RIVALS_HASH_H
#define BENCH_RIVALS_HASH_H

#include "utils/hsearch.h"

#include "bench/rivals/store.h"

/* Creating a bigger table would take too long to go without a cancel. */
#define MAX_INITIAL_ENTRIES (16 * 1024 * 1024)

/* NULL if so many entries, with a word more for each, are over the store's limit. */
extern HTAB *number_hash_create(Store *store, Size entry_size, uint64 nentries);

#endif /* BENCH_RIVALS_HASH_H */
