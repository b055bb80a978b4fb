static int never_read;                  // warning: -Wunused-variable
static const int constant = 1;          // warning: -Wunused-const-variable
static void never_called(void) {}       // warning: -Wunused-function
static inline void may_be_inlined(void) {}
__attribute__((unused)) static void excused(void) {}
__attribute__((constructor)) static void runs_anyway(void) {}
static void aliased(void) {}
void alias(void) __attribute__((alias("aliased")));
typedef int __attribute__((unused)) optional;
void release(int *);

void variables(
    int ignored,                        // warning: -Wunused-parameter
    int __attribute__((unused)) spare, int length, int table[length])
{
    int idle;                           // warning: -Wunused-variable
    static int kept;                    // warning: -Wunused-variable
    int written;                        // warning: -Wunused-but-set-variable
    int measured, *through = table;
    optional whatever;
    __attribute__((cleanup(release))) int guard = 0;
    written = 1;
    *through = sizeof measured;
nowhere:                                // warning: -Wunused-label
excused: __attribute__((unused));
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"
static void hushed(int quiet) {}
#pragma GCC diagnostic pop
static void heard(void) {}              // warning: -Wunused-function

int old_style(used, spare)
    int used;
    int spare;                          // warning: -Wunused-parameter
{
    return used;
}
