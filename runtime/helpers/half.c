/* The conversions of _Float16, whose arithmetic is done on floats. */
#include "number.h"

#ifdef __FLT16_MAX__
BETWEEN(hf, sf)
BETWEEN(hf, df)
BETWEEN(hf, tf)
#ifdef X86
BETWEEN(hf, xf)
#endif
#endif
