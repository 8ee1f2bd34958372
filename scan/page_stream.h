/*-------------------------------------------------------------------------
 *
 * page_stream.h
 *	  The pages of a bitmap, pinned one after another, with the disk kept busy ahead.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SCAN_PAGE_STREAM_H
#define SCAN_PAGE_STREAM_H

#include "storage/buf.h"
#include "utils/relcache.h"

#include "tidbitmap.h"

typedef struct PageStream PageStream;

/* It lives in the current memory context, and takes its pages from "iterator". */
extern PageStream *page_stream_create(Relation table, ArtTBMIterator *iterator);

/* The caller releases the buffer.  InvalidBuffer at the end. */
extern Buffer page_stream_next(PageStream *stream, ArtTBMIterateResult *page);

/* Forget all pages that were taken ahead.  The iterator can then be ended, and begun anew. */
extern void page_stream_reset(PageStream *stream);
extern void page_stream_free(PageStream *stream);

#endif /* SCAN_PAGE_STREAM_H */
