/*-------------------------------------------------------------------------
 *
 * store_args.h
 *	  Stores, as the arguments of SQL functions name them.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_HARNESS_STORE_ARGS_H
#define BENCH_HARNESS_STORE_ARGS_H

#include "fmgr.h"

#include "bench/rivals/store.h"

extern const StoreType *store_type_by_name(const char *typed);
extern List *arg_store_types(FunctionCallInfo fcinfo, int argno,
							 bool shared_only);

#endif /* BENCH_HARNESS_STORE_ARGS_H */
