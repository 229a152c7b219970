#include "underground.h"

#include "workspace/task.h"

karst_feature underground_default(const editor *ed, karst_feature_kind kind) {
    karst_feature rule = karst_feature_default(kind);
    const karst_world_info info = editor_info(ed);
    rule.width_m = tidy(fmin(rule.width_m * fmax(1.0, info.cell_m / 0.25), 50.0));
    if (kind == KARST_FEATURE_CAVES) {
        rule.radius_m = 12.0 * rule.width_m;
        rule.max_depth_m = 8.0 * rule.width_m;
    }
    return rule;
}

static void list_ore(void *user, const karst_feature *ore) {
    g_array_append_val((GArray *)user, *ore);
}

static char *describe_ores(const editor *ed) {
    g_autoptr(GArray) ores = g_array_new(false, false, sizeof(karst_feature));
    karst_snapshot_ores(editor_snapshot(ed), list_ore, ores);
    GString *text = g_string_new(ores->len ? "" : "There is no ore yet.");
    for (guint i = 0; i < ores->len; i++) {
        const karst_feature *ore = &g_array_index(ores, karst_feature, i);
        karst_material material = karst_material_default();
        karst_snapshot_material(editor_snapshot(ed), ore->material, &material);
        g_string_append_printf(text, "%s%s: %g%%, from %g m down", i ? "\n" : "", material.name,
                               100.0 * ore->density, ore->min_depth_m);
    }
    return g_string_free(text, false);
}

static karst_result take_out(edit_job *job, karst_error *error) {
    return karst_world_remove_ore(job->world, *(const int32_t *)job->arguments, error);
}

static void remove_ore(editor *ed, void *data G_GNUC_UNUSED) {
    task_edit(ed, "Remove ore", take_out, &ed->material, sizeof ed->material);
}

static void add_material(form *rows) {
    form_material(rows, "Material", &rows->editor->material, NULL, "What the veins are made of.");
}

void underground_panel(form *rows, karst_feature *rule) {
    form_add_table(rows, &(form_table){.params = feature_info(rule->kind).params,
                                       .def = rule,
                                       .except = {{&rule->material, .add = add_material}}});
    if (rule->kind != KARST_FEATURE_ORE) return;
    form_heading(rows, "This world's ore");
    form_readout(rows, describe_ores);
    form_button(rows, "Remove this material's", "Removes every rule that makes ore of it.",
                remove_ore);
}

void underground_draw(const karst_feature *rule, const pick *pointer, guides *drawn) {
    if (pointer && rule->radius_m < FORM_UNLIMITED)
        guide_ring(drawn, KARST_RING_CIRCLE, pointer->at, rule->radius_m, 0.0, INK_PLAIN);
}

void underground_add(editor *ed, const karst_feature *rule, karst_point at) {
    karst_feature placed = *rule;
    placed.at = at;
    placed.material = ed->material;
    feature_add(ed, &placed);
}
