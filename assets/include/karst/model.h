/// Models of plants and props, built in or read from files. Part of karst-assets.
///
/// A model is in metres with Y up, and a plant's foot is its origin. It never changes, so any
/// number of threads may read it.
#ifndef KARST_MODEL_H
#define KARST_MODEL_H

#include <karst/context.h>
#include <karst/foliage.h>

#define KARST_MAX_MODEL_LEVELS 4
#define KARST_MAX_MODEL_TRIANGLES 2000000

/// karst owns it.
typedef struct karst_model_image {
    int32_t width, height;
    const uint8_t *rgba; ///< Top row first. Colour is sRGB, and is not multiplied by alpha.
} karst_model_image;

/// The colour of a surface is the product of `color`, its image and its vertices' colours.
typedef struct karst_model_material {
    char name[64];
    float color[4];       ///< Linear, with alpha.
    int32_t color_image;  ///< Its place in the model's `images`, or -1.
    int32_t normal_image; ///< The same, for a normal map with green up, as in glTF.
    float roughness;
    /// What has less alpha than this is cut out; 0 is opaque. Blended leaves are read as cut out.
    float alpha_cutoff;
    karst_bool two_sided;
    karst_bool leafy; ///< Its normals are a whole crown's, so its back does not turn them over.
    float metal;
    int32_t surface_image;  ///< Or -1. Its green multiplies `roughness`, and its blue `metal`.
    float emission[3];      ///< Linear light that it gives off, from 0 to 1.
    int32_t emission_image; ///< Or -1. It multiplies `emission`.
    int32_t reserved[10];   ///< Room for more maps, since an array holds these.
} karst_model_material;

/// A run of a model's `indices` that has one material.
typedef struct karst_model_part {
    uint32_t first_index, index_count;
    int32_t material;
} karst_model_part;

/// A run of a model's `parts`. Their indices follow one another, and so do those of the levels.
typedef struct karst_model_level {
    uint32_t first_part, part_count;
    uint32_t triangle_count;
    float error_m; ///< About how far it strays from level 0.
} karst_model_level;

/// karst owns it, and may add fields. Triangles wind anticlockwise seen from the front.
typedef struct karst_model {
    karst_box bounds;
    size_t vertex_count, index_count, part_count, level_count, material_count, image_count;
    const float *positions;
    const float *normals;
    const float *uvs;      ///< As in glTF: 0, 0 is an image's top left corner, and images repeat.
    const uint8_t *colors; ///< Linear red, green, blue and alpha.
    const uint32_t *indices;
    const karst_model_part *parts;
    /// Finest first. Level 0 starts at index 0, and its vertices come before those of any other.
    const karst_model_level *levels;
    const karst_model_material *materials;
    const karst_model_image *images;
    karst_plant_look look; ///< Which built-in model it is, if `built_in`.
    karst_bool built_in;
    double radius_m; ///< How far it reaches from the Y axis.
} karst_model;

typedef enum karst_model_content {
    KARST_MODEL_WHOLE, ///< With its images and levels of detail.
    KARST_MODEL_SHAPE  ///< Only level 0, and no images, as for a modifier.
} karst_model_content;

/// Reads all the objects of a glTF, GLB, OBJ, FBX or STL file where its scene puts them, through
/// the context's file hooks. An image that cannot be read gives a note, and the plain colour. A
/// build without Assimp fails with KARST_ERR_UNSUPPORTED.
KARST_API karst_result karst_model_read(karst_context *context, const char *path,
                                        karst_model_content content, karst_model **model,
                                        karst_error *error);

/// Generates a built-in model, which is the same on every machine.
KARST_API karst_result karst_model_generate(karst_context *context, karst_plant_look look,
                                            karst_model **model, karst_error *error);

/// What is drawn for a kind: its `model` at its `model_scale`, or else its `look`. A relative path
/// starts from `folder`, the world's, which may be NULL for the current one. A file that is missing
/// or bad is named in a note, and the built-in model stands in, so this fails only for want of
/// memory.
KARST_API karst_result karst_model_for_kind(karst_context *context, const karst_plant_kind *kind,
                                            const char *folder, karst_model **model,
                                            karst_error *error);

/// Draws a model on the CPU, with no perspective or light, for an impostor or a preview. It is seen
/// from the south, turned anticlockwise about Y and tilted up by these angles. The upright cylinder
/// of its `radius_m` and height just fills the picture, which is therefore stretched. Both arrays
/// get `side` by `side` pixels of 4 bytes, top row first, and zeros around the model. `colors` is
/// sRGB and alpha. `normals` has the model's x, y and z, from -1 at 0 to 1 at 255, then the depth,
/// from the far side of the ball around that cylinder to its near side.
KARST_API karst_result karst_model_rasterize(const karst_model *model, double turn_deg,
                                             double tilt_deg, int32_t side, uint8_t *colors,
                                             uint8_t *normals, karst_error *error);

/// 1 for a model of a likely size, and else what turns centimetres or millimetres into metres.
KARST_API double karst_model_suggest_scale(const karst_model *model);

KARST_API void karst_model_destroy(karst_model *model); ///< Accepts NULL.

#endif
