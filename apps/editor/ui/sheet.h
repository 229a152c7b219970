// sheet.h: dialogs, shown inside the window. While one is open, what lies under it takes no input.
#ifndef EDITOR_SHEET_H
#define EDITOR_SHEET_H

#include "editor.h"

typedef struct sheet sheet;
typedef void sheet_fn(editor *ed, void *data);

enum {
    SHEET_DEFAULT = 1 << 0, // Stands out, and has the focus.
    SHEET_DANGER = 1 << 1,
    SHEET_ESCAPE = 1 << 2, // Esc presses it.
    SHEET_STAY = 1 << 3    // It leaves the sheet open.
};

// `text` and `release` may be NULL. `data` is released after the sheet closes and its button acts.
sheet *sheet_open(editor *ed, const char *title, const char *text, void *data,
                  GDestroyNotify release);
GtkWidget *sheet_body(const sheet *self);
GtkWidget *sheet_button(sheet *self, const char *label, unsigned flags, sheet_fn *act);
void sheet_close(sheet *self);
bool sheet_escape(editor *ed);

void sheet_error(editor *ed, const char *title, const char *message);

// Calls `write`, but asks first if there is a file at `path`.
void sheet_confirm_replace(editor *ed, const char *path, sheet_fn *write, void *data);

// The system's file chooser. `chosen` gets one path or more, ending with NULL, and is not called
// if the user cancels. `data` must outlive the chooser, which is modal.
typedef struct file_request {
    const char *title;
    const char *save_name;   // A name to suggest. NULL opens a file.
    const char *filter_name; // With the extensions that it shows, separated by spaces.
    const char *extensions;
    bool several;
    void (*chosen)(editor *ed, const char *const *paths, void *data);
    void *data;
} file_request;

#define HEIGHTMAP_EXTENSIONS "png raw r8 r16 r32 tif tiff exr hgt asc pgm ppm xyz csv txt bin"

void sheet_choose_file(editor *ed, const file_request *request);

#endif
