/* The functions of double that are written once for several types. */
#define real double
#define NAME(name) name
#define LIMIT(name) DBL_##name
#define FORMAT BINARY64
#define CHUNK u64
#define EXPONENT_SHIFT 52
#include "basic.h"
#include "complex_functions.h"
