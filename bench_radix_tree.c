/*-------------------------------------------------------------------------
 *
 * bench_radix_tree.c
 *	  The module's entry point.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "fmgr.h"

#include "harness/settings.h"

PG_MODULE_MAGIC;

/* fmgr.h declares this from 16 on. */
extern PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	bench_define_settings();
}
