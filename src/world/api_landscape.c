// api_landscape.c: the public calls that read and write the landscape's arrays.
#include <karst/landscape.h>
#include <karst/layers.h>
#include <karst/manage.h>

#include "field/brick.h"
#include "land/bounds.h"
#include "land/components.h"
#include "land/materials.h"
#include "land/paint_tile.h"
#include "land/surface.h"
#include "tools/landscape/base.h"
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
    if (isnan(x) || isnan(z)) return NAN;
    const ks_scope scope = ks_scope_open(snapshot->context);
    const double height = ks_surface_height(snapshot, x, z);
    return ks_scope_close(&scope) ? height : (double)NAN;
}

static void span_in(double from, double to, double origin, double spacing, int32_t *first,
                    int32_t *count) {
    const double low = fmax(ceil((from - origin) / spacing - 1e-9), *first);
    const double high = fmin(floor((to - origin) / spacing + 1e-9), *first + *count - 1);
    const bool any = from <= to && low <= high;
    *first = any ? (int32_t)low : 0;
    *count = any ? (int32_t)(high - low) + 1 : 0;
}

karst_rect karst_snapshot_vertices_in(const karst_snapshot *snapshot, karst_box box) {
    const ks_layout *layout = ks_layout_of(snapshot);
    karst_rect rect = layout->vertices;
    span_in(box.min.x, box.max.x, layout->origin_x, layout->spacing_x, &rect.x, &rect.width);
    span_in(box.min.z, box.max.z, layout->origin_z, layout->spacing_z, &rect.z, &rect.height);
    return rect.width && rect.height ? rect : (karst_rect){0, 0, 0, 0};
}

static karst_result read_plane(const karst_snapshot *snapshot, ks_plane plane, karst_rect rect,
                               void *values, karst_error *error) {
    KS_TRY(ks_array_check(rect, plane.extent, values, error));
    ks_plane_read(snapshot, &plane, rect, values);
    return ks_reads_check(snapshot->context, KARST_OK, error);
}

karst_result karst_snapshot_read_heights(const karst_snapshot *snapshot, karst_rect rect,
                                         uint16_t *heights, karst_error *error) {
    return read_plane(snapshot, ks_heights_plane(ks_layout_of(snapshot)), rect, heights, error);
}

karst_result karst_snapshot_read_base_heights(const karst_snapshot *snapshot, karst_rect rect,
                                              uint16_t *heights, karst_error *error) {
    const ks_plane plane = ks_heights_plane(ks_layout_of(snapshot));
    KS_TRY(ks_array_check(rect, plane.extent, heights, error));
    ks_base_read_heights(snapshot, rect, heights);
    return ks_reads_check(snapshot->context, KARST_OK, error);
}

// At the rim a difference spans one quad, not two.
static double quads_spanned(int32_t vertex, int32_t first, int32_t count) {
    return vertex > first && vertex < first + count - 1 ? 2.0 : 1.0;
}

karst_result karst_snapshot_read_normals(const karst_snapshot *snapshot, karst_rect rect,
                                         float *normals, karst_error *error) {
    const ks_layout *layout = ks_layout_of(snapshot);
    const ks_plane plane = ks_heights_plane(layout);
    KS_TRY(ks_array_check(rect, plane.extent, normals, error));
    const karst_rect all = layout->vertices;
    const double per_x = ks_step_m(layout) / layout->spacing_x;
    const double per_z = ks_step_m(layout) / layout->spacing_z;
    for (int32_t z = rect.z; z < rect.z + rect.height; z++) {
        for (int32_t x = rect.x; x < rect.x + rect.width; x += KS_TILE) {
            const int32_t count = ks_min(KS_TILE, rect.x + rect.width - x), stride = count + 2;
            uint16_t heights[3 * (KS_TILE + 2)];
            ks_plane_read(snapshot, &plane, (karst_rect){x - 1, z - 1, stride, 3}, heights);
            for (int32_t i = 0; i < count; i++) {
                const uint16_t *h = heights + stride + 1 + i;
                const karst_point up = {
                    (h[-1] - h[1]) * per_x / quads_spanned(x + i, all.x, all.width), 1.0,
                    (h[-stride] - h[stride]) * per_z / quads_spanned(z, all.z, all.height)};
                const karst_point unit = ks_scale(up, 1.0 / ks_length(up));
                for (int32_t axis = 0; axis < 3; axis++) *normals++ = (float)ks_axis(unit, axis);
            }
        }
    }
    return ks_reads_check(snapshot->context, KARST_OK, error);
}

karst_result karst_snapshot_read_weights(const karst_snapshot *snapshot, karst_rect rect,
                                         int32_t material, uint8_t *weights, karst_error *error) {
    KS_TRY(ks_material_require(snapshot, material, error));
    return read_plane(snapshot, ks_weights_plane(ks_layout_of(snapshot), material), rect, weights,
                      error);
}

karst_result karst_snapshot_read_base_weights(const karst_snapshot *snapshot, karst_rect rect,
                                              int32_t material, uint8_t *weights,
                                              karst_error *error) {
    KS_TRY(ks_material_require(snapshot, material, error));
    const ks_plane plane = ks_weights_plane(ks_layout_of(snapshot), material);
    KS_TRY(ks_array_check(rect, plane.extent, weights, error));
    if (!ks_rect_empty(rect)) ks_paint_tile_read(snapshot, 0, material, rect, weights);
    return ks_reads_check(snapshot->context, KARST_OK, error);
}

karst_result karst_snapshot_read_holes(const karst_snapshot *snapshot, karst_rect quads,
                                       uint8_t *holes, karst_error *error) {
    return read_plane(snapshot, ks_holes_plane(ks_layout_of(snapshot)), quads, holes, error);
}

karst_result karst_world_write_heights(karst_world *world, karst_rect rect, const uint16_t *heights,
                                       karst_error *error) {
    const ks_plane plane = ks_heights_plane(ks_layout_of(world->now));
    KS_TRY(ks_array_check(rect, plane.extent, heights, error));
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    const karst_result result = ks_base_write_heights(draft, rect, heights, error);
    return ks_world_finish(world, draft, result, "Write heights", error);
}

karst_result karst_world_write_weights(karst_world *world, karst_rect rect,
                                       const int32_t *materials, const uint8_t *const *weights,
                                       size_t count, karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    return ks_world_finish(world, draft,
                           ks_base_write_weights(draft, rect, materials, weights, count, error),
                           "Write weights", error);
}

karst_result karst_world_paint_default(karst_world *world, karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    return ks_world_finish(world, draft, ks_base_paint_default(draft, error), "Default paint",
                           error);
}

karst_result karst_world_write_holes(karst_world *world, karst_rect quads, const uint8_t *holes,
                                     karst_error *error) {
    const ks_plane plane = ks_holes_plane(ks_layout_of(world->now));
    KS_TRY(ks_array_check(quads, plane.extent, holes, error));
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    const karst_result result = ks_base_write_holes(draft, quads, holes, error);
    return ks_world_finish(world, draft, result, "Write holes", error);
}

karst_result karst_snapshot_read_mask(const karst_snapshot *snapshot, karst_rect rect,
                                      uint8_t *mask, karst_error *error) {
    return read_plane(snapshot, ks_mask_plane(ks_layout_of(snapshot)), rect, mask, error);
}

bool karst_snapshot_has_mask(const karst_snapshot *snapshot) {
    return snapshot->trees[KS_MASK] != NULL;
}

karst_result karst_world_write_mask(karst_world *world, karst_rect rect, const uint8_t *mask,
                                    karst_error *error) {
    const ks_plane plane = ks_mask_plane(ks_layout_of(world->now));
    KS_TRY(ks_array_check(rect, plane.extent, mask, error));
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    draft->heeds_mask = true;
    const karst_result result = ks_mask_write(draft, rect, mask, error);
    return ks_world_finish(world, draft, result, "Write mask", error);
}

karst_result karst_world_clear_mask(karst_world *world, karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    ks_put_tree(draft, KS_MASK, NULL);
    return ks_world_finish(world, draft, KARST_OK, "Clear mask", error);
}
