/*-------------------------------------------------------------------------
 *
 * page_sample.c
 *	  A sample of the heap pages that were read, from which the costs are worked out.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "advice/page_sample.h"
#include "common/mix.h"

/* A share that is measured on so many is off by about 1.5 points at most. */
#define RESERVOIR_PAGES 1024

void
page_sample_add(PageSample **sample, const HeapPageReport *page)
{
	Reservoir *reservoir;
	uint32 place;

	if (page->facts == NULL)
		return;
	if (*sample == NULL)
		*sample = palloc0(sizeof(PageSample));
	reservoir = page->noffsets > 0			? &(*sample)->dead :
				page->facts->is_all_visible ? &(*sample)->visible :
											  &(*sample)->open;
	(*sample)->pages_read++;

	place = reservoir->offered++;
	if (place < RESERVOIR_PAGES)
		reservoir->pages =
			lappend(reservoir->pages, palloc(sizeof(SampledPage)));
	else
		place = rng_mix(place) % reservoir->offered;
	if (place < RESERVOIR_PAGES)
		*(SampledPage *) list_nth(reservoir->pages, place) =
			(SampledPage){page->block, page->noffsets, *page->facts};
}
