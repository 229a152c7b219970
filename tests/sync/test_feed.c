// A replica gets what is near first, within a budget, and only what it lacks.
#include "session.h"
#include "sync/level_codec.h"
#include "sync/replica.h"

static void dig_at(karst_world *world, karst_point at, double radius_m) {
    const karst_dig_def def = karst_dig_def_default(karst_ball(at, radius_m));
    assert_ok(karst_world_dig(world, &def, NULL, E));
}

// 257 m wide, with a dig every 16 m.
static void start_pitted(session *s, double budget) {
    karst_world_def flat = test_flat_def();
    flat.width = flat.height = 257;
    flat.context = test_context(NULL, 1);
    karst_world *world;
    assert_ok(karst_world_create(&flat, &world, E));
    karst_context_release(flat.context);
    karst_server_def def = karst_server_def_default();
    def.budget_bytes_s = budget;
    session_start(s, world, &def);
    for (int i = 0; i < 256; i++) dig_at(world, P(8 + 16 * (i % 16), 0, 8 + (i & ~15)), 0.75);
}

TEST(the_nearest_ground_comes_first_and_within_the_budget) {
    session s;
    start_pitted(&s, 20000);
    karst_point viewer = P(200, 0, 40);
    join(&s, 0, viewer);
    int partial = 0;
    while (status_of(&s, 0).ready_m < HUGE_VAL) {
        if (partial == 40) karst_replica_set_viewer(s.seats[0].replica, viewer = P(20, 0, 240));
        tick(&s);
        const karst_sync_status status = status_of(&s, 0);
        assert_true(s.now_s < 30 && (double)status.bytes_received <= 20000 * s.now_s + 2400);
        int dug = 0, near = 0;
        for (int i = 0; i < 256; i++) {
            const karst_point at = P(8 + 16 * (i % 16), -0.4, 8 + (i & ~15));
            const bool has = !karst_snapshot_is_solid(NOW(s.seats[0].world), at);
            const double away_m = hypot(at.x - viewer.x, at.z - viewer.z);
            assert_true(has || away_m >= status.ready_m);
            dug += has, near += away_m < status.ready_m + 32;
        }
        assert_true(partial >= 40 || dug <= near);
        partial += dug > 0 && dug < 256;
    }
    assert_true(partial > 80 && same_ground(s.world, s.seats[0].world));
    session_end(&s);
}

TEST(coming_back_costs_what_differs) {
    session s;
    start_pitted(&s, 1e6);
    join(&s, 0, P(0, 0, 0));
    settle(&s);
    const uint64_t whole = status_of(&s, 0).bytes_received;

    // It leaves with a dig that the server never heard of, and misses one.
    submit(&s, 0, KARST_VOLUME_DIG, P(100, -30, 100), 1);
    leave(&s, 0);
    dig_at(s.world, P(12, 0, 12), 0.75);
    karst_world *kept = s.seats[0].world;
    s.seats[0].world = reopened(kept);
    karst_world_destroy(kept);
    join(&s, 0, P(0, 0, 0));
    settle(&s);
    const karst_sync_status back = status_of(&s, 0);
    assert_true(whole > 100000 && back.bytes_received < 1500 && back.bytes_sent < whole / 20);

    leave(&s, 0);
    join(&s, 0, P(0, 0, 0));
    settle(&s);
    assert_true(status_of(&s, 0).bytes_received + status_of(&s, 0).bytes_sent < 400);
    session_end(&s);
}

// As a fault would: behind the back of both the game and the server.
static void corrupt(session *s, karst_point at) {
    karst_replica *replica = s->seats[0].replica;
    const karst_command stray = karst_command_default(karst_ball(at, 1));
    ks_shared state = {NULL, replica->confirmed.levels};
    assert_ok(ks_command_apply(replica->confirmed.ground, &stray, &state.ground, E));
    assert_true(ks_replica_confirm(replica, state));
    karst_snapshot_release(state.ground);
    tick(s);
    assert_false(same_ground(s->world, s->seats[0].world));
}

TEST(a_replica_that_has_drifted_is_found_and_mended) {
    session s;
    session_start(&s, test_flat_world(NULL), NULL);
    join(&s, 0, P(0, 0, 0));
    settle(&s);
    dig_at(s.seats[0].world, P(30, 0, 30), 2);
    tick(&s);
    assert_true(same_ground(s.world, s.seats[0].world) && !status_of(&s, 0).repairs);

    // An audit finds it where nothing happens, and the next command where something does.
    corrupt(&s, P(40, 0, 40));
    run_for(&s, 2.5);
    assert_true(same_ground(s.world, s.seats[0].world) && status_of(&s, 0).repairs == 1);
    corrupt(&s, P(8, -8, 8));
    const karst_command beside = karst_command_default(karst_ball(P(9, -8, 8), 1));
    assert_ok(karst_server_run(s.server, &beside, NULL, E));
    run_for(&s, 0.2);
    assert_true(same_ground(s.world, s.seats[0].world) && status_of(&s, 0).repairs == 2);
    session_end(&s);
}

TEST(every_kind_of_edit_on_the_server_reaches_a_replica_that_lags) {
    karst_server_def def = karst_server_def_default();
    def.budget_bytes_s = 50000;
    session s;
    session_start(&s, hilly_world(), &def);
    s.delay_s = 0.05;
    join(&s, 0, P(0, 0, 0));
    uint64_t seed = 5;
    for (int i = 0; i < move_count(); i++) {
        const int move = i * 37 % move_count();
        if (strncmp(move_name(move), "manage", 6) == 0) continue;
        make_move(s.world, move, (uint64_t)test_integer(&seed, 0, 1 << 30));
        run_for(&s, 2 * TICK_S);
        if (i % 16 == 0) karst_world_destroy(reopened(s.seats[0].world));
    }
    join(&s, 1, P(70, 0, 70));
    settle(&s);
    size_t bytes;
    assert_non_null(karst_snapshot_data(NOW(s.world), "score", &bytes));
    assert_null(karst_snapshot_data(NOW(s.seats[1].world), "score", &bytes));

    assert_ok(karst_world_set_range(s.world, -300, 300, NULL, E));
    const karst_command dig = karst_command_default(karst_ball(P(9, 0, 8), 1));
    assert_fails(karst_server_run(s.server, &dig, NULL, E), KARST_ERR_STATE, "range");
    session_end(&s);
}

static double level_at(const karst_world *world, karst_point at) {
    karst_water_sample sample = {.size = sizeof sample};
    return karst_snapshot_water_at(NOW(world), at, &sample) ? sample.level_m : -99;
}

TEST(water_comes_as_levels_and_a_replica_simulates_none) {
    karst_world *world = test_flat_world(NULL);
    dig_at(world, P(10, 0, 10), 3);
    dig_at(world, P(40, 0, 40), 3);
    assert_ok(karst_world_pour(world, P(10, -1, 10), 30, NULL, E));
    assert_ok(karst_world_pour(world, P(40, -1, 40), 30, NULL, E));
    session s;
    session_start(&s, world, NULL);
    join(&s, 0, P(10, 0, 10));
    const double full_m = level_at(world, P(10, -2, 10));

    // The pond runs into a cave that lies under it.
    submit(&s, 0, KARST_VOLUME_DIG, P(10, -6, 10), 1.5);
    submit(&s, 0, KARST_VOLUME_DIG, P(10, -3.75, 10), 1.2);
    assert_near(level_at(s.seats[0].world, P(10.5, -2, 10)), full_m, 0.05);
    for (int i = 0; i < 2000 && (i < 30 || ledger_of(world).awake_columns); i++) {
        tick(&s);
        assert_true(ledger_of(s.seats[0].world).awake_columns == 0);
    }
    join(&s, 1, P(40, 0, 40));
    run_for(&s, 1);
    assert_true(level_at(world, P(10, -6, 10)) < full_m - 0.5);
    const karst_point places[] = {{10, -6, 10}, {11, -2.5, 10}, {40, -2, 40}, {10, -0.9, 12}};
    for (int i = 0; i < 8; i++)
        assert_near(level_at(s.seats[i / 4].world, places[i % 4]), level_at(world, places[i % 4]),
                    0.05);

    karst_water_def sea = karst_water_def_default();
    sea.sea = true, sea.sea_level_m = 1;
    assert_ok(karst_world_set_water_settings(world, &sea, E));
    run_for(&s, 0.5);
    assert_near(level_at(s.seats[0].world, P(25, 0.5, 25)), 1, 0.001);
    session_end(&s);
}

TEST(levels_survive_their_coding_within_a_step) {
    static ks_water_levels levels, back;
    static uint8_t bytes[KS_LEVEL_BYTES];
    uint64_t seed = 3;
    karst_context *context;
    assert_ok(karst_context_create(NULL, &context, E));
    const ks_block *last = NULL;
    for (int round = 0; round < 300; round++) {
        const int most = round % 10 ? round % 3 : KS_MAX_AIRS,
                  rough = round % 7 ? round % 4 : 2000000;
        uint16_t count = 0;
        for (int column = 0; column < KS_WATER_COLUMNS; column++) {
            levels.first[column] = count;
            int64_t top = (int64_t)(round - 150) * 1000000;
            for (int left = round % 2 ? most : test_integer(&seed, 0, most); left;
                 left--, count++) {
                top += 200000 + (int64_t)test_integer(&seed, 0, rough) * 20000;
                levels.tops[count] = top, levels.floors[count] = top - 100000;
            }
        }
        levels.first[KS_WATER_COLUMNS] = count;
        const size_t size = ks_levels_pack(&levels, bytes);
        assert_true(size <= sizeof bytes && !ks_levels_unpack(bytes, size - 1, &back));
        assert_true(ks_levels_unpack(bytes, size, &back));
        assert_memory_equal(back.first, levels.first, sizeof levels.first);
        for (int i = 0; i < count; i++)
            assert_near(ks_units_m(back.tops[i] - levels.tops[i]), 0, 3.0 / 128);

        // So does their change from the last round's.
        static uint8_t change[KS_LEVEL_BYTES], again[KS_LEVEL_BYTES];
        const size_t change_size = ks_levels_recode(last, bytes, size, true, change);
        assert_int_equal(ks_levels_recode(last, change, change_size, false, again),
                         round ? size : 0);
        if (round) assert_memory_equal(again, bytes, size);
        ks_block_release(context, last);
        last = ks_block_from(context, KARST_OWNER_WATER, bytes, size);
    }
    ks_block_release(context, last);
    karst_context_release(context);
}

TEST_MAIN(T(the_nearest_ground_comes_first_and_within_the_budget),
          T(coming_back_costs_what_differs), T(a_replica_that_has_drifted_is_found_and_mended),
          T(every_kind_of_edit_on_the_server_reaches_a_replica_that_lags),
          T(water_comes_as_levels_and_a_replica_simulates_none),
          T(levels_survive_their_coding_within_a_step))
