// paths.c: the Paths mode, which shows where an agent can walk, and tries a path. It edits nothing.
#include "mode.h"
#include "workspace/navigation.h"

static const tool_info tools[] = {
    {"Path", "path", "Try a path",
     "Click where it starts and where it ends, or drag from one to the other. It follows your "
     "edits.",
     NULL, false},
};

typedef struct paths {
    bool started; // One end has been clicked.
    karst_point start;
} paths;

static paths *state_of(const editor *ed) {
    return ed->states[MODE_PATHS];
}

static bool describe(int tool, tool_info *info) {
    return mode_describe_row(tools, G_N_ELEMENTS(tools), tool, info);
}

static void forget(editor *ed) {
    state_of(ed)->started = false;
    navigation_set_ends(ed, NULL, NULL);
}

static void wish_changed(editor *ed, void *data G_GNUC_UNUSED) {
    navigation_restart(ed);
}

static void panel(editor *ed, form *rows) {
    navigation_wish *wish = navigation_wish_of(ed);
    form_readout(rows, navigation_report);
    form_on_change(rows, wish_changed, true);
    form_number(rows, "Range", &wish->range_m, 8, 120, "m",
                "How far around the view's middle it is shown.");
    form_heading(rows, "The agent");
    form_params(rows, karst_nav_params(), &wish->agent);
}

static void click(editor *ed, const gesture *drag) {
    paths *self = state_of(ed);
    const bool dragged = mode_dragged(drag);
    const bool ends = dragged || self->started;
    if (dragged || !self->started) self->start = drag->first.at;
    self->started = !ends;
    navigation_set_ends(ed, ends ? &self->start : NULL, ends ? &drag->last.at : NULL);
}

static void draw(editor *ed, const pick *pointer, const gesture *drag, guides *drawn) {
    const paths *self = state_of(ed);
    if (pointer) guide_dot(drawn, pointer->at, 8.0F, INK_PLAIN);
    if (drag || self->started)
        guide_dot(drawn, self->started ? self->start : drag->first.at, 10.0F, INK_CHOSEN);
}

const mode paths_mode = {
    .title = "Paths",
    .icon = "path",
    .state_size = sizeof(paths),
    .describe = describe,
    .adopt = forget,
    .panel = panel,
    .click = click,
    .draw = draw,
    .remove = forget,
};
