// system.c: the terminal, signals and starting another program.
#define _XOPEN_SOURCE 700
#include "system.h"

#include <errno.h>
#include <pthread.h>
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

// Files that were created and not yet renamed or removed, newest first. A tiled export has many.
// Writers take the lock; the signal handler only reads, and nothing is freed once it has begun.
typedef struct unfinished {
    _Atomic(struct unfinished *) next;
    char path[];
} unfinished;

static _Atomic(unfinished *) newest;
static atomic_bool ending;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void forget(const char *path) {
    pthread_mutex_lock(&lock);
    _Atomic(unfinished *) *link = &newest;
    unfinished *found;
    while ((found = atomic_load(link)) != NULL && strcmp(found->path, path) != 0)
        link = &found->next;
    if (found) atomic_store(link, atomic_load(&found->next));
    if (!atomic_load(&ending)) free(found);
    pthread_mutex_unlock(&lock);
}

// Listed before it exists, so that no signal can come between the two.
static int tidy_create(void *user, const char *path, void **file) {
    const size_t bytes = strlen(path) + 1;
    unfinished *made = malloc(sizeof *made + bytes);
    if (!made) return ENOMEM;
    memcpy(made->path, path, bytes);
    pthread_mutex_lock(&lock);
    atomic_init(&made->next, atomic_load(&newest));
    atomic_store(&newest, made);
    pthread_mutex_unlock(&lock);
    const int failure = karst_files_system()->create(user, path, file);
    if (failure) forget(path);
    return failure;
}

static int tidy_rename(void *user, const char *from, const char *to) {
    const int failure = karst_files_system()->rename(user, from, to);
    if (!failure) forget(from);
    return failure;
}

static int tidy_remove(void *user, const char *path) {
    const int failure = karst_files_system()->remove(user, path);
    forget(path);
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
    files = *karst_files_system();
    files.create = tidy_create;
    files.rename = tidy_rename;
    files.remove = tidy_remove;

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
