/*-------------------------------------------------------------------------
 *
 * index_passes.c
 *	  The index passes and the memory for a heap state, which may be a miniature.
 *
 * A store takes memory in pieces that are a fixed share of the setting, from a few megabytes
 * on.  So a miniature at a setting that has shrunk with it wastes the same share as the real
 * thing.  If that setting would be too small, it shrinks less, and we multiply the passes.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "port/pg_bitutils.h"
#include "utils/guc.h"

#include "advice/index_passes.h"

#define SMALLEST_SHRUNK_KB (4 * 1024)

/* A shared store that overflows has just added a segment: an eighth of the setting. */
#define SHARED_OVERSHOOT 1.125

static void
simulate_whole(PassEstimate *passes, Simulator *simulator,
			   const PassRequest *request)
{
	Simulation simulation = simulate_at(simulator, request->setting_kb);

	passes->index_passes = simulation.index_passes;
	passes->fills = simulation.fills;
	passes->one_pass_kb = simulate_one_pass_kb(simulator);
	if (!request->is_parallel)
		return;
	passes->shared_bytes = simulate_shared_bytes(simulator, request->setting_kb);
	if (request->wants_shared_need)
		passes->shared_need =
			simulate_shared_need(simulator, request->setting_kb);
}

static void
enlarge_passes(PassEstimate *passes, Simulator *simulator,
			   const HeapState *state, const PassRequest *request)
{
	bool is_array = request->store == ADVICE_ARRAY;
	int64 kb =
		is_array ? Min(request->setting_kb, MAX_ARRAY_KB) : request->setting_kb;
	int64 factor = state->shrink;

	passes->one_pass_kb = simulate_one_pass_kb(simulator) * state->shrink;
	if (kb >= passes->one_pass_kb)
	{
		bool is_bypassed = request->policy == INDEXES_AUTO &&
						   passes->one_pass_kb * 1024 < BYPASS_BYTES &&
						   state->totals.dead_pages <
							   state->totals.pages * BYPASS_SHARE_OF_PAGES;

		passes->fills = passes->index_passes = !is_bypassed;
		return;
	}

	for (; factor > 1 && kb / 2 >= SMALLEST_SHRUNK_KB; factor /= 2)
		kb /= 2;
	passes->fills = Max(simulate_at(simulator, kb).fills * factor, 1);
	passes->index_passes = Max(ceil(passes->fills), 2);
	if (is_array && passes->one_pass_kb > MAX_ARRAY_KB)
		passes->one_pass_kb = NO_ONE_PASS_SETTING;
}

static void
enlarge_shared_memory(PassEstimate *passes, Simulator *simulator,
					  const HeapState *state, const PassRequest *request)
{
	int octaves = pg_leftmost_one_pos64(state->shrink);
	int lowest = pg_leftmost_one_pos32(MIN_TIDSTORE_KB);
	const SharedNeed *small =
		simulate_shared_need(simulator, request->setting_kb / state->shrink);
	SharedNeed *need = palloc0(sizeof(SharedNeed));

	need->is_array = small->is_array;
	need->rel_pages = state->totals.pages;
	for (int octave = lowest; octave < NUM_OCTAVES; octave++)
		need->bytes[octave] =
			small->bytes[Max(octave - octaves, lowest)] * state->shrink;

	if (request->wants_shared_need)
		passes->shared_need = need;
	passes->shared_bytes = shared_need_at(need, request->setting_kb);
	if (!need->is_array && passes->index_passes > 1)
		passes->shared_bytes =
			Min(passes->shared_bytes,
				request->setting_kb * 1024 * SHARED_OVERSHOOT);
}

PassEstimate
estimate_passes(const HeapState *state, const PassRequest *request)
{
	bool is_enlarged = state->shrink > 1 && scans_indexes(request->policy);
	TableInfo table = *state->table;
	PassEstimate passes = {0};
	Simulator *simulator;

	Assert(state->shrink >= 1 && (state->shrink & (state->shrink - 1)) == 0);

	/* A miniature is small enough for a bypass where the real thing is not. */
	if (table.policy != INDEXES_NONE)
		table.policy = is_enlarged ? INDEXES_ALWAYS : request->policy;
	simulator = simulator_require(&table, request->store, request->heap_workers,
								  !state->is_exact);
	if (!is_enlarged)
		simulate_whole(&passes, simulator, request);
	else
	{
		enlarge_passes(&passes, simulator, state, request);
		if (request->is_parallel)
			enlarge_shared_memory(&passes, simulator, state, request);
	}

	Assert(passes.index_passes >= 0 && passes.fills <= passes.index_passes);
	Assert(scans_indexes(request->policy) || passes.index_passes == 0);

	passes.store_notes = simulator_notes(simulator, passes.one_pass_kb);
	if (passes.one_pass_kb == NO_ONE_PASS_SETTING || request->heap_workers > 0)
		passes.notes = list_copy(passes.store_notes);
	if (scans_indexes(request->policy) && passes.index_passes == 0 &&
		state->totals.dead_items >= 1)
		passes.notes = lappend(
			passes.notes,
			"so few pages have dead items that VACUUM bypasses the indexes");
	return passes;
}

/* Never less than the setting now: index builds use it too. */
int64
recommend_memory_kb(AdviceStore store, int64 one_pass_kb, int64 setting_kb)
{
	int64 most = store == ADVICE_ARRAY ? MAX_ARRAY_KB : MAX_KILOBYTES;
	int64 wanted =
		one_pass_kb == NO_ONE_PASS_SETTING ?
			most :
			(int64) TYPEALIGN64(1024, (int64) (one_pass_kb * MEMORY_HEADROOM));

	return Max(setting_kb, Min(wanted, most));
}
