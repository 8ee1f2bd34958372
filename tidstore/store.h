/*-------------------------------------------------------------------------
 *
 * tidstore/store.h
 *	  The state of a store, which tidstore.c and the files here share.
 *
 * The headers in this folder are private to them, and are included in this order.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_STORE_H
#define ART_TIDSTORE_STORE_H

#include "../tidstore.h"

#include "directory.h"
#include "container.h"
#include "match.h"
#include "row.h"
#include "draft.h"
#include "inslot.h"
#include "bitmaps.h"
#include "bytes.h"
#include "nibbles.h"
#include "shorts.h"
#include "runs.h"
#include "segments.h"
#include "arena.h"
#include "group.h"
#include "seal.h"

#define STORE_MAGIC 0x41525473

#define NO_GROUP PG_UINT32_MAX

/* The version leaves room below it for a region's number; see region_tags. */
#define VERSION_STEP (UINT64CONST(1) << 16)

/* Enough for a table of 128GB; in a larger one, regions take turns. */
#define KNOWN_REGIONS 256

/* What all the processes of a shared store see. */
typedef struct StoreControl
{
	uint64 version; /* advances with each write */
	uint64 num_tids;
	uint32 draft_group;		 /* or NO_GROUP */
	uint32 group_limit;		 /* no group from here on has a container */
	ContainerKind last_kind; /* of the latest group sealed */
	ArenaControl arena;
	dsa_pointer handle;
	dsa_pointer directory;
	uint32 magic;
} StoreControl;

struct ArtTidStore
{
	StoreControl *ctl;
	Arena arena;
	Directory directory;

	/* The latest group looked up in a region that is not full. */
	Container recent;

	/*
	 * A region is the 65536 blocks that share a TID's bi_hi.  Remembering where
	 * the tree keeps each saves a lookup all but the last level.  A tag is the
	 * region's number plus the store's version, so that the same compare notices
	 * any write, by any process.  It is inverted unless the region is a full node.
	 */
	uint64 region_tags[KNOWN_REGIONS];
	Region regions[KNOWN_REGIONS];
	uint64 recent_tag; /* apart from "recent", as in ArtTree */
};

/* False if another process has added memory that this one has not mapped. */
static inline bool
store_is_fresh(const ArtTidStore *ts)
{
	Assert(ts->ctl->magic == STORE_MAGIC);
	return ts->arena.seen_layout == ts->ctl->arena.layout;
}

/* Call this before reading containers. */
static inline void
store_refresh(ArtTidStore *ts)
{
	if (unlikely(!store_is_fresh(ts)))
		arena_refresh(&ts->arena);
}

#endif /* ART_TIDSTORE_STORE_H */
