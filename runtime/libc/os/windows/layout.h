/* Numbers that the library and the linker agree on. */
#pragma once

#define IMAGE_BASE 0x400000

/* Windows lets no program set %fs, so the linker makes all code find the thread pointer at this distance from %gs.
 * That is where Windows keeps a thread's last fast TLS slot. On Linux, the library moves %gs to match. */
#define THREAD_POINTER_INDEX 63
#define THREAD_POINTER_SLOT (0x1480 + 8 * THREAD_POINTER_INDEX)
