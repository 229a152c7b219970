/// What the ground looks like: each material's maps, and how they blend. Part of karst-assets.
///
/// A surface and a palette never change, so any number of threads may read them. The renderer's
/// shader and karst_palette_shade() follow one formula, which docs/materials.md gives.
#ifndef KARST_SURFACE_H
#define KARST_SURFACE_H

#include <karst/materials.h>

#define KARST_MAX_SURFACE_SIDE 4096 ///< Larger images are reduced to this.
#define KARST_MAX_SURFACE_LEVELS 13

/// One material's maps, packed into two square images that repeat. karst owns it, and may add
/// fields.
///
/// Each image has four bytes a texel and its top row first. Its mip levels follow it without gaps,
/// from `side` down to 1; see karst_surface_offset().
typedef struct karst_surface {
    int32_t side;         ///< A power of two.
    int32_t level_count;  ///< log2(side) + 1.
    size_t bytes;         ///< Of one image with all its levels.
    const uint8_t *color; ///< sRGB colour, and height.
    const uint8_t
        *relief;   ///< The normal's x and y, with green up as in glTF; roughness; occlusion.
    double size_m; ///< The width of ground that one copy covers.
    /// How the landscape's macro pattern varies it. All are zero for a user's texture.
    float patches[3];       ///< What each colour channel gains in a patch, in powers of two.
    float mottle;           ///< Of brightness, in powers of two.
    float crags;            ///< Of relief that is larger than the maps.
    float beds;             ///< Of level bands on steep faces.
    karst_bool built_in;    ///< Generated, since the material has no texture that can be read.
    karst_bool hide_tiling; ///< Copies are shifted at random, and blended by height.
} karst_surface;

/// Reads a material's texture set, or generates its built-in maps with `built_in_side` texels a
/// side: a power of two from 64 to 2048. Relative paths start from `folder`, which may be NULL for
/// the current one. A colour image that cannot be read gives a note, and the built-in maps; any
/// other map gives a note, and is left out. `built` says that the material meshes as boxes.
KARST_API karst_result karst_surface_create(karst_context *context, const karst_material *material,
                                            bool built, const char *folder, int32_t built_in_side,
                                            karst_surface **surface, karst_error *error);

/// The macro pattern, which all built-in materials share. Its `color` holds patches, mottle, beds
/// and cloud, and its `relief` the normal's x and y, the tone of crags and the patches again, each
/// around 128.
KARST_API karst_result karst_surface_create_macro(karst_context *context, karst_surface **surface,
                                                  karst_error *error);

KARST_API void karst_surface_destroy(karst_surface *surface); ///< Accepts NULL.

/// Where a mip level starts in `color` and in `relief`, in bytes.
KARST_API size_t karst_surface_offset(const karst_surface *surface, int32_t level);

/// The surfaces of all of a world's materials.
typedef struct karst_palette karst_palette;

/// With `folder` NULL, relative paths start from karst_snapshot_folder(). The snapshot is retained,
/// for its tint.
KARST_API karst_result karst_palette_create(const karst_snapshot *snapshot, const char *folder,
                                            int32_t built_in_side, karst_palette **palette,
                                            karst_error *error);
KARST_API void karst_palette_destroy(karst_palette *palette); ///< Accepts NULL.

/// The palette owns it. An id that the world lacks gives plain grey.
KARST_API const karst_surface *karst_palette_surface(const karst_palette *palette, int32_t id);

/// A point of a mesh.
typedef struct karst_ground_point {
    karst_point at;       ///< World space.
    float normal[3];      ///< Of unit length.
    float footprint_m;    ///< The width of one pixel or texel there, which chooses mip levels.
    float weights[4];     ///< In any scale.
    uint8_t materials[4]; ///< As in its part.
    /// How far the mesh may lie under the true landscape and still take its tint: about two of its
    /// cells.
    float slack_m;
    float reserved[4]; ///< Zeros.
} karst_ground_point;

typedef struct karst_shading {
    float color[3];  ///< Linear, with the tint.
    float normal[3]; ///< World space, of unit length.
    float roughness, occlusion;
    float reserved[4];
} karst_shading;

/// The unlit ground at one point, as the renderer draws it at medium and high quality.
KARST_API void karst_palette_shade(const karst_palette *palette, const karst_ground_point *point,
                                   karst_shading *shading);

#endif
