// grid.c: finds the vertices under a grid's points, and blends between them.
#include "land/grid.h"

static uint8_t list_vertex(ks_taps *taps, int32_t vertex) {
    for (int32_t i = taps->vertex_count - 1; i >= 0 && taps->vertices[i] >= vertex; i--)
        if (taps->vertices[i] == vertex) return (uint8_t)i;
    taps->vertices[taps->vertex_count] = vertex;
    return (uint8_t)taps->vertex_count++;
}

static void find_taps(double start, double step, int32_t count, double origin, double spacing,
                      int32_t first, int32_t vertices, ks_taps *taps) {
    KS_ASSERT(count >= 1 && count <= KS_GRID_MAX);
    const int32_t last = first + vertices - 1;
    taps->vertex_count = 0;
    for (int32_t i = 0; i < count; i++) {
        const double at = ks_fclamp(((start + i) * step - origin) / spacing, first, last);
        const int32_t quad = ks_min(ks_floor(at), last - 1);
        const float along = (float)(at - quad);
        taps->quad[i] = quad;
        taps->along[i] = along;
        taps->before[i] = list_vertex(taps, quad);
        taps->after[i] = along > 0.0F ? list_vertex(taps, quad + 1) : taps->before[i];
    }
}

void ks_grid_taps(const ks_layout *layout, const ks_grid *grid, ks_taps *across, ks_taps *down) {
    const karst_rect all = layout->vertices;
    find_taps(grid->x, grid->step, grid->width, layout->origin_x, layout->spacing_x, all.x,
              all.width, across);
    find_taps(grid->z, grid->step, grid->height, layout->origin_z, layout->spacing_z, all.z,
              all.height, down);
}

void ks_grid_blend(const karst_snapshot *snapshot, const ks_plane *plane, const ks_grid *grid,
                   const ks_taps *across, const ks_taps *down, float *values) {
    uint16_t patch[4 * KS_GRID_MAX * KS_GRID_MAX];
    ks_plane_gather(snapshot, plane, across->vertices, across->vertex_count, down->vertices,
                    down->vertex_count, patch);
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
