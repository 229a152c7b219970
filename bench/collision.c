// collision.c: the rows about colliders and rays.
#include <karst/query.h>

#include "bench.h"
#include "collide/collider.h"

#define REPEATS 21
#define RAYS 20000
#define RAY_M 18.0

typedef struct arrays {
    float *positions;
    uint32_t *indices;
    size_t vertex_count, triangle_count;
} arrays;

static arrays arrays_for(size_t vertices, size_t triangles) {
    return (arrays){bench_alloc(3 * vertices + 1, sizeof(float)),
                    bench_alloc(3 * triangles, sizeof(uint32_t)), 0, 0};
}

static peer_mesh mesh_of(const arrays *a) {
    return (peer_mesh){a->positions, a->indices, a->vertex_count, a->triangle_count};
}

static void append(arrays *to, const ks_surface *surface, double unit_m) {
    static const int32_t corners[6] = {0, 1, 2, 0, 2, 3};
    for (uint32_t q = 0; q < surface->net.run_ends[KS_RUN_BRIDGES - 1];
         q++, to->triangle_count += 2)
        for (size_t c = 0; c < 6; c++)
            to->indices[3 * to->triangle_count + c] =
                (uint32_t)to->vertex_count + surface->net.quads[q].corners[corners[c]];
    for (uint32_t v = 0; v < surface->net.vertex_count; v++, to->vertex_count++) {
        const karst_point p =
            ks_node_point(surface->node, unit_m, surface->net.vertices[v].position);
        for (int32_t axis = 0; axis < 3; axis++)
            to->positions[3 * to->vertex_count + (size_t)axis] = (float)ks_axis(p, axis);
    }
}

static const ks_surface *surface_of(const bench_scene *scene, size_t index) {
    const ks_surface *surface;
    require(ks_surface_build(&scene->field, scene->nodes[index], KS_BUILD_PLAIN, scene->scratch,
                             &surface, NULL) &&
                surface,
            "a node is built");
    return surface;
}

bench_row row_collider_build(void) {
    const bench_scene *scene = the_scene();
    const size_t count = scene->node_count;
    double *ours = bench_alloc(count * REPEATS, sizeof(double)),
           *peer = bench_alloc(count * REPEATS, sizeof(double));
    arrays triangles = arrays_for(KS_MAX_VERTICES, 2 * KS_MAX_QUADS);
    for (size_t turn = 0; turn < count * REPEATS; turn++) {
        const size_t at = turn % count * REPEATS + turn / count;
        const ks_surface *surface = surface_of(scene, turn % count);
        const ks_collider *collider;
        double start = now_us();
        require(ks_collider_build(scene->context, surface, scene->scratch, &collider) && collider,
                "a collider is built");
        ours[at] = now_us() - start;
        triangles.vertex_count = triangles.triangle_count = 0;
        append(&triangles, surface, scene->field.layout->cell / KS_UNITS);
        start = now_us();
        embree_scene *built = embree_build(mesh_of(&triangles), false);
        peer[at] = now_us() - start;
        require(2 * (size_t)collider->quad_count == triangles.triangle_count,
                "both hold the same triangles");
        embree_free(built);
        ks_collider_release(scene->context, collider);
        ks_surface_release(scene->context, surface);
    }
    bench_row row = {0.0, 0.0};
    for (size_t i = 0; i < count; i++) {
        row.ours += median(ours + i * REPEATS, REPEATS) / (double)count;
        row.peer += median(peer + i * REPEATS, REPEATS) / (double)count;
    }
    free(ours), free(peer), free(triangles.positions), free(triangles.indices);
    return row;
}

// From the air within 2 m of the ground, in any direction. Floats, so that both get the same ray.
static void make_ray(const karst_snapshot *snapshot, uint64_t *seed, float numbers[6],
                     karst_ray *ray) {
    do {
        const karst_point near = scene_surface_point(snapshot, seed);
        for (int32_t axis = 0; axis < 3; axis++) {
            numbers[axis] = (float)(ks_axis(near, axis) + 2.0 * ks_random_unit(seed) - 1.0);
            numbers[3 + axis] = (float)(2.0 * ks_random_unit(seed) - 1.0);
        }
        *ray = (karst_ray){
            {numbers[0], numbers[1], numbers[2]}, {numbers[3], numbers[4], numbers[5]}, RAY_M};
    } while (ks_length(ray->direction) > 1.0 || ks_length(ray->direction) < 0.1 ||
             karst_snapshot_is_solid(snapshot, ray->from));
    const double length = ks_length(ray->direction);
    for (int32_t axis = 3; axis < 6; axis++) numbers[axis] = (float)(numbers[axis] / length);
    ray->direction = (karst_point){numbers[3], numbers[4], numbers[5]};
}

bench_row row_ray(void) {
    static float numbers[RAYS][6], theirs[RAYS];
    static karst_ray rays[RAYS];
    static double distances[RAYS];
    const bench_scene *scene = the_scene();
    const karst_snapshot *snapshot = scene->field.snapshot;
    arrays all = arrays_for(scene->node_count * 8192, scene->node_count * 16384);
    for (size_t i = 0; i < scene->node_count; i++) {
        const ks_surface *surface = surface_of(scene, i);
        append(&all, surface, scene->field.layout->cell / KS_UNITS);
        ks_surface_release(scene->context, surface);
    }
    embree_scene *built = embree_build(mesh_of(&all), true);
    uint64_t seed = 2;
    for (size_t i = 0; i < RAYS; i++) make_ray(snapshot, &seed, numbers[i], &rays[i]);
    double ours[REPEATS], peer[REPEATS];
    for (size_t r = 0; r < REPEATS; r++) {
        const double start = now_us();
        for (size_t i = 0; i < RAYS; i++) {
            karst_hit hit;
            karst_snapshot_raycast(snapshot, &rays[i], &hit, NULL);
            distances[i] = hit.found ? hit.distance_m : -1.0;
        }
        const double middle = now_us();
        for (size_t i = 0; i < RAYS; i++)
            theirs[i] = embree_ray(built, numbers[i], numbers[i] + 3, (float)RAY_M);
        ours[r] = (middle - start) * 1000.0 / RAYS;
        peer[r] = (now_us() - middle) * 1000.0 / RAYS;
    }
    size_t apart = 0;
    for (size_t i = 0; i < RAYS; i++) {
        require(theirs[i] < 0.0F || (distances[i] >= 0.0 && distances[i] < theirs[i] + 0.01),
                "no ray leaks");
        apart += fabs(distances[i] - theirs[i]) > 0.001;
    }
    require(apart < RAYS / 1000, "all but grazing rays hit within 1 mm of Embree's");
    embree_free(built);
    free(all.positions), free(all.indices);
    return (bench_row){median(ours, REPEATS), median(peer, REPEATS)};
}
