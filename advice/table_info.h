/*-------------------------------------------------------------------------
 *
 * table_info.h
 *	  All that the advice needs to know of a relation, from one scan.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_TABLE_INFO_H
#define BENCH_ADVICE_TABLE_INFO_H

#include "advice/settings.h"
#include "common/relation/heap_reader.h"
#include "tidstore.h"

/* Whether VACUUM scans the indexes, once it has dead items. */
typedef enum IndexPolicy
{
	INDEXES_NONE,	  /* there are none */
	INDEXES_AUTO,	  /* unless few pages have dead items */
	INDEXES_ALWAYS,	  /* vacuum_index_cleanup = on */
	INDEXES_OFF,	  /* vacuum_index_cleanup = off */
	INDEXES_FAILSAFE, /* wraparound is near */
} IndexPolicy;

static inline bool
scans_indexes(IndexPolicy policy)
{
	return policy == INDEXES_AUTO || policy == INDEXES_ALWAYS;
}

typedef struct TableInfo
{
	Oid relid;
	bool is_temp;
	IndexPolicy policy;
	VacuumSettings autovacuum; /* if they were given; with the table's options */
	IndexPolicy autovacuum_policy; /* likewise */
	double shared_out_pages; /* two indexes of one parallel phase have so many; or -1 */
	int64 index_bytes;				   /* that one pass reads */
	const char *gin_with_pending_list; /* the name of one such index, or NULL */
	const char *why_no_autovacuum;	   /* or NULL */
	HeapCensus heap;
	List *notes; /* C strings that hold for every store */

	/* The dead TIDs, and their outline: see outline_next(). */
	ArtTidStore *dead;
	size_t dead_max_bytes; /* the hint that it was created with */
	size_t dead_peak;
	uint8 *outline;
	uint64 outline_length;
	uint64 outline_capacity;
	BlockNumber last_block;
	uint32 stored_pages;
} TableInfo;

/*
 * With no dead TID yet.  "setting_kb" is the memory most likely to be asked about, and
 * "scale" multiplies the indexes.  "autovacuum" may be NULL.
 */
extern TableInfo *table_info_begin(Relation heap, int64 setting_kb, double scale,
								   const VacuumSettings *autovacuum);
extern TableInfo *table_info_begin_like(const TableInfo *other);

/* This does not count the TIDs in "heap". */
extern void table_info_store_block(TableInfo *table, BlockNumber block,
								   OffsetNumber *offsets, int noffsets);

/* This one does.  In both, the blocks must ascend. */
extern void table_info_add_block(TableInfo *table, BlockNumber block,
								 OffsetNumber *offsets, int noffsets);

extern bool vacuum_shares_indexes(const TableInfo *table, IndexPolicy policy,
								  const VacuumSettings *settings);

/* Of a manual VACUUM that is not aggressive.  Only a server with our patch has any. */
extern int vacuum_heap_workers(const TableInfo *table, IndexPolicy policy,
							   double open_pages,
							   const VacuumSettings *settings);

/* Those that hold whatever the call's arguments were. */
extern List *table_info_notes(const TableInfo *table, Relation heap);
extern char *join_notes(List *first, List *more);

/* The dead items that VACUUM (VERBOSE) would report on this server. */
static inline int64
reported_dead_items(const TableInfo *table)
{
	if (PG_VERSION_NUM >= 170000 && table->policy == INDEXES_NONE)
		return 0;
	return table->heap.dead_items;
}

/*
 * The outline of a page is all that the size of PostgreSQL's stores depends
 * on.  It spares us decoding every TID for every setting that we try.
 */
typedef struct OutlinePage
{
	BlockNumber block;
	uint32 noffsets;
	uint32 last_offset;
} OutlinePage;

/* Numbers are stored seven bits a byte, so a page takes about four bytes. */
static inline uint32
outline_number(const uint8 **cursor)
{
	uint32 number = 0;

	for (int shift = 0;; shift += 7)
	{
		uint8 byte = *(*cursor)++;

		number |= (uint32) (byte & 0x7F) << shift;
		if (byte < 0x80)
			return number;
	}
}

/* Step to the next page.  Start from table->outline and a zeroed page. */
static inline void
outline_next(const uint8 **cursor, OutlinePage *page)
{
	page->block += outline_number(cursor);
	page->noffsets = outline_number(cursor);
	page->last_offset = page->noffsets + outline_number(cursor);
}

#endif /* BENCH_ADVICE_TABLE_INFO_H */
