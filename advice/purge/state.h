/*-------------------------------------------------------------------------
 *
 * state.h
 *	  What the files of a purge share.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_PURGE_STATE_H
#define BENCH_ADVICE_PURGE_STATE_H

#include "executor/execdesc.h"
#include "nodes/parsenodes.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/resowner.h"

#include "advice/purge/purge.h"

#define WRITER_BYTES (256 * 1024)

/* A table that a query has met, or a TOAST relation.  Each store may be NULL. */
typedef struct PurgedTable
{
	Oid relid;
	Oid named;	  /* see purge_named_table() */
	Oid filenode; /* invalid if it is no heap, whose TIDs may be anything */
	ArtTidStore *deleted;
	ArtTidStore *updated; /* by SET NULL or SET DEFAULT, except for HOT updates */
	bool has_updates;
	BlockNumber sampled_from; /* as in PurgedRows */
	uint32 sampled_pages;
	double unplaced;

	/* By the latest query. */
	ArtTidStore *found;
	ArtTidStoreWriter *writer; /* while that runs */
} PurgedTable;

/* A table that a foreign key leads to, and that we could not query. */
typedef struct UnknownTable
{
	Oid relid;
	const char *reason;
} UnknownTable;

struct Purge
{
	DestReceiver receiver;
	MemoryContext context;
	Oid root;
	const char *condition;
	PlannedStmt *plan;
	int64 sample_pages;
	bool is_sampled; /* the condition is tested on no more than so many pages */

	HTAB *tables;		/* of PurgedTable */
	List *unknown;		/* of UnknownTable */
	List *not_followed; /* C strings, such as "trigger a on b" */

	/* Of the latest query. */
	Oid named;
	List *met; /* of PurgedTable */
	uint64 unchecked_rows;
	bool is_over_limit;

	/* While the foreign keys are followed.  The last two outlast each query. */
	List *references; /* of Reference */
	MemoryContext keys_context;
	ResourceOwner keys_owner;
};

/* Calls back for each row that is still there.  The table must be locked. */
typedef void (*RowCallback)(TupleTableSlot *row, void *arg);

/* rows.c.  A query gives tableoid and ctid, and its rows go to "found". */
extern PurgedTable *purge_find_table(const Purge *purge, Oid relid);
extern PurgedTable *purge_enter_table(Purge *purge, Oid relid);
extern PurgedTable *purge_meet_table(Purge *purge, Oid relid);
extern void purge_run_query(Purge *purge, Oid named, PlannedStmt *plan,
							const char *text, QueryEnvironment *env);
extern void purge_forget_found(Purge *purge);
extern void purge_require_memory(const Purge *purge);
extern void purge_visit_rows(Relation table, ArtTidStore *tids,
							 RowCallback callback, void *arg);
extern bool purge_may_read_column(const PurgedTable *entry, const char *column);

/* sample.c */
extern void purge_sample_query(Query *query);
extern void purge_sample_scans(Purge *purge, QueryDesc *desc);

/* cascade.c */
extern bool any_delete_cascades(List *tables);

/* triggers.c.  "event" is CMD_DELETE, or CMD_UPDATE of the "columns" with those names. */
extern bool trigger_is_enabled(char enabled);
extern void purge_cannot_follow(Purge *purge, const char *what);
extern void purge_name_row_triggers(Purge *purge, Relation table, CmdType event,
									List *columns);
extern void purge_name_statement_triggers(Purge *purge, Relation table,
										  CmdType event, List *columns);
extern const char *purge_name_of(Oid relid);

/* updates.c */
extern void purge_add_updates(Purge *purge, PurgedTable *entry, Relation table,
							  List *columns);

#endif /* BENCH_ADVICE_PURGE_STATE_H */
