/* Complex arithmetic (C17 7.3). The compiler's header of this name adds CMPLX. */
#pragma once

#define complex _Complex
#define _Complex_I (__extension__ 1.0if)
#define I _Complex_I

/* The functions for one type, whose names end in `s`. */
#define __COMPLEX_FUNCTIONS(T, Z, s)                                                        \
    Z cacos##s(Z), casin##s(Z), catan##s(Z), ccos##s(Z), csin##s(Z), ctan##s(Z);            \
    Z cacosh##s(Z), casinh##s(Z), catanh##s(Z), ccosh##s(Z), csinh##s(Z), ctanh##s(Z);      \
    Z cexp##s(Z), clog##s(Z), cpow##s(Z, Z), csqrt##s(Z), conj##s(Z), cproj##s(Z);          \
    T cabs##s(Z), carg##s(Z), cimag##s(Z), creal##s(Z);

__COMPLEX_FUNCTIONS(float, float _Complex, f)
__COMPLEX_FUNCTIONS(double, double _Complex, )
__COMPLEX_FUNCTIONS(long double, long double _Complex, l)
#undef __COMPLEX_FUNCTIONS
