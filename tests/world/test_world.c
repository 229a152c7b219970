// Snapshots, history and word of changes, through the public API.
#include <karst/foliage.h>
#include <karst/query.h>
#include <karst/splines.h>
#include <karst/stroke.h>
#include <karst/volume.h>

#include "base/maths.h"
#include "support/scenes.h"

static const karst_point middle = {32.0, 0.0, 32.0};

static karst_result raise_one(karst_world *world) {
    const uint16_t height = 40000;
    return karst_world_write_heights(world, (karst_rect){63, 63, 1, 1}, &height, &test_error);
}

TEST(an_edit_copies_only_what_it_touches_and_old_snapshots_stay) {
    test_heap heap = {0};
    karst_world_def def = test_flat_def();
    def.context = test_context(&heap, 1);
    def.width = 16385, def.height = 16001;
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    karst_context_release(def.context);
    const karst_snapshot *old = karst_snapshot_retain(karst_world_snapshot(world));
    const karst_point far = {16383.0, -3.0, 15999.0};
    const long long before = heap.live_bytes;
    test_dig(world, far, 0.75);
    assert_ok(raise_one(world));
    assert_true(heap.live_bytes - before < 100000);
    assert_int_equal(karst_snapshot_version(karst_world_snapshot(world)),
                     karst_snapshot_version(old) + 2);
    assert_false(karst_snapshot_is_solid(karst_world_snapshot(world), far));
    karst_world_destroy(world);
    assert_true(karst_snapshot_is_solid(old, far));
    assert_near(karst_snapshot_height(old, 63.0, 63.0), 0.0, 0.0);
    karst_snapshot_release(old);
    assert_int_equal(heap.live_bytes, 0);
}

TEST(a_walk_through_history_meets_each_hash) {
    karst_world *world = test_flat_world(NULL);
    uint64_t hashes[41] = {test_hash(world)}, seed = 1;
    size_t at = 0;
    while (at < 40) {
        test_random_edit(world, (karst_box){{20, 0, 20}, {30, 0, 30}}, 1.5, &seed);
        at = karst_world_undo_count(world);
        hashes[at] = test_hash(world);
    }
    assert_fails(karst_world_redo(world, &test_error), KARST_ERR_STATE, "nothing to redo");
    for (int32_t i = 0; i < 400; i++) {
        const uint64_t version = karst_snapshot_version(karst_world_snapshot(world));
        const bool back = at == 40 || (at > 0 && test_integer(&seed, 0, 2));
        assert_ok(back ? karst_world_undo(world, &test_error)
                       : karst_world_redo(world, &test_error));
        at = back ? at - 1 : at + 1;
        assert_true(test_hash(world) == hashes[at] &&
                    karst_snapshot_version(karst_world_snapshot(world)) > version);
        assert_int_equal(karst_world_redo_count(world), 40 - at);
    }
    assert_ok(raise_one(world));
    assert_int_equal(karst_world_redo_count(world), 0);
    assert_string_equal(karst_world_undo_name(world, 0), "Write heights");
    karst_world_destroy(world);
}

TEST(the_hash_knows_nothing_of_history) {
    karst_world *a = test_flat_world(NULL), *b = test_flat_world(NULL);
    const uint64_t flat = test_hash(a);
    const uint16_t zero = 32768;
    assert_ok(raise_one(a));
    assert_true(test_hash(a) != flat);
    assert_ok(karst_world_write_heights(a, (karst_rect){63, 63, 1, 1}, &zero, &test_error));
    assert_true(test_hash(a) == flat);
    test_dig(a, middle, 2.0), test_dig(a, (karst_point){33, 0, 32}, 1.5);
    test_dig(b, (karst_point){33, 0, 32}, 1.5), test_dig(b, middle, 2.0);
    assert_true(test_hash(a) == test_hash(b));
    karst_world_destroy(a), karst_world_destroy(b);
}

TEST(groups_nest_and_cancel) {
    test_heap heap = {0};
    karst_world *world = test_flat_world(&heap);
    const uint64_t flat = test_hash(world);
    assert_ok(karst_world_begin_group(world, "Both", &test_error));
    test_dig(world, middle, 1.0);
    const uint64_t dug = test_hash(world);
    assert_ok(karst_world_begin_group(world, "Inner", &test_error));
    assert_ok(raise_one(world));
    assert_fails(karst_world_undo(world, &test_error), KARST_ERR_STATE, "inside a group");
    test_heap_fail_after(&heap, 0);
    karst_world_cancel_group(world);
    karst_world_end_group(world);
    test_heap_recover(&heap);
    assert_true(test_hash(world) == dug);
    assert_int_equal(karst_world_undo_count(world), 1);
    assert_string_equal(karst_world_undo_name(world, 0), "Both");
    assert_ok(karst_world_undo(world, &test_error));
    assert_true(test_hash(world) == flat);
    karst_world_destroy(world);
    assert_int_equal(heap.live_bytes, 0);
}

TEST(history_keeps_to_its_limit) {
    test_heap heap = {0};
    karst_world *world = test_flat_world(&heap);
    karst_world_limit_history(world, 200000);
    for (int32_t i = 0; i < 200; i++) test_dig(world, middle, 1.0 + i * 0.005);
    assert_in_range(karst_world_undo_count(world), 2, 50);
    const long long held = heap.live_bytes,
                    claimed = (long long)karst_world_memory(world, KARST_OWNER_HISTORY);
    assert_in_range(claimed, 100000, 200000);
    karst_world_limit_history(world, 0);
    assert_near((double)(held - heap.live_bytes), (double)claimed, 0.1 * claimed);
    test_dig(world, middle, 3.0);
    assert_int_equal(karst_world_undo_count(world), 0);
    karst_world_destroy(world);
}

typedef struct listener {
    karst_world *world;
    karst_change last;
    int32_t calls;
} listener;

static void listen(void *user, const karst_change *change) {
    listener *l = user;
    l->last = *change;
    l->calls++;
    assert_int_equal(change->version, karst_snapshot_version(karst_world_snapshot(l->world)));
    assert_fails(raise_one(l->world), KARST_ERR_STATE, "listener");
}

TEST(listeners_hear_the_box_version_and_kind) {
    listener l = {.world = test_flat_world(NULL)};
    assert_ok(karst_world_subscribe(l.world, listen, &l, &test_error));
    for (int32_t i = 1; i <= 2; i++) {
        if (i == 1)
            test_dig(l.world, (karst_point){20.0, -5.0, 30.0}, 2.0);
        else
            assert_ok(karst_world_undo(l.world, &test_error));
        assert_int_equal(l.calls, i);
        assert_int_equal(l.last.kind, KARST_CHANGE_VOLUME);
        // The ball, its ramp of two cells, and the three that the mesh can feel it from.
        assert_near(l.last.box.min.x, 17.0, 0.3), assert_near(l.last.box.max.y, -2.0, 0.3),
            assert_near(l.last.box.max.z, 33.0, 0.3);
    }
    assert_ok(raise_one(l.world));
    assert_int_equal(l.last.kind, KARST_CHANGE_HEIGHTS);
    assert_near(l.last.box.min.x, 60.25, 0.0);
    assert_ok(raise_one(l.world)); // Changes nothing.
    karst_world_unsubscribe(l.world, listen, &l);
    test_dig(l.world, middle, 1.0);
    assert_int_equal(l.calls, 3);
    karst_world_destroy(l.world);
}

static void cancel(void *user, const karst_change *change) {
    (void)change;
    karst_world_cancel_group(user);
}

TEST(a_listener_can_cancel_the_group) {
    karst_world *world = test_flat_world(NULL);
    const uint64_t flat = test_hash(world);
    assert_ok(karst_world_subscribe(world, cancel, world, &test_error));
    assert_ok(karst_world_begin_group(world, "Refused", &test_error));
    test_dig(world, middle, 1.0);
    assert_true(test_hash(world) == flat);
    assert_fails(karst_world_undo(world, &test_error), KARST_ERR_STATE, "nothing to undo");
    karst_world_destroy(world);
}

static karst_result paint_sand(karst_world *world) {
    const uint8_t sand[4] = {0, 55, 200, 255}, *weights = sand;
    const int32_t id = KARST_SAND;
    return karst_world_write_weights(world, (karst_rect){63, 63, 2, 2}, &id, &weights, 1,
                                     &test_error);
}

TEST(blended_weights_make_room) {
    karst_world *world = test_flat_world(NULL);
    assert_ok(paint_sand(world));
    uint8_t grass[4];
    assert_ok(karst_snapshot_read_weights(karst_world_snapshot(world), (karst_rect){63, 63, 2, 2},
                                          KARST_GRASS, grass, &test_error));
    assert_memory_equal(grass, ((uint8_t[]){255, 200, 55, 0}), 4);
    assert_fails(karst_snapshot_read_weights(karst_world_snapshot(world),
                                             (karst_rect){64, 63, 2, 2}, KARST_GRASS, grass,
                                             &test_error),
                 KARST_ERR_ARGUMENT, "does not lie in");
    karst_world_destroy(world);
}

static karst_world *cliff(test_heap *heap) {
    karst_world *world = test_flat_world(heap);
    assert_ok(raise_one(world));
    return world;
}

static karst_result paint_default(karst_world *world) {
    return karst_world_paint_default(world, &test_error);
}
static karst_result undo(karst_world *world) {
    return karst_world_undo(world, &test_error);
}

TEST(the_default_paint_puts_rock_on_cliffs) {
    karst_world *world = cliff(NULL);
    assert_ok(paint_default(world));
    uint8_t rock[3];
    assert_ok(karst_snapshot_read_weights(karst_world_snapshot(world), (karst_rect){60, 63, 3, 1},
                                          KARST_ROCK, rock, &test_error));
    assert_memory_equal(rock, ((uint8_t[]){0, 0, 255}), 3);
    karst_world_destroy(world);
}

TEST(edits_without_memory_change_nothing) {
    test_starve(test_flat_world, raise_one);
    test_starve(test_flat_world, paint_sand);
    test_starve(cliff, paint_default);
    test_starve(cliff, undo);
}

TEST(bad_definitions_are_refused_by_name) {
    karst_world *world;
    karst_world_def def = test_flat_def();
    def.width = 1;
    assert_fails(karst_world_create(&def, &world, &test_error), KARST_ERR_ARGUMENT, "width");
    def = test_flat_def(), def.spacing_z_m = NAN;
    assert_fails(karst_world_create(&def, &world, &test_error), KARST_ERR_ARGUMENT, "spacing");
    def = test_flat_def(), def.high_m = def.low_m;
    assert_fails(karst_world_create(&def, &world, &test_error), KARST_ERR_ARGUMENT, "range");
    def = test_flat_def(), def.spacing_x_m = 1e5;
    assert_fails(karst_world_create(&def, &world, &test_error), KARST_ERR_LIMIT, "km");
    def = test_flat_def(), def.size = 0;
    assert_fails(karst_world_create(&def, &world, &test_error), KARST_ERR_ARGUMENT, "_default()");
    // A program built before the later fields existed gets their defaults.
    def = test_flat_def(), def.size = offsetof(karst_world_def, cell_m), def.cell_m = -1.0;
    assert_ok(karst_world_create(&def, &world, &test_error));
    karst_world_destroy(world);
}

static void join_volume(void *user, const karst_change *change) {
    karst_box *sum = user;
    if (change->kind == KARST_CHANGE_VOLUME) *sum = ks_box_join(*sum, change->box);
}

static void count_dirty(void *user, const karst_dirty *dirty) {
    *(int32_t *)user += dirty->rect.width * dirty->rect.height;
}

TEST(all_of_a_snapshot_differs_from_nothing) {
    karst_world *world = test_flat_world(NULL);
    const karst_dig_def dig = karst_dig_def_default(karst_ball(middle, 2.0));
    assert_ok(karst_world_dig(world, &dig, NULL, &test_error));
    karst_box sum = ks_box_none();
    karst_snapshot_compare(NULL, karst_world_snapshot(world), join_volume, &sum);
    assert_near(sum.min.x, 29.0, 1.0);
    assert_near(sum.max.z, 35.0, 1.0);
    int32_t vertices = 0;
    assert_ok(karst_snapshot_dirty(NULL, karst_world_snapshot(world), count_dirty, &vertices,
                                   &test_error));
    assert_int_equal(vertices, 66 * 66); // Two components each way, which share a border.
    karst_world_destroy(world);
}

TEST(a_report_with_no_size_is_refused) {
    karst_world *world = test_flat_world(NULL);
    const karst_dig_def dig = karst_dig_def_default(karst_ball(middle, 2.0));
    assert_fails(karst_world_dig(world, &dig, &(karst_edit_report){0}, &test_error),
                 KARST_ERR_ARGUMENT, "size");
    const karst_pointer at = karst_pointer_at(32.0, 32.0);
    assert_fails(karst_world_stroke(world, NULL, &at, 1, &(karst_stroke_report){0}, &test_error),
                 KARST_ERR_ARGUMENT, "size");
    assert_int_equal(karst_world_undo_count(world), 0);
    karst_world_destroy(world);
}

TEST(a_program_built_for_1_0_keeps_the_fields_that_it_does_not_know) {
    karst_world *world = test_flat_world(NULL);
    const karst_spline_point points[] = {{{8, 0, 8}, 3, 2}, {{24, 0, 8}, 3, 2}};
    karst_spline_def road = karst_spline_def_default();
    road.points = points, road.count = 2, road.tunnel_under_m = 5.0;
    karst_plant_kind kind = karst_plant_kind_default();
    strcpy(kind.name, "fern");
    kind.cover = 2.0;
    int32_t road_id, kind_id;
    assert_ok(karst_world_add_spline(world, &road, &road_id, &test_error));
    assert_ok(karst_world_add_plant_kind(world, &kind, &kind_id, &test_error));

    road.size = offsetof(karst_spline_def, tunnel_under_m), road.clearance_m = 3.0;
    kind.size = offsetof(karst_plant_kind, min_water_m), kind.spacing_m = 3.0;
    assert_ok(karst_world_set_spline(world, road_id, &road, &test_error));
    assert_ok(karst_world_set_plant_kind(world, kind_id, &kind, &test_error));

    road = karst_spline_def_default(), kind = karst_plant_kind_default();
    assert_true(karst_snapshot_spline(karst_world_snapshot(world), road_id, &road));
    assert_true(karst_snapshot_plant_kind(karst_world_snapshot(world), kind_id, &kind));
    assert_true(road.clearance_m == 3.0 && road.tunnel_under_m == 5.0);
    assert_true(kind.spacing_m == 3.0 && kind.cover == 2.0);
    karst_world_destroy(world);
}

TEST_MAIN(T(a_program_built_for_1_0_keeps_the_fields_that_it_does_not_know),
          T(all_of_a_snapshot_differs_from_nothing), T(a_report_with_no_size_is_refused),
          T(a_listener_can_cancel_the_group),
          T(an_edit_copies_only_what_it_touches_and_old_snapshots_stay),
          T(a_walk_through_history_meets_each_hash), T(the_hash_knows_nothing_of_history),
          T(groups_nest_and_cancel), T(history_keeps_to_its_limit),
          T(listeners_hear_the_box_version_and_kind), T(blended_weights_make_room),
          T(the_default_paint_puts_rock_on_cliffs), T(edits_without_memory_change_nothing),
          T(bad_definitions_are_refused_by_name))
