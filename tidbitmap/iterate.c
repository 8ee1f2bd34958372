/*-------------------------------------------------------------------------
 *
 * tidbitmap/iterate.c
 *	  A bitmap's pages in ascending order, for one process.
 *
 *-------------------------------------------------------------------------
 */

/* Merges the store's blocks with the lossy marks. */
typedef struct LargeReader
{
	ArtTidStoreIter *iter;		  /* NULL if there is no store */
	ArtTidStoreIterResult *block; /* from that, and not yet returned; or NULL */
	uint64 next_lossy;			  /* or NO_PAGE */
	bool recheck_all;
	MarkCursor lossy; /* its word has only the pages from next_lossy on */
	MarkCursor recheck;
} LargeReader;

/* A shared iterator reads through one of these too. */
struct ArtTBMPrivateIterator
{
	bool (*next_page)(ArtTBMPrivateIterator *iterator,
					  ArtTBMIterateResult *result);

	/* What is left of an array. */
	const Entry *next;
	const Entry *end;

	/* Unless it is for an array, the struct has one of these. */
	LargeReader large[FLEXIBLE_ARRAY_MEMBER];
};

static inline bool
no_more_pages(ArtTBMIterateResult *result)
{
	result->blockno = InvalidBlockNumber;
	return false;
}

static bool
next_of_array(ArtTBMPrivateIterator *iterator, ArtTBMIterateResult *result)
{
	const Entry *first = iterator->next;
	const Entry *entry = first;
	Entry flags = 0;

	if (first == iterator->end)
		return no_more_pages(result);
	do
		flags |= *entry++;
	while (entry < iterator->end && entry_block(*entry ^ flags) == 0);
	iterator->next = entry;

	result->blockno = entry_block(flags);
	result->lossy = (flags & ENTRY_LOSSY) != 0;
	result->recheck = (flags & ENTRY_RECHECK) != 0;
	result->internal_nentries = (uint32) (entry - first);
	result->internal_page.entries = first;
	return true;
}

static inline void
find_next_lossy(LargeReader *reader)
{
	reader->next_lossy = reader->lossy.first_page;
	if (reader->next_lossy != NO_PAGE)
		reader->next_lossy += pg_rightmost_one_pos64(reader->lossy.word);
}

static pg_noinline bool
take_lossy_page(LargeReader *reader, ArtTBMIterateResult *result)
{
	if (reader->next_lossy == NO_PAGE)
		return no_more_pages(result);
	if (reader->block != NULL && reader->block->blkno == reader->next_lossy)
		reader->block = NULL;
	result->blockno = (BlockNumber) reader->next_lossy;
	result->lossy = result->recheck = true;

	if ((reader->lossy.word &= reader->lossy.word - 1) == 0)
		cursor_advance(&reader->lossy);
	find_next_lossy(reader);
	return true;
}

/* Pages must be asked for in ascending order. */
static inline bool
is_marked(MarkCursor *cursor, BlockNumber blkno)
{
	if (likely(cursor->first_page > blkno))
		return false;
	if (blkno - cursor->first_page >= 64)
		cursor_seek(cursor, cursor->kind + blkno / 64);
	return cursor->first_page <= blkno && (cursor->word & page_bit(blkno)) != 0;
}

static inline void
give_block(const ArtTidStoreIterResult *block, bool recheck,
		   ArtTBMIterateResult *result)
{
	result->blockno = block->blkno;
	result->lossy = false;
	result->recheck = recheck;
	result->internal_nentries = 0;
	result->internal_page.block = *block;
}

/* The usual case, with no marks to look at. */
static bool
next_of_store(ArtTBMPrivateIterator *iterator, ArtTBMIterateResult *result)
{
	const ArtTidStoreIterResult *block =
		ArtTidStoreIterateNext(iterator->large->iter);

	if (block == NULL)
		return no_more_pages(result);
	give_block(block, iterator->large->recheck_all, result);
	return true;
}

static bool
next_with_marks(ArtTBMPrivateIterator *iterator, ArtTBMIterateResult *result)
{
	LargeReader *reader = iterator->large;
	ArtTidStoreIterResult *block = reader->block;

	if (block == NULL && reader->iter != NULL)
		block = ArtTidStoreIterateNext(reader->iter);
	if (block == NULL || block->blkno >= reader->next_lossy)
	{
		reader->block = block;
		return take_lossy_page(reader, result);
	}
	reader->block = NULL;
	give_block(block,
			   reader->recheck_all || is_marked(&reader->recheck, block->blkno),
			   result);
	return true;
}

static inline ArtTBMPrivateIterator *
begin_array(const Entry *entries, uint32 count)
{
	ArtTBMPrivateIterator *iterator = palloc(sizeof(ArtTBMPrivateIterator));

	iterator->next = entries;
	iterator->end = entries + count;
	iterator->next_page = next_of_array;
	return iterator;
}

static ArtTBMPrivateIterator *
begin_large(ArtTidStoreIter *iter, MarkCursor lossy, MarkCursor recheck,
			bool recheck_all)
{
	ArtTBMPrivateIterator *iterator =
		palloc0(sizeof(ArtTBMPrivateIterator) + sizeof(LargeReader));

	if (iter != NULL && lossy.first_page == NO_PAGE &&
		recheck.first_page == NO_PAGE)
		iterator->next_page = next_of_store;
	else
		iterator->next_page = next_with_marks;
	iterator->large[0] = (LargeReader){.iter = iter,
									   .recheck_all = recheck_all,
									   .lossy = lossy,
									   .recheck = recheck};
	find_next_lossy(iterator->large);
	return iterator;
}

/* Both kinds of iteration start here. */
static inline void
make_read_only(ArtTIDBitmap *tbm)
{
	ready_for_reading(tbm);
	tbm->is_read_only = true;
}

ArtTBMPrivateIterator *
art_tbm_begin_private_iterate(ArtTIDBitmap *tbm)
{
	const Large *large = tbm->large;

	make_read_only(tbm);
	if (!is_large(tbm))
		return begin_array(tbm->array.entries, tbm->array.count);
	return begin_large(
		large->store != NULL ? ArtTidStoreBeginIterate(large->store) : NULL,
		cursor_on_tree(&large->marks, MARK_LOSSY),
		cursor_on_tree(&large->marks, MARK_RECHECK), large->recheck_all);
}

bool
art_tbm_private_iterate(ArtTBMPrivateIterator *iterator,
						ArtTBMIterateResult *tbmres)
{
	return iterator->next_page(iterator, tbmres);
}

void
art_tbm_end_private_iterate(ArtTBMPrivateIterator *iterator)
{
	if (iterator->next_page != next_of_array && iterator->large->iter != NULL)
		ArtTidStoreEndIterate(iterator->large->iter);
	pfree(iterator);
}

/* The offsets of a page whose entries begin at "next". */
static int
decode_entries(const Entry *next, const Entry *end, BlockNumber blkno,
			   OffsetNumber *offsets, uint32 max_offsets)
{
	uint32 count = 0;

	while (next < end && entry_block(*next) == blkno)
	{
		Entry entry = *next++;

		for (uint32 bits = entry_bits(entry); bits != 0;
			 bits &= bits - 1, count++)
			if (count < max_offsets)
				offsets[count] =
					(OffsetNumber) (entry_base(entry) +
									pg_rightmost_one_pos32(bits) + 1);
	}
	return (int) count;
}

int
art_tbm_extract_page_tuple(ArtTBMIterateResult *iteritem, OffsetNumber *offsets,
						   uint32 max_offsets)
{
	const Entry *entries;

	if (unlikely(iteritem->lossy))
		elog(ERROR, "a lossy page has no offsets");
	if (iteritem->internal_nentries == 0)
		return ArtTidStoreGetBlockOffsets(
			&iteritem->internal_page.block, offsets,
			(int) Min(max_offsets, MaxOffsetNumber));
	entries = iteritem->internal_page.entries;
	return decode_entries(entries, entries + iteritem->internal_nentries,
						  iteritem->blockno, offsets, max_offsets);
}

int
art_tbm_get_page(const ArtTIDBitmap *tbm, BlockNumber pageno,
				 OffsetNumber *offsets, uint32 max_offsets)
{
	const EntryArray *array = &tbm->array;

	Assert(tbm->is_read_only);
	if (is_large(tbm))
		return ArtTidStoreGetBlock(tbm->large->store, pageno, offsets,
								   (int) Min(max_offsets, MaxOffsetNumber));
	return decode_entries(array_search(array, pageno),
						  array->entries + array->count, pageno, offsets,
						  max_offsets);
}
