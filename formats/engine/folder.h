// folder.h: an export for a game engine while it is written, and what tells one engine from
// another.
#ifndef KF_FOLDER_H
#define KF_FOLDER_H

#include <karst/materials.h>

#include "mesh/json.h"
#include "mesh/patches.h"
#include "write/engine_grid.h"
#include "write/image.h"

typedef struct kf_folder kf_folder;

// What goes into one channel of a texture.
typedef enum kf_texel_source {
    KF_RED,
    KF_GREEN,
    KF_BLUE,
    KF_HEIGHT, // As in a surface's `color`,
    KF_NORMAL_X,
    KF_NORMAL_UP,
    KF_ROUGHNESS,
    KF_OCCLUSION, // and in its `relief`.
    KF_NORMAL_DOWN,
    KF_NORMAL_Z,
    KF_SMOOTHNESS,
    KF_ZERO
} kf_texel_source;

typedef struct kf_texture_layout {
    const char *name; // NULL in a place that is not used.
    int32_t channels;
    kf_texel_source sources[4];
} kf_texture_layout;

typedef struct kf_engine {
    const char *name, *axes, *unit;
    double units_a_metre;
    karst_point (*point)(karst_point at); // From the world's axes and metres to the engine's.
    // The engine's rotation for a model that came through its glTF importer.
    void (*rotation)(const double world[4], double own[4]);
    bool from_corner; // Its landscape starts at its origin, so all is moved there.

    kf_engine_grid (*grid)(int32_t width, int32_t height);
    const char *heights_extension;
    kf_image_writer *write_heights;
    bool south_first;     // Of the rows of heights.
    bool holes_by_quad;   // And not by vertex.
    bool weights_by_quad; // As many as there are quads, but spread from rim to rim.
    bool wants_control;   // Terrain3D's map of two materials and a hole for each vertex.
    bool textures_alike;  // All must have one size.
    kf_texture_layout textures[3];

    // The manifest's entries for where the landscape of `quads` goes.
    json_t *(*place)(const kf_folder *folder, karst_rect quads);
    json_t *(*steps)(const kf_folder *folder); // An array of text. These two follow it, if needed:
    const char *cover_step;
    const char *splines_step; // After a sentence which says that their beds are in the landscape.
    const char *script_name, *script;
} kf_engine;

extern const kf_engine kf_unreal, kf_unity, kf_godot;

// A material that is painted somewhere.
typedef struct kf_layer {
    int32_t id;
    bool blended;
} kf_layer;

struct kf_folder {
    const karst_snapshot *snapshot;
    karst_context *context;
    const kf_engine *engine;
    karst_world_info info;
    karst_export_def def;
    const char *path;
    karst_rect quads;   // That are exported.
    karst_point offset; // Added to all that is in the world, in its axes.
    kf_engine_grid grid;
    int32_t across, down; // Landscapes of that size.
    kf_layer layers[KARST_FIRST_BUILT];
    int32_t layer_count;
    kf_patches patches;
    kf_art art;
    karst_file_set *set;
    karst_export_report report;
    json_t *manifest; // NULL once there was no memory for it.
    // The host's progress, and the stretch of it that `def.progress` now stands for.
    karst_progress progress;
    double done, share;
    char file[4096]; // The path that kf_folder_file() gave last.
};

// A short text, to be used within the expression that makes it.
typedef struct kf_words {
    char text[128];
} kf_words;

// A file's name for a material or a plant kind: only ASCII, and unique by its id.
kf_words kf_name_for(const char *prefix, int32_t id, const char *name);
kf_words kf_words_of_number(double value);
kf_words kf_words_of_point(const json_t *point); // "X 1, Y 2, Z 3".

const char *kf_folder_file(kf_folder *folder, const char *name);        // Its path.
void kf_folder_list(kf_folder *folder, const char *key, json_t *value); // In the manifest.
bool kf_folder_has(const kf_folder *folder, const char *key);

karst_point kf_folder_point(const kf_folder *folder, karst_point world); // In the engine's terms.
json_t *kf_json_point(karst_point point);

// The world's place of a vertex of the landscape, at a height.
karst_point kf_folder_vertex(const kf_folder *folder, int32_t x, int32_t z, double y_m);

// Gives the next `share` of the progress to what follows.
void kf_folder_stage(kf_folder *folder, double share);

// Both count the file in the report. An image needs only its size and a way to read it.
karst_result kf_folder_image(kf_folder *folder, const char *name, kf_image image,
                             kf_image_writer *write, karst_error *error);
karst_result kf_folder_close(kf_folder *folder, karst_output *output, karst_result result,
                             karst_error *error);

// Each writes its files, and lists them in the manifest.
karst_result kf_folder_maps(kf_folder *folder, karst_error *error); // Also finds the layers.
karst_result kf_folder_textures(kf_folder *folder, karst_error *error);
karst_result kf_folder_caves(kf_folder *folder, karst_error *error);
karst_result kf_folder_plants(kf_folder *folder, karst_error *error);
karst_result kf_folder_water(kf_folder *folder, karst_error *error);
karst_result kf_folder_splines(kf_folder *folder, karst_error *error);

#endif
