/*-------------------------------------------------------------------------
 *
 * test/unit/fake/miscadmin.h
 *	  Stands in for the server's checks of interrupts and of the stack.
 *
 *-------------------------------------------------------------------------
 */
#ifndef MISCADMIN_H
#define MISCADMIN_H

extern void fake_check_for_interrupts(void);
extern void check_stack_depth(void);

#define CHECK_FOR_INTERRUPTS() fake_check_for_interrupts()

#endif /* MISCADMIN_H */
