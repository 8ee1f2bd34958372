/*-------------------------------------------------------------------------
 *
 * settings.c
 *	  The bench_radix_tree.* settings.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <limits.h>

#include "utils/guc.h"

#include "compat.h"
#include "harness/settings.h"

#define DEFAULT_REPEATS 3
#define DEFAULT_MAX_LOOKUPS 2000000
#define DEFAULT_SEED 1
#define DEFAULT_MEMORY_LIMIT_KB Min(4 * 1024 * 1024, MAX_KILOBYTES)

int bench_repeats = DEFAULT_REPEATS;
int bench_max_lookups = DEFAULT_MAX_LOOKUPS;
int bench_seed = DEFAULT_SEED;
int bench_memory_limit_kb = DEFAULT_MEMORY_LIMIT_KB;
bool bench_progress = false;

void
bench_define_settings(void)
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

	MarkGUCPrefixReserved("bench_radix_tree");
}
