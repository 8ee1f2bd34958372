/*-------------------------------------------------------------------------
 *
 * answer.h
 *	  Telling whether two runs of a query returned the same rows.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_BITMAP_ANSWER_H
#define BENCH_BITMAP_ANSWER_H

#include "nodes/parsenodes.h"
#include "tcop/dest.h"

typedef struct Answer
{
	uint64 rows;
	uint64 checksum; /* the order of the rows does not count */
} Answer;

/* It is slow, and so not for a run that is timed. */
extern DestReceiver *answer_receiver(Answer *answer);

/* What lets two right answers differ, as it would follow "the query has", or NULL. */
extern const char *answer_may_vary(Query *query);

static inline bool
answers_equal(const Answer *a, const Answer *b)
{
	return a->rows == b->rows && a->checksum == b->checksum;
}

/* Raises an error if they differ. */
extern void answers_check(const char *name_a, const Answer *a,
						  const char *name_b, const Answer *b);

#endif /* BENCH_BITMAP_ANSWER_H */
