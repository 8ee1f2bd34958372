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

#endif /* RELATION_READ_ONLY_H */
