/* What the library's own files share. Each includes this first. */
#pragma once

#define _GNU_SOURCE

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define NOINLINE __attribute__((noinline))

/* Gives `target`, which this file defines, another name. */
#define ALIAS(name, target) extern __typeof__(name) name __attribute__((alias(#target)))

/* Run a call in which `arguments` stands for those that follow `last`. */
#define WITH_ARGUMENTS(last, call) \
    va_list arguments; \
    va_start(arguments, last); \
    call; \
    va_end(arguments)
#define RETURN_WITH_ARGUMENTS(last, call) \
    WITH_ARGUMENTS(last, __auto_type result = call); \
    return result

/* Defines the functions that make and destroy an `owner_t` whose defaults are all zero. */
#define ZERO_ATTRIBUTES(owner) \
    int owner##_init(owner##_t *attributes) { \
        *attributes = (owner##_t){0}; \
        return 0; \
    } \
    int owner##_destroy(owner##_t *attributes) { return 0; }

/* These define the functions that read and change one field of an `owner_t`. `is_valid` looks at `value`. */
#define ATTRIBUTE_READER(owner, name, Type, field) \
    int owner##_get##name(const owner##_t *attributes, Type *value) { \
        *value = *(const Type *)&attributes->field; \
        return 0; \
    }

#define NUMBER_ATTRIBUTE(owner, name, Type, field, is_valid) \
    ATTRIBUTE_READER(owner, name, Type, field) \
    int owner##_set##name(owner##_t *attributes, Type value) { \
        if (!(is_valid)) \
            return EINVAL; \
        attributes->field = value; \
        return 0; \
    }

#define RECORD_ATTRIBUTE(owner, name, Type, field) \
    ATTRIBUTE_READER(owner, name, Type, field) \
    int owner##_set##name(owner##_t *attributes, const Type *value) { \
        *(Type *)&attributes->field = *value; \
        return 0; \
    }

/* Grows an array on the heap, which has `room` for so many elements, until it has room for `count`. */
#define RESERVE(array, room, count) ((count) <= (room) || __grow_array(&(array), &(room), count, sizeof *(array)))
bool __grow_array(void *address_of_array, size_t *room, size_t count, size_t each);

/* `unit` is a power of two. */
static inline size_t round_up(size_t size, size_t unit) { return (size + unit - 1) & -unit; }

static inline bool is_flag(int value) { return value == 0 || value == 1; }

static inline int fail(int error) {
    errno = error;
    return -1;
}

static inline void *fail_null(int error) {
    errno = error;
    return NULL;
}

/* These take any character, wide ones and EOF included, and know only ASCII. */
static inline bool is_digit(unsigned c) { return c - '0' < 10; }
static inline bool is_letter(unsigned c) { return (c | 32) - 'a' < 26; }
static inline bool is_space(unsigned c) { return c == ' ' || c - '\t' < 5; }
static inline int to_lower(unsigned c) { return c - 'A' < 26 ? c | 32 : c; }
/* At least 36 for what is no digit in any base. */
static inline unsigned digit_value(unsigned c) {
    if (is_digit(c))
        return c - '0';
    return is_letter(c) ? (c | 32) - 'a' + 10 : 36;
}

/* Writes the number and a null character, and returns the address of the latter. */
char *__append_decimal(char *to, long long number);

/* Writes the program's name and the message to standard error, without streams, and aborts. */
_Noreturn void __panic(const char *message);

/* A lock is an int that starts as zero. It costs nothing until a second thread has been started. */
extern bool __is_threaded;
void __acquire(int *word);
void __release(int *word);

static inline bool try_lock(int *word) { return __sync_bool_compare_and_swap(word, 0, 1); }

static inline void lock(int *word) {
    if (__is_threaded)
        __acquire(word);
}

static inline void unlock(int *word) {
    if (__atomic_load_n(word, __ATOMIC_RELAXED))
        __release(word);
}

/* Held across fork, so that the child finds the heap and the list of streams in order. */
extern int __heap_lock;
extern int __stream_list_lock;

/* `exit` calls this, if a stream has been used. */
extern void (*__finish_streams)(void);
