/*-------------------------------------------------------------------------
 *
 * scene.h
 *	  The dead TIDs that a VACUUM will meet: as they are, or as we expect them.
 *
 * A scene of a large table is a miniature: its survey has the same mix of pages, but only
 * one in "shrink" of them.  So any table can be replayed in a fraction of a second.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_SCENE_H
#define BENCH_ADVICE_SCENE_H

#include "advice/survey.h"
#include "common/relation/visibility.h"

/* For the whole table.  Doubles, as a scaled one can outgrow any integer. */
typedef struct SceneTotals
{
	double pages;
	double scanned_pages; /* that VACUUM's first phase reads */
	double dirtied_pages; /* by that phase */
	double dead_pages;
	double touched_pages; /* that are dirtied or dead */
	double dead_items;
	double held_items;
	double rows; /* that are kept */
} SceneTotals;

typedef struct Scene
{
	Survey *survey;
	int64 shrink; /* a power of two */
	SceneTotals totals;
	bool is_exact;
} Scene;

/* scene.c: from every page that VACUUM would prune. */
extern Scene scene_read(Relation heap, Survey *survey,
						const Visibility *visibility,
						const HeapSelection *selection);

/* For the other ways to make one. */
extern void scene_count_page(Relation heap, SceneTotals *totals, uint32 number,
							 const HeapPageReport *page);
extern void scene_finish(Scene *scene, Relation heap,
						 const Visibility *visibility, double unread_pages,
						 bool is_released);
extern double scene_rows_per_page(Relation heap);
extern SceneTotals scene_scale_totals(const SceneTotals *totals, double factor);
extern int64 scene_shrink_for(const SceneTotals *totals);

/* sample.c: from fewer pages than are open, or from a count of dead items alone. */
extern Scene scene_sample(Relation heap, Survey *survey,
						  const Visibility *visibility, bool is_released,
						  uint32 npages);
extern Scene scene_guess(Relation heap, Survey *survey,
						 const Visibility *visibility, double dead_items);

/* projection.c: "scale" times the table, in which that share of the kept rows dies. */
extern Scene scene_project(const Scene *scene, double scale, double dying_share);

/* projection.c: only the dead items from block "first" up to "end". */
extern Scene scene_slice(const Scene *scene, BlockNumber first, BlockNumber end);

/* trigger.c: what the statistics suggest that a scan would find. */
extern double expected_dead_items(Relation heap);

/*
 * trigger.c: the share of the kept rows that will become dead items before autovacuum starts,
 * if the table is "scale" times the scene.  Adds a note that says why.
 */
extern double share_dying_before_autovacuum(Relation heap, const Scene *scene,
											double scale, List **notes);

#endif /* BENCH_ADVICE_SCENE_H */
