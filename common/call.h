/*-------------------------------------------------------------------------
 *
 * call.h
 *	  The frame of one SQL call: its memory, and the rows it returns.
 *
 * 	BenchCall *call = bench_call_begin(fcinfo);
 *
 * 	... allocate freely ...
 * 	row_text(call, name);
 * 	row_int8(call, count);
 * 	row_end(call);
 * 	return bench_call_end(call);
 *
 * That serves a function that returns one composite value, or a set of any type.
 * Columns are given in order, and checked against the declared type.
 *
 *-------------------------------------------------------------------------
 */
#ifndef COMMON_CALL_H
#define COMMON_CALL_H

#include "access/tupdesc.h"
#include "fmgr.h"
#include "utils/tuplestore.h"

typedef struct BenchCall
{
	MemoryContext frame; /* the parent of all that the call allocates */
	MemoryContext caller_context;
	TupleDesc tupdesc;
	Tuplestorestate *rows; /* NULL unless the function returns a set */
	Datum result;		   /* otherwise, the row */
	int ncolumns;		   /* filled so far in the current row */
	Datum *values;
	bool *nulls;

	/* If set, bench_call_end() calls it while the call's memory is still there. */
	void (*on_success)(void *arg);
	void *on_success_arg;
} BenchCall;

extern BenchCall *bench_call_begin(FunctionCallInfo fcinfo);
extern Datum bench_call_end(BenchCall *call);

/* For bookkeeping, which memory_limit does not count. */
extern MemoryContext bench_call_frame(const BenchCall *call);

extern void row_datum(BenchCall *call, Oid type, Datum value);
extern void row_bool(BenchCall *call, bool value);
extern void row_int4(BenchCall *call, int32 value);
extern void row_int8(BenchCall *call, int64 value);
extern void row_text(BenchCall *call, const char *value); /* may be NULL */
extern void row_nulls(BenchCall *call, int ncolumns);
extern void row_end(BenchCall *call);

/* No measurement repeats to more significant digits than this. */
#define FIGURE_DIGITS 4

/* For a time, a rate or a ratio.  It is rounded, and NULL unless it is finite. */
extern void row_float8(BenchCall *call, double value);
extern void row_if_measured(BenchCall *call, double value); /* NULL for 0 too */
extern double round_figure(double value);

#endif /* COMMON_CALL_H */
