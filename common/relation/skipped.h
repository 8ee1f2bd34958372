/*-------------------------------------------------------------------------
 *
 * skipped.h
 *	  Telling the user of the tables that a call left out.
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_SKIPPED_H
#define RELATION_SKIPPED_H

typedef enum SkipReason
{
	SKIPPED_FOR_RIGHTS,
	SKIPPED_NOT_HEAP,
	SKIPPED_UNLOGGED, /* on a standby */
} SkipReason;

#define NUM_SKIP_REASONS (SKIPPED_UNLOGGED + 1)

/* Start it zeroed. */
typedef struct SkippedTables
{
	int count[NUM_SKIP_REASONS];
	Oid example[NUM_SKIP_REASONS];
} SkippedTables;

extern void skipped_tables_add(SkippedTables *skipped, SkipReason reason,
							   Oid relid);

/* One warning for each reason, however many tables it holds for. */
extern void skipped_tables_warn(const SkippedTables *skipped);

#endif /* RELATION_SKIPPED_H */
