// erase.c: removes the plants under a brush, in a box, or of one kind.
#include "foliage/erase.h"

#include "foliage/brush.h"
#include "foliage/clearings.h"
#include "land/components.h"

typedef struct weeding {
    const karst_snapshot *selection; // Whose selection confines it, or NULL.
    karst_box box;
    int32_t kind;
    const karst_plant_brush *brush; // Or NULL.
} weeding;

// A plant's chance is its own, so going over it again with the same brush changes nothing.
static bool is_weed(void *user, const ks_plant *plant) {
    const weeding *work = user;
    if ((work->kind && plant->kind != work->kind) || !ks_plant_within(work->box, plant->ground))
        return false;
    if (work->selection && !ks_selection_admits(work->selection, plant->ground.x, plant->ground.z))
        return false;
    if (!work->brush) return true;
    uint64_t random = plant->id ^ ks_mix64(work->brush->seed);
    return ks_random_unit(&random) <
           work->brush->strength * ks_plant_brush_weight(work->brush, plant->ground);
}

static karst_result weed(karst_snapshot *draft, weeding work, size_t *count, karst_error *error) {
    if (work.kind) KS_TRY(ks_kind_require(draft, work.kind, error));
    if (!ks_clearings_add(draft, work.kind, work.box, is_weed, &work)) return KS_NO_MEMORY(error);
    return ks_plants_remove(draft, ks_plant_tiles_under(work.box), is_weed, &work, count)
               ? KARST_OK
               : KS_NO_MEMORY(error);
}

karst_result ks_plants_erase(karst_snapshot *draft, const karst_plant_brush *brush, size_t *count,
                             karst_error *error) {
    KS_TRY(ks_plant_brush_check(brush, error));
    weeding work = {draft, ks_plant_brush_box(brush), 0, brush};
    for (size_t i = 0; i < KS_BRUSH_KINDS; i++) {
        if (!brush->kinds[i]) continue;
        work.kind = brush->kinds[i];
        KS_TRY(weed(draft, work, count, error));
    }
    if (work.kind) return KARST_OK;
    work.kind = brush->kind;
    return weed(draft, work, count, error);
}

karst_result ks_plants_clear(karst_snapshot *draft, int32_t kind, karst_box box, size_t *count,
                             karst_error *error) {
    KS_TRY(ks_plant_check_box("box", box, error));
    return weed(draft, (weeding){draft, box, kind, NULL}, count, error);
}

karst_result ks_plants_uproot(karst_snapshot *draft, int32_t kind, karst_error *error) {
    size_t count = 0;
    weeding work = {NULL, karst_box_all(), kind, NULL};
    return ks_plants_remove(draft, ks_span_all(), is_weed, &work, &count) ? KARST_OK
                                                                          : KS_NO_MEMORY(error);
}
