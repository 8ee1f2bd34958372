/*-------------------------------------------------------------------------
 *
 * vacuumlazy_reap.c
 *	  VACUUM's last heap phase with workers: marking the dead items unused.
 *
 * vacuumlazy.c includes this.  The store does not change in this phase.  So each participant
 * iterates all of it, which takes nanoseconds a page, and vacuums the runs of pages whose
 * numbers it draws from a counter.
 *
 *-------------------------------------------------------------------------
 */

/* Neighbouring buffers share a page table of the kernel's, which covers 256 of them. */
#define REAP_RUN_PAGES 256

/* The team's lock guards this. */
typedef struct HeapReap
{
	uint64 next_run;
	BlockNumber vacuumed_pages;
} HeapReap;

/* Pages are numbered in the order of the iteration. */
typedef struct ReapCursor
{
	uint64 next_page;
	uint64 start; /* of the pages that this participant has drawn */
	uint64 end;
	BlockNumber ntaken;
} ReapCursor;

static bool
next_page_is_mine(void *private_data)
{
	Participant *self = private_data;
	ReapCursor *cursor = self->current;
	HeapReap *reap = self->task;

	/* This runs in a batch of reads.  That is safe, as no holder of the lock waits for one. */
	if (cursor->next_page == cursor->end)
	{
		LWLockAcquire(&self->team->task_lock, LW_EXCLUSIVE);
		cursor->start = reap->next_run++ * REAP_RUN_PAGES;
		LWLockRelease(&self->team->task_lock);
		Assert(cursor->start >= cursor->end);
		cursor->end = cursor->start + REAP_RUN_PAGES;
	}
	if (cursor->next_page++ < cursor->start)
		return false;
	cursor->ntaken++;
	return true;
}

static void
take_part_in_reap(Participant *self)
{
	HeapReap *reap = self->task;
	ReapCursor cursor = {.start = self->first_place * REAP_RUN_PAGES,
						 .end = (self->last_place + 1) * REAP_RUN_PAGES};

	self->current = &cursor;
	lazy_vacuum_heap_rel(&self->vacrel);
	self->current = NULL;

	LWLockAcquire(&self->team->task_lock, LW_EXCLUSIVE);
	reap->vacuumed_pages += cursor.ntaken;
	LWLockRelease(&self->team->task_lock);
}

static const HeapPhase heap_reap_phase = {
	"heap vacuuming", "parallel_heap_vacuum_main", take_part_in_reap};

void
parallel_heap_vacuum_main(dsm_segment *segment, shm_toc *toc)
{
	work_on_heap(&heap_reap_phase, toc);
}

/* False, and nothing is done, if this pass is not one for workers. */
static bool
vacuum_heap_with_workers(LVRelState *vacrel)
{
	HeapReap reap = {0};
	int nworkers;

	if (vacrel->heap_workers == 0)
		return false;
	nworkers =
		count_heap_vacuum_workers(vacrel->pass_dead_pages, vacrel->heap_limits);
	if (nworkers == 0)
		return false;

	/* Each place begins with the run of its own number. */
	reap.next_run = nworkers + 1;
	run_heap_phase(vacrel, &heap_reap_phase, nworkers, &reap, sizeof(reap));
	if (reap.vacuumed_pages != vacrel->pass_dead_pages)
		elog(ERROR,
			 "parallel vacuum found dead items in %u pages, but vacuumed %u",
			 vacrel->pass_dead_pages, reap.vacuumed_pages);
	return true;
}
