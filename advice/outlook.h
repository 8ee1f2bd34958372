/*-------------------------------------------------------------------------
 *
 * outlook.h
 *	  The forecast for a scene, which may be a miniature.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_OUTLOOK_H
#define BENCH_ADVICE_OUTLOOK_H

#include "advice/forecast.h"
#include "advice/scene.h"

/* How one VACUUM will go about it. */
typedef struct OutlookRequest
{
	AdviceStore store;
	IndexPolicy policy;
	int64 setting_kb;
	bool is_parallel;
	bool wants_shared_need;
} OutlookRequest;

typedef struct Outlook
{
	int64 index_passes;
	double fills;
	int64 one_pass_kb;		 /* or NO_ONE_PASS_SETTING */
	int64 shared_bytes;		 /* 0 unless it is parallel */
	SharedNeed *shared_need; /* if it is parallel, and that was wanted */
	List *notes;
} Outlook;

extern Outlook scene_outlook(const Scene *scene, const OutlookRequest *request);

#endif /* BENCH_ADVICE_OUTLOOK_H */
