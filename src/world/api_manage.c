// api_manage.c: the public calls that select, add and delete components, and change the layout.
#include <karst/foliage.h>
#include <karst/manage.h>
#include <karst/water.h>

#include "land/components.h"
#include "land/place.h"
#include "land/stack.h"
#include "tools/landscape/clear.h"
#include "tools/landscape/reshape.h"
#include "world/world.h"

#define FAR_COMPONENT 1000000

karst_rect karst_snapshot_components(const karst_snapshot *snapshot) {
    const ks_layout *layout = ks_layout_of(snapshot);
    return ks_components_over(layout, ks_quads_of(layout));
}

karst_rect karst_snapshot_selection(const karst_snapshot *snapshot) {
    const ks_span keys = ks_tree_bounds(snapshot->trees[KS_COMPONENTS]);
    if (ks_span_empty(keys)) return (karst_rect){0, 0, 0, 0};
    return (karst_rect){keys.min.x, keys.min.z, keys.max.x - keys.min.x + 1,
                        keys.max.z - keys.min.z + 1};
}

bool karst_snapshot_component(const karst_snapshot *snapshot, int32_t x, int32_t z,
                              karst_component *component) {
    if (!ks_rect_holds(karst_snapshot_components(snapshot), x, z)) return false;
    const karst_rect quads = ks_components_quads(ks_layout_of(snapshot), (karst_rect){x, z, 1, 1});
    const karst_component full = {sizeof full, ks_corners_of(quads),
                                  ks_get(snapshot, KS_COMPONENTS, (ks_key){x, 0, z}) != NULL,
                                  ks_component_deleted(snapshot, x, z)};
    ks_struct_write(component, &full, sizeof full);
    return true;
}

karst_rect karst_snapshot_component_at(const karst_snapshot *snapshot, double x, double z) {
    const ks_layout *layout = ks_layout_of(snapshot);
    return ks_components_over(layout, ks_quad_at(layout, x, z));
}

static karst_result check_components(const karst_snapshot *snapshot, karst_rect rect,
                                     karst_error *error) {
    const karst_rect all = karst_snapshot_components(snapshot);
    if (ks_rect_check(rect, all, NULL) == KARST_OK && !ks_rect_empty(rect)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT,
                   "the %d x %d components at %d, %d do not lie in the grid of %d x %d at %d, %d",
                   (int)rect.width, (int)rect.height, (int)rect.x, (int)rect.z, (int)all.width,
                   (int)all.height, (int)all.x, (int)all.z);
}

static karst_result mark_selected(karst_snapshot *draft, karst_rect rect, bool selected,
                                  karst_error *error) {
    const uint8_t mark = 1;
    for (ks_key key = {0, 0, rect.z}; key.z < rect.z + rect.height; key.z++)
        for (key.x = rect.x; key.x < rect.x + rect.width; key.x++)
            if (!(selected && !ks_component_deleted(draft, key.x, key.z)
                      ? ks_put_bytes(draft, KS_COMPONENTS, key, &mark, 1)
                      : ks_put(draft, KS_COMPONENTS, key, NULL)))
                return KS_NO_MEMORY(error);
    return KARST_OK;
}

karst_result karst_world_select_components(karst_world *world, karst_rect components, bool selected,
                                           karst_error *error) {
    KS_TRY(check_components(world->now, components, error));
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    draft->heeds_selection = true;
    const karst_result result = mark_selected(draft, components, selected, error);
    return ks_world_finish(world, draft, result, NULL, error);
}

karst_result karst_world_clear_selection(karst_world *world, karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    ks_put_tree(draft, KS_COMPONENTS, NULL);
    return ks_world_finish(world, draft, KARST_OK, NULL, error);
}

karst_result karst_world_confine(karst_world *world, bool confined, karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    draft->heeds_selection = draft->heeds_mask = confined;
    return ks_world_finish(world, draft, KARST_OK, NULL, error);
}

bool karst_snapshot_is_confined(const karst_snapshot *snapshot) {
    return ks_selection_confines(snapshot) || ks_mask_confines(snapshot);
}

// What stands on the landscape or lies in it.
typedef struct load {
    size_t plants;
    karst_water_ledger water;
} load;

static load load_of(const karst_snapshot *snapshot) {
    load found = {karst_snapshot_plant_count(snapshot, 0), {.size = sizeof found.water}};
    karst_snapshot_water_ledger(snapshot, &found.water);
    return found;
}

// These edits reach far, so what they cost may be out of sight and gets a note.
static karst_result finish_reshaping(karst_world *world, karst_snapshot *draft, karst_result result,
                                     const char *name, karst_error *error) {
    const load was = load_of(world->now);
    KS_TRY(ks_world_finish(world, draft, result, name, error));
    const load is = load_of(world->now);
    if (is.plants + 1 == was.plants)
        karst_context_note(world->context, "1 plant lost its ground and was removed");
    else if (is.plants < was.plants)
        karst_context_note(world->context, "%zu plants lost their ground and were removed",
                           was.plants - is.plants);
    const double escaped_m3 = is.water.escaped_m3 - was.water.escaped_m3;
    if (escaped_m3 >= 0.001)
        karst_context_note(world->context, "%.3f m^3 of water lost its ground and was removed",
                           escaped_m3);
    return KARST_OK;
}

static bool undelete_tile(const void *user, const karst_snapshot *snapshot, ks_key tile,
                          ks_writes *writes) {
    const ks_plane plane = ks_holes_plane(ks_layout_of(snapshot));
    const karst_rect part = ks_rect_meet(ks_tile_rect(tile), *(const karst_rect *)user);
    uint8_t holes[KS_TILE_AREA];
    ks_tile_unpack(&plane, ks_get(snapshot, KS_HOLES, tile), holes);
    for (int32_t z = part.z; z < part.z + part.height; z++)
        for (int32_t x = part.x; x < part.x + part.width; x++)
            holes[ks_tile_index(x, z)] &= (uint8_t)~KS_HOLE_DELETED;
    return ks_writes_tile(writes, &plane, tile, holes);
}

static karst_rect join(karst_rect a, karst_rect b) {
    if (ks_rect_empty(a)) return b;
    const int32_t x = ks_min(a.x, b.x), z = ks_min(a.z, b.z);
    return (karst_rect){x, z, ks_max(a.x + a.width, b.x + b.width) - x,
                        ks_max(a.z + a.height, b.z + b.height) - z};
}

// What the new components hold in quads. Where they stand beside partial ones they are as partial,
// and where they stand behind them those become whole, so that no gap or ledge is left.
static karst_rect added_quads(const ks_layout *layout, karst_rect components) {
    const int32_t size = ks_component_quads(layout);
    const karst_rect old = ks_quads_of(layout), grid = ks_components_over(layout, old);
    int32_t from[2] = {components.x * size, components.z * size};
    int32_t to[2] = {from[0] + components.width * size, from[1] + components.height * size};
    const int32_t old_from[2] = {old.x, old.z}, old_to[2] = {old.x + old.width, old.z + old.height};
    const int32_t grid_from[2] = {grid.x * size, grid.z * size};
    const int32_t grid_to[2] = {(grid.x + grid.width) * size, (grid.z + grid.height) * size};
    for (int32_t axis = 0; axis < 2; axis++) {
        if (from[axis] == grid_to[axis]) from[axis] = old_to[axis];
        if (to[axis] == grid_from[axis]) to[axis] = old_from[axis];
        if (to[axis] == grid_to[axis]) to[axis] = old_to[axis];
        if (from[axis] == grid_from[axis]) from[axis] = old_from[axis];
    }
    return (karst_rect){from[0], from[1], to[0] - from[0], to[1] - from[1]};
}

static karst_result add_components(karst_snapshot *draft, karst_rect components,
                                   karst_error *error) {
    const karst_rect allowed = {-FAR_COMPONENT, -FAR_COMPONENT, 2 * FAR_COMPONENT,
                                2 * FAR_COMPONENT};
    if (ks_rect_empty(components) || ks_rect_check(components, allowed, NULL) != KARST_OK)
        return KS_FAIL(
            error, KARST_ERR_ARGUMENT, "the %d x %d components at %d, %d are none, or too far away",
            (int)components.width, (int)components.height, (int)components.x, (int)components.z);
    const ks_layout *layout = ks_layout_of(draft);
    const karst_rect quads = added_quads(layout, components);
    KS_TRY(ks_reshape_extent(draft, ks_corners_of(join(ks_quads_of(layout), quads)), error));
    return ks_work_rect(draft, quads, undelete_tile, &quads, NULL) ? KARST_OK : KS_NO_MEMORY(error);
}

karst_result karst_world_add_components(karst_world *world, karst_rect components,
                                        karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    return finish_reshaping(world, draft, add_components(draft, components, error),
                            "Add components", error);
}

static karst_result delete_components(karst_snapshot *draft, karst_rect components,
                                      karst_error *error) {
    const ks_layout *layout = ks_layout_of(draft);
    const ks_plane holes = ks_holes_plane(layout);
    if (!ks_plane_fill(draft, &holes, ks_components_quads(layout, components), KS_HOLE_DELETED))
        return KS_NO_MEMORY(error);
    KS_TRY(mark_selected(draft, components, false, error));
    KS_TRY(ks_clear_deleted(draft, ks_components_quads(layout, components), error));
    const karst_rect grid = karst_snapshot_components(draft);
    karst_rect left = {0, 0, 0, 0};
    for (int32_t z = grid.z; z < grid.z + grid.height; z++)
        for (int32_t x = grid.x; x < grid.x + grid.width; x++)
            if (!ks_component_deleted(draft, x, z)) left = join(left, (karst_rect){x, z, 1, 1});
    if (ks_rect_empty(left))
        return KS_FAIL(error, KARST_ERR_STATE, "a landscape must keep at least one component");
    return ks_reshape_extent(draft, ks_corners_of(ks_components_quads(layout, left)), error);
}

karst_result karst_world_delete_components(karst_world *world, karst_rect components,
                                           karst_error *error) {
    KS_TRY(check_components(world->now, components, error));
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    const karst_result result = delete_components(draft, components, error);
    const bool cleared = draft->trees[KS_BRICKS] != world->now->trees[KS_BRICKS];
    KS_TRY(finish_reshaping(world, draft, result, "Delete components", error));
    if (cleared)
        karst_context_note(world->context,
                           "the volume edits in the deleted components were removed");
    return KARST_OK;
}

karst_result karst_world_set_component_size(karst_world *world, int32_t section_quads,
                                            int32_t sections, karst_error *error) {
    ks_layout layout = *ks_layout_of(world->now);
    if (layout.section_quads == section_quads && layout.sections == sections) return KARST_OK;
    layout.section_quads = section_quads;
    layout.sections = sections;
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    ks_put_tree(draft, KS_COMPONENTS, NULL);
    return ks_world_finish(world, draft, ks_layout_put(draft, &layout, error),
                           "Change component size", error);
}

karst_result karst_world_resample(karst_world *world, int32_t width, int32_t height,
                                  karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    return finish_reshaping(world, draft, ks_reshape_resample(draft, width, height, error),
                            "Resample", error);
}

karst_result karst_world_set_range(karst_world *world, double low_m, double high_m,
                                   uint64_t *clamped, karst_error *error) {
    uint64_t count = 0;
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    KS_TRY(finish_reshaping(world, draft, ks_reshape_range(draft, low_m, high_m, &count, error),
                            "Change height range", error));
    if (count) ks_note_clamped(world->now, count);
    if (clamped) *clamped = count;
    return KARST_OK;
}

// These have their places in space, on grids of their own, so the ground would slide from under
// them.
static const char *what_pins(const karst_snapshot *snapshot) {
    if (snapshot->trees[KS_MODIFIERS]) return "modifiers";
    if (snapshot->trees[KS_BRICKS]) return "volume edits";
    const load found = load_of(snapshot);
    if (found.plants || snapshot->trees[KS_PLANT_HOMES]) return "plants";
    if (karst_snapshot_next_source(snapshot, 0)) return "springs or drains";
    return found.water.held_m3 > 0.0 ? "water" : NULL;
}

karst_result karst_world_set_origin(karst_world *world, double x, double z, karst_error *error) {
    const ks_layout *layout = ks_layout_of(world->now);
    const char *pins =
        x == layout->origin_x && z == layout->origin_z ? NULL : what_pins(world->now);
    if (pins)
        return KS_FAIL(error, KARST_ERR_STATE,
                       "the origin cannot move once the world has %s, which would be left behind",
                       pins);
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    karst_result result = ks_reshape_origin(draft, x, z, error);
    if (result == KARST_OK)
        result = ks_place_shift(draft, x - layout->origin_x, z - layout->origin_z, error);
    return ks_world_finish(world, draft, result, "Move landscape", error);
}

karst_result karst_world_set_place(karst_world *world, const karst_place *place,
                                   karst_error *error) {
    karst_place full = {.size = sizeof full};
    KS_TRY(karst_def_read(&full, sizeof full, place, error));
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    return ks_world_finish(world, draft, ks_place_put(draft, place ? &full : NULL, error),
                           "Set place", error);
}
