/*-------------------------------------------------------------------------
 *
 * tidstore/read/shortcuts.h
 *	  From a TID to its container or its bit, by what a process remembers.
 *
 * A region is the 65536 blocks that share a TID's bi_hi.  Remembering where the tree keeps
 * a region's containers saves a lookup all but the last level, and lets local and shared
 * stores run the same instructions.  It makes lookups in a table of 400,000 blocks 1.7
 * times as fast.
 *
 * The window has a few neighbouring blocks as a plain bitmap.  In heap order it answers
 * hundreds of lookups in a row, equally fast whatever the kind of their container.  That
 * makes such lookups in a table of 20,000 blocks twice as fast.
 *
 *-------------------------------------------------------------------------
 */

/* No TID has this key, as it has bits that window_key clears. */
#define NO_WINDOW PG_UINT32_MAX

#define SPARSE_REGION (1 << 16)

/*
 * Loading bi_lo's two bytes one by one is shorter than taking it apart.  It
 * makes lookups in a table of 20,000 blocks 4% faster.
 */
#ifdef WORDS_BIGENDIAN
#define LOW_BYTE 1
#else
#define LOW_BYTE 0
#endif

/* Within its group. */
static inline uint32
tid_block(const ItemPointerData *tid)
{
	return ((const uint8 *) &tid->ip_blkid.bi_lo)[LOW_BYTE];
}

static inline uint32
tid_group_in_region(const ItemPointerData *tid)
{
	return ((const uint8 *) &tid->ip_blkid.bi_lo)[1 - LOW_BYTE];
}

static inline uint32
tid_region(const ItemPointerData *tid)
{
	return tid->ip_blkid.bi_hi;
}

static inline uint32
tid_group(const ItemPointerData *tid)
{
	return tid_region(tid) << REGION_SHIFT | tid_group_in_region(tid);
}

static inline bool
shortcuts_are_valid(const ArtTidStore *ts)
{
	Assert(ts->ctl->magic == STORE_MAGIC);
	return ts->shortcuts.version == ts->ctl->version;
}

static inline uint32
region_slot(const ItemPointerData *tid)
{
	return tid_region(tid) % KNOWN_REGIONS;
}

static inline bool
array_is_known(const ArtTidStore *ts, const ItemPointerData *tid)
{
	return ts->shortcuts.region_numbers[region_slot(tid)] == tid_region(tid);
}

static inline Container
container_by_array(const ArtTidStore *ts, const ItemPointerData *tid)
{
	Assert(shortcuts_are_valid(ts) && array_is_known(ts, tid));
	return ts->shortcuts.regions[region_slot(tid)].array[tid_group_in_region(tid)];
}

static inline bool
is_filtered_out(const ArtTidStore *ts, const ItemPointerData *tid)
{
	const Shortcuts *shortcuts = &ts->shortcuts;

	return shortcuts->filter != NULL &&
		   !bit_is_set(shortcuts->filter,
					   tid_group(tid) & shortcuts->filter_mask);
}

/* "shared" is a constant. */
static pg_always_inline Container
container_by_search(ArtTidStore *ts, const ItemPointerData *tid, bool shared)
{
	Shortcuts *shortcuts = &ts->shortcuts;
	uint32 slot = region_slot(tid);
	Region region;

	Assert(shortcuts_are_valid(ts));
	if (likely(shortcuts->region_numbers[slot] ==
			   tid_region(tid) + SPARSE_REGION))
		region = shortcuts->regions[slot].sparse;
	else
	{
		region = directory_region(&ts->directory, tid_group(tid), shared);
		if (shortcuts->remembers_regions)
		{
			const Container *array =
				region_array(&ts->directory, region, shared);

			shortcuts->region_numbers[slot] =
				tid_region(tid) + (array != NULL ? 0 : SPARSE_REGION);
			if (array != NULL)
				shortcuts->regions[slot].array = array;
			else
				shortcuts->regions[slot].sparse = region;
		}
	}
	return region_get(&ts->directory, region, tid_group(tid), shared);
}

/* For where the time does not count. */
static inline Container
container_of_tid(const ArtTidStore *ts, const ItemPointerData *tid)
{
	return array_is_known(ts, tid) ? container_by_array(ts, tid) :
									 store_get(ts, tid_group(tid));
}

/* The same for all TIDs of a window: the block number's bytes, in any order, masked. */
static inline uint32
window_key(const ItemPointerData *tid)
{
	static const ItemPointerData mask = {
		{PG_UINT16_MAX, (uint16) -WINDOW_BLOCKS}, 0};

	uint32 bytes;
	uint32 mask_bytes;

	memcpy(&bytes, &tid->ip_blkid, sizeof(bytes));
	memcpy(&mask_bytes, &mask.ip_blkid, sizeof(mask_bytes));
	return bytes & mask_bytes;
}

/* "width" is the window's, which a loop can keep in a register. */
static inline bool
window_test(const Window *window, uint32 width, const ItemPointerData *tid)
{
	uint32 index = tid->ip_posid - 1U;

	Assert(window_key(tid) == window->key && width == window->width);
	return likely(index < width) &&
		   bit_is_set(window->bitmap,
					  tid_block(tid) % WINDOW_BLOCKS * width + index);
}

/* Moving the window costs about as much as it saves in so many lookups. */
static inline uint32
window_cost(uint32 width)
{
	return width + 16;
}
