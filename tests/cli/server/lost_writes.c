/* Loaded with LD_PRELOAD, this keeps what a disk would hold after a power cut: each file as it was
   when it was last synced. The copies are in the folder that SYNCED_FILES names. */

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t copying = PTHREAD_MUTEX_INITIALIZER;

int fsync(int file) {
    static char bytes[1 << 16];
    char link[64], path[PATH_MAX] = {0}, draft[PATH_MAX], copy[PATH_MAX];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (readlink(link, path, sizeof path - 1) < 0) return -1;
    snprintf(draft, sizeof draft, "%s/draft", getenv("SYNCED_FILES"));
    snprintf(copy, sizeof copy, "%s%s", getenv("SYNCED_FILES"), strrchr(path, '/'));

    pthread_mutex_lock(&copying);
    int out = open(draft, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    ssize_t count;
    for (off_t at = 0; (count = pread(file, bytes, sizeof bytes, at)) > 0; at += count) {
        if (write(out, bytes, count) != count) abort();
    }
    close(out);
    rename(draft, copy);
    pthread_mutex_unlock(&copying);
    return 0;
}

int fdatasync(int file) { return fsync(file); }
