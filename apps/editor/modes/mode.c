#include "mode.h"

#include "gesture.h"

const mode *mode_of(mode_id id) {
    static const mode *const modes[MODE_COUNT] = {&manage_mode, &sculpt_mode, &paint_mode,
                                                  &volume_mode, &water_mode,  &foliage_mode,
                                                  &splines_mode};
    return modes[id];
}

tool_info modes_tool(const editor *ed) {
    tool_info info = {0};
    mode_of(ed->mode)->describe(ed->tools[ed->mode], &info);
    return info;
}

void modes_adopt(editor *ed) {
    for (mode_id id = 0; id < MODE_COUNT; id++) {
        if (!ed->states[id]) ed->states[id] = g_malloc0(mode_of(id)->state_size);
        if (mode_of(id)->adopt) mode_of(id)->adopt(ed);
    }
}

void modes_choose(editor *ed, mode_id id, int tool) {
    tool_info info;
    if (!mode_of(id)->describe(tool, &info) || (id == ed->mode && tool == ed->tools[id])) return;
    gesture_release(ed);
    ed->mode = id;
    ed->tools[id] = tool;
    editor_refresh(ed, STALE_TOOL);
    viewport_redraw(ed);
}

bool mode_describe_row(const tool_info *rows, size_t count, int tool, tool_info *info) {
    if ((size_t)tool >= count) return false;
    *info = rows[tool];
    return true;
}

void mode_rebuild_panel(editor *ed, void *data G_GNUC_UNUSED) {
    editor_refresh(ed, STALE_TOOL);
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
