/*-------------------------------------------------------------------------
 *
 * peak.h
 *	  The most memory that a context and its children ever hold.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_BITMAP_PEAK_H
#define BENCH_BITMAP_PEAK_H

typedef struct PeakMeter PeakMeter;

/* Makes a child of the current context, which peak_meter_end deletes. */
extern PeakMeter *peak_meter_begin(void);
extern MemoryContext peak_meter_context(const PeakMeter *meter);

/* Call this after any context has been created below that one. */
extern void peak_meter_watch_children(PeakMeter *meter);

extern size_t peak_meter_read(const PeakMeter *meter);
extern void peak_meter_end(PeakMeter *meter);

#endif /* BENCH_BITMAP_PEAK_H */
