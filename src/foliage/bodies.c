// bodies.c: finds the plants whose capsules touch a box or a ray.
#include "foliage/bodies.h"

#include "collide/obstacles.h"

typedef struct finding {
    const karst_snapshot *snapshot;
    const ks_kind *kinds[256]; // Only those that collide.
    bool any;
    karst_box box;
    karst_plant_body_fn *visit;
    void *user;
} finding;

static bool note_kind(void *user, ks_key key, const ks_block *block) {
    finding *f = user;
    const ks_kind *kind = ks_block_data(block);
    if (kind->collision_radius_m > 0.0) f->kinds[key.x & 255] = kind, f->any = true;
    return true;
}

// The capsule's axis starts at the plant's foot, so that a trunk is as wide there as higher up.
static karst_body body_of(const ks_kind *kind, const ks_plant *stored) {
    const karst_plant plant = ks_plant_expand(stored);
    const double length = ks_fmax(kind->collision_height_m - kind->collision_radius_m, 0.0);
    const karst_point axis =
        ks_rotate(plant.rotation, (karst_point){0.0, length * plant.scale, 0.0});
    return (karst_body){plant.at, ks_add(plant.at, axis), kind->collision_radius_m * plant.scale};
}

static bool visit_tile(void *user, ks_key key, const ks_block *block) {
    (void)key;
    const finding *f = user;
    const ks_plant *plants = ks_block_data(block);
    for (size_t i = 0; i < ks_plant_count(block); i++) {
        const ks_kind *kind = f->kinds[plants[i].kind];
        if (!kind) continue;
        const double size_m = ks_fmax(kind->collision_radius_m, kind->collision_height_m);
        const double reach_m = size_m * plants[i].scale + fabsf(plants[i].offset_m);
        if (!ks_plant_within(ks_box_grow(f->box, reach_m), plants[i].ground)) continue;
        const karst_body body = body_of(kind, &plants[i]);
        if (ks_boxes_touch(f->box, ks_box_grow(ks_segment_box(body.a, body.b), body.radius_m)) &&
            !f->visit(f->user, plants[i].id, &body))
            return false;
    }
    return true;
}

// False if no kind collides.
static bool find_kinds(finding *f) {
    ks_tree_visit(f->snapshot->trees[KS_PLANT_KINDS], ks_span_all(), note_kind, f);
    return f->any;
}

static void find_in(finding *f, karst_box box) {
    f->box = box;
    ks_tree_scan(f->snapshot->trees[KS_PLANTS],
                 ks_plant_tiles_under(ks_box_grow(box, KARST_PLANT_TILE_M)), visit_tile, f);
}

void karst_snapshot_plant_bodies(const karst_snapshot *snapshot, karst_box box,
                                 karst_plant_body_fn *visit, void *user) {
    finding f = {.snapshot = snapshot, .visit = visit, .user = user};
    if (!ks_box_empty(box) && find_kinds(&f)) find_in(&f, box);
}

typedef struct casting {
    karst_point from, direction;
    double max_m;
    karst_hit *hit;
    uint64_t id;
} casting;

static bool cast_at(void *user, uint64_t id, const karst_body *body) {
    casting *ray = user;
    karst_hit hit;
    if (!ks_ray_enters_capsule(body, ray->from, ray->direction, ray->max_m, &hit)) return true;
    hit.part = KARST_PART_PLANT;
    *ray->hit = hit;
    ray->max_m = hit.distance_m;
    ray->id = id;
    return true;
}

uint64_t ks_plants_cast(const karst_snapshot *snapshot, karst_point from, karst_point direction,
                        double max_m, karst_hit *hit) {
    casting ray = {from, direction, max_m, hit, 0};
    finding f = {.snapshot = snapshot, .visit = cast_at, .user = &ray};
    if (!snapshot->trees[KS_PLANTS] || !find_kinds(&f)) return 0;

    // Clip the ray to the tiles that have plants.
    const ks_span tiles = ks_span_grow(ks_tree_bounds(snapshot->trees[KS_PLANTS]), 2);
    karst_box all = ks_samples_box(tiles, KARST_PLANT_TILE_M);
    all.min.y = -2.0 * KARST_MAX_PLANT_M, all.max.y = 2.0 * KARST_MAX_PLANT_M;
    double first, last;
    int32_t axis;
    if (!ks_ray_crosses_box(all, from, direction, &first, &last, &axis)) return 0;

    // Go along it a tile at a time, until something is hit.
    const double run = ks_length((karst_point){direction.x, 0.0, direction.z});
    const double stride_m = KARST_PLANT_TILE_M / ks_fmax(run, 1e-9);
    for (double done = ks_fmax(first, 0.0); done <= ks_fmin(last, ray.max_m);) {
        const double end = ks_fmin(done + stride_m, ray.max_m);
        find_in(&f, ks_segment_box(ks_add(from, ks_scale(direction, done)),
                                   ks_add(from, ks_scale(direction, end))));
        done += stride_m;
    }
    return ray.id;
}
