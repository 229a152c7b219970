// feed.c: chooses what each player is sent next.
#include "base/scope.h"
#include "land/layout.h"
#include "sync/server.h"

#define NEAR_M 64.0    // Commands this near go even when the budget for commands is spent.
#define RECENTRE_M 4.0 // How far a viewer moves before the queues are ordered anew.
#define AUDIT_S 2.0    // Between audits.
#define BACKLOG_S 2.0  // Of the budget may be unacknowledged before commands give way to blocks.
#define MAX_UNSENT 4e6 // Bytes.
#define BACKLOG_BYTES 65536.0

static void need(ks_player *player, bool holds) {
    if (!holds) player->connection = KARST_CONNECTION_BROKEN;
}

void ks_player_post(karst_server *server, ks_player *player) {
    // Answers are posted whatever the budget, so a player could ask for ever more than they take.
    if (server->out.bytes.count > player->longest_post)
        player->longest_post = server->out.bytes.count;
    const double most = MAX_UNSENT + (double)player->longest_post + 4.0 * player->link.budget;
    need(player, (double)ks_link_unsent(&player->link) <= most &&
                     ks_link_post(&player->link, &server->out));
}

// The queues.

static double distance_to(karst_box box, karst_point at) {
    const karst_point nearest = {ks_fclamp(at.x, box.min.x, box.max.x),
                                 ks_fclamp(at.y, box.min.y, box.max.y),
                                 ks_fclamp(at.z, box.min.z, box.max.z)};
    return ks_fmin(ks_length(ks_sub(at, nearest)), 1e30);
}

static ks_waiting waiting_for(const karst_server *server, const ks_player *player, uint32_t index) {
    const karst_box box = server->journal.sectors.items[index].box;
    return (ks_waiting){(float)distance_to(box, player->centre), index};
}

static void sift_down(ks_queue *queue, size_t at) {
    const ks_waiting item = queue->items[at];
    for (size_t child; (child = 2 * at + 1) < queue->count; at = child) {
        child += child + 1 < queue->count &&
                 queue->items[child + 1].distance_m < queue->items[child].distance_m;
        if (item.distance_m <= queue->items[child].distance_m) break;
        queue->items[at] = queue->items[child];
    }
    queue->items[at] = item;
}

static bool push(karst_context *context, ks_queue *queue, ks_waiting item) {
    if (!KS_PUSH(context, *queue, item)) return false;
    size_t at = queue->count - 1;
    for (; at && item.distance_m < queue->items[(at - 1) / 2].distance_m; at = (at - 1) / 2)
        queue->items[at] = queue->items[(at - 1) / 2];
    queue->items[at] = item;
    return true;
}

static uint32_t pop(ks_player *player, ks_queue *queue) {
    const uint32_t index = queue->items[0].index;
    queue->items[0] = queue->items[--queue->count];
    if (queue->count) sift_down(queue, 0);
    player->holdings.items[index] &= ~KS_QUEUED;
    return index;
}

static void recentre(const karst_server *server, ks_player *player) {
    if (ks_length(ks_sub(player->viewer, player->centre)) < RECENTRE_M) return;
    player->centre = player->viewer;
    if (player->told_m < HUGE_VAL) player->told_m = -1.0;
    for (ks_queue *queue = player->queues; queue < player->queues + KS_QUEUES; queue++) {
        for (size_t i = 0; i < queue->count; i++)
            queue->items[i] = waiting_for(server, player, queue->items[i].index);
        for (size_t i = queue->count / 2; i; i--) sift_down(queue, i - 1);
    }
}

uint64_t ks_player_held(const ks_player *player, uint32_t index) {
    return index < player->holdings.count ? player->holdings.items[index] & ~KS_QUEUED : 0;
}

void ks_player_hold(karst_server *server, ks_player *player, uint32_t index, uint64_t version) {
    while (player->holdings.count <= index) {
        if (KS_PUSH(server->context, player->holdings, 0)) continue;
        need(player, false);
        return;
    }
    const ks_sector *sector = &server->journal.sectors.items[index];
    uint64_t *holding = &player->holdings.items[index];
    *holding = version | (*holding & KS_QUEUED);
    if (version == sector->version || *holding & KS_QUEUED) return;
    *holding |= KS_QUEUED;
    const bool moves = ks_sector_kind_of(sector->id) >= KS_SECTOR_WATER;
    need(player, push(server->context, &player->queues[moves], waiting_for(server, player, index)));
}

// Sectors.

static void begin_sector(ks_writer *out, uint64_t id, bool afresh, uint64_t digest) {
    const uint32_t check = (uint32_t)digest;
    ks_write_begin(out, KS_SAY_SECTOR);
    ks_write_sector_id(out, id);
    ks_write_whole(out, afresh);
    ks_write_bytes(out, &check, sizeof check);
}

void ks_player_send_empty(karst_server *server, ks_player *player, uint64_t sector) {
    begin_sector(&server->out, sector, true, 0);
    ks_player_post(server, player);
}

static void write_sector(karst_server *server, const ks_sector *sector, uint64_t held,
                         bool compress) {
    const ks_journal *journal = &server->journal;
    ks_writer *out = &server->out;
    begin_sector(out, sector->id, held == KS_HAS_UNKNOWN, sector->digest);
    out->starved |=
        !ks_journal_since(journal, sector, held == KS_HAS_UNKNOWN ? 0 : held, &server->entries);

    // A player who is one change behind gets only how the levels differ.
    const bool keeps_up = ks_sector_kind_of(sector->id) == KS_SECTOR_WATER &&
                          held == sector->earlier && sector->version == journal->levels_version;
    const ks_tree *had = keeps_up ? journal->earlier_levels : NULL;
    for (size_t i = 0; !out->starved && i < server->entries.count; i++) {
        // The coding of bricks leaves nothing for zstd to find.
        const ks_scope scope = ks_scope_open(server->context);
        const ks_entry *entry = &server->entries.items[i];
        const ks_stored *stored = journal->catalogue.by_channel[entry->channel];
        ks_write_address(out, sector->id, entry->channel, entry->key);
        const ks_block *block = ks_shared_get(journal->state, entry->channel, entry->key);
        if (entry->channel == KS_LEVELS)
            ks_levels_write_block(out, block, ks_tree_get(had, entry->key));
        else
            ks_write_block(out, &server->coder, stored->codec, block,
                           compress && ks_sector_kind_of(sector->id) != KS_SECTOR_BRICKS);

        // A page that cannot be read must not be sent as empty ground.
        out->starved |= !ks_scope_close(&scope);
    }
}

// These return the bytes that were posted.
static size_t send_sector(karst_server *server, ks_player *player, uint32_t index);

// Sends the sectors in a box ahead of their turn. They stay in the queue, and then cost nothing.
static size_t send_ground_in(karst_server *server, ks_player *player, karst_box box) {
    const ks_queue *queue = &player->queues[KS_QUEUE_GROUND];
    size_t bytes = 0;
    for (size_t i = 0; i < queue->count && ks_player_is_fed(player); i++) {
        const uint32_t index = queue->items[i].index;
        if (ks_boxes_touch(server->journal.sectors.items[index].box, box))
            bytes += send_sector(server, player, index);
    }
    return bytes;
}

// A piece must not show while the ground still has it, nor go before the ground has it again.
static size_t send_ground_of(karst_server *server, ks_player *player, const ks_shared_piece *piece,
                             uint64_t held) {
    const size_t bytes =
        held && held < piece->gone ? send_ground_in(server, player, piece->landed) : 0;
    return bytes +
           (piece->data && held < piece->born ? send_ground_in(server, player, piece->left) : 0);
}

static size_t send_sector(karst_server *server, ks_player *player, uint32_t index) {
    const ks_sector *sector = &server->journal.sectors.items[index];
    const uint64_t held = ks_player_held(player, index);
    if (held == sector->version) return 0;

    // Other blocks name materials and the like, so the tables go first.
    if (index != KS_TABLES_INDEX) send_sector(server, player, KS_TABLES_INDEX);
    size_t ahead = 0;
    if (ks_sector_kind_of(sector->id) == KS_SECTOR_PIECE) {
        ahead = send_ground_of(server, player, &server->pieces.items[sector->piece], held);
        ks_piece_write(server, sector, held, player->compresses);
    } else {
        write_sector(server, sector, held, player->compresses);
    }
    ks_player_post(server, player);
    ks_player_hold(server, player, index, sector->version);
    return ahead + server->out.bytes.count;
}

// Steps.

// What a command does to the landscape's tiles may depend on water, which replicas do not have.
static bool is_replayed(const karst_server *server, ks_touch touch) {
    const ks_sector_kind kind = ks_sector_kind_of(server->journal.sectors.items[touch.index].id);
    return kind == KS_SECTOR_BRICKS || kind == KS_SECTOR_PLANTS;
}

static bool write_step(karst_server *server, const karst_command *command) {
    const ks_journal *journal = &server->journal;
    if (!command || journal->touched.count > KS_MAX_STEP_SECTORS ||
        !ks_command_is_light(command, ks_layout_of(journal->map)->cell))
        return false;
    ks_write_begin(&server->step, KS_SAY_STEP);
    ks_command_write(&server->step, command);
    const size_t bare = server->step.bytes.count;
    for (size_t i = 0; i < journal->touched.count; i++) {
        if (!is_replayed(server, journal->touched.items[i])) continue;
        const ks_sector *sector = &journal->sectors.items[journal->touched.items[i].index];
        const uint32_t check = (uint32_t)sector->digest;
        ks_write_sector_id(&server->step, sector->id);
        ks_write_bytes(&server->step, &check, sizeof check);
    }
    return !server->step.starved && server->step.bytes.count > bare;
}

static bool is_backed_up(const ks_player *player) {
    return (double)ks_link_unacked(&player->link) > BACKLOG_S * player->link.budget + BACKLOG_BYTES;
}

static bool can_replay(const karst_server *server, const ks_player *player, karst_point at) {
    const ks_journal *journal = &server->journal;
    if (ks_player_held(player, KS_TABLES_INDEX) !=
            journal->sectors.items[KS_TABLES_INDEX].version ||
        is_backed_up(player) ||
        (player->step_tokens <= 0.0 && ks_length(ks_sub(at, player->viewer)) > NEAR_M))
        return false;
    for (size_t i = 0; i < journal->touched.count; i++) {
        const ks_touch touch = journal->touched.items[i];
        if (ks_player_held(player, touch.index) != touch.old_version && is_replayed(server, touch))
            return false;
    }
    return true;
}

void ks_server_spread(karst_server *server, const karst_command *command, const ks_player *author) {
    const ks_journal *journal = &server->journal;
    if (!journal->touched.count) return;
    const bool has_step = write_step(server, command);
    for (size_t p = 0; p < server->players.count; p++) {
        ks_player *player = server->players.items[p];
        if (!ks_player_is_fed(player)) continue;
        const bool replays = has_step && can_replay(server, player, command->shape.at);
        if (replays) {
            need(player, ks_link_post(&player->link, &server->step));
            player->step_tokens -= (double)server->step.bytes.count;
        }
        for (size_t i = 0; i < journal->touched.count; i++) {
            const ks_touch touch = journal->touched.items[i];
            if (replays && is_replayed(server, touch))
                ks_player_hold(server, player, touch.index, journal->version);
            else if (player == author && !is_backed_up(player))
                send_sector(server, player, touch.index);
            else
                ks_player_hold(server, player, touch.index, ks_player_held(player, touch.index));
        }
    }
}

// Feeding.

static void tell_ready(karst_server *server, ks_player *player) {
    const ks_queue *queue = &player->queues[KS_QUEUE_GROUND];
    player->ready_m = queue->count ? floor((double)queue->items[0].distance_m) : HUGE_VAL;
    if (player->ready_m == player->told_m || is_backed_up(player)) return;
    player->told_m = player->ready_m;
    ks_write_begin(&server->out, KS_SAY_READY);
    ks_write_point(&server->out, player->centre);
    ks_write_number(&server->out, player->ready_m);
    ks_player_post(server, player);
}

// It can be made only when the player has been sent everything.
static void audit(karst_server *server, ks_player *player) {
    if (player->queues[KS_QUEUE_GROUND].count || player->queues[KS_QUEUE_MOVING].count ||
        player->link.now_s < player->audit_s || is_backed_up(player))
        return;
    player->audit_s = player->link.now_s + AUDIT_S;
    player->may_survey = true;
    ks_write_begin(&server->out, KS_SAY_AUDIT);
    ks_write_bytes(&server->out, &server->journal.total, sizeof server->journal.total);
    ks_player_post(server, player);
}

void ks_player_feed(karst_server *server, ks_player *player) {
    if (player->stage != KS_STAGE_FED) return;
    recentre(server, player);
    ks_queue *ground = &player->queues[KS_QUEUE_GROUND], *moving = &player->queues[KS_QUEUE_MOVING];
    while (ks_player_is_fed(player) && (ground->count || moving->count) &&
           (double)ks_link_unsent(&player->link) < player->link.tokens) {
        if (!ground->count || !moving->count) player->lead = 0.0;
        if (ground->count && player->lead <= 0.0)
            player->lead += (double)send_sector(server, player, pop(player, ground));
        else
            player->lead -= (double)send_sector(server, player, pop(player, moving));
    }
    tell_ready(server, player);
    audit(server, player);
}
