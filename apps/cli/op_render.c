// op_render.c: the options of a picture.
#include "op_render.h"

#include <math.h>

#define AT(field) offsetof(render_request, field)

static const char *const qualities[] = {"low", "medium", "high", NULL};

static const option items[] = {
    {"eye", OPTION_NUMBERS, AT(def.eye), "X,Y,Z",
     "where the camera is (default: it frames the world)", .min = -1e9, .max = 1e9, .count = 3,
     .separator = ','},
    {"target", OPTION_NUMBERS, AT(def.target), "X,Y,Z", "what it looks at", .min = -1e9, .max = 1e9,
     .count = 3, .separator = ','},
    {"size", OPTION_WHOLES, AT(def.width), "N|WxH", "pixels (default 1280x800)", .min = 1,
     .max = KARST_MAX_PICTURE_SIDE, .count = 2, .separator = 'x', .square = true},
    {"cut", OPTION_PLANE, AT(cut), "AXIS=M",
     .help = "cut the world open along a plane, such as z=32"},
    {"fov", OPTION_NUMBERS, AT(def.field_of_view_deg), "DEGREES",
     "top to bottom (default 26 for the whole map, 60 underground, else 45)", .min = 1, .max = 170},
    {"quality", OPTION_CHOICE, AT(def.quality), .help = "of shadows and edges (default high)",
     .choices = qualities},
    {"textures", OPTION_TEXT, AT(def.texture_folder), "FOLDER",
     .help = "where the materials' texture paths start (default: the world's folder)"},
};

const option_table render_options[] = {{items, COUNT(items), 0, 0}, {0}};

render_request render_request_default(karst_progress progress) {
    render_request request = {karst_picture_def_default(), {-1, 0}};
    request.def.eye.x = request.def.target.x = NAN;
    request.def.progress = progress;
    return request;
}

karst_result render_check(const char *path, karst_error *error) {
    if (words_end_with(path, ".png")) return KARST_OK;
    return karst_error_set(error, KARST_ERR_ARGUMENT,
                           "a picture is a PNG, so %s must end with .png", path);
}

karst_result render_world(const karst_snapshot *snapshot, const char *path,
                          const render_request *request, karst_error *error) {
    if (render_check(path, error) != KARST_OK) return KARST_ERR_ARGUMENT;
    karst_picture_def def = request->def;
    def.has_eye = !isnan(def.eye.x);
    def.has_target = !isnan(def.target.x);
    if (!def.has_eye) def.eye.x = 0;
    if (!def.has_target) def.target.x = 0;
    def.cut_axis = (karst_axis)(KARST_AXIS_X + request->cut.axis);
    def.cut_m = request->cut.at_m;
    return karst_snapshot_render_png(snapshot, path, &def, error);
}
