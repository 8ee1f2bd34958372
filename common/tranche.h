/*-------------------------------------------------------------------------
 *
 * tranche.h
 *	  The one LWLock tranche of this library.
 *
 *-------------------------------------------------------------------------
 */
#ifndef COMMON_TRANCHE_H
#define COMMON_TRANCHE_H

extern int store_tranche_id(void);

#endif /* COMMON_TRANCHE_H */
