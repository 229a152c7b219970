// prompt.h: tells the user things, and asks questions that need only a button or a file.
#ifndef EDITOR_PROMPT_H
#define EDITOR_PROMPT_H

#include "settings.h"

enum {
    ANSWER_DEFAULT = 1 << 0, // Stands out, and has the focus.
    ANSWER_DANGER = 1 << 1,
    ANSWER_ESCAPE = 1 << 2, // Esc presses it.
    ANSWER_STAY = 1 << 3    // It leaves the sheet open.
};

typedef struct answer {
    const char *label;
    unsigned flags;
    answer_fn *act; // Or NULL.
} answer;

struct question {
    const char *title, *text;
    void *data;        // For the answer. It must outlive the question.
    answer answers[4]; // Those with a label are offered.
};

// Returns at once; the answer comes later.
void prompt_ask(editor *ed, const question *asked);

// A line over the picture, which goes away by itself.
void prompt_toast(editor *ed, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Text that waits to be read.
void prompt_tell(editor *ed, const char *title, const char *text);

// Shows a failure in a dialog. Returns whether there was none.
bool prompt_check(editor *ed, const char *title, karst_result result, const karst_error *error);
void prompt_error(editor *ed, const char *title, const char *message);

// Calls `write`, but asks first if there is a file at `path`.
void prompt_confirm_replace(editor *ed, const char *path, answer_fn *write, void *data);

typedef void chosen_fn(editor *ed, const char *const *paths, void *data);

// The system's file chooser. `chosen` gets one path or more, ending with NULL, and is not called
// if the user cancels. `data` must outlive the chooser, which is modal.
struct file_request {
    const char *title;
    const char *save_name;   // A name to suggest. NULL opens a file.
    const char *filter_name; // With the extensions that it shows, separated by spaces.
    const char *extensions;  // NULL chooses a folder.
    bool several;
    chosen_fn *chosen;
    void *data;
    file_kind kind; // Decides where the chooser starts.
};

const char *prompt_heightmap_extensions(void); // For a request. Static.

void prompt_choose_file(editor *ed, const file_request *request);
// For the front, once the user has chosen.
void prompt_file_chosen(editor *ed, const file_request *request, const char *const *paths);

#endif
