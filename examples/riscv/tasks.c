/* Three computations that know nothing of each other, or of the timer. */
#include "kernel.h"

static uint64_t count_primes(void) {
    uint64_t count = 0;
    for (unsigned number = 2; number < 200000; number++) {
        unsigned divisor = 2;
        while (divisor * divisor <= number && number % divisor)
            divisor++;
        count += divisor * divisor > number;
    }
    return count;
}

static uint64_t longest_collatz(void) {
    uint64_t best = 1, most_steps = 0;
    for (uint64_t start = 1; start < 100000; start++) {
        uint64_t steps = 0;
        for (uint64_t number = start; number != 1; steps++)
            number = number % 2 ? 3 * number + 1 : number / 2;
        if (steps > most_steps)
            best = start, most_steps = steps;
    }
    return best;
}

/* Each mask has a bit for every column that an earlier queen attacks in this row. */
static uint64_t place_queens(unsigned board, unsigned straight, unsigned left, unsigned right) {
    uint64_t count = straight == board;
    for (unsigned free = board & ~(straight | left | right); free; free &= free - 1) {
        unsigned queen = free & -free;
        count += place_queens(board, straight | queen, (left | queen) << 1, (right | queen) >> 1);
    }
    return count;
}

static uint64_t twelve_queens(void) { return place_queens(0xfff, 0, 0, 0); }

const struct job jobs[] = {
    {"Primes below 200000", count_primes},
    {"Longest Collatz sequence from below 100000", longest_collatz},
    {"Ways to place 12 queens", twelve_queens},
};
