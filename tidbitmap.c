/*-------------------------------------------------------------------------
 *
 * tidbitmap.c
 *	  The set of TIDs of a bitmap scan: its life cycle.
 *
 * A bitmap starts as a plain array.  When it outgrows that, its TIDs go to
 * a TidStore, and the pages that are lossy or need a recheck get marks in a radix tree.
 * tidbitmap/array.c and tidbitmap/marks.c give the reasons.
 *
 * This is the one file to compile, beside tidstore.c.  It includes the parts in tidbitmap/,
 * each of which uses only those before it.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "radixtree/port.h"
#include "radixtree/simd.h"
#include "tidbitmap.h"
#include "tidstore/base.h"
#include "tidstore/owned.h"

/* The two ways to keep pages besides the store. */
#include "tidbitmap/array.c"
#include "tidbitmap/marks.c"

/* A bitmap, and how it keeps within its memory. */
#include "tidbitmap/state.h"
#include "tidbitmap/memory.c"

/* The public functions. */
#include "tidbitmap/add.c"
#include "tidbitmap/lookup.c"
#include "tidbitmap/combine.c"
#include "tidbitmap/iterate.c"
#include "tidbitmap/shared.c"
#include "tidbitmap/server.c"
#include "tidbitmap/estimate.c"

ArtTIDBitmap *
art_tbm_create(Size maxbytes, dsa_area *dsa)
{
	ArtTIDBitmap *tbm = palloc(sizeof(ArtTIDBitmap));

	tbm->context = CurrentMemoryContext;
	tbm->area = dsa;
	tbm->maxbytes = Min(Max(maxbytes, MIN_MAXBYTES), MAX_MAXBYTES);
	tbm->peak = sizeof(ArtTIDBitmap);
	tbm->large = NULL;
	tbm->shared = InvalidDsaPointer;
	tbm->shared_bytes = 0;
	tbm->array_work = 0;
	tbm->is_read_only = false;
	array_init(&tbm->array);
	return tbm;
}

void
art_tbm_free(ArtTIDBitmap *tbm)
{
	if (tbm->large != NULL)
		free_large(tbm);
	array_free(&tbm->array);
	pfree(tbm);
}

Size
art_tbm_memory_usage(const ArtTIDBitmap *tbm)
{
	return memory_usage(tbm);
}

Size
art_tbm_peak_memory(const ArtTIDBitmap *tbm)
{
	return tbm->peak;
}

ArtTBMIterator
art_tbm_begin_iterate(ArtTIDBitmap *tbm, dsa_area *dsa, dsa_pointer dsp)
{
	ArtTBMIterator iterator = {.shared = DsaPointerIsValid(dsp)};

	if (iterator.shared)
		iterator.i.shared_iterator = art_tbm_attach_shared_iterate(dsa, dsp);
	else
		iterator.i.private_iterator = art_tbm_begin_private_iterate(tbm);
	return iterator;
}

bool
art_tbm_iterate(ArtTBMIterator *iterator, ArtTBMIterateResult *tbmres)
{
	Assert(!art_tbm_exhausted(iterator));
	return iterator->shared ?
			   art_tbm_shared_iterate(iterator->i.shared_iterator, tbmres) :
			   art_tbm_private_iterate(iterator->i.private_iterator, tbmres);
}

void
art_tbm_end_iterate(ArtTBMIterator *iterator)
{
	Assert(!art_tbm_exhausted(iterator));
	if (iterator->shared)
		art_tbm_end_shared_iterate(iterator->i.shared_iterator);
	else
		art_tbm_end_private_iterate(iterator->i.private_iterator);
	memset(iterator, 0, sizeof(*iterator));
}
