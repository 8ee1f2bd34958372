/*-------------------------------------------------------------------------
 *
 * args.h
 *	  Checked arguments of SQL functions, and names as people type them.
 *
 * The functions are not STRICT, so that a NULL gets an error that names the
 * argument.  Each arg_* function raises it; test PG_ARGISNULL first where NULL
 * has a meaning.  "argno" counts from 0, and "name" is the SQL name.
 *
 *-------------------------------------------------------------------------
 */
#ifndef COMMON_ARGS_H
#define COMMON_ARGS_H

#include "fmgr.h"
#include "nodes/pg_list.h"
#include "storage/itemptr.h"
#include "utils/array.h"

#define MIN_WORK_MEM_KB 64

extern Datum arg_required(FunctionCallInfo fcinfo, int argno, const char *name);
extern bool arg_bool(FunctionCallInfo fcinfo, int argno, const char *name);
extern int32 arg_int4(FunctionCallInfo fcinfo, int argno, const char *name,
					  int32 min, int32 max);
extern int64 arg_int8(FunctionCallInfo fcinfo, int argno, const char *name,
					  int64 min, int64 max);
extern double arg_float8(FunctionCallInfo fcinfo, int argno, const char *name,
						 double min, double max);
extern char *arg_text(FunctionCallInfo fcinfo, int argno, const char *name);
extern ArrayType *arg_array(FunctionCallInfo fcinfo, int argno,
							const char *name);
extern List *arg_text_array(FunctionCallInfo fcinfo, int argno,
							const char *name);
extern const int64 *arg_int8_array(FunctionCallInfo fcinfo, int argno,
								   const char *name, int *count);
extern const double *arg_float8_array(FunctionCallInfo fcinfo, int argno,
									  const char *name, double min, double max,
									  int *count);
extern ItemPointerData *arg_tid_array(FunctionCallInfo fcinfo, int argno,
									  const char *name, int *ntids);
extern size_t arg_work_mem(FunctionCallInfo fcinfo, int argno);

extern bool name_matches(const char *typed, const char *name);
extern int name_lookup(const char *kind, const char *typed,
					   const char *const *first_name, int count, size_t stride);

/*
 * The index of "typed" in an array of structs with a "name" member, or in an
 * array of strings.  "kind" is a noun for the message, such as "workload".
 */
#define name_lookup_in_table(kind, typed, table) \
	name_lookup(kind, typed, &(table)[0].name, lengthof(table), \
				sizeof((table)[0]))
#define name_lookup_in_list(kind, typed, names) \
	name_lookup(kind, typed, names, lengthof(names), sizeof(char *))

#endif /* COMMON_ARGS_H */
