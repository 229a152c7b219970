// materials.c: one material, and the strata under the surface.
#include "dialogs.h"
#include "document/assets.h"
#include "ui/form_view.h"
#include "ui/sheet.h"
#include "ui/widgets.h"
#include "workspace/form_table.h"
#include "workspace/task.h"

typedef struct material_dialog {
    int32_t id; // 0 adds one.
    karst_material material;
    karst_bool built;
    int choosing; // The map whose file is asked for, as assets_map() counts.
    form *rows, *more;
    sheet *sheet;
} material_dialog;

static void keep_material(editor *ed, void *data) {
    material_dialog *self = data;
    karst_material material = self->material;
    for (int map = 0; map < ASSET_MAPS; map++) assets_from_user(ed, assets_map(&material, map));
    karst_error error;
    const karst_result result =
        self->id
            ? karst_world_set_material(ed->world, self->id, &material, &error)
            : karst_world_add_material(ed->world, &material, self->built, &ed->material, &error);
    if (prompt_check(ed, "The material was not changed", result, &error)) sheet_close(self->sheet);
}

typedef struct removal {
    int32_t id, heir;
} removal;

static karst_result remove_material(edit_job *job, karst_error *error) {
    const removal *asked = job->arguments;
    return karst_world_remove_material(job->world, asked->id, asked->heir, error);
}

static void removal_confirmed(editor *ed, void *data) {
    task_edit(ed, "Remove material", remove_material, data, sizeof(removal));
}

static void remove_clicked(editor *ed, void *data) {
    removal *asked = g_new0(removal, 1);
    asked->id = ((const material_dialog *)data)->id;
    karst_material material = {.size = sizeof material};
    karst_snapshot_material(editor_snapshot(ed), asked->id, &material);
    g_autofree char *title = g_strdup_printf("Remove “%s”?", material.name);
    sheet *prompt = sheet_open(ed, title,
                               "Another material takes its place in the paint, the strata and what "
                               "was dug or built. With none, karst chooses.",
                               asked, g_free);
    form_material(form_view_new(ed, sheet_body(prompt), NULL), "Replace with", &asked->heir, "none",
                  "What takes its place.");
    sheet_button(prompt, "Cancel", ANSWER_ESCAPE, NULL);
    sheet_button(prompt, "Remove", ANSWER_DANGER, removal_confirmed);
}

static void texture_chosen(editor *ed, const char *const *paths, void *data) {
    material_dialog *self = data;
    g_autofree char *folder = document_folder(ed);
    if (!assets_take(ed, paths[0], folder, assets_map(&self->material, self->choosing))) return;
    form_sync(self->rows);
    form_sync(self->more);
}

static void choose_map(editor *ed, material_dialog *self, int map) {
    self->choosing = map;
    prompt_choose_file(ed, &(file_request){map ? "Choose a map" : "Choose a texture", NULL,
                                           "PNG and JPEG images", "png jpg jpeg", false,
                                           texture_chosen, self, FILES_ART});
}

static void choose_texture(editor *ed, void *data) {
    choose_map(ed, data, 0);
}

static void choose_normals(editor *ed, void *data) {
    choose_map(ed, data, 1);
}

static void choose_roughness(editor *ed, void *data) {
    choose_map(ed, data, 2);
}

static void choose_height(editor *ed, void *data) {
    choose_map(ed, data, 3);
}

static void choose_occlusion(editor *ed, void *data) {
    choose_map(ed, data, 4);
}

// They follow the texture's own row.
static void add_texture_rows(form *rows) {
    karst_material *material = &((material_dialog *)rows->data)->material;
    form_button(rows, "Choose texture…",
                "The colour image of a set, as PNG or JPEG. The other maps are found beside it.",
                choose_texture);
    form_param(rows, karst_material_params(), material, "texture_m");
    form_param(rows, karst_material_params(), material, "keep_tiling");
}

// Few sets need these, so they are folded away.
static void add_other_maps(editor *ed, material_dialog *self, const form_table *table) {
    GtkWidget *list = ui_column(0, NULL), *scroller = ui_scroller(list);
    gtk_widget_set_size_request(scroller, -1, 200);
    GtkWidget *fold = ui_add(sheet_body(self->sheet), gtk_expander_new("Other maps"));
    ui_name(fold, "Other maps");
    gtk_expander_set_child(GTK_EXPANDER(fold), scroller);
    form *rows = self->more = form_view_new(ed, list, self);
    form_on_change(rows, NULL, false);
    const char *help = "In place of the one that is found beside the texture.";
    form_button(rows, "Choose normal map…", help, choose_normals);
    form_button(rows, "Choose roughness map…", help, choose_roughness);
    form_button(rows, "Choose height map…", help, choose_height);
    form_button(rows, "Choose occlusion map…", help, choose_occlusion);
    form_add_more(rows, table);
}

static void open_material(editor *ed, int32_t id) {
    material_dialog *self = g_new0(material_dialog, 1);
    karst_material *material = &self->material;
    *material = karst_material_default();
    self->id = id;
    if (id) karst_snapshot_material(editor_snapshot(ed), id, material);
    for (int map = 0; map < ASSET_MAPS; map++) assets_to_user(ed, assets_map(material, map));
    self->sheet = sheet_open(ed, id ? "Edit material" : "New material", NULL, self, g_free);
    form *rows = self->rows = form_view_new(ed, sheet_body(self->sheet), self);
    form_on_change(rows, NULL, false);
    const form_table table = {
        .params = karst_material_params(),
        .def = material,
        .except = {{&material->hardness, &material->hardness, add_texture_rows},
                   {.field = &material->texture_m},
                   {.field = &material->keep_tiling}}};
    form_add_plain(rows, &table);
    if (!id) form_flag(rows, "Built", &self->built, "Meshes as sharp boxes, like brick.");
    add_other_maps(ed, self, &table);
    if (id) sheet_button(self->sheet, "Remove", ANSWER_DANGER, remove_clicked);
    sheet_button(self->sheet, "Cancel", ANSWER_ESCAPE, NULL);
    sheet_button(self->sheet, id ? "Apply" : "Add", ANSWER_DEFAULT | ANSWER_STAY, keep_material);
}

void material_dialog_add(editor *ed) {
    open_material(ed, 0);
}

void material_dialog_edit(editor *ed) {
    open_material(ed, ed->material);
}

typedef struct strata_dialog {
    karst_strata strata;
    GtkWidget *list;
    sheet *sheet;
} strata_dialog;

static void list_strata(editor *ed, void *data) {
    strata_dialog *self = data;
    karst_strata *strata = &self->strata;
    ui_empty(self->list);
    form *rows = form_view_new(ed, self->list, self);
    form_on_change(rows, NULL, false);
    for (int32_t i = 0; i < strata->count; i++) {
        g_autofree char *name = g_strdup_printf("Stratum %d", i + 1);
        form_material(rows, name, &strata->materials[i], NULL, "What lies at this depth.");
        if (i + 1 == strata->count) break;
        const double above = i ? strata->to_depth_m[i - 1] : strata->surface_m;
        if (!(strata->to_depth_m[i] > above && strata->to_depth_m[i] < 1e6))
            strata->to_depth_m[i] = above + 5.0;
        form_number(rows, "Down to", &strata->to_depth_m[i], 0, 1e6, "m", "Below the surface.");
    }
}

static void keep_strata(editor *ed, void *data) {
    strata_dialog *self = data;
    karst_error error;
    if (prompt_check(ed, "The strata were not changed",
                     karst_world_set_strata(ed->world, &self->strata, &error), &error))
        sheet_close(self->sheet);
}

void strata_dialog_open(editor *ed) {
    strata_dialog *self = g_new0(strata_dialog, 1);
    self->strata.size = sizeof self->strata;
    karst_snapshot_strata(editor_snapshot(ed), &self->strata);
    self->sheet =
        sheet_open(ed, "Strata", "What a dig finds under the landscape's paint.", self, g_free);
    form *rows = form_view_new(ed, sheet_body(self->sheet), self);
    form_on_change(rows, NULL, false);
    form_number(rows, "Paint", &self->strata.surface_m, 0, 1e4, "m",
                "How thick the landscape's paint is.");
    form_material(rows, "Bedrock", &self->strata.bedrock, NULL,
                  "The metre above the world's floor.");
    form_on_change(rows, list_strata, false);
    form_integer(rows, "Strata", &self->strata.count, 1, KARST_MAX_STRATA, "",
                 "How many there are.");
    self->list = ui_column(0, NULL);
    gtk_widget_set_size_request(ui_add(sheet_body(self->sheet), ui_scroller(self->list)), -1, 220);
    list_strata(ed, self);
    sheet_button(self->sheet, "Cancel", ANSWER_ESCAPE, NULL);
    sheet_button(self->sheet, "Apply", ANSWER_DEFAULT | ANSWER_STAY, keep_strata);
}
