/*-------------------------------------------------------------------------
 *
 * blockers.c
 *	  bench_vacuum_blockers: who keeps dead rows from VACUUM, and how to end that.
 *
 * pg_stat_activity does not tell whose snapshot VACUUM heeds, so that comes from
 * the code that also decides not_yet_removable.  All else comes from the server's
 * views, and so the caller sees no more of other sessions than those would show.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/xlog.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "replication/walreceiver.h"
#include "utils/array.h"
#include "utils/backend_status.h"
#include "utils/builtins.h"

#include "common/call.h"
#include "common/relation/catalog.h"
#include "common/relation/horizon.h"

PG_FUNCTION_INFO_V1(bench_vacuum_blockers);

/* The parameters of the query below, from $1 on. */
enum
{
	ARG_PIDS,
	ARG_XMINS,
	ARG_WITH_CATALOGS,
	ARG_NEXT_XID,
	ARG_END_QUERIES,
	ARG_DROP_SLOTS,
	NUM_ARGS
};

/* A synced slot follows one of the primary's, which has a row of its own. */
#if PG_VERSION_NUM >= 170000
#define SLOT_SINCE "inactive_since"
#define NOT_SYNCED " AND NOT synced"
#else
#define SLOT_SINCE "NULL"
#define NOT_SYNCED ""
#endif

/*
 * The server keeps this slot for as long as any subscription asks for it, and only a
 * disabled one can stop asking.
 */
#if PG_VERSION_NUM >= 190000
#define WHEN_SLOT_OF_SUBSCRIPTIONS \
	"WHEN slot_name = 'pg_conflict_detection' THEN (SELECT string_agg(format(" \
	"  CASE WHEN datname = current_database() THEN '' ELSE '/* in its database */ ' END" \
	"  || CASE WHEN subenabled THEN '/* one at a time */ ALTER SUBSCRIPTION %1$I DISABLE; '" \
	"    ELSE '' END || 'ALTER SUBSCRIPTION %1$I SET (retain_dead_tuples = false)'" \
	"  || CASE WHEN subenabled THEN '; ALTER SUBSCRIPTION %1$I ENABLE' ELSE '' END," \
	"  subname), '; ')" \
	"  FROM pg_subscription JOIN pg_database d ON d.oid = subdbid WHERE subretaindeadtuples)"
#else
#define WHEN_SLOT_OF_SUBSCRIPTIONS ""
#endif

/*
 * A connected standby only passes on the xmin of its queries and its logical slots, so the
 * remedy belongs there.  Its own connection and slot are left alone, and so are those of
 * any standby that follows it.
 */
#define END_QUERIES \
	"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_xmin = %L" \
	" AND pid <> pg_backend_pid() AND datid IS NOT NULL AND pg_is_in_recovery()"
#define DROP_SLOTS \
	"SELECT CASE WHEN NOT temporary THEN pg_drop_replication_slot(slot_name) END" \
	" FROM pg_replication_slots, pg_terminate_backend(active_pid, 10000)" \
	" WHERE slot_type = 'logical' AND age(catalog_xmin) >= age(%L::xid)" NOT_SYNCED \
	" AND pg_is_in_recovery() /* bench_vacuum_blockers() there names the slot */"

/*
 * The function's search_path is pg_catalog.  age() counts from its first call in the
 * transaction, so each age is taken relative to that of the next xid.
 */
static const char *const blockers_query =
	"WITH holder (pid, xmin) AS (SELECT * FROM unnest($1, $2)),"
	"session AS ("
	"  SELECT a.*, xmin,"
	"    datid IS NULL AND pid IN (SELECT pid FROM pg_stat_replication) AS is_standby"
	"  FROM holder JOIN pg_stat_activity a USING (pid)),"
	"blocker (kind, name, pid, age, since, remedy, catalogs_only) AS ("
	"  SELECT 'transaction',"
	"    coalesce(nullif(application_name, ''), usename::text, backend_type),"
	"    pid, age(xmin), xact_start, format('SELECT pg_terminate_backend(%s)', pid), false"
	"  FROM session WHERE NOT is_standby"
	"  UNION ALL"
	"  SELECT 'standby', application_name, pid, age(xmin), backend_start,"
	"    '/* on the standby */ ' || format($5, xmin) || '; ' || format($6, xmin), false"
	"  FROM session WHERE is_standby"
	"  UNION ALL"
	"  SELECT 'prepared', gid, NULL, age(xmin), prepared,"
	"    concat(CASE WHEN database <> current_database() THEN '/* in its database */ ' END,"
	"      format('ROLLBACK PREPARED %L', gid)), false"
	"  FROM holder JOIN pg_prepared_xacts ON pid = 0 AND transaction = xmin"
	"  UNION ALL"
	"  SELECT 'slot', slot_name::text, active_pid, age(oldest), " SLOT_SINCE ","
	"    CASE " WHEN_SLOT_OF_SUBSCRIPTIONS
	"      WHEN NOT active THEN format('SELECT pg_drop_replication_slot(%L)', slot_name)"
	"      WHEN slot_type = 'physical' THEN '/* on the standby */ '"
	"        || format(CASE WHEN oldest = xmin THEN $5 ELSE $6 END, oldest)"
	"      WHEN temporary THEN format('SELECT pg_terminate_backend(%s)', active_pid)"
	"      ELSE format('SELECT pg_drop_replication_slot(%L)"
	" FROM pg_terminate_backend(%s, 10000)', slot_name, active_pid) END,"
	"    oldest IS DISTINCT FROM xmin"
	"  FROM pg_replication_slots, LATERAL ("
	"    SELECT CASE WHEN $3 AND (xmin IS NULL OR age(catalog_xmin) > age(xmin))"
	"      THEN catalog_xmin ELSE xmin END AS oldest) s"
	"  WHERE oldest IS NOT NULL AND wal_status IS DISTINCT FROM 'lost')"
	"SELECT kind, name, pid, greatest(age - age($4), 0), since, remedy, catalogs_only "
	"FROM blocker ORDER BY age DESC, since, pid, name";

/* A database is taken with its own catalogs, but not the few that all databases share. */
static HorizonScope
arg_horizon_scope(FunctionCallInfo fcinfo, int argno)
{
	HorizonScope widest = HORIZON_TEMP;
	ListCell *cell;

	if (PG_ARGISNULL(argno))
		return HORIZON_CATALOG;
	foreach(cell, catalog_tables_under(PG_GETARG_OID(argno)))
	{
		HorizonScope scope = horizon_scope(lfirst_oid(cell));

		widest = Max(widest, scope);
	}
	return widest;
}

static void
run_blockers_query(HorizonScope scope)
{
	ArrayBuildState *pids =
		initArrayResult(INT4OID, CurrentMemoryContext, false);
	ArrayBuildState *xmins =
		initArrayResult(XIDOID, CurrentMemoryContext, false);
	Oid types[NUM_ARGS] = {
		[ARG_PIDS] = INT4ARRAYOID,	   [ARG_XMINS] = XIDARRAYOID,
		[ARG_WITH_CATALOGS] = BOOLOID, [ARG_END_QUERIES] = TEXTOID,
		[ARG_DROP_SLOTS] = TEXTOID,	   [ARG_NEXT_XID] = XIDOID,
	};
	Datum values[NUM_ARGS];
	int nholders;

	/* A standby's feedback is one xmin for all its databases. */
	HorizonHolder *holders = horizon_holders(
		RecoveryInProgress() ? HORIZON_SHARED : scope, &nholders);

	for (int i = 0; i < nholders; i++)
	{
		accumArrayResult(pids, Int32GetDatum(holders[i].pid), false, INT4OID,
						 CurrentMemoryContext);
		accumArrayResult(xmins, TransactionIdGetDatum(holders[i].xmin), false,
						 XIDOID, CurrentMemoryContext);
	}
	values[ARG_PIDS] = makeArrayResult(pids, CurrentMemoryContext);
	values[ARG_XMINS] = makeArrayResult(xmins, CurrentMemoryContext);
	values[ARG_WITH_CATALOGS] = BoolGetDatum(scope >= HORIZON_CATALOG);
	values[ARG_END_QUERIES] = CStringGetTextDatum(END_QUERIES);
	values[ARG_DROP_SLOTS] = CStringGetTextDatum(DROP_SLOTS);
	values[ARG_NEXT_XID] = TransactionIdGetDatum(ReadNextTransactionId());

	/* pg_stat_activity would stay as it was at its first use in this transaction. */
	pgstat_clear_backend_activity_snapshot();
	if (SPI_execute_with_args(blockers_query, NUM_ARGS, types, values, NULL,
							  true, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not list the blockers");
}

static void
add_blocker_rows(BenchCall *call, HorizonScope scope)
{
	SPI_connect();
	run_blockers_query(scope);
	for (uint64 row = 0; row < SPI_processed; row++)
	{
		TupleDesc tupdesc = SPI_tuptable->tupdesc;

		for (int column = 1; column <= tupdesc->natts; column++)
		{
			bool isnull;
			Datum value = SPI_getbinval(SPI_tuptable->vals[row], tupdesc,
										column, &isnull);

			if (isnull)
				row_nulls(call, 1);
			else
				row_datum(call, SPI_gettypeid(tupdesc, column), value);
		}
		row_end(call);
	}
	SPI_finish();
}

Datum
bench_vacuum_blockers(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);
	HorizonScope scope = arg_horizon_scope(fcinfo, 0);
	bool is_standby = RecoveryInProgress();

	if (is_standby)
		ereport(NOTICE, errmsg("a standby knows only of its own blockers"),
				errdetail("It has none unless \"hot_standby_feedback\" is on."),
				errhint("Ask the primary as well."));
	if (scope != HORIZON_TEMP && (!is_standby || hot_standby_feedback))
		add_blocker_rows(call, scope);
	return bench_call_end(call);
}
