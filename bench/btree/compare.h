/*-------------------------------------------------------------------------
 *
 * compare.h
 *	  Compare a search key with a tuple, for any key shape and known prefix.
 *
 * The sign of each result must be that of the server's _bt_compare() for a
 * forward search.  Like it, we call the operator class through the function
 * manager, so that a variant gains only from how it finds and skips columns.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BTREE_COMPARE_H
#define BTREE_COMPARE_H

#include "bench/btree/shape.h"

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

#endif /* BTREE_COMPARE_H */
