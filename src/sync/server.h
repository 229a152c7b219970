// server.h: a server's insides.
//
// A change reaches a player in one of two ways. If it was a command, and the player has the sectors
// as they were before it, the command is sent and the replica carries it out. Otherwise the sectors
// wait in a queue, nearest first, and the blocks that have changed are sent as the budget allows.
// Whatever fails for one player, also for lack of memory or a page that cannot be read,
// breaks only that connection.
#ifndef KS_SERVER_H
#define KS_SERVER_H

#include "sync/commands.h"
#include "sync/journal.h"
#include "sync/levels.h"
#include "sync/link.h"
#include "sync/payload.h"

// What a player has of a sector: a version, or this if it is like none.
#define KS_HAS_UNKNOWN (((uint64_t)1 << 63) - 1)

#define KS_QUEUED ((uint64_t)1 << 63) // Is added to that while the sector waits in a queue.

typedef struct ks_waiting {
    float distance_m;
    uint32_t index;
} ks_waiting;

typedef KS_VEC(ks_waiting) ks_queue; // A binary heap.

// Water and pieces never rest, so they have a queue of their own and half of the budget.
enum { KS_QUEUE_GROUND, KS_QUEUE_MOVING, KS_QUEUES };

typedef enum ks_stage {
    KS_STAGE_GREETING,
    KS_STAGE_SURVEYING, // It is to say in which districts it differs from the map.
    KS_STAGE_ASKED,     // And then in which of their sectors.
    KS_STAGE_FED,
    KS_STAGE_REFUSED // It is being told so.
} ks_stage;

typedef struct ks_player {
    int32_t id;
    karst_connection connection, refusal;
    ks_stage stage;
    bool compresses, may_survey;
    KS_VEC(uint64_t) holdings;  // By sector. Those past its end are as the map has them.
    double step_tokens;         // Bytes for commands from afar.
    karst_point viewer, centre; // The queues are ordered around the second.
    ks_queue queues[KS_QUEUES];
    double lead;            // How many bytes more the ground's queue has had than the other.
    double ready_m, told_m; // Around the centre, and what the player last heard of that.
    double audit_s;         // When the next is due.
    double command_tokens, inward_tokens;
    int32_t pending;
    uint64_t repairs;
    size_t longest_post;
    ks_link link;
    double material_change_m3[256];
} ks_player;

typedef struct ks_ticket {
    ks_player *player;     // NULL once it has left.
    karst_verdict verdict; // By the caps.
    karst_command command;
} ks_ticket;

typedef struct ks_shared_piece {
    const ks_block *data; // NULL for a free place.
    uint64_t born, gone;  // Versions. The second may be of an earlier one of its id.
    karst_point at;
    double rotation[4];
    double radius_m; // Of a ball around `at` that holds it.
    // Around the ground that it has left, and that which an earlier one of its id has become.
    karst_box left, landed;
} ks_shared_piece;

struct karst_server {
    karst_context *context;
    karst_world *world;
    karst_server_def def;
    uint64_t map_hash;
    ks_journal journal;
    ks_gauging gauging;
    ks_tree *levels;
    double water_due_s, rest_due_s;
    KS_VEC(ks_player *) players; // By rising id.
    int32_t last_player;
    KS_VEC(ks_ticket) tickets;
    size_t first_ticket;
    bool offers; // The game has been given that ticket, and has not answered.
    KS_VEC(ks_shared_piece) pieces;
    // Working memory.
    ks_writer out, step;
    ks_coder coder;
    ks_entries entries;
};

static inline bool ks_player_is_fed(const ks_player *player) {
    return player->connection == KARST_CONNECTION_LIVE;
}

// feed.c

// Posts the server's `out`.
void ks_player_post(karst_server *server, ks_player *player);
// Notes that a player has a version of a sector, and queues it if that is not the latest.
void ks_player_hold(karst_server *server, ks_player *player, uint32_t index, uint64_t version);
uint64_t ks_player_held(const ks_player *player, uint32_t index);
// Passes the journal's latest step on. `command`, which may be NULL, made it, and `author`, who may
// be too, gets it at once.
void ks_server_spread(karst_server *server, const karst_command *command, const ks_player *author);
// Posts what the budget has room for.
void ks_player_feed(karst_server *server, ks_player *player);
void ks_player_send_empty(karst_server *server, ks_player *player, uint64_t sector);

// hear.c: acts on the messages that have come whole.
void ks_player_hear(karst_server *server, ks_player *player);

// shared_pieces.c: writes a piece's message for a player who has a version of it.
void ks_piece_write(karst_server *server, const ks_sector *sector, uint64_t held, bool compress);

#endif
