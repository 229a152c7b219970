/// One world shared live: a server decides, and each player has a replica that shows it.
///
/// Both ends take packets in and give packets out, so any transport will do, and it may lose,
/// repeat and reorder them. Nothing is encrypted or signed. docs/multiplayer.md has the method.
/// Use each end on the thread that edits its world, and destroy it before that world.
#ifndef KARST_SYNC_H
#define KARST_SYNC_H

#include <string.h>

#include "volume.h"

#define KARST_MAX_PACKET_BYTES 1200   ///< Which every network takes whole.
#define KARST_MAX_PENDING_COMMANDS 64 ///< A player's commands that await their outcome.
#define KARST_MAX_SHARED_PIECES 4096

// Commands.

/// One use of a volume tool, as it is sent.
typedef struct karst_command {
    size_t size;
    karst_shape shape;      ///< Blocks take only its `at` and `to`.
    karst_volume_tool tool; ///< Default dig.
    int32_t material;       ///< To fill, paint or build with. Default soil.
    double amount;          ///< A dig's work, or a fill's volume in m^3. Default HUGE_VAL.
    karst_point normal;     ///< Of the plane through `at` that flattening makes. Default up.
    double block_m;         ///< A block's side. Default 1.
    double max_hardness;    ///< A dig leaves harder ground. Default HUGE_VAL.
    double detach_m3;       ///< The largest piece to take out. The server sets it, never a player.
    int32_t tag;            ///< The game's own, such as which pick was swung.
    int32_t reserved;       ///< Zero.
} karst_command;

static inline karst_command karst_command_default(karst_shape shape) {
    karst_command command;
    memset(&command, 0, sizeof command);
    command.size = sizeof command;
    command.shape = shape;
    command.tool = KARST_VOLUME_DIG;
    command.material = KARST_SOIL;
    command.amount = HUGE_VAL;
    command.normal.y = 1.0;
    command.block_m = 1.0;
    command.max_hardness = HUGE_VAL;
    return command;
}

typedef enum karst_verdict {
    KARST_VERDICT_DONE,
    KARST_VERDICT_REFUSED,   ///< The game has vetoed it.
    KARST_VERDICT_FORBIDDEN, ///< The server does not allow the tool, or it lies off the map.
    KARST_VERDICT_TOO_LARGE,
    KARST_VERDICT_TOO_FAST,
    KARST_VERDICT_FAILED ///< The tool failed, as for a material that does not exist.
} karst_verdict;

/// All from KARST_CONNECTION_TIMED_OUT on are final. To come back, make a new replica and player.
typedef enum karst_connection {
    KARST_CONNECTION_JOINING,
    KARST_CONNECTION_LIVE,
    KARST_CONNECTION_TIMED_OUT,
    KARST_CONNECTION_OTHER_MAP,
    KARST_CONNECTION_OTHER_VERSION,
    KARST_CONNECTION_BROKEN ///< The other end has sent nonsense, or the server ran out of memory.
} karst_connection;

/// How one connection stands. Set `size` before the call.
typedef struct karst_sync_status {
    size_t size;
    karst_connection connection;
    int32_t pending;     ///< Commands that await their outcome.
    karst_point viewer;  ///< Where the player last said that they are.
    double ready_m;      ///< The ground this near to `viewer` has come. HUGE_VAL once all has.
    double round_trip_s; ///< Smoothed.
    uint64_t bytes_sent, bytes_received;
    uint64_t repairs; ///< How often a replica's ground was found to be wrong.
    /// What all the player's commands have changed, by material id: below zero for what was dug.
    /// Pieces that they cut loose do not count.
    double material_change_m3[256];
} karst_sync_status;

// The server.

/// Shares a world with any number of players, and carries out their commands.
typedef struct karst_server karst_server;

typedef struct karst_server_def {
    size_t size;
    double budget_bytes_s;  ///< To each player, from 4096. Default 131072.
    double command_rate_hz; ///< Of each player, who may save up for 2 s. Default 10.
    double max_radius_m;    ///< Of a ball that holds a player's shape. Default 2.5.
    double detach_m3;       ///< Goes into each player's command. Default 0.
    double water_rate_hz;   ///< How often levels of water may be sent. Default 30.
    double timeout_s;       ///< Of silence. Default 10.
    uint32_t tools;         ///< Bit n allows players tool n. Default: dig and fill.
    int32_t reserved;       ///< Zero.
} karst_server_def;

static inline karst_server_def karst_server_def_default(void) {
    karst_server_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.budget_bytes_s = 131072.0;
    def.command_rate_hz = 10.0;
    def.max_radius_m = 2.5;
    def.water_rate_hz = 30.0;
    def.timeout_s = 10.0;
    def.tools = 1U << KARST_VOLUME_DIG | 1U << KARST_VOLUME_FILL;
    return def;
}

/// `map` is what the game ships to all players, and is retained. The world shares its context, and
/// may have any edits on top of it, and the game may go on editing it and ticking its water. Only
/// its layout and the width of its water's columns must stay those of the map, or calls fail with
/// KARST_ERR_STATE.
KARST_API karst_result karst_server_create(karst_world *world, const karst_snapshot *map,
                                           const karst_server_def *def, karst_server **server,
                                           karst_error *error);
KARST_API void karst_server_destroy(karst_server *server); ///< Accepts NULL.

/// Call it for each connection of your transport. Ids rise from 1.
KARST_API karst_result karst_server_add_player(karst_server *server, int32_t *player,
                                               karst_error *error);
/// Drops the player's waiting commands too. An unknown id does nothing.
KARST_API void karst_server_remove_player(karst_server *server, int32_t player);
/// Fills `status`, whose `size` you have set. False if there is no such player.
KARST_API bool karst_server_get_status(const karst_server *server, int32_t player,
                                       karst_sync_status *status);

/// Takes a packet. One that fails changes nothing, so a game may ignore the result: it is
/// KARST_ERR_DAMAGED, KARST_ERR_LIMIT if too large or too fast, or KARST_ERR_STATE if of another
/// connection. One that is repeated or late succeeds.
KARST_API karst_result karst_server_receive(karst_server *server, int32_t player, const void *data,
                                            size_t bytes, karst_error *error);

/// A command that has passed the server's caps. Set `size` before the call.
typedef struct karst_request {
    size_t size;
    int32_t player;
    int32_t reserved;      ///< Zero.
    karst_command command; ///< It stays last, so that it can grow.
} karst_request;

/// Gives the oldest command that waits, or is false if none does. Answer it with one of the next
/// three functions: until then it is given again.
KARST_API bool karst_server_next_request(karst_server *server, karst_request *request);
/// Carries it out. `report`, which may be NULL, is the player's yield: its volumes leave out its
/// pieces. It is empty if the command makes no sense to its tool, and the player is then told.
KARST_API karst_result karst_server_accept(karst_server *server, karst_edit_report *report,
                                           karst_error *error);
/// The same with another command in its place, to which no cap applies.
KARST_API karst_result karst_server_amend(karst_server *server, const karst_command *command,
                                          karst_edit_report *report, karst_error *error);
KARST_API void karst_server_refuse(karst_server *server);

/// Carries out a command of the game's own. It is sent in far fewer bytes than an edit of the
/// world would be.
KARST_API karst_result karst_server_run(karst_server *server, const karst_command *command,
                                        karst_edit_report *report, karst_error *error);

/// Takes one packet to send. `data` lasts until this returns. It must not call the server.
typedef void karst_server_packet_fn(void *user, int32_t player, const void *data, size_t bytes);

/// Lets `seconds` pass, and gives the packets that are due. Call it 10 to 60 times a second.
KARST_API karst_result karst_server_update(karst_server *server, double seconds,
                                           karst_server_packet_fn *packets, void *user,
                                           karst_error *error);

/// Shows all players a loose piece, from a copy of its `data`, with its centre of mass `at`. The
/// server's own physics moves it. An id is free again once its piece is removed.
KARST_API karst_result karst_server_add_piece(karst_server *server, const void *data, size_t bytes,
                                              karst_point at, int32_t *id, karst_error *error);
/// `rotation` is a quaternion x, y, z, w.
KARST_API karst_result karst_server_move_piece(karst_server *server, int32_t id, karst_point at,
                                               const double rotation[4], karst_error *error);
KARST_API karst_result karst_server_remove_piece(karst_server *server, int32_t id,
                                                 karst_error *error);

// A replica.

/// Keeps a player's world as the server has it, with their own commands shown ahead.
typedef struct karst_replica karst_replica;

typedef struct karst_replica_def {
    size_t size;
    karst_point viewer; ///< Where the player starts.
    double timeout_s;   ///< Of silence. Default 10.
} karst_replica_def;

static inline karst_replica_def karst_replica_def_default(void) {
    karst_replica_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.timeout_s = 10.0;
    return def;
}

/// `map` is the server's, and is retained. The world shares its context and its layout. It starts
/// as the map or as an earlier game left it, and only what differs from the server's is sent.
/// Give it views and movers, but do not tick its water. Any other edit of it is taken back.
KARST_API karst_result karst_replica_create(karst_world *world, const karst_snapshot *map,
                                            const karst_replica_def *def, karst_replica **replica,
                                            karst_error *error);
KARST_API void karst_replica_destroy(karst_replica *replica); ///< Accepts NULL.

KARST_API void karst_replica_get_status(const karst_replica *replica, karst_sync_status *status);

/// What is nearest to the viewer comes first.
KARST_API void karst_replica_set_viewer(karst_replica *replica, karst_point at);

/// Shows a command in the world at once, and sends it with its places rounded to 1/1024 m. `id`,
/// which may be NULL, counts from 1. Fails as the tool does, with KARST_ERR_LIMIT while too many
/// are pending, and with KARST_ERR_STATE once the connection has ended.
KARST_API karst_result karst_replica_submit(karst_replica *replica, const karst_command *command,
                                            int32_t *id, karst_error *error);

/// As karst_server_receive().
KARST_API karst_result karst_replica_receive(karst_replica *replica, const void *data, size_t bytes,
                                             karst_error *error);

/// Takes one packet to send. `data` lasts until this returns. It must not call the replica.
typedef void karst_replica_packet_fn(void *user, const void *data, size_t bytes);

/// Lets `seconds` pass, gives the world what has come, and gives the packets that are due. Once
/// the connection has ended it fails with KARST_ERR_STATE, and says why.
KARST_API karst_result karst_replica_update(karst_replica *replica, double seconds,
                                            karst_replica_packet_fn *packets, void *user,
                                            karst_error *error);

/// What the server made of one command. Set `size` before the call.
typedef struct karst_outcome {
    size_t size;
    int32_t id;
    karst_verdict verdict;
    double material_change_m3[256]; ///< By material id: below zero for what was dug.
} karst_outcome;

/// Gives each outcome once, in order, or is false if none waits. The latest 256 are kept.
KARST_API bool karst_replica_next_outcome(karst_replica *replica, karst_outcome *outcome);

typedef enum karst_piece_event_kind {
    KARST_PIECE_ADDED,
    KARST_PIECE_MOVED,
    KARST_PIECE_REMOVED
} karst_piece_event_kind;

/// Set `size` before the call.
typedef struct karst_piece_event {
    size_t size;
    const karst_piece *piece; ///< For one that is added, or else NULL. Lent until the next update.
    karst_point at;           ///< Of its centre of mass.
    double rotation[4];       ///< A quaternion x, y, z, w.
    int32_t id;
    karst_piece_event_kind kind;
} karst_piece_event;

/// Gives what has become of the server's loose pieces since you last asked, or is false.
KARST_API bool karst_replica_next_piece(karst_replica *replica, karst_piece_event *event);

#endif
