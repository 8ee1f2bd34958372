/*-------------------------------------------------------------------------
 *
 * give_way.h
 *	  Letting go of a heap that another process waits to lock.
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_GIVE_WAY_H
#define RELATION_GIVE_WAY_H

#include "utils/relcache.h"

/* Raise ERRCODE_OBJECT_IN_USE if our lock on the heap keeps another process waiting. */
extern void give_way_to_waiter(Relation heap);

#endif /* RELATION_GIVE_WAY_H */
