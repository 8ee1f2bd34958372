/*-------------------------------------------------------------------------
 *
 * page.c
 *	  What the heap and B-tree readers share: naming the page in errors, and
 *	  the checks that hold for any page.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/rel.h"

#include "common/relation/page.h"

static void
name_page(void *arg)
{
	const PageVisit *visit = arg;

	if (visit->blkno == InvalidBlockNumber)
		errcontext("while reading relation \"%s\"",
				   RelationGetRelationName(visit->rel));
	else
		errcontext("while reading block %u of relation \"%s\"", visit->blkno,
				   RelationGetRelationName(visit->rel));
}

void
page_enter(PageVisit *visit, Relation rel, BlockNumber blkno)
{
	CHECK_FOR_INTERRUPTS();

	visit->rel = rel;
	visit->blkno = blkno;
	visit->callback.callback = name_page;
	visit->callback.arg = visit;
	visit->callback.previous = error_context_stack;
	error_context_stack = &visit->callback;
}

void
page_leave(PageVisit *visit)
{
	error_context_stack = visit->callback.previous;
}

Buffer
page_lock(const PageVisit *visit, BufferAccessStrategy strategy)
{
	Buffer buffer = ReadBufferExtended(visit->rel, MAIN_FORKNUM, visit->blkno,
									   RBM_NORMAL, strategy);

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	return buffer;
}

void
page_report_damage(Relation rel, BlockNumber blkno, const char *detail, ...)
{
	bool is_index = rel->rd_rel->relkind == RELKIND_INDEX;
	char sentence[256];
	va_list args;

	va_start(args, detail);
	vsnprintf(sentence, sizeof(sentence), detail, args);
	va_end(args);

	ereport(ERROR,
			(errcode(is_index ? ERRCODE_INDEX_CORRUPTED : ERRCODE_DATA_CORRUPTED),
			 errmsg("block %u of %s \"%s\" is damaged", blkno,
					is_index ? "index" : "table", RelationGetRelationName(rel)),
			 errdetail_internal("%s", sentence),
			 is_index ? errhint("REINDEX it.") : 0));
}

/* The buffer manager checks less, and only when it reads from disk. */
void
page_check_header(const PageVisit *visit, Page page, Size special_size,
				  int max_items)
{
	PageHeader header = (PageHeader) page;

	if (header->pd_lower < SizeOfPageHeaderData ||
		header->pd_lower > header->pd_upper ||
		header->pd_upper > header->pd_special ||
		header->pd_special != BLCKSZ - special_size ||
		PageGetPageSize(page) != BLCKSZ ||
		PageGetMaxOffsetNumber(page) > max_items)
		page_report_damage(
			visit->rel, visit->blkno,
			"Its header has lower %u, upper %u, special %u and size %zu.",
			header->pd_lower, header->pd_upper, header->pd_special,
			PageGetPageSize(page));
}
