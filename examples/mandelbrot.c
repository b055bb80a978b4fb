#!/usr/bin/env -S tc run -lm
/* Draws the Mandelbrot set. With tc on PATH, this file runs as a script. */
#include <complex.h>
#include <stdio.h>

enum { COLUMNS = 78, ROWS = 25 };
static const char SHADES[] = " .:-=+*#%@";

static char shade(double complex point) {
    double complex z = 0;
    size_t rounds = 0;
    while (cabs(z = z * z + point) < 2 && rounds < 3 * (sizeof SHADES - 2))
        rounds++;
    return SHADES[rounds / 3];
}

int main(void) {
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++)
            putchar(shade(3.0 * column / COLUMNS - 2.2 + (2.4 * row / (ROWS - 1) - 1.2) * I));
        putchar('\n');
    }
}
