/* General utilities (C17 7.22 and POSIX). */
#pragma once

#include <bits/types.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 0x7fffffff
#define MB_CUR_MAX __longest_character()
size_t __longest_character(void);

typedef struct {
    int quot, rem;
} div_t;

typedef struct {
    long quot, rem;
} ldiv_t;

typedef struct {
    long long quot, rem;
} lldiv_t;

double atof(const char *);
int atoi(const char *);
long atol(const char *);
long long atoll(const char *);
float strtof(const char *, char **);
double strtod(const char *, char **);
long double strtold(const char *, char **);
long strtol(const char *, char **, int);
long long strtoll(const char *, char **, int);
unsigned long strtoul(const char *, char **, int);
unsigned long long strtoull(const char *, char **, int);

int rand(void);
void srand(unsigned);

void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), *aligned_alloc(size_t, size_t);
void free(void *);

__TC_NORETURN void abort(void), exit(int), _Exit(int), quick_exit(int);
int atexit(void (*)(void)), at_quick_exit(void (*)(void));
char *getenv(const char *);
int system(const char *);

void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *));
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));

__TC_CONST int abs(int);
__TC_CONST long labs(long);
__TC_CONST long long llabs(long long);
div_t div(int, int);
ldiv_t ldiv(long, long);
lldiv_t lldiv(long long, long long);

int mblen(const char *, size_t);
int mbtowc(wchar_t *, const char *, size_t);
int wctomb(char *, wchar_t);
size_t mbstowcs(wchar_t *, const char *, size_t);
size_t wcstombs(char *, const wchar_t *, size_t);

#ifdef __TC_POSIX
#include <alloca.h>
#include <bits/wait.h>
#include <sys/types.h>

int posix_memalign(void **, size_t, size_t);
__attribute__((__alloc_size__(2, 3))) void *reallocarray(void *, size_t, size_t);
void *valloc(size_t);

int setenv(const char *, const char *, int), unsetenv(const char *), putenv(char *), clearenv(void);
int getsubopt(char **, char *const *, char **);
int getloadavg(double *, int);

char *realpath(const char *, char *);
char *mktemp(char *), *mkdtemp(char *);
int mkstemp(char *), mkostemp(char *, int), mkstemps(char *, int), mkostemps(char *, int, int);

int posix_openpt(int), grantpt(int), unlockpt(int), ptsname_r(int, char *, size_t);
char *ptsname(int);

int rand_r(unsigned *);
long random(void);
void srandom(unsigned);
char *initstate(unsigned, char *, size_t), *setstate(char *);
double drand48(void), erand48(unsigned short[3]);
long lrand48(void), nrand48(unsigned short[3]), mrand48(void), jrand48(unsigned short[3]);
void srand48(long), lcong48(unsigned short[7]);
unsigned short *seed48(unsigned short[3]);
#endif

#ifdef __TC_GNU
void qsort_r(void *, size_t, size_t, int (*)(const void *, const void *, void *), void *);
char *secure_getenv(const char *);
float strtof_l(const char *, char **, __locale_t);
double strtod_l(const char *, char **, __locale_t);
long double strtold_l(const char *, char **, __locale_t);
#endif

#ifdef __TC_FORTIFY
#include <bits/fortify/stdlib.h>
#endif
