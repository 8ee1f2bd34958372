/*-------------------------------------------------------------------------
 *
 * table.h
 *	  Buffer mapping tables that processes share, behind one interface.
 *
 * Each call does its own hashing, and takes whatever lock it needs.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_BUFFERS_TABLE_H
#define BENCH_BUFFERS_TABLE_H

#include "storage/dsm.h"
#include "utils/dsa.h"

#include "bench/buffers/tags.h"

#define NO_BUFFER (-1)

/* What another process needs to find a table. */
typedef struct TableHandle
{
	/* Set before the table is created. */
	int nbuffers;
	bool is_for_workers;

	dsm_handle memory;
	dsa_pointer root;
	void *address;
} TableHandle;

/* The tag's buffer, or NO_BUFFER. */
typedef int (*LookUp)(void *table, const PageTag *tag);

typedef struct TableType
{
	const char *name;

	/* No table takes less; ours can take more. */
	size_t (*least_bytes)(int nbuffers);

	/* "lane" differs between tables that are alive together. */
	void *(*create)(TableHandle *handle, int lane);
	void *(*attach)(const TableHandle *handle);
	void (*detach)(void *table);
	size_t (*bytes)(void *table);

	LookUp look_up;
	LookUp look_up_afresh; /* with nothing remembered from earlier calls */

	/* These tell whether the tag was there. */
	bool (*insert)(void *table, const PageTag *tag, int buffer);
	bool (*remove)(void *table, const PageTag *tag);

	/* Remove the relation's tags, mark their buffers invalid, and count them. */
	int (*drop)(void *table, RelationName relation, const Pool *pool);
} TableType;

extern const TableType tree_table;
extern const TableType dynahash_table;

#endif /* BENCH_BUFFERS_TABLE_H */
