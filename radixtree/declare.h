/*-------------------------------------------------------------------------
 *
 * radixtree/declare.h
 *	  The types and prototypes of one tree.  radixtree.h documents them.
 *
 * No include guard: it is read once for each tree.
 *
 *-------------------------------------------------------------------------
 */

typedef struct ART_TREE ART_TREE;
typedef struct ART_ITER ART_ITER;

#ifdef RT_SHMEM
typedef dsa_pointer ART_NAME(handle);

ART_API ART_TREE *ART_NAME(create)(dsa_area *dsa, int tranche_id);
ART_API ART_TREE *ART_NAME(attach)(dsa_area *dsa, dsa_pointer handle);
ART_API void ART_NAME(detach)(ART_TREE *tree);
ART_API dsa_pointer ART_NAME(get_handle)(ART_TREE *tree);
ART_API void ART_NAME(lock_exclusive)(ART_TREE *tree);
ART_API void ART_NAME(lock_share)(ART_TREE *tree);
ART_API void ART_NAME(unlock)(ART_TREE *tree);
#else
ART_API ART_TREE *ART_NAME(create)(MemoryContext ctx);
#endif
ART_API void ART_NAME(free)(ART_TREE *tree);

ART_API RT_VALUE_TYPE *ART_NAME(find)(ART_TREE *tree, ART_KEY key);
ART_API void ART_NAME(find_batch)(ART_TREE *tree, const ART_KEY_DATA *keys,
								  int n, RT_VALUE_TYPE **results);
ART_API bool ART_NAME(set)(ART_TREE *tree, ART_KEY key, RT_VALUE_TYPE *value_p);
#ifdef RT_USE_DELETE
ART_API bool ART_NAME(delete)(ART_TREE *tree, ART_KEY key);
#endif
#ifdef RT_CONCURRENT
ART_API bool ART_NAME(read)(ART_TREE *tree, ART_KEY key, RT_VALUE_TYPE *value_p);
ART_API ArtWriteResult ART_NAME(write)(ART_TREE *tree, ART_KEY key,
									   RT_VALUE_TYPE const *value_p);
#ifdef RT_USE_DELETE
ART_API bool ART_NAME(erase)(ART_TREE *tree, ART_KEY key);
#endif
#endif

#ifdef RT_USE_EXTENDED
#ifndef RT_VARLEN_VALUE_SIZE
ART_API RT_VALUE_TYPE *ART_NAME(find_or_insert)(ART_TREE *tree, ART_KEY key,
												bool *found);
#endif
ART_API RT_VALUE_TYPE *ART_NAME(find_ge)(ART_TREE *tree, ART_KEY key,
										 ART_KEY_DATA *found_key);
ART_API RT_VALUE_TYPE *ART_NAME(find_le)(ART_TREE *tree, ART_KEY key,
										 ART_KEY_DATA *found_key);
#ifdef RT_USE_DELETE
ART_API uint64 ART_NAME(delete_range)(ART_TREE *tree, ART_KEY first,
									  ART_KEY last);
#endif
#endif

ART_API ART_ITER *ART_NAME(begin_iterate)(ART_TREE *tree);
ART_API ART_ITER *ART_NAME(begin_iterate_range)(ART_TREE *tree, ART_KEY first,
												ART_KEY last);
ART_API RT_VALUE_TYPE *ART_NAME(iterate_next)(ART_ITER *iter,
											  ART_KEY_DATA *key_p);
ART_API void ART_NAME(end_iterate)(ART_ITER *iter);

ART_API uint64 ART_NAME(num_keys)(ART_TREE *tree);
ART_API uint64 ART_NAME(memory_usage)(ART_TREE *tree);
ART_API void ART_NAME(get_stats)(ART_TREE *tree, RadixTreeStats *stats);
#ifdef RT_DEBUG
ART_API void ART_NAME(stats)(ART_TREE *tree);
ART_API bool ART_NAME(verify)(ART_TREE *tree, const char **reason);
#endif
