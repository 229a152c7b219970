// op_new.h: makes a world from a preset, for `karst new` and karst.new.
#ifndef CLI_OP_NEW_H
#define CLI_OP_NEW_H

#include <karst/generate.h>

#include "options.h"

// Zeros leave a value to the preset.
typedef struct new_request {
    karst_preset preset;
    int32_t size[2];
    double spacing[2], range[2], origin[2], cell;
    uint64_t seed;
    int32_t section, sections; // Choices; -1 if not given.
    karst_bool no_filter;
} new_request;

extern const char *const preset_names[];
extern const option_table new_options[];

new_request new_request_default(void);
karst_result new_world(karst_context *context, const new_request *request, karst_progress progress,
                       karst_world **world, karst_error *error);

#endif
