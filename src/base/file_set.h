// file_set.h: what joins an output to the set that will rename it.
#ifndef KS_FILE_SET_H
#define KS_FILE_SET_H

#include <karst/files.h>

// From then on, committing `output` ends with ks_file_set_hold instead of a rename.
void ks_output_join(karst_output *output, karst_file_set *set);

// Notes a rename for later. Returns 0 or an errno value.
int ks_file_set_hold(karst_file_set *set, const char *from, const char *to);

#endif
