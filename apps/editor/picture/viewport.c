#include "viewport.h"

#include <epoxy/gl.h>

#include "control/gesture.h"
#include "control/play.h"
#include "document/merging.h"
#include "scene.h"
#include "ui/widgets.h"
#include "workspace/navigation.h"
#include "workspace/settings.h"

#define REST_S 0.25       // After this long with no change, the picture is drawn at its best.
#define CATCH_UP_S 1.0    // See catches_up().
#define SLOW_FRAME_S 0.05 // If the best takes longer, frames are rough while things move.

typedef struct viewport {
    GtkWidget *overlay, *failure;
    GtkGLArea *canvas;
    GArray *marks;
    bool software;
    bool owed, queued, rough; // A frame is wanted; GTK was asked; the last was not the best.
    double changed_s, drawn_s, cost_s, best_cost_s;
    uint64_t frames, triangles;
    uint64_t edit; // As the last frame found them,
    karst_point eye, target;
    double calm_s, wait_s; // since when they have been so, and how long after that to catch up.
    char api[24];
} viewport;

static int width_of(const editor *ed) {
    return MAX(gtk_widget_get_width(ed->shell->canvas), 1);
}

static int height_of(const editor *ed) {
    return MAX(gtk_widget_get_height(ed->shell->canvas), 1);
}

static karst_frame_def describe_frame(editor *ed) {
    const look *style = &ed->look;
    const int scale = gtk_widget_get_scale_factor(ed->shell->canvas);
    karst_frame_def frame = karst_frame_def_default(width_of(ed) * scale, height_of(ed) * scale);
    GLint framebuffer = 0;
    glGetIntegerv(GL_FRAMEBUFFER_BINDING, &framebuffer);
    frame.framebuffer = (uint32_t)framebuffer;
    frame.quality = style->quality;
    frame.camera = camera_lens(&ed->camera);
    frame.sun = look_sun(style);
    frame.haze = style->sky.haze;
    frame.clouds = style->sky.clouds;
    // Made-up ground would hide where the map ends, so it is left out while one edits.
    frame.horizon = style->sky.horizon == KARST_HORIZON_AUTO && !ed->play ? KARST_HORIZON_BLOCK
                                                                          : style->sky.horizon;
    frame.lamp = style->lamp;
    frame.base_m = sight_world_box(ed).min.y;
    if (scale > 1 || style->coarseness) frame.resolution = 1.0 / (1 << style->coarseness);
    if (ed->play) return frame;
    if (style->cut) {
        frame.section_at = style->cut_at;
        frame.section_normal = style->cut_normal;
        frame.section_snapshot = karst_view_snapshot(scene_view(ed));
    }
    frame.overlays =
        (style->wireframe ? KARST_OVERLAY_WIREFRAME : 0U) |
        (style->levels ? KARST_OVERLAY_LEVELS : 0U) |
        (style->components || ed->mode == MODE_MANAGE ? KARST_OVERLAY_COMPONENTS : 0U) |
        (style->selection ? KARST_OVERLAY_SELECTION : 0U);
    return frame;
}

static void fail(editor *ed, const char *reason) {
    g_autofree char *text = g_strdup_printf(
        "The world cannot be drawn: %s%s\nThe editor needs OpenGL 3.3 or OpenGL ES 3.0.", reason,
        g_str_has_suffix(reason, ".") ? "" : ".");
    gtk_label_set_text(GTK_LABEL(ed->viewport->failure), text);
    gtk_widget_set_visible(ed->viewport->failure, true);
}

// Frames in a hurry put off shadows, and keep the shade of ground that has gone. While water flows
// all are in a hurry. So once the user rests, one is drawn in full, and then ever more rarely.
static bool catches_up(editor *ed, double now_s) {
    viewport *self = ed->viewport;
    const karst_point eye = ed->camera.eye, target = camera_target(&ed->camera);
    if (self->edit != ed->edit.number || ed->gesture ||
        distance(eye, self->eye) + distance(target, self->target) > 0.0) {
        self->calm_s = now_s;
        self->wait_s = CATCH_UP_S;
    }
    self->edit = ed->edit.number;
    self->eye = eye;
    self->target = target;
    if (now_s < self->calm_s + self->wait_s) return false;
    self->wait_s = 2.0 * (now_s - self->calm_s);
    return true;
}

static gboolean render(editor *ed) {
    viewport *self = ed->viewport;
    self->queued = self->owed = false;
    if (!scene_view(ed)) {
        glClearColor(0.09F, 0.1F, 0.11F, 1.0F);
        glClear(GL_COLOR_BUFFER_BIT);
        return true;
    }
    const double start = clock_now();
    karst_frame_def frame = describe_frame(ed);
    guides drawn = {frame.ring, g_array_set_size(self->marks, 0)};
    navigation_draw(ed, &drawn);
    if (ed->play)
        play_draw(ed, &drawn);
    else
        gesture_draw(ed, &drawn);
    if (!ed->play) merging_draw(ed, &drawn);
    frame.ring = drawn.ring;
    frame.marks = (const karst_mark *)(void *)self->marks->data;
    frame.mark_count = self->marks->len;
    const bool moves = start < self->changed_s + REST_S || !scene_settled(ed);
    frame.hurry = !catches_up(ed, start) && moves;
    const bool coarse = moves && self->best_cost_s > SLOW_FRAME_S && !ed->look.coarseness;
    if (coarse) frame.resolution = 0.5;

    karst_frame_report report = {.size = sizeof report, .settled = true};
    karst_error error;
    if (karst_renderer_draw(scene_renderer(ed), &frame, &report, &error) == KARST_OK)
        gtk_widget_set_visible(self->failure, false);
    else
        fail(ed, error.message);
    if (self->software) glFinish(); // Else the frame's cost would fall on whatever comes next.
    self->drawn_s = clock_now();
    self->cost_s = self->drawn_s - start;
    if (!coarse) self->best_cost_s = self->cost_s;
    self->rough = moves && (coarse || !report.settled);
    self->triangles = report.triangles;
    self->frames++;
    editor_wake(ed);
    return true;
}

static void queue(viewport *self) {
    self->queued = true;
    gtk_gl_area_queue_render(self->canvas);
}

void viewport_redraw(editor *ed) {
    ed->viewport->changed_s = clock_now();
    queue(ed->viewport);
    editor_wake(ed);
}

bool viewport_step(editor *ed) {
    viewport *self = ed->viewport;
    // What was built in the background is drawn soon, but gets time between frames.
    if (scene_take_news(ed)) {
        self->changed_s = clock_now();
        self->owed = true;
    }
    if (self->queued || !ed->scene) return false; // The frame will wake the editor.
    const double now = clock_now();
    const bool settled = scene_settled(ed);
    if (self->owed && (settled || now > self->drawn_s + self->cost_s)) queue(self);
    if (self->rough && settled && now > self->changed_s + REST_S) queue(self);
    return !self->queued && (self->owed || (self->rough && settled));
}

bool viewport_shows_newest(const editor *ed) {
    const karst_view *view = scene_view(ed);
    return view && karst_view_snapshot(view) == editor_snapshot(ed) && !ed->viewport->owed;
}

uint64_t viewport_frames(const editor *ed) {
    return ed->viewport->frames;
}

uint64_t viewport_triangles(const editor *ed) {
    return ed->viewport->triangles;
}

const char *viewport_api(const editor *ed) {
    return ed->viewport->api;
}

// The widget.

// Left to itself, GTK would ask for desktop OpenGL alone.
static GdkGLContext *create_context(GtkGLArea *canvas) {
    GdkSurface *surface = gtk_native_get_surface(gtk_widget_get_native(GTK_WIDGET(canvas)));
    g_autoptr(GError) trouble = NULL;
    for (int es = 0; es < 2; es++) {
        g_clear_error(&trouble);
        g_autoptr(GdkGLContext) context = gdk_surface_create_gl_context(surface, &trouble);
        if (!context) break;
        gdk_gl_context_set_allowed_apis(context, es ? GDK_GL_API_GLES : GDK_GL_API_GL);
        gdk_gl_context_set_required_version(context, 3, es ? 0 : 3);
        if (gdk_gl_context_realize(context, &trouble)) return g_steal_pointer(&context);
    }
    gtk_gl_area_set_error(canvas, trouble);
    return NULL;
}

static void realize(editor *ed) {
    viewport *self = ed->viewport;
    gtk_gl_area_make_current(self->canvas);
    const GError *trouble = gtk_gl_area_get_error(self->canvas);
    karst_error error;
    if (trouble || scene_create(ed, &error) != KARST_OK) {
        fail(ed, trouble ? trouble->message : error.message);
        return;
    }
    snprintf(self->api, sizeof self->api, "OpenGL%s %.1f", epoxy_is_desktop_gl() ? "" : " ES",
             epoxy_gl_version() / 10.0);
    const karst_quality suggested = karst_renderer_suggest_quality(scene_renderer(ed));
    self->software = suggested == KARST_QUALITY_LOW;
    self->best_cost_s = self->software ? 1.0 : 0.0;
    ed->look.quality = settings_quality(ed, suggested);
    editor_refresh(ed, STALE_VALUES);
}

static void unrealize(editor *ed) {
    if (viewport_make_current(ed)) scene_destroy(ed);
}

void viewport_renew(editor *ed) {
    if (!viewport_make_current(ed)) return;
    scene_destroy(ed);
    karst_error error;
    if (scene_create(ed, &error) != KARST_OK) fail(ed, error.message);
    viewport_redraw(ed);
}

static void resize(editor *ed) {
    ed->viewport->changed_s = clock_now();
    editor_wake(ed);
}

bool viewport_make_current(editor *ed) {
    if (ed->scene) gtk_gl_area_make_current(ed->viewport->canvas);
    return ed->scene != NULL;
}

void viewport_measure(const editor *ed, int *width, int *height) {
    *width = width_of(ed);
    *height = height_of(ed);
}

void viewport_float(editor *ed, GtkWidget *widget, GtkAlign across, GtkAlign down) {
    gtk_widget_set_halign(widget, across);
    gtk_widget_set_valign(widget, down);
    gtk_widget_add_css_class(widget, "floating");
    gtk_overlay_add_overlay(GTK_OVERLAY(ed->viewport->overlay), widget);
}

static GtkWidget *add_message(editor *ed, GtkAlign down) {
    GtkWidget *label = ui_paragraph("", "toast");
    gtk_label_set_max_width_chars(GTK_LABEL(label), 70);
    gtk_widget_set_visible(label, false);
    gtk_widget_set_can_target(label, false);
    viewport_float(ed, label, GTK_ALIGN_CENTER, down);
    return label;
}

GtkWidget *viewport_create(editor *ed) {
    viewport *self = ed->viewport = g_new0(viewport, 1);
    self->marks = g_array_new(false, false, sizeof(karst_mark));
    GtkWidget *canvas =
        g_object_new(GTK_TYPE_GL_AREA, "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, "auto-render",
                     false, "focusable", true, "hexpand", true, "vexpand", true, NULL);
    self->canvas = GTK_GL_AREA(canvas);
    ed->shell->canvas = canvas;
    ui_name(canvas, "Viewport");
    gtk_widget_set_size_request(canvas, 370, 240); // The section's bar has to fit.
    g_signal_connect(canvas, "create-context", G_CALLBACK(create_context), NULL);
    g_signal_connect_swapped(canvas, "realize", G_CALLBACK(realize), ed);
    g_signal_connect_swapped(canvas, "unrealize", G_CALLBACK(unrealize), ed);
    g_signal_connect_swapped(canvas, "resize", G_CALLBACK(resize), ed);
    g_signal_connect_swapped(canvas, "render", G_CALLBACK(render), ed);
    self->overlay = gtk_overlay_new();
    gtk_overlay_set_child(GTK_OVERLAY(self->overlay), canvas);
    self->failure = add_message(ed, GTK_ALIGN_CENTER);
    ed->shell->toast = add_message(ed, GTK_ALIGN_END);
    return self->overlay;
}
