// Makes gcc write many kinds of instruction, section and relocation. It needs no headers.
extern int report(const char *, ...);
extern __thread int depth;
static __thread long calls;
static int table[64];
const char *const names[] = {"zero", "one", "two"};
int tentative;

int choose(int kind, int value) {
  switch (kind) {
  case 0: return report("%s", names[value]);
  case 1: return value / 7 + depth;
  case 2: return table[value & 63]++;
  case 3: return __builtin_popcount(value) + calls++;
  case 4: return __atomic_fetch_add(&tentative, value, __ATOMIC_SEQ_CST);
  default: __builtin_trap();
  }
}

void scale(float *restrict out, const short *in, int count) {
  for (int i = 0; i < count; i++) out[i] = in[i] * 0.25f + out[i];
}

long double mix(long double a, double b, unsigned long long c) { return a > b ? (a - c) / b : (long long)(b / a); }

unsigned long long rotate(unsigned long long x, int n) { return x << n | x >> (64 - n) | x % 10; }

__attribute__((constructor)) static void start(void) { report("%f", 2.5); }
__attribute__((weak, alias("choose"))) int other(int, int);
