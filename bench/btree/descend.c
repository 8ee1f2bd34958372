/*-------------------------------------------------------------------------
 *
 * descend.c
 *	  Descents from the root of a copied B-tree to a place on a leaf.
 *
 * Every variant is generated from descend(), so that they differ only in the
 * idea being measured.  The options are constants, and cost nothing at run time.
 *
 * The sign of each comparison must be that of the server's _bt_compare() for a
 * forward search.  Like it, we call the operator class through the function
 * manager, so that a variant gains from how it finds and skips columns.  It also
 * gains from being inlined into the search, which _bt_compare() cannot be.
 *
 * The copy has been validated, so nothing here checks a link or an offset.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/btree/descend.h"
#include "radixtree/port.h"

/* PG_CACHE_LINE_SIZE is an upper bound, not what most CPUs have. */
#define CACHE_LINE_BYTES 64

/*
 * A longer separator costs more to copy and match than a comparison, which
 * may stop at the first byte: 2kB keys made a search a third slower.
 */
#define MAX_SAVED_SEPARATOR 256

typedef union SeparatorSpace
{
	IndexTupleData aligned;
	char bytes[MAX_SAVED_SEPARATOR];
} SeparatorSpace;

typedef struct DescentOptions
{
	KeyShape shape;
	bool skip_prefix;
	bool prefetch;
	int *cache_lines; /* if not NULL, count the lines that hold what we compare */
} DescentOptions;

/* The state of one descent. */
typedef struct Descent
{
	const IndexCopy *copy;
	BTScanInsert key;
	Page page;
	bool *seen_lines; /* of the page, when counting */
} Descent;

/* Is the key's column before (< 0) or after (> 0) a value, in index order? */
static pg_always_inline int
compare_column(ScanKey column, Datum value, bool isnull)
{
	int flags = column->sk_flags;
	bool key_isnull = (flags & SK_ISNULL) != 0;
	int32 order;

	if (unlikely(key_isnull || isnull))
	{
		order = (int) key_isnull - (int) isnull;
		return (flags & SK_BT_NULLS_FIRST) ? -order : order;
	}

	order = DatumGetInt32(FunctionCall2Coll(
		&column->sk_func, column->sk_collation, value, column->sk_argument));

	/* Not a negation, since an operator class may return INT_MIN. */
	if (flags & SK_BT_DESC)
		return order;
	return (order < 0) - (order > 0);
}

/* Break a tie of all the key's columns by the heap TID. */
static pg_always_inline int
compare_heap_tid(BTScanInsert key, IndexTuple tuple, int tuple_columns)
{
	ItemPointer lowest = BTreeTupleGetHeapTID(tuple);

	/*
	 * Every tuple to the left of a pivot that ends with the key's last column
	 * is less than the key, so even a key without a TID belongs to its right.
	 */
	if (lowest == NULL)
		return key->scantid != NULL || tuple_columns == key->keysz;
	if (key->scantid == NULL)
		return 0;

	/* A posting list equals every TID in its range. */
	if (BTreeTupleIsPosting(tuple) &&
		ItemPointerCompare(key->scantid, lowest) >= 0)
		return ItemPointerCompare(key->scantid,
								  BTreeTupleGetMaxHeapTID(tuple)) > 0;
	return ItemPointerCompare(key->scantid, lowest);
}

/*
 * Is the key before (< 0) or after (> 0) the tuple?
 *
 * *equal_columns is the number of leading columns known to be equal, which
 * are skipped.  On return it is the number found to be equal, those included.
 */
static pg_always_inline int
compare_key(const KeyFormat *format, BTScanInsert key, IndexTuple tuple,
			int *equal_columns, KeyShape shape)
{
	int key_columns = shape == SHAPE_ONE_COLUMN ? 1 : key->keysz;
	int tuple_columns = format->nkeys;
	ColumnReader reader;

	if (BTreeTupleIsPivot(tuple))
		tuple_columns = pivot_column_count(tuple);

	column_reader_init(&reader, tuple);
	for (int i = *equal_columns; i < key_columns; i++)
	{
		int order = 1; /* a truncated column is minus infinity */

		if (i < tuple_columns)
		{
			bool isnull;
			Datum value = read_key_column(&reader, format, i, &isnull, shape);

			order = compare_column(&key->scankeys[i], value, isnull);
		}
		if (order != 0)
		{
			*equal_columns = i;
			return order;
		}
	}

	*equal_columns = key_columns;
	return compare_heap_tid(key, tuple, tuple_columns);
}

static void
note_cache_lines(const Descent *descent, OffsetNumber offset, int *count)
{
	ItemId item = PageGetItemId(descent->page, offset);
	int start = ItemIdGetOffset(item);
	int end = start + tuple_key_size(page_tuple(descent->page, offset));

	for (int line = start / CACHE_LINE_BYTES; line * CACHE_LINE_BYTES < end;
		 line++)
	{
		*count += !descent->seen_lines[line];
		descent->seen_lines[line] = true;
	}
}

static pg_always_inline int
compare_at(const Descent *descent, OffsetNumber offset, int *equal_columns,
		   DescentOptions options)
{
	if (options.cache_lines != NULL)
		note_cache_lines(descent, offset, options.cache_lines);

	if (options.shape == SHAPE_GENERIC && !options.skip_prefix)
		return _bt_compare(descent->copy->index, descent->key, descent->page,
						   offset);

	return compare_key(&descent->copy->format, descent->key,
					   page_tuple(descent->page, offset), equal_columns,
					   options.shape);
}

static pg_always_inline void
prefetch_midpoint(Page page, int low, int high)
{
	if (low < high)
		art_prefetch(page_tuple(page, search_midpoint(low, high)));
}

/*
 * The offset of the page's first tuple that is not less than the key.
 *
 * The columns in which the key equals the tuples at both bounds are equal in
 * every tuple between them.  Nothing is known on entry: in a live index, the
 * page's key range may have moved since its parent was read.
 */
static pg_always_inline OffsetNumber
search_page(const Descent *descent, DescentOptions options)
{
	BTPageOpaque opaque = btree_page_opaque(descent->page);
	int low = P_FIRSTDATAKEY(opaque);
	int high = PageGetMaxOffsetNumber(descent->page) + 1;
	int minus_infinity = P_ISLEAF(opaque) ? InvalidOffsetNumber : low;
	int equal_at_low = 0;
	int equal_at_high = 0;

	while (low < high)
	{
		int middle = search_midpoint(low, high);
		int equal = options.skip_prefix ? Min(equal_at_low, equal_at_high) : 0;

		/* An inner page's first tuple has no columns, and is less than any key. */
		if (middle == minus_infinity)
			return middle + 1;

		if (options.prefetch)
		{
			prefetch_midpoint(descent->page, low, middle);
			prefetch_midpoint(descent->page, middle + 1, high);
		}

		if (compare_at(descent, middle, &equal, options) > 0)
		{
			low = middle + 1;
			equal_at_low = equal;
		}
		else
		{
			high = middle;
			equal_at_high = equal;
		}
	}
	return low;
}

/* Are two pivot tuples the same bytes, apart from the downlinks? */
static pg_always_inline bool
same_pivot(IndexTuple a, IndexTuple b)
{
	return a->t_info == b->t_info && a->t_tid.ip_posid == b->t_tid.ip_posid &&
		   memcmp(a + 1, b + 1, IndexTupleSize(a) - sizeof(IndexTupleData)) == 0;
}

/*
 * Has the key's place moved to the right, by a split or a page deletion?
 * upper_bound, if not NULL, is a pivot that the key is known not to exceed.
 */
static pg_always_inline bool
must_move_right(const Descent *descent, IndexTuple upper_bound,
				DescentOptions options)
{
	BTPageOpaque opaque = btree_page_opaque(descent->page);
	int equal = 0;

	if (P_RIGHTMOST(opaque))
		return false;
	if (P_IGNORE(opaque))
		return true;
	if (upper_bound != NULL &&
		same_pivot(upper_bound, page_tuple(descent->page, P_HIKEY)))
		return false;
	return compare_at(descent, P_HIKEY, &equal, options) > 0;
}

/*
 * Copy the separator to the right of a downlink, if there is a short one.  A
 * live search must copy it too: it unlocks the parent before it reads the child.
 */
static pg_always_inline IndexTuple
save_right_separator(Page parent, OffsetNumber downlink, SeparatorSpace *space)
{
	IndexTuple separator;

	if (downlink < PageGetMaxOffsetNumber(parent))
		separator = page_tuple(parent, downlink + 1);
	else if (!P_RIGHTMOST(btree_page_opaque(parent)))
		separator = page_tuple(parent, P_HIKEY);
	else
		return NULL;

	if (IndexTupleSize(separator) > MAX_SAVED_SEPARATOR)
		return NULL;
	return memcpy(space->bytes, separator, IndexTupleSize(separator));
}

static pg_always_inline LeafPosition
descend(const IndexCopy *copy, BTScanInsert key, DescentOptions options)
{
	bool seen_lines[BLCKSZ / CACHE_LINE_BYTES];
	Descent descent = {.copy = copy, .key = key, .seen_lines = seen_lines};
	BlockNumber block = copy->root;
	IndexTuple separator = NULL;
	SeparatorSpace separator_space;

	for (;;)
	{
		OffsetNumber offset;

		/* One comparison of large compressed keys can take milliseconds. */
		CHECK_FOR_INTERRUPTS();

		descent.page = copy->pages[block];
		if (options.cache_lines != NULL)
			memset(seen_lines, 0, sizeof(seen_lines));

		if (must_move_right(&descent, separator, options))
		{
			block = right_sibling(copy, block);
			continue;
		}

		offset = search_page(&descent, options);
		if (P_ISLEAF(btree_page_opaque(descent.page)))
			return (LeafPosition){block, offset};

		block = BTreeTupleGetDownLink(page_tuple(descent.page, offset - 1));
		if (options.skip_prefix)
			separator = save_right_separator(descent.page, offset - 1,
											 &separator_space);
	}
}

#define DEFINE_DESCENT(name, ...) \
	static LeafPosition name(const IndexCopy *copy, BTScanInsert key) \
	{ \
		return descend(copy, key, (DescentOptions){__VA_ARGS__}); \
	}

DEFINE_DESCENT(descend_core, .shape = SHAPE_GENERIC)
DEFINE_DESCENT(descend_one, .shape = SHAPE_ONE_COLUMN)
DEFINE_DESCENT(descend_fixed, .shape = SHAPE_FIXED_OFFSETS)
DEFINE_DESCENT(descend_variable, .shape = SHAPE_VARIABLE_OFFSETS)
DEFINE_DESCENT(descend_prefix, .shape = SHAPE_GENERIC, .skip_prefix = true)
DEFINE_DESCENT(descend_one_prefix, .shape = SHAPE_ONE_COLUMN,
			   .skip_prefix = true)
DEFINE_DESCENT(descend_fixed_prefix, .shape = SHAPE_FIXED_OFFSETS,
			   .skip_prefix = true)
DEFINE_DESCENT(descend_variable_prefix, .shape = SHAPE_VARIABLE_OFFSETS,
			   .skip_prefix = true)

DescendFunction
choose_descent(KeyShape shape, bool skip_prefix)
{
	static const DescendFunction descents[NUM_KEY_SHAPES][2] = {
		[SHAPE_GENERIC] = {descend_core, descend_prefix},
		[SHAPE_ONE_COLUMN] = {descend_one, descend_one_prefix},
		[SHAPE_FIXED_OFFSETS] = {descend_fixed, descend_fixed_prefix},
		[SHAPE_VARIABLE_OFFSETS] = {descend_variable, descend_variable_prefix},
	};

	return descents[shape][skip_prefix];
}

LeafPosition
descend_prefetching(const IndexCopy *copy, BTScanInsert key)
{
	return descend(copy, key,
				   (DescentOptions){.shape = SHAPE_GENERIC, .prefetch = true});
}

int
count_cache_lines(const IndexCopy *copy, BTScanInsert key)
{
	int count = 0;

	descend(copy, key,
			(DescentOptions){.shape = SHAPE_GENERIC, .cache_lines = &count});
	return count;
}
