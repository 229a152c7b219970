// source.c: see source.h.
#include "read/source.h"

#include <string.h>

#define MAX_FILE_BYTES ((uint64_t)16 << 30)

karst_result kf_check_length(const char *name, uint64_t bytes, karst_error *error) {
    if (bytes <= MAX_FILE_BYTES && bytes <= SIZE_MAX / 2) return KARST_OK;
    return KF_FAIL(error, KARST_ERR_LIMIT, "%s has %llu bytes, past the limit of 16 GiB", name,
                   (unsigned long long)bytes);
}

karst_result kf_source_read(const kf_source *source, uint64_t offset, void *data, size_t bytes,
                            karst_error *error) {
    if (!source->bytes) return karst_input_read(source->input, offset, data, bytes, error);
    memcpy(data, source->bytes + offset, bytes);
    return KARST_OK;
}

karst_result kf_source_load(kf_source *source, karst_error *error) {
    if (source->bytes) return KARST_OK;
    KF_TRY(kf_check_length(source->name, source->size, error));
    source->owned = karst_context_allocate(source->context, (size_t)source->size + 1, 1);
    if (!source->owned) return KF_NO_MEMORY(error);
    KF_TRY(karst_input_read(source->input, 0, source->owned, (size_t)source->size, error));
    source->owned[source->size] = 0;
    source->bytes = source->owned;
    return KARST_OK;
}

void kf_source_close(kf_source *source) {
    karst_context_free(source->context, source->owned);
    karst_context_free(source->context, source->owned_name);
    karst_input_close(source->input);
}

static karst_result open_named(const kf_source *source, kf_source *side, karst_error *error) {
    const kf_source *archive = source->archive;
    if (strcmp(side->owned_name, source->name) == 0 && source->bytes) {
        side->bytes = source->bytes;
        side->size = source->size;
    } else if (archive) {
        KF_TRY(archive->unpack(archive, side->owned_name + strlen(archive->name) + 1, side, error));
    } else if (source->input) {
        KF_TRY(kf_open_if_there(source->context, side->owned_name, &side->input, error));
        if (side->input) side->size = karst_input_size(side->input);
    }
    if (side->bytes || side->input) side->name = side->owned_name;
    return KARST_OK;
}

karst_result kf_source_beside(const kf_source *source, const char *ending, bool append,
                              kf_source *side, karst_error *error) {
    const char *own = kf_extension(source->name);
    *side = (kf_source){.context = source->context, .def = source->def};
    char *path = kf_path_with(source->context, source->name, append ? own : "", ending);
    side->owned_name = path;
    if (!path) return KF_NO_MEMORY(error);
    KF_TRY(open_named(source, side, error));
    if (side->bytes || side->input) return KARST_OK;

    // MAP.BIL goes with MAP.HDR, and map.asc may come with map.PRJ.
    for (char *at = strchr(path, 0) - strlen(ending); *at; at++)
        if (*at >= 'a' && *at <= 'z') *at = (char)(*at - 'a' + 'A');
    return open_named(source, side, error);
}
