// godot.c: the conventions of Godot 4, which has karst's axes but no terrain, and of its add-on
// Terrain3D. That takes an image of any size, but only on its own grid, so the map starts at 0, 0.
#include <string.h>

#include "engine/folder.h"

#define MOST_QUADS 16383 // A larger image would pass the most pixels that Godot allows one.
#define SEVERAL_QUADS 8192

extern const char kf_script_karst_import_gd[];

static karst_point point(karst_point at) {
    return at;
}

static void rotation(const double world[4], double own[4]) {
    memcpy(own, world, 4 * sizeof *own);
}

static kf_engine_grid grid(int32_t width, int32_t height) {
    return (kf_engine_grid){width > MOST_QUADS ? SEVERAL_QUADS : width,
                            height > MOST_QUADS ? SEVERAL_QUADS : height, 0, 0};
}

static json_t *place(const kf_folder *folder, karst_rect quads) {
    return json_pack(
        "{so s[ff]}", "position",
        kf_json_point(kf_folder_point(folder, kf_folder_vertex(folder, quads.x, quads.z, 0))),
        "spacing", folder->info.spacing_x_m, folder->info.spacing_z_m);
}

static json_t *steps(const kf_folder *folder) {
    json_t *all = json_array();
    if (folder->info.spacing_x_m != folder->info.spacing_z_m) {
        static const char warning[] = "Terrain3D takes only square quads, and this world's are "
                                      "not. Resample it in karst and export again, "
                                      "or use the images in a terrain that can be scaled";
        karst_context_note(folder->context, "%s", warning);
        all = kf_json_then(all, json_sprintf("%s.", warning));
    }
    all = kf_json_then(all, json_string("Install Terrain3D 1.0 or later from the Asset Library, "
                                        "and turn it on under Project Settings, Plugins."));
    all = kf_json_then(all,
                       json_string("Copy this folder into the project. Select its texture_ files, "
                                   "and in the Import dock set Mode to VRAM Compressed, Normal Map "
                                   "to Disabled and Generate Mipmaps on. For plants.csv, choose "
                                   "Keep File. Click Reimport."));
    all = kf_json_then(
        all, json_sprintf("Open a 3D scene. Open karst_import.gd in the script editor and choose "
                          "File, Run. It adds a Terrain3D with a Vertex Spacing of %s "
                          "and its textures, holes and plants, and places the caves and water at "
                          "%s. Save the scene.",
                          kf_words_of_number(folder->info.spacing_x_m).text,
                          kf_words_of_point(json_object_get(folder->manifest, "origin")).text));
    return all;
}

const kf_engine kf_godot = {
    .name = "godot",
    .axes = "X east, Y up, Z south",
    .unit = "m",
    .units_a_metre = 1,
    .point = point,
    .rotation = rotation,
    .from_corner = true,
    .grid = grid,
    .heights_extension = ".exr",
    .write_heights = kf_write_exr,
    .wants_control = true,
    .textures_alike = true,
    .textures = {{"color", 4, {KF_RED, KF_GREEN, KF_BLUE, KF_HEIGHT}},
                 {"normal", 4, {KF_NORMAL_X, KF_NORMAL_UP, KF_NORMAL_Z, KF_ROUGHNESS}}},
    .place = place,
    .steps = steps,
    .cover_step = "The models of ground cover are among the terrain's meshes, ready to be painted "
                  "with its instancer.",
    .splines_step = "The script adds a Path3D for each line of splines.json.",
    .script_name = "karst_import.gd",
    .script = kf_script_karst_import_gd};
