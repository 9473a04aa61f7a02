// pgcollect: records call stacks into a .pgdata file.
#include "pgcollect/collect.h"

int main(int argc, char** argv) {
  using namespace profgrind;
  return run_program(pgcollect_program(), argc, argv, [](const Arguments& arguments, const Console& console) {
    return collect(parse_collect_options(arguments), console);
  });
}
