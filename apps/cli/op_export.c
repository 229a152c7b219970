// op_export.c: the options of exporting. The path's extension says whether a mesh is meant.
#include "op_export.h"

#include <karst/landscape.h>
#include <string.h>

#include "materials.h"

#define AT(field) offsetof(export_request, field)
#define GIB 1073741824.0

static const char *const up_axes[] = {"y", "z", NULL};
static const char *const units[] = {"m", "cm", "mm", NULL};

static const option shared_items[] = {
    {"region", OPTION_NUMBERS, AT(region), "X0,Z0,X1,Z1", "only this part of the map, in metres",
     .min = -1e9, .max = 1e9, .count = 4, .separator = ',', .rising = true, .excludes = "mask"},
    {"tile", OPTION_NUMBERS, AT(tile), "N", "write tiles: N metres of mesh, or N values, a side",
     .min = 1e-3, .max = 1e9, .excludes = "mask"},
};

static const option mesh_items[] = {
    {"level", OPTION_WHOLES, AT(mesh.level), "N", "mesh: one level everywhere; 0 is the finest",
     .min = 0, .max = KARST_MAX_LEVEL, .excludes = "eye"},
    {"eye", OPTION_NUMBERS, AT(mesh.eye), "X,Y,Z", "mesh: what a viewer there is shown",
     .min = -1e9, .max = 1e9, .count = 3, .separator = ',', .excludes = "mask"},
    {"detail", OPTION_NUMBERS, AT(mesh.detail), "N",
     "mesh: nodes split within N of their widths of the eye (default 2)", .min = 0, .max = 64},
    {"solid", OPTION_SWITCH, AT(mesh.solid), .help = "mesh: close it with rim and floor",
     .excludes = "mask"},
    {"simplify", OPTION_NUMBERS, AT(mesh.simplify_m), "M",
     "mesh: remove triangles up to this error", .min = 0, .max = 1e6},
    {"name", OPTION_TEXT, AT(mesh.name), "TEXT",
     .help = "mesh: the object's name (default terrain)"},
    {"mask", OPTION_TEXT, AT(mask), "FILE",
     .help = "mesh: only the dug places, and here a mask of the holes that they fit",
     .excludes = "level"},
    {"ground_only", OPTION_SWITCH, AT(mesh.ground_only),
     .help = "mesh: leave water and plants out of a GLB"},
    {"plant_nodes", OPTION_WHOLES, AT(mesh.plant_nodes), "N",
     "mesh: above N plants a GLB uses instancing (default 50000)", .min = 0, .max = 1e9},
    {"max_gib", OPTION_NUMBERS, AT(max_gib), "N", "mesh: refuse a larger output (default 16)",
     .min = 1e-9, .max = 1e9},
};

static const option space_items[] = {
    {"up", OPTION_CHOICE, AT(mesh.up), .help = "mesh, plants: the axis that points up (default y)",
     .choices = up_axes},
    {"unit", OPTION_CHOICE, AT(mesh.unit),
     .help = "mesh, plants: the unit of its numbers (default m)", .choices = units},
};

static const option image_items[] = {
    {"weights", OPTION_LIST, AT(weights), "MATERIAL,...",
     .help = "image: one material's paint, or up to four as RGBA", .excludes = "holes"},
    {"holes", OPTION_SWITCH, AT(holes), .help = "image: the mask of holes, one value a quad"},
    {"flip_x", OPTION_SWITCH, AT(image.flip_x), .help = "image: swap east and west"},
    {"flip_z", OPTION_SWITCH, AT(image.flip_z), .help = "image: swap north and south"},
    {"normalized", OPTION_SWITCH, AT(image.normalized),
     .help = "image: TIFF and EXR heights span the range and are not metres"},
};

const option_table export_options[] = {{shared_items, COUNT(shared_items), 0, 0},
                                       {mesh_items, COUNT(mesh_items), 0, AT(mesh_option)},
                                       {space_items, COUNT(space_items), 0, AT(space_option)},
                                       {image_items, COUNT(image_items), 0, AT(image_option)},
                                       {0}};

export_request export_request_default(karst_progress progress) {
    export_request request = {.mesh = karst_export_def_default(),
                              .image = karst_image_def_default(),
                              .region = {-HUGE_VAL, -HUGE_VAL, HUGE_VAL, HUGE_VAL}};
    request.max_gib = (double)request.mesh.max_bytes / GIB;
    request.mesh.level = -1;
    request.mesh.eye.x = NAN;
    request.mesh.progress = request.image.progress = progress;
    return request;
}

static bool is_plant_list(const char *path) {
    return words_end_with(path, ".csv");
}

static karst_result misplaced(const char *name, const char *meant, const char *path,
                              const char *kind, karst_error *error) {
    return karst_error_set(error, KARST_ERR_ARGUMENT, "%s is for %s, but %s is %s",
                           option_flag(name).text, meant, path, kind);
}

karst_result export_check(const char *path, const export_request *request, karst_error *error) {
    const bool mesh = karst_path_is_mesh(path), plants = is_plant_list(path),
               image = !mesh && !plants;
    if (image && !karst_path_is_heightmap(path) && !request->weights.count && !request->holes)
        return karst_error_set(
            error, KARST_ERR_ARGUMENT,
            "%s has no extension that can be exported: use .glb, .obj or .stl "
            "for a mesh, .png, .r16, .raw, .tif or .exr for heights, or .csv for plants",
            path);
    const char *kind = mesh ? "a mesh" : plants ? "a list of plants" : "an image";
    if (!image && request->image_option)
        return misplaced(request->image_option, "images", path, kind, error);
    if (!mesh && request->mesh_option)
        return misplaced(request->mesh_option, "meshes", path, kind, error);
    if (image && request->space_option)
        return misplaced(request->space_option, "meshes and plants", path, kind, error);
    if (plants && request->tile > 0)
        return misplaced("tile", "meshes and images", path, kind, error);
    if (image && request->tile != floor(request->tile))
        return karst_error_set(error, KARST_ERR_ARGUMENT,
                               "--tile counts an image's values, so it must be whole");
    if (request->mask && strcmp(request->mask, path) == 0)
        return karst_error_set(error, KARST_ERR_ARGUMENT, "--mask must not name the mesh's file");
    return KARST_OK;
}

static karst_box region_of(const export_request *request) {
    const double *sides = request->region;
    return (karst_box){{sides[0], -HUGE_VAL, sides[1]}, {sides[2], HUGE_VAL, sides[3]}};
}

static karst_result export_mesh(const karst_snapshot *snapshot, const char *path,
                                const export_request *request, karst_export_report *report,
                                karst_error *error) {
    karst_export_def def = request->mesh;
    if (def.level >= 0)
        def.levels = KARST_LEVELS_ONE;
    else
        def.level = 0;
    if (!isnan(def.eye.x))
        def.levels = KARST_LEVELS_EYE;
    else
        def.eye.x = 0;
    def.region = region_of(request);
    def.tile_m = request->tile;
    def.max_bytes = (uint64_t)(request->max_gib * GIB);
    if (request->mask)
        return karst_snapshot_export_patches(snapshot, path, request->mask, &def, report, error);
    return karst_snapshot_export_mesh(snapshot, path, &def, report, error);
}

static karst_result export_image(const karst_snapshot *snapshot, const char *path,
                                 const export_request *request, karst_error *error) {
    karst_image_def def = request->image;
    def.tile = (int32_t)request->tile;
    if (isfinite(request->region[0])) {
        def.rect = karst_snapshot_vertices_in(snapshot, region_of(request));
        if (request->holes) def.rect.width--, def.rect.height--;
        if (def.rect.width <= 0 || def.rect.height <= 0)
            return karst_error_set(error, KARST_ERR_ARGUMENT,
                                   "the region holds no %s of the landscape",
                                   request->holes ? "quad" : "vertex");
    }
    if (request->holes) return karst_snapshot_export_holes(snapshot, path, &def, error);
    if (!request->weights.count) return karst_snapshot_export_heights(snapshot, path, &def, error);
    int32_t ids[SPLAT_CHANNELS];
    size_t count;
    if (materials_of_channels(snapshot, &request->weights, ids, &count, error) != KARST_OK)
        return KARST_ERR_ARGUMENT;
    return karst_snapshot_export_weights(snapshot, path, ids, count, &def, error);
}

karst_result export_world(const karst_snapshot *snapshot, const char *path,
                          const export_request *request, karst_export_report *report,
                          karst_error *error) {
    *report = (karst_export_report){.size = sizeof *report};
    if (export_check(path, request, error) != KARST_OK) return KARST_ERR_ARGUMENT;
    if (is_plant_list(path)) {
        karst_export_def def = request->mesh;
        def.region = region_of(request);
        return karst_snapshot_export_plants(snapshot, path, &def, NULL, error);
    }
    return karst_path_is_mesh(path) ? export_mesh(snapshot, path, request, report, error)
                                    : export_image(snapshot, path, request, error);
}
