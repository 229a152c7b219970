// rules.c: the Rules mode. One tool lists the rules that paint, and one those that plant.
// underground.c has the other two.
#include <karst/foliage.h>
#include <karst/landscape.h>
#include <karst/rules.h>

#include "underground.h"
#include "workspace/task.h"

enum { PAINT, PLANTS, CAVES, ORE };

static const tool_info tools[] = {
    {"Paint", "rule", "Rules that paint",
     "They follow the ground, under what you paint by hand. Drag to give one a region.",
     "Gives it the whole map.", true},
    {"Plants", "forest", "Rules that plant",
     "They follow the ground, and what you erase stays erased. Drag to give one a region.",
     "Gives it the whole map.", true},
    {"Caves", "cave", "Add caves",
     "Click to cut a system of passages and chambers under that place.", NULL, false},
    {"Ore", "ore", "Add ore",
     "Click to scatter veins through the ground. Digs and sections show them.", NULL, false},
};

typedef struct rules {
    int32_t id;      // The chosen rule, or 0 if the tool has none.
    int32_t awaited; // The least id that the one being added may get, or 0.
    karst_rule rule; // As its rows show it.
    guint listed;    // A hash of the list, to see when it is out of date.
    karst_feature underground[2];
} rules;

typedef struct change {
    int32_t id;
    karst_rule rule;
} change;

static rules *state_of(const editor *ed) {
    return ed->states[MODE_RULES];
}

static bool describe(int tool, tool_info *info) {
    return mode_describe_row(tools, G_N_ELEMENTS(tools), tool, info);
}

static void adopt(editor *ed) {
    *state_of(ed) = (rules){.rule = karst_rule_default(),
                            .underground = {underground_default(ed, KARST_FEATURE_CAVES),
                                            underground_default(ed, KARST_FEATURE_ORE)}};
}

static bool is_underground(const editor *ed) {
    return ed->tools[MODE_RULES] >= CAVES;
}

// While the tool is for caves or ore.
static karst_feature *underground_of(const editor *ed) {
    return &state_of(ed)->underground[ed->tools[MODE_RULES] - CAVES];
}

static bool shows_plants(const editor *ed) {
    return ed->tools[MODE_RULES] == PLANTS;
}

// The tool's next rule after `id`, or 0.
static int32_t next_rule(const editor *ed, int32_t id, karst_rule *rule) {
    *rule = karst_rule_default();
    do id = karst_snapshot_next_rule(editor_snapshot(ed), id);
    while (karst_snapshot_rule(editor_snapshot(ed), id, rule) &&
           (rule->kind != 0) != shows_plants(ed));
    return id;
}

static char *label_of(const editor *ed, int32_t id, const karst_rule *rule) {
    karst_material material = karst_material_default();
    karst_plant_kind kind = karst_plant_kind_default();
    karst_snapshot_material(editor_snapshot(ed), rule->material, &material);
    karst_snapshot_plant_kind(editor_snapshot(ed), rule->kind, &kind);
    const char *subject = rule->kind ? kind.name : material.name;
    return g_strdup_printf("%d. %s%s", (int)id, rule->name[0] ? rule->name : subject,
                           rule->hidden ? " (hidden)" : "");
}

// A rule that has just been added is chosen, and so is the last if the chosen one has gone.
static bool sync_state(editor *ed) {
    rules *self = state_of(ed);
    const guint before = self->listed;
    int32_t last = 0;
    bool found = false;
    karst_rule rule;
    self->listed = (guint)shows_plants(ed);
    for (int32_t id = 0; (id = next_rule(ed, id, &rule)) != 0; last = id) {
        g_autofree char *label = label_of(ed, id, &rule);
        self->listed = self->listed * 31 + g_str_hash(label);
        if (self->awaited && id >= self->awaited) self->id = id;
        found |= id == self->id;
    }
    if (!found) self->id = last;
    if (self->id >= self->awaited) self->awaited = 0;
    karst_snapshot_rule(editor_snapshot(ed), self->id, &self->rule);
    return self->listed != before;
}

// Changes. Each may work over the whole map, so it runs in the background.

static karst_result put(edit_job *job, karst_error *error) {
    const change *c = job->arguments;
    return c->id ? karst_world_set_rule(job->world, c->id, &c->rule, error)
                 : karst_world_add_rule(job->world, &c->rule, NULL, error);
}

static karst_result take_out(edit_job *job, karst_error *error) {
    return karst_world_remove_rule(job->world, *(const int32_t *)job->arguments, error);
}

static karst_result put_defaults(edit_job *job, karst_error *error) {
    return karst_world_paint_default_rules(job->world, error);
}

static karst_result survey(edit_job *job, karst_error *error) {
    return karst_world_update_shores(job->world, error);
}

static void rule_changed(editor *ed, void *data G_GNUC_UNUSED) {
    const change c = {state_of(ed)->id, state_of(ed)->rule};
    task_edit(ed, "Change rule", put, &c, sizeof c);
}

// It starts as patches, which show at once what it does and hide little.
static void add_rule(editor *ed, void *data G_GNUC_UNUSED) {
    const karst_snapshot *snapshot = editor_snapshot(ed);
    const double width = box_width(editor_info(ed).bounds);
    change c = {0, karst_rule_default()};
    c.rule.min_noise = 0.6;
    c.rule.noise_size_m = tidy(within(width / 6.0, 10.0, 2000.0));
    c.rule.density = tidy(fmin(0.02, 2e5 / (width * width)));
    karst_material material = karst_material_default();
    karst_plant_kind kind = karst_plant_kind_default();
    for (int32_t id = 255; id > 0; id--) {
        if (shows_plants(ed) && karst_snapshot_plant_kind(snapshot, id, &kind)) c.rule.kind = id;
        if (!shows_plants(ed) && c.rule.material != KARST_SOIL &&
            karst_snapshot_material(snapshot, id, &material))
            c.rule.material = id;
    }
    int32_t highest = 0;
    for (int32_t id = 0; (id = karst_snapshot_next_rule(snapshot, id)) != 0;) highest = id;
    c.rule.seed = (uint64_t)highest; // So that its patches are its own.
    state_of(ed)->awaited = highest + 1;
    task_edit(ed, "Add rule", put, &c, sizeof c);
}

static void remove_chosen(editor *ed) {
    if (state_of(ed)->id && !is_underground(ed))
        task_edit(ed, "Remove rule", take_out, &state_of(ed)->id, sizeof(int32_t));
}

static void remove_rule(editor *ed, void *data G_GNUC_UNUSED) {
    remove_chosen(ed);
}

static void use_defaults(editor *ed, void *data G_GNUC_UNUSED) {
    task_edit(ed, "Default rules", put_defaults, NULL, 0);
}

static void update_shores(editor *ed, void *data G_GNUC_UNUSED) {
    task_edit(ed, "Update shores", survey, NULL, 0);
}

// The panel.

static void add_list(editor *ed, form *rows) {
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    int32_t ids[KARST_MAX_RULES] = {0};
    karst_rule rule;
    for (int32_t id = 0; (id = next_rule(ed, id, &rule)) != 0;) {
        ids[labels->len] = id;
        g_ptr_array_add(labels, label_of(ed, id, &rule));
    }
    g_ptr_array_add(labels, NULL);
    form_on_change(rows, mode_sync_panel, true);
    form_ids(rows, "Rule", &state_of(ed)->id, (const char *const *)labels->pdata, ids,
             "The one to change.");
}

// The table's row would offer none as well.
static void add_material(form *rows) {
    form_material(rows, "Material", &state_of(rows->editor)->rule.material, NULL,
                  "What it paints.");
}

static void panel(editor *ed, form *rows) {
    rules *self = state_of(ed);
    if (is_underground(ed)) {
        underground_panel(rows, underground_of(ed));
        return;
    }
    if (self->id) add_list(ed, rows);
    form_button(rows, "Add a rule", "It starts as patches all over the map.", add_rule);
    if (self->id) {
        form_button(rows, "Remove this rule", "With all that it has made.", remove_rule);
        form_on_change(rows, rule_changed, false);
        if (shows_plants(ed)) mode_kind_row(rows, &self->rule.kind);
        const form_table table = {.params = karst_rule_params(),
                                  .def = &self->rule,
                                  .purpose = shows_plants(ed) ? "plant" : "paint",
                                  .except = {{&self->rule.material, .add = add_material}}};
        form_add_plain(rows, &table);
        form_add_more(rows, &table);
    }
    form_heading(rows, "All rules");
    form_button(rows, "Update the shores", "Lets rules see where the water has flowed since.",
                update_shores);
    if (!shows_plants(ed))
        form_button(rows, "Use the default rules",
                    "Makes the base grass, under rock, soil, sand and snow that suit this relief.",
                    use_defaults);
}

// The pointer.

static void click(editor *ed, const gesture *drag) {
    rules *self = state_of(ed);
    if (is_underground(ed)) {
        underground_add(ed, underground_of(ed), drag->last.at);
        return;
    }
    const karst_box box = box_between(drag->first.at, drag->last.at);
    const double region[4] = {box.min.x, box.min.z, box.max.x, box.max.z};
    const bool everywhere = drag->last.invert;
    if (!self->id || (!everywhere && (box.min.x >= box.max.x || box.min.z >= box.max.z))) return;
    for (size_t i = 0; i < G_N_ELEMENTS(region); i++)
        self->rule.region[i] = everywhere ? 0.0 : region[i];
    rule_changed(ed, NULL);
}

static void draw(editor *ed, const pick *pointer, const gesture *drag, guides *drawn) {
    const rules *self = state_of(ed);
    const double *region = self->rule.region;
    if (is_underground(ed)) underground_draw(underground_of(ed), pointer, drawn);
    if (!self->id || is_underground(ed)) return;
    if (pointer && drag)
        guide_plot(drawn, editor_snapshot(ed), box_between(drag->first.at, pointer->at), 0,
                   INK_ADD);
    else if (region[0] < region[2])
        guide_plot(drawn, editor_snapshot(ed),
                   box_between(point(region[0], 0, region[1]), point(region[2], 0, region[3])), 0,
                   INK_CHOSEN);
}

const mode rules_mode = {
    .title = "Rules",
    .icon = "sliders",
    .state_size = sizeof(rules),
    .describe = describe,
    .adopt = adopt,
    .panel = panel,
    .sync = sync_state,
    .click = click,
    .draw = draw,
    .remove = remove_chosen,
};
