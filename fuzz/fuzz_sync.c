// fuzz_sync.c: what a server and a replica make of each other's packets, past their checksums.
// A short game is played between real ones. An input's first byte picks the scene, in which the
// server's world differs from the map in one way. The rest is a list of changes to the game: each
// patches, cuts or replaces one packet, or slips a message of its own into either stream.
#include <karst/karst.h>

#include "fuzzer.h"
#include "sync/replica.h"
#include "sync/server.h"

#define TICKS 6
#define PACKETS (2 * TICKS)

enum { PATCH, CUT, REPLACE, SLIP_IN, ACTIONS };

typedef struct change {
    uint8_t packet, action, length; // `length` bytes follow.
    uint8_t place[2];
} change;

typedef struct game {
    karst_server *server;
    karst_replica *replica;
    int32_t player, packets;
    const uint8_t *input;
    size_t size;
} game;

// The last three take many times as long as the others, and so get few of the first byte's values.
typedef enum scene_id {
    TABLES,
    PLANT,
    PIECE,
    DRIFT,
    BRICKS,
    WATER,
    ROAD,
    COMMAND,
    SCENES
} scene_id;

typedef struct scene {
    const karst_snapshot *served, *own; // The server's world, and the replica's at the start.
    uint64_t outcome;                   // The hash of the replica's after a game left alone.
} scene;

static karst_context *context;
static const karst_snapshot *map;
static const karst_piece *piece;
static scene scenes[SCENES];

static scene_id scene_of(uint8_t byte) {
    return (scene_id)(byte < 256 - (SCENES - WATER) ? byte % WATER : SCENES - (256 - byte));
}

static void make_piece(karst_world *world) {
    const karst_fill_def rock = karst_fill_def_default(karst_ball((karst_point){6, 6, 6}, 0.8));
    karst_edit_report report = {.size = sizeof report};
    fuzz_must(karst_world_fill(world, &rock, NULL, NULL));
    fuzz_must(karst_world_detach(world, NULL, &report, NULL));
    fuzz_require(report.piece_count > 0);
    piece = karst_piece_retain(report.pieces[0]);
    fuzz_must(karst_world_revert(world, map, NULL));
}

static const karst_snapshot *edited_map(scene_id id) {
    karst_world *world;
    fuzz_must(karst_world_from_snapshot(map, &world, NULL));
    const karst_dig_def pit =
        karst_dig_def_default(karst_ball((karst_point){2, id == WATER ? 0 : -6, 2}, 0.6));
    const karst_plant_def pine = karst_plant_def_default(1, (karst_point){6, 0, 2});
    const karst_spline_point points[] = {{{1, 0.3, 7}, 1, 1}, {{7, 0.3, 7}, 1, 1}};
    karst_spline_def road = karst_spline_def_default();
    road.points = points, road.count = 2;
    if (id == TABLES) fuzz_must(karst_world_add_layer(world, NULL, NULL, NULL));
    if (id == PLANT || id == DRIFT) fuzz_must(karst_world_add_plant(world, &pine, NULL, NULL));
    if (id == PIECE) make_piece(world);
    if (id == BRICKS || id == WATER) fuzz_must(karst_world_dig(world, &pit, NULL, NULL));
    if (id == WATER) fuzz_must(karst_world_pour(world, (karst_point){2, -0.2, 2}, 0.2, NULL, NULL));
    if (id == ROAD) fuzz_must(karst_world_add_spline(world, &road, NULL, NULL));
    const karst_snapshot *edited = karst_snapshot_retain(karst_world_snapshot(world));
    karst_world_destroy(world);
    return edited;
}

static size_t apply(change c, const uint8_t *bytes, ks_link *sender, uint8_t *packet, size_t size) {
    const size_t place = (size_t)(c.place[0] | c.place[1] << 8) % (size - 8);
    switch (c.action % ACTIONS) {
    case PATCH:
        for (size_t i = 0; i < c.length; i++) packet[(place + i) % size] = bytes[i];
        return size;
    case CUT: return place + 9;
    case REPLACE: memcpy(packet + 10, bytes, c.length); return 18 + (size_t)c.length;
    default: {
        const ks_writer message = {context, {(uint8_t *)bytes, c.length, c.length}, false};
        ks_link_post(sender, &message);
        return size;
    }
    }
}

static void pass(game *g, bool inwards, const void *data, size_t size) {
    uint8_t packet[KARST_MAX_PACKET_BYTES] = {0};
    memcpy(packet, data, size);
    ks_link *sender = inwards ? &g->replica->link : &g->server->players.items[0]->link;
    change c;
    for (size_t at = 0, count = 0; count < 32 && g->size - at >= sizeof c;
         at += c.length, count++) {
        memcpy(&c, g->input + at, sizeof c);
        at += sizeof c;
        if (c.length > g->size - at) c.length = (uint8_t)(g->size - at);
        if (c.packet % PACKETS == g->packets) size = apply(c, g->input + at, sender, packet, size);
    }
    g->packets++;
    ks_packet_seal(packet, size);
    if (inwards)
        karst_server_receive(g->server, g->player, packet, size, NULL);
    else
        karst_replica_receive(g->replica, packet, size, NULL);
}

static void to_server(void *user, const void *data, size_t bytes) {
    pass(user, true, data, bytes);
}

static void to_replica(void *user, int32_t player, const void *data, size_t bytes) {
    (void)player;
    pass(user, false, data, bytes);
}

static void run_ticks(game *g, scene_id id) {
    for (int32_t tick = 0; tick < TICKS; tick++) {
        const karst_command dig = karst_command_default(karst_ball((karst_point){2, -6, 2}, 0.6));
        if (tick == 3 && id == COMMAND) karst_replica_submit(g->replica, &dig, NULL, NULL);
        karst_replica_set_viewer(g->replica, (karst_point){tick & 4, 0, 0});
        karst_replica_update(g->replica, 0.2, to_server, g, NULL);
        karst_request request = {.size = sizeof request};
        while (karst_server_next_request(g->server, &request))
            karst_server_accept(g->server, NULL, NULL);
        karst_server_update(g->server, 0.2, to_replica, g, NULL);
        karst_piece_event event = {.size = sizeof event};
        while (karst_replica_next_piece(g->replica, &event)) continue;
    }
}

// A world that the changes have led astray must bear reading and editing.
static void use(karst_world *world) {
    const karst_dig_def dig = karst_dig_def_default(karst_ball((karst_point){6, 0, 2}, 0.6));
    karst_snapshot_water_volume(karst_world_snapshot(world), karst_box_all());
    karst_world_dig(world, &dig, NULL, NULL);
}

// Gives the hash of the replica's world.
static uint64_t play(scene_id id, const uint8_t *input, size_t size) {
    const scene *s = &scenes[id];
    karst_world *theirs, *ours;
    fuzz_must(karst_world_from_snapshot(s->served, &theirs, NULL));
    fuzz_must(karst_world_from_snapshot(s->own, &ours, NULL));
    game g = {.input = input, .size = size};
    karst_server_def def = karst_server_def_default();
    def.tools = UINT32_MAX;
    fuzz_must(karst_server_create(theirs, map, &def, &g.server, NULL));
    fuzz_must(karst_server_add_player(g.server, &g.player, NULL));
    if (id == PIECE)
        fuzz_must(
            karst_server_add_piece(g.server, piece->data, piece->bytes, piece->center, NULL, NULL));
    fuzz_must(karst_replica_create(ours, map, NULL, &g.replica, NULL));
    run_ticks(&g, id);

    // Left alone, the game must reach its end, or the fuzzer would test little.
    fuzz_require(size || (g.replica->answered == (id == COMMAND) && g.packets <= PACKETS &&
                          g.replica->total == g.server->journal.total));
    karst_replica_destroy(g.replica);
    karst_server_destroy(g.server);
    const uint64_t hash = karst_snapshot_hash(karst_world_snapshot(ours));
    if (size && hash != s->outcome && hash != karst_snapshot_hash(s->own)) use(ours);
    karst_world_destroy(ours);
    karst_world_destroy(theirs);
    return hash;
}

static void start(void) {
    context = fuzz_context(NULL);
    karst_world *world = fuzz_flat_world(context, 9, 0.5);
    map = karst_snapshot_retain(karst_world_snapshot(world));
    karst_world_destroy(world);
    for (int32_t i = 0; i < SCENES; i++) {
        const karst_snapshot *edited = edited_map((scene_id)i);
        scenes[i] = i == DRIFT ? (scene){map, edited, 0} : (scene){edited, map, 0};
        scenes[i].outcome = play((scene_id)i, NULL, 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!context) start();
    if (size > 1) play(scene_of(data[0]), data + 1, size - 1);
    return 0;
}
