// shared_pieces.c: the server's loose pieces. Each is a sector, so that it is sent nearest first,
// and a player who lags gets only its latest pose.
#include "field/brick.h"
#include "pieces/body.h"
#include "sync/server.h"

#define MAX_BYTES (128 << 20)

void ks_piece_write(karst_server *server, const ks_sector *sector, uint64_t held, bool compress) {
    const ks_shared_piece *piece = &server->pieces.items[sector->piece];
    ks_writer *out = &server->out;
    ks_write_begin(out, KS_SAY_PIECE);
    ks_write_whole(out, sector->piece);
    if (!piece->data) return;
    ks_write_point(out, piece->at);
    for (size_t i = 0; i < 4; i++) ks_write_number(out, piece->rotation[i]);
    if (held < piece->born) ks_write_block(out, &server->coder, NULL, piece->data, compress);
}

static uint64_t sector_of(size_t place) {
    return ks_sector_id(KS_SECTOR_PIECE, (ks_key){(int32_t)place, 0, 0});
}

static void announce(karst_server *server, size_t place) {
    ks_journal *journal = &server->journal;
    ks_sector *sector = ks_journal_find(journal, sector_of(place));
    const uint32_t index = (uint32_t)(sector - journal->sectors.items);
    const karst_point at = server->pieces.items[place].at;
    sector->piece = (uint32_t)place;
    sector->box = (karst_box){at, at};
    sector->version = ++journal->version;
    for (size_t i = 0; i < server->players.count; i++) {
        ks_player *player = server->players.items[i];
        if (ks_player_is_fed(player))
            ks_player_hold(server, player, index, ks_player_held(player, index));
    }
}

static karst_result check_place(karst_point at, karst_error *error) {
    if (ks_point_finite(at)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "`at` is not finite");
}

// Checks a piece's data, and finds where it lay and how far it reaches from its centre of mass.
static karst_result measure(const karst_server *server, const void *data, size_t bytes,
                            ks_shared_piece *piece, karst_error *error) {
    ks_body body = {0};
    const karst_result result =
        ks_body_decode_one(karst_world_snapshot(server->world), data, bytes, &body, error);
    if (result == KARST_OK) {
        piece->left = ks_samples_box(ks_brick_samples(ks_body_bricks(&body)), body.cell);
        const karst_point centre = ks_scale(ks_body_centre(&body), body.cell);
        const karst_point low = ks_sub(centre, piece->left.min),
                          high = ks_sub(piece->left.max, centre);
        piece->radius_m = ks_length(
            (karst_point){ks_fmax(low.x, high.x), ks_fmax(low.y, high.y), ks_fmax(low.z, high.z)});
    }
    ks_body_free(&body);
    return result;
}

karst_result karst_server_add_piece(karst_server *server, const void *data, size_t bytes,
                                    karst_point at, int32_t *id, karst_error *error) {
    KS_TRY(check_place(at, error));
    if (!data || !bytes || bytes > MAX_BYTES)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "a piece's data must be 1 byte to 128 MiB");
    size_t place = 0;
    while (place < server->pieces.count && server->pieces.items[place].data) place++;
    if (place == KARST_MAX_SHARED_PIECES)
        return KS_FAIL(error, KARST_ERR_LIMIT, "a server shares at most %d pieces at once",
                       KARST_MAX_SHARED_PIECES);
    ks_shared_piece piece = {.born = server->journal.version + 1,
                             .at = ks_wire_round_point(at),
                             .rotation = {0.0, 0.0, 0.0, 1.0}};
    KS_TRY(measure(server, data, bytes, &piece, error));
    if (KS_RESERVE(server->context, server->pieces, place + 1) &&
        ks_journal_add(&server->journal, sector_of(place)))
        piece.data = ks_block_from(server->context, KARST_OWNER_OTHER, data, bytes);
    if (!piece.data) return KS_NO_MEMORY(error);
    if (place == server->pieces.count) {
        server->pieces.count++;
    } else {
        piece.gone = server->pieces.items[place].gone;
        piece.landed = server->pieces.items[place].landed;
    }
    server->pieces.items[place] = piece;
    announce(server, place);
    if (id) *id = (int32_t)place + 1;
    return KARST_OK;
}

static karst_result require(const karst_server *server, int32_t id, karst_error *error) {
    if (id > 0 && (size_t)id <= server->pieces.count && server->pieces.items[id - 1].data)
        return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "there is no piece %d", (int)id);
}

karst_result karst_server_move_piece(karst_server *server, int32_t id, karst_point at,
                                     const double rotation[4], karst_error *error) {
    KS_TRY(require(server, id, error));
    KS_TRY(check_place(at, error));
    double square = 0.0;
    for (size_t i = 0; rotation && i < 4; i++) square += rotation[i] * rotation[i];
    if (!rotation || !isfinite(square) || square == 0.0)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "`rotation` is no quaternion");

    // A piece that lies still costs nothing.
    ks_shared_piece *piece = &server->pieces.items[id - 1];
    at = ks_wire_round_point(at);
    bool moved = ks_length(ks_sub(at, piece->at)) > 0.0;
    piece->at = at;
    for (size_t i = 0; i < 4; i++) {
        const double part = ks_wire_round(rotation[i] / sqrt(square));
        moved |= part != piece->rotation[i];
        piece->rotation[i] = part;
    }
    if (moved) announce(server, (size_t)id - 1);
    return KARST_OK;
}

karst_result karst_server_remove_piece(karst_server *server, int32_t id, karst_error *error) {
    KS_TRY(require(server, id, error));
    ks_shared_piece *piece = &server->pieces.items[id - 1];
    ks_block_release(server->context, piece->data);
    piece->data = NULL;
    piece->gone = server->journal.version + 1;
    piece->landed = ks_box_grow((karst_box){piece->at, piece->at}, piece->radius_m);
    announce(server, (size_t)id - 1);
    return KARST_OK;
}
