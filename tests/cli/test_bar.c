// The progress bar, on a terminal and a clock that the test plays.
#include <unistd.h>

#include "support/support.h"
#include "system.h"
#include "terminal.h"

#define WIPE "\r\033[K"

static double now_s;
static bool on_terminal;
static int real_errors;

double system_seconds(void) {
    return now_s;
}

bool system_errors_go_to_terminal(void) {
    return on_terminal;
}

static FILE *begin_capture(void) {
    FILE *file = tmpfile();
    assert_non_null(file);
    real_errors = dup(STDERR_FILENO);
    dup2(fileno(file), STDERR_FILENO);
    on_terminal = true;
    return file;
}

static void assert_captured(FILE *file, const char *wanted) {
    char text[512] = "";
    dup2(real_errors, STDERR_FILENO);
    close(real_errors);
    assert_true(pread(fileno(file), text, sizeof text - 1, 0) >= 0);
    fclose(file);
    assert_string_equal(text, wanted);
}

static void report_after(double seconds, double done) {
    const karst_progress bar = terminal_progress();
    now_s += seconds;
    bar.report(bar.user, "Digging", done);
}

TEST(there_is_no_bar_without_a_terminal) {
    on_terminal = false;
    assert_true(terminal_progress().report == NULL);
}

TEST(quick_work_draws_nothing) {
    FILE *file = begin_capture();
    report_after(10, 0);
    report_after(0.1, 0.5);
    report_after(0.1, 1);
    assert_captured(file, "");
}

TEST(long_work_redraws_one_line_and_wipes_it) {
    FILE *file = begin_capture();
    report_after(10, 0);
    report_after(1, 0.25);
    report_after(0.01, 0.3); // Too soon after the last.
    report_after(1, 0.5);
    report_after(1, 1);
    assert_captured(file, "\r[#######                       ]  25% Digging\033[K"
                          "\r[###############               ]  50% Digging\033[K" WIPE);
}

TEST(notes_and_errors_get_a_clean_line) {
    FILE *file = begin_capture();
    report_after(10, 0);
    report_after(1, 0);
    terminal_log().note(NULL, "one");
    report_after(1, 0);
    terminal_error("two");
    report_after(1, 1);
    assert_captured(file,
                    "\r[                              ]   0% Digging\033[K" WIPE "note: one\n"
                    "\r[                              ]   0% Digging\033[K" WIPE "karst: two\n");
}

TEST_MAIN(T(there_is_no_bar_without_a_terminal), T(quick_work_draws_nothing),
          T(long_work_redraws_one_line_and_wipes_it), T(notes_and_errors_get_a_clean_line))
