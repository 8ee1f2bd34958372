/*-------------------------------------------------------------------------
 *
 * heap_sample.c
 *	  A heap state from a sample of the heap, or from its statistics.
 *
 * The visibility map tells which pages can have dead items, so we sample only those, and
 * know where they lie.  They are cut into equal strata, and one run of neighbours is read
 * in each.  Every open page then gets the dead items of a sampled one from nearby.
 *
 * The size of the server's store follows how many dead pages share a group of 256.  Runs
 * show whether dead pages come in clusters, and so whether a group should copy one run or
 * mix many.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "miscadmin.h"

#include "advice/heap_state.h"
#include "common/memory.h"
#include "common/random.h"

/* More runs narrow the error, and longer ones save seeks. */
#define WANTED_RUNS 512
#define SHORTEST_RUN 2
#define LONGEST_RUN 16

/* Where pages die independently, a group mixes this many of the sample. */
#define MIXED_PAGES 128

/* What heap_state_guess() makes up in place of a sample. */
#define GUESSED_PAGES 4096

typedef struct Sample
{
	Relation heap;
	const Visibility *visibility;
	Rng rng;
	uint32 run_pages;
	uint32 npages;
	ArtTidStore *dead; /* by a page's number in the sample */
	HeapTotals sums;
} Sample;

static Sample
sample_begin(Relation heap, const TableInfo *table,
			 const Visibility *visibility, uint32 run_pages)
{
	return (Sample){.heap = heap,
					.visibility = visibility,
					.rng = rng_start(STREAM_PLAN_SAMPLE),
					.run_pages = run_pages,
					.dead = ArtTidStoreCreateLocal(table->dead_max_bytes, true)};
}

static uint32
count_runs(const Sample *sample)
{
	return sample->npages / sample->run_pages;
}

static int
count_dead_items(const Sample *sample, uint32 page)
{
	OffsetNumber offsets[MaxHeapTuplesPerPage];

	return ArtTidStoreGetBlock(sample->dead, page, offsets, lengthof(offsets));
}

static uint32
choose_run_pages(uint32 npages)
{
	return Min(Min(Max(npages / WANTED_RUNS, SHORTEST_RUN), LONGEST_RUN),
			   npages);
}

/* Up to "npages" numbers below "population", ascending: one run from each stratum. */
static uint32 *
choose_ranks(Rng *rng, uint32 population, uint32 npages, uint32 *count)
{
	uint32 run_pages = choose_run_pages(npages);
	uint32 nruns = npages / run_pages;
	uint32 *ranks =
		MemoryContextAllocHuge(CurrentMemoryContext, npages * sizeof(uint32));

	*count = 0;
	for (uint64 run = 0; run < nruns; run++)
	{
		uint64 first = run * population / nruns;
		uint64 length = (run + 1) * population / nruns - first;
		uint64 start;

		Assert(length >= run_pages);
		start = first + rng_below(rng, length - run_pages + 1);
		for (uint32 i = 0; i < run_pages; i++)
			ranks[(*count)++] = start + i;
	}
	return ranks;
}

BlockNumber *
heap_sample_blocks(BlockNumber pages, uint32 npages, uint32 *count)
{
	Rng rng = rng_start(STREAM_PLAN_SAMPLE);

	return choose_ranks(&rng, pages, npages, count);
}

/*
 * A page's rank is its number among the open ones.  The map may have changed since they
 * were counted, and then we get fewer blocks than we ask for.
 */
static void
choose_blocks(Sample *sample, uint32 npages, HeapSelection *selection)
{
	const Visibility *visibility = sample->visibility;
	BlockNumber open[GROUP_PAGES];
	int nopen = -1; /* until the group is looked up */
	uint32 group = 0;
	uint64 group_rank = 0;
	uint32 count;
	uint32 *chosen; /* ranks, which give way to their blocks */

	memory_limit_require((double) npages * sizeof(uint32), "the sample");
	chosen = choose_ranks(&sample->rng, visibility->open_pages, npages, &count);
	selection->blocks = chosen;
	for (uint32 i = 0; i < count; i++)
	{
		uint32 rank = chosen[i];

		for (; rank >= group_rank + visibility->open_in_group[group]; nopen = -1)
			group_rank += visibility->open_in_group[group++];
		if (nopen < 0)
			nopen = visibility_open_pages(sample->heap, visibility, group, open);
		if (rank - group_rank < (uint64) nopen)
			chosen[selection->nblocks++] = open[rank - group_rank];
	}
}

static void
take_page(void *arg, const HeapPageReport *page)
{
	Sample *sample = arg;

	heap_totals_add_page(&sample->sums, page);
	ArtTidStoreSetBlockOffsets(sample->dead, sample->npages++, page->offsets,
							   page->noffsets);
}

/*
 * How often a dead page and a clean one are neighbours, over how often they would be by
 * chance: near 1 if pages die independently, and near 0 if in clusters.
 */
static double
measure_independence(const Sample *sample)
{
	double dead_share = sample->sums.dead_pages / sample->npages;
	double by_chance = 0;
	double changes = 0;

	for (uint32 page = 1; page < sample->npages; page++)
	{
		CHECK_FOR_INTERRUPTS();
		if (page % sample->run_pages == 0)
			continue;
		by_chance += 2 * dead_share * (1 - dead_share);
		changes += (count_dead_items(sample, page) > 0) !=
				   (count_dead_items(sample, page - 1) > 0);
	}
	return by_chance > 0 ? Min(changes / by_chance, 1) : 1;
}

/*
 * Two standard errors of the dead items, over their number.  With one run a stratum, the
 * variance has to come from the differences between neighbouring runs.
 */
static char *
describe_error(const Sample *sample)
{
	uint32 nruns = count_runs(sample);
	double unread_share =
		1 - (double) sample->npages / sample->visibility->open_pages;
	double squares = 0;
	double previous = 0;

	if (nruns < 2)
		return "too few to tell the error";

	/* The rule of three. */
	if (sample->sums.dead_items == 0)
		return psprintf("none has a dead item, but up to %.2g%% of the rest may",
						Min(300.0 / nruns, 100));

	for (uint32 run = 0; run < nruns; run++)
	{
		double items = 0;

		CHECK_FOR_INTERRUPTS();
		for (uint32 i = 0; i < sample->run_pages; i++)
			items += count_dead_items(sample, run * sample->run_pages + i);
		if (run > 0)
			squares += (items - previous) * (items - previous);
		previous = items;
	}
	return psprintf(
		"the likely error of dead_items is %.0f%%",
		ceil(200 * sqrt(squares / 2 * nruns / (nruns - 1) * unread_share) /
			 sample->sums.dead_items));
}

/* Give the open pages of a group, which start at "rank", their place in the heap state. */
static void
fill_group(Sample *sample, TableInfo *table, uint32 group, uint64 rank,
		   uint32 group_in_state, uint32 mixed_runs)
{
	const Visibility *visibility = sample->visibility;
	uint32 nruns = count_runs(sample);
	BlockNumber open[GROUP_PAGES];
	int nopen = visibility_open_pages(sample->heap, visibility, group, open);
	uint64 run = 0;

	for (int i = 0; i < nopen; i++, rank++)
	{
		BlockNumber block = group_in_state * GROUP_PAGES + open[i] % GROUP_PAGES;
		OffsetNumber offsets[MaxHeapTuplesPerPage];
		int noffsets;

		/* Wrapping around at the ends keeps all runs equally likely. */
		if (i == 0 || rank % sample->run_pages == 0)
			run = (rank * nruns / visibility->open_pages + nruns -
				   mixed_runs / 2 + rng_below(&sample->rng, mixed_runs)) %
				  nruns;
		noffsets = ArtTidStoreGetBlock(
			sample->dead, run * sample->run_pages + rank % sample->run_pages,
			offsets, lengthof(offsets));
		if (noffsets > 0)
			table_info_add_block(table, block, offsets, noffsets);
	}
}

/* A miniature takes one group at random of every "shrink". */
static void
fill_state(Sample *sample, HeapState *state)
{
	const Visibility *visibility = sample->visibility;
	double wanted =
		measure_independence(sample) * MIXED_PAGES / sample->run_pages;
	uint32 mixed_runs = Max(Min(wanted, count_runs(sample) / 8), 1);
	uint64 rank = 0;
	uint32 taken = 0;

	for (uint32 group = 0; group < visibility->ngroups; group++)
	{
		if (group % state->shrink == 0)
			taken = group + rng_below(&sample->rng, state->shrink);
		if (group == taken && visibility->open_in_group[group] > 0)
			fill_group(sample, state->table, group, rank, group / state->shrink,
					   mixed_runs);
		rank += visibility->open_in_group[group];
	}
}

static HeapState
expand_sample(Sample *sample, TableInfo *table, bool is_released)
{
	const Visibility *visibility = sample->visibility;
	double factor = (double) visibility->open_pages / Max(sample->npages, 1);
	HeapState state = {table};

	state.totals = heap_totals_scale(&sample->sums, factor);
	state.shrink = heap_totals_shrink(&state.totals);
	table->heap.rel_pages = table->heap.scan_end =
		state.shrink == 1 ?
			visibility->pages :
			(visibility->ngroups / state.shrink + 1) * GROUP_PAGES;
	if (sample->sums.dead_items > 0 && count_runs(sample) > 0)
		fill_state(sample, &state);
	ArtTidStoreDestroy(sample->dead);

	heap_state_finish(&state, sample->heap, visibility,
					  visibility->pages - visibility->open_pages, is_released);
	return state;
}

HeapState
heap_state_sample(Relation heap, TableInfo *table, const Visibility *visibility,
				  const HeapSelection *rules, uint32 npages)
{
	Sample sample =
		sample_begin(heap, table, visibility, choose_run_pages(npages));
	HeapSelection selection = *rules;
	HeapCensus census;
	HeapState state;

	Assert(npages > 0 && npages < visibility->open_pages);
	Assert(selection.wants_details && selection.blocks == NULL);
	choose_blocks(&sample, npages, &selection);
	census = heap_read_pages(heap, &selection, take_page, &sample);
	table->heap.not_yet_removable = census.not_yet_removable;
	table->notes = list_make1(psprintf(
		"read %u of the %u pages that can have dead items: %s", sample.npages,
		visibility->open_pages, describe_error(&sample)));
	state = expand_sample(&sample, table, selection.is_released);
	state.purged_rows = (double) census.assumed_dead * visibility->open_pages /
						Max(sample.npages, 1);
	return state;
}

/*
 * The items are spread over all open pages.  In a table that was never vacuumed, that can be
 * every page, so we overestimate the memory for deletions that lie together.
 */
HeapState
heap_state_guess(Relation heap, TableInfo *table, const Visibility *visibility,
				 double dead_items)
{
	Sample sample = sample_begin(heap, table, visibility, 1);
	double open_pages = visibility->open_pages;
	double per_page = Min(dead_items / Max(open_pages, 1), MaxHeapTuplesPerPage);
	int slots = Max(ceil(Max(estimate_rows_per_page(heap), per_page)), 1);

	/* Where the rest of the table is all-visible, a page is open for a reason. */
	int sure = per_page >= 1 && visibility->open_pages < visibility->pages;
	double share = slots > sure ? (per_page - sure) / (slots - sure) : 0;
	HeapState state;

	for (uint32 left = Min(visibility->open_pages, GUESSED_PAGES); left > 0;
		 left--)
	{
		OffsetNumber offsets[MaxHeapTuplesPerPage];
		HeapPageReport page = {.offsets = offsets};
		int sure_offset = sure * (1 + rng_below(&sample.rng, slots));

		for (int offset = FirstOffsetNumber; offset <= slots; offset++)
		{
			if (offset == sure_offset || rng_fraction(&sample.rng) < share)
				offsets[page.noffsets++] = offset;
		}
		page.kept_rows = slots - page.noffsets;
		take_page(&sample, &page);
	}

	table->notes = lcons(
		"no page was read: the statistics' dead rows, held or not, are spread over the pages that are not all-visible",
		table->notes);
	state = expand_sample(&sample, table, false);
	state.totals.dead_items = per_page * open_pages;
	return state;
}
