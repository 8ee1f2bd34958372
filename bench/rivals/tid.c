/*-------------------------------------------------------------------------
 *
 * tid.c
 *	  Sorting TIDs as integers, in a way that a cancel can interrupt.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/rivals/tid.h"

#define ST_SORT sort_tid_numbers
#define ST_ELEMENT_TYPE uint64
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE
#define ST_DEFINE
#include "lib/sort_template.h"
