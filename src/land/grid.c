// grid.c: finds the vertices under a grid's points, and blends between them.
#include "land/grid.h"

static void find_taps(double start, double step, int32_t count, double origin, double spacing,
                      int32_t first, int32_t vertices, ks_taps *restrict taps) {
    KS_ASSERT(count >= 1 && count <= KS_GRID_MAX);
    // Counted from the first vertex nothing is negative, so a cast rounds down.
    const double last = vertices - 1;
    const int32_t last_quad = vertices - 2;
    for (int32_t i = 0; i < count; i++) {
        const double at = ks_fclamp(((start + i) * step - origin) / spacing - first, 0.0, last);
        const int32_t quad = ks_min((int32_t)at, last_quad);
        taps->quad[i] = first + quad;
        taps->along[i] = (float)(at - quad);
    }
}

// Quads never descend, so a point's vertices are new ones or the latest two.
static void list_vertices(int32_t count, ks_taps *restrict taps) {
    int32_t listed = 0, latest = taps->quad[0] - 1;
    for (int32_t i = 0; i < count; i++) {
        const int32_t before = taps->quad[i], after = before + (taps->along[i] > 0.0F);
        taps->vertices[listed] = before;
        listed += before > latest;
        latest = ks_max(latest, before);
        taps->before[i] = (uint8_t)(listed - 1 - (latest - before));
        taps->vertices[listed] = after;
        listed += after > latest;
        latest = ks_max(latest, after);
        taps->after[i] = (uint8_t)(listed - 1 - (latest - after));
    }
    taps->vertex_count = listed;
}

void ks_grid_taps(const ks_layout *layout, const ks_grid *grid, ks_taps *across, ks_taps *down) {
    const karst_rect all = layout->vertices;
    find_taps(grid->x, grid->step, grid->width, layout->origin_x, layout->spacing_x, all.x,
              all.width, across);
    find_taps(grid->z, grid->step, grid->height, layout->origin_z, layout->spacing_z, all.z,
              all.height, down);
}

void ks_grid_list(const ks_grid *grid, ks_taps *across, ks_taps *down) {
    list_vertices(grid->width, across);
    list_vertices(grid->height, down);
}

// Whether each point has a vertex of its own, and lies on it.
static bool is_on_vertices(const ks_taps *taps, int32_t count) {
    int32_t apart = taps->vertex_count ^ count;
    for (int32_t i = 0; i < count; i++) apart |= (taps->before[i] ^ i) | (taps->after[i] ^ i);
    return !apart;
}

void ks_grid_blend(const karst_snapshot *snapshot, const ks_plane *plane, const ks_grid *grid,
                   ks_taps *across, ks_taps *down, float *values) {
    ks_grid_list(grid, across, down);
    uint16_t patch[4 * KS_GRID_MAX * KS_GRID_MAX];
    ks_plane_gather(snapshot, plane, across->vertices, across->vertex_count, down->vertices,
                    down->vertex_count, patch);
    const int32_t count = grid->width * grid->height;
    if (is_on_vertices(across, grid->width) && is_on_vertices(down, grid->height)) {
        for (int32_t i = 0; i < count; i++) values[i] = patch[i];
        return;
    }
    // Each row of vertices is blended across once. Two are kept, told apart by their lowest bit.
    float rows[2][KS_GRID_MAX];
    int32_t blended = 0;
    for (int32_t j = 0; j < grid->height; j++) {
        for (; blended <= down->after[j]; blended++) {
            const uint16_t *from = patch + blended * across->vertex_count;
            for (int32_t i = 0; i < grid->width; i++) {
                const float a = from[across->before[i]], b = from[across->after[i]];
                rows[blended & 1][i] = a + (b - a) * across->along[i];
            }
        }
        const float *north = rows[down->before[j] & 1], *south = rows[down->after[j] & 1];
        const float along = down->along[j];
        float *out = values + j * grid->width;
        for (int32_t i = 0; i < grid->width; i++) out[i] = north[i] + (south[i] - north[i]) * along;
    }
}
