// surface.c: evaluates and bounds the patches between heights.
#include "land/surface.h"

#include "land/bounds.h"
#include "land/patch.h"

#define PATCH_MAX (KS_GRID_MAX + 4)
#define SPARE 4       // Rows are read in whole vectors.
#define CLOSE_QUADS 3 // Footprints up to this wide are bounded patch by patch.

// The heights of some quads, with a border of one vertex for the slopes.
typedef struct patch {
    karst_rect rect;
    bool simd;
    float heights[PATCH_MAX * PATCH_MAX + SPARE];
} patch;

static void load_patch(const karst_snapshot *snapshot, const ks_layout *layout, karst_rect quads,
                       patch *out) {
    const karst_rect rect = {quads.x - 1, quads.z - 1, quads.width + 3, quads.height + 3},
                     all = layout->vertices;
    KS_ASSERT(rect.width >= 4 && rect.width <= PATCH_MAX && rect.height >= 4 &&
              rect.height <= PATCH_MAX);
    const ks_plane plane = ks_heights_plane(layout);
    uint16_t stored[PATCH_MAX * PATCH_MAX];
    ks_plane_read(snapshot, &plane, rect, stored);
    out->rect = rect;
    out->simd = snapshot->context->simd;
    float *h = out->heights;
    const int32_t w = rect.width, area = w * rect.height;
    for (int32_t i = 0; i < area; i++) h[i] = stored[i];
    for (int32_t i = 0; i < SPARE; i++) h[area + i] = 0.0F;
    // Beyond the rim the slope goes on, so that a plane stays a plane up to its edge.
    if (rect.x < all.x)
        for (int32_t i = 0; i < area; i += w) h[i] = 2.0F * h[i + 1] - h[i + 2];
    if (rect.x + w > all.x + all.width)
        for (int32_t i = w - 1; i < area; i += w) h[i] = 2.0F * h[i - 1] - h[i - 2];
    if (rect.z < all.z)
        for (int32_t i = 0; i < w; i++) h[i] = 2.0F * h[i + w] - h[i + 2 * w];
    if (rect.z + rect.height > all.z + all.height)
        for (int32_t i = area - w; i < area; i++) h[i] = 2.0F * h[i - w] - h[i - 2 * w];
}

static float least(float a, float b) {
    return a < b ? a : b;
}
static float most(float a, float b) {
    return a > b ? a : b;
}

// The mean of the two differences, but no more than twice either, and 0 at a peak or pit.
static float slope_at(const float *height, int32_t stride) {
    const float ahead = height[stride] - *height, behind = *height - height[-stride];
    const float mean = 0.5F * (ahead + behind);
    return most(0.0F, least(mean, 2.0F * least(ahead, behind))) +
           least(0.0F, most(mean, 2.0F * most(ahead, behind)));
}

typedef struct basis {
    float rise, leave, arrive; // The shares of the far value, the near slope and the far slope.
} basis;

static basis basis_at(float t) {
    const float s = 1.0F - t;
    return (basis){t * t * (3.0F - 2.0F * t), t * s * s, -t * t * s};
}

void ks_trace_plain(const ks_patch_row *row, const ks_patch_columns *columns, ks_patch_line *line) {
    const float *h = row->heights, *east = row->east, *south = row->south;
    for (int32_t i = 0; i < columns->count; i++) {
        const int32_t q = columns->quad[i];
        line->height[i] = h[q] + ((h[q + 1] - h[q]) * columns->rise[i] +
                                  east[q] * columns->leave[i] + east[q + 1] * columns->arrive[i]);
        line->slope[i] = south[q] + (south[q + 1] - south[q]) * columns->rise[i];
    }
}

static void trace_line(const patch *from, int32_t z, const ks_patch_columns *columns,
                       ks_patch_line *line) {
    const int32_t width = from->rect.width;
    const float *h = from->heights + (z - from->rect.z) * width + 1;
    ks_patch_row row;
    for (int32_t i = 0; i < ((width - 2 + SPARE - 1) & -SPARE); i++) {
        row.heights[i] = h[i];
        row.east[i] = slope_at(h + i, 1);
        row.south[i] = slope_at(h + i, width);
    }
    KS_KERNEL_WITH_NEON(from->simd && columns->count > 8, ks_trace)(&row, columns, line);
}

static void sample_patch(const patch *from, const ks_taps *across, int32_t width,
                         const ks_taps *down, int32_t height, float *steps) {
    ks_patch_columns columns;
    columns.count = width;
    for (int32_t i = 0; i < ((width + 7) & ~7); i++) {
        const int32_t column = ks_min(i, width - 1);
        const basis b = basis_at(across->along[column]);
        columns.quad[i] = across->quad[column] - from->rect.x - 1;
        columns.rise[i] = b.rise, columns.leave[i] = b.leave, columns.arrive[i] = b.arrive;
    }
    ks_patch_line lines[2];
    int32_t traced = down->quad[0];
    for (int32_t j = 0; j < height; j++) {
        const int32_t quad = down->quad[j];
        for (; traced <= quad + 1; traced++) trace_line(from, traced, &columns, &lines[traced & 1]);
        const ks_patch_line *north = &lines[quad & 1], *south = &lines[(quad + 1) & 1];
        const basis b = basis_at(down->along[j]);
        float *out = steps + j * width;
        for (int32_t i = 0; i < width; i++)
            out[i] = north->height[i] + ((south->height[i] - north->height[i]) * b.rise +
                                         north->slope[i] * b.leave + south->slope[i] * b.arrive);
    }
}

static void sample_smooth(const karst_snapshot *snapshot, const ks_layout *layout,
                          const ks_grid *grid, const ks_taps *across, const ks_taps *down,
                          float *steps) {
    const int32_t x = across->quad[0], z = down->quad[0];
    patch heights;
    load_patch(snapshot, layout,
               (karst_rect){x, z, across->quad[grid->width - 1] - x + 1,
                            down->quad[grid->height - 1] - z + 1},
               &heights);
    sample_patch(&heights, across, grid->width, down, grid->height, steps);
}

void ks_surface_sample(const karst_snapshot *snapshot, const ks_layout *layout, const ks_grid *grid,
                       ks_taps *across, ks_taps *down, float *steps) {
    const ks_plane plane = ks_heights_plane(layout);
    if (grid->step < ks_fmin(layout->spacing_x, layout->spacing_z))
        sample_smooth(snapshot, layout, grid, across, down, steps);
    else
        ks_grid_blend(snapshot, &plane, grid, across, down, steps);
}

double ks_surface_height(const karst_snapshot *snapshot, double x, double z) {
    const ks_layout *layout = ks_layout_of(snapshot);
    const ks_grid point = {x, z, 1.0, 1, 1};
    ks_taps across, down;
    ks_grid_taps(layout, &point, &across, &down);
    float steps = 0.0F;
    sample_smooth(snapshot, layout, &point, &across, &down, &steps);
    return ks_height_m(layout, steps);
}

// Four points spread evenly over the part of one quad that lies between `from` and `to`.
static void spread_taps(double from, double to, int32_t quad, ks_taps *taps) {
    from = ks_fclamp(from - quad, 0.0, 1.0);
    to = ks_fclamp(to - quad, 0.0, 1.0);
    for (int32_t i = 0; i < 4; i++) {
        taps->quad[i] = quad;
        taps->along[i] = (float)(from + (to - from) * i / 3.0);
    }
}

// Turns four even samples of a cubic into its Bezier points, which enclose it.
static void to_bezier(float *p, int32_t stride) {
    const float a = p[stride] - p[0], b = p[2 * stride] - p[0], c = p[3 * stride] - p[0];
    p[stride] = p[0] + (18.0F * a - 9.0F * b + 2.0F * c) / 6.0F;
    p[2 * stride] = p[0] + (-9.0F * a + 18.0F * b - 5.0F * c) / 6.0F;
}

static ks_range range_of_patches(const karst_snapshot *snapshot, const ks_layout *layout,
                                 karst_box box, karst_rect quads) {
    patch heights;
    load_patch(snapshot, layout, quads, &heights);
    float low = INFINITY, high = -INFINITY;
    for (int32_t q = 0; q < quads.width * quads.height; q++) {
        ks_taps across, down;
        spread_taps((box.min.x - layout->origin_x) / layout->spacing_x,
                    (box.max.x - layout->origin_x) / layout->spacing_x, quads.x + q % quads.width,
                    &across);
        spread_taps((box.min.z - layout->origin_z) / layout->spacing_z,
                    (box.max.z - layout->origin_z) / layout->spacing_z, quads.z + q / quads.width,
                    &down);
        float net[16];
        sample_patch(&heights, &across, 4, &down, 4, net);
        for (int32_t i = 0; i < 4; i++) to_bezier(net + 4 * i, 1);
        for (int32_t i = 0; i < 4; i++) to_bezier(net + i, 4);
        for (int32_t i = 0; i < 16; i++) low = least(low, net[i]), high = most(high, net[i]);
    }
    return (ks_range){low, high};
}

ks_range ks_surface_range(const karst_snapshot *snapshot, const ks_layout *layout, karst_box box) {
    const karst_rect vertices = ks_box_rect(layout, box), all = ks_quads_of(layout);
    ks_range steps;
    if (vertices.width <= CLOSE_QUADS + 1 && vertices.height <= CLOSE_QUADS + 1 &&
        box.max.x - box.min.x < 3.0 * layout->spacing_x &&
        box.max.z - box.min.z < 3.0 * layout->spacing_z) {
        const karst_rect quads = {ks_min(vertices.x, all.x + all.width - 1),
                                  ks_min(vertices.z, all.z + all.height - 1),
                                  ks_max(1, vertices.width - 1), ks_max(1, vertices.height - 1)};
        steps = range_of_patches(snapshot, layout, box, quads);
    } else {
        // A patch leaves the range of its corners by less than an eighth of it.
        const ks_bounds bounds = ks_bounds_of(snapshot, layout, vertices);
        const double overshoot = (bounds.high - bounds.low) / 8.0;
        steps = (ks_range){bounds.low - overshoot, bounds.high + overshoot};
    }
    const double rounding = 0.25;
    return (ks_range){ks_height_m(layout, steps.low - rounding),
                      ks_height_m(layout, steps.high + rounding)};
}
