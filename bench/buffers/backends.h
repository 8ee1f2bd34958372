/*-------------------------------------------------------------------------
 *
 * backends.h
 *	  The processes of bench_buffer_map, and what their leader tells them.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_BUFFERS_BACKENDS_H
#define BENCH_BUFFERS_BACKENDS_H

#include "bench/buffers/table.h"
#include "bench/harness/crew.h"

#define NUM_TABLE_TYPES 2

/* The crew's parts. */
enum
{
	PART_ORDERS,
	PART_PAGES,
};

/* The first four are the race's phases. */
typedef enum BufferStep
{
	STEP_LOOKUP,
	STEP_FRESH_LOOKUP,
	STEP_REPLACE,
	STEP_DROP, /* the leader does that */
	STEP_ATTACH,
	STEP_DETACH,
} BufferStep;

typedef struct Orders
{
	int nbuffers;
	uint64 lookups; /* of each process, in a build */

	/* The leader sets these for each turn. */
	BufferStep step;
	int lane;
	int type_number;
	char contender[NAMEDATALEN];
	TableHandle handle;
	size_t table_bytes;
	int round;
	Tally tally;
} Orders;

/* One process's hold on a table. */
typedef struct OpenTable
{
	const TableType *type;
	MemoryContext context;
	void *table; /* NULL unless it is open */
} OpenTable;

extern const TableType *const table_types[NUM_TABLE_TYPES];

/* Those of the orders.  Creating sets their handle. */
extern void mapping_open(OpenTable *open, Orders *orders, bool create);
extern void mapping_close(OpenTable *open);

extern void mapping_check(const OpenTable *open, bool right,
						  const char *operation);
extern void mapping_insert(const OpenTable *open, const CachedPage *page);

extern void backend_take_turn(Crew *crew, const OpenTable *open);
extern PGDLLEXPORT void bench_buffer_map_main(dsm_segment *segment,
											  shm_toc *toc);

#endif /* BENCH_BUFFERS_BACKENDS_H */
