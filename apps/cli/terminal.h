// terminal.h: notes, errors and the progress bar, which share standard error.
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <karst/context.h>

karst_log terminal_log(void);
karst_progress terminal_progress(void); // Draws only on a terminal, and only for long work.
void terminal_clear(void);              // Takes the bar away.
void terminal_error(const char *message);

#endif
