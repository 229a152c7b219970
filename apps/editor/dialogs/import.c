// import.c: reads a heightmap, shows it with the scale that it would get, and makes a world of it
// or lays it over the open one. A file that cannot be read keeps the sheet open, since the options
// for reading may be what it lacks.
#include <karst/heightmap.h>
#include <karst/paging.h>
#include <karst/rules.h>

#include "base/text.h"
#include "dialogs.h"
#include "document/files.h"
#include "ui/form_view.h"
#include "ui/sheet.h"
#include "ui/widgets.h"
#include "workspace/form_table.h"
#include "workspace/sight.h"
#include "workspace/task.h"

typedef enum purpose { AS_WORLD, AS_HEIGHTS, AS_PAINT, AS_SPLAT } purpose;

typedef struct dialog {
    editor *editor;
    char **paths;
    karst_read_def reading;
    karst_import_def def;
    purpose purpose;
    int32_t materials[4];
    karst_rect selection;
    karst_bool fits_selection;
    karst_heightmap *map, *fresh;
    karst_heightmap_info info;
    karst_world *world;
    sheet *sheet;
    GtkWidget *picture, *caption, *notes, *accept;
    form *rows; // Those in `options`.
    GtkWidget *options, *reading_fold;
    karst_import_def suggested; // Its range and spacing count as not typed while `def` has them.
} dialog;

static void close_dialog(void *data) {
    dialog *self = data;
    karst_heightmap_destroy(self->map);
    g_strfreev(self->paths);
    g_free(self);
}

static void flip(uint16_t *values, int32_t width, int32_t height, const karst_import_def *def) {
    g_autofree uint16_t *copy = g_memdup2(values, (size_t)(width * height) * sizeof *values);
    for (int32_t z = 0; z < height; z++)
        for (int32_t x = 0; x < width; x++)
            values[z * width + x] = copy[(def->flip_z ? height - 1 - z : z) * width +
                                         (def->flip_x ? width - 1 - x : x)];
}

static bool is_range_typed(const dialog *self) {
    return self->def.low_m != self->suggested.low_m || self->def.high_m != self->suggested.high_m;
}

static bool is_spacing_typed(const dialog *self) {
    return self->def.spacing_x_m != self->suggested.spacing_x_m ||
           self->def.spacing_z_m != self->suggested.spacing_z_m;
}

static karst_point size_on_ground(const dialog *self) {
    const karst_import_def *def = &self->def;
    if (self->purpose != AS_WORLD) { // It is stretched to fit.
        const karst_world_info world = editor_info(self->editor);
        const karst_rect area = self->fits_selection ? self->selection : world.vertices;
        return point((area.width - 1) * world.spacing_x_m, 0.0,
                     (area.height - 1) * world.spacing_z_m);
    }
    // A file that knows its own size keeps that when it is resampled.
    const bool knows_size = !is_spacing_typed(self) && !g_str_equal(self->info.cell_unit, "none");
    const int32_t columns = def->width && !knows_size ? def->width : self->info.width;
    const int32_t rows = def->height && !knows_size ? def->height : self->info.height;
    return point((columns - 1) * def->spacing_x_m, 0.0, (rows - 1) * def->spacing_z_m);
}

static double metres_of(const dialog *self, double stored) {
    const karst_heightmap_info *info = &self->info;
    if (info->full_scale == 0.0) return info->base_m + stored * info->unit_m;
    return self->def.low_m + stored / info->full_scale * (self->def.high_m - self->def.low_m);
}

static void show_preview(dialog *self) {
    const karst_heightmap_info *info = &self->info;
    const karst_point size = size_on_ground(self);
    int32_t width = 0, height = 0;
    preview_fit(size.x, size.z, &width, &height);
    g_autofree uint16_t *values = g_new(uint16_t, (size_t)(width * height));
    if (karst_heightmap_resample(self->map, width, height, true, values, NULL) != KARST_OK) return;
    flip(values, width, height, &self->def);
    const double least_m = metres_of(self, info->min), most_m = metres_of(self, info->max);
    if (most_m < least_m) // The numbers are depths.
        for (int32_t i = 0; i < width * height; i++) values[i] = (uint16_t)(UINT16_MAX - values[i]);
    const double slope = preview_show(self->picture, values, width, height, size.x / (width - 1),
                                      fabs(most_m - least_m));

    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%s, %d × %d values of %d bits.\n%.6g × %.6g m", info->format,
                    info->width, info->height, info->depth, size.x, size.z);
    if (self->purpose <= AS_HEIGHTS) // Paint has no heights.
        g_string_append_printf(text, ", from %.0f to %.0f m high.\nThe mean slope is about %.0f°",
                               fmin(least_m, most_m), fmax(least_m, most_m), slope);
    if (self->purpose <= AS_HEIGHTS && slope > 40.0)
        g_string_append_printf(text, ". That is steep: try %sa narrower range",
                               self->purpose == AS_WORLD ? "a wider spacing or " : "");
    karst_place place = {.size = sizeof place};
    if (karst_heightmap_place(self->map, &place)) {
        g_autofree char *where = text_place(&place, 0.0, 0.0);
        g_string_append_printf(text, ".\nIt starts at %s", where);
    }
    ui_set_text(self->caption, "%s.", text->str);
}

static void changed(editor *ed G_GNUC_UNUSED, void *data) {
    dialog *self = data;
    if (self->def.spacing_x_m == 0.0) { // It has been emptied.
        self->def.spacing_x_m = self->suggested.spacing_x_m;
        self->def.spacing_z_m = self->suggested.spacing_z_m;
        form_sync(self->rows);
    }
    if (self->map) show_preview(self);
}

// Shows what the library would choose where nothing has been typed.
static void suggest_scale(const editor *ed, dialog *self) {
    karst_import_def *def = &self->def, *suggested = &self->suggested;
    const karst_world_def fresh = karst_world_def_default();
    if (!is_range_typed(self)) {
        def->low_m = suggested->low_m =
            self->purpose == AS_WORLD ? fresh.low_m : editor_info(ed).low_m;
        def->high_m = suggested->high_m =
            self->purpose == AS_WORLD ? fresh.high_m : editor_info(ed).high_m;
    }
    if (!is_spacing_typed(self)) {
        def->spacing_x_m = suggested->spacing_x_m =
            self->info.spacing_x_m > 0.0 ? self->info.spacing_x_m : 1.0;
        def->spacing_z_m = suggested->spacing_z_m =
            self->info.spacing_z_m > 0.0 ? self->info.spacing_z_m : 1.0;
    }
}

// The rows that depend on the purpose and the file.
static void list_options(editor *ed, void *data) {
    static const char *const purposes[] = {
        [AS_WORLD] = "world", [AS_HEIGHTS] = "heights", [AS_PAINT] = "paint", [AS_SPLAT] = "paint"};
    static const char *const channels[] = {"Material", "Green", "Blue", "Alpha"};
    dialog *self = data;
    ui_empty(self->options);
    suggest_scale(ed, self);
    form *rows = self->rows = form_view_new(ed, self->options, self);
    form_on_change(rows, changed, false);
    if (self->purpose != AS_WORLD && self->selection.width)
        form_flag(rows, "Fit to the selection", &self->fits_selection,
                  "Stretches it over the rectangle around the selected components.");
    if (self->purpose >= AS_PAINT)
        form_material(rows, channels[0], &self->materials[0], "none",
                      "What a grey image paints, or the red of a splat map.");
    for (int i = 1; i < 4 && self->purpose == AS_SPLAT; i++)
        form_material(rows, channels[i], &self->materials[i], "none", "What this channel paints.");
    form_table table = {karst_import_params(), &self->def, .purpose = purposes[self->purpose]};
    if (self->info.full_scale == 0.0) table.except[0].field = &self->def.low_m; // It holds metres.
    form_add_table(rows, &table);
    gtk_widget_set_visible(self->options, self->map != NULL);
    gtk_widget_set_sensitive(self->accept, self->map != NULL);
    changed(ed, self);
}

// Reading.

static karst_result read_files(void *data, karst_progress progress, karst_error *error) {
    dialog *self = data;
    karst_read_def def = self->reading;
    def.progress = progress;
    return karst_heightmap_read_tiles((const char *const *)self->paths, g_strv_length(self->paths),
                                      &def, &self->fresh, error);
}

static void files_read(editor *ed, void *data, karst_result result, const karst_error *error) {
    dialog *self = data;
    karst_heightmap_destroy(self->map);
    self->map = g_steal_pointer(&self->fresh);
    g_autofree char *notes = editor_take_notes(ed), *folder = g_path_get_dirname(self->paths[0]);
    g_autofree char *prefix = g_strconcat(folder, "/", NULL);
    g_autoptr(GString) brief = g_string_new(notes);
    g_string_replace(brief, prefix, "", 0);
    ui_set_text(self->notes, "%s", brief->str);
    if (result == KARST_OK) {
        karst_heightmap_get_info(self->map, &self->info);
        gtk_widget_remove_css_class(self->caption, "warning-text");
    } else {
        g_autofree char *cause = text_sentence(error->message);
        ui_set_text(self->caption, "%s.", cause);
        gtk_widget_add_css_class(self->caption, "warning-text");
        gtk_picture_set_paintable(GTK_PICTURE(self->picture), NULL);
        gtk_expander_set_expanded(GTK_EXPANDER(self->reading_fold), true);
    }
    list_options(ed, self);
}

static void reread(editor *ed, void *data) {
    if (!ed->task && g_list_find(ed->sheets, ((dialog *)data)->sheet))
        task_run(ed, "Reading the heightmap", read_files, files_read, data);
}

// Importing.

// Its default paint comes as rules, which follow the ground as it is edited.
static karst_result import_world(dialog *self, karst_import_def def, karst_error *error) {
    const bool paint = def.paint;
    def.paint = false;
    TRY(karst_world_import(self->map, &def, &self->world, error));
    karst_world_set_progress(self->world, def.progress);
    const karst_result result =
        paint ? karst_world_paint_default_rules(self->world, error) : KARST_OK;
    karst_world_set_progress(self->world, (karst_progress){0});
    karst_world_clear_history(self->world);
    return result;
}

static karst_result import(void *data, karst_progress progress, karst_error *error) {
    dialog *self = data;
    karst_import_def def = self->def;
    def.progress = progress;
    if (!is_range_typed(self) || self->info.full_scale == 0.0) def.low_m = def.high_m = 0.0;
    if (!is_spacing_typed(self)) def.spacing_x_m = def.spacing_z_m = 0.0;
    if (self->purpose != AS_WORLD) { // These may have been typed before the purpose was changed.
        def.spacing_x_m = def.spacing_z_m = 0.0;
        def.width = def.height = 0;
    }
    const karst_heightmap *map = self->map;
    const karst_rect area = self->fits_selection ? self->selection : karst_rect_whole();
    switch (self->purpose) {
    case AS_WORLD: return import_world(self, def, error);
    case AS_HEIGHTS: return karst_world_import_heights(self->world, map, area, &def, error);
    case AS_PAINT:
        return karst_world_import_weights(self->world, &map, self->materials, 1, area, &def, error);
    default:
        return karst_world_import_splat(self->world, self->paths[0], self->materials,
                                        (size_t)self->info.channels, area, &def, error);
    }
}

static void imported(editor *ed, void *data, karst_result result, const karst_error *error) {
    dialog *self = data;
    karst_world *world = g_steal_pointer(&self->world);
    karst_error late;
    bool done = prompt_check(ed, "The import failed", result, error);
    if (done && self->purpose == AS_WORLD) {
        g_autofree char *name = text_stem(self->paths[0]);
        g_autofree char *whole = g_canonicalize_filename(self->paths[0], NULL);
        g_autofree char *folder = g_path_get_dirname(whole);
        settings_set_folder(ed, FILES_WORLDS, folder);
        files_adopt(ed, g_steal_pointer(&world), &(origin){.name = name}, false);
    } else if (done) {
        const char *name = self->purpose == AS_HEIGHTS ? "Import heights" : "Import paint";
        done = prompt_check(ed, "The import failed", task_commit(ed, name, world, &late), &late);
    }
    karst_world_destroy(world);
    if (!done) return;
    if (self->purpose == AS_HEIGHTS) sight_frame_all(ed);
    sheet_close(self->sheet);
    // The notes on range and spacing only repeat the sheet.
    g_autofree char *notes = editor_take_notes(ed);
    g_auto(GStrv) lines = g_strsplit(notes ? notes : "", "\n", 0);
    for (char **line = lines; *line; line++)
        if (!g_str_has_prefix(*line, "Range ") && !g_str_has_prefix(*line, "Spacing "))
            karst_context_note(ed->context, "%.*s", (int)strlen(*line) - 1, *line);
}

static void start_import(editor *ed, void *data) {
    task_run(ed, "Importing", import, imported, data);
}

static void accepted(editor *ed, void *data) {
    dialog *self = data;
    karst_error error;
    if (!self->map || ed->task) return;
    if (self->purpose == AS_WORLD)
        files_guard(ed, start_import, self, NULL);
    else if (prompt_check(ed, "The import failed",
                          karst_world_from_snapshot(editor_snapshot(ed), &self->world, &error),
                          &error))
        start_import(ed, self);
}

// The sheet.

static void add_options(dialog *self, GtkWidget *column) {
    form *rows = form_view_new(self->editor, column, self);
    form_on_change(rows, list_options, false);
    form_choice(rows, "Use as", &self->purpose,
                (const char *[]){"a new world", "this world's heights", "one material's paint",
                                 "a splat map", NULL},
                "All but a new world are stretched over the open landscape.");
    self->options = ui_add(column, ui_column(0, NULL));

    // Few files need these, so they stay folded away until one cannot be read.
    GtkWidget *inside = ui_column(0, NULL);
    gtk_widget_set_margin_top(inside, 5);
    self->reading_fold = ui_add(column, gtk_expander_new("Reading the file"));
    ui_name(self->reading_fold, "Reading the file");
    gtk_expander_set_child(GTK_EXPANDER(self->reading_fold), inside);
    rows = form_view_new(self->editor, inside, self);
    form_on_change(rows, reread, false);
    form_params(rows, karst_read_params(), &self->reading);
}

void import_dialog_open(editor *ed, const char *const *paths) {
    dialog *self = g_new(dialog, 1);
    *self = (dialog){.editor = ed,
                     .paths = g_strdupv((char **)paths),
                     .reading = karst_read_def_default(),
                     .def = karst_import_def_default(),
                     .suggested = karst_import_def_default(),
                     .materials = {ed->material},
                     .selection = editor_selection(ed),
                     .info.size = sizeof self->info};
    self->reading.context = ed->context;
    self->reading.memory_bytes = ed->memory_bytes;
    g_autofree char *name = g_filename_display_basename(paths[0]);
    g_autofree char *title = paths[1]
                                 ? g_strdup_printf("Import %u tiles", g_strv_length(self->paths))
                                 : g_strdup_printf("Import %s", name);
    self->sheet = sheet_open(ed, title, NULL, self, close_dialog);
    GtkWidget *row = ui_add(sheet_body(self->sheet), ui_row(22, NULL));
    self->picture = preview_add(row, &self->caption);
    self->notes = ui_add(gtk_widget_get_parent(self->caption), ui_paragraph("", "note"));
    GtkWidget *column = ui_add(row, ui_column(5, NULL));
    gtk_widget_set_size_request(column, 290, -1);
    add_options(self, column);
    sheet_button(self->sheet, "Cancel", ANSWER_ESCAPE, NULL);
    self->accept = sheet_button(self->sheet, "Import", ANSWER_DEFAULT | ANSWER_STAY, accepted);
    reread(ed, self);
}

static void chosen(editor *ed, const char *const *paths, void *data G_GNUC_UNUSED) {
    import_dialog_open(ed, paths);
}

void import_dialog_choose(editor *ed) {
    prompt_choose_file(ed, &(file_request){"Import a heightmap, or a set of tiles", NULL,
                                           "Heightmaps", prompt_heightmap_extensions(), true,
                                           chosen, NULL, FILES_ART});
}
