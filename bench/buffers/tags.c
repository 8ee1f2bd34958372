/*-------------------------------------------------------------------------
 *
 * tags.c
 *	  The pages that are in a pool of buffers: this server's, or generated ones.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_tablespace_d.h"
#include "lib/qunique.h"
#include "miscadmin.h"
#include "storage/buf_internals.h"

#include "bench/buffers/tags.h"
#include "common/memory.h"
#include "common/random.h"

StaticAssertDecl(sizeof(PageTag) == sizeof(BufferTag) &&
					 offsetof(PageTag, block) == offsetof(BufferTag, blockNum),
				 "PageTag differs from BufferTag");

/* One generated page in so many is of the free space map or the visibility map. */
#define MAP_PAGE_SHARE 128

/* A table and its TOAST table and indexes take several OIDs. */
#define OIDS_PER_RELATION 3

/* Any order will do that keeps a relation's pages together. */
static inline int
compare_tags(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(PageTag));
}

static inline int
compare_sizes(const PoolRelation *a, const PoolRelation *b)
{
	return a->nbuffers != b->nbuffers ?
			   a->nbuffers - b->nbuffers :
			   memcmp(&a->name, &b->name, sizeof(RelationName));
}

#define ST_SORT sort_pages
#define ST_ELEMENT_TYPE CachedPage
#define ST_COMPARE compare_tags
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

#define ST_SORT sort_relations
#define ST_ELEMENT_TYPE PoolRelation
#define ST_COMPARE compare_sizes
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* The pool's pages are to come, so see first that all of it will fit. */
static CachedPage *
allocate_pages(int count)
{
	memory_limit_require((double) count *
							 (sizeof(CachedPage) + sizeof(Descriptor)),
						 "the buffer tags");
	return memory_limit_alloc(count, sizeof(CachedPage), "the buffer tags");
}

static void
list_relations(Pool *pool)
{
	uint64 capacity = 0;

	for (CachedPage *page = pool->pages; page < pool->pages + pool->nbuffers;
		 page++)
	{
		CHECK_FOR_INTERRUPTS();
		if (page == pool->pages ||
			!same_relation(page->tag.relation, page[-1].tag.relation))
		{
			pool->relations = memory_limit_grow(
				pool->relations, &capacity, pool->nrelations + 1,
				sizeof(PoolRelation), "the relations");
			pool->relations[pool->nrelations++] =
				(PoolRelation){page->tag.relation};
		}
		pool->relations[pool->nrelations - 1].nbuffers++;
	}
	sort_relations(pool->relations, pool->nrelations);
}

/* The pages of each relation are together.  Buffers are handed out as a clock sweep leaves them: at random. */
static Pool
make_pool(CachedPage *pages, int count)
{
	Pool pool = {.nbuffers = count, .pages = pages};
	Rng rng = rng_start(STREAM_LOAD_ORDER);

	list_relations(&pool);
	pool.descriptors =
		memory_limit_alloc(count + 1, sizeof(Descriptor), "the buffer tags");
	pool.descriptors =
		(Descriptor *) TYPEALIGN(sizeof(Descriptor), pool.descriptors);
	rng_shuffle(&rng, pages, count, sizeof(CachedPage));
	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		pages[i].buffer = i;
		pool.descriptors[i] = (Descriptor){.page = pages[i], .is_valid = true};
	}
	rng_shuffle(&rng, pages, count, sizeof(CachedPage));
	return pool;
}

Pool
pool_of_server(void)
{
	CachedPage *pages = allocate_pages(NBuffers);
	int count = 0;

	for (int i = 0; i < NBuffers; i++)
	{
		BufferDesc *buffer = GetBufferDescriptor(i);
		uint64 state;

		CHECK_FOR_INTERRUPTS();
		state = LockBufHdr(buffer);
		if (state & BM_TAG_VALID)
			memcpy(&pages[count++].tag, &buffer->tag, sizeof(PageTag));
#if PG_VERSION_NUM >= 190000
		UnlockBufHdr(buffer);
#else
		UnlockBufHdr(buffer, state);
#endif
	}
	if (count == 0)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("no page is in shared buffers"));

	/* A page that moved to another buffer meanwhile is there twice. */
	sort_pages(pages, count);
	return make_pool(pages,
					 qunique(pages, count, sizeof(CachedPage), compare_tags));
}

/*
 * Of its heap's pages, a third follow one another, a third are one block in ten, and a
 * third one in a hundred.
 */
static void
generate_relation(Rng *rng, RelationName name, CachedPage *pages, int count)
{
	static const int spacings[] = {1, 10, 100};
	int map_pages = count / MAP_PAGE_SHARE;
	int heap_pages = count - map_pages;
	BlockNumber next = 0;

	for (int i = 0; i < heap_pages; i++)
	{
		int spacing = spacings[(uint64) i * lengthof(spacings) / heap_pages];

		CHECK_FOR_INTERRUPTS();
		pages[i].tag =
			(PageTag){name, MAIN_FORKNUM, next + rng_below(rng, spacing)};
		next += spacing;
	}
	for (int i = 0; i < map_pages; i++)
		pages[heap_pages + i].tag =
			(PageTag){name, i % 2 ? VISIBILITYMAP_FORKNUM : FSM_FORKNUM, i / 2};
}

/* Each relation has one buffer, and the n-th has a share of the rest that falls with n squared. */
Pool
pool_generate(int nbuffers, int nrelations)
{
	CachedPage *pages = allocate_pages(nbuffers);
	Rng rng = rng_start(STREAM_BUFFER_TAGS);
	double all_shares = 0;
	int done = 0;

	Assert(nrelations <= nbuffers);
	for (double n = nrelations; n >= 1; n--)
		all_shares += 1 / (n * n);
	for (int n = nrelations; n >= 1; n--)
	{
		RelationName name = {DEFAULTTABLESPACE_OID, FirstNormalObjectId,
							 FirstNormalObjectId + n * OIDS_PER_RELATION};
		int count =
			n == 1 ? nbuffers - done :
					 1 + (int) ((nbuffers - nrelations) / all_shares / n / n);

		generate_relation(&rng, name, &pages[done], count);
		done += count;
	}
	return make_pool(pages, nbuffers);
}
