// materials.c: a name that the world lacks is refused with those that it has.
#include "materials.h"

#include <stdio.h>
#include <string.h>

karst_result material_named(const karst_snapshot *snapshot, const char *name, size_t length,
                            int32_t *id, karst_error *error) {
    phrase typed, known = {""};
    snprintf(typed.text, sizeof typed.text, "%.*s", (int)length, name);
    *id = karst_snapshot_find_material(snapshot, typed.text);
    if (*id) return KARST_OK;
    karst_material material = karst_material_default();
    for (int32_t i = 1; i <= UINT8_MAX; i++)
        if (karst_snapshot_material(snapshot, i, &material))
            words_append(&known, "%s%s", known.text[0] ? ", " : "", material.name);
    return karst_error_set(error, KARST_ERR_ARGUMENT, "the world has no material '%s', only %s",
                           typed.text, known.text);
}

karst_result materials_of_channels(const karst_snapshot *snapshot, const option_list *names,
                                   int32_t ids[SPLAT_CHANNELS], size_t *count, karst_error *error) {
    *count = 0;
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        const char *separators = karst_snapshot_find_material(snapshot, name) ? "" : ",";
        for (bool more = true; more; ++*count) {
            if (*count == SPLAT_CHANNELS)
                return karst_error_set(error, KARST_ERR_ARGUMENT,
                                       "one image holds at most %d materials", SPLAT_CHANNELS);
            const size_t length = strcspn(name, separators);
            ids[*count] = 0;
            if (length && material_named(snapshot, name, length, &ids[*count], error) != KARST_OK)
                return KARST_ERR_ARGUMENT;
            more = name[length] != '\0';
            name += length + 1;
        }
    }
    return KARST_OK;
}
