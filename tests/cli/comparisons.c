// Preloaded into the program to count its comparisons of texts, which it prints when it ends. A search of all
// columns for each column shows in that count, on a machine of any speed.
#include <stddef.h>
#include <stdio.h>

static long comparisons = 0;

int memcmp(const void* first, const void* second, size_t size) {
  ++comparisons;
  const unsigned char* one = first;
  const unsigned char* other = second;
  for (size_t i = 0; i < size; ++i) {
    if (one[i] != other[i]) return one[i] - other[i];
  }
  return 0;
}

int bcmp(const void* first, const void* second, size_t size) { return memcmp(first, second, size); }

__attribute__((destructor)) static void report(void) { fprintf(stderr, "comparisons: %ld\n", comparisons); }
