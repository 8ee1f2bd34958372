/*-------------------------------------------------------------------------
 *
 * test/unit/work/steps.h
 *	  Counting the libraries' work.
 *
 * Work is counted, not timed: the compiler calls us at each basic block of their
 * code, and the linker at each copy of memory.
 *
 *-------------------------------------------------------------------------
 */
#ifndef STEPS_H
#define STEPS_H

extern uint64 steps;

#endif /* STEPS_H */
