// piece.c: makes, counts and frees pieces.
#include "pieces/piece.h"

#include "pieces/body.h"
#include "pieces/hull.h"

typedef struct whole_piece {
    karst_piece shown;
    atomic_int refs;
    karst_context *context;
    ks_hull hull;
    karst_plant plants[];
} whole_piece;

const karst_piece *ks_piece_make(const ks_body *body, const karst_snapshot *snapshot) {
    whole_piece *whole = ks_alloc_zero(body->context, KARST_OWNER_OTHER, 1,
                                       sizeof *whole + body->plants.count * sizeof(karst_plant));
    if (!whole) return NULL;
    atomic_init(&whole->refs, 1);
    whole->context = karst_context_retain(body->context);
    karst_piece *piece = &whole->shown;
    piece->version = snapshot->version;
    ks_body_weigh(body, piece);
    for (size_t i = 0; i < body->plants.count; i++)
        whole->plants[i] = ks_plant_expand(&body->plants.items[i]);
    piece->plants = whole->plants;
    piece->plant_count = body->plants.count;

    piece->data = ks_body_encode(body, snapshot, &piece->bytes);
    piece->mesh = piece->data ? ks_body_mesh(body, snapshot) : NULL;
    if (!piece->mesh || !ks_hull_build(body->context, piece->mesh, &whole->hull)) {
        karst_piece_release(piece);
        return NULL;
    }
    piece->hull_points = whole->hull.points;
    piece->hull_triangles = whole->hull.triangles;
    piece->hull_point_count = whole->hull.point_count;
    piece->hull_triangle_count = whole->hull.triangle_count;
    return piece;
}

const karst_piece *karst_piece_retain(const karst_piece *piece) {
    atomic_fetch_add_explicit(&((whole_piece *)piece)->refs, 1, memory_order_relaxed);
    return piece;
}

void karst_piece_release(const karst_piece *piece) {
    whole_piece *whole = (whole_piece *)piece;
    if (!whole || atomic_fetch_sub(&whole->refs, 1) != 1) return;
    karst_context *context = whole->context;
    ks_free(context, piece->data);
    ks_free(context, piece->mesh);
    ks_free(context, whole);
    karst_context_release(context);
}

void ks_piece_list_set_version(const ks_piece_list *list, size_t first, uint64_t version) {
    for (size_t i = first; i < list->count; i++) ((karst_piece *)list->items[i])->version = version;
}

void ks_piece_list_free(karst_context *context, ks_piece_list *list) {
    for (size_t i = 0; i < list->count; i++) karst_piece_release(list->items[i]);
    ks_free(context, (const void *)list->items);
    *list = (ks_piece_list){.count = 0};
}

static karst_result hand_over(const ks_body *body, const karst_snapshot *snapshot,
                              karst_piece_fn *take, void *user, karst_error *error) {
    const karst_piece *piece = ks_piece_make(body, snapshot);
    const karst_result result = piece ? take(user, piece, error) : KS_NO_MEMORY(error);
    karst_piece_release(piece);
    return result;
}

karst_result karst_snapshot_read_pieces(const karst_snapshot *snapshot, const void *data,
                                        size_t bytes, karst_piece_fn *take, void *user,
                                        karst_error *error) {
    if (!take) return KS_FAIL(error, KARST_ERR_ARGUMENT, "the callback is NULL");
    for (size_t used = 0; bytes; bytes -= used, data = (const uint8_t *)data + used) {
        ks_body body;
        karst_result result = ks_body_decode(snapshot, data, bytes, &body, &used, error);
        if (result == KARST_OK) result = hand_over(&body, snapshot, take, user, error);
        ks_body_free(&body);
        KS_TRY(result);
    }
    return KARST_OK;
}
