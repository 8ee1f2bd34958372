/*-------------------------------------------------------------------------
 *
 * cache.c
 *	  How much of a relation is in shared buffers.
 *
 * VACUUM is charged for a page by whether it finds it there, and whether it is the first
 * to dirty it.  We ask the buffer mapping, which leaves the cache as it is.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/visibilitymap.h"
#include "common/hashfn.h"
#include "storage/buf_internals.h"
#include "utils/rel.h"

#include "common/relation/cache.h"

#define SAMPLE_PAGES 1024
#define ENOUGH_PAGES 256
#define MAX_ROUNDS 16

#if PG_VERSION_NUM >= 190000
#define is_dirty(header) \
	((pg_atomic_read_u64(&(header)->state) & BM_DIRTY) != 0)
#else
#define is_dirty(header) \
	((pg_atomic_read_u32(&(header)->state) & BM_DIRTY) != 0)
#endif

typedef struct Tally
{
	int pages;
	int cached;
	int dirty;
} Tally;

static void
tally_page(Tally *tally, Relation rel, BlockNumber block)
{
	BufferTag tag;
	uint32 hash;
	int id;

#if PG_VERSION_NUM >= 160000
	InitBufferTag(&tag, &rel->rd_locator, MAIN_FORKNUM, block);
#else
	INIT_BUFFERTAG(tag, rel->rd_node, MAIN_FORKNUM, block);
#endif
	hash = BufTableHashCode(&tag);
	LWLockAcquire(BufMappingPartitionLock(hash), LW_SHARED);
	id = BufTableLookup(&tag, hash);
	tally->pages++;
	if (id >= 0)
	{
		tally->cached++;
		tally->dirty += is_dirty(GetBufferDescriptor(id));
	}
	LWLockRelease(BufMappingPartitionLock(hash));
}

bool
cache_is_dirty(Buffer buffer)
{
	return is_dirty(BufferIsLocal(buffer) ?
						GetLocalBufferDescriptor(-buffer - 1) :
						GetBufferDescriptor(buffer - 1));
}

CacheShares
cache_shares(Relation rel, bool all_visible)
{
	BlockNumber pages = RelationGetNumberOfBlocks(rel);
	uint64 nsampled = Min(pages, SAMPLE_PAGES);
	bool is_heap = rel->rd_index == NULL;
	Buffer vm_buffer = InvalidBuffer;
	Tally wanted = {0};
	Tally others = {0};
	const Tally *chosen;

	if (pages == 0)
		return (CacheShares){0};

	/* The mapping of local buffers is private, so take all that fits to be there. */
	if (RelationUsesLocalBuffers(rel))
		return (CacheShares){Min((double) NLocBuffer / pages, 1)};

	/* Pages of the wanted kind can be rare, and then it takes more rounds to meet enough. */
	for (uint64 round = 0; round < Min(pages / nsampled, MAX_ROUNDS) &&
						   wanted.pages < ENOUGH_PAGES;
		 round++)
	{
		for (uint64 i = 0; i < nsampled; i++)
		{
			uint64 first = i * pages / nsampled;
			uint64 length = (i + 1) * pages / nsampled - first;

			/* Not evenly spaced, or a regular pattern in the table could mislead. */
			BlockNumber block = first + (murmurhash32(i) + round) % length;

			if (!is_heap ||
				VM_ALL_VISIBLE(rel, block, &vm_buffer) == all_visible)
				tally_page(&wanted, rel, block);
			else if (round == 0)
				tally_page(&others, rel, block);
		}
	}
	if (BufferIsValid(vm_buffer))
		ReleaseBuffer(vm_buffer);

	chosen = wanted.pages > 0 ? &wanted : &others;
	return (CacheShares){(double) chosen->cached / chosen->pages,
						 (double) chosen->dirty / chosen->pages};
}
