/* Reads the lines of sample.c, and judges each by MPFR, or for a complex function by glibc.
   Prints the calls that fail, and then the largest errors, in ulps. */
#define _GNU_SOURCE
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
/* After stdio.h, with _Float128. */
#define MPFR_WANT_FLOAT128
#include <mpfr.h>

#include "functions.h"

enum { BITS = 300 };
#define COMPLEX_TOLERANCE 6

static mpfr_t values[5], exact, scratch;
static int precision, least_exponent, most_exponent;

static int mpfr_log_gamma(mpfr_t y, mpfr_t x, mpfr_rnd_t mode) { return mpfr_lgamma(y, &(int){0}, x, mode); }
static int mpfr_j9(mpfr_t y, mpfr_t x, mpfr_rnd_t mode) { return mpfr_jn(y, 9, x, mode); }

/* The order is -9. For a large x, mpfr_yn takes minutes, so the recurrence stands in. */
static int mpfr_y9(mpfr_t y, mpfr_t x, mpfr_rnd_t mode) {
    if (!mpfr_number_p(x) || mpfr_cmp_ui(x, 100) < 0)
        return mpfr_yn(y, -9, x, mode);
    MPFR_DECL_INIT(before, BITS);
    mpfr_y1(before, x, mode), mpfr_y0(y, x, mode);
    for (int order = 0; order > -9; order--) {
        mpfr_mul_si(scratch, y, 2 * order, mode), mpfr_div(scratch, scratch, x, mode);
        mpfr_sub(scratch, scratch, before, mode);
        mpfr_set(before, y, mode), mpfr_set(y, scratch, mode);
    }
    return 0;
}

/* How far `got` is from `exact`. Infinity counts as the power of two after the largest number. */
static double ulps(mpfr_t got, int checks_sign) {
    if (mpfr_nan_p(got) || mpfr_nan_p(exact))
        return mpfr_nan_p(got) && mpfr_nan_p(exact) ? 0 : INFINITY;
    if (checks_sign && !mpfr_signbit(got) != !mpfr_signbit(exact))
        return INFINITY;
    for (mpfr_ptr it = got; it; it = it == got ? exact : NULL)
        if (mpfr_inf_p(it) || (mpfr_regular_p(it) && mpfr_get_exp(it) > most_exponent))
            mpfr_set_si_2exp(it, checks_sign && mpfr_signbit(it) ? -1 : 1, most_exponent, MPFR_RNDN);
    long exponent = mpfr_zero_p(exact) || mpfr_get_exp(exact) < least_exponent ? least_exponent : mpfr_get_exp(exact);
    mpfr_sub(scratch, got, exact, MPFR_RNDN);
    mpfr_mul_2si(scratch, scratch, precision - exponent, MPFR_RNDN);
    return fabs(mpfr_get_d(scratch, MPFR_RNDN));
}

/* Whether errno and the exceptions are those that C17 7.12.1 and Annex F ask for. */
static int reports_well(const char *name, char error, const char *raised) {
    int had_nan = mpfr_nan_p(values[0]) || mpfr_nan_p(values[1]) || mpfr_nan_p(values[2]);
    int may_be_silent = !strcmp(name, "fma");
    if (mpfr_nan_p(exact) && had_nan)
        return may_be_silent || (error == '-' && !strcmp(raised, "="));
    if (mpfr_nan_p(exact))
        return (error == 'D' || may_be_silent) && !strcmp(raised, "=i");
    if (mpfr_divby0_p())
        return error == 'R' && !strcmp(raised, "=z");
    if (mpfr_inf_p(values[3]) && (!mpfr_inf_p(exact) || mpfr_overflow_p()))
        return (error == 'R' || may_be_silent) && !strcmp(raised, "=o");
    if (mpfr_underflow_p() || (mpfr_regular_p(exact) && mpfr_get_exp(exact) <= least_exponent))
        return error != 'D' && (!strcmp(raised, "=u") || (!strcmp(raised, "=") && !mpfr_zero_p(values[3])));
    return error == '-' && !strcmp(raised, "=");
}

/* Computes `exact`, and gives the tolerance, or 0 if this is no real function. */
static double compute_real(const char *name) {
#define CASE(known, call) if (!strcmp(name, #known)) return call, tolerance;
#define ONE(known, reference, ...) CASE(known, (mpfr_##reference)(exact, values[0], MPFR_RNDN))
#define TWO(known, reference, ...) CASE(known, mpfr_##reference(exact, values[0], values[1], MPFR_RNDN))
#define THREE(known, ...) CASE(known, mpfr_fma(exact, values[0], values[1], values[2], MPFR_RNDN))
    double tolerance = 0.999;
    mpfr_clear_flags();
    REAL_FUNCTIONS BESSEL_FUNCTIONS
    tolerance = 0.5;
    EXACT_FUNCTIONS
    return 0;
}

/* Where an argument is not finite, Annex G leaves some signs open. */
static double complex_error(const char *name) {
    _Complex _Float128 z = CMPLXF128(mpfr_get_float128(values[0], MPFR_RNDN), mpfr_get_float128(values[1], MPFR_RNDN));
    int checks_sign = mpfr_number_p(values[0]) && mpfr_number_p(values[1]);
#define COMPLEX(known) if (!strcmp(name, "c" #known)) z = c##known##f128(z);
    COMPLEX_FUNCTIONS
    mpfr_set_float128(exact, __real__ z, MPFR_RNDN);
    double error = ulps(values[3], checks_sign);
    mpfr_set_float128(exact, __imag__ z, MPFR_RNDN);
    return fmax(error, ulps(values[4], checks_sign));
}

int main(void) {
    char line[600], name[20], error, raised[9], texts[5][99];
    double worst[2] = {0, 0};
    int failures = 0;
    mpfr_inits2(BITS, values[0], values[1], values[2], values[3], values[4], exact, scratch, NULL);
    while (fgets(line, sizeof line, stdin) && sscanf(line, "%s %d %c %s %s %s %s %s %s", name, &precision, &error,
                                                     raised, texts[0], texts[1], texts[2], texts[3], texts[4]) == 9) {
        most_exponent = precision == 24 ? 128 : precision == 53 ? 1024 : 16384, least_exponent = 3 - most_exponent;
        for (int index = 0; index < 5; index++)
            mpfr_set_str(values[index], texts[index], 0, MPFR_RNDN);
        double tolerance = compute_real(name);
        int is_complex = tolerance == 0, is_reported = is_complex || reports_well(name, error, raised);
        double distance = is_complex ? complex_error(name) : ulps(values[3], 1);
        worst[is_complex] = fmax(worst[is_complex], distance);
        if ((!is_reported || distance > (is_complex ? COMPLEX_TOLERANCE : tolerance)) && failures++ < 100)
            printf("%.3g ulps: %s", distance, line);
    }
    printf("real: %.3f, complex: %.3f\n", worst[0], worst[1]);
    return failures || strcmp(line, "end\n");
}
