// A player's command shows at once, and the server has the last word.
#include "session.h"
#include "sync/replica.h"

static bool solid(const karst_world *world, double x, double y, double z) {
    return karst_snapshot_is_solid(NOW(world), P(x, y, z));
}

static karst_outcome outcome_of(session *s, int place) {
    karst_outcome outcome = {.size = sizeof outcome};
    assert_true(karst_replica_next_outcome(s->seats[place].replica, &outcome));
    return outcome;
}

static void start_two(session *s, const karst_server_def *def) {
    session_start(s, test_flat_world(NULL), def);
    s->delay_s = 0.1;
    join(s, 0, P(10, 0, 10));
    join(s, 1, P(20, 0, 10));
    settle(s);
}

TEST(a_dig_shows_at_once_and_is_not_rebuilt_when_it_was_right) {
    session s;
    start_two(&s, NULL);
    const uint64_t bytes = status_of(&s, 1).bytes_received;
    const int32_t id = submit(&s, 0, KARST_VOLUME_DIG, P(10.1, 0, 10), 0.75);
    assert_true(!solid(s.seats[0].world, 10, -0.4, 10) && solid(s.world, 10, -0.4, 10));
    const uint64_t version = karst_snapshot_version(NOW(s.seats[0].world));
    settle(&s);
    assert_true(karst_snapshot_version(NOW(s.seats[0].world)) == version);
    assert_true(!solid(s.seats[1].world, 10, -0.4, 10));
    assert_true(status_of(&s, 1).bytes_received - bytes < 150 && !status_of(&s, 1).repairs);

    // Half a ball, for the digger alone.
    karst_outcome outcome = outcome_of(&s, 0);
    double dug_m3 = 0;
    for (int m = 0; m < 256; m++) dug_m3 -= outcome.material_change_m3[m];
    assert_true(outcome.id == id && outcome.verdict == KARST_VERDICT_DONE);
    assert_near(dug_m3, 2.0 / 3.0 * M_PI * pow(0.75, 3), 0.1);
    assert_false(karst_replica_next_outcome(s.seats[1].replica, &outcome));
    session_end(&s);
}

static void veto_or_shrink(session *s, const karst_request *request) {
    assert_true(request->player == s->seats[0].player && request->command.detach_m3 == 0);
    karst_command smaller = request->command;
    smaller.shape.radius_m = 1;
    if (request->command.shape.at.x < 15)
        karst_server_refuse(s->server);
    else
        assert_ok(karst_server_amend(s->server, &smaller, NULL, E));
}

TEST(the_game_vetoes_or_changes_a_command_and_the_player_is_corrected) {
    session s;
    start_two(&s, NULL);
    s.judge = veto_or_shrink;
    karst_command greedy = karst_command_default(karst_ball(P(10, 0, 10), 2));
    greedy.detach_m3 = 1000;
    assert_ok(karst_replica_submit(s.seats[0].replica, &greedy, NULL, E));
    submit(&s, 0, KARST_VOLUME_DIG, P(20, 0, 10), 2);
    const karst_world *own = s.seats[0].world;
    assert_true(!solid(own, 10, -0.5, 10) && !solid(own, 20, -1.5, 10));
    settle(&s);
    assert_true(solid(own, 10, -0.5, 10) && solid(own, 20, -1.5, 10) && !solid(own, 20, -0.5, 10));
    assert_true(outcome_of(&s, 0).verdict == KARST_VERDICT_REFUSED);
    assert_true(outcome_of(&s, 0).verdict == KARST_VERDICT_DONE);
    assert_fails(karst_server_accept(s.server, NULL, E), KARST_ERR_STATE, "no request");
    session_end(&s);
}

TEST(caps_hold_for_size_tool_place_and_rate) {
    karst_server_def def = karst_server_def_default();
    def.command_rate_hz = 3;
    session s;
    start_two(&s, &def);
    submit(&s, 0, KARST_VOLUME_DIG, P(10, 0, 10), 2.6);
    submit(&s, 0, KARST_VOLUME_SMOOTH, P(10, 0, 10), 1);
    submit(&s, 0, KARST_VOLUME_FILL, P(-20, 0, 10), 1);
    for (int i = 0; i < 5; i++) submit(&s, 0, KARST_VOLUME_DIG, P(20 + 4 * i, 0, 30), 1);
    settle(&s);
    const karst_verdict expected[] = {KARST_VERDICT_TOO_LARGE, KARST_VERDICT_FORBIDDEN,
                                      KARST_VERDICT_FORBIDDEN, KARST_VERDICT_DONE,
                                      KARST_VERDICT_DONE,      KARST_VERDICT_DONE,
                                      KARST_VERDICT_TOO_FAST,  KARST_VERDICT_TOO_FAST};
    for (int i = 0; i < 8; i++) assert_int_equal(outcome_of(&s, 0).verdict, expected[i]);
    assert_true(solid(s.world, 10, -1, 10) && !solid(s.world, 28, -0.5, 30));
    assert_true(solid(s.seats[0].world, 32, -0.5, 30));

    for (int i = 0; i < KARST_MAX_PENDING_COMMANDS; i++)
        submit(&s, 1, KARST_VOLUME_DIG, P(5, 9, 5), 0.5);
    const karst_command more = karst_command_default(karst_ball(P(5, 0, 5), 1));
    assert_fails(karst_replica_submit(s.seats[1].replica, &more, NULL, E), KARST_ERR_LIMIT,
                 "await");
    session_end(&s);
}

TEST(two_who_dig_one_place_do_not_both_get_it) {
    session s;
    start_two(&s, NULL);
    for (int i = 0; i < 2; i++) submit(&s, i, KARST_VOLUME_DIG, P(15, -5, 10), 1);
    settle(&s);
    double dug_m3[2] = {0, 0};
    for (int i = 0; i < 2; i++) {
        const karst_sync_status status = status_of(&s, i);
        for (int m = 0; m < 256; m++) dug_m3[i] -= status.material_change_m3[m];
    }
    assert_true(dug_m3[0] == 0 || dug_m3[1] == 0);
    assert_near(dug_m3[0] + dug_m3[1], 4.0 / 3.0 * M_PI, 0.2);
    session_end(&s);
}

TEST(every_tool_is_replayed_to_the_same_bits) {
    karst_server_def def = karst_server_def_default();
    def.tools = UINT32_MAX;
    session s;
    start_two(&s, &def);
    for (karst_volume_tool tool = 0; tool <= KARST_VOLUME_SETTLE; tool++) {
        submit(&s, 1, KARST_VOLUME_FILL, P(16 + tool / 3.0, 1, 15), 1.1);
        settle(&s);
        karst_command command = karst_command_default(
            karst_turned_box(P(16.3, 0.6, 15.1), P(2.1, 2, 3), P(0, 17.7 * tool, 0)));
        command.tool = tool;
        command.material = tool == KARST_VOLUME_PLACE_BLOCKS ? KARST_BRICK : KARST_SAND;
        command.normal = P(0.1, 1, 0);
        const uint64_t before = test_hash(s.world);
        assert_ok(karst_replica_submit(s.seats[0].replica, &command, NULL, E));
        settle(&s);
        assert_true(outcome_of(&s, 0).verdict == KARST_VERDICT_DONE &&
                    test_hash(s.world) != before);
    }
    assert_true(!status_of(&s, 0).repairs && !status_of(&s, 1).repairs);
    session_end(&s);
}

static void share_pieces(session *s, const karst_request *request) {
    (void)request;
    karst_edit_report report = {.size = sizeof report};
    assert_ok(karst_server_accept(s->server, &report, E));
    assert_int_equal(report.piece_count, 1);
    const karst_piece *piece = report.pieces[0];
    *(double *)s->user = piece->volume_m3;

    // The yield is the 2.2 m of the pillar that the ball takes, without the piece above.
    assert_near(-report.change_m3, 2.2 * M_PI * 0.6 * 0.6, 0.4);
    assert_true(report.material_change_m3[KARST_SOIL] == report.change_m3);
    assert_ok(karst_server_add_piece(s->server, piece->data, piece->bytes, piece->center, NULL, E));
}

static karst_piece_event news_of(session *s, int place, karst_piece_event_kind kind) {
    karst_piece_event event = {.size = sizeof event};
    assert_true(karst_replica_next_piece(s->seats[place].replica, &event));
    assert_true(event.kind == kind && event.id == 1);
    return event;
}

TEST(loose_pieces_come_with_their_poses_also_to_those_who_join_late) {
    karst_world *world = test_flat_world(NULL);
    const karst_fill_def pillar =
        karst_fill_def_default(karst_capsule(P(9, 0, 9), P(9, 5, 9), 0.6));
    assert_ok(karst_world_fill(world, &pillar, NULL, E));
    karst_server_def def = karst_server_def_default();
    def.detach_m3 = 50;
    session s;
    session_start(&s, world, &def);
    double volume_m3 = 0;
    s.judge = share_pieces, s.user = &volume_m3;
    join(&s, 0, P(9, 0, 5));
    submit(&s, 0, KARST_VOLUME_DIG, P(9, 1.5, 9), 1.2);
    settle(&s);
    run_for(&s, 0.2);
    assert_true(!solid(s.seats[0].world, 9, 4, 9) && volume_m3 > 2 && !status_of(&s, 0).repairs);
    assert_true(news_of(&s, 0, KARST_PIECE_ADDED).piece->volume_m3 == volume_m3);

    assert_ok(karst_server_move_piece(s.server, 1, P(12, 0.5, 9), (double[]){0, 0, 1, 1}, E));
    join(&s, 1, P(9, 0, 5));
    run_for(&s, 1);
    const karst_piece_event moved = news_of(&s, 0, KARST_PIECE_MOVED);
    const karst_piece_event added = news_of(&s, 1, KARST_PIECE_ADDED);
    assert_true(moved.at.x == 12 && added.at.x == 12 && added.piece->mesh->index_count);
    assert_near(added.rotation[2], sqrt(0.5), 1e-3);
    assert_ok(karst_server_remove_piece(s.server, 1, E));
    run_for(&s, 0.2);
    for (int i = 0; i < 2; i++) {
        karst_piece_event none = news_of(&s, i, KARST_PIECE_REMOVED);
        assert_false(karst_replica_next_piece(s.seats[i].replica, &none));
    }
    session_end(&s);
}

// Gives the kind of the first event that comes, with the ground as it is at that moment.
static karst_piece_event_kind await_news(session *s) {
    karst_piece_event event = {.size = sizeof event};
    while (!karst_replica_next_piece(s->seats[0].replica, &event)) {
        assert_true(s->now_s < 60);
        tick(s);
    }
    return event.kind;
}

// The slab spans many sectors, which take a while on so thin a line.
TEST(a_piece_comes_after_its_ground_has_gone_and_goes_after_it_is_ground_again) {
    karst_world *world = test_flat_world(NULL);
    const karst_fill_def slab =
        karst_fill_def_default(karst_turned_box(P(32, 9, 32), P(40, 0.8, 1), P(0, 0, 0)));
    assert_ok(karst_world_fill(world, &slab, NULL, E));
    karst_server_def def = karst_server_def_default();
    def.budget_bytes_s = 4096;
    session s;
    session_start(&s, world, &def);
    join(&s, 0, P(12, 0, 32));
    settle(&s);

    // Other work, nearer to the player, has its turn first.
    karst_edit_report report = {.size = sizeof report};
    assert_ok(karst_world_detach(world, NULL, &report, E));
    assert_int_equal(report.piece_count, 1);
    const karst_piece *piece = karst_piece_retain(report.pieces[0]);
    const karst_dig_def pit = karst_dig_def_default(karst_ball(P(16, -12, 32), 6));
    assert_ok(karst_world_dig(world, &pit, NULL, E));
    int32_t id;
    assert_ok(karst_server_add_piece(s.server, piece->data, piece->bytes, piece->center, &id, E));
    assert_int_equal(await_news(&s), KARST_PIECE_ADDED);
    assert_false(solid(s.seats[0].world, 50, 9, 32));
    settle(&s);

    const karst_place_piece_def rest = karst_place_piece_def_default(P(32, 3, 32));
    assert_ok(karst_world_place_piece(world, piece->data, piece->bytes, &rest, NULL, E));
    assert_ok(karst_server_remove_piece(s.server, id, E));
    assert_int_equal(await_news(&s), KARST_PIECE_REMOVED);
    assert_true(solid(s.seats[0].world, 50, 3, 32));

    assert_fails(karst_server_add_piece(s.server, "rock", 4, piece->center, &id, E),
                 KARST_ERR_DAMAGED, "not the data of a piece");
    karst_piece_release(piece);
    session_end(&s);
}

// A replica would refuse it itself, so it is slipped past that.
TEST(a_players_nonsense_fails_for_the_player_and_not_for_the_game) {
    session s;
    start_two(&s, NULL);
    karst_replica *replica = s.seats[0].replica;
    karst_command nonsense = karst_command_default(karst_ball(P(10, 0, 10), 1));
    nonsense.tool = KARST_VOLUME_FILL;
    nonsense.material = 99;
    ks_write_begin(&replica->out, KS_SAY_REQUEST);
    ks_command_write(&replica->out, &nonsense);
    assert_true(ks_link_post(&replica->link, &replica->out));
    replica->pending[replica->submitted++] = nonsense;
    settle(&s);
    assert_int_equal(outcome_of(&s, 0).verdict, KARST_VERDICT_FAILED);
    assert_true(test_hash(s.world) == karst_snapshot_hash(s.map));
    session_end(&s);
}

TEST_MAIN(T(a_dig_shows_at_once_and_is_not_rebuilt_when_it_was_right),
          T(the_game_vetoes_or_changes_a_command_and_the_player_is_corrected),
          T(caps_hold_for_size_tool_place_and_rate), T(two_who_dig_one_place_do_not_both_get_it),
          T(every_tool_is_replayed_to_the_same_bits),
          T(loose_pieces_come_with_their_poses_also_to_those_who_join_late),
          T(a_piece_comes_after_its_ground_has_gone_and_goes_after_it_is_ground_again),
          T(a_players_nonsense_fails_for_the_player_and_not_for_the_game))
