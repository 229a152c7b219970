// unreal.c: Unreal Engine 5's conventions. It is left-handed with Z up, in centimetres, and its
// glTF importer swaps Y and Z. A landscape's rows run along +Y, and its layers have a value a
// vertex.
#include "engine/folder.h"

extern const char kf_script_karst_import_py[];

static karst_point point(karst_point at) {
    return (karst_point){100 * at.x, 100 * at.z, 100 * at.y};
}

// A mirror turns the axis over too.
static void rotation(const double world[4], double own[4]) {
    own[0] = 0 - world[0], own[1] = 0 - world[2], own[2] = 0 - world[1], own[3] = world[3];
}

static json_t *place(const kf_folder *folder, karst_rect quads) {
    const karst_world_info *info = &folder->info;
    const kf_engine_grid grid = folder->grid;
    const int32_t component = grid.section_quads * grid.sections;
    karst_point location = kf_folder_point(folder, kf_folder_vertex(folder, quads.x, quads.z, 0));
    location.z = kf_unreal_location_z(info);
    const karst_point scale = {100 * info->spacing_x_m, 100 * info->spacing_z_m,
                               kf_unreal_scale_z(info)};
    return json_pack("{so so si si s[ii]}", "location", kf_json_point(location), "scale",
                     kf_json_point(scale), "section_quads", (int)grid.section_quads, "sections",
                     (int)grid.sections, "components", (int)(grid.width / component),
                     (int)(grid.height / component));
}

static json_t *add_landscape(const kf_folder *folder, json_t *steps, const json_t *entry) {
    const kf_engine_grid grid = folder->grid;
    const int component = grid.section_quads * grid.sections;
    steps = kf_json_then(
        steps,
        json_sprintf(
            "In Landscape mode choose Manage, New, Import from File. Give it %s, with Flip Y Axis "
            "off, and the landscape material. "
            "Set Section Size to %dx%d Quads, Sections Per Component to %dx%d, Number of "
            "Components to %d x %d, and Scale to %s. "
            "Under Layers, create a Weight-Blended layer info for each layer and give it its "
            "weights_ file. Give %s to the "
            "visibility layer, or import it there afterwards with Manage, Import. Click Import.",
            json_string_value(json_object_get(entry, "heights")), (int)grid.section_quads,
            (int)grid.section_quads, (int)grid.sections, (int)grid.sections,
            (int)grid.width / component, (int)grid.height / component,
            kf_words_of_point(json_object_get(entry, "scale")).text,
            json_string_value(json_object_get(entry, "holes"))));
    return kf_json_then(
        steps, json_sprintf("That panel centres a landscape on its Location. So now select the new "
                            "Landscape actor, and in Details set its Location to %s.",
                            kf_words_of_point(json_object_get(entry, "location")).text));
}

static json_t *steps(const kf_folder *folder) {
    json_t *all = json_pack("[ss]",
                            "Drag the texture_ files into the Content Browser. Turn sRGB off for "
                            "those that end in _orm, which hold occlusion in red "
                            "and roughness in green. The _normal maps already have green down, and "
                            "the _color maps hold height in alpha.",
                            "Make a landscape material with a Landscape Layer Blend that has a "
                            "layer for each of the materials in karst.json. Give each "
                            "texture the world position in X and Y, divided by 100 times its "
                            "texture_m. Set Blend Mode to Masked, and connect a "
                            "Landscape Visibility Mask to Opacity Mask. If there is a tint image, "
                            "it lies over the whole landscape and multiplies the colour.");
    const json_t *landscapes = json_object_get(folder->manifest, "landscapes");
    for (size_t i = 0; i < json_array_size(landscapes); i++)
        all = add_landscape(folder, all, json_array_get(landscapes, i));
    all = kf_json_then(
        all, json_string("Turn on the Python Editor Script Plugin, and run karst_import.py from "
                         "this folder with Tools, Execute Python Script. "
                         "It imports the caves, water and models, places the first two at the "
                         "level's origin, and adds the plants as foliage."));
    return all;
}

const kf_engine kf_unreal = {
    .name = "unreal",
    .axes = "X east, Y south, Z up",
    .unit = "cm",
    .units_a_metre = 100,
    .point = point,
    .rotation = rotation,
    .grid = kf_unreal_grid,
    .heights_extension = ".png",
    .write_heights = kf_write_png,
    .textures = {{"color", 4, {KF_RED, KF_GREEN, KF_BLUE, KF_HEIGHT}},
                 {"normal", 3, {KF_NORMAL_X, KF_NORMAL_DOWN, KF_NORMAL_Z}},
                 {"orm", 3, {KF_OCCLUSION, KF_ROUGHNESS, KF_ZERO}}},
    .place = place,
    .steps = steps,
    .cover_step = "For ground cover, make a Landscape Grass Type of each kind in karst.json that "
                  "has \"cover\", with a Grass Density of 100 times its per_m2, and feed it its "
                  "materials' layers through a Landscape Grass Output.",
    .splines_step = "splines.json has their lines in Unreal's coordinates.",
    .script_name = "karst_import.py",
    .script = kf_script_karst_import_py};
