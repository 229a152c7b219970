// replica_pieces.c: the server's loose pieces on a replica, and the news of them for the game.
#include "sync/replica.h"
#include "world/world.h"

static const ks_stored piece_bytes = {.channel = KS_GAME_DATA, .max_size = 128 << 20};

static void empty(karst_replica *replica, ks_replica_piece *slot) {
    ks_block_release(replica->context, slot->data);
    karst_piece_release(slot->piece);
    slot->data = NULL;
    slot->piece = NULL;
    slot->stale = slot->told;
}

static void read_pose(ks_reader *in, ks_replica_piece *pose) {
    pose->at = ks_read_point(in);
    double square = 0.0;
    for (size_t i = 0; i < 4; i++) {
        pose->rotation[i] = ks_read_number(in);
        square += pose->rotation[i] * pose->rotation[i];
    }
    in->damaged |= !(square > 0.5 && square < 2.0);
    for (size_t i = 0; !in->damaged && i < 4; i++) pose->rotation[i] /= sqrt(square);
}

karst_result ks_hear_piece(karst_replica *replica, ks_reader *in) {
    const size_t place = (size_t)ks_read_whole(in, KARST_MAX_SHARED_PIECES - 1);
    const bool gone = !ks_read_more(in);
    ks_replica_piece news = {0};
    if (!gone) read_pose(in, &news);
    while (replica->pieces.count <= place)
        if (!KS_PUSH(replica->context, replica->pieces, (ks_replica_piece){0}))
            return KARST_ERR_MEMORY;
    if (ks_read_more(in) && !ks_read_block(in, &replica->coder, &piece_bytes, &news.data))
        return KARST_ERR_MEMORY;
    if (!ks_read_ended(in)) {
        ks_block_release(replica->context, news.data);
        return KARST_ERR_DAMAGED;
    }

    ks_replica_piece *slot = &replica->pieces.items[place];
    if (gone || news.data) {
        empty(replica, slot);
        slot->data = news.data;
    }
    if (!gone) {
        slot->at = news.at;
        memcpy(slot->rotation, news.rotation, sizeof slot->rotation);
        slot->moved = true;
    }
    if (place < replica->next_piece) replica->next_piece = place;
    return KARST_OK;
}

static karst_result keep_first(void *user, const karst_piece *piece, karst_error *error) {
    (void)error;
    ks_replica_piece *slot = user;
    if (!slot->piece) slot->piece = karst_piece_retain(piece);
    return KARST_OK;
}

// Bytes that are no piece are dropped.
karst_result ks_replica_make_pieces(karst_replica *replica, karst_error *error) {
    for (size_t i = 0; i < replica->pieces.count; i++) {
        ks_replica_piece *slot = &replica->pieces.items[i];
        if (!slot->data) continue;
        if (karst_snapshot_read_pieces(replica->world->now, ks_block_data(slot->data),
                                       slot->data->size, keep_first, slot,
                                       NULL) == KARST_ERR_MEMORY)
            return KS_NO_MEMORY(error);
        ks_block_release(replica->context, slot->data);
        slot->data = NULL;
        if (i < replica->next_piece) replica->next_piece = i;
    }
    return KARST_OK;
}

void ks_replica_free_pieces(karst_replica *replica) {
    for (size_t i = 0; i < replica->pieces.count; i++) empty(replica, &replica->pieces.items[i]);
    ks_free(replica->context, replica->pieces.items);
}

bool karst_replica_next_piece(karst_replica *replica, karst_piece_event *event) {
    if (replica->outdated) return false; // The ground that goes with the news is not shown yet.
    for (; replica->next_piece < replica->pieces.count; replica->next_piece++) {
        ks_replica_piece *slot = &replica->pieces.items[replica->next_piece];
        if (!slot->stale && (!slot->piece || (slot->told && !slot->moved))) continue;
        karst_piece_event full = {.at = slot->at, .id = (int32_t)replica->next_piece + 1};
        memcpy(full.rotation, slot->rotation, sizeof full.rotation);
        full.kind = slot->stale  ? KARST_PIECE_REMOVED
                    : slot->told ? KARST_PIECE_MOVED
                                 : KARST_PIECE_ADDED;
        if (full.kind == KARST_PIECE_ADDED) full.piece = slot->piece;
        slot->told = !slot->stale;
        slot->stale = slot->moved = false;
        ks_struct_write(event, &full, sizeof full);
        return true;
    }
    return false;
}
