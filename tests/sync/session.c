#include "session.h"

#include "world/world.h"

void session_start(session *s, karst_world *world, const karst_server_def *def) {
    *s = (session){.map = karst_snapshot_retain(NOW(world)), .world = world, .seed = 1};
    karst_world_limit_history(world, 0);
    assert_ok(karst_server_create(world, s->map, def, &s->server, E));
}

void session_end(session *s) {
    for (int i = 0; i < SEATS; i++) {
        leave(s, i);
        karst_world_destroy(s->seats[i].world);
    }
    karst_server_destroy(s->server);
    karst_world_destroy(s->world);
    karst_snapshot_release(s->map);
    free(s->packets);
}

void join(session *s, int place, karst_point viewer) {
    seat *one = &s->seats[place];
    if (!one->world) assert_ok(karst_world_from_snapshot(s->map, &one->world, E));
    karst_replica_def def = karst_replica_def_default();
    def.viewer = viewer;
    assert_ok(karst_replica_create(one->world, s->map, &def, &one->replica, E));
    assert_ok(karst_server_add_player(s->server, &one->player, E));
}

// Packets that are on their way stay, and reach whoever takes the seat next.
void leave(session *s, int place) {
    seat *one = &s->seats[place];
    karst_replica_destroy(one->replica);
    karst_server_remove_player(s->server, one->player);
    *one = (seat){.world = one->world};
}

static void post(session *s, int place, bool inwards, const void *data, size_t bytes) {
    assert_true(bytes <= KARST_MAX_PACKET_BYTES);
    for (int copies = 1 + (test_uniform(&s->seed, 0, 1) < s->repeats); copies; copies--) {
        if (test_uniform(&s->seed, 0, 1) < s->loss) continue;
        if (s->count % 256 == 0)
            s->packets = realloc(s->packets, (s->count + 256) * sizeof(packet));
        packet *p = &s->packets[s->count++];
        p->due_s = s->now_s + s->delay_s + test_uniform(&s->seed, -1, 1) * s->jitter_s;
        p->seat = place, p->inwards = inwards, p->size = bytes;
        memcpy(p->bytes, data, bytes);
    }
}

static void from_server(void *user, int32_t player, const void *data, size_t bytes) {
    session *s = user;
    for (int i = 0; i < SEATS; i++)
        if (s->seats[i].player == player) post(s, i, false, data, bytes);
}

typedef struct sender {
    session *s;
    int place;
} sender;

static void from_replica(void *user, const void *data, size_t bytes) {
    const sender *from = user;
    post(from->s, from->place, true, data, bytes);
}

static void deliver(session *s) {
    size_t kept = 0;
    for (size_t i = 0; i < s->count; i++) {
        const packet *p = &s->packets[i];
        const seat *one = &s->seats[p->seat];
        if (p->due_s > s->now_s) {
            if (kept++ != i) s->packets[kept - 1] = *p;
            continue;
        }
        if (!one->replica) continue;
        if (s->tap) s->tap(s, p);
        const karst_result result =
            p->inwards ? karst_server_receive(s->server, one->player, p->bytes, p->size, E)
                       : karst_replica_receive(one->replica, p->bytes, p->size, E);
        if (result != KARST_ERR_STATE) assert_ok(result);
    }
    s->count = kept;
}

void tick(session *s) {
    s->now_s += TICK_S;
    deliver(s);
    for (karst_request request = {.size = sizeof request};
         karst_server_next_request(s->server, &request);) {
        if (s->judge)
            s->judge(s, &request);
        else
            assert_ok(karst_server_accept(s->server, NULL, E));
    }
    assert_ok(karst_world_tick_water(s->world, 1, E));
    assert_ok(karst_server_update(s->server, TICK_S, from_server, s, E));
    deliver(s);
    for (int i = 0; i < SEATS; i++) {
        if (!s->seats[i].replica) continue;
        const karst_result result =
            karst_replica_update(s->seats[i].replica, TICK_S, from_replica, &(sender){s, i}, E);
        if (result != KARST_ERR_STATE) assert_ok(result);
    }
}

void run_for(session *s, double seconds) {
    for (long left = lround(seconds / TICK_S); left; left--) tick(s);
}

static uint64_t ground_of(const karst_world *world) {
    uint64_t sum = ks_ground_hash(ks_world_modules, NOW(world));
    ks_stored_cursor cursor = {ks_world_modules, 0};
    for (const ks_stored *stored; (stored = ks_stored_next(&cursor));)
        if (stored->channel == KS_GAME_DATA) sum -= ks_stored_hash(NOW(world), stored);
    return sum;
}

bool same_ground(const karst_world *a, const karst_world *b) {
    return ground_of(a) == ground_of(b);
}

void settle(session *s) {
    const double start_s = s->now_s;
    for (int i = 0; i < SEATS; i++) {
        while (s->seats[i].replica &&
               (status_of(s, i).pending || status_of(s, i).ready_m < HUGE_VAL ||
                !same_ground(s->world, s->seats[i].world))) {
            assert_true(status_of(s, i).connection <= KARST_CONNECTION_LIVE);
            if (s->now_s > start_s + 60) fail_msg("player %d never gets the server's ground", i);
            tick(s);
        }
    }
}

karst_sync_status status_of(const session *s, int place) {
    karst_sync_status status = {.size = sizeof status};
    karst_replica_get_status(s->seats[place].replica, &status);
    return status;
}

int32_t submit(session *s, int place, karst_volume_tool tool, karst_point at, double radius_m) {
    karst_command command = karst_command_default(karst_ball(at, radius_m));
    command.tool = tool;
    int32_t id;
    assert_ok(karst_replica_submit(s->seats[place].replica, &command, &id, E));
    return id;
}
