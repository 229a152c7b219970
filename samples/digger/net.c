#include "net.h"

#include <karst/karst.h>
#include <stdio.h>
#include <stdlib.h>

#define REACH_M 12.0

karst_result make_map(karst_world **world, karst_error *error) {
    karst_world_def def = karst_world_def_default();
    karst_preset_suggest(KARST_PRESET_CAVES, &def);
    karst_result result = karst_world_create_preset(&def, KARST_PRESET_CAVES, 1, world, error);
    if (result != KARST_OK) return result;

    // Ahead of the players stands a table of rock on a stem of soil, to be cut down.
    karst_point foot = start_of(karst_world_snapshot(*world));
    foot.z -= 8.0;
    const karst_point top = {foot.x + 0.3, foot.y + 3.5, foot.z};
    foot.y = karst_snapshot_height(karst_world_snapshot(*world), foot.x, foot.z) - 1.0;
    karst_fill_def fill = karst_fill_def_default(karst_capsule(foot, top, 0.45));
    result = karst_world_fill(*world, &fill, NULL, error);
    fill.shape = karst_turned_box(top, (karst_point){3.0, 1.2, 2.4}, (karst_point){0, 25, -6});
    fill.material = KARST_ROCK;
    if (result == KARST_OK) result = karst_world_fill(*world, &fill, NULL, error);
    karst_world_clear_history(*world);
    return result;
}

karst_point start_of(const karst_snapshot *map) {
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(map, &info);
    const double x = 0.5 * info.bounds.max.x, z = 0.85 * info.bounds.max.z;
    return (karst_point){x, karst_snapshot_height(map, x, z) + 0.2, z};
}

double carried_m3(const karst_sync_status *status) {
    double sum = 0.0;
    for (size_t id = 0; id < 256; id++) sum -= status->material_change_m3[id];
    return sum;
}

static karst_result resolve(const char *text, ENetAddress *address, karst_error *error) {
    const char *colon = strchr(text, ':');
    char name[256], *end;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, ":"), text);
    const long port = strtol(colon ? colon + 1 : DEFAULT_PORT, &end, 10);
    address->port = (enet_uint16)port;
    if (*end || port < 0 || port > 65535 || enet_initialize() != 0 ||
        enet_address_set_host(address, name) != 0)
        return karst_error_set(error, KARST_ERR_ARGUMENT, "%s is no address", text);
    return KARST_OK;
}

// ENet would otherwise drop unreliable packets whenever the round trip wavers.
static void never_throttle(ENetPeer *peer) {
    enet_peer_throttle_configure(peer, ENET_PEER_PACKET_THROTTLE_INTERVAL, 0, 0);
}

static void send_to(void *peer, const void *data, size_t bytes) {
    ENetPacket *packet = enet_packet_create(data, bytes, ENET_PACKET_FLAG_UNSEQUENCED);
    if (packet && enet_peer_send(peer, 0, packet) != 0) enet_packet_destroy(packet);
}

// The host.

karst_result host_start(host *h, const karst_snapshot *map, const char *address,
                        karst_error *error) {
    karst_server_def def = karst_server_def_default();
    def.max_radius_m = 4.0; // A held tool digs capsules, from one hole to the next.
    def.detach_m3 = DETACH_M3;
    ENetAddress own = {0};
    karst_result result = resolve(address, &own, error);
    if (result == KARST_OK) result = karst_world_from_snapshot(map, &h->world, error);
    if (result == KARST_OK) result = karst_server_create(h->world, map, &def, &h->server, error);
    if (result != KARST_OK) return result;
    karst_world_limit_history(h->world, 0);
    h->socket = enet_host_create(&own, sizeof h->players / sizeof *h->players, 1, 0, 0);
    if (!h->socket) return karst_error_set(error, KARST_ERR_STATE, "cannot listen on %s", address);
    char name[64];
    enet_address_get_host_ip(&h->socket->address, name, sizeof name);
    printf("listening on %s:%d\n", name, h->socket->address.port);
    fflush(stdout);
    return KARST_OK;
}

static void drop_player(host *h, ENetPeer *peer) {
    karst_server_remove_player(h->server, h->players[peer->incomingPeerID]);
    h->players[peer->incomingPeerID] = 0;
}

static void hear_guests(host *h) {
    for (ENetEvent event; enet_host_service(h->socket, &event, 0) > 0;) {
        int32_t *player = &h->players[event.peer->incomingPeerID];
        if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            karst_server_receive(h->server, *player, event.packet->data, event.packet->dataLength,
                                 NULL);
            enet_packet_destroy(event.packet);
        } else if (event.type == ENET_EVENT_TYPE_DISCONNECT) {
            drop_player(h, event.peer);
        } else if (karst_server_add_player(h->server, player, NULL) == KARST_OK) {
            never_throttle(event.peer);
        }
    }
}

// The rules of the game: nobody digs from afar, or puts back more than they have dug.
static karst_result judge(host *h, const karst_request *request, karst_error *error) {
    karst_sync_status status = {.size = sizeof status};
    karst_server_get_status(h->server, request->player, &status);
    karst_command command = request->command;
    const karst_point at = command.shape.at, eye = status.viewer;
    if (command.tool == KARST_VOLUME_FILL) {
        command.material = KARST_SOIL;
        command.amount = fmin(command.amount, carried_m3(&status));
    }
    karst_edit_report report = {.size = sizeof report};
    if (hypot(hypot(at.x - eye.x, at.z - eye.z), at.y - eye.y) > REACH_M || command.amount <= 0.0)
        karst_server_refuse(h->server);
    else
        karst_server_amend(h->server, &command, &report, NULL);
    return falls_add(&h->falling, h->world, &report, error);
}

static karst_result share_piece(void *user, const karst_piece_event *event, karst_error *error) {
    host *h = user;
    int32_t *id = &h->pieces[event->id];
    if (event->kind == KARST_PIECE_ADDED)
        return karst_server_add_piece(h->server, event->piece->data, event->piece->bytes, event->at,
                                      id, error);
    return event->kind == KARST_PIECE_MOVED
               ? karst_server_move_piece(h->server, *id, event->at, event->rotation, error)
               : karst_server_remove_piece(h->server, *id, error);
}

static void send_to_player(void *user, int32_t player, const void *data, size_t bytes) {
    host *h = user;
    for (size_t i = 0; i < h->socket->peerCount; i++)
        if (h->players[i] == player) send_to(&h->socket->peers[i], data, bytes);
}

karst_result host_update(host *h, double seconds, karst_error *error) {
    hear_guests(h);
    karst_result result = KARST_OK;
    karst_request request = {.size = sizeof request};
    while (result == KARST_OK && karst_server_next_request(h->server, &request))
        result = judge(h, &request, error);
    if (result == KARST_OK)
        result =
            falls_update(&h->falling, h->world, NULL, fmin(seconds, 0.1), share_piece, h, error);

    h->water_s += fmin(seconds, 0.1);
    const int32_t steps = (int32_t)(h->water_s * KARST_WATER_STEPS_PER_SECOND);
    h->water_s -= (double)steps / KARST_WATER_STEPS_PER_SECOND;
    if (result == KARST_OK) result = karst_world_tick_water(h->world, steps, error);
    if (result == KARST_OK)
        result = karst_server_update(h->server, seconds, send_to_player, h, error);
    enet_host_flush(h->socket);

    karst_sync_status status = {.size = sizeof status};
    for (ENetPeer *peer = h->socket->peers; peer < h->socket->peers + h->socket->peerCount;
         peer++) {
        if (!karst_server_get_status(h->server, h->players[peer->incomingPeerID], &status) ||
            status.connection <= KARST_CONNECTION_LIVE)
            continue;
        drop_player(h, peer);
        enet_peer_disconnect(peer, 0);
    }
    return result;
}

void host_stop(host *h) {
    if (h->socket) enet_host_destroy(h->socket);
    falls_stop(&h->falling);
    karst_server_destroy(h->server);
    karst_world_destroy(h->world);
}

// A guest.

karst_result guest_start(guest *g, karst_world *world, const char *address, karst_point viewer,
                         karst_error *error) {
    ENetAddress other = {0};
    const karst_result result = resolve(address, &other, error);
    if (result != KARST_OK) return result;

    // A game on this computer needs no socket that others can reach.
    const ENetAddress own = {other.host, 0};
    const bool local = ENET_NET_TO_HOST_32(other.host) >> 24 == 127;
    g->socket = enet_host_create(local ? &own : NULL, 1, 1, 0, 0);
    g->peer = g->socket ? enet_host_connect(g->socket, &other, 1, 0) : NULL;
    if (!g->peer) return karst_error_set(error, KARST_ERR_STATE, "cannot call %s", address);
    karst_replica_def def = karst_replica_def_default();
    def.viewer = viewer;
    return karst_replica_create(world, karst_world_snapshot(world), &def, &g->replica, error);
}

karst_result guest_update(guest *g, double seconds, karst_error *error) {
    for (ENetEvent event; enet_host_service(g->socket, &event, 0) > 0;) {
        if (event.type == ENET_EVENT_TYPE_CONNECT) never_throttle(event.peer);
        if (event.type != ENET_EVENT_TYPE_RECEIVE) continue;
        karst_replica_receive(g->replica, event.packet->data, event.packet->dataLength, NULL);
        enet_packet_destroy(event.packet);
    }
    const karst_result result = karst_replica_update(g->replica, seconds, send_to, g->peer, error);
    enet_host_flush(g->socket);
    return result;
}

void guest_stop(guest *g) {
    if (g->peer) enet_peer_disconnect_now(g->peer, 0);
    if (g->socket) enet_host_destroy(g->socket);
    karst_replica_destroy(g->replica);
}
