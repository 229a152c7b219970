// water.c: the Water mode.
#include <karst/water.h>

#include "mode.h"
#include "workspace/task.h"

#define GRIP_PX 14.0

enum { POUR, BASIN, PUMP, DRY, SPRING, DRAIN, SEA };

static const tool_info tools[] = {
    {"Pour", "drop", "Pour water",
     "Click to pour. The water comes to rest in the lowest space nearby.", "Pumps it out.", false},
    {"Basin", "basin", "Fill basin",
     "Click a hollow or a cave's floor to flood it to a depth, or drag from there up to the shore.",
     NULL, false},
    {"Pump", "pump", "Pump water out", "Click a body of water to lower it.", "Pours.", false},
    {"Dry", "dry", "Dry", "Drag to remove the water around the pointer.", NULL, false},
    {"Spring", "spring", "Spring", "Click to add a spring, or click one to change it.",
     "Removes it.", false},
    {"Drain", "drain", "Drain", "Click to add a drain, or click one to change it.", "Removes it.",
     false},
    {"Sea", "sea", "Set the sea", "Click the ground to bring the sea up to it.", "Removes the sea.",
     false},
};

typedef struct water {
    double volume_m3, depth_m, radius_m, ahead_s;
    karst_source_def sources[2]; // The next spring and drain, or the chosen one.
    int32_t chosen;              // A source's id, or 0.
    karst_water_def settings;
} water;

typedef struct request {
    int tool;
    karst_point at;
    double amount;
} request;

static water *state_of(const editor *ed) {
    return ed->states[MODE_WATER];
}

static karst_source_kind source_kind(const editor *ed) {
    return ed->tools[MODE_WATER] == DRAIN ? KARST_SOURCE_DRAIN : KARST_SOURCE_SPRING;
}

static bool describe(int tool, tool_info *info) {
    return mode_describe_row(tools, G_N_ELEMENTS(tools), tool, info);
}

static void adopt(editor *ed) {
    const double scale = within(box_width(editor_info(ed).bounds) / 250.0, 1.0, 5.0);
    const karst_point nowhere = {0};
    *state_of(ed) = (water){.volume_m3 = tidy(100.0 * scale * scale),
                            .depth_m = tidy(2.0 * scale),
                            .radius_m = tidy(6.0 * scale),
                            .ahead_s = 60.0,
                            .sources = {karst_spring(nowhere, 1.0), karst_drain(nowhere, 1.0)},
                            .settings = karst_water_def_default()};
}

static bool sync_state(editor *ed) {
    water *self = state_of(ed);
    karst_snapshot_water_settings(editor_snapshot(ed), &self->settings);
    karst_source_def def = {.size = sizeof def};
    // A source stays chosen only while the tool of its kind is.
    if (karst_snapshot_source(editor_snapshot(ed), self->chosen, &def) &&
        ed->tools[MODE_WATER] == (def.kind == KARST_SOURCE_SPRING ? SPRING : DRAIN))
        self->sources[def.kind] = def;
    else
        self->chosen = 0;
    return false;
}

// Long work.

static karst_result move_water(edit_job *job, karst_error *error) {
    const request *asked = job->arguments;
    double moved = 0.0;
    if (asked->tool == POUR)
        TRY(karst_world_pour(job->world, asked->at, asked->amount, &moved, error));
    else if (asked->tool == BASIN)
        TRY(karst_world_fill_basin(job->world, asked->at, asked->amount, &moved, error));
    else
        TRY(karst_world_remove_water(job->world, asked->at, asked->amount, &moved, error));
    snprintf(job->outcome, sizeof job->outcome, "%s %.1f m³.",
             asked->tool == PUMP ? "Pumped out" : "Poured", moved);
    return KARST_OK;
}

static karst_result set_water(edit_job *job, karst_error *error) {
    return karst_world_set_water_settings(job->world, job->arguments, error);
}

static karst_result flow(edit_job *job, karst_error *error) {
    return karst_world_flow(job->world, *(const double *)job->arguments, &job->progress, error);
}

static karst_result reset(edit_job *job, karst_error *error) {
    return karst_world_reset_water(job->world, error);
}

// The panel.

static void settings_changed(editor *ed, void *data G_GNUC_UNUSED) {
    task_edit(ed, tools[SEA].title, set_water, &state_of(ed)->settings, sizeof(karst_water_def));
}

static void source_changed(editor *ed, void *data G_GNUC_UNUSED) {
    const water *self = state_of(ed);
    const karst_source_def *def = &self->sources[source_kind(ed)];
    karst_error error;
    if (self->chosen)
        prompt_check(ed, "The source was not changed",
                     karst_world_set_source(ed->world, self->chosen, def, &error), &error);
}

static void flow_switched(editor *ed, void *data G_GNUC_UNUSED) {
    editor_wake(ed);
}

static void run_ahead(editor *ed, void *data G_GNUC_UNUSED) {
    task_edit(ed, "Run water ahead", flow, &state_of(ed)->ahead_s, sizeof(double));
}

static void remove_all(editor *ed, void *data G_GNUC_UNUSED) {
    task_edit(ed, "Remove all water", reset, NULL, 0);
}

static char *write_ledger(const editor *ed) {
    karst_water_ledger ledger = {.size = sizeof ledger};
    karst_snapshot_water_ledger(editor_snapshot(ed), &ledger);
    return g_strdup_printf("The world holds %.1f m³ of water%s.", ledger.held_m3,
                           !ledger.awake_columns ? ""
                           : ed->water_flows     ? ", in motion"
                                                 : ", stopped");
}

static void panel(editor *ed, form *rows) {
    water *self = state_of(ed);
    const int tool = ed->tools[MODE_WATER];
    if (tool == POUR || tool == PUMP) {
        form_slider(rows, "volume", &self->volume_m3, 0.01, 1e8, 1, 1e5, "m^3", "For each click.");
    } else if (tool == BASIN) {
        form_slider(rows, "depth", &self->depth_m, 0.05, 1000, 0.1, 100, "m",
                    "Above the place that you click.");
    } else if (tool == DRY) {
        form_slider(rows, "radius", &self->radius_m, 0.5, 1000, 0.5, 500, "m",
                    "Half the side of the box.");
    } else if (tool == SEA) {
        form_on_change(rows, settings_changed, false);
        form_params(rows, karst_water_params(), &self->settings);
    } else {
        form_on_change(rows, source_changed, false);
        form_params(rows, karst_source_params(), &self->sources[source_kind(ed)]);
    }
    form_heading(rows, "Simulation");
    form_on_change(rows, flow_switched, false);
    form_flag(rows, "Let water flow", &ed->water_flows, "Simulates it while you work.");
    form_number(rows, "Time", &self->ahead_s, 1, 86400, "s", "How far to run ahead.");
    form_button(rows, "Run ahead", "Simulates that time at full speed, as one undo step.",
                run_ahead);
    form_button(rows, "Remove all water", "With the sea, springs and drains.", remove_all);
    form_readout(rows, write_ledger);
}

// The pointer.

// A point of air just off the surface.
static karst_point air_at(const editor *ed, const pick *pointer) {
    return along(pointer->at, pointer->normal, 1.5 * editor_info(ed).cell_m);
}

static int32_t source_near(const editor *ed, const pick *pointer, karst_source_def *def) {
    for (int32_t id = 0; (id = karst_snapshot_next_source(editor_snapshot(ed), id));)
        if (karst_snapshot_source(editor_snapshot(ed), id, def) &&
            sight_pixels_to(ed, pointer, def->at) < GRIP_PX)
            return id;
    return 0;
}

static karst_result dry(editor *ed, gesture *drag, karst_error *error) {
    if (ed->tools[MODE_WATER] != DRY) return KARST_OK;
    const karst_box box = box_around(drag->last.at, state_of(ed)->radius_m);
    return karst_world_clear_water(ed->world, box, NULL, error);
}

static karst_result release(editor *ed, gesture *drag, karst_error *error) {
    water *self = state_of(ed);
    const int tool = ed->tools[MODE_WATER];
    if (tool != SPRING && tool != DRAIN) return KARST_OK;
    karst_source_def def = {.size = sizeof def};
    self->chosen = source_near(ed, &drag->first, &def);
    if (drag->last.invert)
        return self->chosen ? karst_world_remove_source(ed->world, self->chosen, error) : KARST_OK;
    if (self->chosen && sight_pixels_to(ed, &drag->last, def.at) < GRIP_PX) return KARST_OK;
    if (!self->chosen) def = self->sources[source_kind(ed)];
    def.at = air_at(ed, &drag->last);
    return self->chosen ? karst_world_set_source(ed->world, self->chosen, &def, error)
                        : karst_world_add_source(ed->world, &def, &self->chosen, error);
}

static int tool_with(const editor *ed, const pick *pointer) {
    const int tool = ed->tools[MODE_WATER];
    if (pointer->invert && tool == POUR) return PUMP;
    if (pointer->invert && tool == PUMP) return POUR;
    return tool;
}

static bool reaches_shore(const editor *ed, const gesture *drag) {
    return drag && mode_dragged(drag) && drag->last.at.y > air_at(ed, &drag->first).y;
}

static void click(editor *ed, const gesture *drag) {
    water *self = state_of(ed);
    const pick *pointer = &drag->last;
    const int tool = tool_with(ed, pointer);
    if (tool == SEA) {
        self->settings.sea = !pointer->invert;
        if (self->settings.sea) self->settings.sea_level_m = round(pointer->at.y * 10.0) / 10.0;
        settings_changed(ed, NULL);
    } else if (tool == BASIN && reaches_shore(ed, drag)) {
        const request asked = {tool, air_at(ed, &drag->first), pointer->at.y};
        task_edit(ed, tools[tool].title, move_water, &asked, sizeof asked);
    } else if (tool <= PUMP) {
        const request asked = {tool, air_at(ed, pointer),
                               tool == BASIN ? pointer->at.y + self->depth_m : self->volume_m3};
        task_edit(ed, tools[tool].title, move_water, &asked, sizeof asked);
    }
}

static void draw(editor *ed, const pick *pointer, const gesture *drag, guides *drawn) {
    const water *self = state_of(ed);
    karst_source_def def = {.size = sizeof def};
    for (int32_t id = 0; (id = karst_snapshot_next_source(editor_snapshot(ed), id));) {
        karst_snapshot_source(editor_snapshot(ed), id, &def);
        guide_dot(drawn, def.at, 17.0F, id == self->chosen ? INK_CHOSEN : INK_PLAIN);
        guide_dot(drawn, def.at, 12.0F, def.kind == KARST_SOURCE_SPRING ? INK_WATER : INK_REMOVE);
    }
    if (!pointer) return;
    const int tool = ed->tools[MODE_WATER];
    guide_dot(drawn, pointer->at, 7.0F, INK_WATER);
    if (tool == DRY) {
        guide_box(drawn, box_around(pointer->at, self->radius_m), INK_REMOVE);
        return;
    }
    if (tool == BASIN && reaches_shore(ed, drag)) {
        const karst_point bed = drag->first.at, surface = point(bed.x, pointer->at.y, bed.z);
        guide_line(drawn, bed, surface, INK_WATER);
        guide_line(drawn, surface, pointer->at, INK_WATER);
    } else if (tool == BASIN) {
        guide_line(drawn, pointer->at, lifted(pointer->at, self->depth_m), INK_WATER);
    }
    guide_ring(drawn, KARST_RING_SPHERE, pointer->at, 0.02 * distance(pointer->at, ed->camera.eye),
               0.0, INK_WATER);
}

static void resize(editor *ed, double factor) {
    water *self = state_of(ed);
    const int tool = ed->tools[MODE_WATER];
    if (tool == POUR || tool == PUMP) mode_scale(&self->volume_m3, factor * factor, 0.01, 1e8);
    if (tool == BASIN) mode_scale(&self->depth_m, factor, 0.05, 1000.0);
    if (tool == DRY) mode_scale(&self->radius_m, factor, 0.5, 1000.0);
}

const mode water_mode = {
    .title = "Water",
    .icon = "drop",
    .state_size = sizeof(water),
    .describe = describe,
    .adopt = adopt,
    .panel = panel,
    .sync = sync_state,
    .press = dry,
    .move = dry,
    .release = release,
    .click = click,
    .draw = draw,
    .resize = resize,
};
