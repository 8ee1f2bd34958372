/*-------------------------------------------------------------------------
 *
 * test/unit/fake/utils/dsa.h
 *	  Stands in for the server's dynamic shared memory areas.
 *
 *-------------------------------------------------------------------------
 */
#ifndef DSA_H
#define DSA_H

#if SIZEOF_VOID_P == 4
typedef uint32 dsa_pointer;
#define SIZEOF_DSA_POINTER 4
#define FAKE_DSA_OFFSET_WIDTH 27
#else
typedef uint64 dsa_pointer;
#define SIZEOF_DSA_POINTER 8
#define FAKE_DSA_OFFSET_WIDTH 40
#endif

typedef struct dsa_area dsa_area;
typedef uint32 dsa_handle;

#define InvalidDsaPointer ((dsa_pointer) 0)
#define DsaPointerIsValid(pointer) ((pointer) != InvalidDsaPointer)

#define DSA_ALLOC_HUGE MCXT_ALLOC_HUGE
#define DSA_ALLOC_NO_OOM MCXT_ALLOC_NO_OOM
#define DSA_ALLOC_ZERO MCXT_ALLOC_ZERO

#if PG_VERSION_NUM >= 170000
#define DSA_OFFSET_WIDTH FAKE_DSA_OFFSET_WIDTH
#define DSA_MIN_SEGMENT_SIZE ((Size) 256 * 1024)
#define DSA_MAX_SEGMENT_SIZE ((Size) 1 << DSA_OFFSET_WIDTH)
#define dsa_create_ext fake_dsa_create
#endif

#define dsa_create(tranche_id) \
	fake_dsa_create(tranche_id, 1024 * 1024, (Size) 1 << FAKE_DSA_OFFSET_WIDTH)

extern dsa_area *fake_dsa_create(int tranche_id, Size first_segment,
								 Size max_segment);
extern Size dsa_get_total_size(dsa_area *area);
extern void dsa_set_size_limit(dsa_area *area, Size limit);
extern dsa_handle dsa_get_handle(dsa_area *area);
extern dsa_area *dsa_attach(dsa_handle handle);
extern void dsa_detach(dsa_area *area);
extern dsa_pointer dsa_allocate_extended(dsa_area *area, Size size, int flags);
extern void dsa_free(dsa_area *area, dsa_pointer pointer);
extern void *dsa_get_address(dsa_area *area, dsa_pointer pointer);

#endif /* DSA_H */
