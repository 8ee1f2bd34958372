/*-------------------------------------------------------------------------
 *
 * shape.c
 *	  Choose an index's key shape.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/btree/shape.h"

const char *const key_shape_names[NUM_KEY_SHAPES] = {
	[SHAPE_GENERIC] = "generic",
	[SHAPE_ONE_COLUMN] = "one_column",
	[SHAPE_FIXED_OFFSETS] = "fixed_offsets",
	[SHAPE_VARIABLE_OFFSETS] = "variable_offsets",
};

void
key_format_init(KeyFormat *format, Relation index)
{
	int end = 0; /* of the previous column, or -1 if that varies */

	format->descriptor = RelationGetDescr(index);
	format->nkeys = IndexRelationGetNumberOfKeyAttributes(index);

	for (int i = 0; i < format->nkeys; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(format->descriptor, i);
		ColumnFormat *column = &format->columns[i];

		column->length = attribute->attlen;
		column->by_value = attribute->attbyval;

		/* The first aligned offset after 0 is the alignment itself. */
		column->alignment = att_align_nominal(1, attribute->attalign);
		column->offset = end < 0 ? -1 : (int) TYPEALIGN(column->alignment, end);

		/* Long varlenas are padded and short ones are not. */
		if (column->length == -1 && column->offset != end)
			column->offset = -1;

		end = column->offset < 0 || column->length < 0 ?
				  -1 :
				  column->offset + column->length;
	}

	if (format->nkeys == 1)
		format->shape = SHAPE_ONE_COLUMN;
	else if (format->columns[format->nkeys - 1].offset >= 0)
		format->shape = SHAPE_FIXED_OFFSETS;
	else
		format->shape = SHAPE_VARIABLE_OFFSETS;
}
