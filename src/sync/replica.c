// replica.c: the public calls of a replica: predicting, showing, and time.
#include "sync/replica.h"

#include "world/world.h"

#define BUDGET 65536.0          // Bytes a second to the server.
#define MAX_MESSAGE (512 << 20) // From it.
#define VIEWER_STEP_M 1.0
#define VIEWER_S 0.1

// Showing.

// Makes the world `predicted`, with water. It keeps the game's own data.
static karst_result show(karst_replica *replica, const karst_snapshot *predicted,
                         karst_error *error) {
    karst_world *world = replica->world;
    karst_snapshot *draft = ks_draft_of(predicted);
    if (!draft) return KS_NO_MEMORY(error);
    ks_put_tree(draft, KS_GAME_DATA, world->now->trees[KS_GAME_DATA]);
    karst_result result =
        ks_levels_show(replica->map, replica->shown, replica->confirmed.levels, draft, error);
    const bool differs = result == KARST_OK && ks_content_differs(world->now, draft);
    result = ks_draft_verdict(draft, result, error);
    if (result == KARST_OK && differs)
        ks_world_switch(world, draft);
    else
        karst_snapshot_release(draft);
    KS_TRY(result);
    ks_shared_release(&replica->shown);
    replica->shown = ks_shared_retain((ks_shared){world->now, replica->confirmed.levels});
    replica->unshown = false;
    return KARST_OK;
}

static karst_command *pending_at(karst_replica *replica, int32_t count_before) {
    return &replica->pending[count_before % KARST_MAX_PENDING_COMMANDS];
}

// A command that no longer works is left out.
static karst_result predict(karst_replica *replica, karst_error *error) {
    const karst_snapshot *state = karst_snapshot_retain(replica->confirmed.ground);
    for (int32_t i = replica->answered; i < replica->submitted; i++) {
        const karst_snapshot *after;
        const karst_result result = ks_command_apply(state, pending_at(replica, i), &after, NULL);
        if (result != KARST_OK && result != KARST_ERR_MEMORY) continue;
        karst_snapshot_release(state);
        if (!after) return KS_NO_MEMORY(error);
        state = after;
    }
    karst_snapshot_release(replica->predicted);
    replica->predicted = state;
    replica->outdated = false;
    replica->unshown = true;
    return KARST_OK;
}

static karst_result refresh(karst_replica *replica, karst_error *error) {
    if (replica->outdated && !replica->held) KS_TRY(predict(replica, error));
    if (replica->unshown || replica->world->now != replica->shown.ground)
        KS_TRY(show(replica, replica->predicted, error));
    if (replica->outdated) return KARST_OK;
    replica->ready = replica->heard_ready;
    return ks_replica_make_pieces(replica, error);
}

// Starting.

// The world is taken as it is. The digests then tell the server where that is not its own.
static bool adopt_world(karst_replica *replica) {
    const karst_snapshot *now = replica->world->now;
    replica->confirmed.ground = karst_snapshot_retain(replica->map);
    karst_snapshot *dry = ks_draft_of(now);
    if (!dry) return false;
    ks_take_owned(dry, NULL, KARST_OWNER_WATER);
    ks_take_role(dry, NULL, KS_ROLE_FOCUS);
    dry->heeds_selection = dry->heeds_mask = false;
    ks_shared state = {dry, NULL};
    ks_gauging gauging = {.context = replica->context, .map = replica->map};
    const bool ok =
        ks_levels_gauge(&gauging, now, true, &state.levels) && ks_replica_confirm(replica, state);
    replica->shown = ks_shared_retain((ks_shared){now, state.levels});
    replica->predicted = karst_snapshot_retain(dry);
    ks_gauging_free(&gauging);
    ks_shared_release(&state);
    return ok;
}

static bool say_hello(karst_replica *replica) {
    const uint64_t hashes[] = {replica->catalogue.signature, karst_snapshot_hash(replica->map)};
    ks_write_begin(&replica->out, KS_SAY_HELLO);
    ks_write_bytes(&replica->out, hashes, sizeof hashes);
    ks_write_whole(&replica->out, KS_HAVE_ZSTD);
    ks_write_point(&replica->out, replica->viewer);
    return ks_link_post(&replica->link, &replica->out) && ks_replica_survey(replica);
}

karst_result karst_replica_create(karst_world *world, const karst_snapshot *map,
                                  const karst_replica_def *def, karst_replica **replica,
                                  karst_error *error) {
    *replica = NULL;
    karst_replica_def full = karst_replica_def_default();
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    if (!ks_point_finite(full.viewer) || !(full.timeout_s >= 1.0))
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "`viewer` must be finite, and `timeout_s` from 1");
    if (!map || map->context != world->context)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "the map must belong to the world's context: open both with one `context`");
    KS_TRY(ks_check_fits_map(world->now, map, error));

    karst_context *context = world->context;
    karst_replica *made = ks_alloc_zero(context, KARST_OWNER_OTHER, 1, sizeof *made);
    if (!made) return KS_NO_MEMORY(error);
    made->context = made->out.context = made->coder.scratch.context = context;
    made->world = world;
    made->map = karst_snapshot_retain(map);
    made->timeout_s = full.timeout_s;
    made->told_viewer = made->viewer = ks_wire_round_point(full.viewer);
    ks_catalogue_init(&made->catalogue);
    ks_link_init(&made->link, context, true, BUDGET, MAX_MESSAGE);
    if (!adopt_world(made) || !say_hello(made)) {
        karst_replica_destroy(made);
        return ks_reads_check(context, KS_NO_MEMORY(error), error);
    }
    *replica = made;
    return KARST_OK;
}

void karst_replica_destroy(karst_replica *replica) {
    if (!replica) return;
    karst_context *context = replica->context;
    const karst_snapshot *map = replica->map; // It holds the context.
    ks_replica_free_pieces(replica);
    ks_shared_release(&replica->confirmed);
    ks_shared_release(&replica->shown);
    karst_snapshot_release(replica->predicted);
    ks_map_free(context, &replica->digests);
    ks_map_free(context, &replica->missed);
    ks_link_free(&replica->link);
    ks_coder_free(&replica->coder);
    ks_free(context, replica->outcomes.items);
    ks_free(context, replica->out.bytes.items);
    ks_free(context, replica->changes.items);
    ks_free(context, replica);
    karst_snapshot_release(map);
}

void karst_replica_get_status(const karst_replica *replica, karst_sync_status *status) {
    const double moved_m = ks_length(ks_sub(replica->viewer, replica->ready.centre));
    karst_sync_status full = {.connection = replica->connection,
                              .pending = replica->submitted - replica->answered,
                              .viewer = replica->viewer,
                              .ready_m = ks_fmax(replica->ready.radius_m - moved_m, 0.0),
                              .repairs = replica->repairs};
    memcpy(full.material_change_m3, replica->material_change_m3, sizeof full.material_change_m3);
    ks_link_describe(&replica->link, &full);
    ks_struct_write(status, &full, sizeof full);
}

void karst_replica_set_viewer(karst_replica *replica, karst_point at) {
    if (ks_point_finite(at)) replica->viewer = ks_wire_round_point(at);
}

// Commands.

static karst_result check_connection(const karst_replica *replica, karst_error *error) {
    switch (replica->connection) {
    case KARST_CONNECTION_TIMED_OUT:
        return KS_FAIL(error, KARST_ERR_STATE, "the server has not answered for %g s",
                       replica->timeout_s);
    case KARST_CONNECTION_OTHER_MAP:
        return KS_FAIL(error, KARST_ERR_STATE, "the server has another map");
    case KARST_CONNECTION_OTHER_VERSION:
        return KS_FAIL(error, KARST_ERR_STATE, "the server has another version of karst");
    case KARST_CONNECTION_BROKEN:
        return KS_FAIL(error, KARST_ERR_STATE, "the server has sent what no server may");
    default: return KARST_OK;
    }
}

karst_result karst_replica_submit(karst_replica *replica, const karst_command *command, int32_t *id,
                                  karst_error *error) {
    KS_TRY(check_connection(replica, error));
    KS_TRY(ks_world_check_idle(replica->world, error));
    if (replica->submitted - replica->answered == KARST_MAX_PENDING_COMMANDS ||
        replica->submitted == INT32_MAX)
        return KS_FAIL(error, KARST_ERR_LIMIT, "%d commands await the server's answer",
                       KARST_MAX_PENDING_COMMANDS);
    karst_command *sent = pending_at(replica, replica->submitted);
    KS_TRY(ks_command_take(command, sent, error));
    sent->shape.at = ks_wire_round_point(sent->shape.at);
    sent->shape.to = ks_wire_round_point(sent->shape.to);
    sent->detach_m3 = 0.0;

    // Once it shows, posting it must not fail.
    ks_write_begin(&replica->out, KS_SAY_REQUEST);
    ks_command_write(&replica->out, sent);
    if (!ks_link_reserve(&replica->link, &replica->out)) return KS_NO_MEMORY(error);
    const karst_snapshot *after;
    KS_TRY(ks_command_apply(replica->predicted, sent, &after, error));
    const karst_result result = show(replica, after, error);
    karst_snapshot_release(result == KARST_OK ? replica->predicted : after);
    KS_TRY(result);
    replica->predicted = after;
    ks_link_post(&replica->link, &replica->out);
    replica->submitted++;
    if (id) *id = replica->submitted;
    return KARST_OK;
}

static karst_result hear_outcome(karst_replica *replica, ks_reader *in) {
    karst_outcome outcome = {.id = replica->answered + 1};
    outcome.verdict = (karst_verdict)ks_read_whole(in, KARST_VERDICT_FAILED);
    while (ks_read_more(in)) {
        double *change = &outcome.material_change_m3[ks_read_whole(in, 255)];
        *change = ks_read_number(in);
        in->damaged |= !isfinite(*change);
    }
    if (in->damaged || replica->answered == replica->submitted) return KARST_ERR_DAMAGED;

    // The ring starts over whenever the game has collected all, so it seldom grows.
    if (!replica->uncollected) replica->outcomes.count = replica->first_outcome = 0;
    if (replica->outcomes.count < KS_KEPT_OUTCOMES) {
        if (!KS_PUSH(replica->context, replica->outcomes, outcome)) return KARST_ERR_MEMORY;
    } else {
        const size_t place = (replica->first_outcome + replica->uncollected) % KS_KEPT_OUTCOMES;
        replica->outcomes.items[place] = outcome;
    }
    if (replica->uncollected < KS_KEPT_OUTCOMES)
        replica->uncollected++;
    else
        replica->first_outcome = (replica->first_outcome + 1) % KS_KEPT_OUTCOMES;

    for (size_t id = 0; id < KS_COUNT(outcome.material_change_m3); id++)
        replica->material_change_m3[id] += outcome.material_change_m3[id];
    replica->answered++;
    replica->held = false;
    replica->outdated = true;
    return KARST_OK;
}

bool karst_replica_next_outcome(karst_replica *replica, karst_outcome *outcome) {
    if (!replica->uncollected) return false;
    ks_struct_write(outcome, &replica->outcomes.items[replica->first_outcome], sizeof *outcome);
    replica->first_outcome = (replica->first_outcome + 1) % KS_KEPT_OUTCOMES;
    replica->uncollected--;
    return true;
}

// Time.

static karst_result hear_welcome(karst_replica *replica, ks_reader *in) {
    const karst_connection connection =
        (karst_connection)ks_read_whole(in, KARST_CONNECTION_BROKEN);
    if (!ks_read_ended(in) || connection == KARST_CONNECTION_JOINING) return KARST_ERR_DAMAGED;
    replica->connection = connection;
    return KARST_OK;
}

static karst_result hear_ready(karst_replica *replica, ks_reader *in) {
    ks_readiness ready = {.centre = ks_read_point(in)};
    ready.radius_m = ks_read_number(in);
    if (!ks_read_ended(in)) return KARST_ERR_DAMAGED;
    replica->heard_ready = ready;
    return KARST_OK;
}

static karst_result hear(karst_replica *replica, ks_reader *in) {
    const ks_message kind = (ks_message)ks_read_whole(in, KS_SAY_PIECE);
    if ((kind == KS_SAY_WELCOME) != (replica->connection == KARST_CONNECTION_JOINING))
        return KARST_ERR_DAMAGED;
    switch (kind) {
    case KS_SAY_WELCOME: return hear_welcome(replica, in);
    case KS_SAY_ASK: return ks_hear_ask(replica, in);
    case KS_SAY_SECTOR: return ks_hear_sector(replica, in);
    case KS_SAY_STEP: return ks_hear_step(replica, in);
    case KS_SAY_HOLD: replica->held = true; return KARST_OK;
    case KS_SAY_OUTCOME: return hear_outcome(replica, in);
    case KS_SAY_READY: return hear_ready(replica, in);
    case KS_SAY_AUDIT: return ks_hear_audit(replica, in);
    case KS_SAY_PIECE: return ks_hear_piece(replica, in);
    default: return KARST_ERR_DAMAGED;
    }
}

// A message that finds no memory, or cannot read its ground, stays for the next update.
static karst_result hear_all(karst_replica *replica, karst_error *error) {
    ks_reader message;
    while (replica->connection <= KARST_CONNECTION_LIVE && ks_link_peek(&replica->link, &message)) {
        const ks_scope scope = ks_scope_open(replica->context);
        const karst_result result = hear(replica, &message);
        KS_TRY(ks_scope_end(&scope, KARST_OK, error));
        if (result == KARST_ERR_MEMORY) return KS_NO_MEMORY(error);
        if (result != KARST_OK) replica->connection = KARST_CONNECTION_BROKEN;
        ks_link_drop(&replica->link);
    }
    return KARST_OK;
}

karst_result karst_replica_receive(karst_replica *replica, const void *data, size_t bytes,
                                   karst_error *error) {
    KS_TRY(check_connection(replica, error));
    return ks_link_receive(&replica->link, data, bytes, error);
}

static void tell_viewer(karst_replica *replica) {
    if (replica->link.now_s < replica->viewer_due_s ||
        ks_length(ks_sub(replica->viewer, replica->told_viewer)) < VIEWER_STEP_M)
        return;
    ks_write_begin(&replica->out, KS_SAY_VIEWER);
    ks_write_point(&replica->out, replica->viewer);
    if (!ks_link_post(&replica->link, &replica->out)) return;
    replica->told_viewer = replica->viewer;
    replica->viewer_due_s = replica->link.now_s + VIEWER_S;
}

karst_result karst_replica_update(karst_replica *replica, double seconds,
                                  karst_replica_packet_fn *packets, void *user,
                                  karst_error *error) {
    if (!(seconds >= 0.0 && seconds < HUGE_VAL) || !packets)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "the seconds are not from 0, or nothing takes the packets");
    KS_TRY(ks_world_check_idle(replica->world, error));
    if (replica->connection <= KARST_CONNECTION_LIVE) {
        ks_link *link = &replica->link;
        ks_link_advance(link, seconds);
        KS_TRY(hear_all(replica, error));
        tell_viewer(replica);
        ks_link_flush(link, packets, user);
        if (link->other_protocol) replica->connection = KARST_CONNECTION_OTHER_VERSION;
        if (replica->connection <= KARST_CONNECTION_LIVE &&
            ks_link_silence_s(link) > replica->timeout_s)
            replica->connection = KARST_CONNECTION_TIMED_OUT;
    }

    // What the server will never answer is taken back.
    if (replica->connection > KARST_CONNECTION_LIVE) {
        replica->outdated |= replica->answered != replica->submitted;
        replica->submitted = replica->answered;
        replica->held = false;
    }
    KS_TRY(refresh(replica, error));
    return check_connection(replica, error);
}
