// replica.h: a replica's insides.
//
//     confirmed ──the pending commands──► predicted ──the levels of water──► shown
//
// The first is what the server has sent. The second is made anew from it whenever it changes, and
// if the prediction was right it has the same bytes, so that no view rebuilds anything.
#ifndef KS_REPLICA_H
#define KS_REPLICA_H

#include "sync/commands.h"
#include "sync/levels.h"
#include "sync/link.h"
#include "sync/payload.h"

#define KS_KEPT_OUTCOMES 256

typedef struct ks_replica_piece {
    const ks_block *data;     // Of one that has come, until it is made.
    const karst_piece *piece; // NULL if there is none.
    karst_point at;
    double rotation[4];
    bool told;  // The game has a piece of this id,
    bool stale; // which is an earlier one,
    bool moved; // or has an old pose.
} ks_replica_piece;

typedef struct ks_readiness {
    karst_point centre;
    double radius_m;
} ks_readiness;

struct karst_replica {
    karst_context *context;
    karst_world *world;
    const karst_snapshot *map;
    double timeout_s;
    karst_connection connection;
    ks_catalogue catalogue;
    ks_shared confirmed, shown; // Only the second's ground has water.
    const karst_snapshot *predicted;
    bool outdated; // The prediction is.
    bool held;     // Part of a command's result has come, and its outcome has not.
    bool unshown;
    ks_map digests; // Of the confirmed sectors that are not as the map has them.
    ks_map missed;  // The sectors that the server has been told are wrong.
    uint64_t total, repairs;
    karst_point viewer, told_viewer;
    double viewer_due_s;
    ks_readiness heard_ready, ready; // Of the confirmed ground, and of that which is shown.
    karst_command pending[KARST_MAX_PENDING_COMMANDS]; // By id, in a ring.
    int32_t submitted, answered;
    KS_VEC(karst_outcome) outcomes; // A ring.
    size_t first_outcome, uncollected;
    double material_change_m3[256];
    KS_VEC(ks_replica_piece) pieces;
    size_t next_piece; // None before it has news.
    ks_link link;
    // Working memory.
    ks_writer out;
    ks_coder coder;
    ks_block_changes changes;
};

// What a message can come to: KARST_OK, KARST_ERR_DAMAGED, or KARST_ERR_MEMORY with nothing
// changed.
typedef karst_result ks_hearing(karst_replica *replica, ks_reader *in);

// confirm.c
ks_hearing ks_hear_sector, ks_hear_step, ks_hear_ask, ks_hear_audit;
// Takes a state as the confirmed one. These are false when out of memory.
bool ks_replica_confirm(karst_replica *replica, ks_shared state);
bool ks_replica_survey(karst_replica *replica);

// replica_pieces.c
ks_hearing ks_hear_piece;
// Makes the pieces that have come, once the ground that they left is shown.
karst_result ks_replica_make_pieces(karst_replica *replica, karst_error *error);
void ks_replica_free_pieces(karst_replica *replica);

#endif
