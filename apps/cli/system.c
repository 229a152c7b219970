// system.c: the terminal, signals and starting another program.
#define _XOPEN_SOURCE 700
#include "system.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "words.h"

#define PATH_BYTES 4096

bool system_errors_go_to_terminal(void) {
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

double system_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

bool system_same_file(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

// Files that were created and may not be renamed yet, newest first. A tiled export has many.
// Only the main thread writes files. The signal handler only reads, and nothing is freed once it
// has begun.
typedef struct unfinished {
    _Atomic(struct unfinished *) next;
    char path[];
} unfinished;

static _Atomic(unfinished *) newest;
static atomic_bool ending;

// Replacing the rename hook would tell sooner, but then outputs would neither follow links nor
// spare read-only files.
static void forget_finished(void) {
    for (unfinished *file;
         (file = atomic_load(&newest)) != NULL && access(file->path, F_OK) != 0;) {
        atomic_store(&newest, atomic_load(&file->next));
        if (!atomic_load(&ending)) free(file);
    }
}

// Listed before it exists, so that no signal can come between the two.
static int tidy_create(void *user, const char *path, void **file) {
    forget_finished();
    const size_t bytes = strlen(path) + 1;
    unfinished *made = malloc(sizeof *made + bytes);
    if (!made) return ENOMEM;
    memcpy(made->path, path, bytes);
    atomic_init(&made->next, atomic_load(&newest));
    atomic_store(&newest, made);
    const int failure = karst_files_system()->create(user, path, file);
    if (failure) made->path[0] = '\0'; // It may be another program's.
    return failure;
}

static void tidy_and_end(int number) {
    atomic_store(&ending, true);
    for (unfinished *file = atomic_load(&newest); file; file = atomic_load(&file->next))
        unlink(file->path);
    raise(number);
}

const karst_files *system_tidy_files(void) {
    static karst_files files;
    files = karst_files_default();
    files.create = tidy_create;

    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < COUNT(endings); i++) {
        struct sigaction action;
        // One that is ignored, as under nohup, stays so.
        if (sigaction(endings[i], NULL, &action) != 0 || action.sa_handler == SIG_IGN) continue;
        action.sa_handler = tidy_and_end;
        action.sa_flags = (int)SA_RESETHAND;
        sigaction(endings[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); // A limit on file size is then a failed write like any other.
    return &files;
}

karst_result system_become(const char *own_path, const char *name, const char **arguments,
                           karst_error *error) {
    char own[PATH_BYTES] = "", path[2 * PATH_BYTES];
    if (readlink("/proc/self/exe", own, sizeof own - 1) < 0)
        snprintf(own, sizeof own, "%s", own_path);
    const char *slash = strrchr(own, '/');
    snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - own) : 0, own, name);
    arguments[0] = path;
    fflush(NULL);
    execvp(path, (char *const *)arguments);
    arguments[0] = name;
    if (errno == ENOENT)
        return karst_error_set(error, KARST_ERR_UNSUPPORTED, "%s is not installed: there is no %s",
                               name, path);
    return karst_error_set(error, KARST_ERR_IO, "cannot start %s: %s", path, strerror(errno));
}
