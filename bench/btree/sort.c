/*-------------------------------------------------------------------------
 *
 * sort.c
 *	  Checked sorts of an index's tuples, for any key shape.
 *
 * An index build's comparator is private to the server, so the generic one here
 * is ours.  It has the same advantages: the operator class's sort support, the
 * first column held beside the tuple pointer and abbreviated where that pays,
 * and the server's quicksort with the comparator inlined.  It lacks the server's
 * special sorts for a first column that compares as an integer.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/sortsupport.h"

#include "bench/btree/sort.h"
#include "common/memory.h"

typedef struct SortItem
{
	Datum first; /* the first column, or its abbreviation */
	IndexTuple tuple;
	bool first_isnull;
} SortItem;

typedef struct SortOrder
{
	const KeyFormat *format;
	bool abbreviated;
	SortSupportData columns[INDEX_MAX_KEYS];
} SortOrder;

struct TupleSorter
{
	const IndexCopy *copy;
	const EntrySample *sample;
	SortItem *input; /* in the order of the sample */
	SortItem *items;
	SortOrder plain;
	SortOrder counting; /* adds to ncompares */
};

static uint64 ncompares;

static pg_always_inline int
compare_columns(IndexTuple a, IndexTuple b, SortOrder *order, KeyShape shape)
{
	int ncolumns = shape == SHAPE_ONE_COLUMN ? 1 : order->format->nkeys;
	ColumnReader reader_a;
	ColumnReader reader_b;

	column_reader_init(&reader_a, a);
	column_reader_init(&reader_b, b);

	/* Equal abbreviations say nothing about the first column. */
	for (int i = order->abbreviated ? 0 : 1; i < ncolumns; i++)
	{
		bool null_a;
		bool null_b;
		Datum value_a =
			read_key_column(&reader_a, order->format, i, &null_a, shape);
		Datum value_b =
			read_key_column(&reader_b, order->format, i, &null_b, shape);
		int result =
			i == 0 ? ApplySortAbbrevFullComparator(value_a, null_a, value_b,
												   null_b, &order->columns[i]) :
					 ApplySortComparator(value_a, null_a, value_b, null_b,
										 &order->columns[i]);

		if (result != 0)
			return result;
	}
	return ItemPointerCompare(&a->t_tid, &b->t_tid);
}

static pg_always_inline int
compare_items(const SortItem *a, const SortItem *b, SortOrder *order,
			  KeyShape shape)
{
	int result = ApplySortComparator(a->first, a->first_isnull, b->first,
									 b->first_isnull, &order->columns[0]);

	return result != 0 ? result :
						 compare_columns(a->tuple, b->tuple, order, shape);
}

#define ST_SORT sort_generic
#define ST_COMPARE(a, b, order) compare_items(a, b, order, SHAPE_GENERIC)
#include "bench/btree/sort_shape.h"

#define ST_SORT sort_one_column
#define ST_COMPARE(a, b, order) compare_items(a, b, order, SHAPE_ONE_COLUMN)
#include "bench/btree/sort_shape.h"

#define ST_SORT sort_fixed_offsets
#define ST_COMPARE(a, b, order) compare_items(a, b, order, SHAPE_FIXED_OFFSETS)
#include "bench/btree/sort_shape.h"

#define ST_SORT sort_variable_offsets
#define ST_COMPARE(a, b, order) \
	compare_items(a, b, order, SHAPE_VARIABLE_OFFSETS)
#include "bench/btree/sort_shape.h"

/* These two stand between a column and its comparators, which are in ssup_extra. */
static int
compare_counted(Datum a, Datum b, SortSupport column)
{
	SortSupport real = column->ssup_extra;

	ncompares++;
	return real->comparator(a, b, real);
}

static int
compare_counted_in_full(Datum a, Datum b, SortSupport column)
{
	SortSupport real = column->ssup_extra;

	ncompares++;
	return real->abbrev_full_comparator(a, b, real);
}

static void
prepare_counting_order(TupleSorter *sorter)
{
	sorter->counting = sorter->plain;
	for (int i = 0; i < sorter->copy->format.nkeys; i++)
	{
		SortSupport column = &sorter->counting.columns[i];

		column->ssup_extra = &sorter->plain.columns[i];
		column->comparator = compare_counted;
		column->abbrev_full_comparator = compare_counted_in_full;
	}
}

static void
prepare_column(SortSupport column, Relation index, int number, bool abbreviate)
{
	bool descending = (index->rd_indoption[number] & INDOPTION_DESC) != 0;

	*column = (SortSupportData){
		.ssup_cxt = CurrentMemoryContext,
		.ssup_collation = index->rd_indcollation[number],
		.ssup_nulls_first =
			(index->rd_indoption[number] & INDOPTION_NULLS_FIRST) != 0,
		.ssup_attno = number + 1,
		.abbreviate = abbreviate,
	};
#if PG_VERSION_NUM >= 180000
	PrepareSortSupportFromIndexRel(index, descending, column);
#else
	PrepareSortSupportFromIndexRel(
		index, descending ? BTGreaterStrategyNumber : BTLessStrategyNumber,
		column);
#endif
}

/* Returns false if the operator class finds that abbreviating does not pay. */
static bool
extract_first_keys(TupleSorter *sorter)
{
	SortSupport column = &sorter->plain.columns[0];
	uint64 next_review = 10;

	sorter->plain.abbreviated = column->abbrev_converter != NULL;
	for (uint64 i = 0; i < sorter->sample->count; i++)
	{
		bool isnull;
		Datum value = index_getattr(sorter->sample->entries[i].tuple, 1,
									sorter->copy->format.descriptor, &isnull);

		CHECK_FOR_INTERRUPTS();
		if (sorter->plain.abbreviated && i == next_review && i <= INT_MAX)
		{
			if (column->abbrev_abort((int) i, column))
				return false;
			next_review *= 2;
		}
		if (sorter->plain.abbreviated && !isnull)
			value = column->abbrev_converter(value, column);
		sorter->input[i] =
			(SortItem){value, sorter->sample->entries[i].tuple, isnull};
	}
	return true;
}

TupleSorter *
sorter_create(const IndexCopy *copy, const EntrySample *sample)
{
	TupleSorter *sorter = palloc0(sizeof(TupleSorter));

	sorter->copy = copy;
	sorter->sample = sample;
	sorter->input = memory_limit_alloc(2 * sample->count, sizeof(SortItem),
									   "the tuples to sort");
	sorter->items = sorter->input + sample->count;

	sorter->plain.format = &copy->format;
	for (int i = 0; i < copy->format.nkeys; i++)
		prepare_column(&sorter->plain.columns[i], copy->index, i, i == 0);
	if (!extract_first_keys(sorter))
	{
		prepare_column(&sorter->plain.columns[0], copy->index, 0, false);
		extract_first_keys(sorter);
	}
	prepare_counting_order(sorter);
	return sorter;
}

static void
check_sorted(const TupleSorter *sorter, KeyShape shape)
{
	for (uint64 i = 0; i < sorter->sample->count; i++)
	{
		const IndexEntry *entry = &sorter->sample->entries[i];

		CHECK_FOR_INTERRUPTS();
		if (sorter->items[entry->rank].tuple != entry->tuple)
			report_disorder(
				sorter->copy, entry->position.block,
				psprintf("The %s sort puts its item %u in another place.",
						 key_shape_names[shape], entry->position.offset));
	}
}

static void
sort_and_check(TupleSorter *sorter, SortOrder *order, KeyShape shape,
			   Stopwatch *watch)
{
	static void (*const sorts[NUM_KEY_SHAPES])(SortItem *, size_t,
											   SortOrder *) = {
		[SHAPE_GENERIC] = sort_generic,
		[SHAPE_ONE_COLUMN] = sort_one_column,
		[SHAPE_FIXED_OFFSETS] = sort_fixed_offsets,
		[SHAPE_VARIABLE_OFFSETS] = sort_variable_offsets,
	};

	for (uint64 i = 0; i < sorter->sample->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		sorter->items[i] = sorter->input[i];
	}

	stopwatch_start(watch);
	sorts[shape](sorter->items, sorter->sample->count, order);
	stopwatch_stop(watch, sorter->sample->count);

	check_sorted(sorter, shape);
}

void
sort_timed(TupleSorter *sorter, KeyShape shape, Stopwatch *watch)
{
	sort_and_check(sorter, &sorter->plain, shape, watch);
}

double
sort_column_compares(TupleSorter *sorter, KeyShape shape)
{
	ncompares = 0;
	sort_and_check(sorter, &sorter->counting, shape, NULL);
	return (double) ncompares / sorter->sample->count;
}
