#include "player.h"

#include <karst/aim.h>
#include <karst/landscape.h>
#include <karst/query.h>
#include <karst/water.h>

#include "document/autosave.h"
#include "falls.h"
#include "workspace/prompt.h"
#include "workspace/sight.h"

#define EYE_M 1.65
#define CHEST_M 1.1 // A swimmer floats this deep.
#define WALK_M_S 4.5
#define JUMP_M_S 6.0
#define SWIM_M_S 2.0
#define GRAVITY 18.0
#define SLICE_S (1.0 / 60.0)
#define CRUMB_M3 0.005 // Less than this counts as nothing.

const karst_point *play_feet(const editor *ed) {
    return ed->play ? &ed->play->mover.feet : NULL;
}

void player_place(editor *ed, karst_point feet) {
    ed->play->mover = karst_mover_at(feet);
    ed->play->rising_m_s = 0.0;
    ed->camera.eye = lifted(feet, EYE_M);
    editor_refresh(ed, STALE_TITLE);
    hand_repick(ed);
    editor_redraw(ed);
}

// Entering and leaving.

// The ground under the pointer, or else in the middle of the picture, or else of the map.
static karst_point find_spawn(editor *ed) {
    int width = 0, height = 0;
    ed->front->measure(ed, &width, &height);
    pick place = {.x = width / 2.0, .y = height / 2.0};
    if (hand_hover(ed)) place = *hand_hover(ed);
    sight_pick(ed, editor_snapshot(ed), &place);
    karst_point at = along(place.at, place.normal, 0.5);
    if (!place.on_ground) at = between(editor_info(ed).bounds.min, editor_info(ed).bounds.max, 0.5);
    if (!place.on_ground || karst_snapshot_is_solid(editor_snapshot(ed), at))
        at.y = karst_snapshot_height(editor_snapshot(ed), at.x, at.z) + 0.5;
    return at;
}

// A camera that looks at a section looks at a cave's wall. The player looks along the cut instead,
// towards the higher land, which is into the hill and not out of the cave's mouth.
static void face_along_section(editor *ed, karst_point feet) {
    if (!ed->look.cut || ed->look.cut_normal.y != 0.0) return;
    karst_point way = point(ed->look.cut_normal.z, 0.0, -ed->look.cut_normal.x);
    double rise_m = 0.0;
    for (int reach_m = 5; reach_m <= 40; reach_m *= 2) {
        const karst_point ahead = along(feet, way, reach_m), behind = along(feet, way, -reach_m);
        rise_m += karst_snapshot_height(editor_snapshot(ed), ahead.x, ahead.z) -
                  karst_snapshot_height(editor_snapshot(ed), behind.x, behind.z);
    }
    if (rise_m < 0.0) way = scaled(way, -1.0);
    ed->camera.yaw = atan2(way.x, -way.z);
}

static void enter(editor *ed) {
    karst_error error;
    const karst_point spawn = find_spawn(ed);
    if (!prompt_check(ed, "Play cannot start", karst_world_begin_group(ed->world, "Play", &error),
                      &error))
        return;
    ed->front->let_go(ed);
    ed->play = g_new(play, 1);
    *ed->play = (play){.radius_m = 1.2,
                       .aim.size = sizeof(karst_aim),
                       .spawn = spawn,
                       .start_hash = karst_snapshot_hash(editor_snapshot(ed)),
                       .editing = ed->camera};
    face_along_section(ed, spawn);
    ed->camera.pitch = -8.0 * RADIANS;
    ed->camera.focus_m = 10.0;
    ed->camera.field_of_view_deg = 65.0;
    player_place(ed, spawn);
    if (editor_selection(ed).width)
        prompt_toast(ed, "You can dig only in the selected components.");
    ed->front->update_commands(ed);
    editor_refresh(ed, STALE_TITLE);
}

void play_leave(editor *ed, bool keep) {
    if (!ed->play) return;
    ed->front->let_go(ed);
    karst_error error;
    if (keep) prompt_check(ed, "What was falling is lost", falls_land(ed, &error), &error);
    falls_forget(ed);
    if (keep)
        karst_world_end_group(ed->world);
    else
        karst_world_cancel_group(ed->world);
    ed->camera = ed->play->editing;
    autosave_hold(ed, false);
    g_clear_pointer(&ed->play, g_free);
    ed->front->update_commands(ed);
    editor_refresh(ed, STALE_TITLE | STALE_VALUES);
    editor_redraw(ed);
}

static void keep_changes(editor *ed, void *data G_GNUC_UNUSED) {
    play_leave(ed, true);
}

static void discard_changes(editor *ed, void *data G_GNUC_UNUSED) {
    play_leave(ed, false);
}

void play_toggle(editor *ed) {
    if (!ed->play) {
        enter(ed);
    } else if (karst_snapshot_hash(editor_snapshot(ed)) == ed->play->start_hash) {
        play_leave(ed, false);
    } else {
        prompt_ask(ed, &(question){.title = "Keep what was dug?",
                                   .text = "Kept, it becomes one step that you can undo.",
                                   .answers = {{"Discard", ANSWER_DANGER, discard_changes},
                                               {"Play on", ANSWER_ESCAPE, NULL},
                                               {"Keep", ANSWER_DEFAULT, keep_changes}}});
    }
}

// The spade.

static karst_result fill(editor *ed, karst_edit_report *report, karst_error *error) {
    const play *self = ed->play;
    karst_fill_def def = karst_fill_def_default(self->aim.shape);
    for (int32_t id = 1; id < 256; id++)
        if (self->carried_m3[id] > self->carried_m3[def.material]) def.material = id;
    def.volume_m3 = self->carried_m3[def.material];
    const karst_point chest = lifted(self->mover.feet, CHEST_M + 0.25);
    if (def.volume_m3 < CRUMB_M3)
        prompt_toast(ed, "Dig first: filling uses what you have collected.");
    else if (distance(chest, def.shape.at) > def.shape.radius_m + 0.2) // Or it buries the player.
        return karst_world_fill(ed->world, &def, report, error);
    return KARST_OK;
}

static karst_result use_tool(editor *ed, karst_error *error) {
    play *self = ed->play;
    karst_edit_report report = {.size = sizeof report};
    if (self->tool == SPADE_DIG) {
        karst_dig_def def = karst_dig_def_default(self->aim.shape);
        def.detach_m3 = FALLS_MOST_M3;
        TRY(karst_world_dig(ed->world, &def, &report, error));
    } else if (self->tool == SPADE_FILL) {
        TRY(fill(ed, &report, error));
    } else {
        karst_flatten_volume_def def = karst_flatten_volume_def_default(self->aim.shape);
        def.through = self->mover.feet;
        def.material = 0;
        def.detach_m3 = FALLS_MOST_M3;
        TRY(karst_world_flatten_volume(ed->world, &def, &report, error));
    }

    // What falls is not carried.
    for (int id = 1; id < 256; id++) {
        double got_m3 = -report.material_change_m3[id];
        for (size_t i = 0; i < report.piece_count; i++) got_m3 -= report.pieces[i]->material_m3[id];
        self->carried_m3[id] = fmax(self->carried_m3[id] + got_m3, 0.0);
    }
    editor_edited_at(ed, self->aim.hit.at);
    editor_refresh(ed, STALE_TITLE);
    return falls_add(ed, &report, error);
}

// Pieces pass through the player, so one that lands on them puts them beside it.
static karst_result let_fall(editor *ed, double elapsed_s, karst_error *error) {
    const uint64_t version = karst_snapshot_version(editor_snapshot(ed));
    TRY(falls_step(ed, elapsed_s, error));
    const karst_snapshot *now = editor_snapshot(ed);
    const karst_point feet = ed->play->mover.feet;
    if (karst_snapshot_version(now) == version ||
        !karst_snapshot_is_solid(now, lifted(feet, CHEST_M)))
        return KARST_OK;
    karst_stand stand = {.size = sizeof stand};
    TRY(karst_snapshot_find_stand(now, NULL, feet, 64.0 * editor_info(ed).cell_m, &stand, error));
    player_place(ed, stand.found ? stand.feet : ed->play->spawn);
    return KARST_OK;
}

static karst_result aim(editor *ed, double elapsed_s, karst_error *error) {
    play *self = ed->play;
    const pick *pointer = hand_hover(ed);
    karst_aim_def def = karst_aim_def_default(
        ed->camera.eye, pointer ? pointer->direction : camera_forward(&ed->camera));
    def.radius_m = self->radius_m;
    if (self->tool != SPADE_DIG) def.sink = 0.0;
    TRY(karst_aim_update(&self->aim, editor_snapshot(ed), &def, hand_holds(ed, HELD_USE), elapsed_s,
                         error));
    return self->aim.fire ? use_tool(ed, error) : KARST_OK;
}

// The legs.

static karst_result walk(editor *ed, karst_point way, double seconds, karst_error *error) {
    play *self = ed->play;
    const karst_snapshot *snapshot = editor_snapshot(ed);
    const bool jump = hand_holds(ed, HELD_JUMP);
    self->afloat = karst_snapshot_water_at(snapshot, lifted(self->mover.feet, CHEST_M), NULL);
    if (self->afloat) {
        const bool under =
            karst_snapshot_water_at(snapshot, lifted(self->mover.feet, CHEST_M + 0.15), NULL);
        self->rising_m_s = hand_holds(ed, HELD_DOWN) ? -SWIM_M_S : under || jump ? SWIM_M_S : 0.0;
        way = scaled(way, 0.6);
    } else if (self->mover.grounded && jump) {
        self->rising_m_s = JUMP_M_S;
    } else {
        self->rising_m_s = fmax(self->rising_m_s - GRAVITY * seconds, -55.0);
    }
    const karst_point motion = scaled(lifted(way, self->rising_m_s), seconds);
    karst_mover_def def = karst_mover_def_default();
    def.plants = true;
    TRY(karst_snapshot_move(snapshot, &def, &self->mover, motion, error));
    if (self->rising_m_s < 0.0 ? self->mover.grounded : self->mover.hit_roof)
        self->rising_m_s = 0.0;
    return KARST_OK;
}

bool play_step(editor *ed, double elapsed_s) {
    play *self = ed->play;
    if (!self || ed->sheets) return false;
    karst_point way =
        scaled(heading(camera_forward(&ed->camera)), hand_axis(ed, HELD_FORWARD, HELD_BACK));
    way = along(way, camera_right(&ed->camera), hand_axis(ed, HELD_RIGHT, HELD_LEFT));
    const bool walking = dot(way, way) > 0.0;
    if (walking) way = scaled(heading(way), WALK_M_S * (hand_holds(ed, HELD_FAST) ? 2.0 : 1.0));

    karst_error error;
    karst_result result = let_fall(ed, elapsed_s, &error);
    if (result == KARST_OK) result = aim(ed, elapsed_s, &error);
    const int slices = (int)(elapsed_s / SLICE_S) + 1;
    for (int i = 0; i < slices && result == KARST_OK; i++)
        result = walk(ed, way, elapsed_s / slices, &error);
    if (!prompt_check(ed, "Play was interrupted", result, &error)) return false;

    const karst_world_info info = editor_info(ed);
    const karst_point eye = lifted(self->mover.feet, EYE_M);
    const bool beside = eye.x < info.bounds.min.x || eye.x > info.bounds.max.x ||
                        eye.z < info.bounds.min.z || eye.z > info.bounds.max.z;
    if (eye.y < (beside ? info.bounds.min.y - 30.0 : info.floor_m)) {
        player_place(ed, self->spawn);
        prompt_toast(ed, "You fell off the world.");
    } else if (distance(ed->camera.eye, eye) > 1e-3) {
        ed->camera.eye = eye;
        hand_repick(ed);
        editor_redraw(ed);
    }
    size_t falling;
    falls_list(ed, &falling);
    return falling || walking || hand_holds(ed, HELD_USE) || hand_holds(ed, HELD_JUMP) ||
           self->aim.fire ||
           (self->afloat ? self->rising_m_s != 0.0 && !self->mover.hit_roof
                         : !self->mover.grounded && !self->mover.buried);
}

void play_choose(editor *ed, spade tool) {
    ed->play->tool = tool;
    editor_refresh(ed, STALE_TITLE);
    editor_redraw(ed);
}

void play_resize(editor *ed, double factor) {
    ed->play->radius_m = within(ed->play->radius_m * factor, 0.5, 4.0);
    editor_redraw(ed);
}

void play_draw(editor *ed, guides *drawn) {
    static const ink colours[SPADES] = {INK_CHOSEN, INK_ADD, INK_PLAIN};
    const play *self = ed->play;
    if (!self->aim.hit.found) return;
    guide_ring(drawn, KARST_RING_SPHERE, self->aim.shape.at, self->radius_m, 0.0,
               colours[self->tool]);
    drawn->ring.color[3] = 110; // At arm's length it fills much of the picture.
    guide_dot(drawn, self->aim.hit.at, 5.0F, colours[self->tool]);
}
