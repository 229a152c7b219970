// water.c: what floods, lakes and rivers cost. All is by one thread's CPU time.
#include <unistd.h>

#include "bench.h"

#define STEPS KARST_WATER_STEPS_PER_SECOND
#define WINDOW_S 10
#define FLOOD_S 100 // Its busiest stretch lies within this.
#define MOST_SETTLING_S 1800
#define LOW_M (-64.0)
#define HIGH_M 64.0

typedef double height_fn(double x, double z, double size_m);

static karst_world *shaped(int32_t threads, int32_t width, int32_t depth, double spacing_m,
                           height_fn *height, double size_m) {
    karst_world_def def = karst_world_def_default();
    def.context = bench_context(threads);
    def.width = width;
    def.height = depth;
    def.spacing_x_m = def.spacing_z_m = spacing_m;
    def.low_m = LOW_M;
    def.high_m = HIGH_M;
    def.history = false;
    karst_world *world;
    must(karst_world_create(&def, &world, &bench_error));
    karst_context_release(def.context);
    uint16_t *heights = bench_alloc((size_t)width * (size_t)depth, sizeof *heights);
    for (int32_t z = 0; z < depth; z++)
        for (int32_t x = 0; x < width; x++)
            heights[(size_t)z * (size_t)width + (size_t)x] =
                (uint16_t)lround((height(x * spacing_m, z * spacing_m, size_m) - LOW_M) /
                                 (HIGH_M - LOW_M) * 65535.0);
    must(karst_world_write_heights(world, (karst_rect){0, 0, width, depth}, heights, &bench_error));
    free(heights);
    return world;
}

static void dig(karst_world *world, karst_shape shape) {
    const karst_dig_def def = karst_dig_def_default(shape);
    must(karst_world_dig(world, &def, NULL, &bench_error));
}

static uint64_t awake_columns(const karst_world *world) {
    karst_water_ledger ledger = {.size = sizeof ledger};
    karst_snapshot_water_ledger(karst_world_snapshot(world), &ledger);
    return ledger.awake_columns;
}

static void tick(karst_world *world, int32_t steps) {
    for (int32_t i = 0; i < steps; i++) must(karst_world_tick_water(world, 1, &bench_error));
}

static karst_world *copy_of(const karst_world *world) {
    karst_world *copy;
    must(karst_world_from_snapshot(karst_world_snapshot(world), &copy, &bench_error));
    karst_world_limit_history(copy, 0);
    return copy;
}

// The flood of samples/flood.lua. A wider pond has its east shore, and the mine, in the same place.

#define FLOOD_POND_M 65.0

static double pond_shift(double across_m) {
    return across_m > FLOOD_POND_M ? across_m * 1.1 - FLOOD_POND_M : 0.0;
}

static double pond_ground(double x, double z, double across_m) {
    x -= pond_shift(across_m);
    z -= pond_shift(across_m) / 2.0;
    const double east = x - (48.0 + (FLOOD_POND_M - across_m) / 2.0), south = z - 64.0;
    const double angle = atan2(south, east);
    const double radius =
        across_m / 2.0 + 32.5 * (0.06 * sin(3.0 * angle) + 0.04 * cos(5.0 * angle + 1.0));
    const double out = ks_fmax(
        1.0 + (hypot(east, south) - radius) / (radius - (across_m - FLOOD_POND_M) / 2.0), 0.0);
    if (out < 1.0) return 3.0 * (out * out - 1.0);
    return (5.0 + 2.5 * sin(x / 13.0) * cos(z / 17.0)) * (1.0 - exp(-1.2 * (out - 1.0)));
}

static karst_world *breached(int32_t threads, double across_m) {
    const double x = pond_shift(across_m), z = 64.0 + x / 2.0;
    const int32_t size = 129 + (int32_t)x;
    karst_world *world = shaped(threads, size, size, 1.0, pond_ground, across_m);
    const karst_point level = {0.0, 0.0, 0.0};
    for (int32_t storey = 0; storey < 2; storey++) {
        const double y = storey ? -17.0 : -9.0;
        karst_shape box =
            karst_turned_box((karst_point){x + 73.0, y, z}, (karst_point){70.0, 4.0, 4.0}, level);
        box.radius_m = 0.75;
        dig(world, box);
        for (int32_t cut = 44; cut <= 92; cut += 12) {
            box = karst_turned_box((karst_point){x + cut, y, z}, (karst_point){3.5, 4.0, 38.0},
                                   level);
            box.radius_m = 0.75;
            dig(world, box);
        }
    }
    dig(world,
        karst_cylinder((karst_point){x + 102.0, 12.0, z}, (karst_point){x + 102.0, -19.0, z}, 2.0));
    const karst_point middle = {x + 48.0, 0.0, z};
    if (across_m > FLOOD_POND_M)
        must(karst_world_fill_basin(world, middle, 0.0, NULL, &bench_error));
    else
        must(karst_world_pour(world, middle, 5000.0, NULL, &bench_error));
    must(karst_world_flow(world, 5.0, NULL, &bench_error));
    dig(world,
        karst_capsule((karst_point){x + 48.0, -3.0, z}, (karst_point){x + 58.0, -8.0, z}, 1.5));
    return world;
}

// Runs a second, and returns the microseconds that count.
typedef double second_fn(karst_world *world, karst_view *view);

static double tick_second(karst_world *world, karst_view *view) {
    const double start = cpu_us();
    for (int32_t i = 0; i < STEPS; i++) {
        tick(world, 1);
        if (view) bench_settle(view, world);
    }
    return cpu_since(start);
}

// In milliseconds. Takes the world.
static double busiest(karst_world *world, karst_view *view, second_fn *second) {
    double costs[FLOOD_S], most = 0.0;
    for (int32_t s = 0; s < FLOOD_S; s++) {
        costs[s] = second(world, view);
        double sum = 0.0;
        for (int32_t i = ks_max(s - WINDOW_S + 1, 0); i <= s; i++) sum += costs[i];
        most = ks_fmax(most, sum);
    }
    require(awake_columns(world) > 0, "the flood is still running");
    karst_view_destroy(view);
    karst_world_destroy(world);
    return most / 1e3;
}

bench_row row_flood(void) {
    return (bench_row){busiest(breached(1, FLOOD_POND_M), NULL, tick_second), 0.0};
}

bench_row row_flood_meshes(void) {
    karst_world *world = breached(1, FLOOD_POND_M);
    karst_view *view;
    const karst_point eye = {70.0, 42.0, 128.0};
    must(karst_view_create(karst_snapshot_context(karst_world_snapshot(world)), NULL, &view,
                           &bench_error));
    must(karst_view_set_viewers(view, &eye, 1, &bench_error));
    bench_settle(view, world);
    return (bench_row){busiest(world, view, tick_second), 0.0};
}

// A sleep stands in for the rest of the game's frame.
static double background_second(karst_world *world, karst_view *view) {
    (void)view;
    double cost = 0.0;
    for (int32_t i = 0; i < STEPS; i++) {
        const double start = cpu_us();
        must(karst_world_start_water(world, 1, &bench_error));
        cost += cpu_since(start);
        while (!karst_world_poll_water(world)) usleep(500);
    }
    return cost;
}

bench_row row_background(void) {
    return (bench_row){busiest(breached(2, FLOOD_POND_M), NULL, background_second),
                       row_flood().ours};
}

bench_row row_breach(void) {
    return (bench_row){busiest(breached(1, 500.0), NULL, tick_second), row_flood().ours};
}

// Round lakes, 5 m deep in the middle.

static double lake_middle(double across_m) {
    return floor(across_m * 0.52) + 8.0;
}

static double lake_ground(double x, double z, double across_m) {
    const double out = hypot(x - lake_middle(across_m), z - lake_middle(across_m));
    return ks_fclamp((out - across_m / 2.0) / 2.0, -5.0, 3.0);
}

static karst_world *lake(double across_m, double spacing_m) {
    const double middle = lake_middle(across_m);
    const int32_t size = (int32_t)(2.0 * middle / spacing_m) + 1;
    karst_world *world = shaped(1, size, size, spacing_m, lake_ground, across_m);
    must(karst_world_fill_basin(world, (karst_point){middle, -1.0, middle}, 0.0, NULL,
                                &bench_error));
    tick(world, 5 * STEPS);
    return world;
}

// The median over some copies of the lake, in microseconds, until the water sleeps.
static double disturbed(double across_m, bool digs) {
    karst_world *world = lake(across_m, 1.0);
    const karst_point bed = {lake_middle(across_m), -5.0, lake_middle(across_m)};
    double costs[9];
    for (size_t i = 0; i < KS_COUNT(costs); i++) {
        karst_world *copy = copy_of(world);
        const double start = cpu_us();
        if (digs)
            dig(copy, karst_ball(bed, 0.75));
        else
            must(karst_world_remove_water(copy, bed, 0.01, NULL, &bench_error));
        while (awake_columns(copy)) tick(copy, 1);
        costs[i] = cpu_since(start);
        karst_world_destroy(copy);
    }
    karst_world_destroy(world);
    return median(costs, KS_COUNT(costs));
}

bench_row row_ten_litres(void) {
    return (bench_row){disturbed(500.0, false), disturbed(30.0, false)};
}

bench_row row_lake_dig(void) {
    return (bench_row){disturbed(500.0, true), disturbed(30.0, true)};
}

bench_row row_lake_memory(void) {
    karst_world *world = lake(3570.0, 4.0); // 10 km^2.
    const double bytes = (double)karst_world_memory(world, KARST_OWNER_WATER);
    karst_world_destroy(world);
    return (bench_row){bytes / 1e6, 0.0};
}

// A spring of 6 m^3/s in a winding bed that falls by 2%.

static double river_ground(double x, double z, double length_m) {
    const double aside = z - 32.0 - 12.0 * sin(x / 30.0);
    return 0.02 * (length_m - x) + ks_fmin(2.5, aside * aside / 8.0) + ks_fmax(4.0 - x, 0.0);
}

bench_row row_river(void) {
    karst_world *world = shaped(1, 505, 65, 1.0, river_ground, 500.0);
    karst_water_def settings = karst_water_def_default();
    settings.rim = KARST_RIM_OPEN;
    must(karst_world_set_water_settings(world, &settings, &bench_error));
    const karst_source_def spring = karst_spring((karst_point){8.0, 11.0, 35.0}, 6.0);
    must(karst_world_add_source(world, &spring, NULL, &bench_error));

    // In flood is when the front has just come to the river's end.
    karst_water_ledger ledger = {.size = sizeof ledger};
    while (ledger.escaped_m3 == 0.0) {
        must(karst_world_tick_water(world, STEPS, &bench_error));
        karst_snapshot_water_ledger(karst_world_snapshot(world), &ledger);
    }
    double costs[2];
    for (int32_t i = 0; i < 2; i++) {
        // Its discharge takes some minutes to become steady.
        for (int32_t s = 0; i && s < MOST_SETTLING_S && awake_columns(world); s += WINDOW_S)
            must(karst_world_tick_water(world, WINDOW_S * STEPS, &bench_error));
        const double start = cpu_us();
        tick(world, WINDOW_S * STEPS);
        costs[i] = cpu_since(start) / 1e3;
    }
    karst_world_destroy(world);
    return (bench_row){costs[1], costs[0]};
}
