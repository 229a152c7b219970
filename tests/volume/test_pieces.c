// Ground that is cut loose, and put back.
#include <karst/landscape.h>
#include <karst/manage.h>
#include <karst/modifiers.h>
#include <karst/splines.h>
#include <karst/water.h>

#include "falls.h"
#include "store/block.h"
#include "support/soup.h"

static const karst_piece *only_piece(karst_edit_report report) {
    assert_int_equal(report.piece_count, 1);
    check_piece(report.pieces[0]);
    return report.pieces[0];
}

static karst_edit_report place(karst_world *world, const karst_piece *piece, karst_point at,
                               const double rotation[4]) {
    karst_place_piece_def def = karst_place_piece_def_default(at);
    if (rotation) memcpy(def.rotation, rotation, sizeof def.rotation);
    karst_edit_report report = {.size = sizeof report};
    assert_ok(
        karst_world_place_piece(world, piece->data, piece->bytes, &def, &report, &test_error));
    return report;
}

static karst_edit_report detach_since(karst_world *world, const karst_snapshot *since) {
    karst_detach_def def = karst_detach_def_default();
    def.since = since;
    karst_edit_report report = {.size = sizeof report};
    assert_ok(karst_world_detach(world, &def, &report, &test_error));
    return report;
}

static uint64_t plant(karst_world *world, karst_point at) {
    karst_plant_def def = karst_plant_def_default(KARST_PINE, at);
    def.turn_deg = 10.0;
    uint64_t id;
    assert_ok(karst_world_add_plant(world, &def, &id, &test_error));
    return id;
}

TEST(a_cut_pillar_is_one_piece_with_the_mass_of_a_cylinder) {
    karst_world *world = pillar_world(NULL);
    const uint64_t whole = test_hash(world);
    dense before = dense_around(world, P(32, 4, 32), 24);
    const karst_edit_report report = cut(world, pillar_cut(), 100.0);
    const karst_piece *piece = only_piece(report);

    const double volume = PI * 6.0, about_y = volume / 2.0, about_x = volume * (3.0 + 36.0) / 12.0;
    assert_near(piece->volume_m3, volume, 0.02 * volume);
    assert_true(piece->material_m3[KARST_ROCK] == piece->volume_m3);
    assert_near(piece->center.x, 32.0, 0.01);
    assert_near(piece->center.y, 5.0, 0.01);
    assert_near(piece->inertia[0], about_x, 0.04 * about_x);
    assert_near(piece->inertia[4], about_y, 0.07 * about_y);
    assert_near(piece->inertia[1], 0.0, 1e-3);
    assert_true(piece->version == karst_snapshot_version(NOW(world)));

    test_soup soup = {0};
    test_soup_add(&soup, piece->mesh);
    assert_near(test_soup_volume(&soup), volume, 0.1 * volume); // The filter rounds it off.
    assert_near(test_soup_bounds(&soup).max.y, 8.0, 0.02);
    assert_near(piece->mesh->bounds.min.y, 2.0, 0.02);
    assert_int_equal(piece->mesh->part_count, 1);
    assert_int_equal(piece->mesh->parts[0].materials[0], KARST_ROCK);
    test_soup_free(&soup);

    // Nothing is left over the stump, and one undo puts it all back.
    dense after = dense_around(world, P(32, 4, 32), 24);
    check_accounts(&before, &after, &report);
    uint64_t changed = 0;
    for (size_t i = 0; i < after.count; i++) {
        if (dense_place(&after, i).y > 1.6) assert_true(after.samples[i] >> 8 < 32);
        changed += after.samples[i] >> 8 != before.samples[i] >> 8;
    }
    assert_int_equal(report.samples, changed);
    assert_true(solid(world, P(32, 0.8, 32)));
    assert_ok(karst_world_undo(world, &test_error));
    assert_true(test_hash(world) == whole);
    free(before.samples), free(after.samples);
    karst_world_destroy(world);
}

TEST(nothing_falls_unasked_or_past_the_volume_or_in_a_dry_run) {
    karst_world *world = pillar_world(NULL);
    karst_dig_def def = karst_dig_def_default(pillar_cut());
    def.detach_m3 = 100.0;
    def.dry_run = true;
    const double volume = only_piece(use(world, KARST_VOLUME_DIG, &def))->volume_m3;
    assert_int_equal(karst_world_undo_count(world), 0);

    assert_int_equal(dig(world, pillar_cut()).piece_count, 0);
    const uint64_t hanging = test_hash(world);
    assert_true(solid(world, P(32, 5, 32)));
    assert_ok(karst_world_undo(world, &test_error));
    assert_int_equal(cut(world, pillar_cut(), volume - UNIT).piece_count, 0);
    assert_true(test_hash(world) == hanging);

    // A dig beside it leaves it, and one that makes it small enough takes it.
    assert_int_equal(cut(world, karst_ball(P(34, 0, 32), 1.0), 100.0).piece_count, 0);
    only_piece(cut(world, karst_ball(P(32, 8, 32), 0.5), volume - UNIT));
    karst_world_destroy(world);
}

TEST(an_arch_falls_only_when_both_feet_are_cut) {
    karst_world *world = test_flat_world(NULL);
    fill(world, slab(P(22, 2, 32), P(2, 6, 2)), KARST_ROCK);
    fill(world, slab(P(42, 2, 32), P(2, 6, 2)), KARST_ROCK);
    fill(world, slab(P(32, 6, 32), P(22, 2, 2)), KARST_SAND);
    assert_int_equal(cut(world, slab(P(22, 1.5, 32), P(4, 1, 4)), HUGE_VAL).piece_count, 0);
    const karst_piece *piece = only_piece(cut(world, slab(P(42, 1.5, 32), P(4, 1, 4)), HUGE_VAL));
    assert_near(piece->volume_m3, 88.0 + 24.0, 4.0);
    assert_near(piece->material_m3[KARST_ROCK], 24.0, 2.0);
    assert_near(piece->center.x, 32.0, 0.01);
    assert_false(solid(world, P(22, 4, 32)));
    karst_world_destroy(world);
}

// A cone with its foot at y = 0, 12 m high and wide at its foot.
static karst_world *cone_world(void) {
    karst_world *world = test_flat_world(NULL);
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(NOW(world), &info);
    uint16_t heights[65 * 65];
    for (int32_t z = 0; z < 65; z++)
        for (int32_t x = 0; x < 65; x++)
            heights[z * 65 + x] =
                (uint16_t)lround((fmax(12.0 - hypot(x - 32, z - 32), 0.0) - info.low_m) /
                                 (info.high_m - info.low_m) * 65535.0);
    assert_ok(karst_world_write_heights(world, (karst_rect){0, 0, 65, 65}, heights, &test_error));
    return world;
}

TEST(a_hilltop_falls_though_it_holds_no_edits) {
    karst_world *world = cone_world();
    const uint64_t on_top = plant(world, P(33, 11, 32)), below = plant(world, P(43.5, 0.5, 32));
    plant(world, P(40.5, 3.5, 32)); // The dig itself takes this one.
    assert_int_equal(cut(world, slab(P(26, 3.5, 32), P(14, 1, 30)), HUGE_VAL).piece_count, 0);
    const karst_piece *piece = only_piece(cut(world, slab(P(32, 3.5, 32), P(30, 1, 30)), HUGE_VAL));
    const double volume = PI * 64.0 * 8.0 / 3.0;
    assert_near(piece->volume_m3, volume, 0.01 * volume);
    assert_near(piece->center.y, 6.0, 0.05);
    assert_true(piece->material_m3[KARST_GRASS] > 0 && piece->material_m3[KARST_SOIL] > 0 &&
                piece->material_m3[KARST_ROCK] > 0);
    assert_false(solid(world, P(32, 9, 32)));

    assert_int_equal(piece->plant_count, 1);
    assert_true(piece->plants[0].id == on_top);
    assert_int_equal(karst_snapshot_plant_count(NOW(world), 0), 1);
    assert_true(karst_snapshot_plant(NOW(world), below, NULL));
    assert_ok(karst_world_undo(world, &test_error));
    assert_true(karst_snapshot_plant(NOW(world), on_top, NULL));
    karst_world_destroy(world);
}

TEST(principal_axes_follow_a_turned_box) {
    karst_world *world = test_flat_world(NULL);
    fill(world, karst_turned_box(P(32, 12, 32), P(8, 4, 2), P(20, 35, 50)), KARST_ROCK);
    const karst_piece *piece = only_piece(detach_since(world, NULL));
    const double m[3] = {piece->moments.x, piece->moments.y, piece->moments.z}, *q = piece->axes;
    assert_near(fmin(m[0], fmin(m[1], m[2])), 64.0 * (16 + 4) / 12, 3.0);
    assert_near(fmax(m[0], fmax(m[1], m[2])), 64.0 * (64 + 16) / 12, 9.0);

    // Turning the moments by the quaternion gives the tensor.
    const double x = q[0], y = q[1], z = q[2], w = q[3];
    const double r[3][3] = {{1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)},
                            {2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)},
                            {2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)}};
    assert_true(fabs(piece->inertia[1]) > 10.0);
    for (int i = 0; i < 9; i++) {
        double sum = 0.0;
        for (int k = 0; k < 3; k++) sum += r[i / 3][k] * m[k] * r[i % 3][k];
        assert_near(piece->inertia[i], sum, 1e-9);
    }
    karst_world_destroy(world);
}

TEST(what_may_not_be_changed_stays) {
    karst_world *world = pillar_world(NULL);
    fill(world, karst_ball(P(32, 8.5, 32), 0.75), KARST_BEDROCK);
    assert_int_equal(cut(world, pillar_cut(), 100.0).piece_count, 0);
    assert_ok(karst_world_undo(world, &test_error));
    karst_dig_def def = karst_dig_def_default(pillar_cut());
    def.detach_m3 = 100.0;
    def.force = true;
    assert_true(only_piece(use(world, KARST_VOLUME_DIG, &def))->material_m3[KARST_BEDROCK] > 1.0);
    karst_world_destroy(world);

    // A beam that reaches out of the selected component, which ends at x = 63.
    world = test_flat_world(NULL);
    fill(world, slab(P(58, 2, 32), P(2, 6, 2)), KARST_ROCK);
    fill(world, slab(P(61, 5, 32), P(6, 1, 1)), KARST_ROCK);
    assert_ok(karst_world_select_components(world, (karst_rect){0, 0, 1, 1}, true, &test_error));
    assert_int_equal(cut(world, slab(P(58, 1.5, 32), P(4, 1, 4)), 100.0).piece_count, 0);
    assert_true(solid(world, P(58, 4, 32)));
    karst_world_destroy(world);
}

TEST(every_tool_that_removes_ground_can_detach) {
    karst_world *world = pillar_world(NULL);
    const karst_snapshot *whole = karst_snapshot_retain(NOW(world));
    karst_flatten_volume_def flatten = karst_flatten_volume_def_default(pillar_cut());
    flatten.through = P(32, 0, 32);
    flatten.mode = KARST_FLATTEN_CUT;
    flatten.detach_m3 = 100.0;
    only_piece(use(world, KARST_VOLUME_FLATTEN, &flatten));

    assert_ok(karst_world_revert(world, whole, &test_error));
    karst_restore_volume_def restore = karst_restore_volume_def_default(pillar_cut());
    restore.detach_m3 = 100.0;
    only_piece(use(world, KARST_VOLUME_RESTORE, &restore));

    assert_ok(karst_world_revert(world, whole, &test_error));
    karst_volume_clip *air;
    assert_ok(
        karst_snapshot_copy_volume(whole, (karst_box){{0, 10, 0}, {4, 11, 4}}, &air, &test_error));
    karst_paste_volume_def paste = karst_paste_volume_def_default(P(30, 1, 30));
    paste.detach_m3 = 100.0;
    karst_edit_report report = {.size = sizeof report};
    assert_ok(karst_world_paste_volume(world, air, &paste, &report, &test_error));
    only_piece(report);
    karst_volume_clip_destroy(air);

    karst_blocks_def blocks = karst_blocks_def_default(P(10, 0, 10), P(10, 3, 10));
    use(world, KARST_VOLUME_PLACE_BLOCKS, &blocks);
    blocks.at = blocks.to = P(10, 1, 10);
    blocks.detach_m3 = 100.0;
    const karst_piece *tower = only_piece(use(world, KARST_VOLUME_REMOVE_BLOCKS, &blocks));
    assert_near(tower->material_m3[KARST_BRICK], 2.0, 0.0);
    assert_near(tower->mesh->bounds.max.y - tower->mesh->bounds.min.y, 2.0, 1e-6);
    karst_snapshot_release(whole);
    karst_world_destroy(world);
}

TEST(other_edits_detach_by_what_changed_since) {
    karst_world *world = pillar_world(NULL);
    fill(world, karst_ball(P(20, 9, 20), 1.0), KARST_ROCK); // It was made to hang there.
    const karst_snapshot *whole = karst_snapshot_retain(NOW(world));
    const karst_spline_point line[] = {{{26, 1, 32}, 4, 0}, {{38, 1, 32}, 4, 0}};
    karst_spline_def tunnel = karst_spline_def_default();
    tunnel.points = line;
    tunnel.count = 2;
    assert_ok(karst_world_bore_spline(world, &tunnel, 2.0, &test_error));
    assert_true(only_piece(detach_since(world, whole))->center.y > 6.0);

    // The landscape sinks away under the pillar's foot.
    assert_ok(karst_world_revert(world, whole, &test_error));
    uint16_t low[9 * 9];
    for (int i = 0; i < 9 * 9; i++) low[i] = 20000;
    assert_ok(karst_world_write_heights(world, (karst_rect){28, 28, 9, 9}, low, &test_error));
    assert_near(only_piece(detach_since(world, whole))->volume_m3, 9.0 * PI, 0.6);

    assert_near(only_piece(detach_since(world, NULL))->center.x, 20.0, 0.01);
    const size_t steps = karst_world_undo_count(world);
    assert_int_equal(detach_since(world, NULL).piece_count, 0);
    assert_int_equal(karst_world_undo_count(world), steps);
    karst_snapshot_release(whole);
    karst_world_destroy(world);
}

TEST(put_back_where_it_was_it_is_the_same_ground) {
    karst_world *world = cone_world();
    const uint64_t id = plant(world, P(33, 11, 32));
    karst_plant tree;
    assert_true(karst_snapshot_plant(NOW(world), id, &tree));
    dig(world, slab(P(32, 7.5, 32), P(30, 1, 30)));
    dense before = dense_around(world, P(32, 9, 32), 24);
    const karst_piece *piece = only_piece(detach_since(world, NULL));
    assert_near(place(world, piece, piece->center, NULL).left, 0.0, 0.0);
    dense after = dense_around(world, P(32, 9, 32), 24);
    for (size_t i = 0; i < after.count; i++) {
        assert_int_equal(after.samples[i] >> 8, before.samples[i] >> 8);
        if (before.samples[i] >> 8 > 95) assert_int_equal(after.samples[i], before.samples[i]);
    }
    assert_int_equal(karst_snapshot_plant_count(NOW(world), KARST_PINE), 1);
    free(before.samples), free(after.samples);
    karst_world_destroy(world);
}

static bool copy_plant(void *user, const karst_plant *found) {
    *(karst_plant *)user = *found;
    return true;
}

TEST(a_piece_lies_as_it_is_turned_and_its_plants_live_only_upright) {
    karst_world *world = pillar_world(NULL);
    plant(world, P(32.5, 8, 32));
    const karst_piece *piece = only_piece(cut(world, pillar_cut(), 100.0));

    // A quarter turn about +Y takes east to north.
    place(world, piece, P(10, 3, 10), (const double[]){0, 1, 0, 1});
    karst_plant tree = {0};
    karst_snapshot_plants(NOW(world), karst_box_all(), copy_plant, &tree);
    assert_near(tree.at.x, 10.0, 0.01);
    assert_near(tree.at.y, 6.0, 0.05);
    assert_near(tree.at.z, 9.5, 0.01);
    assert_near(tree.turn_deg, 100.0, 0.02);

    // 45 degrees about +Z leans its top to the west.
    place(world, piece, P(50, 10, 50), (const double[]){0, 0, sin(PI / 8), cos(PI / 8)});
    assert_true(solid(world, P(48.1, 11.9, 50)) && solid(world, P(51.9, 8.1, 50)));
    assert_false(solid(world, P(51.9, 11.9, 50)) || solid(world, P(47.7, 12.3, 50)));
    assert_int_equal(karst_snapshot_plant_count(NOW(world), 0), 1);
    karst_world_destroy(world);
}

TEST(the_world_gains_exactly_what_a_piece_holds) {
    karst_world *from = cone_world(), *world = test_flat_world(NULL);
    fill(from, karst_ball(P(33, 10.5, 32), 0.7), KARST_SAND);
    fill(from, karst_ball(P(31, 11, 32), 0.15), KARST_SNOW);
    const karst_piece *piece =
        karst_piece_retain(only_piece(cut(from, slab(P(32, 8.5, 32), P(12, 1, 12)), 100.0)));
    karst_world_destroy(from);

    dense before = dense_around(world, P(32, 1, 32), 24),
          after = dense_around(world, P(32, 1, 32), 24);
    uint64_t seed = 5;
    for (int i = 0; i < 24; i++) {
        const karst_point axis = random_point(&seed, P(0, 0, 0), 1.0);
        const double rotation[4] = {axis.x, axis.y, axis.z, test_uniform(&seed, -1, 1)};
        const bool buried = i % 4 == 3;
        const karst_edit_report report =
            place(world, piece, random_point(&seed, P(32, buried ? -0.5 : 1.3, 32), 0.5), rotation);
        dense_reread(&after, world);
        check_accounts(&before, &after, &report);
        assert_near(report.change_m3 + report.left, piece->volume_m3, 0.0);
        assert_true(buried ? report.left > 0.0 : report.left == 0.0);
        for (int id = 0; id < 256; id++) {
            assert_true(report.material_change_m3[id] >= 0.0 &&
                        report.material_change_m3[id] <= piece->material_m3[id]);
        }
        assert_ok(karst_world_undo(world, &test_error));
    }
    assert_near(place(world, piece, P(32, -20, 32), NULL).left, piece->volume_m3, 0.0);
    assert_int_equal(karst_world_undo_count(world), 0);
    free(before.samples), free(after.samples);
    karst_piece_release(piece);
    karst_world_destroy(world);
}

TEST(a_piece_that_lands_in_a_pool_keeps_the_water) {
    karst_world *world = pillar_world(NULL);
    dig(world, slab(P(12, 0, 12), P(12, 8, 12)));
    assert_ok(karst_world_pour(world, P(12, -3, 12), 100.0, NULL, &test_error));
    assert_ok(karst_world_tick_water(world, 200, &test_error));
    const double water = karst_snapshot_water_volume(NOW(world), karst_box_all());
    const karst_piece *piece = only_piece(cut(world, pillar_cut(), 100.0));
    place(world, piece, P(12, -3, 12), (const double[]){1, 0, 0, 1});
    assert_near(karst_snapshot_water_volume(NOW(world), karst_box_all()), water, 1e-9);
    karst_world_destroy(world);
}

typedef struct received {
    const karst_piece *last;
    int count;
} received;

static karst_result receive(void *user, const karst_piece *piece, karst_error *error) {
    (void)error;
    received *all = user;
    karst_piece_release(all->last);
    all->last = karst_piece_retain(piece);
    all->count++;
    return KARST_OK;
}

TEST(bytes_give_the_same_piece_in_another_world) {
    karst_world *world = pillar_world(NULL), *other = test_flat_world(NULL);
    plant(world, P(32, 8, 32));
    const karst_piece *piece = only_piece(cut(world, pillar_cut(), 100.0));
    uint8_t *twice = malloc(2 * piece->bytes);
    memcpy(twice, piece->data, piece->bytes);
    memcpy(twice + piece->bytes, piece->data, piece->bytes);
    received got = {NULL, 0};
    assert_ok(karst_snapshot_read_pieces(NOW(other), twice, 2 * piece->bytes, receive, &got,
                                         &test_error));
    assert_int_equal(got.count, 2);
    assert_true(test_mesh_hash(got.last->mesh) == test_mesh_hash(piece->mesh));
    assert_memory_equal(got.last->inertia, piece->inertia, sizeof piece->inertia);
    assert_memory_equal(got.last->plants, piece->plants, sizeof *piece->plants);
    assert_memory_equal(got.last->data, piece->data, piece->bytes);

    karst_place_piece_def def = karst_place_piece_def_default(P(9, 9, 9));
    assert_fails(karst_world_place_piece(other, twice, 2 * piece->bytes, &def, NULL, &test_error),
                 KARST_ERR_ARGUMENT, "one at a time");
    def.rotation[3] = 0.0;
    assert_fails(karst_world_place_piece(other, twice, piece->bytes, &def, NULL, &test_error),
                 KARST_ERR_ARGUMENT, "rotation");
    def = karst_place_piece_def_default(P(9, 1e8, 9));
    assert_fails(karst_world_place_piece(other, twice, piece->bytes, &def, NULL, &test_error),
                 KARST_ERR_LIMIT, "limit");
    assert_ok(karst_world_remove_material(other, KARST_ROCK, 0, &test_error));
    assert_fails(
        karst_snapshot_read_pieces(NOW(other), twice, piece->bytes, receive, &got, &test_error),
        KARST_ERR_ARGUMENT, "material");
    karst_piece_release(got.last);
    free(twice);
    karst_world_destroy(world);
    karst_world_destroy(other);
}

TEST(damaged_bytes_are_refused_even_with_a_right_checksum) {
    karst_world *world = test_flat_world(NULL);
    fill(world, karst_ball(P(33, 9, 33), 0.6), KARST_ROCK);
    plant(world, P(33, 9.6, 33));
    const karst_piece *piece = only_piece(detach_since(world, NULL));
    uint8_t *copy = malloc(piece->bytes);
    received got = {NULL, 0};
    int refused = 0;
    for (size_t at = 0; at < piece->bytes; at += at < 320 ? 1 : 61) {
        memcpy(copy, piece->data, piece->bytes);
        if (at)
            assert_fails(
                karst_snapshot_read_pieces(NOW(world), copy, at, receive, &got, &test_error),
                KARST_ERR_DAMAGED, "piece");
        copy[at] ^= 0xc0;
        assert_fails(
            karst_snapshot_read_pieces(NOW(world), copy, piece->bytes, receive, &got, &test_error),
            KARST_ERR_DAMAGED, "piece");

        // The checksum, of all after it, ends at byte 16.
        const uint64_t hash = ks_hash_bytes(copy + 16, piece->bytes - 16, 0);
        memcpy(copy + 8, &hash, sizeof hash);
        if (karst_snapshot_read_pieces(NOW(world), copy, piece->bytes, receive, &got, NULL) ==
            KARST_OK)
            assert_true(test_mesh_leak(got.last->mesh) == 0 && isfinite(got.last->center.x));
        else
            refused++;
    }
    assert_true(refused > 50);
    karst_piece_release(got.last);
    free(copy);
    karst_world_destroy(world);
}

static karst_world *small_pillar_world(test_heap *heap) {
    karst_world *world = test_flat_world(heap);
    fill(world, karst_cylinder(P(33, -1, 33), P(33, 3, 33), 0.5), KARST_ROCK);
    plant(world, P(33, 3, 33));
    return world;
}

static karst_result cut_and_put_back(karst_world *world) {
    karst_dig_def def = karst_dig_def_default(karst_ball(P(33, 1, 33), 0.9));
    def.detach_m3 = 10.0;
    karst_edit_report report = {.size = sizeof report};
    karst_result result = karst_world_begin_group(world, "Fall", NULL);
    if (result != KARST_OK) return result;
    result = karst_world_dig(world, &def, &report, NULL);
    const karst_place_piece_def rest = karst_place_piece_def_default(P(35, 0.5, 35));
    if (result == KARST_OK)
        result = karst_world_place_piece(world, report.pieces[0]->data, report.pieces[0]->bytes,
                                         &rest, NULL, NULL);
    (result == KARST_OK ? karst_world_end_group : karst_world_cancel_group)(world);
    return result;
}

static karst_world *hanging_world(test_heap *heap) {
    karst_world *world = small_pillar_world(heap);
    dig(world, karst_ball(P(33, 1, 33), 0.9));
    return world;
}

static karst_result detach_all(karst_world *world) {
    return karst_world_detach(world, NULL, NULL, NULL);
}

static karst_result bore_through(karst_world *world) {
    const karst_spline_point points[] = {{P(32, 0.1, 33), 2, 0}, {P(34, 0.1, 33), 2, 0}};
    karst_spline_def def = karst_spline_def_default();
    def.points = points;
    def.count = KS_COUNT(points);
    karst_edit_report report = {.size = sizeof report};
    const karst_result result =
        karst_world_bore_spline_with(world, &def, 0.9, 100.0, &report, NULL);
    assert_int_equal(report.piece_count, result == KARST_OK);
    return result;
}

static karst_result sculpt_under(karst_world *world) {
    karst_stroke_def def = karst_stroke_def_default(KARST_TOOL_LOWER);
    def.amount_m = def.radius_m = 4.0;
    def.detach_m3 = 100.0;
    const karst_pointer at = karst_pointer_at(33, 33);
    karst_stroke_report report = {.size = sizeof report};
    const karst_result result = karst_world_stroke(world, &def, &at, 1, &report, NULL);
    assert_int_equal(report.piece_count, result == KARST_OK);
    return result;
}

static karst_result note_version(void *user, const karst_piece *piece, karst_error *error) {
    (void)error;
    assert_int_equal(*(uint64_t *)user, 0);
    *(uint64_t *)user = piece->version;
    return KARST_OK;
}

// That of the one piece that waits, or 0.
static uint64_t waiting_version(karst_world *world) {
    uint64_t version = 0;
    assert_ok(karst_world_take_pieces(world, note_version, &version, &test_error));
    return version;
}

static karst_result carve_through(karst_world *world) {
    karst_modifier_def def = karst_modifier_def_default(KARST_MODIFIER_BALL);
    def.at = P(33, 1, 33);
    def.radius_m = 1.0;
    assert_ok(karst_world_auto_detach(world, 100.0, &test_error));
    return karst_world_add_modifier(world, &def, NULL, NULL);
}

// Hand-made ground lies over modifiers, so this pillar is one too.
static karst_world *modifier_pillar_world(test_heap *heap) {
    karst_world *world = test_flat_world(heap);
    karst_modifier_def def = karst_modifier_def_default(KARST_MODIFIER_BOX);
    def.mode = KARST_MODIFIER_ADD;
    def.at = P(33, 1, 33);
    def.size_m = P(1, 4, 1);
    assert_ok(karst_world_add_modifier(world, &def, NULL, &test_error));
    karst_world_clear_history(world);
    return world;
}

TEST(with_the_setting_an_edit_and_its_pieces_are_one_change) {
    karst_world *world = modifier_pillar_world(NULL);
    plant(world, P(33, 3, 33));
    const uint64_t standing = test_hash(world);

    // A cancelled edit leaves no piece behind.
    assert_ok(karst_world_begin_group(world, "Try", &test_error));
    assert_ok(carve_through(world));
    karst_world_cancel_group(world);
    assert_true(waiting_version(world) == 0 && test_hash(world) == standing);

    const uint64_t version = karst_snapshot_version(NOW(world));
    assert_ok(carve_through(world));
    assert_int_equal(karst_snapshot_version(NOW(world)), version + 1);
    assert_int_equal(waiting_version(world), version + 1);
    assert_false(solid(world, P(33, 2.5, 33)));
    assert_string_equal(karst_world_undo_name(world, 0), "Add modifier");

    // It is the world that a second call would have given.
    const uint64_t fallen = test_hash(world);
    assert_ok(karst_world_undo(world, &test_error));
    assert_true(test_hash(world) == standing);
    const karst_snapshot *before = karst_snapshot_retain(NOW(world));
    karst_modifier_def def = karst_modifier_def_default(KARST_MODIFIER_BALL);
    def.at = P(33, 1, 33);
    def.radius_m = 1.0;
    assert_ok(karst_world_auto_detach(world, 0.0, &test_error));
    assert_ok(karst_world_add_modifier(world, &def, NULL, &test_error));
    assert_int_equal(only_piece(detach_since(world, before))->plant_count, 1);
    assert_true(waiting_version(world) == 0 && test_hash(world) == fallen);
    karst_snapshot_release(before);
    karst_world_destroy(world);
}

static karst_result carve_and_take(karst_world *world) {
    const karst_result result = carve_through(world);
    assert_int_equal(waiting_version(world) != 0, result == KARST_OK);
    return result;
}

TEST(pieces_survive_any_failed_allocation) {
    test_starve(modifier_pillar_world, carve_and_take);
    test_starve(small_pillar_world, bore_through);
    test_starve(small_pillar_world, sculpt_under);
    test_starve(small_pillar_world, cut_and_put_back);
    test_starve(hanging_world, detach_all);
}

TEST_MAIN(T(a_cut_pillar_is_one_piece_with_the_mass_of_a_cylinder),
          T(nothing_falls_unasked_or_past_the_volume_or_in_a_dry_run),
          T(an_arch_falls_only_when_both_feet_are_cut), T(a_hilltop_falls_though_it_holds_no_edits),
          T(principal_axes_follow_a_turned_box), T(what_may_not_be_changed_stays),
          T(every_tool_that_removes_ground_can_detach), T(other_edits_detach_by_what_changed_since),
          T(put_back_where_it_was_it_is_the_same_ground),
          T(a_piece_lies_as_it_is_turned_and_its_plants_live_only_upright),
          T(the_world_gains_exactly_what_a_piece_holds),
          T(a_piece_that_lands_in_a_pool_keeps_the_water),
          T(bytes_give_the_same_piece_in_another_world),
          T(damaged_bytes_are_refused_even_with_a_right_checksum),
          T(with_the_setting_an_edit_and_its_pieces_are_one_change),
          T(pieces_survive_any_failed_allocation))
