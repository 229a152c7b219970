// floors.h: where a plant can stand, read from the field and with no meshing.
// Away from volume edits that is the landscape's own surface. All of it works on drafts.
#ifndef KS_FLOORS_H
#define KS_FLOORS_H

#include "field/brick.h"
#include "field/field.h"
#include "land/spline.h"

#define KS_MAX_FLOORS 32
#define KS_FLOOR_READ_CELLS 4.0 // Samples this near to a plant decide its floor.

// Ground with at least two cells of air over it.
typedef struct ks_floor_at {
    double y;
    karst_point normal;
    bool landscape;   // It is the landscape's surface, so its material is the paint.
    uint8_t material; // Otherwise.
} ks_floor_at;

// The landscape's surface, whether or not it is there to stand on.
ks_floor_at ks_landscape_floor(const ks_field *field, double x, double z);

// False beyond the rim and in holes.
bool ks_landscape_is_there(const ks_field *field, double x, double z);

// The floors over a place on the map from `low` to `high`, highest first. If there are more than
// KS_MAX_FLOORS, the lowest are left out. Returns how many.
int32_t ks_floors_find(const ks_field *field, double x, double z, double low, double high,
                       ks_floor_at floors[KS_MAX_FLOORS]);

// Where a change to a brick, or to some vertices, can change a floor. A height shapes the patches
// two quads away, and a floor's slope is read a little beyond it.
static inline karst_box ks_brick_reach(const ks_layout *layout, ks_key brick) {
    // The layers of bricks over and under it are read as samples too, which rounds a crease there.
    const ks_span layers = {{brick.x, brick.y - 1, brick.z}, {brick.x, brick.y + 1, brick.z}};
    const karst_box box = ks_samples_box(ks_brick_samples(layers), layout->cell);
    return ks_box_grow(box, KS_FLOOR_READ_CELLS * layout->cell);
}
static inline karst_box ks_vertices_reach(const ks_layout *layout, karst_rect vertices) {
    return ks_box_grow(ks_rect_box(layout, ks_rect_grow(vertices, 3)),
                       KS_FLOOR_READ_CELLS * layout->cell);
}

// 128 or more wherever a spline keeps plants off.
static inline ks_plane ks_clearing_plane(const ks_layout *layout) {
    return ks_spline_plane(layout, 0);
}

// Whether a spline keeps plants off a floor. Roads do not reach into the caves under them.
bool ks_kept_clear(const ks_field *field, double x, double z, const ks_floor_at *floor);

// The landscape's vertex that is nearest to a place.
karst_rect ks_nearest_vertex(const ks_layout *layout, double x, double z);

static inline void ks_pack_normal(karst_point normal, int16_t packed[2]) {
    packed[0] = (int16_t)ks_round(normal.x * 32767.0);
    packed[1] = (int16_t)ks_round(normal.z * 32767.0);
}

#endif
