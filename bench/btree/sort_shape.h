/*-------------------------------------------------------------------------
 *
 * sort_shape.h
 *	  One key shape's quicksort, for sort.c.
 *
 * Define ST_SORT and ST_COMPARE first.  The server's template forgets all its
 * parameters, so there is no include guard.
 *
 *-------------------------------------------------------------------------
 */
#define ST_ELEMENT_TYPE SortItem
#define ST_COMPARE_ARG_TYPE SortOrder
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"
