/* The functions that only take numbers apart, for the type `real`. The file that includes this says how the names end
   (NAME), the type's FORMAT and LIMITs, and in which type (CHUNK) and at which bit (EXPONENT_SHIFT) to find its
   exponent. */
#include "wide.h"

#include <fenv.h>
#include <limits.h>

#define ABS NAME(__builtin_fabs)
#define WITH_SIGN NAME(__builtin_copysign)

enum { PRECISION = LIMIT(MANT_DIG), BIAS = LIMIT(MAX_EXP) - 1, CHUNK_BITS = 8 * sizeof(CHUNK) };
enum { TOP = EXPONENT_SHIFT / CHUNK_BITS, SHIFT = EXPONENT_SHIFT % CHUNK_BITS };

typedef union {
    real value;
    CHUNK chunks[TOP + 1];
} Parts;

/* -BIAS for zero and subnormal numbers, and BIAS + 1 for infinity and NaN. */
#define EXPONENT(parts) ((int)((parts).chunks[TOP] >> SHIFT & (2 * BIAS + 1)) - BIAS)
#define IS_NORMAL(exponent) ((unsigned long)(exponent) + BIAS - 1 < 2 * BIAS)

real NAME(fabs)(real x) { return ABS(x); }
real NAME(copysign)(real x, real y) { return WITH_SIGN(x, y); }
real NAME(nan)(const char *payload) { return NAN; }
int NAME(finite)(real x) { return isfinite(x); }
real NAME(fmax)(real x, real y) { return isnan(y) || isgreater(x, y) || (x == y && signbit(y)) ? x : y; }
real NAME(fmin)(real x, real y) { return isnan(y) || isless(x, y) || (x == y && signbit(x)) ? x : y; }

real NAME(fdim)(real x, real y) {
    real difference = islessequal(x, y) ? 0 : x - y;
    if (isinf(difference) && isfinite(x) && isfinite(y))
        errno = ERANGE;
    return difference;
}

/* Clears the fraction, and then takes a step in the `direction` if that went the other way. */
static inline real to_integer(real x, int direction) {
    Parts parts = {x};
    int exponent = EXPONENT(parts);
    int count = PRECISION - 1 - exponent;
    if (count <= 0)
        return x;
    if (exponent < 0) {
        parts.value = WITH_SIGN(0, x);
    } else if (TOP && count >= CHUNK_BITS) {
        parts.chunks[0] = 0;
        parts.chunks[TOP] &= ~(CHUNK)0 << (count - CHUNK_BITS);
    } else {
        parts.chunks[0] &= ~(CHUNK)0 << count;
    }
    return (direction < 0 ? parts.value > x : direction > 0 && parts.value < x) ? parts.value + direction : parts.value;
}

real NAME(trunc)(real x) { return to_integer(x, 0); }
real NAME(floor)(real x) { return to_integer(x, -1); }
real NAME(ceil)(real x) { return to_integer(x, 1); }

real NAME(round)(real x) {
    real whole = to_integer(x, 0);
    return whole != x && isgreaterequal(ABS(x - whole), (real)0.5) ? whole + WITH_SIGN(1, x) : whole;
}

real NAME(modf)(real x, real *whole) {
    *whole = to_integer(x, 0);
    return WITH_SIGN(*whole == x ? 0 : x - *whole, x);
}

real NAME(rint)(real x) {
    if (EXPONENT((Parts){x}) >= PRECISION - 1)
        return x;
    /* A sum with this has no bits for a fraction. The x87 must not round it twice. */
#ifdef __i386__
    long double large = __builtin_copysignl(1 / LDBL_EPSILON, x);
#else
    real large = WITH_SIGN(1 / LIMIT(EPSILON), x);
#endif
    return WITH_SIGN(x + large - large, x);
}

real NAME(nearbyint)(real x) {
    int was_inexact = fetestexcept(INEXACT);
    real whole = NAME(rint)(x);
    feclearexcept(INEXACT & ~was_inexact);
    return whole;
}

static long long converted(real whole, long long least) {
    if (isgreaterequal(whole, (real)least) && whole < -(real)least)
        return whole;
    feraiseexcept(INVALID);
    errno = EDOM;
    return least;
}

long NAME(lrint)(real x) { return converted(NAME(rint)(x), LONG_MIN); }
long NAME(lround)(real x) { return converted(NAME(round)(x), LONG_MIN); }
long long NAME(llrint)(real x) { return converted(NAME(rint)(x), LLONG_MIN); }
long long NAME(llround)(real x) { return converted(NAME(round)(x), LLONG_MIN); }

real NAME(scalbln)(real x, long count) {
    enum { BEYOND = 4 * BIAS };
    Parts parts = {x};
    int exponent = EXPONENT(parts);
    int change = count > BEYOND ? BEYOND : count;
    if (count < -BEYOND)
        change = -BEYOND;
    if (IS_NORMAL(exponent) && IS_NORMAL(exponent + change))
        parts.chunks[TOP] += (CHUNK)change << SHIFT;
    else if (x != 0)
        narrow(FORMAT, &parts, shifted(widened(FORMAT, &parts), change));
    return parts.value;
}

real NAME(scalbn)(real x, int count) { return NAME(scalbln)(x, count); }
real NAME(ldexp)(real x, int count) { return NAME(scalbln)(x, count); }

real NAME(frexp)(real x, int *power) {
    *power = 0;
    if (x == 0 || !isfinite(x))
        return x;
    int lift = isnormal(x) ? 0 : PRECISION - 1;
    Parts parts = {lift ? x / LIMIT(EPSILON) : x};
    int exponent = EXPONENT(parts) + 1;
    parts.chunks[TOP] -= (CHUNK)exponent << SHIFT;
    *power = exponent - lift;
    return parts.value;
}

int NAME(ilogb)(real x) {
    int power;
    if (x != 0 && isfinite(x)) {
        NAME(frexp)(x, &power);
        return power - 1;
    }
    feraiseexcept(INVALID);
    errno = EDOM;
    return x == 0 ? FP_ILOGB0 : INT_MAX;
}

real NAME(logb)(real x) {
    if (x == 0)
        return to_double(pole(1));
    return isfinite(x) ? NAME(ilogb)(x) : x * x;
}


/* The neighbour of a number that is not a NaN. */
static real neighbour(real x, int is_above) {
    int power;
    int is_outward = is_above != !!signbit(x);
    real size = ABS(x);
    real significand = NAME(frexp)(size, &power);
    real next;
    if (isinf(x) || (size == LIMIT(MAX) && is_outward)) {
        next = is_outward ? INFINITY : LIMIT(MAX);
    } else {
        power -= significand == 0.5 && !is_outward;
        real step = x == 0 || power < LIMIT(MIN_EXP) ? LIMIT(TRUE_MIN) : NAME(scalbn)(1, power - PRECISION);
        next = is_outward ? size + step : size - step;
    }
    if (!isnormal(next)) {
        feraiseexcept(INEXACT | (isinf(next) ? OVERFLOW : UNDERFLOW));
        errno = ERANGE;
    }
    return WITH_SIGN(next, x == 0 ? is_above - (real)0.5 : x);
}

real NAME(nextafter)(real x, real y) {
    if (isunordered(x, y))
        return x + y;
    return x == y ? y : neighbour(x, y > x);
}

real NAME(nexttoward)(real x, long double y) {
    if (isunordered(x, y))
        return x + y;
    return x == y ? y : neighbour(x, y > x);
}

/* Every step is exact. The quotient keeps three bits. */
real NAME(remquo)(real x, real y, int *quotient) {
    real divisor = ABS(y);
    real eightfold = isgreater(divisor, LIMIT(MAX) / 8) ? INFINITY : 8 * divisor;
    real rest = NAME(fmod)(ABS(x), eightfold);
    int count = 0;
    *quotient = 0;
    if (isnan(rest))
        return rest;
    for (int factor = 4; factor; factor /= 2)
        if (divisor <= LIMIT(MAX) / factor && rest >= factor * divisor) {
            rest -= factor * divisor;
            count += factor;
        }
    if (isfinite(y) && (rest > LIMIT(MAX) / 2 || 2 * rest > divisor || (2 * rest == divisor && count % 2))) {
        rest -= divisor;
        count++;
    }
    *quotient = !signbit(x) == !signbit(y) ? count : -count;
    if (rest == 0)
        return WITH_SIGN(0, x);
    return signbit(x) ? -rest : rest;
}

real NAME(remainder)(real x, real y) { return NAME(remquo)(x, y, &(int){0}); }
