/*
 * The rules of radixtree/guard.h, with two writers and a reader, on a tree whose keys have
 * two bits.  barriers.pml has the order of memory, and lanes.pml the tree's lock.
 *
 * The root leads to a bucket, or to a branch with a bucket for each high bit.  The tree
 * starts with any keys, in either shape.  Each writer then writes, erases, splits, joins or
 * moves a bucket, so that nodes are freed and used again.  One that meets a lock, or runs
 * out of memory, gives up: trying again is the same as a later write.
 *
 * Meanwhile a reader, which can stop anywhere for any time, reads key 0; all keys are alike.
 * It must get what the key had at some moment of the read, and finish once the writers have.
 * In the end each key must have its last write, and no node be locked.
 */

#define KEYS 4
#define NODES 7			/* node 0 stands for the root and its guard */
#define EMPTY 0
#define BRANCH 8		/* a ref's tag */
#define RUBBISH 15

#define IS_BRANCH(ref) ((ref) >= BRANCH)
#define NODE(ref) ((ref) % BRANCH)

/* A bucket has a value for each key, or EMPTY.  A branch has two refs, and the root one. */
typedef Node
{
	byte version;
	byte slots[KEYS];
	bool in_use
};

Node nodes[NODES];
byte epoch;

#define SLOT(n, i) nodes[n].slots[i]
#define CHUNK(n, k) ((n) == 0 -> 0 : (k) >> 1)
#define HAS(n, k) (SLOT(n, k) != EMPTY -> 1 : 0)
#define COUNT(n) (HAS(n, 0) + HAS(n, 1) + HAS(n, 2) + HAS(n, 3))

/* What the tree should hold, and the set of values that key 0 has had since the read began. */
byte truth[KEYS];
byte allowed;
byte in_lanes, writers_done;

#define fill(n, a, b, c, d) SLOT(n, 0) = a; SLOT(n, 1) = b; SLOT(n, 2) = c; SLOT(n, 3) = d

inline check(n, v)
{
	if
	:: nodes[n].version != v -> goto disturbed
	:: else
	fi
}

/* Writers pass "epoch" itself, as it cannot advance under them. */
inline check_epoch(noted)
{
	if
#ifndef BROKEN_NO_EPOCH
	:: epoch != noted -> goto disturbed
#endif
	:: else
	fi
}

/* Goes on from "ref", which was loaded from "parent".  It ends with a bucket or no child. */
inline walk_on(k, its_epoch)
{
	do
	::
#ifndef BROKEN_FOLLOW_UNCHECKED
		atomic { check(parent, parent_version); check_epoch(its_epoch) };
#endif
		assert(ref != RUBBISH);
		if
		:: ref == EMPTY -> child = 0; break
		:: else
		fi;
		atomic { child = NODE(ref); child_version = nodes[child].version & 254 }
#ifndef BROKEN_NO_SECOND_CHECK_OF_PARENT
		check(parent, parent_version);
#endif
		if
		:: !IS_BRANCH(ref) -> break
		:: else ->
			atomic {
				root_version = parent_version; parent = child; parent_version = child_version;
				ref = SLOT(parent, k >> 1)
			}
		fi
	od
}

inline lock(n, v)
{
	atomic {
		if
#ifdef BROKEN_LOCK_IGNORES_CHANGES
		:: nodes[n].version % 2 == 0 ->
#else
		:: nodes[n].version == v ->
#endif
			nodes[n].version++; locked = locked | 1 << n
		:: else -> goto disturbed
		fi
	}
}

inline lock_parent()
{
#ifdef BROKEN_PARENT_NOT_LOCKED
	check(parent, parent_version)
#else
	lock(parent, parent_version)
#endif
}

/* For a step that replaces the branch. */
inline lock_root()
{
#ifdef BROKEN_GRANDPARENT_NOT_LOCKED
	skip
#else
	lock(0, root_version)
#endif
}

inline unlock(n)
{
	if
	:: locked >> n & 1 -> nodes[n].version++; locked = locked ^ 1 << n
	:: else
	fi
}

inline new_node(n)
{
	n = 1;
	do
	:: nodes[n].in_use || nodes[n].version % 2 == 1 -> n++
	:: else -> break
	od;
	nodes[n].in_use = true
}

inline free_node(n)
{
	nodes[n].in_use = false;
	fill(n, RUBBISH, RUBBISH, RUBBISH, RUBBISH)
}

/* A slot that is changing can hold anything, such as a torn word. */
inline set_slot(n, i, word)
{
	SLOT(n, i) = RUBBISH;
	SLOT(n, i) = word
}

inline take_effect(v)
{
	truth[key] = v;
	allowed = (allowed != 0 -> allowed | 1 << truth[0] : 0)
}

inline copy_child()
{
	new_node(fresh);
	fill(fresh, SLOT(child, 0), SLOT(child, 1), SLOT(child, 2), SLOT(child, 3))
}

inline write()
{
	if
	:: child == 0 ->
		lock_parent();
		atomic { new_node(fresh); fill(fresh, EMPTY, EMPTY, EMPTY, EMPTY); SLOT(fresh, key) = value; take_effect(value) }
		set_slot(parent, CHUNK(parent, key), fresh)
	:: child != 0 ->
		lock(child, child_version);
#ifdef BROKEN_ERROR_WITH_A_LOCK
		if
		:: locked = 0; goto disturbed
		:: true
		fi;
#endif
		if
		:: atomic { SLOT(child, key) = RUBBISH; take_effect(value) }
			SLOT(child, key) = value
		:: SLOT(child, key) == EMPTY ->
			/* It grows. */
			lock_parent();
			atomic { copy_child(); SLOT(fresh, key) = value; take_effect(value) }
			set_slot(parent, CHUNK(parent, key), fresh);
			atomic { free_node(child) }
		:: parent == 0 && HAS(child, 0) + HAS(child, 1) > 0 && HAS(child, 2) + HAS(child, 3) > 0 ->
			/* It splits. */
			lock_parent();
			atomic {
				new_node(fresh);
				new_node(sibling); fill(sibling, SLOT(child, 0), SLOT(child, 1), EMPTY, EMPTY); SLOT(fresh, 0) = sibling;
				new_node(sibling); fill(sibling, EMPTY, EMPTY, SLOT(child, 2), SLOT(child, 3)); SLOT(fresh, 1) = sibling;
				sibling = 0
			}
			set_slot(0, 0, fresh + BRANCH);
			atomic { free_node(child) }
		fi
	fi
}

inline erase()
{
	lock(child, child_version);
	if
	:: COUNT(child) > 1 || SLOT(child, key) == EMPTY ->
		atomic { SLOT(child, key) = RUBBISH; take_effect(EMPTY) }
		SLOT(child, key) = EMPTY
	:: else ->
		/* The bucket goes, and a branch gives way to its other child. */
		lock_parent();
		if
		:: parent != 0 -> lock_root()
		:: else
		fi;
		atomic { free_node(child); take_effect(EMPTY); ref = (parent != 0 -> SLOT(parent, 1 - (key >> 1)) : EMPTY) }
		set_slot(0, 0, ref);
		if
		:: atomic { parent != 0 -> free_node(parent) }
		:: else
		fi
	fi
}

inline join()
{
	lock(child, child_version);
	lock_parent();
	atomic { sibling = SLOT(parent, 1 - (key >> 1)); value = nodes[sibling].version & 254 }
#ifndef BROKEN_SIBLING_NOT_LOCKED
	lock(sibling, value);
#endif
	lock_root();
	atomic {
		new_node(fresh);
		fill(fresh, SLOT(child, 0) | SLOT(sibling, 0), SLOT(child, 1) | SLOT(sibling, 1),
			SLOT(child, 2) | SLOT(sibling, 2), SLOT(child, 3) | SLOT(sibling, 3))
	}
	set_slot(0, 0, fresh);
	atomic { free_node(child); free_node(sibling); free_node(parent) }
}

/* With no other writer in a lane.  Free memory may then hold anything, even an old version. */
inline give_memory_back()
{
	epoch++;
	for (fresh : 1 .. NODES - 1)
	{
		nodes[fresh].version = (nodes[fresh].in_use -> nodes[fresh].version : 0)
	}
}

proctype writer(byte value)
{
	byte key, ref, root_version, parent, parent_version, child, child_version, fresh, sibling, locked;

	atomic { in_lanes++; select (key : 0 .. 3); parent_version = nodes[0].version & 254 }
	ref = SLOT(0, 0);
	walk_on(key, epoch);
	if
	:: write()
	:: child != 0 -> erase()
	:: child != 0 && parent != 0 -> join()
	fi;
disturbed:
	atomic { unlock(sibling); unlock(child) }
	atomic { unlock(parent) }
	atomic {
		unlock(0);
		in_lanes--;
		if
		:: in_lanes == 0 -> give_memory_back()
		:: true
		fi;
		writers_done++;
		key = 0; value = 0; ref = 0; root_version = 0; parent = 0; parent_version = 0;
		child = 0; child_version = 0; fresh = 0; sibling = 0
	}
}

proctype reader()
{
	byte ref, root_version, parent, parent_version, child, child_version, noted_epoch, value;
	bool is_alone;

	/* An earlier read may have left it the top node, with its version and the epoch. */
	atomic {
		if
		:: nodes[0].version % 2 == 0 && IS_BRANCH(SLOT(0, 0)) ->
			parent = NODE(SLOT(0, 0));
			parent_version = nodes[parent].version & 254;
			noted_epoch = epoch
		:: true
		fi
	}
	allowed = 1 << truth[0];
again:
	atomic {
		if
		:: parent == 0 ->
			is_alone = writers_done == 2; noted_epoch = epoch; parent_version = nodes[0].version & 254
#ifdef BROKEN_TOP_WITHOUT_ITS_VERSION
		:: parent != 0 -> parent_version = nodes[parent].version & 254
#endif
		:: else
		fi
	}
	ref = SLOT(parent, 0);
	walk_on(0, noted_epoch);
	if
	:: child != 0 ->
		value = SLOT(child, 0);
#ifndef BROKEN_NO_CHECK_AFTER_THE_VALUE
		atomic { check(child, child_version); check_epoch(noted_epoch) }
#endif
	:: else
	fi;
	assert(value < RUBBISH && (allowed >> value & 1));
	goto done;

disturbed:
	atomic {
		assert(!is_alone);
		ref = 0; root_version = 0; parent = 0; parent_version = 0; child = 0; child_version = 0;
		noted_epoch = 0; value = 0
	}
	goto again;
done:
	atomic {
		allowed = 0; is_alone = false; ref = 0; root_version = 0; parent = 0; parent_version = 0;
		child = 0; child_version = 0; noted_epoch = 0; value = 0
	}
}

init
{
	byte key, n;

	/* Keys 1 and 3 come and go together, which is enough to tell a bucket's last key. */
	atomic {
		if :: truth[0] = 1 :: true fi;
		if :: truth[2] = 1 :: true fi;
		if :: truth[1] = 1; truth[3] = 1 :: true fi;
		if
		:: truth[0] + truth[1] > 0 && truth[2] + truth[3] > 0 ->
			fill(1, 2, 3, EMPTY, EMPTY);
			fill(2, truth[0], truth[1], EMPTY, EMPTY);
			fill(3, EMPTY, EMPTY, truth[2], truth[3]);
			nodes[1].in_use = true; nodes[2].in_use = true; nodes[3].in_use = true;
			SLOT(0, 0) = 1 + BRANCH
		:: truth[0] + truth[1] + truth[2] > 0 ->
			fill(1, truth[0], truth[1], truth[2], truth[3]);
			nodes[1].in_use = true;
			SLOT(0, 0) = 1
		:: else
		fi;
		run writer(2); run writer(3); run reader()
	}

	atomic {
		writers_done == 2;
		for (n : 0 .. NODES - 1)
		{
			assert(nodes[n].version % 2 == 0)
		}
		for (key : 0 .. KEYS - 1)
		{
			n = SLOT(0, 0);
			n = (IS_BRANCH(n) -> SLOT(NODE(n), key >> 1) : n);
			assert(n < NODES && truth[key] == (n == EMPTY -> EMPTY : SLOT(n, key)))
		}
	}
}
