// components.c: finds components, and keeps edits out of those that are refused.
#include "land/components.h"

static int32_t divide_down(int32_t value, int32_t by) {
    return value / by - (value % by < 0);
}

karst_rect ks_components_over(const ks_layout *layout, karst_rect quads) {
    if (ks_rect_empty(quads)) return (karst_rect){0, 0, 0, 0};
    const int32_t size = ks_component_quads(layout);
    const int32_t x = divide_down(quads.x, size), z = divide_down(quads.z, size);
    return (karst_rect){x, z, divide_down(quads.x + quads.width - 1, size) - x + 1,
                        divide_down(quads.z + quads.height - 1, size) - z + 1};
}

karst_rect ks_components_quads(const ks_layout *layout, karst_rect components) {
    const int32_t size = ks_component_quads(layout);
    return ks_rect_meet((karst_rect){components.x * size, components.z * size,
                                     components.width * size, components.height * size},
                        ks_quads_of(layout));
}

// A new component size can leave a component partly deleted, so every quad has to be looked at.
bool ks_component_deleted(const karst_snapshot *snapshot, int32_t x, int32_t z) {
    const ks_layout *layout = ks_layout_of(snapshot);
    const ks_plane plane = ks_holes_plane(layout);
    const karst_rect quads = ks_components_quads(layout, (karst_rect){x, z, 1, 1});
    uint8_t row[2 * 255];
    for (int32_t j = 0; j < quads.height; j++) {
        ks_plane_read(snapshot, &plane, (karst_rect){quads.x, quads.z + j, quads.width, 1}, row);
        for (int32_t i = 0; i < quads.width; i++)
            if (!(row[i] & KS_HOLE_DELETED)) return false;
    }
    return true;
}

void ks_components_confine(const ks_layout *layout, karst_rect rect, bool quads, ks_admit_fn *admit,
                           const void *user, float *weights) {
    const karst_rect near = ks_components_over(
        layout, ks_rect_meet(quads ? rect : ks_quads_around(rect), ks_quads_of(layout)));
    for (int32_t z = near.z; z < near.z + near.height; z++) {
        for (int32_t x = near.x; x < near.x + near.width; x++) {
            if (admit(user, x, z)) continue;
            const karst_rect own = ks_components_quads(layout, (karst_rect){x, z, 1, 1});
            const karst_rect part = ks_rect_meet(quads ? own : ks_corners_of(own), rect);
            for (int32_t j = part.z - rect.z; j < part.z - rect.z + part.height; j++)
                for (int32_t i = part.x - rect.x; i < part.x - rect.x + part.width; i++)
                    weights[j * rect.width + i] = 0.0F;
        }
    }
}

// A deleted component has no ground to keep, so it does not pin its neighbours' borders.
static bool is_selected(const void *user, int32_t x, int32_t z) {
    return ks_get(user, KS_COMPONENTS, (ks_key){x, 0, z}) || ks_component_deleted(user, x, z);
}

void ks_selection_confine(const karst_snapshot *snapshot, karst_rect rect, bool quads,
                          float *weights) {
    if (snapshot->trees[KS_COMPONENTS])
        ks_components_confine(ks_layout_of(snapshot), rect, quads, is_selected, snapshot, weights);
}
