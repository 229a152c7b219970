/// The live renderer, for a host that has its own OpenGL 3.3 or OpenGL ES 3.0 context.
///
/// That context must be current during every call, on one thread at a time. Calls change its
/// bindings, viewport and switches, and leave depth test, culling, scissor and blending off.
///
/// Ground, water and plants are uploaded under ids of the host's choosing, from one shared range.
/// Uploads copy what they are given. A new id starts hidden; uploading to an id in use replaces
/// what it held, and keeps it shown if it was.
#ifndef KARST_RENDERER_H
#define KARST_RENDERER_H

#include <karst/foliage.h>
#include <karst/mesh.h>
#include <karst/pieces.h>
#include <karst/sky.h>
#include <karst/water.h>
#include <string.h>

#include "render.h"

typedef struct karst_renderer karst_renderer;

/// `context` gives memory, threads, files and the log, and is retained. Fails with
/// KARST_ERR_UNSUPPORTED if the current OpenGL is too old.
KARST_API karst_result karst_renderer_create(karst_context *context, karst_renderer **renderer,
                                             karst_error *error);
KARST_API void karst_renderer_destroy(karst_renderer *renderer); ///< Accepts NULL.

/// Takes the world's materials, floor and component grid. Call it before the first frame, and
/// after a change of layout or materials. Relative paths start from `texture_folder`, or from
/// karst_snapshot_folder() if that is NULL. A texture that cannot be read gives a note, and the
/// built-in look.
KARST_API karst_result karst_renderer_set_world(karst_renderer *renderer,
                                                const karst_snapshot *snapshot,
                                                const char *texture_folder, karst_error *error);

/// Lets frames use what meshes lack: the tint, the landscape's own normals in the distance, ground
/// or sea beyond the rim, and whether the eye is under water. Give it each snapshot that you show;
/// it is retained, and only what differs is read again. NULL gives none of that, as at first.
KARST_API karst_result karst_renderer_set_landscape(karst_renderer *renderer,
                                                    const karst_snapshot *snapshot,
                                                    karst_error *error);

/// Takes either kind of vertex arrays; packed ones need no converting.
KARST_API karst_result karst_renderer_upload_ground(karst_renderer *renderer, uint64_t id,
                                                    const karst_mesh *mesh, karst_error *error);

/// Draws it as still water. The mesh may be your own, and `normals` may be NULL for level water.
KARST_API karst_result karst_renderer_upload_water(karst_renderer *renderer, uint64_t id,
                                                   const karst_water_mesh *water,
                                                   karst_error *error);

/// The same, with ripples and foam that follow `velocities`, which may be NULL. Pass the mesh's.
KARST_API karst_result karst_renderer_upload_water_with(karst_renderer *renderer, uint64_t id,
                                                        const karst_water_mesh *water,
                                                        const float *velocities,
                                                        karst_error *error);

/// Uploads what closes the water where a frame's section cuts it, as a tank's glass would. A plane
/// that is neither upright nor level gets nothing.
KARST_API karst_result karst_renderer_upload_water_section(karst_renderer *renderer, uint64_t id,
                                                           const karst_snapshot *snapshot,
                                                           karst_point at, karst_point normal,
                                                           karst_error *error);

/// One plant as it is drawn. At scale 1 a pine is 10 m tall, a bush 1.5 m and a boulder 1 m.
typedef struct karst_figure {
    float position[3]; ///< Of its foot, relative to the tile's origin.
    float scale;
    float rotation[4]; ///< A unit quaternion: x, y, z, w.
    karst_plant_look look;
} karst_figure;

KARST_API karst_result karst_renderer_upload_plants(karst_renderer *renderer, uint64_t id,
                                                    karst_point origin, const karst_figure *figures,
                                                    size_t count, karst_error *error);

/// Uploads the plants of a snapshot that stand in `box`, and not on its east or south face. Boxes
/// of a few hundred metres draw faster than single tiles. Each kind's model is read once, from the
/// folder given to karst_renderer_set_world(); see karst_model_for_kind().
KARST_API karst_result karst_renderer_upload_plants_in(karst_renderer *renderer, uint64_t id,
                                                       const karst_snapshot *snapshot,
                                                       karst_box box, karst_error *error);

/// From now on frames draw the plants of `snapshot` within `box`, with no uploads by the host. They
/// read only those within `reach_m` of the eye; 0 is as far as a tree of 10 m is one pixel tall. Of
/// those that are smaller than a pixel they hold a sample. Give it each snapshot that you show; it
/// is retained, and only what differs is read again. NULL shows none, as at first.
KARST_API karst_result karst_renderer_set_plants(karst_renderer *renderer,
                                                 const karst_snapshot *snapshot, karst_box box,
                                                 double reach_m, karst_error *error);

/// Uploads a piece under `id`, and its plants under `plants_id`, turned by a quaternion x, y, z, w
/// and with its centre of mass at `at`. Upload it again whenever it moves.
KARST_API karst_result karst_renderer_upload_piece(karst_renderer *renderer, uint64_t id,
                                                   uint64_t plants_id,
                                                   const karst_snapshot *snapshot,
                                                   const karst_piece *piece, karst_point at,
                                                   const double rotation[4], karst_error *error);

/// From now on frames grow the ground cover of `snapshot` near the eye, within `box`, unless their
/// quality is low. Give it each snapshot that you show; it is retained, and only what differs is
/// grown again. NULL shows none, as at first.
KARST_API karst_result karst_renderer_set_cover(karst_renderer *renderer,
                                                const karst_snapshot *snapshot, karst_box box,
                                                karst_error *error);

/// Has the kinds' model files read again, as after they were edited. Uploads keep the old models.
KARST_API void karst_renderer_reload_models(karst_renderer *renderer);

/// Both return false if nothing has this id.
KARST_API bool karst_renderer_show(karst_renderer *renderer, uint64_t id, bool shown);
KARST_API bool karst_renderer_release(karst_renderer *renderer, uint64_t id);
KARST_API void karst_renderer_release_all(karst_renderer *renderer);

/// Sets what KARST_OVERLAY_SELECTION shows: `width` by `height` bytes, 0 to 255, with the first at
/// the least x and z of `area` and the last at the greatest. NULL selects nothing.
KARST_API karst_result karst_renderer_set_selection(karst_renderer *renderer, const uint8_t *mask,
                                                    int32_t width, int32_t height, karst_box area,
                                                    karst_error *error);

/// Has no roll. Looking straight up or down, north is at the top.
typedef struct karst_camera {
    karst_point eye, target;
    double field_of_view_deg; ///< From top to bottom.
} karst_camera;

/// The unit direction through a point of the viewport, in pixels from its top left corner.
KARST_API karst_point karst_camera_ray(const karst_camera *camera, int32_t width, int32_t height,
                                       double x, double y);

/// Where a point appears, in pixels from the top left corner. False if it is behind the eye.
KARST_API bool karst_camera_project(const karst_camera *camera, int32_t width, int32_t height,
                                    karst_point point, double *x, double *y);

/// Keeps the camera's direction, and moves it so that `box` fills the viewport.
KARST_API void karst_camera_frame(karst_camera *camera, int32_t width, int32_t height,
                                  karst_box box);

typedef enum karst_ring_kind {
    KARST_RING_NONE,
    KARST_RING_CIRCLE, ///< Measured on the map, as landscape tools do.
    KARST_RING_SPHERE  ///< Measured in space, as volume tools do.
} karst_ring_kind;

/// A brush, drawn on the ground.
typedef struct karst_ring {
    karst_ring_kind kind;
    uint8_t color[4]; ///< sRGB and alpha.
    karst_point at;
    double radius_m;
    double falloff; ///< The share of the radius that fades, from 0 to 1.
} karst_ring;

/// A line with round ends, or a dot if both ends are the same.
typedef struct karst_mark {
    karst_point from, to;
    uint8_t color[4]; ///< sRGB and alpha.
    float width_px;
    float hidden_alpha; ///< How much of it shows through the ground, from 0 to 1.
    int32_t reserved;   ///< Zero.
} karst_mark;

enum {
    KARST_OVERLAY_WIREFRAME = 1 << 0,
    KARST_OVERLAY_LEVELS = 1 << 1,     ///< A colour for each level.
    KARST_OVERLAY_COMPONENTS = 1 << 2, ///< The grid of components, and of sections more faintly.
    KARST_OVERLAY_SELECTION = 1 << 3
};

typedef struct karst_frame_def {
    size_t size;
    uint32_t framebuffer;  ///< The host's. It needs no depth, and gets sRGB bytes unconverted.
    int32_t width, height; ///< Of the framebuffer.
    karst_quality quality;
    karst_camera camera;
    /// Pixels drawn for each of the framebuffer's, along one side: 0.25 to 2. With 0, the default,
    /// it is 2 at high quality and else 1.
    double resolution;
    karst_point sun; ///< The direction to it, which must be above the horizon.
    double haze;     ///< As in karst_sky: with 1 one sees about 60 km, and 0 is clear air.
    double lamp;     ///< The head lamp, which lights only what the sky does not. Default 1.
    /// Where the lamp has half its strength. With 0, the default, it is 9 m, or in a section
    /// most of the way to the camera's target.
    double lamp_reach_m;
    double time_s; ///< Moves the ripples.
    /// The ground's underside is drawn level at this height, or at the world's floor if that is
    /// higher. Default: minus infinity.
    double base_m;
    /// Takes away all on the side that `section_normal` points to, unless that is zero. The cut is
    /// filled with `section_material` if the ground shown has its rim and floor.
    karst_point section_at, section_normal;
    /// With this, which is not kept, the cut shows its paint, strata and veins in place of
    /// `section_material`. Default NULL.
    const karst_snapshot *section_snapshot;
    int32_t section_material;
    uint32_t overlays; ///< KARST_OVERLAY_ flags.
    karst_ring ring;
    const karst_mark *marks;
    size_t mark_count;
    /// Put off costly updates of the shadows, the cut and distant plants, as while the camera
    /// moves. See `settled`.
    karst_bool hurry;
    int32_t reserved; ///< Zero.
    double clouds;    ///< The share of the sky that they cover. Default 0.35.
    /// It is a block in any case with a section, and without karst_renderer_set_landscape().
    karst_horizon horizon;
    karst_bool dry; ///< Draw as from the air, even where the eye is in the snapshot's water.
} karst_frame_def;

static inline karst_frame_def karst_frame_def_default(int32_t width, int32_t height) {
    karst_frame_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.width = width;
    def.height = height;
    def.quality = KARST_QUALITY_MEDIUM;
    def.camera.eye.y = 10.0;
    def.camera.eye.z = 20.0;
    def.camera.field_of_view_deg = 45.0;
    def.sun.x = -0.81;
    def.sun.y = 0.48;
    def.sun.z = 0.34;
    def.haze = 1.0;
    def.lamp = 1.0;
    def.base_m = -HUGE_VAL;
    def.section_material = KARST_ROCK;
    def.ring.kind = KARST_RING_NONE;
    def.ring.color[0] = 255;
    def.ring.color[1] = 255;
    def.ring.color[2] = 255;
    def.ring.color[3] = 255;
    def.ring.radius_m = 1.0;
    def.ring.falloff = 0.5;
    def.clouds = 0.35;
    def.horizon = KARST_HORIZON_AUTO;
    return def;
}

/// What a frame took. Set `size` before the call.
typedef struct karst_frame_report {
    size_t size;
    uint64_t triangles;        ///< In view. A distant plant counts as one, or is left out.
    uint64_t shadow_triangles; ///< Drawn to bring the shadows up to date.
    uint64_t uploaded_bytes;   ///< Held under all ids, and for karst_renderer_set_plants().
    uint32_t items;            ///< The ids in view.
    karst_bool settled;        ///< False if `hurry` put work off: draw again when there is time.
} karst_frame_report;

/// Draws all that is shown, and leaves the host's framebuffer bound. `report` may be NULL.
KARST_API karst_result karst_renderer_draw(karst_renderer *renderer, const karst_frame_def *def,
                                           karst_frame_report *report, karst_error *error);

/// The quality to start with: low on software rendering, else high.
KARST_API karst_quality karst_renderer_suggest_quality(const karst_renderer *renderer);

#endif
