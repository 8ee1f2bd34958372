/*-------------------------------------------------------------------------
 *
 * compat.h
 *	  Differences between versions of PostgreSQL that several files meet.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_COMPAT_H
#define ART_COMPAT_H

#ifndef pg_always_inline
#define pg_always_inline pg_attribute_always_inline
#endif

/* lib/radixtree.h, access/tidstore.h and dsa_get_total_size() came in 17. */
#if PG_VERSION_NUM >= 170000
#define HAVE_CORE_RADIX_TREE 1
#define HAVE_DSA_TOTAL_SIZE 1
#endif

/* A generation context whose blocks all have one size. */
#if PG_VERSION_NUM >= 150000
#define compat_generation_context(parent, name, block_size) \
	GenerationContextCreate(parent, name, block_size, block_size, block_size)
#else
#define compat_generation_context(parent, name, block_size) \
	GenerationContextCreate(parent, name, block_size)
#endif

/* Goes before the return type of a function that never returns. */
#if PG_VERSION_NUM >= 180000
#define compat_noreturn pg_noreturn
#else
#define compat_noreturn pg_attribute_noreturn()
#endif

#if PG_VERSION_NUM < 150000
#define MarkGUCPrefixReserved(prefix) EmitWarningsOnPlaceholders(prefix)
#define compat_analyze_and_rewrite pg_analyze_and_rewrite
#else
#define compat_analyze_and_rewrite pg_analyze_and_rewrite_fixedparams
#endif

/* Index scans with no ordering keys, and from 18 on with no instrumentation. */
#if PG_VERSION_NUM >= 190000
#define compat_index_beginscan(heap, index, snapshot, nkeys) \
	index_beginscan(heap, index, snapshot, NULL, nkeys, 0, 0)
#elif PG_VERSION_NUM >= 180000
#define compat_index_beginscan(heap, index, snapshot, nkeys) \
	index_beginscan(heap, index, snapshot, NULL, nkeys, 0)
#else
#define compat_index_beginscan(heap, index, snapshot, nkeys) \
	index_beginscan(heap, index, snapshot, nkeys, 0)
#endif

#endif /* ART_COMPAT_H */
