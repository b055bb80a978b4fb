/* Input and output (C17 7.21 and POSIX). */
#pragma once

/* Libraries such as GMP look for this name. */
#define _STDIO_H 1

#include <bits/types.h>

typedef __FILE FILE;

typedef struct {
    __off_t __offset;
} fpos_t;

#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define FOPEN_MAX 16
#define L_tmpnam 20
#define TMP_MAX 238328
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

extern FILE *stdin, *stdout, *stderr;
#define stdin stdin
#define stdout stdout
#define stderr stderr

int remove(const char *);
int rename(const char *, const char *);
FILE *tmpfile(void);
char *tmpnam(char *);

FILE *fopen(const char *, const char *);
FILE *freopen(const char *, const char *, FILE *);
int fclose(FILE *), fflush(FILE *);
void setbuf(FILE *, char *);
int setvbuf(FILE *, char *, int, size_t);

__TC_PRINTF(1, 2) int printf(const char *, ...);
__TC_PRINTF(2, 3) int fprintf(FILE *, const char *, ...);
__TC_PRINTF(2, 3) int sprintf(char *, const char *, ...);
__TC_PRINTF(3, 4) int snprintf(char *, size_t, const char *, ...);
int vprintf(const char *, __builtin_va_list);
int vfprintf(FILE *, const char *, __builtin_va_list);
int vsprintf(char *, const char *, __builtin_va_list);
int vsnprintf(char *, size_t, const char *, __builtin_va_list);

__TC_SCANF(1, 2) int scanf(const char *, ...);
__TC_SCANF(2, 3) int fscanf(FILE *, const char *, ...);
__TC_SCANF(2, 3) int sscanf(const char *, const char *, ...);
int vscanf(const char *, __builtin_va_list);
int vfscanf(FILE *, const char *, __builtin_va_list);
int vsscanf(const char *, const char *, __builtin_va_list);

int fgetc(FILE *), getc(FILE *), getchar(void), ungetc(int, FILE *);
int fputc(int, FILE *), putc(int, FILE *), putchar(int);
char *fgets(char *, int, FILE *);
int fputs(const char *, FILE *), puts(const char *);
size_t fread(void *, size_t, size_t, FILE *);
size_t fwrite(const void *, size_t, size_t, FILE *);
#if __STDC_VERSION__ < 201112L
char *gets(char *);
#endif

int fgetpos(FILE *, fpos_t *), fsetpos(FILE *, const fpos_t *);
int fseek(FILE *, long, int);
long ftell(FILE *);
void rewind(FILE *);

void clearerr(FILE *);
int feof(FILE *), ferror(FILE *);
void perror(const char *);

#ifdef __TC_POSIX
typedef __off_t off_t;
typedef __ssize_t ssize_t;
typedef __builtin_va_list va_list;

#define P_tmpdir "/tmp"
#define L_ctermid 9

FILE *fdopen(int, const char *);
FILE *fmemopen(void *, size_t, const char *);
FILE *open_memstream(char **, size_t *);
FILE *popen(const char *, const char *);
int pclose(FILE *), fileno(FILE *);
void setbuffer(FILE *, char *, size_t), setlinebuf(FILE *);
int renameat(int, const char *, int, const char *);
char *ctermid(char *), *tempnam(const char *, const char *);

int fseeko(FILE *, off_t, int);
off_t ftello(FILE *);
ssize_t getdelim(char **, size_t *, int, FILE *);
ssize_t getline(char **, size_t *, FILE *);

__TC_PRINTF(2, 3) int dprintf(int, const char *, ...);
__TC_PRINTF(2, 3) int asprintf(char **, const char *, ...);
int vdprintf(int, const char *, va_list);
int vasprintf(char **, const char *, va_list);

void flockfile(FILE *), funlockfile(FILE *);
int ftrylockfile(FILE *);
int getc_unlocked(FILE *), getchar_unlocked(void), putc_unlocked(int, FILE *), putchar_unlocked(int);
#endif

#ifdef __TC_GNU
typedef __off_t off64_t;

typedef struct {
    ssize_t (*read)(void *, char *, size_t);
    ssize_t (*write)(void *, const char *, size_t);
    int (*seek)(void *, off_t *, int);
    int (*close)(void *);
} cookie_io_functions_t;

FILE *fopencookie(void *, const char *, cookie_io_functions_t);
#endif

#ifdef __TC_FORTIFY
#include <bits/fortify/stdio.h>
#endif
