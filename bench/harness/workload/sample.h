/*-------------------------------------------------------------------------
 *
 * sample.h
 *	  Choosing which of a sequence's elements to probe.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_WORKLOAD_SAMPLE_H
#define BENCH_WORKLOAD_SAMPLE_H

#include "common/random.h"

typedef enum ProbeOrder
{
	ORDER_HEAP,
	ORDER_SHUFFLED,
} ProbeOrder;

/* Yields "wanted" different positions below "total", in ascending order. */
typedef struct Sampler
{
	ProbeOrder order;
	uint64 total;
	uint64 wanted;
	uint64 taken;
	uint64 stretch; /* consecutive positions, for ORDER_HEAP */
	uint64 skipped;
	Rng rng;
} Sampler;

extern const char *const probe_order_names[2];

extern uint64 sample_stretch_length(uint64 wanted);
extern Sampler sampler_start(uint64 total, ProbeOrder order);
extern uint64 sampler_next(Sampler *sampler);
extern void sampler_arrange(Sampler *sampler, void *sample, size_t size);

#endif /* BENCH_WORKLOAD_SAMPLE_H */
