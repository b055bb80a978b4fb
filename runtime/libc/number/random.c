/* Pseudo-random numbers. */

#include "libc.h"

/* `random` is BSD's additive generator: each number is the sum of two earlier ones. Its state is one word, which says
 * how long the table is and where the next number goes, and then the table. */
static const struct shape {
    unsigned length;
    unsigned lag;
} SHAPES[] = {{1, 0}, {7, 3}, {15, 1}, {31, 3}, {63, 1}};

/* The program's array of char need not be aligned. */
struct __attribute__((packed, may_alias)) generator {
    uint16_t shape;
    uint16_t oldest;
    uint32_t table[];
};

enum { DEFAULT_SHAPE = 3, DEFAULT_SIZE = 128 };

static struct generator *current;
static int generator_lock;

static long advance(struct generator *generator) {
    struct shape shape = SHAPES[generator->shape];
    if (shape.length == 1) {
        generator->table[0] = (generator->table[0] * 1103515245 + 12345) & RAND_MAX;
        return generator->table[0];
    }
    unsigned oldest = generator->oldest;
    unsigned lagging = oldest + shape.lag;
    generator->oldest = oldest + 1 == shape.length ? 0 : oldest + 1;
    if (lagging >= shape.length)
        lagging -= shape.length;
    generator->table[lagging] += generator->table[oldest];
    return generator->table[lagging] >> 1;
}

static void seed_with(struct generator *generator, unsigned seed) {
    unsigned length = SHAPES[generator->shape].length;
    generator->oldest = 0;
    generator->table[0] = seed ? seed : 1;
    for (unsigned i = 1; i < length; i++) {
        int32_t next = (int32_t)generator->table[i - 1] * 16807LL % INT32_MAX;
        generator->table[i] = next < 0 ? next + INT32_MAX : next;
    }
    for (unsigned i = 0; length > 1 && i < 10 * length; i++)
        advance(generator);
}

static struct generator *lock_generator(void) {
    static char usual[DEFAULT_SIZE];
    lock(&generator_lock);
    if (!current) {
        current = (struct generator *)usual;
        current->shape = DEFAULT_SHAPE;
        seed_with(current, 1);
    }
    return current;
}

long random(void) {
    long number = advance(lock_generator());
    unlock(&generator_lock);
    return number;
}

void srandom(unsigned seed) {
    seed_with(lock_generator(), seed);
    unlock(&generator_lock);
}

char *setstate(char *state) {
    if (((struct generator *)state)->shape >= LENGTH(SHAPES))
        return fail_null(EINVAL);
    char *old = (char *)lock_generator();
    current = (struct generator *)state;
    unlock(&generator_lock);
    return old;
}

char *initstate(unsigned seed, char *state, size_t size) {
    size_t fitting = 0;
    while (fitting < LENGTH(SHAPES) && sizeof(uint32_t) * (1 + SHAPES[fitting].length) <= size)
        fitting++;
    if (fitting == 0)
        return fail_null(EINVAL);
    ((struct generator *)state)->shape = fitting - 1;
    seed_with((struct generator *)state, seed);
    return setstate(state);
}

int rand(void) { return random(); }
void srand(unsigned seed) { srandom(seed); }

/* The seed only counts. A hash of it makes every bit of the result good. */
int rand_r(unsigned *seed) {
    *seed += 0x9e3779b9;
    unsigned bits = *seed;
    bits = (bits ^ bits >> 16) * 0x85ebca6b;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35;
    return (bits ^ bits >> 16) >> 1;
}

/* POSIX gives the 48-bit generator's every detail. */
#define USUAL_FACTOR 0x5deece66d
enum { USUAL_ADDEND = 0xb };

static unsigned short state48[3];
static uint64_t factor48 = USUAL_FACTOR;
static uint64_t addend48 = USUAL_ADDEND;

static uint64_t join(const unsigned short parts[3]) {
    return parts[0] | (uint64_t)parts[1] << 16 | (uint64_t)parts[2] << 32;
}

static uint64_t advance48(unsigned short state[3]) {
    uint64_t next = join(state) * factor48 + addend48;
    for (int i = 0; i < 3; i++)
        state[i] = next >> 16 * i;
    return join(state);
}

double erand48(unsigned short state[3]) { return advance48(state) * 0x1p-48; }
long nrand48(unsigned short state[3]) { return advance48(state) >> 17; }
long jrand48(unsigned short state[3]) { return (int32_t)(advance48(state) >> 16); }
double drand48(void) { return erand48(state48); }
long lrand48(void) { return nrand48(state48); }
long mrand48(void) { return jrand48(state48); }

unsigned short *seed48(unsigned short seed[3]) {
    static unsigned short old[3];
    unsigned short new[3] = {seed[0], seed[1], seed[2]};
    memcpy(old, state48, sizeof old);
    memcpy(state48, new, sizeof new);
    factor48 = USUAL_FACTOR;
    addend48 = USUAL_ADDEND;
    return old;
}

void srand48(long seed) { seed48((unsigned short[]){0x330e, seed, seed >> 16}); }

void lcong48(unsigned short parameters[7]) {
    memcpy(state48, parameters, sizeof state48);
    factor48 = join(parameters + 3);
    addend48 = parameters[6];
}
