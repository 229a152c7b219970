#include "scene.h"

#include <karst/landscape.h>
#include <karst/manage.h>

#include "control/falls.h"
#include "document/document.h"
#include "workspace/prompt.h"

#define PIECE_IDS ((uint64_t)1 << 62) // The view's ids never get this far. Each piece has two.
#define SECTION_ID UINT64_MAX
#define SELECTION_SIDE 1024

typedef struct scene {
    karst_renderer *renderer;
    karst_view *view;
    const karst_snapshot *planted; // Whose plants the renderer has.
    uint64_t section_version;      // Of the water that closes the section, or 0.
    karst_point section_at, section_normal;
    uint64_t landscape_version; // As for the section.
    size_t pieces;              // That the renderer has.
    karst_stage hold;           // Where the view has been told to stop.
    bool restart, settled, held, failed, news;
} scene;

karst_result scene_create(editor *ed, karst_error *error) {
    karst_renderer *renderer = NULL;
    TRY(karst_renderer_create(ed->context, &renderer, error));
    ed->scene = g_new0(scene, 1);
    ed->scene->renderer = renderer;
    ed->scene->restart = true;
    return KARST_OK;
}

void scene_destroy(editor *ed) {
    if (!ed->scene) return;
    karst_view_destroy(ed->scene->view);
    karst_renderer_destroy(ed->scene->renderer);
    karst_snapshot_release(ed->scene->planted);
    g_clear_pointer(&ed->scene, g_free);
}

void scene_restart(editor *ed) {
    if (ed->scene) ed->scene->restart = true;
    editor_wake(ed);
}

karst_renderer *scene_renderer(const editor *ed) {
    return ed->scene ? ed->scene->renderer : NULL;
}

karst_view *scene_view(const editor *ed) {
    return ed->scene && !ed->scene->restart ? ed->scene->view : NULL;
}

bool scene_settled(const editor *ed) {
    return scene_view(ed) && ed->scene->settled;
}

bool scene_held(const editor *ed) {
    return scene_view(ed) && ed->scene->held;
}

void scene_hold(editor *ed, karst_stage stage) {
    ed->scene->hold = stage;
    karst_view_hold(ed->scene->view, stage);
}

bool scene_take_news(editor *ed) {
    if (!ed->scene || !ed->scene->news) return false;
    ed->scene->news = false;
    return true;
}

static karst_result plant(scene *self, const karst_snapshot *snapshot, karst_error *error) {
    TRY(karst_renderer_set_plants(self->renderer, snapshot, karst_box_all(), 0.0, error));
    TRY(karst_renderer_set_cover(self->renderer, snapshot, karst_box_all(), error));
    snapshot_hold(&self->planted, snapshot);
    return KARST_OK;
}

static karst_result start_view(editor *ed, karst_error *error) {
    scene *self = ed->scene;
    g_clear_pointer(&self->view, karst_view_destroy);
    karst_renderer_release_all(self->renderer);
    self->section_version = self->landscape_version = 0;
    TRY(plant(self, NULL, error));
    karst_renderer_reload_models(self->renderer);
    self->hold = KARST_STAGE_SHOWN;
    karst_view_def def = karst_view_def_default();
    def.arrays = KARST_ARRAYS_PACKED;
    def.keep_arrays = false;
    def.cull = false; // A section is filled where the far side of the rim and floor is seen.
    // An editor's camera leaps where a player's walks, so levels get more room than in a game.
    def.level_changes = 48;
    def.max_jobs = 64;
    def.hand_over_ms = 4.0;
    def.build_ms = 8.0;
    return karst_view_create(ed->context, &def, &self->view, error);
}

static void note_news(void *user, const karst_change *change) {
    if (change->kind != KARST_CHANGE_OTHER) ((scene *)user)->news = true;
}

// Plants follow the snapshot that is shown, so that they never move before their ground. The
// renderer holds only those near enough to be seen.
static karst_result update_plants(editor *ed, karst_error *error) {
    scene *self = ed->scene;
    const karst_snapshot *shown = karst_view_snapshot(self->view);
    if (shown == self->planted) return KARST_OK;
    if (shown && self->planted)
        karst_snapshot_compare(self->planted, shown, note_news, self);
    else
        self->news = true;
    return plant(self, shown, error);
}

// Pieces follow it too. They move each frame, so they are simply uploaded anew.
static karst_result update_pieces(editor *ed, karst_error *error) {
    scene *self = ed->scene;
    falls_show(ed, karst_view_snapshot(self->view));
    size_t count;
    const fall *list = falls_list(ed, &count);
    self->news |= count || self->pieces;
    for (size_t i = 2 * count; i < 2 * self->pieces; i++)
        karst_renderer_release(self->renderer, PIECE_IDS + i);
    self->pieces = count;
    for (size_t i = 0; i < count; i++) {
        const karst_rubble_pose *pose = &list[i].pose;
        const uint64_t id = PIECE_IDS + 2 * i;
        if (pose->visible)
            TRY(karst_renderer_upload_piece(self->renderer, id, id + 1, editor_snapshot(ed),
                                            list[i].piece, pose->at, pose->rotation, error));
        karst_renderer_show(self->renderer, id, pose->visible);
        karst_renderer_show(self->renderer, id + 1, pose->visible);
    }
    return KARST_OK;
}

// The selection: selected components and the painted mask, in one picture.

static bool mark_components(const karst_snapshot *snapshot, karst_rect vertices, int32_t stride,
                            int32_t width, uint8_t *picture) {
    const karst_rect grid = karst_snapshot_selection(snapshot);
    karst_component one = {.size = sizeof one};
    bool any = false;
    for (int32_t i = 0; i < grid.width * grid.height; i++) {
        if (!karst_snapshot_component(snapshot, grid.x + i % grid.width, grid.z + i / grid.width,
                                      &one) ||
            !one.selected)
            continue;
        any = true;
        const int32_t x0 = one.vertices.x - vertices.x, z0 = one.vertices.z - vertices.z;
        for (int32_t z = z0 / stride; z <= (z0 + one.vertices.height - 1) / stride; z++)
            for (int32_t x = x0 / stride; x <= (x0 + one.vertices.width - 1) / stride; x++)
                picture[z * width + x] = MAX(picture[z * width + x], 160);
    }
    return any;
}

static karst_result update_selection(editor *ed, karst_error *error) {
    const karst_snapshot *snapshot = editor_snapshot(ed);
    const karst_world_info info = editor_info(ed);
    const karst_rect all = info.vertices;
    const int32_t stride = (MAX(all.width, all.height) - 2) / SELECTION_SIDE + 1;
    const int32_t width = (all.width - 1) / stride + 1, height = (all.height - 1) / stride + 1;
    uint8_t *picture = g_malloc0((size_t)width * (size_t)height + (size_t)all.width);
    uint8_t *row = picture + (size_t)width * (size_t)height;
    karst_result result = KARST_OK;
    bool any = karst_snapshot_has_mask(snapshot);
    for (int32_t z = 0; any && z < height && result == KARST_OK; z++) {
        const karst_rect line = {all.x, all.z + z * stride, all.width, 1};
        result = karst_snapshot_read_mask(snapshot, line, row, error);
        for (int32_t x = 0; x < width; x++) picture[z * width + x] = row[x * stride];
    }
    any |= mark_components(snapshot, all, stride, width, picture);
    karst_box area = info.bounds;
    area.max.x = area.min.x + (width - 1) * stride * info.spacing_x_m;
    area.max.z = area.min.z + (height - 1) * stride * info.spacing_z_m;
    if (result == KARST_OK)
        result = karst_renderer_set_selection(ed->scene->renderer, any ? picture : NULL, width,
                                              height, area, error);
    g_free(picture);
    return result;
}

// Ground and water.

static karst_result prepare(scene *self, const karst_event *event, karst_error *error) {
    if (event->use == KARST_USE_DRAW)
        return karst_renderer_upload_ground(self->renderer, event->id, event->mesh, error);
    if (event->use != KARST_USE_WATER) return KARST_OK;
    return karst_renderer_upload_water_with(self->renderer, event->id, event->water,
                                            event->water->velocities, error);
}

static karst_result handle_events(editor *ed, karst_error *error) {
    scene *self = ed->scene;
    for (const karst_event *event; (event = karst_view_next_event(self->view));) {
        if (event->kind == KARST_EVENT_PREPARE) TRY(prepare(self, event, error));
        if (event->kind == KARST_EVENT_RELEASE) karst_renderer_release(self->renderer, event->id);
        if (event->kind != KARST_EVENT_SWITCH) continue;
        bool visible = false;
        for (size_t i = 0; i < event->hidden_count; i++)
            visible |= karst_renderer_show(self->renderer, event->hidden[i], false);
        for (size_t i = 0; i < event->shown_count; i++)
            visible |= karst_renderer_show(self->renderer, event->shown[i], true);
        if (visible) self->news = true;
    }
    return KARST_OK;
}

// From afar one detail would give only a handful of nodes, so it rises to spend a budget of them.
// A disc of radius r seen from a height h takes about 7 detail^2 ln(1 + r^2 / h^2) nodes.
static double choose_detail(const editor *ed) {
    static const double budgets[] = {70.0, 350.0, 1000.0}, least[] = {1.6, 2.5, 3.5};
    const karst_world_info info = editor_info(ed);
    const karst_point eye = ed->camera.eye;
    const karst_point below =
        point(within(eye.x, info.bounds.min.x, info.bounds.max.x),
              fmin(karst_snapshot_height(editor_snapshot(ed), eye.x, eye.z), eye.y),
              within(eye.z, info.bounds.min.z, info.bounds.max.z));
    const double spread = 0.56 * box_width(info.bounds) /
                          fmax(distance(eye, below), 2.0 * KARST_NODE_CELLS * info.cell_m);
    const double budget = budgets[ed->look.quality] / (1 << ed->look.coarseness);
    const double detail = sqrt(budget / (7.0 * log1p(spread * spread)));
    // In steps, so that small moves rebuild nothing.
    return within(exp2(round(3.0 * log2(detail)) / 3.0), least[ed->look.quality], 24.0);
}

static karst_result update_view(editor *ed, karst_error *error) {
    scene *self = ed->scene;
    TRY(karst_view_set_detail(self->view, choose_detail(ed), error));
    TRY(karst_view_set_viewers(self->view, &ed->camera.eye, 1, error));
    TRY(karst_view_update(self->view, editor_snapshot(ed), error));
    return handle_events(ed, error);
}

// The tint and the distant normals follow the snapshot that is shown, too.
static karst_result update_landscape(scene *self, karst_error *error) {
    const karst_snapshot *shown = karst_view_snapshot(self->view);
    TRY(karst_renderer_set_landscape(self->renderer, shown, error));
    const uint64_t version = shown ? karst_snapshot_version(shown) + 1 : 0;
    // A change of the tint alone switches no mesh.
    if (version != self->landscape_version) self->news = true;
    self->landscape_version = version;
    return KARST_OK;
}

static karst_result update_section(editor *ed, karst_error *error) {
    scene *self = ed->scene;
    const look *style = &ed->look;
    const karst_snapshot *shown = karst_view_snapshot(self->view);
    // One more than the snapshot's version, so that 0 can stand for no section.
    const uint64_t version =
        shown && style->cut && !ed->play ? karst_snapshot_version(shown) + 1 : 0;
    const bool moved = distance(self->section_at, style->cut_at) > 0.0 ||
                       distance(self->section_normal, style->cut_normal) > 0.0;
    if (version == self->section_version && !(version && moved)) return KARST_OK;
    if (version)
        TRY(karst_renderer_upload_water_section(self->renderer, SECTION_ID, shown, style->cut_at,
                                                style->cut_normal, error));
    karst_renderer_show(self->renderer, SECTION_ID, version != 0);
    self->section_version = version;
    self->section_at = style->cut_at;
    self->section_normal = style->cut_normal;
    self->news = true;
    return KARST_OK;
}

static karst_result update(editor *ed, uint32_t changed, karst_error *error) {
    scene *self = ed->scene;
    if (self->restart) {
        TRY(start_view(ed, error));
        self->restart = false;
        changed = UINT32_MAX;
    }
    if (changed & (KARST_CHANGE_LAYOUT | KARST_CHANGE_MATERIALS)) {
        const char *folder = document_origin(ed)->home;
        TRY(karst_renderer_set_world(self->renderer, editor_snapshot(ed), folder, error));
    }
    if (changed & (KARST_CHANGE_LAYOUT | KARST_CHANGE_OTHER)) TRY(update_selection(ed, error));
    if (changed & (KARST_CHANGE_LAYOUT | KARST_CHANGE_MATERIALS | KARST_CHANGE_OTHER))
        self->news = true;
    TRY(update_view(ed, error));
    TRY(update_landscape(self, error));
    TRY(update_section(ed, error));
    TRY(update_pieces(ed, error));
    return update_plants(ed, error);
}

bool scene_update(editor *ed, uint32_t changed) {
    scene *self = ed->scene;
    karst_error error;
    const karst_result result = update(ed, changed, &error);
    // Said once; whatever wakes the editor next tries again.
    if (!self->failed) prompt_check(ed, "The picture could not be updated", result, &error);
    self->failed = result != KARST_OK;
    if (self->failed) return false;
    karst_view_stats stats = {.size = sizeof stats};
    karst_view_get_stats(self->view, &stats);
    self->held = self->hold != KARST_STAGE_SHOWN && self->hold == stats.stage;
    self->settled = self->held || stats.stage == KARST_STAGE_SHOWN;
    return !self->settled;
}
