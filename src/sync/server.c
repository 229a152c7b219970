// server.c: the public calls of a server: its players, their requests, and time.
#include "sync/server.h"

#include "world/world.h"

#define SAVED_COMMANDS_S 2.0
#define REST_S 0.4             // Water that has stood for so long is sent as exactly as it can be.
#define STEP_SHARE 0.75        // Of the budget may go to commands from afar.
#define INWARD_BUDGET 131072.0 // Bytes a second from each player, who may save up for one.
#define HUNG_UP_S 1.0          // A caller who has been quiet for this long has had its answer.
#define MAX_MESSAGE (2 << 20)  // From a player.

#define FIELD(name, member, min, max, unit, help)                                                  \
    { name, KARST_PARAM_NUMBER, offsetof(karst_server_def, member), min, max, unit, help, NULL }

static const karst_param limits[] = {
    FIELD("budget", budget_bytes_s, 4096, 1e9, "bytes a second", ""),
    FIELD("command_rate", command_rate_hz, 0, 1e6, "Hz", ""),
    FIELD("max_radius", max_radius_m, 0, 1e6, "m", ""),
    FIELD("detach", detach_m3, 0, HUGE_VAL, "m^3", ""),
    FIELD("water_rate", water_rate_hz, 0.01, 1000, "Hz", ""),
    FIELD("timeout", timeout_s, 1, HUGE_VAL, "s", ""),
};

// Tells the journal and the players whatever has happened to the world.
static karst_result catch_up(karst_server *server, const karst_command *command,
                             const ks_player *author, karst_error *error) {
    const karst_snapshot *now = server->world->now;
    if (now != server->journal.state.ground)
        KS_TRY(ks_check_fits_map(now, server->journal.map, error));
    if (!ks_journal_step(&server->journal, (ks_shared){now, server->levels}))
        return ks_reads_check(server->context, KS_NO_MEMORY(error), error);
    ks_server_spread(server, command, author);
    return KARST_OK;
}

static karst_result start(karst_server *server, const karst_snapshot *map, karst_error *error) {
    if (!ks_journal_init(&server->journal, server->context, map)) return KS_NO_MEMORY(error);
    KS_TRY(ks_check_fits_map(server->world->now, map, error));
    if (!ks_levels_gauge(&server->gauging, server->world->now, true, &server->levels))
        return KS_NO_MEMORY(error);
    server->map_hash = karst_snapshot_hash(map);
    return catch_up(server, NULL, NULL, error);
}

karst_result karst_server_create(karst_world *world, const karst_snapshot *map,
                                 const karst_server_def *def, karst_server **server,
                                 karst_error *error) {
    *server = NULL;
    karst_server_def full = karst_server_def_default();
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    KS_TRY(karst_params_check((karst_params){limits, KS_COUNT(limits)}, &full, error));
    if (!map || map->context != world->context)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "the map must belong to the world's context: open both with one `context`");
    karst_context *context = world->context;
    karst_server *made = ks_alloc_zero(context, KARST_OWNER_OTHER, 1, sizeof *made);
    if (!made) return KS_NO_MEMORY(error);
    made->context = karst_context_retain(context);
    made->world = world;
    made->def = full;
    made->gauging = (ks_gauging){.context = context, .map = map};
    made->out.context = made->step.context = made->coder.scratch.context = context;
    const karst_result result = start(made, map, error);
    if (result == KARST_OK)
        *server = made;
    else
        karst_server_destroy(made);
    return result;
}

void karst_server_destroy(karst_server *server) {
    if (!server) return;
    karst_context *context = server->context;
    while (server->players.count)
        karst_server_remove_player(server, server->players.items[server->players.count - 1]->id);
    for (size_t i = 0; i < server->pieces.count; i++)
        ks_block_release(context, server->pieces.items[i].data);
    ks_tree_release(context, server->levels);
    ks_gauging_free(&server->gauging);
    ks_journal_free(&server->journal);
    ks_coder_free(&server->coder);
    const void *const arrays[] = {server->players.items,   server->tickets.items,
                                  server->pieces.items,    server->entries.items,
                                  server->out.bytes.items, server->step.bytes.items};
    for (size_t i = 0; i < KS_COUNT(arrays); i++) ks_free(context, arrays[i]);
    ks_free(context, server);
    karst_context_release(context);
}

// Players.

// Where a player is in the list, or would be.
static size_t place_of(const karst_server *server, int32_t id) {
    size_t low = 0;
    for (size_t high = server->players.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (server->players.items[middle]->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static ks_player *find(const karst_server *server, int32_t id) {
    const size_t place = place_of(server, id);
    ks_player *player = place < server->players.count ? server->players.items[place] : NULL;
    return player && player->id == id ? player : NULL;
}

static double most_commands(const karst_server *server) {
    return server->def.command_rate_hz > 0.0
               ? ks_fmax(SAVED_COMMANDS_S * server->def.command_rate_hz, 1.0)
               : 0.0;
}

karst_result karst_server_add_player(karst_server *server, int32_t *player, karst_error *error) {
    if (server->last_player == INT32_MAX)
        return KS_FAIL(error, KARST_ERR_LIMIT, "the server has no more ids for players");
    ks_player *made = NULL;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the list holds pointers.
    if (KS_RESERVE(server->context, server->players, server->players.count + 1))
        made = ks_alloc_zero(server->context, KARST_OWNER_OTHER, 1, sizeof *made);
    if (!made) return KS_NO_MEMORY(error);
    ks_link_init(&made->link, server->context, false, server->def.budget_bytes_s, MAX_MESSAGE);
    made->command_tokens = most_commands(server);
    made->inward_tokens = INWARD_BUDGET;
    made->told_m = -1.0;
    *player = made->id = ++server->last_player;
    server->players.items[server->players.count++] = made;
    return KARST_OK;
}

void karst_server_remove_player(karst_server *server, int32_t player) {
    ks_player *gone = find(server, player);
    if (!gone) return;
    for (size_t i = server->first_ticket; i < server->tickets.count; i++)
        if (server->tickets.items[i].player == gone) server->tickets.items[i].player = NULL;
    for (size_t i = place_of(server, player) + 1; i < server->players.count; i++)
        server->players.items[i - 1] = server->players.items[i];
    server->players.count--;
    ks_link_free(&gone->link);
    for (size_t i = 0; i < KS_QUEUES; i++) ks_free(server->context, gone->queues[i].items);
    ks_free(server->context, gone->holdings.items);
    ks_free(server->context, gone);
}

bool karst_server_get_status(const karst_server *server, int32_t player,
                             karst_sync_status *status) {
    const ks_player *found = find(server, player);
    if (!found) return false;
    const double moved_m = ks_length(ks_sub(found->viewer, found->centre));
    karst_sync_status full = {.connection = found->connection,
                              .pending = found->pending,
                              .viewer = found->viewer,
                              .ready_m = ks_fmax(found->ready_m - moved_m, 0.0),
                              .repairs = found->repairs};
    memcpy(full.material_change_m3, found->material_change_m3, sizeof full.material_change_m3);
    ks_link_describe(&found->link, &full);
    ks_struct_write(status, &full, sizeof full);
    return true;
}

karst_result karst_server_receive(karst_server *server, int32_t player, const void *data,
                                  size_t bytes, karst_error *error) {
    ks_player *sender = find(server, player);
    if (!sender) return KS_FAIL(error, KARST_ERR_ARGUMENT, "there is no player %d", (int)player);
    if (sender->connection > KARST_CONNECTION_LIVE)
        return KS_FAIL(error, KARST_ERR_STATE, "the player's connection has ended");
    if (sender->inward_tokens <= 0.0)
        return KS_FAIL(error, KARST_ERR_LIMIT, "the player sends too many bytes a second");
    KS_TRY(ks_link_receive(&sender->link, data, bytes, error));
    sender->inward_tokens -= (double)bytes;
    ks_player_hear(server, sender);
    return KARST_OK;
}

// Requests.

// Takes the oldest ticket off the list. `report` is NULL unless the command was done.
static void answer(karst_server *server, karst_verdict verdict, const karst_edit_report *report) {
    ks_player *player = server->tickets.items[server->first_ticket++].player;
    if (server->first_ticket >= server->tickets.count - server->first_ticket) {
        server->tickets.count -= server->first_ticket;
        memmove(server->tickets.items, server->tickets.items + server->first_ticket,
                server->tickets.count * sizeof *server->tickets.items);
        server->first_ticket = 0;
    }
    if (!player) return;
    player->pending--;
    ks_write_begin(&server->out, KS_SAY_OUTCOME);
    ks_write_whole(&server->out, verdict);
    for (size_t id = 0; report && id < KS_COUNT(report->material_change_m3); id++) {
        const double change_m3 = report->material_change_m3[id];
        if (change_m3 == 0.0) continue;
        player->material_change_m3[id] += change_m3;
        ks_write_whole(&server->out, id);
        ks_write_number(&server->out, change_m3);
    }
    if (ks_player_is_fed(player)) ks_player_post(server, player);
}

// Those that the caps have refused are answered in their turn, so that outcomes keep their order.
static const ks_ticket *next_ticket(karst_server *server) {
    while (server->first_ticket < server->tickets.count) {
        const ks_ticket *ticket = &server->tickets.items[server->first_ticket];
        if (ticket->player && ticket->verdict == KARST_VERDICT_DONE) return ticket;
        answer(server, ticket->verdict, NULL);
    }
    return NULL;
}

bool karst_server_next_request(karst_server *server, karst_request *request) {
    const ks_ticket *ticket = next_ticket(server);
    server->offers = ticket != NULL;
    if (!ticket) return false;
    const karst_request full = {.command = ticket->command, .player = ticket->player->id};
    ks_struct_write(request, &full, sizeof full);
    // The caller may know fewer of a command's fields, and may hand this one back.
    if (request->size < sizeof full && request->size > offsetof(karst_request, command))
        request->command.size = request->size - offsetof(karst_request, command);
    return true;
}

static karst_result run(karst_server *server, const karst_command *command, ks_player *author,
                        karst_edit_report *report, karst_error *error) {
    KS_TRY(catch_up(server, NULL, NULL, error));
    KS_TRY(ks_command_run(server->world, command, report, error));
    if (author && ks_player_is_fed(author)) {
        ks_write_begin(&server->out, KS_SAY_HOLD);
        ks_player_post(server, author);
    }

    // The edit stands even if this fails: the next update then sends its blocks.
    (void)catch_up(server, command, author, NULL);
    return KARST_OK;
}

// What falls is no yield, or it could be both carried and put back.
static void leave_out_pieces(karst_edit_report *report) {
    for (size_t i = 0; i < report->piece_count; i++) {
        report->change_m3 += report->pieces[i]->volume_m3;
        for (size_t id = 0; id < KS_COUNT(report->material_change_m3); id++)
            report->material_change_m3[id] += report->pieces[i]->material_m3[id];
    }
}

// The ticket that was last given may be of a player who has left since.
static karst_result carry_out(karst_server *server, const karst_command *other,
                              karst_edit_report *report, karst_error *error) {
    KS_TRY(ks_report_check(report, error));
    if (!server->offers)
        return KS_FAIL(error, KARST_ERR_STATE, "no request is waiting for its answer");
    server->offers = false;
    const ks_ticket ticket = server->tickets.items[server->first_ticket];
    karst_edit_report full = {.size = sizeof full};
    karst_error cause;
    const karst_result result =
        run(server, other ? other : &ticket.command, ticket.player, &full, &cause);
    leave_out_pieces(&full);
    answer(server, result == KARST_OK ? KARST_VERDICT_DONE : KARST_VERDICT_FAILED,
           result == KARST_OK ? &full : NULL);

    // A player's nonsense is no failure of the server's, or anyone could end a game's loop.
    if (result == KARST_ERR_ARGUMENT || result == KARST_ERR_LIMIT)
        karst_context_note(server->context, "a player's command failed: %s", cause.message);
    else if (result != KARST_OK)
        return KS_FAIL(error, result, "%s", cause.message);
    ks_struct_write(report, &full, sizeof full);
    return KARST_OK;
}

karst_result karst_server_accept(karst_server *server, karst_edit_report *report,
                                 karst_error *error) {
    return carry_out(server, NULL, report, error);
}

karst_result karst_server_amend(karst_server *server, const karst_command *command,
                                karst_edit_report *report, karst_error *error) {
    karst_command full;
    KS_TRY(ks_command_take(command, &full, error));
    return carry_out(server, &full, report, error);
}

void karst_server_refuse(karst_server *server) {
    if (server->offers) answer(server, KARST_VERDICT_REFUSED, NULL);
    server->offers = false;
}

karst_result karst_server_run(karst_server *server, const karst_command *command,
                              karst_edit_report *report, karst_error *error) {
    karst_command full;
    KS_TRY(ks_command_take(command, &full, error));
    return run(server, &full, NULL, report, error);
}

// Time.

typedef struct outlet {
    karst_server_packet_fn *send;
    void *user;
    int32_t player;
} outlet;

static void send_packet(void *user, const void *data, size_t bytes) {
    const outlet *to = user;
    to->send(to->user, to->player, data, bytes);
}

static void update_player(karst_server *server, ks_player *player, double seconds, outlet to) {
    ks_link *link = &player->link;
    ks_link_advance(link, seconds);
    player->command_tokens = ks_fmin(player->command_tokens + server->def.command_rate_hz * seconds,
                                     most_commands(server));
    player->inward_tokens = ks_fmin(player->inward_tokens + INWARD_BUDGET * seconds, INWARD_BUDGET);
    player->step_tokens = ks_fclamp(player->step_tokens + STEP_SHARE * link->budget * seconds,
                                    -link->budget, STEP_SHARE * link->budget);
    if (player->connection > KARST_CONNECTION_LIVE) return;
    if (ks_player_is_fed(player)) ks_player_feed(server, player);
    to.player = player->id;
    ks_link_flush(link, send_packet, &to);

    // A game removes a player whose connection has ended, so a refusal must have arrived by then.
    const bool silent = ks_link_silence_s(link) > server->def.timeout_s;
    if (link->other_protocol && (silent || link->now_s - link->called_s > HUNG_UP_S))
        player->connection = KARST_CONNECTION_OTHER_VERSION;
    else if (player->stage == KS_STAGE_REFUSED && (silent || !ks_link_unacked(link)))
        player->connection = player->refusal;
    else if (silent)
        player->connection = KARST_CONNECTION_TIMED_OUT;
}

karst_result karst_server_update(karst_server *server, double seconds,
                                 karst_server_packet_fn *packets, void *user, karst_error *error) {
    if (!(seconds >= 0.0 && seconds < HUGE_VAL) || !packets)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "the seconds are not from 0, or nothing takes the packets");
    KS_TRY(catch_up(server, NULL, NULL, error));
    server->water_due_s -= seconds;
    server->rest_due_s -= seconds;
    if (server->water_due_s <= 1e-9) {
        if (!ks_levels_gauge(&server->gauging, server->world->now, false, &server->levels))
            return KS_NO_MEMORY(error);
        if (server->rest_due_s <= 0.0) {
            if (!ks_levels_rest(&server->gauging, &server->levels)) return KS_NO_MEMORY(error);
            server->rest_due_s = REST_S;
        }
        server->water_due_s = ks_fmax(server->water_due_s + 1.0 / server->def.water_rate_hz, 0.0);
        KS_TRY(catch_up(server, NULL, NULL, error));
    }
    for (size_t i = 0; i < server->players.count; i++)
        update_player(server, server->players.items[i], seconds, (outlet){packets, user, 0});
    return ks_reads_check(server->context, KARST_OK, error);
}
