/* Programs are static. These fail as POSIX allows, so that a program with optional plug-ins builds and runs. */

#include "libc.h"
#include <dlfcn.h>

static _Thread_local bool has_failed;

static void *refuse(void) {
    has_failed = true;
    return NULL;
}

void *dlopen(const char *path, int flags) { return refuse(); }
void *dlsym(void *library, const char *name) { return refuse(); }

int dlclose(void *library) {
    refuse();
    return -1;
}

char *dlerror(void) {
    char *message = has_failed ? "a static program cannot load shared libraries" : NULL;
    has_failed = false;
    return message;
}
