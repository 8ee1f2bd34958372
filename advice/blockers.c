/*-------------------------------------------------------------------------
 *
 * blockers.c
 *	  bench_vacuum_blockers: who keeps VACUUM from its work, and how to end that.
 *
 * pg_stat_activity does not tell whose snapshot VACUUM heeds, so that comes from
 * the code that also decides not_yet_removable.  All else comes from the server's
 * views, and so the caller sees no more of other sessions than those would show.
 *
 * On 14 and 15, vacuum_defer_cleanup_age holds rows back too, but gets no row here.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/xlog.h"
#include "catalog/pg_type.h"
#include "commands/vacuum.h"
#include "executor/spi.h"
#include "postmaster/autovacuum.h"
#include "replication/walreceiver.h"
#include "storage/procarray.h"
#include "utils/array.h"
#include "utils/backend_status.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "advice/held_back.h"
#include "common/call.h"
#include "common/relation/catalog.h"
#include "common/relation/horizon.h"
#include "common/relation/listing.h"

PG_FUNCTION_INFO_V1(bench_vacuum_blockers);

/* The parameters of the query below, from $1 on. */
enum
{
	ARG_PIDS,
	ARG_XMINS,
	ARG_SLOT_NAMES,
	ARG_SLOT_XMINS,
	ARG_NEXT_XID,
	ARG_LATEST_ENDED,
	ARG_ROWS_HELD_UP_TO, /* the newest xmin that holds back a row, or NULL */
	ARG_CATALOGS_HELD_UP_TO, /* the same for a slot's catalog_xmin */
	ARG_RELATIONS,
	ARG_END_QUERIES,
	ARG_DROP_SLOTS,
	NUM_ARGS
};

/* What the caller asks about. */
typedef struct Subject
{
	Oid root;		 /* invalid for the database */
	List *relations; /* tables, partitioned or not, and TOAST relations */
	List *heaps;	 /* those of them that have pages, and are not temporary */
	HorizonScope scope;
} Subject;

/*
 * A standby cannot drop a slot that it syncs.  That one moves on, or goes, at the next sync
 * after the primary's has.
 */
#if PG_VERSION_NUM >= 170000
#define SLOT_SINCE "inactive_since"
#define SLOT_IS_COPY "(synced AND pg_is_in_recovery())"
#define SYNC_SLOTS \
	"; SELECT pg_sync_replication_slots() FROM pg_replication_slots" \
	" WHERE " SLOT_IS_COPY " AND age(catalog_xmin) >= age(%1$L::xid)" \
	" AND NOT current_setting('sync_replication_slots')::bool LIMIT 1"
#define NOT_SYNCED " AND NOT synced"
#else
#define SLOT_SINCE "NULL"
#define SLOT_IS_COPY "false"
#define SYNC_SLOTS ""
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
 *
 * A remedy runs with the user's search_path.  So a function has its schema wherever another
 * of its name could match the arguments better.
 */
#define END_QUERIES \
	"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_xmin = %L" \
	" AND pid <> pg_backend_pid() AND datid IS NOT NULL AND pg_is_in_recovery()"
#define DROP_SLOTS \
	"SELECT CASE WHEN NOT temporary THEN pg_drop_replication_slot(slot_name) END" \
	" FROM pg_replication_slots, pg_catalog.pg_terminate_backend(active_pid, 10000)" \
	" WHERE slot_type = 'logical' AND age(catalog_xmin) >= age(%1$L::xid)" NOT_SYNCED \
	" AND pg_is_in_recovery()" SYNC_SLOTS \
	" /* bench_vacuum_blockers() there names the slot */"

/* Whoever holds rows back.  A slot that no standby uses does harm sooner or later. */
#define HOLDERS_OF_ROWS \
	"SELECT 'transaction', name, pid, age(xmin), xact_start, remedy, false" \
	"  FROM holder JOIN session USING (pid) WHERE NOT is_standby" \
	" UNION ALL" \
	" SELECT 'standby', application_name, pid, age(xmin), backend_start," \
	"    '/* on the standby */ ' || format($10, xmin) || '; ' || format($11, xmin), false" \
	"  FROM holder JOIN session USING (pid) WHERE is_standby" \
	" UNION ALL" \
	" SELECT 'prepared', gid, NULL, age(xmin), prepared, remedy, false" \
	"  FROM holder JOIN prepared ON pid = 0 AND transaction = xmin" \
	" UNION ALL" \
	" SELECT 'slot', slot_name::text, active_pid, age(oldest), " SLOT_SINCE "," \
	"    CASE " WHEN_SLOT_OF_SUBSCRIPTIONS "      WHEN " SLOT_IS_COPY \
	"        THEN format('/* on the primary; then sync the slots here */" \
	" SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots," \
	" pg_catalog.pg_terminate_backend(active_pid, 10000) WHERE slot_name = %L', slot_name)" \
	"      WHEN NOT active THEN format('SELECT pg_catalog.pg_drop_replication_slot(%L)', slot_name)" \
	"      WHEN slot_type = 'physical' THEN '/* on the standby */ ' || concat_ws('; '," \
	"        CASE WHEN oldest = for_rows THEN format($10, oldest) END," \
	"        CASE WHEN oldest = for_catalogs THEN format($11, oldest) END)" \
	"      WHEN temporary OR confirmed_flush_lsn IS NULL" \
	"        THEN format('SELECT pg_terminate_backend(%s)', active_pid)" \
	"      ELSE format('SELECT pg_catalog.pg_drop_replication_slot(%L)" \
	" FROM pg_catalog.pg_terminate_backend(%s, 10000)', slot_name, active_pid) END," \
	"    oldest IS DISTINCT FROM for_rows" \
	"  FROM pg_replication_slots LEFT JOIN unnest($3, $4) e (slot_name, in_effect) USING (slot_name)," \
	"    LATERAL (SELECT CASE WHEN age(in_effect) >=" \
	"        age(CASE WHEN active AND slot_type = 'physical' THEN $7 ELSE $6 END) THEN in_effect END," \
	"      CASE WHEN age(catalog_xmin) >= age($8) THEN catalog_xmin END) h (for_rows, for_catalogs)," \
	"    LATERAL (SELECT CASE WHEN for_rows IS NULL OR age(for_catalogs) > age(for_rows)" \
	"      THEN for_catalogs ELSE for_rows END) o (oldest)" \
	"  WHERE oldest IS NOT NULL AND wal_status IS DISTINCT FROM 'lost'"

/*
 * VACUUM must queue behind a request that is not granted yet, too.  That one counts only if it
 * waits for a lock which would let VACUUM in, or else the holder is the cause of both waits.
 */
#define HOLDERS_OF_LOCKS \
	"SELECT DISTINCT ON (s.pid, gid) 'lock', coalesce(s.name, gid), s.pid, NULL::int," \
	"    coalesce(xact_start, prepared), concat(CASE WHEN NOT l.granted THEN" \
	"      format('/* it is waiting for its lock, behind the sessions %s */ ', pg_blocking_pids(s.pid)) END," \
	"      coalesce(s.remedy, p.remedy)), false" \
	"  FROM table_lock l LEFT JOIN session s ON s.pid = l.pid AND is_client" \
	"    LEFT JOIN (prepared p JOIN lock x ON x.transactionid = transaction AND x.pid IS NULL)" \
	"      ON l.pid IS NULL AND x.virtualtransaction = l.virtualtransaction" \
	"  WHERE (s.pid IS NOT NULL OR gid IS NOT NULL) AND conflicts" \
	"    AND (l.granted OR (l.mode <> 'ShareUpdateExclusiveLock'" \
	"      AND heap NOT IN (SELECT heap FROM table_lock WHERE granted AND conflicts)))"

/*
 * The server does not record who pins a page.  It is a scan, which has a snapshot and a lock
 * on the relation, so we name all that have both.  19 renamed the wait event.
 */
#define HOLDERS_OF_PINS \
	"SELECT DISTINCT ON (pid) 'pin', name, pid, NULL::int, xact_start," \
	"    concat('/* one of ' || nullif(suspects, 1) || ' sessions that may hold the pin */ ', remedy), false" \
	"  FROM (SELECT *, count(*) OVER (PARTITION BY relid) AS suspects FROM (" \
	"    SELECT DISTINCT relid, s.pid, s.name, s.xact_start, s.remedy" \
	"    FROM pg_stat_progress_vacuum v" \
	"      JOIN session w ON coalesce(w.leader_pid, w.pid) = v.pid" \
	"      JOIN table_lock l ON heap = relid AND granted AND (is_on_index OR phase NOT LIKE '%indexes')" \
	"      JOIN session s ON s.pid = l.pid AND s.datid = v.datid AND s.backend_xmin IS NOT NULL" \
	"    WHERE w.wait_event IN ('BufferPin', 'BufferCleanup')" \
	"      AND (s.is_client OR s.pid = pg_backend_pid())) pairs) counted" \
	"  WHERE pid <> pg_backend_pid()"

/*
 * The function's search_path is pg_catalog.  age() counts from its first call in the
 * transaction, so each age is taken relative to that of the next xid.  Autovacuum is the
 * session with no user.  VACUUM takes ShareUpdateExclusiveLock on a table, and
 * RowExclusiveLock on its indexes.
 */
static const char *const blockers_query =
	"WITH holder AS (SELECT * FROM unnest($1, $2) h (pid, xmin) WHERE age(xmin) >= age($7)),"
	"session AS ("
	"  SELECT *, coalesce(nullif(application_name, ''), usename::text, backend_type) AS name,"
	"    format('SELECT pg_terminate_backend(%s)', pid) AS remedy,"
	"    datid IS NULL AND pid IN (SELECT pid FROM pg_stat_replication) AS is_standby,"
	"    pid <> pg_backend_pid() AND usesysid IS NOT NULL AND leader_pid IS NULL"
	"      AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum) AS is_client"
	"  FROM pg_stat_activity),"
	"prepared AS ("
	"  SELECT *, concat(CASE WHEN database <> current_database() THEN '/* in its database */ ' END,"
	"    format('ROLLBACK PREPARED %L', gid)) AS remedy FROM pg_prepared_xacts),"
	"lock AS (SELECT * FROM pg_locks WHERE NOT pg_is_in_recovery()),"
	"table_lock AS ("
	"  SELECT l.*, c.oid AS heap, indrelid IS NOT NULL AS is_on_index,"
	"    mode IN ('ShareLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock')"
	"      OR (mode = 'ShareUpdateExclusiveLock' AND indrelid IS NULL) AS conflicts"
	"  FROM lock l LEFT JOIN pg_index ON indexrelid = relation"
	"    JOIN pg_class c ON c.oid = coalesce(indrelid, relation)"
	"  WHERE locktype = 'relation' AND c.oid = ANY ($9) AND relpersistence <> 't'"
	"    AND database IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))),"
	"blocker (kind, name, pid, age, since, remedy, catalogs_only) AS (" HOLDERS_OF_ROWS
	" UNION ALL " HOLDERS_OF_LOCKS " UNION ALL " HOLDERS_OF_PINS ")"
	"SELECT kind, name, pid, CASE WHEN age IS NOT NULL THEN greatest(age - age($5), 0) END,"
	"  since, remedy, catalogs_only "
	"FROM blocker ORDER BY age DESC NULLS FIRST, kind = 'pin' DESC, since, pid, name";

static void
add_relation(Subject *subject, Oid relid)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	HorizonScope scope = horizon_scope(relid);
	Form_pg_class form;

	if (!HeapTupleIsValid(tuple))
		return;
	form = (Form_pg_class) GETSTRUCT(tuple);

	/* A database is taken with its own catalogs, but not the few that all databases share. */
	if (OidIsValid(subject->root) || scope != HORIZON_SHARED)
	{
		subject->scope = Max(subject->scope, scope);
		subject->relations = lappend_oid(subject->relations, relid);
		if (scope != HORIZON_TEMP && relkind_is_heap(form->relkind))
			subject->heaps = lappend_oid(subject->heaps, relid);
		if (OidIsValid(form->reltoastrelid))
			add_relation(subject, form->reltoastrelid);
	}
	ReleaseSysCache(tuple);
}

static Subject
arg_subject(FunctionCallInfo fcinfo, int argno)
{
	Subject subject = {.scope = HORIZON_TEMP};
	List *tables;
	ListCell *cell;

	if (PG_ARGISNULL(argno))
		tables = listing_of_tables(InvalidOid, true, true);
	else
	{
		subject.root = PG_GETARG_OID(argno);
		tables = catalog_tables_under(subject.root);
	}
	foreach(cell, tables)
		add_relation(&subject, lfirst_oid(cell));
	return subject;
}

static int
compare_xmins(const void *a, const void *b)
{
	return (int32) (*(const TransactionId *) a - *(const TransactionId *) b);
}

/* The newest of these xmins that holds back a row, if any.  This reorders them. */
static TransactionId
newest_holding_rows(const Subject *subject, TransactionId *xmins, int nxmins,
					TransactionId latest_ended)
{
	int freeze_age = Min(vacuum_freeze_min_age, autovacuum_freeze_max_age / 2);
	int nholding = 0;

	qsort(xmins, nxmins, sizeof(TransactionId), compare_xmins);
	while (nxmins > 0 && TransactionIdFollows(xmins[nxmins - 1], latest_ended))
		nxmins--;

	/* These keep rows from being frozen, even where none is dead. */
	while (nholding < nxmins &&
		   (int32) (latest_ended - xmins[nholding]) >= freeze_age)
		nholding++;

	/*
	 * A standby's pages lag behind the primary's.  And a shared catalog is how one asks for
	 * the transactions of all databases.
	 */
	if (RecoveryInProgress() || subject->scope == HORIZON_SHARED)
		nholding = nxmins;
	else
		nholding += count_holding_rows(subject->root, subject->heaps,
									   xmins + nholding, nxmins - nholding);
	return nholding > 0 ? xmins[nholding - 1] : InvalidTransactionId;
}

static TransactionId
newest_holding_catalogs(const Subject *subject, TransactionId latest_ended)
{
	TransactionId xmin;
	TransactionId catalog_xmin;

	if (subject->scope >= HORIZON_CATALOG)
		return latest_ended;
	ProcArrayGetReplicationSlotXmin(&xmin, &catalog_xmin);
	if (!TransactionIdIsValid(catalog_xmin) || RecoveryInProgress())
		return InvalidTransactionId;
	return newest_holding_index_pages(subject->root, subject->heaps);
}

typedef struct Arguments
{
	Oid types[NUM_ARGS];
	Datum values[NUM_ARGS];
	char nulls[NUM_ARGS];
} Arguments;

static void
set_argument(Arguments *args, int argno, Oid type, Datum value, bool isnull)
{
	args->types[argno] = type;
	args->values[argno] = value;
	args->nulls[argno] = isnull ? 'n' : ' ';
}

static void
set_xid(Arguments *args, int argno, TransactionId xid)
{
	set_argument(args, argno, XIDOID, TransactionIdGetDatum(xid),
				 !TransactionIdIsValid(xid));
}

static ArrayBuildState *
begin_array(Oid type)
{
	return initArrayResult(type, CurrentMemoryContext, false);
}

static void
append(ArrayBuildState *array, Datum value)
{
	accumArrayResult(array, value, false, array->element_type,
					 CurrentMemoryContext);
}

static void
set_array(Arguments *args, int argno, ArrayBuildState *array)
{
	set_argument(args, argno, get_array_type(array->element_type),
				 makeArrayResult(array, CurrentMemoryContext), false);
}

static void
set_holders(Arguments *args, const Subject *subject)
{
	ArrayBuildState *pids = begin_array(INT4OID);
	ArrayBuildState *xmins = begin_array(XIDOID);
	ArrayBuildState *slot_names = begin_array(NAMEOID);
	ArrayBuildState *slot_xmins = begin_array(XIDOID);
	int nholders;
	int nslots;

	/* A standby's feedback is one xmin for all its databases. */
	HorizonHolder *holders = horizon_holders(
		RecoveryInProgress() ? HORIZON_SHARED : subject->scope, &nholders);
	HorizonSlot *slots = horizon_slots(&nslots);
	TransactionId *all = palloc((nholders + nslots) * sizeof(TransactionId));
	TransactionId latest_ended = horizon_latest_ended();

	for (int i = 0; i < nholders; i++)
	{
		append(pids, Int32GetDatum(holders[i].pid));
		append(xmins, TransactionIdGetDatum(holders[i].xmin));
		all[i] = holders[i].xmin;
	}
	for (int i = 0; i < nslots; i++)
	{
		append(slot_names, NameGetDatum(&slots[i].name));
		append(slot_xmins, TransactionIdGetDatum(slots[i].xmin));
		all[nholders + i] = slots[i].xmin;
	}
	set_array(args, ARG_PIDS, pids);
	set_array(args, ARG_XMINS, xmins);
	set_array(args, ARG_SLOT_NAMES, slot_names);
	set_array(args, ARG_SLOT_XMINS, slot_xmins);
	set_xid(args, ARG_LATEST_ENDED, latest_ended);
	set_xid(args, ARG_ROWS_HELD_UP_TO,
			newest_holding_rows(subject, all, nholders + nslots, latest_ended));
	set_xid(args, ARG_CATALOGS_HELD_UP_TO,
			newest_holding_catalogs(subject, latest_ended));
}

static void
run_blockers_query(const Subject *subject)
{
	ArrayBuildState *relations = begin_array(OIDOID);
	Arguments args;
	ListCell *cell;

	set_holders(&args, subject);
	foreach(cell, subject->relations)
		append(relations, ObjectIdGetDatum(lfirst_oid(cell)));
	set_array(&args, ARG_RELATIONS, relations);
	set_xid(&args, ARG_NEXT_XID, ReadNextTransactionId());
	set_argument(&args, ARG_END_QUERIES, TEXTOID,
				 CStringGetTextDatum(END_QUERIES), false);
	set_argument(&args, ARG_DROP_SLOTS, TEXTOID,
				 CStringGetTextDatum(DROP_SLOTS), false);

	/* pg_stat_activity would stay as it was at its first use in this transaction. */
	pgstat_clear_backend_activity_snapshot();
	if (SPI_execute_with_args(blockers_query, NUM_ARGS, args.types, args.values,
							  args.nulls, true, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not list the blockers");
}

static void
add_blocker_rows(BenchCall *call, const Subject *subject)
{
	SPI_connect();
	run_blockers_query(subject);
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
	Subject subject = arg_subject(fcinfo, 0);
	bool is_standby = RecoveryInProgress();

	if (is_standby)
		ereport(NOTICE, errmsg("a standby knows only of its own blockers"),
				errdetail("It has none unless \"hot_standby_feedback\" is on."),
				errhint("Ask the primary as well."));
	if (subject.scope != HORIZON_TEMP && (!is_standby || hot_standby_feedback))
		add_blocker_rows(call, &subject);
	return bench_call_end(call);
}
