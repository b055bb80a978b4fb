// Throws through a C function and a signal handler.
#include <csignal>
#include <cstdio>
#include <initializer_list>

extern "C" int through_c(void (*)(int), int);

struct Noisy {
    ~Noisy() { std::puts("destroyed"); }
};

static void thrower(int value) {
    Noisy noisy;
    throw value;
}

static void rethrower(int value) {
    try {
        thrower(value);
    } catch (...) {
        throw;
    }
}

static void by_signal(int) {
    std::signal(SIGUSR1, thrower);
    int (*volatile send)(int) = std::raise;
    send(SIGUSR1);
}

int main(int count, char **) {
    double kept = count * 1.5;
    for (auto function : {thrower, rethrower, by_signal}) {
        try {
            through_c(function, 7);
        } catch (int value) {
            std::printf("caught %d %g\n", value, kept);
        }
    }
}
