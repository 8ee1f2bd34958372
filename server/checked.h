/*-------------------------------------------------------------------------
 *
 * checked.h
 *	  dead_tid_store = checked: our store, with core's beside it as the judge.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_CHECKED_H
#define ART_CHECKED_H

#include "access/tidstore.h"

#include "tidstore.h"

/*
 * Create core's store beside a shared one of ours, and return a handle for both.  A process
 * lets go of core's when it lets go of ours, and must not do so itself.
 */
extern dsa_pointer art_checked_share(ArtTidStore *art, CoreTidStore **core,
									 size_t max_bytes, int tranche_id);
extern void art_checked_attach(dsa_handle area_handle, dsa_pointer handle,
							   ArtTidStore **art, CoreTidStore **core);

/* These raise an error that names the first TID on which the stores differ. */
extern bool art_checked_is_member(ArtTidStore *art, CoreTidStore *core,
								  ItemPointer tid);
extern void art_checked_answers(CoreTidStore *core, ItemPointerData *tids,
								int n, const bool *answers);

/* A result is NULL at the end of its iteration. */
extern void art_checked_block(ArtTidStore *art,
							  const ArtTidStoreIterResult *ours,
							  TidStoreIterResult *theirs);

#endif /* ART_CHECKED_H */
