// filters.c: smoothing and resampling. Each filter stays symmetric at the edges, so that a plane
// comes out as the same plane.
#include <string.h>

#include "import/grid.h"

karst_result kf_grid_create(karst_context *context, int32_t width, int32_t height, kf_grid *grid,
                            karst_error *error) {
    *grid = (kf_grid){context, width, height,
                      karst_context_allocate(context, kf_area(width, height), sizeof(float))};
    return grid->values ? KARST_OK : KF_NO_MEMORY(error);
}

static float within(float value, float low, float high) {
    return value < low ? low : value > high ? high : value;
}

typedef struct blur {
    const kf_grid *stored;
    const float *from;
    float *to;
    int32_t reach;
    float slack;
} blur;

static void blur_band(void *user, int32_t first, int32_t end, int32_t lane) {
    (void)lane;
    const blur *b = user;
    const int32_t width = b->stored->width, height = b->stored->height;
    for (int32_t z = first; z < end; z++) {
        const ptrdiff_t down = (ptrdiff_t)kf_min(b->reach, kf_min(z, height - 1 - z)) * width;
        for (int32_t x = 0; x < width; x++) {
            const size_t i = kf_area(width, z) + (size_t)x;
            const ptrdiff_t side = kf_min(b->reach, kf_min(x, width - 1 - x));
            const float *at = b->from + i, stored = b->stored->values[i];
            const float corners =
                at[-down - side] + at[-down + side] + at[down - side] + at[down + side];
            const float sides = at[-down] + at[down] + at[-side] + at[side];
            b->to[i] = within((corners + 2 * sides + 4 * at[0]) / 16, stored - b->slack,
                              stored + b->slack);
        }
    }
}

// The true height lay within half a step of the stored one, so each blur is held to that.
karst_result kf_grid_smooth(kf_grid *grid, float step, karst_error *error) {
    static const int32_t reaches[] = {1, 2, 4, 3, 2, 1, 1, 1};
    const size_t area = kf_area(grid->width, grid->height);
    float *buffers = karst_context_allocate(grid->context, area, 2 * sizeof(float));
    if (!buffers) return KF_NO_MEMORY(error);
    blur b = {grid, grid->values, NULL, 0, step / 2};
    for (size_t pass = 0; pass < KF_COUNT(reaches); pass++) {
        b.to = buffers + pass % 2 * area;
        b.reach = reaches[pass];
        kf_for_bands(grid->context, grid->height, blur_band, &b);
        b.from = b.to;
    }
    memcpy(grid->values, b.from, area * sizeof(float));
    karst_context_free(grid->context, buffers);
    return KARST_OK;
}

// A row or a column.
typedef struct run {
    const float *values;
    size_t stride;
    int32_t count;
} run;

static double item(run r, int32_t i) {
    return r.values[(size_t)i * r.stride];
}

// Catmull and Rom's spline, held between its two nearest values.
static float interpolate(run r, double at) {
    if (r.count == 1) return r.values[0];
    const int32_t i = kf_min((int32_t)at, r.count - 2);
    const double t = at - i, b = item(r, i), c = item(r, i + 1);
    const double a = i > 0 ? item(r, i - 1) : 2 * b - c,
                 d = i + 2 < r.count ? item(r, i + 2) : 2 * c - b;
    const double value =
        b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2;
    return within((float)value, (float)(b < c ? b : c), (float)(b < c ? c : b));
}

// The mean of the line through the values, over `half` to either side.
static float average(run r, double at, double half) {
    const double from = at - half, to = at + half;
    double sum = 0;
    for (int32_t i = (int32_t)from; i < to && i + 1 < r.count; i++) {
        const double a = from > i ? from : i, b = to < i + 1 ? to : i + 1;
        sum += (b - a) * (item(r, i) + ((a + b) / 2 - i) * (item(r, i + 1) - item(r, i)));
    }
    return (float)(sum / (2 * half));
}

static float resample_at(run r, int32_t index, int32_t count) {
    const double step = (double)(r.count - 1) / kf_max(count - 1, 1), at = index * step;
    if (count == 1 && r.count > 1) return average(r, step / 2, step / 2);
    return step <= 1 || index == 0 || index == count - 1 ? interpolate(r, at)
                                                         : average(r, at, step / 2);
}

typedef struct stretch {
    const kf_grid *from, *to; // They differ along one axis.
} stretch;

static void stretch_band(void *user, int32_t first, int32_t end, int32_t lane) {
    (void)lane;
    const kf_grid *from = ((const stretch *)user)->from, *to = ((const stretch *)user)->to;
    for (int32_t z = first; z < end; z++) {
        float *out = to->values + kf_area(to->width, z);
        for (int32_t x = 0; x < to->width; x++)
            out[x] =
                from->width != to->width
                    ? resample_at((run){from->values + kf_area(from->width, z), 1, from->width}, x,
                                  to->width)
                    : resample_at((run){from->values + x, (size_t)from->width, from->height}, z,
                                  to->height);
    }
}

static karst_result stretch_to(kf_grid *grid, int32_t width, int32_t height, karst_error *error) {
    if (width == grid->width && height == grid->height) return KARST_OK;
    kf_grid made;
    KF_TRY(kf_grid_create(grid->context, width, height, &made, error));
    kf_for_bands(grid->context, height, stretch_band, &(stretch){grid, &made});
    karst_context_free(grid->context, grid->values);
    *grid = made;
    return KARST_OK;
}

karst_result kf_grid_resample(kf_grid *grid, int32_t width, int32_t height, karst_error *error) {
    if (kf_area(width, grid->height) <= kf_area(grid->width, height))
        KF_TRY(stretch_to(grid, width, grid->height, error));
    else
        KF_TRY(stretch_to(grid, grid->width, height, error));
    return stretch_to(grid, width, height, error);
}
