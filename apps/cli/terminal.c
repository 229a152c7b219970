// terminal.c: the bar is one line that is redrawn in place, and wiped before any other output.
#include "terminal.h"

#include <stdatomic.h>
#include <stdio.h>

#include "system.h"

#define BAR_WIDTH 30
#define FIRST_DRAW_S 0.3
#define REDRAW_S 0.08

static atomic_bool bar_shown; // Notes may come from any thread.
static double next_draw_s, last_done = 1;

void terminal_clear(void) {
    if (atomic_exchange(&bar_shown, false)) fputs("\r\033[K", stderr);
}

static void write_note(void *user, const char *message) {
    (void)user;
    terminal_clear();
    fprintf(stderr, "note: %s\n", message);
}

karst_log terminal_log(void) {
    return (karst_log){write_note, NULL};
}

void terminal_error(const char *message) {
    terminal_clear();
    fprintf(stderr, "karst: %s\n", message);
}

static bool draw_bar(void *user, const char *task, double done) {
    static const char full[BAR_WIDTH + 1] = "##############################";
    (void)user;
    const double now_s = system_seconds();
    if (last_done >= 1) next_draw_s = now_s + FIRST_DRAW_S;
    last_done = done;
    if (done >= 1) {
        terminal_clear();
    } else if (now_s >= next_draw_s) {
        next_draw_s = now_s + REDRAW_S;
        atomic_store(&bar_shown, true);
        fprintf(stderr, "\r[%-*.*s] %3d%% %.38s\033[K", BAR_WIDTH, (int)(done * BAR_WIDTH), full,
                (int)(done * 100), task);
    }
    return true;
}

karst_progress terminal_progress(void) {
    return (karst_progress){system_errors_go_to_terminal() ? draw_bar : NULL, NULL};
}
