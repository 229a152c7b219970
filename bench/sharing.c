// sharing.c: the rows of live sync.
#include "bench.h"
#include "water/levels.h"
#include "world/world.h"

#define E (&bench_error)
#define NOW(world) karst_world_snapshot(world)
#define TICK_S (1.0 / 30.0)
#define PLAYERS 64

// A server and its replicas, with a network that loses nothing.

typedef struct letter {
    int32_t player;
    size_t size;
    uint8_t bytes[KARST_MAX_PACKET_BYTES];
} letter;

typedef struct post {
    letter *letters;
    size_t count;
    int32_t sender;
} post;

typedef struct game {
    karst_world *world, *copies[PLAYERS];
    const karst_snapshot *map;
    karst_server *server;
    karst_replica *replicas[PLAYERS]; // By one less than the player's id.
    int32_t count;
    post inwards, outwards;
    double server_us;
} game;

static void post_outwards(void *user, int32_t player, const void *data, size_t bytes) {
    post *box = user;
    require(box->count < 4096, "a tick's packets fit");
    letter *next = &box->letters[box->count++];
    next->player = player;
    next->size = bytes;
    memcpy(next->bytes, data, bytes);
}

static void post_inwards(void *user, const void *data, size_t bytes) {
    post_outwards(user, ((post *)user)->sender, data, bytes);
}

static void start_game(game *g, karst_world *world, double budget) {
    *g = (game){.world = world, .map = karst_snapshot_retain(NOW(world))};
    g->inwards.letters = bench_alloc(4096, sizeof(letter));
    g->outwards.letters = bench_alloc(4096, sizeof(letter));
    karst_world_limit_history(world, 0);
    karst_server_def def = karst_server_def_default();
    if (budget > 0.0) def.budget_bytes_s = budget;
    must(karst_server_create(world, g->map, &def, &g->server, E));
}

static void join(game *g, karst_point viewer) {
    karst_replica_def def = karst_replica_def_default();
    def.viewer = viewer;
    must(karst_world_from_snapshot(g->map, &g->copies[g->count], E));
    must(karst_replica_create(g->copies[g->count], g->map, &def, &g->replicas[g->count], E));
    must(karst_server_add_player(g->server, &g->count, E));
}

static void end_game(game *g) {
    for (int32_t i = 0; i < g->count; i++)
        karst_replica_destroy(g->replicas[i]), karst_world_destroy(g->copies[i]);
    karst_server_destroy(g->server);
    karst_snapshot_release(g->map);
    karst_world_destroy(g->world);
    free(g->inwards.letters), free(g->outwards.letters);
}

static void serve(game *g, double seconds) {
    const double start = cpu_us();
    for (const letter *l = g->inwards.letters; l < g->inwards.letters + g->inwards.count; l++)
        must(karst_server_receive(g->server, l->player, l->bytes, l->size, E));
    karst_request request = {.size = sizeof request};
    karst_edit_report report = {.size = sizeof report};
    while (karst_server_next_request(g->server, &request))
        must(karst_server_accept(g->server, &report, E));
    must(karst_server_update(g->server, seconds, post_outwards, &g->outwards, E));
    g->server_us += cpu_since(start);

    for (const letter *l = g->outwards.letters; l < g->outwards.letters + g->outwards.count; l++)
        must(karst_replica_receive(g->replicas[l->player - 1], l->bytes, l->size, E));
    g->inwards.count = g->outwards.count = 0;
}

static void update_replicas(game *g, int32_t first, int32_t end, double seconds) {
    for (int32_t i = first; i < end; i++) {
        g->inwards.sender = i + 1;
        must(karst_replica_update(g->replicas[i], seconds, post_inwards, &g->inwards, E));
    }
}

static void tick(game *g, double seconds) {
    serve(g, seconds);
    update_replicas(g, 0, g->count, seconds);
}

static karst_sync_status status_of(const game *g, int32_t place) {
    karst_sync_status status = {.size = sizeof status};
    karst_replica_get_status(g->replicas[place], &status);
    return status;
}

static void run_for(game *g, double seconds) {
    for (int32_t left = ks_round(seconds / TICK_S); left; left--) tick(g, TICK_S);
}

static bool in_step(const game *g, int32_t place) {
    return ks_ground_hash(ks_world_modules, NOW(g->world)) ==
           ks_ground_hash(ks_world_modules, NOW(g->copies[place]));
}

static karst_world *hills(int32_t size) {
    karst_context *context = bench_context(1);
    karst_world *world = bench_hills(context, size);
    karst_context_release(context);
    return world;
}

static karst_point under(const karst_world *world, double x, double z, double depth_m) {
    return (karst_point){x, karst_snapshot_height(NOW(world), x, z) - depth_m, z};
}

// The bytes of a dig, to a player who looks on. All packets count, with their headers.
static bench_row bytes_of_a_dig(bool by_command) {
    enum { DIGS = 200 };
    game g;
    start_game(&g, hills(257), 0.0);
    join(&g, under(g.world, 100.0, 100.0, 0.0));
    join(&g, under(g.world, 105.0, 100.0, 0.0));
    run_for(&g, 1.0);
    const uint64_t before = status_of(&g, 1).bytes_received;
    for (int32_t i = 0; i < DIGS; i++) {
        const karst_point at =
            under(g.world, 90.0 + 0.37 * (i % 50), 90.0 + 0.1 * i, 0.3 * (i % 7));
        const karst_command command = karst_command_default(karst_ball(at, 0.75));
        const karst_dig_def dig = karst_dig_def_default(command.shape);
        must(by_command ? karst_replica_submit(g.replicas[0], &command, NULL, E)
                        : karst_world_dig(g.world, &dig, NULL, E));
        run_for(&g, 4 * TICK_S);
    }
    require(in_step(&g, 1) && NOW(g.world)->version > g.map->version + DIGS * 9 / 10,
            "the onlooker has every dig");
    const double kb = (double)(status_of(&g, 1).bytes_received - before) / DIGS / 1000.0;
    end_game(&g);
    return (bench_row){kb, 0.0};
}

bench_row row_sync_dig(void) {
    return bytes_of_a_dig(true);
}

bench_row row_sync_edit(void) {
    return bytes_of_a_dig(false);
}

// The flood.

typedef struct gauging {
    const karst_snapshot *real, *shown;
    double worst_m;
} gauging;

// Water that is missing, or that should not be there, is off by its depth.
static double worst_miss_m(const ks_water_levels *a, const ks_water_levels *b, int32_t column) {
    int64_t worst = 0;
    for (int32_t i = a->first[column]; i < a->first[column + 1]; i++) {
        int64_t miss = a->tops[i] - a->floors[i];
        for (int32_t j = b->first[column]; j < b->first[column + 1]; j++)
            miss = ks_min64(miss, llabs(a->tops[i] - b->tops[j]));
        worst = ks_max64(worst, miss);
    }
    return ks_units_m(worst);
}

static bool gauge_tile(void *user, ks_key tile) {
    gauging *g = user;
    static ks_water_levels real, shown;
    ks_water_levels_read(g->real, tile, &real);
    ks_water_levels_read(g->shown, tile, &shown);
    for (int32_t column = 0; column < KS_WATER_COLUMNS; column++)
        g->worst_m = ks_fmax(g->worst_m, ks_fmax(worst_miss_m(&real, &shown, column),
                                                 worst_miss_m(&shown, &real, column)));
    return true;
}

// The busiest second of the first three minutes. Levels are compared after every step.
bench_row row_sync_flood(void) {
    const char *path = bench_path("flood.karst");
    const char *const arguments[] = {karst_program(), "run", "samples/flood.lua",
                                     "--save",        path,  NULL};
    run_program(arguments, NULL);
    karst_open_def def = karst_open_def_default();
    def.context = bench_context(1);
    karst_world *world;
    must(karst_world_open(path, &def, &world, E));
    karst_context_release(def.context);
    game g;
    start_game(&g, world, 0.0);
    join(&g, (karst_point){64.0, 0.0, 64.0});
    for (int32_t i = 0; i < 5; i++) tick(&g, 0.2);

    gauging levels = {.worst_m = 0.0};
    double busiest = 0.0;
    for (int32_t second = 0; second < 180; second++) {
        const uint64_t before = status_of(&g, 0).bytes_received;
        for (int32_t i = 0; i < KARST_WATER_STEPS_PER_SECOND; i++) {
            must(karst_world_tick_water(world, 1, E));
            tick(&g, TICK_S);
            levels.real = NOW(world), levels.shown = NOW(g.copies[0]);
            ks_water_levels_changes(levels.real, levels.shown, gauge_tile, &levels);
        }
        busiest = ks_fmax(busiest, (double)(status_of(&g, 0).bytes_received - before));
    }
    const karst_box mine = {{0.0, -30.0, 0.0}, {128.0, -5.0, 128.0}};
    require(karst_snapshot_water_volume(NOW(g.copies[0]), mine) > 1000.0, "the mine floods");
    require(levels.worst_m <= 0.05, "every level is within 5 cm");
    end_game(&g);
    return (bench_row){busiest / 1000.0, 0.0};
}

// Joining.

typedef struct nearness {
    karst_point at;
    bool right;
} nearness;

static void note_wrong(void *user, const karst_change *change) {
    nearness *near = user;
    const double x = ks_fclamp(near->at.x, change->box.min.x, change->box.max.x) - near->at.x;
    const double z = ks_fclamp(near->at.z, change->box.min.z, change->box.max.z) - near->at.z;
    near->right = near->right && x * x + z * z > 50.0 * 50.0;
}

// The whole difference is the change file, which is smaller than all that would be sent.
bench_row row_sync_join(void) {
    game g;
    start_game(&g, hills(1025), 0.0);
    uint64_t seed = 6;
    for (int32_t i = 0; i < 100000; i++) {
        const double x = 12.0 + 1000.0 * ks_random_unit(&seed),
                     z = 12.0 + 1000.0 * ks_random_unit(&seed);
        const karst_dig_def dig = karst_dig_def_default(
            karst_ball(under(g.world, x, z, 3.0 * ks_random_unit(&seed)), 0.75));
        must(karst_world_dig(g.world, &dig, NULL, E));
    }
    karst_save_def def = karst_save_def_default();
    def.base = g.map;
    void *file;
    size_t whole;
    must(karst_snapshot_save_memory(NOW(g.world), &def, &file, &whole, E));
    karst_context_free(g.map->context, file);

    nearness near = {under(g.world, 500.0, 500.0, 0.0), true};
    join(&g, near.at);
    while (status_of(&g, 0).ready_m < 50.0) tick(&g, TICK_S);
    karst_snapshot_compare(NOW(g.world), NOW(g.copies[0]), note_wrong, &near);
    require(near.right, "the ground within 50 m is right");
    const karst_sync_status status = status_of(&g, 0);
    end_game(&g);
    return (bench_row){(double)(status.bytes_received + status.bytes_sent) / 1000.0,
                       (double)whole / 1000.0};
}

// The server's time. Both sides only dig: collision, which a real server adds to both, is left out.

static karst_command swing(const karst_world *world, int32_t player, int32_t round) {
    const int32_t row = player / 8;
    const double x = 70.0 + 113.25 * (player % 8) + 0.3125 * round, z = 70.0 + 117.75 * row;
    karst_point at = under(world, x, z, 0.1 * round);
    at.y = floor(at.y * 1024.0) / 1024.0;
    return karst_command_default(karst_ball(at, 0.75));
}

bench_row row_sync_server(void) {
    enum { ROUNDS = 30, TICKS = 4 };
    game g;
    start_game(&g, hills(1025), 0.0);
    karst_world *alone = hills(1025);
    karst_world_limit_history(alone, 0);
    for (int32_t i = 0; i < PLAYERS; i++) join(&g, swing(alone, i, 0).shape.at);
    run_for(&g, 1.0);
    double with[ROUNDS], without[ROUNDS];
    for (int32_t round = 0; round < ROUNDS; round++) {
        g.server_us = without[round] = 0.0;
        for (int32_t part = 0; part < TICKS; part++) {
            karst_dig_def digs[PLAYERS / TICKS];
            for (int32_t i = 0; i < PLAYERS / TICKS; i++) {
                const karst_command command = swing(alone, i * TICKS + part, round);
                digs[i] = karst_dig_def_default(command.shape);
                must(karst_replica_submit(g.replicas[i * TICKS + part], &command, NULL, E));
            }

            // Each side comes after half of the replicas' work, so both find the caches as cold.
            serve(&g, 0.12 / TICKS);
            update_replicas(&g, 0, PLAYERS / 2, 0.12 / TICKS);
            karst_edit_report report = {.size = sizeof report};
            const double start = cpu_us();
            for (size_t i = 0; i < KS_COUNT(digs); i++)
                must(karst_world_dig(alone, &digs[i], &report, E));
            without[round] += cpu_since(start) / PLAYERS;
            update_replicas(&g, PLAYERS / 2, PLAYERS, 0.12 / TICKS);
        }
        with[round] = g.server_us / PLAYERS;
    }
    run_for(&g, 0.5);
    require(karst_snapshot_hash(NOW(alone)) == karst_snapshot_hash(NOW(g.world)), "both dug alike");
    for (int32_t i = 0; i < PLAYERS; i++) require(in_step(&g, i), "every player has every dig");
    karst_world_destroy(alone);
    end_game(&g);
    return (bench_row){median(with, ROUNDS), median(without, ROUNDS)};
}
