// The tint and the sky: painted, stored, undone, and handed to hosts.
#include <karst/karst.h>

#include "support/support.h"

static karst_result paint(karst_world *world, double strength, bool invert, size_t dabs) {
    karst_stroke_def def = karst_stroke_def_default(KARST_TOOL_PAINT_TINT);
    memcpy(def.color, (const uint8_t[]){255, 127, 55, 255}, 4);
    def.radius_m = 16.0, def.falloff = 0.5, def.curve = KARST_CURVE_LINEAR, def.strength = strength;
    karst_pointer path[2] = {karst_pointer_at(32, 32), karst_pointer_at(32, 32)};
    path[0].invert = path[1].invert = invert;
    path[1].time_s = 0.25 + (double)dabs / def.rate_hz;
    return karst_world_stroke(world, &def, path, dabs > 1 ? 2 : 1, NULL, &test_error);
}

static int blue_at(const karst_world *world, int32_t x, int32_t z) {
    uint8_t tint[3];
    assert_ok(karst_snapshot_read_tint(karst_world_snapshot(world), (karst_rect){x, z, 1, 1}, tint,
                                       &test_error));
    return tint[2];
}

TEST(a_stroke_tints_by_its_weight_and_stays_soft) {
    karst_world *world = test_flat_world(NULL);
    const uint64_t plain = test_hash(world);
    assert_ok(paint(world, 0.5, false, 1));
    assert_int_equal(blue_at(world, 32, 32), 155);
    assert_ok(karst_world_undo(world, &test_error));
    assert_true(test_hash(world) == plain);

    // 12 m out the weight is a half, however long the brush rests.
    assert_ok(paint(world, 0.1, false, 100));
    assert_int_equal(blue_at(world, 32, 32), 55);
    assert_int_equal(blue_at(world, 44, 32), 155);
    assert_int_equal(blue_at(world, 49, 32), 255);
    assert_ok(paint(world, 1.0, true, 1));
    assert_int_equal(blue_at(world, 32, 32), 255);
    assert_ok(karst_world_clear_tint(world, &test_error));
    assert_true(test_hash(world) == plain);
    karst_world_destroy(world);
}

TEST(it_is_blended_between_vertices_and_leaves_caves_alone) {
    karst_world *world = test_flat_world(NULL);
    const uint8_t two[] = {255, 255, 255, 51, 255, 0}; // They lie in different tiles.
    assert_ok(karst_world_write_tint(world, (karst_rect){63, 5, 2, 1}, two, &test_error));
    uint8_t read[6];
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    assert_ok(karst_snapshot_read_tint(snapshot, (karst_rect){63, 5, 2, 1}, read, &test_error));
    assert_memory_equal(read, two, sizeof two);
    const double depths[] = {-9, 1.5, 3, 5}, reds[] = {0.6, 0.6, 0.8, 1.0};
    for (size_t i = 0; i < 4; i++) {
        float rgb[3];
        karst_snapshot_tint_at(snapshot, (karst_point){63.5, -depths[i], 5}, rgb);
        assert_near(rgb[0], reds[i], 1e-5);
        assert_near(rgb[1], 1.0, 0.0);
    }
    assert_fails(karst_world_write_tint(world, (karst_rect){64, 5, 2, 1}, two, &test_error),
                 KARST_ERR_ARGUMENT, "");
    karst_world_destroy(world);
}

TEST(a_piece_that_is_dragged_leaves_its_tint_only_where_it_ends) {
    karst_world *world = test_flat_world(NULL);
    assert_ok(karst_world_write_tint(world, (karst_rect){4, 4, 1, 1}, (const uint8_t[]){9, 9, 9},
                                     &test_error));
    karst_stroke_def def = karst_stroke_def_default(KARST_TOOL_PASTE);
    def.source_rect = (karst_rect){0, 0, 9, 9};
    def.falloff = 0.0, def.strength = 1.0, def.paint = true;
    const karst_pointer path[] = {karst_pointer_at(20, 20), karst_pointer_at(40, 40)};
    assert_ok(karst_world_stroke(world, &def, path, 2, NULL, &test_error));
    assert_int_equal(blue_at(world, 40, 40), 9);
    assert_int_equal(blue_at(world, 20, 20), 255);
    karst_world_destroy(world);
}

static void add_kinds(void *kinds, const karst_dirty *dirty) {
    *(uint32_t *)kinds |= dirty->kinds;
}

// The least blue of the meshes that a view hands over until it has caught up, or -1 if none.
static int least_blue(karst_view *view, const karst_world *world) {
    int least = -1;
    karst_view_stats stats = {.size = sizeof stats};
    for (int frame = 0; frame < 200; frame++) {
        assert_ok(karst_view_update(view, karst_world_snapshot(world), &test_error));
        for (const karst_event *event; (event = karst_view_next_event(view));) {
            if (event->kind != KARST_EVENT_PREPARE || event->use != KARST_USE_DRAW) continue;
            const karst_mesh *mesh = event->mesh;
            for (uint32_t i = 0; i < mesh->vertex_count; i++)
                if (fabs(karst_mesh_position(mesh, i).y) < 0.1 &&
                    (least < 0 || mesh->colors[4 * i + 2] < least))
                    least = mesh->colors[4 * i + 2];
        }
        karst_view_get_stats(view, &stats);
        if (frame > 2 && stats.stage == KARST_STAGE_SHOWN) break;
    }
    return least;
}

TEST(hosts_get_it_in_colours_and_as_dirt) {
    karst_world *world = test_flat_world(NULL);
    const karst_snapshot *before = karst_snapshot_retain(karst_world_snapshot(world));
    karst_view *view = NULL;
    assert_ok(karst_view_create(karst_snapshot_context(before), NULL, &view, &test_error));
    assert_ok(karst_view_set_viewers(view, &(karst_point){32, 40, 32}, 1, &test_error));
    for (int i = 0; i < 8; i++) least_blue(view, world);
    assert_int_equal(least_blue(view, world), -1);
    assert_ok(paint(world, 1.0, false, 1));
    assert_int_equal(least_blue(view, world), 13); // Grass has 58, times 55 / 255.
    uint32_t kinds = 0;
    assert_ok(karst_snapshot_dirty(before, karst_world_snapshot(world), add_kinds, &kinds, NULL));
    assert_int_equal(kinds, KARST_CHANGE_TINT);
    karst_view_destroy(view);
    karst_snapshot_release(before);
    karst_world_destroy(world);
}

static int chosen;

static karst_result edit(karst_world *world) {
    karst_sky sky = karst_sky_default();
    sky.haze = 3.0;
    if (chosen == 0) return paint(world, 0.5, false, 3);
    if (chosen == 1) return karst_world_set_sky(world, &sky, &test_error);
    return karst_world_write_tint(world, (karst_rect){9, 9, 1, 1}, (const uint8_t[]){1, 2, 3},
                                  &test_error);
}

TEST(without_memory_nothing_changes) {
    for (chosen = 0; chosen < 3; chosen++) test_starve(test_flat_world, edit);
}

TEST(the_sun_stands_where_its_bearing_says) {
    const karst_point east = karst_sun_direction(90, 30), north = karst_sun_direction(0, 60);
    assert_near(east.x, sqrt(0.75), 1e-9);
    assert_near(east.y, 0.5, 1e-9);
    assert_near(north.z, -0.5, 1e-9);
}

TEST_MAIN(T(a_stroke_tints_by_its_weight_and_stays_soft),
          T(it_is_blended_between_vertices_and_leaves_caves_alone),
          T(a_piece_that_is_dragged_leaves_its_tint_only_where_it_ends),
          T(hosts_get_it_in_colours_and_as_dirt), T(without_memory_nothing_changes),
          T(the_sun_stands_where_its_bearing_says))
