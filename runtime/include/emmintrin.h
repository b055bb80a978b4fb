/* SSE2, which comes with SSE. */
#include <xmmintrin.h>
