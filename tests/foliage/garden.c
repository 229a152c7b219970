#include "garden.h"

static bool collect(void *user, const karst_plant *plant) {
    plant_list *list = user;
    list->items[list->count++] = *plant;
    return true;
}

plant_list all_plants(const karst_snapshot *snapshot) {
    const size_t count = karst_snapshot_plant_count(snapshot, 0);
    plant_list list = {calloc(count + 1, sizeof(karst_plant)), 0};
    karst_snapshot_plants(snapshot, karst_box_all(), collect, &list);
    assert_int_equal(list.count, count);
    return list;
}

size_t scatter(karst_world *world, int32_t kind, int32_t count, uint64_t seed) {
    karst_scatter_def def = karst_scatter_def_default(kind);
    def.count = count;
    def.seed = seed;
    size_t placed;
    assert_ok(karst_world_scatter(world, &def, &placed, &test_error));
    return placed;
}

int32_t add_kind(karst_world *world, const char *name, karst_plant_kind kind) {
    snprintf(kind.name, sizeof kind.name, "%s", name);
    int32_t id;
    assert_ok(karst_world_add_plant_kind(world, &kind, &id, &test_error));
    return id;
}

uint64_t add_plant(karst_world *world, int32_t kind, karst_point at) {
    const karst_plant_def def = karst_plant_def_default(kind, at);
    uint64_t id;
    assert_ok(karst_world_add_plant(world, &def, &id, &test_error));
    return id;
}

karst_plant plant_of(const karst_world *world, uint64_t id) {
    karst_plant plant;
    assert_true(karst_snapshot_plant(SNAP(world), id, &plant));
    return plant;
}

karst_point ground_of(const karst_plant *plant) {
    return P(plant->at.x, plant->at.y - plant->offset_m, plant->at.z);
}

karst_point rotated(const double quaternion[4], karst_point v) {
    const karst_point axis = {quaternion[0], quaternion[1], quaternion[2]};
    const karst_point twice = ks_scale(ks_cross(axis, v), 2.0);
    return ks_add(v, ks_add(ks_scale(twice, quaternion[3]), ks_cross(axis, twice)));
}

double gap_to_surface(const karst_snapshot *snapshot, const karst_plant *plant) {
    karst_hit hit;
    assert_ok(karst_snapshot_closest_point(snapshot, ground_of(plant), 2.0, &hit, &test_error));
    return hit.found ? hit.distance_m : HUGE_VAL;
}
