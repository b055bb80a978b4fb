/* These programs print what the library does, and must print the same on glibc. */
#pragma once

#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define EACH(name, array) for (__typeof__(*array) *name = array; name < array + LENGTH(array); name++)

#define SHOW(value) printf("%s = %lld\n", #value, (long long)(value))
#define SHOW_TEXT(value) printf("%s = '%s'\n", #value, (value) ?: "null")
#define SHOW_ERROR(call) (errno = 0, (void)(call), printf("%s: %s\n", #call, strerror(errno)))

static uint64_t random_bits(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return state ^ state >> 29;
}

static int below(int limit) { return (random_bits() >> 32) % limit; }
static int sign(int value) { return (value > 0) - (value < 0); }
