/*-------------------------------------------------------------------------
 *
 * test/unit/fake/storage/itemptr.h
 *	  Stands in for the server's TIDs.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ITEMPTR_H
#define ITEMPTR_H

typedef uint32 BlockNumber;
typedef uint16 OffsetNumber;

#define InvalidBlockNumber PG_UINT32_MAX
#define InvalidOffsetNumber ((OffsetNumber) 0)
#define FirstOffsetNumber 1
#define MaxOffsetNumber ((OffsetNumber) (BLCKSZ / 4))
#define OffsetNumberIsValid(offset) \
	((offset) >= FirstOffsetNumber && (offset) <= MaxOffsetNumber)

typedef struct ItemPointerData
{
	struct
	{
		uint16 bi_hi;
		uint16 bi_lo;
	} ip_blkid;
	OffsetNumber ip_posid;
} ItemPointerData;

typedef ItemPointerData *ItemPointer;

#define ItemPointerGetBlockNumberNoCheck(tid) \
	((BlockNumber) (tid)->ip_blkid.bi_hi << 16 | (tid)->ip_blkid.bi_lo)
#define ItemPointerGetOffsetNumberNoCheck(tid) ((tid)->ip_posid)

static inline void
ItemPointerSet(ItemPointer tid, BlockNumber blkno, OffsetNumber offset)
{
	*tid = (ItemPointerData){{(uint16) (blkno >> 16), (uint16) blkno}, offset};
}

#endif /* ITEMPTR_H */
