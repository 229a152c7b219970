// api_rubble.c: the life of a falling piece: it waits to be shown, tumbles, is placed, and is
// shown.
#include <karst/rubble.h>
#include <karst/volume.h>

#include "base/scope.h"
#include "pieces/tumble.h"
#include "world/world.h"

#define LOST_CELLS 256.0 // Under the floor.

typedef enum stage { WAITING, FALLING, LANDED } stage;

typedef struct faller {
    uint64_t id;
    stage stage;
    uint64_t version; // Its next stage begins when this is shown.
    ks_tumbler tumbler;
    size_t bytes;
    uint8_t data[];
} faller;

struct karst_rubble {
    karst_context *context;
    karst_rubble_def def;
    uint64_t last_id;
    KS_VEC(faller *) pieces;
};

static const karst_param params[] = {
    {"gravity", KARST_PARAM_NUMBER, offsetof(karst_rubble_def, gravity_m_s2), 0.1, 100, "m/s^2",
     "How fast a piece gains speed.", NULL},
    {"friction", KARST_PARAM_NUMBER, offsetof(karst_rubble_def, friction), 0, 10, "",
     "A piece slides down slopes that rise by more than this.", NULL},
};

karst_params karst_rubble_params(void) {
    return (karst_params){params, KS_COUNT(params)};
}

karst_result karst_rubble_create(karst_context *context, const karst_rubble_def *def,
                                 karst_rubble **rubble, karst_error *error) {
    *rubble = NULL;
    if (!context) return KS_FAIL(error, KARST_ERR_ARGUMENT, "the context is NULL");
    karst_rubble_def full = karst_rubble_def_default();
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    KS_TRY(karst_params_check(karst_rubble_params(), &full, error));
    *rubble = ks_alloc(context, KARST_OWNER_OTHER, 1, sizeof **rubble);
    if (!*rubble) return KS_NO_MEMORY(error);
    **rubble = (karst_rubble){.context = karst_context_retain(context), .def = full};
    return KARST_OK;
}

static void free_piece(karst_rubble *rubble, faller *piece) {
    ks_tumbler_free(&piece->tumbler);
    ks_free(rubble->context, piece);
}

static void remove_at(karst_rubble *rubble, size_t index) {
    free_piece(rubble, rubble->pieces.items[index]);
    for (rubble->pieces.count--; index < rubble->pieces.count; index++)
        rubble->pieces.items[index] = rubble->pieces.items[index + 1];
}

void karst_rubble_destroy(karst_rubble *rubble) {
    if (!rubble) return;
    karst_context *context = rubble->context;
    while (rubble->pieces.count) remove_at(rubble, rubble->pieces.count - 1);
    ks_free(context, (void *)rubble->pieces.items);
    ks_free(context, rubble);
    karst_context_release(context);
}

static karst_result check_context(const karst_rubble *rubble, const karst_snapshot *snapshot,
                                  karst_error *error) {
    return snapshot->context == rubble->context
               ? KARST_OK
               : KS_FAIL(error, KARST_ERR_ARGUMENT, "the world must share the rubble's context");
}

karst_result karst_rubble_add(karst_rubble *rubble, const karst_snapshot *snapshot,
                              const void *data, size_t bytes, uint64_t *id, karst_error *error) {
    KS_TRY(check_context(rubble, snapshot, error));
    ks_body body;
    karst_result result = ks_body_decode_one(snapshot, data, bytes, &body, error);
    const bool room =
        result == KARST_OK && KS_RESERVE(rubble->context, rubble->pieces, rubble->pieces.count + 1);
    faller *piece =
        room ? ks_alloc(rubble->context, KARST_OWNER_OTHER, 1, sizeof *piece + bytes) : NULL;
    if (!piece) {
        ks_body_free(&body);
        return result == KARST_OK ? KS_NO_MEMORY(error) : result;
    }
    *piece = (faller){.id = rubble->last_id + 1,
                      .version = snapshot->version,
                      .tumbler.body = body,
                      .bytes = bytes};
    memcpy(piece->data, data, bytes);
    if (!ks_tumbler_start(&piece->tumbler)) {
        free_piece(rubble, piece);
        return KS_NO_MEMORY(error);
    }
    rubble->pieces.items[rubble->pieces.count++] = piece;
    rubble->last_id++;
    if (id) *id = piece->id;
    return KARST_OK;
}

// The count of pieces if there is no such id.
static size_t index_of(const karst_rubble *rubble, uint64_t id) {
    size_t index = 0;
    while (index < rubble->pieces.count && rubble->pieces.items[index]->id != id) index++;
    return index;
}

bool karst_rubble_remove(karst_rubble *rubble, uint64_t id) {
    const size_t index = index_of(rubble, id);
    const bool found = index < rubble->pieces.count;
    if (found) remove_at(rubble, index);
    return found;
}

static karst_rubble_pose pose_of(const faller *piece) {
    karst_rubble_pose pose = {.at = ks_scale(piece->tumbler.at, piece->tumbler.body.cell),
                              .visible = piece->stage != WAITING,
                              .landed = piece->stage == LANDED};
    memcpy(pose.rotation, piece->tumbler.rotation, sizeof pose.rotation);
    return pose;
}

bool karst_rubble_get_pose(const karst_rubble *rubble, uint64_t id, karst_rubble_pose *pose) {
    const size_t index = index_of(rubble, id);
    if (index == rubble->pieces.count) return false;
    const karst_rubble_pose full = pose_of(rubble->pieces.items[index]);
    ks_struct_write(pose, &full, sizeof full);
    return true;
}

size_t karst_rubble_count(const karst_rubble *rubble) {
    return rubble->pieces.count;
}

static bool is_lost(const faller *piece, const karst_world *world) {
    const ks_layout *layout = ks_layout_of(world->now);
    return piece->tumbler.at.y + piece->tumbler.radius < layout->floor / layout->cell - LOST_CELLS;
}

static bool has_stopped(const faller *piece) {
    return piece->stage == FALLING &&
           (ks_tumbler_rests(&piece->tumbler) || piece->tumbler.age_s >= KARST_MAX_FALL_S - 1e-6);
}

static karst_result land(faller *piece, karst_world *world, karst_error *error) {
    const karst_rubble_pose pose = pose_of(piece);
    karst_place_piece_def def = karst_place_piece_def_default(pose.at);
    memcpy(def.rotation, pose.rotation, sizeof def.rotation);

    // One whose time runs out while it falls past the map's rim is refused, and so lost.
    const karst_result result =
        karst_world_place_piece(world, piece->data, piece->bytes, &def, NULL, error);
    const bool fits = piece->tumbler.body.cell == ks_layout_of(world->now)->cell;
    if (result != KARST_ERR_ARGUMENT || !fits) KS_TRY(result);
    piece->stage = LANDED;
    piece->version = world->now->version;
    return KARST_OK;
}

// Moves the falling pieces until the time is up, or one has stopped and will change the ground.
static karst_result tumble(const karst_rubble *rubble, const karst_world *world, double *seconds,
                           karst_error *error) {
    ks_tumbling all = {.ground = {.context = rubble->context, .ground = world->now},
                       .gravity = rubble->def.gravity_m_s2 / ks_layout_of(world->now)->cell,
                       .friction = rubble->def.friction};
    const ks_scope scope = ks_scope_open(rubble->context);
    bool stopped = false, ok = KS_RESERVE(rubble->context, all.tumblers, rubble->pieces.count);
    while (ok && *seconds > 1e-9 && !stopped && !ks_scope_failed(&scope)) {
        all.tumblers.count = 0;
        for (size_t i = 0; i < rubble->pieces.count; i++) {
            faller *piece = rubble->pieces.items[i];
            stopped |= has_stopped(piece);
            if (piece->stage == FALLING && !is_lost(piece, world))
                all.tumblers.items[all.tumblers.count++] = &piece->tumbler;
        }
        if (!stopped) *seconds -= all.tumblers.count ? ks_tumble(&all, *seconds) : *seconds;
        ok = !all.ground.out_of_memory;
    }
    ks_probe_free(&all.ground);
    ks_free(rubble->context, (void *)all.tumblers.items);
    ks_free(rubble->context, all.contacts.items);
    return ks_scope_end(&scope, ok ? KARST_OK : KS_NO_MEMORY(error), error);
}

static void follow_shown(karst_rubble *rubble, const karst_world *world, uint64_t shown) {
    for (size_t i = rubble->pieces.count; i--;) {
        faller *piece = rubble->pieces.items[i];
        if (piece->stage == WAITING && shown >= piece->version) piece->stage = FALLING;
        if (piece->stage == LANDED ? shown >= piece->version : is_lost(piece, world))
            remove_at(rubble, i);
    }
}

karst_result karst_rubble_update(karst_rubble *rubble, karst_world *world,
                                 const karst_snapshot *shown, double seconds, karst_error *error) {
    if (!(seconds >= 0.0))
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "the seconds must not be below zero");
    KS_TRY(check_context(rubble, world->now, error));
    KS_TRY(ks_world_check_idle(world, error));

    // Read now, since `shown` may be the world's own, which landing frees.
    const uint64_t version = shown ? shown->version : UINT64_MAX;
    follow_shown(rubble, world, version);
    for (seconds = ks_fmin(seconds, KARST_MAX_FALL_S); rubble->pieces.count && seconds > 1e-9;) {
        KS_TRY(tumble(rubble, world, &seconds, error));
        for (size_t i = 0; i < rubble->pieces.count; i++)
            if (has_stopped(rubble->pieces.items[i]))
                KS_TRY(land(rubble->pieces.items[i], world, error));
    }
    follow_shown(rubble, world, version);
    return KARST_OK;
}
