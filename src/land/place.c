// place.c: checks, stores and reads where the world lies.
#include "land/place.h"

#include <string.h>

#define TRANSFORM_BYTES (6 * sizeof(double))

static const ks_key record = {0, 0, 0};

static karst_result check(const karst_place *place, karst_error *error) {
    const double *t = place->transform;
    for (int32_t i = 0; i < 6; i++)
        if (!isfinite(t[i]))
            return KS_FAIL(error, KARST_ERR_ARGUMENT, "transform must be six finite numbers");
    if (t[1] * t[5] == t[2] * t[4])
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "transform maps the world onto a line");
    if (place->crs && strlen(place->crs) > KARST_MAX_CRS_BYTES)
        return KS_FAIL(error, KARST_ERR_LIMIT, "crs may have at most %d bytes",
                       KARST_MAX_CRS_BYTES);
    return KARST_OK;
}

static karst_place place_in(const ks_block *block) {
    karst_place place = {.size = sizeof place};
    memcpy(place.transform, ks_block_data(block), TRANSFORM_BYTES);
    place.crs = (const char *)ks_block_data(block) + TRANSFORM_BYTES;
    return place;
}

karst_result ks_place_put(karst_snapshot *draft, const karst_place *place, karst_error *error) {
    ks_block *block = NULL;
    if (place) {
        KS_TRY(check(place, error));
        const char *crs = place->crs ? place->crs : "";
        const size_t text_bytes = strlen(crs) + 1;
        block =
            ks_block_new(draft->context, ks_channel_owner(KS_PLACE), TRANSFORM_BYTES + text_bytes);
        if (!block) return KS_NO_MEMORY(error);
        double *transform = ks_block_bytes(block);
        for (int32_t i = 0; i < 6; i++) transform[i] = place->transform[i] + 0.0; // No -0.
        memcpy(transform + 6, crs, text_bytes);
    }
    return ks_put(draft, KS_PLACE, record, block) ? KARST_OK : KS_NO_MEMORY(error);
}

karst_result ks_place_shift(karst_snapshot *draft, double x, double z, karst_error *error) {
    const ks_block *block = ks_get(draft, KS_PLACE, record);
    if (!block) return KARST_OK;
    karst_place place = place_in(block);
    double *t = place.transform;
    t[0] -= t[1] * x + t[2] * z;
    t[3] -= t[4] * x + t[5] * z;
    return ks_place_put(draft, &place, error);
}

bool ks_place_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block) {
    (void)snapshot;
    if (!ks_key_equal(key, record) || block->size <= TRANSFORM_BYTES) return false;
    const karst_place place = place_in(block);
    const size_t text_bytes = block->size - TRANSFORM_BYTES;
    return memchr(place.crs, 0, text_bytes) == place.crs + text_bytes - 1 &&
           check(&place, NULL) == KARST_OK;
}

bool karst_snapshot_place(const karst_snapshot *snapshot, karst_place *place) {
    const ks_block *block = ks_get(snapshot, KS_PLACE, record);
    if (!block) return false;
    const karst_place full = place_in(block);
    ks_struct_write(place, &full, sizeof full);
    return true;
}
