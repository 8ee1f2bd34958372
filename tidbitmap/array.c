/*-------------------------------------------------------------------------
 *
 * tidbitmap/array.c
 *	  A small bitmap: an array of entries, sorted when it is read.
 *
 * A store costs 10kB before its first TID, and hundreds of instructions for each group.
 * Most scans find a few rows, and would never earn that back.
 *
 *-------------------------------------------------------------------------
 */

/*
 * An entry has up to 16 offsets of one page.  That of a lossy page has none.
 *
 *	 63        32 31    24 23    16 15      0
 *	|   block    | slice  |  flags |  bits   |
 *
 * A page has a flag if any of its entries has it.
 */
typedef uint64 Entry;

#define ENTRY_OFFSETS 16
#define ENTRY_RECHECK (1 << 16)
#define ENTRY_LOSSY (1 << 17)
#define ENTRY_SLICE_SHIFT 24
#define ENTRY_BLOCK_SHIFT 32

#define PAGE_WORDS WORDS_FOR_BITS(ART_TBM_MAX_TUPLES_PER_PAGE)

/* With so many, a whole bitmap takes the same size of chunk as the server's. */
#define INLINE_ENTRIES 19

/* Up to the first number are sorted by insertion, and up to the second on the stack. */
#define FEW_ENTRIES 32
#define STACK_ENTRIES 1024

typedef struct EntryArray
{
	Entry *entries;
	uint32 count;
	uint32 capacity;
	uint32 nsorted; /* so many at the start ascend, and have no slice twice */
	Entry inline_entries[INLINE_ENTRIES];
} EntryArray;

static inline Entry
entry_of_tid(BlockNumber blkno, uint32 offset, bool recheck)
{
	return (Entry) blkno << ENTRY_BLOCK_SHIFT |
		   (offset - 1) / ENTRY_OFFSETS << ENTRY_SLICE_SHIFT |
		   (recheck ? ENTRY_RECHECK : 0) | 1 << (offset - 1) % ENTRY_OFFSETS;
}

static inline Entry
entry_of_lossy_page(BlockNumber blkno)
{
	return (Entry) blkno << ENTRY_BLOCK_SHIFT | ENTRY_LOSSY | ENTRY_RECHECK;
}

static inline BlockNumber
entry_block(Entry entry)
{
	return (BlockNumber) (entry >> ENTRY_BLOCK_SHIFT);
}

/* What entries are sorted by. */
static inline uint64
entry_key(Entry entry)
{
	return entry >> ENTRY_SLICE_SHIFT;
}

/* The number of offsets in the page before those that it can have. */
static inline uint32
entry_base(Entry entry)
{
	return (uint8) entry_key(entry) * ENTRY_OFFSETS;
}

static inline uint32
entry_bits(Entry entry)
{
	return (uint16) entry;
}

static inline void
array_init(EntryArray *array)
{
	array->entries = array->inline_entries;
	array->count = array->nsorted = 0;
	array->capacity = INLINE_ENTRIES;
}

/* Beyond the struct. */
static inline Size
array_bytes(const EntryArray *array)
{
	return array->entries != array->inline_entries ?
			   array->capacity * sizeof(Entry) :
			   0;
}

static inline void
array_free(EntryArray *array)
{
	if (array->entries != array->inline_entries)
		pfree(array->entries);
}

/* An error leaves the array as it was. */
static void
array_grow(EntryArray *array, MemoryContext context, uint32 capacity)
{
	Assert(capacity > array->capacity);
	if (array->entries == array->inline_entries)
		array->entries =
			memcpy(MemoryContextAlloc(context, capacity * sizeof(Entry)),
				   array->inline_entries, sizeof(array->inline_entries));
	else
		array->entries = repalloc(array->entries, capacity * sizeof(Entry));
	array->capacity = capacity;
}

/* False if it is full. */
static inline bool
array_add(EntryArray *array, Entry entry)
{
	Entry *end = array->entries + array->count;

	/* Join it to its slice's entry if that is among the last, with no other page between. */
	for (Entry *old = end;
		 old > array->entries && entry_block(old[-1] ^ entry) == 0; old--)
		if (entry_key(old[-1] ^ entry) == 0)
		{
			old[-1] |= entry;
			return true;
		}
	if (unlikely(array->count == array->capacity))
		return false;
	*end = entry;
	array->count++;
	return true;
}

static inline void
sort_by_insertion(Entry *entries, uint32 count)
{
	for (uint32 i = 1; i < count; i++)
	{
		Entry entry = entries[i];
		uint32 at = i;

		for (; at > 0 && entries[at - 1] > entry; at--)
			entries[at] = entries[at - 1];
		entries[at] = entry;
	}
}

/* A pass for each byte of the key in which the entries differ, from the lowest up. */
static void
sort_by_radix(Entry *entries, Entry *scratch, uint32 count)
{
	Entry *from = entries;
	Entry *to = scratch;
	Entry differences = 0;

	for (uint32 i = 1; i < count; i++)
		differences |= entries[i] ^ entries[0];
	for (int shift = ENTRY_SLICE_SHIFT; shift < 64; shift += 8)
	{
		uint32 mask = (uint8) (differences >> shift);
		uint32 starts[256];
		uint32 sum = 0;
		Entry *sorted = to;

		if (mask == 0)
			continue;
		memset(starts, 0, (mask + 1) * sizeof(uint32));
		for (uint32 i = 0; i < count; i++)
			starts[from[i] >> shift & mask]++;
		for (uint32 digit = 0; digit <= mask; digit++)
		{
			uint32 size = starts[digit];

			starts[digit] = sum;
			sum += size;
		}
		for (uint32 i = 0; i < count; i++)
			to[starts[from[i] >> shift & mask]++] = from[i];
		to = from;
		from = sorted;
	}
	if (from != entries)
		memcpy(entries, from, count * sizeof(Entry));
}

/* The bytes that array_sort_entries will allocate for a moment. */
static inline Size
array_sort_bytes(const EntryArray *array)
{
	return array->count > STACK_ENTRIES ? array->count * sizeof(Entry) : 0;
}

static pg_noinline void
sort_many(EntryArray *array, MemoryContext context)
{
	Entry on_stack[STACK_ENTRIES];
	Size bytes = array_sort_bytes(array);
	Entry *scratch = bytes > 0 ? MemoryContextAlloc(context, bytes) : on_stack;

	sort_by_radix(array->entries, scratch, array->count);
	if (bytes > 0)
		pfree(scratch);
}

/* TIDs of one key come from a B-tree in heap order. */
static inline bool
array_is_sorted(EntryArray *array)
{
	uint32 n = Max(array->nsorted, array->count > 0);

	while (n < array->count &&
		   entry_key(array->entries[n - 1]) < entry_key(array->entries[n]))
		n++;
	array->nsorted = n;
	return n == array->count;
}

/* Sort it, and join the entries of each slice.  An error leaves it as it was. */
static void
array_sort_entries(EntryArray *array, MemoryContext context)
{
	Entry *entries = array->entries;
	uint32 last = 0;

	Assert(array->count > 1);
	if (array->count <= FEW_ENTRIES)
		sort_by_insertion(entries, array->count);
	else
		sort_many(array, context);

	for (uint32 i = 1; i < array->count; i++)
	{
		if (entry_key(entries[last] ^ entries[i]) == 0)
			entries[last] |= entries[i];
		else
			entries[++last] = entries[i];
	}
	array->count = array->nsorted = last + 1;
}

/* The first of some sorted entries whose page is this one or higher; or the end. */
static inline const Entry *
entries_search(const Entry *first, uint32 count, BlockNumber blkno)
{
	for (uint32 n = count; n > 0; n /= 2)
		first += entry_block(first[n / 2]) < blkno ? (n + 1) / 2 : 0;
	return first;
}

static inline const Entry *
array_search(const EntryArray *array, BlockNumber blkno)
{
	Assert(array->nsorted == array->count);
	return entries_search(array->entries, array->count, blkno);
}
