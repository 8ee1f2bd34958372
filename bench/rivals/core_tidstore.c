/*-------------------------------------------------------------------------
 *
 * core_tidstore.c
 *	  The stores "core_tidstore" and "core_tidstore_shared": the server's own.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/rivals/types.h"
#include "common/compat.h"

#ifdef HAVE_CORE_RADIX_TREE

#include "access/tidstore.h"

/* On a server with our patch, the usual names would follow dead_tid_store. */
#ifdef HAVE_DEAD_TID_STORE
#include "access/core_tidstore_names.h"
#endif

#if PG_VERSION_NUM < 180000
#define TS_RESULT_HAS_OFFSETS
#endif
#define TS(name) TidStore##name
#include "bench/rivals/tidstore_impl.h"

static const SharedStoreOps shared_ops = {TS_SHARED_OPS};

#define LOCAL_MEMBERS \
	TS_CALLBACKS, .create = ts_create, .add_block = ts_add_block
#define SHARED_MEMBERS LOCAL_MEMBERS, .shared = &shared_ops
#else
#define LOCAL_MEMBERS .needs = "PostgreSQL 17 or later"
#define SHARED_MEMBERS LOCAL_MEMBERS
#endif /* HAVE_CORE_RADIX_TREE */

const StoreType core_tidstore_store = {
	.name = "core_tidstore",
	.description = "the server's TidStore, as in PostgreSQL 17 and later",
	LOCAL_MEMBERS,
};

const StoreType core_tidstore_shared_store = {
	.name = "core_tidstore_shared",
	.description =
		"the server's TidStore in shared memory, as in parallel VACUUM",
	SHARED_MEMBERS,
};
