// hear.c: what a server makes of a player's messages, none of which it trusts.
#include "land/layout.h"
#include "sync/server.h"

// Each of these is false if the connection is to be broken.

static bool hear_hello(karst_server *server, ks_player *player, ks_reader *in) {
    uint64_t signature, map_hash;
    ks_read_bytes(in, &signature, sizeof signature);
    if (player->stage != KS_STAGE_GREETING || in->damaged) return false;

    // What another release says after its signature may mean anything.
    player->refusal = KARST_CONNECTION_OTHER_VERSION;
    if (signature == server->journal.catalogue.signature) {
        ks_read_bytes(in, &map_hash, sizeof map_hash);
        player->compresses = ks_read_whole(in, 1) != 0;
        player->centre = player->viewer = ks_read_point(in);
        if (!ks_read_ended(in)) return false;
        player->refusal =
            map_hash == server->map_hash ? KARST_CONNECTION_LIVE : KARST_CONNECTION_OTHER_MAP;
    }
    player->may_survey = player->refusal == KARST_CONNECTION_LIVE;
    player->stage = player->may_survey ? KS_STAGE_SURVEYING : KS_STAGE_REFUSED;
    ks_write_begin(&server->out, KS_SAY_WELCOME);
    ks_write_whole(&server->out, player->refusal);
    ks_player_post(server, player);
    return true;
}

// Gives each district that the player lists its digest less the server's.
static bool compare_districts(const karst_server *server, ks_reader *in, ks_map *districts) {
    while (ks_read_more(in)) {
        ks_map_entry *entry = ks_map_add(server->context, districts, ks_read_sector_id(in));
        if (!entry) return false;
        ks_read_bytes(in, &entry->number, sizeof entry->number);
    }
    const ks_journal *journal = &server->journal;
    for (size_t i = 0; districts->count && i < journal->sectors.count; i++) {
        const ks_sector *sector = &journal->sectors.items[i];
        ks_map_entry *entry = ks_map_find(districts, ks_district_of(sector->id));
        if (entry) entry->number -= sector->digest;
    }
    return ks_read_ended(in);
}

// A district that is not listed is as the map has it. So, until the player says more, is one that
// differs from the server's.
static void take_districts(karst_server *server, ks_player *player, const ks_map *districts) {
    const ks_journal *journal = &server->journal;
    for (uint32_t i = 0; i < journal->sectors.count; i++) {
        const ks_sector *sector = &journal->sectors.items[i];
        const ks_map_entry *entry = ks_map_find(districts, ks_district_of(sector->id));
        const bool is_piece = ks_sector_kind_of(sector->id) == KS_SECTOR_PIECE;
        const uint64_t held = is_piece ? ks_player_held(player, i) : 0;
        ks_player_hold(server, player, i, entry && !entry->number ? sector->version : held);
    }
    player->stage = KS_STAGE_FED;
    ks_write_begin(&server->out, KS_SAY_ASK);
    for (size_t i = 0; i < districts->capacity; i++) {
        if (!districts->entries[i].key || !districts->entries[i].number) continue;
        ks_write_sector_id(&server->out, districts->entries[i].key);
        player->stage = KS_STAGE_ASKED;
    }
    if (player->stage == KS_STAGE_ASKED) ks_player_post(server, player);
}

static bool hear_survey(karst_server *server, ks_player *player, ks_reader *in) {
    // Audits may have crossed the answer to the first.
    if (!player->may_survey || player->stage == KS_STAGE_ASKED) return ks_player_is_fed(player);
    player->may_survey = false;
    player->repairs += ks_player_is_fed(player);
    player->connection = KARST_CONNECTION_LIVE;
    ks_map districts = {0};
    const bool ok = compare_districts(server, in, &districts);
    if (ok) take_districts(server, player, &districts);
    ks_map_free(server->context, &districts);
    return ok;
}

static bool hear_digests(karst_server *server, ks_player *player, ks_reader *in) {
    while (ks_read_more(in) && ks_player_is_fed(player)) {
        const uint64_t id = ks_read_sector_id(in);
        uint64_t digest, version;
        ks_read_bytes(in, &digest, sizeof digest);
        const ks_sector *sector = ks_journal_find(&server->journal, id);
        if (in->damaged) break;
        if (!sector) {
            ks_player_send_empty(server, player, id);
            continue;
        }
        if (!ks_sector_recall(sector, digest, &version)) version = KS_HAS_UNKNOWN;
        ks_player_hold(server, player, (uint32_t)(sector - server->journal.sectors.items), version);
    }
    return ks_read_ended(in);
}

static karst_verdict judge(const karst_server *server, ks_player *player,
                           const karst_command *command) {
    if (player->command_tokens < 1.0) return KARST_VERDICT_TOO_FAST;
    player->command_tokens -= 1.0;
    const ks_layout *layout = ks_layout_of(server->journal.map);
    const karst_box land =
        ks_box_grow(ks_rect_box(layout, layout->vertices), server->def.max_radius_m);
    const karst_point at = command->shape.at;
    if (!(server->def.tools >> command->tool & 1) || !ks_boxes_touch(land, (karst_box){at, at}))
        return KARST_VERDICT_FORBIDDEN;
    return ks_command_radius_m(command) <= server->def.max_radius_m ? KARST_VERDICT_DONE
                                                                    : KARST_VERDICT_TOO_LARGE;
}

static bool hear_request(karst_server *server, ks_player *player, ks_reader *in) {
    ks_ticket ticket = {player, KARST_VERDICT_DONE, ks_command_read(in)};
    if (!ks_read_ended(in) || player->pending == KARST_MAX_PENDING_COMMANDS) return false;
    ticket.command.detach_m3 = server->def.detach_m3;
    ticket.verdict = judge(server, player, &ticket.command);
    if (!KS_PUSH(server->context, server->tickets, ticket)) return false;
    player->pending++;
    return true;
}

static bool hear(karst_server *server, ks_player *player, ks_reader *in) {
    if (player->stage == KS_STAGE_REFUSED) return true;
    const ks_message kind = (ks_message)ks_read_whole(in, KS_SAY_REQUEST);
    if (in->damaged) return false;
    if (kind == KS_SAY_HELLO) return hear_hello(server, player, in);
    if (kind == KS_SAY_SURVEY) return hear_survey(server, player, in);
    if (!ks_player_is_fed(player)) return false;
    switch (kind) {
    case KS_SAY_DETAIL:
        if (player->stage != KS_STAGE_ASKED) return false;
        player->stage = KS_STAGE_FED;
        return hear_digests(server, player, in);
    case KS_SAY_MISSED: player->repairs++; return hear_digests(server, player, in);
    case KS_SAY_VIEWER: player->viewer = ks_read_point(in); return ks_read_ended(in);
    default: return hear_request(server, player, in);
    }
}

void ks_player_hear(karst_server *server, ks_player *player) {
    ks_reader message;
    while (player->connection <= KARST_CONNECTION_LIVE && ks_link_peek(&player->link, &message)) {
        if (!hear(server, player, &message)) player->connection = KARST_CONNECTION_BROKEN;
        ks_link_drop(&player->link);
    }
}
