/*-------------------------------------------------------------------------
 *
 * sample.c
 *	  Choosing which of a sequence's elements to probe.
 *
 * A sample in heap order is evenly spaced stretches, which keeps the locality
 * that a store may profit from.  One to be shuffled takes a random position
 * from each of as many equal parts.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/harness/workload/sample.h"

#define MIN_STRETCHES 256
#define MAX_STRETCH_LENGTH 8192

const char *const probe_order_names[2] = {
	[ORDER_HEAP] = "heap",
	[ORDER_SHUFFLED] = "shuffled",
};

uint64
sample_stretch_length(uint64 wanted)
{
	return Max(1, Min(wanted / MIN_STRETCHES, MAX_STRETCH_LENGTH));
}

/* The sample has max_lookups positions, or all if there are no more. */
Sampler
sampler_start(uint64 total, ProbeOrder order)
{
	Sampler sampler = {
		.order = order,
		.total = total,
		.wanted = bench_lookups(total),
		.rng = rng_start(STREAM_PROBES),
	};

	sampler.stretch = sample_stretch_length(sampler.wanted);
	return sampler;
}

/* The share part / wanted of the positions left out, without overflow. */
static uint64
share_of_skipped(const Sampler *sampler, uint64 part)
{
	uint64 spare = sampler->total - sampler->wanted;

	return spare / sampler->wanted * part +
		   spare % sampler->wanted * part / sampler->wanted;
}

uint64
sampler_next(Sampler *sampler)
{
	uint64 i = sampler->taken++;

	CHECK_FOR_INTERRUPTS();
	if (sampler->wanted == sampler->total)
		return i;

	if (sampler->order == ORDER_SHUFFLED)
	{
		uint64 before = sampler->skipped;

		sampler->skipped = share_of_skipped(sampler, i + 1);
		return i + before +
			   rng_below(&sampler->rng, sampler->skipped - before + 1);
	}

	/* Put each stretch in the middle of the part that it stands for. */
	if (i % sampler->stretch == 0)
		sampler->skipped = share_of_skipped(
			sampler, Min(i + sampler->stretch / 2, sampler->wanted));
	return i + sampler->skipped;
}

/* Put the elements at the sampled positions in the order of probing. */
void
sampler_arrange(Sampler *sampler, void *sample, size_t size)
{
	if (sampler->order == ORDER_SHUFFLED)
		rng_shuffle(&sampler->rng, sample, sampler->wanted, size);
}
