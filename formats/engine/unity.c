// unity.c: Unity's conventions. It is left-handed with Y up, so north is +Z. A terrain lies to the
// north-east of its position, and a RAW file's first row is its southern rim. glTFast and UnityGLTF
// both mirror X, which leaves a mesh half a turn from where it belongs.
#include "engine/folder.h"

extern const char kf_script_KarstImport_cs[];

static karst_point point(karst_point at) {
    return (karst_point){at.x, at.y, 0 - at.z};
}

// The mirrored rotation (-x, -y, z, w), after that half turn about Y.
static void rotation(const double world[4], double own[4]) {
    own[0] = 0 - world[2], own[1] = world[3], own[2] = 0 - world[0], own[3] = world[1];
}

static json_t *place(const kf_folder *folder, karst_rect quads) {
    const karst_world_info *info = &folder->info;
    const karst_point south_west =
        kf_folder_vertex(folder, quads.x, quads.z + quads.height, info->low_m);
    const karst_point size = {quads.width * info->spacing_x_m, kf_unity_size_y(info),
                              quads.height * info->spacing_z_m};
    return json_pack("{so so}", "position", kf_json_point(kf_folder_point(folder, south_west)),
                     "size", kf_json_point(size));
}

static json_t *steps(const kf_folder *folder) {
    json_t *all = json_pack("[sss]",
                            "In the Package Manager, add the package com.unity.cloud.gltfast by "
                            "name. It imports .glb files.",
                            "Copy this folder into the project's Assets. If another export is "
                            "there already, leave out KarstImport.cs.",
                            "Select karst.json in the Project window, and choose Assets, Import "
                            "karst World. That makes the terrain with its layers, "
                            "holes and trees, and places the caves and water.");
    const json_t *landscapes = json_object_get(folder->manifest, "landscapes");
    for (size_t i = 0; i < json_array_size(landscapes); i++) {
        const json_t *entry = json_array_get(landscapes, i);
        all = kf_json_then(
            all,
            json_sprintf(
                "Or, without the script: make a Terrain at Position %s. In its settings choose "
                "Import Raw, and give it %s with Depth Bit 16, "
                "Resolution %d, Byte Order Windows, Flip Vertically off, and Terrain Size %s.",
                kf_words_of_point(json_object_get(entry, "position")).text,
                json_string_value(json_object_get(entry, "heights")), (int)folder->grid.width + 1,
                kf_words_of_point(json_object_get(entry, "size")).text));
    }
    if (kf_folder_has(folder, "caves") || kf_folder_has(folder, "water"))
        all = kf_json_then(all, json_string("Without the script, each of caves.glb and water.glb "
                                            "goes at Position 0, 0, 0 with Rotation 0, 180, 0."));
    return all;
}

const kf_engine kf_unity = {
    .name = "unity",
    .axes = "X east, Y up, Z north",
    .unit = "m",
    .units_a_metre = 1,
    .point = point,
    .rotation = rotation,
    .grid = kf_unity_grid,
    .heights_extension = ".raw",
    .write_heights = kf_write_raw,
    .south_first = true,
    .holes_by_quad = true,
    .weights_by_quad = true,
    .textures = {{"color", 3, {KF_RED, KF_GREEN, KF_BLUE}},
                 {"normal", 3, {KF_NORMAL_X, KF_NORMAL_UP, KF_NORMAL_Z}},
                 {"mask", 4, {KF_ZERO, KF_OCCLUSION, KF_HEIGHT, KF_SMOOTHNESS}}},
    .place = place,
    .steps = steps,
    .cover_step = "For ground cover, add the model of each kind in karst.json that has \"cover\" "
                  "under Paint Details, as a Detail Mesh.",
    .splines_step = "splines.json has their lines in Unity's coordinates.",
    .script_name = "KarstImport.cs",
    .script = kf_script_KarstImport_cs};
