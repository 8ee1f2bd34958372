/*-------------------------------------------------------------------------
 *
 * pass.c
 *	  The simulated vacuum pass.
 *
 * Like lazy VACUUM, it collects dead TIDs block by block.  When the store is
 * full, and at the end, it looks up every index TID, reads the store back in
 * block order, and starts a new one.  Only one store exists at a time, so each
 * has the caches and memory_limit to itself.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "harness/memory.h"
#include "harness/pass.h"
#include "harness/phases.h"

/* How much is loaded between checks for a cancel and of memory_limit. */
#define LOAD_CHUNK_BLOCKS 1024
#define LOAD_CHUNK_TIDS 32768

typedef struct Comparison
{
	const PassInput *input;
	PassFigures *figures;
	size_t work_mem;
} Comparison;

/* One store's way through all of the input. */
typedef struct Run
{
	PassSlice slice;
	StoreParams params;
	Stopwatch load;
	Stopwatch lookup;
	Stopwatch iterate;
} Run;

/* Returns false when the store is full or the input is used up. */
static bool
load_chunk(Store *store, PassSlice *slice)
{
	const PassInput *input = slice->input;
	const uint32 *order = input->load_order;
	bool can_fill = store->params.work_mem != 0;
	uint64 end = Min(input->nblocks, slice->end + LOAD_CHUNK_BLOCKS);
	uint64 enough_tids = store->ntids + LOAD_CHUNK_TIDS;

	for (; slice->end < end && store->ntids < enough_tids; slice->end++)
	{
		const DeadBlock *dead =
			&input->blocks[order != NULL ? order[slice->end] : slice->end];

		if (can_fill && store_is_full(store, dead->block))
			return false;
		store_add_block(store, dead->block, dead_block_offsets(input, dead),
						dead->noffsets);
	}
	return slice->end < input->nblocks;
}

/* Create a store, and fill it with the blocks after the last pass's. */
static Store *
load_store(const StoreType *type, Run *run)
{
	Store *store;
	bool more = true;

	run->slice.first = run->slice.end;
	stopwatch_start(&run->load);
	store = store_create(type, &run->params);
	while (more && !store->over_limit)
	{
		CHECK_FOR_INTERRUPTS();
		more = load_chunk(store, &run->slice);
		if (store_size(store) > run->params.memory_limit)
			store->over_limit = true;
	}
	store_seal(store);
	stopwatch_stop(&run->load);
	return store;
}

static void
use_store(Store *store, Run *run, PassFigures *figures)
{
	figures->passes++;
	figures->peak_bytes = Max(figures->peak_bytes, store_size(store));

	for (uint64 i = 0; i < run->slice.input->nprobes; i += PROBE_CHUNK)
		figures->matches += probe_chunk(store, &run->slice, i, &run->lookup);

	stopwatch_start(&run->iterate);
	iterate_checked(store, &run->slice);
	stopwatch_stop(&run->iterate);
}

static bool
can_load(const StoreType *type, const PassInput *input)
{
	return type->any_order || input->load_order == NULL;
}

static void
run_store(int contender, int repeat, void *arg)
{
	const Comparison *comparison = arg;
	const PassInput *input = comparison->input;
	PassFigures *figures = &comparison->figures[contender];
	Run run = {
		.slice.input = input,
		.params = store_params_for(input, comparison->work_mem),
	};

	if (figures->over_limit || !can_load(figures->type, input))
		return;
	report_progress("run %d of %d: %s", repeat + 1, bench_repeats,
					figures->type->name);

	figures->passes = figures->matches = 0;
	while (run.slice.end < input->nblocks && !figures->over_limit)
	{
		Store *store = load_store(figures->type, &run);

		figures->over_limit = store->over_limit;
		if (!store->over_limit)
		{
			use_store(store, &run, figures);
			if (figures->inspect != NULL && repeat == 0)
				figures->inspect(store, figures->inspect_arg);
		}
		store_destroy(store);
	}

	samples_add(&figures->load_ms, stopwatch_ms(&run.load));
	samples_add(&figures->lookup_ms, stopwatch_ms(&run.lookup));
	samples_add(&figures->iterate_ms, stopwatch_ms(&run.iterate));
}

void
vacuum_pass_measure(const PassInput *input, PassFigures *figures, int nstores,
					size_t work_mem_bytes)
{
	Comparison comparison = {input, figures, work_mem_bytes};

	/* A pass covers a range of blocks only if they come in order. */
	Assert(input->load_order == NULL || work_mem_bytes == 0);

	if (input->nblocks > 0 && !input->no_index)
		run_interleaved(nstores, run_store, &comparison);
}

static void
put_figures(BenchCall *call, const PassInput *input, const PassFigures *figures)
{
	uint64 lookups = figures->passes > 0 ? input->nprobes : 0;
	double load_ms = samples_median(&figures->load_ms);
	double iterate_ms = samples_median(&figures->iterate_ms);
	double ms_per_lookup = 0;

	if (lookups > 0)
		ms_per_lookup =
			samples_median(&figures->lookup_ms) / lookups / figures->passes;

	row_int8(call, input->ntids);
	row_int8(call, input->nblocks);
	row_int8(call, figures->passes);
	row_int8(call, figures->peak_bytes);
	row_float8(call, load_ms);
	row_int8(call, lookups);
	row_int8(call, figures->matches);
	row_float8(call, ms_per_lookup * 1e6);
	row_float8(call, samples_spread(&figures->lookup_ms));
	row_float8(call, iterate_ms);
	row_float8(call, load_ms + iterate_ms +
						 ms_per_lookup * input->index_entries * figures->passes);
}

static void
put_row(BenchCall *call, const PassInput *input, const PassFigures *figures)
{
	const int nfigures = 11;
	const char *failure = NULL;

	if (figures->over_limit)
		failure = NOTE_OVER_LIMIT;
	else if (!can_load(figures->type, input))
		failure = "takes blocks only in ascending order";

	row_text(call, figures->type->name);
	if (failure == NULL)
	{
		put_figures(call, input, figures);
		row_text(call, input->note);
	}
	else
	{
		row_nulls(call, nfigures);
		row_text(call, input->note == NULL ?
						   failure :
						   psprintf("%s; %s", failure, input->note));
	}
	row_end(call);
}

/* A store that outgrows the limit gets a note, unless all of them do. */
void
report_no_store_fits(List *types)
{
	const StoreType *first = linitial(types);

	if (list_length(types) > 1)
		memory_limit_exceeded("each of the stores");
	memory_limit_exceeded(psprintf("store \"%s\"", first->name));
}

void
vacuum_pass_run(BenchCall *call, const PassInput *input, List *types,
				size_t work_mem_bytes)
{
	int nstores = list_length(types);
	PassFigures *figures = palloc0(sizeof(PassFigures) * nstores);
	bool any_fits = false;

	for (int i = 0; i < nstores; i++)
		figures[i].type = list_nth(types, i);
	vacuum_pass_measure(input, figures, nstores, work_mem_bytes);

	for (int i = 0; i < nstores; i++)
		any_fits |= !figures[i].over_limit;
	if (!any_fits)
		report_no_store_fits(types);

	for (int i = 0; i < nstores; i++)
		put_row(call, input, &figures[i]);
}
