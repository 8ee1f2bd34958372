/*-------------------------------------------------------------------------
 *
 * core_tidstore_names.h
 *	  Makes the names of access/tidstore.h mean PostgreSQL's own store.
 *
 * access/common/tidstore.c includes this, and so defines that store under other names
 * with no line of its code changed.  A caller that must have that store includes it too.
 *
 *-------------------------------------------------------------------------
 */
#ifndef CORE_TIDSTORE_NAMES_H
#define CORE_TIDSTORE_NAMES_H

#include "access/tidstore.h"

#define TidStore CoreTidStore
#define TidStoreIter CoreTidStoreIter
#define TidStoreCreateLocal CoreTidStoreCreateLocal
#define TidStoreCreateShared CoreTidStoreCreateShared
#define TidStoreAttach CoreTidStoreAttach
#define TidStoreDetach CoreTidStoreDetach
#define TidStoreDestroy CoreTidStoreDestroy
#define TidStoreGetDSA CoreTidStoreGetDSA
#define TidStoreGetHandle CoreTidStoreGetHandle
#define TidStoreLockExclusive CoreTidStoreLockExclusive
#define TidStoreLockShare CoreTidStoreLockShare
#define TidStoreUnlock CoreTidStoreUnlock
#define TidStoreSetBlockOffsets CoreTidStoreSetBlockOffsets
#define TidStoreIsMember CoreTidStoreIsMember
#define TidStoreBeginIterate CoreTidStoreBeginIterate
#define TidStoreIterateNext CoreTidStoreIterateNext
#define TidStoreGetBlockOffsets CoreTidStoreGetBlockOffsets
#define TidStoreEndIterate CoreTidStoreEndIterate
#define TidStoreMemoryUsage CoreTidStoreMemoryUsage

#endif /* CORE_TIDSTORE_NAMES_H */
