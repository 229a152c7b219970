// api_foliage.c: the public calls that edit plants and their kinds.
#include "foliage/erase.h"
#include "foliage/scatter.h"
#include "foliage/single.h"
#include "world/world.h"

static const karst_point origin = {0.0, 0.0, 0.0};

static karst_result finish_counted(karst_world *world, karst_snapshot *draft, karst_result result,
                                   const char *name, size_t done, size_t *count,
                                   karst_error *error) {
    KS_TRY(ks_world_finish(world, draft, result, name, error));
    if (count) *count = done;
    return KARST_OK;
}

static karst_result put_kind(karst_world *world, int32_t id, const karst_plant_kind *kind,
                             const char *name, karst_error *error) {
    karst_plant_kind full = karst_plant_kind_default();
    karst_snapshot_plant_kind(world->now, id, &full); // Fields that the caller's struct lacks stay.
    karst_snapshot *draft;
    KS_TRY(karst_def_read(&full, sizeof full, kind, error));
    KS_TRY(ks_world_begin(world, &draft, error));
    return ks_world_finish(world, draft, ks_kind_put(draft, id, &full, error), name, error);
}

karst_result karst_world_add_plant_kind(karst_world *world, const karst_plant_kind *kind,
                                        int32_t *id, karst_error *error) {
    int32_t unused = 1;
    while (ks_kind_of(world->now, unused)) unused++;
    if (unused > 255) return KS_FAIL(error, KARST_ERR_LIMIT, "a world may have 255 kinds of plant");
    KS_TRY(put_kind(world, unused, kind, "Add a kind of plant", error));
    if (id) *id = unused;
    return KARST_OK;
}

karst_result karst_world_set_plant_kind(karst_world *world, int32_t id,
                                        const karst_plant_kind *kind, karst_error *error) {
    KS_TRY(ks_kind_require(world->now, id, error));
    return put_kind(world, id, kind, "Change a kind of plant", error);
}

karst_result karst_world_remove_plant_kind(karst_world *world, int32_t id, karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_kind_require(world->now, id, error));
    KS_TRY(ks_world_begin(world, &draft, error));
    karst_result result = ks_plants_uproot(draft, id, error);
    if (result == KARST_OK && !ks_put(draft, KS_PLANT_KINDS, (ks_key){id, 0, 0}, NULL))
        result = KS_NO_MEMORY(error);
    return ks_world_finish(world, draft, result, "Remove a kind of plant", error);
}

karst_result karst_world_scatter(karst_world *world, const karst_scatter_def *def, size_t *count,
                                 karst_error *error) {
    karst_scatter_def full = karst_scatter_def_default(0);
    karst_snapshot *draft;
    size_t done = 0;
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    KS_TRY(ks_world_begin(world, &draft, error));
    const karst_result result = ks_scatter(draft, &full, &done, error);
    return finish_counted(world, draft, result, "Scatter plants", done, count, error);
}

static karst_result dab(karst_world *world, const karst_plant_brush *brush, bool erase,
                        size_t *count, karst_error *error) {
    karst_plant_brush full = karst_plant_brush_default(0, origin);
    karst_snapshot *draft;
    size_t done = 0;
    KS_TRY(karst_def_read(&full, sizeof full, brush, error));
    KS_TRY(ks_world_begin(world, &draft, error));
    const karst_result result =
        (erase ? ks_plants_erase : ks_plants_paint)(draft, &full, &done, error);
    return finish_counted(world, draft, result, erase ? "Erase plants" : "Paint plants", done,
                          count, error);
}

karst_result karst_world_paint_plants(karst_world *world, const karst_plant_brush *brush,
                                      size_t *count, karst_error *error) {
    return dab(world, brush, false, count, error);
}

karst_result karst_world_erase_plants(karst_world *world, const karst_plant_brush *brush,
                                      size_t *count, karst_error *error) {
    return dab(world, brush, true, count, error);
}

karst_result karst_world_clear_plants(karst_world *world, int32_t kind, karst_box box,
                                      size_t *count, karst_error *error) {
    karst_snapshot *draft;
    size_t done = 0;
    KS_TRY(ks_world_begin(world, &draft, error));
    const karst_result result = ks_plants_clear(draft, kind, box, &done, error);
    return finish_counted(world, draft, result, "Clear plants", done, count, error);
}

karst_result karst_world_add_plant(karst_world *world, const karst_plant_def *def, uint64_t *id,
                                   karst_error *error) {
    karst_plant_def full = karst_plant_def_default(0, origin);
    karst_snapshot *draft;
    uint64_t made = 0;
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    KS_TRY(ks_world_begin(world, &draft, error));
    const karst_result result = ks_plant_add(draft, &full, &made, error);
    KS_TRY(ks_world_finish(world, draft, result, "Add a plant", error));
    if (id) *id = made;
    return KARST_OK;
}

karst_result karst_world_move_plant(karst_world *world, uint64_t id, const karst_plant_move *move,
                                    uint64_t *new_id, karst_error *error) {
    karst_plant_move full = karst_plant_move_default();
    karst_snapshot *draft;
    KS_TRY(karst_def_read(&full, sizeof full, move, error));
    KS_TRY(ks_world_begin(world, &draft, error));
    const karst_result result = ks_plant_move(draft, &id, &full, error);
    KS_TRY(ks_world_finish(world, draft, result, "Move a plant", error));
    if (new_id) *new_id = id;
    return KARST_OK;
}

karst_result karst_world_remove_plant(karst_world *world, uint64_t id, karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    return ks_world_finish(world, draft, ks_plant_remove(draft, id, error), "Remove a plant",
                           error);
}
