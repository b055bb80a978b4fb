/* What a shared library needs to be unloaded: the C library must run its exit handlers, and forget its fork handlers,
   before their code goes away. The linker gives an executable its handle itself. */
#include "helper.h"

/* atexit and pthread_atfork tell modules apart by this. */
HELPER void *__dso_handle = &__dso_handle;

#ifdef __i386__
__attribute__((regparm(0)))
#endif
__attribute__((weak)) void __cxa_finalize(void *handle);

static void finalize(void) {
    if (__cxa_finalize)
        __cxa_finalize(__dso_handle);
}

/* As with gcc, it runs after the library's plain destructors, and before those with a priority. */
__attribute__((used, section(".fini_array.65535"))) static void (*finalizer)(void) = finalize;
