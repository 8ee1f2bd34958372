/*-------------------------------------------------------------------------
 *
 * tidbitmap/memory.c
 *	  Keeping a bitmap within its memory.
 *
 * What counts is the peak.  So a bitmap keeps its "committed" memory within the limit: what
 * it holds, plus the most that any one step can take before the next check.  There are two
 * checks.
 *
 * Between TIDs, make_room asks whether the writer's backlog would still fit once it is merged.
 * If that is close, it flushes, which frees the backlog and shows the true size.  If the store
 * then leaves little room, it sheds groups: their pages become lossy.
 *
 * But no count of TIDs bounds what a merge adds: one can turn a container of no bytes into a
 * bitmap.  So the store calls back after each group that it writes, and enforce_limit sheds
 * groups there and then if it must.
 *
 * Shedding a sparse group saves nothing, as its marks are as large as its TIDs.  When only
 * such groups are left, the bitmap gives up the store with its fixed costs, or else, if marks
 * alone would be larger still, raises its limit.
 *
 *-------------------------------------------------------------------------
 */

/* The array may take this share of maxbytes, and as much again while it is sorted. */
#define ARRAY_SHARE 8
#define MAX_ARRAY_ENTRIES 65536

/* The writer's buffer.  A larger one is no faster. */
#define BUFFER_SHARE 16
#define MAX_BUFFER_BYTES ((Size) 1024 * 1024)

/* So many TIDs come between checks: less than fill the smallest buffer. */
#define CHECK_INTERVAL 256

/* An empty store with its writer, an empty tree of marks, and what a few marks can add. */
#define EMPTY_STORE_BYTES (10 * 1024)
#define EMPTY_MARKS_BYTES (2 * 1024)
#define MARKS_STEP_BYTES (3 * 1024)

/* A TID that is alone in its part of the table takes the most. */
#define MOST_BYTES_A_TID 24.0

/* A word of marks takes so much in a full node of the tree, and about so much in others. */
#define DENSE_BYTES_A_WORD 8.5
#define SPARSE_BYTES_A_WORD 12.0

/* A group's data must be larger than this to be worth shedding. */
#define LEAST_SHED_BYTES 32

/*
 * Each flush rewrites the store, so it must leave room for many more TIDs: this share of
 * the memory that is for TIDs.  Shedding makes twice as much.
 */
#define ROOM_SHARE 12

/* Groups are ranked by size, in this many classes for each power of two. */
#define CLASS_BITS 3
#define NUM_CLASSES (32 << CLASS_BITS)

static inline uint32
max_array_entries(Size maxbytes)
{
	return pg_prevpower2_32((uint32) Min(maxbytes / ARRAY_SHARE / sizeof(Entry),
										 MAX_ARRAY_ENTRIES));
}

static inline Size
buffer_bytes(Size maxbytes)
{
	return Min(maxbytes / BUFFER_SHARE, MAX_BUFFER_BYTES);
}

/* The part of a limit that is kept free for the next step. */
static inline Size
reserved_bytes(Size limit, Size maxbytes, uint32 width)
{
	return art_store_most_borrowed(limit, width, buffer_bytes(maxbytes)) +
		   MARKS_STEP_BYTES;
}

/* The least room that a flush must leave. */
static inline Size
least_room(Size limit, Size reserved)
{
	return (limit - Min(reserved, limit / 2)) / ROOM_SHARE;
}

static Size
memory_usage(const ArtTIDBitmap *tbm)
{
	const Large *large = tbm->large;
	Size bytes =
		sizeof(ArtTIDBitmap) + array_bytes(&tbm->array) + tbm->shared_bytes;

	if (large == NULL)
		return bytes;
	bytes += sizeof(Large) + marks_bytes(&large->marks);
	if (large->store != NULL)
		bytes += ArtTidStoreMemoryUsage(large->store) +
				 art_store_frozen_bytes(large->store);
	return bytes;
}

static inline void
note_peak(ArtTIDBitmap *tbm, Size more)
{
	Size bytes = memory_usage(tbm) + more;

	tbm->peak = Max(tbm->peak, bytes);
}

/* The store and the marks call this after each allocation. */
static void
note_allocation(void *arg)
{
	ArtTIDBitmap *tbm = arg;

	tbm->large->has_grown = true;
	note_peak(tbm, 0);
}

static Size
committed_bytes(const ArtTIDBitmap *tbm)
{
	const Large *large = tbm->large;
	Size bytes = memory_usage(tbm) +
				 reserved_bytes(large->limit, tbm->maxbytes, large->width);

	if (large->marks.tree == NULL)
		bytes += EMPTY_MARKS_BYTES;
	if (large->writer == NULL)
		bytes += EMPTY_STORE_BYTES;
	else
		bytes -= art_store_borrowed(large->writer);

	/* Other processes will need copies of the marks and of the directory. */
	if (tbm->area != NULL)
		bytes +=
			marks_count_words(&large->marks) * FLAT_BYTES_A_WORD +
			(large->store != NULL ? art_store_freeze_cost(large->store) : 0);
	return bytes;
}

/* The marks come first, so that an error loses nothing. */
static void
shed_group(Large *large, uint32 group)
{
	GroupBlocks blocks = art_store_group_blocks(large->store, group);

	large->has_shed = true;
	marks_set_group(&large->marks, MARK_LOSSY, group, blocks);
	for (int i = 0; i < GROUP_WORDS; i++)
		marks_clear(&large->marks, MARK_RECHECK, word_start(group, i),
					blocks.words[i]);
	art_store_drop_group(large->store, group);
}

static inline uint32
size_class(uint32 size)
{
	int power = pg_leftmost_one_pos32(size);

	Assert(power >= CLASS_BITS);
	return power << CLASS_BITS |
		   (size >> (power - CLASS_BITS)) % (1 << CLASS_BITS);
}

/*
 * Shed the largest groups, for about so many bytes.  They save the most for each page that
 * becomes lossy, and have the fewest rows that are read in vain.  False if none is worth it.
 */
static bool
shed_largest(Large *large, uint64 wanted)
{
	uint64 savings[NUM_CLASSES] = {0};
	uint32 lowest = NUM_CLASSES;
	uint32 size;
	bool found = false;

	FOR_EACH_GROUP(group, large, &size)
	{
		if (size > LEAST_SHED_BYTES)
			savings[size_class(size)] += size - LEAST_SHED_BYTES;
	}

	/* All classes above the lowest go whole, and that one gives the rest. */
	while (--lowest > 0 && savings[lowest] < wanted)
		wanted -= savings[lowest];

	FOR_EACH_GROUP(group, large, &size)
	{
		if (size <= LEAST_SHED_BYTES || size_class(size) < lowest)
			continue;
		if (size_class(size) == lowest)
		{
			if (wanted == 0)
				continue;
			wanted -= Min(wanted, size - LEAST_SHED_BYTES);
		}
		shed_group(large, group);
		found = true;
	}
	art_store_close_holes(large->store);
	return found;
}

/* About what the bitmap would take if all its pages were lossy. */
static double
all_lossy_bytes(const ArtTIDBitmap *tbm)
{
	const Large *large = tbm->large;
	double copy = tbm->area != NULL ? FLAT_BYTES_A_WORD : 0;
	double nwords = 0;
	uint32 first = NO_GROUP;
	uint32 last = 0;

	FOR_EACH_GROUP(group, large, NULL)
	{
		GroupBlocks blocks = art_store_group_blocks(large->store, group);

		for (int i = 0; i < GROUP_WORDS; i++)
			nwords +=
				blocks.words[i] != 0 && marks_word(&large->marks, MARK_LOSSY,
												   word_start(group, i)) == 0;
		first = Min(first, group);
		last = group;
	}
	return marks_bytes(&large->marks) +
		   (marks_count_words(&large->marks) + nwords) * copy +
		   Min(nwords * SPARSE_BYTES_A_WORD, (last - Min(first, last) + 1.0) *
												 GROUP_WORDS *
												 DENSE_BYTES_A_WORD);
}

static void
shed_all(Large *large)
{
	FOR_EACH_GROUP(group, large, NULL)
	{
		shed_group(large, group);
	}
}

/* Get the committed memory at least "room" below the limit, and if possible twice that. */
static void
shed(ArtTIDBitmap *tbm, Size room)
{
	Large *large = tbm->large;
	Size bytes = committed_bytes(tbm);

	while (bytes + room > large->limit)
	{
		if (!shed_largest(large, bytes + 2 * room - large->limit))
		{
			bytes = committed_bytes(tbm);
			if (all_lossy_bytes(tbm) < Max(tbm->maxbytes, memory_usage(tbm)))
			{
				large->all_lossy = true;
				shed_all(large);
			}
			else
			{
				/* By a good part, or there would be a round of this for each TID. */
				large->limit = Max(large->limit, bytes + bytes / 4);
			}
			return;
		}
		bytes = committed_bytes(tbm);
	}
}

static inline Size
room_to_keep(const ArtTIDBitmap *tbm)
{
	const Large *large = tbm->large;

	return least_room(large->limit,
					  reserved_bytes(large->limit, tbm->maxbytes, large->width));
}

/* The store calls this after each group, and so do loops that add marks or groups. */
static void
enforce_limit(void *arg)
{
	ArtTIDBitmap *tbm = arg;
	Large *large = tbm->large;

	if (large->all_lossy)
		shed_all(large);
	else if (large->has_grown && large->store != NULL)
	{
		if (committed_bytes(tbm) > large->limit)
			shed(tbm, room_to_keep(tbm) / 4);
		large->has_grown = false;
	}
}

/* Put all TIDs where they can be read.  If all pages are to be lossy, the store goes. */
static void
flush(ArtTIDBitmap *tbm)
{
	Large *large = tbm->large;

	if (large->writer != NULL)
	{
		/* Sealing a group takes far more stack than most functions: see docs/embedding.md. */
		check_stack_depth();
		ArtTidStoreFlush(large->writer);
	}
	if (large->all_lossy)
	{
		shed_all(large);
		free_store(large);
	}
}

static void
create_store(ArtTIDBitmap *tbm)
{
	Large *large = tbm->large;

	/* After an error there can be a store and no writer. */
	if (large->store == NULL)
	{
		MemoryContext old_context = MemoryContextSwitchTo(tbm->context);

		large->store = ArtTidStoreCreateLocal(tbm->maxbytes, false);
		MemoryContextSwitchTo(old_context);
		art_store_own(large->store, note_allocation, enforce_limit, tbm);
	}
	large->writer =
		ArtTidStoreBeginWrite(large->store, buffer_bytes(tbm->maxbytes));
	note_allocation(tbm);
}

/* Flush, and shed groups if that leaves little room. */
static void
flush_and_shed(ArtTIDBitmap *tbm)
{
	Large *large = tbm->large;
	uint64 ntids;

	flush(tbm);
	if (large->store == NULL)
		return;
	shed(tbm, room_to_keep(tbm));
	if (large->all_lossy)
		flush(tbm);
	else if ((ntids = ArtTidStoreNumTids(large->store)) > 0)
		large->bytes_a_tid =
			Min((double) ArtTidStoreMemoryUsage(large->store) / ntids,
				MOST_BYTES_A_TID);
}

/*
 * Get ready for CHECK_INTERVAL more TIDs, with offsets up to "width".  Afterwards there is a
 * writer, unless all pages are lossy.
 */
static pg_noinline void
make_room(ArtTIDBitmap *tbm, uint32 width)
{
	Large *large = tbm->large;

	CHECK_FOR_INTERRUPTS();
	check_stack_depth();
	large->allowance = 0;
	large->width = Max(large->width, width);

	if (large->store == NULL && committed_bytes(tbm) > large->limit)
		large->all_lossy = true;
	if (large->all_lossy)
		flush(tbm);
	else if (large->writer == NULL)
		create_store(tbm);
	else if (committed_bytes(tbm) +
				 art_store_waiting(large->writer) * large->bytes_a_tid >
			 large->limit)
		flush_and_shed(tbm);
	large->allowance = CHECK_INTERVAL;
}

/* Call this after adding marks.  Unlike enforce_limit, it may flush and free the store. */
static inline void
check_growth(ArtTIDBitmap *tbm)
{
	Large *large = tbm->large;

	if (unlikely(large->has_grown) && large->store != NULL)
	{
		make_room(tbm, 0);
		large->has_grown = false;
	}
}
