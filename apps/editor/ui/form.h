// form.h: rows of controls, made from the library's tables of parameters.
//
// Each control is bound to a field in memory, which must outlive the form. A form lives as long as
// its widget.
#ifndef EDITOR_FORM_H
#define EDITOR_FORM_H

#include <karst/params.h>

#include "editor.h"

typedef struct form form;
typedef void form_fn(editor *ed, void *data);

form *form_new(editor *ed, GtkWidget *box, void *data); // Appends itself to `box`.

// Rows that are added from now on call `changed`, which may be NULL, after the user changes them.
// With `sliders` off, numbers change only once they are typed: for rows that edit the world.
void form_on_change(form *self, form_fn *changed, bool sliders);

// Adds a table's rows, but not those named in `skip`, which is a list with spaces or NULL.
void form_params(form *self, karst_params params, void *def, const char *skip);
// Adds one row of a table. `value` is the field itself.
void form_param(form *self, karst_params params, const char *name, void *value);

void form_number(form *self, const char *name, double *value, double min, double max,
                 const char *unit, const char *help);
void form_integer(form *self, const char *name, int32_t *value, double min, double max,
                  const char *unit, const char *help);
void form_flag(form *self, const char *name, karst_bool *value, const char *help);
// `value` is an int or an enum. The choices end with NULL, and are copied.
void form_choice(form *self, const char *name, void *value, const char *const *choices,
                 const char *help);
// The same, where each choice stands for an id.
void form_ids(form *self, const char *name, int32_t *value, const char *const *choices,
              const int32_t *ids, const char *help);
void form_material(form *self, const char *name, int32_t *value, int32_t least, const char *help);
void form_seed(form *self, uint64_t *value, const char *help);
void form_text(form *self, const char *name, char *value, size_t bytes, const char *help);
void form_colour(form *self, const char *name, uint8_t rgb[3], const char *help);

void form_heading(form *self, const char *title);
GtkWidget *form_note(form *self, const char *text); // Returns the label.
GtkWidget *form_button(form *self, const char *label, const char *help, form_fn *act);
// A line that `write` fills now and at each form_sync().
void form_readout(form *self, void (*write)(editor *ed, GtkWidget *label));

void form_sync(form *self); // Shows the fields' values anew.

#endif
