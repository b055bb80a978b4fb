/* Old names of limits, and small helpers (BSD). */
#pragma once

#include <endian.h>
#include <limits.h>
#include <sys/types.h>

#define MAXPATHLEN 4096
#define MAXHOSTNAMELEN 64
#define MAXSYMLINKS 20
#define NBBY 8
#define NOFILE 256
#define DEV_BSIZE 512

#define MIN(a, b) (((a)<(b))?(a):(b))
#define MAX(a, b) (((a)>(b))?(a):(b))
#define howmany(size, unit) (((size) + (unit) - 1) / (unit))
#define roundup(size, unit) (howmany(size, unit) * (unit))
#define powerof2(value) ((((value) - 1) & (value)) == 0)
