/*-------------------------------------------------------------------------
 *
 * key_race.h
 *	  Maps of plain keys: load, lookup, iteration and delete, all checked.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_HARNESS_KEY_RACE_H
#define BENCH_HARNESS_KEY_RACE_H

#include "bench/harness/race.h"
#include "bench/harness/workload/keys.h"
#include "bench/rivals/map.h"

typedef enum KeyPhase
{
	KEYS_LOAD,
	KEYS_LOOKUP,   /* or the churn */
	KEYS_IN_ORDER, /* all keys, or the ranges */
	KEYS_DELETE,
	KEYS_MISS,
} KeyPhase;

typedef struct MapFigures
{
	const MapType *type; /* set by the caller */
	RaceResult result;	 /* if it is over_limit, nothing below is valid */
	size_t bytes;
	MapFacts facts;
	double load_ms;
	double work_ms; /* of one search of the probes, or of the churn */
} MapFigures;

typedef struct KeyRace
{
	KeySet set;
	uint64 nkeys; /* the different ones, or 0 if the first map is to tell */

	/* If set, absent keys to look up, as many as the probes. */
	const uint64 *misses;

	/* If set, these are read in place of all keys in order.  Each is two keys. */
	uint64 *ranges;
	int nranges;
	int range_length; /* the keys in each */

	/* If set, these are deleted and put back, in place of the phases after the load. */
	const uint64 *churn_keys;
	int nchurn_keys;

	MapFigures *maps;
	int nmaps;
	bool may_leave_out; /* maps that do not fit, as long as one does */

	/* Private. */
	uint64 operations; /* on a ring, in a build */
	uint64 turn_length;
} KeyRace;

/* Fills in nkeys and the maps' figures.  A map that does not fit is an error. */
extern void key_race_run(BenchCall *call, KeyRace *race);

#endif /* BENCH_HARNESS_KEY_RACE_H */
