/*-------------------------------------------------------------------------
 *
 * test/unit/stepped/accesses.h
 *	  Stopping the tree's code before each of its loads and stores.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ACCESSES_H
#define ACCESSES_H

/* The test defines this. */
extern void before_access(const void *address, bool is_store);

#endif /* ACCESSES_H */
