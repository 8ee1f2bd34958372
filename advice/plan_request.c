/*-------------------------------------------------------------------------
 *
 * plan_request.c
 *	  The arguments that the SQL functions of the advice share.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "advice/plan.h"
#include "common/args.h"
#include "common/memory.h"
#include "common/relation/gate.h"
#include "common/relation/rights.h"

/* Takes one page to more than the largest table. */
#define MAX_SCALE 1e10
#define MIN_SCALE 1e-6

#define TIDS_PER_LIMIT_CHECK 4096

/* NULL is the database, for which InvalidOid stands. */
Oid
arg_root_table(FunctionCallInfo fcinfo, int argno)
{
	if (PG_ARGISNULL(argno))
		return InvalidOid;
	if (!OidIsValid(PG_GETARG_OID(argno)))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation with OID 0 does not exist"));
	return PG_GETARG_OID(argno);
}

PlanRequest
plan_request_begin(FunctionCallInfo fcinfo, int moment_argno, int scale_argno,
				   int sample_argno)
{
	static const char *const moments[] = {
		[MOMENT_NOW] = "now",
		[MOMENT_RELEASED] = "released",
		[MOMENT_THRESHOLD] = "threshold",
	};
	PlanRequest request = {.function = fcinfo->flinfo->fn_oid,
						   .sample_pages = ALL_PAGES};

	request.moment = name_lookup_in_list(
		"moment", arg_text(fcinfo, moment_argno, "moment"), moments);
	request.scale =
		arg_float8(fcinfo, scale_argno, "scale", MIN_SCALE, MAX_SCALE);
	if (!PG_ARGISNULL(sample_argno))
		request.sample_pages =
			arg_int8(fcinfo, sample_argno, "sample_pages", 0, ALL_PAGES);
	request.manual = session_vacuum_settings();
	request.autovacuum = autovacuum_settings(request.function);
	return request;
}

static ArtTidStore *
store_of_tids(const ItemPointerData *tids, int ntids)
{
	ArtTidStore *store = ArtTidStoreCreateLocal(memory_limit_remaining(), true);
	ArtTidStoreWriter *writer =
		ArtTidStoreBeginWrite(store, memory_limit_remaining() / 4);

	for (int done = 0; done < ntids; done += TIDS_PER_LIMIT_CHECK)
	{
		CHECK_FOR_INTERRUPTS();
		ArtTidStoreWriteTids(writer, tids + done,
							 Min(ntids - done, TIDS_PER_LIMIT_CHECK));
		memory_limit_require(1, "extra_dead");
	}
	ArtTidStoreEndWrite(writer);
	return store;
}

PlanRequest
plan_request_like_select(FunctionCallInfo fcinfo, int rel_argno,
						 int extra_dead_argno)
{
	PlanRequest request = {
		.function = fcinfo->flinfo->fn_oid,
		.root = arg_root_table(fcinfo, rel_argno),
		.moment = MOMENT_NOW,
		.scale = 1,
		.sample_pages = ALL_PAGES,
		.is_like_select = true,
		.manual = session_vacuum_settings(),
	};
	const ItemPointerData *tids;
	Relation heap;

	if (PG_ARGISNULL(extra_dead_argno))
		return request;

	/* A TID means something in one heap only. */
	if (!OidIsValid(request.root))
		ereport(
			ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
			errmsg(
				"argument \"rel\" must not be null when \"extra_dead\" is given"));
	heap = gate_open_heap(request.root);
	rights_require_every_row(request.root);
	gate_close_heap(heap);

	tids = arg_tid_array(fcinfo, extra_dead_argno, "extra_dead",
						 &request.nextra_dead);
	request.extra_dead = store_of_tids(tids, request.nextra_dead);
	return request;
}
