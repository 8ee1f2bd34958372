/*-------------------------------------------------------------------------
 *
 * settings.c
 *	  The settings that bench_radix_tree's patches add.
 *
 * A tree can have any of the patches.  Each makes one of the headers below define its symbol.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/art_settings.h"
#include "access/tidstore.h"
#include "commands/vacuum.h"
#include "nodes/tidbitmap.h"
#include "utils/guc.h"

#ifdef HAVE_DEAD_TID_STORE
static const struct config_enum_entry dead_tid_store_options[] = {
	{"core", DEAD_TID_STORE_CORE, false},
	{"art", DEAD_TID_STORE_ART, false},
	{"checked", DEAD_TID_STORE_CHECKED, false},
	{"core_unsorted", DEAD_TID_STORE_CORE_UNSORTED, true},
	{NULL, 0, false},
};
#endif

#ifdef HAVE_TID_BITMAP
static const struct config_enum_entry tid_bitmap_options[] = {
	{"core", TID_BITMAP_CORE, false},
	{"art", TID_BITMAP_ART, false},
	{"checked", TID_BITMAP_CHECKED, false},
	{NULL, 0, false},
};
#endif

void
DefineArtSettings(void)
{
#ifdef HAVE_DEAD_TID_STORE
	DefineCustomEnumVariable(
		"dead_tid_store",
		"Sets the store in which VACUUM keeps the TIDs of dead rows.", NULL,
		&dead_tid_store, DEAD_TID_STORE_ART, dead_tid_store_options,
		PGC_USERSET, GUC_NOT_IN_SAMPLE, NULL, NULL, NULL);
#endif
#ifdef HAVE_PARALLEL_HEAP_VACUUM
	DefineCustomBoolVariable(
		"parallel_heap_vacuum",
		"Lets parallel workers scan and vacuum the heap in VACUUM.", NULL,
		&parallel_heap_vacuum, true, PGC_USERSET, GUC_NOT_IN_SAMPLE, NULL, NULL,
		NULL);
#endif
#ifdef HAVE_TID_BITMAP
	DefineCustomEnumVariable(
		"tid_bitmap", "Sets the bitmap in which a bitmap scan keeps its TIDs.",
		NULL, &tid_bitmap, TID_BITMAP_ART, tid_bitmap_options, PGC_USERSET,
		GUC_NOT_IN_SAMPLE | GUC_EXPLAIN, NULL, NULL, NULL);
#endif
}
