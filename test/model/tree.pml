/*
 * The four rules of radixtree/guard.h, and the reader of read.h, on a tree whose keys
 * have two bits, one for each level.  barriers.pml has the order of memory.
 *
 * The tree starts with any keys.  The writer then sets, deletes and resizes at will, so
 * that nodes split, collapse, and are freed and used again, and it can run out of memory.
 * Meanwhile a reader, which can stop anywhere for any time, reads key 0; all keys are
 * alike.  It must get what the key had at some moment of the read, touch no unmapped
 * memory, and finish once the writer has.
 */

#define WRITES 3
#define KEYS 4

/* A ref.  Node 0 stands for the root and its guard, and has one slot. */
#define EMPTY 0
#define NODES 5
#define LEAVES KEYS
#define LEAF 8			/* plus its number */
#define RUBBISH 15
#define IS_LEAF(ref) ((ref) >= LEAF)

typedef Node
{
	byte version;
	bit shift;
	bit prefix;		/* the high bit, if shift is 0 */
	byte slots[2];
	bool in_use;
	bool unmapped
};

typedef Leaf
{
	byte key;
	byte words[2];	/* both are the value */
	bool in_use
};

Node nodes[NODES];
Leaf leaves[LEAVES];

#define CHUNK(n, k) ((n) == 0 -> 0 : ((k) >> nodes[n].shift) & 1)
#define COVERS(n, k) (nodes[n].shift == 1 || nodes[n].prefix == (k) >> 1)

/* Sets of values of key 0, with 0 for none: now, and since the read began. */
byte current = 1;
byte allowed;
bool filled, writer_done;

inline begin_change(n) { nodes[n].version++ }
inline end_change(n) { nodes[n].version++ }

/* A slot in a change can hold anything: a torn word, or a link of a free list. */
inline set_slot(n, c, ref)
{
	begin_change(n);
	nodes[n].slots[c] = RUBBISH;
	nodes[n].slots[c] = ref;
	end_change(n)
}

inline may_fail()
{
	if
	:: filled -> goto failed
	:: true
	fi
}

inline new_node(n)
{
	atomic {
		n = 1;
		do
		:: nodes[n].in_use -> n++
		:: else -> break
		od;
		nodes[n].in_use = true;
		nodes[n].unmapped = false;
		nodes[n].slots[0] = EMPTY;
		nodes[n].slots[1] = EMPTY
	}
}

inline retire_and_free(n)
{
	atomic {
#ifndef BROKEN_NO_RETIRE
		nodes[n].version = nodes[n].version + 2;
#endif
#ifdef BROKEN_FREE_UNMAPS
		nodes[n].unmapped = true;
#endif
		nodes[n].in_use = false
	}
}

inline write_value(ref)
{
	leaves[ref - LEAF].words[0] = value;
	leaves[ref - LEAF].words[1] = value
}

inline new_leaf(ref)
{
	atomic {
		ref = LEAF;
		do
		:: leaves[ref - LEAF].in_use -> ref++
		:: else -> break
		od;
		leaves[ref - LEAF].in_use = true;
		leaves[ref - LEAF].key = key
	}
	write_value(ref)
}

inline free_leaf(ref)
{
	atomic {
		leaves[ref - LEAF].in_use = false;
		leaves[ref - LEAF].key = RUBBISH;
		leaves[ref - LEAF].words[0] = RUBBISH
	}
}

/* Finds the lowest node on the key's way, the one above it, and what its slot holds. */
inline descend()
{
	atomic {
		above = 0; node = 0; child = nodes[0].slots[0];
		do
		:: child != EMPTY && !IS_LEAF(child) && COVERS(child, key) ->
			above = node; node = child; child = nodes[node].slots[CHUNK(node, key)]
		:: else -> break
		od
	}
}

#define HAS_KEY (IS_LEAF(child) && leaves[child - LEAF].key == key)
#define OTHER_KEY (IS_LEAF(child) -> leaves[child - LEAF].key : nodes[child].prefix << 1)

inline set_key()
{
	if
	:: HAS_KEY ->
#ifdef BROKEN_OVERWRITE_WITH_NO_GUARD
		write_value(child)
#else
		begin_change(node); write_value(child); end_change(node)
#endif
	:: child == EMPTY ->
#ifdef BROKEN_ERROR_IN_A_CHANGE
		begin_change(node); may_fail(); end_change(node);
#endif
		may_fail();
		new_leaf(leaf);
		set_slot(node, CHUNK(node, key), leaf)
	:: else ->
		may_fail();
		new_node(fresh);
		nodes[fresh].shift = (key ^ OTHER_KEY) >> 1;
		nodes[fresh].prefix = key >> 1;
#ifdef BROKEN_LINK_BEFORE_FILLING
		set_slot(node, CHUNK(node, key), fresh);
#endif
		nodes[fresh].slots[1 - CHUNK(fresh, key)] = child;
		new_leaf(leaf);
		nodes[fresh].slots[CHUNK(fresh, key)] = leaf;
		set_slot(node, CHUNK(node, key), fresh)
	fi
}

inline delete_key()
{
	/* A last-level node goes with its last key. */
	if
	:: node != 0 && nodes[node].slots[1 - CHUNK(node, key)] == EMPTY ->
		set_slot(above, CHUNK(above, key), EMPTY);
		retire_and_free(node);
		node = above
	:: else ->
		set_slot(node, CHUNK(node, key), EMPTY)
	fi;
	free_leaf(child);

	/* The top node gives way to its only child. */
	if
	:: node != 0 && nodes[node].shift == 1 ->
		set_slot(0, 0, nodes[node].slots[1 - CHUNK(node, key)]);
		retire_and_free(node)
	:: else
	fi
}

/* To grow or to shrink. */
inline resize()
{
	new_node(fresh);
	atomic { nodes[fresh].shift = nodes[node].shift; nodes[fresh].prefix = nodes[node].prefix }
	nodes[fresh].slots[0] = nodes[node].slots[0];
	nodes[fresh].slots[1] = nodes[node].slots[1];
	set_slot(above, CHUNK(above, key), fresh);
	retire_and_free(node)
}

/* From here to the end of the write, the key may have its old value or this one. */
inline announce(v)
{
	atomic {
		next = (key == 0 -> 1 << v : current);
		current = current | next;
		allowed = (allowed != 0 -> allowed | next : 0)
	}
}

active proctype writer()
{
	byte key, value = 1, next, above, node, child, fresh, leaf, old;

	do
	:: key < KEYS ->
		if
		:: descend(); announce(value); set_key(); current = next
		:: true
		fi;
		key++
	:: else -> break
	od;
	filled = true;

	do
	:: value <= WRITES ->
		atomic { value++; old = current }
		select (key : 0 .. 3);
		descend();
		if
		:: announce(value); set_key()
		:: HAS_KEY -> announce(0); delete_key()
		:: HAS_KEY && node != 0 -> next = current; resize()
		fi;
		old = next;
failed:
		atomic {
			current = old;
			key = 0; next = 0; above = 0; node = 0; child = 0; fresh = 0; leaf = 0; old = 0
		}
	:: else -> break
	od;
	writer_done = true
}

#define IS_TOP(ref) ((ref) != EMPTY && !IS_LEAF(ref) && nodes[ref].shift == 1)

inline check(n, v)
{
	if
	:: nodes[n].version != v -> goto disturbed
	:: else
	fi
}

active proctype reader()
{
	byte node, version, entry, entry_version, first, second;
	bool is_alone;

	/* An earlier read may have left it the top node, with its version. */
	atomic {
		filled;
		if
		:: nodes[0].version % 2 == 0 && IS_TOP(nodes[0].slots[0]) ->
			node = nodes[0].slots[0];
			version = nodes[node].version & 254
		:: true
		fi
	}
	allowed = current;
again:
	atomic {
		if
		:: node == 0 -> is_alone = writer_done; version = nodes[0].version & 254
#ifdef BROKEN_TOP_WITHOUT_ITS_VERSION
		:: node != 0 -> version = nodes[node].version & 254
#endif
		:: else
		fi
	}
	entry = nodes[node].slots[0];
	do
	::
#ifndef BROKEN_FOLLOW_UNCHECKED
		check(node, version);
#endif
		assert(entry != RUBBISH);
		if
		:: entry == EMPTY || IS_LEAF(entry) -> break
		:: else
		fi;
		atomic { assert(!nodes[entry].unmapped); entry_version = nodes[entry].version & 254 }
#ifndef BROKEN_NO_SECOND_CHECK_OF_PARENT
		check(node, version);
#endif
		atomic { node = entry; version = entry_version; entry_version = 0 }
		if
		:: COVERS(node, 0) -> entry = nodes[node].slots[0]
		:: else -> entry = EMPTY
		fi
	od;

	if
	:: IS_LEAF(entry) ->
		if
		:: leaves[entry - LEAF].key == 0 ->
			first = leaves[entry - LEAF].words[0];
			second = leaves[entry - LEAF].words[1]
		:: else
		fi;
#ifndef BROKEN_NO_CHECK_AFTER_LEAF
		check(node, version)
#endif
	:: else
	fi;
	assert(first == second && first < RUBBISH && (allowed >> first & 1));
	goto done;

disturbed:
	atomic {
		assert(!is_alone);
		node = 0; version = 0; entry = 0; entry_version = 0; first = 0; second = 0
	}
	goto again;
done:
	atomic { allowed = 0; node = 0; version = 0; entry = 0; first = 0; second = 0; is_alone = false }
}
