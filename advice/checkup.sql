-- bench_vacuum_checkup: what keeps VACUUM from its work, the worst first.
--
-- This file is part of the extension's script.  It also stands alone, on PostgreSQL 14 and
-- later, for any role that may create a function:
--
--     psql -v ON_ERROR_STOP=1 -f checkup.sql
--
-- Thresholds
--
-- An age is counted in transactions, or in multixacts.  A table is "due" once it has passed
-- a threshold at which autovacuum starts.  The worst severity that applies is reported.
--
-- wraparound, multixact_wraparound
--   critical  The age has reached both three quarters of the failsafe age and the server's
--             maximum freeze age.  An age of 1.5 billion is critical under any settings.
--   warning   The age is one and a half times the table's maximum freeze age.
--
-- blocked, by something that holds dead rows back
--   critical  Its age is critical, as for wraparound.
--   warning   Its age is a twentieth of autovacuum_freeze_max_age.
--   warning   It is an hour old, and its age is 1,000.
--   warning   It is a minute old, and is the oldest blocker of a table that has been
--             vacuumed since, but is still due and has over 1,000 dead rows.
--   notice    It is five minutes old, and its age is 1,000.
--   notice    It is an inactive slot, and its age is 10,000.
--   We cannot tell since when a standby or an active slot has held rows back, so only the
--   first two rules apply to those.
--
-- blocked, by a lock on a table that is due or that a VACUUM waits for
--   warning   Always, except in the next case.
--   notice    The transaction is running a statement, and is under a minute old.
--
-- autovacuum_off
--   warning   It is off for the server, or for a table that is due.
--
-- no_statistics
--   warning   A table of at least 1,000 pages or 100,000 rows has lost its counters.
--
-- index_passes
--   warning   One pass may need over twice the memory that VACUUM has.
--   warning   It may need more than VACUUM has, and a GIN index has fastupdate on.
--   notice    It may need more than VACUUM has.
--
-- behind
--   notice    The dead rows exceed twice autovacuum's threshold by over 1,000.
--   notice    The inserted rows exceed twice their threshold by over a million.
--   warning   The rule for dead rows applies, no VACUUM is at work, and 100,000 rows are
--             dead.  10,000 are enough if no VACUUM has ended for five autovacuum_naptimes.
--
-- Limits
--
-- Of other databases it reports only their age and their blockers, so run it in each.
--
-- If autovacuum_work_mem is -1, it assumes that autovacuum gets the maintenance_work_mem that
-- this session started with.  That is wrong if the caller's role has a value of its own.
--
-- Implementation
--
-- It reads catalogs and statistics only.  pg_relation_size() and its like would wait for a
-- table's lock, so sizes come from pg_class.
--
-- A column that only later versions have is read in a subquery, whose outer query has a
-- stand-in of the same name.  No name goes into a remedy's comment, which "*/" would end.

CREATE OR REPLACE FUNCTION bench_vacuum_checkup()
RETURNS TABLE (severity text, problem text, subject text, detail text, remedy text)
LANGUAGE sql VOLATILE PARALLEL RESTRICTED ROWS 10
SET search_path = pg_catalog, pg_temp
-- The planner cannot tell how many tables there are, and the query runs only once.
SET enable_nestloop = off
SET jit = off
AS $checkup$
WITH server AS MATERIALIZED (
    SELECT pg_is_in_recovery() AS is_standby,
        CASE WHEN pg_is_in_recovery() THEN '/* on the primary */ ' END AS on_primary,
        current_setting('server_version_num')::int / 10000 AS version,
        current_setting('block_size')::int / 28 AS most_rows_per_page,
        (SELECT oid FROM pg_database WHERE datname = current_database()) AS datid,
        current_setting('autovacuum_naptime')::interval AS naptime,
        current_setting('autovacuum_vacuum_threshold')::float8 AS dead_base,
        current_setting('autovacuum_vacuum_scale_factor')::float8 AS dead_factor,
        coalesce(current_setting('autovacuum_vacuum_max_threshold', true), '-1')::float8 AS dead_max,
        current_setting('autovacuum_vacuum_insert_threshold')::float8 AS insert_base,
        current_setting('autovacuum_vacuum_insert_scale_factor')::float8 AS insert_factor,
        current_setting('autovacuum_freeze_max_age')::float8 AS xid_limit,
        current_setting('autovacuum_multixact_freeze_max_age')::float8 AS mxid_limit,
        setting::float8 * 1024 AS manual_memory,
        -- A worker does not get what this session has SET.
        coalesce(nullif(pg_size_bytes(current_setting('autovacuum_work_mem')), -1),
            reset_val::float8 * 1024) AS worker_memory
    FROM pg_settings WHERE name = 'maintenance_work_mem'
),

-- The two counters that wrap around.  Whatever the settings, 1.5 billion is critical.
counter AS MATERIALIZED (
    SELECT problem, unit, freeze_age,
        least(greatest(0.75 * current_setting(failsafe)::float8, freeze_age), 1.5e9) AS critical_age
    FROM server, LATERAL (VALUES
        ('wraparound', 'transactions', xid_limit, 'vacuum_failsafe_age'),
        ('multixact_wraparound', 'multixacts', mxid_limit, 'vacuum_multixact_failsafe_age')
    ) c (problem, unit, freeze_age, failsafe)
),

-- Each heap, with the name of its table: only a superuser may name a TOAST relation.
counted AS MATERIALIZED (
    SELECT c.oid, c.relkind = 't' AS is_toast, format('%I.%I', n.nspname, t.relname) AS name,
        t.relpersistence = 't' AS is_temp, pg_is_other_temp_schema(n.oid) AS is_others_temp,
        t.relisshared AS is_shared, n.nspname = 'pg_catalog' AS is_catalog,
        -- A table's owner can put any number there.
        c.relpages::float8 AS pages, least(greatest(c.reltuples::float8, 0), 1e13) AS tuples,
        (SELECT relallfrozen FROM (SELECT c.*) own) AS frozen_pages,
        CASE WHEN c.relfrozenxid <> '0' THEN age(c.relfrozenxid) END AS xid_age,
        CASE WHEN c.relminmxid <> '0' THEN mxid_age(c.relminmxid) END AS mxid_age,
        -- A TOAST relation with no options of its own takes its table's.
        CASE WHEN coalesce(c.reloptions, t.reloptions) IS NOT NULL THEN
            (SELECT jsonb_object_agg(option_name, option_value)
             FROM pg_options_to_table(coalesce(c.reloptions, t.reloptions))) END AS options,
        pg_stat_get_live_tuples(c.oid) AS live,
        pg_stat_get_dead_tuples(c.oid) AS dead,
        pg_stat_get_ins_since_vacuum(c.oid) AS inserted,
        greatest(pg_stat_get_last_vacuum_time(c.oid),
            pg_stat_get_last_autovacuum_time(c.oid)) AS vacuumed_at
    FROM (SELECT *, unnest(ARRAY[oid, reltoastrelid]) AS heap
          FROM pg_class WHERE relkind IN ('r', 'm')) t
        JOIN pg_class c ON c.oid = t.heap
        JOIN pg_namespace n ON n.oid = t.relnamespace,
        (SELECT 0 AS relallfrozen) before_18
),

-- The heaps that autovacuum goes by counters for.  A standby has no such counters.
heap AS MATERIALIZED (
    SELECT h.*, dead_threshold, insert_threshold,
        CASE WHEN is_toast THEN 'Its TOAST relation' ELSE 'It' END AS it,
        dead > dead_threshold OR inserted > insert_threshold AS is_due
    FROM counted h, server,
        LATERAL (SELECT
            coalesce(nullif((options ->> 'autovacuum_vacuum_max_threshold')::float8, -2), dead_max),
            coalesce(nullif((options ->> 'autovacuum_vacuum_insert_threshold')::float8, -2), insert_base)
        ) o (most_dead, least_inserted),
        -- Either of those is -1 for "none".
        LATERAL (SELECT
            least(nullif(most_dead, -1),
                coalesce((options ->> 'autovacuum_vacuum_threshold')::float8, dead_base) + tuples *
                coalesce((options ->> 'autovacuum_vacuum_scale_factor')::float8, dead_factor)),
            coalesce(nullif(least_inserted, -1), 'Infinity') +
                tuples * (1 - least(frozen_pages / greatest(pages, 1), 1)) *
                coalesce((options ->> 'autovacuum_vacuum_insert_scale_factor')::float8, insert_factor)
        ) t (dead_threshold, insert_threshold)
    WHERE NOT is_temp AND NOT is_standby
),

-- Wraparound

aged (problem, subject, age, freeze_age, advice, remedy) AS (
    SELECT problem, name, age, own_limit,
        CASE WHEN is_others_temp
            THEN 'Only its own session can vacuum a temporary table. Ending that session drops it too.' END,
        CASE WHEN is_others_temp THEN 'DROP TABLE ' ELSE 'VACUUM (FREEZE) ' END || name
    FROM counted, LATERAL (VALUES
        ('wraparound', xid_age, (options ->> 'autovacuum_freeze_max_age')::float8),
        ('multixact_wraparound', mxid_age, (options ->> 'autovacuum_multixact_freeze_max_age')::float8)
    ) a (problem, age, own_limit)
    UNION ALL
    SELECT problem, format('database %I', datname), age, NULL,
        CASE WHEN datallowconn THEN 'The checkup there names its tables.'
            ELSE 'Autovacuum then freezes it by itself. If you allow connections to it, forbid them again afterwards.' END,
        CASE WHEN datallowconn THEN '/* in that database */ VACUUM (FREEZE)'
            ELSE format('ALTER DATABASE %I ALLOW_CONNECTIONS true'
                ' /* then VACUUM (FREEZE) there, and set this back */', datname) END
    FROM pg_database, LATERAL (VALUES
        ('wraparound', age(datfrozenxid)), ('multixact_wraparound', mxid_age(datminmxid))
    ) a (problem, age)
    -- The server ignores a database that is half dropped.
    WHERE datname <> current_database() AND datconnlimit <> -2
),

wraparound AS (
    SELECT DISTINCT ON (problem, subject)
        CASE WHEN age >= critical_age THEN 'critical' ELSE 'warning' END, problem, subject,
        concat_ws(' ', format('It is %s %s old. Autovacuum should freeze it at %s, and writes stop near'
            ' 2.1 billion. Mend any "blocked" row first.',
            age, unit, least(a.freeze_age, c.freeze_age)::int8), advice),
        concat(on_primary, remedy), age::float8
    FROM aged a JOIN counter c USING (problem), server
    WHERE age >= least(1.5 * least(a.freeze_age, c.freeze_age), critical_age)
    ORDER BY problem, subject, age DESC
),

-- Blockers

-- Autovacuum has no user.  A VACUUM that still waits for its lock reports no progress.
process AS MATERIALIZED (
    SELECT *, usesysid IS NULL OR pid IN (SELECT pid FROM pg_stat_progress_vacuum)
        OR (state = 'active' AND backend_xid IS NULL AND query ~* '^[[:space:]]*vacuum') IS TRUE AS is_vacuum
    FROM pg_stat_activity WHERE datid IS NOT NULL
),

-- The sessions that VACUUM heeds, which other VACUUMs are not.
session AS MATERIALIZED (
    SELECT pid, datid, backend_xid, backend_xmin, xact_start,
        concat_ws(', ', 'user ' || quote_ident(usename), 'database ' || quote_ident(datname),
            'application ' || quote_literal(nullif(application_name, '')), state) AS description,
        coalesce(state = 'active' AND xact_start > statement_timestamp() - interval '1 minute', false)
            AS is_brief
    FROM process
    WHERE pid <> pg_backend_pid() AND NOT is_vacuum AND leader_pid IS NULL
        AND pid NOT IN (SELECT pid FROM pg_stat_replication WHERE state <> 'startup')
),

prepared AS MATERIALIZED (
    SELECT transaction, prepared, d.oid AS datid, format('prepared transaction %L', gid) AS subject,
        format('It is in database %I. COMMIT PREPARED may be what you need.', database) AS advice,
        concat(CASE WHEN database <> current_database() THEN '/* in its database */ ' END,
            format('ROLLBACK PREPARED %L', gid)) AS remedy
    FROM pg_prepared_xacts JOIN pg_database d ON datname = database
),

-- A connected standby only passes on what its queries and logical slots need.  So this
-- ends those, and leaves every standby's connection and slot alone.
on_standby (remedy) AS (
    SELECT concat('/* on the standby; the checkup there tells more */'
        ' SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_xmin = %1$L'
        ' AND pid <> pg_backend_pid() AND datid IS NOT NULL AND pg_is_in_recovery();'
        ' SELECT CASE WHEN NOT temporary THEN pg_drop_replication_slot(slot_name) END'
        ' FROM pg_replication_slots, pg_catalog.pg_terminate_backend(active_pid, 10000)'
        ' WHERE slot_type = ''logical'' AND age(catalog_xmin) >= age(%1$L::xid) AND pg_is_in_recovery()',
        CASE WHEN version >= 17 THEN ' AND NOT synced;'
            ' SELECT pg_sync_replication_slots() FROM pg_replication_slots WHERE synced'
            ' AND age(catalog_xmin) >= age(%1$L::xid) AND pg_is_in_recovery()'
            ' AND NOT current_setting(''sync_replication_slots'')::bool LIMIT 1' END)
    FROM server
),

slot AS (
    SELECT s.*, CASE WHEN xmin IS NULL OR age(catalog_xmin) > age(xmin) THEN catalog_xmin ELSE xmin END AS oldest,
        (SELECT inactive_since FROM (SELECT s.*) own) AS idle_since,
        (SELECT synced FROM (SELECT s.*) own) AND pg_is_in_recovery() AS is_copy
    FROM pg_replication_slots s, (SELECT NULL::timestamptz AS inactive_since, false AS synced) before_17
    WHERE wal_status IS DISTINCT FROM 'lost'
),

-- "own_xid" is what it writes with.  With no "datid" it holds back all databases.
holder (subject, xmin, own_xid, datid, catalogs_only, since, is_brief, is_abandoned, advice, remedy) AS (
    SELECT 'session ' || pid,
        CASE WHEN backend_xmin IS NULL OR age(backend_xid) > age(backend_xmin)
            THEN backend_xid ELSE backend_xmin END,
        backend_xid, datid, false, xact_start, is_brief, false, format('(%s)', description),
        format('SELECT pg_terminate_backend(%s)', pid)
    FROM session
    UNION ALL
    SELECT subject, transaction, transaction, datid, false, prepared, false, false, advice, remedy
    FROM prepared
    UNION ALL
    SELECT format('standby %L', application_name), backend_xmin, NULL, NULL, false, NULL, false, false,
        'A query or a logical slot there needs them.', format(remedy, backend_xmin)
    FROM pg_stat_replication, on_standby
    WHERE pid IN (SELECT pid FROM pg_stat_activity WHERE datid IS NULL)
    UNION ALL
    SELECT 'slot ' || slot_name, oldest, NULL, NULL, xmin IS NULL,
        CASE WHEN NOT is_copy THEN idle_since END, false, NOT active AND NOT is_copy,
        CASE WHEN slot_name = 'pg_conflict_detection' THEN 'Subscriptions keep them to detect conflicts.'
            WHEN active AND slot_type = 'physical' THEN 'A query or a logical slot on its standby needs them.'
            ELSE 'Whatever reads from this slot must be set up anew once it is dropped.' END,
        CASE WHEN slot_name = 'pg_conflict_detection' AND version >= 19 THEN
                (SELECT (SELECT '/* one at a time */ ' || string_agg(format(concat(
                        CASE WHEN subdbid <> server.datid THEN '/* in its database */ ' END,
                        CASE WHEN subenabled THEN 'ALTER SUBSCRIPTION %1$I DISABLE; ' END,
                        'ALTER SUBSCRIPTION %1$I SET (retain_dead_tuples = false)',
                        CASE WHEN subenabled THEN '; ALTER SUBSCRIPTION %1$I ENABLE' END), subname), '; ')
                    FROM pg_subscription WHERE subretaindeadtuples)
                 FROM (SELECT false AS subretaindeadtuples) before_19)
            WHEN is_copy THEN format('/* on the primary; then sync the slots here */'
                ' SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots,'
                ' pg_catalog.pg_terminate_backend(active_pid, 10000) WHERE slot_name = %L', slot_name)
            WHEN NOT active THEN format('SELECT pg_catalog.pg_drop_replication_slot(%L)', slot_name)
            WHEN slot_type = 'physical' THEN format(remedy, oldest)
            -- A slot that is still being created goes with its session, too.
            WHEN temporary OR confirmed_flush_lsn IS NULL
                THEN format('SELECT pg_terminate_backend(%s)', active_pid)
            ELSE format('SELECT pg_catalog.pg_drop_replication_slot(%L)'
                ' FROM pg_catalog.pg_terminate_backend(%s, 10000)', slot_name, active_pid) END
    FROM slot, on_standby, server
),

-- Every new snapshot, on a standby too, is as old as the oldest transaction that writes.
-- Only that one is to blame.  And nothing is held back until a transaction has ended since.
culprit AS MATERIALIZED (
    SELECT h.*, age(xmin) AS age
    FROM holder h, server
    WHERE (NOT is_standby OR current_setting('hot_standby_feedback')::bool)
        AND (xmin = own_xid OR is_abandoned OR NOT EXISTS (SELECT FROM holder w WHERE w.own_xid = h.xmin))
        AND age(xmin) > age(pg_snapshot_xmax(pg_current_snapshot())::xid)
),

-- A heap that is still due after a VACUUM shows the harm, which the oldest in reach has done.
harm AS (
    SELECT DISTINCT ON (subject) subject, name, dead
    FROM (SELECT c.*, name, dead, vacuumed_at, rank() OVER (PARTITION BY h.oid ORDER BY age DESC)
          FROM heap h, culprit c, server s
          WHERE dead > greatest(dead_threshold, 1000) AND vacuumed_at IS NOT NULL
              AND (c.datid IS NULL OR c.datid = s.datid OR is_shared
                  OR c.own_xid IN (SELECT xmin FROM holder, server WHERE holder.datid = server.datid))
              AND (is_catalog OR NOT catalogs_only OR (options ->> 'user_catalog_table')::bool)) pairs
    WHERE rank = 1 AND NOT is_brief AND coalesce(since < vacuumed_at, is_abandoned)
        -- The counters cannot tell whether the rows died before that VACUUM, so spare the young.
        AND (since IS NULL OR since < statement_timestamp() - interval '60 seconds')
    ORDER BY subject, dead DESC
),

held AS (
    SELECT severity, 'blocked', subject,
        concat_ws(' ', format('It holds back the dead rows of the last %s transaction%s%s%s.', age,
                CASE WHEN age > 1 THEN 's' END,
                CASE WHEN catalogs_only THEN ', in the catalogs' END, ', since ' || date_trunc('second', since)),
            CASE WHEN name IS NOT NULL THEN format('%s was vacuumed meanwhile, and has %s dead rows.'
                ' bench_vacuum_blockers can tell whether it holds those.', name, dead) END, advice),
        remedy, age::float8
    FROM culprit LEFT JOIN harm USING (subject), counter,
        LATERAL (SELECT CASE WHEN age >= 1000 THEN statement_timestamp() - since END) t (held_for),
        LATERAL (SELECT CASE
            WHEN age >= critical_age THEN 'critical'
            WHEN age >= freeze_age / 20 OR held_for >= interval '1 hour' OR name IS NOT NULL THEN 'warning'
            WHEN held_for >= interval '5 minutes' OR (is_abandoned AND age >= 10000) THEN 'notice' END) s (severity)
    WHERE problem = 'wraparound' AND severity IS NOT NULL
),

-- VACUUM takes ShareUpdateExclusiveLock on a table, and RowExclusiveLock on its indexes.
lock AS MATERIALIZED (
    SELECT l.*, coalesce(indrelid, relation) AS table_id,
        mode IN ('ShareLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock')
            OR (mode = 'ShareUpdateExclusiveLock' AND indrelid IS NULL) AS conflicts
    FROM pg_locks l LEFT JOIN pg_index ON indexrelid = relation, server
    WHERE NOT is_standby AND (locktype = 'transactionid' OR (locktype = 'relation' AND database IN (0, datid)))
),

-- The tables that are due, or that a VACUUM waits for.  That can be a partitioned one too.
wanted (table_id, name, dead) AS MATERIALIZED (
    SELECT oid, name, dead FROM heap, server
    WHERE is_due OR xid_age > least(xid_limit, (options ->> 'autovacuum_freeze_max_age')::float8)
        OR mxid_age > least(mxid_limit, (options ->> 'autovacuum_multixact_freeze_max_age')::float8)
    UNION
    SELECT table_id, coalesce(name, table_id::regclass::text), coalesce(dead, 0)
    FROM lock JOIN process USING (pid) LEFT JOIN heap ON oid = table_id
    WHERE is_vacuum AND NOT granted AND table_id IS NOT NULL
),

-- VACUUM must queue behind a request that is not granted yet, too.  That one counts only if it
-- waits for a lock which would let VACUUM in, or else the holder is the cause of both waits.
locked AS (
    SELECT CASE WHEN bool_and(is_brief) THEN 'notice' ELSE 'warning' END, 'blocked',
        coalesce('session ' || s.pid, p.subject) AS subject,
        format('Its lock keeps VACUUM out of %s%s. %s%s', min(name),
            ' and ' || nullif(count(DISTINCT name) - 1, 0) || ' more',
            CASE WHEN NOT bool_and(l.granted)
                THEN format('It is waiting for that lock, behind the sessions %s. ', pg_blocking_pids(s.pid)) END,
            coalesce('(' || min(description) || ')', min(p.advice))),
        coalesce('SELECT pg_terminate_backend(' || s.pid || ')', min(p.remedy)), sum(dead)::float8
    FROM lock l JOIN wanted w USING (table_id)
        LEFT JOIN session s ON s.pid = l.pid
        LEFT JOIN (prepared p JOIN lock x ON x.transactionid = p.transaction AND x.pid IS NULL)
            ON x.virtualtransaction = l.virtualtransaction AND l.pid IS NULL
    WHERE l.conflicts AND (s.pid IS NOT NULL OR p.subject IS NOT NULL)
        AND (l.granted OR (l.mode <> 'ShareUpdateExclusiveLock'
            AND w.table_id NOT IN (SELECT table_id FROM lock WHERE granted AND conflicts AND table_id IS NOT NULL)))
    GROUP BY s.pid, p.subject
),

-- Autovacuum

turned_off AS (
    SELECT 'warning', 'autovacuum_off', 'server',
        format('"%s" is off, so autovacuum runs only to prevent wraparound.', name),
        format('/* one at a time */ ALTER SYSTEM SET %s = on; SELECT pg_reload_conf()', name),
        'Infinity'::float8
    FROM unnest('{autovacuum, track_counts}'::text[]) name, server
    WHERE NOT current_setting(name)::bool AND NOT is_standby
    UNION ALL
    (SELECT DISTINCT ON (name) 'warning', 'autovacuum_off', name,
        format('%s is due, with %s dead and %s inserted rows, but "autovacuum_enabled" is off.',
            it, dead, inserted),
        format('ALTER TABLE %s RESET (autovacuum_enabled, toast.autovacuum_enabled)', name), dead
    FROM heap WHERE is_due AND NOT (options ->> 'autovacuum_enabled')::bool
    ORDER BY name, dead DESC)
),

-- A small, busy table passes its threshold many times over between two visits, and a bulk
-- load does so at once.  Neither is worth a warning.
behind AS (
    SELECT CASE WHEN by_dead AND NOT is_running AND (dead >= 100000 OR (dead >= 10000 AND
            coalesce(vacuumed_at < statement_timestamp() - 5 * naptime, true)))
            THEN 'warning' ELSE 'notice' END,
        'behind', name,
        concat(CASE WHEN by_dead
            THEN format('%s has %s dead rows, and is due at %s.', it, dead, round(dead_threshold))
            ELSE format('%s has %s inserted rows, and is due at %s.', it, inserted, round(insert_threshold)) END,
            CASE WHEN is_running THEN ' A VACUUM is at work on it.'
                ELSE ' Its last VACUUM ended at ' || date_trunc('second', vacuumed_at) || '.' END),
        CASE WHEN lower(options ->> 'vacuum_index_cleanup') IN ('off', 'false', 'no', '0')
            THEN 'VACUUM (INDEX_CLEANUP ON) ' ELSE 'VACUUM ' END || name, dead::float8
    FROM heap, server, LATERAL (SELECT dead > 2 * dead_threshold + 1000,
        oid IN (SELECT relid FROM pg_stat_progress_vacuum WHERE datname = current_database() AND relid IS NOT NULL)
    ) b (by_dead, is_running)
    WHERE by_dead OR inserted > 2 * insert_threshold + 1000000
),

-- pg_class knows of rows that the counters never saw arrive.
no_statistics AS (
    SELECT 'warning', 'no_statistics', name,
        format('%s has about %s rows, but its counters were lost, as after a crash, a reset or a promotion.'
            ' Autovacuum does not know of the rows that died before.', it, tuples::int8),
        CASE WHEN is_toast THEN 'VACUUM ' ELSE 'ANALYZE ' END || name, pages
    FROM heap
    WHERE (pages >= 1000 OR tuples >= 100000) AND vacuumed_at IS NULL AND current_setting('track_counts')::bool
        AND pg_stat_get_analyze_count(oid) + pg_stat_get_autoanalyze_count(oid) = 0
        AND pg_stat_get_tuples_inserted(oid) < tuples / 2
),

-- Index passes

indexed AS MATERIALIZED (
    SELECT indrelid AS oid,
        count(*) FILTER (WHERE relpages::float8 * current_setting('block_size')::int >=
            pg_size_bytes(current_setting('min_parallel_index_scan_size'))) AS large_indexes,
        string_agg(indexrelid::regclass::text, ', ' ORDER BY indexrelid) FILTER (WHERE amname = 'gin' AND
            NOT EXISTS (SELECT FROM pg_options_to_table(reloptions)
                WHERE CASE WHEN option_name = 'fastupdate' THEN NOT option_value::bool END)) AS pending_lists
    FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am a ON a.oid = relam
    WHERE indisready AND pg_stat_get_dead_tuples(indrelid) > 0
    GROUP BY indrelid
),

-- How the dead rows lie is unknown, so take the way that needs the most memory.  The counter
-- can be ANALYZE's estimate, and gets a tenth more.  The heap may have grown since its pages
-- were counted; if they never were, each row may have a page of its own.
spread AS MATERIALIZED (
    SELECT h.*, large_indexes, pending_lists, 1.1 * dead::float8 AS items, pages_now,
        ceil(pages_now / 256) AS groups,
        16 + 8 * floor(least(most_rows_per_page,
            CASE WHEN tuples > 0 THEN 1.1 * (live + dead) / pages_now END) / 64) +
            24 * current_setting('debug_assertions')::bool::int AS bitmap_bytes
    FROM heap h JOIN indexed USING (oid), server, LATERAL (SELECT greatest(1, CASE
        WHEN tuples = 0 THEN greatest(pages, least(live + dead, pages + pg_stat_get_mod_since_analyze(oid)))
        ELSE pages * (1 + greatest(0, least(live + dead - tuples,
            CASE WHEN NOT is_toast THEN pg_stat_get_mod_since_analyze(oid) END)) / tuples) END)) p (pages_now)
    WHERE lower(coalesce(options ->> 'vacuum_index_cleanup', 'auto')) NOT IN ('off', 'false', 'no', '0')
),

-- Before 17 an item takes 6 bytes.  From 17 on, each group of 256 pages has a node of a radix
-- tree, which reaches its largest size at 65 pages, and a page with four items or more has a
-- bitmap too.  The rest is what the allocators add: see the model of the server's TidStore.
needs AS MATERIALIZED (
    SELECT name, it, dead, pending_lists, run, setting,
        CASE WHEN version < 17 THEN least(memory, 2 ^ 30) ELSE memory END AS memory,
        CASE WHEN version < 17 THEN 6 * (items + most_rows_per_page) + 8
            WHEN workers > 0 AND large_indexes > 1
                THEN 1.25 * (least(42 * items, 2622 * groups) + bitmaps) + 1536 * 1024
            ELSE 1.08 * (least(48 * items, 32 * items + 16 * groups, 2112 * groups) + bitmaps) +
                1024 * CASE WHEN dead > 64 THEN 208 WHEN dead > 32 THEN 80 ELSE 48 END END AS bytes
    FROM spread, server,
        LATERAL (SELECT bitmap_bytes * least(pages_now, items / 4, greatest(items - 65 * groups, 0) / 3)) b (bitmaps),
        LATERAL (VALUES
            ('autovacuum', 'autovacuum_work_mem', worker_memory,
                least(coalesce(current_setting('autovacuum_max_parallel_workers', true), '0')::int,
                    nullif((options ->> 'autovacuum_parallel_workers')::float8, -1))),
            ('a manual VACUUM', 'maintenance_work_mem', manual_memory,
                current_setting('max_parallel_maintenance_workers')::int)
        ) r (run, setting, memory, workers)
),

index_passes AS (
    SELECT CASE WHEN pending_lists IS NOT NULL OR bool_or(bytes > 2 * memory) THEN 'warning' ELSE 'notice' END,
        'index_passes', name,
        concat(format('%s has %s dead rows. To scan the indexes only once, %s. bench_vacuum_plan can tell exactly.',
                it, dead, string_agg(format('%s may need %s = %s, and has %s', run, setting,
                    pg_size_pretty(bytes::int8), pg_size_pretty(memory::int8)), '; ' ORDER BY setting)
                FILTER (WHERE bytes > memory)),
            CASE WHEN version < 17 AND max(bytes) > 2 ^ 30
                THEN ' This version cannot use more than 1 GB, so vacuum the table more often.' END,
            ' A second pass can leave stale entries in a GIN index that has "fastupdate" on, and so cause wrong'
            ' query results. That concerns ' || pending_lists || '.'),
        format('/* one at a time */ SET maintenance_work_mem = %L; VACUUM %s; RESET maintenance_work_mem',
            ceil(least(greatest(max(bytes), manual_memory) / 2 ^ 20,
                CASE WHEN version < 17 THEN 1024 ELSE 2097151 END)) || 'MB', name),
        max(bytes / memory)
    FROM needs, server
    GROUP BY name, it, dead, pending_lists, version, manual_memory
    HAVING bool_or(bytes > memory)
)

-- Of equal severity, a cause comes before what it causes.
SELECT severity, problem, subject, detail, remedy
FROM (TABLE held UNION ALL TABLE locked UNION ALL TABLE wraparound UNION ALL TABLE turned_off
    UNION ALL TABLE no_statistics UNION ALL TABLE index_passes UNION ALL TABLE behind
) found (severity, problem, subject, detail, remedy, weight)
ORDER BY array_position('{critical, warning, notice}', severity),
    array_position('{blocked, wraparound, multixact_wraparound, autovacuum_off, no_statistics, index_passes,'
        ' behind}', problem),
    weight DESC, subject
$checkup$;

COMMENT ON FUNCTION bench_vacuum_checkup() IS
    'list what keeps VACUUM from its work, the worst first, each with a remedy';
REVOKE EXECUTE ON FUNCTION bench_vacuum_checkup() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION bench_vacuum_checkup() TO pg_monitor;
