// foliage_select.c: selects one plant, and moves, turns and scales it.
#include "foliage.h"

#define GRIP_PX 7.0
#define SEARCH_M 300.0 // How much of the ray is searched, up to where it meets the ground.
#define MARGIN_M 30.0  // How far from the ray the foot of a plant that it hits may be.
#define PIECES 32

// Picking.

// A plant as an upright cylinder that leans as it does.
typedef struct outline {
    karst_point foot, axes[3]; // Its own x, y and z.
    double height_m, radius_m;
} outline;

static karst_point rotated(const double q[4], karst_point v) {
    const karst_point axis = point(q[0], q[1], q[2]);
    return along(v, cross(axis, along(cross(axis, v), v, q[3])), 2.0);
}

static outline outline_of(const editor *ed, const karst_plant *plant) {
    outline shape = {.foot = plant->at};
    for (int i = 0; i < 3; i++)
        shape.axes[i] = rotated(plant->rotation, point(i == 0, i == 1, i == 2));
    karst_plant_kind kind;
    const plant_model *model = foliage_model(ed, plant->kind, &kind);
    if (!model) return shape;
    const double scale = plant->scale * plant_model_scale(model, &kind);
    shape.height_m = scale * fmax(model->bounds.max.y, 0.0);
    shape.radius_m = scale * model->radius;
    return shape;
}

typedef struct search {
    const editor *ed;
    const pick *pointer;
    double ground_m, best;
    karst_plant found;
} search;

static bool consider(void *user, const karst_plant *plant) {
    search *job = user;
    const look *style = &job->ed->look;
    if (style->cut && dot(minus(plant->at, style->cut_at), style->cut_normal) > 0.0) return true;
    const karst_point ray = job->pointer->direction, foot = minus(plant->at, job->ed->camera.eye);
    if (distance(foot, scaled(ray, dot(foot, ray))) > 2.0 * MARGIN_M) return true;

    // The point of its axis that is nearest to the ray. From straight above, any will do.
    const outline shape = outline_of(job->ed, plant);
    const karst_point up = shape.axes[1];
    const double cosine = dot(up, ray);
    const double rise =
        (cosine * dot(foot, ray) - dot(foot, up)) / fmax(1.0 - cosine * cosine, 1e-9);
    const karst_point nearest = along(foot, up, within(rise, 0.0, shape.height_m));
    const double ahead = dot(nearest, ray), miss = distance(nearest, scaled(ray, ahead));
    if (ahead <= 0.0 || ahead > job->ground_m + shape.radius_m + 0.02 * ahead) return true;
    const double pixels =
        sight_pixels_to(job->ed, job->pointer, along(job->ed->camera.eye, nearest, 1.0));
    const double share = fmin(miss / shape.radius_m, pixels / GRIP_PX);

    // Crowns overlap, so one that is hit squarely wins over one that is a little nearer.
    const double score = share + 1.5 * log(ahead);
    if (share <= 1.0 && score < job->best) {
        job->best = score;
        job->found = *plant;
    }
    return true;
}

karst_plant foliage_plant_under(const editor *ed, const pick *pointer) {
    const karst_point eye = ed->camera.eye;
    const double end = pointer->on_ground ? distance(eye, pointer->at) : SEARCH_M;
    karst_box box = box_between(along(eye, pointer->direction, fmax(end - SEARCH_M, 0.0)),
                                along(eye, pointer->direction, end));
    box.min = minus(box.min, point(MARGIN_M, HUGE_VAL, MARGIN_M));
    box.max = along(box.max, point(MARGIN_M, MARGIN_M, MARGIN_M), 1.0);
    search job = {.ed = ed, .pointer = pointer, .ground_m = end, .best = HUGE_VAL};
    karst_snapshot_plants(editor_snapshot(ed), box, consider, &job);
    return job.found;
}

// The selection.

static void choose(editor *ed, uint64_t id) {
    karst_plant *chosen = &foliage_state(ed)->chosen;
    if (!karst_snapshot_plant(editor_snapshot(ed), id, chosen)) *chosen = (karst_plant){0};
}

void foliage_select_sync(editor *ed) {
    choose(ed, foliage_state(ed)->chosen.id);
}

void foliage_select_none(editor *ed) {
    choose(ed, 0);
    editor_refresh(ed, STALE_VALUES);
    editor_redraw(ed);
}

static karst_result change(editor *ed, const karst_plant_move *move, karst_error *error) {
    uint64_t id = foliage_state(ed)->chosen.id;
    const karst_result result = karst_world_move_plant(ed->world, id, move, &id, error);
    choose(ed, id);
    return result;
}

static void change_or_tell(editor *ed, const karst_plant_move *move) {
    karst_error error;
    prompt_check(ed, "The plant was not changed", change(ed, move, &error), &error);
    editor_refresh(ed, STALE_VALUES);
}

void foliage_select_resize(editor *ed, double factor) {
    karst_plant_move move = karst_plant_move_default();
    move.scale = foliage_state(ed)->chosen.scale * factor;
    if (foliage_state(ed)->chosen.id && !ed->gesture) change_or_tell(ed, &move);
}

void foliage_select_remove(editor *ed) {
    const uint64_t id = foliage_state(ed)->chosen.id;
    if (!id || ed->gesture || foliage_tool_of(ed) < FOLIAGE_MOVE) return;
    karst_error error;
    prompt_check(ed, "The plant was not removed", karst_world_remove_plant(ed->world, id, &error),
                 &error);
}

// The panel.

static void place_changed(editor *ed, void *data G_GNUC_UNUSED) {
    const karst_plant *chosen = &foliage_state(ed)->chosen;
    karst_plant_move move = karst_plant_move_default();
    move.at = lifted(chosen->at, -chosen->offset_m);
    change_or_tell(ed, &move);
}

static void pose_changed(editor *ed, void *data G_GNUC_UNUSED) {
    const karst_plant *chosen = &foliage_state(ed)->chosen;
    karst_plant_move move = karst_plant_move_default();
    move.scale = chosen->scale;
    move.turn_deg = chosen->turn_deg;
    move.offset_m = chosen->offset_m;
    change_or_tell(ed, &move);
}

static void delete_pressed(editor *ed, void *data G_GNUC_UNUSED) {
    foliage_select_remove(ed);
}

static char *write_chosen(const editor *ed) {
    const karst_plant *chosen = &foliage_state(ed)->chosen;
    karst_plant_kind kind = karst_plant_kind_default();
    if (!karst_snapshot_plant_kind(editor_snapshot(ed), chosen->kind, &kind))
        return g_strdup("No plant is selected.");
    return g_strdup_printf("“%s”, %.3g m tall.", kind.name, outline_of(ed, chosen).height_m);
}

void foliage_select_panel(editor *ed, form *rows) {
    karst_plant *chosen = &foliage_state(ed)->chosen;
    form_readout(rows, write_chosen);
    if (!chosen->id) return;
    form_on_change(rows, place_changed, false);
    form_number(rows, "X", &chosen->at.x, -KARST_MAX_PLANT_M, KARST_MAX_PLANT_M, "m",
                "To the east.");
    form_number(rows, "Z", &chosen->at.z, -KARST_MAX_PLANT_M, KARST_MAX_PLANT_M, "m",
                "To the south.");
    form_on_change(rows, pose_changed, false);
    form_number(rows, "Offset", &chosen->offset_m, -1000.0, 1000.0, "m", "Above its ground.");
    form_number(rows, "Turn", &chosen->turn_deg, -360.0, 360.0, "degrees", "About its own axis.");
    form_number(rows, "Scale", &chosen->scale, 0.001, 1000.0, "", "Of its kind's model.");
    form_button(rows, "Delete the plant", "A rule will not grow it again.", delete_pressed);
}

// The pointer.

void foliage_select_press(editor *ed, gesture *drag) {
    foliage *self = foliage_state(ed);
    drag->ends_only = true;
    self->start = self->chosen = foliage_plant_under(ed, &drag->first);
    self->moved = false;
}

void foliage_select_cancel(editor *ed) {
    if (foliage_tool_of(ed) >= FOLIAGE_MOVE) foliage_state(ed)->chosen = foliage_state(ed)->start;
}

// The foot goes as far over the screen as the pointer has, so a tree can be held by its crown.
static bool slide(editor *ed, const gesture *drag, karst_point *at) {
    const karst_plant *start = &foliage_state(ed)->start;
    pick foot = drag->last;
    if (!sight_project(ed, lifted(start->at, -start->offset_m), &foot.x, &foot.y)) return false;
    foot.x += drag->last.x - drag->first.x;
    foot.y += drag->last.y - drag->first.y;
    sight_pick(ed, drag->ground, &foot);
    const double step = drag->last.control ? 1.0 : 0.01;
    *at = point(stepped(foot.at.x, step), foot.at.y, stepped(foot.at.z, step));
    return foot.on_ground;
}

karst_result foliage_select_move(editor *ed, gesture *drag, karst_error *error) {
    foliage *self = foliage_state(ed);
    const double right = drag->last.x - drag->first.x, up = drag->first.y - drag->last.y;
    const bool snaps = drag->last.control;
    self->moved |= mode_dragged(drag);
    if (!self->chosen.id || !self->moved) return KARST_OK;
    karst_plant_move move = karst_plant_move_default();
    if (foliage_tool_of(ed) == FOLIAGE_TURN) {
        move.turn_deg = stepped(self->start.turn_deg + right, snaps ? 15.0 : 0.5);
    } else if (foliage_tool_of(ed) == FOLIAGE_SCALE) {
        const double step = snaps ? 0.25 : 0.01;
        move.scale =
            within(stepped(self->start.scale * exp2((right + up) / 150.0), step), step, 1e3);
    } else if (!slide(ed, drag, &move.at)) {
        return KARST_OK;
    }

    // Over a road, or outside the selected components, it waits where it last could stand.
    const karst_result result = change(ed, &move, error);
    return result == KARST_ERR_ARGUMENT || result == KARST_ERR_STATE ? KARST_OK : result;
}

void foliage_draw_outline(const editor *ed, const karst_plant *plant, ink colour, guides *drawn) {
    if (!plant->id) return;
    const outline shape = outline_of(ed, plant);
    karst_point last = shape.foot;

    // The first line runs from the foot to the ring, and shows which way it is turned.
    for (int i = 0; i <= PIECES; i++) {
        const double angle = 360.0 * RADIANS * i / PIECES;
        const karst_point next =
            along(along(shape.foot, shape.axes[2], shape.radius_m * cos(angle)), shape.axes[0],
                  shape.radius_m * sin(angle));
        guide_handle(drawn, last, next, 2.5F, colour);
        last = next;
    }
    guide_handle(drawn, shape.foot, along(shape.foot, shape.axes[1], shape.height_m), 2.5F, colour);
    guide_handle(drawn, shape.foot, shape.foot, 9.0F, colour);
}

void foliage_select_draw(editor *ed, const pick *pointer, const gesture *drag, guides *drawn) {
    if (pointer && !drag) {
        const karst_plant under = foliage_plant_under(ed, pointer);
        if (under.id != foliage_state(ed)->chosen.id)
            foliage_draw_outline(ed, &under, INK_PLAIN, drawn);
    }
    foliage_draw_outline(ed, &foliage_state(ed)->chosen, INK_CHOSEN, drawn);
}
