// Three functions with known costs. SLOWER moves all the code, and gives the cheapest one four times the
// work.
#include "spin.h"

#ifdef SLOWER
#define PARSE_UNITS 8
KEEP void added_before_the_others(void) {
  SPIN(0.2);
}
#else
#define PARSE_UNITS 2
#define added_before_the_others()
#endif

KEEP void steady(void) {
  SPIN(10);  // line: steady
}

KEEP void never_called(void) {
  SPIN(7777);
}

KEEP void parse(void) {
  SPIN(PARSE_UNITS);
}

KEEP int main(void) {
  added_before_the_others();
  steady();  // line: main calls steady
  parse();
}
