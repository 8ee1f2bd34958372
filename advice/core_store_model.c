/*-------------------------------------------------------------------------
 *
 * core_store_model.c
 *	  The sizes of PostgreSQL's TidStore, computed without building one.
 *
 * That store is a radix tree from block number to a bitmap of offsets.  VACUUM
 * adds blocks in ascending order, so only the rightmost node of each level can
 * change, and four counters tell which nodes get allocated.  We pass those
 * requests to a model of the allocator, which counts what it would take from
 * the system.
 *
 * The figures are those of a 64-bit PostgreSQL 18, from lib/radixtree.h,
 * tidstore.c, slab.c, bump.c and dsa.c.  The tests compare the result with the
 * real stores.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "advice/store_ops.h"

#define KB ((size_t) 1024)
#define MB (1024 * KB)

/* The tree.  Shared nodes give up a few children to fit DSA's size classes. */
typedef struct NodeClass
{
	int fanout;
	int bytes;
} NodeClass;

static const NodeClass local_classes[] = {
	{4, 40}, {16, 168}, {32, 296}, {64, 784}, {256, 2088}};
static const NodeClass shared_classes[] = {
	{4, 40}, {15, 160}, {32, 320}, {62, 768}, {256, 2616}};

#define LARGEST_OBJECT 2616
#define SHARED_CONTROL_BYTES 64
#define LEAF_BYTES(last_offset) (8 + 8 * ((last_offset) / 64 + 1))

/* Local nodes come from a slab for each class, and leaves from a bump context. */
#define SLAB_BLOCK_HEADER 48
#define SLAB_MIN_CHUNKS 32
#define BUMP_CONTEXT_HEADER 112
#define MIN_BLOCK (8 * KB)
#define MAX_BUMP_BLOCK (8 * MB)

/* A server with assertions gives each chunk a longer header, and a sentinel. */
#if defined(MEMORY_CONTEXT_CHECKING) && defined(HAVE_CORE_RADIX_TREE)
#define SLAB_CHUNK_OVERHEAD 24
#define BUMP_CHUNK_OVERHEAD 24
#define BUMP_BLOCK_HEADER 40
#else
#define SLAB_CHUNK_OVERHEAD 8
#define BUMP_CHUNK_OVERHEAD 0
#define BUMP_BLOCK_HEADER 32
#endif

/* On 17, the tree's handle and a context for iterators count as well. */
#if PG_VERSION_NUM / 10000 == 17
#define TREE_HANDLE_BYTES (104 + 2 * BUMP_CHUNK_OVERHEAD)
#define ITERATOR_CONTEXT_BYTES KB
#else
#define TREE_HANDLE_BYTES 0
#define ITERATOR_CONTEXT_BYTES 0
#endif

/* DSA cuts segments into superblocks, each for objects of one size. */
#define DSA_PAGE (4 * KB)
#define DSA_SUPERBLOCK (64 * KB)
#define DSA_SEGMENT_HEADER 1152
#define DSA_MIN_SEGMENT (256 * KB)
#define DSA_FIRST_SEGMENT MB

typedef struct SpineNode
{
	const NodeClass *class;
	int nchildren;
} SpineNode;

typedef struct Model
{
	bool shared;
	size_t usage;

	/* The rightmost node of each level, from the bottom up. */
	SpineNode spine[sizeof(BlockNumber)];
	int height; /* 0 while there is no block */
	BlockNumber last_block;

	/* Free places in the slabs or superblocks, by object size / 8. */
	int nfree[LARGEST_OBJECT / 8 + 1];

	/* Bump blocks double each time, and DSA segments every other time. */
	size_t room;
	size_t next_size;
	size_t max_size;
	int nsegments;
} Model;

static size_t
take_next_size(Model *model, bool then_double)
{
	size_t size = model->next_size;

	model->usage += size;
	if (then_double)
		model->next_size = Min(size * 2, model->max_size);
	return size;
}

/*
 * A segment's header and page map take whole pages.  The area's control data
 * and the superblocks' descriptors fit in the pages that no superblock can use.
 */
static void
take_superblock(Model *model)
{
	if (model->room < DSA_SUPERBLOCK)
	{
		size_t size = take_next_size(model, ++model->nsegments % 2 == 0);

		model->room =
			size - TYPEALIGN(DSA_PAGE, DSA_SEGMENT_HEADER + size / DSA_PAGE * 8);
	}
	model->room -= DSA_SUPERBLOCK;
}

static void
allocate_object(Model *model, int bytes)
{
	int *nfree = &model->nfree[bytes / 8];

	if (*nfree == 0 && model->shared)
	{
		take_superblock(model);
		*nfree = DSA_SUPERBLOCK / bytes;
	}
	else if (*nfree == 0)
	{
		size_t block = Max(MIN_BLOCK, pg_nextpower2_32(bytes * SLAB_MIN_CHUNKS));

		model->usage += block;
		*nfree = (block - SLAB_BLOCK_HEADER) / (bytes + SLAB_CHUNK_OVERHEAD);
	}
	(*nfree)--;
}

static void
allocate_leaf(Model *model, int bytes)
{
	if (model->shared)
	{
		/* Above 64 bytes, DSA has four sizes for each power of two. */
		allocate_object(model,
						TYPEALIGN(Max(8, pg_nextpower2_32(bytes) / 8), bytes));
		return;
	}
	bytes += BUMP_CHUNK_OVERHEAD;
	if (model->room < (size_t) bytes)
		model->room = take_next_size(model, true) - BUMP_BLOCK_HEADER;
	model->room -= bytes;
}

static void
start_node(Model *model, int level, int nchildren)
{
	SpineNode *node = &model->spine[level];

	node->class = model->shared ? shared_classes : local_classes;
	node->nchildren = nchildren;
	allocate_object(model, node->class->bytes);
}

static void
add_child(Model *model, int level)
{
	SpineNode *node = &model->spine[level];

	if (node->nchildren++ == node->class->fanout)
	{
		model->nfree[node->class->bytes / 8]++;
		node->class ++;
		allocate_object(model, node->class->bytes);
	}
}

static int
highest_byte(uint32 number)
{
	return pg_leftmost_one_pos32(number | 1) / BITS_PER_BYTE;
}

static void
model_add_block(void *store, BlockNumber block, OffsetNumber *offsets,
				int noffsets)
{
	Model *model = store;
	int level = highest_byte(block ^ model->last_block);

	Assert(noffsets > 0);
	Assert(model->height == 0 || block > model->last_block);

	/* The empty root serves at whatever level the first block needs. */
	if (model->height == 0)
	{
		model->spine[level] = model->spine[0];
		model->height = level + 1;
	}
	while (model->height <= level)
		start_node(model, model->height++, 1);

	add_child(model, level);
	while (--level >= 0)
		start_node(model, level, 1);
	if (noffsets > CORE_OFFSETS_IN_SLOT)
		allocate_leaf(model, LEAF_BYTES(offsets[noffsets - 1]));
	model->last_block = block;
}

static void *
model_create_local(size_t max_bytes)
{
	Model *model = palloc0(sizeof(Model));
	size_t sixteenth = pg_prevpower2_64(max_bytes / 16);

	model->max_size = Max(MIN_BLOCK, Min(sixteenth, MAX_BUMP_BLOCK));
	model->next_size = MIN_BLOCK;
	model->room = take_next_size(model, false) - BUMP_CONTEXT_HEADER -
				  BUMP_BLOCK_HEADER - TREE_HANDLE_BYTES;
	model->usage += ITERATOR_CONTEXT_BYTES;
	start_node(model, 0, 0);
	return model;
}

/* Even when empty it has one segment.  At a smaller setting, every dead page costs a pass. */
static void *
model_create_shared(size_t max_bytes)
{
	Model *model = palloc0(sizeof(Model));
	size_t eighth = pg_prevpower2_64(max_bytes / 8);

	model->shared = true;
	model->max_size = Max(DSA_MIN_SEGMENT, eighth);
	model->next_size = Min(DSA_FIRST_SEGMENT, model->max_size);
	allocate_object(model, SHARED_CONTROL_BYTES);
	start_node(model, 0, 0);
	return model;
}

static void *
model_create(size_t max_bytes, bool is_shared)
{
	return is_shared ? model_create_shared(max_bytes) :
					   model_create_local(max_bytes);
}

static size_t
model_usage(void *store)
{
	return ((const Model *) store)->usage;
}

const StoreOps core_model_ops = {
	.create = model_create,
	.add_block = model_add_block,
	.usage = model_usage,
	.destroy = pfree,
};
