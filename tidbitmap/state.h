/*-------------------------------------------------------------------------
 *
 * tidbitmap/state.h
 *	  The state of a bitmap.
 *
 *-------------------------------------------------------------------------
 */

/* The least is the least work_mem.  The most keeps sums from overflowing. */
#define MIN_MAXBYTES ((Size) 64 * 1024)
#define MAX_MAXBYTES (SIZE_MAX / 4)

/*
 * A bitmap that has outgrown its array.  A page with a lossy mark is lossy, whatever TIDs
 * and recheck mark it may still have.  Otherwise it has the store's TIDs and the writer's.
 */
typedef struct Large
{
	/* NULL until the first exact TID, and again once all pages are lossy. */
	ArtTidStore *store;
	ArtTidStoreWriter *writer;
	Marks marks;

	/* False while the array is being copied, or if that has failed.  The array then counts. */
	bool is_complete;

	/* Every exact page needs a recheck, mark or no mark, as after a hash or GiST scan. */
	bool recheck_all;

	/* The rest is for tidbitmap/memory.c. */
	bool has_grown;			/* since the last check */
	bool has_shed_rechecks; /* so recheck_all holds for good */
	bool has_shed;			/* groups have become lossy for want of memory */
	bool all_lossy;			/* and so is every page to come */
	bool is_crowded;		/* see backlog_crowds_marks; as of the last check */
	uint32 nrounds;			/* of shedding */
	uint32 width;			/* no offset in the store is higher */
	uint32 allowance; /* so many more TIDs may be written before the next check */
	Size limit;		  /* maxbytes, unless that has proved impossible */
	bool is_roomy;	  /* the store still spends bytes on speed */
} Large;

struct ArtTIDBitmap
{
	Large *large; /* NULL while the array has it all */
	MemoryContext context;
	Size maxbytes;
	Size peak;

	dsa_area *area;
	dsa_pointer shared; /* a SharedBitmap, once it has been prepared */
	Size shared_bytes;	/* but for the store's */

	uint32 array_work; /* see ready_for_lookups */
	bool is_read_only; /* an iteration has begun */
	EntryArray array;
};

StaticAssertDecl(sizeof(ArtTIDBitmap) <= 256,
				 "a small bitmap must take no more than the server's");

static inline bool
is_large(const ArtTIDBitmap *tbm)
{
	return tbm->large != NULL && tbm->large->is_complete;
}

/* An iterator points into the bitmap, so this would be a crash. */
static inline void
check_writable(const ArtTIDBitmap *tbm)
{
	if (unlikely(tbm->is_read_only))
		elog(ERROR, "TID bitmap cannot be changed once an iteration has begun");
}

/* The writer goes with the store's context, and what it still has is not wanted. */
static void
free_store(Large *large)
{
	if (large->store != NULL)
		ArtTidStoreDestroy(large->store);
	large->store = NULL;
	large->writer = NULL;
}

static void
free_large(ArtTIDBitmap *tbm)
{
	free_store(tbm->large);
	marks_free(&tbm->large->marks);
	pfree(tbm->large);
	tbm->large = NULL;
}

/* For a loop over the store's groups, in which groups may go, and the store too. */
static inline uint32
next_group(const Large *large, uint32 group, uint32 *size)
{
	CHECK_FOR_INTERRUPTS();
	return large->store != NULL ?
			   art_store_next_group(large->store, group, size) :
			   NO_GROUP;
}

#define FOR_EACH_GROUP(group, large, size) \
	for (uint32 group = next_group(large, 0, size); group != NO_GROUP; \
		 group = next_group(large, group + 1, size))
