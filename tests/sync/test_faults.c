// Bad packets change nothing, a stranger is told why, and no lack of memory loses an edit.
#include "session.h"
#include "sync/replica.h"

static karst_result hand_over(session *s, bool inwards, const void *data, size_t size) {
    return inwards ? karst_server_receive(s->server, s->seats[0].player, data, size, E)
                   : karst_replica_receive(s->seats[0].replica, data, size, E);
}

// Each packet comes first with every byte flipped and at every other length, and is kept.
static void mangle(session *s, const packet *p) {
    uint8_t bytes[KARST_MAX_PACKET_BYTES + 1] = {0};
    memcpy(bytes, p->bytes, p->size);
    for (size_t i = 0; i < p->size; i++) {
        bytes[i] ^= (uint8_t)(1 << i % 8);
        assert_fails(hand_over(s, p->inwards, bytes, p->size), KARST_ERR_DAMAGED, "damaged");
        bytes[i] = p->bytes[i];
        assert_fails(hand_over(s, p->inwards, bytes, i), KARST_ERR_DAMAGED, "damaged");
    }
    ks_packet_seal(bytes, sizeof bytes);
    assert_fails(hand_over(s, p->inwards, bytes, sizeof bytes), KARST_ERR_LIMIT, "1200");
    packet **kept = s->user;
    *(*kept)++ = *p;
}

TEST(damaged_repeated_late_and_oversized_packets_change_nothing) {
    static packet heard[400];
    packet *end = heard;
    session s;
    session_start(&s, test_flat_world(NULL), NULL);
    s.tap = mangle, s.user = (void *)&end;
    join(&s, 0, P(0, 0, 0));

    // Each dig has only so much work, so one that came twice would show.
    karst_world *expected = test_flat_world(NULL);
    karst_command command = karst_command_default(karst_ball(P(10, -8, 10), 2));
    karst_dig_def dig = karst_dig_def_default(command.shape);
    command.amount = dig.work = 2;
    for (int i = 0; i < 3; i++) {
        assert_ok(karst_replica_submit(s.seats[0].replica, &command, NULL, E));
        assert_ok(karst_world_dig(expected, &dig, NULL, E));
        settle(&s);
    }
    s.tap = NULL;

    // All come again, backwards: to this connection, and then to the next.
    for (int round = 0; round < 2; round++) {
        for (const packet *p = end; p-- > heard;) {
            const karst_result result = hand_over(&s, p->inwards, p->bytes, p->size);
            assert_true(result == KARST_OK || result == KARST_ERR_STATE);
        }
        run_for(&s, 1);
        assert_true(same_ground(s.world, expected) && same_ground(s.seats[0].world, expected));
        assert_true(status_of(&s, 0).connection == KARST_CONNECTION_LIVE);
        leave(&s, 0);
        join(&s, 0, P(0, 0, 0));
    }
    karst_world_destroy(expected);
    session_end(&s);
}

static void drop(void *user, const void *data, size_t bytes) {
    (void)user, (void)data, (void)bytes;
}

static void assert_ended(session *s, karst_connection connection, const char *words) {
    karst_sync_status status = {.size = sizeof status};
    assert_true(karst_server_get_status(s->server, s->seats[0].player, &status));
    assert_int_equal(status.connection, connection);
    assert_int_equal(status_of(s, 0).connection, connection);
    assert_fails(karst_replica_update(s->seats[0].replica, 0, drop, NULL, E), KARST_ERR_STATE,
                 words);
    assert_true(same_ground(s->world, s->seats[0].world) ==
                (connection != KARST_CONNECTION_OTHER_MAP));
}

static void raise_protocol(session *s, const packet *p) {
    (void)s;
    packet *own = (packet *)p;
    own->bytes[1]++;
    ks_packet_seal(own->bytes, own->size);
}

TEST(another_map_or_version_is_told_so_and_silence_times_out) {
    for (int fault = 0; fault < 3; fault++) {
        session s;
        session_start(&s, test_flat_world(NULL), NULL);
        karst_world *other = hilly_world();
        const karst_snapshot *map = s.map;
        if (fault == 0) s.map = NOW(other);
        join(&s, 0, P(0, 0, 0));
        s.map = map;
        s.loss = 0.2;
        if (fault == 1) s.tap = raise_protocol;
        submit(&s, 0, KARST_VOLUME_DIG, P(9, 0, 9), 1);
        if (fault == 2) s.loss = 1;
        run_for(&s, 11);
        if (fault == 0) assert_ended(&s, KARST_CONNECTION_OTHER_MAP, "another map");
        if (fault == 1) assert_ended(&s, KARST_CONNECTION_OTHER_VERSION, "another version");
        if (fault == 2) assert_ended(&s, KARST_CONNECTION_TIMED_OUT, "has not answered");
        assert_true(test_hash(s.world) == karst_snapshot_hash(map));
        session_end(&s);
        karst_world_destroy(other);
    }
}

static karst_connection connection_of(const session *s, int32_t player) {
    karst_sync_status status = {.size = sizeof status};
    assert_true(karst_server_get_status(s->server, player, &status));
    return status.connection;
}

static void keep_answer(void *user, int32_t player, const void *data, size_t bytes) {
    (void)player;
    packet *kept = user;
    memcpy(kept->bytes, data, kept->size = bytes);
}

// These bytes stand for all later releases, so they must never change.
TEST(a_caller_of_a_later_protocol_is_answered_until_it_hangs_up) {
    static const uint8_t call[] = {'K',  200,  1,    2,    3,    4,    0,    0,    0,    0,
                                   0xff, 0xff, 0x62, 0xbb, 0x60, 0x3c, 0x66, 0xbd, 0x53, 0x69};
    session s;
    session_start(&s, test_flat_world(NULL), NULL);
    int32_t player;
    assert_ok(karst_server_add_player(s.server, &player, E));

    // Its first answers may be lost, so the game must not remove it yet.
    packet answer;
    for (int i = 0; i < 30; i++) {
        answer.size = 0;
        assert_ok(karst_server_receive(s.server, player, call, sizeof call, E));
        assert_ok(karst_server_update(s.server, 0.1, keep_answer, &answer, E));
        assert_true(answer.size >= 18 && answer.bytes[0] == 'K' && answer.bytes[1] == 1);
        assert_memory_equal(answer.bytes + 6, call + 2, 4);
        assert_int_equal(connection_of(&s, player), KARST_CONNECTION_JOINING);
    }
    run_for(&s, 1.5);
    assert_int_equal(connection_of(&s, player), KARST_CONNECTION_OTHER_VERSION);
    session_end(&s);
}

TEST(another_release_is_told_so_whatever_follows_its_signature) {
    session s;
    session_start(&s, test_flat_world(NULL), NULL);
    join(&s, 0, P(0, 0, 0));
    ks_link *link = &s.seats[0].replica->link;
    uint8_t hello[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 99}, unknown[] = {77, 1};
    link->outbox.count = 0;
    assert_true(ks_link_post(link, &(ks_writer){.bytes = {hello, sizeof hello, sizeof hello}}));
    assert_true(ks_link_post(link, &(ks_writer){.bytes = {unknown, 2, 2}}));
    run_for(&s, 11);
    assert_ended(&s, KARST_CONNECTION_OTHER_VERSION, "another version");
    session_end(&s);
}

static void to_replica(void *user, int32_t player, const void *data, size_t bytes) {
    const seat *one = ((session *)user)->seats;
    if (player == one->player) karst_replica_receive(one->replica, data, bytes, NULL);
}

static karst_world *open_paged(const char *path) {
    karst_open_def def = karst_open_def_default();
    def.context = test_context(NULL, 1);
    def.memory_bytes = 1;
    karst_world *world;
    assert_ok(karst_world_open(path, &def, &world, E));
    karst_context_release(def.context);
    return world;
}

TEST(paged_worlds_are_shared_and_an_unreadable_page_is_never_taken_for_ground) {
    karst_world_def def = test_flat_def();
    def.width = def.height = 513;
    def.context = test_context(NULL, 1);
    karst_world *world;
    assert_ok(karst_world_create_preset(&def, KARST_PRESET_HILLS, 1, &world, E));
    karst_context_release(def.context);
    for (int i = 0; i < 2; i++)
        assert_ok(karst_world_save(world, test_path(i ? "b.karst" : "a.karst"), NULL, true, E));
    karst_world_destroy(world);

    session s;
    session_start(&s, open_paged(test_path("a.karst")), NULL);
    const karst_snapshot *map = s.map;
    s.seats[0].world = open_paged(test_path("b.karst"));
    s.map = NOW(s.seats[0].world);
    join(&s, 0, P(0, 0, 0));
    s.map = map;
    const uint16_t peak = 60000;
    assert_ok(karst_world_write_heights(s.world, (karst_rect){400, 9, 1, 1}, &peak, E));
    submit(&s, 0, KARST_VOLUME_DIG, P(9, karst_snapshot_height(map, 9, 9), 9), 1);
    settle(&s);

    // The player's copy of the map is lost.
    const uint64_t before = test_hash(s.seats[0].world);
    fclose(fopen(test_path("b.karst"), "wb"));
    assert_ok(karst_world_write_heights(s.world, (karst_rect){9, 400, 1, 1}, &peak, E));
    karst_replica *replica = s.seats[0].replica;
    assert_ok(karst_server_update(s.server, 0.1, to_replica, &s, E));
    const karst_result result = karst_replica_update(replica, 0.1, drop, NULL, E);
    assert_true(result == KARST_ERR_IO || result == KARST_ERR_DAMAGED);
    assert_true(strstr(test_error.message, "b.karst") && test_hash(s.seats[0].world) == before);
    session_end(&s);
}

// Memory.

static void to_server(void *user, const void *data, size_t bytes) {
    const session *s = user;
    karst_server_receive(s->server, s->seats[0].player, data, bytes, NULL);
}

static void or_starved(karst_result result) {
    assert_true(result == KARST_OK || result == KARST_ERR_MEMORY);
}

// Whatever of it happens, all must end alike once there is memory again.
static void play_starved(session *s) {
    seat *one = s->seats;
    const karst_command near = karst_command_default(karst_ball(P(9, -1.5, 9), 0.4));
    const karst_dig_def far = karst_dig_def_default(karst_ball(P(40, -9, 40), 0.3));
    if (karst_replica_create(one->world, s->map, NULL, &one->replica, NULL) != KARST_OK ||
        karst_server_add_player(s->server, &one->player, NULL) != KARST_OK)
        return;
    or_starved(karst_replica_submit(one->replica, &near, NULL, NULL));
    or_starved(karst_world_dig(s->world, &far, NULL, NULL));
    for (int i = 0; i < 4; i++) {
        or_starved(karst_replica_update(one->replica, 0.2, to_server, s, NULL));
        karst_request request = {.size = sizeof request};
        if (karst_server_next_request(s->server, &request))
            or_starved(karst_server_accept(s->server, NULL, NULL));
        or_starved(karst_server_update(s->server, 0.2, to_replica, s, NULL));
    }
}

TEST(each_allocation_may_fail) {
    test_heap heap = {0};
    karst_world *map = test_flat_world(&heap);
    const karst_dig_def pit = karst_dig_def_default(karst_ball(P(9, 0, 9), 1.2));
    assert_ok(karst_world_dig(map, &pit, NULL, E));
    assert_ok(karst_world_pour(map, P(9, -0.5, 9), 1, NULL, E));
    long long allowed = 0;
    for (bool starved = true; starved; allowed++) {
        karst_world *world;
        assert_ok(karst_world_from_snapshot(NOW(map), &world, E));
        session s;
        session_start(&s, world, NULL);
        assert_ok(karst_world_from_snapshot(s.map, &s.seats[0].world, E));
        test_heap_fail_after(&heap, allowed);
        play_starved(&s);
        starved = heap.refusals > 0;
        test_heap_recover(&heap);

        // Only a connection may have been lost, and then the player comes back.
        karst_sync_status status = {.size = sizeof status};
        if (!karst_server_get_status(s.server, s.seats[0].player, &status) ||
            status.connection > KARST_CONNECTION_LIVE) {
            leave(&s, 0);
            join(&s, 0, P(0, 0, 0));
        }
        settle(&s);
        session_end(&s);
    }
    karst_world_destroy(map);
    assert_true(allowed > 100 && heap.live_bytes == 0);
}

TEST_MAIN(T(damaged_repeated_late_and_oversized_packets_change_nothing),
          T(another_map_or_version_is_told_so_and_silence_times_out),
          T(a_caller_of_a_later_protocol_is_answered_until_it_hangs_up),
          T(another_release_is_told_so_whatever_follows_its_signature),
          T(paged_worlds_are_shared_and_an_unreadable_page_is_never_taken_for_ground),
          T(each_allocation_may_fail))
