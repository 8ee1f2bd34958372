/*-------------------------------------------------------------------------
 *
 * catalog.c
 *	  The named workloads.
 *
 * dense, sparse and uuid are the cases of Masahiko Sawada's talk "PostgreSQL
 * Meets ART" (2024).  thread_* come from the pgsql-hackers thread "[PoC]
 * Improve dead tuple storage for lazy vacuum", and even, middle, tail and ends
 * follow the thread "Boundary value check in lazy_tid_reaped()".
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/harness/workload/workload.h"
#include "common/args.h"

/* clang-format off */
static const Workload workloads[] = {
	{"dense", 442478, 226, ORDER_HEAP, dead_at_start, 0.5,
	 "all rows dead in the first half of the blocks"},
	{"sparse", 442478, 226, ORDER_HEAP, dead_one_in_four_blocks, NO_FRACTION,
	 "one random row dead in every fourth block"},
	{"even", 442478, 226, ORDER_HEAP, dead_evenly, 0.2,
	 "every fifth row dead"},
	{"middle", 442478, 226, ORDER_HEAP, dead_in_middle, 0.2,
	 "all rows dead in the middle 20% of the blocks"},
	{"tail", 442478, 226, ORDER_HEAP, dead_at_end, 0.2,
	 "all rows dead in the last 20% of the blocks"},
	{"ends", 442478, 226, ORDER_HEAP, dead_at_both_ends, 0.2,
	 "all rows dead in the first and last 10% of the blocks"},
	{"uuid", 540541, 185, ORDER_SHUFFLED, dead_at_random, 0.25,
	 "25% of narrow rows dead at random"},
	{"thread_dense", 1000000, 100, ORDER_SHUFFLED, dead_in_pattern, NO_FRACTION,
	 "all rows dead in the first 1,000 of every 1,100 blocks",
	 .pattern = {MaxOffsetNumber, 1, 1000, 1100}},
	{"thread_sparse", 10000000, 100, ORDER_SHUFFLED, dead_in_pattern, NO_FRACTION,
	 "offsets 50 and 100 dead in every 1,000th block",
	 .pattern = {2, 50, 1, 1000}},
	{"oltp_20", 1639345, 61, ORDER_SHUFFLED, dead_at_random, 0.2,
	 "20% of rows dead at random"},
	{"oltp_2", 1639345, 61, ORDER_SHUFFLED, dead_at_random, 0.02,
	 "2% of rows dead at random"},
	{"oltp_tenth", 1639345, 61, ORDER_SHUFFLED, dead_at_random, 0.001,
	 "0.1% of rows dead at random"},
	{"narrow_5", 540541, 185, ORDER_SHUFFLED, dead_at_random, 0.05,
	 "5% of narrow rows dead at random"},
	{"clustered", 1639345, 61, ORDER_SHUFFLED, dead_in_runs, 0.1,
	 "10% of rows dead, in runs that average 500 rows"},
	{"wide", 5000000, 8, ORDER_SHUFFLED, dead_at_random, 0.1,
	 "10% of wide rows dead at random"},
};

/* These show whether a store's gains hold beyond the workloads above. */
static const Workload shapes[] = {
	{"uneven_random", 800000, 200, ORDER_SHUFFLED, dead_at_random, 0.1,
	 "20 to 200 rows a block, 10% dead at random",
	 .uneven = true},
	{"uneven_clustered", 800000, 200, ORDER_SHUFFLED, dead_in_runs, 0.1,
	 "20 to 200 rows a block, 10% dead in runs that average 500 rows",
	 .uneven = true},
	{"uneven_dense", 800000, 200, ORDER_SHUFFLED, dead_at_start, 0.5,
	 "20 to 200 rows a block, all dead in the first half of the blocks",
	 .uneven = true},
	{"skewed", 1000000, 100, ORDER_SHUFFLED, dead_skewed, 0.1,
	 "10% of rows dead, at a density that changes every 100 blocks"},
	{"rows_291", 500000, 291, ORDER_SHUFFLED, dead_at_random, 0.1,
	 "the most rows that an 8 kB page holds, 10% dead at random"},
	{"rows_1200", 250000, 1200, ORDER_SHUFFLED, dead_at_random, 0.05,
	 "about the most rows that a 32 kB page holds, 5% dead at random"},
	{"high_blocks", 1000000, 61, ORDER_SHUFFLED, dead_at_random, 0.05,
	 "the highest block numbers, 5% of rows dead at random",
	 .high_blocks = true},
	{"random_load", 500000, 61, ORDER_SHUFFLED, dead_at_random, 0.05,
	 "5% of rows dead at random, and the blocks set in random order",
	 .random_load = true},
};
/* clang-format on */

const WorkloadCatalog standard_workloads = {"workload", workloads,
											lengthof(workloads)};
const WorkloadCatalog other_shapes = {"shape", shapes, lengthof(shapes)};

/* Returns a copy, for the caller to resize. */
Workload
workload_by_name(const WorkloadCatalog *catalog, const char *typed)
{
	return catalog->workloads[name_lookup(catalog->kind, typed,
										  &catalog->workloads[0].name,
										  catalog->count, sizeof(Workload))];
}
