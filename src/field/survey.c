// survey.c: says where no surface can be, so that cost follows surface and not volume.
#include "field/field.h"
#include "land/surface.h"

typedef struct signs {
    bool air, ground; // What the landscape alone may be in the span.
} signs;

static bool changes_no_sign(void *user, ks_key key, const ks_block *block) {
    (void)key;
    const signs *land = user;
    const ks_brick *brick = ks_brick_of(block);
    return land->ground ? brick->min[KS_HI] >= KS_SOLID : brick->max[KS_LO] < KS_SOLID;
}

static bool holds(karst_box outer, karst_box inner) {
    return outer.min.x <= inner.min.x && outer.min.y <= inner.min.y && outer.min.z <= inner.min.z &&
           outer.max.x >= inner.max.x && outer.max.y >= inner.max.y && outer.max.z >= inner.max.z;
}

// Whether every quad of a rectangle is a hole, as under a deleted component.
static bool all_holes(const ks_field *field, karst_rect quads) {
    const ks_span tiles = ks_tiles_of(quads, 0, 0);
    for (ks_key tile = tiles.min; tile.z <= tiles.max.z; tile.z++) {
        for (tile.x = tiles.min.x; tile.x <= tiles.max.x; tile.x++) {
            const ks_block *block = ks_get(field->snapshot, KS_HOLES, tile);
            if (!block || block->size != 1 || !*(const uint8_t *)ks_block_data(block)) return false;
        }
    }
    return true;
}

// Whether any quad of a rectangle is a hole. Only small rectangles are looked at closely.
static bool any_hole(const ks_field *field, karst_rect quads) {
    if (!ks_tree_any(field->snapshot->trees[KS_HOLES], ks_tiles_of(quads, 0, 0))) return false;
    if (ks_rect_area(quads) > KS_TILE_AREA) return true;
    const ks_plane plane = ks_holes_plane(field->layout);
    uint8_t holes[KS_TILE_AREA], any = 0;
    ks_plane_read(field->snapshot, &plane, quads, holes);
    for (size_t i = 0; i < ks_rect_area(quads); i++) any |= holes[i];
    return any != 0;
}

static uint32_t survey_land(const ks_field *field, int32_t level, karst_box box, signs *land) {
    const ks_layout *layout = field->layout;
    const karst_box footprint = ks_rect_box(layout, layout->vertices);
    const double floor_m = ks_floor_m(layout, level);
    *land = (signs){true, false};
    const karst_box wider =
        ks_box_grow(box, ks_cell_m(layout, level)); // Walls are found to a cell.
    if (!ks_boxes_touch(footprint, wider) || box.max.y < floor_m) return 0;
    const ks_range range = ks_surface_range(field->snapshot, layout, box);
    if (box.min.y > range.high) return 0;
    uint32_t found =
        (box.max.y >= range.low ? KS_MAY_SURFACE : 0U) | (box.min.y < floor_m ? KS_MAY_FLOOR : 0U);
    if (!holds(footprint, box)) found |= KS_MAY_RIM;
    if (field->snapshot->trees[KS_HOLES]) {
        const karst_rect quads =
            ks_rect_meet(ks_rect_grow(ks_box_rect(layout, wider), 1), ks_quads_of(layout));
        if (all_holes(field, quads)) return 0;
        if (any_hole(field, quads)) found |= KS_MAY_RIM;
    }
    *land = (signs){found != 0, true};
    return found;
}

uint32_t ks_field_survey(const ks_field *field, int32_t level, ks_span samples) {
    const double cell = ks_cell_m(field->layout, level);
    // Heights are rounded to 1/256 cell.
    const karst_box box = ks_box_grow(ks_samples_box(samples, cell), cell / 64.0);
    if (!ks_boxes_touch(field->clip, box)) return 0;
    const ks_scope scope = ks_scope_open(field->snapshot->context);
    signs land;
    uint32_t found = survey_land(field, level, box, &land);
    if (land.ground && !holds(field->clip, box)) found |= KS_MAY_RIM;
    const ks_tree *bricks = field->snapshot->trees[KS_BRICKS + level];
    const ks_span keys = ks_span_shift(samples, KS_BRICK_SHIFT);
    if (land.air && land.ground ? ks_tree_any(bricks, keys)
                                : !ks_tree_scan(bricks, keys, changes_no_sign, &land))
        found |= KS_MAY_EDITS;
    ks_scope_close(&scope);
    return found;
}
