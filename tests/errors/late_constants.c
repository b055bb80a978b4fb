// flags: -fportcosmo
extern const int ONE;
int variable, next(void);

int plain = ONE | 2;
int computed = next(); // warning: more than arithmetic on constants
_Thread_local int own = ONE; // error: thread-local
int open[] = {[ONE] = 1}; // error: stated size

int f(const int parameter) {
    switch (parameter) {
    case variable: return 1; // warning: more than arithmetic on constants
    }
    return 0;
}
