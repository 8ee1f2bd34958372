/*-------------------------------------------------------------------------
 *
 * page_sample.h
 *	  A sample of the heap pages that were read, from which the costs are worked out.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_PAGE_SAMPLE_H
#define BENCH_ADVICE_PAGE_SAMPLE_H

#include "nodes/pg_list.h"

#include "common/relation/heap_reader.h"

typedef struct SampledPage
{
	BlockNumber block;
	int dead_items;
	HeapPageFacts facts;
} SampledPage;

/* Each page that was offered is as likely to be among those kept. */
typedef struct Reservoir
{
	uint32 offered;
	List *pages; /* of SampledPage */
} Reservoir;

/* Pages with dead items cost the most and can be rare, so they are sampled apart. */
typedef struct PageSample
{
	Reservoir dead;
	Reservoir open;
	Reservoir visible; /* all-visible */
	uint32 pages_read;
} PageSample;

/* Creates the sample, if there is none yet. */
extern void page_sample_add(PageSample **sample, const HeapPageReport *page);

#endif /* BENCH_ADVICE_PAGE_SAMPLE_H */
