// widgets.h: small builders. Every control that they make has an accessible name.
#ifndef EDITOR_WIDGETS_H
#define EDITOR_WIDGETS_H

#include "icons.h"
#include "shell.h"

// `style` is a CSS class, or NULL.
GtkWidget *ui_row(int spacing, const char *style);
GtkWidget *ui_column(int spacing, const char *style);
GtkWidget *ui_add(GtkWidget *box, GtkWidget *child); // Returns the child.
GtkWidget *ui_wide(GtkWidget *widget);               // Lets it take the spare width.
void ui_empty(GtkWidget *box);
GtkWidget *ui_scroller(GtkWidget *child);

GtkWidget *ui_label(const char *text, const char *style);
GtkWidget *ui_paragraph(const char *text, const char *style); // Wraps, and asks for little width.
void ui_set_text(GtkWidget *label, const char *format, ...) G_GNUC_PRINTF(2, 3);

void ui_name(GtkWidget *widget, const char *name);
void ui_explain(GtkWidget *widget, const char *name, const char *help);

GtkWidget *ui_swatch(const uint8_t color[4]);
// Gives a button an icon, and a label beside or under it unless that is NULL.
GtkWidget *ui_dress(GtkWidget *button, const char *icon, const char *label, GtkOrientation way);
GtkWidget *ui_icon_button(const char *icon, const char *name, const char *help, editor_fn *act,
                          editor *ed);
GtkWidget *ui_menu_button(const char *icon, const char *name);

// Buttons of a row often share a handler, and are told apart by a number.
void ui_set_number(void *object, int number);
int ui_number(void *object);
// Presses the toggle of that number among those in `box`, or at the start of its rows.
void ui_mark_chosen(GtkWidget *box, int number);

// For Enter in a field. Gives the keys back to the viewport, or in a sheet to the next control.
void ui_end_typing(GtkWidget *text, editor *ed);

#endif
