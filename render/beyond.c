// beyond.c: near the rim the made-up ground is the landscape's mirror image, bent more and more.
// Further out it turns into ridged noise that is as rugged as the map. Where the rim is under the
// sea it sinks. Its paint is what the map has at the same height and slope.
#include "beyond.h"

#include <karst/landscape.h>
#include <karst/materials.h>
#include <karst/paging.h>
#include <string.h>

#include "failure.h"

#define POSTS 40           // The map is surveyed at this many places along each side.
#define MOST_VERTICES 4097 // A wider map is surveyed by an overview, which reads far less of it.
#define OVERVIEW 512
#define HEIGHTS 12
#define SLOPES 8
#define MOST_AROUND 1024
#define LONGEST_WAVE_M 24000.0

typedef struct post {
    double x, z, height, slope;
} post;

typedef struct survey {
    const karst_snapshot *snapshot;
    karst_world_info info;
    double width_m, mean_m, deviation_m, sea_m;
    post posts[POSTS * POSTS];
    float *overview; // Or NULL: heights, and then the paint of each of `materials`.
    karst_rect samples;
    int32_t level;
    double step_m;
    uint8_t materials[4];
    float paint[HEIGHTS][SLOPES][4];
    karst_result result;       // The first failure to read paint,
    karst_error *error;        // and its message.
    float wet[2][MOST_AROUND]; // How much of the rim nearby is sea: in this ring, and the next.
} survey;

static double ramp(double low, double high, double value) {
    const double t = kr_within((value - low) / (high - low), 0.0, 1.0);
    return t * t * (3.0 - 2.0 * t);
}

static double between(double a, double b, double share) {
    return a + (b - a) * share;
}

// The survey.

static karst_result read_overview(survey *map, karst_error *error) {
    const karst_rect all = map->info.vertices;
    if (all.width <= MOST_VERTICES && all.height <= MOST_VERTICES) return KARST_OK;
    map->step_m = map->info.cell_m;
    for (; map->level < KARST_MAX_LEVEL && map->width_m > OVERVIEW * map->step_m; map->level++)
        map->step_m *= 2.0;
    const karst_box land = map->info.bounds;
    map->samples = (karst_rect){(int32_t)floor(land.min.x / map->step_m),
                                (int32_t)floor(land.min.z / map->step_m),
                                (int32_t)((land.max.x - land.min.x) / map->step_m) + 3,
                                (int32_t)((land.max.z - land.min.z) / map->step_m) + 3};
    map->overview = karst_context_allocate(karst_snapshot_context(map->snapshot),
                                           (size_t)map->samples.width * (size_t)map->samples.height,
                                           5 * sizeof(float));
    if (!map->overview) return KR_NO_MEMORY(error);
    return karst_snapshot_read_overview(map->snapshot, map->level, map->samples, 0, map->overview,
                                        error);
}

static double in_overview(const survey *map, const float *values, double x, double z) {
    const karst_rect all = map->samples;
    const double u = kr_within(x / map->step_m - all.x, 0.0, all.width - 1.001);
    const double v = kr_within(z / map->step_m - all.z, 0.0, all.height - 1.001);
    const float *at = values + (ptrdiff_t)v * all.width + (ptrdiff_t)u;
    return between(between(at[0], at[1], u - floor(u)),
                   between(at[all.width], at[all.width + 1], u - floor(u)), v - floor(v));
}

static double ground_at(const survey *map, double x, double z) {
    return map->overview ? in_overview(map, map->overview, x, z)
                         : karst_snapshot_height(map->snapshot, x, z);
}

static float *overview_paint(const survey *map, size_t slot) {
    return map->overview + (slot + 1) * (size_t)map->samples.width * (size_t)map->samples.height;
}

static karst_result set_material(survey *map, size_t slot, int32_t material, karst_error *error) {
    map->materials[slot] = (uint8_t)material;
    if (!map->overview || !material) return KARST_OK;
    return karst_snapshot_read_overview(map->snapshot, map->level, map->samples, material,
                                        overview_paint(map, slot), error);
}

// How much of one of `materials` the vertex has that is nearest to a place.
static float paint_at(survey *map, double x, double z, size_t slot) {
    const int32_t material = map->materials[slot];
    if (!material) return 0.0F;
    if (map->overview) return (float)in_overview(map, overview_paint(map, slot), x, z);
    const karst_world_info *info = &map->info;
    const karst_rect all = info->vertices;
    const double i = round((x - info->origin_x_m) / info->spacing_x_m);
    const double j = round((z - info->origin_z_m) / info->spacing_z_m);
    const karst_rect vertex = {(int32_t)kr_within(i, all.x, all.x + all.width - 1),
                               (int32_t)kr_within(j, all.z, all.z + all.height - 1), 1, 1};
    uint8_t weight = 0;
    if (map->result == KARST_OK)
        map->result =
            karst_snapshot_read_weights(map->snapshot, vertex, material, &weight, map->error);
    return (float)weight / 255.0F;
}

static void measure(survey *map) {
    const karst_box land = map->info.bounds;
    const double dx = map->info.spacing_x_m, dz = map->info.spacing_z_m;
    double sum = 0.0, squares = 0.0;
    for (int32_t i = 0; i < POSTS * POSTS; i++) {
        const int32_t column = i % POSTS, row = i / POSTS;
        post *at = &map->posts[i];
        at->x = between(land.min.x, land.max.x, (column + 0.5) / POSTS);
        at->z = between(land.min.z, land.max.z, (row + 0.5) / POSTS);
        at->height = ground_at(map, at->x, at->z);
        const double east = ground_at(map, at->x + dx, at->z) - at->height;
        const double south = ground_at(map, at->x, at->z + dz) - at->height;
        at->slope = atan(hypot(east / dx, south / dz));
        sum += at->height, squares += at->height * at->height;
    }
    map->mean_m = sum / (POSTS * POSTS);
    map->deviation_m = sqrt(fmax(squares / (POSTS * POSTS) - map->mean_m * map->mean_m, 0.0));
}

// The four that cover the most.
static karst_result choose_materials(survey *map, karst_error *error) {
    float covers[4] = {-1.0F};
    int32_t chosen[4] = {0};
    karst_result result = KARST_OK;
    for (int32_t id = 1; id < KARST_FIRST_BUILT; id++) {
        karst_material material = karst_material_default();
        if (!karst_snapshot_material(map->snapshot, id, &material)) continue;
        result = set_material(map, 0, id, error);
        if (result != KARST_OK) return result;
        float cover = 0.0F;
        for (size_t i = 0; i < KR_COUNT(map->posts); i++)
            cover += paint_at(map, map->posts[i].x, map->posts[i].z, 0);
        size_t least = 0;
        for (size_t k = 1; k < 4; k++)
            if (covers[k] < covers[least]) least = k;
        if (cover > covers[least]) covers[least] = cover, chosen[least] = id;
    }
    for (size_t k = 0; k < 4 && result == KARST_OK; k++)
        result = set_material(map, k, chosen[k], error);
    return result;
}

// Where a height and a slope lie in the table of paint.
static double height_row(const survey *map, double height) {
    const karst_box land = map->info.bounds;
    return (HEIGHTS - 1) *
           kr_within((height - land.min.y) / (land.max.y - land.min.y + 1e-3), 0, 1);
}

static double slope_column(double slope) {
    return (SLOPES - 1) * fmin(slope / (KR_TURN / 6.0), 1.0);
}

// Each entry is a mean of the posts' paint, in which those that are most like it count the most.
static void tabulate_paint(survey *map) {
    for (const post *at = map->posts; at < map->posts + KR_COUNT(map->posts); at++) {
        float paint[4];
        for (size_t k = 0; k < 4; k++) paint[k] = paint_at(map, at->x, at->z, k);
        const double own_row = height_row(map, at->height), own_column = slope_column(at->slope);
        for (int32_t row = 0; row < HEIGHTS; row++) {
            for (int32_t column = 0; column < SLOPES; column++) {
                const double apart = 0.5 + (row - own_row) * (row - own_row) +
                                     (column - own_column) * (column - own_column);
                const float likeness = (float)(1.0 / (apart * apart * apart * apart));
                for (size_t k = 0; k < 4; k++) map->paint[row][column][k] += likeness * paint[k];
            }
        }
    }
}

// Heights.

static double chance(int64_t x, int64_t z, uint32_t seed) {
    uint32_t hash = (uint32_t)x * 0x9E3779B1U + (uint32_t)z * 0x85EBCA77U + seed * 0xC2B2AE3DU;
    hash = (hash ^ (hash >> 15)) * 0x2C1B3C6DU;
    hash = (hash ^ (hash >> 13)) * 0x297A2D39U;
    return (double)hash / 2147483648.0 - 1.0;
}

// Value noise from -1 to 1, turned against the axes by an angle that depends on the seed.
static double noise(double x, double z, uint32_t seed) {
    const double u = seed & 1 ? 0.8 * x + 0.6 * z : 0.96 * x - 0.28 * z;
    const double v = seed & 1 ? 0.8 * z - 0.6 * x : 0.96 * z + 0.28 * x;
    const int64_t i = (int64_t)floor(u), j = (int64_t)floor(v);
    const double s = ramp(0.0, 1.0, u - (double)i), t = ramp(0.0, 1.0, v - (double)j);
    return between(between(chance(i, j, seed), chance(i + 1, j, seed), s),
                   between(chance(i, j + 1, seed), chance(i + 1, j + 1, seed), s), t);
}

// Folds a coordinate back and forth between two ends.
static double mirrored(double value, double low, double high) {
    const double laps = (value - low) / (2.0 * (high - low));
    return between(low, high, 2.0 * fabs(laps - round(laps)));
}

// Ridges rise with their length, and each size keeps as far from the rim as it is long.
static double ridges(const survey *map, karst_point at, double out_m, double quad_m) {
    double sum = 0.0;
    for (uint32_t octave = 0; octave < 16; octave++) {
        const double length = ldexp(LONGEST_WAVE_M, -(int)octave);
        if (length <= quad_m) break;
        const double size = length / (0.3 * map->width_m);
        const double tall =
            fmin(1.5 * map->deviation_m * fmin(size, pow(size, 0.7)), 0.14 * length);
        const double share = ramp(0.0, 1.5 * length, out_m) * ramp(1.0, 2.5, length / quad_m);
        if (tall * share == 0.0) continue;
        sum += tall * share * (0.56 - 1.3 * fabs(noise(at.x / length, at.z / length, octave)));
    }
    return sum;
}

static double height_at(const survey *map, karst_point at, double out_m, double quad_m,
                        double wet) {
    const karst_box land = map->info.bounds;
    const double fading = ramp(0.15, 1.2, out_m / map->width_m), bend = 0.4 * map->width_m;
    double height = map->mean_m;
    if (fading < 1.0) {
        const double x = at.x + 0.5 * out_m * noise(at.x / bend, at.z / bend, 20);
        const double z = at.z + 0.5 * out_m * noise(at.x / bend, at.z / bend, 21);
        height = between(ground_at(map, mirrored(x, land.min.x, land.max.x),
                                   mirrored(z, land.min.z, land.max.z)),
                         height, fading);
    }
    height += ridges(map, at, out_m, quad_m);
    if (wet < 1e-3) return height;
    const double rim = ground_at(map, at.x, at.z);
    const double bed =
        between(rim, fmin(rim, map->sea_m - 40.0), ramp(0.0, 0.3 * map->width_m, out_m));
    // Bays and capes, or the coast would run straight out from the rim.
    const double bay_m = 0.5 * map->width_m,
                 bays = noise(at.x / bay_m, at.z / bay_m, 22) +
                        noise(at.x / bay_m / 5.0, at.z / bay_m / 5.0, 23);
    return between(height, bed, ramp(0.1, 0.7, wet + bays * wet * (1.0 - wet)));
}

// The rings.

static karst_point on_ring(karst_box land, int32_t fineness, int32_t i, double out_m) {
    const double along = (double)(i % fineness) / fineness;
    const double east[4] = {along, 1.0, 1.0 - along, 0.0},
                 south[4] = {0.0, along, 1.0, 1.0 - along};
    return kr_point(between(land.min.x - out_m, land.max.x + out_m, east[i / fineness]), 0.0,
                    between(land.min.z - out_m, land.max.z + out_m, south[i / fineness]));
}

static void raise_rings(survey *map, int32_t fineness, const kr_beyond *made) {
    const karst_box land = map->info.bounds;
    const int32_t around = made->around;
    for (int32_t i = 0; i < around; i++) {
        const karst_point at = on_ring(land, fineness, i, 0.0);
        map->wet[1][i] = ground_at(map, at.x, at.z) < map->sea_m;
    }

    // Each ring lies the same number of times further out than the one before.
    const double start_m = 0.12 * map->width_m;
    const double growth = pow(1.0 + KR_BEYOND_REACH_M / start_m, 1.0 / (made->rings - 2));
    for (int32_t ring = 1; ring < made->rings; ring++) {
        const double out_m = start_m * (pow(growth, ring - 1) - 1.0);
        const double quad_m =
            fmax((map->width_m + 2.0 * out_m) / fineness, 0.6 * (growth - 1.0) * out_m);
        const float *wet = map->wet[ring & 1];
        const int32_t blur = 1 + ring % (fineness / 20);
        for (int32_t i = 0; i < around; i++) {
            karst_point at = on_ring(land, fineness, i, out_m);
            at.y = height_at(map, at, out_m, quad_m, wet[i]);
            at = kr_minus(at, made->origin);
            made->vertices[ring * around + i] =
                (kr_beyond_vertex){.position = {(float)at.x, (float)at.y, (float)at.z}};
            map->wet[~ring & 1][i] =
                (wet[(i + around - blur) % around] + wet[i] + wet[(i + blur) % around]) / 3.0F;
        }
    }
}

static karst_point position_of(const kr_beyond *made, int32_t ring, int32_t i) {
    ring = (int32_t)kr_within(ring, 1, made->rings - 1);
    return kr_point_of(
        made->vertices[ring * made->around + (i + made->around) % made->around].position);
}

static void paint_vertex(survey *map, karst_point at, double slope, uint8_t weights[4]) {
    // These coarse rings are less steep than the ground that they stand for.
    const float *usual =
        map->paint[lround(height_row(map, at.y))][lround(slope_column(1.2 * slope))];
    const karst_point rim = kr_bounds_nearest(map->info.bounds, at);
    const double away = ramp(0.0, 0.03 * map->width_m, hypot(at.x - rim.x, at.z - rim.z));
    double paint[4], sum = 1e-30, all = 1e-30;
    for (size_t k = 0; k < 4; k++) all += usual[k];
    for (size_t k = 0; k < 4; k++) {
        paint[k] = usual[k] / all;
        if (away < 1.0) paint[k] = between(paint_at(map, at.x, at.z, k), paint[k], away);
        sum += paint[k];
    }
    for (size_t k = 0; k < 4; k++) weights[k] = (uint8_t)lround(255.0 * paint[k] / sum);
}

static void finish_rings(survey *map, const kr_beyond *made) {
    for (int32_t ring = 1; ring < made->rings; ring++) {
        for (int32_t i = 0; i < made->around; i++) {
            kr_beyond_vertex *vertex = &made->vertices[ring * made->around + i];
            const karst_point normal = kr_direction(
                kr_outer(kr_minus(position_of(made, ring, i + 1), position_of(made, ring, i - 1)),
                         kr_minus(position_of(made, ring + 1, i), position_of(made, ring - 1, i))));
            vertex->normal[0] = (float)normal.x;
            vertex->normal[1] = (float)normal.y;
            vertex->normal[2] = (float)normal.z;
            paint_vertex(map, kr_along(made->origin, position_of(made, ring, i), 1.0),
                         acos(kr_within(normal.y, 0.0, 1.0)), vertex->weights);
        }
    }
    for (int32_t i = 0; i < made->around; i++) {
        made->vertices[i] = made->vertices[made->around + i];
        made->vertices[i].position[1] -= (float)(8.0 * map->width_m / made->around);
    }
}

// `map` is all zeros.
static karst_result make_up(survey *map, const karst_snapshot *snapshot, int32_t fineness,
                            kr_beyond *made, karst_error *error) {
    map->snapshot = snapshot;
    map->error = error;
    map->info.size = sizeof map->info;
    karst_snapshot_info(snapshot, &map->info);
    const karst_point size = kr_bounds_size(map->info.bounds);
    map->width_m = fmax(size.x, size.z);
    map->sea_m = kr_sea_level(snapshot);
    made->origin = kr_bounds_middle(map->info.bounds);

    KR_TRY(read_overview(map, error));
    measure(map);
    KR_TRY(choose_materials(map, error));
    tabulate_paint(map);
    raise_rings(map, fineness, made);
    finish_rings(map, made);
    memcpy(made->materials, map->materials, sizeof made->materials);

    // A height that could not be read would pass for flat ground.
    const karst_result heights = karst_context_check_reads(karst_snapshot_context(snapshot), error);
    return heights != KARST_OK ? heights : map->result;
}

karst_result kr_beyond_make(karst_context *context, const karst_snapshot *snapshot,
                            int32_t fineness, kr_beyond *made, karst_error *error) {
    survey *map = karst_context_allocate(context, 1, sizeof *map);
    if (!map) return KR_NO_MEMORY(error);
    memset(map, 0, sizeof *map);
    *made = (kr_beyond){.around = 4 * fineness, .rings = fineness};
    made->vertices = karst_context_allocate(context, (size_t)made->around * (size_t)made->rings,
                                            sizeof *made->vertices);
    const karst_result result =
        made->vertices ? make_up(map, snapshot, fineness, made, error) : KR_NO_MEMORY(error);
    karst_context_free(karst_snapshot_context(snapshot), map->overview);
    karst_context_free(context, map);
    if (result != KARST_OK) {
        karst_context_free(context, made->vertices);
        made->vertices = NULL;
    }
    return result;
}
