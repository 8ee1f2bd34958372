/*-------------------------------------------------------------------------
 *
 * forecast.h
 *	  What VACUUM would do with a surveyed relation, for a store and a setting.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_FORECAST_H
#define BENCH_ADVICE_FORECAST_H

#include "advice/survey.h"

typedef enum AdviceStore
{
	ADVICE_ARRAY,
	ADVICE_CORE,
	ADVICE_CORE_SHARED,
	ADVICE_TIDSTORE,

	/* Only of interest on a server with our patch.  "Checked" is ours and core's together. */
	ADVICE_TIDSTORE_SHARED,
	ADVICE_CHECKED,
	ADVICE_CHECKED_SHARED
} AdviceStore;

/* The smallest settings that 14 to 16, and 17 and later, accept. */
#define MIN_ARRAY_KB 1024
#define MIN_TIDSTORE_KB 64

/* From forecast_one_pass_kb(): the array's cap of 1GB rules out one pass. */
#define NO_ONE_PASS_SETTING (-1)

/* VACUUM may bypass the indexes below both of these. */
#define BYPASS_SHARE_OF_PAGES 0.02
#define BYPASS_BYTES (32 * 1024 * 1024)

/* The most of a setting that the array can use. */
#define MAX_ARRAY_KB (1024 * 1024)

typedef struct Forecast
{
	int64 index_passes;
	double fills; /* of the memory: the passes, with the last as a fraction */
	bool bypassed;
	int64 peak_bytes;
} Forecast;

/* Settings of 2^n kB up to, but not including, 2^(n+1) kB are octave n. */
#define NUM_OCTAVES 32

/* Makes the forecasts for one survey and one store. */
typedef struct Forecaster
{
	const Survey *survey;
	AdviceStore store;
	bool modelled;	/* the real store is not run */
	bool too_large; /* to be run; unless modelled, there is no forecast */

	/* Private. */
	const struct StoreType *type;
	const struct StoreType *beside; /* a second store that counts too, or NULL */
	struct Forecaster *model;		/* guides the search on a real store */
	size_t estimate;				/* of the size that holds every dead TID */
	size_t need[NUM_OCTAVES];		/* for one pass; 0 until known */
} Forecaster;

/*
 * The shared memory that a parallel VACUUM takes for its dead TIDs, at any setting
 * from one that makes at most one pass upwards.  A copy outlives its survey.
 */
typedef struct SharedNeed
{
	bool is_array;
	BlockNumber rel_pages;
	int64 bytes[NUM_OCTAVES];
} SharedNeed;

extern const char *advice_store_name(AdviceStore store);
extern AdviceStore advice_server_store(const VacuumSettings *settings,
									   bool parallel);

extern Forecaster *forecaster_create(const Survey *survey, AdviceStore store,
									 bool use_model);
extern Forecaster *forecaster_require(const Survey *survey, AdviceStore store,
									  bool use_model);
extern Forecast forecast_at(Forecaster *forecaster, int64 setting_kb);
extern int64 forecast_one_pass_kb(Forecaster *forecaster);
extern int64 forecast_recommend_kb(AdviceStore store, int64 one_pass_kb,
								   int64 setting_kb);
extern int64 forecast_shared_bytes(Forecaster *forecaster, int64 setting_kb);
extern SharedNeed *forecast_shared_need(Forecaster *forecaster,
										int64 setting_kb);
extern int64 shared_need_at(const SharedNeed *need, int64 setting_kb);
extern List *forecaster_notes(const Forecaster *forecaster, int64 one_pass_kb);

#endif /* BENCH_ADVICE_FORECAST_H */
