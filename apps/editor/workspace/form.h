// form.h: describes rows of controls; form_table.h adds those of the library's tables. It has no
// widgets: ui/form_view.c shows a form, and tests fill one in directly.
//
// Each row is bound to a field in memory, which must outlive the form.
#ifndef EDITOR_FORM_H
#define EDITOR_FORM_H

#include <karst/params.h>

#include "editor.h"

#define FORM_UNLIMITED 1e9 // From here on a number reads "no limit".

typedef struct form form;
typedef void form_fn(editor *ed, void *data);
typedef bool form_test_fn(const void *data);
typedef char *readout_fn(const editor *ed); // The form frees the text.

typedef enum row_kind {
    ROW_NUMBER, // One or several, of the type that `option` says.
    ROW_FLAG,
    ROW_CHOICE,
    ROW_TEXT,
    ROW_COLOUR,
    ROW_HEADING,
    ROW_NOTE,
    ROW_BUTTON,
    ROW_PICTURE
} row_kind;

#define FORM_PICTURE_WIDTH 240
#define FORM_PICTURE_HEIGHT 170

typedef struct form_picture {
    uint8_t rgba[4 * FORM_PICTURE_WIDTH * FORM_PICTURE_HEIGHT]; // sRGB, top row first.
} form_picture;

typedef struct form_row {
    form *form;
    row_kind kind;
    char *label, *help;
    void *value;
    form_fn *changed; // For a button, what it does.
    karst_option option;
    karst_params params; // The table and the definition that its `when` refers to, or zeros.
    void *def;
    bool slides;
    char **choices;
    int32_t *ids;          // What each choice stands for.
    readout_fn *readout;   // Of a note whose text changes.
    form_test_fn *applies; // Unless NULL, the row shows only while this holds.
    void *view;
} form_row;

// Whatever shows a form.
typedef struct form_viewer {
    void (*add)(void *user, form_row *row);
    void (*show)(form_row *row); // Its field may have changed.
    void *user;
} form_viewer;

struct form {
    editor *editor;
    void *data; // For each form_fn.
    GPtrArray *rows;
    form_viewer viewer; // Or zeros.
    form_fn *changed;
    bool sliders;
};

form *form_new(editor *ed, void *data);
void form_free(form *self);

// Rows that are added from now on call `changed`, which may be NULL, after the user changes them.
// With `sliders` off, numbers change only once they are typed: for rows that edit the world.
void form_on_change(form *self, form_fn *changed, bool sliders);

// Adds the row for one parameter of a table. `value` is its field. The row comes and goes with its
// `when`, unless `def` is NULL. Types that a form cannot show are left out.
void form_option(form *self, const karst_option *option, karst_params params, void *def,
                 void *value);

// Rows for the editor's own settings, which no table has.
void form_number(form *self, const char *name, double *value, double min, double max,
                 const char *unit, const char *help);
// With a slider over only the useful part of a wide range.
void form_slider(form *self, const char *name, double *value, double min, double max,
                 double useful_min, double useful_max, const char *unit, const char *help);
void form_integer(form *self, const char *name, int32_t *value, double min, double max,
                  const char *unit, const char *help);
void form_flag(form *self, const char *name, karst_bool *value, const char *help);
// `value` is an int or an enum. The choices end with NULL, and are copied.
void form_choice(form *self, const char *name, void *value, const char *const *choices,
                 const char *help);
// The same, where each choice stands for an id.
void form_ids(form *self, const char *name, int32_t *value, const char *const *choices,
              const int32_t *ids, const char *help);
// `none` is what 0 is called, or NULL if a material must be chosen.
void form_material(form *self, const char *name, int32_t *value, const char *none,
                   const char *help);
void form_seed(form *self, uint64_t *value, const char *help);

void form_heading(form *self, const char *title);
void form_note(form *self, const char *text);
form_row *form_button(form *self, const char *label, const char *help, form_fn *act);
void form_readout(form *self, readout_fn *write); // A note that each form_sync() writes anew.
void form_add_picture(form *self, const char *label, form_picture *picture);

// Has the row of the field `value`, if there is one, show only while `applies` to the form's data.
void form_show_if(form *self, const void *value, form_test_fn *applies);

void form_sync(form *self); // Shows the fields' values anew.

bool form_row_is_shown(const form_row *row);
const char *form_row_text(const form_row *row);

// A row of numbers has one part, or several with names, such as a point's X, Y and Z.
int form_row_parts(const form_row *row);
const char *form_row_part_name(const form_row *row, int part); // NULL if there is only one.
double form_row_number(const form_row *row, int part);
bool form_row_is_unset(const form_row *row); // Its zeros leave the choice to the library.

// What the user does. Each writes the row's field and calls its `changed`.
void form_row_set_number(form_row *row, int part, double number);
void form_row_set_flag(form_row *row, bool on);
void form_row_choose(form_row *row, size_t place);
void form_row_set_text(form_row *row, const char *text);
void form_row_set_colour(form_row *row, const uint8_t rgb[3]);
void form_row_press(form_row *row);

#endif
