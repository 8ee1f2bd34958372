/*-------------------------------------------------------------------------
 *
 * test/unit/fake/fake.h
 *	  What tests can do to, and learn from, the fake server.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FAKE_H
#define FAKE_H

#include <setjmp.h>

#include "storage/lwlock.h"
#include "utils/dsa.h"
#include "utils/memutils.h"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void) 0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void) 0)
#endif

/* What new memory holds, so that code cannot count on zeros. */
#define FAKE_GARBAGE 0xA5

/* What the program is doing, for fake_panic to print. */
extern char fake_activity[200];

/* The latest error, and where the next one goes. */
extern int fake_error_code;
extern char fake_error_message[200];
extern jmp_buf *fake_error_handler;

/* Runs the statement, and tells whether it raised an error. */
#define RAISES(statement) \
	({ \
		jmp_buf *outer_handler = fake_error_handler; \
		jmp_buf handler; \
		MemoryContext context_before = CurrentMemoryContext; \
		volatile bool raised = true; \
		if (setjmp(handler) == 0) \
		{ \
			fake_error_handler = &handler; \
			statement; \
			raised = false; \
		} \
		fake_error_handler = outer_handler; \
		CurrentMemoryContext = context_before; \
		raised; \
	})

/*
 * The value of an expression, evaluated in another context.  The rigs' own is of a
 * kind that must not be used, so they begin their iterators in TopMemoryContext.
 */
#define IN_CONTEXT(context, expression) \
	({ \
		MemoryContext outer_context = CurrentMemoryContext; \
		__typeof__(expression) outcome; \
		CurrentMemoryContext = (context); \
		outcome = (expression); \
		CurrentMemoryContext = outer_context; \
		outcome; \
	})

/*
 * Let "successes" more allocations of any kind succeed, and fail all after those,
 * until fake_restore_memory.  That tells whether any did fail.
 */
extern void fake_limit_memory(int successes);
extern bool fake_restore_memory(void);
extern bool fake_memory_is_limited(void);

/* For the allocators: false or an error, by "flags", if this one is to fail. */
extern bool fake_may_allocate(Size size, int flags);

/* Bytes in use, in all contexts and in all areas. */
extern Size fake_local_bytes;
extern Size fake_shared_bytes;

/* The most that their sum has been, since the test last set this. */
extern Size fake_peak_bytes;
extern void fake_note_peak(void);

/* check_stack_depth raises an error below this address, unless it is 0. */
extern uintptr_t fake_stack_limit;

extern int fake_attachments;	/* to areas */
extern int fake_segments_freed; /* while their area lived on */
extern int fake_shared_locks;	/* now held */
extern int fake_exclusive_locks;

/* So many more tries find a lock taken, by someone who gives it up when waited for. */
extern int fake_busy_tries;

/* Who is running, and so holds the locks that are taken now.  Most tests leave it at 0. */
extern int fake_process;

/* Those of that process, as the abort of a transaction does. */
extern void fake_release_locks(void);

/* The most that one call has asked for, since the test last set this to 0. */
extern Size fake_largest_request;

/* As many as a server with default settings has; a test may take some away. */
#define FAKE_SEGMENT_SLOTS (64 + 5 * 122)
extern int fake_free_segment_slots;

/*
 * Unless this is set, the first segments are far smaller than the server's, so
 * that small tests cross from one to another.
 */
extern bool fake_real_segment_sizes;

extern int fake_area_segments(const dsa_area *area);

/* Is this in a segment that is mapped? */
extern bool fake_is_shared(const void *address);

typedef enum FakeEvent
{
	FAKE_ATOMIC_READ,
	FAKE_ATOMIC_WRITE, /* of "value" */
	FAKE_SWAPPED,	   /* just after a compare-and-swap has written "value" */
	FAKE_LOCK_CALL,	   /* to take or release an LWLock */
	FAKE_READ_BARRIER,
	FAKE_WRITE_BARRIER,
	FAKE_WAIT,
	FAKE_INTERRUPT_CHECK,
	FAKE_DSA_CALL, /* one that can raise an error */
} FakeEvent;

/* If set, it is called just before each of those. */
extern void (*fake_observer)(FakeEvent event, uint64 value);
extern void fake_report(FakeEvent event, uint64 value);

/* Ways to break the server, so that a test can show that it would notice. */
typedef enum FakeFault
{
	FAKE_NO_FAULT,
	FAKE_SWAP_IGNORES_CHANGES, /* it fails only if the value is odd */
	FAKE_SWAP_IS_NOT_ATOMIC,
	FAKE_TRY_LOCK_IS_GRANTED, /* though another has it exclusively */
	NUM_FAKE_FAULTS,
} FakeFault;

extern FakeFault fake_fault;

/* Detach from every area, as the abort of a transaction does. */
extern void fake_detach_all(void);

/* malloc and realloc for the tests' own use: uncounted, and never NULL. */
extern void *fake_realloc(void *pointer, Size size);
extern void *fake_zalloc(Size size);

#endif /* FAKE_H */
