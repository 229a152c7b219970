/// Reads heightmap files, imports them, and exports heights and weights. Part of karst-formats.
///
/// What had to be assumed goes to the context's log as notes. Most geographic formats are read by
/// GDAL, which is loaded when a file first needs it. Without it they fail with
/// KARST_ERR_UNSUPPORTED.
#ifndef KARST_HEIGHTMAP_H
#define KARST_HEIGHTMAP_H

#include <karst/erosion.h>
#include <karst/params.h>
#include <karst/place.h>
#include <karst/world.h>
#include <string.h>

// Reading.

/// A decoded file or set of tiles, with its numbers as stored. Row 0 is the north row. It never
/// changes, so any number of threads may read it.
typedef struct karst_heightmap karst_heightmap;

typedef enum karst_encoding {
    /// Plain, but an image that is plainly encoded gets a note, and importing it fails.
    KARST_ENCODING_AUTO,
    KARST_ENCODING_PLAIN,
    KARST_ENCODING_TERRAIN_RGB,
    KARST_ENCODING_TERRARIUM
} karst_encoding;

typedef enum karst_byte_order {
    KARST_BYTE_ORDER_AUTO, ///< The smoother reading.
    KARST_BYTE_ORDER_LITTLE,
    KARST_BYTE_ORDER_BIG
} karst_byte_order;

typedef enum karst_channel {
    KARST_CHANNEL_AUTO, ///< Grey, or else red.
    KARST_CHANNEL_RED,
    KARST_CHANNEL_GREEN,
    KARST_CHANNEL_BLUE,
    KARST_CHANNEL_ALPHA
} karst_channel;

typedef enum karst_height_unit {
    KARST_HEIGHT_UNIT_AUTO, ///< What the file states, or else what its kind suggests.
    KARST_HEIGHT_UNIT_M,
    KARST_HEIGHT_UNIT_DM,
    KARST_HEIGHT_UNIT_CM,
    KARST_HEIGHT_UNIT_MM,
    KARST_HEIGHT_UNIT_FT,
    KARST_HEIGHT_UNIT_US_FT
} karst_height_unit;

typedef enum karst_cell_unit {
    KARST_CELL_UNIT_AUTO, ///< From a .prj file, or else metres or degrees by the numbers.
    KARST_CELL_UNIT_M,
    KARST_CELL_UNIT_FT,
    KARST_CELL_UNIT_DEG
} karst_cell_unit;

typedef enum karst_table {
    KARST_TABLE_AUTO,
    KARST_TABLE_POINTS, ///< Each line starts with x, y and z.
    KARST_TABLE_MATRIX  ///< Each line is a row of heights.
} karst_table;

/// Which way the y in the names of tiles runs.
typedef enum karst_tile_rows {
    KARST_TILE_ROWS_AUTO, ///< The way in which their borders meet.
    KARST_TILE_ROWS_SOUTH,
    KARST_TILE_ROWS_NORTH
} karst_tile_rows;

typedef struct karst_read_def {
    size_t size;
    karst_context *context; ///< Retained. NULL gives the heightmap a default one of its own.
    karst_encoding encoding;
    karst_channel channel;
    /// For RAW files: values along a row, rows, and 8, 16 or 32 (float) bits a value. 0 takes each
    /// from a JSON sidecar, or else from the file's name, length and contents.
    int32_t width, height, depth;
    karst_byte_order byte_order;
    karst_progress progress;
    /// The columns and rows to read, of a file or of a whole set, counted from the north-west. All
    /// zeros, the default, reads everything.
    karst_rect window;
    karst_height_unit height_unit; ///< Says that the numbers are heights in this unit.
    karst_cell_unit cell_unit;     ///< Of a file that holds no coordinate system.
    karst_table table;             ///< What a text table with no header holds.
    karst_tile_rows tile_rows;
    /// How many columns or rows neighbouring tiles with no place share. Their borders are then not
    /// checked. The default, -1, finds it from the borders.
    int32_t overlap;
    /// The band to read, as its number from 1, or an EXR channel by its full name. May be NULL.
    const char *band;
    /// In place of `window`: west, south, east and north in the file's own coordinates.
    double bounds[4];
    const char *scratch_path; ///< As in karst_open_def. NULL is the system's temporary folder.
    /// Unless 0, a file or a set of tiles that would take over half of this is kept in a
    /// scratch file, importing goes block by block, and a new world has this cap: see paging.h.
    uint64_t memory_bytes;
} karst_read_def;

static inline karst_read_def karst_read_def_default(void) {
    karst_read_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.encoding = KARST_ENCODING_AUTO;
    def.channel = KARST_CHANNEL_AUTO;
    def.byte_order = KARST_BYTE_ORDER_AUTO;
    def.height_unit = KARST_HEIGHT_UNIT_AUTO;
    def.cell_unit = KARST_CELL_UNIT_AUTO;
    def.table = KARST_TABLE_AUTO;
    def.tile_rows = KARST_TILE_ROWS_AUTO;
    def.overlap = -1;
    return def;
}

/// All but the context, `progress`, `memory_bytes` and `scratch_path`.
KARST_API karst_params karst_read_params(void);

/// The extensions that heightmaps usually have, such as ".tif", for a file chooser. NULL past the
/// last. Static.
KARST_API const char *karst_heightmap_extension(int32_t index);

/// Reads one file of any supported format. `def` may be NULL for the defaults, here and below.
KARST_API karst_result karst_heightmap_read(const char *path, const karst_read_def *def,
                                            karst_heightmap **map, karst_error *error);

/// Joins tiles, in any order: by their places if they have them, and otherwise by names like
/// `name_x0_y0.png`. One path is read as a plain file.
KARST_API karst_result karst_heightmap_read_tiles(const char *const *paths, size_t count,
                                                  const karst_read_def *def, karst_heightmap **map,
                                                  karst_error *error);

/// Reads a file's bytes from memory. `name` serves for messages and for formats with no header.
KARST_API karst_result karst_heightmap_read_memory(const void *data, size_t bytes, const char *name,
                                                   const karst_read_def *def, karst_heightmap **map,
                                                   karst_error *error);

KARST_API void karst_heightmap_destroy(karst_heightmap *map); ///< Accepts NULL.

/// Statistics leave out the voids that the file declares.
typedef struct karst_heightmap_info {
    size_t size;
    const char *format;    ///< Static, such as "PNG".
    const char *cell_unit; ///< Static: "m", "deg", "ft", or "none" with cells of 1.
    int32_t width, height;
    int32_t depth;         ///< Bits of a stored value.
    int32_t channels;      ///< In the file, from 1 to 4.
    double min, max, mean; ///< NaN if all is void.
    uint64_t nodata_count;
    uint64_t undeclared_voids; ///< Values such as -32768 and -9999, which import takes as voids.
    double cell_x, cell_y;     ///< In `cell_unit`.
    double spacing_x_m, spacing_z_m; ///< The same in metres on the ground.
    /// The stored number that stands for the top of a range: 255, 65535 or 1, say. 0 if the numbers
    /// are heights in their own right.
    double full_scale;
    karst_encoding looks_like; ///< What an image read with KARST_ENCODING_AUTO seems to be.
    int32_t tiles;             ///< How many files were joined.
    /// Without a full scale, a stored number v is v * unit_m + base_m metres.
    double unit_m, base_m;
} karst_heightmap_info;

/// Fills `info`, whose `size` you have set.
KARST_API void karst_heightmap_get_info(const karst_heightmap *map, karst_heightmap_info *info);

/// Fills `place`, whose `size` you have set. Its transform takes a column and a row, in place of x
/// and z, and its text lives as long as the map. False if the file does not say where it lies.
KARST_API bool karst_heightmap_place(const karst_heightmap *map, karst_place *place);

/// A stored number. NaN for a declared void, or outside the map.
KARST_API double karst_heightmap_value(const karst_heightmap *map, int32_t column, int32_t row);

/// Gives `width` by `height` values that span the map corner to corner, for previews, stamps and
/// brushes. Voids are 0. With `stretch`, 0 and 65535 stand for the lowest and highest value;
/// without, for the ends of the full scale where the file has one.
KARST_API karst_result karst_heightmap_resample(const karst_heightmap *map, int32_t width,
                                                int32_t height, bool stretch, uint16_t *values,
                                                karst_error *error);

/// Where this header takes a rectangle, this one stands for the whole landscape. One that is empty
/// is refused.
static inline karst_rect karst_rect_whole(void) {
    const karst_rect whole = {0, 0, -1, -1};
    return whole;
}

// Importing.

typedef enum karst_voids { KARST_VOIDS_FILL, KARST_VOIDS_HOLE } karst_voids;

typedef struct karst_import_def {
    size_t size;
    /// The metres of the file's lowest and highest possible value. Equal, as by default, means: a
    /// file in metres keeps them, and others get Unreal's range, or an existing world's own. For a
    /// file in metres, this is the new world's range.
    double low_m, high_m;
    double spacing_x_m, spacing_z_m; ///< Of a new world. 0 takes the file's, or else 1.
    double cell_m;                   ///< Of a new world. Default 0.25.
    int32_t width, height;           ///< Resample to this many vertices. 0 keeps the file's.
    karst_voids voids;
    karst_bool flip_x, flip_z;
    karst_bool
        smooth; ///< Rounds off the terraces of coarse values, moving none by over half a step.
    karst_bool paint;   ///< Give a new world the default materials by slope and height. Default on.
    karst_bool history; ///< Whether a new world keeps undo steps from then on. Default on.
    karst_progress progress;
    double origin_x_m, origin_z_m; ///< Where a new world's first vertex lies. Default 0.
} karst_import_def;

static inline karst_import_def karst_import_def_default(void) {
    karst_import_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.cell_m = 0.25;
    def.voids = KARST_VOIDS_FILL;
    def.paint = true;
    def.history = true;
    return def;
}

/// All but `history` and `progress`. The purposes are world, heights and paint.
KARST_API karst_params karst_import_params(void);

/// Makes a world in the heightmap's context, with no undo step. It takes the map's place.
KARST_API karst_result karst_world_import(const karst_heightmap *map, const karst_import_def *def,
                                          karst_world **world, karst_error *error);

/// Replaces the heights in `rect` as one undo step, resampling the map if its size differs. Heights
/// past the world's range widen it in the same step. Where that would move ground that stays by
/// more than 2 cm, this fails with KARST_ERR_LIMIT and names the range that is needed. A map
/// that has a coordinate system and replaces all the heights gives the world its place.
KARST_API karst_result karst_world_import_heights(karst_world *world, const karst_heightmap *map,
                                                  karst_rect rect, const karst_import_def *def,
                                                  karst_error *error);

/// Paints `rect` as one undo step: `maps[i]` holds the weights of `materials[i]`. For a splat map,
/// read the file once for each channel. Only the flips of `def` apply. What the maps leave of full
/// weight goes to the other paint there, or where there is none to soil, grass or rock, whichever
/// is the first that is not named.
KARST_API karst_result karst_world_import_weights(karst_world *world,
                                                  const karst_heightmap *const *maps,
                                                  const int32_t *materials, size_t count,
                                                  karst_rect rect, const karst_import_def *def,
                                                  karst_error *error);

/// The same from one file, whose channels go to up to four materials in order. A 0 skips a channel.
KARST_API karst_result karst_world_import_splat(karst_world *world, const char *path,
                                                const int32_t *materials, size_t count,
                                                karst_rect rect, const karst_import_def *def,
                                                karst_error *error);

// Exporting. A path's extension picks the format, in either case.

typedef struct karst_image_def {
    size_t size;
    karst_rect rect; ///< Of vertices, or of quads for holes. Default: the whole.
    /// Write tiles named like `name_x0_y0.png`, this many values a side; the last ones may be
    /// smaller. Tiles of vertices share their borders. 0, the default, writes one file.
    int32_t tile;
    karst_bool flip_x, flip_z;
    /// TIFF and EXR heights are floats in metres. With this, TIFF holds the 16-bit heights and EXR
    /// runs from 0 to 1.
    karst_bool normalized;
    karst_progress progress;
} karst_image_def;

static inline karst_image_def karst_image_def_default(void) {
    karst_image_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.rect = karst_rect_whole();
    return def;
}

/// All but `rect` and `progress`. The purposes are heights, weights and holes.
KARST_API karst_params karst_image_params(void);

/// Whether the extension is that of a height export: .png, .r16, .raw, .tif, .tiff or .exr.
KARST_API bool karst_path_is_heightmap(const char *path);

/// Writes one value a vertex. Notes give the numbers that Unreal and Unity ask for, and say if
/// volume edits were left out. Here and below, a TIFF file carries the world's place.
KARST_API karst_result karst_snapshot_export_heights(const karst_snapshot *snapshot,
                                                     const char *path, const karst_image_def *def,
                                                     karst_error *error);

/// Writes 8-bit weights: one material as grey (.png, .r8, .raw or .tif), or up to four as the
/// channels of an RGBA splat map (.png or .tif).
KARST_API karst_result karst_snapshot_export_weights(const karst_snapshot *snapshot,
                                                     const char *path, const int32_t *materials,
                                                     size_t count, const karst_image_def *def,
                                                     karst_error *error);

/// Writes one 8-bit value a quad: 255 for a hole and 0 for ground.
KARST_API karst_result karst_snapshot_export_holes(const karst_snapshot *snapshot, const char *path,
                                                   const karst_image_def *def, karst_error *error);

/// Writes one of erosion's maps, in the formats of heights. Floats are as
/// karst_snapshot_read_erosion() gives them. In 16 bits, or with `normalized`, white is a flow of 1
/// or the greatest wear or deposit that is exported, which a note gives.
KARST_API karst_result karst_snapshot_export_erosion(const karst_snapshot *snapshot,
                                                     const char *path, karst_erosion_map map,
                                                     const karst_image_def *def,
                                                     karst_error *error);

#endif
