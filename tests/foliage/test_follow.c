#include <karst/save.h>
#include <karst/splines.h>
#include <karst/water.h>

#include "garden.h"

typedef struct events {
    const karst_snapshot *before, *after;
    karst_box near; // Nothing may happen outside it.
    size_t counts[3], tiles;
    uint64_t last_id;
} events;

static void note_tile(void *user, const karst_plant_tile *tile) {
    events *seen = user;
    seen->tiles++;
    seen->last_id = 0;
    assert_int_equal(tile->count,
                     karst_snapshot_plant_instances(seen->after, tile->x, tile->z, NULL, 0));
}

static void note_plant(void *user, karst_plant_event event, const karst_plant *plant) {
    events *seen = user;
    assert_true(plant->id > seen->last_id); // So none comes twice.
    seen->last_id = plant->id;
    seen->counts[event]++;
    assert_int_equal(karst_snapshot_plant(seen->before, plant->id, NULL),
                     event != KARST_PLANT_ADDED);
    assert_int_equal(karst_snapshot_plant(seen->after, plant->id, NULL),
                     event != KARST_PLANT_REMOVED);
    assert_true(ks_boxes_touch(seen->near, (karst_box){plant->at, plant->at}));
}

static events events_between(const karst_snapshot *before, const karst_snapshot *after,
                             karst_box near) {
    events seen = {.before = before, .after = after, .near = near};
    karst_snapshot_compare_plants(before, after, note_tile, note_plant, &seen);
    assert_int_equal(karst_snapshot_plant_count(after, 0), karst_snapshot_plant_count(before, 0) +
                                                               seen.counts[KARST_PLANT_ADDED] -
                                                               seen.counts[KARST_PLANT_REMOVED]);
    return seen;
}

static void raise_square(karst_world *world, karst_rect rect, int steps) {
    static uint16_t heights[65 * 65];
    assert_ok(karst_snapshot_read_heights(SNAP(world), rect, heights, &test_error));
    for (size_t i = 0; i < ks_rect_area(rect); i++) heights[i] = (uint16_t)(heights[i] + steps);
    assert_ok(karst_world_write_heights(world, rect, heights, &test_error));
}

// Triangles cut the corners of edits and of built ground.
static bool stands(void *user, const karst_plant *plant) {
    assert_near(gap_to_surface(user, plant), 0.0, 0.15);
    return true;
}

TEST(plants_do_not_float_vanish_far_from_an_edit_or_come_back) {
    karst_world_def def = test_flat_def();
    def.width = def.height = 129;
    def.origin_x_m = def.origin_z_m = -64.0;
    karst_world *world = test_hills(def, 4.0, 1);
    karst_plant_kind kind = karst_plant_kind_default();
    kind.spacing_m = 0.4;
    kind.min_offset_m = -0.3;
    assert_int_equal(scatter(world, add_kind(world, "fern", kind), 10000, 1), 10000);
    const karst_snapshot *first = karst_snapshot_retain(SNAP(world));
    uint64_t seed = 2;
    size_t removed = 0, moved = 0;
    for (int i = 0; i < 160; i++) {
        const int32_t x = test_integer(&seed, -20, 20), z = test_integer(&seed, -20, 20);
        const karst_box near = {{x - 8, -99, z - 8}, {x + 8, 99, z + 8}};
        const karst_snapshot *before = karst_snapshot_retain(SNAP(world));
        if (i % 4)
            test_random_edit(world, (karst_box){{x, 0, z}, {x, 0, z}}, 2.0, &seed);
        else
            raise_square(world, (karst_rect){x + 61, z + 61, 7, 7}, test_integer(&seed, -900, 900));
        const events seen = events_between(before, SNAP(world), near);
        assert_int_equal(seen.counts[KARST_PLANT_ADDED], 0);
        removed += seen.counts[KARST_PLANT_REMOVED], moved += seen.counts[KARST_PLANT_MOVED];
        karst_snapshot_plants(SNAP(world), near, stands, (void *)SNAP(world));
        if (i % 5 == 0 && karst_snapshot_hash(before) != test_hash(world)) {
            const karst_snapshot *after = karst_snapshot_retain(SNAP(world));
            assert_ok(karst_world_undo(world, &test_error));
            assert_int_equal(events_between(before, SNAP(world), near).tiles, 0);
            assert_int_equal(events_between(after, SNAP(world), near).counts[KARST_PLANT_ADDED],
                             seen.counts[KARST_PLANT_REMOVED]);
            assert_ok(karst_world_redo(world, &test_error));
            karst_snapshot_release(after);
        }
        karst_snapshot_release(before);
    }
    assert_true(removed > 100 && moved > 300);
    assert_int_equal(
        events_between(first, SNAP(world), karst_box_all()).counts[KARST_PLANT_REMOVED], removed);

    karst_world *opened;
    assert_ok(karst_snapshot_save(SNAP(world), test_path("garden.karst"), NULL, &test_error));
    assert_ok(karst_world_open(test_path("garden.karst"), NULL, &opened, &test_error));
    assert_int_equal(events_between(SNAP(world), SNAP(opened), karst_box_all()).tiles, 0);
    const karst_point at = {40, karst_snapshot_height(SNAP(world), 40, 40), 40};
    test_dig(opened, at, 3.0);
    assert_true(events_between(SNAP(world), SNAP(opened), ks_box_grow((karst_box){at, at}, 4.0))
                    .counts[KARST_PLANT_REMOVED] > 5);
    test_dig(world, at, 3.0);
    assert_true(test_hash(world) == test_hash(opened));
    karst_snapshot_release(first);
    karst_world_destroy(opened);
    karst_world_destroy(world);
}

TEST(plants_ride_the_landscape_keep_their_offset_and_return_exactly) {
    karst_world *world = test_flat_world(NULL);
    karst_plant_def def = karst_plant_def_default(KARST_BOULDER, P(30.3, 0, 30.6));
    def.offset_m = -0.25;
    uint64_t rock;
    assert_ok(karst_world_add_plant(world, &def, &rock, &test_error));
    test_dig(world, P(40, -6, 40), 2.0);
    test_dig(world, P(30, -1.6, 30), 1.0); // Bricks under the boulder, which leave its ground.
    const uint64_t moss = add_plant(world, KARST_BUSH, P(40, -7, 40));
    const uint64_t pine = add_plant(world, KARST_PINE, P(40, 9, 40)), hash = test_hash(world);
    assert_near(plant_of(world, moss).at.y, -8.0, 0.03);

    raise_square(world, (karst_rect){0, 0, 65, 65}, 5 * 1024);
    assert_near(plant_of(world, rock).at.y, 4.75, 1e-6);
    assert_near(plant_of(world, pine).at.y, 5.0, 1e-6);
    assert_near(plant_of(world, moss).at.y, -8.0, 0.03);
    raise_square(world, (karst_rect){0, 0, 65, 65}, -5 * 1024);
    assert_true(test_hash(world) == hash);

    raise_square(world, (karst_rect){35, 35, 10, 10}, -10 * 1024); // To below the cave.
    assert_false(karst_snapshot_plant(SNAP(world), moss, NULL));
    assert_near(plant_of(world, pine).at.y, -10.0, 1e-6);
    karst_world_destroy(world);
}

TEST(digs_fills_and_holes_remove_what_stood_there_and_no_more) {
    karst_world *world = test_flat_world(NULL);
    const karst_point places[] = {{10, 0, 10},   {20, 0, 10},     {30.5, 0, 10.5}, {12.7, 0, 10},
                                  {22.7, 0, 10}, {31.2, 0, 10.5}, {40, 0, 10}};
    uint64_t ids[7];
    for (int i = 0; i < 7; i++) ids[i] = add_plant(world, KARST_PINE, places[i]);
    test_dig(world, P(10, 0, 10), 2.0);
    test_fill(world, P(20, 0, 10), 2.0, KARST_SOIL);
    assert_ok(
        karst_world_write_holes(world, (karst_rect){30, 10, 1, 1}, &(uint8_t){1}, &test_error));
    test_dig(world, P(40, -2.6, 10), 2.0);
    for (int i = 0; i < 3; i++) assert_false(karst_snapshot_plant(SNAP(world), ids[i], NULL));
    for (int i = 3; i < 7; i++) assert_near(plant_of(world, ids[i]).at.y, 0.0, 0.0);
    test_fill(world, P(10, -0.5, 10), 2.5, KARST_SOIL);
    assert_false(karst_snapshot_plant(SNAP(world), ids[0], NULL));
    test_dig(world, P(40, 2.9, 10), 3.0); // A scrape lowers it.
    assert_near(plant_of(world, ids[6]).at.y, -0.1, 0.02);
    karst_world_destroy(world);
}

TEST(a_plant_on_a_thin_crust_stands_where_that_is_drawn) {
    for (int i = 0; i < 12; i++) {
        karst_world *world = test_flat_world(NULL);
        const uint64_t id = add_plant(world, KARST_PINE, P(20.1, 0, 20.1));
        const karst_dig_def cellar = karst_dig_def_default(
            karst_turned_box(P(20, -1.0 - 0.05 * i, 20), P(4, 2, 4), P(0, 0, 0)));
        assert_ok(karst_world_dig(world, &cellar, NULL, &test_error));
        karst_hit hit;
        const karst_ray ray = {{20.1, 1, 20.1}, {0, -1, 0}, 1.3};
        assert_ok(karst_snapshot_raycast(SNAP(world), &ray, &hit, &test_error));
        assert_int_equal(karst_snapshot_plant(SNAP(world), id, NULL), hit.found);
        assert_int_equal(hit.found, i > 0);
        if (hit.found) assert_near(plant_of(world, id).at.y, hit.at.y, 0.04);
        karst_world_destroy(world);
    }
}

static bool off_road(void *user, const karst_plant *plant) {
    assert_true(fabs(plant->at.z - *(double *)user) > 3.0 || plant->at.y < -3.0);
    return true;
}

TEST(roads_clear_plants_and_scatter_keeps_off_them) {
    karst_world *world = test_flat_world(NULL);
    test_dig(world, P(30, -6, 20), 2.0);
    const uint64_t below = add_plant(world, KARST_BUSH, P(30, -7, 20));
    scatter(world, KARST_BUSH, 600, 1);
    karst_spline_point points[] = {{{0, 0, 20}, 6, 2}, {{64, 0, 20}, 6, 2}};
    karst_spline_def road = karst_spline_def_default();
    road.points = points;
    road.count = 2;
    int32_t id;
    assert_ok(karst_world_add_spline(world, &road, &id, &test_error));
    const size_t left = karst_snapshot_plant_count(SNAP(world), 0);
    assert_true(left < 560 && left > 480);
    scatter(world, KARST_BUSH, 400, 2);
    karst_snapshot_plants(SNAP(world), karst_box_all(), off_road, &points[0].at.z);
    assert_true(karst_snapshot_plant(SNAP(world), below, NULL));
    const karst_plant_def on_road = karst_plant_def_default(KARST_PINE, P(9, 0, 20));
    assert_fails(karst_world_add_plant(world, &on_road, NULL, &test_error), KARST_ERR_ARGUMENT,
                 "spline");
    points[0].at = P(0, 1, 45), points[1].at = P(64, 1, 45);
    assert_ok(karst_world_set_spline(world, id, &road, &test_error));
    karst_snapshot_plants(SNAP(world), karst_box_all(), off_road, &points[0].at.z);
    karst_snapshot_plants(SNAP(world), (karst_box){{1, -9, 1}, {63, 9, 63}}, stands,
                          (void *)SNAP(world));
    karst_world_destroy(world);
}

static void note_change(void *user, const karst_change *change) {
    if (change->kind == KARST_CHANGE_PLANTS) *(karst_box *)user = change->box;
}

TEST(listeners_hear_where_plants_changed_and_other_tiles_stay_shared) {
    test_heap heap = {0};
    karst_world *world = test_flat_world(&heap);
    scatter(world, KARST_BUSH, 1000, 1);
    karst_box box = ks_box_none();
    assert_ok(karst_world_subscribe(world, note_change, &box, &test_error));
    const size_t bytes =
        karst_context_memory(karst_snapshot_context(SNAP(world)), KARST_OWNER_PLANTS);
    test_dig(world, P(16, -9, 16), 3.0);
    assert_true(ks_box_empty(box));
    assert_int_equal(karst_context_memory(karst_snapshot_context(SNAP(world)), KARST_OWNER_PLANTS),
                     bytes);
    test_dig(world, P(16, 0, 16), 3.0);
    assert_true(!ks_box_empty(box) && box.min.x > 12.5 && box.max.z < 19.5);
    assert_true(karst_context_memory(karst_snapshot_context(SNAP(world)), KARST_OWNER_PLANTS) <
                bytes * 4 / 3);
    karst_world_destroy(world);
}

static karst_world *planted(test_heap *heap) {
    karst_world *world = test_flat_world(heap);
    scatter(world, KARST_BUSH, 300, 1);
    return world;
}

static karst_result lift(karst_world *world) {
    static uint16_t heights[20 * 20];
    for (int i = 0; i < 400; i++) heights[i] = 33000;
    return karst_world_write_heights(world, (karst_rect){22, 22, 20, 20}, heights, NULL);
}

static karst_result sow(karst_world *world) {
    karst_scatter_def def = karst_scatter_def_default(KARST_PINE);
    return karst_world_scatter(world, &def, NULL, NULL);
}

static karst_result erase(karst_world *world) {
    const karst_plant_brush brush = karst_plant_brush_default(0, P(32, 0, 32));
    return karst_world_erase_plants(world, &brush, NULL, NULL);
}

static karst_result add_one(karst_world *world) {
    const karst_plant_def def = karst_plant_def_default(KARST_PINE, P(5, 0, 5));
    return karst_world_add_plant(world, &def, NULL, NULL);
}

static karst_result remove_kind(karst_world *world) {
    return karst_world_remove_plant_kind(world, KARST_BUSH, NULL);
}

TEST(a_preview_spares_the_plants_and_water_that_it_only_passed_over) {
    karst_world *world = test_flat_world(NULL), *direct;
    uint8_t holes[4 * 4];
    memset(holes, 1, sizeof holes);
    assert_ok(karst_world_write_holes(world, (karst_rect){2, 2, 4, 4}, holes, &test_error));
    const uint64_t passed = add_plant(world, KARST_PINE, P(20, 0, 20));
    const uint64_t hit = add_plant(world, KARST_PINE, P(40, 0, 40));
    const karst_dig_def pit = karst_dig_def_default(karst_ball(P(22, 0, 22), 1.5));
    assert_ok(karst_world_dig(world, &pit, NULL, &test_error));
    assert_ok(karst_world_pour(world, P(22, -1, 22), 2.0, NULL, &test_error));
    assert_ok(karst_world_from_snapshot(SNAP(world), &direct, &test_error));
    karst_stroke_def def = karst_stroke_def_default(KARST_TOOL_PASTE);
    def.source_rect = (karst_rect){0, 0, 9, 9};
    const karst_pointer last = karst_pointer_at(40, 40);

    karst_stroke *stroke;
    assert_ok(karst_stroke_begin(world, &def, &stroke, &test_error));
    assert_ok(karst_stroke_move(stroke, karst_pointer_at(20, 20), &test_error));
    assert_false(karst_snapshot_plant(SNAP(world), passed, NULL));
    assert_true(karst_snapshot_water_volume(SNAP(world), karst_box_all()) < 1.9);
    assert_ok(karst_stroke_move(stroke, last, &test_error));
    assert_ok(karst_stroke_end(stroke, NULL, &test_error));
    assert_true(karst_snapshot_plant(SNAP(world), passed, NULL));
    assert_false(karst_snapshot_plant(SNAP(world), hit, NULL));
    assert_near(karst_snapshot_water_volume(SNAP(world), karst_box_all()), 2.0, 1e-5);
    assert_ok(karst_world_stroke(direct, &def, &last, 1, NULL, &test_error));
    assert_int_equal(test_hash(world), test_hash(direct));

    // One that is planted between two moves stays too.
    assert_ok(karst_stroke_begin(world, &def, &stroke, &test_error));
    assert_ok(karst_stroke_move(stroke, karst_pointer_at(50, 10), &test_error));
    const uint64_t late = add_plant(world, KARST_BUSH, P(10, 0, 50));
    for (int z = 11; z < 13; z++)
        assert_ok(karst_stroke_move(stroke, karst_pointer_at(50, z), &test_error));
    assert_ok(karst_stroke_end(stroke, NULL, &test_error));
    assert_true(karst_snapshot_plant(SNAP(world), late, NULL));
    karst_world_destroy(direct);
    karst_world_destroy(world);
}

TEST(an_edit_without_memory_changes_nothing) {
    karst_result (*const edits[])(karst_world *) = {lift, sow, erase, add_one, remove_kind};
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) test_starve(planted, edits[i]);
}

TEST_MAIN(T(plants_do_not_float_vanish_far_from_an_edit_or_come_back),
          T(plants_ride_the_landscape_keep_their_offset_and_return_exactly),
          T(digs_fills_and_holes_remove_what_stood_there_and_no_more),
          T(a_plant_on_a_thin_crust_stands_where_that_is_drawn),
          T(roads_clear_plants_and_scatter_keeps_off_them),
          T(listeners_hear_where_plants_changed_and_other_tiles_stay_shared),
          T(a_preview_spares_the_plants_and_water_that_it_only_passed_over),
          T(an_edit_without_memory_changes_nothing))
