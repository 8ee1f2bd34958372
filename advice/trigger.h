/*-------------------------------------------------------------------------
 *
 * trigger.h
 *	  When autovacuum will next start on a heap.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_TRIGGER_H
#define BENCH_ADVICE_TRIGGER_H

#include "advice/scene.h"

/* What the statistics suggest that a scan would find. */
extern double expected_dead_items(Relation heap);

/*
 * The share of the kept rows that will become dead items before autovacuum starts, if the
 * table is "scale" times the scene.  Adds a note that says why.
 */
extern double share_dying_before_autovacuum(Relation heap, const Scene *scene,
											double scale, List **notes);

#endif /* BENCH_ADVICE_TRIGGER_H */
