/*-------------------------------------------------------------------------
 *
 * core_store_model.h
 *	  The sizes of PostgreSQL's TidStore, computed without building one.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_CORE_STORE_MODEL_H
#define BENCH_ADVICE_CORE_STORE_MODEL_H

#include "bench/rivals/store.h"

/* Up to so many offsets of a block fit in the tree's slot and need no leaf. */
#define CORE_OFFSETS_IN_SLOT 3

/* These take blocks and report usage.  They hold no TID, so cannot be probed. */
extern const StoreType core_tidstore_model;
extern const StoreType core_tidstore_shared_model;

#endif /* BENCH_ADVICE_CORE_STORE_MODEL_H */
