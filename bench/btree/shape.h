/*-------------------------------------------------------------------------
 *
 * shape.h
 *	  Key shapes, and the template that reads a key column for each of them.
 *
 * index_getattr() decides anew, for every column of every tuple, how to find
 * the column.  Most of that is known once the index is: that is its key shape.
 *
 * read_key_column() is the one template.  It is always inlined, and its callers
 * pass a constant shape, so the compiler generates a separate search and sort
 * for each shape and drops the other branches.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BTREE_SHAPE_H
#define BTREE_SHAPE_H

#include "access/nbtree.h"
#include "utils/rel.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#include "common/compat.h"

typedef enum KeyShape
{
	SHAPE_GENERIC,		   /* not specialized: index_getattr() */
	SHAPE_ONE_COLUMN,	   /* the key starts the tuple's data */
	SHAPE_FIXED_OFFSETS,   /* offsets are constant in tuples without NULLs */
	SHAPE_VARIABLE_OFFSETS /* a column's offset depends on those before it */
} KeyShape;

#define NUM_KEY_SHAPES (SHAPE_VARIABLE_OFFSETS + 1)

typedef struct ColumnFormat
{
	int16 length; /* as pg_attribute.attlen */
	bool by_value;
	uint8 alignment; /* in bytes */
	int32 offset;	 /* in a tuple without NULLs, or -1 if it varies */
} ColumnFormat;

/* How an index stores its key columns. */
typedef struct KeyFormat
{
	TupleDesc descriptor;
	KeyShape shape; /* never SHAPE_GENERIC */
	int nkeys;
	ColumnFormat columns[INDEX_MAX_KEYS];
} KeyFormat;

/* Reads the columns of one tuple, from left to right. */
typedef struct ColumnReader
{
	IndexTuple tuple;
	const char *data;
	const uint8 *null_bitmap; /* NULL if the tuple has none */
	int next_column;		  /* the first that we have not stepped over */
	Size next_offset;		  /* where the column before that one ends */
} ColumnReader;

extern void key_format_init(KeyFormat *format, Relation index);
extern const char *const key_shape_names[NUM_KEY_SHAPES];

/* The columns of a pivot tuple that suffix truncation has left. */
static inline int
pivot_column_count(IndexTuple pivot)
{
	return ItemPointerGetOffsetNumberNoCheck(&pivot->t_tid) & BT_OFFSET_MASK;
}

static pg_always_inline void
column_reader_init(ColumnReader *reader, IndexTuple tuple)
{
	reader->tuple = tuple;
	reader->data = (char *) tuple + IndexInfoFindDataOffset(tuple->t_info);
	reader->null_bitmap =
		IndexTupleHasNulls(tuple) ? (uint8 *) (tuple + 1) : NULL;
	reader->next_column = 0;
	reader->next_offset = 0;
}

static pg_always_inline bool
column_is_null(const ColumnReader *reader, int column)
{
	return reader->null_bitmap != NULL &&
		   att_isnull(column, reader->null_bitmap);
}

/* The offset of the next value.  This reads one byte, at next_offset. */
static pg_always_inline Size
next_value_offset(const ColumnReader *reader, const ColumnFormat *column)
{
	/* A short varlena is not aligned.  Padding is zero, its header is not. */
	if (column->length == -1 &&
		VARATT_NOT_PAD_BYTE(reader->data + reader->next_offset))
		return reader->next_offset;
	return TYPEALIGN(column->alignment, reader->next_offset);
}

/* Step over the next value, and return its address. */
static pg_always_inline const char *
step_over_value(ColumnReader *reader, const ColumnFormat *column)
{
	Size offset = next_value_offset(reader, column);
	const char *value = reader->data + offset;

	reader->next_offset = att_addlength_pointer(offset, column->length, value);
	return value;
}

/* Find a column that is not NULL, going on from the last one found. */
static pg_always_inline const char *
walk_to_column(ColumnReader *reader, const KeyFormat *format, int column)
{
	for (int i = reader->next_column; i < column; i++)
	{
		if (!column_is_null(reader, i))
			step_over_value(reader, &format->columns[i]);
	}
	reader->next_column = column + 1;
	return step_over_value(reader, &format->columns[column]);
}

/*
 * Go to a column whose offset is known.  Its length is left unread, since the
 * first column often decides a comparison.
 */
static pg_always_inline const char *
jump_to_column(ColumnReader *reader, const ColumnFormat *stored, int column)
{
	reader->next_column = column;
	reader->next_offset = stored->offset;
	return reader->data + stored->offset;
}

/*
 * Read a key column, counting from 0.  Calls on one reader must ask for
 * ascending columns, and may leave some out.
 */
static pg_always_inline Datum
read_key_column(ColumnReader *reader, const KeyFormat *format, int column,
				bool *isnull, KeyShape shape)
{
	const ColumnFormat *stored = &format->columns[column];
	const char *value;

	if (shape == SHAPE_GENERIC)
		return index_getattr(reader->tuple, column + 1, format->descriptor,
							 isnull);

	*isnull = column_is_null(reader, column);
	if (*isnull)
		return (Datum) 0;

	if (shape == SHAPE_ONE_COLUMN)
		value = reader->data;
	else if (shape == SHAPE_FIXED_OFFSETS && reader->null_bitmap == NULL)
		value = reader->data + stored->offset;
	else if (stored->offset >= 0 && reader->null_bitmap == NULL)
		value = jump_to_column(reader, stored, column);
	else
		value = walk_to_column(reader, format, column);

	return fetch_att(value, stored->by_value, stored->length);
}

#endif /* BTREE_SHAPE_H */
