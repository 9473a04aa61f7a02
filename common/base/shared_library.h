// Calls functions of a shared library that is loaded with dlopen only when it is needed.
#pragma once

#include <dlfcn.h>

// Looks a function up with dlsym, and gives it the type that the library's header declares.
#define LIBRARY_FUNCTION(library, name) reinterpret_cast<decltype(&(name))>(dlsym(library, #name))
