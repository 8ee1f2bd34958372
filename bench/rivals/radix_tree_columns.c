/*-------------------------------------------------------------------------
 *
 * radix_tree_columns.c
 *	  The stores "radix_tree_split" and "radix_tree_offset": our tree, on keys in which
 *	  the offset comes before the block's low bits.
 *
 * A TID's number is
 *
 * 		radix_tree_split	| block, high 16 bits | offset | block, low 16 bits |
 * 		radix_tree_offset	| offset | block |
 *
 * As in "radix_tree", the low six bits of that pick a bit in the value.  So a value is
 * one offset's column through a stretch of 64 blocks.  The blocks that share the bits
 * above the offset make a part.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "lib/binaryheap.h"

#include "bench/rivals/types.h"
#include "common/compat.h"

#define RT_PREFIX rt
#define RT_SCOPE static inline
#define RT_DECLARE
#define RT_DEFINE
#define RT_USE_EXTENDED
#define RT_VALUE_TYPE uint64
#include "radixtree.h"

#define STRETCH_BITS 6
#define STRETCH_BLOCKS (1 << STRETCH_BITS)

/* How many bits of a stretch's number come after the offset. */
#define SPLIT_LOW_BITS (16 - STRETCH_BITS)
#define OFFSET_LOW_BITS (32 - STRETCH_BITS)

typedef struct ColumnTree
{
	rt_radix_tree *tree;
	int low_bits;
	int offset_bits;

	/* The stretch being loaded, so that each of its keys is set once. */
	uint32 stretch;
	uint64 *columns; /* by offset */
	OffsetNumber *used_offsets;
	int nused;
} ColumnTree;

/* An iteration over one offset's columns in a part. */
typedef struct ColumnReader
{
	rt_iter *iter;
	OffsetNumber offset;
	uint32 stretch;
	uint64 column;
} ColumnReader;

static inline uint64
column_key(uint32 stretch, OffsetNumber offset, int low_bits, int offset_bits)
{
	return tid_number(stretch >> low_bits, offset, offset_bits) << low_bits |
		   (stretch & ((1U << low_bits) - 1));
}

static void *
columns_create(Store *store, int low_bits)
{
	ColumnTree *state = palloc0(sizeof(ColumnTree));
	MemoryContext context = store_data_context(store);
	int noffsets = store->params.max_offset + 1;

	state->tree = rt_create(store->context);
	state->low_bits = low_bits;
	state->offset_bits = tid_offset_bits(store->params.max_offset);
	state->columns = MemoryContextAllocZero(context, noffsets * sizeof(uint64));
	state->used_offsets =
		MemoryContextAlloc(context, noffsets * sizeof(OffsetNumber));
	return state;
}

static void *
split_create(Store *store)
{
	return columns_create(store, SPLIT_LOW_BITS);
}

static void *
offset_create(Store *store)
{
	return columns_create(store, OFFSET_LOW_BITS);
}

static void
columns_flush(Store *store)
{
	ColumnTree *state = store->state;

	while (state->nused > 0)
	{
		OffsetNumber offset = state->used_offsets[--state->nused];
		bool found;

		*rt_find_or_insert(state->tree,
						   column_key(state->stretch, offset, state->low_bits,
									  state->offset_bits),
						   &found) |= state->columns[offset];
		state->columns[offset] = 0;
	}
}

static void
columns_add_block(Store *store, BlockNumber block, OffsetNumber *offsets,
				  int noffsets)
{
	ColumnTree *state = store->state;

	if (block / STRETCH_BLOCKS != state->stretch)
	{
		columns_flush(store);
		state->stretch = block / STRETCH_BLOCKS;
	}
	for (int i = 0; i < noffsets; i++)
	{
		uint64 *column = &state->columns[offsets[i]];

		/* With no branch to mispredict; no offset is 0, so there is room. */
		state->used_offsets[state->nused] = offsets[i];
		state->nused += *column == 0;
		*column |= UINT64CONST(1) << (block % STRETCH_BLOCKS);
	}
}

static pg_always_inline bool
columns_contain(const ColumnTree *state, ItemPointer tid, int low_bits)
{
	BlockNumber block = ItemPointerGetBlockNumberNoCheck(tid);
	const uint64 *column =
		rt_find(state->tree, column_key(block / STRETCH_BLOCKS,
										ItemPointerGetOffsetNumberNoCheck(tid),
										low_bits, state->offset_bits));

	return column != NULL && (*column >> (block % STRETCH_BLOCKS)) & 1;
}

static bool
split_contains(void *state, ItemPointer tid)
{
	return columns_contain(state, tid, SPLIT_LOW_BITS);
}

static bool
offset_contains(void *state, ItemPointer tid)
{
	return columns_contain(state, tid, OFFSET_LOW_BITS);
}

/* False at its end. */
static bool
read_column(const ColumnTree *state, ColumnReader *reader)
{
	uint64 key;
	const uint64 *column = rt_iterate_next(reader->iter, &key);

	if (column == NULL)
	{
		rt_end_iterate(reader->iter);
		return false;
	}
	reader->stretch = key >> (state->low_bits + state->offset_bits)
								 << state->low_bits |
					  (key & ((1U << state->low_bits) - 1));
	reader->column = *column;
	return true;
}

/* The heap has the greatest on top, which must be the first. */
static int
compare_readers(Datum a, Datum b, void *arg)
{
	const ColumnReader *left = (ColumnReader *) DatumGetPointer(a);
	const ColumnReader *right = (ColumnReader *) DatumGetPointer(b);

	if (left->stretch != right->stretch)
		return left->stretch < right->stretch ? 1 : -1;
	return right->offset - left->offset;
}

static ColumnReader *
first_reader(binaryheap *heap)
{
	return (ColumnReader *) DatumGetPointer(binaryheap_first(heap));
}

/* Put a reader on the heap for each offset of the part that *key is in, and move on. */
static bool
open_part(const ColumnTree *state, uint64 *key, ColumnReader *readers,
		  binaryheap *heap)
{
	const int part_shift = state->low_bits + state->offset_bits;
	uint64 part = *key >> part_shift;
	bool more;

	do
	{
		uint64 last = *key | ((1U << state->low_bits) - 1);

		readers->iter = rt_begin_iterate_range(state->tree, *key, last);
		readers->offset =
			(*key >> state->low_bits) & ((1 << state->offset_bits) - 1);
		if (read_column(state, readers))
			binaryheap_add(heap, PointerGetDatum(readers++));
		more = rt_find_ge(state->tree, last + 1, key) != NULL;
	} while (more && *key >> part_shift == part);
	return more;
}

/* Turn the columns of the heap's first stretch into blocks.  Each row has "width" places. */
static void
visit_stretch(const ColumnTree *state, binaryheap *heap, OffsetNumber *rows,
			  int width, BlockVisitor visit, void *arg)
{
	uint32 stretch = first_reader(heap)->stretch;
	uint16 counts[STRETCH_BLOCKS] = {0};
	uint64 blocks = 0;

	while (!binaryheap_empty(heap) && first_reader(heap)->stretch == stretch)
	{
		ColumnReader *reader = first_reader(heap);

		blocks |= reader->column;
		for (uint64 bits = reader->column; bits != 0; bits &= bits - 1)
		{
			int row = pg_rightmost_one_pos64(bits);

			rows[row * width + counts[row]++] = reader->offset;
		}
		if (read_column(state, reader))
			binaryheap_replace_first(heap, PointerGetDatum(reader));
		else
			binaryheap_remove_first(heap);
	}
	for (; blocks != 0; blocks &= blocks - 1)
	{
		int row = pg_rightmost_one_pos64(blocks);

		visit(arg, stretch * STRETCH_BLOCKS + row, &rows[row * width],
			  counts[row]);
	}
}

static void
columns_iterate(Store *store, BlockVisitor visit, void *arg)
{
	const ColumnTree *state = store->state;
	int width = store->params.max_offset;
	ColumnReader *readers = palloc(width * sizeof(ColumnReader));
	OffsetNumber *rows = palloc(STRETCH_BLOCKS * width * sizeof(OffsetNumber));
	binaryheap *heap = binaryheap_allocate(width, compare_readers, NULL);
	uint64 key;
	bool more = rt_find_ge(state->tree, 0, &key) != NULL;

	while (more)
	{
		more = open_part(state, &key, readers, heap);
		while (!binaryheap_empty(heap))
			visit_stretch(state, heap, rows, width, visit, arg);
	}
	binaryheap_free(heap);
	pfree(rows);
	pfree(readers);
}

const StoreType radix_tree_split_store = {
	.name = "radix_tree_split",
	.description =
		"our radix tree on a block's high 16 bits, the offset, and the block's low 16 bits",
	.any_order = true,
	.create = split_create,
	.add_block = columns_add_block,
	.seal = columns_flush,
	.contains = split_contains,
	.iterate = columns_iterate,
};

const StoreType radix_tree_offset_store = {
	.name = "radix_tree_offset",
	.description = "our radix tree on the offset, and then the block",
	.any_order = true,
	.create = offset_create,
	.add_block = columns_add_block,
	.seal = columns_flush,
	.contains = offset_contains,
	.iterate = columns_iterate,
};
