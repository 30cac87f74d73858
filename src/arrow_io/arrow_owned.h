#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace colonnade {

// What an ArrowSchema or an ArrowArray points to. A consumer may take a child for its own, and
// then marks the one here as released.
template <typename Node>
struct ArrowOwned {
  ArrowOwned() = default;
  ArrowOwned(const ArrowOwned&) = delete;
  ArrowOwned& operator=(const ArrowOwned&) = delete;
  ~ArrowOwned() {
    for (Node& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  static Node Attach(Node node, std::unique_ptr<ArrowOwned> owned) {
    for (Node& child : owned->children) owned->child_pointers.push_back(&child);
    node.n_children = static_cast<int64_t>(owned->children.size());
    node.children = owned->child_pointers.data();
    node.private_data = owned.release();
    node.release = [](Node* released) {
      delete static_cast<ArrowOwned*>(released->private_data);
      released->release = nullptr;
    };
    return node;
  }

  template <typename T>
  T& Keep(T value) {
    auto held = std::make_shared<T>(std::move(value));
    memory.push_back(held);
    return *held;
  }

  std::vector<Node> children;
  std::vector<Node*> child_pointers;
  std::vector<std::shared_ptr<const void>> memory;
};

}  // namespace colonnade
