// read.h: what the parts of reading a model through Assimp share.
#ifndef KA_READ_H
#define KA_READ_H

#include <assimp/cfileio.h>
#include <assimp/scene.h>

#include "draft.h"

#define KA_MATERIAL_IMAGES 4
#define KA_MAX_MODEL_BYTES ((uint64_t)512 << 20)

// read_files.c

// Assimp's files, over the context's hooks.
typedef struct ka_model_files {
    struct aiFileIO calls;
    karst_context *context;
    char missing[256]; // The first that could not be opened, or empty.
    bool starved;
} ka_model_files;

void ka_model_files_start(ka_model_files *files, karst_context *context);
void ka_path_unescape(char *path); // Turns a URI's %20 and the like into bytes.
bool ka_path_has_extension(const char *path, const char *extension);

// read_materials.c

typedef struct ka_image_use {
    const char *color, *opacity; // The names that the file gives. `opacity` may be NULL.
    bool is_normal_map;
    int32_t image; // In the draft, or -1 if it could not be read.
} ka_image_use;

typedef struct ka_reading {
    ka_draft *draft;
    const struct aiScene *scene;
    const char *path;
    ka_image_use *images; // Room for KA_MATERIAL_IMAGES for each of the scene's materials.
    size_t image_count;
} ka_reading;

// Adds a material and its images to the draft. `channel` gets the set of UVs that it uses.
int32_t ka_material_read(ka_reading *work, const struct aiMaterial *from, unsigned *channel);

#endif
