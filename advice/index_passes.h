/*-------------------------------------------------------------------------
 *
 * index_passes.h
 *	  The index passes and the memory for a heap state, which may be a miniature.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_INDEX_PASSES_H
#define BENCH_ADVICE_INDEX_PASSES_H

#include "advice/store_simulator.h"
#include "advice/heap_state.h"

/* How one VACUUM will go about it. */
typedef struct PassRequest
{
	AdviceStore store;
	IndexPolicy policy;
	int64 setting_kb;
	bool is_parallel; /* in either of the next two ways, and so its store is shared */
	bool shares_indexes;
	int heap_workers;
	bool wants_shared_need;
} PassRequest;

typedef struct PassEstimate
{
	int64 index_passes;
	double fills;
	int64 one_pass_kb;		 /* or NO_ONE_PASS_SETTING */
	int64 shared_bytes;		 /* 0 unless it is parallel */
	SharedNeed *shared_need; /* if it is parallel, and that was wanted */
	List *notes;
	List *store_notes; /* on how the store was simulated */
} PassEstimate;

extern PassEstimate estimate_passes(const HeapState *state,
									const PassRequest *request);

/* Rows go on dying until VACUUM runs. */
#define MEMORY_HEADROOM 1.25

extern int64 recommend_memory_kb(AdviceStore store, int64 one_pass_kb,
								 int64 setting_kb);

#endif /* BENCH_ADVICE_INDEX_PASSES_H */
