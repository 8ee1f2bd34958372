/*-------------------------------------------------------------------------
 *
 * read_only.h
 *	  Running code that a user wrote, so that nothing of it stays behind.
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_READ_ONLY_H
#define RELATION_READ_ONLY_H

typedef void (*ReadOnlyStep)(void *arg);

/*
 * Run a step in a read-only subtransaction, in the current memory context, and roll that
 * back.  Only the step's memory outlives it.  Returns its error, or NULL.
 */
extern ErrorData *read_only_try(ReadOnlyStep step, void *arg);

/* The same, but the error is raised again. */
extern void read_only_run(ReadOnlyStep step, void *arg);

/* A cancel or a recovery conflict, which a caller must not pass over. */
static inline bool
error_ends_the_call(const ErrorData *error)
{
	return error->sqlerrcode == ERRCODE_QUERY_CANCELED ||
		   error->sqlerrcode == ERRCODE_T_R_SERIALIZATION_FAILURE;
}

/* What to tell of a lock timeout that the user did not set. */
#define LOCKED_OUT_REASON "another process holds a lock that keeps readers out"

#endif /* RELATION_READ_ONLY_H */
