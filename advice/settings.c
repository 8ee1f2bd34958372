/*-------------------------------------------------------------------------
 *
 * settings.c
 *	  The settings that a VACUUM runs with: this session's, or an autovacuum worker's.
 *
 * A worker starts with the postmaster's values, and then takes those that ALTER ROLE
 * and ALTER DATABASE give to the bootstrap superuser in its database.
 *
 * A session whose own role, options or SET override a setting has forgotten the
 * postmaster's value.  The configuration files do not tell it for sure: they lack
 * the command line, and may have changed since they were loaded.  So we then ask a
 * background worker, which inherits the values just as autovacuum does.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_database.h"
#include "catalog/pg_db_role_setting.h"
#include "miscadmin.h"
#include "postmaster/autovacuum.h"
#include "postmaster/bgworker.h"
#include "storage/dsm.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/guc_tables.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "advice/settings.h"
#include "common/relation/catalog.h"

static const char *const setting_names[NUM_VACUUM_SETTINGS] = {
	[SETTING_WORK_MEM] = "maintenance_work_mem",
#ifdef HAVE_DEAD_TID_STORE
	[SETTING_DEAD_TID_STORE] = "dead_tid_store",
#endif
#ifdef HAVE_PARALLEL_HEAP_VACUUM
	[SETTING_PARALLEL_HEAP] = "parallel_heap_vacuum",
	[SETTING_PARALLEL_TABLE_PAGES] = "min_parallel_table_scan_size",
#endif
	[SETTING_COST_DELAY] = "vacuum_cost_delay",
	[SETTING_COST_LIMIT] = "vacuum_cost_limit",
	[SETTING_COST_HIT] = "vacuum_cost_page_hit",
	[SETTING_COST_MISS] = "vacuum_cost_page_miss",
	[SETTING_COST_DIRTY] = "vacuum_cost_page_dirty",
	[SETTING_PARALLEL_WORKERS] = "max_parallel_maintenance_workers",
	[SETTING_ALL_PARALLEL_WORKERS] = "max_parallel_workers",
	[SETTING_PARALLEL_INDEX_PAGES] = "min_parallel_index_scan_size",
#if PG_VERSION_NUM >= 160000
	[SETTING_RING_KB] = "vacuum_buffer_usage_limit",
#endif
#if PG_VERSION_NUM >= 180000
	[SETTING_EAGER_FAILURE_RATE] = "vacuum_max_eager_freeze_failure_rate",
#endif
	[SETTING_FREEZE_MIN_AGE] = "vacuum_freeze_min_age",
	[SETTING_FREEZE_TABLE_AGE] = "vacuum_freeze_table_age",
	[SETTING_MULTIXACT_FREEZE_MIN_AGE] = "vacuum_multixact_freeze_min_age",
	[SETTING_MULTIXACT_FREEZE_TABLE_AGE] = "vacuum_multixact_freeze_table_age",
	[SETTING_FAILSAFE_AGE] = "vacuum_failsafe_age",
	[SETTING_MULTIXACT_FAILSAFE_AGE] = "vacuum_multixact_failsafe_age",
};

/* No setting of ours can be negative. */
#define UNKNOWN (-1)

/* Autovacuum is serial before 19. */
#if PG_VERSION_NUM >= 190000
#define parallel_workers_option(options) \
	((options)->autovacuum_parallel_workers)
#else
#define parallel_workers_option(options) 0
#define autovacuum_max_parallel_workers 0
#endif

/* A setting never moves, and before 16 finding it takes a search. */
static struct config_generic *
find_setting(VacuumSetting setting)
{
	static struct config_generic *found[NUM_VACUUM_SETTINGS];

#if PG_VERSION_NUM >= 160000
	if (found[setting] == NULL)
		found[setting] =
			find_option(setting_names[setting], false, false, ERROR);
#else
	for (int i = 0; found[setting] == NULL; i++)
	{
		if (strcmp(get_guc_variables()[i]->name, setting_names[setting]) == 0)
			found[setting] = get_guc_variables()[i];
	}
#endif
	return found[setting];
}

/* The part that depends on a setting's type.  From 19 on the cast compiles, and is wrong. */
#if PG_VERSION_NUM >= 190000
#define TYPED(setting, type) (&(setting)->_##type)
#else
#define TYPED(setting, type) ((struct config_##type *) (setting))
#endif

#define SETTING_FIELD(setting, field) \
	((setting)->vartype == PGC_ENUM ? TYPED(setting, enum)->field : \
	 (setting)->vartype == PGC_BOOL ? TYPED(setting, bool)->field : \
	 (setting)->vartype == PGC_REAL ? TYPED(setting, real)->field : \
									  TYPED(setting, int)->field)

static bool
parse_setting(struct config_generic *setting, const char *typed, double *value)
{
	int whole = 0;
	bool is_on = false;
	bool is_valid;

	if (setting->vartype == PGC_REAL)
		return parse_real(typed, value, setting->flags, NULL) &&
			   *value >= TYPED(setting, real)->min &&
			   *value <= TYPED(setting, real)->max;

	if (setting->vartype == PGC_BOOL)
	{
		is_valid = parse_bool(typed, &is_on);
		whole = is_on;
	}
	else if (setting->vartype == PGC_ENUM)
		is_valid =
			config_enum_lookup_by_name(TYPED(setting, enum), typed, &whole);
	else
		is_valid = parse_int(typed, &whole, setting->flags, NULL) &&
				   whole >= TYPED(setting, int)->min &&
				   whole <= TYPED(setting, int)->max;
	*value = whole;
	return is_valid;
}

VacuumSettings
session_vacuum_settings(void)
{
	VacuumSettings settings = {0};

	for (int i = 0; i < NUM_VACUUM_SETTINGS; i++)
		settings.value[i] = SETTING_FIELD(find_setting(i), variable[0]);
	return settings;
}

static VacuumSettings
unknown_settings(void)
{
	VacuumSettings settings = {0};

	for (int i = 0; i < NUM_VACUUM_SETTINGS; i++)
		settings.value[i] = UNKNOWN;
	return settings;
}

static bool
all_known(const VacuumSettings *settings)
{
	for (int i = 0; i < NUM_VACUUM_SETTINGS; i++)
	{
		if (settings->value[i] == UNKNOWN)
			return false;
	}
	return true;
}

/* Sources are taken strongest first, so each only fills the gaps. */
static void
fill_gaps(VacuumSettings *settings, const VacuumSettings *source)
{
	for (int i = 0; i < NUM_VACUUM_SETTINGS; i++)
	{
		if (settings->value[i] == UNKNOWN)
			settings->value[i] = source->value[i];
	}
}

/* As the server does, pass over a value that it would not accept. */
static void
assign(VacuumSettings *settings, const char *name, const char *typed)
{
	for (int i = 0; i < NUM_VACUUM_SETTINGS; i++)
	{
		double value;

		if (typed != NULL && pg_strcasecmp(name, setting_names[i]) == 0 &&
			parse_setting(find_setting(i), typed, &value))
			settings->value[i] = value;
	}
}

/* Either OID may be invalid, which stands for all. */
static void
fill_from_catalog(VacuumSettings *settings, Oid database, Oid role)
{
	Relation catalog = table_open(DbRoleSettingRelationId, AccessShareLock);
	VacuumSettings found = unknown_settings();
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&keys[0], Anum_pg_db_role_setting_setdatabase,
				BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(database));
	ScanKeyInit(&keys[1], Anum_pg_db_role_setting_setrole,
				BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(role));
	scan = systable_beginscan(catalog, DbRoleSettingDatidRolidIndexId, true,
							  NULL, lengthof(keys), keys);
	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		bool isnull;
		Datum item = heap_getattr(tuple, Anum_pg_db_role_setting_setconfig,
								  RelationGetDescr(catalog), &isnull);
		ArrayIterator items;

		if (isnull)
			continue;
		items = array_create_iterator(DatumGetArrayTypeP(item), 0, NULL);
		while (array_iterate(items, &item, &isnull))
		{
			char *name;
			char *typed;

			if (isnull)
				continue;
			/* Not ParseLongOption(), whose results need free() before 16. */
			name = TextDatumGetCString(item);
			if ((typed = strchr(name, '=')) != NULL)
				*typed++ = '\0';
			assign(&found, name, typed);
		}
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	fill_gaps(settings, &found);
}

/* What RESET would give is the postmaster's, unless it came from further up. */
static void
fill_from_session(VacuumSettings *settings)
{
	for (int i = 0; i < NUM_VACUUM_SETTINGS; i++)
	{
		const struct config_generic *setting = find_setting(i);

		if (settings->value[i] == UNKNOWN && setting->reset_source <= PGC_S_ARGV)
			settings->value[i] = SETTING_FIELD(setting, reset_val);
	}
}

/* It connects to no database, so nothing overrides what it inherits. */
void
bench_server_settings_main(Datum segment_handle)
{
	dsm_segment *segment;

	BackgroundWorkerUnblockSignals();

	/* It is gone if the session that asked was cancelled. */
	segment = dsm_attach(DatumGetUInt32(segment_handle));
	if (segment != NULL)
		*(VacuumSettings *) dsm_segment_address(segment) =
			session_vacuum_settings();
}

/* Leaves the gaps if the server has no room for a worker. */
static void
fill_from_worker(VacuumSettings *settings, Oid function)
{
	dsm_segment *segment =
		dsm_create(sizeof(VacuumSettings), DSM_CREATE_NULL_IF_MAXSEGMENTS);
	BackgroundWorker worker = {
		.bgw_name = "bench_radix_tree settings",
		.bgw_flags = BGWORKER_SHMEM_ACCESS,
		.bgw_start_time = BgWorkerStart_ConsistentState,
		.bgw_restart_time = BGW_NEVER_RESTART,
		.bgw_function_name = "bench_server_settings_main",
		.bgw_notify_pid = MyProcPid,
	};
	BackgroundWorkerHandle *handle;
	VacuumSettings *answer;
	char *library;
	char *symbol;

	if (segment == NULL)
		return;
	answer = dsm_segment_address(segment);
	*answer = unknown_settings();

	fmgr_symbol(function, &library, &symbol);
	strlcpy(worker.bgw_library_name, library, sizeof(worker.bgw_library_name));
	worker.bgw_main_arg = UInt32GetDatum(dsm_segment_handle(segment));
	if (RegisterDynamicBackgroundWorker(&worker, &handle) &&
		WaitForBackgroundWorkerShutdown(handle) == BGWH_STOPPED)
		fill_gaps(settings, answer);
	dsm_detach(segment);
}

static void
fill_from_files(VacuumSettings *settings)
{
	const char *files[] = {ConfigFileName,
						   psprintf("%s/%s", DataDir, PG_AUTOCONF_FILENAME)};
	VacuumSettings found = {0};
	ConfigVariable *first = NULL;
	ConfigVariable *last = NULL;

	for (int i = 0; i < NUM_VACUUM_SETTINGS; i++)
		found.value[i] = SETTING_FIELD(find_setting(i), boot_val);

	/* A message about a bad line could show it to a user who may not see it. */
	for (int i = 0; i < lengthof(files); i++)
		ParseConfigFile(files[i], false, NULL, 0, 0, LOG_SERVER_ONLY, &first,
						&last);
	for (const ConfigVariable *line = first; line != NULL; line = line->next)
	{
		if (!line->ignore)
			assign(&found, line->name, line->value);
	}
	fill_gaps(settings, &found);
	settings->doubt =
		"no background worker could be asked for autovacuum's settings, so they are from the configuration files";
}

static VacuumSettings
complete_for_role(VacuumSettings settings, Oid role, Oid function)
{
	fill_from_catalog(&settings, MyDatabaseId, role);
	fill_from_catalog(&settings, InvalidOid, role);
	fill_from_catalog(&settings, MyDatabaseId, InvalidOid);
	fill_from_catalog(&settings, InvalidOid, InvalidOid);
	fill_from_session(&settings);
	if (!all_known(&settings))
		fill_from_worker(&settings, function);
	if (!all_known(&settings))
		fill_from_files(&settings);
	return settings;
}

VacuumSettings
role_vacuum_settings(Oid role, Oid function)
{
	return complete_for_role(unknown_settings(), role, function);
}

/* Autovacuum freezes all that it can in a database that is not meant to change. */
static bool
database_is_template(void)
{
	HeapTuple tuple =
		SearchSysCache1(DATABASEOID, ObjectIdGetDatum(MyDatabaseId));
	Form_pg_database database;
	bool is_template;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for database %u", MyDatabaseId);
	database = (Form_pg_database) GETSTRUCT(tuple);
	is_template = database->datistemplate || !database->datallowconn;
	ReleaseSysCache(tuple);
	return is_template;
}

VacuumSettings
autovacuum_settings(Oid function)
{
	VacuumSettings settings = unknown_settings();

	/* Only the configuration files and the command line can set these. */
	if (autovacuum_work_mem != -1)
		settings.value[SETTING_WORK_MEM] = autovacuum_work_mem;
	if (autovacuum_vac_cost_delay >= 0)
		settings.value[SETTING_COST_DELAY] = autovacuum_vac_cost_delay;
	if (autovacuum_vac_cost_limit > 0)
		settings.value[SETTING_COST_LIMIT] = autovacuum_vac_cost_limit;
	settings.value[SETTING_PARALLEL_WORKERS] = autovacuum_max_parallel_workers;
	if (database_is_template())
	{
		settings.value[SETTING_FREEZE_MIN_AGE] = 0;
		settings.value[SETTING_FREEZE_TABLE_AGE] = 0;
		settings.value[SETTING_MULTIXACT_FREEZE_MIN_AGE] = 0;
		settings.value[SETTING_MULTIXACT_FREEZE_TABLE_AGE] = 0;
	}
	return complete_for_role(settings, BOOTSTRAP_SUPERUSERID, function);
}

static const AutoVacOpts *
options_of(Oid relid)
{
	const StdRdOptions *options = catalog_heap_options(relid);

	if (options == NULL && get_rel_relkind(relid) == RELKIND_TOASTVALUE)
		options = catalog_heap_options(catalog_table_of(relid));
	return options != NULL ? &options->autovacuum : NULL;
}

const AutoVacOpts *
autovacuum_options(Relation heap)
{
	return options_of(RelationGetRelid(heap));
}

bool
autovacuum_shares_cost_limit(Oid relid)
{
	const AutoVacOpts *options = options_of(relid);

	return options == NULL ||
		   (options->vacuum_cost_limit <= 0 && options->vacuum_cost_delay < 0);
}

VacuumSettings
with_table_options(VacuumSettings settings, Relation heap)
{
	const AutoVacOpts *options = autovacuum_options(heap);
	double *value = settings.value;

	if (options == NULL)
		return settings;
	if (options->vacuum_cost_delay >= 0)
		value[SETTING_COST_DELAY] = options->vacuum_cost_delay;
	if (options->vacuum_cost_limit > 0)
		value[SETTING_COST_LIMIT] = options->vacuum_cost_limit;
	if (options->freeze_table_age >= 0)
		value[SETTING_FREEZE_TABLE_AGE] = options->freeze_table_age;
	if (options->freeze_min_age >= 0)
		value[SETTING_FREEZE_MIN_AGE] = options->freeze_min_age;
	if (options->multixact_freeze_table_age >= 0)
		value[SETTING_MULTIXACT_FREEZE_TABLE_AGE] =
			options->multixact_freeze_table_age;
	if (options->multixact_freeze_min_age >= 0)
		value[SETTING_MULTIXACT_FREEZE_MIN_AGE] =
			options->multixact_freeze_min_age;

	/* This option can only lower the setting. */
	if (parallel_workers_option(options) >= 0)
		value[SETTING_PARALLEL_WORKERS] = Min(value[SETTING_PARALLEL_WORKERS],
											  parallel_workers_option(options));
	return settings;
}

char *
memory_setting_text(int64 kb)
{
	if (kb % 1024 == 0)
		return psprintf("%lldMB", (long long) kb / 1024);
	return psprintf("%lldkB", (long long) kb);
}

/* The server's test reads its settings from the variables. */
bool
failsafe_would_trigger(Relation heap, const VacuumSettings *settings)
{
	VacuumSettings session = session_vacuum_settings();
	volatile bool triggers = false;

	vacuum_failsafe_age = settings->value[SETTING_FAILSAFE_AGE];
	vacuum_multixact_failsafe_age =
		settings->value[SETTING_MULTIXACT_FAILSAFE_AGE];
	PG_TRY();
	{
#if PG_VERSION_NUM >= 160000
		struct VacuumCutoffs cutoffs = {.relfrozenxid =
											heap->rd_rel->relfrozenxid,
										.relminmxid = heap->rd_rel->relminmxid};

		triggers = vacuum_xid_failsafe_check(&cutoffs);
#else
		triggers = vacuum_xid_failsafe_check(heap->rd_rel->relfrozenxid,
											 heap->rd_rel->relminmxid);
#endif
	}
	PG_FINALLY();
	{
		vacuum_failsafe_age = session.value[SETTING_FAILSAFE_AGE];
		vacuum_multixact_failsafe_age =
			session.value[SETTING_MULTIXACT_FAILSAFE_AGE];
	}
	PG_END_TRY();
	return triggers;
}
