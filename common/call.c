/*-------------------------------------------------------------------------
 *
 * call.c
 *	  The frame of one SQL call: its memory, and the rows it returns.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif
#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "common/call.h"
#include "common/memory.h"

/* Like InitMaterializedSRF(), which 14 lacks. */
static Tuplestorestate *
begin_result_set(ReturnSetInfo *rsinfo, TupleDesc tupdesc)
{
	MemoryContext old_context;

	if (rsinfo == NULL || !IsA(rsinfo, ReturnSetInfo) ||
		!(rsinfo->allowedModes & SFRM_Materialize))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"set-valued function called in context that cannot accept a set"));

	old_context = MemoryContextSwitchTo(rsinfo->econtext->ecxt_per_query_memory);
	rsinfo->returnMode = SFRM_Materialize;
	rsinfo->setDesc = CreateTupleDescCopy(tupdesc);
	rsinfo->setResult = tuplestore_begin_heap(
		(rsinfo->allowedModes & SFRM_Materialize_Random) != 0, false, work_mem);
	MemoryContextSwitchTo(old_context);

	return rsinfo->setResult;
}

/*
 * glibc keeps freed memory that lies below any that is in use, so an idle backend
 * would stay as large as its largest store of small pieces.
 */
static void
return_memory_to_system(void *arg)
{
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}

/* A context's callback runs when its children are gone, also after an error. */
static MemoryContext
create_frame(void)
{
	MemoryContext frame = AllocSetContextCreate(
		CurrentMemoryContext, "bench_radix_tree frame", ALLOCSET_SMALL_SIZES);
	MemoryContextCallback *callback =
		MemoryContextAllocZero(frame, sizeof(MemoryContextCallback));

	callback->func = return_memory_to_system;
	MemoryContextRegisterResetCallback(frame, callback);
	return frame;
}

static TupleDesc
describe_result(FunctionCallInfo fcinfo)
{
	Oid type;
	TupleDesc tupdesc;
	TypeFuncClass class = get_call_result_type(fcinfo, &type, &tupdesc);

	if (class == TYPEFUNC_SCALAR && fcinfo->flinfo->fn_retset)
	{
		tupdesc = CreateTemplateTupleDesc(1);
		TupleDescInitEntry(tupdesc, 1, NULL, type, -1, 0);
#if PG_VERSION_NUM >= 190000
		TupleDescFinalize(tupdesc);
#endif
	}
	else if (class != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type or a set");
	return BlessTupleDesc(tupdesc);
}

/*
 * Switch to a new context, the one that memory_limit applies to.  After an
 * error it goes with its parent.
 */
BenchCall *
bench_call_begin(FunctionCallInfo fcinfo)
{
	MemoryContext frame = create_frame();
	MemoryContext context = memory_limit_create_context(frame);
	BenchCall *call = MemoryContextAllocZero(context, sizeof(BenchCall));

	call->frame = frame;
	call->caller_context = MemoryContextSwitchTo(context);

	call->tupdesc = describe_result(fcinfo);
	call->values = palloc(sizeof(Datum) * call->tupdesc->natts);
	call->nulls = palloc(sizeof(bool) * call->tupdesc->natts);

	if (fcinfo->flinfo->fn_retset)
		call->rows = begin_result_set((ReturnSetInfo *) fcinfo->resultinfo,
									  call->tupdesc);
	return call;
}

MemoryContext
bench_call_frame(const BenchCall *call)
{
	return call->frame;
}

/* Free all that the call took.  The SQL function returns the result. */
Datum
bench_call_end(BenchCall *call)
{
	Datum result = call->result;

	if (call->on_success != NULL)
		call->on_success(call->on_success_arg);
	MemoryContextSwitchTo(call->caller_context);
	MemoryContextDelete(call->frame);
	return result;
}

compat_noreturn static void
report_wrong_result_type(const BenchCall *call)
{
	ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("type %s does not match the loaded bench_radix_tree library",
				   format_type_be(call->tupdesc->tdtypeid)),
			errhint("Update the extension, or drop it and create it again."));
}

void
row_datum(BenchCall *call, Oid type, Datum value)
{
	if (call->ncolumns >= call->tupdesc->natts ||
		TupleDescAttr(call->tupdesc, call->ncolumns)->atttypid != type)
		report_wrong_result_type(call);

	call->values[call->ncolumns] = value;
	call->nulls[call->ncolumns++] = false;
}

void
row_nulls(BenchCall *call, int ncolumns)
{
	if (call->ncolumns + ncolumns > call->tupdesc->natts)
		report_wrong_result_type(call);

	while (ncolumns-- > 0)
	{
		call->values[call->ncolumns] = (Datum) 0;
		call->nulls[call->ncolumns++] = true;
	}
}

void
row_bool(BenchCall *call, bool value)
{
	row_datum(call, BOOLOID, BoolGetDatum(value));
}

void
row_int4(BenchCall *call, int32 value)
{
	row_datum(call, INT4OID, Int32GetDatum(value));
}

void
row_int8(BenchCall *call, int64 value)
{
	row_datum(call, INT8OID, Int64GetDatum(value));
}

/* By way of text, since only that gives the double that prints with so few digits. */
double
round_figure(double value)
{
	char digits[32];

	snprintf(digits, sizeof(digits), "%.*g", FIGURE_DIGITS, value);
	return strtod(digits, NULL);
}

void
row_float8(BenchCall *call, double value)
{
	if (isfinite(value))
		row_datum(call, FLOAT8OID, Float8GetDatum(round_figure(value)));
	else
		row_nulls(call, 1);
}

void
row_if_measured(BenchCall *call, double value)
{
	row_float8(call, value != 0 ? value : NAN);
}

void
row_text(BenchCall *call, const char *value)
{
	if (value == NULL)
		row_nulls(call, 1);
	else
		row_datum(call, TEXTOID, CStringGetTextDatum(value));
}

void
row_end(BenchCall *call)
{
	if (call->ncolumns != call->tupdesc->natts)
		report_wrong_result_type(call);
	call->ncolumns = 0;

	if (call->rows != NULL)
		tuplestore_putvalues(call->rows, call->tupdesc, call->values,
							 call->nulls);
	else
	{
		MemoryContext old_context = MemoryContextSwitchTo(call->caller_context);

		call->result = HeapTupleGetDatum(
			heap_form_tuple(call->tupdesc, call->values, call->nulls));
		MemoryContextSwitchTo(old_context);
	}
}
