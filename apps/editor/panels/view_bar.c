#include "panels.h"
#include "picture/viewport.h"
#include "ui/form_view.h"
#include "ui/widgets.h"
#include "workspace/form_table.h"
#include "workspace/prompt.h"
#include "workspace/settings.h"
#include "workspace/sight.h"

enum { FACING_VIEW, FACING_X, FACING_Y, FACING_Z };

#define OVERLAYS 5

typedef struct view_bar {
    GtkWidget *bar, *overlays[OVERLAYS], *section, *section_bar, *slider;
    form *light;
    karst_point anchor; // Where the section lies with its slider in the middle.
    bool showing;
} view_bar;

static karst_bool *overlay_of(editor *ed, int number) {
    karst_bool *const flags[] = {&ed->look.wireframe, &ed->look.levels, &ed->look.components,
                                 &ed->look.selection, &ed->look.navigation};
    return flags[number];
}

static void look_changed(editor *ed, void *data G_GNUC_UNUSED) {
    hand_repick(ed);
    editor_redraw(ed);
    editor_refresh(ed, STALE_TITLE);
}

static void quality_changed(editor *ed, void *data) {
    settings_keep_quality(ed);
    look_changed(ed, data);
}

static void overlay_clicked(GtkButton *button, editor *ed) {
    karst_bool *flag = overlay_of(ed, ui_number(button));
    *flag = !*flag;
    look_changed(ed, NULL);
}

// The section.

static void section_slid(editor *ed) {
    const view_bar *self = ed->view_bar;
    if (self->showing) return;
    // Fine in the middle, yet it reaches across the map.
    const double share = gtk_range_get_value(GTK_RANGE(self->slider));
    const double depth = share * (0.04 + 0.96 * share * share) * box_width(editor_info(ed).bounds);
    ed->look.cut_at = along(self->anchor, ed->look.cut_normal, -depth);
    look_changed(ed, NULL);
}

static void place_section(editor *ed, karst_point at, karst_point normal) {
    view_bar *self = ed->view_bar;
    ed->look.cut_at = self->anchor = at;
    ed->look.cut_normal = normal;
    self->showing = true;
    gtk_range_set_value(GTK_RANGE(self->slider), 0.0);
    self->showing = false;
    look_changed(ed, NULL);
}

static void face(editor *ed, int facing) {
    karst_point normal = point(facing == FACING_X, facing == FACING_Y, facing == FACING_Z);
    if (facing == FACING_VIEW) normal = heading(camera_forward(&ed->camera));
    if (dot(normal, minus(ed->camera.eye, ed->look.cut_at)) < 0.0) normal = scaled(normal, -1.0);
    place_section(ed, ed->look.cut_at, normal);
}

static void facing_clicked(GtkButton *button, editor *ed) {
    face(ed, ui_number(button));
}

static void flip(editor *ed) {
    place_section(ed, ed->look.cut_at, scaled(ed->look.cut_normal, -1.0));
}

// A tunnel is seen from its nearer side, so that the section runs along it.
static void look_at_last_edit(editor *ed) {
    const karst_shape *tunnel = &ed->edit.tunnel;
    camera *view = &ed->camera;
    if (tunnel->radius_m == 0.0 ||
        distance(ed->edit.at, between(tunnel->at, tunnel->to, 0.5)) > 0.0) {
        view->focus_m = fmax(distance(view->eye, ed->edit.at), 1.0);
        view->eye = along(ed->edit.at, camera_forward(view), -view->focus_m);
        return;
    }
    const karst_point way = heading(minus(tunnel->to, tunnel->at));
    const double bearing = atan2(way.x, -way.z);
    view->yaw = bearing + copysign(90.0 * RADIANS, sin(view->yaw - bearing));
    view->pitch = -15.0 * RADIANS;
    const karst_box axis = box_between(tunnel->at, tunnel->to);
    const double room = 2.5 * tunnel->radius_m;
    sight_frame(ed, (karst_box){box_around(axis.min, room).min, box_around(axis.max, room).max});
}

// It cuts through the place under the pointer, or else the last edit, or else the map's middle.
void view_bar_toggle_section(editor *ed) {
    const pick *pointer = hand_hover(ed);
    const karst_box land = editor_info(ed).bounds;
    ed->look.cut = !ed->look.cut;
    if (pointer && pointer->on_ground) {
        ed->look.cut_at = pointer->at;
    } else if (ed->edit.placed) {
        ed->look.cut_at = ed->edit.at;
        if (ed->look.cut) look_at_last_edit(ed);
    } else {
        ed->look.cut_at = between(land.min, land.max, 0.5);
    }
    face(ed, FACING_VIEW);
}

static void create_section_bar(editor *ed) {
    static const char *const facings[][2] = {{"Face me", "Turn the section to the camera"},
                                             {"X", "Cut across the X axis"},
                                             {"Y", "Cut level"},
                                             {"Z", "Cut across the Z axis"}};
    view_bar *self = ed->view_bar;
    GtkWidget *bar = self->section_bar = ui_row(2, "section-bar");
    for (int i = 0; i < (int)G_N_ELEMENTS(facings); i++) {
        GtkWidget *button = ui_add(bar, gtk_button_new_with_label(facings[i][0]));
        gtk_widget_add_css_class(button, "flat");
        gtk_widget_set_focus_on_click(button, false);
        ui_explain(button, facings[i][1], NULL);
        ui_set_number(button, i);
        g_signal_connect(button, "clicked", G_CALLBACK(facing_clicked), ed);
    }
    self->slider = ui_add(bar, gtk_scale_new_with_range(GTK_ORIENTATION_HORIZONTAL, -1, 1, 0.02));
    gtk_scale_set_has_origin(GTK_SCALE(self->slider), false);
    gtk_range_set_round_digits(GTK_RANGE(self->slider), -1);
    gtk_widget_set_size_request(self->slider, 150, -1);
    ui_explain(self->slider, "Depth of the section", NULL);
    g_signal_connect_swapped(self->slider, "value-changed", G_CALLBACK(section_slid), ed);
    ui_add(bar, ui_icon_button("flip", "Take away the other side", NULL, flip, ed));
    viewport_float(ed, bar, GTK_ALIGN_CENTER, GTK_ALIGN_END);
}

static void store_sky(editor *ed, void *data G_GNUC_UNUSED) {
    karst_sky sky = ed->look.sky;
    sky.fixed_sun = true;
    karst_error error;
    prompt_check(ed, "The sky was not stored", karst_world_set_sky(ed->world, &sky, &error),
                 &error);
}

static GtkWidget *create_light_menu(editor *ed) {
    look *style = &ed->look;
    GtkWidget *box = ui_column(0, NULL), *popover = gtk_popover_new();
    gtk_widget_set_size_request(box, 290, -1);
    form *rows = ed->view_bar->light = form_view_new(ed, box, NULL);
    form_on_change(rows, quality_changed, true);
    form_choice(rows, "Quality", &style->quality, (const char *[]){"low", "medium", "high", NULL},
                "Low keeps software rendering usable.");
    form_choice(rows, "Resolution", &ed->look.coarseness,
                (const char *[]){"full", "half", "a quarter", NULL},
                "Less is much faster on software rendering.");
    form_on_change(rows, look_changed, true);
    form_number(rows, "Head lamp", &style->lamp, 0, 4, "", "Lights what the sky does not.");
    static const char *const sky_rows[] = {"sun_from", "sun_height", "haze", "clouds", "horizon"};
    for (size_t i = 0; i < G_N_ELEMENTS(sky_rows); i++)
        form_param(rows, karst_sky_params(), &style->sky, sky_rows[i]);
    form_button(rows, "Store this sky in the world", "It is then saved, and pictures have it.",
                store_sky);
    gtk_popover_set_child(GTK_POPOVER(popover), box);
    // Or the next Enter, which is meant for a road, would open it again.
    g_signal_connect_data(popover, "closed", G_CALLBACK(gtk_widget_grab_focus), ed->shell->canvas,
                          NULL, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    GtkWidget *button = ui_menu_button("sun", "Quality and light");
    gtk_menu_button_set_popover(GTK_MENU_BUTTON(button), popover);
    return button;
}

static GtkWidget *add_toggle(GtkWidget *bar, const char *icon, const char *name, const char *help) {
    GtkWidget *button =
        ui_add(bar, ui_dress(gtk_toggle_button_new(), icon, NULL, GTK_ORIENTATION_HORIZONTAL));
    gtk_widget_add_css_class(button, "icon");
    ui_explain(button, name, help);
    return button;
}

void view_bar_create(editor *ed) {
    static const char *const overlays[][3] = {
        {"wire", "Wireframe", "Show the triangles"},
        {"levels", "Levels", "Colour the levels of detail"},
        {"grid", "Components", "Show the grid of components"},
        {"mask", "Selection", "Show the selected components and the mask"},
        {"path", "Navigation", "Show where the agent of the Paths mode can walk"}};
    view_bar *self = ed->view_bar = g_new0(view_bar, 1);
    GtkWidget *bar = self->bar = ui_row(2, NULL);
    ui_add(bar,
           ui_icon_button("frame", "Frame the world", "Frame the world (F)", sight_frame_all, ed));
    self->section = add_toggle(bar, "section", "Section",
                               "Cut the ground open at the last edit. C cuts at the pointer.");
    g_signal_connect_swapped(self->section, "clicked", G_CALLBACK(view_bar_toggle_section), ed);
    ui_add(bar, gtk_separator_new(GTK_ORIENTATION_VERTICAL));
    for (int i = 0; i < OVERLAYS; i++) {
        self->overlays[i] = add_toggle(bar, overlays[i][0], overlays[i][1], overlays[i][2]);
        ui_set_number(self->overlays[i], i);
        g_signal_connect(self->overlays[i], "clicked", G_CALLBACK(overlay_clicked), ed);
    }
    ui_add(bar, gtk_separator_new(GTK_ORIENTATION_VERTICAL));
    ui_add(bar, create_light_menu(ed));
    viewport_float(ed, bar, GTK_ALIGN_END, GTK_ALIGN_START);
    create_section_bar(ed);
}

void view_bar_refresh(editor *ed) {
    const view_bar *self = ed->view_bar;
    for (int i = 0; i < OVERLAYS; i++)
        gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(self->overlays[i]), *overlay_of(ed, i));
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(self->section), ed->look.cut);
    gtk_widget_set_visible(self->bar, !ed->play);
    gtk_widget_set_visible(self->section_bar, ed->look.cut && !ed->play);
    form_sync(self->light);
}
