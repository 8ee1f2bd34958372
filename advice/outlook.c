/*-------------------------------------------------------------------------
 *
 * outlook.c
 *	  The forecast for a scene, which may be a miniature.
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

#include "advice/outlook.h"

#define SMALLEST_SHRUNK_KB (4 * 1024)

/* A shared store that overflows has just added a segment: an eighth of the setting. */
#define SHARED_OVERSHOOT 1.125

static void
forecast_whole(Outlook *outlook, Forecaster *forecaster,
			   const OutlookRequest *request)
{
	Forecast forecast = forecast_at(forecaster, request->setting_kb);

	outlook->index_passes = forecast.index_passes;
	outlook->fills = forecast.fills;
	outlook->one_pass_kb = forecast_one_pass_kb(forecaster);
	if (!request->is_parallel)
		return;
	outlook->shared_bytes =
		forecast_shared_bytes(forecaster, request->setting_kb);
	if (request->wants_shared_need)
		outlook->shared_need =
			forecast_shared_need(forecaster, request->setting_kb);
}

static void
enlarge_passes(Outlook *outlook, Forecaster *forecaster, const Scene *scene,
			   const OutlookRequest *request)
{
	bool is_array = request->store == ADVICE_ARRAY;
	int64 kb =
		is_array ? Min(request->setting_kb, MAX_ARRAY_KB) : request->setting_kb;
	int64 factor = scene->shrink;

	outlook->one_pass_kb = forecast_one_pass_kb(forecaster) * scene->shrink;
	if (kb >= outlook->one_pass_kb)
	{
		bool is_bypassed = request->policy == INDEXES_AUTO &&
						   outlook->one_pass_kb * 1024 < BYPASS_BYTES &&
						   scene->totals.dead_pages <
							   scene->totals.pages * BYPASS_SHARE_OF_PAGES;

		outlook->fills = outlook->index_passes = !is_bypassed;
		return;
	}

	for (; factor > 1 && kb / 2 >= SMALLEST_SHRUNK_KB; factor /= 2)
		kb /= 2;
	outlook->fills = Max(forecast_at(forecaster, kb).fills * factor, 1);
	outlook->index_passes = Max(ceil(outlook->fills), 2);
	if (is_array && outlook->one_pass_kb > MAX_ARRAY_KB)
		outlook->one_pass_kb = NO_ONE_PASS_SETTING;
}

static void
enlarge_shared_memory(Outlook *outlook, Forecaster *forecaster,
					  const Scene *scene, const OutlookRequest *request)
{
	int octaves = pg_leftmost_one_pos64(scene->shrink);
	int lowest = pg_leftmost_one_pos32(MIN_TIDSTORE_KB);
	const SharedNeed *small =
		forecast_shared_need(forecaster, request->setting_kb / scene->shrink);
	SharedNeed *need = palloc0(sizeof(SharedNeed));

	need->is_array = small->is_array;
	need->rel_pages = scene->totals.pages;
	for (int octave = lowest; octave < NUM_OCTAVES; octave++)
		need->bytes[octave] =
			small->bytes[Max(octave - octaves, lowest)] * scene->shrink;

	if (request->wants_shared_need)
		outlook->shared_need = need;
	outlook->shared_bytes = shared_need_at(need, request->setting_kb);
	if (!need->is_array && outlook->index_passes > 1)
		outlook->shared_bytes =
			Min(outlook->shared_bytes,
				request->setting_kb * 1024 * SHARED_OVERSHOOT);
}

Outlook
scene_outlook(const Scene *scene, const OutlookRequest *request)
{
	bool is_enlarged = scene->shrink > 1 && scans_indexes(request->policy);
	Survey survey = *scene->survey;
	Outlook outlook = {0};
	Forecaster *forecaster;

	/* A miniature is small enough for a bypass where the real thing is not. */
	survey.policy = is_enlarged ? INDEXES_ALWAYS : request->policy;
	forecaster = forecaster_require(&survey, request->store, !scene->is_exact);
	if (!is_enlarged)
		forecast_whole(&outlook, forecaster, request);
	else
	{
		enlarge_passes(&outlook, forecaster, scene, request);
		if (request->is_parallel)
			enlarge_shared_memory(&outlook, forecaster, scene, request);
	}

	if (outlook.one_pass_kb == NO_ONE_PASS_SETTING)
		outlook.notes = forecaster_notes(forecaster, outlook.one_pass_kb);
	if (scans_indexes(request->policy) && outlook.index_passes == 0 &&
		scene->totals.dead_items >= 1)
		outlook.notes = lappend(
			outlook.notes,
			"so few pages have dead items that VACUUM bypasses the indexes");
	return outlook;
}
