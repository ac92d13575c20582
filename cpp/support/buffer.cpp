#include "support/buffer.hpp"

#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace fasthclust {
namespace {

constexpr std::align_val_t cache_line{64};

#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__)
#define FASTHCLUST_HUGE_PAGES
constexpr std::size_t huge_page = std::size_t{2} << 20;

// Linux aligns a mapping to huge pages when its length is a multiple of theirs.
std::size_t whole_pages(std::size_t bytes) { return (bytes + huge_page - 1) / huge_page * huge_page; }
#endif

}  // namespace

std::unique_ptr<void, ReleasePages> allocate_pages(std::size_t bytes) {
#ifdef FASTHCLUST_HUGE_PAGES
  if (bytes >= huge_page) {
    void* memory = mmap(nullptr, whole_pages(bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, whole_pages(bytes), MADV_HUGEPAGE);
    return {memory, {bytes}};
  }
#endif
  return {::operator new(bytes, cache_line), {bytes}};
}

void ReleasePages::operator()(void* memory) const {
#ifdef FASTHCLUST_HUGE_PAGES
  if (bytes >= huge_page) {
    munmap(memory, whole_pages(bytes));
    return;
  }
#endif
  ::operator delete(memory, cache_line);
}

}  // namespace fasthclust
