// plant_table.c: writes plants as CSV, one row each.
#include <string.h>

#include "mesh/json.h"
#include "mesh/plants.h"

#define ROWS_A_REPORT 4096

typedef struct table {
    const karst_snapshot *snapshot;
    const karst_export_def *def;
    karst_output *output;
    kf_json row; // JSON's numbers are exact and ignore the locale, which is what CSV needs too.
    size_t rows, total;
    karst_result result;
    karst_error *error;
} table;

// A leading apostrophe keeps a spreadsheet from running a name as a formula.
static void add_text(kf_json *row, const char *text) {
    const bool quoted = strpbrk(text, ",\"\r\n") != NULL;
    kf_json_print(row, ",%s%s", quoted ? "\"" : "",
                  text[0] && strchr("=+-@\t\r", text[0]) ? "'" : "");
    for (; *text; text++) kf_json_bytes(row, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    if (quoted) kf_json_print(row, "\"");
}

static void add_numbers(kf_json *row, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        kf_json_print(row, ",");
        kf_json_number(row, values[i] + 0.0); // Adding zero turns -0 into 0.
    }
}

static karst_result write_row(table *t, const karst_plant *plant) {
    if (t->rows % ROWS_A_REPORT == 0)
        KF_TRY(kf_progress(t->def->progress, "Writing plants", (double)t->rows / (double)t->total,
                           t->error));
    t->rows++;
    karst_plant_kind kind = karst_plant_kind_default();
    karst_snapshot_plant_kind(t->snapshot, plant->kind, &kind);
    const kf_glb_node node = kf_plant_node(plant, t->def);
    t->row.length = 0;
    kf_json_print(&t->row, "%llu", (unsigned long long)plant->id);
    add_text(&t->row, kind.name);
    add_numbers(&t->row, node.translation, 3);
    add_numbers(&t->row, node.rotation, 4);
    add_numbers(&t->row, &node.scale, 1);
    add_text(&t->row, kind.model);
    kf_json_print(&t->row, "\r\n");
    if (t->row.starved) return KF_NO_MEMORY(t->error);
    return karst_output_write(t->output, t->row.text, t->row.length, t->error);
}

static bool take(void *user, const karst_plant *plant) {
    table *t = user;
    t->result = write_row(t, plant);
    return t->result == KARST_OK;
}

karst_result karst_snapshot_export_plants(const karst_snapshot *snapshot, const char *path,
                                          const karst_export_def *def, size_t *count,
                                          karst_error *error) {
    static const char head[] = "id,kind,x,y,z,qx,qy,qz,qw,scale,model\r\n";
    karst_context *context = karst_snapshot_context(snapshot);
    karst_export_def full = karst_export_def_default();
    if (!path || !kf_has_extension(path, ".csv"))
        return KF_FAIL(error, KARST_ERR_ARGUMENT, "%s must end in .csv", path ? path : "the path");
    KF_TRY(karst_def_read(&full, sizeof full, def, error));
    KF_TRY(karst_params_check(karst_export_params(), &full, error));
    const karst_box box = full.region;
    if (!(box.min.x <= box.max.x && box.min.y <= box.max.y && box.min.z <= box.max.z))
        return KF_FAIL(error, KARST_ERR_ARGUMENT,
                       "region must be made of numbers, with min no greater than max");
    table t = {.snapshot = snapshot,
               .def = &full,
               .row = {.context = context},
               .total = karst_snapshot_plant_count(snapshot, 0),
               .error = error};
    KF_TRY(karst_output_begin(context, path, &t.output, error));
    t.result = karst_output_write(t.output, head, sizeof head - 1, error);
    if (t.result == KARST_OK) karst_snapshot_plants(snapshot, box, take, &t);
    karst_context_free(context, t.row.text);
    KF_TRY(kf_output_finish(t.output, t.result, error));
    if (count) *count = t.rows;
    return KARST_OK;
}
