/*-------------------------------------------------------------------------
 *
 * checked_bitmap.c
 *	  tid_bitmap = checked: our bitmap, with core's beside it as the judge.
 *
 * The two become lossy in different places, and so need not be equal.  But a row that needs no
 * recheck is sure to match, so the other bitmap must have it too, or have its page as lossy.
 * They are compared before the scan returns its first row.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "miscadmin.h"

#include "checked_bitmap.h"

/* One of the bitmaps, at its next page. */
typedef struct Side
{
	const char *name;
	TBMIterator *iterator;
	bool (*iterate)(TBMIterator *iterator, TBMIterateResult *page);
	int (*extract)(TBMIterateResult *page, OffsetNumber *offsets,
				   uint32 max_offsets);

	TBMIterateResult page; /* its block is InvalidBlockNumber at the end */
	int count;
	OffsetNumber offsets[TBM_MAX_TUPLES_PER_PAGE];
} Side;

static void
advance(Side *side)
{
	side->count = 0;
	if (side->iterate(side->iterator, &side->page) && !side->page.lossy)
		side->count =
			side->extract(&side->page, side->offsets, lengthof(side->offsets));
}

/* The sure rows of one side's page must be possible on the other side. */
static void
check_sure_rows(const Side *side, const Side *other)
{
	bool other_has_page = other->page.blockno == side->page.blockno;
	int nothers = other_has_page ? other->count : 0;
	int next = 0;

	if (side->page.recheck || (other_has_page && other->page.lossy))
		return;
	for (int i = 0; i < side->count; i++)
	{
		while (next < nothers && other->offsets[next] < side->offsets[i])
			next++;
		if (next == nothers || other->offsets[next] != side->offsets[i])
			ereport(
				ERROR, errcode(ERRCODE_INTERNAL_ERROR),
				errmsg("TID bitmaps disagree on TID (%u,%u)",
					   side->page.blockno, side->offsets[i]),
				errdetail(
					"\"%s\" has it without a recheck, and \"%s\" rules it out.",
					side->name, other->name),
				errhint(
					"Set \"tid_bitmap\" to \"core\", and report this to bench_radix_tree."));
	}
}

void
art_checked_bitmap(TBMIterator *ours, TIDBitmap *core)
{
	TBMIterator theirs = core_tbm_begin_iterate(core, NULL, InvalidDsaPointer);
	Side sides[] = {
		{"art", ours, tbm_iterate, tbm_extract_page_tuple},
		{"core", &theirs, core_tbm_iterate, core_tbm_extract_page_tuple}};

	advance(&sides[0]);
	advance(&sides[1]);
	for (;;)
	{
		BlockNumber blkno = Min(sides[0].page.blockno, sides[1].page.blockno);

		if (blkno == InvalidBlockNumber)
			break;
		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < 2; i++)
			if (sides[i].page.blockno == blkno)
				check_sure_rows(&sides[i], &sides[1 - i]);
		for (int i = 0; i < 2; i++)
			if (sides[i].page.blockno == blkno)
				advance(&sides[i]);
	}
	core_tbm_end_iterate(&theirs);
}
