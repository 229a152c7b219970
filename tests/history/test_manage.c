// Changing the layout of a world that has plants, water and volume edits.
#include <karst/query.h>

#include "moves.h"

#define E (&test_error)

static const karst_point cave = {20, -12, 20}, boulder = {50, 3, 50};
static const karst_point pond = {36, -2.6, 4}; // In a hollow whose bottom is at -2.9 m.
static char notes[1024];

static void keep_note(void *user, const char *message) {
    (void)user;
    const size_t used = strlen(notes);
    snprintf(notes + used, sizeof notes - used, "%s\n", message);
}

static void plant_at(karst_world *world, karst_point at) {
    const karst_plant_def def = karst_plant_def_default(KARST_BUSH, at);
    assert_ok(karst_world_add_plant(world, &def, NULL, E));
}

// A cave with a pool and a plant, a boulder with a plant, a pond with a spring, and 200 pines.
static karst_world *inhabited(void) {
    karst_world *bare = hilly_world(), *world;
    karst_context_def context = karst_context_def_default();
    context.log.note = keep_note, context.threads = 1;
    karst_open_def open = karst_open_def_default();
    assert_ok(karst_context_create(&context, &open.context, E));
    assert_ok(karst_snapshot_save(NOW(bare), test_path("bare.karst"), NULL, E));
    assert_ok(karst_world_open(test_path("bare.karst"), &open, &world, E));
    karst_context_release(open.context);
    karst_world_destroy(bare);
    const karst_dig_def dig = karst_dig_def_default(karst_ball(cave, 3));
    const karst_fill_def fill = karst_fill_def_default(karst_ball(boulder, 3.5));
    const karst_source_def spring = karst_spring(pond, 0.01);
    karst_scatter_def scatter = karst_scatter_def_default(KARST_PINE);
    scatter.count = 200;
    assert_ok(karst_world_dig(world, &dig, NULL, E));
    assert_ok(karst_world_fill(world, &fill, NULL, E));
    assert_ok(karst_world_pour(world, cave, 10, NULL, E));
    assert_ok(karst_world_pour(world, pond, 30, NULL, E));
    assert_ok(karst_world_add_source(world, &spring, NULL, E));
    assert_ok(karst_world_scatter(world, &scatter, NULL, E));
    plant_at(world, (karst_point){20, -14, 20});
    plant_at(world, (karst_point){50, 7, 50});
    assert_int_equal(karst_snapshot_plant_count(NOW(world), 0), 202);
    notes[0] = 0;
    return world;
}

static void finish(karst_world *world, uint64_t first) {
    assert_sound(world);
    karst_world *again = reopened(world);
    assert_ok(karst_world_flow(again, 0.5, NULL, E));
    assert_sound(again);
    karst_world_destroy(again);
    assert_ok(karst_world_undo(world, E));
    assert_true(test_hash(world) == first);
    karst_world_destroy(world);
}

TEST(resampling_a_new_range_and_new_components_lose_nothing) {
    for (int how = 0; how < 6; how++) {
        karst_world *world = inhabited();
        const uint64_t first = test_hash(world);
        assert_ok(how == 0   ? karst_world_resample(world, 131, 100, E)
                  : how == 1 ? karst_world_resample(world, 20, 31, E)
                  : how == 2 ? karst_world_set_range(world, -900, 900, NULL, E)
                  : how == 3 ? karst_world_set_range(world, -4, 1, NULL, E)
                  : how == 4 ? karst_world_set_component_size(world, 31, 2, E)
                             : karst_world_add_components(world, (karst_rect){-1, -1, 3, 1}, E));
        assert_int_equal(karst_snapshot_plant_count(NOW(world), 0), 202);
        assert_near(ledger_of(world).held_m3, 40, 1e-6);
        assert_true(karst_snapshot_water_under(NOW(world), cave, NULL) &&
                    karst_snapshot_water_under(NOW(world), pond, NULL));
        assert_true(karst_snapshot_is_solid(NOW(world), boulder));
        assert_true((notes[0] != 0) == (how == 3)); // That one clamps.
        finish(world, first);
    }
}

static bool count_outside(void *user, const karst_plant *plant) {
    *(size_t *)user += plant->at.z >= 30;
    return true;
}

TEST(deleted_components_take_what_they_hold_and_say_so) {
    karst_world *world = inhabited();
    const uint64_t first = test_hash(world);
    size_t outside = 0;
    karst_snapshot_plants(NOW(world), karst_scatter_def_default(0).region, count_outside, &outside);
    assert_ok(karst_world_delete_components(world, (karst_rect){0, 0, 5, 2}, E));
    assert_int_equal(karst_snapshot_plant_count(NOW(world), 0), outside);
    assert_near(ledger_of(world).held_m3, 0, 0);
    char plants[64];
    snprintf(plants, sizeof plants, "%zu plants", 202 - outside);
    assert_true(strstr(notes, plants) && strstr(notes, "40.000 m^3") &&
                strstr(notes, "volume edits"));
    assert_true(karst_snapshot_is_solid(NOW(world), boulder));
    finish(world, first);

    world = inhabited();
    assert_ok(karst_world_delete_components(world, (karst_rect){3, 3, 1, 1}, E));
    assert_false(karst_snapshot_is_solid(NOW(world), boulder));
    assert_int_equal(karst_snapshot_plant_count(NOW(world), KARST_BUSH), 1);
    assert_true(ledger_of(world).held_m3 > 39.999 && !karst_snapshot_is_solid(NOW(world), cave));
    finish(world, first);

    world = inhabited();
    assert_ok(karst_world_delete_components(world, (karst_rect){1, 1, 1, 1}, E));
    assert_near(ledger_of(world).held_m3, 30, 1e-6);
    assert_non_null(strstr(notes, "10.000 m^3"));
    finish(world, first);
}

TEST(the_origin_does_not_move_from_under_anything) {
    karst_world *world = hilly_world();
    const karst_dig_def dig = karst_dig_def_default(karst_ball(cave, 1));
    const karst_source_def spring = karst_spring(pond, 1);
    const char *const words[] = {"volume edits", "plants", "water", "springs"};
    for (int i = 0; i < 4; i++) {
        if (i == 0) assert_ok(karst_world_dig(world, &dig, NULL, E));
        if (i == 1) plant_at(world, pond);
        if (i == 2) assert_ok(karst_world_pour(world, pond, 1, NULL, E));
        if (i == 3) assert_ok(karst_world_add_source(world, &spring, NULL, E));
        assert_fails(karst_world_set_origin(world, 8, 0, E), KARST_ERR_STATE, words[i]);
        assert_ok(karst_world_set_origin(world, 0, 0, E));
        assert_ok(karst_world_undo(world, E));
    }
    assert_ok(karst_world_set_origin(world, 8, 0, E));
    karst_world_destroy(world);
}

TEST_MAIN(T(resampling_a_new_range_and_new_components_lose_nothing),
          T(deleted_components_take_what_they_hold_and_say_so),
          T(the_origin_does_not_move_from_under_anything))
