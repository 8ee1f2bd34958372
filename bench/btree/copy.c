/*-------------------------------------------------------------------------
 *
 * copy.c
 *	  A private copy of a B-tree that can be searched without checks.
 *
 * Other sessions may write while we copy, one page at a time.  So we read in the
 * order that a search would: each level before the one below it, and each from
 * left to right.  A parent can then only be older than its children, and a
 * descent makes up for a split or a deletion that it missed by moving right.
 * The caller's snapshot keeps deleted pages from being reused meanwhile.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/detoast.h"
#include "miscadmin.h"

#include "bench/btree/copy.h"
#include "common/memory.h"

typedef struct Copier
{
	IndexCopy *copy;
	BTreeReader reader;
	char *free_space; /* for this many more pages: */
	BlockNumber nfree;
	uint64 ntuples;
	uint64 key_bytes;
	uint32 *walk_of; /* by block number: which walk copied it */
	uint32 nwalks;
} Copier;

/* Aligned, so that tuples fall on cache lines as they do in a shared buffer. */
static char *
allocate_pages(BlockNumber count)
{
	char *space =
		memory_limit_alloc((uint64) count + 1, BLCKSZ, "a copy of the index");

	return (char *) TYPEALIGN(BLCKSZ, space);
}

static void *
extend_zeroed(void *array, BlockNumber count, BlockNumber new_count, size_t size)
{
	uint64 capacity = count;

	array = memory_limit_grow(array, &capacity, new_count, size,
							  "a copy of the index");
	memset((char *) array + count * size, 0, (new_count - count) * size);
	return array;
}

/* Take in the blocks that the index has gained since we last looked. */
static void
catch_up_with_size(Copier *copier)
{
	IndexCopy *copy = copier->copy;
	BlockNumber nblocks = RelationGetNumberOfBlocks(copy->index);

	if (nblocks <= copy->nblocks)
		return;
	copy->pages =
		extend_zeroed(copy->pages, copy->nblocks, nblocks, sizeof(Page));
	copier->walk_of =
		extend_zeroed(copier->walk_of, copy->nblocks, nblocks, sizeof(uint32));
	copy->nblocks = nblocks;
}

static Page
take_page_space(Copier *copier)
{
	/* Only an index that grows while we copy it needs more. */
	if (copier->nfree == 0)
	{
		copier->nfree = 64;
		copier->free_space = allocate_pages(copier->nfree);
	}
	copier->nfree--;
	copier->free_space += BLCKSZ;
	return copier->free_space - BLCKSZ;
}

/*
 * The size of a tuple with its key values decompressed.  We do decompress
 * them, so that a damaged one fails while we still know its page.
 */
static Size
decompressed_size(const KeyFormat *format, IndexTuple tuple)
{
	int ncolumns =
		BTreeTupleIsPivot(tuple) ? pivot_column_count(tuple) : format->nkeys;
	Size size = tuple_key_size(tuple);
	ColumnReader reader;

	column_reader_init(&reader, tuple);
	for (int i = 0; i < ncolumns; i++)
	{
		struct varlena *value;
		struct varlena *expanded;

		if (format->columns[i].length != -1 || column_is_null(&reader, i))
			continue;
		value = (struct varlena *) walk_to_column(&reader, format, i);
		if (!VARATT_IS_COMPRESSED(value))
			continue;
		expanded = detoast_attr(value);
		size += VARSIZE(expanded);
		pfree(expanded);
	}
	return size;
}

static void
tally_page(Copier *copier, BlockNumber block)
{
	IndexCopy *copy = copier->copy;
	Page page = copy->pages[block];
	BTPageOpaque opaque = btree_page_opaque(page);
	PageVisit visit;

	page_enter(&visit, copy->index, block);
	for (int offset = FirstOffsetNumber; offset <= page_last_offset(page);
		 offset++)
	{
		IndexTuple tuple = page_tuple(page, offset);

		copier->ntuples++;
		copier->key_bytes += decompressed_size(&copy->format, tuple);
		if (P_ISLEAF(opaque) && offset >= P_FIRSTDATAKEY(opaque))
			copy->nentries += tuple_entry_count(tuple);
	}
	page_leave(&visit);
}

static void
copy_page(Copier *copier, BlockNumber block)
{
	IndexCopy *copy = copier->copy;
	Page page = take_page_space(copier);

	btree_read_page(&copier->reader, block, page);
	if (PageIsNew(page))
		page_report_damage(copy->index, block,
						   "It is all zeros, but a link leads to it.");
	if (P_IGNORE(btree_page_opaque(page)) && P_RIGHTMOST(btree_page_opaque(page)))
		page_report_damage(copy->index, block,
						   "It is deleted, but has no right sibling.");

	copy->pages[block] = page;
	copier->walk_of[block] = copier->nwalks;
	tally_page(copier, block);
}

/* Copy the page that a link leads to.  Returns false if we had it already. */
static bool
follow_link(Copier *copier, BlockNumber from, BlockNumber to, uint32 level)
{
	IndexCopy *copy = copier->copy;
	uint32 found_level;
	bool is_new;

	if (to >= copy->nblocks)
		catch_up_with_size(copier);
	if (to >= copy->nblocks || to == BTREE_METAPAGE)
		page_report_damage(
			copy->index, from,
			"It links to block %u, which is not a page of the tree.", to);

	is_new = copy->pages[to] == NULL;
	if (is_new)
		copy_page(copier, to);
	else if (copier->walk_of[to] == copier->nwalks)
		page_report_damage(copy->index, from,
						   "Its link to block %u closes a loop.", to);

	found_level = btree_page_opaque(copy->pages[to])->btpo_level;
	if (found_level != level)
		page_report_damage(
			copy->index, from,
			"It links to block %u, which is at level %u instead of %u.", to,
			found_level, level);
	return is_new;
}

/*
 * Copy from a link's page on, to the level's end or to a page that we have.
 * A level's first walk finds all its live pages.  The later ones find those
 * that were deleted after we copied their parent.
 */
static void
walk_right(Copier *copier, BlockNumber from, BlockNumber to, uint32 level,
		   bool first_walk)
{
	IndexCopy *copy = copier->copy;

	copier->nwalks++;
	while (follow_link(copier, from, to, level))
	{
		BTPageOpaque opaque = btree_page_opaque(copy->pages[to]);

		if (!first_walk && !P_IGNORE(opaque))
			page_report_damage(
				copy->index, to,
				"Block %u links to it, but the right links of its level pass it by.",
				from);
		if (P_RIGHTMOST(opaque))
			break;
		from = to;
		to = opaque->btpo_next;
	}
}

/* Copy the level below a copied one, and return its first block. */
static BlockNumber
copy_children(Copier *copier, BlockNumber parent, uint32 child_level)
{
	BlockNumber first_child = P_NONE;

	while (parent != P_NONE)
	{
		Page page = copier->copy->pages[parent];
		BTPageOpaque opaque = btree_page_opaque(page);

		CHECK_FOR_INTERRUPTS();
		for (int offset = P_FIRSTDATAKEY(opaque);
			 offset <= page_last_offset(page); offset++)
		{
			BlockNumber child = BTreeTupleGetDownLink(page_tuple(page, offset));

			walk_right(copier, parent, child, child_level,
					   first_child == P_NONE);
			if (first_child == P_NONE)
				first_child = child;
		}
		parent = opaque->btpo_next;
	}
	return first_child;
}

static void
copy_tree(Copier *copier)
{
	IndexCopy *copy = copier->copy;
	uint32 level = copier->reader.meta.btm_fastlevel;
	BlockNumber first = copy->root;

	catch_up_with_size(copier);
	copier->nfree = copy->nblocks;
	copier->free_space = allocate_pages(copier->nfree);

	walk_right(copier, BTREE_METAPAGE, first, level, true);
	while (level > 0)
		first = copy_children(copier, first, --level);

	copy->first_leaf = first;
	copy->mean_key_bytes = (double) copier->key_bytes / Max(copier->ntuples, 1);
	pfree(copier->walk_of);
}

IndexCopy *
index_copy_create(Relation index)
{
	IndexCopy *copy = palloc0(sizeof(IndexCopy));
	Copier copier = {.copy = copy};

	copy->index = index;
	key_format_init(&copy->format, index);
	btree_reader_begin(&copier.reader, index, true);

	/* There, equal keys are in no order, so a key has no one right place. */
	if (copier.reader.meta.btm_version <= BTREE_NOVAC_VERSION)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("index \"%s\" has the format of PostgreSQL 11 or older",
					   RelationGetRelationName(index)),
				errhint("REINDEX it."));

	/* As in the server, searches skip top levels that have only one page. */
	copy->root = copier.reader.meta.btm_fastroot;
	if (copier.reader.meta.btm_root != P_NONE || copy->root != P_NONE)
		copy_tree(&copier);

	btree_reader_end(&copier.reader);
	return copy;
}

IndexCopy *
index_copy_blank(const IndexCopy *copy)
{
	IndexCopy *blank = palloc(sizeof(IndexCopy));
	char *space = allocate_pages(copy->nblocks);

	*blank = *copy;
	blank->pages =
		memory_limit_alloc(copy->nblocks, sizeof(Page), "a copy of the index");
	for (BlockNumber block = 0; block < copy->nblocks; block++)
		blank->pages[block] =
			copy->pages[block] ? space + (Size) block * BLCKSZ : NULL;
	return blank;
}

/* Has VACUUM deleted a leaf since we copied it? */
static bool
lost_a_leaf(const IndexCopy *copy)
{
	BTreeReader reader;
	PGAlignedBlock now;
	bool lost = false;

	btree_reader_begin(&reader, copy->index, false);
	for (BlockNumber block = copy->first_leaf; block != P_NONE && !lost;
		 block = right_sibling(copy, block))
	{
		if (!P_IGNORE(btree_page_opaque(copy->pages[block])))
			lost = !btree_read_page(&reader, block, now.data);
	}
	btree_reader_end(&reader);
	return lost;
}

/*
 * A sound index can end here too, though rarely: we copy a leaf, VACUUM
 * deletes it, and its right sibling gains one of its keys before we copy that.
 * That must not raise the alarm of corruption.
 */
void
report_disorder(const IndexCopy *copy, BlockNumber block, const char *detail)
{
	const char *name = RelationGetRelationName(copy->index);

	if (lost_a_leaf(copy))
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not get a consistent copy of index \"%s\"", name),
				errdetail("VACUUM deleted pages of it meanwhile."),
				errhint("Try again."));

	ereport(
		ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
		errmsg("keys of index \"%s\" are out of order at block %u", name, block),
		errdetail_internal("%s", detail),
		errhint(
			"Check the index with amcheck. It may be damaged, or its collation may have changed."));
}
