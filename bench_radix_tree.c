/*-------------------------------------------------------------------------
 *
 * bench_radix_tree.c
 *	  The module: its settings, and what it lists of itself and the machine.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <limits.h>
#include <unistd.h>

#include "storage/fd.h"
#include "utils/guc.h"

#ifdef HAVE_ROARING
#include <roaring/roaring_version.h>
#endif

#include "bench/bitmap/conditions.h"
#include "bench/bitmap/trial.h"
#include "bench/harness/workload/workload.h"
#include "bench/rivals/store.h"
#include "common/call.h"
#include "common/compat.h"
#include "common/settings.h"
#include "radixtree/simd.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(bench_stores);
PG_FUNCTION_INFO_V1(bench_workloads);
PG_FUNCTION_INFO_V1(bench_vacuum_shapes);
PG_FUNCTION_INFO_V1(bench_info);

/* The default_version of the control file. */
#define EXTENSION_VERSION "2.0"

#if defined(__clang__)
#define COMPILER "clang " __clang_version__
#elif defined(__GNUC__)
#define COMPILER "gcc " __VERSION__
#else
#define COMPILER "unknown"
#endif

#ifdef __OPTIMIZE__
#define OPTIMIZED "on"
#else
#define OPTIMIZED "off"
#endif

#ifdef HAVE_ROARING
#define CROARING_VERSION ROARING_VERSION
#else
#define CROARING_VERSION "none"
#endif

#define DEFAULT_REPEATS 3
#define DEFAULT_MAX_LOOKUPS 2000000
#define DEFAULT_SEED 1
#define DEFAULT_MEMORY_LIMIT_KB Min(4 * 1024 * 1024, MAX_KILOBYTES)

int bench_repeats = DEFAULT_REPEATS;
int bench_max_lookups = DEFAULT_MAX_LOOKUPS;
int bench_seed = DEFAULT_SEED;
int bench_memory_limit_kb = DEFAULT_MEMORY_LIMIT_KB;
bool bench_progress = false;
bool bench_control = false;
bool bench_log_timed = false;
bool bench_software_counters = false;

/* fmgr.h declares this from 16 on. */
extern PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	DefineCustomIntVariable(
		"bench_radix_tree.repeats",
		"Sets the number of timed runs of each contender.",
		"Contenders run in turn, and the median is reported.", &bench_repeats,
		DEFAULT_REPEATS, 1, BENCH_MAX_REPEATS, PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomIntVariable(
		"bench_radix_tree.max_lookups",
		"Sets the maximum number of lookups in a timed run.",
		"A larger set of probes is sampled. 0 means all of them.",
		&bench_max_lookups, DEFAULT_MAX_LOOKUPS, 0, INT_MAX, PGC_USERSET, 0,
		NULL, NULL, NULL);
	DefineCustomIntVariable("bench_radix_tree.seed",
							"Sets the seed of generated keys, TIDs and probes.",
							NULL, &bench_seed, DEFAULT_SEED, INT_MIN, INT_MAX,
							PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomIntVariable(
		"bench_radix_tree.memory_limit",
		"Sets the maximum memory that one benchmark call may allocate.", NULL,
		&bench_memory_limit_kb, DEFAULT_MEMORY_LIMIT_KB, 64, MAX_KILOBYTES,
		PGC_SUSET, GUC_UNIT_KB, NULL, NULL, NULL);
	DefineCustomBoolVariable(
		"bench_radix_tree.progress",
		"Sends a notice for each phase of a long benchmark call.", NULL,
		&bench_progress, false, PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable(
		"bench_radix_tree.control",
		"Times the baseline a second time, as the contender \"control\".",
		"Its ratio in bench_ratios() shows how far the machine can be trusted.",
		&bench_control, false, PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable(
		"bench_radix_tree.log_timed",
		"Logs the start and the end of each timed stretch, for a profiler.",
		NULL, &bench_log_timed, false, PGC_SUSET, GUC_NOT_IN_SAMPLE, NULL, NULL,
		NULL);
	DefineCustomBoolVariable(
		"bench_radix_tree.software_counters",
		"Counts software events in place of the CPU's, for tests.", NULL,
		&bench_software_counters, false, PGC_SUSET,
		GUC_NOT_IN_SAMPLE | GUC_NO_SHOW_ALL, NULL, NULL, NULL);
	trial_init();
	conditions_init();

	MarkGUCPrefixReserved("bench_radix_tree");
}

Datum
bench_stores(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);
	List *types = store_types();
	ListCell *cell;

	foreach(cell, types)
	{
		const StoreType *type = lfirst(cell);

		row_text(call, type->name);
		row_bool(call, type->needs == NULL);
		row_text(call,
				 type->needs == NULL ?
					 type->description :
					 psprintf("%s; needs %s", type->description, type->needs));
		row_end(call);
	}
	return bench_call_end(call);
}

static Datum
list_catalog(FunctionCallInfo fcinfo, const WorkloadCatalog *catalog)
{
	BenchCall *call = bench_call_begin(fcinfo);

	for (int i = 0; i < catalog->count; i++)
	{
		const Workload *workload = &catalog->workloads[i];

		row_text(call, workload->name);
		row_int8(call, workload->blocks);
		row_int4(call, workload->rows_per_block);
		row_text(call, probe_order_names[workload->index_order]);
		row_text(call, workload->description);
		row_end(call);
	}
	return bench_call_end(call);
}

Datum
bench_workloads(PG_FUNCTION_ARGS)
{
	return list_catalog(fcinfo, &standard_workloads);
}

Datum
bench_vacuum_shapes(PG_FUNCTION_ARGS)
{
	return list_catalog(fcinfo, &other_shapes);
}

static const char *
cpu_model(void)
{
	FILE *file = AllocateFile("/proc/cpuinfo", "r");
	char line[256];
	char model[sizeof(line)] = "unknown";

	if (file == NULL)
		return "unknown";
	while (fgets(line, sizeof(line), file) != NULL)
	{
		if (sscanf(line, "model name : %255[ -~]", model) == 1)
			break;
	}
	FreeFile(file);
	return pstrdup(model);
}

static void
put_fact(BenchCall *call, const char *name, const char *value)
{
	row_text(call, name);
	row_text(call, value);
	row_end(call);
}

static void
put_setting(BenchCall *call, const char *name, const char *setting)
{
	put_fact(call, name, GetConfigOptionByName(setting, NULL, false));
}

Datum
bench_info(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);

	put_fact(call, "extension_version", EXTENSION_VERSION);
	put_setting(call, "server_version", "server_version");
	put_fact(call, "server_build", PG_VERSION_STR);
	put_fact(call, "croaring_version", CROARING_VERSION);
	put_fact(call, "cpu", cpu_model());
	put_fact(call, "cpu_count", psprintf("%ld", sysconf(_SC_NPROCESSORS_ONLN)));
	put_fact(call, "compiler", COMPILER);
	put_fact(call, "optimization", OPTIMIZED);
	put_fact(call, "vector_instructions", art_simd_name());
	put_setting(call, "assertions", "debug_assertions");
	put_setting(call, "block_size", "block_size");
	put_setting(call, "repeats", "bench_radix_tree.repeats");
	put_setting(call, "max_lookups", "bench_radix_tree.max_lookups");
	put_setting(call, "seed", "bench_radix_tree.seed");
	put_setting(call, "memory_limit", "bench_radix_tree.memory_limit");
	return bench_call_end(call);
}
