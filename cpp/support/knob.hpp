#pragma once
#include <cstdlib>
#include <cstdio>
#include <chrono>
inline double knob(const char* name, double fallback) { const char* v = std::getenv(name); return v ? std::atof(v) : fallback; }
inline void lap(const char* what, double x = 0) { static const bool on = std::getenv("LAP"); if (!on) return; static auto t = std::chrono::steady_clock::now(); auto now = std::chrono::steady_clock::now();
 std::fprintf(stderr, "[%s %.1fms %g] ", what, std::chrono::duration<double, std::milli>(now - t).count(), x); t = now; }
