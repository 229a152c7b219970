// api_landscape.c: the public calls that read and write the landscape's arrays.
#include <karst/landscape.h>

#include "field/brick.h"
#include "land/bounds.h"
#include "land/materials.h"
#include "land/surface.h"
#include "land/weights.h"
#include "world/world.h"

void karst_snapshot_info(const karst_snapshot *snapshot, karst_world_info *info) {
    const ks_layout *layout = ks_layout_of(snapshot);
    const ks_bounds heights = ks_bounds_of(snapshot, layout, layout->vertices);
    karst_world_info full = {.vertices = layout->vertices,
                             .spacing_x_m = layout->spacing_x,
                             .spacing_z_m = layout->spacing_z,
                             .origin_x_m = layout->origin_x,
                             .origin_z_m = layout->origin_z,
                             .low_m = layout->low,
                             .high_m = layout->high,
                             .floor_m = layout->floor,
                             .cell_m = layout->cell,
                             .section_quads = layout->section_quads,
                             .sections = layout->sections,
                             .filter = layout->filter,
                             .has_volume_edits = snapshot->trees[KS_BRICKS] != NULL,
                             .bounds = ks_rect_box(layout, layout->vertices)};
    full.bounds.min.y = ks_height_m(layout, heights.low);
    full.bounds.max.y = ks_height_m(layout, heights.high);
    if (full.has_volume_edits)
        full.edits = ks_samples_box(ks_brick_samples(ks_tree_bounds(snapshot->trees[KS_BRICKS])),
                                    layout->cell);
    ks_struct_write(info, &full, sizeof full);
}

double karst_snapshot_height(const karst_snapshot *snapshot, double x, double z) {
    return isnan(x) || isnan(z) ? (double)NAN : ks_surface_height(snapshot, x, z);
}

static karst_result check_array(const ks_plane *plane, karst_rect rect, const void *values,
                                karst_error *error) {
    KS_TRY(ks_rect_check(rect, plane->extent, error));
    return values || ks_rect_empty(rect) ? KARST_OK
                                         : KS_FAIL(error, KARST_ERR_ARGUMENT, "the array is NULL");
}

static karst_result read_plane(const karst_snapshot *snapshot, ks_plane plane, karst_rect rect,
                               void *values, karst_error *error) {
    KS_TRY(check_array(&plane, rect, values, error));
    ks_plane_read(snapshot, &plane, rect, values);
    return KARST_OK;
}

karst_result karst_snapshot_read_heights(const karst_snapshot *snapshot, karst_rect rect,
                                         uint16_t *heights, karst_error *error) {
    return read_plane(snapshot, ks_heights_plane(ks_layout_of(snapshot)), rect, heights, error);
}

karst_result karst_snapshot_read_weights(const karst_snapshot *snapshot, karst_rect rect,
                                         int32_t material, uint8_t *weights, karst_error *error) {
    KS_TRY(ks_material_require(snapshot, material, error));
    return read_plane(snapshot, ks_weights_plane(ks_layout_of(snapshot), material), rect, weights,
                      error);
}

karst_result karst_snapshot_read_holes(const karst_snapshot *snapshot, karst_rect quads,
                                       uint8_t *holes, karst_error *error) {
    return read_plane(snapshot, ks_holes_plane(ks_layout_of(snapshot)), quads, holes, error);
}

karst_result karst_world_write_heights(karst_world *world, karst_rect rect, const uint16_t *heights,
                                       karst_error *error) {
    const ks_plane plane = ks_heights_plane(ks_layout_of(world->now));
    KS_TRY(check_array(&plane, rect, heights, error));
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    const karst_result result =
        ks_plane_write(draft, &plane, rect, heights) ? KARST_OK : KS_NO_MEMORY(error);
    return ks_world_finish(world, draft, result, "Write heights", error);
}

karst_result karst_world_write_weights(karst_world *world, karst_rect rect,
                                       const int32_t *materials, const uint8_t *const *weights,
                                       size_t count, karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    return ks_world_finish(world, draft,
                           ks_weights_write(draft, rect, materials, weights, count, error),
                           "Write weights", error);
}

karst_result karst_world_paint_default(karst_world *world, karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    return ks_world_finish(world, draft, ks_weights_paint_default(draft, error), "Default paint",
                           error);
}

// Changes only the painted bit, so deleted components stay deleted.
static bool write_holes(karst_snapshot *draft, const ks_plane *plane, karst_rect quads,
                        const uint8_t *holes) {
    const ks_span tiles = ks_tiles_of(quads, 0, 0);
    for (ks_key tile = tiles.min; !ks_rect_empty(quads) && tile.z <= tiles.max.z; tile.z++) {
        for (tile.x = tiles.min.x; tile.x <= tiles.max.x; tile.x++) {
            const karst_rect piece = ks_rect_meet(ks_tile_rect(tile), quads);
            uint8_t mask[KS_TILE_AREA];
            ks_plane_read(draft, plane, piece, mask);
            for (int32_t z = 0; z < piece.height; z++) {
                const uint8_t *from = holes +
                                      (size_t)(piece.z + z - quads.z) * (size_t)quads.width +
                                      (piece.x - quads.x);
                uint8_t *to = mask + z * piece.width;
                for (int32_t x = 0; x < piece.width; x++)
                    if (!(to[x] & KS_HOLE_DELETED)) to[x] = from[x] ? KS_HOLE_PAINTED : 0;
            }
            if (!ks_plane_write(draft, plane, piece, mask)) return false;
        }
    }
    return true;
}

karst_result karst_world_write_holes(karst_world *world, karst_rect quads, const uint8_t *holes,
                                     karst_error *error) {
    const ks_plane plane = ks_holes_plane(ks_layout_of(world->now));
    KS_TRY(check_array(&plane, quads, holes, error));
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    const karst_result result =
        write_holes(draft, &plane, quads, holes) ? KARST_OK : KS_NO_MEMORY(error);
    return ks_world_finish(world, draft, result, "Write holes", error);
}
