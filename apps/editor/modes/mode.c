#include "mode.h"

#include <karst/foliage.h>

#define SLIP_PX 3.0

bool mode_describe_row(const tool_info *rows, size_t count, int tool, tool_info *info) {
    if ((size_t)tool >= count) return false;
    *info = rows[tool];
    return true;
}

void mode_rebuild_panel(editor *ed, void *data G_GNUC_UNUSED) {
    editor_refresh(ed, STALE_TOOL);
}

void mode_sync_panel(editor *ed, void *data G_GNUC_UNUSED) {
    editor_refresh(ed, STALE_VALUES);
}

// `none`, unless it is NULL, is a first choice for the id 0.
static void list_kinds(form *rows, const char *label, int32_t *kind, const char *none,
                       const char *help) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (none) g_ptr_array_add(names, g_strdup(none));
    int32_t ids[256] = {0};
    karst_plant_kind each = {.size = sizeof each};
    for (int32_t id = 1; id < 256; id++) {
        if (!karst_snapshot_plant_kind(editor_snapshot(rows->editor), id, &each)) continue;
        ids[names->len] = id;
        g_ptr_array_add(names, g_strdup(each.name));
    }
    g_ptr_array_add(names, NULL);
    form_ids(rows, label, kind, (const char *const *)names->pdata, ids, help);
}

void mode_kind_row(form *rows, int32_t *kind) {
    list_kinds(rows, "Kind", kind, NULL, "What to plant.");
}

void mode_other_kind_row(form *rows, const char *label, int32_t *kind) {
    list_kinds(rows, label, kind, "none", "Another kind to mix in.");
}

void mode_ask_for_model(editor *ed, const char *title, chosen_fn *chosen) {
    prompt_choose_file(ed, &(file_request){.title = title,
                                           .filter_name = "Models",
                                           .extensions = "gltf glb obj fbx stl",
                                           .chosen = chosen,
                                           .kind = FILES_ART});
}

bool mode_dragged(const gesture *drag) {
    return hypot(drag->last.x - drag->first.x, drag->last.y - drag->first.y) >= SLIP_PX;
}

void mode_draw_trace(const gesture *drag, guides *drawn) {
    if (!drag || !drag->trace) return;
    const pick *path = (const pick *)(void *)drag->trace->data;
    for (guint i = 1; i < drag->trace->len; i++)
        guide_line(drawn, path[i - 1].at, path[i].at, INK_CHOSEN);
}

void mode_scale(double *size, double factor, double least, double most) {
    *size = within(tidy(*size * factor), least, most);
}

karst_box mode_components_box(const editor *ed, karst_rect components) {
    const karst_world_info info = editor_info(ed);
    const double width = info.section_quads * info.sections * info.spacing_x_m,
                 depth = info.section_quads * info.sections * info.spacing_z_m;
    const double x = info.origin_x_m + components.x * width,
                 z = info.origin_z_m + components.z * depth;
    return (karst_box){
        {x, info.bounds.min.y, z},
        {x + components.width * width, info.bounds.max.y, z + components.height * depth}};
}
