/* The part of setjmp and longjmp that is the same on every processor: the signal mask. */

#include "os/os.h"
#include <setjmp.h>

__TC_ASSEMBLY _Noreturn void __jump(jmp_buf target, int value);

/* setjmp ends here, and so returns 0. */
__TC_ASSEMBLY int __save_signal_mask(jmp_buf target, int is_wanted) {
    target->__has_mask = is_wanted;
    if (is_wanted)
        os_call(rt_sigprocmask, SIG_BLOCK, 0, &target->__mask, sizeof target->__mask);
    return 0;
}

void longjmp(jmp_buf target, int value) {
    if (target->__has_mask)
        os_restore_signals(target->__mask);
    __jump(target, value ? value : 1);
}

ALIAS(_longjmp, longjmp);
ALIAS(siglongjmp, longjmp);
