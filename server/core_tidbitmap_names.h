/*-------------------------------------------------------------------------
 *
 * core_tidbitmap_names.h
 *	  Makes the functions of nodes/tidbitmap.h mean PostgreSQL's own bitmap.
 *
 * nodes/tidbitmap.c includes this, and so defines that bitmap under other names with no line
 * of its code changed.  A caller that must have that bitmap includes it too.
 *
 *-------------------------------------------------------------------------
 */
#ifndef CORE_TIDBITMAP_NAMES_H
#define CORE_TIDBITMAP_NAMES_H

#include "nodes/tidbitmap.h"

#define tbm_create core_tbm_create
#define tbm_free core_tbm_free
#define tbm_free_shared_area core_tbm_free_shared_area
#define tbm_add_tuples core_tbm_add_tuples
#define tbm_add_page core_tbm_add_page
#define tbm_union core_tbm_union
#define tbm_intersect core_tbm_intersect
#define tbm_extract_page_tuple core_tbm_extract_page_tuple
#define tbm_is_empty core_tbm_is_empty
#define tbm_begin_private_iterate core_tbm_begin_private_iterate
#define tbm_private_iterate core_tbm_private_iterate
#define tbm_end_private_iterate core_tbm_end_private_iterate
#define tbm_prepare_shared_iterate core_tbm_prepare_shared_iterate
#define tbm_attach_shared_iterate core_tbm_attach_shared_iterate
#define tbm_shared_iterate core_tbm_shared_iterate
#define tbm_end_shared_iterate core_tbm_end_shared_iterate
#define tbm_calculate_entries core_tbm_calculate_entries
#define tbm_begin_iterate core_tbm_begin_iterate
#define tbm_iterate core_tbm_iterate
#define tbm_end_iterate core_tbm_end_iterate

#endif /* CORE_TIDBITMAP_NAMES_H */
