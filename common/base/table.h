// A vector that is indexed by a typed 32-bit id, declared as `enum class SomeId : uint32_t {}`.
#pragma once

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace profgrind {

template <class Id>
inline constexpr Id no_id = Id{std::numeric_limits<uint32_t>::max()};

template <class Id>
constexpr uint32_t index_of(Id id) {
  return static_cast<uint32_t>(id);
}

template <class Id>
struct IdRange {
  struct Iterator {
    uint32_t index;

    Id operator*() const { return Id{index}; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };

  uint32_t count;

  Iterator begin() const { return {0}; }
  Iterator end() const { return {count}; }
};

template <class Id, class Row>
class Table {
 public:
  Table() = default;
  explicit Table(size_t size, const Row& row = Row()) : rows_(size, row) {}

  Id add(Row row) {
    rows_.push_back(std::move(row));
    return Id{size() - 1};
  }
  void resize(size_t size, const Row& row = Row()) { rows_.resize(size, row); }
  void reserve(size_t size) { rows_.reserve(size); }

  Row& operator[](Id id) { return rows_[index_of(id)]; }
  const Row& operator[](Id id) const { return rows_[index_of(id)]; }
  uint32_t size() const { return static_cast<uint32_t>(rows_.size()); }
  IdRange<Id> ids() const { return {size()}; }

  auto begin() { return rows_.begin(); }
  auto end() { return rows_.end(); }
  auto begin() const { return rows_.begin(); }
  auto end() const { return rows_.end(); }

 private:
  std::vector<Row> rows_;
};

}  // namespace profgrind
