/*-------------------------------------------------------------------------
 *
 * art_settings.h
 *	  The settings that bench_radix_tree's patches add.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_SETTINGS_H
#define ART_SETTINGS_H

/* Call this before any configuration is read. */
extern void DefineArtSettings(void);

#endif /* ART_SETTINGS_H */
