#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tablegc::text {

// Returns the word of which `typed` is probably a misspelling, if any of `words` is close enough.
std::optional<std::string_view> Nearest(std::string_view typed,
                                        std::span<const std::string_view> words);

// Returns a sentence that suggests the nearest of `words`, or lists them all if none is close.
std::string Offer(std::string_view typed, std::span<const std::string_view> words);

}  // namespace tablegc::text
