/*-------------------------------------------------------------------------
 *
 * ratios.c
 *	  bench_ratios() and bench_samples(): the rounds of the latest benchmark call.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/harness/record.h"
#include "bench/harness/statistics.h"
#include "common/args.h"

PG_FUNCTION_INFO_V1(bench_ratios);
PG_FUNCTION_INFO_V1(bench_samples);

/* One contender's samples of one phase, in order. */
static List *
samples_of(const PhaseRecord *phase, const char *contender)
{
	List *samples = NIL;
	ListCell *cell;

	foreach(cell, phase->samples)
	{
		if (strcmp(((Sample *) lfirst(cell))->contender, contender) == 0)
			samples = lappend(samples, lfirst(cell));
	}
	return samples;
}

/* The rounds in which both had the same work or time.  Returns their number. */
static int
pair_rounds(List *baseline, List *contender, RoundRatio *ratios)
{
	int n = 0;

	for (int i = 0, j = 0;
		 i < list_length(baseline) && j < list_length(contender);)
	{
		const Sample *a = list_nth(baseline, i);
		const Sample *b = list_nth(contender, j);

		if (a->round == b->round &&
			(a->work_may_differ ||
			 a->measured.operations == b->measured.operations))
			ratios[n++] =
				(RoundRatio){a->build, ns_per_operation(&a->measured) /
										   ns_per_operation(&b->measured)};
		i += a->round <= b->round;
		j += b->round <= a->round;
	}
	return n;
}

/* One sample for each build, which pairs with any other of that build. */
static List *
sum_builds(List *samples)
{
	List *builds = NIL;
	Sample *sum = NULL;
	ListCell *cell;

	foreach(cell, samples)
	{
		const Sample *sample = lfirst(cell);

		if (sum == NULL || sum->build != sample->build)
		{
			builds = lappend(builds, sum = palloc(sizeof(Sample)));
			*sum = (Sample){.build = sample->build,
							.round = sample->build,
							.work_may_differ = true};
		}
		measurement_add(&sum->measured, &sample->measured);
	}
	return builds;
}

static double
median_ns(List *samples)
{
	double *ns = palloc(list_length(samples) * sizeof(double));
	ListCell *cell;

	foreach(cell, samples)
		ns[foreach_current_index(cell)] =
			ns_per_operation(&((Sample *) lfirst(cell))->measured);
	return median_of(ns, list_length(samples));
}

/* Adds ratio, ratio_low, ratio_high and verdict. */
static void
put_ratio(BenchCall *call, List *baseline, List *samples, bool is_baseline)
{
	RoundRatio *ratios = palloc(list_length(samples) * sizeof(RoundRatio));
	int n = pair_rounds(baseline, samples, ratios);
	Estimate estimate = {1, 1, 1};

	/*
	 * Two that ran in different heats, or made different numbers of passes, did not meet
	 * the same machine.  Only whole builds then tell how sure we can be.
	 */
	if (n == 0)
		n = pair_rounds(sum_builds(baseline), sum_builds(samples), ratios);
	if (!is_baseline)
		estimate = estimate_ratio(ratios, n);

	/* The verdict must follow from the bounds as they are shown. */
	estimate.low = round_figure(estimate.low);
	estimate.high = round_figure(estimate.high);
	row_float8(call, estimate.value);
	row_float8(call, estimate.low);
	row_float8(call, estimate.high);
	row_text(call, is_baseline ? "baseline" : verdict_of(estimate));
}

static const char *
contender_by_name(List *phases, const char *typed)
{
	List *all = NIL;
	const char **names;
	ListCell *cell;

	foreach(cell, phases)
		all = list_concat_unique_ptr(
			all, ((PhaseRecord *) lfirst(cell))->contenders);
	names = palloc(list_length(all) * sizeof(char *));
	foreach(cell, all)
		names[foreach_current_index(cell)] = lfirst(cell);
	return names[name_lookup("baseline", typed, names, list_length(all),
							 sizeof(char *))];
}

Datum
bench_ratios(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);
	List *phases = record_latest();
	const char *wanted = NULL;
	ListCell *phase_cell;

	if (!PG_ARGISNULL(0) && phases != NIL)
		wanted = contender_by_name(phases, arg_text(fcinfo, 0, "baseline"));

	foreach(phase_cell, phases)
	{
		const PhaseRecord *phase = lfirst(phase_cell);
		const char *baseline_name = wanted != NULL ? wanted : phase->baseline;
		List *baseline = samples_of(phase, baseline_name);
		ListCell *cell;

		foreach(cell, phase->contenders)
		{
			const char *name = lfirst(cell);
			List *samples = samples_of(phase, name);

			if (samples == NIL)
				continue;
			row_text(call, phase->name);
			row_text(call, name);
			row_int4(call, list_length(samples));
			row_float8(call, median_ns(samples));
			put_ratio(call, baseline, samples, strcmp(name, baseline_name) == 0);
			row_end(call);
		}
	}
	return bench_call_end(call);
}

static void
put_sample(BenchCall *call, const PhaseRecord *phase, const Sample *sample)
{
	row_text(call, phase->name);
	row_text(call, sample->contender);
	row_int4(call, sample->round);
	row_int8(call, sample->measured.operations);
	row_int8(call, sample->measured.ns);
	for (int i = 0; i < NUM_COUNTERS; i++)
	{
		if (sample->measured.missing & (1 << i))
			row_nulls(call, 1);
		else
			row_int8(call, sample->measured.counts[i]);
	}
	row_end(call);
}

Datum
bench_samples(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);
	ListCell *phase_cell;

	foreach(phase_cell, record_latest())
	{
		const PhaseRecord *phase = lfirst(phase_cell);
		ListCell *cell;

		foreach(cell, phase->samples)
		{
			CHECK_FOR_INTERRUPTS();
			put_sample(call, phase, lfirst(cell));
		}
	}
	return bench_call_end(call);
}
