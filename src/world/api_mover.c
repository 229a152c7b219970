// api_mover.c: the queries that meet more than the ground: plants, water and the host's obstacles.
// All that is gathered first, since the host may not be called while a reader is open.
#include <karst/water.h>

#include "base/scope.h"
#include "collide/mover.h"
#include "foliage/bodies.h"
#include "world/world.h"

#define FIRST_ROOM 16

typedef struct gathering {
    karst_context *context;
    KS_VEC(karst_obstacle) obstacles;
    bool starved;
} gathering;

static bool add_plant(void *user, uint64_t id, const karst_body *body) {
    (void)id;
    gathering *g = user;
    const karst_obstacle capsule = {
        .kind = KARST_OBSTACLE_CAPSULE, .at = body->a, .to = body->b, .radius_m = body->radius_m};
    g->starved = !KS_PUSH(g->context, g->obstacles, capsule);
    return !g->starved;
}

// Asks again, with more room, until all of them fit.
static bool ask_host(gathering *g, const karst_mover_def *def, karst_box box) {
    for (size_t count = FIRST_ROOM; KS_RESERVE(g->context, g->obstacles, count);) {
        count = def->find_obstacles(def->user, &box, g->obstacles.items, g->obstacles.capacity);
        if (count > g->obstacles.capacity) continue;
        g->obstacles.count = count;
        return true;
    }
    return false;
}

static karst_result gather(gathering *g, const karst_snapshot *snapshot, const karst_mover_def *def,
                           karst_box box, karst_error *error) {
    if (def->find_obstacles && !ask_host(g, def, box)) return KS_NO_MEMORY(error);
    for (size_t i = 0; i < g->obstacles.count; i++)
        KS_TRY(ks_obstacle_check(&g->obstacles.items[i], error));
    for (size_t i = 0; i < def->obstacle_count; i++) {
        karst_obstacle obstacle = def->obstacles[i];
        KS_TRY(ks_obstacle_check(&obstacle, error));
        if (ks_boxes_touch(box, ks_obstacle_bounds(&obstacle)) &&
            !KS_PUSH(g->context, g->obstacles, obstacle))
            return KS_NO_MEMORY(error);
    }
    if (def->plants) karst_snapshot_plant_bodies(snapshot, box, add_plant, g);
    return ks_reads_check(g->context, g->starved ? KS_NO_MEMORY(error) : KARST_OK, error);
}

// With all that lies within `reach_m` of a mover at `feet`. After a failure there is none to close.
static karst_result open_scene(const karst_snapshot *snapshot, const karst_mover_def *def,
                               karst_point feet, double reach_m, ks_scene *scene,
                               karst_error *error) {
    const karst_box axis = {feet, {feet.x, feet.y + def->height_m, feet.z}};
    gathering g = {.context = snapshot->context};
    karst_result result = gather(&g, snapshot, def, ks_box_grow(axis, reach_m), error);
    if (result == KARST_OK) result = ks_reader_open(&scene->reader, snapshot, error);
    scene->obstacles = g.obstacles.items;
    scene->count = g.obstacles.count;
    if (result != KARST_OK) ks_free(g.context, g.obstacles.items);
    return result;
}

static karst_result close_scene(ks_scene *scene, karst_error *error) {
    ks_free(scene->reader.snapshot->context, scene->obstacles);
    return ks_reader_close(&scene->reader, error);
}

static karst_result read_def(karst_mover_def *full, const karst_mover_def *def,
                             karst_error *error) {
    *full = karst_mover_def_default();
    KS_TRY(karst_def_read(full, sizeof *full, def, error));
    KS_TRY(karst_params_check(karst_mover_params(), full, error));
    if (full->height_m < 2.0 * full->radius_m)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "height is %g m, which is less than two radii",
                       full->height_m);
    if (full->obstacle_count && !full->obstacles)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "obstacles is NULL, but has a count");
    return KARST_OK;
}

// The surface of the water that a mover may climb out of. Beside a bank its own column may be dry
// and over the bank it is, so this also looks behind it.
static double water_y(const karst_snapshot *snapshot, const karst_mover_def *def,
                      const karst_mover *mover, karst_point motion) {
    const double run = ks_length((karst_point){motion.x, 0.0, motion.z});
    if (def->bank_m == 0.0 || run < KS_TOUCHING) return -HUGE_VAL;
    const karst_point back = {-motion.x / run, 0.0, -motion.z / run};
    for (int32_t i = 0; i < (mover->climbing ? 5 : 2); i++) {
        karst_point at = ks_add(mover->feet, ks_scale(back, i * ks_fmax(def->radius_m, 0.35)));
        at.y += def->radius_m;
        karst_water_sample water = {.size = sizeof water};
        if (!karst_snapshot_water_under(snapshot, at, &water)) continue;
        const double over_feet = water.level_m - mover->feet.y;
        if (over_feet <= def->height_m + def->radius_m &&
            (mover->climbing || over_feet > def->step_m))
            return water.level_m;
    }
    return -HUGE_VAL;
}

karst_result karst_snapshot_move(const karst_snapshot *snapshot, const karst_mover_def *def,
                                 karst_mover *mover, karst_point motion, karst_error *error) {
    karst_mover_def full;
    karst_mover given = karst_mover_at((karst_point){0.0, 0.0, 0.0});
    KS_TRY(read_def(&full, def, error));
    KS_TRY(karst_def_read(&given, sizeof given, mover, error));
    // A mover that has no room for `climbing` could start a climb, but not finish it.
    if (mover->size <= offsetof(karst_mover, climbing)) full.bank_m = 0.0;
    KS_TRY(ks_check_point(given.feet, "feet", error));
    KS_TRY(ks_check_point(motion, "motion", error));
    const double surface_y = water_y(snapshot, &full, &given, motion);
    const double climb_m =
        surface_y > -HUGE_VAL ? full.height_m + full.bank_m + 4.0 * full.radius_m : 0.0;
    ks_scene scene;
    KS_TRY(open_scene(snapshot, &full, given.feet, ks_move_reach_m(&full, motion) + climb_m, &scene,
                      error));
    const karst_mover moved = ks_move(&scene, &full, &given, motion, surface_y);
    KS_TRY(close_scene(&scene, error));
    ks_struct_write(mover, &moved, sizeof moved);
    return KARST_OK;
}

karst_result karst_snapshot_find_stand(const karst_snapshot *snapshot, const karst_mover_def *def,
                                       karst_point point, double max_m, karst_stand *stand,
                                       karst_error *error) {
    KS_TRY(ks_report_check(stand, error));
    ks_struct_write(stand, &(karst_stand){0}, sizeof(karst_stand));
    karst_mover_def full;
    KS_TRY(read_def(&full, def, error));
    KS_TRY(ks_check_point(point, "point", error));
    const double most_m = KARST_MAX_STAND_CELLS * ks_layout_of(snapshot)->cell;
    if (!(max_m >= 0.0 && max_m <= most_m))
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "max is %g, but must be from 0 to %g m", max_m,
                       most_m);
    const double reach_m = max_m + ks_move_reach_m(&full, (karst_point){0.0, full.radius_m, 0.0});
    ks_scene scene;
    KS_TRY(open_scene(snapshot, &full, point, reach_m, &scene, error));
    const karst_mover found = ks_find_stand(&scene, &full, point, max_m);
    KS_TRY(close_scene(&scene, error));
    const karst_stand place = {.feet = found.feet,
                               .normal = found.ground_normal,
                               .distance_m = ks_length(ks_sub(found.feet, point)),
                               .material = found.ground_material,
                               .found = true};
    if (found.grounded) ks_struct_write(stand, &place, sizeof place);
    return KARST_OK;
}

karst_result karst_snapshot_raycast_with_plants(const karst_snapshot *snapshot,
                                                const karst_ray *ray, karst_hit *hit,
                                                uint64_t *plant, karst_error *error) {
    if (plant) *plant = 0;
    KS_TRY(karst_snapshot_raycast(snapshot, ray, hit, error));
    karst_point direction = ray->direction;
    KS_TRY(ks_check_direction(&direction, error));
    if (hit->inside) return KARST_OK; // Roots do not count.
    const uint64_t id = ks_plants_cast(snapshot, ray->from, direction,
                                       hit->found ? hit->distance_m : ray->max_m, hit);
    if (plant) *plant = id;
    return ks_reads_check(snapshot->context, KARST_OK, error);
}
