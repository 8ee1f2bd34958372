/*-------------------------------------------------------------------------
 *
 * traffic.h
 *	  The readers and writers of bench_concurrent, and what their leader tells them.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_CONCURRENT_TRAFFIC_H
#define BENCH_CONCURRENT_TRAFFIC_H

#include "bench/concurrent/map.h"
#include "bench/harness/crew.h"

typedef enum Role
{
	ROLE_READ,
	ROLE_WRITE,
	NUM_ROLES,
} Role;

typedef enum TrafficStep
{
	TRAFFIC_ATTACH,
	TRAFFIC_RUN,
	TRAFFIC_DETACH,
} TrafficStep;

/* The crew's only part. */
typedef struct Traffic
{
	uint64 nkeys;
	bool is_dense;
	int processes[NUM_ROLES]; /* the readers have the lowest numbers */

	/* The leader sets these for each turn. */
	TrafficStep step;
	int lane;
	int map_number;
	char contender[NAMEDATALEN];
	dsa_handle area;
	dsa_pointer handle;
	size_t map_bytes;
	int round;
	Tally tallies[NUM_ROLES];
} Traffic;

/* One process's hold on a map. */
typedef struct OpenMap
{
	const SharedMapType *type;
	MemoryContext context;
	dsa_area *area; /* NULL unless it is open */
	void *map;
} OpenMap;

extern const SharedMapType *const shared_map_types[];
extern const int num_shared_map_types;

/* With *handle invalid, this creates the map and its area, and sets both handles. */
extern void map_open(OpenMap *open, int map_number, dsa_handle *area,
					 dsa_pointer *handle);
extern void map_close(OpenMap *open);

/* Insert the keys with these numbers. */
extern void traffic_load(const Traffic *traffic, const OpenMap *open,
						 uint64 first, uint64 end);
extern void traffic_run(Crew *crew, Traffic *traffic, const OpenMap *open);

extern PGDLLEXPORT void bench_concurrent_main(dsm_segment *segment,
											  shm_toc *toc);

#endif /* BENCH_CONCURRENT_TRAFFIC_H */
