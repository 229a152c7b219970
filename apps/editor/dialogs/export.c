#include <karst/export.h>
#include <karst/heightmap.h>
#include <karst/manage.h>

#include "dialogs.h"
#include "document/assets.h"
#include "ui/form_view.h"
#include "ui/sheet.h"
#include "ui/widgets.h"
#include "workspace/form_table.h"
#include "workspace/task.h"

// Erosion's maps are in the order of karst_erosion_map, and engines in that of karst_engine.
typedef enum product {
    MESH,
    PATCHES,
    ENGINE,
    HEIGHTS,
    WEIGHTS,
    HOLES,
    PLANTS,
    PICTURE,
    FLOW,
    WEAR,
    DEPOSIT,
    PRODUCTS
} product;

static const char *const formats[PRODUCTS][6] = {[MESH] = {"GLB", "OBJ", "STL"},
                                                 [PATCHES] = {"GLB", "OBJ", "STL"},
                                                 [ENGINE] = {"Unreal", "Unity", "Godot"},
                                                 [HEIGHTS] = {"PNG", "R16", "RAW", "TIF", "EXR"},
                                                 [WEIGHTS] = {"PNG", "TIF"},
                                                 [HOLES] = {"PNG", "TIF"},
                                                 [PLANTS] = {"CSV"},
                                                 [PICTURE] = {"PNG"},
                                                 [FLOW] = {"PNG", "R16", "RAW", "TIF", "EXR"},
                                                 [WEAR] = {"PNG", "R16", "RAW", "TIF", "EXR"},
                                                 [DEPOSIT] = {"PNG", "R16", "RAW", "TIF", "EXR"}};

// What the last export was. A level is exported after each revision, so the next starts from it.
typedef struct last_export {
    product product;
    int32_t format;
    karst_export_def mesh;
    karst_image_def image;
} last_export;

typedef struct dialog {
    product product;
    int32_t format;
    karst_export_def mesh;
    karst_image_def image;
    karst_picture_def picture;
    int32_t materials[4];
    karst_rect selection;
    karst_bool selection_only;
    const karst_snapshot *snapshot;
    char *path, *folder;
    sheet *sheet;
    GtkWidget *options;
} dialog;

static void close_dialog(void *data) {
    dialog *self = data;
    karst_snapshot_release(self->snapshot);
    g_free(self->path);
    g_free(self->folder);
    g_free(self);
}

static void set_area(dialog *self) {
    self->mesh.region = karst_export_def_default().region;
    self->image.rect = karst_image_def_default().rect;
    if (!self->selection_only) return;
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(self->snapshot, &info);
    const karst_rect quads = {self->selection.x, self->selection.z, self->selection.width - 1,
                              self->selection.height - 1};
    self->image.rect = self->product == HOLES ? quads : self->selection;
    karst_box *region = &self->mesh.region;
    region->min.x = info.origin_x_m + quads.x * info.spacing_x_m;
    region->min.z = info.origin_z_m + quads.z * info.spacing_z_m;
    region->max.x = region->min.x + quads.width * info.spacing_x_m;
    region->max.z = region->min.z + quads.height * info.spacing_z_m;
}

// Of the mask that goes with patches.
static char *holes_path(const dialog *self) {
    return g_strdup_printf("%.*s_holes.png", (int)(strrchr(self->path, '.') - self->path),
                           self->path);
}

static bool is_glb(const void *data) {
    const dialog *self = data;
    return self->product != ENGINE && g_str_equal(formats[self->product][self->format], "GLB");
}

static bool bakes(const void *data) {
    const dialog *self = data;
    return self->product == ENGINE || (is_glb(self) && self->mesh.bake);
}

static karst_result write_file(void *data, karst_progress progress, karst_error *error) {
    dialog *self = data;
    const karst_snapshot *world = self->snapshot;
    const char *path = self->path;
    self->mesh.progress = self->image.progress = self->picture.progress = progress;
    self->mesh.texture_folder = self->folder;
    if (!is_glb(self)) self->mesh.bake = self->mesh.cover = false;
    if (!bakes(self)) self->mesh.texel_m = 0;
    set_area(self);
    g_autofree char *mask = self->product == PATCHES ? holes_path(self) : NULL;
    int32_t materials[4];
    size_t count = 0;
    for (int i = 0; i < 4; i++)
        if (self->materials[i]) materials[count++] = self->materials[i];
    switch (self->product) {
    case MESH: return karst_snapshot_export_mesh(world, path, &self->mesh, NULL, error);
    case PATCHES: return karst_snapshot_export_patches(world, path, mask, &self->mesh, NULL, error);
    case ENGINE:
        return karst_snapshot_export_engine(world, path, (karst_engine)self->format, &self->mesh,
                                            NULL, error);
    case HEIGHTS: return karst_snapshot_export_heights(world, path, &self->image, error);
    case WEIGHTS:
        return karst_snapshot_export_weights(world, path, materials, count, &self->image, error);
    case HOLES: return karst_snapshot_export_holes(world, path, &self->image, error);
    case FLOW:
    case WEAR:
    case DEPOSIT:
        return karst_snapshot_export_erosion(world, path, (karst_erosion_map)(self->product - FLOW),
                                             &self->image, error);
    case PLANTS: return karst_snapshot_export_plants(world, path, &self->mesh, NULL, error);
    default: return karst_snapshot_render_png(world, path, &self->picture, error);
    }
}

static void written(editor *ed, void *data, karst_result result, const karst_error *error) {
    dialog *self = data;
    if (!prompt_check(ed, "The export failed", result, error)) return;
    if (!ed->last_export) ed->last_export = g_new(last_export, 1);
    *ed->last_export = (last_export){self->product, self->format, self->mesh, self->image};
    g_autofree char *where = g_filename_display_name(self->path);
    g_autofree char *name = g_filename_display_basename(self->path);
    g_autofree char *notes = editor_take_notes(ed);
    g_autofree char *title = g_strdup_printf("Exported %s", name);
    const char *steps = self->product == ENGINE ? " Its steps.txt says how to import it." : "";
    sheet_close(self->sheet); // Which frees `self`.

    // The notes hold numbers that another program will ask for, so they wait to be read.
    g_autofree char *text =
        g_strdup_printf("%s\n\nIt is at %s.%s", notes ? notes : "", where, steps);
    if (notes)
        prompt_tell(ed, title, text);
    else
        prompt_toast(ed, "Exported %s.%s", where, steps);
}

static void start(editor *ed, void *data) {
    task_run(ed, "Exporting", write_file, written, data);
}

// The chooser has asked about one file only.
static void confirm_holes(editor *ed, void *data) {
    const dialog *self = data;
    g_autofree char *mask = holes_path(self);
    if (self->product == PATCHES)
        prompt_confirm_replace(ed, mask, start, data);
    else
        start(ed, data);
}

static void chosen(editor *ed, const char *const *paths, void *data) {
    dialog *self = data;
    g_autofree char *name = g_path_get_basename(paths[0]);
    const bool bare = !strchr(name, '.');
    g_free(self->path);
    g_autofree char *extension = g_ascii_strdown(formats[self->product][self->format], -1);
    self->path = g_strconcat(paths[0], bare ? "." : NULL, extension, NULL);
    if (bare)
        prompt_confirm_replace(ed, self->path, confirm_holes, self);
    else
        confirm_holes(ed, self);
}

// An export gets a folder of its own inside the chosen one, unless that is an earlier export.
static void folder_chosen(editor *ed, const char *const *paths, void *data) {
    dialog *self = data;
    g_autofree char *engine = g_ascii_strdown(formats[ENGINE][self->format], -1);
    g_autofree char *name = g_strdup_printf("%s_%s", document_name(ed), engine);
    g_autofree char *earlier = g_build_filename(paths[0], "karst.json", NULL);
    g_free(self->path);
    self->path =
        g_build_filename(paths[0], g_file_test(earlier, G_FILE_TEST_EXISTS) ? NULL : name, NULL);
    g_autofree char *manifest = g_build_filename(self->path, "karst.json", NULL);
    prompt_confirm_replace(ed, manifest, start, self);
}

static void accepted(editor *ed, void *data) {
    const dialog *self = data;
    if (self->product == ENGINE) {
        prompt_choose_file(ed, &(file_request){.title = "Export into",
                                               .chosen = folder_chosen,
                                               .data = data,
                                               .kind = FILES_EXPORTS});
        return;
    }
    const char *format = formats[self->product][self->format];
    g_autofree char *extension = g_ascii_strdown(format, -1);
    g_autofree char *name = g_strdup_printf("%s.%s", document_name(ed), extension);
    prompt_choose_file(ed, &(file_request){"Export to", name, format, extension, false, chosen,
                                           data, FILES_EXPORTS});
}

static form_table table_of(dialog *self) {
    switch (self->product) {
    case MESH: return (form_table){karst_export_params(), &self->mesh, .purpose = "mesh"};
    case PATCHES: return (form_table){karst_export_params(), &self->mesh, .purpose = "patches"};
    case ENGINE: return (form_table){karst_export_params(), &self->mesh, .purpose = "engine"};
    case PLANTS: return (form_table){karst_export_params(), &self->mesh, .purpose = "plants"};
    case FLOW:
    case WEAR:
    case DEPOSIT:
    case HEIGHTS: return (form_table){karst_image_params(), &self->image, .purpose = "heights"};
    case WEIGHTS: return (form_table){karst_image_params(), &self->image, .purpose = "weights"};
    case HOLES: return (form_table){karst_image_params(), &self->image, .purpose = "holes"};
    default: return (form_table){karst_picture_params(), .def = &self->picture};
    }
}

static void add_options(editor *ed, dialog *self) {
    static const char *const channels[] = {"Material", "Second", "Third", "Fourth"};
    ui_empty(self->options);
    form *rows = form_view_new(ed, self->options, self);
    form_on_change(rows, NULL, false);
    if (self->product == ENGINE)
        form_choice(rows, "Engine", &self->format, formats[ENGINE],
                    "Whose sizes and axes the files get.");
    else
        form_choice(rows, "Format", &self->format, formats[self->product], "Of the file.");
    if (self->selection.width && self->product != PATCHES && self->product != PICTURE)
        form_flag(rows, "Only the selection", &self->selection_only,
                  "The rectangle around the selected components.");
    for (int i = 0; i < 4 && self->product == WEIGHTS; i++) // All but the first may be none.
        form_material(rows, channels[i], &self->materials[i], i ? "none" : NULL,
                      "One gives grey; more give red, green, blue and alpha.");
    form_table table = table_of(self);
    table.except[0].field = &self->mesh.texture_folder; // It is the world's.
    form_add_table(rows, &table);
    form_show_if(rows, &self->mesh.bake, is_glb);
    form_show_if(rows, &self->mesh.cover, is_glb);
    form_show_if(rows, &self->mesh.plant_nodes, is_glb);
    form_show_if(rows, &self->mesh.texel_m, bakes);
    if (self->product == PATCHES)
        form_note(rows, "For engines with their own heightfield. The holes that the mesh fits are "
                        "written beside it, as NAME_holes.png.");
}

static void product_changed(editor *ed, void *data) {
    ((dialog *)data)->format = 0;
    add_options(ed, data);
}

static void take_view(const editor *ed, dialog *self) {
    karst_picture_def *picture = &self->picture;
    self->mesh.eye = picture->eye = ed->camera.eye;
    picture->target = camera_target(&ed->camera);
    picture->has_eye = picture->has_target = true;
    picture->field_of_view_deg = ed->camera.field_of_view_deg;
    picture->texture_folder = self->folder;
    picture->sun = look_sun(&ed->look);
    picture->has_haze = picture->has_clouds = true;
    picture->haze = ed->look.sky.haze;
    picture->clouds = ed->look.sky.clouds;
    picture->horizon = ed->look.sky.horizon;
    picture->lamp = ed->look.lamp;
    if (!ed->look.cut) return;
    picture->section_at = ed->look.cut_at;
    picture->section_normal = ed->look.cut_normal;
}

void export_dialog_open(editor *ed) {
    // What is exported names textures and models as the world's file does.
    g_autofree char *folder = document_folder(ed);
    const karst_snapshot *as_saved = NULL;
    karst_error error;
    if (!prompt_check(
            ed, "The export failed",
            assets_move(editor_snapshot(ed), document_origin(ed)->home, folder, &as_saved, &error),
            &error))
        return;
    dialog *self = g_new(dialog, 1);
    const last_export first = {MESH, 0, karst_export_def_default(), karst_image_def_default()};
    const last_export *last = ed->last_export ? ed->last_export : &first;
    *self = (dialog){.product = last->product,
                     .format = last->format,
                     .mesh = last->mesh,
                     .image = last->image,
                     .picture = karst_picture_def_default(),
                     .materials = {ed->material},
                     .selection = editor_selection(ed),
                     .snapshot = as_saved,
                     .folder = g_steal_pointer(&folder)};
    take_view(ed, self);

    self->sheet = sheet_open(ed, "Export", NULL, self, close_dialog);
    form *rows = form_view_new(ed, sheet_body(self->sheet), self);
    form_on_change(rows, product_changed, false);
    form_choice(rows, "What", &self->product,
                (const char *[]){"the ground as a mesh", "only the dug places, as a mesh",
                                 "a folder for a game engine", "a heightmap", "paint weights",
                                 "the mask of holes", "a list of the plants",
                                 "a picture of this view", "the flow of erosion",
                                 "the wear of erosion", "the deposit of erosion", NULL},
                "What to write.");
    self->options = ui_add(sheet_body(self->sheet), ui_column(5, NULL));
    add_options(ed, self);
    sheet_button(self->sheet, "Cancel", ANSWER_ESCAPE, NULL);
    sheet_button(self->sheet, "Export…", ANSWER_DEFAULT | ANSWER_STAY, accepted);
}
