/*-------------------------------------------------------------------------
 *
 * test/unit/fake/miscadmin.h
 *	  Stands in for the server's interrupts, which only fake_observer can cause.
 *
 *-------------------------------------------------------------------------
 */
#ifndef MISCADMIN_H
#define MISCADMIN_H

extern void fake_check_for_interrupts(void);

#define CHECK_FOR_INTERRUPTS() fake_check_for_interrupts()

#endif /* MISCADMIN_H */
