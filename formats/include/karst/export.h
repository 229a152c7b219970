/// Writes the ground as GLB, OBJ or binary STL, plants as CSV, and whole folders for game engines.
/// Part of karst-formats.
#ifndef KARST_EXPORT_H
#define KARST_EXPORT_H

#include <karst/mesh.h>
#include <karst/params.h>
#include <string.h>

typedef enum karst_up_axis {
    KARST_UP_Y,
    KARST_UP_Z ///< A point x, y, z is written as x, -z, y, which is right-handed too.
} karst_up_axis;

typedef enum karst_unit { KARST_UNIT_M, KARST_UNIT_CM, KARST_UNIT_MM } karst_unit;

#define KARST_MAX_PLANT_NODES 10000000

typedef struct karst_export_def {
    size_t size;
    const char *name; ///< Of the object in the file, UTF-8. NULL is "terrain".
    karst_levels levels;
    int32_t level;
    karst_point eye;
    double detail;    ///< As in karst_extract_def.
    karst_box region; ///< Ground outside it is cut away. Default: all space.
    /// Add rim and floor, or cap the region, so that the mesh is closed. An STL file is then
    /// manifold, and unless the region has a bottom its base lies just under the lowest ground.
    karst_bool solid;
    karst_up_axis up;
    karst_unit unit;
    karst_bool ground_only; ///< Leave water and plants out of a GLB file. The others have none.
    /// Write square tiles named like `name_x0_y0.glb`, about this wide. They meet exactly, and with
    /// `solid` they are closed together. 0, the default, writes one file.
    double tile_m;
    double simplify_m;  ///< Remove triangles while the surface stays about this near. Default 0.
    uint64_t max_bytes; ///< Refuse an output that is expected to be larger. Default 16 GiB.
    karst_progress progress;
    /// A GLB file with up to this many plants has a node for each, which every importer reads. One
    /// with more needs EXT_mesh_gpu_instancing. The default, KARST_MAX_PLANT_NODES, is no limit.
    int32_t plant_nodes;
    /// Give a GLB file's ground textures of its own, in place of vertex colours and weights.
    karst_bool bake;
    /// Where relative paths of textures and models start. NULL is karst_snapshot_folder().
    const char *texture_folder;
    /// The width of a baked texel. With 0, the default, it follows the mesh's cells, and is as
    /// small as about 16 million texels allow.
    double texel_m;
    /// With `tile_m`: only `tile_count` tiles from `first_tile` on, counted row by row, as they
    /// would be in the whole export. A count of 0, the default, is all the rest.
    int32_t first_tile, tile_count;
    /// Add ground cover to a GLB file, as one mesh for each kind: around the eye if `levels` has
    /// one, and else evenly. A kind is thinned to at most about a million triangles.
    karst_bool cover;
    int32_t reserved;
} karst_export_def;

static inline karst_export_def karst_export_def_default(void) {
    karst_export_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.levels = KARST_LEVELS_AUTO;
    def.detail = 2.0;
    def.region = karst_box_all();
    def.up = KARST_UP_Y;
    def.unit = KARST_UNIT_M;
    def.max_bytes = (uint64_t)16 << 30;
    def.plant_nodes = KARST_MAX_PLANT_NODES;
    return def;
}

/// All but the region, `max_bytes` and `progress`. The purposes are mesh, patches, plants and
/// engine.
KARST_API karst_params karst_export_params(void);

/// What an export wrote. Set `size` before the call.
typedef struct karst_export_report {
    size_t size;
    uint64_t files, bytes, triangles, vertices;
} karst_export_report;

/// Whether the extension is .glb, .obj or .stl, in either case.
KARST_API bool karst_path_is_mesh(const char *path);

/// One tile of an export. karst owns it, and may add fields.
typedef struct karst_export_tile {
    int32_t index, column, row;
    int32_t total; ///< How many tiles the whole export has.
    /// Changes when the world changes the tile's file. It knows nothing of the definition, or of
    /// what the files of textures and models hold.
    uint64_t hash;
} karst_export_tile;

typedef void karst_export_tile_fn(void *user, const karst_export_tile *tile);

/// Lists the tiles that karst_snapshot_export_mesh() would go through, and writes nothing. With it,
/// several machines can share an export, and redo only what has changed.
KARST_API karst_result karst_snapshot_list_export_tiles(const karst_snapshot *snapshot,
                                                        const char *path,
                                                        const karst_export_def *def,
                                                        karst_export_tile_fn *tiles, void *user,
                                                        karst_error *error);

/// Streams the mesh to the format that the extension names. `def` and `report` may be NULL. No file
/// is left half written, and tiles replace the old ones only when all are whole.
KARST_API karst_result karst_snapshot_export_mesh(const karst_snapshot *snapshot, const char *path,
                                                  const karst_export_def *def,
                                                  karst_export_report *report, karst_error *error);

/// For engines that keep their own heightfield: writes a mask with one 8-bit value a quad, 255
/// where the quad must go, and a mesh of just the places with volume edits, which fits those holes.
/// The levels, region, `solid` and tiles of `def` do not apply.
KARST_API karst_result karst_snapshot_export_patches(const karst_snapshot *snapshot,
                                                     const char *mesh_path, const char *mask_path,
                                                     const karst_export_def *def,
                                                     karst_export_report *report,
                                                     karst_error *error);

/// Writes a .csv file with the columns id, kind, x, y, z, qx, qy, qz, qw, scale and model, and a
/// row for each plant. Of `def` only the region, `up`, `unit` and `progress` apply. `def` and
/// `count` may be NULL.
KARST_API karst_result karst_snapshot_export_plants(const karst_snapshot *snapshot,
                                                    const char *path, const karst_export_def *def,
                                                    size_t *count, karst_error *error);

typedef enum karst_engine {
    KARST_ENGINE_UNREAL,
    KARST_ENGINE_UNITY,
    KARST_ENGINE_GODOT
} karst_engine;

/// Writes all that an engine needs into the folder `path`, which is made if need be: heights,
/// weights, holes, caves, textures, plants and their models, water and splines, in the engine's
/// sizes and axes. karst.json lists them, and steps.txt says how to import them. The files replace
/// those of the same names only when all are whole. Of `def` only the region's x and z,
/// `ground_only`, `simplify_m`, `texel_m`, `texture_folder`, `max_bytes` and `progress` apply.
/// `def` and `report` may be NULL.
KARST_API karst_result karst_snapshot_export_engine(const karst_snapshot *snapshot,
                                                    const char *path, karst_engine engine,
                                                    const karst_export_def *def,
                                                    karst_export_report *report,
                                                    karst_error *error);

#endif
