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
 * then leaves little room, it compacts the store, and replaces the recheck marks by one flag
 * if they are many.  If that is not enough, it sheds groups: their pages become lossy.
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
#define CHECK_INTERVAL STORE_WRITE_BATCH

/* An empty store with its writer, an empty tree of marks, and what a few marks can add. */
#define EMPTY_STORE_BYTES (10 * 1024)
#define EMPTY_MARKS_BYTES (2 * 1024)
#define MARKS_STEP_BYTES (3 * 1024)

/* With so much memory a store starts roomy, and this is what a builder can take. */
#define ROOMY_MAXBYTES ((Size) 1024 * 1024)
#define BUILDER_BYTES (2 * BLCKSZ)

/* A node of marks has this many words, and what it takes until it is a full one. */
#define NODE_WORDS 256
#define NODE_GROUPS (NODE_WORDS / GROUP_WORDS)
#define NODE_BYTES(nwords) (24 + 14 * (nwords))
#define FULL_NODE_WORDS 96
#define FULL_NODE_BYTES 2200

/*
 * A group's marks take 34 bytes if its neighbours have theirs too, and otherwise up to 90.  Its
 * data must be over the first size to be worth shedding.  Up to the second, neighbours go together.
 */
#define LEAST_SHED_BYTES 40
#define SMALL_GROUP_BYTES 128

/* Those 34, less what its place in the directory took. */
#define MARKS_BYTES_A_GROUP 26

/*
 * Each flush rewrites the store, so it must leave room for many more TIDs: these shares of the
 * memory that is for TIDs.  At first that is little, to stay exact.  But a bitmap that keeps
 * shedding would then spend more on flushes than its exact pages save, so each round adds a step.
 */
#define LEAST_ROOM 0.10
#define MOST_ROOM 0.34
#define ROOM_STEP 0.04

/* A round frees this share more than it must. */
#define SHED_BEYOND 0.04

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

/* A part of the memory that is for TIDs. */
static inline Size
share_of_limit(const ArtTIDBitmap *tbm, double share)
{
	Size limit = tbm->large->limit;
	Size reserved = reserved_bytes(limit, tbm->maxbytes, tbm->large->width);

	return (Size) ((limit - Min(reserved, limit / 2)) * share);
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

	if (large->is_roomy)
		bytes += BUILDER_BYTES;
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

static void
compact(Large *large)
{
	art_store_compact(large->store);
	large->is_roomy = false;
}

static inline uint32
size_class(uint32 size)
{
	int power;

	size = Max(size, SMALL_GROUP_BYTES);
	power = pg_leftmost_one_pos32(size);
	return power << CLASS_BITS |
		   (size >> (power - CLASS_BITS)) % (1 << CLASS_BITS);
}

/*
 * Shed the largest groups, for about so many bytes.  They save the most for each page that
 * becomes lossy, and have the fewest rows that are read in vain.  Returns false if the groups
 * that are worth shedding were not enough.
 */
static bool
shed_largest(Large *large, uint64 wanted)
{
	uint64 savings[NUM_CLASSES] = {0};
	uint32 lowest = NUM_CLASSES;
	uint32 size;
	Size most_marks = Max(marks_bytes(&large->marks), EMPTY_MARKS_BYTES) +
					  2 * MARKS_STEP_BYTES + large->limit / 64;
	bool is_enough;

	FOR_EACH_GROUP(group, large, &size)
	{
		if (size > LEAST_SHED_BYTES)
			savings[size_class(size)] += size - MARKS_BYTES_A_GROUP;
	}

	/* All classes above the lowest go whole, and that one gives the rest. */
	while (--lowest > 0 && savings[lowest] < wanted)
		wanted -= savings[lowest];
	is_enough = lowest > 0;

	FOR_EACH_GROUP(group, large, &size)
	{
		if (size <= LEAST_SHED_BYTES || size_class(size) < lowest)
			continue;
		if (size_class(size) == lowest)
		{
			if (wanted == 0)
				continue;
			wanted -= Min(wanted, size - MARKS_BYTES_A_GROUP);
		}
		shed_group(large, group);

		/* Where small groups are far apart, their marks can take more than they did. */
		most_marks += size;
		if (marks_bytes(&large->marks) > most_marks)
		{
			is_enough = false;
			break;
		}
	}
	compact(large);
	return is_enough;
}

static inline double
node_bytes(uint32 nwords)
{
	if (nwords == 0)
		return 0;
	return nwords > FULL_NODE_WORDS ? FULL_NODE_BYTES : NODE_BYTES(nwords);
}

/* About what the bitmap would take if all its pages were lossy. */
static double
all_lossy_bytes(const ArtTIDBitmap *tbm)
{
	const Large *large = tbm->large;
	double bytes = Max(marks_bytes(&large->marks), EMPTY_MARKS_BYTES);
	double nwords = marks_count_words(&large->marks);
	uint32 node = NO_GROUP;
	uint32 in_node = 0;

	FOR_EACH_GROUP(group, large, NULL)
	{
		GroupBlocks blocks = art_store_group_blocks(large->store, group);
		uint32 more = 0;

		for (int i = 0; i < GROUP_WORDS; i++)
			more +=
				blocks.words[i] != 0 && marks_word(&large->marks, MARK_LOSSY,
												   word_start(group, i)) == 0;
		if (group / NODE_GROUPS != node)
		{
			node = group / NODE_GROUPS;
			in_node =
				marks_count_lossy(&large->marks, node * NODE_WORDS, NODE_WORDS);
		}
		bytes += node_bytes(in_node + more) - node_bytes(in_node);
		in_node += more;
		nwords += more;
	}
	return bytes + (tbm->area != NULL ? nwords * FLAT_BYTES_A_WORD : 0);
}

static void
shed_all(Large *large)
{
	FOR_EACH_GROUP(group, large, NULL)
	{
		shed_group(large, group);
	}
}

/*
 * The same while the writer may be at work.  If marks would not fit beside its buffers, it has
 * few TIDs left to write.  Small groups, whose marks save nothing, then wait for the flush.
 */
static void
shed_all_that_fit(Large *large)
{
	uint32 size;

	FOR_EACH_GROUP(group, large, &size)
	{
		if (!large->is_crowded || size > SMALL_GROUP_BYTES)
			shed_group(large, group);
	}
}

/* To recheck the rows of all pages costs far less than to read all rows of some. */
static void
shed_recheck_marks(Large *large)
{
	large->recheck_all = large->has_shed_rechecks = true;
	mark_words_delete_range(large->marks.tree, MARK_RECHECK, PG_UINT64_MAX);
}

/* When no group is worth shedding, either the store must go, or the limit. */
static void
give_way(ArtTIDBitmap *tbm)
{
	Large *large = tbm->large;
	Size bytes = committed_bytes(tbm);

	if (all_lossy_bytes(tbm) < Max(tbm->maxbytes, memory_usage(tbm)))
	{
		large->all_lossy = true;
		shed_all_that_fit(large);
	}
	else
	{
		/* By a good part, or there would be a round of this for each TID. */
		large->limit = Max(large->limit, bytes + bytes / 4);
	}
}

/* Get the committed memory at least "room" below the limit. */
static void
shed(ArtTIDBitmap *tbm, Size room)
{
	Large *large = tbm->large;
	Size beyond = share_of_limit(tbm, SHED_BEYOND);
	Size bytes = committed_bytes(tbm);

	if (bytes + room > large->limit)
	{
		if (marks_count_rechecks(&large->marks) * sizeof(uint64) > beyond)
			shed_recheck_marks(large);
		compact(large);
		bytes = committed_bytes(tbm);
	}
	large->nrounds += bytes + room > large->limit;
	while (bytes + room > large->limit)
	{
		if (!shed_largest(large, bytes + room + beyond - large->limit))
		{
			if (committed_bytes(tbm) + room > large->limit)
				give_way(tbm);
			return;
		}
		bytes = committed_bytes(tbm);
	}
}

/* The store calls this after each group, and so do loops that add marks or groups. */
static void
enforce_limit(void *arg)
{
	ArtTIDBitmap *tbm = arg;
	Large *large = tbm->large;

	if (large->all_lossy)
		shed_all_that_fit(large);
	else if (large->has_grown && large->store != NULL)
	{
		if (committed_bytes(tbm) > large->limit)
			shed(tbm, 0);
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
		/* Sealing a group takes far more stack than most functions: see tidstore.h. */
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
		art_store_own(large->store, tbm->maxbytes, large->is_roomy,
					  note_allocation, enforce_limit, tbm);
	}
	large->writer =
		ArtTidStoreBeginWrite(large->store, buffer_bytes(tbm->maxbytes));
	note_allocation(tbm);
}

/* Would a flush probably leave so much room? */
static inline bool
backlog_fits(const ArtTIDBitmap *tbm, Size room)
{
	const Large *large = tbm->large;
	double growth = art_store_likely_growth(large->writer, large->width);

	/* The next spill can take half a buffer, and must not make the store shed. */
	return committed_bytes(tbm) + room +
			   Max(growth, buffer_bytes(tbm->maxbytes) / 2) <=
		   large->limit;
}

/*
 * A merge keeps its buffers and spills to the end, even if all pages become lossy on the way.
 * Would they leave too little room for the marks of the whole table?  Then each check flushes.
 * That is no help where such marks would take nearly all memory anyway.
 */
static inline bool
backlog_crowds_marks(const ArtTIDBitmap *tbm)
{
	const Large *large = tbm->large;
	Size nnodes = art_store_highest_group(large->writer) / NODE_GROUPS + 1;
	Size marks = nnodes * FULL_NODE_BYTES;

	return marks <= large->limit / 4 * 3 &&
		   marks + EMPTY_MARKS_BYTES + EMPTY_STORE_BYTES + BUILDER_BYTES +
				   buffer_bytes(tbm->maxbytes) +
				   art_store_spilled_bytes(large->writer) >
			   large->limit;
}

/* Flush, and shed groups if that leaves little room. */
static void
flush_and_shed(ArtTIDBitmap *tbm)
{
	Large *large = tbm->large;
	Size room = share_of_limit(
		tbm, Min(LEAST_ROOM + large->nrounds * ROOM_STEP, MOST_ROOM));

	flush(tbm);
	if (large->store == NULL)
		return;
	if (large->is_roomy && !backlog_fits(tbm, room))
		compact(large);
	shed(tbm, room);
	if (large->all_lossy)
		flush(tbm);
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
	else if (!backlog_fits(tbm, 0) || backlog_crowds_marks(tbm))
		flush_and_shed(tbm);
	large->is_crowded = large->writer != NULL && backlog_crowds_marks(tbm);
	large->allowance = CHECK_INTERVAL;
}

/* Call this after adding marks.  Unlike enforce_limit, it may flush and free the store. */
static inline void
check_growth(ArtTIDBitmap *tbm)
{
	Large *large = tbm->large;

	if (likely(!large->has_grown))
		return;
	if (large->store != NULL)
		make_room(tbm, 0);
	large->has_grown = false;
}
