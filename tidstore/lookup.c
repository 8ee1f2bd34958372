/*-------------------------------------------------------------------------
 *
 * tidstore/lookup.c
 *	  Is this TID in the store?
 *
 * A lookup in random order costs what its cache misses cost, and the CPU overlaps
 * those of as many lookups as fit in its window.  So every instruction counts, and
 * a mispredicted branch, which empties that window, counts most.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "store.h"

#define LOOKUP_BATCH 64

static inline uint32
region_slot(const ItemPointerData *tid)
{
	return tid->ip_blkid.bi_hi % KNOWN_REGIONS;
}

static inline uint64
region_tag(const ArtTidStore *ts, const ItemPointerData *tid)
{
	Assert(ts->ctl->magic == STORE_MAGIC);
	return ts->ctl->version + tid->ip_blkid.bi_hi;
}

static inline uint32
tid_group(const ItemPointerData *tid)
{
	return ItemPointerGetBlockNumberNoCheck(tid) >> GROUP_SHIFT;
}

/* Loading bi_lo's two bytes one by one is shorter than taking it apart. */
#ifdef WORDS_BIGENDIAN
#define LOW_BYTE 1
#else
#define LOW_BYTE 0
#endif

static inline uint32
tid_block(const ItemPointerData *tid)
{
	return ((const uint8 *) &tid->ip_blkid.bi_lo)[LOW_BYTE];
}

static inline uint8
tid_group_in_region(const ItemPointerData *tid)
{
	return ((const uint8 *) &tid->ip_blkid.bi_lo)[1 - LOW_BYTE];
}

static inline bool
region_is_known_full(const ArtTidStore *ts, const ItemPointerData *tid)
{
	return ts->region_tags[region_slot(tid)] == region_tag(ts, tid);
}

static inline bool
region_is_known_small(const ArtTidStore *ts, const ItemPointerData *tid)
{
	return ts->region_tags[region_slot(tid)] == ~region_tag(ts, tid);
}

static pg_noinline void
learn_region(ArtTidStore *ts, const ItemPointerData *tid)
{
	Region region;

	store_refresh(ts);
	region = directory_region(ts->directory, tid_group(tid));
	ts->regions[region_slot(tid)] = region;
	ts->region_tags[region_slot(tid)] = art_ref_kind(region) == ART_FULL ?
											region_tag(ts, tid) :
											~region_tag(ts, tid);
}

/* The less usual cases are apart, so that the usual one saves no registers. */
static pg_noinline bool
test_unknown_region(ArtTidStore *ts, ItemPointer tid)
{
	learn_region(ts, tid);
	return ArtTidStoreIsMember(ts, tid);
}

/*
 * Whether a small region has a group is a toss-up in random order, so there is
 * no branch on that.  But in heap order, an empty group is met many times over.
 */
static pg_noinline bool
test_small_region(ArtTidStore *ts, const ItemPointerData *tid)
{
	uint64 tag = region_tag(ts, tid) << GROUP_SHIFT | tid_group_in_region(tid);

	if (tag != ts->recent_tag)
	{
		ts->recent_tag = tag;
		ts->recent = region_fetch(ts->regions[region_slot(tid)], tid_group(tid));
	}
	else if (ts->recent == 0)
		return false;
	return group_test(&ts->arena, ts->recent, tid_block(tid), tid->ip_posid,
					  false);
}

bool
ArtTidStoreIsMember(ArtTidStore *ts, ItemPointer tid)
{
	if (likely(region_is_known_full(ts, tid)))
		return group_test(&ts->arena,
						  region_fetch_full(ts->regions[region_slot(tid)],
											tid_group_in_region(tid)),
						  tid_block(tid), tid->ip_posid, true);
	if (region_is_known_small(ts, tid))
		return test_small_region(ts, tid);
	return test_unknown_region(ts, tid);
}

/* Find all the containers first, and start loading each while finding the rest. */
static void
test_batch(ArtTidStore *ts, const ItemPointerData *tids, int n, bool *results)
{
	Container containers[LOOKUP_BATCH];

	for (int i = 0; i < n; i++)
	{
		const ItemPointerData *tid = &tids[i];

		if (likely(region_is_known_full(ts, tid)))
			containers[i] = region_fetch_full(ts->regions[region_slot(tid)],
											  tid_group_in_region(tid));
		else
		{
			if (unlikely(!region_is_known_small(ts, tid)))
				learn_region(ts, tid);
			containers[i] =
				region_fetch(ts->regions[region_slot(tid)], tid_group(tid));
		}
		group_prefetch(&ts->arena, containers[i], tid_block(tid), tid->ip_posid);
	}
	for (int i = 0; i < n; i++)
		results[i] = group_test(&ts->arena, containers[i], tid_block(&tids[i]),
								tids[i].ip_posid, false);
}

void
ArtTidStoreIsMemberBatch(ArtTidStore *ts, const ItemPointerData *tids, int n,
						 bool *results)
{
	for (; n > 0; n -= LOOKUP_BATCH)
	{
		int batch = Min(n, LOOKUP_BATCH);

		test_batch(ts, tids, batch, results);
		tids += batch;
		results += batch;
	}
}
