/*-------------------------------------------------------------------------
 *
 * tags.h
 *	  The pages that are in a pool of buffers: this server's, or generated ones.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_BUFFERS_TAGS_H
#define BENCH_BUFFERS_TAGS_H

#include "common/relpath.h"
#include "miscadmin.h"
#include "storage/block.h"

#include "bench/rivals/map.h"

/* Each generated relation takes a number, and their blocks must fit in 32 bits. */
#define MAX_RELATIONS 10000000
#define MAX_BUFFERS 100000000

typedef struct RelationName
{
	Oid tablespace;
	Oid database;
	Oid file;
} RelationName;

/* The server's BufferTag, whose fields have other names in each version. */
typedef struct PageTag
{
	RelationName relation;
	ForkNumber fork;
	BlockNumber block;
} PageTag;

typedef struct CachedPage
{
	PageTag tag;
	int32 buffer;
} CachedPage;

/* As large as the server's, which decides what a scan of all of them costs. */
typedef union Descriptor
{
	struct
	{
		CachedPage page;
		bool is_valid;
	};
	char line[64];
} Descriptor;

typedef struct PoolRelation
{
	RelationName name;
	int nbuffers;
} PoolRelation;

typedef struct Pool
{
	int nbuffers;
	Descriptor *descriptors; /* by buffer */
	CachedPage *pages;		 /* the same, in another random order */
	int nrelations;
	PoolRelation *relations; /* the smallest first */
} Pool;

/* From a PageTag to its buffer. */
extern const MapType tag_tree_map;
extern const MapType tag_dynahash_map;
extern const MapType tag_flat_map;

extern Pool pool_of_server(void);
extern Pool pool_generate(int nbuffers, int nrelations);

static inline bool
same_relation(RelationName a, RelationName b)
{
	return a.file == b.file && a.database == b.database &&
		   a.tablespace == b.tablespace;
}

/* A hash table cannot find a relation's pages, so the server looks at every buffer. */
static inline int
pool_drop_by_scan(const Pool *pool, RelationName relation,
				  bool (*remove)(void *table, const void *tag), void *table)
{
	Descriptor *end = pool->descriptors + pool->nbuffers;
	int count = 0;

	for (Descriptor *descriptor = pool->descriptors; descriptor < end;
		 descriptor++)
	{
		if (same_relation(descriptor->page.tag.relation, relation) &&
			descriptor->is_valid)
		{
			CHECK_FOR_INTERRUPTS();
			descriptor->is_valid = false;
			count += remove(table, &descriptor->page.tag);
		}
	}
	return count;
}

#endif /* BENCH_BUFFERS_TAGS_H */
