/* What an image was recorded with, in words. The caller frees each result. */
#ifndef VGT_ANALYSIS_SETTINGS_H
#define VGT_ANALYSIS_SETTINGS_H

#include "model/model.h"

typedef char *SettingSpeller(const Image *image);

/* The caches and the others that have an option are spelled as its value. */
SettingSpeller spell_valgrind, spell_i1, spell_d1, spell_ll, spell_max_paths, spell_seed,
    spell_environment_mode;

#endif
