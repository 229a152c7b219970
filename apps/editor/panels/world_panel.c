// world_panel.c: three lists. Each is built anew only when the text that stands for it changes.
#include <karst/layers.h>

#include "dialogs/dialogs.h"
#include "panels.h"
#include "ui/form_view.h"
#include "ui/widgets.h"
#include "workspace/form_table.h"
#include "workspace/prompt.h"
#include "workspace/task.h"

#define STEPS_LISTED 40 // Each way from the present.

typedef struct list {
    GtkWidget *box;
    char *content;
} list;

typedef struct world_panel {
    list materials, layers, history;
    GtkWidget *layer_details;
    form *layer_rows;
    karst_layer layer; // The active one.
    int32_t layer_id;
} world_panel;

// Takes `content`. Returns whether it is new, and has then emptied the list.
static bool renew(list *self, GString *content) {
    char *text = g_string_free(content, false);
    const bool differs = g_strcmp0(text, self->content) != 0;
    g_free(self->content);
    self->content = text;
    if (differs) ui_empty(self->box);
    return differs;
}

static GtkWidget *add_entry(GtkWidget *box, GtkWidget *picture, const char *text, const char *name,
                            int number, GCallback clicked, editor *ed) {
    GtkWidget *button = ui_add(box, ui_wide(gtk_toggle_button_new())), *row = ui_row(8, NULL);
    if (picture) ui_add(row, picture);
    gtk_label_set_ellipsize(GTK_LABEL(ui_add(row, ui_label(text, NULL))), PANGO_ELLIPSIZE_END);
    gtk_button_set_child(GTK_BUTTON(button), row);
    gtk_widget_add_css_class(button, "flat");
    gtk_widget_set_focus_on_click(button, false);
    g_autofree char *full = g_strdup_printf("%s %s", name, text);
    ui_name(button, full);
    ui_set_number(button, number);
    g_signal_connect(button, "clicked", clicked, ed);
    return button;
}

// Materials.

static void material_clicked(GtkButton *button, editor *ed) {
    ed->material = ui_number(button);
    editor_refresh(ed, STALE_VALUES);
}

static void list_materials(editor *ed) {
    list *self = &ed->world_panel->materials;
    const karst_snapshot *snapshot = editor_snapshot(ed);
    karst_material material = {.size = sizeof material};
    GString *content = g_string_new("");
    bool known = karst_snapshot_material(snapshot, ed->material, &material);
    for (int32_t id = 1; id < 256; id++) {
        if (!karst_snapshot_material(snapshot, id, &material)) continue;
        if (!known) ed->material = id;
        known = true;
        g_string_append_printf(content, "%d %d %d %d %s\n", id, material.color[0],
                               material.color[1], material.color[2], material.name);
    }
    if (renew(self, content)) {
        for (int32_t id = 1; id < 256; id++)
            if (karst_snapshot_material(snapshot, id, &material))
                add_entry(self->box, ui_swatch(material.color), material.name, "Material", id,
                          G_CALLBACK(material_clicked), ed);
        editor_refresh(ed, STALE_TOOL); // It lists them too.
    }
    ui_mark_chosen(self->box, ed->material);
}

// Layers. Their edits may touch the whole map, so they run as tasks.

typedef enum layer_action {
    LAYER_SET,
    LAYER_MOVE,
    LAYER_MERGE,
    LAYER_CLEAR,
    LAYER_REMOVE
} layer_action;

typedef struct layer_request {
    layer_action action;
    int32_t id, position;
    karst_layer layer;
} layer_request;

static karst_result change_layer(edit_job *job, karst_error *error) {
    const layer_request *asked = job->arguments;
    switch (asked->action) {
    case LAYER_SET: return karst_world_set_layer(job->world, asked->id, &asked->layer, error);
    case LAYER_MOVE: return karst_world_move_layer(job->world, asked->id, asked->position, error);
    case LAYER_MERGE: return karst_world_merge_layer(job->world, asked->id, error);
    case LAYER_CLEAR: return karst_world_clear_layer(job->world, asked->id, error);
    default: return karst_world_remove_layer(job->world, asked->id, error);
    }
}

static void ask(editor *ed, const char *name, layer_request asked) {
    task_edit(ed, name, change_layer, &asked, sizeof asked);
}

static karst_layer layer_of(const editor *ed, int32_t id) {
    karst_layer layer = karst_layer_default();
    karst_snapshot_layer(editor_snapshot(ed), id, &layer);
    return layer;
}

static void layer_clicked(GtkButton *button, editor *ed) {
    gtk_widget_grab_focus(ed->shell->canvas);
    karst_error error;
    if (!ed->sheets)
        prompt_check(ed, "The layer was not chosen",
                     karst_world_activate_layer(ed->world, ui_number(button), &error), &error);
    editor_refresh(ed, STALE_VALUES);
}

static void eye_clicked(GtkButton *button, editor *ed) {
    karst_layer layer = layer_of(ed, ui_number(button));
    layer.hidden = !layer.hidden;
    ask(ed, layer.hidden ? "Hide layer" : "Show layer",
        (layer_request){LAYER_SET, ui_number(button), 0, layer});
}

static void lock_clicked(GtkButton *button, editor *ed) {
    karst_layer layer = layer_of(ed, ui_number(button));
    layer.locked = !layer.locked;
    ask(ed, layer.locked ? "Lock layer" : "Unlock layer",
        (layer_request){LAYER_SET, ui_number(button), 0, layer});
}

static void layer_changed(editor *ed, void *data G_GNUC_UNUSED) {
    const world_panel *self = ed->world_panel;
    ask(ed, "Change layer", (layer_request){LAYER_SET, self->layer_id, 0, self->layer});
}

static void add_layer(editor *ed) {
    karst_error error;
    prompt_check(ed, "No layer was added", karst_world_add_layer(ed->world, NULL, NULL, &error),
                 &error);
}

static void move_layer(editor *ed, int32_t by) {
    const karst_snapshot *snapshot = editor_snapshot(ed);
    const int32_t id = ed->world_panel->layer_id, count = karst_snapshot_layer_count(snapshot);
    for (int32_t position = 1; position < count; position++)
        if (karst_snapshot_layer_at(snapshot, position - by) == id)
            ask(ed, "Move layer", (layer_request){LAYER_MOVE, id, .position = position});
}

static void raise_layer(editor *ed) {
    move_layer(ed, 1);
}

static void lower_layer(editor *ed) {
    move_layer(ed, -1);
}

static void merge_layer(editor *ed) {
    ask(ed, "Merge layer", (layer_request){LAYER_MERGE, .id = ed->world_panel->layer_id});
}

static void clear_layer(editor *ed) {
    ask(ed, "Clear layer", (layer_request){LAYER_CLEAR, .id = ed->world_panel->layer_id});
}

static void remove_layer(editor *ed) {
    ask(ed, "Remove layer", (layer_request){LAYER_REMOVE, .id = ed->world_panel->layer_id});
}

static void add_switch(editor *ed, GtkWidget *row, int32_t id, const char *icon, const char *verb,
                       GCallback clicked) {
    g_autofree char *name = g_strdup_printf("%s %s", verb, layer_of(ed, id).name);
    GtkWidget *button = ui_add(row, ui_icon_button(icon, name, NULL, NULL, ed));
    ui_set_number(button, id);
    g_signal_connect(button, "clicked", clicked, ed);
}

static void list_layers(editor *ed) {
    world_panel *self = ed->world_panel;
    const karst_snapshot *snapshot = editor_snapshot(ed);
    const int32_t count = karst_snapshot_layer_count(snapshot);
    GString *content = g_string_new("");
    for (int32_t i = 0; i < count; i++) {
        const int32_t id = karst_snapshot_layer_at(snapshot, i);
        const karst_layer layer = layer_of(ed, id);
        g_string_append_printf(content, "%d %d %d %s\n", id, layer.hidden, layer.locked,
                               layer.name);
    }
    const bool emptied = renew(&self->layers, content);
    for (int32_t i = count - 1; emptied && i >= 0; i--) { // The topmost first.
        const int32_t id = karst_snapshot_layer_at(snapshot, i);
        const karst_layer layer = layer_of(ed, id);
        GtkWidget *row = ui_add(self->layers.box, ui_row(0, NULL));
        add_entry(row, NULL, layer.name, "Layer", id, G_CALLBACK(layer_clicked), ed);
        if (id != KARST_BASE_LAYER)
            add_switch(ed, row, id, layer.hidden ? "eye-shut" : "eye",
                       layer.hidden ? "Show" : "Hide", G_CALLBACK(eye_clicked));
        add_switch(ed, row, id, layer.locked ? "lock" : "unlock", layer.locked ? "Unlock" : "Lock",
                   G_CALLBACK(lock_clicked));
    }
    self->layer_id = karst_snapshot_active_layer(snapshot);
    self->layer = layer_of(ed, self->layer_id);
    ui_mark_chosen(self->layers.box, self->layer_id);
    form_sync(self->layer_rows);
    gtk_widget_set_visible(self->layer_details, self->layer_id != KARST_BASE_LAYER);
}

// History.

static void step_clicked(GtkButton *button, editor *ed) {
    const size_t wanted = (size_t)ui_number(button);
    karst_error error;
    karst_result result = KARST_OK;
    while (result == KARST_OK && karst_world_undo_count(ed->world) != wanted)
        result = karst_world_undo_count(ed->world) > wanted ? karst_world_undo(ed->world, &error)
                                                            : karst_world_redo(ed->world, &error);
    prompt_check(ed, "That step could not be reached", result, &error);
    editor_refresh(ed, STALE_VALUES);
}

// The name of the step after which `done` steps have been made.
static const char *step_name(const karst_world *world, size_t done) {
    const size_t now = karst_world_undo_count(world);
    if (done == 0) return "Start";
    return done > now ? karst_world_redo_name(world, done - now - 1)
                      : karst_world_undo_name(world, now - done);
}

static void list_history(editor *ed) {
    list *self = &ed->world_panel->history;
    const size_t now = karst_world_undo_count(ed->world), first = now - MIN(now, STEPS_LISTED);
    const size_t last = now + MIN(karst_world_redo_count(ed->world), STEPS_LISTED);
    GString *content = g_string_new("");
    for (size_t done = first; done <= last; done++)
        g_string_append_printf(content, "%zu %d %s\n", done, done > now,
                               step_name(ed->world, done));
    const bool emptied = renew(self, content);
    for (size_t back = 0; emptied && back <= last - first; back++) { // The newest first.
        const size_t done = last - back;
        GtkWidget *button = add_entry(self->box, NULL, step_name(ed->world, done), "Step",
                                      (int)done, G_CALLBACK(step_clicked), ed);
        if (done > now) gtk_widget_add_css_class(button, "undone");
    }
    ui_mark_chosen(self->box, (int)now);
}

void world_panel_refresh(editor *ed) {
    list_materials(ed);
    list_layers(ed);
    list_history(ed);
}

static GtkWidget *add_heading(GtkWidget *column, const char *title) {
    GtkWidget *row = ui_add(column, ui_row(0, NULL));
    ui_add(row, ui_wide(ui_label(title, "heading")));
    return row;
}

static void add_layer_details(editor *ed, GtkWidget *column) {
    world_panel *self = ed->world_panel;
    self->layer_details = ui_add(column, ui_column(4, NULL));
    GtkWidget *row = ui_add(self->layer_details, ui_row(0, NULL));
    gtk_box_set_homogeneous(GTK_BOX(row), true);
    ui_add(row, ui_icon_button("up", "Move the layer up", NULL, raise_layer, ed));
    ui_add(row, ui_icon_button("down", "Move the layer down", NULL, lower_layer, ed));
    ui_add(row, ui_icon_button("merge", "Merge into the layer below", NULL, merge_layer, ed));
    ui_add(row, ui_icon_button("erase", "Clear the layer", NULL, clear_layer, ed));
    ui_add(row, ui_icon_button("trash", "Remove the layer", NULL, remove_layer, ed));
    self->layer_rows = form_view_new(ed, self->layer_details, NULL);
    form_on_change(self->layer_rows, layer_changed, false);
    // Each layer has buttons for these two in the list.
    form_add_table(self->layer_rows, &(form_table){.params = karst_layer_params(),
                                                   .def = &self->layer,
                                                   .except = {{.field = &self->layer.hidden},
                                                              {.field = &self->layer.locked}}});
}

GtkWidget *world_panel_create(editor *ed) {
    world_panel *self = ed->world_panel = g_new0(world_panel, 1);
    GtkWidget *column = ui_column(2, "side");
    GtkWidget *row = add_heading(column, "Materials");
    ui_add(row, ui_icon_button("strata", "Edit the strata", "What lies under the surface",
                               strata_dialog_open, ed));
    ui_add(row, ui_icon_button("pencil", "Edit the material", NULL, material_dialog_edit, ed));
    ui_add(row, ui_icon_button("plus", "Add a material", NULL, material_dialog_add, ed));
    self->materials.box = ui_add(column, ui_column(0, "list"));

    row = add_heading(column, "Edit layers");
    gtk_widget_set_margin_top(row, 8);
    ui_add(row, ui_icon_button("plus", "Add a layer",
                               "Add a layer, to sculpt and paint without changing what is below",
                               add_layer, ed));
    self->layers.box = ui_add(column, ui_column(0, "list"));
    add_layer_details(ed, column);

    gtk_widget_set_margin_top(add_heading(column, "History"), 12);
    self->history.box = ui_add(column, ui_column(0, "list"));
    gtk_widget_set_margin_top(self->history.box, 4);
    return ui_scroller(column);
}
