// targets: x86_64
// flags: -Werror
// mmintrin.h leaves the names of SSE to the program.
#include <mmintrin.h>

#define _MM_SHUFFLE(all) (all)
static int _mm_movemask_pi8(__m64 lanes) { return _mm_cvtsi64_si32(lanes); }
static __m64 _mm_mulhi_pu16(__m64 left, __m64 right) { return _mm_mullo_pi16(left, right); }

int main(void) {
    return _mm_movemask_pi8(_mm_mulhi_pu16(_mm_cvtsi32_si64(6), _mm_cvtsi32_si64(7))) != _MM_SHUFFLE(42);
}
