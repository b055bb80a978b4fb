/* Questions about a stream's state, by which gnulib does without knowing FILE. */
#pragma once

#include <stdio.h>

size_t __fbufsize(FILE *), __fpending(FILE *), __freadahead(FILE *);
int __flbf(FILE *), __freadable(FILE *), __fwritable(FILE *), __freading(FILE *), __fwriting(FILE *);
const char *__freadptr(FILE *, size_t *);
void __freadptrinc(FILE *, size_t), __fpurge(FILE *), __fseterr(FILE *);
