// Moving water in a view.
#include <karst/karst.h>

#include "support/support.h"

static karst_view_stats frame(karst_view *view, const karst_world *world, int *water_meshes) {
    assert_ok(karst_view_update(view, karst_world_snapshot(world), &test_error));
    karst_view_wait(view);
    for (const karst_event *event; (event = karst_view_next_event(view));)
        *water_meshes += event->kind == KARST_EVENT_PREPARE && event->use == KARST_USE_WATER;
    karst_view_stats stats = {.size = sizeof stats};
    karst_view_get_stats(view, &stats);
    return stats;
}

// The frames until each of some digs is shown, summed, on a host that takes four meshes a frame.
static int frames_for_digs(double spring_m3_s, int *water_meshes) {
    karst_world *world = test_flat_world(NULL);
    const karst_point middle = {24, -1, 32}, eye = {58, 2, 32};
    const karst_dig_def pond = karst_dig_def_default(
        karst_cylinder((karst_point){24, -2, 32}, (karst_point){24, 1, 32}, 18));
    const karst_source_def spring = karst_spring(middle, spring_m3_s);
    assert_ok(karst_world_dig(world, &pond, NULL, &test_error));
    assert_ok(karst_world_fill_basin(world, middle, -1, NULL, &test_error));
    assert_ok(karst_world_add_source(world, &spring, NULL, &test_error));

    karst_view_def def = karst_view_def_default();
    def.hand_over_count = 4;
    def.hand_over_ms = def.build_ms = 1e6;
    karst_view *view;
    assert_ok(karst_view_create(karst_snapshot_context(karst_world_snapshot(world)), &def, &view,
                                &test_error));
    assert_ok(karst_view_set_viewers(view, &eye, 1, &test_error));
    while (frame(view, world, water_meshes).stage != KARST_STAGE_SHOWN) *water_meshes = 0;
    *water_meshes = 0;

    int waited = 0;
    uint64_t wanted = 0;
    for (int i = 0; i < 120; i++) {
        assert_ok(karst_world_tick_water(world, 1, &test_error));
        if (i % 15 == 7) {
            const karst_dig_def dig =
                karst_dig_def_default(karst_ball((karst_point){62, -0.02 * i, 32}, 0.75));
            assert_ok(karst_world_dig(world, &dig, NULL, &test_error));
            wanted = karst_snapshot_version(karst_world_snapshot(world));
        }
        waited += frame(view, world, water_meshes).shown_version < wanted;
    }
    karst_view_destroy(view);
    karst_world_destroy(world);
    return waited;
}

TEST(a_moving_pond_does_not_delay_a_dig) {
    int still = 0, moving = 0;
    const int beside_still = frames_for_digs(0, &still);
    assert_int_equal(frames_for_digs(20, &moving), beside_still);
    assert_int_equal(still, 0);
    assert_true(moving > 100);
}

#define SLOTS 4096

// The water's meshes that a host has, by their slots.
typedef struct sheets {
    const karst_water_mesh *meshes[SLOTS];
    bool shown[SLOTS];
    int most_prepared, switches;
} sheets;

static karst_stage show_frame(karst_view *view, const karst_world *world, sheets *s) {
    assert_ok(karst_view_update(view, karst_world_snapshot(world), &test_error));
    karst_view_wait(view);
    int prepared = 0;
    for (const karst_event *event; (event = karst_view_next_event(view));) {
        if (event->kind != KARST_EVENT_SWITCH) {
            assert_true(karst_mesh_slot(event->id) < SLOTS);
            s->meshes[karst_mesh_slot(event->id)] = event->water;
            prepared += event->kind == KARST_EVENT_PREPARE;
        }
        for (size_t i = 0; i < event->hidden_count; i++)
            s->shown[karst_mesh_slot(event->hidden[i])] = false;
        for (size_t i = 0; i < event->shown_count; i++)
            s->shown[karst_mesh_slot(event->shown[i])] = true;
        s->switches += event->shown_count > 0;
    }
    if (prepared > s->most_prepared) s->most_prepared = prepared;
    karst_view_stats stats = {.size = sizeof stats};
    karst_view_get_stats(view, &stats);
    return stats.stage;
}

static bool covers(const karst_water_mesh *mesh, const uint32_t corners[3], double x, double z) {
    x -= mesh->origin.x, z -= mesh->origin.z;
    for (size_t i = 0; i < 3; i++) {
        const float *a = mesh->positions + 3 * (size_t)corners[i],
                    *b = mesh->positions + 3 * (size_t)corners[(i + 1) % 3];
        if ((b[2] - a[2]) * (x - a[0]) <= (b[0] - a[0]) * (z - a[2])) return false;
    }
    return true;
}

// Each tile in the middle of the pond has one surface. Returns the triangles that are shown.
static uint32_t assert_one_surface(const sheets *s) {
    int surfaces[36] = {0};
    uint32_t triangles = 0;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        const karst_water_mesh *mesh = s->shown[slot] ? s->meshes[slot] : NULL;
        for (size_t i = 0; mesh && i < mesh->index_count; i += 3, triangles++)
            for (int z = 0; z < 6; z++)
                for (int x = 0; x < 6; x++)
                    surfaces[6 * z + x] +=
                        covers(mesh, mesh->indices + i, 21.113 + 4 * x, 21.271 + 4 * z);
    }
    for (size_t i = 0; i < 36; i++) assert_int_equal(surfaces[i], 1);
    return triangles;
}

TEST(a_lake_that_wakes_and_sleeps_is_never_missing_or_doubled_at_one_mesh_a_frame) {
    karst_world *world = test_flat_world(NULL);
    const karst_point middle = {32, -1, 32}, eye = {32, 40, 32};
    karst_dig_def dig = karst_dig_def_default(
        karst_cylinder((karst_point){32, -2, 32}, (karst_point){32, 1, 32}, 18));
    assert_ok(karst_world_dig(world, &dig, NULL, &test_error));
    assert_ok(karst_world_fill_basin(world, middle, -0.5, NULL, &test_error));
    karst_view_def def = karst_view_def_default();
    def.hand_over_count = 1;
    def.hand_over_ms = def.build_ms = 1e6;
    karst_view *view;
    assert_ok(karst_view_create(karst_snapshot_context(karst_world_snapshot(world)), &def, &view,
                                &test_error));
    assert_ok(karst_view_set_viewers(view, &eye, 1, &test_error));
    static sheets s;
    while (show_frame(view, world, &s) != KARST_STAGE_SHOWN) continue;
    const uint32_t at_rest = assert_one_surface(&s);

    uint32_t most = 0, triangles = 0;
    for (int i = 0, checked = 0; i < 400; i++) {
        dig = karst_dig_def_default(karst_ball((karst_point){32 - i / 10.0, -2, 32}, 0.6));
        if (i == 0 || i == 40) assert_ok(karst_world_dig(world, &dig, NULL, &test_error));
        assert_ok(karst_world_tick_water(world, 4, &test_error));
        const karst_stage stage = show_frame(view, world, &s);
        if (s.switches != checked) triangles = assert_one_surface(&s);
        checked = s.switches;
        most = triangles > most ? triangles : most;
        if (i > 40 && stage == KARST_STAGE_SHOWN && triangles == at_rest) break;
    }
    assert_true(most > at_rest + 100);
    assert_int_equal(triangles, at_rest);
    assert_int_equal(s.most_prepared, 1);
    karst_view_destroy(view);
    karst_world_destroy(world);
}

TEST_MAIN(T(a_moving_pond_does_not_delay_a_dig),
          T(a_lake_that_wakes_and_sleeps_is_never_missing_or_doubled_at_one_mesh_a_frame))
