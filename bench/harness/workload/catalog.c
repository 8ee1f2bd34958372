/*-------------------------------------------------------------------------
 *
 * catalog.c
 *	  The named workloads, and the ways in which their rows die.
 *
 * dense, sparse and uuid are the cases of Masahiko Sawada's talk "PostgreSQL
 * Meets ART" (2024).  thread_* come from the pgsql-hackers thread "[PoC]
 * Improve dead tuple storage for lazy vacuum", and even, middle, tail and ends
 * follow the thread "Boundary value check in lazy_tid_reaped()".
 *
 * Each generator first reserves what it expects to need, so that a table too
 * big for memory_limit is refused at once.  dead_fraction is never 0 there.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "bench/harness/workload/workload.h"
#include "bench/rivals/tid.h"
#include "common/args.h"

#define MEAN_RUN_LENGTH 500
#define SKEW_REGION_BLOCKS 100

/* Fractions are taken to nine decimal places, so that 0.29 of 100 is 29. */
#define FRACTION_SCALE UINT64CONST(1000000000)

static uint64
scaled_fraction(const Workload *workload)
{
	return (uint64) rint(workload->dead_fraction * FRACTION_SCALE);
}

static uint64
dirty_blocks(const Workload *workload)
{
	return workload->blocks * scaled_fraction(workload) / FRACTION_SCALE;
}

static void
add_block(const Workload *workload, PassInput *input, uint64 block,
		  const OffsetNumber *offsets, int noffsets)
{
	pass_input_add_block(input, workload_first_block(workload) + block, offsets,
						 noffsets);
}

/* Fill offsets[] with "n" multiples of "step". */
static void
every_nth_offset(OffsetNumber *offsets, int n, int step)
{
	for (int i = 0; i < n; i++)
		offsets[i] = (i + 1) * step;
}

static void
kill_whole_blocks(const Workload *workload, PassInput *input, uint64 first,
				  uint64 count)
{
	OffsetNumber offsets[MaxOffsetNumber];

	pass_input_reserve(
		input, input->nblocks + count,
		workload->uneven ? count * workload->rows_per_block / 2.0 : 0);
	every_nth_offset(offsets, MaxOffsetNumber, 1);
	for (uint64 block = first; block < first + count; block++)
		add_block(workload, input, block, offsets,
				  workload_rows_in_block(workload, block));
}

static void
dead_at_start(const Workload *workload, PassInput *input)
{
	kill_whole_blocks(workload, input, 0, dirty_blocks(workload));
}

static void
dead_in_middle(const Workload *workload, PassInput *input)
{
	uint64 count = dirty_blocks(workload);

	kill_whole_blocks(workload, input, (workload->blocks - count) / 2, count);
}

static void
dead_at_end(const Workload *workload, PassInput *input)
{
	uint64 count = dirty_blocks(workload);

	kill_whole_blocks(workload, input, workload->blocks - count, count);
}

static void
dead_at_both_ends(const Workload *workload, PassInput *input)
{
	uint64 count = dirty_blocks(workload);

	pass_input_reserve(input, count, 0);
	kill_whole_blocks(workload, input, 0, count - count / 2);
	kill_whole_blocks(workload, input, workload->blocks - count / 2, count / 2);
}

static void
dead_one_in_four_blocks(const Workload *workload, PassInput *input)
{
	Rng rng = rng_start(STREAM_DEAD_ROWS);

	pass_input_reserve(input, workload->blocks / 4.0, workload->blocks / 4.0);
	for (uint64 block = 0; block < workload->blocks; block += 4)
	{
		OffsetNumber offset =
			1 + rng_below(&rng, workload_rows_in_block(workload, block));

		add_block(workload, input, block, &offset, 1);
	}
}

void
dead_in_pattern(const Workload *workload, PassInput *input)
{
	const DeadPattern *pattern = &workload->pattern;
	uint64 step = Min(pattern->block_step, workload->blocks);
	uint64 consecutive = Min(pattern->consecutive_blocks, step);
	int noffsets = Min(pattern->dead_per_block,
					   workload->rows_per_block / pattern->offset_step);
	OffsetNumber offsets[MaxOffsetNumber];

	if (consecutive == 0 || noffsets == 0)
		return;

	pass_input_reserve(input,
					   workload->blocks / step * consecutive +
						   Min(workload->blocks % step, consecutive),
					   noffsets);
	every_nth_offset(offsets, noffsets, pattern->offset_step);
	for (uint64 first = 0; first < workload->blocks; first += step)
	{
		uint64 end = Min(first + consecutive, workload->blocks);

		for (uint64 block = first; block < end; block++)
			add_block(workload, input, block, offsets, noffsets);
	}
}

/* For dead rows that are spread over all the table. */
static void
reserve_scattered(const Workload *workload, PassInput *input)
{
	double rows = workload->rows_per_block * (workload->uneven ? 0.5 : 1);
	double fraction = workload->dead_fraction;

	/* Where all rows are dead, the blocks share one list of offsets. */
	pass_input_reserve(input, workload->blocks * (1 - pow(1 - fraction, rows)),
					   fraction < 1 ? workload->blocks * rows * fraction : 0);
}

/* Every n'th row of the table, where n need not be a whole number. */
static void
dead_evenly(const Workload *workload, PassInput *input)
{
	uint64 fraction = scaled_fraction(workload);
	uint64 whole;
	uint64 remainder;
	uint64 carried;
	uint64 next; /* the next dead row, from 1 at the start of the block */
	OffsetNumber offsets[MaxOffsetNumber];

	if (fraction == 0)
		return;
	whole = FRACTION_SCALE / fraction;
	remainder = carried = FRACTION_SCALE % fraction;
	next = whole;

	reserve_scattered(workload, input);
	for (uint64 block = 0; block < workload->blocks; block++)
	{
		int rows = workload_rows_in_block(workload, block);
		int n = 0;

		while (next <= rows)
		{
			offsets[n++] = next;
			next += whole;
			carried += remainder;
			if (carried >= fraction)
			{
				carried -= fraction;
				next++;
			}
		}
		next -= rows;
		add_block(workload, input, block, offsets, n);
	}
}

/* Kill each row of "count" blocks with the given probability. */
static void
kill_at_random(const Workload *workload, PassInput *input, Rng *rng,
			   uint64 first, uint64 count, double probability)
{
	OffsetNumber offsets[MaxOffsetNumber];
	uint64 bits = 0;
	int nbits = 0;

	for (uint64 block = first; block < first + count; block++)
	{
		int rows = workload_rows_in_block(workload, block);
		int n = 0;

		for (int done = 0; done < rows;)
		{
			int take;

			if (nbits == 0)
			{
				bits = rng_biased_bits(rng, probability);
				nbits = 64;
			}
			take = Min(nbits, rows - done);
			n += offsets_from_bits(bits & (PG_UINT64_MAX >> (64 - take)),
								   done + 1, &offsets[n]);
			bits = take < 64 ? bits >> take : 0;
			nbits -= take;
			done += take;
		}
		add_block(workload, input, block, offsets, n);
	}
}

static void
dead_at_random(const Workload *workload, PassInput *input)
{
	Rng rng = rng_start(STREAM_DEAD_ROWS);

	reserve_scattered(workload, input);
	kill_at_random(workload, input, &rng, 0, workload->blocks,
				   workload->dead_fraction);
}

/*
 * Most regions are nearly clean and a few nearly all dead.  For uniform u, the
 * mean of u^(1/f - 1) is f.
 */
static void
dead_skewed(const Workload *workload, PassInput *input)
{
	Rng rng = rng_start(STREAM_DEAD_ROWS);
	double fraction = workload->dead_fraction;

	pass_input_reserve(input, workload->blocks * fraction,
					   workload->blocks * fraction * workload->rows_per_block);
	for (uint64 first = 0; first < workload->blocks; first += SKEW_REGION_BLOCKS)
		kill_at_random(workload, input, &rng, first,
					   Min(SKEW_REGION_BLOCKS, workload->blocks - first),
					   pow(rng_fraction(&rng), 1 / fraction - 1));
}

/* Capped far above any table's rows, to fit an integer. */
static uint64
exponential_length(Rng *rng, double mean)
{
	double length = -Min(mean, 1e17) * log(1 - rng_fraction(rng));

	return (uint64) rint(length);
}

/* Live and dead runs of exponential length, which cross block boundaries. */
static void
dead_in_runs(const Workload *workload, PassInput *input)
{
	Rng rng = rng_start(STREAM_DEAD_ROWS);
	double fraction = workload->dead_fraction;
	double mean_gap = MEAN_RUN_LENGTH * (1 - fraction) / fraction;
	bool dead = false;
	uint64 left = exponential_length(&rng, mean_gap);
	OffsetNumber offsets[MaxOffsetNumber];

	pass_input_reserve(input, workload->blocks * fraction, 0);
	for (uint64 block = 0; block < workload->blocks; block++)
	{
		int rows = workload_rows_in_block(workload, block);
		int n = 0;

		for (int done = 0; done < rows;)
		{
			int take = Min(left, rows - done);

			for (int i = 1; dead && i <= take; i++)
				offsets[n++] = done + i;
			done += take;
			left -= take;
			if (left == 0)
			{
				dead = !dead;
				left =
					exponential_length(&rng, dead ? MEAN_RUN_LENGTH : mean_gap);
			}
		}
		add_block(workload, input, block, offsets, n);
	}
}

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
