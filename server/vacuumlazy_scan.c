/*-------------------------------------------------------------------------
 *
 * vacuumlazy_scan.c
 *	  VACUUM's first heap phase with workers: scanning and pruning in chunks.
 *
 * vacuumlazy.c includes this.  One shared cursor runs heap_vac_scan_next_block, and so skips
 * just the pages that a serial scan would.  A participant takes a chunk of the blocks that it
 * picks, and scans them with lazy_scan_blocks.
 *
 * The scan goes in rounds.  A round ends when dead_items is full, or when it is time to check
 * for the failsafe.  The leader then does alone what the serial loop would do at that point.
 * What is left of a chunk stays in its place for the next round.
 *
 *-------------------------------------------------------------------------
 */

/* Each chunk starts a read stream anew, which takes some blocks to get up to speed. */
#define MAX_CHUNK_BLOCKS 2048

/* Our store packs so many neighbouring blocks together.  It is fastest if one writer has them all. */
#define CHUNK_ALIGNMENT 256

/* Chunks shrink towards the end, so that all participants finish at about the same time. */
#define CHUNKS_A_PARTICIPANT 4

/* More than a chunk can use up, so that the loop only counts.  The cursor has the real limits. */
#define EAGER_UNLIMITED (MAX_CHUNK_BLOCKS + 1)

typedef struct HeapChunk
{
	int nblocks;
	int nscanned;
	BlockNumber eager_region; /* the cursor's, when it picked these */
	BlockNumber blocks[MAX_CHUNK_BLOCKS];

	/* heap_vac_scan_next_block's data for each block, which is one byte. */
	uint8 flags[MAX_CHUNK_BLOCKS];
} HeapChunk;

/* The team's lock guards this.  But the participant in a place may read its chunk without. */
typedef struct HeapScan
{
	LVRelState cursor;
	BlockNumber eager_success_limit; /* for the log */
	BlockNumber round_blocks;		 /* picked in this round */
	bool is_full;
	int64 dead_items; /* for the progress view */
	int nplaces;
	HeapChunk chunks[FLEXIBLE_ARRAY_MEMBER];
} HeapScan;

/* The read stream's place in a chunk, which is ahead of the scan's. */
typedef struct ChunkReader
{
	const HeapChunk *chunk;
	int next;
} ChunkReader;

static inline bool
chunk_is_done(const HeapChunk *chunk)
{
	return chunk->nscanned == chunk->nblocks;
}

/*
 * Eager scanning must soon learn how its pages have fared, so a chunk gets only a share of them.
 * Even so its limits hold only roughly, and it may freeze other pages than a serial scan would.
 */
static BlockNumber
eager_blocks_for_chunk(const HeapScan *scan)
{
	const LVRelState *cursor = &scan->cursor;
	BlockNumber allowed = Min(cursor->eager_scan_remaining_fails,
							  cursor->eager_scan_remaining_successes);

	return Max(allowed / scan->nplaces, 1);
}

/* The chunk is empty afterwards if no block is left. */
static void
fill_chunk(HeapScan *scan, HeapChunk *chunk, Relation rel)
{
	LVRelState *cursor = &scan->cursor;
	BlockNumber left = cursor->rel_pages - (cursor->current_block + 1);
	BlockNumber wanted = left / (CHUNKS_A_PARTICIPANT * scan->nplaces);
	BlockNumber neager = 0;

	Assert(chunk_is_done(chunk) &&
		   cursor->next_unskippable_vmbuffer == InvalidBuffer);
	wanted = Min(wanted, MAX_CHUNK_BLOCKS - CHUNK_ALIGNMENT);
	cursor->rel = rel;
	chunk->nblocks = chunk->nscanned = 0;
	while (chunk->nblocks < MAX_CHUNK_BLOCKS)
	{
		BlockNumber blkno = heap_vac_scan_next_block(
			NULL, cursor, &chunk->flags[chunk->nblocks]);

		if (blkno == InvalidBlockNumber)
			break;
		chunk->blocks[chunk->nblocks++] = blkno;
		if (blkno == cursor->next_unskippable_block &&
			cursor->next_unskippable_eager_scanned &&
			++neager >= eager_blocks_for_chunk(scan))
			break;
		if (chunk->nblocks >= wanted && (blkno + 1) % CHUNK_ALIGNMENT == 0)
			break;
	}
	chunk->eager_region = cursor->next_eager_scan_region_start;
	scan->round_blocks += chunk->nblocks;

	/* The next caller may be another process. */
	if (BufferIsValid(cursor->next_unskippable_vmbuffer))
		ReleaseBuffer(cursor->next_unskippable_vmbuffer);
	cursor->next_unskippable_vmbuffer = InvalidBuffer;
}

/* Every block before this one has been scanned or skipped. */
static BlockNumber
first_unscanned_block(const HeapScan *scan)
{
	BlockNumber first = scan->cursor.current_block + 1;

	for (int place = 0; place < scan->nplaces; place++)
	{
		const HeapChunk *chunk = &scan->chunks[place];

		if (!chunk_is_done(chunk))
			first = Min(first, chunk->blocks[chunk->nscanned]);
	}
	return first;
}

/* Those that have been scanned or skipped, as of each chunk's last count. */
static BlockNumber
count_done_blocks(const HeapScan *scan)
{
	BlockNumber done = scan->cursor.current_block + 1;

	for (int place = 0; place < scan->nplaces; place++)
		done -= scan->chunks[place].nblocks - scan->chunks[place].nscanned;
	return done;
}

/* Between two of these calls, the leader's loop adds its own pages one by one. */
static void
report_scan_progress(const HeapScan *scan, Size dead_bytes)
{
	const int fields[] = {PROGRESS_VACUUM_HEAP_BLKS_SCANNED,
						  PROGRESS_VACUUM_NUM_DEAD_ITEM_IDS,
						  PROGRESS_VACUUM_DEAD_TUPLE_BYTES};
	const int64 values[] = {count_done_blocks(scan), scan->dead_items,
							scan->dead_items > 0 ? dead_bytes : 0};

	pgstat_progress_update_multi_param(lengthof(fields), fields, values);
}

/* Charge a chunk's eagerly scanned pages to the cursor.  True if that ends eager scanning. */
static bool
charge_eager_pages(LVRelState *cursor, const HeapChunk *chunk,
				   BlockNumber successes, BlockNumber failures)
{
	if (chunk->eager_region == cursor->next_eager_scan_region_start)
		cursor->eager_scan_remaining_fails -=
			Min(failures, cursor->eager_scan_remaining_fails);
	if (successes == 0 || cursor->eager_scan_remaining_successes == 0)
		return false;

	cursor->eager_scan_remaining_successes -=
		Min(successes, cursor->eager_scan_remaining_successes);
	if (cursor->eager_scan_remaining_successes > 0)
		return false;
	cursor->next_eager_scan_region_start = InvalidBlockNumber;
	cursor->eager_scan_max_fails_per_region = 0;
	cursor->eager_scan_remaining_fails = 0;
	return true;
}

static BlockNumber
next_block_of_chunk(ReadStream *stream, void *private_data,
					void *per_buffer_data)
{
	ChunkReader *reader = ((LVRelState *) private_data)->participant->current;

	if (reader->next == reader->chunk->nblocks)
		return InvalidBlockNumber;
	*(uint8 *) per_buffer_data = reader->chunk->flags[reader->next];
	return reader->chunk->blocks[reader->next++];
}

/* Scans what is left of a chunk.  False if the round is over. */
static bool
scan_chunk(Participant *self, HeapChunk *chunk)
{
	LVRelState *vacrel = &self->vacrel;
	HeapScan *scan = self->task;
	ChunkReader reader = {chunk, chunk->nscanned};
	BlockNumber scanned_before = vacrel->scanned_pages;
	int64 items_before = vacrel->lpdead_items;
	BlockNumber nonempty_before = vacrel->nonempty_pages;
	Size dead_bytes;
	bool eager_has_ended;
	bool goes_on;

	self->current = &reader;
	vacrel->eager_scan_remaining_successes = EAGER_UNLIMITED;
	vacrel->eager_scan_remaining_fails = EAGER_UNLIMITED;
	TidStoreBeginWrite(vacrel->dead_items, scan->nplaces);
	lazy_scan_blocks(vacrel, chunk->blocks[chunk->nscanned]);
	dead_bytes = TidStoreMemoryUsage(vacrel->dead_items);
	TidStoreEndWrite(vacrel->dead_items);
	self->current = NULL;

	/* The loop takes blocks to ascend, but a chunk from another place may be an earlier one. */
	vacrel->nonempty_pages = Max(vacrel->nonempty_pages, nonempty_before);

	LWLockAcquire(&self->team->task_lock, LW_EXCLUSIVE);
	chunk->nscanned += vacrel->scanned_pages - scanned_before;
	Assert(chunk->nscanned <= reader.next);
	scan->is_full |= !chunk_is_done(chunk);
	scan->dead_items += vacrel->lpdead_items - items_before;
	eager_has_ended = charge_eager_pages(
		&scan->cursor, chunk,
		EAGER_UNLIMITED - vacrel->eager_scan_remaining_successes,
		EAGER_UNLIMITED - vacrel->eager_scan_remaining_fails);
	if (!IsParallelWorker())
		report_scan_progress(scan, dead_bytes);
	goes_on = !scan->is_full && scan->round_blocks < FAILSAFE_EVERY_PAGES;
	LWLockRelease(&self->team->task_lock);

	/* The serial loop's message, for whatever reads the log. */
	if (eager_has_ended)
		ereport(
			vacrel->verbose ? INFO : DEBUG2,
			errmsg(
				"disabling eager scanning after freezing %u eagerly scanned blocks of relation \"%s.%s.%s\"",
				scan->eager_success_limit, get_database_name(MyDatabaseId),
				vacrel->relnamespace, vacrel->relname));
	return goes_on;
}

static void
take_part_in_scan(Participant *self)
{
	HeapScan *scan = self->task;
	HeapChunk *chunk = &scan->chunks[self->last_place];

	for (int place = self->first_place; place <= self->last_place; place++)
		if (!chunk_is_done(&scan->chunks[place]) &&
			!scan_chunk(self, &scan->chunks[place]))
			return;
	do
	{
		LWLockAcquire(&self->team->task_lock, LW_EXCLUSIVE);
		fill_chunk(scan, chunk, self->vacrel.rel);
		LWLockRelease(&self->team->task_lock);
	} while (!chunk_is_done(chunk) && scan_chunk(self, chunk));
}

static const HeapPhase heap_scan_phase = {
	"heap scanning", "parallel_heap_scan_main", take_part_in_scan};

void
parallel_heap_scan_main(dsm_segment *segment, shm_toc *toc)
{
	work_on_heap(&heap_scan_phase, toc);
}

static void
scan_one_round(LVRelState *vacrel, HeapScan *scan, Size size)
{
	const int fields[] = {PROGRESS_VACUUM_PHASE, PROGRESS_VACUUM_TOTAL_HEAP_BLKS,
						  PROGRESS_VACUUM_MAX_DEAD_TUPLE_BYTES};
	const int64 values[] = {PROGRESS_VACUUM_PHASE_SCAN_HEAP, vacrel->rel_pages,
							vacrel->dead_items_info->max_bytes};

	pgstat_progress_update_multi_param(lengthof(fields), fields, values);
	scan->round_blocks = 0;
	scan->is_full = false;
	scan->dead_items = vacrel->dead_items_info->num_items;
	for (int place = 0; place < scan->nplaces; place++)
		if (chunk_is_done(&scan->chunks[place]))
			fill_chunk(scan, &scan->chunks[place], vacrel->rel);
	report_scan_progress(scan, TidStoreMemoryUsage(vacrel->dead_items));

	run_heap_phase(vacrel, &heap_scan_phase, vacrel->heap_workers, scan, size);

	Assert(scan->dead_items == vacrel->dead_items_info->num_items);
	report_scan_progress(scan, TidStoreMemoryUsage(vacrel->dead_items));
}

/* In place of lazy_scan_blocks, and with the same result. */
static BlockNumber
scan_heap_with_workers(LVRelState *vacrel)
{
	int nplaces = vacrel->heap_workers + 1;
	Size size = offsetof(HeapScan, chunks) + nplaces * sizeof(HeapChunk);
	HeapScan *scan = palloc0(size);
	BlockNumber fsm_vacuumed_to = 0;

	scan->nplaces = nplaces;
	scan->eager_success_limit = vacrel->eager_scan_remaining_successes;
	scan->cursor = *vacrel;
	scan->cursor.current_block = InvalidBlockNumber;
	scan->cursor.next_unskippable_block = InvalidBlockNumber;
	scan->cursor.next_unskippable_vmbuffer = InvalidBuffer;

	for (;;)
	{
		scan_one_round(vacrel, scan, size);
		if (first_unscanned_block(scan) == vacrel->rel_pages)
			break;

		lazy_check_wraparound_failsafe(vacrel);
		if (scan->is_full)
		{
			vacrel->consider_bypass_optimization = false;
			lazy_vacuum(vacrel);
			vacrel->pass_dead_pages = 0;
		}
		if (scan->is_full || vacrel->nindexes == 0)
		{
			FreeSpaceMapVacuumRange(vacrel->rel, fsm_vacuumed_to,
									scan->cursor.current_block + 1);
			fsm_vacuumed_to = first_unscanned_block(scan);
		}
	}

	/* The cursor has done all the skipping.  relfrozenxid cannot advance after some of it. */
	vacrel->skippedallvis = scan->cursor.skippedallvis;
	pfree(scan);
	return fsm_vacuumed_to;
}
